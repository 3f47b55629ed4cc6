//! Hosts going down and up, and the runs that are lost with them.

use std::collections::BTreeSet;

use makespan_broker::{Broker, RunId};
use makespan_host::{FailureEvent, FailureProcess, Layout};
use makespan_kernel::Agenda;
use makespan_model::{HostId, NodeId, Setup, State, node_id};

use crate::engine::{Due, Engine};
use crate::{Error, Event};

/// A run with more outages than this has a mistake in its laws, and might never end.
const MOST_OUTAGES: u64 = 20_000_000;

#[derive(Debug)]
pub(crate) struct Outages<'s> {
    process: FailureProcess<'s>,
    /// The events of this instant.
    pending: Vec<(f64, FailureEvent)>,
    residents: BTreeSet<(HostId, RunId)>,
    /// Sorted by host.
    vms: Vec<(HostId, NodeId)>,
    events: u64,
}

impl<'s> Outages<'s> {
    /// The outages of a platform on which anything fails.
    pub(crate) fn new(setup: &'s Setup, layout: &Layout, agenda: &mut Agenda<Due>) -> Option<Self> {
        let schedule = |time, event| agenda.schedule(time, Due::Failure(event));
        let process = FailureProcess::new(&setup.platform, setup.seed, schedule)?;
        let vms = (setup.platform.host_count()..).map(node_id).zip(&layout.vm_hosts);
        let mut vms: Vec<_> = vms.filter_map(|(vm, host)| Some(((*host)?, vm))).collect();
        vms.sort_unstable();
        Some(Self { process, pending: Vec::new(), residents: BTreeSet::new(), vms, events: 0 })
    }

    pub(crate) fn enter(&mut self, run: RunId, broker: &Broker) {
        self.residents.extend(hosts_of(run, broker).map(|host| (host, run)));
    }

    pub(crate) fn leave(&mut self, run: RunId, broker: &Broker) {
        for host in hosts_of(run, broker) {
            self.residents.remove(&(host, run));
        }
    }

    pub(crate) fn awaits_repair(&self) -> bool {
        self.process.awaits_repair()
    }

    fn nodes_on(&self, host: HostId) -> impl Iterator<Item = NodeId> {
        let vms = &self.vms[self.vms.partition_point(|vm| vm.0 < host)..];
        std::iter::once(host.node())
            .chain(vms.iter().take_while(move |vm| vm.0 == host).map(|vm| vm.1))
    }

    fn runs_on(&self, host: HostId) -> impl Iterator<Item = RunId> {
        self.residents
            .range((host, makespan_broker::run_id(0))..)
            .take_while(move |pair| pair.0 == host)
            .map(|pair| pair.1)
    }
}

fn hosts_of(run: RunId, broker: &Broker) -> impl Iterator<Item = HostId> {
    broker.runs.parts(run).iter().map(|part| broker.cluster.node(part.node).host())
}

impl Engine<'_, '_> {
    pub(crate) fn note_failure(&mut self, time: f64, event: FailureEvent) {
        self.outages.iter_mut().for_each(|outages| outages.pending.push((time, event)));
        self.call_decision(time);
    }

    #[inline(never)]
    pub(crate) fn apply_failures(&mut self) -> Result<(), Error> {
        let Some(outages) = self.outages.as_mut().filter(|outages| !outages.pending.is_empty())
        else {
            return Ok(());
        };
        let (mut changes, mut lost) = (Vec::new(), Vec::new());
        outages.events += outages.pending.len() as u64;
        if outages.events > 2 * MOST_OUTAGES {
            return Err(Error::TooManyOutages(MOST_OUTAGES));
        }
        for (time, event) in outages.pending.drain(..) {
            if let Some((time, next)) = outages.process.apply(time, event, &mut changes) {
                self.agenda.schedule(time, Due::Failure(next));
            }
        }
        for &(host, up) in &changes {
            outages.nodes_on(host).for_each(|node| self.broker.set_up(node, up));
            lost.extend(outages.runs_on(host).filter(|_| !up));
        }
        for (host, up) in changes {
            self.ledger.host(self.now, host, up);
            self.observer
                .iter_mut()
                .for_each(|observer| observer.host(self.origin + self.now, host, up));
            self.emit(self.now, &Event::Host(host, up));
        }
        lost.into_iter().for_each(|run| self.interrupt(run, State::Failed));
        Ok(())
    }
}
