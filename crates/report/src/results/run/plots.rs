//! The plots of a cluster: waits against the recorded ones, GPUs in use, and the queues.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use makespan_engine::{Distribution, PartitionTally, Summary};
use makespan_model::{Setup, User, Waits};
use makespan_study::WAIT_QUANTILES;

use crate::axis::number;
use crate::gantt::{Bins, stretch};
use crate::words::{counted, duration};
use crate::{Axis, Figure, Panel, Series, Style, XyPlot};

/// So many partitions get a colour each, and the others share the next.
const MOST_NAMED: usize = 6;
/// The tracks of time that follow those of the queues.
const GPUS_IN_USE: usize = MOST_NAMED + 1;
const GPUS_WANTED: usize = MOST_NAMED + 2;
const BINS: u64 = 1024;
/// Once a wait has this many seconds, the axes are logarithmic.
const LONG_WAIT: f64 = 3600.0;
/// Such axes have no zero, so shorter waits are drawn as this long.
const LEAST_ON_LOG: f64 = 1.0;

/// Collects what the plots need.
pub(super) struct ClusterPlots {
    /// The partitions with most tasks, by name; none at all if no task has one.
    partitions: Vec<String>,
    gpus: u64,
    over_time: Option<Bins>,
    /// For each colour, the recorded and the simulated wait of each task.
    waits: [Vec<(f64, f64)>; MOST_NAMED + 1],
}

impl ClusterPlots {
    pub(super) fn new(setup: &Setup) -> Self {
        let mut tasks: BTreeMap<&str, usize> = BTreeMap::new();
        for User { workload, .. } in &setup.users {
            for index in 0..workload.list().map_or(0, |list| list.records.len() as u64) {
                *tasks.entry(workload.partition(index)).or_default() += 1;
            }
        }
        tasks.remove("");
        let mut partitions = Vec::from_iter(tasks.keys().map(|&name| name.to_owned()));
        partitions.sort_by_key(|name| Reverse(tasks[name.as_str()]));
        partitions.truncate(MOST_NAMED);
        partitions.sort();
        let gpus = setup.platform.each_host().map(|host| u64::from(host.capacity.resources.gpus()));
        Self { partitions, gpus: gpus.sum(), over_time: None, waits: Default::default() }
    }

    /// Adds a time for which a task of so many `gpus` waited. Its end may be infinite.
    pub(super) fn waited(&mut self, partition: &str, gpus: u32, from: f64, to: f64) {
        if !self.partitions.is_empty() {
            self.add(self.colour(partition), 1, from, to);
        }
        self.add(GPUS_WANTED, gpus, from, to);
    }

    /// Adds a time for which a task computed.
    pub(super) fn computed(&mut self, gpus: u32, from: f64, to: f64) {
        self.add(GPUS_IN_USE, gpus, from, to);
    }

    /// Adds a task whose real wait is known.
    pub(super) fn compare(&mut self, partition: &str, recorded: f64, simulated: f64) {
        self.waits[self.colour(partition)].push((recorded, simulated));
    }

    fn add(&mut self, track: usize, amount: u32, from: f64, to: f64) {
        // Every stretch of time counts for the range of the axis.
        if (self.gpus > 0 || !self.partitions.is_empty())
            && let Some((from, to)) = stretch(from, to)
        {
            let bins = self.over_time.get_or_insert_with(|| Bins::new(GPUS_WANTED + 1, BINS, from));
            bins.add(track, amount.into(), from, to);
        }
    }

    fn colour(&self, partition: &str) -> usize {
        let named = self.partitions.iter().position(|name| name == partition);
        named.unwrap_or(self.partitions.len())
    }

    fn name(&self, colour: usize) -> &str {
        let others = if self.partitions.is_empty() { "" } else { "others" };
        self.partitions.get(colour).map_or(others, String::as_str)
    }

