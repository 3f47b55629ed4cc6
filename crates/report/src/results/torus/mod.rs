//! Latency against load in a torus.

mod plot;
mod text;

use makespan_study::{Caveat, Latency, MessageKind, TorusResult};
use makespan_torus::{Config, Curve};

use crate::output::{Folder, WriteError};
use crate::words::{count, percent};
use crate::{Document, Page, Report};

impl Report for TorusResult {
    fn body(&self) -> Document {
        text::body(&self.config, &self.curve)
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.inputs().add(&self.path);
        folder.resolved(&self.resolved_toml)?;
        write_csv(&self.curve, folder)?;
        let title = format!("Latency against load in {}", name(&self.config));
        let figure = plot::figure(&title, &self.config, &self.curve);
        let file = self.path.file_name().map(|file| format!(": {}", file.display()));
        let page = Page::new(&(title + &file.unwrap_or_default()), &self.document());
        folder.illustrate(page, &[("latency", figure)])
    }
}

fn write_csv(curve: &Curve, folder: &Folder) -> Result<(), WriteError> {
    let kinds = MessageKind::ALL;
    let columns = kinds.map(|kind| Latency::KEYS.map(|key| format!("{}_{key}", kind.name())));
    let header = ["rate", "saturated"].map(str::to_owned).into_iter().chain(columns.concat());
    let mut sheet = folder.sheet("torus.csv", header)?;
    for point in &curve.points {
        sheet.row((point.rate, point.is_saturated(), kinds.map(|kind| kind.at(point).values())));
    }
    sheet.finish()
}

/// "the 8×8 torus".
pub fn name(config: &Config) -> String {
    match (config.settings().radix, config.settings().dimensions) {
        (radix, 1) => format!("the ring of {radix}"),
        (radix, dimensions) => {
            format!("the {} torus", vec![radix.to_string(); dimensions].join("×"))
        }
    }
}

/// "32-flit messages, 1% of them broadcasts".
pub fn load(config: &Config) -> String {
    let settings = config.settings();
    let share = percent(Some(settings.broadcast_share));
    format!("{}-flit messages, {share} of them broadcasts", count(settings.message_flits))
}
