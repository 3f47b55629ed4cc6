//! Data on its way through the network.

use makespan_broker::{Part, RunId, Transfer};
use makespan_kernel::Agenda;
use makespan_model::{Directory, Endpoint, Link, Setup, State, Task, TaskRef, Timeline};
use makespan_network::{FlowId, Network};
use slab::Slab;

use crate::chance::Draws;
use crate::engine::{Due, Engine, report_finish};
use crate::{Attempt, Error, Event, Passage};

#[derive(Clone, Debug)]
pub(crate) enum Cargo {
    Input(RunId),
    Output(RunId),
    /// A parent's result.
    Edge(Box<(Passage, Transfer)>),
    /// A task that is nothing but a transfer.
    Flow(Box<(Passage, Timeline)>),
}

#[derive(Debug)]
pub(crate) struct Transfers {
    network: Network,
    draws: Option<Box<Draws>>,
    pub(crate) never_contended: bool,
    /// Whether the transfers between the broker and different hosts never slow each other.
    pub(crate) dedicated: bool,
    /// By token, each with its flow unless its time was known when it set out.
    cargoes: Slab<(Cargo, Option<FlowId>)>,
    /// Whether the network's timer is out of date.
    changed: bool,
    landed: Vec<u32>,
}

impl Transfers {
    pub(crate) fn new(setup: &Setup) -> Self {
        let network = Network::new(&setup.platform);
        Self {
            never_contended: network.never_contended(),
            dedicated: network.broker_links_are_dedicated(),
            network,
            draws: Draws::new(setup),
            cargoes: Slab::new(),
            changed: false,
            landed: Vec::new(),
        }
    }

    /// Whether a transfer that meets no other takes its route's time.
    pub(crate) fn are_predictable(&self) -> bool {
        self.draws.is_none()
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.cargoes.is_empty()
    }

    /// The timelines of the flow tasks that are under way.
    pub(crate) fn flows(&self) -> impl Iterator<Item = Timeline> {
        self.cargoes.iter().filter_map(|(_, (cargo, _))| {
            if let Cargo::Flow(flow) = cargo { Some(flow.1) } else { None }
        })
    }

    pub(crate) fn cancel(&mut self, now: f64, token: u32, agenda: &mut Agenda<Due>) {
        match self.cargoes.remove(token as usize).1 {
            Some(flow) => self.network.cancel(now, flow),
            None => agenda.disarm(Due::Landing(token)),
        }
        self.changed = true;
    }
}

impl Engine<'_, '_> {
    /// Sends `bytes` for `task`, and gives the token of the transfer.
    pub(crate) fn ship(
        &mut self,
        time: f64,
        task: TaskRef,
        (src, dst): (Endpoint, Endpoint),
        bytes: f64,
        cargo: Cargo,
    ) -> Result<u32, Error> {
        let transfers = &mut self.transfers;
        let token = transfers.cargoes.vacant_key() as u32;
        let (latency, bytes) = match &mut transfers.draws {
            Some(draws) => {
                let (latency, bytes) = draws.next(&transfers.network, (src, dst), bytes);
                (Some(latency), bytes)
            }
            None => (None, bytes),
        };
        let flow = if transfers.never_contended {
            let path = transfers
                .network
                .path(src, dst)
                .ok_or_else(|| no_route(self.setup, task, src, dst))?;
            let path = Link { latency: latency.unwrap_or(path.latency), ..path };
            self.agenda.arm(time + path.time(bytes), Due::Landing(token));
            None
        } else {
            transfers.changed = true;
            Some(
                transfers
                    .network
                    .start_after(latency, time, (src, dst), bytes, token)
                    .ok_or_else(|| no_route(self.setup, task, src, dst))?,
            )
        };
        transfers.cargoes.insert((cargo, flow));
        Ok(token)
    }

    pub(crate) fn send_result(&mut self, transfer: Transfer) -> Result<(), Error> {
        let Transfer { child, user, src, dst, bytes, .. } = transfer;
        let passage = Passage {
            task: child,
            user,
            src: Endpoint::Host(src),
            dst: Endpoint::Host(dst),
            bytes,
        };
        self.send(self.now, passage, Cargo::Edge(Box::new((passage, transfer))))
    }

    pub(crate) fn start_flow(
        &mut self,
        time: f64,
        name: TaskRef,
        task: &Task,
        (src, dst): (Endpoint, Endpoint),
    ) -> Result<(), Error> {
        let user = self.feeds[name.source as usize].user_of(task);
        let node = if let Endpoint::Host(host) = dst { Some(host.into()) } else { None };
        let timeline = Timeline {
            node,
            submit: time,
            assign: time,
            ..Timeline::waiting(name, user, task, State::Done)
        };
        self.emit(time, &Event::Assign(name, node.map(|node| Part { node, cores: 0 }).as_slice()));
        let passage = Passage { task: name, user, src, dst, bytes: task.input };
        self.send(time, passage, Cargo::Flow(Box::new((passage, timeline))))
    }

    fn send(&mut self, time: f64, passage: Passage, cargo: Cargo) -> Result<(), Error> {
        self.ledger.sent();
        self.emit(time, &Event::Send(passage));
        self.ship(time, passage.task, (passage.src, passage.dst), passage.bytes, cargo).map(drop)
    }

    /// Brings the network's timer up to date, and says whether that was needed.
    #[inline(always)]
    pub(crate) fn sync_network(&mut self) -> bool {
        let changed = std::mem::take(&mut self.transfers.changed);
        if changed {
            self.agenda.rearm(self.transfers.network.next_event(), Due::Network);
        }
        changed
    }

    pub(crate) fn advance_network(&mut self, time: f64) {
        self.transfers.changed = true;
        // Flows that began since the timer was set may have put the event off.
        let Some(time) = self.transfers.network.next_event().filter(|&next| next <= time) else {
            return;
        };
        let mut landed = std::mem::take(&mut self.transfers.landed);
        self.transfers.network.advance(time, &mut landed);
        landed.drain(..).for_each(|token| self.land(time, token));
        self.transfers.landed = landed;
    }

    pub(crate) fn land(&mut self, time: f64, token: u32) {
        match self.transfers.cargoes.remove(token as usize).0 {
            Cargo::Input(run) => self.reach_start(time, run),
            Cargo::Output(run) => self.receive_output(time, run),
            Cargo::Edge(edge) => {
                self.arrive(time, edge.0);
                self.broker.deliver(&edge.1);
            }
            Cargo::Flow(flow) => {
                self.arrive(time, flow.0);
                let (timeline, task) =
                    (Timeline { finish: time, ..flow.1 }, Task { cores: 0, ..Task::new(0.0) });
                let attempt =
                    Attempt { timeline: &timeline, task: &task, parts: &[], again: false };
                self.ledger.attempt(&attempt);
                self.observer
                    .iter_mut()
                    .for_each(|observer| report_finish(&mut **observer, &attempt));
                self.outstanding -= 1;
            }
        }
    }

    fn arrive(&mut self, time: f64, passage: Passage) {
        self.ledger.arrived(&passage);
        self.emit(time, &Event::Arrive(passage));
        self.call_decision(time);
    }
}

#[cold]
fn no_route(setup: &Setup, task: TaskRef, src: Endpoint, dst: Endpoint) -> Error {
    let names = Directory::new(&setup.platform);
    Error::NoRoute {
        task: setup.describe(task),
        src: names.endpoint(src),
        dst: names.endpoint(dst),
    }
}
