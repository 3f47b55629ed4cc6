//! What a platform has for the requests in a file, and the refusal of those that it cannot meet.

use std::path::Path;

use makespan_model::{HostGroup, Platform, PreemptMode, Resources, did_you_mean};

use crate::error::{listed, quoted, toml_string};
use crate::{Features, ReadError};

/// A kind of request that the user may choose to leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// GPUs, with their types.
    Gpus,
    /// Memory.
    Memory,
    /// Node counts and whole nodes.
    Nodes,
    /// Partitions.
    Partitions,
    /// All that keeps a job from arriving at its submit.
    Holds,
    /// Node features and types of GPU.
    Features,
}

impl Request {
    /// What `ignore` calls it in a log.
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Gpus => "gpus",
            Self::Memory => "memory",
            Self::Nodes => "nodes",
            Self::Partitions => "partitions",
            Self::Holds => "holds",
            Self::Features => "features",
        }
    }
}

/// A request that the platform cannot meet.
#[derive(Clone, Debug, PartialEq)]
pub struct Unmet {
    /// Its kind.
    pub request: Request,
    /// What is wrong.
    pub problem: String,
    /// What to add to the platform.
    pub fix: String,
}

impl Unmet {
    /// The fault of a file, for which the workload could also have this list as its `ignore`.
    pub(crate) fn in_file<'a>(
        self,
        file: &Path,
        ignore: impl Iterator<Item = &'a str>,
    ) -> ReadError {
        let ignore = Vec::from_iter(ignore.map(toml_string)).join(", ");
        let fix = format!("{}, or give the workload ignore = [{ignore}]", self.fix);
        ReadError::new(file, self.problem, fix)
    }
}

/// As much of a platform as decides how requests are read. It leaves out the numbers of hosts, so
/// that the points of a sweep share their tasks. The default is a pool of cores alone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offer {
    /// Whether it is no pool.
    pub(crate) has_nodes: bool,
    pub(crate) has_memory: bool,
    pub(crate) has_preemption: bool,
    has_gpus: bool,
    /// The names of the groups that have hosts.
    groups: Vec<String>,
    sizes: Sizes,
    features: Vec<String>,
    partitions: Vec<Partition>,
    pub(crate) reservations: Vec<String>,
    /// When reservations and listed outages end.
    pub(crate) downtime_ends: Vec<f64>,
}

#[derive(Clone, Debug, PartialEq)]
struct Partition {
    name: String,
    max_time: Option<f64>,
    sizes: Sizes,
}

/// The different amounts that some hosts have, rising.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Sizes {
    pub cores: Vec<u64>,
    pub mebibytes: Vec<u64>,
}

impl Sizes {
    fn of(hosts: impl Iterator<Item = Resources> + Clone) -> Self {
        let memories = hosts.clone().map(Resources::memory).filter(|bytes| bytes.is_finite());
        Self {
            cores: distinct(hosts.map(|host| host.cores().into())),
            mebibytes: distinct(memories.map(|bytes| bytes as u64 >> 20)),
        }
    }
}

fn distinct<T: Ord>(values: impl Iterator<Item = T>) -> Vec<T> {
    let mut values = Vec::from_iter(values);
    values.sort_unstable();
    values.dedup();
    values
}

