//! When the main loop and backfill run. Passes that could start nothing are only counted.

use makespan_broker::instant_end;

use super::settings::Settings;

/// Ticks at a fixed interval. They are numbered from 0, at `origin`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Ticks {
    pub(super) origin: f64,
    pub(super) interval: f64,
}

impl Ticks {
    pub(super) fn time(self, number: f64) -> f64 {
        self.origin + number * self.interval
    }

    /// The number of the last tick that is not after the instant `now`.
    pub(super) fn last(self, now: f64) -> f64 {
        ((instant_end(now) - self.origin) / self.interval).floor()
    }

    /// The number of the last tick before that instant.
    fn before(self, now: f64) -> f64 {
        let last = self.last(now);
        if is_past(self.time(last), now) { last } else { last - 1.0 }
    }
}

fn is_past(time: f64, now: f64) -> bool {
    instant_end(time) < now
}

/// How far a pass of the main loop goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Depth {
    Default,
    Full,
}

#[derive(Debug)]
pub(super) struct MainTimer {
    ticks: Ticks,
    last_tick: f64,
    delay: f64,
    /// When the last pass was that an event asked for, and when the next is.
    last_asked: f64,
    asked: Option<f64>,
}

impl MainTimer {
    pub(super) fn new(settings: &Settings) -> Self {
        Self {
            ticks: Ticks { origin: -settings.timer_phase, interval: settings.sched_interval },
            last_tick: f64::NEG_INFINITY,
            delay: settings.batch_sched_delay,
            last_asked: f64::NEG_INFINITY,
            asked: None,
        }
    }

    /// The pass that is due, if any.
    pub(super) fn advance(&mut self, now: f64, has_changed: bool) -> Option<Depth> {
        if let Some(skipped) = self.asked.take_if(|time| is_past(*time, now)) {
            self.last_asked = skipped;
        }
        if has_changed {
            self.asked.get_or_insert(now.max(self.last_asked + self.delay));
        }
        let asked = self.asked.take_if(|time| *time <= instant_end(now));
        self.last_asked = asked.unwrap_or(self.last_asked);
        let tick = self.ticks.last(now);
        let is_new = std::mem::replace(&mut self.last_tick, tick) < tick;
        if is_new && !is_past(self.ticks.time(tick), now) {
            return Some(Depth::Full);
        }
        asked.map(|_| Depth::Default)
    }

    /// Asks for a pass for the room that victims leave, which take a second to end.
    pub(super) fn ask_later(&mut self, now: f64) {
        self.asked.get_or_insert((now + 1.0).max(self.last_asked + self.delay));
    }

    pub(super) fn next(&self) -> f64 {
        self.ticks.time(self.last_tick + 1.0).min(self.asked.unwrap_or(f64::INFINITY))
    }
}

#[derive(Debug)]
pub(super) struct BackfillTimer {
    /// The passes since the cluster was last quiet, and the number of the last one.
    passes: Ticks,
    last: f64,
    /// Whether jobs waited in the last pass, or something has changed since.
    is_wanted: bool,
}

impl BackfillTimer {
    pub(super) fn new(settings: &Settings) -> Self {
        let passes = Ticks { origin: f64::NEG_INFINITY, interval: settings.bf_interval };
        Self { passes, last: 0.0, is_wanted: false }
    }

    /// Counts the passes that were skipped before `now`, given whether jobs waited meanwhile.
    pub(super) fn catch_up(&mut self, now: f64, jobs_waited: bool) {
        if self.is_wanted && is_past(self.passes.time(self.last + 1.0), now) {
            self.last = if jobs_waited { self.passes.before(now) } else { self.last + 1.0 };
            self.is_wanted = jobs_waited;
        }
    }

    /// Whether a pass is due.
    pub(super) fn advance(&mut self, now: f64, has_changed: bool, jobs_wait: bool) -> bool {
        self.is_wanted |= has_changed;
        let next = self.next();
        if next > instant_end(now) {
            return false;
        }
        if is_past(next, now) {
            (self.passes.origin, self.last) = (now, 0.0);
        } else {
            self.last += 1.0;
        }
        self.is_wanted = jobs_wait;
        true
    }

    pub(super) fn next(&self) -> f64 {
        if self.is_wanted { self.passes.time(self.last + 1.0) } else { f64::INFINITY }
    }
}
