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

use makespan_scenario::{Scenario, slurm_conf_changes, slurm_conf_step};
use serde::Serialize;

use crate::saved::POLICY_KEY;
use crate::words::counted;
use crate::{Caveat, CaveatKind, Metric, Setting, Verdict};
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
    /// Nothing is random and no job was held out, so the figures are exact for these tasks.
    Exact,
    /// The gain stands out from chance on what was held out, and the requirements are kept there.
    Holds,
    /// The same on fresh seeds, but those replay jobs that the search saw.
    HoldsForTheseJobs,
    /// On what was held out, the best setting keeps a requirement that the baseline breaks, with no clear gain.
    MeetsRequirements,
    /// On what was held out, the best setting breaks a requirement.
    BreaksRequirement,
    /// Chance could explain the difference there, or some trial has no figure.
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
    /// Whether every trial replays some jobs, of a list that cannot be split.
    pub repeats_jobs: bool,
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
        let [Some(old), Some(new)] = held_out.figures.each_ref().map(|it| it.mean(self.by)) else {
            return Finding::Unclear;
        };
        let gains = if self.by.more_is_better { new > old } else { new < old };
        let is_clear = gains && held_out.difference.is_some_and(|it| it.verdict == Verdict::Better);
        let [by_baseline, by_best] = self.broken();
        match (is_clear, gains) {
            _ if !by_best.is_empty() => Finding::BreaksRequirement,
            (true, _) if self.repeats_jobs => Finding::HoldsForTheseJobs,
            (true, _) => Finding::Holds,
            _ if !by_baseline.is_empty() => Finding::MeetsRequirements,
            (_, true) => Finding::Unclear,
            (_, false) => Finding::NoGain,
        }
    }

    /// The baseline and the best setting on what was held out, or else in training.
    pub fn judged(&self) -> [&SettingFigures; 2] {
        let trained = [&self.baseline.training, &self.best.training];
        self.held_out.as_ref().map_or(trained, |it| it.figures.each_ref())
    }

    /// The requirements that each of those breaks.
    pub fn broken(&self) -> [Vec<Requirement>; 2] {
        let pair = self.judged();
        pair.map(|figures| {
            let is_broken = |&it: &Requirement| figures.excess(pair[0], &[it]) > 0.0;
            self.requirements.iter().copied().filter(is_broken).collect()
        })
    }

    /// How many settings were passed over because some trial of theirs has no figure.
    pub fn unjudged(&self) -> usize {
        self.candidates.iter().filter(|it| it.training.undefined(self.by) > 0).count()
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
        slurm_conf_changes(&self.scenario.setup().scheduler, &self.tuned.setup().scheduler)
    }

    fn with_caveats(mut self) -> Self {
        // Each part of a log would name the jobs that it leaves to the other.
        let of_trials =
            self.judged()[1].caveats().iter().filter(|it| it.kind != CaveatKind::SkippedRecords);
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
        caveats.extend(self.caveat_of_unjudged());
        caveats.extend(self.caveats_of_rounding());
        self.caveats = caveats;
        self
    }

    fn caveat_of_unjudged(&self) -> Option<Caveat> {
        let (kind, why) = if self.is_of_games {
            let why = " No equilibrium was shown there: raise `limits.profiles`.";
            (CaveatKind::IncompleteEquilibria, why)
        } else {
            (CaveatKind::Scenario, "")
        };
        let (count, label) = (self.unjudged() as u64, self.by.label);
        let settings = counted(count, "setting");
        let message = format!(
            "{settings} had no {label} in some trial, and may be better than the best.{why}"
        );
        (count > 0).then(|| Caveat::new(kind, message))
    }

    /// A list of values may hold one that `slurm.conf` cannot say.
    fn caveats_of_rounding(&self) -> Vec<Caveat> {
        let rounded = |(key, value): (&str, &str)| {
            let steps = Setting::new(value).number?.0
                / slurm_conf_step(&self.tuned.setup().scheduler, key)?;
            let message = format!(
                "slurm.conf cannot give `{key}` as {value}, so its line has a rounded value that was not simulated."
            );
            (steps.fract() != 0.0).then(|| Caveat::new(CaveatKind::Scenario, message))
        };
        self.changes().into_iter().filter_map(rounded).collect()
    }
}
