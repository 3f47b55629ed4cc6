//! A solved game in words.

use std::collections::BTreeSet;

use makespan_game::{Equilibrium, PathEnd, Proposition};
use makespan_study::{Analysis, CLAIMS, Choice, Game, Theoretical, TimeSource};

use super::{payoff_name, payoff_unit, prices};
use crate::words::{count, counted, listed, percent, quantity, told_apart};
use crate::{Document, Table};

/// Longer lists are left to the JSON.
const SHOWN: usize = 6;

pub(super) fn document(game: &Game, title: &str) -> Document {
    let (mut document, analysis) = (Document::default(), &game.analysis);
    document.say(introduction(game, title));
    document.say(alone(game));
    document.say([pure_equilibria(game, analysis), path(game)].join(" "));
    document.say(prices::paragraph(game));
    equilibria(game, &mut document);
    prices::in_metrics(game, &mut document);
    document.say(remarks(game));
    if let Some(theory) = &game.theory {
        theory_section(game, theory, &mut document);
    }
    document
}

pub(super) fn introduction(game: &Game, title: &str) -> String {
    let (keys, payoff) = (chosen_keys(game), payoff_name(game.payoff));
    format!("{title}. Each chooses {keys}, and wants their own {payoff} small.")
}

/// "`block`", or "`count` and `work`".
fn chosen_keys(game: &Game) -> String {
    let mut keys = BTreeSet::new();
    for choice in game.strategies.iter().flatten() {
        match &choice.settings {
            Some(settings) => keys.extend(settings.iter().map(|(key, _)| key)),
            None => keys.extend([&game.vary]),
        }
    }
    if keys.is_empty() {
        return "nothing".to_owned();
    }
    listed(keys.into_iter().map(|key| format!("`{key}`")))
}

/// "(240, 300)".
pub(super) fn describe_profile(game: &Game, profile: &[usize]) -> String {
    let labels: Vec<&str> = profile
        .iter()
        .zip(&game.strategies)
        .map(|(&strategy, choices)| choices[strategy].label.as_str())
        .collect();
    format!("({})", labels.join(", "))
}

/// "(240, 300)", or "all: 60 (40%), 120 (60%)".
pub(in crate::results) fn describe_mix(game: &Game, equilibrium: &Equilibrium) -> String {
    if let Some(crowd) = &game.crowd {
        return super::crowd::describe_mix(game, crowd);
    }
    if let Some(profile) = equilibrium.profile() {
        return describe_profile(game, &profile);
    }
    let own = |player: usize| describe_own_mix(&equilibrium.mix[player], &game.strategies[player]);
    if game.twins.iter().all(|&twin| twin == 0)
        && equilibrium.mix.iter().all(|mix| *mix == equilibrium.mix[0])
    {
        return format!("all: {}", own(0));
    }
    (0..game.players.len())
        .map(|player| format!("{}: {}", game.players[player], own(player)))
        .collect::<Vec<_>>()
        .join("; ")
}

/// "120 (60%), 60 (40%)".
pub(super) fn describe_own_mix(mix: &[f64], choices: &[Choice]) -> String {
    const NAMED: usize = 3;
    let mut played = Vec::from_iter(mix.iter().zip(choices).filter(|&(&share, _)| share > 0.0));
    played.sort_by(|a, b| b.0.total_cmp(a.0));
    let more = (played.len() > NAMED).then(|| format!("{} more", played.len() - NAMED));
    let shown = played
        .iter()
        .take(NAMED)
        .map(|&(&share, it)| format!("{} ({})", it.label, percent(Some(share))));
    Vec::from_iter(shown.chain(more)).join(", ")
}

/// "1.5 s each", or "1.5 s and 2.9 s".
pub(super) fn costs(game: &Game, costs: &[f64]) -> String {
    let all = Vec::from_iter(costs.iter().copied().map(told_apart(costs, game.payoff.unit())));
    if all.len() > 1 && all.iter().all(|cost| *cost == all[0]) {
        format!("{} each", all[0])
    } else {
        listed(all)
    }
}

