//! Watching a run.

use makespan_broker::Part;
use makespan_model::{Endpoint, HostId, State, Task, TaskRef, Timeline, Timestamp, UserId};

/// Is told what happens in a run, as it happens, and in the user's times.
pub trait Observer {
    /// An attempt at a task has ended, or a task will never run.
    fn attempt(&mut self, _attempt: &Attempt<'_>) {}

    /// A host has gone up or down.
    fn host(&mut self, _time: f64, _host: HostId, _up: bool) {}

    /// Whether it wants every [`event`](Self::event). That slows the run, and changes no result.
    fn wants_events(&self) -> bool {
        false
    }

    /// Something has happened. Within one instant, times may be out of order in their last digits.
    fn event(&mut self, _time: Timestamp, _event: &Event<'_>) {}
}

/// Two observers of one run.
impl<A: Observer, B: Observer> Observer for (A, B) {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        self.0.attempt(attempt);
        self.1.attempt(attempt);
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.0.host(time, host, up);
        self.1.host(time, host, up);
    }

    fn wants_events(&self) -> bool {
        self.0.wants_events() || self.1.wants_events()
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.0.event(time, event);
        self.1.event(time, event);
    }
}

/// An observer that may be absent.
impl<O: Observer> Observer for Option<O> {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        self.iter_mut().for_each(|observer| observer.attempt(attempt));
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.iter_mut().for_each(|observer| observer.host(time, host, up));
    }

    fn wants_events(&self) -> bool {
        self.as_ref().is_some_and(O::wants_events)
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.iter_mut().for_each(|observer| observer.event(time, event));
    }
}

/// One attempt at a task, once it is over.
#[derive(Clone, Copy, Debug)]
pub struct Attempt<'a> {
    /// Its course.
    pub timeline: &'a Timeline,
    /// What the task asked for.
    pub task: &'a Task,
    /// Where it held cores; nowhere if it never ran.
    pub parts: &'a [Part],
    /// Whether the task will be tried again.
    pub again: bool,
}

impl Attempt<'_> {
    /// Shows `observer` this attempt of a run whose clock starts at `origin`.
    pub fn report(&self, origin: f64, observer: &mut dyn Observer) {
        let timeline = &self.timeline.in_user_time(origin);
        let task = &Task { submit: timeline.submit, ..*self.task };
        observer.attempt(&Attempt { timeline, task, ..*self });
    }
}

/// Data on its way that is neither the input nor the output of a task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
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
    Send(Passage),
    /// Data arrives.
    Arrive(Passage),
    /// A host goes up, or else down.
    Host(HostId, bool),
}
