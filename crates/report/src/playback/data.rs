//! A run as the page's script needs it, within the size allowed. `run.js` describes the fields.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{Entry, Playback, columns, horizon_for, shortened};
use crate::axis::number;
use crate::draw::{Legend, Paint};
use crate::gantt::{Bands, IMPOSSIBLE, Layer, MOST_LANES_WITH_IDLE, idle_lanes_note, legend};
use crate::pack;

/// With more lanes than this, only those that have spans or begin or end a band are named.
const MOST_ALWAYS_NAMED: usize = 10_000;
/// Weights are given in these parts of a core.
const WEIGHT_PARTS: f64 = 1e6;

/// What the caller knows about lanes and groups.
pub(crate) struct Names<'a> {
    pub lane_name: &'a dyn Fn(usize) -> String,
    pub lane_cores: &'a dyn Fn(usize) -> u32,
    pub group_name: &'a dyn Fn(usize) -> String,
}

/// What the cores of the lanes are worth in cores of hosts.
#[derive(Clone, Debug)]
pub(crate) struct HostShares {
    /// For each lane. Empty if the lanes are the hosts.
    pub weights: Vec<f64>,
    pub host_cores: u64,
}

impl Playback {
    /// The legend, and the data as JSON.
    pub(crate) fn data(&self, names: &Names) -> (Legend, String) {
        let capacities: Vec<u32> = (0..self.lanes).map(names.lane_cores).collect();
        let mut kept = Vec::from_iter(&self.kept);
        // The sort is stable, which keeps the attempts of a task in their order.
        kept.sort_by(|Entry { span: a, .. }, Entry { span: b, .. }| {
            a.from.total_cmp(&b.from).then(a.to.total_cmp(&b.to))
        });
        let mut layers = BTreeSet::new();
        layers.extend(kept.iter().flat_map(|entry| entry.span.layers()));
        let (mut horizon, mut overview) = (self.horizon, self.overview.clone());
        loop {
            let mut data = self.outline();
            let (lanes, rows) = self.rows(&kept, overview.as_ref(), &capacities, names);
            data["rows"] = rows;
            data["use"] = self.use_of_cores(&lanes, &capacities, overview.is_some());
            data["entries"] = columns::entries(&kept, self.times()[1], names.group_name);
            data["spans"] = columns::spans(&kept, &lanes);
            data["overview"] =
                overview.as_ref().map(|bands| self.averages(bands, horizon, &mut layers)).into();
            let json = data.to_string();
            if json.len() <= self.limits.bytes || kept.is_empty() {
                return (legend(self.subject, &layers, self.last_group, names.group_name), json);
            }
            overview.get_or_insert_with(|| self.overview_of_kept());
            let fitting = 0.9 * self.limits.bytes as f64 / json.len() as f64;
            horizon = horizon_for(kept.iter().copied(), (fitting * kept.len() as f64) as usize);
            kept.retain(|entry| entry.span.from < horizon);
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
    fn outline(&self) -> Value {
        let colour = |layer| match Layer(layer).paint() {
            Paint::Hatch => Value::Null,
            paint => paint.to_string().into(),
        };
        let text_colour = |layer| Layer(layer).paint().contrasting().to_string();
        let transfer = |layer| Layer(layer).transfer().0;
        json!({
            "subject": self.subject,
            "range": self.times(),
            "origin": self.origin,
            "epoch": self.epoch,
            "colours": (0..Layer::COUNT).map(colour).collect::<Value>(),
            "textColours": (0..Layer::COUNT).map(text_colour).collect::<Value>(),
            "transferLayers": (0..Layer::COUNT).map(transfer).collect::<Value>(),
            "lostLayer": Layer::LOST.0,
            "outageLayer": Layer::OUTAGE.0,
            "reservedLayer": Layer::RESERVED.0,
            "preemptedLayer": Layer::PREEMPTED.0,
            "remarks": pack::texts(self.remarks_in_order()),
            "note": number::left_out(IMPOSSIBLE, self.invalid),
        })
    }

    /// What the curve of cores counts. Averages over bands cannot weigh their lanes.
    fn use_of_cores(&self, shown: &[usize], capacities: &[u32], is_averaged: bool) -> Value {
        let shares = self.host_shares.as_ref().filter(|it| it.weights.is_empty() || !is_averaged);
        let lane_cores = || capacities.iter().map(|&cores| u64::from(cores)).sum();
        let weights = shares.map(|it| &it.weights).filter(|weights| !weights.is_empty());
        let in_parts = |weight: f64| (weight * WEIGHT_PARTS).min(1e15).round() as i64;
        json!({
            "isUtilisation": shares.is_some(),
            "capacity": shares.map_or_else(lane_cores, |it| it.host_cores),
            "weights": weights.map(|all| pack::numbers(shown.iter().map(|&it| in_parts(all[it])))),
            "parts": WEIGHT_PARTS,
        })
    }

    /// The lanes that are shown, and their data.
    fn rows(
        &self,
        kept: &[&Entry],
        overview: Option<&Bands>,
        capacities: &[u32],
        names: &Names,
    ) -> (Vec<usize>, Value) {
        let mut is_used = vec![false; self.lanes];
        kept.iter().flat_map(|entry| entry.spans()).for_each(|span| is_used[span.lane] = true);
        let shows_idle = overview.is_some() || self.lanes <= MOST_LANES_WITH_IDLE;
        let shown = Vec::from_iter((0..self.lanes).filter(|&lane| shows_idle || is_used[lane]));
        let ends_a_band = |lane: usize| {
            let band = overview.map(|bands| bands.lanes_of(lane / bands.lanes_per_band));
            band.is_some_and(|band| lane == band.start || lane + 1 == band.end)
        };
        let name = |&lane: &usize| {
            if self.lanes <= MOST_ALWAYS_NAMED || is_used[lane] || ends_a_band(lane) {
                shortened((names.lane_name)(lane))
            } else {
                String::new()
            }
        };
        let data = json!({
            "names": pack::texts(shown.iter().map(name)),
            "cores": pack::numbers(shown.iter().map(|&lane| capacities[lane].into())),
            "lanes": pack::differences(shown.iter().map(|&lane| lane as i64)),
            "note": idle_lanes_note(shown.len(), self.lanes),
        });
        (shown, data)
    }

    /// What stands in for the entries from the `horizon` on. Also adds its layers to `layers`.
    fn averages(&self, bands: &Bands, horizon: f64, layers: &mut BTreeSet<Layer>) -> Value {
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
            "queue": self.queue.as_ref().map(|bins| columns::averages(bins, bins.means(0))),
            "neverStarted": self.never_started,
        })
    }
}
