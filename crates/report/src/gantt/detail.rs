//! A Gantt chart with every slice drawn.

use std::collections::{BTreeMap, BTreeSet};

use super::lane::Lane;
use super::{Layer, MOST_LANES_WITH_IDLE, Span, WIDTH, blank_chart, idle_lanes_note};
use crate::Panel;
use crate::axis::ruler::{GRID_PEN, LABEL_PITCH, Ruler, Side};
use crate::draw::Rect;

const MOST_ROWS: usize = 400;

/// The chart and the layers in it, unless there are too many rows to tell apart.
pub(super) fn draw(
    lane_count: usize,
    spans: &[Span],
    epoch: Option<f64>,
    lane_name: &dyn Fn(usize) -> String,
) -> Option<(Panel, BTreeSet<Layer>)> {
    let mut lanes: BTreeMap<usize, Lane> = BTreeMap::new();
    if lane_count <= MOST_LANES_WITH_IDLE {
        lanes.extend((0..lane_count).map(|lane| (lane, Lane::default())));
    }
    let mut ordered: Vec<&Span> = spans.iter().collect();
    ordered.sort_by(|a, b| a.by_time(b));
    for span in ordered {
        let lane = lanes.entry(span.lane).or_default();
        lane.add(span);
        if lane.rows() > MOST_ROWS {
            return None;
        }
    }
    // Lanes that use equally many cores are equally tall, however their slices fell.
    let mut rows_by_cores: BTreeMap<u64, usize> = BTreeMap::new();
    for lane in lanes.values() {
        let rows = rows_by_cores.entry(lane.cores()).or_default();
        *rows = lane.rows().max(*rows);
    }
    let rows_of = |lane: &Lane| rows_by_cores[&lane.cores()];
    let rows = lanes.values().map(rows_of).sum::<usize>().max(1);
    if rows > MOST_ROWS {
        return None;
    }

    let row_height = (560.0 / rows as f64).clamp(2.0, 30.0);
    let times = spans.iter().flat_map(|span| [span.from, span.to]);
    let (mut panel, scale) = blank_chart(rows as f64 * row_height, epoch, times);
    let frame = panel.frame;
    let mut names = Vec::new();
    panel.canvas.group("slices", |canvas| {
        let (mut top, mut last_named) = (0.0, f64::NEG_INFINITY);
        for (&index, lane) in &lanes {
            let area = Rect::new((0.0, top), WIDTH, rows_of(lane) as f64 * row_height);
            if rows > lanes.len() {
                canvas.line([(0.0, top), (WIDTH, top)], GRID_PEN);
            }
            lane.draw(canvas, area, &scale);
            let middle = area.centre().1;
            if middle - last_named >= LABEL_PITCH {
                names.push((1.0 - middle / frame.height(), lane_name(index)));
                last_named = middle;
            }
            top = area.bottom;
        }
    });
    Ruler::named(frame, Side::Left, "", names).draw(&mut panel.canvas);
    panel.notes.extend(idle_lanes_note(lanes.len(), lane_count));
    Some((panel, spans.iter().flat_map(Span::layers).collect()))
}
