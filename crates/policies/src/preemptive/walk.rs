//! One walk down the ranking, in which each task that fits beside those before it is chosen.

use makespan_broker::{Allotment, Decision, Job, JobKind, NodeId, Resources, RunId};
use rustc_hash::FxHashSet;

use crate::mapping::node_table_length;

/// A running task that may have to yield.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rival {
    pub(super) id: RunId,
    /// Its node, unless it has several.
    pub(super) node: Option<NodeId>,
    /// What it holds on all its nodes together.
    pub(super) held: Resources,
}

impl Rival {
    pub(super) fn new(decision: &Decision<'_>, id: RunId) -> Self {
        let (mut held, mut nodes, mut node) = (Resources::NONE, 0, None);
        for holding in decision.holdings(id) {
            held += holding.1;
            (nodes, node) = (nodes + 1, Some(holding.0));
        }
        Self { id, node: node.filter(|_| nodes == 1), held }
    }

    #[inline]
    fn each(&self, decision: &Decision<'_>, mut visit: impl FnMut(usize, Resources)) {
        match self.node {
            Some(node) => visit(node.index(), self.held),
            None => decision.holdings(self.id).for_each(|(node, held)| visit(node.index(), held)),
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Walk {
    /// By node, what the tasks that have been chosen leave.
    room: Vec<Resources>,
    /// The sum of that.
    total: Resources,
    /// By node, what is held by the rivals that the walk has not reached.
    ahead: Vec<Resources>,
    /// The kinds of job that have not fitted.
    blocked: FxHashSet<JobKind>,
}

impl Walk {
    /// Begins with all the room of those `rivals` free.
    pub(super) fn begin(&mut self, decision: &Decision<'_>, rivals: impl Iterator<Item = Rival>) {
        self.ahead.clear();
        self.ahead.resize(node_table_length(decision), Resources::NONE);
        rivals.for_each(|rival| rival.each(decision, |node, held| self.ahead[node] += held));
        self.room.clone_from(&self.ahead);
        self.total = Resources::NONE;
        for node in decision.nodes() {
            self.room[node.index()] += decision.node(node).free();
            self.total += self.room[node.index()];
        }
        self.blocked.clear();
    }

    /// Whether a task that asks for so much could still fit.
    #[inline]
    pub(super) fn may_hold(&self, request: Resources) -> bool {
        request.fits(self.total)
    }

    /// Reaches a running task, and says whether it can stay where it is.
    #[inline]
    pub(super) fn keep(&mut self, decision: &Decision<'_>, rival: &Rival) -> bool {
        let mut fits = true;
        rival.each(decision, |node, held| {
            self.ahead[node] -= held;
            fits &= held.fits(self.room[node]);
        });
        if fits {
            rival.each(decision, |node, held| self.room[node] -= held);
            self.total -= rival.held;
        }
        fits
    }

    /// Reaches a waiting task, and finds it nodes at the cost of the lowest of the `rivals` that
    /// lie ahead, which come lowest first.
    pub(super) fn choose(
        &mut self,
        decision: &Decision<'_>,
        job: &Job,
        rivals: impl Iterator<Item = Rival>,
    ) -> Option<Allotment> {
        if !self.blocked.is_empty() && self.blocked.contains(&job.kind()) {
            return None;
        }
        let allot = |spared: Option<&[Resources]>| {
            decision.allot(job, |node| {
                let mut room = self.room[node.index()];
                spared.inspect(|spared| room -= spared[node.index()]);
                if decision.is_reserved(job, node, decision.now()) { Resources::NONE } else { room }
            })
        };
        let Some(mut allotment) = allot(None) else {
            self.blocked.extend(decision.reservations().is_empty().then(|| job.kind()));
            return None;
        };
        if decision.nodes().len() > 1 {
            let mut spared = self.ahead.clone();
            let yielding = |rival: Option<Rival>| {
                rival.inspect(|rival| rival.each(decision, |node, held| spared[node] -= held));
                allot(Some(&spared))
            };
            allotment = std::iter::once(None)
                .chain(rivals.map(Some))
                .find_map(yielding)
                .unwrap_or(allotment);
        }
        for (node, held) in allotment.holdings() {
            self.room[node.index()] -= held;
            self.total -= held;
        }
        Some(allotment)
    }
}
