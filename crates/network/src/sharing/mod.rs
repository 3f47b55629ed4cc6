//! Exact max-min fair sharing, kept up to date at a cost that follows what changes.
//!
//! Every moving flow is a *member* of one resource, its bottleneck, and a *guest* of the others
//! that it crosses. All members of a resource move at one rate, so one clock measures their
//! progress, and a change of rate touches none of them. Rates are max-min fair when no link is
//! overloaded, and every link with members is full and has no guest faster than they are.
//!
//! A resource is either a link that flows have met on, or a *limit*: the least bandwidth of a
//! route, which binds each flow alone. A limit stands for fatpipes and for links with a single
//! flow, so those need no state.
//!
//! `crossing` keeps track of the guests, and `filling` restores fairness after a change.

mod clock;
mod crossing;
mod filling;
mod resource;
mod sum;

use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use slab::Slab;

use crate::collections::{Id, Positions, Queue, entry, id, slab_index};
use crate::link::LinkId;
use crossing::{Crossing, CrossingId};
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
    /// Its limit, unless that is infinite, and then its links.
    first_hop: Option<HopId>,
    /// Its bottleneck, while it moves.
    home: Option<ResourceId>,
}

/// One flow on one link, or under its limit.
#[derive(Clone, Copy, Debug)]
struct Hop {
    flow: FlowId,
    link: Option<LinkId>,
    resource: Option<ResourceId>,
    /// The same flow's next hop.
    onward: Option<HopId>,
    /// The neighbours in the list of a crossing.
    previous: Option<HopId>,
    next: Option<HopId>,
}

/// Who moves bytes on a link.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Occupancy {
    #[default]
    Idle,
    Alone(HopId),
    Shared(ResourceId),
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Sharing {
    now: f64,
    flows: Slab<Flow>,
    hops: Slab<Hop>,
    resources: Slab<Resource>,
    crossings: Slab<Crossing>,

    /// By link.
    occupancy: Vec<Occupancy>,
    /// By the bits of the bandwidth.
    limits: FxHashMap<u64, ResourceId>,
    /// By home, then the resource crossed.
    crossing_ids: FxHashMap<(ResourceId, ResourceId), CrossingId>,
    member_positions: Positions,
    guest_positions: Positions,
    ceiling_positions: Positions,

    /// The resources with members, by the time at which the first of them finishes.
    finishes: Queue<ResourceId>,
    /// The resources whose entry in `finishes` is out of date.
    untimed: Vec<ResourceId>,
    /// The resources whose fair shares may have changed.
    stale: VecDeque<ResourceId>,
    /// The resources that the current sweep must visit, by rate.
    agenda: Queue<ResourceId>,
    sweeps: u64,
    /// The guests that the last call of `fair_share` found too fast.
    too_fast: Vec<CrossingId>,
}

