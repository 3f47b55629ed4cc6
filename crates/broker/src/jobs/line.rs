//! A first-in, first-out line of jobs, in which consecutive ones take no room.

use std::collections::VecDeque;

use super::JobId;

#[derive(Clone, Debug, Default)]
pub(crate) struct Line {
    /// The first job of each stretch, and its length.
    stretches: VecDeque<(JobId, u32)>,
}

impl Line {
    #[inline]
    pub(crate) fn push(&mut self, job: JobId) {
        self.push_stretch(job, 1);
    }

    #[inline(always)]
    fn push_stretch(&mut self, from: JobId, more: u32) {
        match self.stretches.back_mut() {
            Some((first, length)) if first.plus(*length) == from => *length += more,
            _ => self.stretches.push_back((from, more)),
        }
    }

    #[inline]
    pub(crate) fn append(&mut self, other: &Self) {
        if !other.is_empty() {
            other.stretches.iter().for_each(|&(first, length)| self.push_stretch(first, length));
        }
    }

    #[inline]
    pub(crate) fn front(&self) -> Option<JobId> {
        self.stretches.front().map(|&(first, _)| first)
    }

    #[inline]
    pub(crate) fn pop(&mut self) {
        match self.stretches.front_mut() {
            Some((first, length)) if *length > 1 => {
                (*first, *length) = (first.plus(1), *length - 1)
            }
            _ => drop(self.stretches.pop_front()),
        }
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.stretches.is_empty()
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.stretches.clear();
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = JobId> {
        self.stretches
            .iter()
            .flat_map(|&(first, length)| (0..length).map(move |step| first.plus(step)))
    }
}
