//! A Gantt chart that takes any number of slices in bounded memory.

mod bands;
mod cores;
mod detail;
mod lane;
mod layer;
mod span;
mod subject;

use crate::axis::ruler::{Ruler, Side};
use crate::axis::{Scale, number};
use crate::{Axis, Panel};
pub(crate) use bands::Bands;
pub(crate) use cores::Cores;
pub(crate) use layer::{Layer, legend};
pub(crate) use makespan_model::Bins;
pub(crate) use span::{Span, stretch};
pub(crate) use subject::Subject;

const WIDTH: f64 = 780.0;
/// Up to this many slices and outages are drawn one by one.
const MOST_DETAILED: usize = 3000;
/// With more lanes than this, idle ones are left out.
pub(crate) const MOST_LANES_WITH_IDLE: usize = 64;
const BINS: u64 = 512;
pub(crate) const IMPOSSIBLE: &str = "tasks or outages with an impossible place or time";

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
    /// Whether a policy stopped it.
    pub preempted: bool,
}

/// Collects slices in any order. While they are few, each is drawn. Beyond that the chart shows
/// how busy bands of lanes are over time, and says so in the subtitle.
#[derive(Clone, Debug)]
pub struct Gantt {
    subject: &'static Subject,
    /// The Unix time of time 0, if the run has dates.
    epoch: Option<f64>,
    lanes: usize,
    /// All spans, until `bands` takes over.
    spans: Vec<Span>,
    bands: Option<Bands>,
    invalid: usize,
    last_group: usize,
}

impl Gantt {
    /// So many groups, from 0, get a colour each.
    pub const COLOURS: usize = layer::OTHERS;

    /// An empty chart with so many lanes.
    pub fn new(lanes: usize) -> Self {
        Self {
            subject: Subject::TASKS,
            epoch: None,
            lanes,
            spans: Vec::new(),
            bands: None,
            invalid: 0,
            last_group: 0,
        }
    }

    pub(crate) fn of(self, subject: &'static Subject) -> Self {
        Self { subject, ..self }
    }

    pub(crate) fn dated(self, epoch: Option<f64>) -> Self {
        Self { epoch, ..self }
    }

    /// Adds a slice, in constant time. One with an unknown lane or impossible times is only
    /// counted.
    pub fn push(&mut self, slice: Slice) {
        self.last_group = self.last_group.max(slice.group);
        self.add(Span::of_slice(self.lanes, slice));
    }

    /// Shows a lane of so many cores as down. An infinite `to` lasts until the chart ends.
    pub fn outage(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        self.add(Span::of_outage(self.lanes, lane, cores, from, to));
    }

    /// Shows a lane as kept free, behind any tasks that run there.
    pub fn reservation(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        self.add(Span::of_reservation(self.lanes, lane, cores, from, to));
    }

    fn add(&mut self, span: Option<Span>) {
        let Some(span) = span else {
            self.invalid += 1;
            return;
        };
        if let Some(bands) = &mut self.bands {
            bands.add(&span);
            return;
        }
        self.spans.push(span);
        if self.spans.len() > MOST_DETAILED {
            self.bands = Some(Bands::of(self.lanes, BINS, std::mem::take(&mut self.spans)));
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
        let aggregated =
            |bands: &Bands| bands.draw(self.subject, self.epoch, &lane_name, &lane_cores);
        let (mut panel, layers) = match &self.bands {
            Some(bands) => aggregated(bands),
            None => {
                detail::draw(self.lanes, &self.spans, self.epoch, &lane_name).unwrap_or_else(|| {
                    aggregated(&Bands::of(self.lanes, BINS, self.spans.iter().copied()))
                })
            }
        };
        panel.legend = legend(self.subject, &layers, self.last_group, &group_name);
        panel.note_left_out(IMPOSSIBLE, self.invalid);
        panel
    }
}

pub(crate) fn idle_lanes_note(shown: usize, lanes: usize) -> Option<String> {
    let [used, all] = [shown, lanes].map(number::count);
    (shown < lanes).then(|| format!("Only rows in use are shown: {used} of {all}."))
}

/// An empty chart with a time axis that holds `times`, and the scale of that axis.
fn blank_chart(
    height: f64,
    epoch: Option<f64>,
    times: impl IntoIterator<Item = f64>,
) -> (Panel, Scale) {
    let mut panel = Panel::new(WIDTH, height);
    let scale = Scale::fit(&Axis::clock(epoch), times);
    let ruler = Ruler::numeric(panel.frame, Side::Bottom, &scale);
    ruler.draw_grid(&mut panel.canvas);
    ruler.draw(&mut panel.canvas);
    (panel, scale)
}
