//! Random traffic. The nodes' Poisson processes are drawn as one, so idle nodes cost nothing.

use makespan_kernel::Stream;

use crate::config::{Config, Traffic};
use crate::fabric::{Fabric, MessageSpec};
use crate::tree::Orientation;

/// The tokens that tell deliveries apart.
pub(super) const UNICAST: u32 = 0;
pub(super) const BROADCAST: u32 = 1;
const HOTSPOT: u32 = 0;

pub(super) struct Arrivals<'a> {
    config: &'a Config,
    stream: Stream,
    /// Messages per cycle in the whole network.
    total_rate: f64,
    next: f64,
}

impl<'a> Arrivals<'a> {
    pub(super) fn new(config: &'a Config, rate: f64, seed: u64) -> Self {
        let total_rate = rate * f64::from(config.shape().routers());
        let stream = Stream::new(seed, "torus traffic");
        let mut arrivals = Self { config, stream, total_rate, next: 0.0 };
        arrivals.draw_gap();
        arrivals
    }

    /// The cycle in which the next message is born.
    pub(super) fn next_cycle(&self) -> u64 {
        self.next as u64
    }

    /// Hands the next message to `fabric`. There is none if its pattern leaves the source silent.
    pub(super) fn inject(&mut self, fabric: &mut Fabric) -> bool {
        let (settings, shape) = (self.config.settings(), self.config.shape());
        let (born, flits) = (self.next_cycle(), settings.message_flits);
        self.draw_gap();
        let source = self.stream.below(shape.routers().into()) as u32;
        if self.stream.uniform() < settings.broadcast_share {
            let orientation = Orientation::draw(shape, &mut self.stream);
            fabric.broadcast(MessageSpec { born, source, flits, token: BROADCAST }, orientation);
            return true;
        }
        let destination = self.destination(source);
        let sends = destination != source || settings.self_traffic;
        if sends {
            fabric.unicast(MessageSpec { born, source, flits, token: UNICAST }, destination);
        }
        sends
    }

    fn draw_gap(&mut self) {
        self.next -= libm::log(self.stream.uniform()) / self.total_rate;
    }

    fn destination(&mut self, source: u32) -> u32 {
        let (settings, shape) = (self.config.settings(), self.config.shape());
        let routers = u64::from(shape.routers());
        match settings.traffic {
            Traffic::Transpose => {
                let pairs = shape.rings().iter().zip(shape.rings().iter().rev());
                pairs.map(|(from, to)| from.coordinate(source) * to.stride).sum()
            }
            Traffic::Hotspot
                if source != HOTSPOT && self.stream.uniform() < settings.hotspot_share =>
            {
                HOTSPOT
            }
            _ if settings.self_traffic => self.stream.below(routers) as u32,
            _ => {
                let other = self.stream.below(routers - 1) as u32;
                other + u32::from(other >= source)
            }
        }
    }
}
