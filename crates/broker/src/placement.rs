//! Finding nodes for a task that has GPUs or constraints, or under a rule of placement or
//! reservations. Other tasks take the quicker ways of `cluster`.

use std::cmp::Reverse;

use makespan_model::{Component, NodeId, Placement, Resources, Task};
use ordered_float::OrderedFloat;

use crate::allotment::Offer;
use crate::cluster::{Extreme, Wanted};
use crate::demand::{Shape, Terms};
use crate::{Allotment, Broker, HostSet, Job, JobId};

/// What is free of each node.
#[derive(Clone, Copy)]
pub(crate) enum Room<'a> {
    /// As it is now, less the nodes on which the task would cross a reservation.
    Now,
    /// The same, but no more than this gives.
    NowWithin(&'a dyn Fn(NodeId) -> Resources),
    Imagined(&'a dyn Fn(NodeId) -> Resources),
}

/// How to look for nodes.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub(crate) room: Room<'a>,
    pub(crate) extreme: Extreme,
    pub(crate) rule: Placement,
    /// The node that must come first.
    pub(crate) first: Option<NodeId>,
}

impl Broker {
    /// Whether the quick ways would miss something that the task or the scenario asks for.
    #[inline(always)]
    pub(crate) fn needs_allotment(&self, task: &Task) -> bool {
        task.constraints.is_some() | (task.request.gpus() > 0) | self.restricts_all
    }

    /// Whether any search for nodes has gone through a tree.
    pub fn has_searched_trees(&self) -> bool {
        self.cluster.has_trees()
    }

