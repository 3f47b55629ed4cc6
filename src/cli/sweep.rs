//! `sweep`: a scenario at every combination of some keys' values.

use clap::Args;
use makespan_report::{
    Account, Categories, Figure, GridPlot, Page, Panel, Series, Style, Table, XyPlot,
};
use makespan_study::{Caveat, CaveatKind, Metric, Setting, Variation};
use serde_json::{Map, Value, json};

use super::caveats::{caveats_in, qualify};
use super::context::Context;
use super::folder::{Folder, cell};
use super::json::{json_number, merged};
use super::long::Split;
use super::words::{axis, capitalised, counted, heading, listed, optional};
use super::{Result, ScenarioFile, run};
use crate::Error;

/// A longer table is left to the files and the JSON.
const SHOWN_ROWS: usize = 100;
/// With more values of the second key than this, a heat map is clearer than lines.
const MOST_LINES: usize = 6;
/// The most combinations of the keys after the second that are drawn.
const MOST_SLICES: usize = 6;

const EXAMPLES: &str = "\
Examples:
  makespan sweep scenario.toml --vary hosts.xeon.count=1..16 --out out
  makespan sweep --vary network.latency=10..1000us:x10 --vary scheduler.policy=fcfs,mct";

/// Run a scenario at every combination of some keys' values
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Sweep {
    #[command(flatten)]
    file: ScenarioFile,
    /// A key and its values: a list, or a range such as 1..8, 0..1:0.25 or 1..1024:x2
    #[arg(long, required = true, value_name = "KEY=A,B,C")]
    vary: Vec<String>,
    #[command(flatten)]
    split: Split,
}

impl Sweep {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        let scenario = context.load(&self.file)?;
        let sweep = makespan_study::Sweep::new(&scenario, &self.vary).map_err(Error::of_study)?;
        let folder = context.folder()?;
        let runs = context.long_study(&scenario, &self.split, |lab| sweep.run(lab, run::json))?;
        let Some(runs) = runs else { return Ok(()) };
        let results = Results { runs, sweep };
        let (mut account, mut json) = (results.account(), results.json());
        qualify(&results.caveats(), &mut account, &mut json);
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        folder.scenario(&scenario)?;
        results.write_tables(&folder)?;
        let title = format!("A sweep of {}", listed(results.keys().map(str::to_owned)));
        folder.conclude(&json, Page::new(&title, &account), &[("sweep", results.figure(&title))])
    }
}

struct Results {
    sweep: makespan_study::Sweep,
    /// The JSON of each point's run.
    runs: Vec<Value>,
}

impl Results {
    fn keys(&self) -> impl Iterator<Item = &str> {
        self.sweep.variations.iter().map(|variation| variation.key.as_str())
    }

    fn caveats(&self) -> Vec<Caveat> {
        let name = |point: usize| {
            let settings = self.keys().zip(self.sweep.settings(point));
            let settings = settings.map(|(key, setting)| format!("{key}={}", setting.text));
            format!("`{}`", Vec::from_iter(settings).join(" "))
        };
        let mut caveats = Caveat::across(&Vec::from_iter(self.runs.iter().map(caveats_in)), name);
        let work = |run: &Value| (run["tasks"].as_u64(), run["done"].as_u64());
        if self.runs.iter().any(|run| work(run) != work(&self.runs[0])) {
            let message = "The points did not all simulate and complete the same tasks, \
                           so their means are over different work.";
            caveats.push(Caveat::new(CaveatKind::DifferentWork, message));
        }
        caveats
    }

    fn value(&self, point: usize, metric: Metric) -> Option<f64> {
        self.runs[point][metric.key].as_f64()
    }

    /// The metrics worth a column or a panel.
    fn metrics(&self) -> Vec<Metric> {
        let shown = [
            "makespan",
            "mean_wait",
            "mean_bounded_slowdown",
            "utilisation",
            "energy",
            "cost",
            "unfinished",
        ];
        let tells = |metric: &Metric| {
            (0..self.runs.len())
                .any(|point| self.value(point, *metric).is_some_and(|value| value != 0.0))
        };
        Metric::OF_A_RUN
            .iter()
            .map(|&(metric, _)| metric)
            .filter(|metric| shown.contains(&metric.key) && tells(metric))
            .collect()
    }

    fn json(&self) -> Value {
        let point = |(point, run): (usize, &Value)| {
            let values: Map<_, _> = self
                .keys()
                .map(str::to_owned)
                .zip(self.sweep.settings(point).into_iter().map(value))
                .collect();
            merged(json!({ "values": values }), run.clone())
        };
        json!({ "points": self.runs.iter().enumerate().map(point).collect::<Value>() })
    }

