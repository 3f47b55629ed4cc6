//! What selfishness costs, in one plain sentence.

use makespan_game::{Prices, TOLERANCE};
use makespan_stats::Interval;
use makespan_study::{BoundKind, Crowd, Game};

use super::payoff_name;
use crate::results::ranking::rounded_safely;
use crate::words::{counted, rounded};

/// For a game whose profiles were listed or searched. One player has no rival to be selfish with.
pub(super) fn of_game(game: &Game) -> Option<String> {
    let (analysis, players) = (&game.analysis, players(game));
    let is_free = |price: f64| price <= 1.0 + TOLERANCE;
    let sentence = match analysis.prices {
        _ if game.players.len() == 1 => return None,
        None if analysis.equilibria.is_empty() => {
            format!("No equilibrium was found, so what selfishness costs {players} is unknown")
        }
        Some(Prices { anarchy, .. }) if is_free(anarchy) && analysis.complete => {
            format!(
                "Selfishness costs {players} nothing: no equilibrium is worse in total than cooperation"
            )
        }
        Some(Prices { anarchy, .. }) if is_free(anarchy) => {
            format!(
                "Selfishness costs {players} nothing in the equilibria that were found, but there may be worse ones"
            )
        }
        Some(Prices { anarchy, stability }) if anarchy.is_finite() => {
            let share = rounded_safely(100.0 * (anarchy - 1.0), 2, analysis.anarchy_bound());
            let is_certain = analysis.complete && is_free(anarchy / stability);
            let rest = match analysis.anarchy_bound() {
                BoundKind::Exact if is_free(stability) => {
                    ", though the best equilibrium costs nothing"
                }
                BoundKind::Exact => "",
                _ => ", and perhaps more",
            };
            format!("{}{rest}", harm(game, is_certain, &format!("{share}%")))
        }
        _ => return None,
    };
    Some(if game.replications > 1 {
        format!("{sentence}. That is by the means of {} replications.", game.replications)
    } else {
        format!("{sentence}.")
    })
}

/// For a game that was sampled.
pub(super) fn of_crowd(game: &Game, crowd: &Crowd) -> Option<String> {
    let players = players(game);
    if !crowd.whole.is_equilibrium() {
        return Some(format!(
            "No equilibrium was found, so what selfishness costs {players} is unknown."
        ));
    }
    let Interval { mean, low, high } = crowd.whole.price_of_anarchy()?;
    if low <= 1.0 + TOLERANCE {
        return Some(format!(
            "Selfishness has no clear cost for {players} in the equilibrium that was found, but there may be worse ones."
        ));
    }
    let [mean, low, high] = [mean, low, high].map(|price| rounded(100.0 * (price - 1.0), 2));
    let interval = if low == high { String::new() } else { format!(" ({low}% to {high}%)") };
    Some(format!("{}{interval}, and perhaps more.", harm(game, false, &format!("about {mean}%"))))
}

/// "the 2 players".
fn players(game: &Game) -> String {
    format!("the {}", counted(game.players.len() as u64, "player"))
}

/// Only a payoff that is the time to get work done makes anyone slower.
fn harm(game: &Game, is_certain: bool, share: &str) -> String {
    let metric = game.payoff.single().map(|single| single.metric());
    let players = players(game);
    if metric.is_some_and(|metric| matches!(metric.key, "makespan" | "mean_response")) {
        let verb = if is_certain { "makes" } else { "can make" };
        format!("Selfishness {verb} {players} {share} slower on average than cooperation would")
    } else {
        let (verb, payoff) =
            (if is_certain { "raises" } else { "can raise" }, payoff_name(game.payoff));
        format!(
            "Against cooperation, selfishness {verb} the average {payoff} of {players} by {share}"
        )
    }
}
