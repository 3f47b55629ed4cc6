//! A search in words.

use makespan_study::{Finding, HeldOut, Metric, Requirement, SettingFigures, Tuning};

use super::unit_of;
use crate::words::{counted, listed, optional, percent, quantity, rough_quantity, told_apart};
use crate::{Document, Table};

pub(super) fn document(tuning: &Tuning) -> Document {
    let mut document = Document::default();
    document.say(conclusion(tuning).trim_end());
    let changes = tuning.changes();
    if !changes.is_empty() {
        let mut table = Table::new(["key", "value"]);
        changes.into_iter().for_each(|(key, value)| table.row([key, value].map(str::to_owned)));
        document.table(table);
    }
    document.table(figures(tuning));
    document.say(method(tuning));
    let lines = tuning.slurm_conf();
    if !lines.is_empty() {
        let mut table = Table::new(["to change in slurm.conf"]);
        lines.into_iter().for_each(|line| table.row([line]));
        document.table(table);
    }
    document
}

fn conclusion(tuning: &Tuning) -> String {
    let (by, label) = (tuning.by, tuning.by.label);
    let trained = change(by, [&tuning.baseline.training, &tuning.best.training]);
    let (held, place) = match &tuning.held_out {
        Some(HeldOut { figures: [old, new], stretches, .. }) => {
            let seeds = || counted(old.trials() as u64, "fresh seed");
            (
                change(by, [old, new]),
                stretches.map_or_else(seeds, |_| "the later half of the log".to_owned()),
            )
        }
        None => Default::default(),
    };
    let in_training = format!("In training, the best setting takes the {label} {trained}.");
    let difference = tuning.held_out.as_ref().map(|it| difference(tuning, it)).unwrap_or_default();
    let undefined: usize = tuning.judged().iter().map(|it| it.undefined(by)).sum();
    let same_jobs = if tuning.repeats_jobs {
        "Every trial replays the jobs of a list that could not be split. "
    } else {
        ""
    };
    match tuning.finding() {
        Finding::NoneFeasible => {
            let stated = tuning.requirements.iter().filter(|it| !it.is_implied);
            let limits = listed(stated.map(|it| limit(it, &tuning.baseline.training)));
            let which = if tuning.best.values.is_empty() {
                "the scenario as it is"
            } else {
                "the one below"
            };
            format!("No setting that was tried has {limits}. The nearest miss is {which}.")
        }
        Finding::NoneBetter => {
            let value = optional(tuning.baseline.training.mean(by), by.unit);
            let which = if tuning.unjudged() > 0 { "could be judged" } else { "was tried" };
            format!(
                "No setting that {which} is better than the scenario as it is, whose {label} is {value} in training."
            )
        }
        Finding::Exact => format!(
            "{}The best setting takes the {label} {trained}. Nothing here is random and no job was held out, so \
             that is exact for these tasks, and untested on others.",
            mended(tuning)
        ),
        Finding::Holds => format!(
            "The gain holds. On {place}, which the search never measured, the best setting takes the {label} {held}. {difference} {}",
            mended(tuning)
        ),
        Finding::HoldsForTheseJobs => format!(
            "The gain holds for these jobs, but is untested on others. {same_jobs}On {place} the best setting takes the {label} {held}. {difference} {}",
            mended(tuning)
        ),
        Finding::MeetsRequirements => format!(
            "The best setting keeps what you require, on {place} too. {}It takes the {label} {held}. {difference} {same_jobs}",
            mended(tuning)
        ),
        Finding::Unclear if undefined > 0 => format!(
            "The gain is not proven. {in_training} But on {place}, {} had no {label}.",
            counted(undefined as u64, "trial")
        ),
        Finding::Unclear => format!(
            "The gain is not proven. {in_training} On {place} it goes {held}, which chance could explain. {difference}"
        ),
        Finding::NoGain => format!(
            "The gain does not hold. {in_training} But on {place} it goes {held}. {difference}"
        ),
        Finding::BreaksRequirement => {
            let ([old, new], [_, broken]) = (tuning.judged(), tuning.broken());
            let broken = broken.into_iter().map(|it| {
                format!(
                    "{}, and has {}",
                    limit(&it, old),
                    optional(new.mean(it.metric), it.metric.unit)
                )
            });
            format!(
                "The best setting does not hold: on {place} it needs {}. It takes the {label} {held} there. \
                 A search goes up to its limits, so leave them a margin.",
                Vec::from_iter(broken).join("; it needs ")
            )
        }
    }
}

/// A sentence for each requirement that only the best setting keeps, each with a space after it.
fn mended(tuning: &Tuning) -> String {
    let (pair, [broken, _]) = (tuning.judged(), tuning.broken());
    let sentence = |it: &Requirement| {
        let [old, new] = pair.map(|figures| optional(figures.mean(it.metric), it.metric.unit));
        let limit = limit(it, pair[0]);
        format!(
            "You require {limit}: the scenario as it is has {old}, and the best setting {new}. "
        )
    };
    broken.iter().map(sentence).collect()
}

