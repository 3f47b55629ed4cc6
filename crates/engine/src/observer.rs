//! Watching a run.

use makespan_model::{Event, HostId, Part, Task, Timeline, Timestamp};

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

    /// Whether it wants the totals to have the power over time. That changes no other result.
    fn wants_power(&self) -> bool {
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

    fn wants_power(&self) -> bool {
        self.0.wants_power() || self.1.wants_power()
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.0.event(time, event);
        self.1.event(time, event);
    }
}

/// An observer that is borrowed.
impl<O: Observer + ?Sized> Observer for &mut O {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        O::attempt(self, attempt);
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        O::host(self, time, host, up);
    }

    fn wants_events(&self) -> bool {
        O::wants_events(self)
    }

    fn wants_power(&self) -> bool {
        O::wants_power(self)
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        O::event(self, time, event);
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

    fn wants_power(&self) -> bool {
        self.as_ref().is_some_and(O::wants_power)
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
    /// What the task asked for. Once it has been preempted, its work and estimate are what is left
    /// of them in a run, and still the whole in a replay.
    pub task: &'a Task,
    /// Where it held cores; nowhere if it never ran.
    pub parts: &'a [Part],
    /// Whether the task will be tried again.
    pub again: bool,
}

/// Tells an observer, if there is one, of a run whose times count from its origin.
pub struct Reporter<'o> {
    observer: Option<&'o mut dyn Observer>,
    wants_events: bool,
    origin: f64,
}

impl<'o> Reporter<'o> {
    /// A reporter for a run whose clock starts at the user's time `origin`.
    pub fn new(observer: Option<&'o mut dyn Observer>, origin: f64) -> Self {
        let wants_events = observer.as_ref().is_some_and(|observer| observer.wants_events());
        Self { observer, wants_events, origin }
    }

    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.observer.is_some()
    }

    #[inline]
    pub(crate) fn wants_events(&self) -> bool {
        self.wants_events
    }

    /// As [`Observer::event`], if events are wanted.
    #[inline]
    pub fn event(&mut self, elapsed: f64, event: &Event<'_>) {
        if self.wants_events
            && let Some(observer) = &mut self.observer
        {
            observer.event(Timestamp { origin: self.origin, elapsed }, event);
        }
    }

    /// As [`Observer::attempt`].
    pub fn attempt(&mut self, attempt: &Attempt<'_>) {
        if let Some(observer) = &mut self.observer {
            let timeline = &attempt.timeline.in_user_time(self.origin);
            let task = &Task { submit: timeline.submit, ..*attempt.task };
            observer.attempt(&Attempt { timeline, task, ..*attempt });
        }
    }

    /// As [`Observer::host`].
    pub fn host(&mut self, elapsed: f64, host: HostId, up: bool) {
        if let Some(observer) = &mut self.observer {
            observer.host(self.origin + elapsed, host, up);
        }
    }

    /// Tells of an attempt that has finished, and of that event.
    #[inline(never)]
    pub(crate) fn finish(&mut self, attempt: &Attempt<'_>) {
        let timeline = attempt.timeline;
        self.event(timeline.finish, &Event::Finish(timeline.task, timeline.state, attempt.again));
        self.attempt(attempt);
    }
}
