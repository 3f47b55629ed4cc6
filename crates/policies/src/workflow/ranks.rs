//! The graph of one instant's arrivals, and what each heuristic makes of it before placing.

use makespan_broker::{Decision, Job, JobId, NodeId, Refused};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Heuristic;
use crate::mapping::too_wide;

/// Jobs, each after its parents.
pub(super) struct Dag {
    pub(super) jobs: Vec<Job>,
    /// For each job, its children with the mean time of the edge.
    pub(super) children: Vec<Vec<(usize, f64)>>,
    mean_times: Vec<f64>,
}

/// Which job to place next, and where it had better go.
#[derive(Default)]
pub(super) struct Advice {
    pub(super) priorities: Vec<f64>,
    /// The node of each job on the critical path.
    pub(super) fixed: FxHashMap<usize, NodeId>,
    /// By job and node, the least time that the job's descendants take after it; or none at all.
    pub(super) remaining: Vec<f64>,
}

/// The parents of a job, with the bytes from each. No plan holds a pinned task, so its own parents
/// stand in for it: queued behind the job, they would never start.
pub(super) fn planned_parents(decision: &Decision<'_>, job: &Job) -> Vec<(JobId, f64)> {
    let mut parents: Vec<_> = decision.parents(job).collect();
    let (mut next, mut seen) = (0, FxHashSet::default());
    while let Some(&(id, _)) = parents.get(next) {
        next += 1;
        if let Some(pinned) = decision.unstarted(id).filter(|job| job.pinned_to().is_some()) {
            let unseen = decision.parents(&pinned).filter(|&(parent, _)| seen.insert(parent));
            parents.extend(unseen.map(|(parent, _)| (parent, 0.0)));
        }
    }
    parents
}

impl Dag {
    pub(super) fn new(
        decision: &Decision<'_>,
        edge_time: &dyn Fn(f64) -> f64,
    ) -> Result<Self, Refused> {
        let jobs: Vec<Job> = decision.arrivals().collect();
        let places: FxHashMap<_, _> =
            jobs.iter().enumerate().map(|(place, job)| (job.id(), place)).collect();
        let mut children = vec![Vec::new(); jobs.len()];
        let mut mean_times = Vec::with_capacity(jobs.len());
        for (child, job) in jobs.iter().enumerate() {
            for (parent, bytes) in planned_parents(decision, job) {
                if let Some(&parent) = places.get(&parent) {
                    children[parent].push((child, edge_time(bytes)));
                }
            }
            let nodes = decision.nodes().filter(|&node| decision.could_fit(job, node));
            let (sum, count) = nodes.fold((0.0, 0), |(sum, count), node| {
                (sum + decision.time_on(job, node), count + 1)
            });
            if count == 0 {
                return Err(too_wide(decision, job));
            }
            mean_times.push(sum / f64::from(count));
        }
        Ok(Self { jobs, children, mean_times })
    }

    pub(super) fn advise(&self, decision: &Decision<'_>, heuristic: Heuristic) -> Advice {
        match heuristic {
            Heuristic::Heft => Advice { priorities: self.upward_ranks(), ..Advice::default() },
            Heuristic::Cpop => self.critical_path(decision),
            Heuristic::Peft => self.optimistic_costs(decision),
        }
    }

    fn upward_ranks(&self) -> Vec<f64> {
        let mut ranks = self.mean_times.clone();
        for (job, children) in self.children.iter().enumerate().rev() {
            ranks[job] +=
                children.iter().map(|&(child, edge)| edge + ranks[child]).fold(0.0, f64::max);
        }
        ranks
    }

    fn critical_path(&self, decision: &Decision<'_>) -> Advice {
        let upward = self.upward_ranks();
        let mut downward = vec![0.0_f64; self.jobs.len()];
        for (job, children) in self.children.iter().enumerate() {
            for &(child, edge) in children {
                downward[child] = downward[child].max(downward[job] + self.mean_times[job] + edge);
            }
        }
        let longest = |ways: &mut dyn Iterator<Item = (usize, f64)>| {
            ways.min_by(|a, b| (b.1 + upward[b.0]).total_cmp(&(a.1 + upward[a.0])))
                .map(|(job, _)| job)
        };
        let entry = longest(&mut (0..self.jobs.len()).map(|job| (job, 0.0)));
        let mut path: Vec<usize> =
            std::iter::successors(entry, |&job| longest(&mut self.children[job].iter().copied()))
                .collect();
        // Of identical tasks only one is on the path, so they are left free.
        path.retain(|&job| self.jobs[job].count() == 1);
        let total = |node| path.iter().map(|&job| self.time(decision, job, node)).sum::<f64>();
        let best =
            decision.nodes().map(|node| (total(node), node)).min_by(|a, b| a.0.total_cmp(&b.0));
        let best = best.filter(|(time, _)| time.is_finite());
        Advice {
            priorities: upward.iter().zip(&downward).map(|(up, down)| up + down).collect(),
            fixed: path.iter().filter_map(|&job| Some((job, best?.1))).collect(),
            remaining: Vec::new(),
        }
    }

    fn optimistic_costs(&self, decision: &Decision<'_>) -> Advice {
        let nodes = decision.nodes().len();
        let mut remaining = vec![0.0_f64; self.jobs.len() * nodes];
        // By job and node, its own time there and all that remains after it.
        let mut onward = remaining.clone();
        let mut least_onward = vec![0.0; self.jobs.len()];
        for (job, children) in self.children.iter().enumerate().rev() {
            let row = job * nodes..(job + 1) * nodes;
            for &(child, edge) in children {
                for (cost, stay) in remaining[row.clone()].iter_mut().zip(&onward[child * nodes..])
                {
                    *cost = cost.max(stay.min(least_onward[child] + edge));
                }
            }
            for (cell, node) in row.clone().zip(decision.nodes()) {
                onward[cell] = remaining[cell] + self.time(decision, job, node);
            }
            least_onward[job] = onward[row].iter().copied().fold(f64::INFINITY, f64::min);
        }
        let priorities =
            remaining.chunks(nodes).map(|row| row.iter().sum::<f64>() / nodes as f64).collect();
        Advice { priorities, remaining, ..Advice::default() }
    }

    fn time(&self, decision: &Decision<'_>, job: usize, node: NodeId) -> f64 {
        let job = &self.jobs[job];
        if decision.could_fit(job, node) { decision.time_on(job, node) } else { f64::INFINITY }
    }
}
