//! What policies are compared by.

use makespan_engine::Summary;

use super::WAIT_QUANTILES;

/// A figure that policies are compared by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    /// Its key in results.
    pub key: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Its unit, which is empty for a pure number.
    pub unit: &'static str,
    /// Whether more is better.
    pub more_is_better: bool,
}

/// Takes a figure from the totals of a run and the quantiles of its waits.
type Reader = fn(&Summary, &[f64]) -> Option<f64>;

impl Metric {
    pub(super) const fn new(key: &'static str, label: &'static str, unit: &'static str) -> Self {
        Self { key, label, unit, more_is_better: false }
    }

    const fn wanted(self) -> Self {
        Self { more_is_better: true, ..self }
    }

    /// What a scenario must have for this to be defined.
    pub(super) fn need(&self) -> &'static str {
        match self.key {
            "energy" => "hosts with a `power`",
            "cost" => "hosts with a `price`",
            _ => "a task that ends",
        }
    }

    /// The tasks that are not done, which outweigh any other figure in a ranking.
    pub const UNFINISHED: Self = Self::new("unfinished", "unfinished", "");

    /// The figures of a run.
    #[rustfmt::skip]
    pub const OF_A_RUN: [(Self, Reader); 11] = [
        (Self::new("makespan", "makespan", "s"), |run, _| run.all.makespan()),
        (Self::new("mean_wait", "mean wait", "s"), |run, _| run.all.mean_wait()),
        (Self::new("p95_wait", "95% wait", "s"), |_, waits| {
            waits.get(WAIT_QUANTILES * 95 / 100).copied()
        }),
        (Self::new("max_wait", "longest wait", "s"), |run, _| run.all.max_wait()),
        (Self::new("mean_response", "mean response", "s"), |run, _| run.all.mean_response()),
        (Self::new("mean_bounded_slowdown", "bounded slowdown", ""), |run, _| {
            run.all.mean_bounded_slowdown()
        }),
        (Self::new("utilisation", "utilisation", "").wanted(), |run, _| run.utilisation()),
        (Self::new("fairness", "fairness", "").wanted(), |run, _| run.fairness()),
        (Self::new("energy", "energy", "J"), |run, _| run.all.energy),
        (Self::new("cost", "cost", ""), |run, _| run.all.cost),
        (Self::UNFINISHED, |run, _| Some(run.all.unfinished() as f64)),
    ];
}
