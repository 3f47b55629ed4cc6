//! The times of an assignment as plain sums, where each node just runs its tasks one after another.

use makespan_broker::{Needs, task_ref};
use makespan_engine::Simulation;
use makespan_model::{Overrun, Platform, Setup, Workload, node_id};

use crate::{Decision, Job};

/// The metrics that [`Bag::times`] gives.
pub(super) const KEYS: [&str; 3] = ["makespan", "mean_wait", "mean_response"];

/// Independent tasks of one core that all come at once, on nodes of one core that nothing disturbs.
pub(super) struct Bag<'a> {
    now: Decision<'a>,
    /// Each task in order of arrival, with its number.
    tasks: Vec<(usize, Job)>,
}

/// A run at its first decision, unless something in `setup` could slow or stop a task.
pub(super) fn probe(setup: &Setup) -> Option<Simulation> {
    let Platform { network: None, cloud: None, hosts, failures, reservations, .. } =
        &*setup.platform
    else {
        return None;
    };
    let runs_to_its_end = |workload: &Workload| match workload {
        Workload::Listed(list) => {
            list.tasks.iter().all(|task| task.nature.overrun == Overrun::Continue)
                && list.records.iter().all(|record| record.is_measured)
        }
        Workload::Random(tasks) => tasks.overrun == Overrun::Continue,
        Workload::Matmul(_) => true,
    };
    let is_plain = failures.outages.is_empty()
        && reservations.is_empty()
        && hosts.iter().all(|group| group.reliability.is_none())
        && setup.users.iter().all(|user| runs_to_its_end(&user.workload));
    let mut simulation = is_plain.then(|| Simulation::new(setup, Needs::default()).ok())??;
    simulation.advance(None).ok().map(|_| simulation)
}

impl<'a> Bag<'a> {
    /// That of the first decision, if it has all `count` tasks. `firsts` numbers each user's first.
    pub(super) fn new(now: Decision<'a>, firsts: &[usize], count: u64) -> Option<Self> {
        let mut tasks = Vec::new();
        for job in now.arrivals() {
            if job.cores() != 1 || job.has_constraints() {
                return None;
            }
            let first = task_ref(job.task());
            let first = firsts[first.source as usize] + first.index as usize;
            tasks.extend((first..first + job.count() as usize).map(|number| (number, job)));
        }
        let is_serial = |id| now.node(id).cores() == 1 && !now.node(id).is_time_shared();
        (tasks.len() as u64 == count && now.nodes().all(is_serial)).then_some(Self { now, tasks })
    }

    /// None if a task does not fit its node or never ends.
    pub(super) fn times(&self, candidate: &[u32]) -> Option<Vec<f64>> {
        let first_node = self.now.nodes().next()?.index();
        let mut ends = vec![0.0; self.now.nodes().len()];
        let (mut waits, mut responses) = (0.0, 0.0);
        for (number, job) in &self.tasks {
            let place = candidate[*number] as usize;
            let (node, end) = (node_id(first_node + place), &mut ends[place]);
            if !self.now.could_fit(job, node) {
                return None;
            }
            waits += *end;
            *end += self.now.time_on(job, node);
            responses += *end;
        }
        let (makespan, tasks) = (ends.into_iter().fold(0.0, f64::max), self.tasks.len() as f64);
        (responses / tasks).is_finite().then(|| vec![makespan, waits / tasks, responses / tasks])
    }
}