impl Sharing {
    pub(crate) fn now(&self) -> f64 {
        self.now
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
            let hop = Hop { flow, link, resource, onward: first_hop, previous: None, next: None };
            first_hop = Some(HopId::new(self.hops.insert(hop)));
        }
        self.flows.insert(Flow { bytes, token, first_hop, home: None });
        flow
    }

    /// Sets a flow moving, or returns `false` if its bytes take no time.
    pub(crate) fn begin(&mut self, flow: FlowId, capacity: impl Fn(LinkId) -> f64) -> bool {
        let (bytes, mut cursor) = (self.flows[flow].bytes, self.flows[flow].first_hop);
        let limit = self.step(&mut cursor).and_then(|(_, hop)| hop.resource);
        let Some(mut home) = limit.filter(|_| bytes > 0.0) else {
            return false;
        };
        while let Some((id, hop)) = self.step(&mut cursor) {
            let shared = hop.link.and_then(|link| self.occupy(link, id, &capacity));
            self.hops[id].resource = shared;
            // Any home would do, but the slowest bottleneck on the way seldom needs correcting.
            if let Some(shared) = shared
                && self.resources[shared].rate_bound() < self.resources[home].clock.rate()
            {
                home = shared;
            }
        }
        self.join(flow, home, bytes);
        true
    }

    /// Takes a flow off its links, or returns `false` if it was not moving.
    pub(crate) fn stop(&mut self, flow: FlowId) -> bool {
        if self.leave(flow).is_none() {
            return false;
        }
        let mut cursor = self.flows[flow].first_hop;
        while let Some((id, hop)) = self.step(&mut cursor) {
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
        while let Some((id, _)) = self.step(&mut cursor) {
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
        let (_, home) = self.finishes.peek().filter(|&(time, _)| time <= self.now)?;
        let (_, flow) = self.resources[home].members.peek()?;
        self.stop(flow);
        self.retime(home);
        Some(flow)
    }

    /// Brings rates and finish times up to date.
    pub(crate) fn solve(&mut self) {
        if self.stale.is_empty() {
            return;
        }
        self.sweep();
        while let Some(id) = self.untimed.pop() {
            if let Some(resource) = self.resources.get_mut(id.index()) {
                resource.untimed = false;
                self.retime(id);
            } else {
                // The sweep found the link idle, and dropped its resource.
                self.finishes.remove(id);
            }
        }
    }

    fn retime(&mut self, id: ResourceId) {
        let resource = &self.resources[id];
        if let Some((goal, _)) = resource.members.peek() {
            // Neither rounding nor an overflow to NaN may put a finish anywhere but ahead.
            self.finishes.set(id, resource.clock.time_of(goal).max(self.now));
        } else {
            self.finishes.remove(id);
        }
    }

    /// Walks along a flow's hops without keeping them borrowed.
    fn step(&self, cursor: &mut Option<HopId>) -> Option<(HopId, Hop)> {
        let id = (*cursor)?;
        *cursor = self.hops[id].onward;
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
                None
            }
            Occupancy::Alone(rival) => {
                let capacity = Some(capacity(link)).filter(|capacity| capacity.is_finite())?;
                let rival_home = self.flows[self.hops[rival].flow].home?;
                let id = ResourceId::new(self.resources.insert(Resource::link(link, capacity)));
                *occupancy = Occupancy::Shared(id);

                self.hops[rival].resource = Some(id);
                self.add_guest(rival, rival_home, id);
                Some(id)
            }
        }
    }

    /// Makes a flow with `left` bytes to go a member of `home`, and a guest of its other resources.
    fn join(&mut self, flow: FlowId, home: ResourceId, left: f64) {
        let resource = &mut self.resources[home];
        if resource.members.is_empty() {
            resource.clock.restart(self.now);
        }
        let goal = resource.clock.reading(self.now) + left;
        resource.members.set(flow, goal, &mut self.member_positions);
        self.flows[flow].home = Some(home);
        self.mark_changed(home);
        self.each_crossed(flow, home, Self::add_guest);
    }

    /// Undoes `join`, and returns the bytes left.
    fn leave(&mut self, flow: FlowId) -> Option<f64> {
        let home = self.flows[flow].home.take()?;
        let resource = &mut self.resources[home];
        let goal = resource.members.remove(flow, &mut self.member_positions)?;
        let left = (goal - resource.clock.reading(self.now)).max(0.0);
        self.mark_changed(home);
        self.each_crossed(flow, home, Self::remove_guest);
        Some(left)
    }

    fn each_crossed(
        &mut self,
        flow: FlowId,
        home: ResourceId,
        visit: impl Fn(&mut Self, HopId, ResourceId, ResourceId),
    ) {
        let mut cursor = self.flows[flow].first_hop;
        while let Some((id, hop)) = self.step(&mut cursor) {
            if let Some(crossed) = hop.resource.filter(|&resource| resource != home) {
                visit(self, id, home, crossed);
            }
        }
    }

    /// Notes a change to a resource's members or to their rate.
    fn mark_changed(&mut self, id: ResourceId) {
        if !std::mem::replace(&mut self.resources[id].untimed, true) {
            self.untimed.push(id);
        }
        self.mark_stale(id);
    }

    fn mark_stale(&mut self, id: ResourceId) {
        if !std::mem::replace(&mut self.resources[id].stale, true) {
            self.stale.push_back(id);
        }
    }
}
