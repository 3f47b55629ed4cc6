//! The figures of each partition, and simulated waits against recorded ones.

use makespan_engine::{Distribution, PartitionTally, Summary};
use makespan_model::{Setup, Waits};
use serde::{Deserialize, Serialize};

use super::Figures;
use super::figures::{Figure, amount, count};

const WAITS: [&str; 4] = ["mean_wait", "median_wait", "p95_wait", "max_wait"];
const SIMULATED: [&str; 4] =
    ["simulated_mean_wait", "simulated_median_wait", "simulated_p95_wait", "simulated_max_wait"];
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
        figures.extend([
            amount("mean_queue_length", summary.span_seconds().map(|span| tally.queued / span)),
            amount("utilisation", used.cores),
            amount("gpu_utilisation", used.gpus),
        ]);
        figures.extend(against_recorded(std::slice::from_ref(tally)));
        PartitionResult { name: tally.name.clone(), figures: Figures::of(&figures) }
    };
    named.iter().chain(nameless).map(result).collect()
}

/// Over all partitions, if any measured task has a recorded wait.
pub(super) fn recorded_waits(summary: &Summary) -> Option<Figures> {
    let has_some = summary.partitions.iter().any(|tally| tally.recorded.count + tally.left_out > 0);
    has_some.then(|| Figures::of(&against_recorded(&summary.partitions)))
}

/// Both sides are over the same tasks: those that have a recorded wait and ran to an end.
fn against_recorded(tallies: &[PartitionTally]) -> Vec<Figure> {
    let all = |part: fn(&PartitionTally) -> &Distribution| Vec::from_iter(tallies.iter().map(part));
    let mut figures = vec![
        count("compared", tallies.iter().map(|tally| tally.recorded.count).sum()),
        count("left_out", tallies.iter().map(|tally| tally.left_out).sum()),
    ];
    figures.extend(describe(SIMULATED, &all(|tally| &tally.simulated)));
    figures.extend(describe(RECORDED, &all(|tally| &tally.recorded)));
    figures.extend(describe(ERRORS, &all(|tally| &tally.errors)));
    figures
}

/// The mean, the median, the 95th percentile and the greatest of all `parts`, under those `keys`.
fn describe(keys: [&'static str; 4], parts: &[&Distribution]) -> impl Iterator<Item = Figure> {
    let count: u64 = parts.iter().map(|part| part.count).sum();
    let mean = parts.iter().map(|part| part.sum).sum::<f64>() / count as f64;
    let quantiles = Waits::quantiles(parts.iter().map(|part| &part.values), [50, 95, 100], 100);
    let values = std::iter::once(mean).chain(quantiles).map(Some).chain(std::iter::repeat(None));
    keys.into_iter().zip(values).map(|(key, value)| amount(key, value))
}
