//! Comparing a worker's clock with the leader's.

use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD, decode};

/// The round trips of one comparison. The quickest was the least disturbed, and is the one used.
const PROBES: usize = 200;

/// How a worker's clock compared with its leader's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClockSync {
    /// The seconds that the worker's clock was ahead at first.
    pub offset: f64,
    /// The seconds that it gained in each second.
    pub drift: f64,
    /// The most seconds that a time can be off while drift is steady: half a quick round trip.
    /// Nothing is off if the two directions are equally quick.
    pub uncertainty: f64,
}

/// The two clocks at one moment, taken to be the middle of a round trip.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reading {
    leader: f64,
    worker: f64,
    round_trip: f64,
}

impl Reading {
    pub(super) fn quickest(
        channel: &mut impl Channel,
        buffer: &mut Vec<u8>,
    ) -> Result<Self, PeerError> {
        let mut best = Self::take(channel, buffer)?;
        for _ in 1..PROBES {
            let reading = Self::take(channel, buffer)?;
            if reading.round_trip < best.round_trip {
                best = reading;
            }
        }
        Ok(best)
    }

    pub(super) fn take(
        channel: &mut impl Channel,
        buffer: &mut Vec<u8>,
    ) -> Result<Self, PeerError> {
        let sent = channel.now();
        // The request is as long as the answer, so that both directions take as long.
        let answer = channel.ask(FrameKind::Probe, &[0; WORD], WORD, buffer)?;
        let returned = channel.now();
        let worker = decode(answer).find(|time| time.is_finite()).ok_or(PeerError::Protocol)?;
        Ok(Self { leader: sent.midpoint(returned), worker, round_trip: returned - sent })
    }

    /// The leader's clock when the worker's showed `time`, between this reading and a `later` one.
    pub(super) fn leader_time(self, later: Self, time: f64) -> Result<f64, PeerError> {
        if !(self.worker..=later.worker).contains(&time) {
            return Err(PeerError::Protocol);
        }
        Ok(self.leader + (time - self.worker) / self.rate_until(later))
    }

    /// The worker's seconds in one of the leader's; 1 if a coarse clock has not moved.
    fn rate_until(self, later: Self) -> f64 {
        let rate = (later.worker - self.worker) / (later.leader - self.leader);
        if rate.is_normal() { rate } else { 1.0 }
    }

    /// Sums up this first reading and the `later` ones.
    pub(super) fn summary(self, later: &[Self]) -> ClockSync {
        let slowest =
            later.iter().map(|reading| reading.round_trip).fold(self.round_trip, f64::max);
        ClockSync {
            offset: self.worker - self.leader,
            drift: later.last().map_or(0.0, |&last| self.rate_until(last) - 1.0),
            uncertainty: slowest / 2.0,
        }
    }
}
