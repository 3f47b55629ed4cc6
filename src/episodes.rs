//! Short runs cut from a long log, to train on.

use std::sync::Arc;

use makespan_model::{Component, Edge, Labels, Setup, TaskList, Workload};

use crate::{Error, Scenario};

/// The runs that a scenario gives under different seeds.
#[derive(Clone, Debug)]
pub(crate) struct Episodes {
    setup: Setup,
    /// How many tasks an episode has, unless it has all.
    jobs: Option<usize>,
    /// The user and index of each task, in order of submit.
    order: Arc<[(usize, usize)]>,
}

impl Episodes {
    pub(crate) fn new(scenario: &Scenario, jobs: Option<usize>) -> Result<Self, Error> {
        let setup = scenario.inner.setup().clone();
        let Some(jobs) = jobs else { return Ok(Self { setup, jobs, order: Arc::default() }) };
        let mut tasks = Vec::new();
        for (source, user) in setup.users.iter().enumerate() {
            let Some(list) = user.workload.list() else {
                return Err(Error::bad_input(format!(
                    "episodes are cut from logs and lists, and `{}` has neither: leave their \
                     length out, and size the workload itself",
                    user.name
                )));
            };
            let is_measured =
                |&(index, _): &(usize, _)| user.workload.record(index as u64).is_measured;
            let measured = list.tasks.iter().enumerate().filter(is_measured);
            tasks.extend(measured.map(|(index, task)| (user.start + task.submit, source, index)));
        }
        if !(1..=tasks.len()).contains(&jobs) {
            let all = tasks.len();
            return Err(Error::bad_input(format!(
                "an episode has 1 to {all} jobs here, not {jobs}"
            )));
        }
        tasks.sort_by(|a, b| a.0.total_cmp(&b.0));
        let order = tasks.into_iter().map(|(_, source, index)| (source, index)).collect();
        Ok(Self { setup, jobs: Some(jobs), order })
    }

    /// The scenario with this seed, and only the consecutive tasks that the seed selects.
    pub(crate) fn setup(&self, seed: u64) -> Setup {
        let mut setup = Setup { seed, ..self.setup.clone() };
        let Self { jobs: Some(jobs), order, .. } = self else { return setup };
        let places = (order.len() - jobs + 1) as u64;
        let first = makespan_kernel::Stream::new(seed, "episode").below(places) as usize;
        let mut kept = vec![Vec::new(); setup.users.len()];
        order[first..first + jobs].iter().for_each(|&(source, index)| kept[source].push(index));
        for (user, kept) in setup.users.iter_mut().zip(kept) {
            if let Some(list) = user.workload.list() {
                let kept = with_whole_jobs(list, kept);
                let mut ids = Labels::default();
                kept.iter().for_each(|&index| ids.push(&user.workload.label(index as u64)));
                user.workload = Workload::Listed(Arc::new(excerpt(list, &kept, ids)));
            }
        }
        setup
    }
}

/// Those indices in order, with all components of any heterogeneous job that they touch.
fn with_whole_jobs(list: &TaskList, mut kept: Vec<usize>) -> Vec<usize> {
    let follows = |index: usize| {
        let constraints = list.tasks.get(index).and_then(|task| task.constraints);
        constraints.is_some_and(|id| list.constraints[id.index()].component == Component::Follower)
    };
    for index in kept.clone() {
        kept.extend((0..index).rev().take_while(|&earlier| follows(earlier + 1)));
        kept.extend((index + 1..).take_while(|&later| follows(later)));
    }
    kept.sort_unstable();
    kept.dedup();
    kept
}

/// The tasks at these indices. What they need of other tasks counts as done.
fn excerpt(list: &TaskList, kept: &[usize], ids: Labels) -> TaskList {
    fn rows<T: Clone>(all: &[T], tasks: usize, kept: &[usize]) -> Vec<T> {
        let width = all.len() / tasks.max(1);
        kept.iter().flat_map(|index| &all[index * width..][..width]).cloned().collect()
    }
    let place = |index: u32| kept.binary_search(&(index as usize)).ok().map(|place| place as u32);
    let within = |edge: &Edge| {
        Some(Edge { parent: place(edge.parent)?, child: place(edge.child)?, ..*edge })
    };
    let tasks = list.tasks.len();
    TaskList {
        continued: Vec::new(),
        tasks: rows(&list.tasks, tasks, kept),
        ids,
        members: list.members.clone(),
        edges: list.edges.iter().filter_map(within).collect(),
        times: rows(&list.times, tasks, kept),
        ends: rows(&list.ends, tasks, kept),
        deadlines: rows(&list.deadlines, tasks, kept),
        constraints: list.constraints.clone(),
        records: rows(&list.records, tasks, kept),
        names: list.names.clone(),
        notes: Default::default(),
    }
}
