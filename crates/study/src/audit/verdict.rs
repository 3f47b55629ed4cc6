//! Whether a difference between replays is more than chance.
//!
//! A log is one draw of a chaotic system. Any change reshuffles who waits for whom, and replays
//! that differ by seconds may all share the luck of it. So more replays must not make a small
//! difference clear: it has to lie outside the range that single replays span.

use makespan_game::TOLERANCE;
use makespan_stats::{Sample, critical_value};

use crate::Estimate;

/// The chance that an audit reports any gain where there is none.
const ALPHA: f64 = 0.05;

/// One figure of a user, without a strategy and with it.
pub(super) struct Replays {
    /// In the log as it was recorded. There is none if workloads are drawn.
    pub(super) recorded: Option<(f64, f64)>,
    /// In each fresh replay.
    pub(super) fresh: Vec<(f64, f64)>,
    /// Without the strategy, in every replay that moved submits.
    pub(super) honest: Vec<f64>,
}

/// By how much a strategy lowers a figure.
pub(super) struct Saving {
    pub(super) amount: f64,
    pub(super) each: Vec<f64>,
    pub(super) mean: Estimate,
    /// The most that chance explains.
    pub(super) noise: f64,
    /// Whether it is larger than that, whichever its sign.
    pub(super) is_clear: bool,
}

impl Replays {
    /// The saving, as that of one of so many `users`, who `tried` so many strategies between them.
    pub(super) fn saving(&self, users: usize, tried: usize) -> Saving {
        let each = Vec::from_iter(self.fresh.iter().map(|(without, with)| without - with));
        let (sample, mean) = (Sample::of(&each), mean(&each));
        let interval = sample.map(|it| it.interval(1)).map(|it| (it.low, it.high));
        // Fresh seeds owe nothing to the choice of a strategy, but the luck of a log does.
        let joint = sample.map(|sample| sample.interval(users));
        let margin =
            joint.map_or(f64::NAN, |it| if mean > 0.0 { mean - it.low } else { it.high - mean });
        let (amount, noise) = match self.recorded {
            Some((without, with)) => (without - with, self.spread(tried).max(margin)),
            None => (mean, margin),
        };
        let least = noise.max(TOLERANCE * self::mean(&self.honest).abs());
        let is_clear = joint.is_some() && (amount.min(mean) > least || amount.max(mean) < -least);
        Saving { amount, each, mean: Estimate { mean, interval }, noise, is_clear }
    }

    /// How far a replay with the strategy may lie from one without by chance, in any of so many
    /// `comparisons`.
    fn spread(&self, comparisons: usize) -> f64 {
        let with = Vec::from_iter(self.fresh.iter().map(|&(_, with)| with));
        // Only gains are reported, so all of the chance of error goes to one side.
        let t = critical_value(2.0 * ALPHA / comparisons.max(2) as f64, with.len() as f64 - 1.0);
        t * (variance(&self.honest) + variance(&with)).sqrt()
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values);
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}
