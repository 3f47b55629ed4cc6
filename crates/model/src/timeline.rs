//! What became of a task.

use crate::{NodeId, Task, UserId};

/// Names a task within a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TaskRef {
    /// The index of its entry in the setup's users.
    pub source: u32,
    /// Its index within that entry's workload.
    pub index: u64,
}

/// How a task, or one attempt at it, ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum State {
    /// It ran to its end.
    Done,
    /// It outlasted its estimate.
    Killed,
    /// Its host failed, or a task that it needs did not get done.
    Failed,
    /// It fits nowhere.
    Rejected,
    /// It still waited when the run could go no further.
    Stuck,
    /// A policy stopped it, and it keeps its progress. Only an attempt ends so.
    Suspended,
    /// A policy stopped it, and its progress is lost.
    Preempted,
}

impl State {
    /// Whether a policy stopped the attempt, with its progress kept or lost.
    #[inline]
    pub fn is_preemption(self) -> bool {
        matches!(self, Self::Suspended | Self::Preempted)
    }

    /// Its name in result files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Killed => "killed",
            Self::Failed => "failed",
            Self::Rejected => "rejected",
            Self::Stuck => "stuck",
            Self::Suspended => "suspended",
            Self::Preempted => "preempted",
        }
    }
}

/// The course of one attempt at a task. A time that never came is NaN.
#[derive(Clone, Copy, Debug)]
pub struct Timeline {
    /// Which task.
    pub task: TaskRef,
    /// Whose.
    pub user: UserId,
    /// Where it ran: the first such place if it spanned hosts, and the destination of a flow.
    pub node: Option<NodeId>,
    /// The cores that it asked for; 0 for a flow.
    pub cores: u32,
    /// How many attempts came before this one.
    pub attempt: u32,
    /// When it was first submitted.
    pub submit: f64,
    /// When it took its cores.
    pub assign: f64,
    /// When it began to compute.
    pub start: f64,
    /// When it stopped computing.
    pub end: f64,
    /// When it gave its cores back.
    pub finish: f64,
    /// The seconds of computing that it lost to time-sharing.
    pub delay: f64,
    /// How it ended.
    pub state: State,
}

impl Timeline {
    /// The timeline of a task that has only been submitted, at `spec.submit`.
    #[inline]
    pub fn waiting(task: TaskRef, user: UserId, spec: &Task, state: State) -> Self {
        Self {
            task,
            user,
            node: None,
            cores: spec.request.cores(),
            attempt: 0,
            submit: spec.submit,
            assign: f64::NAN,
            start: f64::NAN,
            end: f64::NAN,
            finish: f64::NAN,
            delay: 0.0,
            state,
        }
    }
}
