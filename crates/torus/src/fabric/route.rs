//! Where a header may go next.

use makespan_kernel::Stream;

use super::datapath::Datapath;
use crate::shape::{Port, Shape};
use crate::switching::{ESCAPE_CHANNELS, Ports, Routing, Switching};

/// A header's progress. The masks have a bit for each dimension.
#[derive(Clone, Copy, Debug)]
pub(super) struct Route {
    origin: u32,
    pub(super) at: u32,
    pub(super) destination: u32,
    /// The dimensions in which it has hops left.
    unfinished: u32,
    /// The dimensions in which it goes towards lower coordinates.
    downward: u32,
}

/// The lanes of one channel that a header could take.
#[derive(Clone, Copy)]
struct FreeLanes {
    port: Port,
    channel: u32,
    mask: u32,
}

/// A free lane that a header has chosen.
#[derive(Clone, Copy, Debug)]
pub(super) struct Choice {
    pub(super) port: Port,
    pub(super) channel: u32,
    pub(super) place: u32,
}

impl Route {
    /// The shorter way round each ring. A coin settles a tie, but a ring of 2 has only one cable.
    pub(super) fn new(shape: &Shape, origin: u32, destination: u32, stream: &mut Stream) -> Self {
        let mut route = Self { origin, at: origin, destination, unfinished: 0, downward: 0 };
        for (dimension, ring) in shape.rings().iter().enumerate() {
            let up =
                (ring.coordinate(destination) + ring.side - ring.coordinate(origin)) % ring.side;
            let tie = 2 * up == ring.side && ring.side > 2;
            let downward = if tie { stream.below(2) == 1 } else { 2 * up > ring.side };
            route.unfinished |= u32::from(up != 0) << dimension;
            route.downward |= u32::from(downward) << dimension;
        }
        route
    }

    /// Picks a lane for the header, or none if it is blocked. Then nothing is drawn either, so a
    /// blocked header need not try again until a lane of its router is freed.
    pub(super) fn choose(
        &self,
        shape: &Shape,
        switching: &Switching,
        datapath: &Datapath,
        at_source: bool,
        stream: &mut Stream,
    ) -> Option<Choice> {
        let free = |port, lanes: u32| {
            let channel = shape.channel(self.at, port);
            FreeLanes { port, channel, mask: lanes & !datapath.held_mask(channel) }
        };
        let all = (1 << switching.virtual_channels) - 1;
        if at_source && switching.ports == Ports::One {
            return pick([free(Port::Injection, all)].into_iter(), stream);
        }
        let Some(lowest) = bits(self.unfinished).next() else {
            return pick([free(Port::Ejection, all)].into_iter(), stream);
        };
        let in_order = match switching.routing {
            Routing::Duato => {
                let adaptive = all >> ESCAPE_CHANNELS << ESCAPE_CHANNELS;
                let offers =
                    bits(self.unfinished).map(|dimension| free(self.port(dimension), adaptive));
                if let Some(choice) = pick(offers, stream) {
                    return Some(choice);
                }
                if self.wraps(shape, lowest, self.at) { 0b01 } else { 0b10 }
            }
            Routing::DimensionOrder => {
                let lower = all >> (switching.virtual_channels / 2);
                if self.wraps(shape, lowest, self.origin) { lower } else { all ^ lower }
            }
        };
        pick([free(self.port(lowest), in_order)].into_iter(), stream)
    }

    /// Moves the header through `port`, and says whether that channel is its last.
    pub(super) fn cross(&mut self, shape: &Shape, port: Port, ports: Ports) -> bool {
        let Port::Link { dimension, downward } = port else {
            return port == Port::Ejection;
        };
        let ring = shape.rings()[dimension];
        self.at = ring.neighbour(self.at, downward);
        if ring.coordinate(self.at) == ring.coordinate(self.destination) {
            self.unfinished ^= 1 << dimension;
        }
        self.unfinished == 0 && ports == Ports::All
    }

    fn port(&self, dimension: u32) -> Port {
        Port::Link { dimension: dimension as usize, downward: self.is_downward(dimension) }
    }

    fn is_downward(&self, dimension: u32) -> bool {
        self.downward >> dimension & 1 == 1
    }

    /// Whether the path from `router` crosses the link between the two ends of a dimension.
    fn wraps(&self, shape: &Shape, dimension: u32, router: u32) -> bool {
        let ring = shape.rings()[dimension as usize];
        (ring.coordinate(self.destination) > ring.coordinate(router)) == self.is_downward(dimension)
    }
}

/// One of the free lanes, each with the same chance.
fn pick(offers: impl Iterator<Item = FreeLanes> + Clone, stream: &mut Stream) -> Option<Choice> {
    let count: u32 = offers.clone().map(|free| free.mask.count_ones()).sum();
    let index = if count > 1 { stream.below(count.into()) } else { 0 };
    offers
        .flat_map(|FreeLanes { port, channel, mask }| {
            bits(mask).map(move |place| Choice { port, channel, place })
        })
        .nth(index as usize)
}

/// The places of the set bits, from the lowest.
fn bits(mut mask: u32) -> impl Iterator<Item = u32> + Clone {
    std::iter::from_fn(move || {
        let place = (mask != 0).then(|| mask.trailing_zeros())?;
        mask &= mask - 1;
        Some(place)
    })
}
