//! What both kinds of pass go by, and how they start a job.

use std::rc::Rc;

use makespan_broker::{
    Allotment, Decision, Demand, Job, JobId, NodeId, PreemptMode, Preemption, Refused, Resources,
    RunId,
};

use super::choice::Chooser;
use super::cluster::{AT_ONCE, Cluster, Run};
use super::fit::{Fit, Fits};
use super::limits::{Hold, total};
use super::plans::Plans;
use super::preemption::{self, Victim};
use super::priority::Priorities;
use super::queue::Entry;
use super::settings::Settings;
use super::site::{Site, Standing};

/// A job, or a component of a heterogeneous one, in one partition.
#[derive(Debug)]
pub(super) struct Component {
    pub(super) fit: Rc<Fit>,
    pub(super) standing: Rc<Standing>,
    pub(super) limit: f64,
}

/// What comes of trying to start a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Started,
    NoRoom,
    /// What it would get is more than a limit allows.
    OverLimit,
}

#[derive(Debug)]
pub(super) struct Controller {
    pub(super) site: Site,
    pub(super) cluster: Cluster,
    /// Between passes of backfill, there are only reservations.
    pub(super) plans: Plans,
    pub(super) chooser: Chooser,
    pub(super) fits: Fits,
    /// How many jobs it has started.
    pub(super) starts: u64,
    /// For each job that it has just preempted, the job as which it waits again.
    pub(super) victims: Vec<Option<JobId>>,
    priorities: Option<Priorities>,
    /// Whether pinned tasks may have taken what was left of a victim's room, which no decision shows.
    may_miss_runs: bool,
}

/// Events.
impl Controller {
    pub(super) fn new(
        settings: &Settings,
        site: Site,
        cluster: Cluster,
        decision: &Decision<'_>,
    ) -> Self {
        let priorities = |weights| Priorities::new(weights, settings.timer_phase, &cluster);
        Self {
            priorities: settings.multifactor.map(priorities),
            plans: Plans::new(&cluster, decision),
            site,
            cluster,
            chooser: Chooser::default(),
            fits: Fits::default(),
            starts: 0,
            victims: Vec::new(),
            may_miss_runs: false,
        }
    }

    /// Says whether the priorities of waiting jobs have to be worked out again.
    pub(super) fn advance_priorities(&mut self, now: f64) -> bool {
        let (cluster, tree) = (&self.cluster, &mut self.site.associations);
        self.priorities.as_mut().is_some_and(|it| it.advance(now, cluster, tree))
    }

    /// Takes in all but the arrivals, and says whether there was anything.
    pub(super) fn take_events(&mut self, decision: &Decision<'_>) -> bool {
        let mut has_any = decision.hosts_changed();
        for run in decision.completions() {
            self.remove_run(run.id(), decision);
            has_any = true;
        }
        if decision.hosts_changed() {
            self.cluster.update_health(decision);
            self.plans.drop_past_reservations(decision.now());
        }
        for run in decision.started() {
            self.add_run(run.id(), None, decision);
            has_any = true;
        }
        if std::mem::take(&mut self.may_miss_runs) {
            decision.running().for_each(|run| self.add_run(run.id(), None, decision));
        }
        has_any
    }

    /// Without a `standing`, the job is in the first of its partitions that has its nodes.
    fn add_run(&mut self, id: RunId, standing: Option<&Rc<Standing>>, decision: &Decision<'_>) {
        let (Some(running), Some(job), None) =
            (decision.run(id), decision.job_of(id), self.cluster.run(id))
        else {
            return;
        };
        let holdings = Vec::from_iter(decision.holdings(id));
        let demand = decision.demand(&job);
        let standing = standing.cloned().unwrap_or_else(|| {
            let mut sets = demand.host_sets().iter();
            let set = sets.find(|set| holdings.iter().all(|&(node, _)| set.contains(node)));
            self.site.standing(&decision.ticket(&job), set.and_then(|set| set.partition()))
        });
        self.site.limits.take(&standing.rules, &holdings);
        let is_whole = demand.constraints().component == makespan_broker::Component::Whole;
        let run = Run {
            id,
            task: job.task(),
            start: running.assign(),
            end: running.assign() + running.estimate(),
            billing: standing.billing(total(&holdings), holdings.len()),
            exposure: self
                .site
                .exposure(&standing)
                .filter(|_| is_whole && job.pinned_to().is_none()),
            standing,
            holdings,
        };
        self.cluster.add(run, decision);
    }

