//! Skipping the middle of long messages, exactly.
//!
//! While no header or tail does anything, no random number is drawn and the lanes have finitely
//! many states, so they fall into a period. Brent's method finds it by comparing whole states. Any
//! number of periods that ends before the first tail leaves can then be added to the lanes' counts.

use super::datapath::Datapath;
use crate::switching::Switching;

/// The fewest cycles without a header or tail that are worth a snapshot. Fewer are common.
const FEWEST_QUIET_CYCLES: u64 = 16;

#[derive(Clone, Debug)]
pub(super) struct PeriodFinder {
    /// The quiet cycles before the first snapshot. No state repeats within a signal's delay.
    snapshot_delay: u64,
    quiet_since: u64,
    next_snapshot: u64,
    snapshot: Option<Snapshot>,
    period: Option<Period>,
    /// The cycles of all the periods that have been skipped.
    pub(super) skipped_cycles: u64,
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
        let snapshot_delay = FEWEST_QUIET_CYCLES + switching.hop_delay.max(switching.credit_delay);
        Self {
            snapshot_delay,
            quiet_since: 0,
            next_snapshot: snapshot_delay,
            snapshot: None,
            period: None,
            skipped_cycles: 0,
        }
    }

    /// Forgets what was seen, because something other than streaming has happened.
    pub(super) fn reset(&mut self, now: u64) {
        self.quiet_since = now;
        self.next_snapshot = now + self.snapshot_delay;
        self.snapshot = None;
        self.period = None;
    }

    /// Skips as many periods as fit before `horizon`, if one is known, and returns their cycles.
    #[inline]
    pub(super) fn skip(&mut self, datapath: &mut Datapath, now: u64, horizon: u64) -> u64 {
        if self.period.is_none() && (self.snapshot.is_some() || now >= self.next_snapshot) {
            self.search(datapath, now);
        }
        let Some(period) = &self.period else { return 0 };
        let cycles = period.repeat(datapath, horizon - now);
        self.skipped_cycles += cycles;
        cycles
    }

    fn search(&mut self, datapath: &Datapath, now: u64) {
        self.period = self.snapshot.as_ref().and_then(|snapshot| snapshot.period_to(datapath, now));
        if self.period.is_none() && now >= self.next_snapshot {
            let record = |&lane| (LaneState::of(datapath, lane), datapath.lane(lane).sent);
            let lanes = datapath.held().iter().map(record).collect();
            self.snapshot = Some(Snapshot { cycle: now, lanes, signals: datapath.signals() });
            self.next_snapshot = now + (now - self.quiet_since);
        }
    }
}

impl Snapshot {
    fn period_to(&self, datapath: &Datapath, now: u64) -> Option<Period> {
        let pairs = || datapath.held().iter().zip(&self.lanes);
        let repeats = now > self.cycle
            && pairs().all(|(&lane, (state, _))| LaneState::of(datapath, lane) == *state)
            && datapath.signals() == self.signals;
        repeats.then(|| Period {
            cycles: now - self.cycle,
            moving: pairs()
                .map(|(&lane, (_, sent))| (lane, datapath.lane(lane).sent - sent))
                .filter(|&(_, flits)| flits > 0)
                .collect(),
        })
    }
}

impl LaneState {
    fn of(datapath: &Datapath, number: u32) -> Self {
        let lane = datapath.lane(number);
        Self {
            ready: if lane.is_first() { 0 } else { lane.supplied - lane.sent },
            credits: if lane.is_last() { 0 } else { lane.allowed - lane.sent },
            last_served: datapath.last_served(datapath.channel_of(number)),
        }
    }
}

impl Period {
    fn repeat(&self, datapath: &mut Datapath, most_cycles: u64) -> u64 {
        let mut times = most_cycles / self.cycles;
        for &(number, flits) in &self.moving {
            let lane = datapath.lane(number);
            times = times.min((lane.flits - 1 - lane.sent) / flits);
            if times == 0 {
                return 0;
            }
        }
        for &(lane, flits) in &self.moving {
            datapath.pass(lane, times * flits);
        }
        times * self.cycles
    }
}
