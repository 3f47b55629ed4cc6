//! The settings of a latency study, and their checks.

use crate::error::{ConfigError, check_free_memory, check_range, refuse};
use crate::fabric::{Fabric, MAX_BYTES};
use crate::shape::{MAX_ROUTERS, Shape};
use crate::switching::{Ports, Switching};

const MAX_RADIX: usize = 1024;
const MAX_DIMENSIONS: usize = 10;
const MAX_MESSAGE_FLITS: u64 = 1_000_000;
const MAX_RATES: usize = 1000;
const MIN_CYCLES: u64 = 100;
/// Routers times cycles in one point: hours of work under load.
const MAX_ROUTER_CYCLES: u64 = 100_000_000_000;
/// The default window is this many times `message_flits`, divided by the number of routers:
/// 100,000 cycles on 8×8 with 32 flits.
const DEFAULT_WINDOW_SCALE: u64 = 200_000;

/// Where unicasts go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Traffic {
    /// To any other node, with equal chances.
    #[default]
    Uniform,
    /// To node 0 with probability `hotspot_share`, and otherwise as in `Uniform`.
    Hotspot,
    /// To the node with the same coordinates in reverse order.
    Transpose,
}

/// What the user asks for. Each field is named after its scenario key.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Routers along each dimension.
    pub radix: usize,
    /// The number of dimensions.
    pub dimensions: usize,
    /// How the routers are built.
    pub switching: Switching,
    /// The length of every message.
    pub message_flits: u64,
    /// The share of messages that are broadcasts.
    pub broadcast_share: f64,
    /// Where unicasts go.
    pub traffic: Traffic,
    /// The share of unicasts that hotspot traffic directs at node 0.
    pub hotspot_share: f64,
    /// Whether a one-port node may be the destination of its own unicasts.
    pub self_traffic: bool,
    /// Messages per node per cycle, one for each point. By default, loads up to saturation.
    pub rates: Option<Vec<f64>>,
    /// The cycles measured at each point. By default, fewer for a larger torus.
    pub cycles: Option<u64>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            radix: 8,
            dimensions: 2,
            switching: Switching::default(),
            message_flits: 32,
            broadcast_share: 0.01,
            traffic: Traffic::default(),
            hotspot_share: 0.1,
            self_traffic: false,
            rates: None,
            cycles: None,
        }
    }
}

/// Settings that have been checked.
#[derive(Clone, Debug)]
pub struct Config {
    settings: Settings,
    shape: Shape,
}

impl Config {
    /// Checks `settings`, and names the first key that is wrong.
    pub fn new(settings: Settings) -> Result<Self, ConfigError> {
        let config = Self::for_model(settings)?;
        config.check_cost().map(|()| config)
    }

    /// As [`new`](Self::new), but not to be simulated before [`check_cost`](Self::check_cost).
    pub fn for_model(settings: Settings) -> Result<Self, ConfigError> {
        let Settings { radix, dimensions, .. } = settings;
        check_range("radix", radix, 3..=MAX_RADIX)?;
        check_range("dimensions", dimensions, 1..=MAX_DIMENSIONS)?;
        settings.switching.check()?;
        check_traffic(&settings)?;
        let shape = Shape::new(&vec![radix; dimensions]).or_else(|_| {
            let size = format!("{radix} in {dimensions} `dimensions`");
            refuse("radix", format!("{size} gives more than {MAX_ROUTERS} routers"))
        })?;
        let config = Self { settings, shape };
        config.check_rates()?;
        Ok(config)
    }

    /// Refuses a simulation that would take too much memory or time.
    pub fn check_cost(&self) -> Result<(), ConfigError> {
        self.check_memory()?;
        self.check_length()
    }

    /// The settings as they were given.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The cycles measured at each point.
    pub fn cycles(&self) -> u64 {
        self.settings.cycles.unwrap_or_else(|| self.default_cycles())
    }

    /// The cycles simulated before measuring starts.
    pub fn warm_up(&self) -> u64 {
        self.warm_up_for(self.cycles())
    }

    /// The rate at which uniform traffic would keep every channel busy. Saturation comes earlier.
    pub fn capacity(&self) -> f64 {
        let (routers, share) = (f64::from(self.shape.routers()), self.settings.broadcast_share);
        let hops = (1.0 - share) * self.shape.mean_distance() + share * (routers - 1.0);
        self.shape.links() as f64 / (routers * hops * self.settings.message_flits as f64)
    }

    pub(crate) fn shape(&self) -> &Shape {
        &self.shape
    }

    pub(crate) fn default_cycles(&self) -> u64 {
        let exposure = DEFAULT_WINDOW_SCALE * self.settings.message_flits;
        (exposure / u64::from(self.shape.routers())).max(2 * self.warm_up_for(0)).max(MIN_CYCLES)
    }