    fn remove_run(&mut self, id: RunId, decision: &Decision<'_>) {
        let Some(run) = self.cluster.remove(id, decision) else { return };
        self.site.limits.give_back(&run.standing.rules, &run.holdings);
        if let Some(priorities) = &self.priorities {
            priorities.charge(&run, decision.now(), &mut self.site.associations);
        }
    }
}

/// Waiting jobs.
impl Controller {
    /// The job in each of its partitions in which it could ever run.
    pub(super) fn choices(&mut self, job: &Job, decision: &Decision<'_>) -> Vec<Component> {
        let (demand, ticket) = (decision.demand(job), decision.ticket(job));
        let is_whole = demand.constraints().component == makespan_broker::Component::Whole;
        let mut choices = Vec::with_capacity(demand.host_sets().len());
        for set in demand.host_sets() {
            let standing = self.site.standing(&ticket, set.partition());
            let class = is_whole.then_some(standing.class);
            let known = (&self.site, &self.cluster);
            let fit = self.fits.of((job, &demand), (set, class), known, decision);
            // The broker has found that one of them holds it.
            if (demand.host_sets().len() == 1 || self.fits_idle(&fit, |_, _| true))
                && standing.rules.ever_allow(demand.request(), fit.least_nodes)
            {
                choices.push(Component { fit, standing, limit: decision.estimate(job) });
            }
        }
        if let Some(priorities) = &mut self.priorities {
            priorities.rank_newcomers(&mut self.site.associations);
        }
        choices
    }

    /// As [`Entry::bases`]. An exclusive job counts whole nodes once it has been tested.
    pub(super) fn bases(&self, Component { fit, standing, .. }: &Component) -> [f64; 2] {
        let Some(priorities) = &self.priorities else { return [0.0; 2] };
        let (request, nodes) = (fit.demand.request(), fit.demand.nodes().0 as usize);
        let mut cores = [f64::from(request.cores()); 2];
        if fit.demand.constraints().is_exclusive {
            let sizes = fit.area.nodes.iter().map(|node| self.cluster.nodes[node].capacity.cores());
            cores[1] = cores[0].max(sizes.take(nodes).map(f64::from).sum());
        }
        cores.map(|cores| priorities.base(standing, request, nodes, cores))
    }

    pub(super) fn priority(&self, entry: &Entry) -> u32 {
        self.priorities.as_ref().map_or(0, |it| it.of(entry, &self.site.associations))
    }

    /// What keeps a job back wherever it would run.
    #[inline]
    pub(super) fn hold(&self, entry: &Entry) -> Option<Hold> {
        let hold =
            |it: &Component| self.site.limits.hold(&it.standing.rules, it.fit.demand.request());
        entry.components().find_map(hold)
    }

    /// Whether a limit would keep a job back that took nodes of its own.
    pub(super) fn has_too_many_nodes(&self, entry: &Entry) -> bool {
        let limits = &self.site.limits;
        entry.components().any(|it| !limits.allow_nodes(&it.standing.rules, it.fit.least_nodes))
    }

    /// Whether no plan or reservation keeps a job from starting on a node `now`.
    #[inline]
    pub(super) fn is_clear(&self, component: &Component, node: usize, now: f64) -> bool {
        self.plans.is_clear(node, now, component.limit, component.fit.reservation)
    }

    /// Whether the job has room if nothing runs on those of its nodes that are `allowed`.
    pub(super) fn fits_idle(&mut self, fit: &Fit, allowed: impl Fn(&Self, usize) -> bool) -> bool {
        let mut chooser = std::mem::take(&mut self.chooser);
        let nodes = fit.area.nodes.iter().filter(|&node| allowed(self, node));
        let capacity = |node: usize| self.cluster.nodes[node].capacity;
        let fits = chooser.choose(&self.cluster, &fit.demand, nodes, capacity).is_some();
        self.chooser = chooser;
        fits
    }

    /// A quick test, which every job passes that can start.
    #[inline]
    pub(super) fn may_have_room(&self, entry: &Entry, now: f64) -> bool {
        entry.components().all(|component| {
            let (fit, cluster) = (&component.fit, &self.cluster);
            if self.plans.are_all_reserved(now, component.limit, fit.reservation) {
                return false;
            }
            let usable = fit.usable(cluster);
            let clear = usable.iter().filter(|&node| self.is_clear(component, node, now));
            (fit.least_nodes == 1 || usable.len() >= fit.least_nodes)
                && fit.may_suffice(clear.map(|node| fit.offer(cluster, node, AT_ONCE)))
        })
    }
}

