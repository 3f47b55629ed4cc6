//! The sizes past which a scenario is refused.

use crate::diagnostic::{Place, Result};
use crate::keys::LimitKeys;

/// The limits that a study must keep to. The others have been enforced by loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// The most profiles that a game simulates.
    pub profiles: u64,
    /// The most tasks that a whole study simulates.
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
}

impl LimitCounter {
    pub(crate) fn new(key: &'static str, what: &'static str, most: u64) -> Self {
        Self { key, what, most, total: 0 }
    }

    pub(crate) fn add(&mut self, count: u64, place: &Place) -> Result<()> {
        self.total += u128::from(count);
        let Self { key, what, most, total } = *self;
        if total <= most.into() {
            return Ok(());
        }
        let saturated = if count == u64::MAX { "more than " } else { "" };
        let message = format!("this makes {saturated}{total} {what}, but the limit is {most}");
        let help =
            format!("if that is meant, raise `{key}` under [limits], or use --set limits.{key}=N");
        Err(place.error(message).help(help))
    }
}
