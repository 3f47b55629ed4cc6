//! A Gantt chart in aggregate: for each band of lanes, the share of its cores in each state.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Bins;
use super::{Layer, Span, Subject, WIDTH, blank_chart};
use crate::Panel;
use crate::axis::Scale;
use crate::axis::ruler::{Ruler, Side};
use crate::draw::paint::BACKDROP;
use crate::draw::{Canvas, Path, Point, Rect};
use crate::words::duration;

const MOST_BANDS: usize = 20;
const BAND_GAP: f64 = 3.0;

#[derive(Clone, Debug)]
pub(crate) struct Bands {
    lanes: usize,
    pub lanes_per_band: usize,
    /// One track for each layer of each band.
    pub bins: Bins,
}

fn track(band: usize, layer: Layer) -> usize {
    band * Layer::COUNT + layer.0
}

impl Bands {
    /// Bands that hold these spans, with at most so many `bins` of time.
    pub(crate) fn of(lanes: usize, bins: u64, spans: impl IntoIterator<Item = Span>) -> Self {
        let mut spans = spans.into_iter().peekable();
        let bins =
            Bins::new(MOST_BANDS * Layer::COUNT, bins, spans.peek().map_or(0.0, |span| span.from));
        let mut bands = Self { lanes, lanes_per_band: lanes.div_ceil(MOST_BANDS).max(1), bins };
        spans.for_each(|span| bands.add(&span));
        bands
    }

    pub(crate) fn add(&mut self, span: &Span) {
        let band = span.lane / self.lanes_per_band;
        for (layer, from, to) in span.parts() {
            self.bins.add(track(band, layer), span.cores.into(), from, to);
        }
    }

    pub(crate) fn count(&self) -> usize {
        self.lanes.div_ceil(self.lanes_per_band)
    }

    /// The layers of a band that hold anything, with their mean number of cores in each bin.
    pub(crate) fn layers_of(&self, band: usize) -> impl Iterator<Item = (Layer, Vec<f64>)> {
        let cores = move |layer| self.bins.means(track(band, layer)).collect::<Vec<f64>>();
        let layers = (0..Layer::COUNT).map(Layer).map(move |layer| (layer, cores(layer)));
        layers.filter(|(_, cores)| cores.iter().any(|&cores| cores > 0.0))
    }

    pub(crate) fn lanes_of(&self, band: usize) -> Range<usize> {
        band * self.lanes_per_band..self.lanes.min((band + 1) * self.lanes_per_band)
    }

    /// The chart and the layers in it.
    pub(super) fn draw(
        &self,
        subject: &Subject,
        epoch: Option<f64>,
        lane_name: &dyn Fn(usize) -> String,
        lane_cores: &dyn Fn(usize) -> u32,
    ) -> (Panel, BTreeSet<Layer>) {
        let count = self.count();
        let pitch = (520.0 / count as f64).min(if count == 1 { 200.0 } else { 52.0 });
        let (mut panel, scale) = blank_chart(count as f64 * pitch, epoch, self.bins.range());
        let mut layers = BTreeSet::new();
        panel.canvas.group("bands", |canvas| {
            for band in 0..count {
                let area = Rect::new((0.0, band as f64 * pitch), WIDTH, pitch - BAND_GAP);
                let capacity = self.lanes_of(band).map(|lane| f64::from(lane_cores(lane))).sum();
                let shares = self.shares(subject, band, capacity);
                layers.extend(shares.iter().map(|&(layer, _)| layer));
                self.draw_band(canvas, shares, area, &scale);
            }
        });

        let names = (0..count).map(|band| {
            let lanes = self.lanes_of(band);
            let first = lane_name(lanes.start);
            let name = if lanes.len() > 1 {
                format!("{first} – {}", lane_name(lanes.end - 1))
            } else {
                first
            };
            (1.0 - (band as f64 + 0.5) / count as f64, name)
        });
        Ruler::named(panel.frame, Side::Left, "", names).draw(&mut panel.canvas);
        panel.notes.push(format!(
            "Averaged over steps of {}. Height within a row is the share of its cores.",
            duration(Some(self.bins.width())),
        ));
        (panel, layers)
    }

    /// As [`Self::layers_of`], in shares of a `capacity`. Time-sharing can hand out more cores
    /// than there are, but not those of a lane that is down or asleep.
    fn shares(&self, subject: &Subject, band: usize, capacity: f64) -> Vec<(Layer, Vec<f64>)> {
        let mut layers = Vec::from_iter(self.layers_of(band));
        let rank = |layer| match layer {
            Layer::OUTAGE => 0,
            Layer::RESERVED if subject.is_reserved_empty => 1,
            Layer::RESERVED => 3,
            _ => 2,
        };
        for bin in 0..self.bins.periods().count() {
            let mut room = 1.0;
            for turn in 0..4 {
                let own = layers.iter_mut().filter(|(layer, _)| rank(*layer) == turn);
                let mut own = Vec::from_iter(own.map(|(_, cores)| &mut cores[bin]));
                let wanted = own.iter().map(|cores| **cores).sum::<f64>() / capacity.max(1.0);
                let scale = if wanted > room { room / wanted } else { 1.0 };
                own.iter_mut().for_each(|cores| **cores *= scale / capacity.max(1.0));
                room -= wanted.min(room);
            }
        }
        layers
    }

    /// Stacks the `shares` of a band's layers.
    fn draw_band(
        &self,
        canvas: &mut Canvas,
        shares: Vec<(Layer, Vec<f64>)>,
        area: Rect,
        scale: &Scale,
    ) {
        let ends: Vec<f64> = self.bins.periods().map(|(_, to)| scale.nearest(to) * WIDTH).collect();
        let mut total = vec![0.0; ends.len()];
        let mut stack: Vec<(Layer, Vec<f64>)> = Vec::new();
        for (layer, shares) in shares {
            total.iter_mut().zip(shares).for_each(|(total, share)| *total += share);
            stack.push((layer, total.clone()));
        }
        canvas.rect(area, BACKDROP);
        let left = scale.nearest(self.bins.range()[0]) * WIDTH;
        // Each layer reaches down to the floor behind those below it, which leaves no seams.
        for (layer, shares) in stack.iter().rev() {
            let roof = |bin: usize| (ends[bin], area.bottom - shares[bin] * area.height());
            let roofs: Vec<Point> = (0..ends.len()).map(roof).collect();
            canvas.path(&Path::skyline(left, area.bottom, &roofs), layer.paint(), None);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overbooked_host_takes_no_room_from_one_that_sleeps() {
        let asleep = Span::of_reservation(40, 0, 2, 0.0, 8.0).unwrap();
        let vms = Span { lane: 1, cores: 14, layer: Layer::compute(0), ..asleep };
        let shares = Bands::of(40, 4, [asleep, vms]).shares(Subject::VMS, 0, 4.0);
        let first = Vec::from_iter(shares.iter().map(|(layer, shares)| (*layer, shares[0])));
        assert_eq!(first, [(Layer::compute(0), 0.5), (Layer::RESERVED, 0.5)]);
    }
}
