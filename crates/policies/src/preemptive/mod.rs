//! Policies that rank all unfinished tasks, running or not, and run each that fits beside those
//! before it. A running task that no longer does is suspended.

mod rank;
mod walk;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use makespan_broker::{
    Allotment, Component, Decision, Job, JobId, Params, Preemption, Refused, Resources, RunId,
    Scheduler, instant_end,
};
use ordered_float::OrderedFloat;

pub(crate) use rank::Rank;
use rank::{Key, Lists};
use walk::{Rival, Walk};

/// How long a task has run before its present attempt, and the level that it has reached.
#[derive(Clone, Copy, Debug, Default)]
struct Attained {
    seconds: f64,
    level: usize,
}

#[derive(Clone, Copy, Debug)]
struct Waiting {
    job: JobId,
    request: Resources,
    attained: Attained,
}

#[derive(Clone, Copy, Debug)]
struct Runner {
    /// As it was at `since`.
    key: Key,
    /// By how much its value falls in a second.
    slope: f64,
    since: f64,
    rival: Rival,
    attained: Attained,
    /// When it leaves its level.
    demotion: f64,
}

impl Runner {
    #[inline]
    fn key_at(&self, now: f64) -> Key {
        (OrderedFloat((self.key.0.0 - (now - self.since) * self.slope).max(0.0)), self.key.1)
    }
}

#[derive(Debug)]
pub(crate) struct Preemptive {
    rank: Rank,
    waiting: BTreeMap<Key, Waiting>,
    /// No task has asked for less.
    least: Option<Resources>,
    runners: Vec<Runner>,
    /// By the id of a runner, its place among those.
    places: Vec<usize>,
    lists: Lists,
    /// The runners that have started or been demoted in this decision, with their keys before it.
    risen: Vec<(Key, RunId)>,
    demotions: BinaryHeap<Reverse<(OrderedFloat<f64>, RunId)>>,
    walk: Walk,
    /// The runners that a walk passes, in order.
    rivals: Vec<(Key, Rival)>,
}

impl Scheduler for Preemptive {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        decision.completions().for_each(|attempt| _ = self.remove(attempt.id()));
        let adopted = Vec::from_iter(decision.started().map(|attempt| attempt.id()));
        let lost = Vec::from_iter(decision.returned().filter(|_| self.keeps_lists()));
        for job in lost.iter().rev() {
            let key = self.lists.first(0);
            self.wait(key, job, Attained::default());
        }
        for job in decision.arrivals().skip(lost.len()) {
            let key = self.first_key(decision, &job);
            self.wait(key, &job, Attained::default());
        }
        self.demote(decision);
        if let Some(blocked) = self.start_heads(decision)? {
            self.walk_from(decision, blocked)?;
        }
        for id in adopted {
            if let Some(job) = decision.job_of(id).filter(|job| job.pinned_to().is_none()) {
                let key = self.first_key(decision, &job);
                self.add(decision, id, key, Attained::default());
            }
        }
        self.close(decision)
    }
}

impl Preemptive {
    pub(crate) fn new(rank: Rank, params: &Params<'_>) -> Result<Self, Refused> {
        if params.has_time_sharing() {
            return Err(Refused::new(
                "gives each task cores of its own, so it needs `sharing = \"space\"` wherever it places tasks",
            ));
        }
        Ok(Self {
            rank,
            waiting: BTreeMap::new(),
            least: None,
            runners: Vec::new(),
            places: Vec::new(),
            lists: Lists::default(),
            risen: Vec::new(),
            demotions: BinaryHeap::new(),
            walk: Walk::default(),
            rivals: Vec::new(),
        })
    }

    fn keeps_lists(&self) -> bool {
        matches!(self.rank, Rank::Attained(_))
    }

    fn first_key(&mut self, decision: &Decision<'_>, job: &Job) -> Key {
        if self.keeps_lists() { self.lists.last(0) } else { self.rank.by_estimate(decision, job).0 }
    }

    fn wait(&mut self, key: Key, job: &Job, attained: Attained) {
        let request = job.request();
        self.least = Some(self.least.map_or(request, |least| least.min(request)));
        self.waiting.insert(key, Waiting { job: job.id(), request, attained });
    }

