//! Transfers that travel as flits: the wormhole torus, on the engine's clock.
//!
//! The torus cannot go back, so it runs ahead only to the engine's next event, which may send it more.

use makespan_kernel::instant_end;
use makespan_model::{Endpoint, Setup, Topology};
use makespan_torus::{Network, NetworkError, Routing, Switching};

use crate::error::Error;

/// The most lane-cycles simulated one by one between two arrivals: some seconds of work.
const MOST_EFFORT: u64 = 400_000_000;
/// What a cancelled transfer leaves behind has drained within so many cycles. A longer pause
/// counts as this long, so that the count of cycles cannot run out.
const LONGEST_PAUSE: u64 = 1 << 24;

#[derive(Debug)]
pub(crate) struct Flits {
    torus: Network,
    /// Bytes per flit.
    flit: f64,
    /// Seconds per cycle.
    cycle: f64,
    /// A time and the cycle that begins then. A transfer that finds the torus idle sets them anew.
    origin: (f64, u64),
    /// The tokens that arrive when the alarm goes.
    arriving: Vec<u32>,
    /// When [`collect`](Self::collect) must next be called.
    alarm: Option<f64>,
}

impl Flits {
    pub(crate) fn new(setup: &Setup) -> Result<Option<Box<Self>>, NetworkError> {
        let Some(spec) = &setup.platform.network else { return Ok(None) };
        let (Topology::Torus { shape }, Some(wormhole)) = (&spec.topology, spec.wormhole) else {
            return Ok(None);
        };
        let switching = Switching {
            virtual_channels: wormhole.virtual_channels,
            routing: if wormhole.adaptive { Routing::Duato } else { Routing::DimensionOrder },
            ..Switching::default()
        };
        let mut torus = Network::new(shape, switching, setup.seed)?;
        torus.limit_effort(MOST_EFFORT);
        Ok(Some(Box::new(Self {
            torus,
            flit: wormhole.flit,
            cycle: wormhole.flit / spec.link.bandwidth,
            origin: (0.0, 0),
            arriving: Vec::new(),
            alarm: None,
        })))
    }

    /// Sends `bytes` in the first cycle that begins at `time` or later.
    pub(crate) fn send(
        &mut self,
        time: f64,
        (src, dst): (Endpoint, Endpoint),
        bytes: f64,
        token: u32,
    ) -> Result<(), NetworkError> {
        let instant_start = time - (instant_end(time) - time);
        let mut born = self.origin.1.saturating_add(self.cycles_to(instant_start).ceil() as u64);
        if !self.torus.is_busy() && self.arriving.is_empty() {
            born = born.clamp(self.torus.now(), self.torus.now() + LONGEST_PAUSE);
            self.origin = (time, born);
            self.alarm = Some(self.time_of(born + 1));
        }
        self.torus.send(born, router(src), router(dst), (bytes / self.flit).ceil() as u64, token)
    }

    pub(crate) fn next_event(&self) -> Option<f64> {
        self.alarm
    }

    pub(crate) fn cancel(&mut self, token: u32) {
        self.torus.cancel(token);
        self.arriving.retain(|&arriving| arriving != token);
    }

    /// Appends the tokens of what has arrived by `time`, that of the alarm.
    pub(crate) fn collect(&mut self, time: f64, landed: &mut Vec<u32>) {
        self.run_to(self.last_cycle_by(time));
        landed.append(&mut self.arriving);
    }

    /// Runs to the next arrival, if that comes by `horizon`, and sets the alarm. Nothing may be sent
    /// or cancelled before the earlier of the two.
    pub(crate) fn look_ahead(&mut self, horizon: f64) -> Result<(), Error> {
        if let Some(first) = self.torus.advance(self.last_cycle_by(horizon)) {
            self.arriving.push(first.token);
            self.run_to(first.cycle);
            self.alarm = Some(self.time_of(first.cycle));
            return Ok(());
        }
        let next = self.time_of(self.torus.now() + 1).max(horizon.next_up());
        self.alarm = self.torus.is_busy().then_some(next);
        if self.torus.has_given_up() { Err(Error::TooManyFlits) } else { Ok(()) }
    }

    fn run_to(&mut self, cycle: u64) {
        while let Some(delivery) = self.torus.advance(cycle) {
            self.arriving.push(delivery.token);
        }
    }

    fn cycles_to(&self, time: f64) -> f64 {
        (time - self.origin.0) / self.cycle
    }

    /// The last cycle that has begun by the instant of `time`.
    fn last_cycle_by(&self, time: f64) -> u64 {
        self.origin.1.saturating_add(self.cycles_to(instant_end(time)) as u64)
    }

    fn time_of(&self, cycle: u64) -> f64 {
        self.origin.0 + cycle.saturating_sub(self.origin.1) as f64 * self.cycle
    }
}

fn router(end: Endpoint) -> usize {
    match end {
        Endpoint::Broker => 0,
        Endpoint::Host(host) => host.index(),
    }
}
