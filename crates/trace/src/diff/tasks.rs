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
struct Twins {
    source: u32,
    /// The index of each task's twin, unless that is its own.
    indices: Option<Vec<Option<u64>>>,
}

/// The largest changes in one direction, by size and then in order of task.
#[derive(Default)]
pub(super) struct Leaders {
    pub(super) count: u64,
    kept: BTreeMap<(Reverse<OrderedFloat<f64>>, TaskRef), [Outcome; 2]>,
}

pub(super) struct Pairing {
    pub(super) names: [Names; 2],
    twins: Vec<Option<Twins>>,
    /// The tasks that have ended in one run only, as the first run names them.
    pending: [FxHashMap<TaskRef, (State, f64)>; 2],
    top: usize,
    pub(super) common: u64,
    pub(super) gains: Leaders,
    pub(super) losses: Leaders,
}

impl Pairing {
    pub(super) fn new(names: [Names; 2], top: usize) -> Self {
        let [a, b] = names.each_ref().map(|names| &names.setup.users);
        let in_a: HashMap<_, _> = a.iter().map(|user| &user.name).zip(0..).collect();
        let twins = b.iter().map(|user| {
            let source: u32 = *in_a.get(&user.name)?;
            Some(Twins { source, indices: by_id(&a[source as usize].workload, &user.workload) })
        });
        let (twins, pending, gains, losses) =
            (twins.collect(), Default::default(), Leaders::default(), Leaders::default());
        Self { names, twins, pending, top, common: 0, gains, losses }
    }

    /// Takes the last attempt at a task of run `side`.
    pub(super) fn add(&mut self, side: usize, timeline: &Timeline) {
        let name = if side == 0 { Some(timeline.task) } else { self.twin(timeline.task) };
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
        let leaders = match () {
            () if before > instant_end(after) => &mut self.gains,
            () if after > instant_end(before) => &mut self.losses,
            () => return,
        };
        let outcome = |(state, response): (State, f64)| Outcome {
            state,
            response: (!response.is_nan()).then_some(response),
        };
        leaders.count += 1;
        leaders.kept.insert((Reverse((after - before).abs().into()), name), [a, b].map(outcome));
        if leaders.kept.len() > self.top {
            leaders.kept.pop_last();
        }
    }

    fn twin(&self, task: TaskRef) -> Option<TaskRef> {
        let Twins { source, indices } = self.twins[task.source as usize].as_ref()?;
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

    fn named(&self, leaders: &Leaders) -> Vec<TaskChange> {
        let names = &self.names[0];
        let change = |(&(_, task), &outcomes)| TaskChange {
            user: names.user(task).to_owned(),
            task: names.task(task).into_owned(),
            outcomes,
        };
        leaders.kept.iter().map(change).collect()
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