    fn account(&self) -> Account {
        let mut account = Account::default();
        let makespan = |point: usize| {
            Some((
                self.runs[point]["unfinished"].as_u64()?,
                self.runs[point]["makespan"].as_f64()?,
                point,
            ))
        };
        let best = (0..self.runs.len())
            .filter_map(makespan)
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        if let Some((_, makespan, point)) = best {
            let place = listed(
                self.keys()
                    .zip(self.sweep.settings(point))
                    .map(|(key, setting)| format!("{key} = {}", setting.text)),
            );
            let points = counted(self.runs.len() as u64, "point");
            let among = if self.metrics().contains(&Metric::UNFINISHED) {
                " among those that leave least unfinished"
            } else {
                ""
            };
            account.say(format!(
                "Of {points}, the least makespan{among} is {}, at {place}.",
                optional(Some(makespan), "s")
            ));
        }
        account.table(self.table(SHOWN_ROWS));
        if self.runs.len() > SHOWN_ROWS {
            account.say(format!(
                "These are the first {SHOWN_ROWS} points; --json and --out give all."
            ));
        }
        account
    }

    fn table(&self, rows: usize) -> Table {
        let metrics = self.metrics();
        let mut table = Table::new(
            self.keys()
                .map(str::to_owned)
                .chain(metrics.iter().map(|metric| heading(metric.label, metric.unit))),
        );
        for point in 0..self.runs.len().min(rows) {
            let settings =
                self.sweep.settings(point).into_iter().map(|setting| setting.text.clone());
            table.row(
                settings
                    .chain(metrics.iter().map(|&metric| optional(self.value(point, metric), ""))),
            );
        }
        table
    }

    fn write_tables(&self, folder: &Folder) -> Result {
        let is_single = |key: &&String| {
            self.runs.iter().all(|run| !run[key].is_array() && !run[key].is_object())
        };
        let columns = self.runs[0].as_object().into_iter().flat_map(Map::keys).filter(is_single);
        let columns: Vec<&str> = columns
            .map(String::as_str)
            .filter(|&key| key != "bottleneck" && self.keys().all(|varied| varied != key))
            .collect();
        let mut sheet = folder.sheet("sweep.csv", self.keys().chain(columns.iter().copied()))?;
        let text = |value: Value| match value {
            Value::Null => String::new(),
            Value::String(text) => cell(&text).into_owned(),
            other => other.to_string(),
        };
        for (point, run) in self.runs.iter().enumerate() {
            let values = self
                .sweep
                .settings(point)
                .into_iter()
                .map(value)
                .chain(columns.iter().map(|&key| run[key].clone()));
            sheet.row(values.map(text).collect::<Vec<_>>());
        }
        sheet.finish()?;
        folder.write("sweep.md", |out| out.write_all(self.table(usize::MAX).markdown().as_bytes()))
    }

    /// One panel for each metric; with over two keys, for each combination of the others.
    fn figure(&self, title: &str) -> Figure {
        let (variations, metrics) = (&self.sweep.variations, self.metrics());
        let slices: usize =
            variations.iter().skip(2).map(|variation| variation.settings.len()).product();
        let figure = Figure::new(title).columns(2);
        if slices == 1 {
            return metrics
                .iter()
                .map(|&metric| self.panel(metric, 0, 1))
                .fold(figure, Figure::panel);
        }
        let panel = |slice: usize| {
            let others = self
                .keys()
                .zip(self.sweep.settings(slice))
                .skip(2)
                .map(|(key, setting)| format!("{key} = {}", setting.text));
            self.panel(Metric::OF_A_RUN[0].0, slice, slices).titled(listed(others))
        };
        let figure = if slices > MOST_SLICES {
            figure.subtitle(format!("The first {MOST_SLICES} of {slices} slices"))
        } else {
            figure
        };
        (0..slices.min(MOST_SLICES)).map(panel).fold(figure, Figure::panel)
    }

    fn panel(&self, metric: Metric, slice: usize, slices: usize) -> Panel {
        let (first, second) = (&self.sweep.variations[0], self.sweep.variations.get(1));
        let lines = second.map_or(1, |second| second.settings.len());
        let at = |x: usize, line: usize| {
            self.value((x * lines + line) * slices + slice, metric).unwrap_or(f64::NAN)
        };
        let y = axis(&capitalised(metric.label), metric.unit).log_if_wide();
        let categories = |variation: &Variation| {
            Categories::new(&variation.key, variation.settings.iter().map(|setting| &setting.text))
        };
        if let Some(second) = second.filter(|_| lines > MOST_LINES) {
            return GridPlot::new(categories(first), categories(second), y, at).heat_map();
        }
        let numbers: Option<Vec<(f64, &str)>> =
            first.settings.iter().map(|setting| setting.number).collect();
        let (plot, style) = match &numbers {
            Some(numbers) => {
                (XyPlot::new(axis(&first.key, numbers[0].1).log_if_wide(), y), Style::LineAndPoints)
            }
            None => (XyPlot::categorical(categories(first), y), Style::Points),
        };
        let series = |line: usize| {
            let name = second.map_or_else(String::new, |second| {
                format!("{} = {}", second.key, second.settings[line].text)
            });
            let point =
                |x: usize| (numbers.as_ref().map_or(x as f64, |numbers| numbers[x].0), at(x, line));
            Series::new(name, style, (0..first.settings.len()).map(point))
        };
        (0..lines).map(series).fold(plot, XyPlot::series).panel()
    }
}

fn value(setting: &Setting) -> Value {
    setting.number.map_or_else(|| setting.text.as_str().into(), |(number, _)| json_number(number))
}
