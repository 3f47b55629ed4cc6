//! Policies that start tasks in one order, each on the fastest or the slowest free node.
//!
//! While their cluster is full, a task that ends is followed on its core by the next in line. The
//! core is then *handed over*: it is never given back, searched for and taken again.

use makespan_model::{NodeId, State};

use crate::cluster::Pace;
use crate::{Broker, Decision, Job, Refused, RunId};

pub(crate) trait Lineup {
    fn pace(&self) -> Pace;

    /// The job whose turn it is, as it is now. It keeps its turn until [`advance`](Self::advance).
    fn head(&mut self, decision: &mut Decision<'_>) -> Option<Job>;

    /// Passes the turn on, since a task of the head has started, which was its last or not.
    fn advance(&mut self, was_last: bool);

    /// Starts the first task if it fits.
    #[inline(always)]
    fn start_head(&mut self, decision: &mut Decision<'_>) -> Result<Option<RunId>, Refused> {
        let Some(job) = self.head(decision) else { return Ok(None) };
        let broker = &*decision.broker;
        let Some(node) = broker.cluster.choose(broker.demand(&job), self.pace()) else {
            return Ok(None);
        };
        let run = decision.start_fitting(&job, node)?;
        self.advance(job.count == 1);
        Ok(Some(run))
    }

    /// Starts tasks until one does not fit.
    #[inline(always)]
    fn serve(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if !decision.broker.vacancies.is_empty() {
            self.hand_over(decision);
        }
        if decision.broker.cluster.has_room() { self.fill_room(decision) } else { Ok(()) }
    }

    #[inline(never)]
    fn fill_room(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        while self.start_head(decision)?.is_some() && decision.broker.cluster.has_room() {}
        Ok(())
    }

    /// Fills vacancies for as long as the choice is certain, and gives the others back.
    #[inline(always)]
    fn hand_over(&mut self, decision: &mut Decision<'_>) {
        let (vacancies, pace) = (&mut decision.broker.vacancies, self.pace());
        let count = vacancies.len();
        if count > 1 {
            vacancies.sort_unstable_by_key(|vacancy| (pace.rank(vacancy.speed), vacancy.node));
        }
        for place in 0..count {
            let vacancy = decision.broker.vacancies[place];
            match self.head(decision) {
                Some(job) if decision.broker.succeeds(&job, &vacancy, place + 1 == count) => {
                    decision.broker.restart(vacancy.run, &job, vacancy.node);
                    self.advance(job.count == 1);
                }
                _ => return decision.broker.release_vacancies(place),
            }
        }
        decision.broker.vacancies.clear();
    }
}

/// A run that has finished, and whose one core still counts as held.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vacancy {
    run: RunId,
    node: NodeId,
    speed: f64,
    memory: f64,
}

impl Broker {
    /// Keeps the core of a run that has finished for the next in line, if no other is free.
    #[inline(always)]
    pub(crate) fn keep_vacant(&mut self, id: RunId) -> bool {
        let (run, cluster) = (&self.runs[id], &self.cluster);
        let node = run.first.node;
        let kept = self.hands_over
            && !cluster.has_room()
            && run.task.cores == 1
            && run.timeline.state == State::Done
            && self.queues.is_empty()
            && cluster.offered.contains(&node.index());
        if kept {
            let speed = cluster.node(node).cores().speed();
            self.vacancies.push(Vacancy { run: id, node, speed, memory: run.task.memory });
        }
        kept
    }

    /// Gives back the vacancies from `first` on. Those before it have been filled.
    #[inline(never)]
    pub(crate) fn release_vacancies(&mut self, first: usize) {
        for place in first..self.vacancies.len() {
            self.release(self.vacancies[place].run);
        }
        self.vacancies.clear();
    }

    /// Whether a task of the job would be given the first vacancy.
    #[inline(always)]
    fn succeeds(&self, job: &Job, first: &Vacancy, is_the_only_one: bool) -> bool {
        job.task.cores == 1
            && job.task.memory == first.memory
            && (is_the_only_one || self.cluster.speed_decides(&job.task))
    }
}
