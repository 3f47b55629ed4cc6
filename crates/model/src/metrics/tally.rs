//! The sums that metrics are read from.

use crate::{Lateness, Progression, State, Timeline};

/// A task shorter than this many seconds counts as this long in its bounded slowdown.
const SLOWDOWN_BOUND: f64 = 10.0;

/// What a task has kept of its suspended attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    /// The seconds for which they held cores.
    pub held: f64,
    /// Those without the time lost to time-sharing.
    pub run_time: f64,
}

impl Progress {
    /// Adds an attempt, if it was suspended.
    pub fn add(&mut self, timeline: &Timeline) {
        if timeline.state == State::Suspended {
            self.held += timeline.finish - timeline.assign;
            self.run_time += timeline.finish - timeline.assign - timeline.delay;
        }
    }

    /// The wait of the task whose last attempt this is.
    #[inline(always)]
    pub fn wait(self, last: &Timeline) -> f64 {
        last.assign - last.submit - self.held
    }
}

/// Counts and sums over some tasks. Means are over those that ran to an end: done or killed.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    /// The tasks that are done.
    pub done: u64,
    /// The tasks that outlasted their estimates, or were cancelled.
    pub killed: u64,
    /// Those of them that a policy preempted for good.
    pub cancelled: u64,
    /// The tasks that failed.
    pub failed: u64,
    /// The tasks that fit nowhere.
    pub rejected: u64,
    /// The tasks that could not go on.
    pub stuck: u64,
    /// The attempts that began afresh after another.
    pub retries: u64,
    /// The attempts that a policy stopped.
    pub preemptions: u64,
    /// Core-seconds of computing.
    pub busy: f64,
    /// Those of attempts that were killed or lost.
    pub wasted: f64,
    /// Joules, if any host has a power curve.
    pub energy: Option<f64>,
    /// Grams, if hosts have a carbon intensity.
    pub carbon: Option<f64>,
    /// What was paid, if any host has a price.
    pub cost: Option<f64>,
    /// Of the tasks that have a deadline.
    pub lateness: Lateness,
    /// The user's time from which `span` counts.
    origin: f64,
    /// The first submit and the last finish among the tasks that ran.
    span: Option<(f64, f64)>,
    wait: f64,
    max_wait: f64,
    response: f64,
    /// The part of `response` that was not spent waiting, or lost to time-sharing.
    run_time: f64,
    slowdown: f64,
}

impl Tally {
    /// The tally of no tasks, in a run whose times count from the user's time `origin`.
    pub fn new(origin: f64) -> Self {
        Self { origin, ..Self::default() }
    }

    /// The first submit and the last finish among the tasks that ran, counted from the origin.
    pub fn span(&self) -> Option<(f64, f64)> {
        self.span
    }

    /// All tasks, however they ended.
    pub fn tasks(&self) -> u64 {
        self.done + self.unfinished()
    }

    /// The tasks that are not done.
    pub fn unfinished(&self) -> u64 {
        self.killed + self.failed + self.rejected + self.stuck
    }

    /// The time of the last finish.
    pub fn last_finish(&self) -> Option<f64> {
        self.span.map(|(_, last)| self.origin + last)
    }

    /// From the first submit to the last finish.
    pub fn makespan(&self) -> Option<f64> {
        self.span.map(|(first, last)| last - first)
    }

    /// The mean of the waits.
    pub fn mean_wait(&self) -> Option<f64> {
        self.mean(self.wait)
    }

    /// The longest wait.
    pub fn max_wait(&self) -> Option<f64> {
        self.mean_wait().map(|_| self.max_wait)
    }

    /// The mean of finish − submit.
    pub fn mean_response(&self) -> Option<f64> {
        self.mean(self.response)
    }

    /// The mean of max(1, response / max(run time, 10 s)).
    pub fn mean_bounded_slowdown(&self) -> Option<f64> {
        self.mean(self.slowdown)
    }

    /// The share of the response times that was spent running, times the share of the tasks that
    /// ran to an end. It does not depend on the unit of time.
    pub(super) fn service(&self) -> Option<f64> {
        let running = if self.response > 0.0 { self.run_time / self.response } else { 1.0 };
        let ended = self.done + self.killed;
        (self.tasks() > 0).then(|| running * ended as f64 / self.tasks() as f64)
    }

