//! Policies that start tasks in one order, each on the fastest or the slowest free node.
//!
//! While their cluster is full, a task that ends is followed on its core by the next in line. The
//! core is then *handed over*: it is never given back, searched for and taken again.

use makespan_model::{NodeId, State, TaskRef};

use crate::cluster::Pace;
use crate::{Broker, Decision, Job, Part, Refused, RunId};

pub(crate) trait Lineup {
    fn pace(&self) -> Pace;

    /// The job whose turn it is, as it is now. It keeps its turn until [`advance`](Self::advance).
    fn head(&mut self, decision: &mut Decision<'_>) -> Option<Job>;

    /// How many tasks of the head may start before the turn has to pass on; at least one.
    fn streak(&self, head: &Job) -> u64;

    /// Passes the turn on, since tasks of the head have started, which were its last or not.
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
        let mut filled = 0;
        while filled < count {
            let Some(job) = self.head(decision) else { break };
            let tasks = decision.broker.fill_vacancies(filled, &job, self.streak(&job));
            if tasks == 0 {
                break;
            }
            self.advance(tasks == job.count);
            filled += tasks as usize;
        }
        if filled < count {
            decision.broker.release_vacancies(filled);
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

    /// Starts up to `most` tasks of a job in the vacancies from `first` on, as far as a search for
    /// a free node would be sure to find those. Gives their number.
    #[inline(always)]
    fn fill_vacancies(&mut self, first: usize, job: &Job, most: u64) -> u64 {
        let is_ranked = first + 1 == self.vacancies.len() || self.cluster.speed_decides(&job.task);
        if job.task.cores != 1 || !is_ranked {
            return 0;
        }
        let mut tasks = 0;
        while tasks < most
            && let Some(&Vacancy { run, node, memory, .. }) =
                self.vacancies.get(first + tasks as usize)
            && memory == job.task.memory
        {
            let name = TaskRef { index: job.name.index + tasks, ..job.name };
            self.runs[run] = self.new_run(
                &Job { name, arrival: job.arrival + tasks, ..*job },
                Part { node, cores: 1 },
            );
            self.outbox.started.push(run);
            tasks += 1;
        }
        if tasks > 0 {
            self.jobs.take(job.id, tasks);
        }
        tasks
    }
}
