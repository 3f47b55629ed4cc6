//! EASY backfilling: only the first task in the queue holds a reservation.

use makespan_broker::{Decision, Job, NodeId, Refused, Resources, Scheduler, instant_end};
use rustc_hash::FxHashMap;

use super::backlog::{Backlog, Waiting};
use super::holders::Holders;

#[derive(Debug)]
pub(super) struct Easy {
    backlog: Backlog,
    holders: Holders,
    candidates: Vec<Waiting>,
}

/// When the blocked head can start, and what it leaves over then.
#[derive(Debug)]
struct Reservation {
    time: f64,
    /// Its node and what it leaves over there, unless it spans hosts.
    node: Option<(NodeId, Resources)>,
    /// The cores that it leaves over, if it does.
    spare_cores: u64,
}

impl Easy {
    pub(super) fn new(backlog: Backlog) -> Self {
        Self { backlog, holders: Holders::default(), candidates: Vec::new() }
    }

    fn backfill(
        &mut self,
        decision: &mut Decision<'_>,
        waiting: Waiting,
        reservation: &mut Reservation,
    ) -> Result<(), Refused> {
        let in_time = decision.now() + waiting.estimate <= instant_end(reservation.time);
        while decision.free_cores() >= waiting.cores.into()
            && (in_time
                || reservation.node.is_some()
                || reservation.spare_cores >= waiting.cores.into())
            && let Some(job) = decision.job(waiting.job)
            && let Some(preferred) = decision.choose(&job, self.backlog.nodes)
            && let Some(node) =
                if in_time { Some(preferred) } else { reservation.admit(decision, &job, preferred) }
        {
            let attempt = self.backlog.start(decision, waiting, &job, node)?;
            self.holders.add(decision, attempt);
        }
        Ok(())
    }
}

impl Scheduler for Easy {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision);
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        let head = self
            .backlog
            .start_heads(decision, |decision, attempt| self.holders.add(decision, attempt))?;
        let free = decision.free_cores();
        let Some(head) = head.filter(|_| free > 0) else { return Ok(()) };

        let mut candidates = std::mem::take(&mut self.candidates);
        candidates
            .extend(self.backlog.iter().skip(1).filter(|waiting| free >= waiting.cores.into()));
        if !candidates.is_empty() {
            let mut reservation = Reservation::new(decision, &self.holders, &head);
            for waiting in candidates.drain(..) {
                self.backfill(decision, waiting, &mut reservation)?;
            }
        }
        self.candidates = candidates;
        Ok(())
    }
}

impl Reservation {
    /// While too many hosts are down for the head, it holds nobody back.
    const NEVER: Self = Self { time: f64::INFINITY, node: None, spare_cores: 0 };

    fn new(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Self {
        let found = if !decision.spans(head) {
            Self::on_node(decision, holders, head)
        } else if head.request().is_only_cores() {
            Self::in_pool(decision, holders, head)
        } else {
            Self::across_nodes(decision, holders, head)
        };
        found.unwrap_or(Self::NEVER)
    }

    fn in_pool(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (mut free, mut time) = (decision.free_cores(), decision.now());
        for (end, _, cores) in holders.iter() {
            if free >= head.cores().into() && end > instant_end(time) {
                break;
            }
            (free, time) = (free + u64::from(cores), time.max(end));
        }
        Some(Self { time, spare_cores: free.checked_sub(head.cores().into())?, ..Self::NEVER })
    }

    /// Which cores the head can use depends on what is free beside them, so none counts as spare.
    fn across_nodes(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let usable = |free: Resources| u64::from(head.request().cores_within(free));
        let mut found: u64 = decision.nodes().map(|node| usable(decision.node(node).free())).sum();
        let mut future = FxHashMap::default();
        let (end, ..) = holders.iter().find(|&(_, attempt, _)| {
            for (node, held) in decision.holdings(attempt) {
                let free = future.entry(node).or_insert_with(|| decision.node(node).free());
                found -= usable(*free);
                *free += held;
                found += usable(*free);
            }
            found >= head.cores().into()
        })?;
        Some(Self { time: end.max(decision.now()), ..Self::NEVER })
    }

    fn on_node(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (mut future, mut time, mut chosen) = (FxHashMap::default(), decision.now(), None);
        for (end, attempt, _) in holders.iter() {
            if chosen.is_some() && end > instant_end(time) {
                break;
            }
            time = time.max(end);
            for (node, held) in decision.holdings(attempt) {
                let free = future.entry(node).or_insert_with(|| decision.node(node).free());
                *free += held;
                chosen = chosen.or(head.request().fits(*free).then_some(node));
            }
        }
        let node = chosen?;
        let mut spare = future[&node];
        spare -= head.request();
        Some(Self { time, node: Some((node, spare)), spare_cores: 0 })
    }

    /// Finds a node for a task that will still run at the reserved time, out of the head's way.
    fn admit(&mut self, decision: &Decision<'_>, job: &Job, preferred: NodeId) -> Option<NodeId> {
        let Some((reserved, spare)) = &mut self.node else {
            self.spare_cores = self.spare_cores.checked_sub(job.cores().into())?;
            return Some(preferred);
        };
        let spans = decision.spans(job);
        if preferred != *reserved && !spans {
            return Some(preferred);
        }
        let most = job.request().with_cores(job.cores().min(decision.node(*reserved).free_cores()));
        if most.fits(*spare) {
            *spare -= most;
            return Some(preferred);
        }
        decision.free_nodes(job).find(|node| node != reserved).filter(|_| !spans)
    }
}
