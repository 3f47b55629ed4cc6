//! Setting each task's finish against its deadline.

use makespan_model::{Setup, State, TaskRef, Timeline, Workload, tardiness};

use super::{Ledger, Series};

/// Where the deadlines of a run are looked up.
#[derive(Clone, Debug)]
pub(super) struct Deadlines {
    setup: Setup,
    first_users: Vec<usize>,
    /// Whether some user's may differ from task to task, so that no series can stand for them.
    pub(super) are_unequal: bool,
}

impl Deadlines {
    pub(super) fn new(setup: &Setup) -> Option<Box<Self>> {
        setup.has_deadlines().then(|| {
            let are_unequal = setup.users.iter().any(|user| user.workload.has_unequal_deadlines());
            Box::new(Self { setup: setup.clone(), first_users: setup.first_users(), are_unequal })
        })
    }
}

impl Ledger {
    /// Adds the last attempt at a task.
    pub(super) fn judge_attempt(&mut self, last: &Timeline) {
        let Some(deadlines) = &self.deadlines else { return };
        let Some(deadline) = deadlines.setup.deadline(last.task) else { return };
        let lateness = &mut self.summary.users[last.user.index()].lateness;
        match last.state {
            State::Failed => lateness.add_lost(1),
            state => lateness
                .add_ended(tardiness(last.submit + deadline, last.finish), state == State::Done),
        }
    }

    /// Adds `count` tasks, from `first` on, that will never run or never finish.
    pub(super) fn judge_dropped(&mut self, first: &Timeline, count: u64) {
        let Some(deadlines) = &self.deadlines else { return };
        let lost = match &deadlines.setup.users[first.task.source as usize].workload {
            Workload::Listed(list) => {
                let own = list.deadlines.iter().skip(first.task.index as usize);
                own.take(count as usize).flatten().count() as u64
            }
            workload => count * u64::from(workload.has_deadlines()),
        };
        self.summary.users[first.user.index()].lateness.add_lost(lost);
    }

    pub(super) fn judge_series(&mut self, series: &Series<'_>) {
        let Some(deadlines) = &self.deadlines else { return };
        let user = series.user.index();
        let source = deadlines.first_users.partition_point(|&first| first <= user) as u32 - 1;
        if let Some(deadline) = deadlines.setup.deadline(TaskRef { source, index: 0 }) {
            self.summary.users[user]
                .lateness
                .add_all(series.submit + deadline, series.assigns.later());
        }
    }
}
