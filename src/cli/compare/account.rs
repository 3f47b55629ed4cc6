//! A comparison in words.

use makespan_report::words::{heading, listed};
use makespan_report::{Document, Table};
use makespan_study::Comparison;

use super::equilibria;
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
    let (order, mut pairs) = (&comparison.ranking.order, comparison.ranking.pairs_in_order());
    if pairs.len() > SHOWN_PAIRS {
        let are_neighbours = |first, second| order.windows(2).any(|pair| pair == [first, second]);
        pairs.retain(|&(first, second)| first == order[0] || are_neighbours(first, second));
    }
    if !pairs.is_empty() {
        account.table(paired(comparison, &pairs));
    }
    account.say(method(&comparison.ranking, "policy"));
    let mut games = comparison.standings.iter().filter_map(|standing| standing.game.as_ref());
    if games.any(|game| game.random && game.replications > 1) {
        account.say(
            "They include the uncertainty of the equilibria themselves: each table was redrawn \
             from its replications many times, and solved again.",
        );
    }
    if let Some(sentence) = namesakes(comparison) {
        account.say(sentence);
    }
    account.caveats(comparison.caveats());
    account
}

/// Points to the policies that these may be mistaken for, unless they are compared too.
fn namesakes(comparison: &Comparison) -> Option<String> {
    let is_compared = |name: &str| comparison.standings.iter().any(|it| it.policy == name);
    let (mut names, mut namesakes) = (Vec::new(), Vec::new());
    for standing in &comparison.standings {
        if let Some(namesake) = standing.namesake.as_ref().filter(|name| !is_compared(name)) {
            names.push(format!("`{}`", standing.policy));
            namesakes.push(format!("`{namesake}`"));
        }
    }
    (!names.is_empty()).then(|| {
        let (names, namesakes) = (listed(names), listed(namesakes));
        format!("By {names} the literature often means what is called {namesakes} here.")
    })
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
