//! The users' game: simulated, solved, and set beside the paper's theory.

mod analysis;
mod arena;
mod contest;
mod theory;
mod uncertainty;

use std::collections::BTreeMap;

use makespan_game::{Profile, SearchError, Shape, Table, search};
use makespan_model::{Param, Setup, User, Workload};
use makespan_scenario::{GameSpec, Payoff, Scenario, Strategy};

use crate::error::Guard;
use crate::{Bounds, Error, Lab, bounds_of};
pub use analysis::Analysis;
use arena::{Arena, Sample};
pub use theory::{Theoretical, TimeSource};

/// With more profiles than this, a surface lists only one order of identical players.
const LISTED_IN_FULL: u128 = 100_000;

/// A search has no known end, so it gets only this share of `limits.study_tasks`.
const SEARCH_SHARE: f64 = 0.01;

/// How to study a game.
#[derive(Clone, Copy, Debug, Default)]
pub struct GameOptions {
    /// Whether to search by best response even if the table could be filled.
    pub search: bool,
    /// Whether theory takes simulated lone times even where the discrete bound exists.
    pub simulated_times: bool,
}

/// A strategy.
#[derive(Clone, Debug)]
pub struct Choice {
    /// Its value, in base units.
    pub value: Param,
    /// Its value as written.
    pub label: String,
}

/// One profile of a surface.
#[derive(Clone, Debug)]
pub struct Cell {
    /// The strategy of each player.
    pub profile: Profile,
    /// The cost to each player; infinite if work of theirs is unfinished.
    pub costs: Vec<f64>,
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
    /// All costs, unless the game was searched.
    pub table: Option<Table>,
    /// The equilibria, and what they cost.
    pub analysis: Analysis,
    /// The paper's theory, where it applies.
    pub theory: Option<Theoretical>,
    /// How many seeds each cost is the mean of.
    pub replications: u32,
    /// How many tasks were simulated.
    pub simulated_tasks: u64,
    /// The players and their numbers of strategies.
    pub shape: Shape,
    samples: BTreeMap<Profile, Vec<Sample>>,
}

impl Game {
    /// Simulates and solves the game of a scenario.
    pub fn play(lab: Lab<'_>, scenario: &Scenario, options: GameOptions) -> Result<Self, Error> {
        let (setup, spec) = (scenario.setup(), scenario.game()?);
        let way_out = "list fewer or coarser `game.strategies`, try --search";
        let guard = Guard { limits: scenario.limits(), study: "game", way_out };
        let mut arena = Arena::new(lab, setup, &spec, guard)?;
        let budget = search_budget(&arena, guard, options)?;
        if lab.is_split() {
            let refusal = "a game that is searched (with --search, or as its table is past the \
                limits) cannot be split, since each step depends on the last: \
                run it without --shard or --slurm";
            return budget.map_or_else(
                || arena.play_part().and(Err(Error::Split)),
                |_| Err(Error::Senseless(refusal.to_owned())),
            );
        }

        let mut lone: Vec<Lone> = Vec::new();
        for (player, twin) in arena.twins.clone().into_iter().enumerate() {
            let known = lone.get(twin).cloned();
            lone.push(known.map_or_else(|| play_alone(&mut arena, setup, player), Ok)?);
        }
        let start: Profile = lone.iter().map(|lone| lone.best).collect();
        let shape = arena.shape.clone();
        let (table, analysis) = if let Some(budget) = budget {
            (None, explore(&mut arena, start, budget)?)
        } else {
            let table =
                Table::new(shape.clone(), arena.play(&shape.profiles().collect::<Vec<_>>())?)?;
            let analysis = Analysis::of_table(&table, &start)?;
            (Some(table), analysis)
        };
        if analysis.optimum.costs.iter().any(|cost| cost.is_infinite()) {
            return Err(Error::Senseless(format!(
                "under {}, every profile leaves some player's work unfinished, so none is better \
                 than another: `makespan run` says what becomes of it; if tasks are killed at \
                 their estimates, set their `overrun` to \"resubmit\" or \"continue\"",
                setup.scheduler.policy
            )));
        }
        let theory = match &table {
            Some(table) if is_the_papers(setup, &spec, &arena.twins) => {
                Some(theory(&lone[0], table, options)?)
            }
            _ => None,
        };
        let choice = |strategy: &Strategy| Choice {
            value: strategy.value.clone(),
            label: strategy.label.clone(),
        };
        Ok(Self {
            players: spec
                .players
                .iter()
                .map(|player| setup.users[player.user].name.clone())
                .collect(),
            vary: spec.vary.clone(),
            payoff: spec.payoff,
            strategies: spec
                .players
                .iter()
                .map(|player| player.strategies.iter().map(choice).collect())
                .collect(),
            lone,
            table,
            analysis,
            theory,
            replications: arena.replications(),
            simulated_tasks: arena.simulated_tasks,
            shape,
            twins: arena.twins,
            samples: arena.samples,
        })
    }

