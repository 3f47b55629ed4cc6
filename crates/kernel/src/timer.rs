//! An event that keeps being moved.

use crate::{EventId, EventQueue, InvalidTime};

/// At most one pending event, such as the next change in a model that works out its own course.
#[derive(Clone, Copy, Debug, Default)]
pub struct Timer(Option<EventId>);

impl From<EventId> for Timer {
    #[inline]
    fn from(pending: EventId) -> Self {
        Self(Some(pending))
    }
}

impl Timer {
    /// Schedules `event` at `time` if there is one, in place of the pending event.
    ///
    /// # Errors
    /// As [`EventQueue::schedule`].
    #[inline]
    pub fn set<E: Copy>(
        &mut self,
        queue: &mut EventQueue<E>,
        time: Option<f64>,
        event: E,
    ) -> Result<(), InvalidTime> {
        self.cancel(queue);
        self.0 = time.map(|time| queue.schedule_early(time, event)).transpose()?;
        Ok(())
    }

    /// Calls off the pending event.
    #[inline]
    pub fn cancel<E: Copy>(&mut self, queue: &mut EventQueue<E>) {
        if let Some(pending) = self.0.take() {
            queue.cancel(pending);
        }
    }

    /// Takes note that its event has come.
    #[inline]
    pub fn expire(&mut self) {
        self.0 = None;
    }

    /// Whether an event is pending.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }
}
