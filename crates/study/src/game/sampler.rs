//! Running a game's trials, within the limits.

use makespan_game::{MOST_TABULATED, Profile, Search, SearchError, search};

use super::results::Results;
use super::trials::{Matchup, RunBuilder};
use super::{GameStudy, crowd};
use crate::error::SizeCheck;
use crate::saved::{GameRecord, Key};
use crate::{Error, Plan, Runner, seeds};

/// A search has no known end, so it gets only one part in so many of `limits.study_tasks`.
pub(super) const SEARCH_PARTS: u64 = 100;

/// A game that is too large for a table is sampled if its classes have so many players on average.
const PLAYERS_PER_CLASS: usize = 4;

/// How a game is solved.
pub(super) enum Method {
    /// From all of its table, which these fill.
    Table(Vec<Matchup>),
    /// By best responses.
    Search,
    /// As a crowd.
    Sample,
}

/// One replication of a matchup.
#[derive(Clone, Copy)]
struct GameTrial {
    /// Its index among those that are being played.
    matchup: usize,
    replication: u32,
    seed: u64,
}

pub(super) struct Sampler<'a> {
    study: &'a GameStudy,
    pub(super) builder: RunBuilder<'a>,
    size_check: SizeCheck,
    /// Whether seeds are known to matter. A policy of the user's own may show that only in a run.
    random: bool,
    /// The steps of the matchups that have been played.
    steps: u128,
    pub(super) results: Results,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(study: &'a GameStudy) -> Result<Self, Error> {
        let builder = RunBuilder::new(&study.scenario, &study.spec)?;
        let remedy = "list fewer or coarser `game.strategies`, try --search";
        Ok(Self {
            study,
            size_check: SizeCheck { limits: study.scenario.limits(), study: "game", remedy },
            random: builder.random,
            steps: 0,
            results: Results::new(builder.players.clone()),
            builder,
        })
    }

    /// How the game is to be solved. Past the limits a game of two is refused.
    pub(super) fn method(&self) -> Result<Method, Error> {
        let (players, options) = (&self.builder.players, self.study.options);
        let count = players.shape.players();
        let sampled = || crowd::check(self.study, players).map(|()| Method::Sample);
        if options.search && (options.sample || count > MOST_TABULATED) {
            return Err(Error::Invalid(format!(
                "a game is either searched or sampled, and one of over {MOST_TABULATED} players is \
                 always sampled: leave out --search"
            )));
        } else if options.search {
            return Ok(Method::Search);
        } else if options.sample || count > MOST_TABULATED {
            return sampled();
        }
        match self.matchups_within_limits() {
            Ok(matchups) => Ok(Method::Table(matchups)),
            Err(error) if count <= 2 => Err(error),
            Err(_) if count < PLAYERS_PER_CLASS * players.leaders().count() => Ok(Method::Search),
            Err(_) => Ok(sampled().unwrap_or(Method::Search)),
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
    pub(super) fn search(&mut self, runner: Runner<'_>) -> Result<Search, Error> {
        let remedy = "list fewer or coarser `game.strategies`";
        self.size_check = SizeCheck { study: "search", remedy, ..self.size_check };
        let shape = self.builder.players.shape.clone();
        let one_round: usize = (0..shape.players()).map(|player| shape.strategies(player)).sum();
        self.size_check.profiles(one_round as u128, "profiles")?;
        self.play(runner, &self.builder.lone_matchups())?;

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
            self.play(runner, &matchups)?;
            Ok(profiles.iter().map(|profile| self.results.mean_costs(profile)).collect())
        };
        search(&shape, &starts, budget, oracle).map_err(|error| match error {
            SearchError::Oracle(error) => error,
            SearchError::Game(error) => error.into(),
        })
    }

    /// The trials of `matchups` that can be listed before any is run.
    pub(super) fn plan(&self, matchups: &[Matchup]) -> Result<Plan, Error> {
        let planned =
            |trial: GameTrial| (self.key(matchups, trial), matchups[trial.matchup].steps());
        Ok(self.trials(matchups)?.into_iter().map(planned).collect())
    }

    /// Runs the trials at these places in that plan.
    pub(super) fn play_part(
        &self,
        runner: Runner<'_>,
        matchups: &[Matchup],
        places: &[usize],
    ) -> Result<(), Error> {
        let all = self.trials(matchups)?;
        let trials = Vec::from_iter(places.iter().map(|&place| all[place]));
        self.run(runner, matchups, &trials, true).map(drop)
    }

    /// Plays each matchup as often as it needs, and adds it to the results.
    pub(super) fn play(&mut self, runner: Runner<'_>, matchups: &[Matchup]) -> Result<(), Error> {
        let mut trials = self.trials(matchups)?;
        let mut records = self.run(runner, matchups, &trials, true)?;
        if !self.random && records.iter().any(|record| record.used_chance) {
            self.random = true;
            let mut further = self.trials(matchups)?;
            further.retain(|trial| trial.replication > 0 && !matchups[trial.matchup].sampled);
            records.extend(self.run(runner, matchups, &further, false)?);
            trials.extend(further);
        }
        self.steps = self.tasks_after(matchups);
        let mut by_matchup = vec![Vec::new(); matchups.len()];
        for (trial, record) in trials.iter().zip(&records) {
            by_matchup[trial.matchup].push(record);
        }
        for (matchup, records) in matchups.iter().zip(by_matchup) {
            self.study.add(&mut self.results, &matchup.players, &records)?;
        }
        Ok(())
    }

    /// The replications of each matchup, if they are within the limits.
    fn trials(&self, matchups: &[Matchup]) -> Result<Vec<GameTrial>, Error> {
        let most = matchups.iter().map(|matchup| self.replications(matchup)).max().unwrap_or(1);
        matchups.iter().try_for_each(|matchup| self.size_check.run(matchup.steps_per_run))?;
        self.size_check.profiles(most.into(), "replications")?;
        self.size_check.tasks(self.tasks_after(matchups))?;
        let seeds = seeds(self.study.scenario.setup().seed, most);
        let mut trials = Vec::new();
        for (index, matchup) in matchups.iter().enumerate() {
            for (replication, &seed) in (0..self.replications(matchup)).zip(&seeds) {
                trials.push(GameTrial { matchup: index, replication, seed });
            }
        }
        Ok(trials)
    }

    fn run(
        &self,
        runner: Runner<'_>,
        matchups: &[Matchup],
        trials: &[GameTrial],
        planned: bool,
    ) -> Result<Vec<GameRecord>, Error> {
        let tasks = trials.iter().map(|trial| matchups[trial.matchup].steps());
        let key = |index: usize| self.key(matchups, trials[index]);
        runner.each(&Vec::from_iter(tasks), planned, key, |index| {
            let GameTrial { matchup, seed, .. } = trials[index];
            self.measure(runner, &matchups[matchup], seed)
        })
    }

    fn key(
        &self,
        matchups: &[Matchup],
        GameTrial { matchup, replication, seed }: GameTrial,
    ) -> Key {
        let named = |&(player, strategy): &(usize, usize)| {
            let label = &self.study.spec.players[player].strategies[strategy].label;
            (self.study.name(player).to_owned(), label.clone())
        };
        let strategies = matchups[matchup].players.iter().map(named).collect();
        Key { values: self.study.values.clone(), strategies, replication, seed }
    }

    fn replications(&self, matchup: &Matchup) -> u32 {
        if self.random || matchup.sampled { self.builder.replications } else { 1 }
    }

    /// How many tasks will have been stepped through once `matchups` are played too.
    pub(super) fn tasks_after(&self, matchups: &[Matchup]) -> u128 {
        let tasks = |matchup: &Matchup| {
            u128::from(matchup.steps()) * u128::from(self.replications(matchup))
        };
        matchups.iter().map(tasks).fold(self.steps, u128::saturating_add)
    }

    /// One trial: the mean over the orders of a matchup.
    fn measure(
        &self,
        runner: Runner<'_>,
        matchup: &Matchup,
        seed: u64,
    ) -> Result<GameRecord, Error> {
        let (metrics, payoffs) = (&self.study.spec.metrics, &self.builder.payoffs);
        let names = matchup.players.iter().map(|&(player, _)| self.study.name(player));
        let mut sums = vec![vec![0.0; 1 + metrics.len()]; matchup.players.len()];
        let (mut unfinished, mut tasks, mut used_chance) = (0, 0_u64, false);
        for (setup, entries) in self.builder.runs(matchup, seed) {
            let played = payoffs.play(runner, &setup)?;
            let firsts = setup.first_users();
            tasks = tasks.saturating_add(setup.task_count());
            for ((sums, entry), &(player, _)) in sums.iter_mut().zip(entries).zip(&matchup.players)
            {
                let player = &self.study.spec.players[player];
                let figures =
                    payoffs.figures(&played.totals(player.users(&firsts, entry)), &player.name)?;
                sums.iter_mut().zip(figures).for_each(|(sum, figure)| *sum += figure);
            }
            unfinished = unfinished.max(played.summary.all.unfinished());
            used_chance |= played.summary.used_chance;
        }
        let means = |figure: usize| {
            let means = sums.iter().map(|sums| sums[figure] / matchup.orders as f64);
            names.clone().map(str::to_owned).zip(means).collect()
        };
        let metrics = metrics.iter().zip(1..);
        Ok(GameRecord {
            costs: means(0),
            metrics: metrics.map(|(metric, at)| (metric.name().to_owned(), means(at))).collect(),
            unfinished,
            tasks,
            sampled_orders: matchup.sampled,
            used_chance,
        })
    }
}
