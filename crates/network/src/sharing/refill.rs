//! Progressive filling from nothing, for when each change reaches most of the network.
//!
//! A sweep pays dearly for every crossing that it touches. A refill touches them all, but only to
//! subtract one product. It needs no queue either: a resource may be settled as soon as none that
//! its unsettled flows use offers them less, and the last refill's order mostly still passes that test.

use super::MaxMinSolver;
use super::crossing::CrossingId;
use super::filling::exceeds;
use super::resource::ResourceId;
use crate::collections::Id;

/// What a link has left during a refill.
#[derive(Clone, Copy, Debug, Default)]
struct Level {
    spare: f64,
    /// Its flows whose rates are not settled.
    flows: f64,
}

impl Level {
    fn share(self) -> f64 {
        self.spare / self.flows
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Refill {
    /// Indexed by resource. That of a limit never changes.
    levels: Vec<Level>,
    /// The resources in the order in which they were last settled.
    order: Vec<ResourceId>,
    /// Those that are still to be settled, the next one last.
    pending: Vec<ResourceId>,
}

impl MaxMinSolver {
    #[inline(never)]
    pub(super) fn refill(&mut self) {
        self.sweeps += 1;
        self.shortcuts.refills += 1;
        let Refill { levels, order, pending } = &mut self.refill;
        pending.extend(order.drain(..).rev());
        levels.resize(self.resources.capacity(), Level::default());
        for (index, resource) in &self.resources {
            let flows = match resource.link {
                Some(_) => resource.members.len() as u32 + resource.cross_flows,
                None => 1,
            };
            levels[index] = Level { spare: resource.capacity, flows: flows.into() };
        }
        // Flows may have ended since, or begun on a resource that had no members.
        let has_members = |id: &ResourceId| {
            self.resources.get(id.index()).is_some_and(|resource| !resource.members.is_empty())
        };
        pending.retain(has_members);
        pending.splice(..0, self.stale.iter().copied().filter(has_members));

        while let Some(&id) = self.refill.pending.last() {
            let level = self.refill.levels[id.index()];
            if self.resources[id].settled_in == self.sweeps || level.flows == 0.0 {
                self.refill.pending.pop();
            } else if let Some(lower) = self.offers_less(id, level) {
                self.refill.pending.push(lower);
            } else {
                self.fill_up(id, level.share());
            }
        }
        while let Some(id) = self.stale.pop_front() {
            self.resources[id].stale = false;
            self.drop_if_idle(id);
        }
    }

    /// Prepares for refills, which know nothing of links with a sole crossing.
    #[cold]
    pub(super) fn begin_refills(&mut self) {
        self.refill.order.clear();
        for (index, crossing) in &self.crossings {
            let crossed = &mut self.resources[crossing.crossed];
            if crossed.link.is_none() {
                let positions = &mut self.cross_traffic_positions;
                crossed.cross_traffic.set(CrossingId::new(index), 0.0, positions);
            }
        }
        for id in self.resource_ids() {
            if let Some(crossing) = self.resources[id].sole_crossing.take() {
                self.watch(crossing);
            }
            self.mark_stale(id);
        }
    }

    /// Prepares for sweeps: the links have not been told of the rates that refills have found.
    #[cold]
    pub(super) fn end_refills(&mut self) {
        for id in self.resource_ids() {
            self.notify_watchers(id);
        }
    }

    fn resource_ids(&self) -> Vec<ResourceId> {
        self.resources.iter().map(|(index, _)| ResourceId::new(index)).collect()
    }

    /// A resource that offers some of the unsettled flows of `id` less than `level` does. If none
    /// does, they have all become its members.
    fn offers_less(&mut self, id: ResourceId, level: Level) -> Option<ResourceId> {
        let (share, resource) = (level.share(), &self.resources[id]);
        if resource.link.is_none() || level.flows > resource.members.len() as f64 {
            let is_unsettled = |other: ResourceId| self.resources[other].settled_in != self.sweeps;
            let bottleneck = |&crossing: &CrossingId| self.crossings[crossing].bottleneck;
            self.too_fast.clear();
            let crossings = resource.cross_traffic.items();
            self.too_fast.extend(crossings.filter(|crossing| is_unsettled(bottleneck(crossing))));
            // Of links that fill up together, one that already has the flows keeps them.
            let goes_first = |&(other, _): &(f64, ResourceId)| match resource.members.len() {
                0 => !exceeds(other, share),
                _ => exceeds(share, other),
            };
            if let Some((_, other)) =
                self.lowest(self.too_fast.iter().map(bottleneck)).filter(goes_first)
            {
                return Some(other);
            }
            while let Some(crossing) = self.too_fast.pop() {
                self.adopt(crossing);
            }
        }
        let (resource, levels) = (&self.resources[id], &self.refill.levels[..]);
        let links = resource.watched.iter().map(|watch| watch.crossed).filter(|link| {
            let level = levels[link.index()];
            level.spare < share * level.flows
        });
        let limit = resource.ceilings.peek().filter(|&(ceiling, _)| ceiling < share);
        let limit = limit.map(|(_, crossing)| self.crossings[crossing].crossed);
        let (lowest, other) = self.lowest(links.chain(limit))?;
        exceeds(share, lowest).then_some(other)
    }

    /// The one of least share, with that share.
    fn lowest(&self, resources: impl Iterator<Item = ResourceId>) -> Option<(f64, ResourceId)> {
        let shares = resources.map(|id| (self.refill.levels[id.index()].share(), id));
        shares.min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// Settles the members of a resource at `rate`, and takes their load from the links they cross.
    fn fill_up(&mut self, id: ResourceId, rate: f64) {
        let resource = &mut self.resources[id];
        resource.settled_in = self.sweeps;
        self.refill.order.push(id);
        let levels = &mut self.refill.levels[..];
        for watch in &resource.watched {
            let (level, flows) = (&mut levels[watch.crossed.index()], f64::from(watch.flows));
            *level = Level { spare: level.spare - flows * rate, flows: level.flows - flows };
        }
        let old_rate = resource.clock.rate();
        if exceeds(rate, old_rate) || exceeds(old_rate, rate) {
            resource.clock.set_rate(self.now, rate);
            self.choice.note_change(resource.watched.len());
            self.mark_finish_stale(id);
        }
    }
}
