//! The sizes past which a scenario is refused.

use makespan_model::Workload;

use crate::diagnostic::{Place, Result};
use crate::keys::LimitKeys;

/// So many identical tasks of a run may be solved in bulk, and are left for its study to count. With
/// many more, a task would be no longer than an instant.
const MOST_IN_BULK: u128 = 100_000_000_000;

/// The limits that a study must keep to. The others have been enforced by loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most tasks that one run steps through.
    pub tasks: u64,
    /// The most profiles that a game simulates.
    pub profiles: u64,
    /// The most tasks that a whole study steps through.
    pub study_tasks: u64,
}

impl LimitKeys {
    pub(crate) fn of_files(&self) -> makespan_workload::Limits {
        // Listed tasks take memory, unlike generated ones, so their default limit is lower.
        let listed = makespan_workload::Limits::default().tasks;
        makespan_workload::Limits {
            tasks: self.node.get("tasks").map_or(listed.min(*self.tasks), |_| *self.tasks),
            line_length: *self.line_length as u64,
            file_size: *self.file_size as u64,
        }
    }
}

/// A running total that must stay within a key of `[limits]`.
pub(crate) struct LimitCounter {
    key: &'static str,
    what: &'static str,
    most: u64,
    total: u128,
    /// The part of that which does not count.
    exempt: u128,
}

impl LimitCounter {
    pub(crate) fn new(key: &'static str, what: &'static str, most: u64) -> Self {
        Self { key, what, most, total: 0, exempt: 0 }
    }

    /// Adds the tasks of so many `copies` of a workload.
    pub(crate) fn add_tasks(
        &mut self,
        workload: &Workload,
        copies: u64,
        place: &Place,
    ) -> Result<()> {
        let count = copies.saturating_mul(workload.task_count());
        if makespan_workload::is_batched(workload) {
            self.exempt = MOST_IN_BULK.min(self.exempt + u128::from(count));
        }
        self.add(count, place)
    }

    pub(crate) fn add(&mut self, count: u64, place: &Place) -> Result<()> {
        self.total += u128::from(count);
        let Self { key, what, most, total, exempt } = *self;
        if total - exempt <= most.into() {
            return Ok(());
        }
        let saturated = if count == u64::MAX { "more than " } else { "" };
        let message = format!("this makes {saturated}{total} {what}, but the limit is {most}");
        let help =
            format!("if that is meant, raise `{key}` under [limits], or use --set limits.{key}=N");
        Err(place.error(message).help(help))
    }
}
