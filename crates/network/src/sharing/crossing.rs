//! The guests of a resource, grouped by their home.
//!
//! A crossing is *watched* as a rule: its link hears of every change of the home's rate. But a
//! limit, or a link with no other flows, cares only whether that rate passes a ceiling. The home
//! keeps those ceilings in a heap, so a thousand hosts behind an uplink need not hear of each
//! change.

use super::resource::ResourceId;
use super::{HopId, Sharing};
use crate::collections::{Id, id, push_sparingly, slab_index};

id!(pub(super) CrossingId);
slab_index!(CrossingId => Crossing);

/// The members of `home` that cross another resource.
#[derive(Clone, Copy, Debug)]
pub(super) struct Crossing {
    home: ResourceId,
    pub(super) crossed: ResourceId,
    pub(super) flows: u32,
    pub(super) first_hop: Option<HopId>,
    /// The rate that the link counts for each flow; out of date unless watched.
    pub(super) booked: f64,
    /// Its position in the home's `watched`, unless it has a ceiling instead.
    watched_at: Option<u32>,
}

impl Crossing {
    /// What it takes from the link's spare capacity. Rising flows have yet to be given their part.
    pub(super) fn load(&self) -> f64 {
        if self.booked.is_finite() { f64::from(self.flows) * self.booked } else { 0.0 }
    }
}

impl Sharing {
    pub(super) fn add_guest(&mut self, hop: HopId, home: ResourceId, crossed: ResourceId) {
        let known = self.crossing_ids.get(&(home, crossed)).copied();
        let id = known.unwrap_or_else(|| self.open_crossing(home, crossed));
        let next = self.crossings[id].first_hop.replace(hop);
        (self.hops[hop].previous, self.hops[hop].next) = (None, next);
        if let Some(next) = next {
            self.hops[next].previous = Some(hop);
        }
        self.amend(id, |crossing| crossing.flows += 1);
    }

    pub(super) fn remove_guest(&mut self, hop: HopId, home: ResourceId, crossed: ResourceId) {
        let id = self.crossing_ids[&(home, crossed)];
        let (previous, next) = (self.hops[hop].previous, self.hops[hop].next);
        match previous {
            Some(previous) => self.hops[previous].next = next,
            None => self.crossings[id].first_hop = next,
        }
        if let Some(next) = next {
            self.hops[next].previous = previous;
        }
        self.amend(id, |crossing| crossing.flows -= 1);
        if self.crossings[id].flows == 0 {
            self.close_crossing(id);
        }
    }

    /// Tells the links that watch a resource of its members' new rate.
    pub(super) fn announce(&mut self, home: ResourceId) {
        for position in 0..self.resources[home].watched.len() {
            let id = self.resources[home].watched[position];
            self.book(id);
            if self.resources[home].rising {
                // The link may now fill up sooner than the agenda says.
                self.agenda.remove(self.crossings[id].crossed);
            }
        }
    }

    /// Gives a ceiling to a guest that has a link to itself, or takes it back from one that no
    /// longer has. Returns whether there is such a guest.
    pub(super) fn trust_sole_guest(&mut self, link: ResourceId) -> bool {
        let resource = &mut self.resources[link];
        let alone = resource.members.is_empty() && resource.guests.len() == 1;
        let sole = resource.guests.peek().filter(|_| alone).map(|(_, id)| id);
        let former = std::mem::replace(&mut resource.trusted, sole);
        if let Some(id) = sole {
            let ceiling = resource.capacity / f64::from(self.crossings[id].flows);
            self.set_ceiling(id, ceiling);
        } else if let Some(id) = former {
            self.watch(id);
        }
        sole.is_some()
    }

    fn open_crossing(&mut self, home: ResourceId, crossed: ResourceId) -> CrossingId {
        let crossing =
            Crossing { home, crossed, flows: 0, first_hop: None, booked: 0.0, watched_at: None };
        let id = CrossingId::new(self.crossings.insert(crossing));
        self.crossing_ids.insert((home, crossed), id);
        match self.resources[crossed].link {
            Some(_) => self.watch(id),
            None => self.set_ceiling(id, self.resources[crossed].capacity),
        }
        id
    }

    fn close_crossing(&mut self, id: CrossingId) {
        let Crossing { home, crossed, .. } = self.crossings[id];
        self.unwatch(id);
        (self.resources[home].ceilings).remove(id, &mut self.ceiling_positions);
        let resource = &mut self.resources[crossed];
        resource.guests.remove(id, &mut self.guest_positions);
        resource.trusted.take_if(|trusted| *trusted == id);
        self.crossing_ids.remove(&(home, crossed));
        self.crossings.remove(id.index());
    }

    /// Changes a crossing, and keeps its link's account in step.
    fn amend(&mut self, id: CrossingId, change: impl FnOnce(&mut Crossing)) {
        let crossing = &mut self.crossings[id];
        let (crossed, before) = (crossing.crossed, crossing.load());
        change(crossing);
        let resource = &mut self.resources[crossed];
        if resource.link.is_some() {
            resource.spare.add(before);
            resource.spare.add(-crossing.load());
            self.mark_stale(crossed);
        }
    }

    fn book(&mut self, id: CrossingId) {
        let Crossing { home, crossed, .. } = self.crossings[id];
        let rate = self.resources[home].rate_bound();
        self.amend(id, |crossing| crossing.booked = rate);
        (self.resources[crossed].guests).set(id, -rate, &mut self.guest_positions);
    }

    fn watch(&mut self, id: CrossingId) {
        let crossing = &mut self.crossings[id];
        let home = &mut self.resources[crossing.home];
        home.ceilings.remove(id, &mut self.ceiling_positions);
        crossing.watched_at = Some(home.watched.len() as u32);
        push_sparingly(&mut home.watched, id);
        self.book(id);
    }

    fn unwatch(&mut self, id: CrossingId) {
        if let Some(position) = self.crossings[id].watched_at.take() {
            let watched = &mut self.resources[self.crossings[id].home].watched;
            watched.swap_remove(position as usize);
            if let Some(&moved) = watched.get(position as usize) {
                self.crossings[moved].watched_at = Some(position);
            }
        }
    }

    fn set_ceiling(&mut self, id: CrossingId, ceiling: f64) {
        self.unwatch(id);
        let home = self.crossings[id].home;
        let resource = &mut self.resources[home];
        (resource.ceilings).set(id, ceiling, &mut self.ceiling_positions);
        if ceiling < resource.rate_bound() {
            self.agenda.remove(home);
            self.mark_stale(home);
        }
    }
}
