//! What a comparison says only once users adapt.

use makespan_study::{Comparison, Verdict};

use crate::Table;
use crate::results::game::{describe_mix, describe_optimum};
use crate::results::ranking::bounded;

/// What the users choose under each policy.
pub(super) fn choices(comparison: &Comparison) -> Table {
    let worst = comparison.ranking.metrics[0].label;
    let mut table =
        Table::new([super::varied(comparison), worst, "cooperation", "price of anarchy"]);
    for standing in comparison.ranking.order.iter().map(|&index| &comparison.standings[index]) {
        let Some(game) = &standing.game else { continue };
        let analysis = &game.analysis;
        let anarchy = analysis.prices.map_or(f64::NAN, |prices| prices.anarchy);
        table.row([
            standing.policy.clone(),
            analysis
                .worst()
                .map_or_else(|| "none found".to_owned(), |worst| describe_mix(game, worst)),
            describe_optimum(game),
            bounded(anarchy, 3, analysis.anarchy_bound()),
        ]);
    }
    table
}

/// How the policies would rank if the users cooperated, unless that is what ranks them.
pub(super) fn cooperation(comparison: &Comparison) -> Option<String> {
    let ranking = &comparison.ranking;
    let metric = ranking.metrics.iter().position(|metric| metric.key == "cooperation");
    let metric = metric.filter(|&metric| metric != ranking.by)?;
    let (order, _) = ranking.ranked_by(metric);
    let has = |verdict| {
        order.windows(2).any(|pair| ranking.verdict(pair[0], pair[1], metric) == Some(verdict))
    };
    let doubt = if has(Verdict::Unclear) || has(Verdict::Unproven) {
        ", though not every step of it is clear"
    } else if has(Verdict::Tie) {
        ", with ties"
    } else {
        ""
    };
    if order == ranking.order {
        return Some(format!("The ranking is the same if the users cooperate{doubt}."));
    }
    let names = order.iter().map(|&index| comparison.name(index));
    let names = Vec::from_iter(names).join(", ");
    Some(format!("If the users cooperated, the ranking would be {names}{doubt}."))
}
