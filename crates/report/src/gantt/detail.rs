//! A Gantt chart with every slice drawn.

use std::collections::{BTreeMap, BTreeSet};

use super::{Layer, Span, WIDTH, blank_chart};
use crate::Panel;
use crate::axis::ruler::{GRID_PEN, LABEL_PITCH, Ruler, Side};
use crate::axis::{Scale, number};
use crate::draw::{Canvas, Rect};

/// With more lanes than this, idle ones are left out.
const MOST_LANES_WITH_IDLE: usize = 64;
const MOST_ROWS: usize = 400;
const THINNEST_SLICE: f64 = 0.3;

/// The spans of one lane, each in the first sub-row where it overlaps nothing.
#[derive(Default)]
struct Lane<'a> {
    /// An outage has no sub-row, since it covers all of them.
    spans: Vec<(&'a Span, Option<usize>)>,
    row_ends: Vec<f64>,
}

impl<'a> Lane<'a> {
    /// Takes spans in the order of their beginnings.
    fn add(&mut self, span: &'a Span) {
        let row = (span.layer != Layer::OUTAGE).then(|| {
            // A task may follow another at an instant that differs by rounding alone.
            let free = self
                .row_ends
                .iter()
                .position(|&end| end <= span.from * (1.0 + 1e-12));
            let row = free.unwrap_or(self.row_ends.len());
            self.row_ends.resize(self.row_ends.len().max(row + 1), 0.0);
            self.row_ends[row] = span.to;
            row
        });
        self.spans.push((span, row));
    }

    fn rows(&self) -> usize {
        self.row_ends.len().max(1)
    }

    fn draw(&self, canvas: &mut Canvas, area: Rect, scale: &Scale) {
        let padding = (0.1 * area.height()).min(3.0);
        let (top, height) = (area.top + padding, area.height() - 2.0 * padding);
        let row_height = height / self.rows() as f64;
        for &(span, row) in &self.spans {
            let (top, height) = row.map_or((top, height), |row| {
                let gap = (0.1 * row_height).min(1.0);
                (top + row as f64 * row_height + gap / 2.0, row_height - gap)
            });
            let x = |time| scale.nearest(time) * WIDTH;
            // A hairline parts a slice from the next, if it is wide enough to spare one.
            let last_x = x(span.to)
                - if x(span.to) - x(span.from) > 3.0 {
                    0.7
                } else {
                    0.0
                };
            for (layer, from, to) in span.parts() {
                let width = (x(to).min(last_x) - x(from)).max(THINNEST_SLICE);
                canvas.rect(Rect::new((x(from), top), width, height), layer.paint());
            }
        }
    }
}

/// The chart and the layers in it, unless there are too many rows to tell apart.
pub(super) fn draw(
    lane_count: usize,
    spans: &[Span],
    lane_name: &dyn Fn(usize) -> String,
) -> Option<(Panel, BTreeSet<Layer>)> {
    let mut lanes: BTreeMap<usize, Lane> = BTreeMap::new();
    if lane_count <= MOST_LANES_WITH_IDLE {
        lanes.extend((0..lane_count).map(|lane| (lane, Lane::default())));
    }
    let mut ordered: Vec<&Span> = spans.iter().collect();
    ordered.sort_by(|a, b| {
        a.from
            .total_cmp(&b.from)
            .then(a.to.total_cmp(&b.to))
            .then(a.layer.cmp(&b.layer))
    });
    for span in ordered {
        lanes.entry(span.lane).or_default().add(span);
    }
    let rows = lanes.values().map(Lane::rows).sum::<usize>().max(1);
    if rows > MOST_ROWS {
        return None;
    }

    let row_height = (560.0 / rows as f64).clamp(2.0, 30.0);
    let times = spans.iter().flat_map(|span| [span.from, span.to]);
    let (mut panel, scale) = blank_chart(rows as f64 * row_height, times);
    let frame = panel.frame;
    let mut names = Vec::new();
    panel.canvas.group("slices", |canvas| {
        let (mut top, mut last_named) = (0.0, f64::NEG_INFINITY);
        for (&index, lane) in &lanes {
            let area = Rect::new((0.0, top), WIDTH, lane.rows() as f64 * row_height);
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
    if lanes.len() < lane_count {
        let [used, all] = [lanes.len(), lane_count].map(number::count);
        panel
            .notes
            .push(format!("Only lanes in use are shown: {used} of {all}."));
    }
    Some((
        panel,
        spans
            .iter()
            .flat_map(Span::parts)
            .map(|(layer, ..)| layer)
            .collect(),
    ))
}
