//! `jobs.csv` as Batsim writes it, which gives each core a number.

use std::collections::BTreeMap;

use makespan_engine::Attempt;
use makespan_model::{Part, Setup, State, Task, TaskList, TaskRef};
use makespan_study::Timeline;
use rustc_hash::FxHashMap;

use super::tasks::History;
use crate::output::{Folder, Sheet, WriteError, cell};

const HEADER: [&str; 14] = [
    "job_id",
    "workload_name",
    "submission_time",
    "requested_number_of_resources",
    "requested_time",
    "success",
    "final_state",
    "starting_time",
    "execution_time",
    "finish_time",
    "waiting_time",
    "turnaround_time",
    "stretch",
    "allocated_resources",
];

pub(super) struct JobsFile {
    sheet: Sheet,
    /// The number of each node's first core, and then the number of cores.
    first_cores: Vec<u64>,
    /// From the first of each stretch of free cores to the one past its last. None crosses nodes.
    free: BTreeMap<u64, u64>,
    held: FxHashMap<TaskRef, Vec<(u64, u64)>>,
}

impl JobsFile {
    /// The file of a run that has batch jobs.
    pub(super) fn new(
        folder: &Folder,
        setup: &Setup,
        cores: &[u32],
    ) -> Result<Option<Self>, WriteError> {
        let mut lists = setup.users.iter().filter_map(|user| user.workload.list());
        if !lists.any(is_log) {
            return Ok(None);
        }
        let mut first_cores = vec![0];
        for (node, &cores) in cores.iter().enumerate() {
            first_cores.push(first_cores[node] + u64::from(cores));
        }
        let free = first_cores.windows(2).map(|node| (node[0], node[1])).collect();
        Ok(Some(Self {
            sheet: folder.sheet("jobs.csv", HEADER)?,
            first_cores,
            free,
            held: FxHashMap::default(),
        }))
    }

    /// Gives a task the lowest free cores of its nodes. Under time-sharing there may be too few.
    pub(super) fn assign(&mut self, task: TaskRef, parts: &[Part]) {
        let held = self.held.entry(task).or_default();
        for part in parts {
            let node = part.node.index();
            let cores = self.first_cores[node]..self.first_cores[node + 1];
            let mut needed = u64::from(part.cores);
            while needed > 0
                && let Some((&first, &end)) = self.free.range(cores.clone()).next()
            {
                let split = end.min(first + needed);
                self.free.remove(&first);
                self.free.extend((split < end).then_some((split, end)));
                held.push((first, split));
                needed -= split - first;
            }
        }
    }

    pub(super) fn attempt(
        &mut self,
        attempt: &Attempt<'_>,
        timeline: Timeline<'_>,
        history: History,
        is_measured: bool,
    ) {
        let mut held = self.held.remove(&attempt.timeline.task).unwrap_or_default();
        held.iter().for_each(|&stretch| self.release(stretch));
        if attempt.again || !is_measured {
            return;
        }
        let (Some(start), Some(finish)) = (timeline.assign(), timeline.finish()) else { return };
        if held.is_empty() {
            held.extend(
                attempt
                    .parts
                    .iter()
                    .map(|part| self.first_cores[part.node.index()])
                    .map(|first| (first, first + 1)),
            );
        }
        let state = match timeline.state() {
            State::Done => "COMPLETED_SUCCESSFULLY",
            State::Killed => "COMPLETED_WALLTIME_REACHED",
            State::Preempted => "COMPLETED_KILLED",
            _ => "COMPLETED_FAILED",
        };
        let (id, submit, run) = (timeline.task(), timeline.submit(), finish - start);
        let estimate = history.estimate.unwrap_or(attempt.task.estimate);
        let request = (submit, timeline.cores(), if estimate > 0.0 { estimate } else { -1.0 });
        let times = (
            start,
            run,
            finish,
            start - submit,
            finish - submit,
            (run > 0.0).then(|| (finish - submit) / run),
        );
        self.sheet.row((
            cell(&id),
            cell(timeline.user()),
            request,
            u8::from(timeline.state() == State::Done),
            state,
            times,
            intervals(held),
        ));
    }

    fn release(&mut self, (mut first, mut end): (u64, u64)) {
        let within_node = |core| self.first_cores.binary_search(&core).is_err();
        if within_node(end) {
            end = self.free.remove(&end).unwrap_or(end);
        }
        if let Some((&before, _)) = self
            .free
            .range(..first)
            .next_back()
            .filter(|&(_, &until)| until == first && within_node(first))
        {
            first = before;
        }
        self.free.insert(first, end);
    }

    pub(super) fn finish(self) -> Result<(), WriteError> {
        self.sheet.finish()
    }
}

/// The jobs of a log are sent nothing, and either span hosts or have dates.
fn is_log(list: &TaskList) -> bool {
    let is_job = |task: &Task| task.nature.spans || (list.notes.is_dated && !task.nature.staged);
    list.tasks.first().is_some_and(is_job)
}

/// As in "0-3 7".
fn intervals(mut stretches: Vec<(u64, u64)>) -> String {
    stretches.sort_unstable();
    let show = |run: &[(u64, u64)]| match (run[0].0, run[run.len() - 1].1 - 1) {
        (first, last) if first == last => first.to_string(),
        (first, last) => format!("{first}-{last}"),
    };
    stretches.chunk_by(|a, b| a.1 == b.0).map(show).collect::<Vec<_>>().join(" ")
}