impl Offer {
    /// That of a platform.
    pub fn of(platform: &Platform) -> Self {
        let mut first = 0;
        let with_indices = |group: &'_ HostGroup| {
            first += group.naming.members();
            first - group.naming.members()..first
        };
        let groups = platform.hosts.iter().zip(platform.hosts.iter().map(with_indices));
        let groups = Vec::from_iter(groups.filter(|(_, hosts)| !hosts.is_empty()));
        let hosts = || groups.iter().map(|&(group, _)| group);
        let vms = platform.vms.iter().filter(|group| group.naming.members() > 0);
        let mut nodes = Vec::from_iter(vms.map(|group| group.capacity.resources));
        if nodes.is_empty() {
            nodes.extend(hosts().map(|group| group.capacity.resources));
        }
        let partition = |partition: &makespan_model::Partition| {
            let within = groups.iter().filter(|(_, hosts)| {
                let next = partition.hosts.partition_point(|range| range.end <= hosts.start);
                partition.hosts.get(next).is_some_and(|range| range.start < hosts.end)
            });
            Partition {
                name: partition.name.clone(),
                max_time: partition.max_time,
                sizes: Sizes::of(within.map(|(group, _)| group.capacity.resources)),
            }
        };
        let outages = platform.failures.outages.iter().map(|outage| outage.at + outage.duration);
        Self {
            has_nodes: !platform.is_pool(),
            has_memory: nodes.iter().any(|node| node.memory().is_finite()),
            has_preemption: platform.partitions.iter().any(|p| p.preempt_mode != PreemptMode::Off)
                || platform.accounting.qos.iter().any(|qos| !qos.preempt.is_empty()),
            has_gpus: nodes.iter().any(|node| node.gpus() > 0),
            groups: hosts().map(|group| group.naming.name.clone()).collect(),
            sizes: Sizes::of(nodes.iter().copied()),
            features: distinct(hosts().flat_map(|group| group.features.iter().cloned())),
            partitions: platform.partitions.iter().map(partition).collect(),
            reservations: distinct(platform.reservations.iter().filter_map(|r| r.name.clone())),
            downtime_ends: platform.reservations.iter().map(|r| r.until).chain(outages).collect(),
        }
    }

    /// The same, for jobs that were recorded on the hosts of `site`. What they got there tells what
    /// they asked for.
    #[must_use]
    pub fn recorded_on(mut self, site: &Self) -> Self {
        self.sizes.clone_from(&site.sizes);
        for partition in &mut self.partitions {
            partition.sizes.clone_from(site.sizes(&partition.name));
        }
        self
    }

    fn partition(&self, name: &str) -> Option<&Partition> {
        self.partitions.iter().find(|partition| partition.name == name)
    }

    pub(crate) fn has_partition(&self, name: &str) -> bool {
        self.partition(name).is_some()
    }

    pub(crate) fn max_time(&self, partition: &str) -> Option<f64> {
        self.partition(partition)?.max_time
    }

    /// Those of the hosts in a partition, or else of all.
    pub(crate) fn sizes(&self, partition: &str) -> &Sizes {
        self.partition(partition).map_or(&self.sizes, |partition| &partition.sizes)
    }

    /// Refuses tasks that ask for GPUs, unless there are some.
    pub fn check_gpus(&self) -> Result<(), Unmet> {
        if self.has_gpus {
            return Ok(());
        }
        Err(Unmet {
            request: Request::Gpus,
            problem: "jobs ask for GPUs, but no host has any".to_owned(),
            fix: "give the hosts that have them a line such as gpus = 4".to_owned(),
        })
    }

    /// Whether tasks in the partitions `names` are held to them. They are not if the platform has
    /// none, and its hosts are a pool or all alike.
    pub(crate) fn check_partitions(&self, names: &[&str]) -> Result<bool, Unmet> {
        const NAMED: usize = 20;
        if self.partitions.is_empty() && (!self.has_nodes || self.groups.len() < 2) {
            return Ok(false);
        }
        let missing = names.iter().filter(|name| !self.has_partition(name)).take(NAMED);
        let missing = Vec::from_iter(missing);
        let Some(&&first) = missing.first() else { return Ok(true) };
        let (noun, each) = match missing.len() {
            1 => ("partition", ""),
            _ => ("partitions", ", and likewise for the others"),
        };
        let group = self.groups.iter().find(|group| *group == first).or(self.groups.first());
        Err(Unmet {
            request: Request::Partitions,
            problem: format!(
                "jobs are in the {noun} {}, but nothing says which hosts those jobs may use",
                listed(&missing, "and")
            ),
            fix: format!(
                "add [[partitions]] with name = {} and its hosts, as in hosts = [{}]{each}",
                toml_string(first),
                toml_string(group.map_or("", String::as_str))
            ),
        })
    }

    /// The features as the hosts spell them, without the alternatives that no host has.
    pub(crate) fn check_features(&self, features: &Features) -> Result<Features, Unmet> {
        let known = || self.features.iter().map(String::as_str);
        let offered = |wanted: &Vec<String>| {
            let is_wanted = |name: &&str| wanted.iter().any(|w| w.eq_ignore_ascii_case(name));
            let found = Vec::from_iter(known().filter(is_wanted).map(str::to_owned));
            let Some(first) = wanted.first().filter(|_| found.is_empty()) else { return Ok(found) };
            let question = did_you_mean(first, known()).map(|question| question + " If not, ");
            Err(Unmet {
                request: Request::Features,
                problem: format!(
                    "jobs ask for the feature or type of GPU {}, which no host has",
                    listed(wanted, "or")
                ),
                fix: format!(
                    "{}give the hosts that have it features = [{}]",
                    question.unwrap_or_default(),
                    toml_string(first)
                ),
            })
        };
        features.iter().map(offered).collect()
    }
}

/// The refusal of an expression of features that cannot be read.
pub(crate) fn unreadable_features(text: &str) -> Unmet {
    Unmet {
        request: Request::Features,
        problem: format!("the constraint {} is no condition on each host alone", quoted(text)),
        fix: "write it with names, `&`, `|` and parentheses".to_owned(),
    }
}
