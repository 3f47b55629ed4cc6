//! A game that was sampled, in words.

mod plots;

use makespan_stats::Interval;
use makespan_study::{CROWD_TOLERANCE, Crowd, CrowdSolution, Estimate, Game};

use super::text::{alone, describe_own_mix, introduction};
use super::{payoff_name, payoff_unit, prices};
use crate::output::{Folder, WriteError, cell};
use crate::results::ranking::{symmetric, value_cell};
use crate::words::{count, counted, listed, percent};
use crate::{DisplayUnit, Document, Table};
pub(super) use plots::figures;

pub(super) fn document(game: &Game, crowd: &Crowd, title: &str) -> Document {
    let mut document = Document::default();
    document.say(introduction(game, title));
    document.say(alone(game));
    document.say(equilibrium(game, crowd));
    document.say(anarchy(game, crowd));
    prices::in_metrics(game, &mut document);
    if !crowd.smaller.is_empty() {
        document.table(sizes(game, crowd));
    }
    if let Some(sentence) = learning(crowd) {
        document.say(sentence);
    }
    document.say(format!(
        "The regret comes from {} fresh samples, and intervals are of 95%. In all, {} simulated {} tasks.",
        count(crowd.whole.found.samples as u64),
        counted(crowd.runs, "run"),
        count(game.simulated_tasks),
    ));
    document
}

/// What sentences call the players of a class.
fn class_name(game: &Game, crowd: &Crowd, class: usize) -> String {
    let first = &game.players[crowd.leaders[class]];
    match crowd.whole.classes[class].players {
        _ if crowd.leaders.len() == 1 => "each".to_owned(),
        1 => first.clone(),
        players => format!("the {players} like {first}"),
    }
}

/// "each chooses 60 (40%), 120 (60%)".
pub(super) fn describe_mix(game: &Game, crowd: &Crowd) -> String {
    let own = |(class, &leader): (usize, &usize)| {
        let mix = describe_own_mix(&crowd.whole.found.mix[class], &game.strategies[leader]);
        let is_one = crowd.leaders.len() == 1 || crowd.whole.classes[class].players == 1;
        let verb = if is_one { "chooses" } else { "choose" };
        format!("{} {verb} {mix}", class_name(game, crowd, class))
    };
    Vec::from_iter(crowd.leaders.iter().enumerate().map(own)).join("; ")
}

/// "7 on 120, 3 on 240", for the cheapest counts.
pub(super) fn describe_counts(game: &Game, crowd: &Crowd) -> String {
    let own = |(counts, &leader): (&Vec<u32>, &usize)| {
        let chosen = counts.iter().zip(&game.strategies[leader]).filter(|(count, _)| **count > 0);
        Vec::from_iter(chosen.map(|(count, choice)| format!("{count} on {}", choice.label)))
            .join(", ")
    };
    Vec::from_iter(crowd.whole.cheapest[0].0.iter().zip(&crowd.leaders).map(own)).join("; ")
}

/// A mean with the longer of its margins.
fn estimate(unit: DisplayUnit, interval: Option<Interval>) -> String {
    let both = |Interval { mean, low, high }| Estimate { mean, interval: Some((low, high)) };
    unit.estimate(interval.map(both).map(symmetric))
}

/// The most that the regret may be, as a share of the cost.
fn regret_share(solution: &CrowdSolution) -> String {
    percent(Some((solution.found.greatest_share() * 1e4).ceil() / 1e4))
}

fn equilibrium(game: &Game, crowd: &Crowd) -> String {
    let (whole, mix) = (&crowd.whole, describe_mix(game, crowd));
    let Interval { mean, low, high } = whole.regret();
    let unit = DisplayUnit::suiting(game.payoff.unit(), [high]);
    let [mean, low, high] = [mean, low, high].map(|end| unit.rounded(end, 2));
    let (regret, share) = (unit.after(&mean), regret_share(whole));
    if whole.is_equilibrium() {
        format!(
            "In an equilibrium, or nearly one, {mix}. By leaving it a player saves {regret} \
             ({low} to {high}), which is at most {share} of their cost."
        )
    } else {
        format!(
            "No mix was shown to be within {} of an equilibrium. In the nearest, {mix}. By leaving it \
             a player saves {regret} ({low} to {high}), or up to {share} of their cost. Higher \
             `limits.profiles` and `limits.study_tasks` allow more samples.",
            percent(Some(CROWD_TOLERANCE)),
        )
    }
}

