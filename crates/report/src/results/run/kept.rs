//! `tasks.csv` in memory.

use std::collections::BTreeMap;
use std::ops::Range;

use makespan_engine::{Attempt, Observer};
use makespan_model::{Part, Setup, Task, TaskRef, Timeline};
use makespan_study::Names;

use super::tasks::{History, TasksFile};
use crate::output::{Folder, Table, WriteError};

/// The observer that keeps each attempt. Naming them costs far more, and waits for
/// [`table`](Self::table).
#[derive(Debug)]
pub struct KeptTasks {
    setup: Setup,
    /// Each with its place in `parts`, and whether the task is tried again.
    attempts: Vec<(Timeline, Task, Range<usize>, bool)>,
    parts: Vec<Part>,
}

impl KeptTasks {
    /// None yet, of a run of `setup`.
    pub fn new(setup: &Setup) -> Self {
        Self { setup: setup.clone(), attempts: Vec::new(), parts: Vec::new() }
    }

    /// The rows of the tasks that have ended.
    pub fn table(&self) -> Result<Table, WriteError> {
        let (folder, names) = (Folder::in_memory(), Names::new(&self.setup));
        let mut rows = TasksFile::new(&folder, &self.setup)?;
        let mut histories = BTreeMap::<TaskRef, History>::new();
        for (timeline, task, parts, again) in &self.attempts {
            let attempt =
                Attempt { timeline, task, parts: &self.parts[parts.clone()], again: *again };
            let name = timeline.task;
            let history = histories.remove(&name).unwrap_or_default().after(&attempt);
            if attempt.again {
                histories.insert(name, history);
            } else if self.setup.users[name.source as usize].workload.record(name.index).is_measured
            {
                rows.add(&names, &attempt, history);
            }
        }
        rows.finish()?;
        Ok(folder.tables().remove(0))
    }
}

impl Observer for KeptTasks {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        let first = self.parts.len();
        self.parts.extend(attempt.parts);
        let parts = first..self.parts.len();
        self.attempts.push((*attempt.timeline, *attempt.task, parts, attempt.again));
    }
}
