//! The state of one attempt.

use makespan_kernel::Timer;
use makespan_model::State;
use makespan_processor::Execution;

/// How far one attempt has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progress {
    /// The times of its timeline; NaN until they are known.
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) finish: f64,
    pub(super) delay: f64,
    pub(super) execution: Execution,
    /// For its next phase, or for its finish if it is predicted.
    pub(super) next: Timer,
    pub(super) deadline: Timer,
    pub(super) phase: Phase,
    pub(super) state: State,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Phase {
    /// All its times are known, and the ledger has been told when it computes.
    Predicted,
    /// The same, but the ledger learns of the end only with the finish, which is at the same time.
    PredictedToEnd,
    /// It waits for its parents' results, or for the timer of its next phase.
    Waiting,
    /// Its host lacks a matrix that is being broadcast.
    AwaitingMatrix,
    /// With the token of its input or output.
    Transferring(u32),
    TimeSharing,
    Finished,
}

impl Progress {
    #[inline(always)]
    pub(super) fn new(work: f64) -> Self {
        Self {
            start: f64::NAN,
            end: f64::NAN,
            finish: f64::NAN,
            delay: 0.0,
            execution: Execution::new(work),
            next: Timer::default(),
            deadline: Timer::default(),
            phase: Phase::Waiting,
            state: State::Done,
        }
    }

    /// Moves a predicted finish by a rounding error.
    #[inline(always)]
    pub(super) fn finish_at(&mut self, finish: f64, has_output: bool) {
        if !has_output || self.end > finish {
            self.end = finish;
        }
        if self.start > finish {
            self.start = finish;
        }
        self.finish = finish;
    }

    /// Ends it in the instant from `time` to `limit`, and takes out what has not happened by then.
    /// Every step within that instant counts as taken.
    #[inline(always)]
    pub(super) fn cut_short(&mut self, time: f64, limit: f64, state: State) {
        let time =
            [self.start, self.end].into_iter().filter(|&step| step <= limit).fold(time, f64::max);
        if self.start <= time {
            self.end = self.end.min(time);
        } else {
            (self.start, self.end) = (f64::NAN, f64::NAN);
        }
        (self.finish, self.state) = (time, state);
    }
}
