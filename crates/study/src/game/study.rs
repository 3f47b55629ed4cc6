//! A game as a study: its plan, and the way from its records to its results.

use std::collections::BTreeMap;

use makespan_scenario::{GameSpec, Scenario};

use super::players::Players;
use super::results::{Results, Sample};
use super::sampler::{Method, Sampler};
use super::trials::Matchup;
use super::{Game, GameOptions, Solved, crowd};
use crate::saved::{GameRecord, Key, Values};
use crate::{Error, Plan, Records, Runner, Study, seeds};

/// The game of a scenario, checked and ready to run.
#[derive(Debug)]
pub struct GameStudy {
    pub(super) scenario: Scenario,
    pub(super) spec: GameSpec,
    pub(super) options: GameOptions,
    /// What tells its trials from those of other games in the same study.
    pub(super) values: Values,
}

impl GameStudy {
    /// The game that the users of `scenario` play.
    pub fn new(scenario: &Scenario, options: GameOptions) -> Result<Self, Error> {
        let spec = scenario.game()?;
        refuse_plan(scenario)?;
        Ok(Self { scenario: scenario.clone(), spec, options, values: Values::new() })
    }

    /// As one of several games, for which a study has set these `values`.
    pub(crate) fn saved_under(self, values: Values) -> Self {
        Self { values, ..self }
    }

    /// How many tasks it takes to fill its table; 0 if it will be searched or sampled.
    pub(crate) fn table_tasks(&self) -> Result<u128, Error> {
        let sampler = Sampler::new(self)?;
        Ok(match sampler.method()? {
            Method::Table(matchups) => sampler.tasks_after(&matchups),
            Method::Search | Method::Sample => 0,
        })
    }

    /// The same game without the strategies of more than `most` tasks. Each player keeps their least.
    pub(crate) fn without_strategies_over(mut self, most: u64) -> Self {
        for player in &mut self.spec.players {
            let least = player.strategies.iter().map(|it| it.workload.task_count()).min();
            player.strategies.retain(|it| Some(it.workload.task_count()) <= least.max(Some(most)));
        }
        self
    }

    /// The name of a listed player.
    pub(super) fn name(&self, player: usize) -> &str {
        &self.spec.players[player].name
    }

    /// Adds the replications of one matchup, whose listed players come with their strategies.
    pub(super) fn add(
        &self,
        results: &mut Results,
        chosen: &[(usize, usize)],
        records: &[&GameRecord],
    ) -> Result<(), Error> {
        let mut samples = Vec::new();
        let of_players = |values: &BTreeMap<String, f64>| -> Option<Vec<f64>> {
            chosen.iter().map(|&(player, _)| values.get(self.name(player)).copied()).collect()
        };
        for record in records {
            let metrics = self.spec.metrics.iter();
            let metrics = metrics.map(|metric| of_players(record.metrics.get(metric.name())?));
            samples.push(Sample {
                costs: of_players(&record.costs).ok_or(Error::MissingRuns)?,
                metrics: metrics.collect::<Option<_>>().ok_or(Error::MissingRuns)?,
                unfinished: record.unfinished,
                used_chance: record.used_chance,
            });
            results.simulated_tasks = results.simulated_tasks.saturating_add(record.tasks);
            results.sampled_orders |= record.sampled_orders;
        }
        results.add(chosen, samples);
        Ok(())
    }

    /// The listed players that `key` names, each with their strategy.
    fn chosen(&self, key: &Key) -> Option<Vec<(usize, usize)>> {
        let mut chosen = Vec::new();
        for (index, player) in self.spec.players.iter().enumerate() {
            if let Some(label) = key.strategies.get(self.name(index)) {
                let mut strategies = player.strategies.iter();
                chosen.push((index, strategies.position(|strategy| strategy.label == *label)?));
            }
        }
        (chosen.len() == key.strategies.len()).then_some(chosen)
    }
}

fn planned(sampler: &Sampler<'_>) -> Result<Vec<Matchup>, Error> {
    match sampler.method()? {
        Method::Table(matchups) => Ok(matchups),
        Method::Search | Method::Sample => Err(Error::InRounds),
    }
}

pub(crate) fn refuse_plan(scenario: &Scenario) -> Result<(), Error> {
    if scenario.policy().is_some_and(|policy| policy.uses_plan) {
        let why = "a plan places fixed tasks, so it leaves the players nothing to choose";
        return Err(Error::Invalid(format!("{why}: use another `scheduler.policy`")));
    }
    Ok(())
}

impl Study for GameStudy {
    type Output = Game;

    fn plan(&self) -> Result<Plan, Error> {
        let sampler = Sampler::new(self)?;
        sampler.plan(&planned(&sampler)?)
    }

    fn run_part(&self, runner: Runner<'_>, places: &[usize]) -> Result<(), Error> {
        let sampler = Sampler::new(self)?;
        sampler.play_part(runner, &planned(&sampler)?, places)
    }

    fn run(&self, runner: Runner<'_>) -> Result<Game, Error> {
        let _span = tracing::info_span!("game").entered();
        let mut sampler = Sampler::new(self)?;
        let solved = match sampler.method()? {
            Method::Table(matchups) => {
                sampler.play(runner, &matchups)?;
                Solved::Table
            }
            Method::Search => Solved::Search(sampler.search(runner)?),
            Method::Sample => {
                sampler.play(runner, &sampler.builder.lone_matchups())?;
                let (crowd, tasks) = crowd::solve(self, &sampler.builder, runner)?;
                sampler.results.simulated_tasks =
                    sampler.results.simulated_tasks.saturating_add(tasks);
                Solved::Crowd(Box::new(crowd))
            }
        };
        let seeds = seeds(self.scenario.setup().seed, sampler.results.replications() as u32);
        Game::of_results(self, sampler.results, seeds, solved)
    }

    fn of_records(&self, records: &Records) -> Result<Game, Error> {
        let mut results = Results::new(Players::new(self.scenario.setup(), &self.spec)?);
        let trials: Vec<(&Key, GameRecord)> = records.with(&self.values)?;
        let mut seeds = Vec::new();
        for replications in trials.chunk_by(|(a, _), (b, _)| a.strategies == b.strategies) {
            let chosen = self.chosen(replications[0].0).ok_or(Error::MissingRuns)?;
            let own = Vec::from_iter(replications.iter().map(|(_, record)| record));
            self.add(&mut results, &chosen, &own)?;
            if replications.len() > seeds.len() {
                seeds = replications.iter().map(|(key, _)| key.seed).collect();
            }
        }
        let mut game = Game::of_results(self, results, seeds, Solved::Table)?;
        records.qualify(&mut game.caveats);
        Ok(game)
    }
}
