//! The VMs and hosts of a cloud, for the engine and for a policy.

use makespan_host::{Fleet, HostView, VmView};
use makespan_model::{Directory, HostId, NodeId, host_id};

use crate::{Broker, Decision, Refused};

impl Broker {
    /// The VMs and hosts, if the platform is a cloud.
    #[inline]
    pub fn fleet(&mut self) -> Option<&mut Fleet> {
        self.fleet.as_deref_mut()
    }

    /// As [`Fleet::settle`].
    pub fn settle_fleet(&mut self, now: f64) {
        let Self { fleet: Some(fleet), cluster, queues, .. } = self else { return };
        fleet.settle(now, |vm| {
            cluster.node(vm).processor().held() == 0
                && queues.get(&vm).is_none_or(|queue| queue.is_empty())
        });
    }

    /// As [`Fleet::close_instant`].
    pub fn close_fleet_instant(&mut self) {
        if let Some(fleet) = &mut self.fleet {
            fleet.close_instant(self.cluster.machines().nodes());
        }
    }

    /// Lets a VM take tasks, or else no more. The caller finishes what is lost.
    pub fn open_vm(&mut self, vm: NodeId, is_open: bool) {
        let node = self.cluster.node(vm);
        if node.capacity().cores() > 0 && node.is_up() != is_open {
            self.cluster.open_vm(vm, is_open);
            self.nodes_to_check.push(vm);
            self.hosts_changed = true;
        }
    }

    /// A VM has come to a host. Estimates keep the routes that it had before the run.
    pub fn move_vm(&mut self, vm: NodeId, host: HostId) {
        self.cluster.move_vm(vm, host);
    }
}

impl Decision<'_> {
    /// The VMs and their hosts, if the scenario is a cloud. It always is for a policy that
    /// [places](crate::Trait::PlacesVms) or [migrates](crate::Trait::MigratesVms) VMs.
    pub fn cloud(&mut self) -> Option<Cloud<'_>> {
        let Broker { fleet, setup, breach, origin, now, .. } = &mut *self.broker;
        let time = *origin + *now;
        Some(Cloud { fleet: fleet.as_deref_mut()?, platform: &setup.platform, breach, time })
    }
}

/// The VMs and hosts of a cloud in one [`Decision`], and the means to place and migrate VMs. Hosts
/// are known by their index. A refused action counts as one of the decision's.
#[derive(Debug)]
pub struct Cloud<'a> {
    fleet: &'a mut Fleet,
    platform: &'a makespan_model::Platform,
    breach: &'a mut Option<Refused>,
    /// The user's.
    time: f64,
}

impl Cloud<'_> {
    /// Whether a round of `[consolidation]` is due, for a policy that
    /// [migrates VMs](crate::Trait::MigratesVms).
    pub fn is_round(&self) -> bool {
        self.fleet.is_round()
    }

    /// All hosts, in order.
    pub fn hosts(&self) -> Vec<HostView> {
        (0..).map_while(|index| self.host(index)).collect()
    }

    /// One of them, if there is one of this index.
    pub fn host(&self, index: usize) -> Option<HostView> {
        self.fleet.host(index)
    }

    /// The VMs that have been asked for and not given back, in order.
    pub fn vms(&self) -> Vec<VmView> {
        self.fleet.vms().collect()
    }

    /// One of them, if it is there.
    pub fn vm(&self, vm: NodeId) -> Option<VmView> {
        self.fleet.vm(vm)
    }

    /// Those that wait for a host, in order of request.
    pub fn waiting(&self) -> Vec<VmView> {
        self.fleet.waiting().collect()
    }

    /// Those that a host will have once all migrations have ended.
    pub fn vms_on(&self, host: usize) -> Vec<VmView> {
        self.fleet.vms_on(host).collect()
    }

    /// The last 30 samples of a VM's [`demand`](VmView::demand), or as many as there are, the
    /// oldest first.
    pub fn history(&self, vm: NodeId) -> Vec<f64> {
        self.fleet.history(vm)
    }

    /// What a host would draw while it is awake and its VMs `demand` so many flop per second,
    /// unless it has no `power`.
    pub fn watts(&self, host: usize, demand: f64) -> Option<f64> {
        self.fleet.watts(host, demand)
    }

    /// Whether [`place`](Self::place) would succeed.
    pub fn can_place(&self, vm: NodeId, host: usize) -> bool {
        self.fleet.check_place(vm, host).is_ok()
    }

    /// Gives a waiting VM its host, which wakes if it sleeps. The VM takes tasks from the decision
    /// after it has booted.
    ///
    /// # Errors
    /// If the VM does not wait, or the host has no room for its full speed and memory.
    pub fn place(&mut self, vm: NodeId, host: usize) -> Result<(), Refused> {
        self.fleet.place(vm, host).map_err(|why| self.refuse(["placed", "on"], vm, host, why))
    }

    /// Whether [`migrate`](Self::migrate) would succeed.
    pub fn can_migrate(&self, vm: NodeId, host: usize) -> bool {
        self.fleet.check_migrate(vm, host).is_ok()
    }

    /// Moves a running VM to a host, even if that overloads it. The views show it there at once.
    ///
    /// # Errors
    /// If the scenario has no `[consolidation]`, the VM does not run or is on its way, or the host
    /// lacks the cores, the speed or the memory for it.
    pub fn migrate(&mut self, vm: NodeId, host: usize) -> Result<(), Refused> {
        self.fleet.migrate(vm, host).map_err(|why| self.refuse(["moved", "to"], vm, host, why))
    }

    #[cold]
    fn refuse(&mut self, [verb, onto]: [&str; 2], vm: NodeId, host: usize, why: &str) -> Refused {
        let (names, time) = (Directory::new(self.platform), self.time);
        let vm = if vm.index() < names.hosts() + self.platform.vm_count() {
            format!("`{}`", names.name(vm))
        } else {
            format!("node {}", vm.index())
        };
        let host = if host < names.hosts() {
            format!("`{}`", names.name(host_id(host).node()))
        } else {
            format!("host {host}")
        };
        let refused = Refused::breach(format!("{verb} {vm} {onto} {host} at {time} s, but {why}"));
        self.breach.get_or_insert_with(|| refused.clone());
        refused
    }
}
