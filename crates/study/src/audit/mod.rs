//! Who gains by gaming: what each heavy user saves by changing alone, and what the others lose.
//!
//! A few replays choose each user's best strategy. Fresh ones then measure it, so that the choice
//! does not flatter it, and `verdict` sets its gain against what harmless changes do.

mod json;
mod replays;
mod study;
mod verdict;

use makespan_scenario::{Payoff, Scenario};

use crate::{Caveat, Choice, Estimate};
pub(crate) use json::UsersJson;
pub use replays::LIMIT_JITTER;
pub use study::AuditStudy;

/// A gain that is not shown to be real is worth a mention from this share of a user's cost.
const NOTABLE: f64 = 0.2;

/// How to audit.
#[derive(Clone, Copy, Debug, Default)]
pub struct AuditOptions {
    /// How many of the heaviest users are audited.
    pub users: Option<usize>,
    /// How many replays measure each user's best strategy.
    pub replications: Option<u32>,
}

/// What gaming would give the heaviest users of a scenario.
#[derive(Clone, Debug)]
pub struct Audit {
    /// The scenario.
    pub scenario: Scenario,
    /// What users want small.
    pub payoff: Payoff,
    /// The workload key that plain strategies set.
    pub vary: String,
    /// Those who were audited, the heaviest first.
    pub users: Vec<Audited>,
    /// The seeds of the replays that measured their best strategies.
    pub seeds: Vec<u64>,
    /// The most seconds by which a replay moved a submit. There is none if the users' work is drawn
    /// afresh in each, and the figures are then means.
    pub jitter: Option<f64>,
    /// How many runs it took.
    pub runs: usize,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

/// One user of an [`Audit`].
#[derive(Clone, Debug)]
pub struct Audited {
    /// Their name.
    pub name: String,
    /// Their cost as things are; NaN if no job of theirs ran to an end.
    pub honest: f64,
    /// Each strategy, with its mean cost in the first replays. That is infinite if it left more of
    /// their jobs unfinished.
    pub tried: Vec<(Choice, f64)>,
    /// The best of those, if it looked better than honesty.
    pub candidate: Option<Candidate>,
    /// Their honest cost in each fresh replay.
    pub(crate) replays: Vec<f64>,
}

/// A user's most promising strategy, measured afresh.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// The strategy.
    pub strategy: Choice,
    /// What it saves them.
    pub gain: f64,
    /// The same over all fresh replays.
    pub mean_gain: Estimate,
    /// The greatest gain that chance explains, allowing for all the strategies tried.
    pub noise: f64,
    /// Whether the gain stands out from that.
    pub is_real: bool,
    /// What it adds to the mean cost of the other users, each weighed by their jobs.
    pub harm: f64,
    /// The greatest harm that chance explains.
    pub harm_noise: f64,
    /// Whether the harm stands out from that.
    pub harm_is_clear: bool,
    /// The gain in each fresh replay.
    pub(crate) replays: Vec<f64>,
}

impl Audited {
    /// Their best strategy, if its gain is real.
    pub fn gaming(&self) -> Option<&Candidate> {
        self.candidate.as_ref().filter(|candidate| candidate.is_real)
    }

    /// Their best strategy and the share of their cost that it saves in the fresh replays, if that is
    /// clearly large there and yet within what chance does to single ones.
    pub fn suspected(&self) -> Option<(&Candidate, f64)> {
        let candidate = self.candidate.as_ref().filter(|candidate| !candidate.is_real)?;
        let (honest, (least, _)) = (verdict::mean(&self.replays), candidate.mean_gain.interval?);
        (least > NOTABLE * honest).then(|| (candidate, candidate.mean_gain.mean / honest))
    }

    /// What they would really save.
    pub fn gain(&self) -> f64 {
        self.gaming().map_or(0.0, |gaming| gaming.gain)
    }

    /// What the others would then lose.
    pub fn harm(&self) -> f64 {
        self.gaming().map_or(0.0, |gaming| gaming.harm)
    }

    /// Their cost with that gain.
    pub fn best(&self) -> f64 {
        self.honest - self.gain()
    }
}
