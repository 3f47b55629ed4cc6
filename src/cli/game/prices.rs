//! What selfishness costs, in words that claim no more than is proved.

use makespan_game::TOLERANCE;
use makespan_report::words::rounded;
use makespan_study::{BoundKind, Game};

use super::account::{costs, describe_profile};

/// "1.84", "at least 1.83" or "at most 1.84". A bound is rounded outwards, so that it stays true.
pub(in crate::cli) fn bounded(value: f64, digits: usize, bound: BoundKind) -> String {
    if !value.is_normal() {
        return rounded(value, digits);
    }
    let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0);
    let scale = 10f64.powi(decimals);
    let (scaled, noise) = (value * scale, TOLERANCE * value.abs() * scale);
    match bound {
        BoundKind::Exact | BoundKind::Unknown => rounded(value, digits),
        BoundKind::AtLeast => {
            format!("at least {}", rounded((scaled + noise).floor() / scale, digits))
        }
        BoundKind::AtMost => {
            format!("at most {}", rounded((scaled - noise).ceil() / scale, digits))
        }
    }
}

pub(super) fn paragraph(game: &Game) -> String {
    let analysis = &game.analysis;
    let optimum = &analysis.optimum;
    let among = if game.table.is_some() { "" } else { ", the best profile that the search met," };
    let together = format!(
        "Cooperating at {}{among} would give them {}.",
        describe_profile(game, &optimum.profile),
        costs(game, &optimum.costs)
    );
    let Some(worst) = analysis.worst() else {
        return format!("No equilibrium was found. {together}");
    };
    let which = if analysis.equilibria.len() == 1 { "" } else { "worst " };
    let found = if analysis.complete { "" } else { " found" };
    let prices = analysis.prices.map_or_else(String::new, |prices| {
        let stability = match analysis.stability_bound() {
            BoundKind::Unknown => format!(
                "{} unless a cheaper profile exists",
                bounded(prices.stability, 3, BoundKind::AtMost)
            ),
            bound => bounded(prices.stability, 3, bound),
        };
        let anarchy = bounded(prices.anarchy, 3, analysis.anarchy_bound());
        format!(" So the price of anarchy is {anarchy}, and the price of stability {stability}.")
    });
    format!(
        "In the {which}equilibrium{found} they {} {}. {together}{prices}",
        if worst.pure { "get" } else { "can expect" },
        costs(game, &worst.costs)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_a_bound_false() {
        assert_eq!(bounded(1.8369, 3, BoundKind::Exact), "1.84");
        assert_eq!(bounded(1.8369, 3, BoundKind::AtLeast), "at least 1.83");
        assert_eq!(bounded(1.8021, 3, BoundKind::AtMost), "at most 1.81");
        assert_eq!(bounded(1.0 + 1e-15, 3, BoundKind::AtMost), "at most 1");
        assert_eq!(bounded(12345.6, 3, BoundKind::AtLeast), "at least 12345");
    }
}
