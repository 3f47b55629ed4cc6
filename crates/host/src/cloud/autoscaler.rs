//! How many VMs a group should have, by the rule of Kubernetes' horizontal autoscaler.

use std::collections::VecDeque;
use std::ops::Range;

use makespan_kernel::instant_end;
use makespan_model::Scale;

use super::TOLERANCE;

/// A use that is within this share of the target changes nothing.
const DEAD_BAND: f64 = 0.1;

#[derive(Debug)]
pub(super) struct Autoscaler {
    scale: Scale,
    /// The group's VMs.
    pub(super) members: Range<usize>,
    /// How many it should have. It has more until those are idle.
    pub(super) wanted: usize,
    first_look: f64,
    looks: u64,
    /// The VMs' worth of cores that are held since `updated`, and its integral since the last look.
    busy: f64,
    updated: f64,
    busy_seconds: f64,
    /// What recent looks asked for, and when, without those that a later one matched.
    recent: VecDeque<(f64, usize)>,
}

impl Autoscaler {
    pub(super) fn new(scale: Scale, members: Range<usize>, start: f64) -> Self {
        Self {
            scale,
            members,
            wanted: 0,
            first_look: start,
            looks: 0,
            busy: 0.0,
            updated: 0.0,
            busy_seconds: 0.0,
            recent: VecDeque::new(),
        }
    }

    pub(super) fn next_look(&self) -> f64 {
        self.first_look + self.looks as f64 * self.scale.every
    }

    /// Whether its first look is still to come.
    pub(super) fn is_to_begin(&self) -> bool {
        self.looks == 0
    }

    /// Whether it would give VMs back if they stayed idle.
    pub(super) fn may_shrink(&self) -> bool {
        self.wanted > self.scale.min
    }

    pub(super) fn set_busy(&mut self, now: f64, busy: f64) {
        self.busy_seconds += self.busy * (now - self.updated);
        (self.busy, self.updated) = (busy, now);
    }

    /// Works out what is wanted. A VM that still boots counts as idle.
    pub(super) fn look(&mut self, now: f64) {
        self.set_busy(now, self.busy);
        self.looks += 1;
        let Scale { min, target, every, cooldown } = self.scale;
        let needed = std::mem::take(&mut self.busy_seconds) / every / target;
        let is_near = (needed / self.wanted as f64 - 1.0).abs() <= DEAD_BAND + TOLERANCE;
        let asked = if is_near { self.wanted } else { (needed - TOLERANCE).ceil() as usize };
        let asked = asked.max(min).min(self.members.len());
        self.recent.retain(|&(time, count)| count > asked && time + cooldown > instant_end(now));
        self.recent.push_back((now, asked));
        self.wanted = self.recent[0].1;
    }
}
