//! The numbers of a run or of one user, by key: the table of metrics, and some counts.

use std::cell::RefCell;
use std::sync::Arc;

use makespan_engine::Summary;
use makespan_model::{METRICS, Metric, Totals};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Number, Value};

/// These keys come first, so that a new metric moves no column of a CSV file.
#[rustfmt::skip]
const OF_A_RUN: &[&str] = &["makespan", "last_finish", "events", "utilisation", "fairness", "outages"];
#[rustfmt::skip]
const OF_TASKS: &[&str] = &[
    "tasks", "done", "unfinished", "killed", "failed", "rejected", "stuck", "retries",
    "mean_wait", "max_wait", "mean_response", "mean_bounded_slowdown",
    "core_seconds", "wasted_core_seconds", "energy", "cost", "p95_wait",
];

pub(super) type Figure = (&'static str, Option<Number>);

/// The numbers of a run or of one user, in the order of the JSON. An undefined one is `None`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    /// Shared, since there are figures for each user at each point of a sweep.
    columns: Arc<[Column]>,
    /// A count, or the bits of an amount, which is NaN if it is undefined.
    cells: Box<[u64]>,
}

#[derive(Debug, PartialEq)]
struct Column {
    key: Box<str>,
    is_count: bool,
}

impl Column {
    fn number(&self, cell: u64) -> Option<Number> {
        if self.is_count { Some(cell.into()) } else { Number::from_f64(f64::from_bits(cell)) }
    }
}

/// The columns of these figures, which are those of some recent figures if they are alike.
fn columns_of(figures: &[(impl AsRef<str>, Option<Number>)]) -> Arc<[Column]> {
    const MOST_REMEMBERED: usize = 32;
    thread_local!(static RECENT: RefCell<Vec<Arc<[Column]>>> = const { RefCell::new(Vec::new()) });

    let wanted = figures
        .iter()
        .map(|(key, number)| (key.as_ref(), number.as_ref().is_some_and(Number::is_u64)));
    let is_alike = |columns: &&Arc<[Column]>| {
        let mut pairs = columns.iter().zip(wanted.clone());
        columns.len() == figures.len()
            && pairs
                .all(|(column, (key, is_count))| *column.key == *key && column.is_count == is_count)
    };
    RECENT.with_borrow_mut(|recent| {
        recent.iter().find(is_alike).cloned().unwrap_or_else(|| {
            let new = wanted.clone().map(|(key, is_count)| Column { key: key.into(), is_count });
            recent.truncate(MOST_REMEMBERED - 1);
            recent.insert(0, new.collect());
            Arc::clone(&recent[0])
        })
    })
}

impl Figures {
    pub(super) fn of(figures: &[(impl AsRef<str>, Option<Number>)]) -> Self {
        let cell = |number: Option<&Number>| {
            let amount = || number.and_then(Number::as_f64).unwrap_or(f64::NAN).to_bits();
            number.and_then(Number::as_u64).unwrap_or_else(amount)
        };
        let cells = figures.iter().map(|(_, number)| cell(number.as_ref())).collect();
        Self { columns: columns_of(figures), cells }
    }

    pub(super) fn of_run(summary: &Summary) -> Self {
        let mut own = vec![
            amount("last_finish", summary.all.last_finish()),
            count("events", summary.events),
            count("outages", summary.outages),
            count("unmeasured", summary.unmeasured.tasks()),
            amount("span", summary.span.map(|(first, last)| last - first)),
        ];
        if let Some(cloud) = summary.cloud.as_ref().map(|cloud| cloud.tally) {
            own.push(count("shutdowns", cloud.shutdowns));
            own.push(count("refused_vms", cloud.refused()));
            if cloud.shares_hosts {
                own.push(count("migrations", cloud.migrations));
            }
        }
        Self::new(own, &summary.totals(), METRICS.iter(), OF_A_RUN)
    }

    pub(super) fn of_user(totals: &Totals<'_>) -> Self {
        let own = vec![amount("finish", totals.tally.last_finish())];
        Self::new(own, totals, METRICS.iter().filter(|metric| metric.is_per_user), &["finish"])
    }

    fn new<'a>(
        mut figures: Vec<Figure>,
        totals: &Totals<'_>,
        metrics: impl Iterator<Item = &'a Metric>,
        first_keys: &[&str],
    ) -> Self {
        let tally = &totals.tally;
        figures.extend([
            count("tasks", tally.tasks()),
            count("done", tally.done),
            count("unfinished", totals.unfinished()),
            count("killed", tally.killed),
            count("failed", tally.failed),
            count("rejected", tally.rejected),
            count("stuck", tally.stuck),
            count("retries", tally.retries),
            count("preemptions", tally.preemptions),
            ("missed", tally.lateness.missed().map(Number::from)),
            amount("core_seconds", Some(tally.busy)),
            amount("wasted_core_seconds", Some(tally.wasted)),
        ]);
        for metric in metrics {
            // A metric that is one of the counts stays a whole number.
            if figures.iter().all(|&(key, _)| key != metric.key) {
                figures.push(amount(metric.key, metric.of(totals)));
            }
        }
        figures.sort_by_cached_key(|(key, _)| {
            first_keys.iter().chain(OF_TASKS).position(|known| known == key).unwrap_or(usize::MAX)
        });
        Self::of(&figures)
    }

    /// The number under `key`, unless it is undefined or there is none.
    pub fn get(&self, key: &str) -> Option<f64> {
        let index = self.columns.iter().position(|column| *column.key == *key)?;
        self.columns[index].number(self.cells[index])?.as_f64()
    }

    /// Each key with its number, which is whole if it is a count.
    pub fn iter(&self) -> impl Iterator<Item = (&str, Option<Number>)> {
        self.columns
            .iter()
            .zip(&self.cells)
            .map(|(column, &cell)| (&*column.key, column.number(cell)))
    }
}

pub(super) fn count(key: &'static str, count: u64) -> Figure {
    (key, Some(count.into()))
}

pub(super) fn amount(key: &'static str, amount: Option<f64>) -> Figure {
    (key, amount.and_then(Number::from_f64))
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

/// Takes the numbers and nulls of an object, whichever release wrote it, and skips the rest.
impl<'de> Deserialize<'de> for Figures {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let figure = |(key, value): (String, Value)| match value {
            Value::Number(number) => Some((key, Some(number))),
            Value::Null => Some((key, None)),
            _ => None,
        };
        let figures = Map::deserialize(deserializer)?.into_iter().filter_map(figure);
        Ok(Self::of(&Vec::from_iter(figures)))
    }
}
