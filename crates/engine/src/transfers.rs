//! Data on its way through the network.

use makespan_broker::{Part, RunId, Transfer};
use makespan_kernel::{Agenda, instant_end};
use makespan_model::{Directory, Endpoint, Link, Setup, State, Task, TaskRef, Timeline};
use makespan_network::{FlowId, Network};
use slab::Slab;

use crate::chance::Draws;
use crate::engine::{Due, Engine, report_finish};
use crate::flits::Flits;
use crate::{Attempt, Error, Event, Passage};

#[derive(Clone, Debug)]
pub(crate) enum Cargo {
    Input(RunId),
    Output(RunId),
    /// A parent's result.
    Edge(Box<(Passage, Transfer)>),
    /// A task that is nothing but a transfer.
    Flow(Box<(Passage, Timeline)>),
    /// One host's copy of a broadcast matrix.
    Matrix(Box<Passage>),
}

/// How a transfer travels.
#[derive(Clone, Copy, Debug)]
enum Way {
    /// Its time was known when it set out.
    Timed,
    Flow(FlowId),
    /// It waits out its latency, and then enters the torus with these ends and bytes.
    BeforeFlits((Endpoint, Endpoint), f64),
    Flits,
}

#[derive(Debug)]
pub(crate) struct Transfers {
    network: Network,
    draws: Option<Box<Draws>>,
    flits: Option<Box<Flits>>,
    pub(crate) never_contended: bool,
    /// Whether the transfers between the broker and different hosts never slow each other.
    pub(crate) dedicated: bool,
    /// By token.
    cargoes: Slab<(Cargo, Way)>,
    /// Whether the network's timer is out of date.
    changed: bool,
    landed: Vec<u32>,
}

impl Transfers {
    pub(crate) fn new(setup: &Setup) -> Result<Self, Error> {
        let network = Network::new(&setup.platform);
        Ok(Self {
            never_contended: network.never_contended(),
            dedicated: network.broker_links_are_dedicated(),
            network,
            draws: Draws::new(setup),
            flits: Flits::new(setup)?,
            cargoes: Slab::new(),
            changed: false,
            landed: Vec::new(),
        })
    }

    /// Whether a transfer that meets no other takes its route's time.
    pub(crate) fn are_predictable(&self) -> bool {
        self.draws.is_none() && self.flits.is_none()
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
            Way::Timed | Way::BeforeFlits(..) => agenda.disarm(Due::Landing(token)),
            Way::Flow(flow) => self.network.cancel(now, flow),
            Way::Flits => self.flits.iter_mut().for_each(|flits| flits.cancel(token)),
        }
        self.changed = true;
    }

    fn next_event(&mut self) -> Option<f64> {
        match &self.flits {
            Some(flits) => flits.alarm,
            None => self.network.next_event(),
        }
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
        let Transfers { network, draws, flits, never_contended, cargoes, changed, .. } =
            &mut self.transfers;
        let token = cargoes.vacant_key() as u32;
        let lost = || no_route(self.setup, task, src, dst);
        let (drawn, bytes) = match draws {
            Some(draws) => {
                let (latency, bytes) = draws.next(network, (src, dst), bytes);
                (Some(latency), bytes)
            }
            None => (None, bytes),
        };
        let way = if *never_contended || flits.is_some() {
            let path = network.path(src, dst).ok_or_else(lost)?;
            let path = Link { latency: drawn.unwrap_or(path.latency), ..path };
            if flits.is_some() && network.hops(src, dst) > 0 {
                self.agenda.arm(time + path.latency, Due::Landing(token));
                Way::BeforeFlits((src, dst), bytes)
            } else {
                self.agenda.arm(time + path.time(bytes), Due::Landing(token));
                Way::Timed
            }
        } else {
            *changed = true;
            Way::Flow(network.start_after(drawn, time, (src, dst), bytes, token).ok_or_else(lost)?)
        };
        cargoes.insert((cargo, way));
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
        let node = if let Endpoint::Host(host) = dst { Some(host.node()) } else { None };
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

    pub(crate) fn send(&mut self, time: f64, passage: Passage, cargo: Cargo) -> Result<(), Error> {
        self.ledger.sent();
        self.emit(time, &Event::Send(passage));
        self.ship(time, passage.task, (passage.src, passage.dst), passage.bytes, cargo).map(drop)
    }

    /// Brings the network's timer up to date, and says whether that was needed.
    #[inline(always)]
    pub(crate) fn sync_network(&mut self) -> bool {
        let changed = std::mem::take(&mut self.transfers.changed);
        if changed {
            self.agenda.rearm(self.transfers.next_event(), Due::Network);
        }
        changed
    }

    pub(crate) fn advance_network(&mut self, time: f64) -> Result<(), Error> {
        self.transfers.changed = true;
        // Flows that began since the timer was set may have put the event off.
        let Some(time) = self.transfers.next_event().filter(|&next| next <= time) else {
            return Ok(());
        };
        let mut landed = std::mem::take(&mut self.transfers.landed);
        match &mut self.transfers.flits {
            Some(flits) => flits.collect(time, &mut landed),
            None => self.transfers.network.advance(time, &mut landed),
        }
        landed.drain(..).try_for_each(|token| self.land(time, token))?;
        self.transfers.landed = landed;
        let Some(flits) = &mut self.transfers.flits else { return Ok(()) };
        // A decision that is due may send more in this very instant.
        flits.look_ahead(if self.decision_due {
            instant_end(time)
        } else {
            self.agenda.next_time()
        })
    }

    /// The timer of a transfer has run out.
    pub(crate) fn reach_landing(&mut self, time: f64, token: u32) -> Result<(), Error> {
        let Transfers { flits, cargoes, changed, .. } = &mut self.transfers;
        let way = &mut cargoes[token as usize].1;
        let (Way::BeforeFlits(ends, bytes), Some(flits)) = (*way, flits) else {
            return self.land(time, token);
        };
        (*way, *changed) = (Way::Flits, true);
        Ok(flits.send(time, ends, bytes, token)?)
    }

    fn land(&mut self, time: f64, token: u32) -> Result<(), Error> {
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
                    .for_each(|observer| report_finish(&mut **observer, self.origin, &attempt));
                self.outstanding -= 1;
            }
            Cargo::Matrix(passage) => {
                self.arrive(time, *passage);
                return self.receive_matrix(time, *passage);
            }
        }
        Ok(())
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
