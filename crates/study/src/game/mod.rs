//! The users' game: simulated, solved, and set beside the paper's theory.
//!
//! `trials` lists the runs and `sampler` does them. `study` turns their records into `results`, of
//! which the game is a pure function. A game of many players is left to `crowd`.

mod analysis;
mod caveats;
mod chains;
mod claims;
mod crowd;
mod json;
mod metrics;
mod orders;
mod payoffs;
mod players;
mod results;
mod sampler;
mod study;
#[cfg(test)]
mod tests;
mod theory;
mod trials;
mod uncertainty;

use std::sync::OnceLock;

use makespan_game::{Profile, Search, Shape, TOLERANCE, Table};
use makespan_model::{Param, Setup, User, Workload};
use makespan_scenario::{GameSpec, Payoff, Player, Scenario, Strategy};
use makespan_stats::Interval;

use crate::{Bounds, Caveat, Error, Runner, Study, bounds_of};
pub use analysis::Analysis;
pub use claims::{CLAIMS, Claim};
pub use crowd::{CROWD_TOLERANCE, Crowd, CrowdSolution, Learnt};
pub(crate) use json::{AnalysisJson, PayoffJson};
pub use metrics::GameMetric;
pub(crate) use payoffs::Payoffs;
use results::{Results, mean_costs};
pub use study::GameStudy;
pub(crate) use study::refuse_plan;
pub use theory::{Theoretical, TimeSource};

/// With more profiles than this, a surface lists only one order of identical players.
const LISTED_IN_FULL: u128 = 100_000;

/// How to study a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameOptions {
    /// Whether to search by best response even if the table could be filled.
    pub search: bool,
    /// Whether to sample it as a crowd even if it has few players.
    pub sample: bool,
    /// Whether a crowd is also solved with fewer players, and followed as it learns.
    pub trends: bool,
    /// Whether theory takes simulated lone times even where the discrete bound exists.
    pub simulated_times: bool,
}

/// What there is to a game beside its [`Results`].
enum Solved {
    /// Nothing: they fill the table.
    Table,
    Search(Search),
    Crowd(Box<Crowd>),
}

/// A strategy.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its value, in base units.
    pub value: Param,
    /// If it is a table, each key that it sets, with its value in base units.
    pub settings: Option<Vec<(String, Param)>>,
    /// Its value as written.
    pub label: String,
}

impl Choice {
    /// "block 240" if the key `vary` takes it, or else the table that it is.
    pub fn described(&self, vary: &str) -> String {
        if self.settings.is_some() { self.label.clone() } else { format!("{vary} {}", self.label) }
    }
}

impl From<&Strategy> for Choice {
    fn from(Strategy { value, settings, label, .. }: &Strategy) -> Self {
        Self { value: value.clone(), settings: settings.clone(), label: label.clone() }
    }
}

/// One profile of a surface.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The strategy of each player.
    pub profile: Profile,
    /// The cost to each player; infinite if work of theirs is unfinished.
    pub costs: Vec<f64>,
    /// The 95% interval of each finite cost; empty unless the game has replications.
    pub intervals: Vec<Option<Interval>>,
    /// The most tasks that one of its runs left unfinished.
    pub unfinished: u64,
}

/// How a player fares when the other players stay away.
#[derive(Clone, Debug)]
pub struct Lone {
    /// The cost of each strategy.
    pub costs: Vec<f64>,
    /// The strategy of least cost.
    pub best: usize,
    /// The bounds of each strategy, if they bound that cost.
    pub bounds: Vec<Option<Bounds>>,
}

