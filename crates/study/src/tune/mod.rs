//! Searching a scenario's keys for the best value of a metric, and trying the winner on what the
//! search never saw.

mod figures;
mod json;
mod measure;
mod requirement;
mod screen;
mod space;
mod split;
mod study;
mod swarm;
mod trials;
mod winner;

use makespan_scenario::Scenario;
use serde::Serialize;

use crate::saved::POLICY_KEY;
use crate::words::counted;
use crate::{Caveat, CaveatKind, Metric, Verdict};
pub use figures::{HeldOut, SettingFigures, TriedSetting};
pub use requirement::Requirement;
pub use space::Dimension;
pub use study::{TuneOptions, TuneStudy};

/// What a search came to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// No setting that was tried keeps the requirements. The best is the nearest miss.
    NoneFeasible,
    /// None is better than the scenario as it is.
    NoneBetter,
    /// Nothing is random and there is no log to split, so the figures are exact for these tasks.
    Exact,
    /// The gain stands out from chance on what was held out, and the requirements are kept there.
    Holds,
    /// On what was held out, the best setting breaks a requirement.
    BreaksRequirement,
    /// Chance could explain the difference there.
    Unclear,
    /// There is no gain there.
    NoGain,
}

/// The result of a search.
#[derive(Clone, Debug)]
pub struct Tuning {
    /// The scenario as it was given, which is the baseline.
    pub scenario: Scenario,
    /// The same with the best setting.
    pub tuned: Scenario,
    /// The keys that were searched.
    pub dimensions: Vec<Dimension>,
    /// What was measured.
    pub metrics: Vec<Metric>,
    /// What was searched for.
    pub by: Metric,
    /// What a setting had to keep.
    pub requirements: Vec<Requirement>,
    /// Whether settings were judged by their users' game.
    pub is_of_games: bool,
    /// Whether every combination of values was tried.
    pub is_exhaustive: bool,
    /// Whether another seed could give other figures.
    pub is_random: bool,
    /// The overrides that give the training part of the logs, and the held-out part; none without logs.
    pub windows: [Vec<String>; 2],
    /// The scenario as it was given.
    pub baseline: TriedSetting,
    /// The settings that were tried, in order.
    pub candidates: Vec<TriedSetting>,
    /// If those met a smaller game, the most tasks of its strategies. All else is of the whole game.
    pub screened_up_to: Option<u64>,
    /// Which of them won, unless the baseline did.
    pub winner: Option<usize>,
    /// That setting without the parameters that make no difference, or the baseline.
    pub best: TriedSetting,
    /// How that did on what the search never saw, if there is any such thing.
    pub held_out: Option<HeldOut>,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

impl Tuning {
    /// What it came to.
    pub fn finding(&self) -> Finding {
        if !self.best.is_feasible() {
            return Finding::NoneFeasible;
        }
        if self.best.values.is_empty() {
            return Finding::NoneBetter;
        }
        let Some(held_out) = &self.held_out else { return Finding::Exact };
        let [baseline, best] = &held_out.figures;
        let sign = if self.by.more_is_better { -1.0 } else { 1.0 };
        let gains = baseline
            .mean(self.by)
            .zip(best.mean(self.by))
            .is_some_and(|(old, new)| sign * new < sign * old);
        match held_out.difference.map(|it| it.verdict) {
            _ if !self.broken_when_held_out().is_empty() => Finding::BreaksRequirement,
            _ if !gains => Finding::NoGain,
            Some(Verdict::Better) => Finding::Holds,
            _ => Finding::Unclear,
        }
    }

    /// The requirements that the best setting breaks on what was held out.
    pub fn broken_when_held_out(&self) -> Vec<Requirement> {
        let Some(HeldOut { figures: [baseline, best], .. }) = &self.held_out else {
            return Vec::new();
        };
        self.requirements.iter().copied().filter(|&it| best.excess(baseline, &[it]) > 0.0).collect()
    }

    /// Each key that the best setting sets, with its value as an override has it.
    pub fn changes(&self) -> Vec<(&str, &str)> {
        let [old, new] =
            [&self.scenario, &self.tuned].map(|it| it.setup().scheduler.policy.as_str());
        let keys = self.dimensions.iter().filter_map(|it| self.best.values.get_key_value(&it.key));
        let is_searched = self.dimensions.iter().any(|it| it.key == POLICY_KEY);
        let policy = (old != new && !is_searched).then_some((POLICY_KEY, new));
        policy.into_iter().chain(keys.map(|(key, value)| (key.as_str(), value.as_str()))).collect()
    }

    /// The lines of `slurm.conf` that differ, if the best setting's policy is `slurm`.
    pub fn slurm_conf(&self) -> Vec<String> {
        makespan_scenario::slurm_conf_changes(
            &self.scenario.setup().scheduler,
            &self.tuned.setup().scheduler,
        )
    }

    fn with_caveats(mut self) -> Self {
        // Each part of a log would name the jobs that it leaves to the other.
        let shown = self.held_out.as_ref().map_or(&self.best.training, |it| &it.figures[1]);
        let of_trials = shown.caveats().iter().filter(|it| it.kind != CaveatKind::SkippedRecords);
        let of_scenario = if self.is_of_games { Caveat::of_game } else { Caveat::of_scenario };
        let mut caveats = of_scenario(&self.tuned);
        let kinds = Vec::from_iter(caveats.iter().map(|it| it.kind));
        caveats.extend(of_trials.filter(|it| !kinds.contains(&it.kind)).cloned());
        let refusals =
            Vec::from_iter(self.candidates.iter().filter_map(|it| it.training.refusal()));
        caveats.extend(refusals.first().map(|first| {
            let message = format!(
                "{} could not be run. The first reason: {first}.",
                counted(refusals.len() as u64, "setting")
            );
            Caveat::new(CaveatKind::Scenario, message)
        }));
        self.caveats = caveats;
        self
    }
}
