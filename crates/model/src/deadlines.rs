//! Deadlines. Few runs have any, so a task does not carry its own: it is looked up or drawn by name.

use makespan_kernel::{Stream, instant_end};

use crate::{Progression, Setup, TaskRef, Workload};

impl Setup {
    /// Whether any task has a deadline.
    pub fn has_deadlines(&self) -> bool {
        self.users.iter().any(|user| user.workload.has_deadlines())
    }

    /// The seconds after its submit by which a task should be done.
    pub fn deadline(&self, task: TaskRef) -> Option<f64> {
        let user = self.users.get(task.source as usize)?;
        match &user.workload {
            Workload::Matmul(_) => None,
            Workload::Listed(list) => *list.deadlines.get(task.index as usize)?,
            Workload::Random(tasks) => {
                let law = tasks.deadline.as_ref()?;
                law.as_constant().or_else(|| {
                    let name = format!("users/{}/deadline/{}", user.name, task.index);
                    Some(law.sample(&mut Stream::new(self.seed, &name)))
                })
            }
        }
    }
}

impl Workload {
    /// Whether any of its tasks has a deadline.
    pub fn has_deadlines(&self) -> bool {
        match self {
            Self::Matmul(_) => false,
            Self::Listed(list) => list.deadlines.iter().any(Option::is_some),
            Self::Random(tasks) => tasks.deadline.is_some(),
        }
    }

    /// Whether its deadlines may differ from task to task.
    pub fn has_unequal_deadlines(&self) -> bool {
        match self {
            Self::Random(tasks) => {
                tasks.deadline.as_ref().is_some_and(|law| law.as_constant().is_none())
            }
            _ => self.has_deadlines(),
        }
    }
}

/// How long after it was `due` a task finished. One that finishes in that instant is on time.
pub fn tardiness(due: f64, finish: f64) -> f64 {
    if finish > instant_end(due) { finish - due } else { 0.0 }
}

/// Counts and sums over the tasks that have a deadline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lateness {
    tasks: u64,
    missed: u64,
    /// Those that are done or killed.
    ended: u64,
    tardiness: f64,
}

impl Lateness {
    /// How many were not done in time, if there are any at all.
    pub fn missed(&self) -> Option<u64> {
        (self.tasks > 0).then_some(self.missed)
    }

    /// The mean over those that are done or killed.
    pub fn mean_tardiness(&self) -> Option<f64> {
        (self.ended > 0).then(|| self.tardiness / self.ended as f64)
    }

    /// Adds a task that is done, or else killed.
    pub fn add_ended(&mut self, tardiness: f64, is_done: bool) {
        let missed = u64::from(tardiness > 0.0 || !is_done);
        *self = self.plus(Self { tasks: 1, missed, ended: 1, tardiness });
    }

    /// Adds tasks that never ran to an end.
    pub fn add_lost(&mut self, tasks: u64) {
        *self = self.plus(Self { tasks, missed: tasks, ..Self::default() });
    }

    /// Adds tasks that were all `due` at one time, and are done.
    pub fn add_all(&mut self, due: f64, finishes: Progression) {
        let late = finishes.skip(finishes.count_until(instant_end(due))).since(due);
        let tasks = finishes.count();
        *self =
            self.plus(Self { tasks, missed: late.count(), ended: tasks, tardiness: late.sum() });
    }

    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            tasks: self.tasks + other.tasks,
            missed: self.missed + other.missed,
            ended: self.ended + other.ended,
            tardiness: self.tardiness + other.tardiness,
        }
    }
}