    fn mean(&self, sum: f64) -> Option<f64> {
        let ended = self.done + self.killed;
        (ended > 0).then(|| sum / ended as f64)
    }

    /// Counts tasks that have ended in `state`.
    #[inline]
    pub fn count(&mut self, state: State, tasks: u64) {
        *match state {
            State::Done => &mut self.done,
            State::Killed | State::Suspended | State::Preempted => &mut self.killed,
            State::Rejected => &mut self.rejected,
            State::Stuck => &mut self.stuck,
            State::Failed => &mut self.failed,
        } += tasks;
    }

    /// Adds an attempt that computed for `busy` core-seconds, and is followed by another or not.
    /// Gives the task's wait if it counts in the means.
    #[inline(always)]
    pub fn record(
        &mut self,
        timeline: &Timeline,
        busy: f64,
        again: bool,
        earlier: Progress,
    ) -> Option<f64> {
        let &Timeline { submit, assign, finish, delay, state, .. } = timeline;
        self.cover(submit, finish);
        self.busy += busy;
        if state != State::Done {
            self.preemptions += u64::from(state.is_preemption());
            self.cancelled += u64::from(state == State::Preempted && !again);
            if state != State::Suspended {
                self.wasted += busy;
                self.retries += u64::from(again);
            }
            if again {
                return None;
            }
        }
        self.count(state, 1);
        if state == State::Failed {
            return None;
        }
        let (wait, response) = (earlier.wait(timeline), finish - submit);
        let run_time = finish - (assign - earlier.run_time) - delay;
        self.wait += wait;
        self.max_wait = larger(self.max_wait, wait);
        self.response += response;
        self.run_time += run_time;
        let bounded = larger(run_time, SLOWDOWN_BOUND);
        self.slowdown += if response > bounded { response / bounded } else { 1.0 };
        Some(wait)
    }

    /// Adds tasks that are done, each one step after it was assigned, and computed for `busy`
    /// core-seconds in all.
    pub fn record_all(&mut self, submit: f64, assigns: Progression, busy: f64) {
        let (waits, responses) = (assigns.since(submit), assigns.later().since(submit));
        self.cover(submit, assigns.later().last());
        self.busy += busy;
        self.done += assigns.count();
        self.wait += waits.sum();
        self.max_wait = larger(self.max_wait, waits.last());
        self.response += responses.sum();
        self.run_time += assigns.step() * assigns.count() as f64;
        let bounded = larger(assigns.step(), SLOWDOWN_BOUND);
        let quick = responses.count_until(bounded);
        self.slowdown += quick as f64 + responses.skip(quick).sum() / bounded;
    }

    #[inline]
    fn cover(&mut self, from: f64, until: f64) {
        let (first, last) = self.span.unwrap_or((from, until));
        self.span = Some((if from < first { from } else { first }, larger(last, until)));
    }

    /// The tally of several together.
    pub fn sum<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        let add = |sum: Option<f64>, part: Option<f64>| part.map(|part| sum.unwrap_or(0.0) + part);
        parts.into_iter().fold(Self::default(), |mut sum, part| {
            if let Some((first, last)) = part.span {
                sum.cover(first, last);
            }
            Self {
                done: sum.done + part.done,
                killed: sum.killed + part.killed,
                cancelled: sum.cancelled + part.cancelled,
                preemptions: sum.preemptions + part.preemptions,
                failed: sum.failed + part.failed,
                rejected: sum.rejected + part.rejected,
                stuck: sum.stuck + part.stuck,
                retries: sum.retries + part.retries,
                busy: sum.busy + part.busy,
                wasted: sum.wasted + part.wasted,
                energy: add(sum.energy, part.energy),
                carbon: add(sum.carbon, part.carbon),
                cost: add(sum.cost, part.cost),
                lateness: sum.lateness.plus(part.lateness),
                origin: part.origin,
                span: sum.span,
                wait: sum.wait + part.wait,
                max_wait: sum.max_wait.max(part.max_wait),
                response: sum.response + part.response,
                run_time: sum.run_time + part.run_time,
                slowdown: sum.slowdown + part.slowdown,
            }
        })
    }
}

/// `f64::max` without its care for NaN, which costs several instructions.
#[inline]
fn larger(a: f64, b: f64) -> f64 {
    if b > a { b } else { a }
}
