//! Data on its way, whether its time is known, it flows through the network or it travels as flits.

use makespan_broker::{EdgeTransfer, RunId};
use makespan_kernel::{EventId, Timer, instant_end};
use makespan_model::{Endpoint, Link, NodeId, Setup, Timeline, Transfer};
use makespan_network::{FlowId, Network};
use slab::Slab;

use crate::clock::{Clock, Scheduled};
use crate::error::Result;
use crate::flits::Flits;
use crate::random_network::RandomNetwork;

/// What a transfer is for.
#[derive(Clone, Debug)]
pub(crate) enum Payload {
    Input(RunId),
    Output(RunId),
    /// A parent's result.
    Edge(Box<(Transfer, EdgeTransfer)>),
    /// A task that is nothing but a transfer.
    Flow(Box<(Transfer, Timeline)>),
    /// One host's copy of a broadcast matrix.
    Matrix(Box<Transfer>),
    /// The memory of a VM that migrates.
    Vm(NodeId),
}

/// How a transfer travels.
#[derive(Clone, Copy, Debug)]
enum Mode {
    /// Its time was known when it set out.
    Timed(EventId),
    Flow(FlowId),
    /// It waits out its latency, and then enters the torus with these ends and bytes.
    BeforeFlits(EventId, (Endpoint, Endpoint), f64),
    Flits,
}

#[derive(Debug)]
pub(crate) struct Transfers {
    network: Network,
    random: Option<Box<RandomNetwork>>,
    flits: Option<Box<Flits>>,
    is_never_contended: bool,
    /// By token.
    under_way: Slab<(Payload, Mode)>,
    timer: Timer,
    is_timer_outdated: bool,
}

impl Transfers {
    pub(crate) fn new(setup: &Setup) -> Result<Self> {
        let network = Network::new(&setup.platform);
        Ok(Self {
            is_never_contended: network.never_contended(),
            network,
            random: RandomNetwork::new(setup),
            flits: Flits::new(setup)?,
            under_way: Slab::new(),
            timer: Timer::default(),
            is_timer_outdated: false,
        })
    }

    pub(crate) fn network(&self) -> &Network {
        &self.network
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.under_way.is_empty()
    }

    /// The timelines of the flow tasks that are under way.
    pub(crate) fn flows(&self) -> impl Iterator<Item = Timeline> {
        self.under_way.iter().filter_map(|(_, (payload, _))| match payload {
            Payload::Flow(flow) => Some(flow.1),
            _ => None,
        })
    }

    /// Sends `bytes`, and gives the token of the transfer unless there is no route.
    pub(crate) fn start(
        &mut self,
        clock: &mut Clock,
        time: f64,
        (src, dst): (Endpoint, Endpoint),
        bytes: f64,
        payload: Payload,
    ) -> Result<Option<u32>> {
        let token = self.under_way.vacant_key() as u32;
        let drawn =
            self.random.as_mut().map(|random| random.next(&self.network, (src, dst), bytes));
        let (latency, bytes) = (drawn.map(|drawn| drawn.0), drawn.map_or(bytes, |drawn| drawn.1));
        let mode = if self.is_never_contended || self.flits.is_some() {
            let Some(path) = self.network.path(src, dst) else { return Ok(None) };
            let path = Link { latency: latency.unwrap_or(path.latency), ..path };
            let mut after =
                |seconds| clock.events.schedule(time + seconds, Scheduled::Transfer(token));
            if self.flits.is_some() && self.network.hops(src, dst) > 0 {
                Mode::BeforeFlits(after(path.latency)?, (src, dst), bytes)
            } else {
                Mode::Timed(after(path.time(bytes))?)
            }
        } else {
            let flow = self.network.start_after(latency, time, (src, dst), bytes, token);
            let Some(flow) = flow else { return Ok(None) };
            self.is_timer_outdated = true;
            Mode::Flow(flow)
        };
        self.under_way.insert((payload, mode));
        Ok(Some(token))
    }

    pub(crate) fn cancel(&mut self, clock: &mut Clock, token: u32) {
        match self.under_way.remove(token as usize).1 {
            Mode::Timed(event) | Mode::BeforeFlits(event, ..) => clock.events.cancel(event),
            Mode::Flow(flow) => self.network.cancel(clock.now(), flow),
            Mode::Flits => self.flits.iter_mut().for_each(|flits| flits.cancel(token)),
        }
        self.is_timer_outdated = true;
    }

    /// Brings the network's timer up to date, and says whether that was needed.
    #[inline(always)]
    pub(crate) fn update_timer(&mut self, clock: &mut Clock) -> Result<bool> {
        if !self.is_timer_outdated {
            return Ok(false);
        }
        self.set_timer(clock).map(|()| true)
    }

    #[inline(never)]
    fn set_timer(&mut self, clock: &mut Clock) -> Result {
        self.is_timer_outdated = false;
        let next = self.next_event();
        clock.set(&mut self.timer, next, Scheduled::Network)
    }

    fn next_event(&mut self) -> Option<f64> {
        match &self.flits {
            Some(flits) => flits.next_event(),
            None => self.network.next_event(),
        }
    }

    /// The network's timer has come. If anything is due, appends the tokens of what arrives, and
    /// gives the time of that. The caller [takes](Self::take) them, and then [looks ahead](Self::look_ahead).
    pub(crate) fn advance(&mut self, time: f64, arrived: &mut Vec<u32>) -> Option<f64> {
        self.timer.expire();
        self.is_timer_outdated = true;
        // Flows that began since the timer was set may have put the event off.
        let time = self.next_event().filter(|&next| next <= time)?;
        match &mut self.flits {
            Some(flits) => flits.collect(time, arrived),
            None => self.network.advance(time, arrived),
        }
        Some(time)
    }

    /// Lets a torus run on as far as it is sure that nothing more is sent.
    pub(crate) fn look_ahead(&mut self, clock: &mut Clock, time: f64) -> Result {
        let Some(flits) = &mut self.flits else { return Ok(()) };
        // A decision that is due may send more in this very instant.
        let horizon =
            if clock.is_decision_due() { instant_end(time) } else { clock.events.next_time() };
        Ok(flits.look_ahead(horizon)?)
    }

    /// The event of one transfer has come. Says whether it has arrived, or else entered the torus.
    pub(crate) fn advance_one(&mut self, time: f64, token: u32) -> Result<bool> {
        let mode = &mut self.under_way[token as usize].1;
        if let Mode::BeforeFlits(_, ends, bytes) = *mode
            && let Some(flits) = &mut self.flits
        {
            *mode = Mode::Flits;
            self.is_timer_outdated = true;
            flits.send(time, ends, bytes, token)?;
            return Ok(false);
        }
        Ok(true)
    }

    /// Takes a transfer that has arrived.
    pub(crate) fn take(&mut self, token: u32) -> Payload {
        self.under_way.remove(token as usize).0
    }
}
