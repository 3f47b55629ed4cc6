//! A first-in, first-out queue of jobs, in which consecutive ones take no room.

use std::collections::VecDeque;

use super::JobId;

/// The first of some consecutive jobs, and their number.
type Span = (JobId, u32);

#[derive(Clone, Debug)]
pub(crate) struct Fifo {
    /// Apart from the rest, since it is mostly the only one. It is empty only if the queue is.
    first: Span,
    rest: VecDeque<Span>,
}

impl Default for Fifo {
    fn default() -> Self {
        Self { first: (JobId { store: 0, slot: 0 }, 0), rest: VecDeque::new() }
    }
}

impl Fifo {
    /// Adds `count` consecutive jobs, which are at least one.
    #[inline(always)]
    pub(crate) fn push(&mut self, from: JobId, count: u32) {
        if self.is_empty() {
            self.first = (from, count);
            return;
        }
        match self.rest.back_mut().unwrap_or(&mut self.first) {
            (last, length) if last.plus(*length) == from => *length += count,
            _ => self.rest.push_back((from, count)),
        }
    }

    #[inline(always)]
    pub(crate) fn append(&mut self, other: &Self) {
        if !other.is_empty() {
            self.push(other.first.0, other.first.1);
            if !other.rest.is_empty() {
                self.rest.extend(&other.rest);
            }
        }
    }

    pub(crate) fn push_front(&mut self, job: JobId) {
        if !self.is_empty() {
            self.rest.push_front(self.first);
        }
        self.first = (job, 1);
    }

    #[inline]
    pub(crate) fn front(&self) -> Option<JobId> {
        (!self.is_empty()).then_some(self.first.0)
    }

    /// Removes the job that `front` has given.
    #[inline(always)]
    pub(crate) fn pop(&mut self) {
        self.first = (self.first.0.plus(1), self.first.1 - 1);
        if self.is_empty() {
            self.first = self.rest.pop_front().unwrap_or(self.first);
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.first.1 == 0
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.first.1 = 0;
        self.rest.clear();
    }

    #[inline]
    pub(crate) fn iter(&self) -> impl Iterator<Item = JobId> {
        let (mut span, mut rest) = (self.first, self.rest.iter());
        std::iter::from_fn(move || {
            if span.1 == 0 {
                span = *rest.next()?;
            }
            let job = span.0;
            span = (job.plus(1), span.1 - 1);
            Some(job)
        })
    }
}
