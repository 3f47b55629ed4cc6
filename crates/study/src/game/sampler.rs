//! Running a game's trials, within the limits.

use makespan_game::{Profile, Search, SearchError, search};
use makespan_model::{Setup, Totals};
use makespan_scenario::{GameSpec, Payoff};

use super::results::{Results, Sample};
use super::trials::{Matchup, RunBuilder};
use crate::error::SizeCheck;
use crate::{Error, Runner, seeds};

/// A search has no known end, so it gets only one part in so many of `limits.study_tasks`.
const SEARCH_PARTS: u64 = 100;

pub(super) struct Sampler<'a> {
    runner: Runner<'a>,
    setup: &'a Setup,
    payoff: Payoff,
    builder: RunBuilder<'a>,
    size_check: SizeCheck,
    /// Whether seeds are known to matter. A policy of the user's own may show that only in a run.
    random: bool,
    pub(super) results: Results,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(
        runner: Runner<'a>,
        setup: &'a Setup,
        spec: &'a GameSpec,
        size_check: SizeCheck,
    ) -> Result<Self, Error> {
        if makespan_broker::policy_info(runner.policy(setup)?).uses_plan {
            let why = "a plan places fixed tasks, so it leaves the players nothing to choose";
            return Err(Error::Invalid(format!("{why}: use another `scheduler.policy`")));
        }
        let builder = RunBuilder::new(runner, setup, spec)?;
        let results = Results::new(builder.players.clone());
        Ok(Self {
            runner,
            setup,
            payoff: spec.payoff,
            random: builder.random,
            builder,
            size_check,
            results,
        })
    }

    /// All that a full table needs. Past the limits a game of two is refused, and one of more gets
    /// `None`, to be searched.
    pub(super) fn table_matchups(&self) -> Result<Option<Vec<Matchup>>, Error> {
        match self.matchups_within_limits() {
            Err(_) if self.builder.players.shape.players() > 2 => Ok(None),
            matchups => matchups.map(Some),
        }
    }

    fn matchups_within_limits(&self) -> Result<Vec<Matchup>, Error> {
        let shape = &self.builder.players.shape;
        self.size_check.profiles(shape.profile_count(), "profiles")?;
        let mut matchups = self.builder.lone_matchups();
        // A single player's lone matchups are the table.
        if shape.players() > 1 {
            matchups.extend(shape.profiles().map(|profile| self.builder.matchup(&profile)));
        }
        self.size_check.tasks(self.tasks_after(&matchups))?;
        Ok(matchups)
    }

    /// Plays each player alone, and then the profiles that a search asks for.
    pub(super) fn search(&mut self) -> Result<Search, Error> {
        let remedy = "list fewer or coarser `game.strategies`";
        self.size_check = SizeCheck { study: "search", remedy, ..self.size_check };
        let shape = self.builder.players.shape.clone();
        let one_round: usize = (0..shape.players()).map(|player| shape.strategies(player)).sum();
        self.size_check.profiles(one_round as u128, "profiles")?;
        self.play(&self.builder.lone_matchups())?;

        let limits = self.size_check.limits;
        let budget = usize::try_from(limits.profiles).unwrap_or(usize::MAX);
        let (starts, mut asked) = (self.results.search_starts()?, 0);
        let oracle = |profiles: &[Profile]| {
            let matchups = Vec::from_iter(profiles.iter().map(|it| self.builder.matchup(it)));
            // One round of best responses may use the whole limit, or there would be no answer.
            let is_first_round = asked + profiles.len() <= one_round;
            let share = u128::from(limits.study_tasks / SEARCH_PARTS);
            if !is_first_round && self.tasks_after(&matchups) > share {
                return Ok(None);
            }
            asked += profiles.len();
            self.play(&matchups)?;
            Ok(profiles.iter().map(|profile| self.results.mean_costs(profile)).collect())
        };
        search(&shape, &starts, budget, oracle).map_err(|error| match error {
            SearchError::Oracle(error) => error,
            SearchError::Game(error) => error.into(),
        })
    }

    /// Plays each matchup as often as it needs, and adds it to the results.
    pub(super) fn play(&mut self, matchups: &[Matchup]) -> Result<(), Error> {
        let mut samples = vec![Vec::new(); matchups.len()];
        let mut tasks = self.run_missing(matchups, &mut samples)?;
        if !self.random && samples.iter().flatten().any(|sample| sample.used_chance) {
            self.random = true;
            tasks += self.run_missing(matchups, &mut samples)?;
        }
        self.results.simulated_tasks += tasks;
        for (matchup, samples) in matchups.iter().zip(samples) {
            self.results.sampled_orders |= matchup.sampled;
            self.results.add(&matchup.players, samples);
        }
        Ok(())
    }

    /// Runs the trials that `samples` lacks, and tells how many tasks they had.
    fn run_missing(&self, matchups: &[Matchup], samples: &mut [Vec<Sample>]) -> Result<u64, Error> {
        let most = matchups.iter().map(|matchup| self.replications(matchup)).max().unwrap_or(1);
        self.size_check.profiles(most.into(), "replications")?;
        self.size_check.tasks(self.tasks_after(matchups))?;
        let seeds = seeds(self.setup.seed, most);
        let (mut trials, mut tasks) = (Vec::new(), Vec::new());
        for (index, matchup) in matchups.iter().enumerate() {
            let missing = samples[index].len()..self.replications(matchup) as usize;
            trials.extend(missing.map(|replication| (index, seeds[replication])));
            tasks.resize(trials.len(), self.builder.tasks(matchup));
        }
        let key = |trial: usize| {
            let (index, seed) = trials[trial];
            (&self.setup.scheduler.policy, &matchups[index], seed)
        };
        let done = self.runner.each(&tasks, key, |trial| {
            let (index, seed) = trials[trial];
            self.sample(&matchups[index], seed)
        })?;
        for (&(index, _), sample) in trials.iter().zip(done) {
            samples[index].push(sample);
        }
        Ok(tasks.iter().sum())
    }

    fn replications(&self, matchup: &Matchup) -> u32 {
        if self.random || matchup.sampled { self.builder.replications } else { 1 }
    }

    /// How many tasks will have been simulated once `matchups` are played too.
    pub(super) fn tasks_after(&self, matchups: &[Matchup]) -> u128 {
        let tasks = |matchup: &Matchup| {
            u128::from(self.builder.tasks(matchup)) * u128::from(self.replications(matchup))
        };
        matchups.iter().map(tasks).fold(self.results.simulated_tasks.into(), u128::saturating_add)
    }

    /// One trial: the mean over the orders of a matchup.
    fn sample(&self, matchup: &Matchup, seed: u64) -> Result<Sample, Error> {
        let costs = vec![0.0; matchup.players.len()];
        let mut sample = Sample { costs, unfinished: 0, used_chance: false };
        for (setup, entries) in self.builder.runs(matchup, seed) {
            let summary = self.runner.run(&setup, None)?;
            let firsts = setup.first_users();
            for (cost, entry) in sample.costs.iter_mut().zip(entries) {
                let totals = summary.totals_of(firsts[entry]..firsts[entry + 1]);
                *cost += payoff(self.payoff, &totals, &setup.users[entry].name)?;
            }
            sample.unfinished = sample.unfinished.max(summary.all.unfinished());
            sample.used_chance |= summary.used_chance;
        }
        sample.costs.iter_mut().for_each(|cost| *cost /= matchup.orders as f64);
        Ok(sample)
    }
}

fn payoff(payoff: Payoff, totals: &Totals<'_>, user: &str) -> Result<f64, Error> {
    if totals.tally.unfinished() > 0 {
        return Ok(f64::INFINITY);
    }
    let metric = payoff.metric();
    metric.of(totals).ok_or_else(|| {
        let need = metric
            .needs
            .map_or("a task".to_owned(), |key| format!("hosts with a `{}`", key.name()));
        Error::Invalid(format!("`{user}` has no payoff `{}`: it needs {need}", payoff.name()))
    })
}
