//! The analytical model of unicast and broadcast latency. The manual gives its equations.

mod broadcast;
mod contention;
mod geometry;
mod occupancy;

use self::contention::{ChannelState, Contention, dot};
use self::geometry::Geometry;
use crate::config::{Config, Settings, Traffic};
use crate::load::Latencies;
use crate::switching::{ESCAPE_CHANNELS, Ports, Routing};

/// The saturation rate is found to within this share of itself.
const SATURATION_PRECISION: f64 = 1e-4;
/// Below this share of capacity, contention is lost in rounding.
const NEGLIGIBLE_LOAD: f64 = 1e-100;

/// The settings lie outside the model's assumptions.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the analytical model does not apply: it assumes {}", .unmet.join(", "))]
pub struct Inapplicable {
    /// The assumptions that do not hold, each as a key and its value.
    pub unmet: Vec<&'static str>,
}

/// Mean latencies by queueing theory, for uniform traffic under Duato's routing.
#[derive(Clone, Debug)]
pub struct Model {
    geometry: Geometry,
    radix: usize,
    dimensions: usize,
    routers: f64,
    adaptive_lanes: usize,
    flits: f64,
    broadcast_share: f64,
    startup: f64,
    capacity: f64,
}

impl Model {
    /// The model of `config`, or the reasons why there is none.
    pub fn new(config: &Config) -> Result<Self, Inapplicable> {
        let settings @ &Settings { radix, dimensions, switching, .. } = config.settings();
        let assumptions = [
            (switching.routing == Routing::Duato, "`routing = \"duato\"`"),
            (switching.ports == Ports::All, "`ports = \"all\"`"),
            (switching.buffer == 2, "`buffer = 2`"),
            (switching.hop_delay == 1, "`hop_delay = 1`"),
            (switching.credit_delay == 1, "`credit_delay = 1`"),
            (settings.traffic == Traffic::Uniform, "`traffic = \"uniform\"`"),
            (!settings.self_traffic, "`self_traffic = false`"),
        ];
        let unmet: Vec<_> =
            assumptions.into_iter().filter_map(|(holds, text)| (!holds).then_some(text)).collect();
        if !unmet.is_empty() {
            return Err(Inapplicable { unmet });
        }
        Ok(Self {
            geometry: Geometry::new(radix, dimensions),
            radix,
            dimensions,
            routers: config.shape().routers().into(),
            adaptive_lanes: switching.virtual_channels - ESCAPE_CHANNELS,
            flits: settings.message_flits as f64,
            broadcast_share: settings.broadcast_share,
            startup: switching.startup as f64,
            capacity: config.capacity(),
        })
    }

    /// The ranges over which the model was checked against simulation, and which `config` leaves.
    pub fn unchecked(config: &Config) -> Vec<&'static str> {
        let settings @ Settings { switching, .. } = config.settings();
        let ranges = [
            ((4..=16).contains(&settings.radix), "`radix` from 4 to 16"),
            ((2..=3).contains(&settings.dimensions), "2 or 3 `dimensions`"),
            ((3..=5).contains(&switching.virtual_channels), "3 to 5 `virtual_channels`"),
            ((16..=64).contains(&settings.message_flits), "16 to 64 `message_flits`"),
            (settings.broadcast_share <= 0.05, "`broadcast_share` up to 0.05"),
            (switching.startup == 0, "`startup = 0`"),
        ];
        ranges.into_iter().filter_map(|(within, text)| (!within).then_some(text)).collect()
    }

    /// The mean latencies in cycles at `rate` messages per node per cycle. There are none beyond
    /// saturation, or for a negative rate.
    pub fn latencies(&self, rate: f64) -> Option<Latencies<f64>> {
        if !(0.0..self.capacity).contains(&rate) {
            return None;
        }
        let (unicast, broadcast) = if rate < NEGLIGIBLE_LOAD * self.capacity {
            let steps = (self.dimensions * (self.radix / 2)) as f64;
            (self.flits + self.geometry.mean_distance - 1.0, steps * (self.flits + self.startup))
        } else {
            let (contention, channel) = Contention::solve(self, rate)?;
            (self.unicast_latency(rate, &contention, &channel)?, broadcast::latency(self, &channel))
        };
        Some(Latencies {
            unicast: (self.broadcast_share < 1.0).then_some(unicast),
            broadcast: (self.broadcast_share > 0.0).then_some(broadcast),
        })
    }

    /// The highest rate for which the model has an answer.
    pub fn saturation(&self) -> f64 {
        let (mut stable, mut saturated) = (0.0_f64, self.capacity);
        while saturated - stable > SATURATION_PRECISION * saturated {
            let rate = stable.midpoint(saturated);
            if self.latencies(rate).is_some() {
                stable = rate;
            } else {
                saturated = rate;
            }
        }
        stable
    }

    /// Lu: the mean latency of a unicast, or none if the sources cannot keep up.
    fn unicast_latency(
        &self,
        rate: f64,
        contention: &Contention,
        channel: &ChannelState,
    ) -> Option<f64> {
        let transfer = |(hops, share): (f64, f64)| {
            share * self.flits
                / contention.speed_over(1.0 + (hops - 1.0) * contention.new_competitor_share)
        };
        let later_hops = self.geometry.mean_distance - 1.0;
        let service = dot(channel.waits.iter().copied(), &self.geometry.first_hops)
            + later_hops * contention.hop_wait
            + self.geometry.by_distance().map(transfer).sum::<f64>();

        let slots = self.adaptive_lanes + ESCAPE_CHANNELS;
        let load = (1.0 - self.broadcast_share) * rate * service;
        let spare = slots as f64 - load;
        if spare.is_nan() || spare <= 0.0 {
            return None;
        }
        let variation = (service - self.flits) / service;
        let queueing =
            erlang_c(slots, load) * service / spare * (1.0 + variation * variation) / 2.0;
        Some(queueing + service + later_hops)
    }
}

/// The chance that an arrival finds all `servers` busy, in an M/M/c queue with `load` erlangs.
fn erlang_c(servers: usize, load: f64) -> f64 {
    let loss = (1..=servers).fold(1.0, |loss, count| load * loss / (count as f64 + load * loss));
    loss / (1.0 - load / servers as f64 * (1.0 - loss))
}
