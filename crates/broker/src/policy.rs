//! The interface of a scheduling policy.

use std::fmt;
use std::sync::Arc;

use makespan_host::{Machines, Node};
use makespan_model::{
    Accounting, NodeId, Order, Param, Parameter, Partition, PolicyInfo, Setup, Sharing, TaskList,
    TaskRef, Ties, Timing,
};
use rustc_hash::FxHashMap;

use crate::{Decision, Refused, TaskId};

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

impl<S: Scheduler + ?Sized> Scheduler for Box<S> {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        (**self).decide(decision)
    }

    fn plans_ahead(&self) -> bool {
        (**self).plans_ahead()
    }

    fn binds_to_hosts(&self) -> bool {
        (**self).binds_to_hosts()
    }
}

/// How the broker has to treat whoever decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// As [`Scheduler::plans_ahead`].
    pub plans_ahead: bool,
    /// As [`Scheduler::binds_to_hosts`].
    pub binds_to_hosts: bool,
    /// As [`Trait::BytesPerTask`].
    pub bytes_per_task: u32,
}

impl Needs {
    /// Those of a scheduler.
    pub fn of(scheduler: &dyn Scheduler) -> Self {
        Self {
            plans_ahead: scheduler.plans_ahead(),
            binds_to_hosts: scheduler.binds_to_hosts(),
            bytes_per_task: 0,
        }
    }
}

/// What scenarios and studies must know of a policy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Trait<'a> {
    /// It orders tasks by their size, and equal ones by [`Params::ties`].
    UsesTies,
    /// It reads [`Params::order`].
    UsesOrder,
    /// It carries out [`Params::plan`], which scenarios must then give.
    UsesPlan,
    /// It draws random numbers, so that the shards of a study have to replicate it.
    Random,
    /// It may draw some if a workload [has dates](Params::epoch), for what a log does not record.
    RandomWithDates,
    /// It starts the smallest task on the fastest free host, as the theory of the matrix game has it.
    ServesSmallestFirst,
    /// It leaves batches of identical tasks to a standing order, or queues them and
    /// [awaits news](Decision::await_news). Limits then count only the tasks that are stepped.
    SolvesInBulk,
    /// It refuses a task that needs several hosts, so a comparison of `all` policies leaves it out
    /// where there is one.
    NeedsOneHost,
    /// It keeps to the limits in [`Params::accounting`]. Under any other, results say that they are ignored.
    KeepsLimits,
    /// It [places](Decision::cloud) the VMs, in place of `scheduler.placement`.
    PlacesVms,
    /// It migrates VMs at the rounds of `[consolidation]`, in place of the detector.
    MigratesVms,
    /// The literature often means this other policy by its name, which comparisons then say.
    MistakenFor(&'a str),
    /// It keeps about so many bytes for each waiting task, by which a run that would outgrow the
    /// memory is refused.
    BytesPerTask(u32),
}

/// Says whether runs are to be given up.
#[derive(Clone)]
pub struct Cancellation(pub Arc<dyn Fn() -> bool + Send + Sync>);

impl fmt::Debug for Cancellation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Cancellation")
    }
}

type Factory = dyn Fn(&Params<'_>) -> Result<Box<dyn Scheduler>, Refused> + Send + Sync;

/// A policy that scenarios can name: a way to make a [`Scheduler`] for each run.
#[derive(Clone)]
pub struct Policy {
    info: PolicyInfo,
    summary: String,
    bytes_per_task: u32,
    factory: Arc<Factory>,
    /// It is kept here because every study hands its runs their policy.
    cancellation: Option<Cancellation>,
}

impl Policy {
    /// The policy called `name`, which `summary` describes in one line.
    pub fn new<S: Scheduler + 'static>(
        name: &str,
        summary: &str,
        make: impl Fn(&Params<'_>) -> Result<S, Refused> + Send + Sync + 'static,
    ) -> Self {
        Self {
            info: PolicyInfo { name: name.to_owned(), ..PolicyInfo::default() },
            summary: summary.to_owned(),
            bytes_per_task: 0,
            factory: Arc::new(move |params| Ok(Box::new(make(params)?))),
            cancellation: None,
        }
    }

    /// Lets scenarios set a key of `scheduler.params` for this policy: a [`Parameter`] with a type
    /// and a default, or just a name.
    #[must_use]
    pub fn param(mut self, parameter: impl Into<Parameter>) -> Self {
        self.info.params.push(parameter.into());
        self
    }

    /// Declares something about it.
    #[must_use]
    pub fn with(mut self, fact: Trait<'_>) -> Self {
        let info = &mut self.info;
        match fact {
            Trait::UsesTies => info.uses_ties = true,
            Trait::UsesOrder => info.uses_order = true,
            Trait::UsesPlan => info.uses_plan = true,
            Trait::Random => info.is_random = true,
            Trait::RandomWithDates => info.is_random_with_dates = true,
            Trait::ServesSmallestFirst => info.serves_smallest_first = true,
            Trait::SolvesInBulk => info.solves_in_bulk = true,
            Trait::NeedsOneHost => info.needs_one_host = true,
            Trait::KeepsLimits => info.keeps_limits = true,
            Trait::PlacesVms => info.places_vms = true,
            Trait::MigratesVms => info.migrates_vms = true,
            Trait::MistakenFor(other) => info.namesake = Some(other.to_owned()),
            Trait::BytesPerTask(bytes) => self.bytes_per_task = bytes,
        }
        self
    }

    /// Its name.
    pub fn name(&self) -> &str {
        &self.info.name
    }

    /// Its one-line description.
    pub fn summary(&self) -> &str {
        &self.summary
    }
}

/// What scenarios and studies need to know of a policy.
pub fn policy_info(policy: &Policy) -> PolicyInfo {
    policy.info.clone()
}

/// What a policy has declared as its [`Trait::BytesPerTask`].
pub fn bytes_per_task(policy: &Policy) -> u32 {
    policy.bytes_per_task
}

/// Lets `cancellation` end the runs under a policy.
pub fn set_cancellation(policy: &mut Policy, cancellation: Option<Cancellation>) {
    policy.cancellation = cancellation;
}

/// What may end them.
pub fn cancellation_of(policy: &Policy) -> Option<Cancellation> {
    policy.cancellation.clone()
}

/// The user and line of a task.
pub fn task_ref(task: TaskId) -> TaskRef {
    task.0
}

/// The state of a policy at the start of a run.
pub fn scheduler_of(policy: &Policy, setup: &Setup) -> Result<Box<dyn Scheduler>, Refused> {
    (policy.factory)(&Params { setup, declared: &policy.info.params })
}

impl fmt::Debug for Policy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Policy").field("name", &self.name()).finish_non_exhaustive()
    }
}

