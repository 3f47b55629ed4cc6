//! `tasks.csv`, and what it takes to remember of a task from one attempt to the next.

use makespan_engine::Attempt;
use makespan_model::{Progress, Setup, State, Workload, tardiness};
use makespan_study::Names;

use crate::output::{Folder, Sheet, WriteError, cell, finite};

/// New columns go last, so that none moves.
#[rustfmt::skip]
const HEADER: [&str; 19] = [
    "task", "user", "host", "cores", "submit", "assign", "start", "end", "finish", "state",
    "attempts", "hosts", "gpus", "partition", "preemptions", "recorded_wait", "wait",
    "deadline", "tardiness",
];

/// A task's attempts so far.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct History {
    /// When the latest finished.
    pub(super) finish: Option<f64>,
    /// Its estimate when it was first preempted. Later attempts have only what is left of that.
    pub(super) estimate: Option<f64>,
    progress: Progress,
    preemptions: u32,
}

impl History {
    /// With one more.
    pub(super) fn after(mut self, attempt: &Attempt<'_>) -> Self {
        self.finish = Some(attempt.timeline.finish);
        self.progress.add(attempt.timeline);
        if attempt.timeline.state.is_preemption() {
            self.preemptions += 1;
            self.estimate.get_or_insert(attempt.task.estimate);
        }
        self
    }
}

/// The GPUs that an attempt asks for. Of a task that is dropped, only its list knows.
pub(super) fn gpus_of(names: &Names, attempt: &Attempt<'_>) -> u32 {
    let task = attempt.timeline.task;
    match &names.setup.users[task.source as usize].workload {
        Workload::Listed(list) => list.tasks[task.index as usize].request.gpus(),
        Workload::Random(tasks) => tasks.request.gpus(),
        Workload::Matmul(_) => 0,
    }
}

pub(super) struct TasksFile {
    sheet: Sheet,
    origin: f64,
}

impl TasksFile {
    pub(super) fn new(folder: &Folder, setup: &Setup) -> Result<Self, WriteError> {
        Ok(Self { sheet: folder.sheet("tasks.csv", HEADER)?, origin: setup.origin() })
    }

    /// Adds a task's `last` attempt, which ends its `history`. Gives its wait, if it ran to an end.
    pub(super) fn add(
        &mut self,
        names: &Names,
        last: &Attempt<'_>,
        history: History,
    ) -> Option<f64> {
        let (timeline, name) = (names.timeline(last.timeline), last.timeline.task);
        let workload = &names.setup.users[name.source as usize].workload;
        let (task, host) = (timeline.task(), timeline.host().unwrap_or_default());
        let mut hosts = host.clone();
        for part in last.parts.iter().skip(1) {
            hosts.push(' ');
            hosts += &names.nodes.name(part.node);
        }
        let times = (
            timeline.submit(),
            timeline.assign(),
            timeline.start(),
            timeline.end(),
            timeline.finish(),
        );
        let attempts = last.timeline.attempt + u32::from(timeline.assign().is_some());
        let has_ended = matches!(timeline.state(), State::Done | State::Killed | State::Preempted);
        let wait = finite(history.progress.wait(last.timeline))
            .filter(|_| has_ended)
            .map(|wait| wait.max(0.0));
        let deadline = names.setup.deadline(name);
        let late = deadline.filter(|_| has_ended).map(|deadline| {
            let (submit, finish) = (last.timeline.submit, last.timeline.finish);
            let late = tardiness(submit - self.origin + deadline, finish - self.origin);
            // Adding the origin has rounded both times.
            if late > 2.0 * f64::EPSILON * finish { late } else { 0.0 }
        });
        self.sheet.row((
            (cell(&task), cell(timeline.user()), cell(&host), timeline.cores()),
            times,
            (timeline.state().name(), attempts, cell(&hosts), gpus_of(names, last)),
            (cell(workload.partition(name.index)), history.preemptions),
            (workload.record(name.index).recorded_wait, wait, deadline, late),
        ));
        wait
    }

    pub(super) fn finish(self) -> Result<(), WriteError> {
        self.sheet.finish()
    }
}
