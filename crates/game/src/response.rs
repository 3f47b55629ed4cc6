//! Best responses, pure equilibria and best-response dynamics.

use std::collections::BTreeMap;

use crate::cost::{self, gain, improves};
use crate::error::{Error, check_count};
use crate::shape::Profile;
use crate::table::Table;

/// A path can be exponentially long, so it is cut off here.
const MAX_MOVES: usize = 10_000;

/// One player's profitable change of strategy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Deviation {
    /// Who changes.
    pub player: usize,
    /// The strategy that they change to.
    pub to: usize,
    /// What they save.
    pub gain: f64,
}

/// What happens when players take turns, in order, to switch to their best response.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// The start, then the profile after each move.
    pub profiles: Vec<Profile>,
    /// `moves[i]` leads from `profiles[i]` to `profiles[i + 1]`.
    pub moves: Vec<Deviation>,
    /// Why the path stops.
    pub end: PathEnd,
}

/// Why a best-response path stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathEnd {
    /// The last profile is a pure equilibrium.
    Equilibrium,
    /// The last profile is the one at this index, and the moves from there repeat for ever.
    Cycle(usize),
    /// The budget of moves or of profiles ran out.
    Unfinished,
}

/// The canonical profiles, in table order, from which nobody gains by deviating alone.
pub fn pure_equilibria(table: &Table) -> Vec<Profile> {
    let is_stable = |profile: &[usize], costs: &[f64]| {
        (0..costs.len()).all(|p| !table.options(profile, p).any(|cost| improves(cost, costs[p])))
    };
    let stable = table.rows().filter(|(profile, costs)| is_stable(profile, costs));
    stable.map(|(profile, _)| profile).collect()
}

/// In a game of two, all best responses: `responses[player][opponent's strategy]`.
pub fn best_responses(table: &Table) -> Result<[Vec<Vec<usize>>; 2], Error> {
    check_count("players", 2, table.shape().players())?;
    Ok([0, 1].map(|player| {
        let respond = |situation: Profile| {
            let options: Vec<_> = table.options(&situation, player).collect();
            cost::cheapest(&options).collect()
        };
        table.shape().situations(player).map(respond).collect()
    }))
}

/// Follows best responses from `start`. A player who cannot gain stays put.
pub fn best_response_path(table: &Table, start: &[usize]) -> Result<Path, Error> {
    table.shape().check(start)?;
    walk(start, |profile, player| Ok(Some(table.options(profile, player).collect())))
}

/// The best change for a player who is on strategy `from`, given the cost of each strategy.
pub(crate) fn best_deviation(player: usize, from: usize, options: &[f64]) -> Option<Deviation> {
    let to = cost::cheapest(options).find(|&to| improves(options[to], options[from]))?;
    Some(Deviation { player, to, gain: gain(options[to], options[from]) })
}

/// The path from `start`, where `options` prices a player's strategies, or gives `None` to stop.
pub(crate) fn walk<E>(
    start: &[usize],
    mut options: impl FnMut(&[usize], usize) -> Result<Option<Vec<f64>>, E>,
) -> Result<Path, E> {
    let mut profile = start.to_vec();
    let (mut profiles, mut moves) = (vec![profile.clone()], Vec::new());
    let mut visited = BTreeMap::new();
    let mut player = 0;
    // How many players in a row are known to be on a best response.
    let mut stable_players = 0;
    let end = loop {
        if stable_players == start.len() {
            break PathEnd::Equilibrium;
        }
        if moves.len() == MAX_MOVES {
            break PathEnd::Unfinished;
        }
        let Some(options) = options(&profile, player)? else {
            break PathEnd::Unfinished;
        };
        if let Some(deviation) = best_deviation(player, profile[player], &options) {
            if let Some(index) = visited.insert((profile.clone(), player), moves.len()) {
                break PathEnd::Cycle(index);
            }
            profile[player] = deviation.to;
            profiles.push(profile.clone());
            moves.push(deviation);
            stable_players = 0;
        }
        stable_players += 1;
        player = (player + 1) % start.len();
    };
    Ok(Path { profiles, moves, end })
}
