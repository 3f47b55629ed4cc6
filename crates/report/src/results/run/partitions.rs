//! The partitions of a run, and how far its waits lie from the recorded ones, in words.

use makespan_study::{Figures, PartitionResult, RunResult};

use crate::words::{counted, optional, percent, rough_quantity, rounded};
use crate::{DisplayUnit, Document, Table};

/// More are left to the JSON.
const MOST_PARTITIONS: usize = 12;
/// Dumps give whole seconds, so a partition that is off by less is not singled out.
const NEGLIGIBLE: f64 = 1.0;
const WAITS: [(&str, &str); 4] = [
    ("mean_wait", "mean wait"),
    ("median_wait", "median"),
    ("p95_wait", "95%"),
    ("max_wait", "longest"),
];

/// What tables call a partition.
pub(in crate::results) fn shown_name(name: &str) -> &str {
    if name.is_empty() { "(none)" } else { name }
}

/// Those with most tasks, in their own order.
pub(in crate::results) fn busiest(result: &RunResult) -> Vec<&PartitionResult> {
    let tasks = |index: &usize| result.partitions[*index].figures.get("tasks").unwrap_or(0.0);
    let mut shown = Vec::from_iter(0..result.partitions.len());
    shown.sort_by(|a, b| tasks(b).total_cmp(&tasks(a)));
    shown.truncate(MOST_PARTITIONS);
    shown.sort_unstable();
    shown.into_iter().map(|index| &result.partitions[index]).collect()
}

/// The one unit of all waits in the tables of these runs' partitions, which suits their means.
pub(in crate::results) fn wait_unit(results: &[RunResult]) -> DisplayUnit {
    let means = results.iter().filter_map(|result| result.figures.get("mean_wait"));
    DisplayUnit::suiting("s", means)
}

/// How far to trust the run, if its input records waits.
pub(super) fn verdict(result: &RunResult) -> Option<String> {
    let all = result.recorded_waits.as_ref()?;
    let tasks = |key| all.get(key).unwrap_or(0.0) as u64;
    let mut sentences = Vec::new();
    let waits = counted(tasks("compared"), "recorded wait");
    if all.get("max_absolute_error") == Some(0.0) {
        sentences.push(format!("The simulation reproduces {waits} exactly."));
    } else if let Some(means) = means(all) {
        let seconds = |key| rough_quantity(all.get(key).unwrap_or(f64::NAN), 3, "s");
        sentences.push(format!(
            "Against {waits}, the simulated mean is {means}. A single task is off by {} on average, \
             by {} at the median and by {} at worst.",
            seconds("mean_absolute_error"),
            seconds("median_absolute_error"),
            seconds("max_absolute_error"),
        ));
        sentences.extend(furthest_partition(result));
    }
    if tasks("left_out") > 0 {
        let tasks = counted(tasks("left_out"), "task");
        sentences.push(format!(
            "Left out of this check: {tasks} that really ran, but did not run to an end here."
        ));
    }
    Some(sentences.join(" "))
}

fn both_means(figures: &Figures) -> Option<(f64, f64)> {
    figures.get("simulated_mean_wait").zip(figures.get("recorded_mean_wait"))
}

/// Whether the waits that stand against recorded ones are all its waits.
pub(in crate::results) fn is_wholly_compared(figures: &Figures) -> bool {
    figures.get("simulated_mean_wait") == figures.get("mean_wait")
}

/// As in "25% lower: 30 s against 40 s".
fn means(figures: &Figures) -> Option<String> {
    let (simulated, recorded) = both_means(figures)?;
    let [ours, theirs] = [simulated, recorded].map(|mean| rough_quantity(mean, 3, "s"));
    let share = || format!("{}%", rounded(100.0 * (simulated - recorded).abs() / recorded, 2));
    Some(if ours == theirs {
        format!("the same, {ours}")
    } else if recorded == 0.0 {
        format!("{ours}, where the log has no wait")
    } else if simulated >= 2.0 * recorded {
        format!("{} times as long: {ours} against {theirs}", rounded(simulated / recorded, 2))
    } else if simulated > recorded {
        format!("{} higher: {ours} against {theirs}", share())
    } else {
        format!("{} lower: {ours} against {theirs}", share())
    })
}

