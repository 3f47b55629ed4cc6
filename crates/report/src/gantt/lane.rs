//! The slices of one lane, stacked so that each is as tall as the cores that it holds.

use std::ops::Range;

use super::{Layer, Span, WIDTH};
use crate::axis::Scale;
use crate::draw::{Canvas, Rect};

const THINNEST: f64 = 0.3;

/// Neighbouring cores that have always been taken together.
struct Row {
    cores: Range<u64>,
    busy_until: f64,
}

#[derive(Default)]
pub(super) struct Lane<'a> {
    rows: Vec<Row>,
    /// A slice whose cores are not neighbours has several pieces.
    pieces: Vec<(&'a Span, Range<u64>)>,
    outages: Vec<&'a Span>,
}

impl<'a> Lane<'a> {
    /// Gives a span the first free cores. Spans must come in the order of their beginnings.
    pub(super) fn add(&mut self, span: &'a Span) {
        if span.layer == Layer::OUTAGE {
            self.outages.push(span);
            return;
        }
        let first_piece = self.pieces.len();
        let (mut wanted, mut index) = (u64::from(span.cores.max(1)), 0);
        while wanted > 0 {
            if let Some(cores) = self.take(index, wanted, span) {
                wanted -= cores.end - cores.start;
                match self.pieces[first_piece..].last_mut() {
                    Some((_, last)) if last.end == cores.start => last.end = cores.end,
                    _ => self.pieces.push((span, cores)),
                }
            }
            index += 1;
        }
    }

    /// Takes up to `wanted` cores of a row if it is free. Past the last row, the lane grows.
    fn take(&mut self, index: usize, wanted: u64, span: &Span) -> Option<Range<u64>> {
        if index == self.rows.len() {
            let cores = self.cores()..self.cores() + wanted;
            self.rows.push(Row { cores, busy_until: 0.0 });
        }
        let row = &mut self.rows[index];
        // A task may follow another at an instant that differs by rounding alone.
        if row.busy_until > span.from * (1.0 + 1e-12) {
            return None;
        }
        let taken = row.cores.start..row.cores.end.min(row.cores.start + wanted);
        let rest = Row { cores: taken.end..row.cores.end, busy_until: row.busy_until };
        *row = Row { cores: taken.clone(), busy_until: span.to };
        if !rest.cores.is_empty() {
            self.rows.insert(index + 1, rest);
        }
        Some(taken)
    }

    /// The most cores in use at once.
    pub(super) fn cores(&self) -> u64 {
        self.rows.last().map_or(0, |row| row.cores.end)
    }

    pub(super) fn rows(&self) -> usize {
        self.rows.len().max(1)
    }

    pub(super) fn draw(&self, canvas: &mut Canvas, area: Rect, scale: &Scale) {
        let padding = (0.1 * area.height()).min(3.0);
        let (top, height) = (area.top + padding, area.height() - 2.0 * padding);
        for span in &self.outages {
            draw_span(canvas, span, top, height, scale);
        }
        for (span, cores) in &self.pieces {
            let [from, to] =
                [cores.start, cores.end].map(|core| height * core as f64 / self.cores() as f64);
            let gap = (0.1 * (to - from)).min(1.0);
            draw_span(canvas, span, top + from + gap / 2.0, to - from - gap, scale);
        }
    }
}

fn draw_span(canvas: &mut Canvas, span: &Span, top: f64, height: f64, scale: &Scale) {
    let x = |time| scale.nearest(time) * WIDTH;
    // A hairline parts a slice from the next, if it is wide enough to spare one.
    let hairline = if x(span.to) - x(span.from) > 3.0 { 0.7 } else { 0.0 };
    for (layer, from, to) in span.parts() {
        let width = x(to).min(x(span.to) - hairline) - x(from);
        let area = Rect::new((x(from), top), width.max(THINNEST), height.max(THINNEST));
        canvas.rect(area, layer.paint());
    }
}