    /// Starts the first tasks that wait while they fit, which disturbs nobody. Gives the key of
    /// the one that does not.
    fn start_heads(&mut self, decision: &mut Decision<'_>) -> Result<Option<Key>, Refused> {
        while let Some((&key, &waiting)) = self.waiting.first_key_value() {
            let Some(job) = decision.job(waiting.job) else {
                self.waiting.pop_first();
                continue;
            };
            let Some(node) = decision.fastest_free(&job) else { return Ok(Some(key)) };
            let id = decision.start(&job, node)?;
            self.note_start(decision, id, key, &job);
        }
        Ok(None)
    }

    fn walk_from(&mut self, decision: &mut Decision<'_>, first: Key) -> Result<(), Refused> {
        let (now, rivals, walk) = (decision.now(), &mut self.rivals, &mut self.walk);
        rivals.clear();
        let keyed = self.runners.iter().map(|runner| (runner.key_at(now), runner.rival));
        rivals.extend(keyed.filter(|&(key, _)| key > first));
        rivals.sort_unstable_by_key(|&(key, _)| key);
        walk.begin(decision, rivals.iter().map(|&(_, rival)| rival));
        let (mut chosen, mut victims, mut ahead) = (Vec::new(), Vec::new(), &rivals[..]);
        let mut pass = |walk: &mut Walk, (key, rival): &(Key, Rival)| {
            victims.extend((!walk.keep(decision, rival)).then_some((*key, rival.id)));
        };
        for (&key, waiting) in &self.waiting {
            while let Some((rival, rest)) = ahead.split_first().filter(|(rival, _)| rival.0 < key) {
                pass(walk, rival);
                ahead = rest;
            }
            if !self.least.is_some_and(|least| walk.may_hold(least)) {
                break;
            }
            let job = walk.may_hold(waiting.request).then(|| decision.job(waiting.job)).flatten();
            let Some(job) = job else { continue };
            let lowest_first = || ahead.iter().rev().map(|&(_, rival)| rival);
            let tasks = (0..job.count()).map_while(|_| walk.choose(decision, &job, lowest_first()));
            chosen.extend(tasks.map(|allotment| (key, waiting.job, allotment)));
        }
        if chosen.is_empty() {
            return Ok(());
        }
        ahead.iter().for_each(|rival| pass(walk, rival));
        self.carry_out(decision, &victims, &chosen)
    }

    fn carry_out(
        &mut self,
        decision: &mut Decision<'_>,
        victims: &[(Key, RunId)],
        chosen: &[(Key, JobId, Allotment)],
    ) -> Result<(), Refused> {
        let mut suspended = Vec::with_capacity(victims.len());
        // The last goes to the front of its list first, so that they keep their order.
        for &(key, id) in victims.iter().rev() {
            let (Some(runner), Some(job)) =
                (self.remove(id), decision.preempt(id, Preemption::Suspend)?)
            else {
                continue;
            };
            let seconds = runner.attained.seconds + (decision.now() - runner.since);
            let key = if self.keeps_lists() {
                self.lists.passed_over(key)
            } else {
                self.rank.by_estimate(decision, &job).0
            };
            self.wait(key, &job, Attained { seconds, ..runner.attained });
            suspended.push((key, job));
        }
        self.risen.retain(|&(_, id)| victims.iter().all(|&(_, victim)| victim != id));
        for (key, job, allotment) in chosen {
            // Sums of memory may round otherwise here than in the walk.
            if let Some(job) =
                decision.job(*job).filter(|job| decision.can_start_on(job, allotment))
            {
                let id = decision.start_on(&job, allotment)?;
                self.note_start(decision, id, *key, &job);
            }
        }
        // One that has lost its nodes may find others.
        for (key, job) in suspended.iter().rev() {
            if let Some(node) = decision.fastest_free(job) {
                let id = decision.start(job, node)?;
                self.note_start(decision, id, *key, job);
            }
        }
        Ok(())
    }

