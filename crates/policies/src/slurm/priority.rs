//! Multifactor priority, and the usage that fair share goes by.

use makespan_broker::Resources;

use super::associations::Associations;
use super::cluster::{Cluster, Run};
use super::node_set::NodeSet;
use super::queue::Entry;
use super::settings::Multifactor;
use super::site::Standing;
use super::timers::Ticks;

/// Cores, bytes, GPUs and hosts.
type Amounts = [f64; 4];

fn amounts(resources: Resources, nodes: usize) -> Amounts {
    [resources.cores().into(), resources.memory(), resources.gpus().into(), nodes as f64]
}

#[derive(Debug)]
pub(super) struct Priorities {
    weights: Multifactor,
    ticks: Ticks,
    /// The number of the last tick.
    tick: f64,
    /// What is left of usage after a second.
    decay: f64,
    /// How many users there were when they were last ranked.
    ranked: usize,
    cluster: Amounts,
    partitions: Vec<Amounts>,
}

impl Priorities {
    pub(super) fn new(weights: Multifactor, phase: f64, cluster: &Cluster) -> Self {
        let total = |nodes: &NodeSet| {
            let each = nodes.iter().map(|node| amounts(cluster.nodes[node].capacity, 1));
            each.fold([0.0; 4], |sum, add| std::array::from_fn(|kind| sum[kind] + add[kind]))
        };
        let mut partitions: Vec<Amounts> = cluster.partitions.iter().map(total).collect();
        let ticks = Ticks { origin: -phase, interval: weights.period };
        let half_life = weights.half_life;
        Self {
            weights,
            ticks,
            tick: ticks.last(0.0),
            // Slurm has these three digits of ln 2.
            decay: if half_life > 0.0 { (1.0 - 0.693 / half_life).max(0.0) } else { 1.0 },
            ranked: 0,
            cluster: partitions.pop().unwrap_or_default(),
            partitions,
        }
    }

    fn left_after(&self, seconds: f64) -> f64 {
        libm::pow(self.decay, seconds)
    }

    /// Carries out the ticks up to `now`, and says whether there were any. No job may have started
    /// or ended since the first of them.
    pub(super) fn advance(&mut self, now: f64, cluster: &Cluster, tree: &mut Associations) -> bool {
        let (before, tick) = (self.tick, self.ticks.last(now));
        if tick <= before {
            return false;
        }
        if self.weights.fair_share > 0.0 {
            let (period, first) = (self.ticks.interval, self.ticks.time(before + 1.0));
            let (step, later) = (self.left_after(period), tick - before - 1.0);
            let left = libm::pow(step, later);
            // What the whole periods after the first tick add up to is a geometric series.
            let periods = if step < 1.0 { (1.0 - left) / (1.0 - step) } else { later };
            tree.decay(left * step);
            for run in cluster.runs() {
                let seconds = first - run.start;
                let charge = if seconds < period {
                    seconds * self.left_after(seconds)
                } else {
                    period * step
                };
                let usage = run.billing * (charge * left + period * step * periods);
                tree.charge(run.standing.association, usage);
            }
            self.ranked = 0;
            self.rank_newcomers(tree);
        }
        self.tick = tick;
        true
    }

    /// Ranks the users again if there are new ones.
    pub(super) fn rank_newcomers(&mut self, tree: &mut Associations) {
        if self.weights.fair_share > 0.0 && self.ranked != tree.user_count() {
            self.ranked = tree.user_count();
            tree.rank();
        }
    }

    /// Charges a job that ends for its time since the last tick.
    pub(super) fn charge(&self, run: &Run, now: f64, tree: &mut Associations) {
        if self.weights.fair_share > 0.0 {
            let seconds = (now - run.start.max(self.ticks.time(self.tick))).max(0.0);
            tree.charge(run.standing.association, run.billing * seconds * self.left_after(seconds));
        }
    }

    /// The part of a job's priority that does not change while it waits. Its size goes by `cores`.
    pub(super) fn base(
        &self,
        standing: &Standing,
        request: Resources,
        nodes: usize,
        cores: f64,
    ) -> f64 {
        let weights = &self.weights;
        let size = (nodes as f64 / self.cluster[3] + cores / self.cluster[0]) / 2.0;
        let size = if weights.favors_small { 1.0 - size } else { size };
        let totals = standing.partition.map_or(self.cluster, |index| self.partitions[index]);
        let asked = amounts(request, nodes);
        let resources = (0..4).filter(|&kind| totals[kind] > 0.0);
        let resources = resources.map(|kind| weights.resources[kind] * asked[kind] / totals[kind]);
        weights.job_size * size.clamp(0.0, 1.0)
            + weights.partition * standing.partition_factor
            + weights.qos * standing.qos_factor
            + weights.association * standing.association_factor
            + resources.sum::<f64>()
    }

    /// A job's priority as of its submission or the last tick, whichever is later.
    pub(super) fn of(&self, entry: &Entry, tree: &Associations) -> u32 {
        let waited = self.ticks.time(self.tick) - entry.eligible;
        let age = (waited / self.weights.max_age).clamp(0.0, 1.0);
        let base = entry.bases[usize::from(waited > 0.0)];
        let fair_share = tree.fair_share(entry.first.standing.association);
        ((base + self.weights.age * age + self.weights.fair_share * fair_share) as u32).max(1)
    }
}
