//! The time-shared nodes that have had tasks. One timer stands for the next end on any of them.

use makespan_broker::{Run, RunId, run_id};
use makespan_host::Node;
use makespan_kernel::{Agenda, Tournament};
use makespan_model::{NodeId, node_id};
use makespan_processor::{Ticket, TimeShare};
use rustc_hash::FxHashMap;

use crate::engine::Due;

/// How many runs are brought into the cache together.
const FETCHED_TOGETHER: usize = 16;

#[derive(Debug)]
pub(crate) struct Shares {
    nodes: FxHashMap<NodeId, TimeShare>,
    /// The bits of each node's next end, which sort as the times do.
    ends: Tournament,
    /// Runs that are the next to end on their nodes, and may be out of the cache.
    upcoming: Vec<RunId>,
}

impl Shares {
    pub(crate) fn new(nodes: &[Node]) -> Self {
        let seats = nodes.iter().rposition(Node::is_time_shared);
        Self {
            nodes: FxHashMap::default(),
            ends: Tournament::new(seats.map_or(0, |last| last + 1)),
            upcoming: Vec::new(),
        }
    }

    /// Lets a run compute on its node, which has `cores`.
    pub(crate) fn join(
        &mut self,
        now: f64,
        (id, run): (RunId, &Run),
        cores: u32,
        agenda: &mut Agenda<Due>,
    ) -> Ticket {
        let share = self.nodes.entry(run.first.node).or_insert_with(|| TimeShare::new(cores));
        let ticket = share.join(now, run.seconds, run.task.cores, id.index() as u32);
        if self.ends.set(run.first.node.index(), share.next_end().map(f64::to_bits)) {
            self.set_timer(agenda);
        }
        ticket
    }

    /// Stops a run early, and gives the seconds that it would still need alone.
    pub(crate) fn leave(
        &mut self,
        now: f64,
        node: NodeId,
        ticket: Ticket,
        agenda: &mut Agenda<Due>,
    ) -> Option<f64> {
        let share = self.nodes.get_mut(&node)?;
        let needed = share.leave(now, ticket);
        self.ends.set(node.index(), share.next_end().map(f64::to_bits));
        self.set_timer(agenda);
        Some(needed)
    }

    /// Removes a run that ends `now` on the node whose end is next. After the last, sets the timer.
    pub(crate) fn pop_ended(&mut self, now: f64, agenda: &mut Agenda<Due>) -> Option<RunId> {
        let (_, seat) = self.ends.winner()?;
        let share = self.nodes.get_mut(&node_id(seat))?;
        if let Some(token) = share.pop_ended(now) {
            return Some(run_id(token as usize));
        }
        self.ends.set(seat, share.next_end().map(f64::to_bits));
        self.upcoming.extend(share.next_token().map(|token| run_id(token as usize)));
        self.set_timer(agenda);
        None
    }

    fn set_timer(&self, agenda: &mut Agenda<Due>) {
        agenda.rearm(self.ends.winner().map(|(bits, _)| f64::from_bits(bits)), Due::Shared);
    }

    /// Some runs that will end soon, once there are enough. Of a million runs each is a miss of the
    /// cache, and misses overlap only if they come together.
    pub(crate) fn upcoming(&mut self) -> impl Iterator<Item = RunId> {
        let count = if self.upcoming.len() < FETCHED_TOGETHER { 0 } else { self.upcoming.len() };
        self.upcoming.drain(..count)
    }
}