    fn note_start(&mut self, decision: &Decision<'_>, id: RunId, key: Key, job: &Job) {
        let waiting = if job.count() == 1 {
            self.waiting.remove(&key)
        } else {
            self.waiting.get(&key).copied()
        };
        self.add(decision, id, key, waiting.map(|waiting| waiting.attained).unwrap_or_default());
    }

    /// Takes in a task that has just started. The components of a job are never parted.
    fn add(&mut self, decision: &Decision<'_>, id: RunId, listed: Key, attained: Attained) {
        let (Some(attempt), Some(job)) = (decision.run(id), decision.job_of(id)) else { return };
        if job.has_constraints()
            && decision.demand(&job).constraints().component != Component::Whole
        {
            return;
        }
        let (key, slope) = if self.keeps_lists() {
            self.risen.push((listed, id));
            (listed, 0.0)
        } else {
            let (key, factor) = self.rank.by_estimate(decision, &job);
            // Without a stated estimate, it goes faster than on the slowest node.
            let pace = if attempt.estimate() > 0.0 {
                decision.estimate(&job) / attempt.estimate()
            } else {
                1.0
            };
            (key, factor * pace)
        };
        let (since, rival) = (decision.now(), Rival::new(decision, id));
        self.places.resize(self.places.len().max(id.index() + 1), 0);
        self.places[id.index()] = self.runners.len();
        self.runners.push(Runner { key, slope, since, rival, attained, demotion: f64::INFINITY });
        self.time_demotion(id, job.request());
    }

    fn runner(&mut self, id: RunId) -> Option<&mut Runner> {
        self.runners.get_mut(*self.places.get(id.index())?).filter(|runner| runner.rival.id == id)
    }

    fn remove(&mut self, id: RunId) -> Option<Runner> {
        self.runner(id)?;
        let place = self.places[id.index()];
        self.places[self.runners.last()?.rival.id.index()] = place;
        Some(self.runners.swap_remove(place))
    }

    fn time_demotion(&mut self, id: RunId, request: Resources) {
        let runner = &mut self.runners[self.places[id.index()]];
        let seconds = self.rank.seconds_to_leave(runner.attained.level, request);
        runner.demotion = seconds
            .map_or(f64::INFINITY, |seconds| runner.since + (seconds - runner.attained.seconds));
        self.demotions.extend(seconds.map(|_| Reverse((OrderedFloat(runner.demotion), id))));
    }

    /// The next runner to be demoted, and when.
    fn next_demotion(&mut self) -> Option<(f64, RunId)> {
        loop {
            let Reverse((OrderedFloat(time), id)) = *self.demotions.peek()?;
            if self.runner(id).is_some_and(|runner| runner.demotion == time) {
                return Some((time, id));
            }
            self.demotions.pop();
        }
    }

    /// Moves the runners that have reached a threshold to the tails of their new levels.
    fn demote(&mut self, decision: &Decision<'_>) {
        let mut demoted = Vec::new();
        while let Some((_, id)) =
            self.next_demotion().filter(|&(time, _)| time <= instant_end(decision.now()))
            && let Some(job) = decision.job_of(id)
        {
            self.demotions.pop();
            self.runners[self.places[id.index()]].attained.level += 1;
            self.time_demotion(id, job.request());
            demoted.push((job.arrival(), id));
        }
        demoted.sort_unstable();
        demoted.dedup();
        for (_, id) in demoted {
            let runner = &mut self.runners[self.places[id.index()]];
            runner.key = self.lists.last(runner.attained.level);
            self.risen.push((runner.key, id));
        }
    }

    /// Puts the tasks that run ahead in their lists, and asks to be woken for the next demotion.
    fn close(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if !self.keeps_lists() {
            return Ok(());
        }
        self.risen.sort_by_key(|&(key, _)| key);
        for (_, id) in self.risen.drain(..) {
            let runner = &mut self.runners[self.places[id.index()]];
            runner.key = self.lists.chosen(runner.attained.level);
        }
        let next = self.next_demotion().map_or(f64::INFINITY, |(time, _)| time);
        decision.wake_at(next.max(instant_end(decision.now()).next_up()))
    }
}
