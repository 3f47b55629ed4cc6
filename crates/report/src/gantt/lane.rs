//! The slices of one lane, stacked so that each is as tall as the cores that it holds.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{Cores, Layer, Span, WIDTH};
use crate::axis::Scale;
use crate::draw::{Canvas, Rect};

const THINNEST: f64 = 0.3;
const MARK_WIDTH: f64 = 2.0;

#[derive(Default)]
pub(super) struct Lane<'a> {
    cores: Cores,
    /// Where each row ends: neighbouring cores that have always been taken together.
    row_ends: BTreeSet<u64>,
    /// A slice whose cores are not neighbours has several pieces.
    pieces: Vec<(&'a Span, Range<u64>)>,
    outages: Vec<&'a Span>,
}

impl<'a> Lane<'a> {
    /// Gives a span the first free cores. Spans must come in the order of their beginnings.
    pub(super) fn add(&mut self, span: &'a Span) {
        if span.layer.is_whole_lane() {
            self.outages.push(span);
            return;
        }
        for piece in self.cores.take(span) {
            self.row_ends.insert(piece.end);
            self.pieces.push((span, piece));
        }
    }

    /// The most cores in use at once.
    pub(super) fn cores(&self) -> u64 {
        self.cores.peak()
    }

    pub(super) fn rows(&self) -> usize {
        self.row_ends.len().max(1)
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
    if span.preempted {
        // The mark must leave most of a short slice in its own colour.
        let width = MARK_WIDTH.min((x(span.to) - x(span.from)) / 3.0).max(THINNEST);
        let area = Rect::new((x(span.to) - hairline - width, top), width, height.max(THINNEST));
        canvas.rect(area, Layer::PREEMPTED.paint());
    }
}
