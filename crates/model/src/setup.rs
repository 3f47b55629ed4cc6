//! The description of one run.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::{NodeId, Platform, TaskRef, Workload};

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
        let user = &self.users[task.source as usize];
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

/// A policy and its settings.
#[derive(Clone, Debug, PartialEq)]
pub struct SchedulerSpec {
    /// The policy's name.
    pub policy: String,
    /// How the four extreme policies choose among equal tasks.
    pub ties: Ties,
    /// The order of the queue under backfilling.
    pub order: Order,
    /// How VMs are put on hosts.
    pub placement: Placement,
    /// The policy's own parameters.
    pub params: BTreeMap<String, Param>,
    /// What the `plan` policy carries out, in order.
    pub plan: Arc<[PlanStep]>,
}

impl SchedulerSpec {
    /// The policy called `policy`, with default settings.
    pub fn named(policy: &str) -> Self {
        Self {
            policy: policy.to_owned(),
            ties: Ties::default(),
            order: Order::default(),
            placement: Placement::default(),
            params: BTreeMap::new(),
            plan: Arc::default(),
        }
    }
}

/// How to choose among equal tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ties {
    /// Users take turns, in file order.
    #[default]
    Interleave,
    /// In order of arrival.
    Fifo,
    /// Each task is equally likely.
    Random,
}

/// The order of a queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Earliest arrival first.
    #[default]
    Arrival,
    /// Shortest estimate first.
    ShortestFirst,
    /// The user who has had least goes first.
    FairShare,
}

/// Which of the hosts that fit gets a VM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// The first.
    #[default]
    FirstFit,
    /// The one with least free flop per second.
    BestFit,
    /// The one with most free flop per second.
    WorstFit,
}

/// The value of a policy's parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    /// True or false.
    Flag(bool),
    /// A number.
    Number(f64),
    /// Text.
    Text(String),
}

/// One row of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanStep {
    /// The name of the entry of `users` that submits the task.
    pub user: Arc<str>,
    /// The task's index within that entry.
    pub index: u64,
    /// Where it runs.
    pub node: NodeId,
}

/// What a scenario needs to know of a policy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PolicyInfo {
    /// Its name.
    pub name: String,
    /// Whether `scheduler.ties` affects it.
    pub uses_ties: bool,
    /// Whether `scheduler.order` affects it.
    pub uses_order: bool,
    /// The keys that it takes in `scheduler.params`.
    pub params: Vec<String>,
}
