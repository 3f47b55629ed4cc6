//! The simulator, driven message by message.

use rustc_hash::FxHashMap;

use crate::error::{ConfigError, NetworkError, check_free_memory, refuse};
use crate::fabric::{Delivery, Fabric, LAST_CYCLE, MAX_BYTES, MessageSpec};
use crate::shape::Shape;
use crate::switching::Switching;
use crate::tree::Orientation;

/// A wormhole torus that carries the messages that it is given.
///
/// Idle cycles cost nothing. Nor does the middle of a long message, once the flits under way have
/// fallen into a repeating pattern; the result is the same as if every cycle had been simulated.
///
/// ```
/// use makespan_torus::{Network, Switching};
///
/// let mut network = Network::new(&[4, 3], Switching::default(), 1)?;
/// network.send(100, 0, 6, 1_000_000_000, 7)?;
/// assert_eq!(network.advance(5_000), None);
///
/// // Three hops: the header is two cycles on its way before the last channel starts.
/// let delivery = network.advance(u64::MAX).unwrap();
/// assert_eq!((delivery.token, delivery.cycle), (7, 1_000_000_102));
/// # Ok::<(), makespan_torus::NetworkError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Network {
    fabric: Fabric,
    /// The fabric's handle for each token under way.
    handles: FxHashMap<u32, u32>,
}

impl Network {
    /// An empty torus with `sides` routers along each dimension, 1 or more. `seed` settles the
    /// choices between equally good ways.
    pub fn new(sides: &[usize], switching: Switching, seed: u64) -> Result<Self, ConfigError> {
        let shape = Self::shape(sides, &switching)?;
        Ok(Self { fabric: Fabric::new(shape, switching, seed), handles: FxHashMap::default() })
    }

    /// Refuses what [`new`](Self::new) does or has no memory for, without building anything.
    pub fn check(sides: &[usize], switching: &Switching) -> Result<(), ConfigError> {
        let shape = Self::shape(sides, switching)?;
        check_free_memory("shape", Fabric::bytes(&shape, switching, 0, 0))
    }

    fn shape(sides: &[usize], switching: &Switching) -> Result<Shape, ConfigError> {
        switching.check()?;
        let shape = Shape::new(sides)?;
        if Fabric::bytes(&shape, switching, 0, 0) > MAX_BYTES {
            let routers = shape.routers();
            return refuse(
                "shape",
                format!("has {routers} routers, too many for wormhole switching"),
            );
        }
        Ok(shape)
    }

    /// Limits the computing that [`advance`](Self::advance) spends between two deliveries. The
    /// unit is one held lane simulated for one cycle, and skipped periods do not count.
    pub fn limit_effort(&mut self, lane_cycles: u64) {
        self.fabric.effort_limit = lane_cycles;
    }

    /// Whether it has reached that limit. It then moves no further.
    pub fn has_given_up(&self) -> bool {
        self.fabric.effort >= self.fabric.effort_limit
    }

    /// Sends a message that is born in `cycle`, or now if that has passed. It has at least its
    /// header flit. In all-port nodes, a message to its own source arrives as it is born.
    pub fn send(
        &mut self,
        cycle: u64,
        source: usize,
        destination: usize,
        flits: u64,
        token: u32,
    ) -> Result<(), NetworkError> {
        let spec = self.spec(cycle, source, flits, token)?;
        let destination = self.fabric.shape().checked_router(destination)?;
        self.handles.insert(token, self.fabric.unicast(spec, destination));
        Ok(())
    }

    /// As [`send`](Self::send), to all other routers along
    /// [`broadcast_tree`](crate::broadcast_tree). Each of them gives one delivery, so a torus of
    /// one router gives none.
    pub fn broadcast(
        &mut self,
        cycle: u64,
        source: usize,
        flits: u64,
        token: u32,
    ) -> Result<(), NetworkError> {
        let spec = self.spec(cycle, source, flits, token)?;
        if self.fabric.shape().routers() > 1 {
            self.handles.insert(token, self.fabric.broadcast(spec, Orientation::default()));
        }
        Ok(())
    }

    /// Gives up a message as of [`now`](Self::now), and says whether it was under way. Nothing more
    /// of it is reported, and its token is free. Its next flit becomes its tail, so that the flits
    /// already sent drain and release their channels.
    pub fn cancel(&mut self, token: u32) -> bool {
        let Some(handle) = self.handles.remove(&token) else {
            return false;
        };
        let unreported = &mut self.fabric.deliveries;
        let arrived = unreported.iter().any(|delivery| delivery.token == token && delivery.last);
        unreported.retain(|delivery| delivery.token != token);
        if !arrived {
            self.fabric.cancel(handle);
        }
        true
    }

    /// Whether a delivery is still to be reported.
    pub fn is_busy(&self) -> bool {
        !self.handles.is_empty()
    }

    /// Runs until the next delivery and returns it, or until cycle `until` and returns none.
    ///
    /// A delivery at `until` itself is returned. Deliveries of one cycle come one per call, and the
    /// clock stays at that cycle meanwhile. Unless the network is busy, the clock does not move.
    pub fn advance(&mut self, until: u64) -> Option<Delivery> {
        if !self.is_busy() {
            return None;
        }
        let delivery = self.fabric.advance(until)?;
        self.fabric.effort = 0;
        if delivery.last {
            self.handles.remove(&delivery.token);
        }
        Some(delivery)
    }

    /// The first cycle that has not been simulated.
    pub fn now(&self) -> u64 {
        self.fabric.now()
    }

    /// The cycles that were skipped as repeats of a period, and not simulated one by one.
    pub fn skipped_cycles(&self) -> u64 {
        self.fabric.skipped_cycles()
    }

    /// How often a flit has crossed a channel between routers, skipped periods included.
    pub fn flit_hops(&self) -> u64 {
        self.fabric.flit_hops()
    }

    fn spec(
        &self,
        cycle: u64,
        source: usize,
        flits: u64,
        token: u32,
    ) -> Result<MessageSpec, NetworkError> {
        let source = self.fabric.shape().checked_router(source)?;
        let (born, flits) = (cycle.max(self.now()), flits.max(1));
        if self.handles.contains_key(&token) {
            Err(NetworkError::TokenInUse(token))
        } else if born.saturating_add(flits) > LAST_CYCLE {
            Err(NetworkError::TooLate)
        } else {
            Ok(MessageSpec { born, source, flits, token })
        }
    }
}