fn anarchy(game: &Game, crowd: &Crowd) -> String {
    let (whole, unit) = (&crowd.whole, payoff_unit(game));
    let of_class = |class: usize| {
        let cost = unit.after(&unit.rounded(whole.mixed.of_class(class, 0), 4));
        format!("{cost} for {}", class_name(game, crowd, class))
    };
    let by_class = match crowd.leaders.len() {
        1 => String::new(),
        classes => format!(": {}", listed((0..classes).map(of_class))),
    };
    let price = whole.price_of_anarchy().map(|price| {
        format!(" So the price of anarchy is {} or more.", estimate(DisplayUnit::NONE, Some(price)))
    });
    format!(
        "Under it the average player can expect {}{by_class}. Cooperating at the cheapest counts \
         that were met ({}) would give them {}.{}",
        unit.after(&estimate(unit, whole.mixed.interval())),
        describe_counts(game, crowd),
        unit.after(&estimate(unit, whole.cheapest[0].1.interval())),
        price.unwrap_or_default(),
    )
}

fn sizes(game: &Game, crowd: &Crowd) -> Table {
    let unit = payoff_unit(game);
    let cost = unit.heading(&payoff_name(game.payoff));
    let mut table =
        Table::new(["players", &cost, "in cooperation", "price of anarchy", "regret at most"]);
    for size in crowd.sizes() {
        table.row([
            count(size.players().into()),
            estimate(unit, size.mixed.interval()),
            estimate(unit, size.cheapest[0].1.interval()),
            estimate(DisplayUnit::NONE, size.price_of_anarchy()),
            regret_share(size),
        ]);
    }
    table
}

fn learning(crowd: &Crowd) -> Option<String> {
    let (learnt, steps) = (crowd.learnt()?, crowd.learning.len() - 1);
    let [swing, apart] = [learnt.swing, learnt.distance].map(|share| {
        if share < 0.01 { "under 1%".to_owned() } else { format!("{:.0}%", 100.0 * share) }
    });
    let end = if learnt.is_settled {
        format!(
            "are steady after {steps} steps, at a mix that differs from this one in {apart} of their choices"
        )
    } else {
        format!(
            "have not settled after {steps} steps: {swing} of their choices still swing, \
             about a mix that differs from this one in {apart}. Each step sees only a few samples, \
             which keeps them moving too"
        )
    };
    Some(format!("Players who begin at random and learn by Hedge {end}."))
}

/// `crowd.csv` and `anarchy.csv`.
pub(super) fn write_files(game: &Game, crowd: &Crowd, folder: &Folder) -> Result<(), WriteError> {
    let mut sheet =
        folder.sheet("crowd.csv", ["class", "strategy", "probability", "cheapest_count"])?;
    let CrowdSolution { found, cheapest, .. } = &crowd.whole;
    for (class, &leader) in crowd.leaders.iter().enumerate() {
        for (at, choice) in game.strategies[leader].iter().enumerate() {
            let name = cell(&game.players[leader]);
            sheet.row((name, value_cell(choice), found.mix[class][at], cheapest[0].0[class][at]));
        }
    }
    sheet.finish()?;
    let header = ["players", "equilibrium", "cooperation", "price_of_anarchy", "low", "high"];
    let mut sheet = folder.sheet("anarchy.csv", header)?;
    for size in crowd.sizes() {
        let (price, cost) =
            (size.price_of_anarchy(), size.is_equilibrium().then(|| size.mixed.cost()));
        let ends = (price.map(|it| it.mean), price.map(|it| it.low), price.map(|it| it.high));
        sheet.row((size.players(), cost, size.cheapest[0].1.interval().map(|it| it.mean), ends));
    }
    sheet.finish()
}
