//! The limits of qualities of service and of associations, and what running jobs hold of them.

use makespan_broker::{NodeId, Qos, Resources, UsageLimit};
use rustc_hash::FxHashMap;

use super::associations::Associations;

/// Jobs, cores, GPUs, bytes and hosts.
type Amounts = [f64; 5];
const JOBS: usize = 0;
const NODES: usize = 4;
const UNLIMITED: Amounts = [f64::INFINITY; 5];

fn amounts(held: Resources, nodes: usize) -> Amounts {
    [1.0, held.cores().into(), held.gpus().into(), held.memory(), nodes as f64]
}

fn most(limit: UsageLimit) -> Amounts {
    let count = |count: Option<u32>| count.map(f64::from);
    let UsageLimit { jobs, cores, gpus, memory, nodes } = limit;
    [count(jobs), count(cores), count(gpus), memory, count(nodes)]
        .map(|most| most.unwrap_or(f64::INFINITY))
}

/// What of `limit` the levels before it have not `set`. It then counts as set too.
fn remaining(limit: UsageLimit, set: &mut Amounts) -> Amounts {
    let mut most = most(limit);
    for (most, set) in most.iter_mut().zip(set) {
        if set.is_finite() {
            *most = f64::INFINITY;
        } else {
            *set = *most;
        }
    }
    most
}

/// Which running jobs are counted together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scope {
    Qos(usize),
    QosAndUser(usize, usize),
    QosAndAccount(usize, Option<usize>),
    Association(usize),
}

#[derive(Debug, Default)]
struct Counter {
    used: Amounts,
    /// The jobs on each host, if hosts are limited. A host that they share counts once.
    nodes: Option<FxHashMap<NodeId, u32>>,
}

/// The limits on the jobs of one association, QOS and partition.
#[derive(Debug)]
pub(super) struct Rules {
    per_job: Amounts,
    /// Each counter that its jobs add to, with the most that it may reach for them.
    counters: Vec<(usize, Amounts)>,
}

/// Which kind of limit holds a job back.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hold {
    Jobs,
    Resources,
}

#[derive(Debug, Default)]
pub(super) struct Limits {
    scopes: FxHashMap<Scope, usize>,
    counters: Vec<Counter>,
}

impl Limits {
    /// `qualities` are the partition's QOS and then the job's, each with its number.
    pub(super) fn rules(
        &mut self,
        qualities: &[(usize, &Qos)],
        user: usize,
        association: usize,
        tree: &Associations,
    ) -> Rules {
        let mut rules = Rules { per_job: UNLIMITED, counters: Vec::new() };
        let [mut group, mut per_user, mut per_account] = [UNLIMITED; 3];
        let mut add = |scope, is_limited: bool, counts_nodes: bool, most: Amounts| {
            if is_limited {
                let counter = *self.scopes.entry(scope).or_insert_with(|| {
                    let nodes = counts_nodes.then(FxHashMap::default);
                    self.counters.push(Counter { nodes, ..Counter::default() });
                    self.counters.len() - 1
                });
                rules.counters.push((counter, most));
            }
        };
        let account = tree.member(association).parent;
        for &(number, qos) in qualities {
            for (scope, limit, set) in [
                (Scope::Qos(number), qos.group, &mut group),
                (Scope::QosAndUser(number, user), qos.per_user, &mut per_user),
                (Scope::QosAndAccount(number, account), qos.per_account, &mut per_account),
            ] {
                let is_limited = limit != UsageLimit::default();
                add(scope, is_limited, limit.nodes.is_some(), remaining(limit, set));
            }
            remaining(qos.per_job, &mut rules.per_job);
        }
        let max_jobs =
            tree.upwards(association).find_map(|level| tree.member(level).association.max_jobs);
        let has_qos_max_jobs = per_user[JOBS].is_finite() || per_account[JOBS].is_finite();
        for level in tree.upwards(association) {
            let own = &tree.member(level).association;
            // An account's group limit holds for all below it, whatever their own.
            let mut most = remaining(own.group, &mut group.clone());
            let max_jobs = max_jobs.filter(|_| level == association);
            if let Some(jobs) = max_jobs.filter(|_| !has_qos_max_jobs) {
                most[JOBS] = most[JOBS].min(jobs.into());
            }
            let is_limited = own.group != UsageLimit::default() || max_jobs.is_some();
            add(Scope::Association(level), is_limited, own.group.nodes.is_some(), most);
            remaining(own.per_job, &mut rules.per_job);
        }
        rules
    }

