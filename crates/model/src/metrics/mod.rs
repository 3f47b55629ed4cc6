//! The one table of metrics. Runs, comparisons, sweeps, payoffs, JSON and the manual all take
//! theirs from it, so a new metric is one new row.

mod tally;
mod waits;

pub use tally::{Progress, Tally};
pub use waits::Waits;

use crate::CloudTally;

/// What metrics are read from: the sums over the tasks of some users of a run, or of all.
#[derive(Clone, Copy, Debug)]
pub struct Totals<'a> {
    /// The sums over all those users.
    pub tally: Tally,
    /// Those over the whole run, if its platform is a cloud.
    pub cloud: Option<CloudTally>,
    users: &'a [Tally],
    waits: &'a [Waits],
    /// That of the whole run.
    utilisation: Utilisation,
}

/// The shares of some hosts' time that went into computing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Utilisation {
    /// That of their cores, unless no time passed.
    pub cores: Option<f64>,
    /// That of their GPUs, if they have any.
    pub gpus: Option<f64>,
}

impl<'a> Totals<'a> {
    /// Those of `users` with their `waits`, in a run of that `utilisation`.
    pub fn new(users: &'a [Tally], waits: &'a [Waits], utilisation: Utilisation) -> Self {
        Self { tally: Tally::sum(users), cloud: None, users, waits, utilisation }
    }

    fn sharing(&self) -> Option<CloudTally> {
        self.cloud.filter(|cloud| cloud.shares_hosts)
    }

    /// The work that was turned away or not done, by which studies rank first.
    pub fn unfinished(&self) -> u64 {
        let refused = self.cloud.filter(|_| self.users.is_empty()).map(|cloud| cloud.refused());
        refused.unwrap_or(self.tally.unfinished())
    }

    /// Jain's index of how well the users are served: 1 if all are served alike.
    pub fn fairness(&self) -> Option<f64> {
        let services = || self.users.iter().filter_map(Tally::service);
        let (sum, squares): (f64, f64) = (services().sum(), services().map(|x| x * x).sum());
        (squares > 0.0).then(|| sum * sum / (services().count() as f64 * squares))
    }

    /// The least wait that `percent` of the tasks do not exceed.
    pub fn wait_percentile(&self, percent: u64) -> Option<f64> {
        Waits::quantiles(self.waits, [percent], 100).pop()
    }

    /// The waits at so many even `steps` from the least to the greatest, both included.
    pub fn wait_quantiles(&self, steps: usize) -> Vec<f64> {
        Waits::quantiles(self.waits, 0..=steps as u64, steps as u64)
    }
}

/// A figure to report and to rank by.
#[derive(Clone, Copy, Debug)]
pub struct Metric {
    /// Its key in results and options.
    pub key: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Its unit, which is empty for a pure number.
    pub unit: &'static str,
    /// How it is worked out, as the manual says it.
    pub definition: &'static str,
    /// Whether more is better.
    pub more_is_better: bool,
    /// Whether each user has a value of their own.
    pub is_per_user: bool,
    /// Whether it is a time between a submit and a start.
    pub is_wait: bool,
    /// Whether it is read from the distribution of waits, which a run takes time to keep.
    pub is_quantile: bool,
    /// The key that some host must have for there to be a value.
    pub needs: Option<HostKey>,
    /// Whether there is a value only if tasks have deadlines.
    pub needs_deadlines: bool,
    read: fn(&Totals<'_>) -> Option<f64>,
}

/// A key of hosts or VMs that a metric needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HostKey {
    /// `power`.
    Power,
    /// `carbon`.
    Carbon,
    /// `price`.
    Price,
    /// `gpus`.
    Gpus,
    /// `load` of a VM, or another that makes VMs share their hosts.
    Load,
    /// Any that makes the platform a cloud, such as `scale` of a VM.
    Cloud,
}

impl HostKey {
    /// Its name in a scenario.
    pub fn name(self) -> &'static str {
        match self {
            Self::Power => "power",
            Self::Carbon => "carbon",
            Self::Price => "price",
            Self::Gpus => "gpus",
            Self::Load => "load",
            Self::Cloud => "scale",
        }
    }
}

