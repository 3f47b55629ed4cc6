//! A Gantt chart that takes any number of slices in bounded memory.

mod bands;
mod bins;
mod detail;
mod lane;
mod layer;

use crate::axis::Scale;
use crate::axis::ruler::{Ruler, Side};
use crate::{Axis, Panel};
use bands::Bands;
use layer::Layer;

const WIDTH: f64 = 780.0;
/// Up to this many slices and outages are drawn one by one.
const MOST_DETAILED: usize = 3000;
/// Later times are not plausible, and could overflow the sums.
const LATEST: f64 = 1e18;

/// One attempt at a task on one lane. Times are in seconds, from zero up.
#[derive(Clone, Copy, Debug)]
pub struct Slice {
    /// The host or other resource, counted from the top.
    pub lane: usize,
    /// The user. Groups 0 to 6 get a colour each, and the rest share grey.
    pub group: usize,
    /// The cores that it holds in this lane, which set its height.
    pub cores: u32,
    /// When it took its cores, and its input began to travel.
    pub assign: f64,
    /// When computing began, or NaN if it never did.
    pub start: f64,
    /// When computing ended, or NaN if it went on until `finish`.
    pub end: f64,
    /// When it gave up its cores.
    pub finish: f64,
    /// Whether the attempt was lost or killed.
    pub lost: bool,
}

/// A slice with its times in order, or an outage.
#[derive(Clone, Copy, Debug)]
struct Span {
    lane: usize,
    cores: u32,
    from: f64,
    /// Infinite for an outage that never ends.
    to: f64,
    /// What fills the span, apart from `core`.
    layer: Layer,
    /// The part that is spent computing.
    core: Option<(Layer, f64, f64)>,
}

impl Span {
    /// The stretches that make up the span, leaving out those of no length.
    fn parts(&self) -> impl Iterator<Item = (Layer, f64, f64)> {
        let (inner, start, end) = self.core.unwrap_or((self.layer, self.to, self.to));
        [(self.layer, self.from, start), (inner, start, end), (self.layer, end, self.to)]
            .into_iter()
            .filter(|(_, from, to)| from < to)
    }
}

/// Collects slices in any order. While they are few, each is drawn. Beyond that the chart shows
/// how busy bands of lanes are over time, and says so in the subtitle.
#[derive(Clone, Debug)]
pub struct Gantt {
    lanes: usize,
    /// All spans, until `bands` takes over.
    spans: Vec<Span>,
    bands: Option<Bands>,
    invalid: usize,
    last_group: usize,
}

impl Gantt {
    /// An empty chart with so many lanes.
    pub fn new(lanes: usize) -> Self {
        Self { lanes, spans: Vec::new(), bands: None, invalid: 0, last_group: 0 }
    }

    /// Adds a slice, in constant time. One with an unknown lane or impossible times is only counted.
    pub fn push(&mut self, slice: Slice) {
        let Slice { lane, group, cores, assign: from, finish: to, .. } = slice;
        if !(self.accepts(lane, from, to) && to <= LATEST) {
            self.invalid += 1;
            return;
        }
        // `min` turns NaN into `to`.
        let start = slice.start.min(to).max(from);
        let end = slice.end.min(to).max(start);
        let (layer, core) = if slice.lost {
            (Layer::LOST, None)
        } else {
            (Layer::transfer(group), Some((Layer::compute(group), start, end)))
        };
        self.last_group = self.last_group.max(group);
        self.add(Span { lane, cores, from, to, layer, core });
    }

    /// Shows a lane of so many cores as down. An infinite `to` lasts until the chart ends.
    pub fn outage(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        if self.accepts(lane, from, to) {
            let to = if to > LATEST { f64::INFINITY } else { to };
            self.add(Span { lane, cores, from, to, layer: Layer::OUTAGE, core: None });
        } else {
            self.invalid += 1;
        }
    }

    fn accepts(&self, lane: usize, from: f64, to: f64) -> bool {
        lane < self.lanes && (0.0..=LATEST).contains(&from) && from <= to
    }

    fn add(&mut self, span: Span) {
        if let Some(bands) = &mut self.bands {
            bands.add(&span);
            return;
        }
        self.spans.push(span);
        if self.spans.len() > MOST_DETAILED {
            self.bands = Some(Bands::of(self.lanes, &std::mem::take(&mut self.spans)));
        }
    }

    /// Draws the chart. Names are asked for only where they are shown, and `lane_cores`, a lane's
    /// capacity, at most once for each lane.
    pub fn panel(
        &self,
        lane_name: impl Fn(usize) -> String,
        lane_cores: impl Fn(usize) -> u32,
        group_name: impl Fn(usize) -> String,
    ) -> Panel {
        let aggregated = |bands: &Bands| bands.draw(&lane_name, &lane_cores);
        let (mut panel, layers) = match &self.bands {
            Some(bands) => aggregated(bands),
            None => detail::draw(self.lanes, &self.spans, &lane_name)
                .unwrap_or_else(|| aggregated(&Bands::of(self.lanes, &self.spans))),
        };
        panel.legend = layer::legend(&layers, self.last_group, &group_name);
        panel.note_left_out("tasks or outages with an impossible place or time", self.invalid);
        panel
    }
}

/// An empty chart with a time axis that holds `times`, and the scale of that axis.
fn blank_chart(height: f64, times: impl IntoIterator<Item = f64>) -> (Panel, Scale) {
    let mut panel = Panel::new(WIDTH, height);
    let scale = Scale::fit(&Axis::time("Time"), times);
    let ruler = Ruler::numeric(panel.frame, Side::Bottom, &scale);
    ruler.draw_grid(&mut panel.canvas);
    ruler.draw(&mut panel.canvas);
    (panel, scale)
}
