//! The reservation of EASY backfilling: the *shadow time* at which the blocked head can start, and
//! what it leaves over then.

use makespan_broker::{
    Allotment, Decision, Job, NodeChoice, NodeId, Refused, Resources, RunId, instant_end,
};
use rustc_hash::FxHashMap;

use super::holders::Holders;

#[derive(Debug)]
pub(super) struct Shadow {
    time: f64,
    spare: Spare,
}

#[derive(Debug)]
enum Spare {
    /// The head takes any cores, and leaves so many.
    Cores(u64),
    /// It leaves so much of its own nodes, and all of the others.
    OnNodes(FxHashMap<NodeId, Resources>),
}

impl Shadow {
    pub(super) fn new(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Self {
        let found = if decision.takes_any_cores(head) {
            Self::in_pool(decision, holders, head)
        } else {
            Self::on_nodes(decision, holders, head)
        };
        // While too many hosts are down for the head, it holds nobody back.
        found.unwrap_or(Self { time: f64::INFINITY, spare: Spare::Cores(0) })
    }

    /// Whether a task that ends then is out of the head's way.
    #[inline]
    pub(super) fn is_met(&self, end: f64) -> bool {
        end <= instant_end(self.time)
    }

    #[inline]
    pub(super) fn may_spare(&self, cores: u32) -> bool {
        !matches!(self.spare, Spare::Cores(spare) if spare < cores.into())
    }

    /// The most of a node that a task may hold at the shadow time.
    pub(super) fn room_beside(&self, decision: &Decision<'_>, node: NodeId) -> Resources {
        match &self.spare {
            Spare::OnNodes(spare) if let Some(&spare) = spare.get(&node) => spare,
            _ => decision.node(node).capacity(),
        }
    }

    /// Starts a task that will still run at the shadow time, if the head leaves room for it.
    pub(super) fn start_beside(
        &mut self,
        decision: &mut Decision<'_>,
        job: &Job,
        nodes: NodeChoice,
    ) -> Result<Option<RunId>, Refused> {
        if let Spare::Cores(spare) = &mut self.spare
            && decision.takes_any_cores(job)
        {
            let Some(node) = decision.choose(job, nodes) else { return Ok(None) };
            *spare -= u64::from(job.cores());
            return decision.start(job, node).map(Some);
        }
        let most = |node| self.room_beside(decision, node);
        let Some(allotment) = decision.allot_now(job, nodes, most) else { return Ok(None) };
        match &mut self.spare {
            Spare::Cores(spare) => {
                let cores = allotment.holdings().map(|(_, held)| u64::from(held.cores())).sum();
                let Some(left) = spare.checked_sub(cores) else { return Ok(None) };
                *spare = left;
            }
            Spare::OnNodes(spare) => {
                for (node, held) in allotment.holdings() {
                    spare.entry(node).and_modify(|spare| *spare -= held);
                }
            }
        }
        decision.start_on(job, &allotment).map(Some)
    }

    fn in_pool(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (mut free, mut time) = (decision.free_cores(), decision.now());
        for (end, _, cores) in holders.iter() {
            if free >= head.cores().into() && end > instant_end(time) {
                break;
            }
            (free, time) = (free + u64::from(cores), time.max(end));
        }
        Some(Self { time, spare: Spare::Cores(free.checked_sub(head.cores().into())?) })
    }

    /// Lets the running tasks end and the reservations pass in turn, until the head fits.
    fn on_nodes(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let mut future = Future::new(decision, head);
        let edges = decision.reservations().iter().flat_map(|one| [one.at, one.until]);
        let mut edges = Vec::from_iter(edges.filter(|&edge| edge > decision.now()));
        edges.sort_by(|a, b| b.total_cmp(a));
        let (mut ends, mut time) = (holders.iter().peekable(), decision.now());
        let allotment = loop {
            let next_edge = edges.last().copied().unwrap_or(f64::INFINITY);
            time = match ends.next_if(|&(end, ..)| end <= next_edge) {
                Some((end, attempt, _)) => {
                    future.release(attempt);
                    time.max(end)
                }
                None => edges.pop()?,
            };
            let room = |node| {
                if decision.is_reserved(head, node, time) {
                    Resources::NONE
                } else {
                    future.free(node)
                }
            };
            if future.may_suffice()
                && let Some(allotment) = future.allot(head, room)
            {
                break allotment;
            }
        };
        while let Some((_, attempt, _)) = ends.next_if(|&(end, ..)| end <= instant_end(time)) {
            future.release(attempt);
        }
        let mut spare = FxHashMap::default();
        for (node, held) in allotment.holdings() {
            *spare.entry(node).or_insert_with(|| future.free(node)) -= held;
        }
        Some(Self { time, spare: Spare::OnNodes(spare) })
    }
}

/// The nodes once some running tasks have ended.
struct Future<'a> {
    decision: &'a Decision<'a>,
    demand: makespan_broker::Demand,
    changed: FxHashMap<NodeId, Resources>,
    /// At least what the nodes offer the head, which spares most searches.
    units: u64,
    /// Whether a node that has not changed may offer any.
    had_offers: bool,
}

impl<'a> Future<'a> {
    fn new(decision: &'a Decision<'a>, head: &Job) -> Self {
        let mut future = Self {
            decision,
            demand: decision.demand(head),
            changed: FxHashMap::default(),
            units: 0,
            // Otherwise the head would have started.
            had_offers: decision.spans(head) || !decision.reservations().is_empty(),
        };
        if future.had_offers {
            future.units = decision.nodes().map(|node| future.offer(node)).sum();
        }
        future
    }

    fn free(&self, node: NodeId) -> Resources {
        self.changed.get(&node).copied().unwrap_or_else(|| self.decision.node(node).free())
    }

    fn offer(&self, node: NodeId) -> u64 {
        let is_allowed = self.demand.host_sets().iter().any(|set| set.contains(node));
        let capacity = self.decision.node(node).capacity();
        if is_allowed { self.demand.offer(self.free(node), capacity).into() } else { 0 }
    }

    fn release(&mut self, attempt: RunId) {
        for (node, held) in self.decision.holdings(attempt) {
            let (before, mut free) = (self.offer(node), self.free(node));
            free += held;
            self.changed.insert(node, free);
            self.units += self.offer(node) - before;
        }
    }

    fn allot(&self, head: &Job, room: impl Fn(NodeId) -> Resources) -> Option<Allotment> {
        let mut offering = self.changed.keys().filter(|&&node| self.offer(node) > 0);
        if !self.had_offers
            && let (Some(&only), None) = (offering.next(), offering.next())
        {
            return self.decision.allot_by(head, room, |_, _| Some(vec![only]));
        }
        self.decision.allot(head, room)
    }

    fn may_suffice(&self) -> bool {
        self.units >= self.demand.units().into()
    }
}
