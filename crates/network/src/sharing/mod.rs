//! Exact max-min fair sharing, updated incrementally: the cost follows what changes.
//!
//! A *resource* is something that can hold flows back. It is either a link that several flows use,
//! or a *limit*: the least bandwidth of a route, which binds each flow alone. A limit stands for
//! fatpipes and for links with a single flow, so those need no state.
//!
//! Every moving flow has one *bottleneck* resource, and is *cross traffic* on its other resources.
//! The *members* of a resource are the flows whose bottleneck it is. They all move at one rate, so
//! one virtual clock measures their progress, and a change of rate touches none of them. Rates are
//! max-min fair when no link is overloaded, and every link with members is full and has no cross
//! traffic faster than they are.
//!
//! `crossing` keeps track of the cross traffic, and `filling` restores fairness after a change.
//! Where changes reach most of the network, `refill` does that instead, and `choice` says when.

mod choice;
mod clock;
mod crossing;
mod filling;
mod refill;
mod resource;
mod sum;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use slab::Slab;

use crate::collections::{Id, IndexedHeap, Positions, entry, id, slab_index};
use crate::link::LinkId;
use choice::Choice;
pub use choice::Method;
use crossing::{Crossing, CrossingId};
use refill::Refill;
use resource::{Resource, ResourceId};

id! {
    /// A flow under way. Once the flow is done or cancelled, its id may be given to another.
    pub FlowId
}
id!(HopId);
slab_index!(FlowId => Flow);
slab_index!(HopId => Hop);

#[derive(Clone, Debug)]
struct Flow {
    bytes: f64,
    token: u32,
    /// The head of its list of hops: first its limit, unless that is infinite, then its links.
    first_hop: Option<HopId>,
    /// Its bottleneck, while it moves.
    bottleneck: Option<ResourceId>,
}

/// One flow on one link, or under its limit.
#[derive(Clone, Copy, Debug)]
struct Hop {
    flow: FlowId,
    link: Option<LinkId>,
    resource: Option<ResourceId>,
    /// The same flow's next hop.
    next_on_route: Option<HopId>,
    crossing: Option<CrossingId>,
    /// The neighbours in the list of that crossing.
    previous: Option<HopId>,
    next: Option<HopId>,
}

/// Which flows use a link. It becomes a resource only once a second flow comes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Occupancy {
    #[default]
    Idle,
    Alone(HopId),
    Shared(ResourceId),
}

/// How often the solver has taken each of its shortcuts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortcuts {
    /// A flow found a link idle, so the link needed no state.
    pub idle_links: u64,
    /// A link with a single crossing was left out of a sweep.
    pub sole_crossings: u64,
    /// A resource was already queued early enough, so its share was not worked out again.
    pub already_queued: u64,
    /// A resource turned out as fair as before, so the change went no further.
    pub still_fair: u64,
    /// All rates were found from nothing, since that was cheaper than following the change.
    pub refills: u64,
}

/// The rates and finish times of all flows.
#[derive(Clone, Debug, Default)]
pub(crate) struct MaxMinSolver {
    now: f64,
    flows: Slab<Flow>,
    hops: Slab<Hop>,
    resources: Slab<Resource>,
    crossings: Slab<Crossing>,

    /// Indexed by link.
    occupancy: Vec<Occupancy>,
    /// The limit resource for each bandwidth, keyed by its bits.
    limits: FxHashMap<u64, ResourceId>,
    /// Keyed by the bottleneck and the resource crossed.
    crossing_ids: FxHashMap<(ResourceId, ResourceId), CrossingId>,
    member_positions: Positions,
    cross_traffic_positions: Positions,
    ceiling_positions: Positions,

    /// The resources with members, by the time at which the first of them finishes.
    finishes: IndexedHeap<ResourceId>,
    /// The resources whose entry in `finishes` is out of date.
    stale_finish: Vec<ResourceId>,
    /// The resources whose fair shares may have changed.
    stale: VecDeque<ResourceId>,
    /// The resources that the current sweep must visit, by rate.
    sweep_queue: IndexedHeap<ResourceId>,
    sweeps: u64,
    /// The crossings that the last call of `fair_share` found too fast.
    too_fast: Vec<CrossingId>,
    refill: Refill,
    choice: Choice,
    pub(crate) shortcuts: Shortcuts,
}

impl MaxMinSolver {
    pub(crate) fn now(&self) -> f64 {
        self.now
    }

    pub(crate) fn set_method(&mut self, method: Method) {
        self.choice.method = method;
    }

