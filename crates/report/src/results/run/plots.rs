//! The plots of a cluster: waits against the recorded ones, GPUs in use, and the queues.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use makespan_engine::{Distribution, PartitionTally, Summary};
use makespan_model::{Setup, User, Waits};
use makespan_study::WAIT_QUANTILES;

use super::clock::ChartClock;
use super::curves::Curves;
use crate::words::{counted, duration};
use crate::{Axis, Figure, Panel, Series, Style, XyPlot};

/// So many partitions get a colour each, and the others share the next.
const MOST_NAMED: usize = 6;
/// The tracks of time that follow those of the queues.
const GPUS_IN_USE: usize = MOST_NAMED + 1;
const GPUS_WANTED: usize = MOST_NAMED + 2;
/// Once a wait has this many seconds, the axes are logarithmic.
const LONG_WAIT: f64 = 3600.0;
/// Such axes have no zero, so shorter waits are drawn as this long.
const LEAST_ON_LOG: f64 = 1.0;

/// Collects what the plots need.
pub(super) struct ClusterPlots {
    /// The partitions with most tasks, by name; none at all if no task has one.
    partitions: Vec<String>,
    gpus: u64,
    over_time: Curves,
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
        let over_time = Curves::new(GPUS_WANTED + 1);
        Self { partitions, gpus: gpus.sum(), over_time, waits: Default::default() }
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
        if self.gpus > 0 || !self.partitions.is_empty() {
            self.over_time.add(track, amount, from, to);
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

    /// The GPUs and the queues over time, as far as the run has any.
    pub(super) fn over_time(&self, title: &str, clock: ChartClock) -> Vec<(&'static str, Figure)> {
        let curves = &self.over_time;
        let Some(range) = curves.range() else { return Vec::new() };
        let steps = |track, name| Series::new(name, Style::Steps, curves.steps(track));
        let figure = |what: &str| {
            let how = curves.averaged_over().map_or(String::new(), |step| {
                format!(", averaged over steps of {}, which hides peaks", duration(Some(step)))
            });
            Figure::new(title).subtitle(clock.subtitle(format!("{what}{how}")))
        };
        let mut figures = Vec::new();
        if self.gpus > 0 {
            let capacity = range.map(|time| (time, self.gpus as f64));
            let capacity = Series::new("all GPUs", Style::Dashed, capacity).muted();
            let in_use = panel(clock, "GPUs", [capacity, steps(GPUS_IN_USE, "")]).titled("In use");
            let wanted =
                panel(clock, "GPUs", [steps(GPUS_WANTED, "")]).titled("Asked for by waiting tasks");
            figures.push(("gpus", figure("GPUs").columns(2).panel(in_use).panel(wanted)));
        }
        if !self.partitions.is_empty() {
            let has_others = curves.steps(self.partitions.len()).iter().any(|step| step.1 > 0.0);
            let colours = 0..self.partitions.len() + usize::from(has_others);
            let queues = panel(clock, "Waiting tasks", colours.map(|it| steps(it, self.name(it))));
            figures.push(("queue", figure("The queue of each partition").panel(queues)));
        }
        figures
    }
}

fn panel(clock: ChartClock, label: &str, series: impl IntoIterator<Item = Series>) -> Panel {
    let plot = XyPlot::new(clock.axis(), Axis::new(label).covering([0.0, 1.0]));
    series.into_iter().fold(plot, XyPlot::series).panel()
}