/// A solved game.
#[derive(Clone, Debug)]
pub struct Game {
    /// The scenario, unless the game was built from measured times.
    pub scenario: Option<Scenario>,
    /// The players' names.
    pub players: Vec<String>,
    /// The workload key that they choose.
    pub vary: String,
    /// What they want small.
    pub payoff: Payoff,
    /// Each player's strategies.
    pub strategies: Vec<Vec<Choice>>,
    /// For each player, the first one who is identical to them.
    pub twins: Vec<usize>,
    /// How each player fares alone.
    pub lone: Vec<Lone>,
    /// All costs, unless the game was searched or sampled.
    pub table: Option<Table>,
    /// The equilibria, and what they cost.
    pub analysis: Analysis,
    /// What they cost in each metric that the payoff weighs, or that `game.metrics` lists.
    pub metrics: Vec<GameMetric>,
    /// What sampling showed, if the game was sampled.
    pub crowd: Option<Crowd>,
    /// The paper's theory, where it applies.
    pub theory: Option<Theoretical>,
    /// How many seeds each cost is the mean of.
    pub replications: u32,
    /// Those seeds.
    pub seeds: Vec<u64>,
    /// Whether another seed could give other costs.
    pub random: bool,
    /// Whether some costs are means over drawn orders of the users, and not over all.
    pub sampled_orders: bool,
    /// How many tasks were simulated.
    pub simulated_tasks: u64,
    /// The players and their numbers of strategies.
    pub shape: Shape,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
    results: Option<Results>,
    surface: OnceLock<Vec<Cell>>,
}

impl Game {
    /// Simulates and solves the game of a scenario.
    pub fn play(
        runner: Runner<'_>,
        scenario: &Scenario,
        options: GameOptions,
    ) -> Result<Self, Error> {
        GameStudy::new(scenario, options)?.run(runner)
    }

    /// The game that `results` describe.
    fn of_results(
        study: &GameStudy,
        results: Results,
        seeds: Vec<u64>,
        solved: Solved,
    ) -> Result<Self, Error> {
        let (setup, spec) = (study.scenario.setup(), &study.spec);
        let players = &results.players;
        let mut lone: Vec<Lone> = Vec::new();
        for (player, &twin) in players.twins.iter().enumerate() {
            lone.push(match lone.get(twin) {
                Some(known) => known.clone(),
                None => Lone::new(setup, spec, &spec.players[player], results.lone_costs(player)?),
            });
        }
        let (table, crowd, analysis) = match solved {
            Solved::Table => {
                let table = results.table(mean_costs)?;
                let analysis = Analysis::of_table(&table, &results.lone_best()?)?;
                (Some(players.listed_table(&table)?), None, analysis.listed(players))
            }
            Solved::Search(search) => (None, None, Analysis::of_search(search)?.listed(players)),
            Solved::Crowd(crowd) => {
                let analysis = crowd.analysis(players);
                (None, Some(*crowd), analysis)
            }
        };
        if analysis.optimum.costs.iter().any(|cost| cost.is_infinite()) {
            return Err(Error::Invalid(format!(
                "under {}, every profile leaves some player's work unfinished, so none is better \
                 than another: `makespan run` says what becomes of it; if tasks are killed at \
                 their estimates, set their `overrun` to \"resubmit\" or \"continue\"",
                setup.scheduler.policy
            )));
        }
        let theory = match &table {
            Some(table) if is_the_papers(study, &players.twins) => {
                let theory = theory(&lone[0], table, study.options)?;
                Some(Theoretical { analysis: theory.analysis.listed(players), ..theory })
            }
            _ => None,
        };
        let metric = |(index, &metric)| match &crowd {
            Some(crowd) => crowd.metric(players, index, metric),
            None => results.metric(index, metric, &analysis),
        };
        let metrics = spec.metrics.iter().enumerate().map(metric).collect();
        let seeds = crowd.as_ref().map_or(seeds, |crowd| crowd.seeds().to_vec());
        Ok(Self {
            scenario: Some(study.scenario.clone()),
            players: spec.players.iter().map(|player| player.name.clone()).collect(),
            vary: spec.vary.clone(),
            payoff: spec.payoff,
            strategies: spec
                .players
                .iter()
                .map(|player| player.strategies.iter().map(Choice::from).collect())
                .collect(),
            metrics,
            lone,
            table,
            analysis,
            theory,
            replications: seeds.len() as u32,
            seeds,
            random: results.is_random() || crowd.is_some(),
            crowd,
            sampled_orders: results.sampled_orders,
            simulated_tasks: results.simulated_tasks,
            shape: players.listed_shape.clone(),
            twins: players.twins.clone(),
            results: Some(results),
            surface: OnceLock::new(),
            caveats: Vec::from_iter(caveats::of_members(spec)),
        }
        .with_caveats())
    }