/// The metrics of a run, in the order in which they are shown.
#[rustfmt::skip]
pub const METRICS: &[Metric] = &[
    Metric::MAKESPAN,
    Metric::new("mean_wait", "mean wait", "s").wait()
        .defined("the mean of the waits", |totals| totals.tally.mean_wait()),
    Metric::P95_WAIT,
    Metric::new("max_wait", "longest wait", "s").wait()
        .defined("the longest wait", |totals| totals.tally.max_wait()),
    Metric::MEAN_RESPONSE,
    Metric::new("mean_bounded_slowdown", "bounded slowdown", "")
        .defined("the mean of max(1, response / max(run, 10 s))", |totals| totals.tally.mean_bounded_slowdown()),
    Metric::new("utilisation", "utilisation", "").better_when_more().of_the_run()
        .defined("busy / (the cores of all hosts × span)", |totals| totals.utilisation.cores),
    Metric::new("gpu_utilisation", "GPU utilisation", "").better_when_more().of_the_run().needing(HostKey::Gpus)
        .defined("Σ GPUs asked for × seconds of computing / (the GPUs of all hosts × span)", |totals| totals.utilisation.gpus),
    Metric::new("fairness", "fairness", "").better_when_more().of_the_run()
        .defined("Jain's index (Σx)² / (n Σx²) of the n users' service x", |totals| totals.fairness()),
    Metric::new("energy", "energy", "J").needing(HostKey::Power)
        .defined("the joules that the hosts drew", |totals| totals.tally.energy),
    Metric::new("carbon", "carbon", "g").needing(HostKey::Carbon)
        .defined("the integral of each host's power × its `carbon`, in grams", |totals| totals.tally.carbon),
    Metric::new("cost", "cost", "").needing(HostKey::Price)
        .defined("what was paid for cores, bytes, tasks and VMs", |totals| totals.tally.cost),
    Metric::new("preemptions", "preemptions", "")
        .defined("the attempts that a policy stopped", |totals| Some(totals.tally.preemptions as f64)),
    Metric::new("missed", "missed deadlines", "").of_deadlines()
        .defined("the tasks that are not done by their deadline", |totals| Some(totals.tally.lateness.missed()? as f64)),
    Metric::new("mean_tardiness", "mean tardiness", "s").of_deadlines()
        .defined("the mean of max(0, response − `deadline`) over the tasks that have one", |totals| totals.tally.lateness.mean_tardiness()),
    Metric::UNFINISHED,
    Metric::new("migrations", "migrations", "").of_the_run().needing(HostKey::Load)
        .defined("the migrations that began", |totals| Some(totals.sharing()?.migrations as f64)),
    Metric::new("slatah", "SLATAH", "").of_the_run().needing(HostKey::Load)
        .defined("the hosts' time with more demand than capacity / their time awake", |totals| Some(totals.sharing()?.slatah())),
    Metric::new("pdm", "PDM", "").of_the_run().needing(HostKey::Load)
        .defined("the work that VMs missed while they migrated / all work demanded", |totals| Some(totals.sharing()?.pdm())),
    Metric::new("slav", "SLAV", "").of_the_run().needing(HostKey::Load)
        .defined("`slatah` × `pdm`", |totals| totals.sharing().map(|it| it.slatah() * it.pdm())),
    Metric::new("active_hosts", "active hosts", "").of_the_run().needing(HostKey::Cloud)
        .defined("the mean number of hosts that are awake", |totals| Some(totals.cloud?.mean_hosts())),
    Metric::new("shutdowns", "shutdowns", "").of_the_run().needing(HostKey::Cloud)
        .defined("how often a host went to sleep after time 0", |totals| Some(totals.cloud?.shutdowns as f64)),
    Metric::new("active_vms", "active VMs", "").of_the_run().needing(HostKey::Cloud)
        .defined("the mean number of VMs that have a host", |totals| Some(totals.cloud?.mean_vms())),
    Metric::new("refused_vms", "refused VMs", "").of_the_run().needing(HostKey::Cloud)
        .defined("the VMs that were asked for and never got a host", |totals| Some(totals.cloud?.refused() as f64)),
    Metric::new("mean_vm_wait", "mean VM wait", "s").of_the_run().needing(HostKey::Cloud)
        .defined("the mean time from a VM's request to its placement", |totals| totals.cloud?.mean_wait()),
];

/// The rows that studies refer to.
impl Metric {
    /// From the first submit to the last finish.
    pub const MAKESPAN: Self = Self::new("makespan", "makespan", "s")
        .defined("the last `finish` − the first `submit` of a task that ran", |totals| {
            totals.tally.makespan()
        });
    /// The wait that 95% of the tasks do not exceed.
    pub const P95_WAIT: Self = Self::new("p95_wait", "95% wait", "s")
        .wait_quantile()
        .defined("the least wait that 95% of the tasks do not exceed", |totals| {
            totals.wait_percentile(95)
        });
    /// The mean time from submit to finish.
    pub const MEAN_RESPONSE: Self = Self::new("mean_response", "mean response", "s")
        .defined("the mean of `finish` − `submit`", |totals| totals.tally.mean_response());
    /// The tasks that are not done.
    pub const UNFINISHED: Self = Self::new("unfinished", "unfinished", "").defined(
        "the tasks that are not done or, without users, the VMs that were refused",
        |totals| Some(totals.unfinished() as f64),
    );
}

impl Metric {
    /// A figure that is better when less, and that no run has until it is defined.
    pub const fn new(key: &'static str, label: &'static str, unit: &'static str) -> Self {
        Self {
            key,
            label,
            unit,
            definition: "",
            more_is_better: false,
            is_per_user: true,
            is_wait: false,
            is_quantile: false,
            needs: None,
            needs_deadlines: false,
            read: |_| None,
        }
    }

    /// Its value, unless that is undefined.
    pub fn of(&self, totals: &Totals<'_>) -> Option<f64> {
        (self.read)(totals)
    }

    const fn defined(self, definition: &'static str, read: fn(&Totals<'_>) -> Option<f64>) -> Self {
        Self { definition, read, ..self }
    }

    const fn better_when_more(self) -> Self {
        Self { more_is_better: true, ..self }
    }

    const fn of_the_run(self) -> Self {
        Self { is_per_user: false, ..self }
    }

    const fn of_deadlines(self) -> Self {
        Self { needs_deadlines: true, ..self }
    }

    const fn wait(self) -> Self {
        Self { is_wait: true, ..self }
    }

    const fn wait_quantile(self) -> Self {
        Self { is_quantile: true, ..self.wait() }
    }

    const fn needing(self, key: HostKey) -> Self {
        Self { needs: Some(key), ..self }
    }
}

impl PartialEq for Metric {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Eq for Metric {}