    /// What keeps a job back wherever it would run.
    #[inline]
    pub(super) fn hold(&self, rules: &Rules, request: Resources) -> Option<Hold> {
        let mut hold = None;
        for &(counter, most) in &rules.counters {
            let (used, asked) = (self.counters[counter].used, amounts(request, 0));
            if used[JOBS] >= most[JOBS] {
                return Some(Hold::Jobs);
            }
            if (0..NODES).any(|kind| used[kind] + asked[kind] > most[kind]) {
                hold = Some(Hold::Resources);
            }
        }
        hold
    }

    /// Whether a job may take so many nodes on which no job that counts with it runs.
    #[inline]
    pub(super) fn allow_nodes(&self, rules: &Rules, count: usize) -> bool {
        rules.counters.iter().all(|&(counter, most)| {
            let nodes = self.counters[counter].nodes.as_ref();
            nodes.is_none_or(|nodes| (nodes.len() + count) as f64 <= most[NODES])
        })
    }

    /// Whether a job may take these very resources.
    pub(super) fn allow(&self, rules: &Rules, holdings: &[(NodeId, Resources)]) -> bool {
        let asked = amounts(total(holdings), holdings.len());
        is_within(asked, rules.per_job)
            && rules.counters.iter().all(|&(counter, most)| {
                let Counter { used, nodes } = &self.counters[counter];
                let mut sum: Amounts = std::array::from_fn(|kind| used[kind] + asked[kind]);
                if let Some(nodes) = nodes {
                    let new = holdings.iter().filter(|(node, _)| !nodes.contains_key(node));
                    sum[NODES] = (nodes.len() + new.count()) as f64;
                }
                is_within(sum, most)
            })
    }

    pub(super) fn take(&mut self, rules: &Rules, holdings: &[(NodeId, Resources)]) {
        for &(counter, _) in &rules.counters {
            let Counter { used, nodes } = &mut self.counters[counter];
            used.iter_mut().zip(amounts(total(holdings), 0)).for_each(|(used, add)| *used += add);
            if let Some(nodes) = nodes {
                holdings.iter().for_each(|&(node, _)| *nodes.entry(node).or_default() += 1);
            }
        }
    }

    pub(super) fn give_back(&mut self, rules: &Rules, holdings: &[(NodeId, Resources)]) {
        for &(counter, _) in &rules.counters {
            let Counter { used, nodes } = &mut self.counters[counter];
            used.iter_mut().zip(amounts(total(holdings), 0)).for_each(|(used, sub)| *used -= sub);
            if let Some(nodes) = nodes {
                for (node, _) in holdings {
                    if let Some(jobs @ 2..) = nodes.remove(node) {
                        nodes.insert(*node, jobs - 1);
                    }
                }
            }
        }
    }
}

impl Rules {
    pub(super) fn are_none(&self) -> bool {
        self.counters.is_empty() && self.per_job == UNLIMITED
    }

    /// Whether they would allow a job if nothing else ran.
    pub(super) fn ever_allow(&self, request: Resources, nodes: usize) -> bool {
        let asked = amounts(request, nodes);
        is_within(asked, self.per_job)
            && self.counters.iter().all(|&(_, most)| is_within(asked, most))
    }
}

fn is_within(amounts: Amounts, most: Amounts) -> bool {
    amounts.iter().zip(most).all(|(&amount, most)| amount <= most)
}

/// What is held on all hosts. Whole bytes keep sums of it exact.
pub(super) fn total(holdings: &[(NodeId, Resources)]) -> Resources {
    let mut total = Resources::NONE;
    holdings.iter().for_each(|&(_, held)| total += held);
    total.with_memory(total.memory().round())
}
