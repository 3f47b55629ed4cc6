//! The description of VMs that come, go and move, and of hosts that sleep.

use std::sync::Arc;

use makespan_stats::Law;

use crate::{HostId, NodeId};

/// What makes a platform's hosts and VMs change during a run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cloud {
    /// For each group of hosts.
    pub hosts: Vec<HostRole>,
    /// For each group of VMs.
    pub vms: Vec<VmRole>,
    /// The clock of the loads that vary.
    pub samples: Option<Samples>,
    /// The controller that moves VMs.
    pub consolidation: Option<Consolidation>,
    /// Whether the scheduling policy chooses the first host of each VM.
    pub is_placed_by_policy: bool,
}

impl Cloud {
    /// Whether some VM has a load.
    pub fn has_loads(&self) -> bool {
        self.vms.iter().any(|role| role.load.is_some())
    }

    /// Whether VMs share their hosts by what they demand, and may so get less than their speed.
    pub fn shares_hosts(&self) -> bool {
        self.has_loads()
            || self.consolidation.is_some()
            || self.hosts.iter().any(|role| role.overcommit.is_some())
    }

    /// Whether it is not known before the run which host a VM is on.
    pub fn vms_change_hosts(&self) -> bool {
        self.places_on_request() || self.consolidation.is_some()
    }

    /// Whether some VM has a price.
    pub fn has_rent(&self) -> bool {
        self.vms.iter().any(|role| role.rent.is_some())
    }

    /// Whether some VM is not there for the whole run.
    pub fn has_lives(&self) -> bool {
        self.vms.iter().any(VmRole::has_life)
    }

    /// No load begins before this time, and no VM is asked for that says when. `None` if there is
    /// neither.
    pub fn beginning(&self) -> Option<f64> {
        let laws = self.vms.iter().flat_map(|role| &role.start);
        let listed = self.vms.iter().flat_map(|role| role.requests.as_deref().unwrap_or_default());
        let starts = laws.map(|law| law.as_constant().unwrap_or(0.0)).chain(listed.map(|it| it.0));
        starts.chain(self.samples.map(|_| 0.0)).reduce(f64::min)
    }

    /// Whether VMs get their hosts only when they are asked for, and not before the run.
    pub fn places_on_request(&self) -> bool {
        let shares_hosts = self.shares_hosts();
        let may_wait = |vm: &VmRole| vm.max_wait.is_some() || (shares_hosts && vm.load.is_none());
        self.has_lives() || self.is_placed_by_policy || self.vms.iter().any(may_wait)
    }

    /// Whether it depends on the seed.
    pub fn is_random(&self) -> bool {
        let draws = |role: &VmRole| {
            let mut laws = [&role.start, &role.boot, &role.lifetime].into_iter().flatten();
            matches!(role.load, Some(Load::Drawn(_))) || laws.any(|law| law.as_constant().is_none())
        };
        self.vms.iter().any(draws)
            || self.consolidation.is_some_and(|it| it.selector == Selector::Random)
    }
}

/// What the hosts of one group do for VMs.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct HostRole {
    /// How each sleeps when it is empty, if it does.
    pub sleep: Option<Sleep>,
    /// How many times its flop per second may be promised to VMs, if that is stated.
    pub overcommit: Option<f64>,
}

/// How an empty host sleeps.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sleep {
    /// What it draws meanwhile.
    pub watts: f64,
    /// The seconds at idle power before it can take a VM.
    pub wake_time: f64,
}

/// What the VMs of one group do, where and when.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct VmRole {
    /// What they demand, in place of running tasks.
    pub load: Option<Load>,
    /// The host on which they are placed first.
    pub host: Option<HostId>,
    /// The datacenter in which they are placed first.
    pub datacenter: Option<usize>,
    /// The user's time at which each is asked for, unless that is when the run begins.
    pub start: Option<Law>,
    /// The seconds from its placement until it works.
    pub boot: Option<Law>,
    /// The seconds from its placement until it is given back.
    pub lifetime: Option<Law>,
    /// The start and the lifetime of each, in place of those laws.
    pub requests: Option<Arc<[(f64, f64)]>>,
    /// The seconds for which each waits for room before it is refused.
    pub max_wait: Option<f64>,
    /// What each costs.
    pub rent: Option<Rent>,
    /// How their number follows their use. The group has as many VMs as it may ever need.
    pub scale: Option<Scale>,
}

impl VmRole {
    /// Whether its VMs are not all there for the whole run.
    pub fn has_life(&self) -> bool {
        [&self.start, &self.boot, &self.lifetime].iter().any(|law| law.is_some())
            || self.requests.is_some()
            || self.scale.is_some()
    }
}

/// Demand in percent of a VM's speed.
#[derive(Clone, Debug, PartialEq)]
pub enum Load {
    /// The samples of each VM, or one list for all. A lone sample holds throughout.
    Listed(Vec<Arc<[f64]>>),
    /// Each sample is drawn afresh.
    Drawn(Law),
}

/// Sample k of a load holds from k steps until k + 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Samples {
    /// The seconds of a step.
    pub step: f64,
    /// How many there are.
    pub count: usize,
}

/// The price of having a VM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rent {
    /// For an hour.
    pub hour: f64,
    /// Each stay is rounded up to a multiple of so many seconds.
    pub billed_per: f64,
}

/// The settings of a horizontal autoscaler.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    /// The fewest VMs, with which it begins.
    pub min: usize,
    /// The share of their cores that should be in use.
    pub target: f64,
    /// The seconds between its looks.
    pub every: f64,
    /// It keeps as many VMs as any look of so many past seconds asked for.
    pub cooldown: f64,
}