    /// The theoretical game of two users from measured times: pairs of block and seconds,
    /// ascending.
    pub fn from_times(times: &[(u64, f64)]) -> Result<Self, Error> {
        let costs: Vec<f64> = times.iter().map(|&(_, seconds)| seconds).collect();
        let theory = Theoretical::new(TimeSource::Measured, costs.clone(), None)?;
        let choice = |&(block, _): &(u64, f64)| Choice {
            value: Param::Number(block as f64),
            settings: None,
            label: block.to_string(),
        };
        Ok(Self {
            scenario: None,
            players: vec!["user-0".to_owned(), "user-1".to_owned()],
            vary: "block".to_owned(),
            payoff: Payoff::FINISH,
            strategies: vec![times.iter().map(choice).collect(); 2],
            twins: vec![0, 0],
            metrics: Vec::new(),
            crowd: None,
            lone: vec![Lone { best: least(&costs), costs, bounds: Vec::new() }; 2],
            table: Some(theory.table.clone()),
            analysis: theory.analysis.clone(),
            shape: theory.table.shape().clone(),
            theory: Some(theory),
            replications: 1,
            seeds: Vec::new(),
            random: false,
            sampled_orders: false,
            simulated_tasks: 0,
            results: None,
            surface: OnceLock::new(),
            caveats: Vec::new(),
        }
        .with_caveats())
    }

    /// Whether its surface lists every profile.
    pub fn lists_every_profile(&self) -> bool {
        self.table.is_some()
            && (self.players.len() <= 2 || self.shape.full_profile_count() <= LISTED_IN_FULL)
    }

    /// Every profile if that is feasible, and else those that were played.
    pub fn surface(&self) -> &[Cell] {
        self.surface.get_or_init(|| self.cells())
    }

    fn cells(&self) -> Vec<Cell> {
        let Some(results) = &self.results else {
            let cell = |profile: Profile| {
                let costs = self.table.as_ref()?.costs(&profile).ok()?;
                Some(Cell { profile, costs, intervals: Vec::new(), unfinished: 0 })
            };
            return self.shape.full_profiles().filter_map(cell).collect();
        };
        if self.lists_every_profile() {
            results.cells(self.shape.full_profiles())
        } else {
            results.cells(results.profiles.keys().map(|named| results.players.to_listed(named)))
        }
    }
}

impl Lone {
    fn new(setup: &Setup, spec: &GameSpec, player: &Player, costs: Vec<f64>) -> Self {
        let bounds = |strategy: &Strategy| {
            let workload = strategy.workload.clone();
            let user = User { workload, ..setup.users[player.user].clone() };
            bounds_of(&Setup { users: vec![user], ..setup.clone() })
                .filter(|_| spec.payoff == Payoff::FINISH && player.member.is_none())
        };
        Self { best: least(&costs), costs, bounds: player.strategies.iter().map(bounds).collect() }
    }
}

/// Whether two identical users, and nobody else, choose their blocks under a policy that
/// serves the smallest first.
fn is_the_papers(GameStudy { scenario, spec, .. }: &GameStudy, twins: &[usize]) -> bool {
    let setup = scenario.setup();
    (twins, setup.users.len(), spec.payoff) == (&[0, 0], 2, Payoff::FINISH)
        && spec.vary == "block"
        && scenario.policy().is_some_and(|policy| policy.serves_smallest_first)
        && matches!(setup.users[0].workload, Workload::Matmul(_))
}

fn theory(lone: &Lone, table: &Table, options: GameOptions) -> Result<Theoretical, Error> {
    let discrete: Option<Vec<f64>> =
        lone.bounds.iter().map(|bounds| bounds.as_ref()?.discrete()).collect();
    match discrete.filter(|_| !options.simulated_times) {
        Some(times) => Theoretical::new(TimeSource::Discrete, times, Some(table)),
        None => Theoretical::new(TimeSource::Simulated, lone.costs.clone(), Some(table)),
    }
}

/// The index of the first value that ties with the least.
fn least(values: &[f64]) -> usize {
    let least = values.iter().copied().fold(f64::INFINITY, f64::min);
    values.iter().position(|&value| value <= least + TOLERANCE * least.abs()).unwrap_or(0)
}
