//! All hosts and VMs of a run.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use makespan_kernel::InvalidTime;
use makespan_model::{
    Capacity, Cloud, HostGroup, HostId, NodeId, Placement, Platform, Resources, host_id, node_id,
};

use crate::failures::{Failures, Step};
use crate::host::{Site, overcommit};
use crate::{Host, Node, Vm};

/// The hosts and VMs of a run.
#[derive(Debug)]
pub struct Machines {
    platform: Arc<Platform>,
    hosts: Vec<Host>,
    vms: Vec<Vm>,
    /// What VMs leave of each host, and then each VM. A VM that fits nowhere has no cores, nor has
    /// one with a load.
    nodes: Vec<Node>,
    failures: Option<Failures>,
    /// How many hosts are down and will be repaired.
    under_repair: usize,
}

impl Machines {
    /// Idle machines. The VMs are placed in file order, each in the first datacenter that has room,
    /// and there by `rule`.
    ///
    /// Where VMs are placed on request, each gets no host, and its node the one that it would get alone.
    pub fn new(platform: &Arc<Platform>, rule: Placement) -> Self {
        let mut hosts = vec![Host::default(); platform.host_count()];
        let (vms, guests): (Vec<_>, Vec<_>) = place(platform, rule, &mut hosts).into_iter().unzip();
        let own = platform.each_host().zip(&hosts).enumerate();
        let own = own
            .map(|(index, (group, host))| Node::new(&host.left(&group.capacity), host_id(index)));
        let mut nodes = Vec::with_capacity(hosts.len() + vms.len());
        nodes.extend(own.chain(guests));
        Self { platform: Arc::clone(platform), hosts, vms, nodes, failures: None, under_repair: 0 }
    }

    /// The physical hosts.
    pub fn hosts(&self) -> &[Host] {
        &self.hosts
    }

    /// The host that each VM got before the run, if any.
    pub fn vm_hosts(&self) -> Vec<Option<HostId>> {
        self.vms.iter().map(Vm::host).collect()
    }

    /// The hosts and then the VMs, as places for tasks.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// One of those.
    #[inline]
    pub fn node(&self, node: NodeId) -> &Node {
        &self.nodes[node.index()]
    }

    /// A host's own node, and those of its VMs.
    pub fn nodes_on(&self, host: HostId) -> impl Iterator<Item = NodeId> {
        std::iter::once(host.node()).chain(self.hosts[host.index()].vms().iter().copied())
    }

    /// Gives a task what it asks for, which must fit.
    #[inline]
    pub fn take(&mut self, node: NodeId, request: Resources) {
        self.nodes[node.index()].take(request);
    }

    /// Takes back what a task held.
    #[inline]
    pub fn release(&mut self, node: NodeId, request: Resources) {
        self.nodes[node.index()].release(request);
    }

    /// Lets a VM take tasks, or else no more, as if it were down.
    pub fn open_vm(&mut self, vm: NodeId, is_open: bool) {
        self.nodes[vm.index()].set_up(is_open);
    }

    /// Sends the transfers of a VM's tasks to this host from now on.
    pub fn move_vm(&mut self, vm: NodeId, host: HostId) {
        self.nodes[vm.index()].set_host(host);
    }

    /// Lets hosts fail as the platform says, from time 0 on. Outages do not depend on what runs.
    ///
    /// # Errors
    /// If a listed outage or a draw of a law is negative or NaN.
    pub fn start_failures(&mut self, seed: u64) -> Result<(), InvalidTime> {
        self.failures = Failures::new(&self.platform, seed)?;
        Ok(())
    }

    /// When an outage next begins or ends.
    pub fn next_event(&mut self) -> Option<f64> {
        self.failures.as_mut()?.next_event()
    }

    /// Begins or ends the outage that [`next_event`](Self::next_event) gave, and appends each
    /// host that goes up or down with it, and whether it is up.
    ///
    /// # Errors
    /// If the draw of a law is negative or NaN.
    pub fn advance(&mut self, changes: &mut Vec<(HostId, bool)>) -> Result<(), InvalidTime> {
        let Some(failures) = &mut self.failures else { return Ok(()) };
        let Some((hosts, step)) = failures.advance(&self.platform)? else { return Ok(()) };
        for index in hosts {
            let host = &mut self.hosts[index];
            let was_up = host.is_up();
            self.under_repair -= usize::from(host.awaits_repair());
            match step {
                Step::Begins { is_for_good } => host.begin_outage(is_for_good),
                Step::Ends => host.end_outage(),
            }
            self.under_repair += usize::from(host.awaits_repair());
            if host.is_up() != was_up {
                for node in host.vms().iter().chain([&node_id(index)]) {
                    self.nodes[node.index()].set_up(host.is_up());
                }
                changes.push((host_id(index), host.is_up()));
            }
        }
        Ok(())
    }

    /// Whether some host that is down will come up again.
    pub fn awaits_repair(&self) -> bool {
        self.under_repair > 0
    }
}

/// Gives each VM, and the node that it is. Ties go to the first host.
fn place(platform: &Platform, rule: Placement, hosts: &mut [Host]) -> Vec<(Vm, Node)> {
    let (mut vms, cloud) = (Vec::with_capacity(platform.vm_count()), platform.cloud.as_deref());
    let sites = if platform.vms.is_empty() { Vec::new() } else { sites(platform) };
    let is_later = cloud.is_some_and(Cloud::places_on_request);
    for (number, group) in platform.vms.iter().enumerate() {
        let vm = Vm { capacity: group.capacity, host: None };
        let role = cloud.map(|cloud| &cloud.vms[number]);
        let offer = |index: usize, host: &Host| {
            host.offer(&sites[index], &vm, role, rule).map(|rank| Reverse((rank, index)))
        };
        let mut offers: BinaryHeap<_> =
            hosts.iter().enumerate().filter_map(|(index, host)| offer(index, host)).collect();
        for _ in 0..group.naming.members() {
            let chosen = offers.peek().map(|Reverse((.., index))| host_id(*index));
            let host = chosen.filter(|_| !is_later);
            if let Some(index) = host.map(HostId::index) {
                hosts[index].admit(node_id(sites.len() + vms.len()), &vm);
                offers.pop();
                offers.extend(offer(index, &hosts[index]));
            }
            let takes_tasks = chosen.is_some() && role.is_none_or(|role| role.load.is_none());
            let cores = if takes_tasks { vm.capacity.cores() } else { 0 };
            let capacity =
                Capacity { resources: vm.capacity.resources.with_cores(cores), ..vm.capacity };
            vms.push((Vm { host, ..vm }, Node::new(&capacity, chosen.unwrap_or(host_id(0)))));
        }
    }
    vms
}

fn sites(platform: &Platform) -> Vec<Site<'_>> {
    let mut sites = Vec::new();
    for (number, HostGroup { naming, capacity, datacenter, .. }) in
        platform.hosts.iter().enumerate()
    {
        let overcommit = platform.cloud.as_ref().and_then(|cloud| overcommit(cloud, number));
        for id in (sites.len()..sites.len() + naming.members()).map(host_id) {
            sites.push(Site { id, capacity, datacenter: *datacenter, overcommit });
        }
    }
    sites
}
