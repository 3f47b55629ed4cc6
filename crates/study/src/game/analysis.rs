//! What a game's payoffs imply.

use makespan_game::{
    Equilibrium, Outcome, Path, Prices, Profile, Search, TOLERANCE, Table, best_response_path,
    pareto_front, prices, social_optimum, solve,
};

use super::players::Players;
use crate::{BoundKind, Error};

/// The equilibria of a game, and what they cost.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// The equilibria that were found and verified.
    pub equilibria: Vec<Equilibrium>,
    /// The best try at one in which identical players mix alike, if it is not quite one.
    pub near_miss: Option<Equilibrium>,
    /// Whether it is proved that any other equilibrium is a blend of these.
    pub complete: bool,
    /// Whether ties are known to make some such blends equilibria.
    pub continuum: bool,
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
            continuum: solution.continuum,
            front: Some(front),
            ..Self::new(solution.equilibria, social_optimum(table), path)
        })
    }

    pub(super) fn of_search(search: Search) -> Result<Self, Error> {
        let (Some(path), Some(cheapest)) = (search.paths.into_iter().next(), search.cheapest)
        else {
            return Err(Error::Invalid(
                "`limits.profiles` allows the search no profile".to_owned(),
            ));
        };
        Ok(Self { cut_short: search.exhausted, ..Self::new(search.equilibria, cheapest, path) })
    }

    /// The analysis of a game by name, with its players as listed.
    pub(super) fn listed(mut self, players: &Players) -> Self {
        for found in self.equilibria.iter_mut().chain(&mut self.near_miss) {
            found.mix = players.to_listed(&found.mix);
            found.costs = players.to_listed(&found.costs);
        }
        self.optimum.costs = players.to_listed(&self.optimum.costs);
        let profiles = self.front.iter_mut().flatten().chain(&mut self.path.profiles);
        for profile in profiles.chain([&mut self.optimum.profile]) {
            *profile = players.to_listed(profile);
        }
        for change in &mut self.path.moves {
            change.player = players.by_name[change.player];
        }
        self
    }

    pub(super) fn new(found: Vec<Equilibrium>, optimum: Outcome, path: Path) -> Self {
        let (equilibria, misses): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|found| found.verified);
        let prices = prices(&equilibria, &optimum);
        Self {
            equilibria,
            near_miss: misses.into_iter().next(),
            complete: false,
            continuum: false,
            cut_short: false,
            optimum,
            prices,
            front: None,
            path,
        }
    }

    /// The equilibrium of greatest expected total cost; the first of those that tie.
    pub fn worst(&self) -> Option<&Equilibrium> {
        let most = self.equilibria.iter().map(total).reduce(f64::max)?;
        let ties = |total: f64| total == most || total + TOLERANCE * total.abs() >= most;
        self.equilibria.iter().find(|found| ties(total(found)))
    }

    /// What is known of the price of anarchy, and of the worst equilibrium's cost.
    pub fn anarchy_bound(&self) -> BoundKind {
        if self.complete { BoundKind::Exact } else { BoundKind::AtLeast }
    }

    /// What is known of the price of stability.
    pub fn stability_bound(&self) -> BoundKind {
        if self.complete {
            BoundKind::Exact
        } else if self.is_searched() {
            BoundKind::Unknown
        } else {
            BoundKind::AtMost
        }
    }

    pub(super) fn is_searched(&self) -> bool {
        self.front.is_none()
    }
}

pub(super) fn total(equilibrium: &Equilibrium) -> f64 {
    equilibrium.costs.iter().sum()
}
