//! `fit`: laws fitted to measured message times, and a network model made of them.

mod account;
mod json;
mod plots;

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use makespan_fit::{Fits, Measurements, ModelKind, SizeFit, model_text, read_times};
use makespan_model::units::{Dimension, Unit};
use makespan_report::{Document, Figure, Page};
use makespan_stats::MessageModel;
use makespan_study::Caveat;
use serde_json::Value;

use super::caveats::qualify;
use super::context::{Context, Flag};
use super::times::FileEncoding;
use super::{Result, tell, warn};
use crate::Error;

const MODEL_FILE: &str = "network.toml";

/// The most sizes that get their own tables and pictures.
const MOST_IN_DETAIL: usize = 8;

const EXAMPLES: &str = "\
Examples:
  makespan fit messages.csv --out out
  makespan fit column.txt --unit us
  makespan fit osu_latency.txt";

/// Fit laws to measured message times, and write a network model
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Fit {
    /// A CSV file of bytes,seconds, one column of times, or output of osu_latency or IMB PingPong
    file: PathBuf,
    /// The unit of times that the file gives without one [default: s]
    #[arg(long, value_parser = |text: &str| Unit::parse(text, Dimension::Time))]
    unit: Option<Unit>,
    /// What the model draws from [default: for each size, the simplest that holds]
    #[arg(long)]
    model: Option<Model>,
    #[command(flatten)]
    encoding: FileEncoding,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Model {
    /// The best law
    Law,
    /// The best law of the body, and the stalls as they were seen
    Stalls,
    /// The times as they were seen
    Empirical,
}

struct Results {
    model: MessageModel,
    account: Document,
    json: Value,
    caveats: Vec<Caveat>,
    figures: Vec<(String, Figure)>,
}

impl Fit {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("fit", &[Flag::Set])?;
        context.inputs.add(&self.file);
        let (measured, warning) = read_times(&self.file, self.unit, &self.encoding.options())
            .map_err(|error| Error::bad_input(error.without_scenario()))?;
        warning.iter().for_each(|warning| warn(&warning.to_string()));
        let folder = context.folder()?;
        let Results { model, mut account, mut json, caveats, figures } =
            self.fit(measured, folder.is_some())?;
        qualify(&caveats, &mut account, &mut json);
        if folder.is_none() {
            account.say("Add --out DIR to write the network model and the plots.");
        }
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        let path = folder.data(MODEL_FILE, &model_text(&model))?;
        let (names, figures): (Vec<_>, Vec<_>) = figures.into_iter().unzip();
        let figures: Vec<_> = names.iter().map(String::as_str).zip(figures).collect();
        let name = self.file.file_name().unwrap_or_default().display();
        folder.conclude(
            &json,
            Page::new(&format!("Message times in {name}"), &account),
            &figures,
        )?;
        tell(&format!("A scenario here uses the model with model = {path:?} under [network]."));
        Ok(())
    }

    fn fit(&self, measured: Measurements, draws: bool) -> Result<Results> {
        match measured {
            Measurements::Messages(series) => {
                let fits = makespan_fit::fit(&series).map_err(|error| self.fault(error))?;
                let wanted = self.model.map(|model| match model {
                    Model::Law => ModelKind::Law,
                    Model::Stalls => ModelKind::Stalls,
                    Model::Empirical => ModelKind::Empirical,
                });
                let model = fits.model(wanted).map_err(|error| self.fault(error))?;
                Ok(Results {
                    account: account::of_fits(&fits, &model, wanted),
                    json: json::of_fits(&fits, &model),
                    caveats: account::caveats(&fits, wanted),
                    figures: if draws { plots::of_fits(&fits, &model) } else { Vec::new() },
                    model,
                })
            }
            Measurements::Means(means) if self.model.is_some() || self.unit.is_some() => Err(self
                .fault(format!(
                    "{} gives one mean for each size, in microseconds: \
                     leave out --model and --unit",
                    means.benchmark
                ))),
            Measurements::Means(means) => Ok(Results {
                model: means.model().map_err(|error| self.fault(error))?,
                account: account::of_means(&means),
                json: json::of_means(&means),
                caveats: Vec::new(),
                figures: plots::of_means(&means),
            }),
        }
    }

    fn fault(&self, problem: impl std::fmt::Display) -> Error {
        Error::bad_input(format!("{}: {problem}", self.file.display()))
    }
}

/// Up to `most` of the sizes, evenly spread from the first to the last.
fn spread(fits: &Fits, most: usize) -> impl Iterator<Item = &SizeFit> {
    let (all, shown) = (fits.sizes.len(), fits.sizes.len().min(most));
    (0..shown).map(move |place| &fits.sizes[place * (all - 1) / (shown - 1).max(1)])
}
