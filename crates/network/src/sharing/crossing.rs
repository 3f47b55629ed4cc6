//! The cross traffic of a resource, grouped by its bottleneck into *crossings*.
//!
//! A crossing is usually *watched*: the crossed link is told of every change of the bottleneck's
//! rate. But a limit, or a link with no other flows, cares only whether that rate passes a ceiling.
//! The bottleneck keeps those ceilings in a heap, so that the links of a thousand hosts behind an
//! uplink need not be told of each change.

use super::resource::ResourceId;
use super::{HopId, MaxMinSolver};
use crate::collections::{Id, id, push_compactly, slab_index};

id!(pub(super) CrossingId);
slab_index!(CrossingId => Crossing);

/// The members of `bottleneck` that also use the resource `crossed`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    pub(super) bottleneck: ResourceId,
    pub(super) crossed: ResourceId,
    pub(super) flows: u32,
    pub(super) first_hop: Option<HopId>,
    /// The rate that the link counts for each flow; out of date unless watched.
    pub(super) counted_rate: f64,
    /// Its position in the bottleneck's `watched`, unless it has a ceiling instead.
    watched_at: Option<u32>,
}

/// A watched crossing as its bottleneck lists it, with all that a refill reads.
#[derive(Clone, Copy, Debug)]
pub(super) struct Watch {
    crossing: CrossingId,
    pub(super) crossed: ResourceId,
    pub(super) flows: u32,
}

impl Crossing {
    /// What it takes from the link's spare capacity: nothing while its rate is yet to be found.
    pub(super) fn load(&self) -> f64 {
        if self.counted_rate.is_finite() { f64::from(self.flows) * self.counted_rate } else { 0.0 }
    }
}

impl MaxMinSolver {
    pub(super) fn add_cross_traffic(
        &mut self,
        hop: HopId,
        bottleneck: ResourceId,
        crossed: ResourceId,
    ) {
        let known = self.crossing_ids.get(&(bottleneck, crossed)).copied();
        let id = known.unwrap_or_else(|| self.open_crossing(bottleneck, crossed));
        self.hops[hop].crossing = Some(id);
        let next = self.crossings[id].first_hop.replace(hop);
        self.hops[hop].previous = None;
        self.hops[hop].next = next;
        if let Some(next) = next {
            self.hops[next].previous = Some(hop);
        }
        if known.is_some() {
            self.count_flows(id, 1);
        }
    }

    pub(super) fn remove_cross_traffic(&mut self, hop: HopId) {
        let Some(id) = self.hops[hop].crossing.take() else { return };
        let (previous, next) = (self.hops[hop].previous, self.hops[hop].next);
        match previous {
            Some(previous) => self.hops[previous].next = next,
            None => self.crossings[id].first_hop = next,
        }
        if let Some(next) = next {
            self.hops[next].previous = previous;
        }
        self.count_flows(id, -1);
        if self.crossings[id].flows == 0 {
            self.close_crossing(id);
        }
    }

    /// Tells the links that watch a resource of its members' new rate.
    pub(super) fn notify_watchers(&mut self, bottleneck: ResourceId) {
        for position in 0..self.resources[bottleneck].watched.len() {
            let id = self.resources[bottleneck].watched[position].crossing;
            self.update_counted_rate(id);
            if self.resources[bottleneck].rising {
                // The link may now fill up sooner than its place in the queue says.
                self.sweep_queue.remove(self.crossings[id].crossed);
            }
        }
    }

    /// If one crossing has the link to itself, gives it a ceiling and returns `true`. A crossing
    /// that has lost that position is watched again.
    pub(super) fn cap_sole_crossing(&mut self, link: ResourceId) -> bool {
        let resource = &mut self.resources[link];
        let alone = resource.link.is_some()
            && resource.members.is_empty()
            && resource.cross_traffic.len() == 1;
        let sole = resource.cross_traffic.peek().filter(|_| alone).map(|(_, id)| id);
        let former = std::mem::replace(&mut resource.sole_crossing, sole);
        if let Some(id) = sole {
            let ceiling = resource.capacity / f64::from(self.crossings[id].flows);
            self.set_ceiling(id, ceiling);
        } else if let Some(id) = former {
            self.watch(id);
        }
        sole.is_some()
    }