/// The errors of partitions can cancel in the mean of all.
fn furthest_partition(result: &RunResult) -> Option<String> {
    let gaps = result.partitions.iter().filter_map(|partition| {
        let (simulated, recorded) = both_means(&partition.figures)?;
        Some(((simulated - recorded).abs(), partition))
    });
    let is_one_of_several = gaps.clone().count() > 1;
    let (gap, furthest) = gaps.max_by(|a, b| a.0.total_cmp(&b.0))?;
    let (name, means) = (shown_name(&furthest.name), means(&furthest.figures)?);
    (is_one_of_several && gap > NEGLIGIBLE)
        .then(|| format!("Partition {name} is furthest off, with a mean that is {means}."))
}

/// The waits of all tasks against the recorded ones, and the figures of each partition.
pub(super) fn tables(result: &RunResult, document: &mut Document) {
    let (shown, unit) = (busiest(result), wait_unit(std::slice::from_ref(result)));
    if shown.len() < result.partitions.len() {
        let all = counted(result.partitions.len() as u64, "partition");
        document.say(format!("Of {all}, the {} with most tasks are shown.", shown.len()));
    }
    let rows = || shown.iter().map(|partition| (shown_name(&partition.name), &partition.figures));
    if let Some(all) = result.recorded_waits.as_ref().filter(|all| both_means(all).is_some()) {
        document.say(
            unit.heading("Waits") + ", simulated / recorded, and the absolute error of a task:",
        );
        let partitions = rows().filter(|(_, figures)| figures.get("recorded_mean_wait").is_some());
        let mut partitions = Vec::from_iter(partitions);
        if !matches!(partitions[..], [(_, only)] if only.get("compared") == all.get("compared")) {
            partitions.push(("(all)", all));
        }
        document.table(against_recorded(&partitions, unit));
    }
    if !shown.is_empty() {
        document.table(usage(rows(), result, unit));
    }
}

fn against_recorded(rows: &[(&str, &Figures)], unit: DisplayUnit) -> Table {
    let labels = WAITS.map(|(_, label)| label);
    let mut table =
        Table::new([&["partition"], &labels[..], &["mean error", "median error"]].concat());
    for &(name, figures) in rows {
        let both = |key| {
            ["simulated", "recorded"]
                .map(|side| unit.rounded(figures.get(&format!("{side}_{key}")), 3))
                .join(" / ")
        };
        let mut row = vec![name.to_owned()];
        row.extend(WAITS.map(|(key, _)| both(key)));
        row.extend(
            ["mean_absolute_error", "median_absolute_error"]
                .map(|key| unit.rounded(figures.get(key), 3)),
        );
        table.row(row);
    }
    table
}

/// Has the waits too, unless they stand beside the recorded ones.
fn usage<'a>(
    rows: impl Iterator<Item = (&'a str, &'a Figures)>,
    result: &RunResult,
    unit: DisplayUnit,
) -> Table {
    let are_shown = result.recorded_waits.is_some()
        && result.partitions.iter().all(|partition| is_wholly_compared(&partition.figures));
    let waits = if are_shown { &[] } else { &WAITS[..] };
    let mut shares = vec![("utilisation", "cores in use"), ("gpu_utilisation", "GPUs in use")];
    shares.retain(|(key, _)| result.partitions.iter().any(|it| it.figures.get(key).is_some()));
    let mut header = vec!["partition".to_owned(), "tasks".to_owned()];
    header.extend(waits.iter().map(|(_, label)| unit.heading(label)));
    header.push("mean queue".to_owned());
    header.extend(shares.iter().map(|&(_, label)| label.to_owned()));
    let mut table = Table::new(header);
    for (name, figures) in rows {
        let mut row = vec![name.to_owned(), optional(figures.get("tasks"), "")];
        row.extend(waits.iter().map(|(key, _)| unit.rounded(figures.get(key), 3)));
        row.push(DisplayUnit::NONE.rounded(figures.get("mean_queue_length"), 3));
        row.extend(shares.iter().map(|(key, _)| percent(figures.get(key))));
        table.row(row);
    }
    table
}
