//! Waiting tasks, of which each is equally likely to be drawn.

use makespan_kernel::Stream;

use crate::JobId;

#[derive(Debug, Default)]
pub(super) struct RandomQueue {
    singles: Vec<JobId>,
    batches: Vec<(JobId, u64)>,
    total: u64,
    /// The task that was drawn, which keeps its turn until it has been taken.
    drawn: Option<JobId>,
}

impl RandomQueue {
    pub(super) fn add(&mut self, job: JobId, count: u64) {
        self.total += count;
        if count == 1 { self.singles.push(job) } else { self.batches.push((job, count)) }
    }

    /// The task whose turn it is. No chance is used while there is no choice.
    pub(super) fn peek<'a>(&mut self, stream: impl FnOnce() -> &'a mut Stream) -> Option<JobId> {
        if self.drawn.is_none() && self.total > 0 {
            let choices = self.singles.len() + self.batches.len();
            let draw = if choices == 1 { 0 } else { stream().below(self.total) };
            self.drawn = self.remove(draw);
        }
        self.drawn
    }

    pub(super) fn is_empty(&self) -> bool {
        self.total == 0 && self.drawn.is_none()
    }

    pub(super) fn pop(&mut self) {
        self.drawn = None;
    }

    fn remove(&mut self, draw: u64) -> Option<JobId> {
        self.total -= 1;
        let Some(mut rest) = draw.checked_sub(self.singles.len() as u64) else {
            return Some(self.singles.swap_remove(draw as usize));
        };
        let mut place = 0;
        while rest >= self.batches.get(place)?.1 {
            rest -= self.batches[place].1;
            place += 1;
        }
        let (job, count) = &mut self.batches[place];
        *count -= 1;
        Some(if *count == 0 { self.batches.swap_remove(place).0 } else { *job })
    }
}
