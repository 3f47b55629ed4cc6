//! The numbering of routers and of their channels.

use crate::error::{ConfigError, NetworkError, refuse};

pub(crate) const MAX_ROUTERS: usize = 1 << 24;

/// A torus without its sides of 1, so that a bit for each dimension fits in a `u32`.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    rings: Vec<Ring>,
    routers: u32,
}

/// One dimension.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Ring {
    pub(crate) side: u32,
    /// The difference between the numbers of neighbouring routers.
    pub(crate) stride: u32,
}

/// Which of a router's channels is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Port {
    Link { dimension: usize, downward: bool },
    Injection,
    Ejection,
}

impl Shape {
    pub(crate) fn new(sides: &[usize]) -> Result<Self, ConfigError> {
        let mut rings = Vec::new();
        let mut routers = 1_usize;
        for &side in sides.iter().filter(|&&side| side != 1) {
            rings.push(Ring { side: side as u32, stride: routers as u32 });
            routers = routers.saturating_mul(side);
            if !(1..=MAX_ROUTERS).contains(&routers) {
                return refuse("shape", format!("must have from 1 to {MAX_ROUTERS} routers"));
            }
        }
        Ok(Self { rings, routers: routers as u32 })
    }

    pub(crate) fn rings(&self) -> &[Ring] {
        &self.rings
    }

    pub(crate) fn routers(&self) -> u32 {
        self.routers
    }

    pub(crate) fn checked_router(&self, router: usize) -> Result<u32, NetworkError> {
        let routers = self.routers as usize;
        if router < routers {
            Ok(router as u32)
        } else {
            Err(NetworkError::NoSuchRouter { router, routers })
        }
    }

    pub(crate) fn diameter(&self) -> u64 {
        self.rings.iter().map(|ring| u64::from(ring.side / 2)).sum()
    }

    /// The mean number of hops from a router to the others.
    pub(crate) fn mean_distance(&self) -> f64 {
        let round_ring = |ring: &Ring| {
            f64::from(ring.side / 2) * f64::from(ring.side.div_ceil(2)) / f64::from(ring.side)
        };
        let routers = f64::from(self.routers);
        self.rings.iter().map(round_ring).sum::<f64>() * routers / (routers - 1.0)
    }

    /// The number of channels between routers.
    pub(crate) fn links(&self) -> usize {
        self.routers as usize * 2 * self.rings.len()
    }

    /// The number of channels, with those between nodes and routers.
    pub(crate) fn channels(&self) -> usize {
        self.routers as usize * self.ports() as usize
    }

    pub(crate) fn channel(&self, router: u32, port: Port) -> u32 {
        let offset = match port {
            Port::Link { dimension, downward } => 2 * dimension as u32 + u32::from(downward),
            Port::Injection => self.ports() - 2,
            Port::Ejection => self.ports() - 1,
        };
        router * self.ports() + offset
    }

    pub(crate) fn router_of(&self, channel: u32) -> u32 {
        channel / self.ports()
    }

    pub(crate) fn is_link(&self, channel: u32) -> bool {
        channel % self.ports() < self.ports() - 2
    }

    fn ports(&self) -> u32 {
        2 * self.rings.len() as u32 + 2
    }
}

impl Ring {
    pub(crate) fn coordinate(self, router: u32) -> u32 {
        router / self.stride % self.side
    }

    pub(crate) fn neighbour(self, router: u32, downward: bool) -> u32 {
        let from = self.coordinate(router);
        let to = (from + if downward { self.side - 1 } else { 1 }) % self.side;
        router - from * self.stride + to * self.stride
    }
}
