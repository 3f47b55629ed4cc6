//! Something that can hold flows back: a contended link, or a limit on each flow alone.

use super::FlowId;
use super::clock::VirtualClock;
use super::crossing::{CrossingId, Watch};
use super::sum::CompensatedSum;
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
    pub(super) clock: VirtualClock,
    /// The crossings by its members that must hear of every change of rate.
    pub(super) watched: Vec<Watch>,
    /// Their other crossings, by the greatest rate that each allows.
    pub(super) ceilings: Heap<CrossingId>,

    /// The crossings of a link, fastest first. A limit lists all its own only during refills.
    pub(super) cross_traffic: Heap<CrossingId>,
    /// The flows of those crossings.
    pub(super) cross_flows: u32,
    /// The capacity less the load of the cross traffic.
    pub(super) spare: CompensatedSum,
    /// The crossing that was given a ceiling because it had this link to itself.
    pub(super) sole_crossing: Option<CrossingId>,

    /// Whether its members speed up, to a rate that the current sweep has yet to find.
    pub(super) rising: bool,
    /// The last sweep that fixed its rate.
    pub(super) settled_in: u64,
    /// Whether it is in the solver's list `stale`.
    pub(super) stale: bool,
    /// Whether it is in the solver's list `stale_finish`.
    pub(super) stale_finish: bool,
}

impl Resource {
    pub(super) fn limit(bandwidth: f64) -> Self {
        let mut limit = Self { capacity: bandwidth, ..Self::default() };
        limit.clock.set_rate(0.0, bandwidth);
        limit
    }

    pub(super) fn link(link: LinkId, capacity: f64) -> Self {
        let mut spare = CompensatedSum::default();
        spare.add(capacity);
        Self { link: Some(link), capacity, spare, ..Self::default() }
    }

    /// The most that it lets a member move at, as far as is known.
    pub(super) fn rate_bound(&self) -> f64 {
        if self.rising || self.members.is_empty() { f64::INFINITY } else { self.clock.rate() }
    }
}
