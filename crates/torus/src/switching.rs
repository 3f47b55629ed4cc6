//! How the routers are built.

use crate::error::{ConfigError, check_range, refuse};

/// The virtual channels that Duato's routing keeps for escape: the first two.
pub(crate) const ESCAPE_CHANNELS: usize = 2;
const MAX_VIRTUAL_CHANNELS: usize = 16;
const MAX_DELAY: u64 = 1_000_000;
const MAX_BUFFER: u64 = 2 * MAX_DELAY;

/// How a header chooses its next channel. Both take shortest paths and are free of deadlock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Routing {
    /// Adaptive over all unfinished dimensions, with two dimension-order escape channels.
    #[default]
    Duato,
    /// Lowest dimension first, with half of the virtual channels for paths that wrap round.
    DimensionOrder,
}

/// How a node is joined to its router.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ports {
    /// It sends and receives on all channels at once.
    #[default]
    All,
    /// It has one injection and one ejection channel, and sends one message at a time.
    One,
}

/// The routers' settings. Each field is named after its scenario key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switching {
    /// Virtual channels per channel.
    pub virtual_channels: usize,
    /// How headers choose channels.
    pub routing: Routing,
    /// How nodes are joined to routers.
    pub ports: Ports,
    /// Flits that a virtual channel buffers. Full speed needs `hop_delay + credit_delay`.
    pub buffer: u64,
    /// Cycles from sending a flit until it may leave the next router.
    pub hop_delay: u64,
    /// Cycles from a flit leaving a buffer until the sender may fill its place.
    pub credit_delay: u64,
    /// Cycles that a node needs before it sends or passes on a broadcast.
    pub startup: u64,
}

impl Default for Switching {
    fn default() -> Self {
        Self {
            virtual_channels: 4,
            routing: Routing::default(),
            ports: Ports::default(),
            buffer: 2,
            hop_delay: 1,
            credit_delay: 1,
            startup: 0,
        }
    }
}

impl Switching {
    pub(crate) fn check(&self) -> Result<(), ConfigError> {
        const KEY: &str = "virtual_channels";
        let count = self.virtual_channels;
        match self.routing {
            Routing::Duato if count <= ESCAPE_CHANNELS => {
                refuse(KEY, format!("must be at least 3 for Duato's routing, not {count}"))
            }
            Routing::DimensionOrder if count % 2 == 1 => {
                refuse(KEY, format!("must be even for dimension-order routing, not {count}"))
            }
            _ => check_range(KEY, count, 2..=MAX_VIRTUAL_CHANNELS),
        }?;
        check_range("buffer", self.buffer, 1..=MAX_BUFFER)?;
        check_range("hop_delay", self.hop_delay, 1..=MAX_DELAY)?;
        check_range("credit_delay", self.credit_delay, 1..=MAX_DELAY)?;
        check_range("startup", self.startup, 0..=MAX_DELAY)
    }

    /// The latency of a message of one flit or more that is alone in the network.
    pub(crate) fn lone_latency(&self, hops: u64, flits: u64) -> u64 {
        let buffers = match self.ports {
            Ports::All => hops.saturating_sub(1),
            Ports::One => hops + 1,
        };
        // A buffer's worth of flits goes out for each round trip of a credit.
        let stall = (self.hop_delay + self.credit_delay).saturating_sub(self.buffer);
        let stalls = if buffers == 0 { 0 } else { (flits - 1) / self.buffer };
        buffers * self.hop_delay + flits + stalls * stall
    }
}
