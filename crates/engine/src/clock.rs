//! The events that the engine schedules, and the time of the coming decision.

use makespan_broker::RunId;
use makespan_kernel::{EventQueue, Timer};

use crate::error::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scheduled {
    /// An attempt has its input.
    Start(RunId),
    /// It has done its work.
    End(RunId),
    /// It has delivered its output.
    Finish(RunId),
    /// It has used up its estimate.
    Deadline(RunId),
    /// A predicted attempt begins to compute, and an observer wants to know.
    ReportStart(RunId),
    ReportEnd(RunId),
    /// Some task on a time-shared node has done its work.
    TimeSharing,
    /// The source of this index has tasks to submit.
    Arrival(u32),
    /// The network has to be advanced.
    Network,
    /// The transfer with this token arrives uncontended, or enters the torus.
    Transfer(u32),
    /// An outage begins or ends.
    Outage,
    /// The fleet of a cloud has to be advanced.
    Cloud,
    /// A reservation begins or ends.
    Reservation,
    /// The policy asked to be woken.
    Wake,
}

#[derive(Debug, Default)]
pub(crate) struct Clock {
    pub(crate) events: EventQueue<Scheduled>,
    /// The time of the latest event that called for a decision.
    now: f64,
    is_decision_due: bool,
}

impl Clock {
    /// The time of the decision that is due or open, or else of the last.
    #[inline]
    pub(crate) fn now(&self) -> f64 {
        self.now
    }

    #[inline]
    pub(crate) fn is_decision_due(&self) -> bool {
        self.is_decision_due
    }

    /// Takes note of an event at `time` that a policy may want to react to.
    #[inline]
    pub(crate) fn call_decision(&mut self, time: f64) {
        self.is_decision_due = true;
        if time > self.now {
            self.now = time;
        }
    }

    #[inline]
    pub(crate) fn open_decision(&mut self) {
        self.is_decision_due = false;
    }

    /// Takes the event that is alone in the next instant, and needs no decision to be opened.
    #[inline(always)]
    pub(crate) fn skip_decision(&mut self, time: f64) {
        self.events.pop_peeked(time);
        if time > self.now {
            self.now = time;
        }
    }

    /// Moves a timer to `time`, or calls it off.
    #[inline(always)]
    pub(crate) fn set(&mut self, timer: &mut Timer, time: Option<f64>, event: Scheduled) -> Result {
        Ok(timer.set(&mut self.events, time, event)?)
    }
}
