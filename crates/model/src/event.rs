//! What happens in a run.

use crate::{CloudEvent, Endpoint, HostId, NodeId, State, Task, TaskRef, UserId};

/// The cores that a task holds on one node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    /// The host or VM.
    pub node: NodeId,
    /// How many.
    pub cores: u32,
}

/// Data on its way that is neither the input nor the output of a task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Transfer {
    /// The task that it is for, or the flow that it is.
    pub task: TaskRef,
    /// Whose task that is.
    pub user: UserId,
    /// Where it comes from.
    pub src: Endpoint,
    /// Where it goes.
    pub dst: Endpoint,
    /// Its size.
    pub bytes: f64,
}

/// One thing that happens in a run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event<'a> {
    /// A user submits a task, which asks for what is given.
    Submit(TaskRef, UserId, &'a Task),
    /// It takes its cores, and its input sets out.
    Assign(TaskRef, &'a [Part]),
    /// It begins to compute.
    Start(TaskRef),
    /// It stops computing, having lost so many seconds to time-sharing.
    End(TaskRef, f64),
    /// It gives its cores back, and will be tried again or not.
    Finish(TaskRef, State, bool),
    /// It will never run, or never finish.
    Drop(TaskRef, State),
    /// Data sets out.
    Send(Transfer),
    /// Data arrives.
    Arrive(Transfer),
    /// A host goes up, or else down.
    Host(HostId, bool),
    /// A VM comes, moves or goes, or a host sleeps or wakes.
    Cloud(CloudEvent),
}
