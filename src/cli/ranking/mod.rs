//! What `compare` and `sweep` both show of a ranking.

mod conclusion;

use makespan_report::Document;
use makespan_report::words::{heading, listed, number, rounded, with_margins};
use makespan_study::{Estimate, Metric, Ranking, Verdict};

use super::folder::finite;
pub(super) use conclusion::conclusion;

/// The indices of the metrics worth a column: the one that ranks, the mean response, and those of
/// `others` that say something.
pub(super) fn telling_metrics(ranking: &Ranking, others: impl Fn(&str) -> bool) -> Vec<usize> {
    let tells = |index: usize| {
        let trivial = match ranking.metrics[index].key {
            "fairness" => Some(1.0),
            "unfinished" => Some(0.0),
            _ => None,
        };
        let mut means = ranking.order.iter().filter_map(|&variant| ranking.mean(variant, index));
        means.any(|mean| Some(mean) != trivial)
    };
    let is_shown = |&index: &usize| {
        let metric = ranking.metrics[index];
        index != ranking.by
            && (metric == Metric::MEAN_RESPONSE || others(metric.key) && tells(index))
    };
    [ranking.by].into_iter().chain((0..ranking.metrics.len()).filter(is_shown)).collect()
}

pub(super) fn headings(ranking: &Ranking, metrics: &[usize]) -> Vec<String> {
    let metrics = metrics.iter().map(|&index| ranking.metrics[index]);
    metrics.map(|metric| heading(metric.label, metric.unit)).collect()
}

/// A mean with its margins, for a table.
pub(super) fn shown(estimate: Option<Estimate>) -> String {
    match estimate {
        Some(Estimate { mean, interval: Some((low, high)) }) if high > low => {
            with_margins(rounded(mean, 4), [mean - low, high - mean].map(|it| rounded(it, 2)))
        }
        _ => number(estimate.map_or(f64::NAN, |estimate| estimate.mean)),
    }
}

/// A mean in a column of metrics. Outside that of the ranking it has only its longer margin, which
/// keeps the table narrow.
pub(super) fn shown_in(ranking: &Ranking, metric: usize, estimate: Option<Estimate>) -> String {
    let evened = |Estimate { mean, interval }| {
        let margin = interval.map(|(low, high): (f64, f64)| (mean - low).max(high - mean));
        Estimate { mean, interval: margin.map(|margin| (mean - margin, mean + margin)) }
    };
    shown(if metric == ranking.by { estimate } else { estimate.map(evened) })
}

/// How two variants compare in the metric that ranks. `first` is the one that comes first.
pub(super) fn verdict(
    ranking: &Ranking,
    (first, second): (usize, usize),
    name: impl Fn(usize) -> String,
) -> String {
    if ranking.outdoes(first, second) {
        return format!("{} leaves less unfinished", name(first));
    }
    match (ranking.verdict(first, second, ranking.by), ranking.outdone_by(second)) {
        (None, _) => "cannot be compared".to_owned(),
        (Some(Verdict::Tie), _) => "tie".to_owned(),
        (Some(Verdict::Unclear), _) => "no clear difference".to_owned(),
        (Some(Verdict::Unproven), _) => "not proved: a figure is only a bound".to_owned(),
        (Some(Verdict::Better), _) => format!("{} is better", name(first)),
        (Some(Verdict::Worse), None) => format!("{} is better", name(second)),
        (Some(Verdict::Worse), Some(other)) => {
            format!("{} leaves more unfinished than {}", name(second), name(other))
        }
    }
}

/// What the intervals mean, where each variant is a `noun`.
pub(super) fn method(ranking: &Ranking, noun: &str) -> String {
    match (ranking.is_random(), ranking.seeds.len()) {
        (false, _) => "Nothing here is random, so one run of each is exact.".to_owned(),
        (true, 1) => {
            "This scenario is random, and one replication cannot tell a difference from chance."
                .to_owned()
        }
        (true, runs) => format!(
            "Each {noun} ran with the same {runs} seeds, which --json and --out list. The margins \
             give 95% intervals. Those of the paired differences hold for all pairs together \
             (Bonferroni), and one that includes 0 means no clear difference."
        ),
    }
}

/// Adds the seeds, which are too long for the terminal, to the account of a page.
pub(super) fn list_seeds(ranking: &Ranking, account: &mut Document) {
    if ranking.is_random() {
        let seeds = listed(ranking.seeds.iter().map(u64::to_string));
        account.say(format!("Seeds, each of which `--set seed=` repeats: {seeds}."));
    }
}

/// The mean, the low end and the high end.
pub(super) fn numbers(estimate: Option<Estimate>) -> [Option<f64>; 3] {
    let interval = estimate.and_then(|estimate| estimate.interval);
    [
        estimate.and_then(|estimate| finite(estimate.mean)),
        interval.map(|ends| ends.0),
        interval.map(|ends| ends.1),
    ]
}
