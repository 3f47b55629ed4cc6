//! Measuring a chain of tasks as the one job that it is to its user.
//!
//! Counted task by task, a job would seem to end sooner for being cut up.

use std::ops::Range;

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{
    Progress, Setup, State, Tally, TaskRef, Timeline, Totals, Utilisation, Waits, tardiness,
};
use rustc_hash::FxHashMap;

/// Each user's sums over whole jobs.
pub(super) struct JobTallies {
    users: Vec<Tally>,
    waits: Vec<Waits>,
}

impl JobTallies {
    /// Those of some `users`. `of_tasks` are theirs by task.
    pub(super) fn totals(&self, users: Range<usize>, of_tasks: &Totals<'_>) -> Totals<'_> {
        let (tallies, waits) = (&self.users[users.clone()], &self.waits[users]);
        let mut totals = Totals::new(tallies, waits, Utilisation::default());
        totals.cloud = of_tasks.cloud;
        totals
    }
}

/// Adds up jobs as their tasks end.
pub(super) struct Chains<'a> {
    setup: &'a Setup,
    /// For the task that goes on with a job, how long the job has run.
    progress: FxHashMap<TaskRef, Progress>,
    tallies: JobTallies,
}

impl<'a> Chains<'a> {
    pub(super) fn new(setup: &'a Setup) -> Self {
        let users = setup.first_users()[setup.users.len()];
        let tallies = JobTallies {
            users: vec![Tally::new(0.0); users],
            waits: vec![Waits::default(); users],
        };
        Self { setup, progress: FxHashMap::default(), tallies }
    }

    /// The sums, with what the run's `summary` knows of no single job.
    pub(super) fn finish(mut self, summary: &Summary) -> JobTallies {
        for (jobs, tasks) in self.tallies.users.iter_mut().zip(&summary.users) {
            (jobs.cost, jobs.energy, jobs.carbon) = (tasks.cost, tasks.energy, tasks.carbon);
            jobs.preemptions = tasks.preemptions;
        }
        self.tallies
    }
}

impl Observer for Chains<'_> {
    fn attempt(&mut self, &Attempt { timeline, again, .. }: &Attempt<'_>) {
        let (task, user) = (timeline.task, timeline.user.index());
        let workload = &self.setup.users[task.source as usize].workload;
        if !workload.record(task.index).is_measured {
            return;
        }
        let mut progress = self.progress.remove(&task).unwrap_or_default();
        if again {
            progress.add(timeline);
            self.progress.insert(task, progress);
        } else if workload.is_continued(task.index) {
            // If this one is not done, the last of the chain fails for the whole job.
            if timeline.state == State::Done {
                progress.add(&Timeline { state: State::Suspended, ..*timeline });
                self.progress.insert(TaskRef { index: task.index + 1, ..task }, progress);
            }
        } else if matches!(timeline.state, State::Done | State::Killed | State::Preempted) {
            let tally = &mut self.tallies.users[user];
            let wait = tally.record(timeline, 0.0, false, progress);
            self.tallies.waits[user].add(wait.unwrap_or_default());
            if let Some(deadline) = self.setup.deadline(task) {
                let late = tardiness(timeline.submit + deadline, timeline.finish);
                tally.lateness.add_ended(late, timeline.state == State::Done);
            }
        } else {
            let tally = &mut self.tallies.users[user];
            tally.count(timeline.state, 1);
            tally.lateness.add_lost(self.setup.deadline(task).is_some().into());
        }
    }
}
