//! The waits in each partition, and those that the logs record.

use std::collections::HashMap;

use makespan_model::{Setup, TaskRef, Waits, Workload};

/// Some lengths of time.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    /// How many there are.
    pub count: u64,
    /// Their sum.
    pub sum: f64,
    /// What their quantiles are read from.
    pub values: Waits,
}

impl Distribution {
    fn add(&mut self, seconds: f64) {
        self.count += 1;
        self.sum += seconds;
        self.values.add(seconds);
    }
}

/// What became of the tasks of one partition. Unless said otherwise, these are the measured ones.
#[derive(Clone, Debug, Default)]
pub struct PartitionTally {
    /// Its name, which is empty for the tasks that have none.
    pub name: String,
    /// Its tasks, however they ended.
    pub tasks: u64,
    /// The waits of those that ran to an end.
    pub waits: Distribution,
    /// The part of `waits` whose tasks have a recorded wait.
    pub simulated: Distribution,
    /// Those recorded waits.
    pub recorded: Distribution,
    /// How far each of those lies from the simulated one.
    pub errors: Distribution,
    /// The tasks that have a recorded wait, but did not run to an end.
    pub left_out: u64,
    /// The seconds of the span that its tasks spent waiting, measured or not.
    pub queued: f64,
    /// Since when its stuck tasks wait, each time with how many do.
    pub(super) stuck_since: Vec<(f64, u64)>,
}

impl PartitionTally {
    /// Adds `tasks` that wait for good. A run tells of like ones together and a replay one by one,
    /// and both must add up to the same bits.
    pub(super) fn add_stuck(&mut self, since: f64, tasks: u64) {
        match self.stuck_since.last_mut() {
            Some((last, count)) if *last == since => *count += tasks,
            _ => self.stuck_since.push((since, tasks)),
        }
    }

    /// Adds a task, with its `wait` if it ran to an end.
    pub(super) fn add(&mut self, wait: Option<f64>, recorded: Option<f64>) {
        self.tasks += 1;
        wait.into_iter().for_each(|wait| self.waits.add(wait));
        match (wait, recorded) {
            (Some(wait), Some(recorded)) => {
                self.simulated.add(wait);
                self.recorded.add(recorded);
                self.errors.add((wait - recorded).abs());
            }
            (None, Some(_)) => self.left_out += 1,
            (_, None) => {}
        }
    }
}

/// The partitions of a run: the nameless one, those of the platform, and the others of its tasks.
#[derive(Clone, Debug)]
pub(super) struct Partitions {
    pub(super) tallies: Vec<PartitionTally>,
    /// Each source's workload, and for each of its names the index of that partition.
    sources: Vec<(Workload, Vec<usize>)>,
}

impl Partitions {
    /// None if neither the platform has partitions nor a task a record.
    pub(super) fn new(setup: &Setup) -> Option<Self> {
        let mut lists = setup.users.iter().filter_map(|user| user.workload.list());
        if setup.platform.partitions.is_empty() && lists.all(|list| list.records.is_empty()) {
            return None;
        }
        let (mut tallies, mut by_name) = (Vec::new(), HashMap::new());
        let mut index_of = |name: &str| {
            *by_name.entry(name.to_owned()).or_insert_with(|| {
                tallies.push(PartitionTally { name: name.to_owned(), ..PartitionTally::default() });
                tallies.len() - 1
            })
        };
        index_of("");
        for partition in &setup.platform.partitions {
            index_of(&partition.name);
        }
        let mut sources = Vec::new();
        for user in &setup.users {
            let mut indices = Vec::new();
            if let Some(list) = user.workload.list() {
                indices.resize(list.names.len(), 0);
                for name in list.records.iter().map(|record| record.partition as usize) {
                    if name > 0 && indices[name] == 0 {
                        indices[name] = index_of(&list.names[name]);
                    }
                }
            }
            sources.push((user.workload.clone(), indices));
        }
        Some(Self { tallies, sources })
    }

    /// The tally of a task's partition, whether the task is measured, and its recorded wait.
    pub(super) fn find(&mut self, task: TaskRef) -> (&mut PartitionTally, bool, Option<f64>) {
        let (workload, indices) = &self.sources[task.source as usize];
        let record = workload.record(task.index);
        let index = indices.get(record.partition as usize).copied().unwrap_or(0);
        (&mut self.tallies[index], record.is_measured, record.recorded_wait)
    }

    /// Whether the tasks of a source have records, and so may count differently though they are alike.
    pub(super) fn has_records(&self, source: u32) -> bool {
        self.sources[source as usize].0.list().is_some_and(|list| !list.records.is_empty())
    }
}
