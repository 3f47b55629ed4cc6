//! One load point: warm up, measure, drain, and give up as soon as the network is seen to saturate.

use std::ops::Range;

use super::arrivals::{Arrivals, UNICAST};
use super::batches::{Batches, Estimate};
use super::{Latencies, Simulated};
use crate::config::Config;
use crate::fabric::{Delivery, Fabric};

/// A mean latency of this many times a lone message's counts as saturation.
const SATURATED_SLOWDOWN: f64 = 10.0;
/// The measured messages get this many times the longest lone latency to drain, beyond a warm-up.
const DRAIN_LATENCIES: u64 = 50;
/// A backlog that grows by this share of the window's messages counts as saturation...
const SATURATED_GROWTH: f64 = 0.05;
/// ...if that is also this many standard deviations of a Poisson count.
const CLEAR_DEVIATIONS: f64 = 6.0;

struct Saturated;

pub(super) struct LoadPoint<'a> {
    config: &'a Config,
    fabric: Fabric,
    arrivals: Arrivals<'a>,
    /// The messages born in these cycles are measured.
    window: Range<u64>,
    backlog_limit: u64,
    under_way: u64,
    born_in_window: u64,
    measured: u64,
    unicasts: Batches,
    broadcasts: Batches,
}

impl<'a> LoadPoint<'a> {
    pub(super) fn new(config: &'a Config, rate: f64, cycles: u64, seed: u64) -> Self {
        let warm_up = config.warm_up_for(cycles);
        Self {
            config,
            fabric: Fabric::new(config.shape().clone(), config.settings().switching, seed),
            arrivals: Arrivals::new(config, rate, seed),
            window: warm_up..warm_up + cycles,
            backlog_limit: config.backlog_limit(),
            under_way: 0,
            born_in_window: 0,
            measured: 0,
            unicasts: Batches::default(),
            broadcasts: Batches::default(),
        }
    }

    pub(super) fn finish(mut self) -> Simulated {
        let latencies = self.measure().ok();
        Simulated { latencies, cycles: self.fabric.now(), flit_hops: self.fabric.flit_hops() }
    }

    fn measure(&mut self) -> Result<Latencies<Estimate>, Saturated> {
        self.run_to(self.window.start)?;
        let before = self.under_way as f64;
        self.run_to(self.window.end)?;
        let after = self.under_way as f64;
        let noise = CLEAR_DEVIATIONS * libm::sqrt(before + after);
        if after - before > noise.max(SATURATED_GROWTH * self.born_in_window as f64) {
            return Err(Saturated);
        }
        self.drain()?;

        let mean_hops = self.config.shape().mean_distance().ceil() as u64;
        let unless_saturated = |batches: &Batches, lone: u64| match batches.estimate() {
            Some(estimate) if estimate.mean > SATURATED_SLOWDOWN * lone as f64 => Err(Saturated),
            estimate => Ok(estimate),
        };
        Ok(Latencies {
            unicast: unless_saturated(&self.unicasts, self.config.lone_unicast(mean_hops))?,
            broadcast: unless_saturated(&self.broadcasts, self.config.lone_broadcast())?,
        })
    }

    /// Traffic goes on meanwhile, or the last measured messages would find an emptier network.
    fn drain(&mut self) -> Result<(), Saturated> {
        let drain_limit = self.window.start + DRAIN_LATENCIES * self.config.longest_lone_latency();
        let stride = self.config.lone_unicast(1);
        while self.measured < self.born_in_window {
            if self.fabric.now() > self.window.end + drain_limit {
                return Err(Saturated);
            }
            self.run_to(self.fabric.now() + stride)?;
        }
        Ok(())
    }

    fn run_to(&mut self, end: u64) -> Result<(), Saturated> {
        loop {
            let cycle = self.arrivals.next_cycle().min(end);
            let delivery = self.fabric.advance(cycle);
            if self.fabric.worms() > self.backlog_limit {
                return Err(Saturated);
            }
            if let Some(delivery) = delivery {
                self.record(delivery);
            } else if cycle == end {
                return Ok(());
            } else if self.arrivals.inject(&mut self.fabric) {
                self.under_way += 1;
                self.born_in_window += u64::from(self.window.contains(&cycle));
            }
        }
    }

    fn record(&mut self, Delivery { token, born, cycle, last, .. }: Delivery) {
        self.under_way -= u64::from(last);
        if last && self.window.contains(&born) {
            let Range { start, end } = self.window;
            let batches = if token == UNICAST { &mut self.unicasts } else { &mut self.broadcasts };
            batches.record(born - start, end - start, cycle - born);
            self.measured += 1;
        }
    }
}
