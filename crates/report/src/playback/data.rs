//! A run as the page's script needs it, within the size allowed. `run.js` describes the fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Kept, Playback, columns, horizon_for, shortened};
use crate::axis::number;
use crate::draw::{Legend, Paint};
use crate::gantt::{Bands, IMPOSSIBLE, Layer, MOST_LANES_WITH_IDLE, idle_lanes_note, legend};
use crate::pack;

/// With more lanes than this, only those that have spans or begin or end a band are named.
const MOST_ALWAYS_NAMED: usize = 10_000;

/// What the caller knows about lanes and groups.
pub(crate) struct Names<'a> {
    pub lane_name: &'a dyn Fn(usize) -> String,
    pub lane_cores: &'a dyn Fn(usize) -> u32,
    pub group_name: &'a dyn Fn(usize) -> String,
}

impl Playback {
    /// The legend, and the data as JSON.
    pub(crate) fn data(&self, names: &Names) -> (Legend, String) {
        let capacities: Vec<u32> = (0..self.lanes).map(names.lane_cores).collect();
        let mut kept: Vec<&Kept> = self.kept.iter().collect();
        kept.sort_by(|a, b| a.span.lane.cmp(&b.span.lane).then_with(|| a.span.by_time(&b.span)));
        let mut layers: BTreeSet<Layer> = kept.iter().flat_map(|kept| kept.span.layers()).collect();
        let (mut horizon, mut overview) = (self.horizon, self.overview.clone());
        loop {
            let mut data = self.outline(&capacities);
            data["rows"] = self.rows(&kept, overview.as_ref(), &capacities, names);
            data["spans"] = columns::spans(&kept, self.times()[1], names.group_name);
            data["overview"] =
                overview.as_ref().map(|bands| overview_data(bands, horizon, &mut layers)).into();
            let json = data.to_string();
            if json.len() <= self.limits.bytes || kept.is_empty() {
                return (legend(self.subject, &layers, self.last_group, names.group_name), json);
            }
            overview.get_or_insert_with(|| self.overview_of_kept());
            let fitting = 0.9 * self.limits.bytes as f64 / json.len() as f64;
            horizon = horizon_for(kept.iter().copied(), (fitting * kept.len() as f64) as usize);
            kept.retain(|kept| kept.span.from < horizon);
        }
    }

    fn remarks_in_order(&self) -> Vec<&str> {
        let mut remarks = vec![""; self.remarks.len()];
        self.remarks.iter().for_each(|(text, &index)| remarks[index as usize] = text);
        remarks
    }

    fn times(&self) -> [f64; 2] {
        self.range.unwrap_or([0.0, 0.0])
    }

    /// What does not depend on the horizon.
    fn outline(&self, capacities: &[u32]) -> Value {
        let colour = |layer| match Layer(layer).paint() {
            Paint::Hatch => Value::Null,
            paint => paint.to_string().into(),
        };
        let text_colour = |layer| Layer(layer).paint().contrasting().to_string();
        let transfer = |layer| Layer(layer).transfer().0;
        json!({
            "subject": self.subject,
            "range": self.times(),
            "capacity": capacities.iter().map(|&cores| u64::from(cores)).sum::<u64>(),
            "colours": (0..Layer::COUNT).map(colour).collect::<Value>(),
            "textColours": (0..Layer::COUNT).map(text_colour).collect::<Value>(),
            "transferLayers": (0..Layer::COUNT).map(transfer).collect::<Value>(),
            "lostLayer": Layer::LOST.0,
            "outageLayer": Layer::OUTAGE.0,
            "reservedLayer": Layer::RESERVED.0,
            "preemptedLayer": Layer::PREEMPTED.0,
            "remarks": pack::texts(self.remarks_in_order()),
            "queue": self.queue.as_ref().map(|bins| columns::averages(bins, bins.means(0))),
            "neverStarted": self.never_started,
            "note": number::left_out(IMPOSSIBLE, self.invalid),
        })
    }

    /// The lanes that are shown.
    fn rows(
        &self,
        kept: &[&Kept],
        overview: Option<&Bands>,
        capacities: &[u32],
        names: &Names,
    ) -> Value {
        let mut span_counts = vec![0; self.lanes];
        kept.iter().for_each(|kept| span_counts[kept.span.lane] += 1);
        let shows_idle = overview.is_some() || self.lanes <= MOST_LANES_WITH_IDLE;
        let shown = || (0..self.lanes).filter(|&lane| shows_idle || span_counts[lane] > 0);
        let ends_a_band = |lane: usize| {
            let band = overview.map(|bands| bands.lanes_of(lane / bands.lanes_per_band));
            band.is_some_and(|band| lane == band.start || lane + 1 == band.end)
        };
        let name = |lane: usize| {
            if self.lanes <= MOST_ALWAYS_NAMED || span_counts[lane] > 0 || ends_a_band(lane) {
                shortened((names.lane_name)(lane))
            } else {
                String::new()
            }
        };
        json!({
            "names": pack::texts(shown().map(name)),
            "cores": pack::numbers(shown().map(|lane| capacities[lane].into())),
            "spanCounts": pack::numbers(shown().map(|lane| span_counts[lane])),
            "note": idle_lanes_note(shown().count(), self.lanes),
        })
    }
}

/// Also adds the layers that it holds to `layers`.
fn overview_data(bands: &Bands, horizon: f64, layers: &mut BTreeSet<Layer>) -> Value {
    let (mut tracks, mut values) = (Vec::new(), Vec::new());
    for band in 0..bands.count() {
        for (layer, cores) in bands.layers_of(band) {
            layers.insert(layer);
            tracks.push([band, layer.0]);
            values.extend(cores);
        }
    }
    json!({
        "horizon": horizon,
        "rowsPerBand": bands.lanes_per_band,
        "tracks": tracks,
        "averages": columns::averages(&bands.bins, values.into_iter()),
    })
}
