//! The hosts and VMs of a cloud over time.

mod stays;

use makespan_study::FinishedRun;

use super::clock::ChartClock;
use crate::output::{Folder, WriteError};
use crate::words::setting;
use crate::{Axis, Figure, Page, Series, Style, XyPlot};
pub(super) use stays::Stays;

/// Writes `cloud.csv` and its plot, which it adds to the page, if the platform is a cloud.
pub(super) fn write(run: &FinishedRun, folder: &Folder, page: Page) -> Result<Page, WriteError> {
    let Some(cloud) = &run.summary.cloud else { return Ok(page) };
    let setup = run.scenario.setup();
    let origin = setup.origin();
    let rows = || cloud.history.iter().map(|it| (origin + it.time, it.hosts, it.vms));
    let mut sheet = folder.sheet("cloud.csv", ["time", "active_hosts", "active_vms"])?;
    rows().for_each(|row| sheet.row(row));
    sheet.finish()?;
    let clock = ChartClock::new(setup);
    let panel = |label: &str, count: fn((f64, usize, usize)) -> usize| {
        let points = rows().map(|row| (row.0 - clock.origin, count(row) as f64));
        let plot = XyPlot::new(clock.axis(), Axis::new(label).covering([0.0, 1.0]));
        plot.series(Series::new("", Style::Steps, points)).panel()
    };
    let figure = Figure::new(format!("A run {}", setting(setup)))
        .subtitle(clock.note().unwrap_or_default())
        .columns(2)
        .panel(panel("Hosts", |row| row.1).titled("Hosts that are awake"))
        .panel(panel("VMs", |row| row.2).titled("VMs that have a host"));
    folder.illustrate(page, &[("cloud", figure)])
}
