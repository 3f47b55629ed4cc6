//! Tuning as a study: the search, and then the trial of its winner on what it has not seen.

use std::collections::{BTreeMap, BTreeSet};

use makespan_model::{METRICS, Metric};
use makespan_scenario::Scenario;

use super::measure::game_metrics;
use super::screen::{self, Screen};
use super::space::Space;
use super::split::{Part, STRETCHES, Split};
use super::trials::{Sample, Trials};
use super::{HeldOut, Requirement, SettingFigures, TriedSetting, Tuning, swarm, winner};
use crate::error::SizeCheck;
use crate::metric::{Features, find_metric};
use crate::runner::REPLICATIONS;
use crate::saved::{POLICY_KEY, Values};
use crate::trials::{foresees_chance, steps};
use crate::{Error, Runner, Study};

const EVALUATIONS: u32 = 400;
/// A game takes hundreds of runs.
const EVALUATIONS_OF_GAMES: u32 = 60;
/// The seeds on which a random scenario is searched, unless the user says.
const TRAINING_SEEDS: u32 = 5;

/// What to search, and for what.
#[derive(Clone, Debug, Default)]
pub struct TuneOptions {
    /// The arguments of `--vary`. Without any, the policy's parameters are searched.
    pub vary: Vec<String>,
    /// The policy of all trials but the baseline.
    pub policy: Option<String>,
    /// The key of the metric.
    pub by: Option<String>,
    /// The arguments of `--require`.
    pub require: Vec<String>,
    /// Whether each setting is judged by its users' game.
    pub equilibrium: bool,
    /// The most settings to try.
    pub evaluations: Option<u32>,
    /// The seeds of each, if chance matters.
    pub replications: Option<u32>,
}

/// A search, checked and ready to run.
#[derive(Debug)]
pub struct TuneStudy {
    pub(super) baseline: Scenario,
    /// The same with the policy that is searched.
    pub(super) family: Scenario,
    pub(super) space: Space,
    /// Whether the keys are the policy's, and not the user's choice.
    pub(super) searches_parameters: bool,
    metrics: Vec<Metric>,
    pub(super) by: Metric,
    pub(super) requirements: Vec<Requirement>,
    pub(super) split: Split,
    pub(super) is_of_games: bool,
    screen: Option<Screen>,
    evaluations: usize,
    replications: Option<u32>,
    foresees_chance: bool,
    /// What one trial simulates.
    pub(super) tasks: u64,
}

impl TuneStudy {
    /// Checks the keys, the ends of their ranges and the size of the study.
    pub fn new(scenario: &Scenario, options: &TuneOptions) -> Result<Self, Error> {
        let policy = options.policy.iter().map(|name| format!("{POLICY_KEY}={name}"));
        let family = scenario.with_option("--policy", &Vec::from_iter(policy))?;
        let space = Space::new(&options.vary, &family)?;
        let mut landmarks = vec![scenario.clone()];
        for values in space.landmarks() {
            landmarks.push(family.with_option("--vary", &space.overrides(&values))?);
        }
        let features = landmarks
            .iter()
            .map(|it| Features::of(it.setup()))
            .fold(Features::default(), Features::or);
        let usual = if options.equilibrium { EVALUATIONS_OF_GAMES } else { EVALUATIONS };
        let evaluations = options.evaluations.unwrap_or(usual).max(2) as usize;
        // A search of every combination is to be exact.
        let may_screen = options.equilibrium && space.all(evaluations.min(1 << 16)).is_none();
        let screen = if may_screen { Screen::new(&family)? } else { None };
        let (metrics, by, tasks) = if options.equilibrium {
            check_game_keys(&space)?;
            let metrics = game_metrics(&scenario.game()?);
            let by =
                options.by.as_deref().map_or(Ok(metrics[0]), |key| find_metric(&metrics, key))?;
            let tasks = screen::game(&family, screen)?.table_tasks()?;
            (metrics, by, tasks.try_into().unwrap_or(u64::MAX))
        } else {
            let tasks = landmarks.iter().map(steps).max().unwrap_or(0);
            (METRICS.to_vec(), features.metric(options.by.as_deref())?, tasks)
        };
        let mut requirements = Vec::new();
        for text in &options.require {
            let requirement = Requirement::read(text, &metrics)?;
            if !options.equilibrium {
                features.metric(Some(requirement.metric.key))?;
            }
            requirements.push(requirement);
        }
        // Means improve when work is turned away, which a search would find out.
        if requirements.iter().all(|it| it.metric != Metric::UNFINISHED) {
            requirements.push(Requirement::implied(Metric::UNFINISHED));
        }
        let study = Self {
            split: Split::new(scenario),
            baseline: scenario.clone(),
            is_of_games: options.equilibrium,
            searches_parameters: options.vary.is_empty(),
            screen,
            evaluations,
            replications: options.replications,
            foresees_chance: landmarks.iter().any(foresees_chance),
            family,
            space,
            metrics,
            by,
            requirements,
            tasks,
        };
        study.check_size().map(|()| study)
    }

    fn check_size(&self) -> Result<(), Error> {
        let remedy = "ask for fewer --evaluations or --replications";
        let check = SizeCheck { limits: self.baseline.limits(), study: "search", remedy };
        let settings =
            self.space.all(self.evaluations.min(1 << 16)).map_or(self.evaluations, |all| all.len());
        let trials = settings as u128 * u128::from(self.training_seeds(self.foresees_chance));
        if !self.is_of_games {
            check.run(self.tasks)?;
        }
        check.profiles(trials, "trials")?;
        check.tasks(trials * u128::from(self.tasks))
    }

