//! What `compare` and `sweep` both show of a ranking.

mod bound;
mod conclusion;
mod tables;

use makespan_study::{Ranking, Verdict};
use serde::Serialize;
use serde_json::{Value, json};

use crate::output::cell;
use crate::words::listed;
use crate::{Document, Page};
pub(super) use bound::{bounded, rounded_safely};
pub(super) use conclusion::conclusion;
pub(super) use tables::{ShownMetric, add_in_parts, shown_metrics, symmetric};

/// How two variants compare in the metric that ranks. `first` is the one that comes first.
pub(super) fn verdict(
    ranking: &Ranking,
    (first, second): (usize, usize),
    name: impl Fn(usize) -> String,
) -> String {
    if ranking.outdoes(first, second) {
        return format!("{} leaves less unfinished", name(first));
    }
    match (ranking.verdict(first, second, ranking.by), ranking.outdone_by(second)) {
        (None, _) => "cannot be compared".to_owned(),
        (Some(Verdict::Tie), _) => "tie".to_owned(),
        (Some(Verdict::Unclear), _) => "no clear difference".to_owned(),
        (Some(Verdict::Unproven), _) => "not proved: a figure is only a bound".to_owned(),
        (Some(Verdict::Better), _) => format!("{} is better", name(first)),
        (Some(Verdict::Worse), None) => format!("{} is better", name(second)),
        (Some(Verdict::Worse), Some(other)) => {
            format!("{} leaves more unfinished than {}", name(second), name(other))
        }
    }
}

/// What the intervals mean, where each variant is a `noun`.
pub(super) fn method(ranking: &Ranking, noun: &str) -> String {
    match (ranking.is_random(), ranking.seeds.len()) {
        (false, _) => "Nothing here is random, so one run of each is exact.".to_owned(),
        (true, 1) => {
            "This scenario is random, and one replication cannot tell a difference from chance."
                .to_owned()
        }
        (true, runs) => format!(
            "Each {noun} ran with the same {runs} seeds, which --json and --out list. The margins \
             give 95% intervals. Those of the paired differences hold for all pairs together \
             (Bonferroni), and one that includes 0 means no clear difference."
        ),
    }
}

/// The page of a ranking. It lists the seeds, which are too long for the terminal.
pub(super) fn page(title: &str, mut document: Document, ranking: &Ranking) -> Page {
    if ranking.is_random() {
        let seeds = listed(ranking.seeds.iter().map(u64::to_string));
        document.say(format!("Seeds, each of which `--set seed=` repeats: {seeds}."));
    }
    Page::new(title, &document)
}

/// A cell of a CSV file, spelt as in the JSON.
pub(super) fn value_cell(value: impl Serialize) -> String {
    match json!(value) {
        Value::Null => String::new(),
        Value::String(text) => cell(&text).into_owned(),
        other => other.to_string(),
    }
}
