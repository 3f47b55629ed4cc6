//! The figures of each partition, and simulated waits against recorded ones.

use makespan_engine::{Distribution, PartitionTally, Summary};
use makespan_model::{Setup, Waits};
use serde::{Deserialize, Serialize};

use super::Figures;
use super::figures::{Figure, amount, count};

const WAITS: [&str; 4] = ["mean_wait", "median_wait", "p95_wait", "max_wait"];
const RECORDED: [&str; 4] =
    ["recorded_mean_wait", "recorded_median_wait", "recorded_p95_wait", "recorded_max_wait"];
const ERRORS: [&str; 4] =
    ["mean_absolute_error", "median_absolute_error", "p95_absolute_error", "max_absolute_error"];

/// One partition's part of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PartitionResult {
    /// Its name, which is empty for the tasks that have none.
    pub name: String,
    /// The waits of its tasks, and the use of its hosts.
    #[serde(flatten)]
    pub figures: Figures,
}

/// There are none unless the platform or some task names one.
pub(super) fn partitions(setup: &Setup, summary: &Summary) -> Vec<PartitionResult> {
    let Some((nameless, named)) = summary.partitions.split_first() else { return Vec::new() };
    let nameless = Some(nameless).filter(|tally| tally.tasks > 0 && !named.is_empty());
    let result = |tally: &PartitionTally| {
        let declared = setup.platform.partitions.iter().find(|it| it.name == tally.name);
        let used = declared.map(|it| summary.utilisation_of(&it.hosts)).unwrap_or_default();
        let mut figures = vec![count("tasks", tally.tasks)];
        figures.extend(describe(WAITS, &[&tally.waits]));
        figures.extend(describe(RECORDED, &[&tally.recorded]));
        figures.extend(describe(ERRORS, &[&tally.errors]));
        figures.extend([
            amount("mean_queue_length", summary.span_seconds().map(|span| tally.queued / span)),
            amount("utilisation", used.cores),
            amount("gpu_utilisation", used.gpus),
        ]);
        PartitionResult { name: tally.name.clone(), figures: Figures(figures) }
    };
    named.iter().chain(nameless).map(result).collect()
}

/// Over the measured tasks that have a recorded wait, if there are any.
pub(super) fn recorded_waits(summary: &Summary) -> Option<Figures> {
    let all = |part: fn(&PartitionTally) -> &Distribution| {
        Vec::from_iter(summary.partitions.iter().map(part))
    };
    let tasks: u64 = summary.partitions.iter().map(|tally| tally.recorded.count).sum();
    let left_out: u64 = summary.partitions.iter().map(|tally| tally.left_out).sum();
    let mut figures = vec![count("tasks", tasks), count("left_out", left_out)];
    figures.extend(describe(WAITS, &all(|tally| &tally.simulated)));
    figures.extend(describe(RECORDED, &all(|tally| &tally.recorded)));
    figures.extend(describe(ERRORS, &all(|tally| &tally.errors)));
    (tasks + left_out > 0).then_some(Figures(figures))
}

/// The mean, the median, the 95th percentile and the greatest of all `parts`, under those `keys`.
fn describe(keys: [&'static str; 4], parts: &[&Distribution]) -> impl Iterator<Item = Figure> {
    let count: u64 = parts.iter().map(|part| part.count).sum();
    let mean = parts.iter().map(|part| part.sum).sum::<f64>() / count as f64;
    let quantiles = Waits::quantiles(parts.iter().map(|part| &part.values), [50, 95, 100], 100);
    let values = std::iter::once(mean).chain(quantiles).map(Some).chain(std::iter::repeat(None));
    keys.into_iter().zip(values).map(|(key, value)| amount(key, value))
}