    /// The usual search.
    #[inline]
    pub(crate) fn search<'a>(&self, room: Room<'a>) -> Search<'a> {
        Search { room, extreme: Extreme::Fastest, rule: self.placement, first: None }
    }

    #[inline]
    pub(crate) fn terms_and_shape(&self, job: &Job) -> (&Terms, Shape) {
        let terms = self.demands.of(job, &self.cluster);
        (terms, terms.shape(job, self.cluster.offered.start == 0 && job.task.on.is_none()))
    }

    /// The later components of a heterogeneous job. Once lost or preempted, each is on its own.
    #[inline]
    pub(crate) fn followers(&self, job: &Job) -> impl Iterator<Item = Job> {
        let component = self.demands.stated(job);
        let count = match component.map(|terms| terms.constraints.component) {
            Some(Component::Leader(count)) if job.attempt == 0 => count,
            _ => 0,
        };
        let leader = JobId::listed(job.name);
        (1..=count).filter_map(move |step| self.jobs.unstarted(leader.plus(step)))
    }

    /// Nodes for all components of a job, if there is room.
    #[inline(never)]
    pub(crate) fn allot(&self, job: &Job, search: Search<'_>) -> Option<Allotment> {
        let mut allotment = Allotment::empty(job);
        let mut add = |job: &Job, search| {
            let (terms, shape) = self.terms_and_shape(job);
            terms
                .sets
                .iter()
                .any(|set| self.allot_within(&mut allotment, job, (set, &shape), search))
        };
        let is_whole = add(job, search)
            && self.followers(job).all(|follower| add(&follower, Search { first: None, ..search }));
        is_whole.then_some(allotment)
    }

    /// Those that the job gets if it starts now on `node`.
    pub(crate) fn allot_from(&self, job: &Job, node: NodeId) -> Option<Allotment> {
        self.allot(job, Search { first: Some(node), ..self.search(Room::Now) })
    }

    /// The nodes on which the job could start now, alone or as the first of several.
    pub(crate) fn first_nodes(&self, job: Job) -> impl Iterator<Item = NodeId> {
        let fits = self.allot(&job, self.search(Room::Now)).is_some();
        let wanted = Wanted { room: self.terms_and_shape(&job).1.least_room(), among: None };
        let candidates = self.cluster.with_room(wanted).take_while(move |_| fits);
        candidates.filter(move |&node| self.allot_from(&job, node).is_some())
    }

    /// Whether the job could start if nothing else ran.
    pub(crate) fn could_allot(&self, job: &Job) -> bool {
        if self.followers(job).next().is_some() {
            let idle = |node| self.cluster.node(node).capacity();
            return self.allot(job, self.search(Room::Imagined(&idle))).is_some();
        }
        let (terms, shape) = self.terms_and_shape(job);
        terms.sets.iter().any(|set| set.holds(&shape))
    }

    /// Whether one idle node could hold the job alone.
    pub(crate) fn could_hold_alone(&self, job: &Job, node: NodeId) -> bool {
        let ((terms, shape), state) = (self.terms_and_shape(job), self.cluster.node(node));
        shape.offer(state.capacity(), state.capacity()) == shape.units
            && shape.least_nodes == 1
            && (!state.is_time_shared() || shape.suits_time_sharing())
            && terms.sets.iter().any(|set| set.contains(node))
            && self.followers(job).next().is_none()
    }

    /// Adds one component, on the nodes of one set, and says whether there is room.
    fn allot_within(
        &self,
        allotment: &mut Allotment,
        job: &Job,
        (set, shape): (&HostSet, &Shape),
        search: Search<'_>,
    ) -> bool {
        let earlier = allotment.clone();
        let closed = match search.room {
            Room::Now | Room::NowWithin(_) => self.closed_hosts(job, self.now),
            Room::Imagined(_) => Default::default(),
        };
        let free = |id: NodeId| {
            let now = self.cluster.node(id).free();
            let room = match search.room {
                Room::Now => now,
                Room::NowWithin(most) => now.min(most(id)),
                Room::Imagined(room) => room(id),
            };
            earlier.left(id, room)
        };
        let offer = |id: NodeId| {
            let node = self.cluster.node(id);
            let is_usable = set.contains(id)
                && (!node.is_time_shared() || shape.suits_time_sharing())
                && !closed.contains(node.host());
            let units = if is_usable { shape.offer(free(id), node.capacity()) } else { 0 };
            (units > 0).then(|| (id, units, node.capacity()))
        };
        let first = match search.first.map(offer) {
            Some(None) => return false,
            first => first.flatten(),
        };
        let choice = Choice { broker: self, job, shape, search, free: &free };
        let among = (set.id() != 0).then(|| set.by_speed());
        let wanted = Wanted { room: shape.least_room(), among };
        match search.room {
            Room::Now | Room::NowWithin(_) if first.is_none() && choice.suits_tree(&earlier) => {
                let (rules, accepts) = ((search.extreme, search.rule), |id| offer(id).is_some());
                let best = self.cluster.search_by_time(&job.task, wanted, rules, accepts);
                allotment.divide(shape, best.and_then(offer).into_iter())
            }
            Room::Imagined(_) => {
                let nodes = || set.by_speed().iter().copied().filter_map(offer);
                choice.divide(allotment, first, nodes)
            }
            Room::Now | Room::NowWithin(_) => {
                let nodes = || self.cluster.with_room(wanted).filter_map(offer);
                choice.divide(allotment, first, nodes)
            }
        }
    }
}

/// The choice among the nodes that have room for some of one component.
struct Choice<'a> {
    broker: &'a Broker,
    job: &'a Job,
    shape: &'a Shape,
    search: Search<'a>,
    free: &'a dyn Fn(NodeId) -> Resources,
}