    /// Opens a crossing of one flow.
    fn open_crossing(&mut self, bottleneck: ResourceId, crossed: ResourceId) -> CrossingId {
        let crossing = Crossing {
            bottleneck,
            crossed,
            flows: 1,
            first_hop: None,
            counted_rate: 0.0,
            watched_at: None,
        };
        let id = CrossingId::new(self.crossings.insert(crossing));
        self.crossing_ids.insert((bottleneck, crossed), id);
        let resource = &mut self.resources[crossed];
        resource.cross_flows += 1;
        if resource.link.is_some() {
            self.watch(id);
        } else {
            if self.choice.is_refilling {
                resource.cross_traffic.set(id, 0.0, &mut self.cross_traffic_positions);
            }
            self.set_ceiling(id, self.resources[crossed].capacity);
        }
        id
    }

    fn close_crossing(&mut self, id: CrossingId) {
        let Crossing { bottleneck, crossed, .. } = self.crossings[id];
        self.unwatch(id);
        (self.resources[bottleneck].ceilings).remove(id, &mut self.ceiling_positions);
        let resource = &mut self.resources[crossed];
        resource.cross_traffic.remove(id, &mut self.cross_traffic_positions);
        resource.sole_crossing.take_if(|sole_crossing| *sole_crossing == id);
        self.crossing_ids.remove(&(bottleneck, crossed));
        self.crossings.remove(id.index());
    }

    #[inline(always)]
    fn count_flows(&mut self, id: CrossingId, more: i32) {
        let Crossing { bottleneck, crossed, flows, watched_at, .. } = self.crossings[id];
        let flows = flows.wrapping_add_signed(more);
        self.update_crossing(id, |crossing| crossing.flows = flows);
        let cross_flows = &mut self.resources[crossed].cross_flows;
        *cross_flows = cross_flows.wrapping_add_signed(more);
        if let Some(position) = watched_at {
            self.resources[bottleneck].watched[position as usize].flows = flows;
        }
    }

    /// Changes a crossing, and keeps its link's spare capacity in step.
    fn update_crossing(&mut self, id: CrossingId, change: impl FnOnce(&mut Crossing)) {
        let crossing = &mut self.crossings[id];
        let crossed = crossing.crossed;
        let before = crossing.load();
        change(crossing);
        let resource = &mut self.resources[crossed];
        if resource.link.is_some() {
            resource.spare.add(before);
            resource.spare.add(-crossing.load());
            self.mark_stale(crossed);
        }
    }

    /// Tells the crossed link the present rate of a crossing's flows.
    fn update_counted_rate(&mut self, id: CrossingId) {
        let Crossing { bottleneck, crossed, .. } = self.crossings[id];
        let rate = self.resources[bottleneck].rate_bound();
        self.update_crossing(id, |crossing| crossing.counted_rate = rate);
        (self.resources[crossed].cross_traffic).set(id, -rate, &mut self.cross_traffic_positions);
    }

    pub(super) fn watch(&mut self, id: CrossingId) {
        let crossing = &mut self.crossings[id];
        let bottleneck = &mut self.resources[crossing.bottleneck];
        bottleneck.ceilings.remove(id, &mut self.ceiling_positions);
        crossing.watched_at = Some(bottleneck.watched.len() as u32);
        let watch = Watch { crossing: id, crossed: crossing.crossed, flows: crossing.flows };
        push_compactly(&mut bottleneck.watched, watch);
        self.update_counted_rate(id);
    }

    fn unwatch(&mut self, id: CrossingId) {
        if let Some(position) = self.crossings[id].watched_at.take() {
            let watched = &mut self.resources[self.crossings[id].bottleneck].watched;
            watched.swap_remove(position as usize);
            if let Some(moved) = watched.get(position as usize) {
                self.crossings[moved.crossing].watched_at = Some(position);
            }
        }
    }

    fn set_ceiling(&mut self, id: CrossingId, ceiling: f64) {
        self.unwatch(id);
        let bottleneck = self.crossings[id].bottleneck;
        let resource = &mut self.resources[bottleneck];
        (resource.ceilings).set(id, ceiling, &mut self.ceiling_positions);
        if ceiling < resource.rate_bound() {
            self.sweep_queue.remove(bottleneck);
            self.mark_stale(bottleneck);
        }
    }
}
