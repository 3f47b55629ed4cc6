//! The interface of a scheduling policy.

use std::fmt;
use std::sync::Arc;

use makespan_model::{Param, PolicyInfo, SchedulerSpec, Setup, TaskList, Timing};

use crate::{Decision, Refused};

/// The state of a policy during one run.
pub trait Scheduler {
    /// Called once for each instant in which something happened, after all of its events.
    ///
    /// # Errors
    /// An error ends the run.
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused>;

    /// Whether it wants to see a task before its parents are done, in order to queue it.
    fn plans_ahead(&self) -> bool {
        false
    }

    /// Whether the tasks that it queues stay on a host that fails. Otherwise they come back to it.
    fn binds_to_hosts(&self) -> bool {
        false
    }
}

type Factory = dyn Fn(&Params<'_>) -> Result<Box<dyn Scheduler>, Refused> + Send + Sync;

/// A policy that scenarios can name: a way to make a [`Scheduler`] for each run.
#[derive(Clone)]
pub struct Policy {
    name: String,
    summary: String,
    params: Vec<String>,
    factory: Arc<Factory>,
    pub(crate) uses_ties: bool,
    pub(crate) uses_order: bool,
    /// Whether each decision serves a `Lineup`, and reads no completions.
    pub(crate) hands_over: bool,
}

impl Policy {
    /// The policy called `name`, which `summary` describes in one line.
    pub fn new<S: Scheduler + 'static>(
        name: &str,
        summary: &str,
        make: impl Fn(&Params<'_>) -> Result<S, Refused> + Send + Sync + 'static,
    ) -> Self {
        Self::boxed(name, summary, move |params| Ok(Box::new(make(params)?)))
    }

    pub(crate) fn boxed(
        name: &str,
        summary: &str,
        make: impl Fn(&Params<'_>) -> Result<Box<dyn Scheduler>, Refused> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name: name.to_owned(),
            summary: summary.to_owned(),
            params: Vec::new(),
            factory: Arc::new(make),
            uses_ties: false,
            uses_order: false,
            hands_over: false,
        }
    }

    /// Lets scenarios set `scheduler.params.NAME` for this policy.
    #[must_use]
    pub fn param(mut self, name: &str) -> Self {
        self.params.push(name.to_owned());
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its one-line description.
    pub fn summary(&self) -> &str {
        &self.summary
    }
}

/// What a scenario needs to know of a policy.
pub fn policy_info(policy: &Policy) -> PolicyInfo {
    PolicyInfo {
        name: policy.name.clone(),
        uses_ties: policy.uses_ties,
        uses_order: policy.uses_order,
        params: policy.params.clone(),
    }
}

/// The state of a policy at the start of a run.
pub fn scheduler_of(policy: &Policy, setup: &Setup) -> Result<Box<dyn Scheduler>, Refused> {
    (policy.factory)(&Params { spec: &setup.scheduler, setup })
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("name", &self.name).finish_non_exhaustive()
    }
}

/// The scenario's `scheduler.params`. Each getter gives `None` if the parameter is not set, and an
/// error if it is of another type.
#[derive(Clone, Copy, Debug)]
pub struct Params<'a> {
    pub(crate) spec: &'a SchedulerSpec,
    setup: &'a Setup,
}

impl<'a> Params<'a> {
    /// A parameter that is a number.
    pub fn number(&self, name: &str) -> Result<Option<f64>, Refused> {
        self.get(name, "a number", |param| {
            if let Param::Number(number) = param { Some(*number) } else { None }
        })
    }

    /// A parameter that is true or false.
    pub fn flag(&self, name: &str) -> Result<Option<bool>, Refused> {
        self.get(name, "true or false", |param| {
            if let Param::Flag(flag) = param { Some(*flag) } else { None }
        })
    }

    /// A parameter that is text.
    pub fn text(&self, name: &str) -> Result<Option<&'a str>, Refused> {
        self.get(name, "text", |param| {
            if let Param::Text(text) = param { Some(text.as_str()) } else { None }
        })
    }

    /// Whether some user's tasks are an ETC matrix: independent, and each with a time on each host.
    pub fn has_etc_matrix(&self) -> bool {
        let is_matrix = |list: &TaskList| {
            let mut timings = list.tasks.iter().map(|task| task.nature.timing);
            !list.times.is_empty()
                && list.edges.is_empty()
                && timings.all(|timing| timing == Timing::PerHost)
        };
        self.setup.users.iter().filter_map(|user| user.workload.list()).any(is_matrix)
    }

    fn get<T>(
        &self,
        name: &str,
        wanted: &str,
        read: impl Fn(&'a Param) -> Option<T>,
    ) -> Result<Option<T>, Refused> {
        let wrong_type = || Refused::new(format!("needs {wanted} for `scheduler.params.{name}`"));
        self.spec.params.get(name).map(|param| read(param).ok_or_else(wrong_type)).transpose()
    }
}
