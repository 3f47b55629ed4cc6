//! Between the indices of a run and the names that people know.

use std::borrow::Cow;

use makespan_model::{
    CloudEvent, Directory, Event, HostId, NodeId, Setup, Task, TaskRef, UserId, host_id, user_id,
};

/// The names of a run's users, tasks and hosts.
#[derive(Debug)]
pub(crate) struct Names {
    pub(crate) setup: Setup,
    /// The time of the first submit.
    pub(crate) origin: f64,
    pub(crate) nodes: Directory,
    pub(crate) users: Vec<String>,
    first_users: Vec<usize>,
    vm_hosts: Vec<Option<HostId>>,
}

impl Names {
    pub(crate) fn new(setup: &Setup, vm_hosts: &[Option<HostId>]) -> Self {
        Self {
            setup: setup.clone(),
            origin: setup.origin(),
            nodes: Directory::new(&setup.platform),
            users: setup.user_names(),
            first_users: setup.first_users(),
            vm_hosts: vm_hosts.to_vec(),
        }
    }

    /// A task as its list has it, if it is listed.
    #[inline]
    pub(crate) fn listed(&self, task: TaskRef) -> Option<&Task> {
        Some(&self.setup.users[task.source as usize].workload.list()?.tasks[task.index as usize])
    }

    pub(crate) fn partition(&self, task: TaskRef) -> Option<&str> {
        let name = self.setup.users[task.source as usize].workload.partition(task.index);
        (!name.is_empty()).then_some(name)
    }

    pub(crate) fn is_measured(&self, task: TaskRef) -> bool {
        self.setup.users[task.source as usize].workload.record(task.index).is_measured
    }

    #[inline]
    pub(crate) fn owner(&self, task: TaskRef) -> UserId {
        let member = self.listed(task).map_or(0, |task| task.member);
        user_id(self.first_users[task.source as usize] + member as usize)
    }

    pub(crate) fn user(&self, task: TaskRef) -> &str {
        &self.users[self.owner(task).index()]
    }

    /// A user's entry in the setup, and which of that entry's members the user is.
    pub(crate) fn entry(&self, user: UserId) -> (u32, u32) {
        let source = self.first_users.partition_point(|&first| first <= user.index()) - 1;
        (source as u32, (user.index() - self.first_users[source]) as u32)
    }

    /// The id that the input gave a task.
    #[inline]
    pub(crate) fn id(&self, task: TaskRef) -> Option<&str> {
        self.setup.users[task.source as usize].workload.list()?.ids.get(task.index as usize)
    }

    pub(crate) fn task(&self, task: TaskRef) -> Cow<'_, str> {
        self.id(task).map_or_else(|| task.index.to_string().into(), Cow::from)
    }

    /// Keeps track of the hosts of VMs.
    pub(crate) fn follow(&mut self, event: &Event<'_>) {
        if let Event::Cloud(CloudEvent::Place(vm, host) | CloudEvent::Land(vm, host)) = *event {
            self.vm_hosts[vm.index() - self.nodes.hosts()] = Some(host);
        }
    }

    /// The host that a node is, or is on.
    pub(crate) fn host_of(&self, node: NodeId) -> Option<HostId> {
        match node.index().checked_sub(self.nodes.hosts()) {
            None => Some(host_id(node.index())),
            Some(vm) => *self.vm_hosts.get(vm)?,
        }
    }
}
