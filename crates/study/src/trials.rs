//! The trials of a study: each of its variants with each of its seeds.

use makespan_kernel::Stream;
use makespan_model::Setup;
use makespan_scenario::Scenario;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::SizeCheck;
use crate::shard::foresees_chance;
use crate::{Error, Runner};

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

/// One run of a study, and the key under which it is saved.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct Trial {
    /// The index of a comparison's policy or of a sweep's point.
    pub(crate) variant: usize,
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
    tasks: u64,
    /// Whether chance is known to matter before any run.
    random: bool,
}

impl Variant {
    pub(crate) fn of(setup: &Setup) -> Self {
        let random = makespan_engine::is_random(setup);
        Self { seed: setup.seed, tasks: setup.task_count(), random }
    }

    fn runs(self, replications: u32) -> u32 {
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
        self.size_check.profiles(self.runs, "runs")?;
        self.size_check.tasks(self.tasks)
    }
}

/// The variants of a study, and how often those with chance are run.
#[derive(Debug)]
pub(crate) struct Experiment {
    pub(crate) variants: Vec<Variant>,
    pub(crate) replications: u32,
    pub(crate) size_check: SizeCheck,
}

impl Experiment {
    /// Runs each variant once and, where chance matters, with each further seed. `scenario_of` gives
    /// a variant's scenario, and `measure` does a trial.
    pub(crate) fn run<T: Outcome>(
        &self,
        runner: Runner<'_>,
        scenario_of: impl Fn(usize) -> Result<Scenario, Error> + Sync,
        measure: impl Fn(Trial) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(Trial, T)>, Error> {
        let run_all = |trials: Vec<Trial>| -> Result<Vec<(Trial, T)>, Error> {
            let tasks =
                Vec::from_iter(trials.iter().map(|trial| self.variants[trial.variant].tasks));
            let outcomes =
                runner.each(&tasks, |index| trials[index], |index| measure(trials[index]))?;
            Ok(trials.into_iter().zip(outcomes).collect())
        };

        let mut foreseen = self.variants.clone();
        if runner.is_split() {
            // A shard sees no outcomes, so it must guess which policies use chance.
            foreseen.par_iter_mut().enumerate().try_for_each(|(index, variant)| {
                variant.random =
                    variant.random || foresees_chance(runner, scenario_of(index)?.setup())?;
                Ok::<_, Error>(())
            })?;
        }
        let mut outcomes = run_all(self.trials(&foreseen)?)?;

        let mut found = foreseen.clone();
        for (trial, outcome) in &outcomes {
            found[trial.variant].random |= outcome.used_chance();
        }
        let mut further = self.trials(&found)?;
        further.retain(|trial| {
            let variant = foreseen[trial.variant];
            !variant.random && trial.seed != variant.seed
        });
        if !further.is_empty() {
            outcomes.extend(run_all(further)?);
        }
        Ok(outcomes)
    }

    fn trials(&self, variants: &[Variant]) -> Result<Vec<Trial>, Error> {
        let mut budget = Budget::new(self.size_check, self.replications);
        variants.iter().try_for_each(|&variant| budget.add(variant))?;
        let of_variant = |(index, variant): (usize, &Variant)| {
            let seeds = seeds(variant.seed, variant.runs(self.replications));
            seeds.into_iter().map(move |seed| Trial { variant: index, seed })
        };
        Ok(variants.iter().enumerate().flat_map(of_variant).collect())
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
