//! An audit in words.

use std::collections::HashSet;

use makespan_study::{Audit, Audited, Candidate, Choice, LIMIT_JITTER};

use super::{by_gain, unit_of};
use crate::results::game::payoff_name;
use crate::words::{count, counted, percent, rough_quantity, rounded, sample, setting};
use crate::{Document, Table};

/// The most users who get a sentence, and the most strategies that one names.
const MOST_NAMED: usize = 10;

pub(super) fn document(audit: &Audit) -> Document {
    let mut document = Document::default();
    document.say(headline(audit));
    for user in by_gain(audit).into_iter().take(MOST_NAMED) {
        if let Some(gaming) = user.gaming() {
            document.say(sentences(audit, user, gaming));
        }
    }
    let suspects = audit.users.iter().filter_map(|user| Some((user, user.suspected()?)));
    let suspects = Vec::from_iter(suspects.map(|(user, (candidate, share))| {
        format!(
            "{} by {} with {}",
            user.name,
            percent(Some(share)),
            how(audit, &candidate.strategy)
        )
    }));
    if !suspects.is_empty() {
        let all = suspects.len() as u64;
        document.say(format!(
            "In the mean over the fresh replays, these users cut their {}: {}. But harmless changes \
             move a single replay as much, so the audit cannot tell that from luck.",
            payoff_name(audit.payoff),
            sample(suspects.into_iter().take(MOST_NAMED), all)
        ));
    }
    document.table(table(audit));
    document.say(method(audit));
    document
}

/// A strategy as it follows "with".
pub(in crate::results) fn how(audit: &Audit, strategy: &Choice) -> String {
    strategy.described(&audit.vary)
}

/// The share of their cost that a user really saves.
pub(in crate::results) fn share(user: &Audited) -> f64 {
    user.gaming().map_or(0.0, |gaming| gaming.gain / user.honest)
}

fn amount(audit: &Audit, value: f64) -> String {
    rough_quantity(value, 4, audit.payoff.unit())
}

fn headline(audit: &Audit) -> String {
    let (payoff, setting) = (payoff_name(audit.payoff), setting(audit.scenario.setup()));
    let gainers = audit.users.iter().filter_map(Audited::gaming).count() as u64;
    let audited = counted(audit.users.len() as u64, "user");
    let suspects = audit.users.iter().filter_map(Audited::suspected).count() as u64;
    if gainers > 0 {
        format!(
            "Gaming pays {setting}: {} of {audited} audited can cut their {payoff}.",
            count(gainers)
        )
    } else if suspects > 0 {
        format!(
            "Gaming may pay {setting}: for {} of {audited} audited, the replays are too chaotic to tell.",
            count(suspects)
        )
    } else {
        format!(
            "No gain from gaming was found {setting}: for the {audited} audited, no strategy that \
             was tried cuts their {payoff} by more than chance does."
        )
    }
}

fn sentences(audit: &Audit, user: &Audited, gaming: &Candidate) -> String {
    let payoff = payoff_name(audit.payoff);
    let others = match gaming.harm {
        harm if !gaming.harm_is_clear && harm != 0.0 => {
            format!("would change by {}, which chance could explain", amount(audit, harm))
        }
        0.0 => "would not change".to_owned(),
        harm if harm > 0.0 => format!("would rise by {}", amount(audit, harm)),
        harm => format!("would fall too, by {}", amount(audit, -harm)),
    };
    let is_alone = audit.scenario.setup().first_users().last() == Some(&1);
    let others = if is_alone { String::new() } else { format!(" That of the others {others}.") };
    format!(
        "With {}, {} would cut their {payoff} from {} to {}, or by {}.{others}",
        how(audit, &gaming.strategy),
        user.name,
        amount(audit, user.honest),
        amount(audit, user.best()),
        percent(Some(share(user))),
    )
}

fn table(audit: &Audit) -> Table {
    let unit = unit_of(audit);
    let [honest, gain, noise, harm] =
        ["honest", "gain", "chance", "harm"].map(|label| unit.heading(label));
    let mut table = Table::new(["user", &honest, "best strategy", &gain, &noise, "real", &harm]);
    for user in by_gain(audit) {
        let candidate = user.candidate.as_ref();
        let figure = |read: fn(&Candidate) -> f64| {
            unit.rounded(candidate.map(read).filter(|it| it.is_finite()), 3)
        };
        table.row([
            user.name.clone(),
            unit.rounded(user.honest, 4),
            candidate.map_or_else(|| "none is better".to_owned(), |it| how(audit, &it.strategy)),
            figure(|it| it.gain),
            figure(|it| it.noise),
            match (user.gaming(), user.suspected()) {
                (Some(_), _) => "yes",
                (_, Some(_)) => "perhaps",
                _ => "no",
            }
            .to_owned(),
            figure(|it| if it.is_real { it.harm } else { f64::NAN }),
        ]);
    }
    table
}

fn method(audit: &Audit) -> String {
    let (tried, mut seen) = (audit.users.iter().flat_map(|user| &user.tried), HashSet::new());
    let mut names = Vec::from_iter(tried.clone().map(|(strategy, _)| how(audit, strategy)));
    names.retain(|name| seen.insert(name.clone()));
    let all = names.len() as u64;
    let mut text = format!("They tried {}. ", sample(names.into_iter().take(MOST_NAMED), all));
    if tried.clone().any(|(_, cost)| cost.is_infinite()) {
        text += "A strategy does not count where it leaves more of the user's jobs unfinished. ";
    }
    let (replays, tried) = (audit.seeds.len(), count(tried.count() as u64));
    text += &match audit.jitter {
        Some(jitter) => format!(
            "The figures are those of the scenario as it stands. A gain is real if it exceeds what \
             harmless changes do by chance, allowing for {tried} tries, and holds in {replays} \
             fresh replays with such changes: submits up to {} s later, and limits up to {} longer.",
            rounded(jitter, 2),
            percent(Some(LIMIT_JITTER))
        ),
        None => format!(
            "The figures are means over {replays} seeds, other than those that chose the strategy. \
             A gain is real if chance does not explain it, allowing for the number of users."
        ),
    };
    text + &format!(" It took {}.", counted(audit.runs as u64, "run"))
}
