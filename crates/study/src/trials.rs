//! The trials of a study: each of its variants with each of its seeds.

use makespan_engine::StepCounter;
use makespan_kernel::Stream;
use makespan_model::Ties;
use makespan_scenario::{PolicyInfo, Scenario};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::SizeCheck;
use crate::saved::Key;
use crate::{Error, Grid, Plan, Records, Runner};

/// A drawn seed has at most 15 digits, all of which a double and a spreadsheet keep.
const SEED_BITS: u32 = 49;

/// The seeds of so many replications of a scenario. The first is the scenario's own.
pub fn seeds(scenario_seed: u64, replications: u32) -> Vec<u64> {
    (0..replications).map(|replication| seed_of(scenario_seed, replication)).collect()
}

/// Later seeds are drawn, since studies that counted up from 1 and from 2 would share their runs.
pub(crate) fn seed_of(scenario_seed: u64, replication: u32) -> u64 {
    if replication == 0 {
        return scenario_seed;
    }
    Stream::new(scenario_seed, &format!("replication {replication}")).bits() >> (64 - SEED_BITS)
}

/// Whether a run will depend on its seed, as far as can be told without doing it.
pub(crate) fn foresees_chance(scenario: &Scenario) -> bool {
    let setup = scenario.setup();
    let has_random_ties = setup.scheduler.ties == Ties::Random;
    let draws = |policy: &PolicyInfo| {
        policy.is_random
            || (policy.uses_ties && has_random_ties)
            || (policy.is_random_with_dates && setup.epoch().is_some())
    };
    makespan_engine::is_random(setup) || scenario.policy().is_some_and(draws)
}

/// About how many tasks a run steps through if nobody watches. The others are solved in bulk.
pub(crate) fn steps(scenario: &Scenario) -> u64 {
    let setup = scenario.setup();
    StepCounter::new(setup, scenario.policy(), None)
        .steps(setup.users.iter().map(|user| &user.workload))
}

/// One run of a comparison or a sweep.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trial {
    /// The index of a comparison's policy or of a sweep's point.
    pub(crate) variant: usize,
    pub(crate) replication: u32,
    pub(crate) seed: u64,
}

/// What a study keeps of a trial.
pub(crate) trait Outcome: Send + Serialize + DeserializeOwned {
    /// Whether another seed could give another outcome.
    fn used_chance(&self) -> bool;
}

/// What it takes to list the trials of a variant.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Variant {
    seed: u64,
    /// Those that a run steps through.
    tasks: u64,
    /// Whether chance is known to matter.
    random: bool,
    /// Whether it may matter, as with random ties that a run need not meet.
    foreseen: bool,
}

impl Variant {
    pub(crate) fn of(scenario: &Scenario) -> Self {
        let setup = scenario.setup();
        let (random, foreseen) = (makespan_engine::is_random(setup), foresees_chance(scenario));
        Self { seed: setup.seed, tasks: steps(scenario), random, foreseen }
    }

    pub(crate) fn runs(self, replications: u32) -> u32 {
        if self.random { replications } else { 1 }
    }
}

/// The runs and tasks of a study so far.
pub(crate) struct Budget {
    size_check: SizeCheck,
    replications: u32,
    runs: u128,
    tasks: u128,
}

impl Budget {
    pub(crate) fn new(size_check: SizeCheck, replications: u32) -> Self {
        Self { size_check, replications, runs: 0, tasks: 0 }
    }

    /// Counts the trials of a variant, and refuses them if that passes a limit.
    pub(crate) fn add(&mut self, variant: Variant) -> Result<(), Error> {
        let runs = u128::from(variant.runs(self.replications));
        self.runs += runs;
        self.tasks += runs * u128::from(variant.tasks);
        self.size_check.run(variant.tasks)?;
        self.size_check.profiles(self.runs, "runs")?;
        self.size_check.tasks(self.tasks)
    }
}

/// The variants of a study, and how often those with chance are run.
#[derive(Debug)]
pub(crate) struct Experiment {
    pub(crate) variants: Vec<Variant>,
    /// What each sets in the scenario.
    pub(crate) grid: Grid,
    pub(crate) replications: u32,
    pub(crate) size_check: SizeCheck,
}

impl Experiment {
    pub(crate) fn plan(&self) -> Result<Plan, Error> {
        let trials = self.planned()?.into_iter();
        Ok(trials.map(|trial| (self.key(trial), self.variants[trial.variant].tasks)).collect())
    }

    /// Has `measure` do the trials at these places in the plan.
    pub(crate) fn run_part<T: Outcome>(
        &self,
        runner: Runner<'_>,
        places: &[usize],
        measure: impl Fn(Trial) -> Result<T, Error> + Sync,
    ) -> Result<(), Error> {
        let all = self.planned()?;
        let trials = places.iter().map(|&place| all[place]).collect();
        self.run_trials(runner, trials, true, &measure).map(drop)
    }

