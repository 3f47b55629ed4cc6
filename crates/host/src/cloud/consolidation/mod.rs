//! The controller that relieves overloaded hosts, and empties those that others can do without.

mod detector;
mod histories;
mod network;
mod plan;
mod regression;
mod screen;
mod selector;

use makespan_model::{Consolidation, Detector};

use super::TOLERANCE;
use super::inventory::Inventory;
use detector::Overload;
use histories::Histories;
use plan::{Plan, PlannedHost};
use selector::Chooser;

/// Where a VM is, or is bound for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Position {
    pub(super) host: usize,
    /// Whether it boots or migrates, and so cannot be moved.
    pub(super) is_fixed: bool,
    /// The host that it is leaving, which still holds its memory.
    pub(super) leaves: Option<usize>,
}

/// A VM, its source and its target.
type Move = (usize, usize, usize);

#[derive(Debug)]
pub(super) struct Controller {
    settings: Consolidation,
    chooser: Chooser,
    histories: Histories,
    /// Kept to spare each round its lists.
    hosts: Vec<PlannedHost>,
}

impl Controller {
    /// The built-in controller, if the scenario has one.
    pub(super) fn new(inventory: &Inventory, seed: u64) -> Option<Self> {
        let settings = inventory
            .cloud
            .consolidation
            .filter(|it| !it.is_by_policy && it.detector != Detector::None)?;
        let hosts = vec![PlannedHost::default(); inventory.hosts.len()];
        Some(Self {
            settings,
            chooser: Chooser::new(settings.selector, seed),
            histories: Histories::default(),
            hosts,
        })
    }

    /// The migrations to begin at this `sample`, given the position of each VM that has one.
    pub(super) fn round(
        &mut self,
        inventory: &Inventory,
        sample: usize,
        positions: impl Iterator<Item = Option<Position>>,
    ) -> Vec<Move> {
        let overload = Overload::new(&self.settings, sample);
        self.histories.update(inventory, sample, overload.length());
        let mut plan = Plan::new(inventory, &self.histories, overload, &mut self.hosts, positions);
        let mut moves = Vec::new();

        let mut evicted = Vec::new();
        for host in plan.close_hot_hosts() {
            let mut movable = plan.movable(host);
            while !movable.is_empty() && plan.is_overloaded(host) {
                let vm = movable.remove(self.chooser.pick(inventory, sample, &movable));
                plan.remove(vm, host);
                evicted.push((vm, host));
            }
        }
        evicted.sort_by(|a, b| plan.by_falling_demand(a.0, b.0));
        for (vm, source) in evicted {
            moves.extend(plan.place(vm, source, true).map(|target| (vm, source, target)));
        }

        let mut others = plan.cool_hosts();
        others.sort_by_key(|&host| (plan.utilisation(host) / TOLERANCE).round() as u64);
        others.into_iter().for_each(|host| plan.drain(host, &mut moves));
        moves
    }
}
