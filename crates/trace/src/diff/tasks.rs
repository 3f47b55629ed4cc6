//! Pairing the tasks of two runs as they end, and keeping those that changed most.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use makespan_kernel::instant_end;
use makespan_model::{State, TaskRef, Timeline, Workload};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use crate::names::Names;

/// One task in two runs.
#[derive(Clone, Debug, PartialEq)]
pub struct TaskChange {
    /// Whose it is.
    pub user: String,
    /// Its id.
    pub task: String,
    /// What became of it in each.
    pub outcomes: [Outcome; 2],
}

/// What became of a task.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Outcome {
    /// How it ended.
    pub state: State,
    /// From its submit to its last finish, if it had one.
    pub response: Option<f64>,
}

/// Where the tasks of one of the second run's users are in the first run.
struct TaskMapping {
    source: u32,
    /// Each task's index in the first run; none if both runs number the tasks alike.
    indices: Option<Vec<Option<u64>>>,
}

/// The largest changes in one direction, by size and then in order of task.
#[derive(Default)]
pub(super) struct TopChanges {
    pub(super) count: u64,
    kept: BTreeMap<(Reverse<OrderedFloat<f64>>, TaskRef), [Outcome; 2]>,
}

/// Matches the tasks of two runs as they end. Arrays have the first run, then the second.
pub(super) struct Pairing {
    pub(super) names: [Names; 2],
    mappings: Vec<Option<TaskMapping>>,
    /// The tasks that have ended in one run only, as the first run names them.
    pending: [FxHashMap<TaskRef, (State, f64)>; 2],
    top: usize,
    pub(super) common: u64,
    pub(super) gains: TopChanges,
    pub(super) losses: TopChanges,
}

impl Pairing {
    pub(super) fn new(names: [Names; 2], top: usize) -> Self {
        let [a, b] = names.each_ref().map(|names| &names.setup.users);
        let in_a: HashMap<_, _> = a.iter().map(|user| &user.name).zip(0..).collect();
        let mappings = b.iter().map(|user| {
            let source: u32 = *in_a.get(&user.name)?;
            Some(TaskMapping {
                source,
                indices: by_id(&a[source as usize].workload, &user.workload),
            })
        });
        let mappings = mappings.collect();
        Self {
            names,
            mappings,
            pending: Default::default(),
            top,
            common: 0,
            gains: TopChanges::default(),
            losses: TopChanges::default(),
        }
    }

    /// Takes the last attempt at a task of run `side`.
    pub(super) fn add(&mut self, side: usize, timeline: &Timeline) {
        if !self.names[side].is_measured(timeline.task) {
            return;
        }
        let name = if side == 0 { Some(timeline.task) } else { self.in_first_run(timeline.task) };
        let Some(name) = name else { return };
        let own = (timeline.state, timeline.finish - timeline.submit);
        let Some(other) = self.pending[1 - side].remove(&name) else {
            self.pending[side].insert(name, own);
            return;
        };
        self.common += 1;
        let [a, b] = if side == 0 { [own, other] } else { [other, own] };
        // A task that is not done is worse off than any that is.
        let cost = |(state, response)| if state == State::Done { response } else { f64::INFINITY };
        let (before, after) = (cost(a), cost(b));
        let changes = if before > instant_end(after) {
            &mut self.gains
        } else if after > instant_end(before) {
            &mut self.losses
        } else {
            return;
        };
        let outcome = |(state, response): (State, f64)| Outcome {
            state,
            response: (!response.is_nan()).then_some(response),
        };
        changes.count += 1;
        changes.kept.insert((Reverse((after - before).abs().into()), name), [a, b].map(outcome));
        if changes.kept.len() > self.top {
            changes.kept.pop_last();
        }
    }

    /// The first run's name for a task of the second.
    fn in_first_run(&self, task: TaskRef) -> Option<TaskRef> {
        let TaskMapping { source, indices } = self.mappings[task.source as usize].as_ref()?;
        let index = match indices {
            Some(indices) => indices[task.index as usize]?,
            None => task.index,
        };
        Some(TaskRef { source: *source, index })
    }

    pub(super) fn gained(&self) -> Vec<TaskChange> {
        self.named(&self.gains)
    }

    pub(super) fn lost(&self) -> Vec<TaskChange> {
        self.named(&self.losses)
    }

    fn named(&self, changes: &TopChanges) -> Vec<TaskChange> {
        let names = &self.names[0];
        let change = |(&(_, task), &outcomes)| TaskChange {
            user: names.user(task).to_owned(),
            task: names.task(task).into_owned(),
            outcomes,
        };
        changes.kept.iter().map(change).collect()
    }
}

/// For each task of `b` the one of `a` with its id, if both have ids and these differ.
fn by_id(a: &Workload, b: &Workload) -> Option<Vec<Option<u64>>> {
    let (a, b) = (&a.list()?.ids, &b.list()?.ids);
    (a != b && a.get(0).is_some() && b.get(0).is_some()).then(|| {
        let mut in_a: HashMap<_, _> = a.iter().zip(0..).collect();
        b.iter().map(|id| in_a.remove(id)).collect()
    })
}
