//! Hosts going down and up, and the attempts that are lost with them.

use makespan_broker::{Broker, RunId};
use makespan_model::{Directory, Event, HostId, State};
use rustc_hash::FxHashSet;

use crate::attempts::Attempts;
use crate::clock::Scheduled;
use crate::error::{Error, Result};
use crate::observer::Reporter;
use crate::world::World;

/// A run with more outages than this has a mistake in its laws, and might never end.
const MOST_OUTAGES: u64 = 20_000_000;

#[derive(Debug, Default)]
pub(crate) struct Outages {
    /// Whether an outage begins or ends in this instant.
    are_due: bool,
    /// The attempts on each host. They are followed only once some host has failed.
    residents: Vec<FxHashSet<RunId>>,
    /// How often an outage has begun or ended.
    steps: u64,
}

impl Outages {
    pub(crate) fn schedule_next(world: &mut World) -> Result {
        if let Some(time) = world.broker.next_outage_event() {
            world.clock.events.schedule(time, Scheduled::Outage)?;
        }
        Ok(())
    }

    pub(crate) fn note_due(&mut self) {
        self.are_due = true;
    }

    #[inline]
    pub(crate) fn are_due(&self) -> bool {
        self.are_due
    }

    /// An attempt has taken its cores.
    #[inline(always)]
    pub(crate) fn enter(&mut self, broker: &Broker, id: RunId) {
        if !self.residents.is_empty() {
            self.change_residents(broker, id, FxHashSet::insert);
        }
    }

    /// It gives them back.
    #[inline(always)]
    pub(crate) fn leave(&mut self, broker: &Broker, id: RunId) {
        if !self.residents.is_empty() {
            self.change_residents(broker, id, |residents, id| residents.remove(&id));
        }
    }

    #[inline(never)]
    fn change_residents(
        &mut self,
        broker: &Broker,
        id: RunId,
        change: impl Fn(&mut FxHashSet<RunId>, RunId) -> bool,
    ) {
        for part in broker.allocations().parts(id) {
            change(&mut self.residents[broker.machines().node(part.node).host().index()], id);
        }
    }

    /// Begins and ends the outages of this instant. Gives each host that goes up or down, and
    /// whether it is up.
    pub(crate) fn advance(&mut self, world: &mut World) -> Result<Vec<(HostId, bool)>> {
        self.are_due = false;
        let (limit, mut changes) = (world.clock.events.instant_end(), Vec::new());
        while let Some(time) = world.broker.next_outage_event().filter(|&time| time <= limit) {
            self.steps += 1;
            if self.steps > 2 * MOST_OUTAGES {
                return Err(Box::new(Error::TooManyOutages(MOST_OUTAGES)));
            }
            world.clock.call_decision(time);
            world.broker.advance_outages(&mut changes)?;
        }
        Self::schedule_next(world)?;
        Ok(changes)
    }

    /// Records those `changes`, and ends the attempts on the hosts that went down.
    pub(crate) fn apply(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        attempts: &mut Attempts,
        changes: &[(HostId, bool)],
    ) -> Result {
        if self.residents.is_empty() {
            self.residents.resize_with(world.broker.machines().hosts().len(), FxHashSet::default);
            world.broker.allocations().running().for_each(|id| self.enter(&world.broker, id));
        }
        let (now, mut lost) = (world.clock.now(), Vec::new());
        for &(host, up) in changes {
            tracing::debug!("{}", describe_change(&world.broker, now, host, up));
            world.ledger.host(now, host, up);
            reporter.host(now, host, up);
            reporter.event(now, &Event::Host(host, up));
            if !up {
                lost.extend(&self.residents[host.index()]);
            }
        }
        lost.sort_unstable_by_key(|&id| world.broker.allocations()[id].order);
        lost.into_iter().try_for_each(|id| attempts.interrupt(world, reporter, id, State::Failed))
    }
}

#[cold]
fn describe_change(broker: &Broker, now: f64, host: HostId, up: bool) -> String {
    let name = Directory::new(&broker.setup().platform).name(host.node());
    let change = if up { "is repaired" } else { "fails, and loses the tasks that run there" };
    format!("at {} s `{name}` {change}", broker.origin() + now)
}
