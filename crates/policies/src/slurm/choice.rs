//! Which of the usable nodes a job gets: the lowest weight, then the block that fits best.

use std::cmp::Reverse;
use std::ops::Range;

use makespan_broker::{Constraints, Demand, Resources, Split};

use super::cluster::{Cluster, Node};

/// What a usable node could give a job.
#[derive(Clone, Copy, Debug)]
struct Offer {
    node: usize,
    weight: u32,
    units: u32,
    /// The cores by which it is ranked.
    cores: u32,
}

/// Usable nodes of one weight that are neighbours.
#[derive(Debug)]
struct Block {
    offers: Range<usize>,
    weight: u32,
    units: u64,
    cores: u64,
}

/// The offers for one job. It is kept from job to job for its memory.
#[derive(Debug, Default)]
pub(super) struct Chooser {
    offers: Vec<Offer>,
    blocks: Vec<Block>,
    chosen: Vec<usize>,
}

/// What is still to be found.
#[derive(Clone, Copy)]
struct Need {
    units: u64,
    nodes: usize,
}

/// The units and the cores of a node's offer.
#[inline]
fn sizes_of(demand: &Demand, room: Resources, capacity: Resources) -> (u32, u32) {
    let units = demand.offer(room, capacity);
    let cores = match demand.constraints().split {
        _ if demand.constraints().is_exclusive => room.cores(),
        // A job on one node is taken to be one task, whose cores come in multiples.
        _ if demand.nodes().1 == 1 => room.cores() - room.cores() % demand.request().cores().max(1),
        Split::Free { step, .. } => units.saturating_mul(step),
        _ => units,
    };
    (units, cores)
}

/// Whether a job that has room on a node ranks it as if it were idle, given the most cores of any.
pub(super) fn ignores_room(demand: &Demand, most_cores: u32) -> bool {
    let Constraints { split, is_exclusive, .. } = demand.constraints();
    let (units, fills_half) = (demand.units(), demand.request().cores() > most_cores / 2);
    !matches!(split, Split::Free { .. })
        && demand.nodes() == (units, units)
        && (units > 1 || *is_exclusive || fills_half)
}

impl Chooser {
    /// The nodes for a job out of some, which rise, in the order in which they are taken.
    #[inline]
    pub(super) fn choose(
        &mut self,
        cluster: &Cluster,
        demand: &Demand,
        nodes: impl Iterator<Item = usize>,
        room: impl Fn(usize) -> Resources,
    ) -> Option<&[usize]> {
        self.offers.clear();
        self.blocks.clear();
        // Neighbours are often alike.
        let (mut last, mut sizes) = (None, (0, 0));
        for node in nodes {
            let Node { weight, capacity, .. } = cluster.nodes[node];
            let state = (room(node), capacity);
            if last != Some(state) {
                (last, sizes) = (Some(state), sizes_of(demand, state.0, capacity));
            }
            if let (units @ 1.., cores) = sizes {
                self.add(Offer { node, weight, units, cores });
            }
        }
        self.take(demand)
    }

    #[inline(always)]
    fn add(&mut self, offer: Offer) {
        let Offer { node, weight, units, cores } = offer;
        let follows =
            self.offers.last().is_some_and(|it| it.node + 1 == node && it.weight == weight);
        let place = self.offers.len();
        self.offers.push(offer);
        match self.blocks.last_mut() {
            Some(block) if follows => {
                block.offers.end += 1;
                block.units += u64::from(units);
                block.cores += u64::from(cores);
            }
            _ => {
                let (units, cores) = (units.into(), cores.into());
                self.blocks.push(Block { offers: place..place + 1, weight, units, cores });
            }
        }
    }

    fn take(&mut self, demand: &Demand) -> Option<&[usize]> {
        let (least, most) = demand.nodes();
        let need = Need { units: demand.units().into(), nodes: least as usize };
        let units: u64 = self.blocks.iter().map(|block| block.units).sum();
        if units < need.units || self.offers.len() < need.nodes {
            return None;
        }
        let found = self.take_blocks(need, most as usize) || self.take_largest(need, most as usize);
        found.then_some(&self.chosen)
    }

    fn take_blocks(&mut self, mut need: Need, most: usize) -> bool {
        self.chosen.clear();
        while !need.is_met() {
            let rank = |(_, block): &(usize, &Block)| {
                let suffices = block.units >= need.units && block.offers.len() >= need.nodes;
                let size = if suffices { block.cores } else { u64::MAX - block.cores };
                (block.weight, size)
            };
            let Some((best, _)) = self.blocks.iter().enumerate().min_by_key(rank) else {
                return false;
            };
            let offers = &self.offers[self.blocks.remove(best).offers];
            let sufficient = offers.iter().filter(|offer| u64::from(offer.units) >= need.units);
            let single = sufficient.min_by_key(|offer| offer.cores).filter(|_| need.nodes <= 1);
            for offer in single.map_or(offers, std::slice::from_ref) {
                if need.is_met() {
                    break;
                }
                need.take(offer);
                self.chosen.push(offer.node);
            }
        }
        self.chosen.len() <= most
    }

    /// For a job that the blocks would spread over too many nodes.
    fn take_largest(&mut self, mut need: Need, most: usize) -> bool {
        self.chosen.clear();
        self.offers.sort_by_key(|offer| (Reverse(offer.units), offer.weight));
        for offer in self.offers.iter().take(most) {
            need.take(offer);
            self.chosen.push(offer.node);
            if need.is_met() {
                return true;
            }
        }
        false
    }
}

impl Need {
    fn is_met(self) -> bool {
        self.units == 0 && self.nodes == 0
    }

    fn take(&mut self, offer: &Offer) {
        self.units = self.units.saturating_sub(offer.units.into());
        self.nodes = self.nodes.saturating_sub(1);
    }
}
