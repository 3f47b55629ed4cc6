//! A comparison in words.

use makespan_report::words::{heading, listed};
use makespan_report::{Document, Table};
use makespan_study::Comparison;

use super::{equilibria, pairs};
use crate::cli::game::payoff_name;
use crate::cli::ranking::{
    conclusion, headings, method, shown, shown_in, telling_metrics, verdict,
};

/// With more pairs than this, only the first's and those of neighbours in the ranking are shown.
const SHOWN_PAIRS: usize = 10;

pub(super) fn account(comparison: &Comparison) -> Document {
    let mut account = Document::default();
    account.say(headline(comparison));
    account.table(ranked(comparison));
    if comparison.standings.iter().any(|standing| standing.game.is_some()) {
        account.table(equilibria::choices(comparison));
    }
    let (order, mut pairs) = (&comparison.ranking.order, pairs(comparison));
    if pairs.len() > SHOWN_PAIRS {
        let are_neighbours = |first, second| order.windows(2).any(|pair| pair == [first, second]);
        pairs.retain(|&(first, second)| first == order[0] || are_neighbours(first, second));
    }
    if !pairs.is_empty() {
        account.table(paired(comparison, &pairs));
    }
    account.say(method(&comparison.ranking, "policy"));
    if let Some(doubts) = equilibria::doubts(comparison) {
        account.say(doubts);
    }
    let has = |name: &str| comparison.standings.iter().any(|standing| standing.policy == name);
    let extremes: Vec<&str> = ["min-min", "max-min"]
        .into_iter()
        .filter(|name| has(name) && !has(&format!("ect-{name}")))
        .collect();
    if !extremes.is_empty() {
        let named = |prefix: &str| listed(extremes.iter().map(|name| format!("`{prefix}{name}`")));
        account.say(format!(
            "By {} the literature often means the completion-time rule, which is {} here.",
            named(""),
            named("ect-")
        ));
    }
    account
}

fn headline(comparison: &Comparison) -> String {
    let ranking = &comparison.ranking;
    let label = ranking.metrics[ranking.by].label;
    let name = |index: usize| comparison.standings[index].policy.clone();
    let what = comparison.standings[0].game.as_ref().map_or_else(
        || label.to_owned(),
        |game| format!("the average player's {} ({label})", payoff_name(game.payoff)),
    );
    let sentences = [Some(conclusion(ranking, &what, &name)), equilibria::cooperation(comparison)];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// The indices of the metrics that get a column and a panel.
pub(super) fn shown_metrics(comparison: &Comparison) -> Vec<usize> {
    // The longest wait is left to the files and the JSON, to keep the table narrow.
    telling_metrics(&comparison.ranking, |key| key != "max_wait")
}

pub(super) fn ranked(comparison: &Comparison) -> Table {
    let (ranking, metrics) = (&comparison.ranking, shown_metrics(comparison));
    let names = ["#", "policy"].map(str::to_owned);
    let mut table = Table::new(names.into_iter().chain(headings(ranking, &metrics)));
    for &index in &ranking.order {
        let names = [ranking.ranks[index].to_string(), comparison.standings[index].policy.clone()];
        let values = metrics
            .iter()
            .map(|&metric| shown_in(ranking, metric, ranking.estimate(index, metric)));
        table.row(names.into_iter().chain(values));
    }
    table
}

pub(super) fn paired(comparison: &Comparison, pairs: &[(usize, usize)]) -> Table {
    let ranking = &comparison.ranking;
    let metric = ranking.metrics[ranking.by];
    let name = |index: usize| comparison.standings[index].policy.clone();
    let difference = heading(&format!("difference in {}", metric.label), metric.unit);
    let mut table = Table::new(["pair", &difference, "verdict"]);
    for &(first, second) in pairs {
        let contrast = ranking.contrast(first, second, ranking.by);
        table.row([
            format!("{} − {}", name(first), name(second)),
            shown(contrast.map(|contrast| contrast.difference)),
            verdict(ranking, (first, second), name),
        ]);
    }
    table
}