    /// Lets time pass, but never backwards, and returns the present.
    pub(crate) fn move_to(&mut self, now: f64) -> f64 {
        if now > self.now {
            self.solve();
            self.now = now;
        }
        self.now
    }

    pub(crate) fn token(&self, flow: FlowId) -> u32 {
        self.flows[flow].token
    }

    /// Records a flow that does not move yet. `limit` is the least bandwidth on its route.
    pub(crate) fn register(
        &mut self,
        route: &[LinkId],
        limit: f64,
        bytes: f64,
        token: u32,
    ) -> FlowId {
        let flow = FlowId::new(self.flows.vacant_key());
        let limit = limit.is_finite().then(|| {
            let new = || ResourceId::new(self.resources.insert(Resource::limit(limit)));
            *self.limits.entry(limit.to_bits()).or_insert_with(new)
        });
        let links = route.iter().rev().map(|&link| (Some(link), None));
        let mut first_hop = None;
        for (link, resource) in links.chain(limit.map(|limit| (None, Some(limit)))) {
            let hop = Hop {
                flow,
                link,
                resource,
                next_on_route: first_hop,
                crossing: None,
                previous: None,
                next: None,
            };
            first_hop = Some(HopId::new(self.hops.insert(hop)));
        }
        self.flows.insert(Flow { bytes, token, first_hop, bottleneck: None });
        flow
    }

    /// Sets a flow moving, or returns `false` if its bytes take no time.
    pub(crate) fn begin(&mut self, flow: FlowId, capacity: impl Fn(LinkId) -> f64) -> bool {
        let bytes = self.flows[flow].bytes;
        let mut cursor = self.flows[flow].first_hop;
        let limit = self.next_hop(&mut cursor).and_then(|(_, hop)| hop.resource);
        let Some(mut bottleneck) = limit.filter(|_| bytes > 0.0) else {
            return false;
        };
        while let Some((id, hop)) = self.next_hop(&mut cursor) {
            let shared = hop.link.and_then(|link| self.occupy(link, id, &capacity));
            self.hops[id].resource = shared;
            // The sweep corrects a wrong guess, but the slowest resource is usually right.
            if let Some(shared) = shared
                && self.resources[shared].rate_bound() < self.resources[bottleneck].clock.rate()
            {
                bottleneck = shared;
            }
        }
        self.join(flow, bottleneck, bytes);
        true
    }

    /// Takes a flow off its links, or returns `false` if it was not moving.
    pub(crate) fn stop(&mut self, flow: FlowId) -> bool {
        if self.leave(flow).is_none() {
            return false;
        }
        let mut cursor = self.flows[flow].first_hop;
        while let Some((id, hop)) = self.next_hop(&mut cursor) {
            if let Some(link) = hop.link
                && self.occupancy[link.index()] == Occupancy::Alone(id)
            {
                self.occupancy[link.index()] = Occupancy::Idle;
            }
        }
        true
    }

    /// Drops a flow that is not moving.
    pub(crate) fn forget(&mut self, flow: FlowId) {
        let mut cursor = self.flows[flow].first_hop;
        while let Some((id, _)) = self.next_hop(&mut cursor) {
            self.hops.remove(id.index());
        }
        self.flows.remove(flow.index());
    }

    pub(crate) fn next_finish(&mut self) -> Option<f64> {
        self.solve();
        self.finishes.peek().map(|(time, _)| time)
    }

    /// Stops and returns a flow that is done by now, at the rates last solved for.
    pub(crate) fn pop_finished(&mut self) -> Option<FlowId> {
        let (_, bottleneck) = self.finishes.peek().filter(|&(time, _)| time <= self.now)?;
        let (_, flow) = self.resources[bottleneck].members.peek()?;
        self.stop(flow);
        self.update_finish(bottleneck);
        Some(flow)
    }

    /// Brings rates and finish times up to date.
    pub(crate) fn solve(&mut self) {
        if self.stale.is_empty() {
            return;
        }
        if self.choice.should_switch(self.resources.len(), self.crossings.len()) {
            if self.choice.is_refilling { self.begin_refills() } else { self.end_refills() }
        }
        if self.choice.is_refilling {
            self.refill()
        } else {
            self.sweep()
        }
        while let Some(id) = self.stale_finish.pop() {
            if let Some(resource) = self.resources.get_mut(id.index()) {
                resource.stale_finish = false;
                self.update_finish(id);
            } else {
                // The sweep found the link idle, and dropped its resource.
                self.finishes.remove(id);
            }
        }
    }