/// Starts.
impl Controller {
    /// Whether the job would start if it came first.
    pub(super) fn could_start(&mut self, entry: &Entry, decision: &Decision<'_>) -> bool {
        self.hold(entry).is_none()
            && (self.find_room(entry, |_| true, decision))
                .is_some_and(|(_, allotment, _)| self.is_allowed(entry, &allotment))
    }

    /// Starts one task of a job on nodes that are open, if it can.
    pub(super) fn start(
        &mut self,
        entry: &Entry,
        is_open: impl Fn(usize) -> bool,
        decision: &mut Decision<'_>,
    ) -> Result<Outcome, Refused> {
        let Some((job, allotment, victims)) = self.find_room(entry, is_open, decision) else {
            return Ok(Outcome::NoRoom);
        };
        if !self.is_allowed(entry, &allotment) {
            return Ok(Outcome::OverLimit);
        }
        for Victim { run, mode } in victims {
            let is_final = mode == PreemptMode::Cancel
                || (decision.job_of(run))
                    .is_some_and(|job| decision.demand(&job).constraints().forbids_requeue);
            let how = if is_final { Preemption::Cancel } else { Preemption::Requeue };
            self.may_miss_runs |= decision.holdings(run).any(|(node, _)| decision.has_queue(node));
            self.victims.push(decision.preempt(run, how)?.map(|job| job.id()));
            self.remove_run(run, decision);
        }
        if !decision.can_start_on(&job, &allotment) {
            return Ok(Outcome::NoRoom);
        }
        let first = decision.start_on(&job, &allotment)?;
        self.add_run(first, Some(&entry.first.standing), decision);
        for other in decision.started().rev().take(entry.others.len()) {
            self.add_run(other.id(), None, decision);
        }
        entry.left.set(entry.left.get() - 1);
        self.starts += 1;
        Ok(Outcome::Started)
    }

    fn is_allowed(&self, entry: &Entry, allotment: &Allotment) -> bool {
        let rules = &entry.first.standing.rules;
        rules.are_none()
            || !entry.others.is_empty()
            || self.site.limits.allow(rules, &Vec::from_iter(allotment.holdings()))
    }

    fn find_room(
        &mut self,
        entry: &Entry,
        is_open: impl Fn(usize) -> bool,
        decision: &Decision<'_>,
    ) -> Option<(Job, Allotment, Vec<Victim>)> {
        let now = decision.now();
        if !self.may_have_room(entry, now) {
            return None;
        }
        let job = decision.job(entry.id)?;
        let open_nodes = |component: &Component| {
            let is_usable = |&node: &usize| is_open(node) && self.is_clear(component, node, now);
            Vec::from_iter(component.fit.usable(&self.cluster).iter().filter(is_usable))
        };
        let nodes = Vec::from_iter(entry.components().map(open_nodes));
        let Self { cluster, chooser, .. } = self;
        let ids = |nodes: &[usize]| Vec::from_iter(nodes.iter().map(|&it| cluster.nodes[it].id));
        let free =
            |id: NodeId| cluster.number(id).map_or(Resources::NONE, |it| cluster.nodes[it].free);
        let mut each = nodes.iter();
        let choose = |demand: &Demand, room: &dyn Fn(NodeId) -> Resources| {
            let room = |node: usize| room(cluster.nodes[node].id);
            chooser.choose(cluster, demand, each.next()?.iter().copied(), room).map(ids)
        };
        if let Some(allotment) = decision.allot_by(&job, free, choose) {
            return Some((job, allotment, Vec::new()));
        }
        if !entry.others.is_empty() {
            // The best fit of one component can be the only one of the next.
            let is_for_all = |node: usize| {
                is_open(node) && entry.components().all(|it| self.is_clear(it, node, now))
            };
            let room = |id: NodeId| match self.cluster.number(id) {
                Some(node) if is_for_all(node) => self.cluster.nodes[node].free,
                _ => Resources::NONE,
            };
            return Some((job, decision.allot(&job, room)?, Vec::new()));
        }
        let (chosen, victims) =
            preemption::choose(cluster, chooser, &entry.first.fit, &nodes[0], now)?;
        let room = |id: NodeId| {
            let node = cluster.number(id).map(|node| &cluster.nodes[node]);
            node.map_or(Resources::NONE, |node| {
                node.room_without(|tenant| victims.iter().any(|victim| victim.run == tenant.run))
            })
        };
        let allotment = decision.allot_by(&job, room, |_, _| Some(ids(&chosen)))?;
        Some((job, allotment, victims))
    }
}