    /// The theoretical game of two users from measured times: pairs of block and seconds,
    /// ascending.
    pub fn from_times(times: &[(u64, f64)]) -> Result<Self, Error> {
        let costs: Vec<f64> = times.iter().map(|&(_, seconds)| seconds).collect();
        let theory = Theoretical::new(TimeSource::Measured, costs.clone(), None)?;
        let choice = |&(block, _): &(u64, f64)| Choice {
            value: Param::Number(block as f64),
            label: block.to_string(),
        };
        Ok(Self {
            players: vec!["user-0".to_owned(), "user-1".to_owned()],
            vary: "block".to_owned(),
            payoff: Payoff::Finish,
            strategies: vec![times.iter().map(choice).collect(); 2],
            twins: vec![0, 0],
            lone: vec![Lone { best: least(&costs), costs, bounds: Vec::new() }; 2],
            table: Some(theory.table.clone()),
            analysis: theory.analysis.clone(),
            shape: theory.table.shape().clone(),
            theory: Some(theory),
            replications: 1,
            simulated_tasks: 0,
            samples: BTreeMap::new(),
        })
    }

    /// Whether its surface lists every profile.
    pub fn lists_every_profile(&self) -> bool {
        self.table.is_some()
            && (self.players.len() <= 2 || self.shape.full_profile_count() <= LISTED_IN_FULL)
    }

    /// Every profile if that is feasible, and else those that were played.
    pub fn surface(&self) -> Vec<Cell> {
        let cell = |profile: Profile| {
            let samples =
                self.samples.get(&self.canonical(&profile)).map_or(&[][..], Vec::as_slice);
            let unfinished = samples.iter().map(|sample| sample.unfinished).max().unwrap_or(0);
            Some(Cell { costs: self.costs(&profile, samples)?, unfinished, profile })
        };
        if self.lists_every_profile() {
            self.shape.full_profiles().filter_map(cell).collect()
        } else {
            self.samples.keys().cloned().filter_map(cell).collect()
        }
    }

    fn costs(&self, profile: &[usize], samples: &[Sample]) -> Option<Vec<f64>> {
        if let Some(table) = &self.table {
            return table.costs(profile).ok();
        }
        let players = || 0..profile.len();
        let shared = |player: usize| {
            let alike = players().filter(|&other| {
                (self.twins[other], profile[other]) == (self.twins[player], profile[player])
            });
            let costs: Vec<f64> = alike
                .flat_map(|other| samples.iter().map(move |sample| sample.costs[other]))
                .collect();
            costs.iter().sum::<f64>() / costs.len() as f64
        };
        Some(players().map(shared).collect())
    }
}

/// How many profiles a search may play, or `None` if the table is to be filled.
fn search_budget(
    arena: &Arena<'_>,
    guard: Guard,
    options: GameOptions,
) -> Result<Option<usize>, Error> {
    let (profiles, players) = (arena.shape.profile_count(), arena.shape.players());
    let mean = arena.tasks_per_profile(|tasks| (tasks.len() as f64).recip() * tasks.sum::<f64>());
    let fits = guard
        .profiles(profiles, "profiles")
        .and_then(|()| guard.tasks((mean * profiles as f64) as u128));
    if !options.search && (fits.is_ok() || players <= 2) {
        return fits.map(|()| None);
    }
    let one_round: u128 = (0..players).map(|player| arena.shape.strategies(player) as u128).sum();
    let most = arena.tasks_per_profile(|tasks| tasks.fold(1.0, f64::max));
    let guard =
        Guard { study: "search", way_out: "list fewer or coarser `game.strategies`", ..guard };
    guard.profiles(one_round, "profiles")?;
    guard.tasks((mean * one_round as f64) as u128)?;
    let affordable =
        ((SEARCH_SHARE * guard.limits.study_tasks as f64 / most) as u64).max(one_round as u64);
    Ok(Some(guard.limits.profiles.min(affordable) as usize))
}

fn explore(arena: &mut Arena<'_>, start: Profile, budget: usize) -> Result<Analysis, Error> {
    let shape = arena.shape.clone();
    let last = (0..shape.players()).map(|player| shape.strategies(player) - 1).collect();
    let found = search(&shape, &[start, last], budget, |profiles| arena.play(profiles)).map_err(
        |error| match error {
            SearchError::Oracle(error) => error,
            SearchError::Game(error) => error.into(),
        },
    )?;
    Analysis::of_search(found).ok_or_else(|| {
        Error::Senseless("`limits.profiles` allows the search no profile".to_owned())
    })
}

fn play_alone(arena: &mut Arena<'_>, setup: &Setup, player: usize) -> Result<Lone, Error> {
    let costs = arena.play_alone(player)?;
    let own = &arena.spec.players[player];
    let bounds = |strategy: &Strategy| {
        let user = User { workload: strategy.workload.clone(), ..setup.users[own.user].clone() };
        bounds_of(&Setup { users: vec![user], ..setup.clone() })
            .filter(|_| arena.spec.payoff == Payoff::Finish)
    };
    Ok(Lone { best: least(&costs), costs, bounds: own.strategies.iter().map(bounds).collect() })
}

/// Whether two identical users, and nobody else, choose their blocks under min-min.
fn is_the_papers(setup: &Setup, spec: &GameSpec, twins: &[usize]) -> bool {
    (twins, setup.users.len(), spec.payoff) == (&[0, 0], 2, Payoff::Finish)
        && (spec.vary.as_str(), setup.scheduler.policy.as_str()) == ("block", "min-min")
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

/// The index of the first least value.
fn least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