/// The settings of the controller that relieves overloaded hosts and empties others.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Consolidation {
    /// What tells that a host is overloaded.
    pub detector: Detector,
    /// Its threshold or safety factor.
    pub parameter: f64,
    /// Which VM leaves such a host.
    pub selector: Selector,
    /// The seconds between its rounds.
    pub every: f64,
    /// The bytes per second of each migration, unless they are flows on the network.
    pub bandwidth: Option<f64>,
    /// Whether a VM moves only to where its memory fits.
    pub enforces_memory: bool,
    /// Whether the scheduling policy moves the VMs, in place of the detector and the selector.
    pub is_by_policy: bool,
}

/// A test of whether a host is overloaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detector {
    /// A fixed threshold.
    Threshold,
    /// A threshold that falls with the interquartile range of its history.
    InterquartileRange,
    /// One that falls with the median absolute deviation.
    MedianDeviation,
    /// A forecast by local regression.
    LocalRegression,
    /// The same, fitted again with less weight on outliers.
    RobustRegression,
    /// A forecast by ordinary least squares.
    LeastSquares,
    /// None, and no consolidation either: the baseline.
    None,
}

impl Detector {
    /// The parameter that the literature gives it.
    pub fn usual_parameter(self) -> f64 {
        match self {
            Self::Threshold | Self::None => 0.8,
            Self::InterquartileRange => 1.5,
            Self::MedianDeviation => 2.5,
            Self::LocalRegression | Self::RobustRegression | Self::LeastSquares => 1.2,
        }
    }
}

/// A choice of the VM that leaves an overloaded host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Selector {
    /// The one with least memory.
    MigrationTime,
    /// The one with the least percent of load.
    Utilisation,
    /// The one whose load the others' explain best.
    Correlation,
    /// Any.
    Random,
}

/// What a VM is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VmPhase {
    /// It has no host yet.
    Waiting,
    /// It boots, or its host wakes.
    Booting,
    /// It works.
    Running,
    /// It works while it moves to another host.
    Migrating,
}

impl VmPhase {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Waiting => "waiting",
            Self::Booting => "booting",
            Self::Running => "running",
            Self::Migrating => "migrating",
        }
    }
}

/// One thing that happens to a VM or its host.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CloudEvent {
    /// A VM is asked for.
    Request(NodeId),
    /// It has waited for room as long as it may.
    Refuse(NodeId),
    /// It gets a host.
    Place(NodeId, HostId),
    /// It has booted.
    Ready(NodeId),
    /// It sets out for this host.
    Migrate(NodeId, HostId),
    /// It has arrived there.
    Land(NodeId, HostId),
    /// It is given back.
    Release(NodeId),
    /// An empty host goes to sleep.
    Sleep(HostId),
    /// It begins to wake.
    Wake(HostId),
    /// The run is over.
    Close,
}

impl CloudEvent {
    /// Its name in a trace, and the VM and the host that it concerns.
    pub fn parts(self) -> (&'static str, Option<NodeId>, Option<HostId>) {
        match self {
            Self::Request(vm) => ("request", Some(vm), None),
            Self::Refuse(vm) => ("refuse", Some(vm), None),
            Self::Place(vm, host) => ("place", Some(vm), Some(host)),
            Self::Ready(vm) => ("ready", Some(vm), None),
            Self::Migrate(vm, host) => ("migrate", Some(vm), Some(host)),
            Self::Land(vm, host) => ("land", Some(vm), Some(host)),
            Self::Release(vm) => ("release", Some(vm), None),
            Self::Sleep(host) => ("sleep", None, Some(host)),
            Self::Wake(host) => ("wake", None, Some(host)),
            Self::Close => ("close", None, None),
        }
    }
}

/// The sums that a cloud's metrics are read from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CloudTally {
    /// Whether its VMs [share their hosts](Cloud::shares_hosts).
    pub shares_hosts: bool,
    /// The length of the run.
    pub seconds: f64,
    /// The migrations that began.
    pub migrations: u64,
    /// How often a host went to sleep after time 0.
    pub shutdowns: u64,
    /// The seconds for which hosts were awake.
    pub host_seconds: f64,
    /// Those in which their VMs demanded more than they have.
    pub overloaded_seconds: f64,
    /// The seconds for which VMs had a host.
    pub vm_seconds: f64,
    /// The flop that VMs demanded.
    pub demanded: f64,
    /// Those that VMs missed while they migrated.
    pub missed_in_flight: f64,
    /// How often a VM was asked for.
    pub requests: u64,
    /// How often one got a host.
    pub placements: u64,
    /// The seconds that those had waited.
    pub waited: f64,
}

impl CloudTally {
    /// The share of the hosts' time awake in which they were overloaded.
    pub fn slatah(&self) -> f64 {
        share(self.overloaded_seconds, self.host_seconds)
    }

    /// The share of the demand that migrations cost.
    pub fn pdm(&self) -> f64 {
        share(self.missed_in_flight, self.demanded)
    }

    /// The requests that never got a host.
    pub fn refused(&self) -> u64 {
        self.requests - self.placements
    }

    pub(crate) fn mean_hosts(&self) -> f64 {
        share(self.host_seconds, self.seconds)
    }

    pub(crate) fn mean_vms(&self) -> f64 {
        share(self.vm_seconds, self.seconds)
    }

    pub(crate) fn mean_wait(&self) -> Option<f64> {
        (self.placements > 0).then(|| self.waited / self.placements as f64)
    }
}

fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 0.0 }
}
