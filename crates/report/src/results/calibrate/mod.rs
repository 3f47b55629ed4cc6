//! A scenario fitted to measured times.

mod text;

use makespan_study::{BlockTime, Calibration, Caveat};

use super::title::page_title;
use crate::output::{Folder, WriteError};
use crate::words::setting;
use crate::{Axis, Document, Figure, Page, Report, Series, Style, XyPlot};

/// The name of the calibrated scenario among the files.
pub const CALIBRATED_FILE: &str = "calibrated.toml";

impl Report for Calibration {
    fn body(&self) -> Document {
        text::body(self)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.inputs().add_scenario(&self.scenario);
        folder.data(CALIBRATED_FILE, &self.scenario.resolved_toml())?;
        let title = format!("Matrices of size {} {}", self.size, setting(self.scenario.setup()));
        let what = format!("A calibration at size {}", self.size);
        let page = Page::new(&page_title(&what, &self.scenario, [], &[]), &self.document());
        folder.illustrate(page, &[("times", figure(self, &title))])
    }
}

fn figure(found: &Calibration, title: &str) -> Figure {
    let series = |name, style, of: &dyn Fn(&BlockTime) -> Option<f64>| {
        let point = |time: &BlockTime| Some((time.block as f64, of(time)?));
        Series::new(name, style, found.times.iter().filter_map(point))
    };
    let seconds = Axis::time("Finish time").log_if_wide();
    let mut plot = XyPlot::new(Axis::new("Block size").log_if_wide(), seconds)
        .series(series("simulated", Style::Line, &|time| Some(time.simulated)))
        .series(series("measured", Style::Points, &|time| Some(time.measured)));
    if found.times.iter().any(|time| time.held_out.is_some()) {
        let name = "predicted from the other half";
        plot = plot.series(series(name, Style::Points, &|time| time.held_out));
    }
    Figure::new(title).subtitle(text::estimates(found)).panel(plot.panel())
}