    /// A game has replications of its own.
    fn training_seeds(&self, is_random: bool) -> u32 {
        let usual = if self.is_of_games { 1 } else { TRAINING_SEEDS };
        if is_random { self.replications.unwrap_or(usual).max(1) } else { 1 }
    }

    /// The baseline has no values.
    pub(super) fn scenario(&self, values: &Values, more: Vec<String>) -> Result<Scenario, Error> {
        let base = if values.is_empty() { &self.baseline } else { &self.family };
        Ok(base.with_option("--vary", &[self.space.overrides(values), more].concat())?)
    }

    /// Tries all settings if they are few, and else as many as the swarm asks for.
    fn search(
        &self,
        trials: Trials<'_>,
        baseline: &TriedSetting,
    ) -> Result<Vec<TriedSetting>, Error> {
        let mut tried: Vec<TriedSetting> = Vec::new();
        let mut costs = BTreeMap::new();
        let mut evaluate = |settings: Vec<Values>| {
            let mut seen = BTreeSet::new();
            let new = settings.iter().filter(|&it| !costs.contains_key(it) && seen.insert(it));
            for candidate in trials.rate(&Vec::from_iter(new.cloned()), baseline)? {
                costs.insert(candidate.values.clone(), candidate.cost(self.by));
                tried.push(candidate);
            }
            Ok(settings.iter().map(|values| costs[values]).collect())
        };
        match self.space.all(self.evaluations) {
            Some(all) => evaluate(all).map(drop)?,
            None => swarm::search(
                self.space.0.len(),
                self.evaluations,
                self.baseline.setup().seed,
                |points| evaluate(points.iter().map(|point| self.space.values(point)).collect()),
            )?,
        }
        Ok(tried)
    }

    /// Tries the baseline and the winner on the jobs and the seeds after those of the `training`.
    fn judge(
        &self,
        training: Trials<'_>,
        winner: &Values,
        is_random: bool,
    ) -> Result<Option<HeldOut>, Error> {
        let (settings, trained) = ([Values::new(), winner.clone()], training.samples.len() as u32);
        let pair = |samples: Vec<Sample>| -> Result<[SettingFigures; 2], Error> {
            let mut figures =
                Trials { samples: &samples, ..training }.measure(&settings)?.into_iter();
            Ok(std::array::from_fn(|_| figures.next().unwrap_or_default()))
        };
        let fresh = |count: u32| (trained..).take(count as usize).map(|it| (Part::HeldOut, it));
        if self.split.is_empty() {
            let whole =
                is_random.then(|| pair(fresh(trained.max(REPLICATIONS)).collect())).transpose()?;
            return Ok(whole.map(|whole| HeldOut::new(self.by, whole, None)));
        }
        let part = if self.is_of_games { Part::Window } else { Part::Stretch };
        let stretches = (0..STRETCHES).map(part).zip(trained..).collect();
        Ok(Some(HeldOut::new(self.by, pair(fresh(trained).collect())?, Some(pair(stretches)?))))
    }
}

/// Settings are compared by what the same players want.
fn check_game_keys(space: &Space) -> Result<(), Error> {
    match space.0.iter().find(|it| it.key == "game" || it.key.starts_with("game.")) {
        Some(it) => Err(Error::Invalid(format!(
            "all settings meet the same game, so `{}` cannot vary",
            it.key
        ))),
        None => Ok(()),
    }
}

impl Study for TuneStudy {
    type Output = Tuning;

    fn run(&self, runner: Runner<'_>) -> Result<Tuning, Error> {
        let _span = tracing::info_span!("tune").entered();
        let samples = &[(Part::Training, 0)];
        let once = Trials { study: self, runner, samples, screen: self.screen, is_round: false };
        // Only a run shows for sure whether a policy draws.
        let probes = [Values::new(), self.space.values(&vec![0.5; self.space.0.len()])];
        let is_random =
            self.foresees_chance || once.measure(&probes)?.iter().any(SettingFigures::used_chance);
        let samples =
            &Vec::from_iter((0..self.training_seeds(is_random)).map(|it| (Part::Training, it)));
        let (screened, whole) =
            (Trials { samples, ..once }, Trials { samples, screen: None, ..once });

        let figures = whole.measure(&[Values::new()])?.remove(0);
        let baseline =
            TriedSetting::new(Values::new(), figures.clone(), &figures, &self.requirements);
        let candidates = self.search(Trials { is_round: true, ..screened }, &baseline)?;
        let (winner, best) = winner::choose(screened, &baseline, &candidates)?;
        let is_random = is_random || best.training.used_chance();
        let held_out = self.judge(whole, &best.values, is_random)?;
        let tuning = Tuning {
            scenario: self.baseline.clone(),
            tuned: self.scenario(&best.values, Vec::new())?,
            dimensions: self.space.0.clone(),
            metrics: self.metrics.clone(),
            by: self.by,
            requirements: self.requirements.clone(),
            is_of_games: self.is_of_games,
            is_exhaustive: self.space.all(self.evaluations).is_some(),
            is_random,
            repeats_jobs: self.split.repeats_jobs,
            windows: [Part::Training, Part::HeldOut].map(|part| self.split.overrides(part)),
            baseline,
            candidates,
            screened_up_to: self.screen.map(|it| it.most_tasks),
            winner,
            best,
            held_out,
            caveats: Vec::new(),
        };
        Ok(tuning.with_caveats())
    }
}
