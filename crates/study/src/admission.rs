//! Letting trials wait for each other where memory does not hold them all at once.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The trials of one batch that are under way.
#[derive(Default)]
pub(crate) struct Admission {
    counts: Mutex<Counts>,
    one_ended: Condvar,
}

#[derive(Default)]
struct Counts {
    started: u64,
    running: usize,
    waiting: usize,
}

/// Counts a trial as running until it is dropped, even by a panic.
struct Running<'a>(&'a Admission);

impl Drop for Running<'_> {
    fn drop(&mut self) {
        let mut counts = self.0.counts();
        counts.running -= 1;
        if counts.waiting > 0 {
            self.0.one_ended.notify_all();
        }
    }
}

impl Admission {
    /// Does `trial`, and again after another has ended if its result `lacks_room` beside the others.
    /// So the result does not depend on the number of threads.
    pub(crate) fn run<T>(&self, trial: impl Fn() -> T, lacks_room: impl Fn(&T) -> bool) -> T {
        let mut counts = self.counts();
        loop {
            counts.started += 1;
            counts.running += 1;
            let (turn, began_alone) = (counts.started, counts.running == 1);
            drop(counts);
            let running = Running(self);
            let result = trial();
            if !lacks_room(&result) || (began_alone && self.counts().started == turn) {
                return result;
            }
            // Giving way wakes nobody, or two trials could do so to each other for ever.
            std::mem::forget(running);
            counts = self.counts();
            counts.running -= 1;
            if counts.running > 0 {
                counts.waiting += 1;
                counts = self.one_ended.wait(counts).unwrap_or_else(PoisonError::into_inner);
                counts.waiting -= 1;
            }
        }
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

    use super::*;

    #[test]
    fn trials_that_fit_only_alone_all_get_their_turn() {
        let (admission, together) = (Admission::default(), Barrier::new(4));
        let (inside, tries) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let fits = || {
            let is_alone = inside.fetch_add(1, SeqCst) == 0;
            if tries.fetch_add(1, SeqCst) < 4 {
                together.wait();
            }
            inside.fetch_sub(1, SeqCst);
            is_alone
        };
        std::thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| assert!(admission.run(fits, |&fits| !fits)));
            }
        });
        assert!(tries.into_inner() >= 7);
    }

    #[test]
    fn a_trial_that_lacks_room_alone_fails() {
        assert!(!Admission::default().run(|| false, |&fits| !fits));
    }
}
