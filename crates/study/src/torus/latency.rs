//! What is known of each kind of message at one load.

use makespan_torus::{Config, Latencies, Point};

/// A kind of message in a torus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    /// To one node.
    Unicast,
    /// To all nodes.
    Broadcast,
}

/// The mean latency of one kind of message at one load, in cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Latency {
    /// By the model, unless that does not apply or is saturated.
    pub model: Option<f64>,
    /// By simulation, unless there was none or it is saturated.
    pub simulated: Option<f64>,
    /// The 95% interval of the simulated one.
    pub interval: Option<(f64, f64)>,
    /// The model's over the simulated one, minus 1.
    pub error: Option<f64>,
}

impl MessageKind {
    /// Both kinds.
    pub const ALL: [Self; 2] = [Self::Unicast, Self::Broadcast];

    /// The kinds that the traffic holds.
    pub fn sent_in(config: &Config) -> impl Iterator<Item = Self> {
        let share = config.settings().broadcast_share;
        Self::ALL.into_iter().filter(move |kind| match kind {
            Self::Unicast => share < 1.0,
            Self::Broadcast => share > 0.0,
        })
    }

    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unicast => "unicast",
            Self::Broadcast => "broadcast",
        }
    }

    /// Its part of `latencies`.
    pub fn of<T>(self, latencies: Option<Latencies<T>>) -> Option<T> {
        match self {
            Self::Unicast => latencies?.unicast,
            Self::Broadcast => latencies?.broadcast,
        }
    }

    /// Its latency at one load.
    pub fn at(self, point: &Point) -> Latency {
        let estimate = self.of(point.simulated.and_then(|simulated| simulated.latencies));
        let interval = estimate.and_then(|estimate| estimate.interval);
        Latency {
            model: self.of(point.model),
            simulated: estimate.map(|estimate| estimate.mean),
            interval: interval.map(|interval| (interval.low, interval.high)),
            error: self.of(Some(point.model_error())),
        }
    }
}

impl Latency {
    /// The keys of its values in JSON and CSV.
    pub const KEYS: [&str; 5] = ["model", "simulated", "low", "high", "error"];

    /// In the order of [`KEYS`](Self::KEYS).
    pub fn values(&self) -> [Option<f64>; 5] {
        let (low, high) = self.interval.unzip();
        [self.model, self.simulated, low, high, self.error]
    }
}
