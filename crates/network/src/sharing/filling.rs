//! Progressive filling, limited to the resources that a change reaches.
//!
//! A sweep goes from slow rates to fast ones, since a flow's rate depends only on slower flows. A
//! resource that is found to be as fair as before passes nothing on. Each is settled at most once
//! in a sweep, so that rounding cannot make one go on for ever.

use super::crossing::CrossingId;
use super::resource::ResourceId;
use super::{Occupancy, Sharing};
use crate::collections::Id;

/// Rates this close differ by rounding alone, which is no reason to move flows between bottlenecks.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

fn exceeds(rate: f64, other: f64) -> bool {
    rate > other * (1.0 + ROUNDING)
}

/// What a resource needs done once the sweep reaches `rate`.
#[derive(Clone, Copy)]
struct Plan {
    rate: f64,
    /// Its place on the agenda.
    key: f64,
    /// Members that meet a ceiling and must leave. Without any, the resource is full at `rate`.
    evict: Option<CrossingId>,
}

impl Sharing {
    pub(super) fn sweep(&mut self) {
        self.sweeps += 1;
        loop {
            while let Some(id) = self.stale.pop_front() {
                self.examine(id);
            }
            let Some((key, id)) = self.agenda.pop_up_to(f64::INFINITY) else {
                return;
            };
            match self.plan(id) {
                Some(plan) if plan.key > key => self.agenda.set(id, plan.key),
                Some(plan) => self.carry_out(id, plan),
                None => {}
            }
        }
    }

    /// Puts a resource on the agenda no later than it needs attention.
    fn examine(&mut self, id: ResourceId) {
        let trusting = self.trust_sole_guest(id);
        let resource = &mut self.resources[id];
        resource.stale = false;
        resource.rising &= !resource.members.is_empty();
        if trusting {
            self.agenda.remove(id);
        } else if let Some(link) = resource.link
            && resource.members.is_empty()
            && resource.guests.is_empty()
        {
            self.occupancy[link.index()] = Occupancy::Idle;
            self.resources.remove(id.index());
        } else if !self.is_due_early(id)
            && let Some(plan) = self.plan(id)
        {
            self.agenda.set(id, plan.key);
        }
    }

    /// Whether the sweep will come to a resource well before it reaches the members' old rate. If
    /// so planning can wait, which spares a busy link from doing it for each of its guests.
    fn is_due_early(&self, id: ResourceId) -> bool {
        let old_rate = self.resources[id].rate_bound();
        (self.agenda.key(id)).is_some_and(|key| key * (1.0 + 4.0 * ROUNDING) < old_rate)
    }

    /// Finds what a resource needs, if anything, and lets its members rise if there is room.
    fn plan(&mut self, id: ResourceId) -> Option<Plan> {
        if self.resources.get(id.index())?.settled_in == self.sweeps {
            return None;
        }
        let share = self.fair_share(id)?;
        if exceeds(share, self.resources[id].rate_bound()) {
            self.resources[id].rising = true;
            self.announce(id);
        }
        let resource = &self.resources[id];
        let ceiling = resource.ceilings.peek();
        let ceiling = ceiling.filter(|&(ceiling, _)| exceeds(share, ceiling));
        if ceiling.is_none() && self.too_fast.is_empty() && !exceeds(resource.rate_bound(), share) {
            return None;
        }
        let rate = ceiling.map_or(share, |(ceiling, _)| ceiling);
        // Of links that fill up together, one that already has the flows goes first and keeps them.
        let key = match resource.members.len() {
            0 => rate * (1.0 + ROUNDING),
            _ => rate,
        };
        let evict = ceiling.map(|(_, crossing)| crossing);
        Some(Plan { rate, key, evict })
    }

    /// The rate that fills a resource when its members, and the guests that it would have to slow
    /// down, all move at it. Those guests are left in `too_fast`. `None` if it holds nobody back.
    fn fair_share(&mut self, id: ResourceId) -> Option<f64> {
        self.too_fast.clear();
        let resource = &mut self.resources[id];
        if resource.link.is_none() {
            return (!resource.members.is_empty()).then_some(resource.capacity);
        }
        let (mut spare, mut flows) = (resource.spare, resource.members.len() as f64);
        while let Some((_, guest)) = resource.guests.peek() {
            let crossing = &self.crossings[guest];
            let (mut more_spare, more_flows) = (spare, flows + f64::from(crossing.flows));
            more_spare.add(crossing.load());
            if !exceeds(crossing.booked, more_spare.value() / more_flows) {
                break;
            }
            (spare, flows) = (more_spare, more_flows);
            resource.guests.remove(guest, &mut self.guest_positions);
            self.too_fast.push(guest);
        }
        for &guest in &self.too_fast {
            let key = -self.crossings[guest].booked;
            resource.guests.set(guest, key, &mut self.guest_positions);
        }
        (flows > 0.0).then(|| spare.value() / flows)
    }

    fn carry_out(&mut self, id: ResourceId, plan: Plan) {
        if let Some(crossing) = plan.evict {
            self.settle(self.crossings[crossing].crossed, plan.rate);
            self.adopt(crossing);
        } else {
            self.settle(id, plan.rate);
            while let Some(crossing) = self.too_fast.pop() {
                self.adopt(crossing);
            }
        }
    }

    /// Fixes the rate of a link's members for the rest of the sweep. That of a limit never changes.
    fn settle(&mut self, id: ResourceId, rate: f64) {
        let resource = &mut self.resources[id];
        if resource.link.is_none() {
            return;
        }
        resource.settled_in = self.sweeps;
        if exceeds(resource.rate_bound(), rate) {
            resource.rising = false;
            resource.clock.set_rate(self.now, rate);
            self.announce(id);
            self.mark_changed(id);
        }
    }

    /// Makes the flows of a crossing members of the resource that they cross.
    fn adopt(&mut self, id: CrossingId) {
        let (home, mut cursor) = (self.crossings[id].crossed, self.crossings[id].first_hop);
        while let Some(hop) = cursor {
            let flow = self.hops[hop].flow;
            cursor = self.hops[hop].next;
            if let Some(left) = self.leave(flow) {
                self.join(flow, home, left);
            }
        }
    }
}
