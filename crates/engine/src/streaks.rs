//! Identical tasks that follow each other on a core without a gap.
//!
//! The k-th of a *streak* finishes at origin + k × duration. A running sum would drift, and part
//! hosts that tie on paper. It would also make a finish depend on all before it being worked out.

use makespan_broker::{Allocation, RunId};
use makespan_kernel::instant_end;
use makespan_model::{Progression, Setup};

/// The place of an attempt in its streak.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Streak {
    origin: f64,
    /// From assignment to finish.
    pub(crate) duration: f64,
    /// 1 for the first.
    place: u64,
}

impl Streak {
    /// The finish of the attempt, and those of its successors.
    #[inline]
    pub(crate) fn finishes(&self) -> Progression {
        Progression::new(self.origin, self.duration, self.place)
    }

    #[inline]
    pub(crate) fn finish(&self) -> f64 {
        self.finishes().at(0)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Streaks {
    /// By source, whether its tasks come in batches; none at all if no source's do.
    is_batched: Vec<bool>,
    /// By the id of an attempt.
    running: Vec<Option<Streak>>,
    /// By node, that of the attempt that finished last. Cores of a node that tie go on as one.
    latest: Vec<Streak>,
    /// How many attempts have continued a streak.
    continued: u64,
}

impl Streaks {
    pub(crate) fn new(setup: &Setup, nodes: usize) -> Self {
        let is_batched =
            || setup.users.iter().map(|user| makespan_workload::is_batched(&user.workload));
        if !is_batched().any(|is_batched| is_batched) {
            return Self::default();
        }
        Self {
            is_batched: is_batched().collect(),
            latest: vec![Streak::default(); nodes],
            ..Self::default()
        }
    }

    #[inline]
    pub(crate) fn continued(&self) -> u64 {
        self.continued
    }

    /// Whether an attempt can be in a streak.
    #[inline(always)]
    pub(crate) fn follow(&self, allocation: &Allocation) -> bool {
        self.is_batched.get(allocation.name.source as usize) == Some(&true)
    }

    /// Whether any can.
    #[inline(always)]
    pub(crate) fn follow_any(&self) -> bool {
        !self.is_batched.is_empty()
    }

    /// The streak of a running attempt, if it has one.
    pub(crate) fn of(&self, id: RunId) -> Option<Streak> {
        *self.running.get(id.index())?
    }

    /// Begins an attempt that will take `duration`, and gives its finish.
    #[inline]
    pub(crate) fn begin(
        &mut self,
        id: RunId,
        allocation: &Allocation,
        now: f64,
        duration: f64,
    ) -> f64 {
        let latest = self.latest[allocation.first.node.index()];
        let next = Streak { place: latest.place + 1, ..latest };
        let continues = latest.duration == duration
            && (latest.finish()..=instant_end(latest.finish())).contains(&now)
            && next.finish() > now;
        let streak = if continues { next } else { Streak { origin: now, duration, place: 1 } };
        self.continued += u64::from(continues);
        if self.running.len() <= id.index() {
            self.running.resize(id.index() + 1, None);
        }
        self.running[id.index()] = Some(streak);
        streak.finish()
    }

    /// An attempt has ended, in whatever way.
    #[inline]
    pub(crate) fn end(&mut self, id: RunId, allocation: &Allocation) {
        if let Some(streak) = self.running.get_mut(id.index()).and_then(Option::take) {
            self.latest[allocation.first.node.index()] = streak;
        }
    }

    /// Lets an attempt stand for the one so many places later, and gives that one's finish.
    pub(crate) fn skip(&mut self, id: RunId, places: u64) -> Option<f64> {
        let streak = self.running[id.index()].as_mut()?;
        streak.place += places;
        self.continued += places;
        Some(streak.finish())
    }
}