    fn update_finish(&mut self, id: ResourceId) {
        let resource = &self.resources[id];
        if let Some((finish_reading, _)) = resource.members.peek() {
            // Neither rounding nor an overflow to NaN may put a finish anywhere but ahead.
            self.finishes.set(id, resource.clock.time_of(finish_reading).max(self.now));
        } else {
            self.finishes.remove(id);
        }
    }

    /// Walks along a flow's hops without keeping them borrowed.
    fn next_hop(&self, cursor: &mut Option<HopId>) -> Option<(HopId, Hop)> {
        let id = (*cursor)?;
        *cursor = self.hops[id].next_on_route;
        Some((id, self.hops[id]))
    }

    /// Puts a hop on its link, and returns the link's resource if there is competition for it.
    fn occupy(
        &mut self,
        link: LinkId,
        hop: HopId,
        capacity: impl Fn(LinkId) -> f64,
    ) -> Option<ResourceId> {
        let occupancy = entry(&mut self.occupancy, link);
        match *occupancy {
            Occupancy::Shared(id) => Some(id),
            Occupancy::Idle => {
                *occupancy = Occupancy::Alone(hop);
                self.shortcuts.idle_links += 1;
                None
            }
            Occupancy::Alone(rival) => {
                let capacity = capacity(link);
                if !capacity.is_finite() {
                    return None;
                }
                let rival_bottleneck = self.flows[self.hops[rival].flow].bottleneck?;
                let id = ResourceId::new(self.resources.insert(Resource::link(link, capacity)));
                *occupancy = Occupancy::Shared(id);

                self.hops[rival].resource = Some(id);
                self.add_cross_traffic(rival, rival_bottleneck, id);
                Some(id)
            }
        }
    }

    /// Drops a resource if it is a link without flows, and says whether it was.
    #[inline(always)]
    fn drop_if_idle(&mut self, id: ResourceId) -> bool {
        let resource = &self.resources[id];
        let is_unused = resource.members.is_empty() && resource.cross_traffic.is_empty();
        let Some(link) = resource.link.filter(|_| is_unused) else { return false };
        self.occupancy[link.index()] = Occupancy::Idle;
        self.resources.remove(id.index());
        true
    }

    /// Makes a flow with `left` bytes to go a member of `bottleneck`, and cross traffic elsewhere.
    fn join(&mut self, flow: FlowId, bottleneck: ResourceId, left: f64) {
        let resource = &mut self.resources[bottleneck];
        if resource.members.is_empty() {
            resource.clock.restart(self.now);
        }
        let finish_reading = resource.clock.reading(self.now) + left;
        resource.members.set(flow, finish_reading, &mut self.member_positions);
        self.flows[flow].bottleneck = Some(bottleneck);
        self.mark_changed(bottleneck);
        self.each_crossed(flow, bottleneck, Self::add_cross_traffic);
    }

    /// Undoes `join`, and returns the bytes left.
    fn leave(&mut self, flow: FlowId) -> Option<f64> {
        let bottleneck = self.flows[flow].bottleneck.take()?;
        let resource = &mut self.resources[bottleneck];
        let finish_reading = resource.members.remove(flow, &mut self.member_positions)?;
        let left = (finish_reading - resource.clock.reading(self.now)).max(0.0);
        self.mark_changed(bottleneck);
        self.each_crossed(flow, bottleneck, |solver, hop, _, _| solver.remove_cross_traffic(hop));
        Some(left)
    }

    /// Calls `visit` with each hop of a flow on a resource other than its bottleneck.
    fn each_crossed(
        &mut self,
        flow: FlowId,
        bottleneck: ResourceId,
        visit: impl Fn(&mut Self, HopId, ResourceId, ResourceId),
    ) {
        let mut cursor = self.flows[flow].first_hop;
        while let Some((id, hop)) = self.next_hop(&mut cursor) {
            if let Some(crossed) = hop.resource.filter(|&resource| resource != bottleneck) {
                visit(self, id, bottleneck, crossed);
            }
        }
    }

    /// Notes a change to a resource's members or to their rate.
    fn mark_changed(&mut self, id: ResourceId) {
        self.mark_finish_stale(id);
        self.mark_stale(id);
    }

    fn mark_finish_stale(&mut self, id: ResourceId) {
        if !std::mem::replace(&mut self.resources[id].stale_finish, true) {
            self.stale_finish.push(id);
        }
    }

    fn mark_stale(&mut self, id: ResourceId) {
        if !std::mem::replace(&mut self.resources[id].stale, true) {
            self.stale.push_back(id);
        }
    }
}
