//! Progressive filling, limited to the resources that a change reaches.
//!
//! A sweep goes from slow rates to fast ones, since a flow's rate depends only on slower flows. A
//! resource that is found to be as fair as before passes nothing on. Each is settled at most once
//! in a sweep, so that rounding cannot make one go on for ever.

use super::MaxMinSolver;
use super::crossing::CrossingId;
use super::resource::ResourceId;
use crate::collections::Id;

/// Rates this close differ by rounding alone, which is no reason to move flows between bottlenecks.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

pub(super) fn exceeds(rate: f64, other: f64) -> bool {
    rate > other * (1.0 + ROUNDING)
}

/// What a resource needs done once the sweep reaches `rate`.
#[derive(Clone, Copy)]
struct Action {
    rate: f64,
    /// Its key in the queue of the sweep.
    key: f64,
    /// Members that meet a ceiling and must leave. Without any, the resource is full at `rate`.
    evict: Option<CrossingId>,
}

impl MaxMinSolver {
    pub(super) fn sweep(&mut self) {
        self.sweeps += 1;
        loop {
            while let Some(id) = self.stale.pop_front() {
                self.examine(id);
            }
            let Some((key, id)) = self.sweep_queue.pop_up_to(f64::INFINITY) else {
                return;
            };
            match self.next_action(id) {
                Some(action) if action.key > key => self.sweep_queue.set(id, action.key),
                Some(action) => self.apply(id, action),
                None => {}
            }
        }
    }

    /// Queues a resource no later than it needs attention, or drops it if it is an idle link.
    fn examine(&mut self, id: ResourceId) {
        let has_sole_crossing = self.cap_sole_crossing(id);
        let resource = &mut self.resources[id];
        resource.stale = false;
        resource.rising &= !resource.members.is_empty();
        if has_sole_crossing {
            self.shortcuts.sole_crossings += 1;
            self.sweep_queue.remove(id);
        } else if self.drop_if_idle(id) {
            // Nothing is left to plan for.
        } else if self.is_due_early(id) {
            self.shortcuts.already_queued += 1;
        } else if let Some(action) = self.next_action(id) {
            self.sweep_queue.set(id, action.key);
        }
    }

    /// Whether the sweep will come to a resource well before it reaches the members' old rate. If
    /// so planning can wait, which spares a busy link from doing it for each of its crossings.
    fn is_due_early(&self, id: ResourceId) -> bool {
        let old_rate = self.resources[id].rate_bound();
        (self.sweep_queue.key(id)).is_some_and(|key| key * (1.0 + 4.0 * ROUNDING) < old_rate)
    }

    /// Finds what a resource needs, if anything, and lets its members rise if there is room.
    fn next_action(&mut self, id: ResourceId) -> Option<Action> {
        // A link may have fallen idle, and been dropped, since it was queued.
        let resource = self.resources.get(id.index())?;
        if resource.settled_in == self.sweeps {
            return None;
        }
        let share = self.fair_share(id)?;
        if exceeds(share, self.resources[id].rate_bound()) {
            self.resources[id].rising = true;
            self.notify_watchers(id);
        }
        let resource = &self.resources[id];
        let ceiling = resource.ceilings.peek();
        let ceiling = ceiling.filter(|&(ceiling, _)| exceeds(share, ceiling));
        if ceiling.is_none() && self.too_fast.is_empty() && !exceeds(resource.rate_bound(), share) {
            self.shortcuts.still_fair += 1;
            return None;
        }
        let rate = ceiling.map_or(share, |(ceiling, _)| ceiling);
        // Of links that fill up together, one that already has the flows goes first and keeps them.
        let key = match resource.members.len() {
            0 => rate * (1.0 + ROUNDING),
            _ => rate,
        };
        let evict = ceiling.map(|(_, crossing)| crossing);
        Some(Action { rate, key, evict })
    }

    /// The rate that fills a resource when its members, and the crossings that it must slow down,
    /// all move at it. Those crossings are left in `too_fast`. `None` if it holds nobody back.
    fn fair_share(&mut self, id: ResourceId) -> Option<f64> {
        self.too_fast.clear();
        let resource = &mut self.resources[id];
        if resource.link.is_none() {
            return (!resource.members.is_empty()).then_some(resource.capacity);
        }
        let mut spare = resource.spare;
        let mut flows = resource.members.len() as f64;
        while let Some((_, crossing_id)) = resource.cross_traffic.peek() {
            let crossing = &self.crossings[crossing_id];
            let more_flows = flows + f64::from(crossing.flows);
            let mut more_spare = spare;
            more_spare.add(crossing.load());
            if !exceeds(crossing.counted_rate, more_spare.value() / more_flows) {
                break;
            }
            (spare, flows) = (more_spare, more_flows);
            resource.cross_traffic.remove(crossing_id, &mut self.cross_traffic_positions);
            self.too_fast.push(crossing_id);
        }
        for &crossing_id in &self.too_fast {
            let key = -self.crossings[crossing_id].counted_rate;
            resource.cross_traffic.set(crossing_id, key, &mut self.cross_traffic_positions);
        }
        (flows > 0.0).then(|| spare.value() / flows)
    }

    fn apply(&mut self, id: ResourceId, action: Action) {
        if let Some(crossing) = action.evict {
            self.settle(self.crossings[crossing].crossed, action.rate);
            self.adopt(crossing);
        } else {
            self.settle(id, action.rate);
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
            self.choice.note_change(resource.watched.len());
            self.notify_watchers(id);
            self.mark_changed(id);
        }
    }

    /// Makes the flows of a crossing members of the resource that they cross.
    pub(super) fn adopt(&mut self, id: CrossingId) {
        let bottleneck = self.crossings[id].crossed;
        let mut cursor = self.crossings[id].first_hop;
        while let Some(hop) = cursor {
            let flow = self.hops[hop].flow;
            cursor = self.hops[hop].next;
            if let Some(left) = self.leave(flow) {
                self.join(flow, bottleneck, left);
            }
        }
    }
}
