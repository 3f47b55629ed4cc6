//! The runs of a sampled game: users stand in a drawn order, and choose as some counts say.

use std::collections::BTreeMap;

use makespan_game::crowd::{Class, Counts, Situation};
use makespan_model::Setup;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::error::SizeCheck;
use crate::game::trials::RunBuilder;
use crate::game::{GameStudy, orders};
use crate::saved::{CrowdRecord, Key};
use crate::{Error, Runner};

/// Setting up a user takes about as long as stepping through so many tasks.
const STEPS_PER_USER: u64 = 20;

/// Some players with their strategies.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Trial {
    counts: Counts,
    /// The class of one more player, who tries each strategy in a run of its own. Without one,
    /// the users stand in a drawn order and in its reverse.
    deviating: Option<usize>,
    seed: u64,
}

/// Simulates what the solvers ask for, each trial once.
pub(super) struct Runs<'a> {
    study: &'a GameStudy,
    builder: &'a RunBuilder<'a>,
    runner: Runner<'a>,
    /// The first listed player of each class.
    leaders: &'a [usize],
    /// Whether counts alone decide a run, so that neither the order nor the seed matters.
    pub(super) is_fixed: bool,
    /// The steps from which a batch to come is a round, and can be split into shards.
    pub(super) least_round: u128,
    /// For each class, the most steps that one of its players adds to a run.
    steps: Vec<u64>,
    known: FxHashMap<Trial, CrowdRecord>,
    size_check: SizeCheck,
    pub(super) runs: u64,
    pub(super) simulated_tasks: u64,
    spent: u128,
}

impl<'a> Runs<'a> {
    pub(super) fn new(
        study: &'a GameStudy,
        builder: &'a RunBuilder<'a>,
        runner: Runner<'a>,
        leaders: &'a [usize],
    ) -> Self {
        let remedy = "list fewer or coarser `game.strategies`";
        Self {
            study,
            builder,
            runner,
            leaders,
            is_fixed: !builder.random && !builder.order_can_matter(),
            least_round: 0,
            steps: leaders
                .iter()
                .map(|&it| builder.most_steps(it).saturating_add(STEPS_PER_USER))
                .collect(),
            known: FxHashMap::default(),
            size_check: SizeCheck { limits: study.scenario.limits(), study: "game", remedy },
            runs: 0,
            simulated_tasks: 0,
            spent: 0,
        }
    }

    /// About the most tasks that a run of these classes steps through.
    pub(super) fn steps(&self, classes: &[Class]) -> u64 {
        self.steps_of(classes.iter().map(|class| class.players))
    }

    fn steps_of(&self, players: impl Iterator<Item = u32>) -> u64 {
        let steps =
            players.zip(&self.steps).map(|(players, each)| each.saturating_mul(players.into()));
        steps.fold(self.builder.background_steps(), u64::saturating_add).max(1)
    }

    /// For each situation, the cost of each of the player's strategies.
    pub(super) fn deviations(&mut self, situations: &[Situation]) -> Result<Vec<Vec<f64>>, Error> {
        let trial = |it: &Situation| self.trial(&it.others, Some(it.class), it.seed);
        let records = self.play(&Vec::from_iter(situations.iter().map(trial)))?;
        Ok(records.map(|record| record.figures.concat()).collect())
    }

    /// For each profile with its seed and for each class, the mean payoff and other metrics.
    pub(super) fn outcomes(
        &mut self,
        profiles: &[(Counts, u64)],
    ) -> Result<Vec<Vec<Vec<f64>>>, Error> {
        let trials =
            Vec::from_iter(profiles.iter().map(|(counts, seed)| self.trial(counts, None, *seed)));
        Ok(self.play(&trials)?.map(|record| record.figures.clone()).collect())
    }

    fn trial(&self, counts: &Counts, deviating: Option<usize>, seed: u64) -> Trial {
        let seed = if self.is_fixed { self.study.scenario.setup().seed } else { seed };
        Trial { counts: counts.clone(), deviating, seed }
    }

