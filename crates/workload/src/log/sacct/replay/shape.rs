//! How a job lies on nodes, as far as its row tells.

use makespan_model::{Resources, Split};

use super::super::detail::Detail;
use super::super::resources::{Amounts, MEBIBYTE, Per};
use crate::offer::Sizes;

/// A job that gets whole cores has up to so many times the CPUs that it asks for.
const THREADS: u64 = 2;

/// What a job asks for, and how that is divided.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub request: Resources,
    pub split: Split,
    pub is_exclusive: bool,
    pub takes_all_memory: bool,
}

/// The nodes of a job's partition.
#[derive(Clone, Copy)]
pub(super) struct Nodes<'a> {
    pub sizes: &'a Sizes,
    /// The most CPUs that any job in the dump had on each of its nodes.
    pub widest: u32,
}

fn resources(amounts: Amounts) -> Resources {
    Resources::NONE.with_cores(amounts.cpus).with_gpus(amounts.gpus).with_memory(amounts.memory)
}

/// Whether so many `nodes`, of two of these rising `sizes`, add up to `total`.
fn is_sum_of_unequal(total: u64, nodes: u64, sizes: &[u64]) -> bool {
    let is_sum = |small: u64, large: u64| {
        let (least, most) = (small.saturating_mul(nodes), large.saturating_mul(nodes));
        least < total && total < most && (total - least).is_multiple_of(large - small)
    };
    sizes.iter().any(|&small| sizes.iter().any(|&large| is_sum(small, large)))
}

impl Detail {
    /// The nodes that it got, or else those that it asked for; 0 if the dump has neither.
    pub(super) fn nodes(&self) -> u32 {
        let nodes = if self.allocated.nodes > 0 { self.allocated } else { self.requested }.nodes;
        nodes.min(self.allocated.cpus)
    }

    /// All that it got, wherever there is room.
    pub(super) fn pooled(&self) -> Shape {
        Shape {
            request: resources(self.allocated),
            split: Split::AsNeeded,
            is_exclusive: false,
            takes_all_memory: false,
        }
    }

    pub(super) fn shape(&self, site: Nodes) -> Shape {
        let nodes = self.nodes();
        if nodes == 0 {
            return self.pooled();
        }
        let is_exclusive = self.options.is_exclusive || self.has_whole_nodes(site);
        let takes_all_memory =
            self.options.takes_all_memory || (is_exclusive && self.has_unequal_memories(site));
        let mut amounts = self.allocated;
        if is_exclusive && self.requested.cpus > 0 {
            amounts.cpus = self.requested.cpus.clamp(nodes, amounts.cpus);
            amounts.gpus = self.requested.gpus;
        }
        let (least_nodes, most_nodes) = self.node_range(amounts, site);
        let options = &self.options;
        // Slurm puts a bare number of tasks wherever CPUs are free.
        let is_uneven = !amounts.cpus.is_multiple_of(nodes)
            || (options.tasks > nodes && nodes > 1 && !options.has_tasks_per_node);
        if least_nodes == most_nodes && !is_uneven {
            return Shape {
                request: resources(amounts),
                split: Split::Even(nodes),
                is_exclusive,
                takes_all_memory,
            };
        }
        let step = Some(options.cpus_per_task)
            .filter(|&step| amounts.cpus.is_multiple_of(step) && amounts.cpus / step >= nodes)
            .unwrap_or(1);
        let is_memory_per_node = self.is_memory_per_node(least_nodes);
        if is_memory_per_node {
            amounts.memory = (amounts.memory / f64::from(nodes) * f64::from(least_nodes)).round();
        }
        if least_nodes < nodes {
            amounts.gpus = amounts.gpus / nodes * least_nodes;
        }
        let most_nodes = most_nodes.min(amounts.cpus / step);
        let split = Split::Free { least_nodes, most_nodes, step, is_memory_per_node };
        Shape { request: resources(amounts), split, is_exclusive, takes_all_memory }
    }

    /// Whether it got more CPUs than it asked for because it got whole nodes, and not because CPUs
    /// come in whole cores, or with its GPUs or its memory.
    fn has_whole_nodes(&self, site: Nodes) -> bool {
        let (asked, got) = (u64::from(self.requested.cpus), u64::from(self.allocated.cpus));
        // With whole nodes come all their GPUs. Without more of those, the CPUs may be theirs.
        let has_gpus_as_asked =
            self.requested.gpus > 0 && self.allocated.gpus <= self.requested.gpus;
        if asked == 0 || got <= asked || has_gpus_as_asked {
            return false;
        }
        let (nodes, sizes) = (u64::from(self.nodes()), &site.sizes.cores);
        let fills_hosts = sizes.iter().any(|size| size * nodes == got)
            || is_sum_of_unequal(got, nodes, sizes)
            || (self.allocated.nodes > 0 && sizes.iter().all(|size| size * nodes < got));
        // The scenario may have larger hosts than those on which it ran.
        let is_widest = got == u64::from(site.widest) * nodes && self.requested.gpus == 0;
        fills_hosts || (is_widest && got > THREADS * asked)
    }

    /// Whether its memory is all that nodes of different sizes have, as after `--mem=0` in a script.
    fn has_unequal_memories(&self, site: Nodes) -> bool {
        let (got, nodes) = ((self.allocated.memory / MEBIBYTE) as u64, self.nodes().into());
        self.allocated.memory != self.requested.memory
            && is_sum_of_unequal(got, nodes, &site.sizes.mebibytes)
    }

    /// The fewest and the most nodes that would have done.
    fn node_range(&self, amounts: Amounts, site: Nodes) -> (u32, u32) {
        let (nodes, options) = (self.nodes(), &self.options);
        let asked = if self.requested.nodes > 0 { self.requested.nodes.min(nodes) } else { nodes };
        let largest = site.sizes.cores.last().map_or(u64::MAX, |size| size * u64::from(nodes));
        let is_too_wide = self.allocated.nodes == 0 && u64::from(amounts.cpus) > largest;
        let is_stated =
            options.least_nodes > 0 && (options.least_nodes..=options.most_nodes).contains(&nodes);
        let range = if options.has_tasks_per_node && !is_too_wide {
            (nodes, nodes)
        } else if is_stated {
            (options.least_nodes, options.most_nodes)
        } else if asked < nodes || is_too_wide {
            (asked, u32::MAX)
        } else if options.tasks > nodes && amounts.gpus == 0 {
            (asked, options.tasks)
        } else {
            (nodes, nodes)
        };
        // GPUs that are counted for the whole job would not fit on fewer nodes.
        let are_per_node = u64::from(self.requested.gpus) * u64::from(nodes)
            == u64::from(amounts.gpus) * u64::from(range.0);
        if are_per_node { range } else { (nodes, nodes) }
    }

    fn is_memory_per_node(&self, least_nodes: u32) -> bool {
        let (nodes, memory) = (f64::from(self.nodes()), self.allocated.memory);
        let is_shared_by = |parts: f64| (memory / MEBIBYTE / parts).fract() == 0.0;
        match self.options.memory_per {
            _ if memory == 0.0 => false,
            Some(per) => per == Per::Node,
            None if least_nodes < self.nodes() => {
                self.requested.memory * nodes == memory * f64::from(least_nodes)
            }
            None => is_shared_by(nodes) && !is_shared_by(f64::from(self.allocated.cpus)),
        }
    }
}
