//! Equilibria of games too large to tabulate, from only the profiles that are needed.

use std::collections::{BTreeMap, BTreeSet};

use crate::cost::first_least;
use crate::efficiency::{Outcome, least_total};
use crate::equilibrium::{Equilibrium, pure_mix};
use crate::error::{Error, check_count};
use crate::expectation::{ExpectedCosts, expected_costs, situations};
use crate::pareto::ParetoIndex;
use crate::response::{Path, PathEnd, walk};
use crate::shape::{Profile, Shape};
use crate::solve::symmetric_equilibrium;
use crate::subgame::Subgame;
use crate::table::Table;

/// What a [`search`] found. Its list of equilibria is never known to be complete.
#[derive(Clone, Debug, PartialEq)]
pub struct Search {
    /// The canonical pure equilibria reached and then, if some path reached none, one in which
    /// identical players mix alike. Regret is against all strategies. If the budget ran out, the
    /// list may be empty or its last entry unverified.
    pub equilibria: Vec<Equilibrium>,
    /// The best-response path from each start.
    pub paths: Vec<Path>,
    /// The costs of every canonical profile that the oracle was asked about.
    pub evaluated: BTreeMap<Profile, Vec<f64>>,
    /// The least total among those, which the social optimum may undercut.
    pub cheapest: Option<Outcome>,
    /// Whether some step was left out because the budget or the oracle could not afford it.
    pub exhausted: bool,
}

/// Why a [`search`] failed.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum SearchError<E> {
    /// The oracle failed.
    #[error(transparent)]
    Oracle(E),
    /// A start, or an answer of the oracle, does not fit the game.
    #[error(transparent)]
    Game(#[from] Error),
}

/// Follows best responses from each of `starts` and, if they cycle, grows a set of strategies
/// until the equilibrium among those is one of the whole game (the double-oracle method).
///
/// `oracle` gets batches of canonical profiles and returns, for each, one cost per player, or
/// `None` if it cannot afford the batch. It is never asked again about a profile that it has
/// answered, nor about more than `budget` in all.
pub fn search<E>(
    shape: &Shape,
    starts: &[Profile],
    budget: usize,
    oracle: impl FnMut(&[Profile]) -> Result<Option<Vec<Vec<f64>>>, E>,
) -> Result<Search, SearchError<E>> {
    shape.check_not_a_crowd()?;
    starts.iter().try_for_each(|start| shape.check(start))?;
    let mut cache = Cache { shape, oracle, budget, costs: BTreeMap::new(), exhausted: false };
    let (mut paths, mut equilibria) = (Vec::new(), Vec::new());
    let mut unsettled_profile = None;
    for start in starts {
        let path = walk(start, |profile, player| cache.options(profile, player))?;
        let mut last = path.profiles[path.moves.len()].clone();
        shape.canonicalise(&mut last, 0);
        if path.end == PathEnd::Equilibrium {
            let mix = pure_mix(shape, &last);
            let expected_costs = cache.expected_costs(&mix)?;
            equilibria.extend(
                expected_costs.map(|expected_costs| Equilibrium::new(mix, &expected_costs)),
            );
        } else {
            unsettled_profile.get_or_insert(last);
        }
        paths.push(path);
    }
    if let Some(profile) = unsettled_profile {
        equilibria.extend(cache.grow_support(&profile)?);
    }
    let mut distinct: Vec<Equilibrium> = Vec::new();
    for equilibrium in equilibria {
        if !distinct.iter().any(|known| known.is_same_as(&equilibrium, shape)) {
            distinct.push(equilibrium);
        }
    }
    let Cache { costs: evaluated, exhausted, .. } = cache;
    ParetoIndex::new(shape, evaluated.values().map(Vec::as_slice)).mark(&mut distinct);
    let cheapest =
        least_total(evaluated.iter().map(|(profile, costs)| (profile.clone(), &costs[..])));
    Ok(Search { equilibria: distinct, paths, evaluated, cheapest, exhausted })
}

/// The oracle, with its answers so far and its budget. Methods give `None` when that is too small.
struct Cache<'a, F> {
    shape: &'a Shape,
    oracle: F,
    budget: usize,
    costs: BTreeMap<Profile, Vec<f64>>,
    exhausted: bool,
}

