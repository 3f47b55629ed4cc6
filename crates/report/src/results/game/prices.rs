//! What selfishness costs, in words that claim no more than is proved.

use makespan_study::{BoundKind, Game};

use super::text::{costs, describe_profile};
use super::{metric_name, worst_name};
use crate::results::ranking::bounded;
use crate::{DisplayUnit, Document, Table};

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
        "In the {} they {} {}. {together}{prices}",
        worst_name(game),
        if worst.pure { "get" } else { "can expect" },
        costs(game, &worst.costs)
    )
}

/// What the average player gets in each metric that is measured beside the payoff.
pub(super) fn in_metrics(game: &Game, document: &mut Document) {
    if game.metrics.is_empty() {
        return;
    }
    let found = if game.analysis.complete { "" } else { " found" };
    let worst = format!("worst equilibrium{found}");
    let mut table = Table::new(["for the average player", &worst, "least", "price of anarchy"]);
    for it in &game.metrics {
        let values = it.worst().into_iter().chain([it.cooperation()]);
        let unit = DisplayUnit::suiting(it.metric.metric().unit, values);
        table.row([
            unit.heading(&metric_name(it.metric)),
            unit.rounded(it.worst(), 4),
            unit.rounded(it.cooperation(), 4),
            bounded(it.price_of_anarchy().unwrap_or(f64::NAN), 3, game.analysis.anarchy_bound()),
        ]);
    }
    document.table(table);
}