    pub(crate) fn warm_up_for(&self, cycles: u64) -> u64 {
        let farthest = self.lone_unicast(self.shape.diameter());
        (cycles / 10).max(10 * farthest).max(2 * self.longest_lone_latency())
    }

    /// The latency of a unicast that is alone in the network.
    pub(crate) fn lone_unicast(&self, hops: u64) -> u64 {
        self.settings.switching.lone_latency(hops, self.settings.message_flits)
    }

    /// The latency of a lone broadcast: exact if buffers are large enough for full speed.
    pub(crate) fn lone_broadcast(&self) -> u64 {
        let Settings { radix, dimensions, switching, message_flits, .. } = self.settings;
        // In an odd ring the second arm is as long as the first, and a single port makes it wait.
        let waits = if switching.ports == Ports::One { dimensions * (radix % 2) } else { 0 };
        self.shape.diameter() * (self.lone_unicast(1) + switching.startup)
            + waits as u64 * message_flits
    }

    pub(crate) fn longest_lone_latency(&self) -> u64 {
        let broadcast = if self.settings.broadcast_share > 0.0 { self.lone_broadcast() } else { 0 };
        broadcast.max(self.lone_unicast(self.shape.diameter()))
    }

    /// More worms than a network that keeps up ever holds: one in every lane, the copies that full
    /// channels deliver during a start-up, and long queues at all nodes.
    pub(crate) fn backlog_limit(&self) -> u64 {
        let Settings { switching, message_flits, .. } = self.settings;
        let per_link = switching.virtual_channels as u64 + switching.startup / message_flits;
        self.shape.links() as u64 * per_link + 16 * u64::from(self.shape.routers()) + 1024
    }

    /// About the most memory that one point needs.
    pub(crate) fn bytes(&self) -> u64 {
        let switching = &self.settings.switching;
        let buffered = switching.virtual_channels as u64 * switching.buffer;
        let signals = buffered.min(switching.hop_delay + switching.credit_delay);
        Fabric::bytes(&self.shape, switching, signals, self.backlog_limit())
    }

    fn check_memory(&self) -> Result<(), ConfigError> {
        if self.bytes() <= MAX_BYTES {
            return check_free_memory("radix", self.bytes());
        }
        let fits_with = |change: fn(&mut Switching)| {
            let mut config = self.clone();
            change(&mut config.settings.switching);
            config.bytes() <= MAX_BYTES
        };
        let key = if fits_with(|switching| switching.startup = 0) {
            "startup"
        } else if fits_with(|switching| switching.buffer = 1) {
            "buffer"
        } else {
            "radix"
        };
        let (routers, needed) = (self.shape.routers(), self.bytes().div_ceil(1 << 30));
        let need = format!("{routers} routers could need {needed} GiB");
        refuse(key, format!("is too large: {need}, and the limit is {} GiB", MAX_BYTES >> 30))
    }

    fn check_length(&self) -> Result<(), ConfigError> {
        let most = MAX_ROUTER_CYCLES / u64::from(self.shape.routers());
        if self.default_cycles() > most {
            let latency = self.longest_lone_latency();
            let keys = "lower it, `radix`, `startup` or the delays";
            let problem = format!("a lone message takes {latency} cycles; {keys}");
            return refuse("message_flits", format!("makes the simulation too long: {problem}"));
        }
        check_range("cycles", self.cycles(), MIN_CYCLES..=most)
    }

    fn check_rates(&self) -> Result<(), ConfigError> {
        let Some(rates) = &self.settings.rates else {
            return Ok(());
        };
        if !(1..=MAX_RATES).contains(&rates.len()) {
            return refuse(
                "rates",
                format!("must list 1 to {MAX_RATES} rates, not {}", rates.len()),
            );
        }
        rates.iter().try_for_each(|&rate| self.check_rate(rate))
    }

    pub(crate) fn check_rate(&self, rate: f64) -> Result<(), ConfigError> {
        let most = self.capacity().ceil();
        if rate > 0.0 && rate <= most {
            return Ok(());
        }
        let range = format!("above 0 and at most {most}, in messages per node per cycle");
        refuse("rates", format!("must be {range}, not {rate:?}"))
    }
}

fn check_traffic(settings: &Settings) -> Result<(), ConfigError> {
    check_range("message_flits", settings.message_flits, 1..=MAX_MESSAGE_FLITS)?;
    check_range("broadcast_share", settings.broadcast_share, 0.0..=1.0)?;
    check_range("hotspot_share", settings.hotspot_share, 0.0..=1.0)?;
    if settings.traffic == Traffic::Transpose && settings.dimensions == 1 {
        return refuse("traffic", "cannot be \"transpose\" in one dimension: no node would send");
    }
    if settings.self_traffic && settings.switching.ports == Ports::All {
        return refuse(
            "self_traffic",
            "needs `ports = \"one\"`: otherwise it would use no channel",
        );
    }
    Ok(())
}
