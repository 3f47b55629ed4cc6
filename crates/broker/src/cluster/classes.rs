//! Nodes that take equally long over any task.

use std::cmp::Reverse;

use makespan_host::Node;
use makespan_model::{Endpoint, Link, NodeId, Task, Timing};
use makespan_network::Network;
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

/// The routes between the broker and a node. A missing route has infinite latency.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Routes {
    /// For inputs.
    pub inward: Link,
    /// For outputs.
    pub outward: Link,
}

impl Routes {
    /// The seconds of a task's input and output when nothing else is on the way.
    #[inline]
    pub fn times(&self, task: &Task) -> (f64, f64) {
        if task.nature.staged {
            (self.inward.time(task.input), self.outward.time(task.output))
        } else {
            (0.0, 0.0)
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Class {
    pub(super) speed: f64,
    pub(super) routes: Routes,
}

impl Class {
    /// Its speed, and each route's latency and bandwidth, signed so that more makes a task longer.
    #[inline]
    pub(super) fn costs(&self) -> [f64; 5] {
        let Routes { inward, outward } = self.routes;
        [-self.speed, inward.latency, -inward.bandwidth, outward.latency, -outward.bandwidth]
    }
}

#[derive(Debug)]
pub(super) struct Classes {
    list: Vec<Class>,
    of_node: Vec<u32>,
}

impl Classes {
    pub(super) fn new(nodes: &[Node], network: &Network) -> Self {
        const NO_ROUTE: Link = Link { latency: f64::INFINITY, ..Link::INSTANT };
        let (mut list, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut classify = |node: &Node| {
            let host = Endpoint::Host(node.host());
            let inward = network.path(Endpoint::Broker, host).unwrap_or(NO_ROUTE);
            let outward = network.path(host, Endpoint::Broker).unwrap_or(NO_ROUTE);
            let speed = node.processor().speed();
            let key = [speed, inward.latency, inward.bandwidth, outward.latency, outward.bandwidth];
            *numbers.entry(key.map(f64::to_bits)).or_insert_with(|| {
                list.push(Class { speed, routes: Routes { inward, outward } });
                list.len() as u32 - 1
            })
        };
        let of_node = nodes.iter().map(&mut classify).collect();
        Self { list, of_node }
    }

    #[inline]
    pub(super) fn number(&self, node: NodeId) -> usize {
        self.of_node[node.index()] as usize
    }

    #[inline]
    pub(super) fn of(&self, node: NodeId) -> &Class {
        &self.list[self.number(node)]
    }

    /// Leaves out most nodes that are never slower than another that can be reached.
    pub(super) fn without_outdone(&self, mut nodes: Vec<NodeId>) -> Vec<NodeId> {
        /// Comparing all pairs would take too long where few are left out.
        const COMPARED: usize = 64;
        let costs = |node: NodeId| self.of(node).costs();
        nodes.sort_by_key(|&node| Reverse(costs(node).map(OrderedFloat)));
        let mut kept = Vec::new();
        for node in nodes {
            let is_slower = |&other: &NodeId| {
                let mut pairs = costs(other).into_iter().zip(costs(node));
                pairs.all(|(other, own)| own <= other && other < f64::INFINITY)
            };
            if !kept.iter().rev().take(COMPARED).any(is_slower) {
                kept.push(node);
            }
        }
        kept
    }

    pub(super) fn len(&self) -> usize {
        self.list.len()
    }
}

/// A task, with its seconds on each host if its list gives them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Work<'a> {
    pub(crate) task: &'a Task,
    pub(crate) times: &'a [f64],
    /// The share of those that is still to do.
    pub(crate) share: f64,
}

impl Work<'_> {
    /// The seconds of computing on cores of its own.
    #[inline]
    pub(crate) fn seconds(&self, node: &Node) -> f64 {
        match self.task.nature.timing {
            Timing::Flop => node.processor().time(self.task.work),
            Timing::Seconds => self.task.work,
            Timing::PerHost => {
                self.times.get(node.host().index()).map_or(f64::INFINITY, |time| time * self.share)
            }
        }
    }
}
