//! Skipping the middle of long messages, exactly.
//!
//! While no header or tail does anything, no chance is drawn and the wires have finitely many
//! states, so they fall into a period. Brent's method finds it by comparing whole states. Any
//! number of periods that ends before the first tail leaves can then be added to the lanes' counts.

use super::wires::Wires;
use crate::switching::Switching;

/// Shorter lulls are common under load, and are not worth a snapshot.
const SHORTEST_LULL: u64 = 16;

#[derive(Clone, Debug)]
pub(super) struct PeriodFinder {
    /// How long a lull lasts before the first snapshot. No state repeats within a signal's delay.
    patience: u64,
    lull_start: u64,
    next_snapshot: u64,
    snapshot: Option<Snapshot>,
    period: Option<Period>,
}

#[derive(Clone, Debug)]
struct Snapshot {
    cycle: u64,
    /// The state and the count of flits sent, for each held lane.
    lanes: Vec<(LaneState, u64)>,
    signals: [Vec<(u64, u32)>; 2],
}

/// All that decides how a lane goes on, short of its tail.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct LaneState {
    ready: u64,
    credits: u64,
    last_served: u8,
}

#[derive(Clone, Debug)]
struct Period {
    cycles: u64,
    /// The lanes that move, with the flits that each sends in a period.
    moving: Vec<(u32, u64)>,
}

impl PeriodFinder {
    pub(super) fn new(switching: &Switching) -> Self {
        let patience = SHORTEST_LULL + switching.hop_delay.max(switching.credit_delay);
        Self { patience, lull_start: 0, next_snapshot: patience, snapshot: None, period: None }
    }

    /// Forgets what was seen, because something other than streaming has happened.
    pub(super) fn disturb(&mut self, now: u64) {
        self.lull_start = now;
        self.next_snapshot = now + self.patience;
        self.snapshot = None;
        self.period = None;
    }

    /// Skips as many periods as fit before `horizon`, if one is known, and returns their cycles.
    #[inline]
    pub(super) fn skip(&mut self, wires: &mut Wires, now: u64, horizon: u64) -> u64 {
        if self.period.is_none() && (self.snapshot.is_some() || now >= self.next_snapshot) {
            self.search(wires, now);
        }
        self.period.as_ref().map_or(0, |period| period.repeat(wires, horizon - now))
    }

    fn search(&mut self, wires: &Wires, now: u64) {
        self.period = self.snapshot.as_ref().and_then(|snapshot| snapshot.period_to(wires, now));
        if self.period.is_none() && now >= self.next_snapshot {
            let record = |&lane| (LaneState::of(wires, lane), wires.lane(lane).sent);
            let lanes = wires.held().iter().map(record).collect();
            self.snapshot = Some(Snapshot { cycle: now, lanes, signals: wires.signals() });
            self.next_snapshot = now + (now - self.lull_start);
        }
    }
}

impl Snapshot {
    fn period_to(&self, wires: &Wires, now: u64) -> Option<Period> {
        let pairs = || wires.held().iter().zip(&self.lanes);
        let repeats = now > self.cycle
            && pairs().all(|(&lane, (state, _))| LaneState::of(wires, lane) == *state)
            && wires.signals() == self.signals;
        repeats.then(|| Period {
            cycles: now - self.cycle,
            moving: pairs()
                .map(|(&lane, (_, sent))| (lane, wires.lane(lane).sent - sent))
                .filter(|&(_, flits)| flits > 0)
                .collect(),
        })
    }
}

impl LaneState {
    fn of(wires: &Wires, number: u32) -> Self {
        let lane = wires.lane(number);
        Self {
            ready: if lane.is_first() { 0 } else { lane.supplied - lane.sent },
            credits: if lane.is_last() { 0 } else { lane.allowed - lane.sent },
            last_served: wires.last_served(wires.channel_of(number)),
        }
    }
}

impl Period {
    fn repeat(&self, wires: &mut Wires, most_cycles: u64) -> u64 {
        let mut times = most_cycles / self.cycles;
        for &(number, flits) in &self.moving {
            let lane = wires.lane(number);
            times = times.min((lane.flits - 1 - lane.sent) / flits);
            if times == 0 {
                return 0;
            }
        }
        for &(lane, flits) in &self.moving {
            wires.pass(lane, times * flits);
        }
        times * self.cycles
    }
}