    /// Has `measure` run each variant once, and with each further seed if it uses chance.
    pub(crate) fn run<T: Outcome>(
        &self,
        runner: Runner<'_>,
        measure: impl Fn(Trial) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(Trial, T)>, Error> {
        let mut outcomes = self.run_trials(runner, self.trials(&self.variants)?, true, &measure)?;
        let mut found = self.variants.clone();
        for (trial, outcome) in &outcomes {
            found[trial.variant].random |= outcome.used_chance();
        }
        let mut further = self.trials(&found)?;
        further.retain(|trial| !self.variants[trial.variant].random && trial.replication > 0);
        let (planned, unforeseen): (Vec<_>, Vec<_>) =
            further.into_iter().partition(|trial| self.variants[trial.variant].foreseen);
        for (trials, is_planned) in [(planned, true), (unforeseen, false)] {
            if !trials.is_empty() {
                outcomes.extend(self.run_trials(runner, trials, is_planned, &measure)?);
            }
        }
        Ok(outcomes)
    }

    /// The outcomes that `records` hold of each variant, whichever seeds they had.
    pub(crate) fn recorded<T: Outcome>(&self, records: &Records) -> Result<Vec<(Trial, T)>, Error> {
        let mut outcomes = Vec::new();
        for variant in 0..self.variants.len() {
            for (&Key { replication, seed, .. }, outcome) in
                records.with(&self.grid.values(variant))?
            {
                outcomes.push((Trial { variant, replication, seed }, outcome));
            }
        }
        Ok(outcomes)
    }

    fn run_trials<T: Outcome>(
        &self,
        runner: Runner<'_>,
        trials: Vec<Trial>,
        planned: bool,
        measure: &(impl Fn(Trial) -> Result<T, Error> + Sync),
    ) -> Result<Vec<(Trial, T)>, Error> {
        let tasks = Vec::from_iter(trials.iter().map(|trial| self.variants[trial.variant].tasks));
        let key = |index: usize| self.key(trials[index]);
        let outcomes = runner.each(&tasks, planned, key, |index| measure(trials[index]))?;
        Ok(trials.into_iter().zip(outcomes).collect())
    }

    fn key(&self, Trial { variant, replication, seed }: Trial) -> Key {
        Key { values: self.grid.values(variant), replication, seed, ..Key::default() }
    }

    /// A shard sees no outcomes, so the plan has the further seeds wherever chance may matter.
    fn planned(&self) -> Result<Vec<Trial>, Error> {
        let at_most = |variant: &Variant| Variant { random: variant.foreseen, ..*variant };
        self.trials(&Vec::from_iter(self.variants.iter().map(at_most)))
    }

    fn trials(&self, variants: &[Variant]) -> Result<Vec<Trial>, Error> {
        let mut budget = Budget::new(self.size_check, self.replications);
        variants.iter().try_for_each(|&variant| budget.add(variant))?;
        let mut trials = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            for replication in 0..variant.runs(self.replications) {
                let seed = seed_of(variant.seed, replication);
                trials.push(Trial { variant: index, replication, seed });
            }
        }
        Ok(trials)
    }
}

/// Outcomes in the order of their seeds, so that those of two variants pair up.
pub(crate) struct Paired<'a, T> {
    /// Those with which every variant that used chance ran; just one if none did.
    pub(crate) seeds: Vec<u64>,
    /// For each variant an outcome for each seed, or one for all if it used no chance.
    pub(crate) outcomes: Vec<Vec<&'a T>>,
}

impl<'a, T: Outcome> Paired<'a, T> {
    /// Sorts whatever trials there are. A seed that comes twice for a variant counts once.
    pub(crate) fn new(variants: usize, trials: impl Iterator<Item = (Trial, &'a T)>) -> Self {
        let mut by_seed = vec![FxHashMap::default(); variants];
        let (mut seeds, mut seen) = (Vec::new(), FxHashSet::default());
        for (trial, outcome) in trials {
            by_seed[trial.variant].insert(trial.seed, outcome);
            if seen.insert(trial.seed) {
                seeds.push(trial.seed);
            }
        }
        let is_random = |runs: &FxHashMap<u64, &T>| runs.values().any(|run| run.used_chance());
        let random: Vec<_> = by_seed.iter().filter(|runs| is_random(runs)).collect();
        seeds.retain(|seed| random.iter().all(|runs| runs.contains_key(seed)));
        if random.is_empty() {
            seeds.truncate(1);
        }
        let in_order = |runs: &FxHashMap<u64, &'a T>| {
            if is_random(runs) {
                seeds.iter().map(|seed| runs[seed]).collect()
            } else {
                runs.values().copied().take(1).collect()
            }
        };
        Self { outcomes: by_seed.iter().map(in_order).collect(), seeds }
    }
}