    /// Simulated against recorded waits, if any are recorded.
    pub(super) fn waits(&self, title: &str, summary: &Summary) -> Option<Figure> {
        let all = || self.waits.iter().flatten();
        let longest =
            all().map(|&(recorded, simulated)| recorded.max(simulated)).reduce(f64::max)?;
        let least = if longest >= LONG_WAIT { LEAST_ON_LOG } else { 0.0 };
        let ends = [least, longest.max(LEAST_ON_LOG)];
        let axis = |label: &str| {
            let axis = Axis::time(label).covering(ends);
            if least > 0.0 { axis.log() } else { axis }
        };
        let mut each = XyPlot::new(axis("Recorded wait"), axis("Simulated wait"));
        for (colour, waits) in self.waits.iter().enumerate() {
            // An empty series still takes its colour, which keeps those of all plots the same.
            let name = if waits.is_empty() { "" } else { self.name(colour) };
            let points = waits.iter().map(|&(x, y)| (x.max(least), y.max(least)));
            each = each.series(Series::new(name, Style::Points, points));
        }
        each = each.series(Series::new("equal", Style::Dashed, ends.map(|end| (end, end))).muted());
        let distribution = |name: &str, part: fn(&PartitionTally) -> &Distribution| {
            let (parts, steps) =
                (summary.partitions.iter().map(|it| &part(it).values), WAIT_QUANTILES as u64);
            let quantiles = Waits::quantiles(parts, 0..=steps, steps).into_iter().zip(0..);
            let point = |(wait, step): (f64, u32)| {
                (wait.max(least), 100.0 * f64::from(step) / steps as f64)
            };
            Series::new(name, Style::Steps, quantiles.map(point))
        };
        let shares = Axis::in_unit("Tasks with at most this wait", "%").covering([0.0, 100.0]);
        let both = XyPlot::new(axis("Wait"), shares)
            .series(distribution("recorded", |it| &it.recorded).muted())
            .series(distribution("simulated", |it| &it.simulated));
        let mut subtitle = format!(
            "Simulated against recorded waits, for {}",
            counted(all().count() as u64, "task")
        );
        if least > 0.0 {
            subtitle += &format!(". Waits under {0} are drawn as {0}", duration(Some(least)));
        }
        let figure = Figure::new(title).subtitle(subtitle).columns(2);
        Some(
            figure
                .panel(each.panel().titled("Each task"))
                .panel(both.panel().titled("The two distributions")),
        )
    }

    /// The GPUs and the queues over time, as far as the run has any. `note` tells of time 0.
    pub(super) fn over_time(&self, title: &str, note: Option<&str>) -> Vec<(&'static str, Figure)> {
        let Some(bins) = &self.over_time else { return Vec::new() };
        let figure = |what: &str| {
            let step = number::duration(bins.width());
            let subtitle =
                format!("{what}, averaged over steps of {step}. {}", note.unwrap_or_default());
            Figure::new(title).subtitle(subtitle.trim_end())
        };
        let mut figures = Vec::new();
        if self.gpus > 0 {
            let capacity = bins.range().map(|time| (time, self.gpus as f64));
            let capacity = Series::new("all GPUs", Style::Dashed, capacity).muted();
            let in_use = panel("GPUs", [capacity, steps(bins, GPUS_IN_USE, "")]).titled("In use");
            let wanted =
                panel("GPUs", [steps(bins, GPUS_WANTED, "")]).titled("Asked for by waiting tasks");
            figures.push(("gpus", figure("GPUs").columns(2).panel(in_use).panel(wanted)));
        }
        if !self.partitions.is_empty() {
            let has_others = bins.means(self.partitions.len()).any(|tasks| tasks > 0.0);
            let colours = 0..self.partitions.len() + usize::from(has_others);
            let queues = panel("Waiting tasks", colours.map(|it| steps(bins, it, self.name(it))));
            figures.push(("queue", figure("The queue of each partition").panel(queues)));
        }
        figures
    }
}

fn steps(bins: &Bins, track: usize, name: &str) -> Series {
    let bins = bins.periods().zip(bins.means(track)).filter(|((from, to), _)| from < to);
    // Edges that cancel leave a trace of rounding.
    let mut points = Vec::from_iter(bins.map(|(times, mean)| (times, (mean * 1e6).round() / 1e6)));
    points.extend(points.last().map(|&((_, to), mean)| ((to, to), mean)));
    Series::new(name, Style::Steps, points.into_iter().map(|((from, _), mean)| (from, mean)))
}

fn panel(label: &str, series: impl IntoIterator<Item = Series>) -> Panel {
    let plot = XyPlot::new(Axis::time("Time"), Axis::new(label).covering([0.0, 1.0]));
    series.into_iter().fold(plot, XyPlot::series).panel()
}