/// What the scenario tells a policy before a run. Each getter of `scheduler.params` gives the
/// default if the key is not set, `None` if there is no default, and an error for another type.
#[derive(Clone, Copy, Debug)]
pub struct Params<'a> {
    setup: &'a Setup,
    declared: &'a [Parameter],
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

    /// A parameter that is a list of numbers.
    pub fn numbers(&self, name: &str) -> Result<Option<&'a [f64]>, Refused> {
        self.get(name, "a list of numbers", |param| {
            if let Param::Numbers(numbers) = param { Some(numbers.as_slice()) } else { None }
        })
    }

    /// The scenario's partitions.
    pub fn partitions(&self) -> &'a [Partition] {
        &self.setup.platform.partitions
    }

    /// Its accounts and qualities of service.
    pub fn accounting(&self) -> &'a Accounting {
        &self.setup.platform.accounting
    }

    /// The Unix time of the user's time 0, if some workload has dates.
    pub fn epoch(&self) -> Option<f64> {
        self.setup.epoch()
    }

    /// Whether the seed is the one that a scenario has unless it says otherwise.
    pub fn has_default_seed(&self) -> bool {
        self.setup.seed == makespan_model::DEFAULT_SEED
    }

    /// The `weight` of each node, by its index. That of a VM is 1.
    pub fn weights(&self) -> Vec<u32> {
        let platform = &self.setup.platform;
        platform
            .each_host()
            .map(|group| group.weight)
            .chain(platform.each_vm().map(|_| 1))
            .collect()
    }

    /// `scheduler.ties`.
    pub fn ties(&self) -> Ties {
        self.setup.scheduler.ties
    }

    /// `scheduler.order`.
    pub fn order(&self) -> Order {
        self.setup.scheduler.order
    }

    /// The rows of `scheduler.plan`, without pinned tasks and flows, which never reach a policy.
    pub fn plan(&self) -> impl Iterator<Item = (TaskId, NodeId)> {
        let users = &self.setup.users;
        let sources: FxHashMap<&str, u32> =
            users.iter().map(|user| user.name.as_str()).zip(0..).collect();
        self.setup.scheduler.plan.iter().filter_map(move |step| {
            let source = *sources.get(&*step.user)?;
            let list = users[source as usize].workload.list();
            let task = list.and_then(|list| list.tasks.get(step.index as usize));
            let is_for_policy =
                task.is_none_or(|task| task.on.is_none() && task.request.cores() > 0);
            is_for_policy.then_some((TaskId(TaskRef { source, index: step.index }), step.node))
        })
    }

    /// Whether any of the nodes that a policy may use is time-shared.
    pub fn has_time_sharing(&self) -> bool {
        let platform = &self.setup.platform;
        if platform.vm_count() == 0 {
            let mut groups = platform.hosts.iter().filter(|group| group.naming.members() > 0);
            return groups.any(|group| group.capacity.sharing == Sharing::Time);
        }
        if platform.vms.iter().all(|group| group.capacity.sharing == Sharing::Space) {
            return false;
        }
        // A VM that fits on no host has no cores, and does not count.
        let machines = Machines::new(platform, self.setup.scheduler.placement);
        let is_shared = |vm: &Node| vm.is_time_shared() && vm.capacity().cores() > 0;
        machines.nodes()[platform.host_count()..].iter().any(is_shared)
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
        let declared = self.declared.iter().find(|parameter| parameter.name() == name);
        let value = self.setup.scheduler.params.get(name).or_else(|| Param::default_of(declared?));
        value.map(|param| read(param).ok_or_else(wrong_type)).transpose()
    }
}