    fn play(
        &mut self,
        trials: &[Trial],
    ) -> Result<impl Iterator<Item = &CrowdRecord> + use<'_>, Error> {
        let mut seen = FxHashSet::default();
        let new = Vec::from_iter(
            trials.iter().filter(|it| !self.known.contains_key(it) && seen.insert(*it)),
        );
        let orders = if self.is_fixed { 1 } else { 2 };
        let runs = |trial: &Trial| {
            trial.deviating.map_or(orders, |class| trial.counts[class].len() as u64)
        };
        let steps = |trial: &Trial| self.steps_of(trial.counts.iter().map(|own| own.iter().sum()));
        new.iter().try_for_each(|trial| self.size_check.run(steps(trial)))?;
        let tasks =
            Vec::from_iter(new.iter().map(|trial| steps(trial).saturating_mul(runs(trial))));
        let total: u128 = tasks.iter().copied().map(u128::from).sum();
        self.spent += total;
        self.size_check.tasks(self.spent)?;
        let key = |index: usize| self.key(new[index]);
        let records = self
            .runner
            .each(&tasks, total >= self.least_round, key, |index| self.measure(new[index]))?;
        for (trial, record) in new.into_iter().zip(records) {
            self.runs += runs(trial);
            self.simulated_tasks = self.simulated_tasks.saturating_add(record.tasks);
            self.known.insert(trial.clone(), record);
        }
        Ok(Vec::from_iter(trials.iter().map(|trial| &self.known[trial])).into_iter())
    }

    fn key(&self, Trial { counts, deviating, seed }: &Trial) -> Key {
        let class = |(class, (&leader, counts)): (usize, (&usize, &Vec<u32>))| {
            let more = if *deviating == Some(class) { " and one" } else { "" };
            (self.study.name(leader).to_owned(), format!("{counts:?}{more}"))
        };
        let strategies: BTreeMap<_, _> =
            self.leaders.iter().zip(counts).enumerate().map(class).collect();
        Key { values: self.study.values.clone(), strategies, replication: 0, seed: *seed }
    }

    fn measure(&self, trial: &Trial) -> Result<CrowdRecord, Error> {
        let role = |class: usize, strategy: usize| {
            self.builder.first_roles[self.leaders[class]] + strategy
        };
        let mut roles = self.builder.background.clone();
        for (class, counts) in trial.counts.iter().enumerate() {
            for (strategy, &count) in counts.iter().enumerate() {
                roles.extend(std::iter::repeat_n(role(class, strategy), count as usize));
            }
        }
        let mut record = CrowdRecord { figures: Vec::new(), tasks: 0 };
        let Some(class) = trial.deviating else {
            let orders =
                if self.is_fixed { vec![roles] } else { orders::drawn(roles, trial.seed).into() };
            for order in &orders {
                let groups = trial.counts.iter().enumerate().map(|(class, counts)| {
                    let own = role(class, 0)..role(class, counts.len());
                    Vec::from_iter((0..order.len()).filter(|&place| own.contains(&order[place])))
                });
                self.run(order, trial.seed, groups, &mut record)?;
            }
            let reversed = record.figures.split_off(trial.counts.len());
            let pairs = record.figures.iter_mut().flatten().zip(reversed.iter().flatten());
            pairs.for_each(|(figure, other)| *figure = figure.midpoint(*other));
            return Ok(record);
        };
        // The player keeps one place, and so one name and its draws, under every strategy.
        const PLAYER: usize = usize::MAX;
        roles.push(PLAYER);
        let mut order = if self.is_fixed { roles } else { orders::shuffled(roles, trial.seed) };
        let place = order.iter().position(|&role| role == PLAYER).unwrap_or(0);
        for strategy in 0..trial.counts[class].len() {
            order[place] = role(class, strategy);
            // Unless it is drawn, the player could stand in the place of any who choose alike.
            let is_theirs =
                |&at: &usize| at == place || (self.is_fixed && order[at] == order[place]);
            let group = Vec::from_iter((0..order.len()).filter(is_theirs));
            self.run(&order, trial.seed, std::iter::once(group), &mut record)?;
        }
        record.figures.iter_mut().for_each(|figures| figures.truncate(1));
        Ok(record)
    }

    /// Runs users with the roles in `order`, and adds the mean figures of each group of places.
    fn run(
        &self,
        order: &[usize],
        seed: u64,
        groups: impl Iterator<Item = Vec<usize>>,
        record: &mut CrowdRecord,
    ) -> Result<(), Error> {
        let setup: Setup = self.builder.setup(order, &BTreeMap::new(), seed);
        let (payoffs, firsts) = (&self.builder.payoffs, setup.first_users());
        let played = payoffs.play(self.runner, &setup)?;
        record.tasks = record.tasks.saturating_add(setup.task_count());
        for group in groups {
            let mut sums = vec![0.0; 1 + self.study.spec.metrics.len()];
            for &place in &group {
                let totals = played.totals(firsts[place]..firsts[place + 1]);
                let figures = payoffs.figures(&totals, &setup.users[place].name)?;
                sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
            }
            record.figures.push(sums.iter().map(|sum| sum / group.len() as f64).collect());
        }
        Ok(())
    }
}
