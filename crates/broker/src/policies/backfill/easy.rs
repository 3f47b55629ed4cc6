//! EASY backfilling: only the first task in the queue holds a reservation.

use makespan_host::Node;
use makespan_kernel::instant_end;
use makespan_model::NodeId;
use rustc_hash::FxHashMap;

use super::Holders;
use crate::cluster::{cores_within, memory_of};
use crate::policies::backlog::{Backlog, Rank, Waiting};
use crate::{Decision, Job, Refused, Scheduler};

#[derive(Debug)]
pub(in crate::policies) struct Easy {
    backlog: Backlog,
    holders: Holders,
    candidates: Vec<Waiting>,
}

/// When the blocked head can start, and what it leaves over then.
#[derive(Debug)]
struct Reservation {
    time: f64,
    /// Its node, unless it spans hosts.
    node: Option<NodeId>,
    spare_cores: u64,
    spare_memory: f64,
}

impl Easy {
    pub(in crate::policies) fn new(rank: Rank) -> Self {
        Self { backlog: Backlog::new(rank), holders: Holders::default(), candidates: Vec::new() }
    }

    fn backfill(
        &mut self,
        decision: &mut Decision<'_>,
        waiting: Waiting,
        reservation: &mut Reservation,
    ) -> Result<(), Refused> {
        let in_time = decision.now() + waiting.estimate <= instant_end(reservation.time);
        while decision.broker.cluster.free_cores() >= waiting.cores.into()
            && (in_time
                || reservation.node.is_some()
                || reservation.spare_cores >= waiting.cores.into())
            && let Some(job) = decision.job(waiting.job)
            && let Some(fastest) = decision.fastest_free(&job)
            && let Some(node) =
                if in_time { Some(fastest) } else { reservation.admit(decision, &job, fastest) }
        {
            let run = self.backlog.start(decision, waiting, &job, node)?;
            self.holders.add(decision, run);
        }
        Ok(())
    }
}

impl Scheduler for Easy {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.holders.adopt(decision)?;
        self.holders.remove_completions(decision);
        self.backlog.update(decision);
        let head =
            self.backlog.start_heads(decision, |decision, run| self.holders.add(decision, run))?;
        let free = decision.broker.cluster.free_cores();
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
    const NEVER: Self = Self { time: f64::INFINITY, node: None, spare_cores: 0, spare_memory: 0.0 };

    fn new(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Self {
        let found = if !decision.broker.cluster.spans(&head.task) {
            Self::on_node(decision, holders, head)
        } else if head.memory() > 0.0 {
            Self::in_pool_with_memory(decision, holders, head)
        } else {
            Self::in_pool(decision, holders, head)
        };
        found.unwrap_or(Self::NEVER)
    }

    fn in_pool(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (mut free, mut time) = (decision.broker.cluster.free_cores(), decision.now());
        for (end, _, cores) in holders.iter() {
            if free >= head.cores().into() && end > instant_end(time) {
                break;
            }
            (free, time) = (free + u64::from(cores), time.max(end));
        }
        Some(Self { time, spare_cores: free.checked_sub(head.cores().into())?, ..Self::NEVER })
    }

    /// Which cores the head can use depends on where memory is free, so none counts as spare.
    fn in_pool_with_memory(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (cluster, runs) = (&decision.broker.cluster, &decision.broker.runs);
        let usable = |node: &Node| {
            u64::from(cores_within(&head.task, node.free_cores(), node.free_memory()))
        };
        let mut found: u64 = decision.nodes().map(|node| usable(cluster.node(node))).sum();
        let mut future = FxHashMap::default();
        let (end, ..) = holders.iter().find(|&(_, run, _)| {
            for &part in runs.parts(run) {
                let node = future.entry(part.node).or_insert(*cluster.node(part.node));
                found -= usable(node);
                node.release(part.cores, memory_of(&runs[run].task, part));
                found += usable(node);
            }
            found >= head.cores().into()
        })?;
        Some(Self { time: end.max(decision.now()), ..Self::NEVER })
    }

    fn on_node(decision: &Decision<'_>, holders: &Holders, head: &Job) -> Option<Self> {
        let (cluster, runs) = (&decision.broker.cluster, &decision.broker.runs);
        let (mut future, mut time, mut chosen) = (FxHashMap::default(), decision.now(), None);
        for (end, run, _) in holders.iter() {
            if chosen.is_some() && end > instant_end(time) {
                break;
            }
            time = time.max(end);
            for &part in runs.parts(run) {
                let node = future.entry(part.node).or_insert(*cluster.node(part.node));
                node.release(part.cores, memory_of(&runs[run].task, part));
                chosen = chosen.or(node.fits(head.cores(), head.memory()).then_some(part.node));
            }
        }
        let node = future[&chosen?];
        let spare_cores = (node.free_cores() - head.cores()).into();
        Some(Self {
            time,
            node: chosen,
            spare_cores,
            spare_memory: node.free_memory() - head.memory(),
        })
    }

    /// Finds a node for a task that will still run at the reserved time, out of the head's way.
    fn admit(&mut self, decision: &Decision<'_>, job: &Job, fastest: NodeId) -> Option<NodeId> {
        let Some(reserved) = self.node else {
            self.spare_cores = self.spare_cores.checked_sub(job.cores().into())?;
            return Some(fastest);
        };
        let spans = decision.broker.cluster.spans(&job.task);
        if fastest != reserved && !spans {
            return Some(fastest);
        }
        let cores = u64::from(job.cores().min(decision.node(reserved).free_cores()));
        if cores <= self.spare_cores && job.memory() <= self.spare_memory {
            self.spare_cores -= cores;
            self.spare_memory -= job.memory();
            return Some(fastest);
        }
        decision.free_nodes(job).find(|&node| node != reserved).filter(|_| !spans)
    }
}
