//! Tasks: matmul blocks, cloudlets, batch jobs, workflow steps and flows alike.

use crate::{ConstraintsId, NodeId, Resources};

/// What a task asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Task {
    /// When it is submitted, counted from its user's start.
    pub submit: f64,
    /// Flop per core, or seconds: see [`Timing`].
    pub work: f64,
    /// Bytes sent to it before it computes, or the size of a flow.
    pub input: f64,
    /// Bytes sent back afterwards.
    pub output: f64,
    /// The seconds that its user says it takes; 0 if they do not say.
    pub estimate: f64,
    /// What it holds while it runs; nothing for a flow.
    pub request: Resources,
    /// Which of a log's users submits it; 0 elsewhere.
    pub member: u32,
    /// The host or VM that it is pinned to.
    pub on: Option<NodeId>,
    /// What else it asks for, if anything.
    pub constraints: Option<ConstraintsId>,
    /// The rules that it runs under.
    pub nature: Nature,
}

impl Task {
    /// What observers are told of a flow, or of a task that never ran: when it came, and its cores.
    pub const fn bare(submit: f64, cores: u32) -> Self {
        Self { submit, request: Resources::NONE.with_cores(cores), ..Self::new(0.0) }
    }

    /// A one-core task of `work` flop, submitted at once, without data.
    pub const fn new(work: f64) -> Self {
        Self {
            submit: 0.0,
            work,
            input: 0.0,
            output: 0.0,
            estimate: 0.0,
            request: Resources::NONE.with_cores(1),
            member: 0,
            on: None,
            constraints: None,
            nature: Nature::PLAIN,
        }
    }
}

/// The rules that a task runs under.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nature {
    /// Whether it is sent from the broker and reports back, paying latency even without data.
    pub staged: bool,
    /// Whether it takes free cores on any hosts, as the jobs of a log do.
    pub spans: bool,
    /// How its work becomes time.
    pub timing: Timing,
    /// What happens when it outlasts its estimate.
    pub overrun: Overrun,
}

impl Nature {
    /// The rules of an ordinary task.
    pub const PLAIN: Self =
        Self { staged: true, spans: false, timing: Timing::Flop, overrun: Overrun::Continue };
}

/// How a task's work becomes time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Timing {
    /// Its work is flop per core.
    Flop,
    /// Its work is seconds, on any host.
    Seconds,
    /// Its list gives seconds for each host. Its work is their mean times 1 Gflop/s, for ordering.
    PerHost,
}

/// What happens to a task that outlasts its estimate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overrun {
    /// It runs on.
    Continue,
    /// It is killed.
    Kill,
    /// It is killed, and submitted again with twice the estimate.
    Resubmit,
}

/// A run of identical tasks, kept unexpanded.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Batch {
    /// What each of them asks for.
    pub task: Task,
    /// The index of the first within its user's workload.
    pub first: u64,
    /// How many there are; at least one.
    pub count: u64,
}