type Budgeted<T, E> = Result<Option<T>, SearchError<E>>;

impl<E, F: FnMut(&[Profile]) -> Result<Option<Vec<Vec<f64>>>, E>> Cache<'_, F> {
    /// The double-oracle method: solves a subgame, adds each class's best response, and repeats.
    fn grow_support(&mut self, start: &[usize]) -> Budgeted<Equilibrium, E> {
        let shape = self.shape;
        let kept = shape.classes().iter().map(|class| vec![start[class.members[0]]]).collect();
        let mut subgame = Subgame { kept };
        let mut best: Option<Equilibrium> = None;
        while let Some(table) = self.table(&subgame)? {
            let mix = subgame.widen(shape, &symmetric_equilibrium(&table).mix);
            let Some(expected_costs) = self.expected_costs(&mix)? else {
                break;
            };
            let found = Equilibrium::new(mix, &expected_costs);
            best = Some(match best {
                Some(best) => best.or_better(found),
                None => found,
            });
            for (kept, class) in subgame.kept.iter_mut().zip(shape.classes()) {
                let expected = &expected_costs[class.members[0]];
                let response = first_least(&expected.options);
                if !expected.is_best_response()
                    && let Err(place) = kept.binary_search(&response)
                {
                    kept.insert(place, response);
                }
            }
            if subgame.shape(shape) == *table.shape() {
                break;
            }
        }
        Ok(best)
    }

    fn table(&mut self, subgame: &Subgame) -> Budgeted<Table, E> {
        let shape = self.shape;
        Ok(self.fetch(subgame.profiles(shape))?.map(|()| {
            let rows = subgame.profiles(shape).flat_map(|profile| &self.costs[&profile]);
            Table::from_rows(subgame.shape(shape), rows.copied().collect())
        }))
    }

    fn options(&mut self, profile: &[usize], player: usize) -> Budgeted<Vec<f64>, E> {
        let changed = deviations(self.shape, profile.to_vec(), player);
        let fetched = self.fetch(changed.clone())?;
        Ok(fetched.map(|()| changed.map(|profile| self.cost(&profile, player)).collect()))
    }

    fn expected_costs(&mut self, mix: &[Vec<f64>]) -> Budgeted<Vec<ExpectedCosts>, E> {
        let shape = self.shape;
        let needed = (0..shape.players()).flat_map(|player| {
            let situations = situations(shape, mix, player).into_keys();
            situations.flat_map(move |profile| deviations(shape, profile, player))
        });
        let fetched = self.fetch(needed)?;
        Ok(fetched
            .map(|()| expected_costs(shape, mix, |profile, player| self.cost(profile, player))))
    }

    /// Asks about the unknown ones among `profiles`: all in one batch, or none.
    fn fetch(&mut self, profiles: impl Iterator<Item = Profile>) -> Budgeted<(), E> {
        let mut batch = BTreeSet::new();
        for mut profile in profiles {
            self.shape.canonicalise(&mut profile, 0);
            if !self.costs.contains_key(&profile) {
                batch.insert(profile);
            }
            if self.costs.len() + batch.len() > self.budget {
                self.exhausted = true;
                return Ok(None);
            }
        }
        let batch = Vec::from_iter(batch);
        if !batch.is_empty() {
            let Some(answers) = (self.oracle)(&batch).map_err(SearchError::Oracle)? else {
                self.exhausted = true;
                return Ok(None);
            };
            check_count("profiles", batch.len() as u128, answers.len())?;
            for (profile, costs) in batch.into_iter().zip(answers) {
                let costs = self.shape.accept_costs(&profile, &costs)?;
                self.costs.insert(profile, costs);
            }
        }
        Ok(Some(()))
    }

    /// The cost in a profile that has been fetched.
    fn cost(&self, profile: &[usize], player: usize) -> f64 {
        let mut canonical = profile.to_vec();
        let player = self.shape.canonicalise(&mut canonical, player);
        self.costs[&canonical][player]
    }
}

/// `profile` with `player` on each of their strategies in turn.
fn deviations(
    shape: &Shape,
    mut profile: Profile,
    player: usize,
) -> impl Iterator<Item = Profile> + Clone + use<> {
    (0..shape.strategies(player)).map(move |strategy| {
        profile[player] = strategy;
        profile.clone()
    })
}
