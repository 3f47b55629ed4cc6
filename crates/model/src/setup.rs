//! The description of one run.

use std::sync::Arc;

use crate::{Platform, SchedulerSpec, TaskRef, Workload};

/// The seed of a scenario that names none.
pub const DEFAULT_SEED: u64 = 1;

/// Everything that decides the outcome of one run. Large parts are shared, so clones are cheap.
#[derive(Clone, Debug, PartialEq)]
pub struct Setup {
    /// The seed of every random stream.
    pub seed: u64,
    /// The machines.
    pub platform: Arc<Platform>,
    /// The policy and its settings.
    pub scheduler: SchedulerSpec,
    /// Who submits what, in file order, with groups expanded.
    pub users: Vec<User>,
}

impl Setup {
    /// The name of each [`UserId`](crate::UserId). A log's users are called `entry/user`.
    pub fn user_names(&self) -> Vec<String> {
        let mut names = Vec::new();
        for user in &self.users {
            match user.workload.members() {
                [] => names.push(user.name.clone()),
                members => names.extend(members.iter().map(|name| format!("{}/{name}", user.name))),
            }
        }
        names
    }

    /// The number of tasks, saturating.
    pub fn task_count(&self) -> u64 {
        self.users.iter().map(|user| user.workload.task_count()).fold(0, u64::saturating_add)
    }

    /// A task as messages name it.
    pub fn describe(&self, task: TaskRef) -> String {
        let Some(user) = self.users.get(task.source as usize) else {
            return "a task of another run".to_owned();
        };
        format!("task `{}` of `{}`", user.workload.label(task.index), user.name)
    }

    /// The first [`UserId`](crate::UserId) of each entry of `users`, and then the number of users.
    pub fn first_users(&self) -> Vec<usize> {
        let mut firsts = vec![0];
        for (entry, user) in self.users.iter().enumerate() {
            firsts.push(firsts[entry] + user.workload.members().len().max(1));
        }
        firsts
    }
}

/// One source of tasks: a user, or a log of many.
#[derive(Clone, Debug, PartialEq)]
pub struct User {
    /// A unique name, which also names the user's random streams.
    pub name: String,
    /// Seconds added to every submit time.
    pub start: f64,
    /// The tasks.
    pub workload: Workload,
}
