//! The keys of a study of latency in a wormhole torus. The torus itself checks their ranges.

use makespan_torus::{Ports, Routing, Settings, Switching, Traffic};

use super::FORMAT;
use crate::field::{At, List};
use crate::quantities::{Amount, Share, Unsigned};
use crate::scalars::{Flag, Whole, Word, words};
use crate::table::table;

table! { "a study of a torus" TorusFileKeys {
    /// The version of the scenario format.
    format: At<Whole<1, FORMAT>> = FORMAT as i64,
    /// The seed of every random stream.
    seed: At<Whole<0>> = 1,
    /// The torus and its load.
    torus: TorusKeys,
}}

words!("routing" Routing { "duato" => Duato, "dimension-order" => DimensionOrder });
words!("kind of node" Ports { "all" => All, "one" => One });
words!("traffic" Traffic { "uniform" => Uniform, "hotspot" => Hotspot, "transpose" => Transpose });

table! { "[torus]" TorusKeys {
    /// Routers along each dimension, from 3 to 1024.
    radix: At<Whole<1>> = Settings::default().radix as i64,
    /// The number of dimensions, up to 10.
    dimensions: At<Whole<1>> = Settings::default().dimensions as i64,
    /// Lanes per channel, up to 16: at least 3 for `duato`, and even for `dimension-order`.
    virtual_channels: At<Whole<1>> = Switching::default().virtual_channels as i64,
    /// How a header chooses its next channel.
    routing: At<Routing> = Routing::default().word(),
    /// Whether a node uses all its channels at once, or sends one message at a time.
    ports: At<Ports> = Ports::default().word(),
    /// Flits buffered per lane. Full speed needs `hop_delay` + `credit_delay`.
    buffer: At<Whole<1>> = Switching::default().buffer as i64,
    /// Cycles from sending a flit until it may leave the next router.
    hop_delay: At<Whole<1>> = Switching::default().hop_delay as i64,
    /// Cycles from a flit leaving a buffer until its place may be filled.
    credit_delay: At<Whole<1>> = Switching::default().credit_delay as i64,
    /// Cycles before a node sends or passes on a broadcast.
    startup: At<Whole<0>> = Switching::default().startup as i64,
    /// The length of every message.
    message_flits: At<Whole<1>> = Settings::default().message_flits as i64,
    /// The share of messages that are broadcasts.
    broadcast_share: Amount<Share> = Settings::default().broadcast_share,
    /// Where unicasts go.
    traffic: At<Traffic> = Traffic::default().word(),
    /// The share of unicasts that `hotspot` traffic directs at node 0; by default 0.1.
    hotspot_share: Option<Amount<Share>>,
    /// Whether a one-port node may draw itself as destination.
    self_traffic: At<Flag> = Settings::default().self_traffic,
    /// Messages per node per cycle, one for each point; by default 10% to 95% of saturation.
    rates: Option<List<Amount<Unsigned>>>,
    /// The cycles measured at each point; by default fewer for a larger torus.
    cycles: Option<At<Whole<1>>>,
}}
