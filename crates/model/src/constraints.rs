//! Where a task may run, and how it is divided among hosts.

use std::num::NonZeroU32;

/// Names an entry of its list's `constraints`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConstraintsId(NonZeroU32);

impl ConstraintsId {
    /// The id of this position.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add(index as u32))
    }

    /// Its position, from 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What a task asks for besides amounts. Many tasks share one.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Constraints {
    /// How its request is divided among hosts.
    pub split: Split,
    /// Whether it needs idle hosts, and takes all their cores and GPUs.
    pub is_exclusive: bool,
    /// Whether it takes all the memory of its hosts, whatever they have.
    pub takes_all_memory: bool,
    /// Whether it asks to be cancelled, and not requeued, if it is preempted.
    pub forbids_requeue: bool,
    /// It runs within one of these partitions. Without any, here or in the platform, it runs
    /// anywhere.
    pub partitions: Vec<String>,
    /// Each of its hosts has at least one feature out of each of these lists.
    pub features: Vec<Vec<String>>,
    /// The reservation within whose hosts and time it runs.
    pub reservation: Option<String>,
    /// Its part in a heterogeneous job.
    pub component: Component,
    /// The array whose limit on running tasks it is under.
    pub throttle: Option<Throttle>,
    /// Whether it was running when the log began. It starts before the policy is asked.
    pub is_running: bool,
}

/// How a request is divided among hosts. It always takes a core on each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Split {
    /// As without constraints: one host, unless it is wider than any or its nature is to span.
    #[default]
    AsNeeded,
    /// So many hosts, each with an equal share as far as whole numbers allow. If the hosts are too
    /// unequal for that, the shares follow what the hosts have.
    Even(u32),
    /// Cores wherever they are free. Each host gives `gpus / least_nodes` GPUs, rounded up.
    Free {
        /// The fewest hosts; at least one.
        least_nodes: u32,
        /// The most hosts.
        most_nodes: u32,
        /// The cores on each host are a multiple of this; at least one.
        step: u32,
        /// Whether each host gives `memory / least_nodes`. Otherwise memory goes with the cores.
        is_memory_per_node: bool,
    },
}

/// A task's part in a heterogeneous job, whose components start together. They follow one another
/// in their list, and have one submit time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Component {
    /// It is a whole job.
    #[default]
    Whole,
    /// It is the first, and so many follow it.
    Leader(u32),
    /// It is a later one, which policies do not see waiting.
    Follower,
}

/// A limit on how many tasks of an array wait or run at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Throttle {
    /// Tells the array from the others of its list.
    pub array: u32,
    /// The limit; at least one.
    pub limit: u32,
}

/// What a log or table records of a task, besides what it asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct JobRecord {
    /// The seconds from its submission until it became eligible, which is its `submit` here.
    pub held: f64,
    /// How long it really waited from its `submit`. It is for comparison, and no policy sees it.
    pub recorded_wait: Option<f64>,
    /// The partition that results count it under: an index into its list's `names`.
    pub partition: u32,
    /// Its account, likewise.
    pub account: u32,
    /// Its quality of service, likewise.
    pub qos: u32,
    /// What is taken off its priority.
    pub nice: i32,
    /// Whether it counts in results. Otherwise it only holds resources.
    pub is_measured: bool,
}

impl JobRecord {
    /// The record of a measured task of which nothing is known. Name 0 is the empty one.
    pub const EMPTY: Self = Self {
        held: 0.0,
        recorded_wait: None,
        partition: 0,
        account: 0,
        qos: 0,
        nice: 0,
        is_measured: true,
    };
}