pub(super) fn alone(game: &Game) -> String {
    let identical = game.twins.iter().all(|&twin| twin == 0);
    let best = |player: usize| {
        let (lone, who) =
            (&game.lone[player], if identical { "a user" } else { &game.players[player] });
        let cost = quantity(lone.costs[lone.best], game.payoff.unit());
        let best = game.strategies[player][lone.best].described(&game.vary);
        format!("{who} does best with {best} ({cost})")
    };
    format!(
        "Alone, {}.",
        listed((0..game.players.len()).filter(|&player| game.twins[player] == player).map(best))
    )
}

fn pure_equilibria(game: &Game, analysis: &Analysis) -> String {
    let pure: Vec<String> = analysis
        .equilibria
        .iter()
        .filter_map(Equilibrium::profile)
        .map(|profile| describe_profile(game, &profile))
        .collect();
    let more = (pure.len() > SHOWN).then(|| format!("{} more", pure.len() - SHOWN));
    let list = listed(pure.iter().take(SHOWN).cloned().chain(more));
    match (pure.len(), game.table.is_some()) {
        (0, true) => {
            "There is no pure equilibrium: whatever they choose, someone gains by changing."
                .to_owned()
        }
        (0, false) => "The search found no pure equilibrium.".to_owned(),
        (_, false) => format!("The search found nobody who gains by leaving {list}."),
        (1, true) => {
            format!("There is one pure equilibrium, which nobody gains by leaving: {list}.")
        }
        (many, true) => {
            format!("There are {many} pure equilibria, which nobody gains by leaving: {list}.")
        }
    }
}

fn path(game: &Game) -> String {
    let path = &game.analysis.path;
    let steps = |from: usize| {
        let mut steps: Vec<String> =
            path.profiles[from..].iter().map(|profile| describe_profile(game, profile)).collect();
        if steps.len() > SHOWN + 1 {
            steps.splice(SHOWN - 2..steps.len() - 2, ["…".to_owned()]);
        }
        steps.join(" → ")
    };
    match path.end {
        PathEnd::Equilibrium if path.moves.is_empty() => {
            "What is best alone is an equilibrium together.".to_owned()
        }
        PathEnd::Equilibrium => {
            format!("Taking turns at best responses, they settle: {}.", steps(0))
        }
        PathEnd::Cycle(from) => format!(
            "Taking turns at best responses, they go round a cycle of {}: {}.",
            counted((path.moves.len() - from) as u64, "move"),
            steps(from)
        ),
        PathEnd::Unfinished => format!(
            "Best responses had not settled after {}.",
            counted(path.moves.len() as u64, "move")
        ),
    }
}

fn equilibria(game: &Game, document: &mut Document) {
    let unit = payoff_unit(game);
    let expected = unit.heading(&payoff_name(game.payoff));
    let mut table = Table::new(["equilibrium", &expected, "regret", "Pareto-efficient"]);
    let is_worst =
        |found: &Equilibrium| game.analysis.worst().is_some_and(|it| it.mix == found.mix);
    let mut shown = Vec::from_iter(&game.analysis.equilibria);
    // The one that the text discusses comes first.
    shown.sort_by_cached_key(|found| !is_worst(found));
    for &found in shown.iter().take(SHOWN) {
        let interval = game
            .regret_interval(&found.mix)
            .map(|(low, high)| format!("{} to {}", unit.rounded(low, 2), unit.rounded(high, 2)));
        let costs: Vec<String> = found.costs.iter().map(|&cost| unit.rounded(cost, 4)).collect();
        let efficient = match (found.pareto_efficient, &game.table) {
            (false, _) => "no",
            (true, Some(_)) => "yes",
            (true, None) => "as far as searched",
        };
        table.row([
            describe_mix(game, found),
            costs.join(", "),
            interval.unwrap_or_else(|| unit.rounded(found.regret, 2)),
            efficient.to_owned(),
        ]);
        table.mark_if(shown.len() > 1 && is_worst(found));
    }
    if !game.analysis.equilibria.is_empty() {
        document.table(table);
    }
}

