//! Spans and averages as packed columns. `run.js` describes the fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Kept, nth_smallest, shortened};
use crate::gantt::{Bins, Cores};
use crate::pack;

/// With more spans than this, times are given to fewer digits.
const MOST_WITH_FINE_TIMES: usize = 200_000;
/// Averages are given in these parts of a core or of a task.
const PARTS: f64 = 1000.0;

/// Spans in the order of their lanes and then of time, in a run that ends at `last`.
pub(super) fn spans(kept: &[&Kept], last: f64, group_name: &dyn Fn(usize) -> String) -> Value {
    let per_second = ticks_per_second(kept, last);
    let ticks = |time: f64| (time.min(last) * per_second).round() as i64;
    let column = |value: &dyn Fn(&Kept) -> i64| pack::numbers(kept.iter().map(|kept| value(kept)));
    let groups: BTreeSet<usize> = kept.iter().filter_map(|kept| kept.group).collect();
    let groups = Vec::from_iter(groups);
    let group_index = |kept: &Kept| kept.group.and_then(|group| groups.binary_search(&group).ok());

    let (mut gaps, mut piece_counts, mut pieces) = (Vec::new(), Vec::new(), Vec::new());
    for lane in kept.chunk_by(|a, b| a.span.lane == b.span.lane) {
        let (mut cores, mut last_end) = (Cores::default(), 0);
        for Kept { span, .. } in lane {
            // Most spans begin where the one before them ends, and zeros pack well.
            gaps.push(ticks(span.from) - last_end);
            last_end = ticks(span.to);
            let taken = if span.layer.is_whole_lane() { Vec::new() } else { cores.take(span) };
            piece_counts.push(taken.len() as i64);
            pieces.extend(taken);
        }
    }
    json!({
        "ticksPerSecond": per_second,
        "gaps": pack::numbers(gaps),
        "inputs": column(&|Kept { span, .. }| ticks(span.start) - ticks(span.from)),
        "works": column(&|Kept { span, .. }| ticks(span.end) - ticks(span.start)),
        "outputs": column(&|Kept { span, .. }| ticks(span.to) - ticks(span.end)),
        "cores": column(&|kept| kept.span.cores.into()),
        "layers": column(&|kept| kept.span.layer.0 as i64),
        "groups": column(&|kept| group_index(kept).map_or(-1, |index| index as i64)),
        "groupNames": pack::texts(groups.iter().map(|&group| shortened(group_name(group)))),
        "labels": pack::texts(kept.iter().map(|kept| &kept.label)),
        "remarks": column(&|kept| kept.remark.into()),
        "preempted": column(&|kept| kept.span.preempted.into()),
        "pieceCounts": pack::numbers(piece_counts),
        "pieceStarts": pack::numbers(pieces.iter().map(|piece| piece.start as i64)),
        "pieceSizes": pack::numbers(pieces.iter().map(|piece| (piece.end - piece.start) as i64)),
    })
}

/// A power of ten that gives short spans several digits, and keeps all times exact in a double.
fn ticks_per_second(kept: &[&Kept], last: f64) -> f64 {
    let lengths = kept.iter().map(|kept| kept.span.to.min(last) - kept.span.from);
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
