//! Entries, spans and averages as packed columns. `run.js` describes the fields.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::{Entry, Outcome, nth_smallest, shortened};
use crate::gantt::{Bins, Cores};
use crate::pack;

/// With more entries than this, times are given to fewer digits.
const MOST_WITH_FINE_TIMES: usize = 200_000;
/// Averages are given in these parts of a core or of a task.
const PARTS: f64 = 1000.0;

/// Entries in the order of their beginnings, in a run that ends at `last`.
pub(super) fn entries(kept: &[&Entry], last: f64, group_name: &dyn Fn(usize) -> String) -> Value {
    let per_second = ticks_per_second(kept, last);
    let ticks = |time: f64| (time.min(last) * per_second).round() as i64;
    let column = |value: &dyn Fn(&Entry) -> i64| pack::numbers(kept.iter().map(|it| value(it)));
    let of_outcome =
        |value: &dyn Fn(&Outcome) -> i64| column(&|entry| entry.outcome.as_ref().map_or(-1, value));
    let groups = Vec::from_iter(BTreeSet::from_iter(kept.iter().filter_map(|entry| entry.group)));
    let outcomes = kept.iter().filter_map(|entry| entry.outcome);
    let mut states = BTreeSet::new();
    states.extend(outcomes.map(|outcome| outcome.state.name()));
    let states = Vec::from_iter(states);
    let recorded = |wait: f64| (wait * per_second).min(1e18).round() as i64;
    json!({
        "ticksPerSecond": per_second,
        "since": pack::differences(kept.iter().map(|entry| ticks(entry.since))),
        "from": pack::differences(kept.iter().map(|entry| ticks(entry.span.from))),
        "inputs": column(&|Entry { span, .. }| ticks(span.start) - ticks(span.from)),
        "works": column(&|Entry { span, .. }| ticks(span.end) - ticks(span.start)),
        "outputs": column(&|Entry { span, .. }| ticks(span.to) - ticks(span.end)),
        "layers": column(&|entry| entry.span.layer.0 as i64),
        "groups": column(&|entry| entry.group.map_or(-1, |group| index_in(&groups, &group))),
        "groupNames": pack::texts(groups.iter().map(|&group| shortened(group_name(group)))),
        "labels": pack::texts(kept.iter().map(|entry| &entry.label)),
        "remarks": column(&|entry| entry.remark.into()),
        "open": column(&|entry| entry.is_open.into()),
        "spanCounts": column(&|entry| entry.span_count() as i64),
        "earlier": pack::numbers(steps_back(kept)),
        "states": of_outcome(&|outcome| index_in(&states, &outcome.state.name())),
        "stateNames": states,
        "again": of_outcome(&|outcome| outcome.again.into()),
        "measured": of_outcome(&|outcome| outcome.is_measured.into()),
        "cores": of_outcome(&|outcome| outcome.cores.into()),
        "gpus": of_outcome(&|outcome| outcome.gpus.into()),
        "recordedWaits": of_outcome(&|outcome| outcome.recorded_wait.map_or(-1, recorded)),
    })
}

fn index_in<T: Ord>(sorted: &[T], item: &T) -> i64 {
    sorted.partition_point(|other| other < item) as i64
}

/// How far before each entry the attempt is that it follows, or 0.
fn steps_back(kept: &[&Entry]) -> impl Iterator<Item = i64> {
    let mut unfinished = FxHashMap::default();
    kept.iter().zip(0..).map(move |(entry, index)| {
        let Some(Outcome { task, again, .. }) = entry.outcome else { return 0 };
        let earlier = if again { unfinished.insert(task, index) } else { unfinished.remove(&task) };
        earlier.map_or(0, |earlier| index - earlier)
    })
}

/// The spans of those entries, in a chart whose rows are these `lanes`.
pub(super) fn spans(kept: &[&Entry], lanes: &[usize]) -> Value {
    let mut cores_of_rows = Vec::from_iter(lanes.iter().map(|_| Cores::default()));
    let (mut rows, mut cores, mut piece_counts, mut pieces) = (vec![], vec![], vec![], vec![]);
    for span in kept.iter().flat_map(|entry| entry.spans()) {
        let row = index_in(lanes, &span.lane);
        let taken = if span.layer.is_whole_lane() {
            Vec::new()
        } else {
            cores_of_rows[row as usize].take(&span)
        };
        rows.push(row);
        cores.push(i64::from(span.cores));
        piece_counts.push(taken.len() as i64);
        pieces.extend(taken);
    }
    json!({
        "rows": pack::differences(rows),
        "cores": pack::numbers(cores),
        "pieceCounts": pack::numbers(piece_counts),
        "pieceStarts": pack::numbers(pieces.iter().map(|piece| piece.start as i64)),
        "pieceSizes": pack::numbers(pieces.iter().map(|piece| (piece.end - piece.start) as i64)),
    })
}

/// A power of ten that gives short spans several digits, and keeps all times exact in a double.
fn ticks_per_second(kept: &[&Entry], last: f64) -> f64 {
    let lengths = kept.iter().map(|entry| entry.span.to.min(last) - entry.span.from);
    let lengths: Vec<f64> = lengths.filter(|&length| length > 0.0).collect();
    let tenth = lengths.len() / 10;
    let short = nth_smallest(lengths, tenth).unwrap_or(1.0);
    let ticks_in_short = if kept.len() > MOST_WITH_FINE_TIMES { 1e3 } else { 1e8 };
    let most = (ticks_in_short / short).min(1e15 / last);
    let mut power = 1e-4;
    while power * 10.0 <= most && power < 1e20 {
        power *= 10.0;
    }
    power
}

/// Tracks of averages over the same bins, one after the other.
pub(super) fn averages(bins: &Bins, values: impl Iterator<Item = f64>) -> Value {
    json!({
        "range": bins.range(),
        "width": bins.width(),
        "count": bins.periods().count(),
        "parts": PARTS,
        "changes": pack::differences(values.map(|value| (value * PARTS).round() as i64)),
    })
}
