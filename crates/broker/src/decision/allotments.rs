//! Choosing all the nodes of a task, and planning with room that is not there yet.

use makespan_model::{NodeId, Reservation, Resources};

use crate::allotment::Holding;
use crate::placement::{Room, Search};
use crate::{Allotment, Decision, Demand, Job, NodeChoice};

/// Who a job is charged to, and how it asks to be ranked. A name that is not known is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ticket<'a> {
    /// Its user's name, as its log or else the scenario has it.
    pub user: &'a str,
    /// Its account.
    pub account: &'a str,
    /// Its quality of service.
    pub qos: &'a str,
    /// What is taken off its priority.
    pub nice: i32,
    /// The seconds for which it was held before it [arrived](Job::submit).
    pub held: f64,
}

/// All that a job asks for.
impl Decision<'_> {
    /// Who the job is charged to.
    pub fn ticket(&self, job: &Job) -> Ticket<'_> {
        let user = &self.broker.setup.users[job.name.source as usize];
        let list = user.workload.list();
        let record = list.and_then(|list| list.records.get(job.name.index as usize));
        let name = |index: u32| list.and_then(|list| list.names.get(index as usize));
        let record = record.unwrap_or(&makespan_model::JobRecord::EMPTY);
        Ticket {
            user: user.workload.members().get(job.task.member as usize).unwrap_or(&user.name),
            account: name(record.account).map_or("", String::as_str),
            qos: name(record.qos).map_or("", String::as_str),
            nice: record.nice,
            held: record.held,
        }
    }

    /// On which nodes a task of the job may run, and in which pieces.
    pub fn demand(&self, job: &Job) -> Demand {
        let terms = self.broker.demands.of(job, &self.broker.cluster).clone();
        Demand { request: job.request(), shape: self.broker.terms_and_shape(job).1, terms }
    }

    /// The later components of a heterogeneous job. They start with it.
    pub fn components(&self, job: &Job) -> impl Iterator<Item = Job> {
        self.broker.followers(job)
    }

    /// Whether any free cores will do for the job, so that counting them says whether it can start.
    #[inline]
    pub fn takes_any_cores(&self, job: &Job) -> bool {
        job.request().is_only_cores()
            && !self.broker.needs_allotment(&job.task)
            && (job.cores() == 1 || self.spans(job) || self.nodes().len() == 1)
    }

    /// Maintenance and other reservations, in the times of the run.
    pub fn reservations(&self) -> &[Reservation] {
        &self.broker.setup.platform.reservations
    }

    /// Whether a reservation keeps a task of the job, or any of its components, from starting on
    /// the node at `start`.
    #[inline]
    pub fn is_reserved(&self, job: &Job, node: NodeId, start: f64) -> bool {
        let is_reserved = |job: &Job| self.broker.is_reserved(job, node, start);
        !self.reservations().is_empty()
            && (is_reserved(job) || self.components(job).any(|other| is_reserved(&other)))
    }

    /// The nodes that a task of the job would get if each had so much `room`, whatever is reserved.
    pub fn allot(&self, job: &Job, room: impl Fn(NodeId) -> Resources) -> Option<Allotment> {
        self.broker.allot(job, self.broker.search(Room::Imagined(&room)))
    }

    /// The nodes that it would get now, if it could take at `most` so much of each. Under
    /// [`NodeChoice::Random`] they are the fastest.
    pub fn allot_now(
        &self,
        job: &Job,
        choice: NodeChoice,
        most: impl Fn(NodeId) -> Resources,
    ) -> Option<Allotment> {
        let search = self.broker.search(Room::NowWithin(&most));
        self.broker
            .allot(job, Search { extreme: choice.extreme().unwrap_or(search.extreme), ..search })
    }

    /// As [`allot`](Self::allot), but the caller chooses the nodes of each component, given the
    /// room that the earlier ones leave. Each node in turn takes as much as it can. Gives `None`
    /// unless they differ, lie in one of the component's host sets, and suffice.
    pub fn allot_by(
        &self,
        job: &Job,
        room: impl Fn(NodeId) -> Resources,
        mut choose: impl FnMut(&Demand, &dyn Fn(NodeId) -> Resources) -> Option<Vec<NodeId>>,
    ) -> Option<Allotment> {
        let mut allotment = Allotment::empty(job);
        for component in std::iter::once(*job).chain(self.components(job)) {
            let (demand, earlier) = (self.demand(&component), allotment.clone());
            let left = |node| earlier.left(node, room(node));
            let nodes = choose(&demand, &left)?;
            let mut sets = demand.host_sets().iter();
            let is_allowed = sets.any(|set| nodes.iter().all(|&node| set.contains(node)));
            let offer = |&id: &NodeId| {
                let node = self.node(id);
                let is_usable = !node.is_time_shared() || demand.shape.suits_time_sharing();
                let units = if is_usable { demand.offer(left(id), node.capacity()) } else { 0 };
                (id, units, node.capacity())
            };
            if !(is_allowed
                && differ(&nodes)
                && allotment.divide(&demand.shape, nodes.iter().map(offer)))
            {
                return None;
            }
        }
        Some(allotment)
    }
}

/// Why an allotment cannot be carried out.
pub(super) enum Obstacle {
    /// It is for another kind of job, or of another run.
    Misfit,
    /// A node is reserved, or lacks what is wanted of it.
    NoRoom(NodeId, Resources),
}

impl Decision<'_> {
    /// Whether [`start_on`](Self::start_on) would find the nodes of an allotment free for the job.
    pub fn can_start_on(&self, job: &Job, allotment: &Allotment) -> bool {
        self.obstacle(job, allotment).is_none()
    }

    pub(super) fn obstacle(&self, job: &Job, allotment: &Allotment) -> Option<Obstacle> {
        let components = Vec::from_iter(self.components(job));
        let last = allotment.holdings.last().map_or(0, |last| last.component as usize);
        let is_offered = allotment.holdings().all(|(node, _)| self.offers(node));
        if allotment.kind != job.kind() || last != components.len() || !is_offered {
            return Some(Obstacle::Misfit);
        }
        allotment.holdings.iter().find_map(|&Holding { node, component, mut resources }| {
            let owner = component.checked_sub(1).map_or(job, |index| &components[index as usize]);
            let earlier = allotment.holdings.iter().take_while(|other| other.component < component);
            earlier
                .filter(|other| other.node == node)
                .for_each(|other| resources += other.resources);
            let is_free = resources.fits(self.node(node).free())
                && !self.broker.is_reserved(owner, node, self.now());
            (!is_free).then_some(Obstacle::NoRoom(node, resources))
        })
    }
}

fn differ(nodes: &[NodeId]) -> bool {
    nodes.is_sorted_by(|a, b| a < b) || {
        let mut sorted = nodes.to_vec();
        sorted.sort_unstable();
        sorted.is_sorted_by(|a, b| a < b)
    }
}