/// What else is known of the equilibria, and what it took to find them.
fn remarks(game: &Game) -> String {
    let (analysis, mut sentences) = (&game.analysis, Vec::<String>::new());
    let found = analysis.equilibria.len();
    if found > SHOWN {
        sentences.push(format!("--json lists all {found} equilibria found."));
    }
    if analysis.complete && analysis.continuum {
        let blends = "Ties make some blends of these equilibria too, none of them better or worse \
                      in total. There is no other.";
        sentences.push(blends.to_owned());
    } else if analysis.complete {
        sentences.push("There is no other equilibrium.".to_owned());
    }
    let has_twins = game.twins.iter().enumerate().any(|(player, &twin)| player != twin);
    if found > 0 && game.players.len() > 2 && has_twins {
        sentences.push("Identical players can trade places.".to_owned());
    }
    if let Some(near) = &analysis.near_miss {
        let (regret, mix) = (quantity(near.regret, game.payoff.unit()), describe_mix(game, near));
        sentences.push(format!("The nearest miss, {mix}, has a regret of {regret}."));
    }
    if let Some(front) = &analysis.front {
        sentences.push(format!("The Pareto front has {}.", counted(front.len() as u64, "profile")));
    }
    if game.replications > 1 {
        sentences.push("Regret is a 95% interval.".to_owned());
    }
    let unfinished = game.surface().iter().filter(|cell| cell.unfinished > 0).count();
    if unfinished > 0 {
        let profiles = counted(unfinished as u64, "profile");
        sentences.push(format!("In {profiles} unfinished work costs its owner infinitely much."));
    }
    if game.simulated_tasks > 0 {
        sentences.push(format!("{} tasks were simulated.", count(game.simulated_tasks)));
    }
    sentences.join(" ")
}

fn theory_section(game: &Game, theory: &Theoretical, document: &mut Document) {
    let label = |strategy: usize| &game.strategies[0][strategy].label;
    let source = match theory.source {
        TimeSource::Discrete => "discrete bound",
        TimeSource::Simulated => "simulated time",
        TimeSource::Measured => "measured time",
    };
    document.heading("The paper's theory");
    let unique = if theory.claims.best_is_unique {
        ""
    } else {
        " (tied with another size, which the paper rules out)"
    };
    let surface = theory.simulated_claims.as_ref().map(|_| {
        let found = pure_equilibria(game, &theory.analysis);
        found.replacen("There", " On the theoretical surface there", 1)
    });
    document.say(format!(
        "T is a lone user's {source}, and is least at j* = {}{unique}.{}",
        label(theory.claims.best),
        surface.unwrap_or_default()
    ));

    let unit = payoff_unit(game);
    let verdict = |claim: &Proposition| match &claim.deviation {
        None => "yes".to_owned(),
        Some(change) => {
            format!("no: {} saves {}", label(change.to), unit.after(&unit.rounded(change.gain, 3)))
        }
    };
    let header = ["claim", "premise met", "profile", "an equilibrium", "in simulation"];
    let mut table =
        Table::new(header.into_iter().take(4 + usize::from(theory.simulated_claims.is_some())));
    for (claim, checked) in
        CLAIMS.iter().filter_map(|claim| Some((claim, (claim.of)(&theory.claims)?)))
    {
        let cells = [
            claim.name.to_owned(),
            if checked.premise { "yes" } else { "no" }.to_owned(),
            describe_profile(game, &checked.profile),
            verdict(checked),
        ];
        table.row(
            cells
                .into_iter()
                .chain(theory.simulated_claims.as_ref().and_then(claim.of).map(verdict)),
        );
    }
    document.table(table);
    let note = &theory.claims.pareto_note;
    if note.premise {
        let refuted = note
            .efficient
            .first()
            .map(|profile| format!("fails here: {} is efficient", describe_profile(game, profile)));
        document.say(format!(
            "Its claim that equilibria are Pareto-inefficient {}.",
            refuted.as_deref().unwrap_or("holds here")
        ));
    }
}