/// "from 4 s to 3 s (25% less)".
fn change(metric: Metric, pair: [&SettingFigures; 2]) -> String {
    let [old, new] = pair.map(|it| it.mean(metric));
    let share =
        old.zip(new).map(|(old, new)| new / old - 1.0).filter(|it| it.is_finite() && *it != 0.0);
    let share = share.map(|it| {
        format!(" ({} {})", percent(Some(it.abs())), if it < 0.0 { "less" } else { "more" })
    });
    let values = [old, new].map(|value| value.unwrap_or(f64::NAN));
    let [old, new] = values.map(told_apart(&values, metric.unit));
    format!("from {old} to {new}{}", share.unwrap_or_default())
}

fn difference(tuning: &Tuning, held_out: &HeldOut) -> String {
    let Some(estimate) = held_out.difference.map(|it| it.difference) else { return String::new() };
    let Some((low, high)) = estimate.interval else { return String::new() };
    let [mean, low, high] =
        [estimate.mean, low, high].map(|it| rough_quantity(it, 3, tuning.by.unit));
    let over = match held_out.stretches {
        Some(count) if tuning.is_of_games => {
            format!("Over {count} stretches of it, each played alone,")
        }
        Some(count) => format!("Over {count} stretches of it,"),
        None => "Seed by seed,".to_owned(),
    };
    format!("{over} the mean difference is {mean}, with a 95% interval from {low} to {high}.")
}

/// "a longest wait of at most 60 s".
fn limit(requirement: &Requirement, baseline: &SettingFigures) -> String {
    let Requirement { metric, is_upper, .. } = *requirement;
    let limit = requirement.limit(baseline.mean(metric)).unwrap_or(f64::NAN);
    format!(
        "{} at {} {}",
        metric.label,
        if is_upper { "most" } else { "least" },
        quantity(limit, metric.unit)
    )
}

fn figures(tuning: &Tuning) -> Table {
    let mut columns =
        vec![("baseline", &tuning.baseline.training), ("best", &tuning.best.training)];
    if let Some(HeldOut { figures: [old, new], .. }) = &tuning.held_out {
        columns = vec![
            ("baseline, training", columns[0].1),
            ("best, training", columns[1].1),
            ("baseline, held out", old),
            ("best, held out", new),
        ];
    }
    let mut table = Table::new(["metric"].into_iter().chain(columns.iter().map(|it| it.0)));
    let is_required =
        |metric| tuning.requirements.iter().any(|it| it.metric == metric && !it.is_implied);
    let mut metrics = tuning.metrics.clone();
    metrics.sort_by_key(|&it| (it != tuning.by, !is_required(it)));
    for metric in metrics {
        let values = Vec::from_iter(columns.iter().map(|it| it.1.mean(metric)));
        let ideal = if metric.more_is_better { 1.0 } else { 0.0 };
        if metric == tuning.by
            || is_required(metric)
            || values.iter().flatten().any(|&it| it != ideal)
        {
            let unit = unit_of(tuning, metric);
            let cells = values.into_iter().map(|value| unit.number(value));
            table.row([unit.heading(metric.label)].into_iter().chain(cells));
        }
    }
    table
}

fn method(tuning: &Tuning) -> String {
    let settings = counted(tuning.candidates.len() as u64, "setting");
    let mut sentences = vec![if tuning.is_exhaustive {
        format!("It tried each of the {settings}.")
    } else {
        format!("It tried {settings}, and there may be better ones.")
    }];
    sentences.extend(tuning.screened_up_to.map(|tasks| {
        format!(
            "They met a game without the strategies of more than {}, but the figures above are of the whole game.",
            counted(tasks, "task")
        )
    }));
    let broken = tuning
        .candidates
        .iter()
        .filter(|it| !it.is_feasible() && it.training.refusal().is_none())
        .count();
    if broken > 0 {
        sentences.push(format!(
            "Of those, {broken} broke a requirement, or left more work undone than the baseline."
        ));
    }
    let is_unset = |key| !tuning.best.values.contains_key(key);
    if tuning.winner.is_some() && tuning.dimensions.iter().any(|it| is_unset(&it.key)) {
        sentences.push("Parameters that are not listed did as well unchanged.".to_owned());
    }
    if tuning.is_random {
        sentences.push(format!(
            "All met the same {}.",
            counted(tuning.baseline.training.trials() as u64, "seed")
        ));
    }
    if tuning.is_of_games {
        sentences.push("Figures are the average player's, once all have adapted.".to_owned());
    }
    sentences.join(" ")
}
