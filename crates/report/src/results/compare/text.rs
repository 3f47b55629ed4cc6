//! A comparison in words.

use makespan_study::Comparison;

use super::equilibria;
use crate::results::audit::{how, share};
use crate::results::game::payoff_name;
use crate::results::ranking::{
    ShownMetric, add_in_parts, conclusion, method, shown_metrics, verdict,
};
use crate::words::listed;
use crate::{Document, Table};

/// With more pairs than this, only the first's and those of neighbours in the ranking are shown.
const SHOWN_PAIRS: usize = 10;

pub(super) fn document(comparison: &Comparison) -> Document {
    let mut document = Document::default();
    document.say(headline(comparison));
    add_in_parts(&mut document, &policies_table(comparison), 2);
    if comparison.is_of_games() {
        document.table(equilibria::choices(comparison));
    }
    let is_of_audits = comparison.standings[0].audit.is_some();
    if is_of_audits {
        document.table(gainers(comparison));
    }
    let (order, mut pairs) = (&comparison.ranking.order, comparison.ranking.pairs_in_order());
    if pairs.len() > SHOWN_PAIRS {
        let are_neighbours = |first, second| order.windows(2).any(|pair| pair == [first, second]);
        pairs.retain(|&(first, second)| first == order[0] || are_neighbours(first, second));
    }
    if !pairs.is_empty() {
        document.table(differences_table(comparison, &pairs));
    }
    let noun = if comparison.variation.is_of_policies() { "policy" } else { "value" };
    document.say(method(&comparison.ranking, noun));
    if is_of_audits {
        document.say("The figures are means over the fresh replays of each `audit`.");
    }
    let mut games = comparison.standings.iter().filter_map(|standing| standing.game.as_ref());
    if games.any(|game| game.random && game.replications > 1 && game.crowd.is_none()) {
        document.say(
            "They include the uncertainty of the equilibria themselves: each table was redrawn \
             from its replications many times, and solved again.",
        );
    }
    if let Some(sentence) = namesakes(comparison) {
        document.say(sentence);
    }
    document
}

/// Who gains most under each policy, and how.
fn gainers(comparison: &Comparison) -> Table {
    let mut table = Table::new([super::varied(comparison), "gains most", "with"]);
    for standing in comparison.ranking.order.iter().map(|&index| &comparison.standings[index]) {
        let Some(audit) = &standing.audit else { continue };
        let user = audit.users.iter().max_by(|a, b| share(a).total_cmp(&share(b)));
        let [name, strategy] = match user.and_then(|user| Some((user, user.gaming()?))) {
            Some((user, gaming)) => [user.name.clone(), how(audit, &gaming.strategy)],
            None => ["nobody", "–"].map(str::to_owned),
        };
        table.row([standing.policy.clone(), name, strategy]);
    }
    table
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
    let name = |index: usize| comparison.name(index);
    let what = comparison.standings[0].game.as_ref().map_or_else(
        || label.to_owned(),
        |game| format!("the average player's {} ({label})", payoff_name(game.payoff)),
    );
    let sentences = [Some(conclusion(ranking, &what, &name)), equilibria::cooperation(comparison)];
    sentences.into_iter().flatten().collect::<Vec<_>>().join(" ")
}

/// A row for each policy, which begins with its rank and name.
pub(super) fn policies_table(comparison: &Comparison) -> Table {
    let ranking = &comparison.ranking;
    let (metrics, best) = (shown_metrics(ranking), ranking.best());
    let headings = metrics.iter().map(ShownMetric::heading);
    let mut table =
        Table::new(["#", super::varied(comparison)].map(str::to_owned).into_iter().chain(headings));
    for &policy in &ranking.order {
        let keys = [ranking.ranks[policy].to_string(), comparison.policy(policy).to_owned()];
        let cell = |shown: &ShownMetric| shown.cell(ranking.estimate(policy, shown.index));
        table.row(keys.into_iter().chain(metrics.iter().map(cell)));
        table.mark_if(best.contains(&policy));
    }
    table
}

pub(super) fn differences_table(comparison: &Comparison, pairs: &[(usize, usize)]) -> Table {
    let ranking = &comparison.ranking;
    let ShownMetric { metric, unit, .. } = ShownMetric::new(ranking, ranking.by);
    let name = |index: usize| comparison.name(index);
    let difference = unit.heading(&format!("difference in {}", metric.label));
    let mut table = Table::new(["pair", &difference, "verdict"]);
    for &(first, second) in pairs {
        let contrast = ranking.contrast(first, second, ranking.by);
        table.row([
            format!("{} − {}", name(first), name(second)),
            unit.estimate(contrast.map(|contrast| contrast.difference)),
            verdict(ranking, (first, second), name),
        ]);
    }
    table
}
