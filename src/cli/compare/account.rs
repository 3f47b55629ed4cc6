//! A comparison in words.

use makespan_report::{Account, Table};
use makespan_study::{Comparison, Estimate, Standing};

use super::pairs;
use crate::cli::game::{describe_mix, describe_profile, payoff_name};
use crate::cli::words::{heading, listed, quantity, rounded};

/// With more pairs than this, only neighbours in the ranking are set against each other.
const SHOWN_PAIRS: usize = 10;

/// These are in the files and the JSON only, so that the table fits a terminal.
const NOT_TABULATED: [&str; 2] = ["max_wait", "mean_response"];

pub(super) fn account(comparison: &Comparison) -> Account {
    let mut account = Account::default();
    account.say(conclusion(comparison));
    account.table(ranked(comparison));
    if comparison.standings.iter().any(|standing| standing.game.is_some()) {
        account.table(choices(comparison));
    }
    let mut pairs = pairs(comparison);
    if pairs.len() > SHOWN_PAIRS {
        pairs =
            comparison.ranking(comparison.by).windows(2).map(|pair| (pair[0], pair[1])).collect();
    }
    if !pairs.is_empty() {
        account.table(paired(comparison, &pairs));
    }
    account.say(match (comparison.random, comparison.replications) {
        (false, _) => "Nothing here is random, so one run of each is exact.".to_owned(),
        (true, 1) => {
            "This scenario is random, and one replication cannot tell a difference from chance."
                .to_owned()
        }
        (true, runs) => format!(
            "Each policy met the same {runs} sets of random draws, and ± gives 95% intervals. \
             Those of the paired differences hold for all pairs together (Bonferroni)."
        ),
    });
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

fn conclusion(comparison: &Comparison) -> String {
    let (by, metric, ranking) =
        (comparison.by, comparison.metrics[comparison.by], comparison.ranking(comparison.by));
    let name = |index: usize| comparison.standings[index].policy.clone();
    let value = |index: usize| {
        quantity(
            comparison.standings[index].estimate(by).map_or(f64::NAN, |estimate| estimate.mean),
            metric.unit,
        )
    };
    let is_level = |&other: &usize| {
        let differs = |metric| {
            comparison.contrast(ranking[0], other, metric).is_none_or(|contrast| contrast.clear)
        };
        !differs(by) && !comparison.unfinished().is_some_and(differs)
    };
    let (level, behind): (Vec<usize>, Vec<usize>) =
        ranking[1..].iter().copied().partition(is_level);
    let game = comparison.standings[0].game.as_ref();
    let what = game.map_or_else(
        || metric.label.to_owned(),
        |game| format!("the average player's {} ({})", payoff_name(game.payoff), metric.label),
    );
    let mut text = if level.is_empty() {
        format!("By {what}, {} is best with {}.", name(ranking[0]), value(ranking[0]))
    } else {
        let leaders = listed(
            [ranking[0]]
                .into_iter()
                .chain(level)
                .map(|index| format!("{} ({})", name(index), value(index))),
        );
        format!("By {what}, there is no clear difference between {leaders}.")
    };
    if let Some(&next) = behind.first() {
        text += &format!(" Then comes {} with {}.", name(next), value(next));
    }
    if work_differs(comparison) {
        text +=
            " A policy that leaves more work unfinished ranks lower, whatever its other figures.";
    }
    if let Some(cooperation) = comparison
        .metrics
        .iter()
        .position(|metric| metric.key == "cooperation")
        .filter(|&index| index != by)
    {
        let other = comparison.ranking(cooperation);
        text += &if other == ranking {
            " The ranking is the same if the users cooperate.".to_owned()
        } else {
            format!(
                " If the users cooperated, the ranking would be {}.",
                other.into_iter().map(name).collect::<Vec<_>>().join(", ")
            )
        };
    }
    text
}

pub(super) fn work_differs(comparison: &Comparison) -> bool {
    let left = |standing: &Standing| {
        standing.estimate(comparison.unfinished()?).map(|estimate| estimate.mean)
    };
    comparison.standings.iter().any(|standing| left(standing) != left(&comparison.standings[0]))
}

/// The indices of the metrics that say something: the one that ranks, and then the others.
pub(super) fn telling_metrics(comparison: &Comparison) -> Vec<usize> {
    let tells = |&index: &usize| {
        let key = comparison.metrics[index].key;
        let trivial = [("unfinished", 0.0), ("fairness", 1.0)]
            .into_iter()
            .find(|trivial| trivial.0 == key)
            .map(|trivial| trivial.1);
        let mut estimates =
            comparison.standings.iter().filter_map(|standing| standing.estimate(index));
        index != comparison.by
            && !NOT_TABULATED.contains(&key)
            && estimates.any(|estimate| Some(estimate.mean) != trivial)
    };
    [comparison.by].into_iter().chain((0..comparison.metrics.len()).filter(tells)).collect()
}

fn shown(estimate: Option<Estimate>) -> String {
    match estimate {
        Some(Estimate { mean, interval: Some((_, high)) }) if high > mean => {
            format!("{} ± {}", rounded(mean, 4), rounded(high - mean, 2))
        }
        _ => rounded(estimate.map_or(f64::NAN, |estimate| estimate.mean), 6),
    }
}

pub(super) fn ranked(comparison: &Comparison) -> Table {
    let metrics = telling_metrics(comparison);
    let headings = metrics
        .iter()
        .map(|&index| heading(comparison.metrics[index].label, comparison.metrics[index].unit));
    let mut table = Table::new(["#".to_owned(), "policy".to_owned()].into_iter().chain(headings));
    for (rank, index) in (1..).zip(comparison.ranking(comparison.by)) {
        let standing = &comparison.standings[index];
        let values = metrics.iter().map(|&metric| shown(standing.estimate(metric)));
        table.row([format!("{rank}"), standing.policy.clone()].into_iter().chain(values));
    }
    table
}

pub(super) fn paired(comparison: &Comparison, pairs: &[(usize, usize)]) -> Table {
    let metric = comparison.metrics[comparison.by];
    let mut table = Table::new([
        "pair",
        &heading(&format!("difference in {}", metric.label), metric.unit),
        "verdict",
    ]);
    for &(first, second) in pairs {
        let [first_name, second_name] =
            [first, second].map(|index| &comparison.standings[index].policy);
        let contrast = comparison.contrast(first, second, comparison.by);
        let verdict = match contrast {
            None => "cannot be compared".to_owned(),
            Some(contrast) if !contrast.clear => "no clear difference".to_owned(),
            Some(contrast) => format!(
                "{} is better",
                if (contrast.difference.mean > 0.0) == metric.more_is_better {
                    first_name
                } else {
                    second_name
                }
            ),
        };
        table.row([
            format!("{first_name} − {second_name}"),
            shown(contrast.map(|contrast| contrast.difference)),
            verdict,
        ]);
    }
    table
}

/// What the users choose under each policy.
fn choices(comparison: &Comparison) -> Table {
    let mut table = Table::new(["policy", "worst equilibrium", "cooperation", "price of anarchy"]);
    for standing in
        comparison.ranking(comparison.by).into_iter().map(|index| &comparison.standings[index])
    {
        let Some(game) = &standing.game else { continue };
        let analysis = &game.analysis;
        table.row([
            standing.policy.clone(),
            analysis
                .worst()
                .map_or_else(|| "none found".to_owned(), |worst| describe_mix(game, worst)),
            describe_profile(game, &analysis.optimum.profile),
            rounded(analysis.prices.map_or(f64::NAN, |prices| prices.anarchy), 3),
        ]);
    }
    table
}
