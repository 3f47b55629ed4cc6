//! What a game's payoffs imply.

use makespan_game::{
    Equilibrium, Outcome, Path, Prices, Profile, Search, Table, best_response_path, pareto_front,
    prices, social_optimum, solve,
};

use crate::Error;

/// The equilibria of a game, and what they cost.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The equilibria that were found and verified.
    pub equilibria: Vec<Equilibrium>,
    /// The best try at one in which identical players mix alike, if it is not quite one.
    pub near_miss: Option<Equilibrium>,
    /// Whether it is known that there is no other equilibrium.
    pub complete: bool,
    /// Whether a search stopped for want of budget.
    pub cut_short: bool,
    /// The profile of least total cost; after a search, of those that were played.
    pub optimum: Outcome,
    /// The prices of anarchy and stability.
    pub prices: Option<Prices>,
    /// The Pareto front; unknown after a search.
    pub front: Option<Vec<Profile>>,
    /// Best responses in turn, from where each player would be alone.
    pub path: Path,
}

impl Analysis {
    pub(super) fn of_table(table: &Table, start: &[usize]) -> Result<Self, Error> {
        let (solution, path) = (solve(table), best_response_path(table, start)?);
        let front = pareto_front(table)
            .iter()
            .flat_map(|profile| table.shape().with_mirror(profile))
            .collect();
        Ok(Self {
            complete: solution.complete,
            front: Some(front),
            ..Self::new(solution.equilibria, social_optimum(table), path)
        })
    }

    pub(super) fn of_search(search: Search) -> Option<Self> {
        let path = search.paths.into_iter().next()?;
        Some(Self {
            cut_short: search.exhausted,
            ..Self::new(search.equilibria, search.cheapest?, path)
        })
    }

    fn new(found: Vec<Equilibrium>, optimum: Outcome, path: Path) -> Self {
        let (equilibria, misses): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|found| found.verified);
        let prices = prices(&equilibria, &optimum);
        Self {
            equilibria,
            near_miss: misses.into_iter().next(),
            complete: false,
            cut_short: false,
            optimum,
            prices,
            front: None,
            path,
        }
    }

    /// The equilibrium of greatest expected total cost.
    pub fn worst(&self) -> Option<&Equilibrium> {
        self.equilibria.iter().min_by(|a, b| total(b).total_cmp(&total(a)))
    }

    /// The equilibrium of least expected total cost.
    pub fn best(&self) -> Option<&Equilibrium> {
        self.equilibria.iter().min_by(|a, b| total(a).total_cmp(&total(b)))
    }
}

fn total(equilibrium: &Equilibrium) -> f64 {
    equilibrium.costs.iter().sum()
}