impl Choice<'_> {
    /// Whether [`best`](Self::best) would weigh many offers, and by nothing but what is really free.
    fn suits_tree(&self, earlier: &Allotment) -> bool {
        let (cluster, Search { room, rule, extreme, .. }) = (&self.broker.cluster, self.search);
        let has_use = match rule {
            Placement::FirstFit => !cluster.is_first_best(&self.job.task, extreme),
            _ => matches!(room, Room::Now) && earlier.holdings.is_empty(),
        };
        has_use && self.shape.most_nodes == 1 && cluster.is_worth_searching(&self.job.task)
    }

    /// `offers` come with the fastest nodes first.
    fn divide<I: Iterator<Item = Offer>>(
        &self,
        allotment: &mut Allotment,
        first: Option<Offer>,
        offers: impl Fn() -> I,
    ) -> bool {
        let Self { shape, search, .. } = *self;
        if shape.most_nodes == 1 {
            return allotment.divide(shape, first.or_else(|| self.best(offers())).into_iter());
        }
        let others = || offers().filter(|offer| Some(offer.0) != search.first);
        let is_in_order = search.rule == Placement::FirstFit && search.extreme == Extreme::Fastest;
        if is_in_order && allotment.divide(shape, first.into_iter().chain(others())) {
            return true;
        }
        let is_count_free = shape.least_nodes == 1 && shape.most_nodes == shape.units;
        if is_in_order && (is_count_free || shape.least_nodes == shape.units) {
            return false;
        }
        let mut others = Vec::from_iter(others());
        if search.rule == Placement::BestFit && is_count_free && !self.job.task.nature.spans {
            return self.consolidate(allotment, first, others);
        }
        others.sort_by_key(|&(node, ..)| (self.speed_rank(node), self.left(node)));
        if allotment.divide(shape, first.into_iter().chain(others.iter().copied())) {
            return true;
        }
        // The largest offers need the fewest nodes.
        others.sort_by_key(|&(_, offer, _)| Reverse(offer));
        allotment.divide(shape, first.into_iter().chain(others))
    }

    /// The node on which it takes least time, or most; among equals, by the rule of placement.
    fn best(&self, mut offers: impl Iterator<Item = Offer>) -> Option<Offer> {
        let (cluster, Search { rule, extreme, .. }) = (&self.broker.cluster, self.search);
        if rule == Placement::FirstFit && cluster.is_first_best(&self.job.task, extreme) {
            return offers.next();
        }
        let work = self.broker.work(self.job);
        offers.min_by_key(|&(node, ..)| {
            (OrderedFloat(extreme.score(cluster.time_now(work, node))), self.left(node), node)
        })
    }

    /// Whole hosts, and the rest where least is left.
    fn consolidate(
        &self,
        allotment: &mut Allotment,
        first: Option<Offer>,
        mut others: Vec<Offer>,
    ) -> bool {
        others.sort_by_key(|&(node, ..)| self.speed_rank(node));
        let is_whole =
            |&(_, offer, capacity): &Offer| offer == self.shape.offer(capacity, capacity);
        let mut chosen = Vec::from_iter(first);
        let mut needed = self.shape.units - first.map_or(0, |(_, offer, _)| offer);
        others.retain(|offer| {
            let is_taken = offer.1 <= needed && is_whole(offer);
            if is_taken {
                needed -= offer.1;
                chosen.push(*offer);
            }
            !is_taken
        });
        let enough = others.into_iter().filter(|&(_, offer, _)| offer >= needed);
        chosen.extend(enough.min_by_key(|&(node, ..)| (self.speed_rank(node), self.left(node))));
        allotment.divide(self.shape, chosen.into_iter())
    }

    fn speed_rank(&self, node: NodeId) -> u64 {
        self.search.extreme.rank(self.broker.cluster.node(node).processor().speed())
    }

    /// What a node has left of the resource that the task needs most, such that the least is best.
    fn left(&self, node: NodeId) -> OrderedFloat<f64> {
        let sign = match self.search.rule {
            Placement::FirstFit => return OrderedFloat(0.0),
            Placement::BestFit => 1.0,
            Placement::WorstFit => -1.0,
        };
        let (request, largest) = (self.job.request(), self.broker.cluster.largest());
        OrderedFloat(sign * makespan_model::dominant_amount(request, largest, (self.free)(node)))
    }
}
