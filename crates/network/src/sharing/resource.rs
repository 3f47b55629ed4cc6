//! Something that can hold flows back: a contended link, or a limit on each flow alone.

use super::FlowId;
use super::clock::Clock;
use super::crossing::CrossingId;
use super::sum::Sum;
use crate::collections::{Heap, id, slab_index};
use crate::link::LinkId;

id!(pub(super) ResourceId);
slab_index!(ResourceId => Resource);

#[derive(Clone, Debug, Default)]
pub(super) struct Resource {
    /// `None` for a limit.
    pub(super) link: Option<LinkId>,
    pub(super) capacity: f64,

    /// The flows whose bottleneck it is, by the reading of `clock` at which they finish.
    pub(super) members: Heap<FlowId>,
    pub(super) clock: Clock,
    /// The crossings by its members that must hear of every change of rate.
    pub(super) watched: Vec<CrossingId>,
    /// Their other crossings, by the greatest rate that each allows.
    pub(super) ceilings: Heap<CrossingId>,

    /// The crossings of this link, by minus the booked rate. A limit does not list its own.
    pub(super) guests: Heap<CrossingId>,
    /// The capacity less the guests' finite bookings.
    pub(super) spare: Sum,
    /// The guest that was given a ceiling, when it was alone on this link.
    pub(super) trusted: Option<CrossingId>,

    /// Whether its members speed up, to a rate that the current sweep has yet to find.
    pub(super) rising: bool,
    /// The last sweep that fixed its rate.
    pub(super) settled_in: u64,
    pub(super) stale: bool,
    pub(super) untimed: bool,
}

impl Resource {
    pub(super) fn limit(bandwidth: f64) -> Self {
        let mut limit = Self { capacity: bandwidth, ..Self::default() };
        limit.clock.set_rate(0.0, bandwidth);
        limit
    }

    pub(super) fn link(link: LinkId, capacity: f64) -> Self {
        let mut spare = Sum::default();
        spare.add(capacity);
        Self { link: Some(link), capacity, spare, ..Self::default() }
    }

    /// The most that it lets a member move at, as far as is known.
    pub(super) fn rate_bound(&self) -> f64 {
        if self.rising || self.members.is_empty() { f64::INFINITY } else { self.clock.rate() }
    }
}
