//! The pictures of a game.

use makespan_game::{Equilibrium, local_minima};
use makespan_model::Param;
use makespan_study::{Analysis, Bounds, Cell, Choice, Game};

use super::grids::{beside_theory, path};
use super::{describe_profile, payoff_name, payoff_unit, worst_name};
use crate::words::{capitalised, sample};
use crate::{Axis, Categories, Figure, RowPlot, Series, Style, XyPlot};

pub(super) fn figures(game: &Game, title: &str) -> Vec<(&'static str, Figure)> {
    let theory = game
        .theory
        .as_ref()
        .filter(|theory| theory.simulated_claims.is_some())
        .zip(game.table.as_ref());
    let figures = [
        Some(("lone", lone(game))),
        mixes(game, title).map(|figure| ("mix", figure)),
        game.table
            .as_ref()
            .filter(|_| game.players.len() == 2)
            .map(|table| ("path", path(game, table, title))),
        (game.players.len() == 2 && game.crowd.is_none()).then(|| ("pareto", pareto(game, title))),
        theory.map(|(theory, table)| ("theory", beside_theory(game, table, theory, title))),
    ];
    figures.into_iter().flatten().collect()
}

/// "Finish time of alice".
pub(super) fn payoff_of(game: &Game, player: usize) -> String {
    format!("{} of {}", capitalised(&payoff_name(game.payoff)), game.players[player])
}

pub(super) fn payoff_axis(game: &Game, label: &str) -> Axis {
    payoff_unit(game).axis(&capitalised(label)).log_if_wide()
}

pub(super) fn choice_name(game: &Game) -> String {
    if game.vary == "block" {
        "Block size".to_owned()
    } else {
        capitalised(&game.vary.replace(['_', '.'], " "))
    }
}

/// The mixed equilibrium to plot, with its name: the one that the text discusses, if that is mixed.
pub(super) fn mixed<'a>(game: &Game, analysis: &'a Analysis) -> Option<(&'a Equilibrium, String)> {
    let found =
        analysis.worst().into_iter().chain(&analysis.equilibria).find(|found| !found.pure)?;
    let is_discussed = game.analysis.worst().is_some_and(|worst| std::ptr::eq(worst, found));
    Some((
        found,
        if is_discussed {
            format!("{}, a mix", worst_name(game))
        } else {
            "a mixed equilibrium".to_owned()
        },
    ))
}

/// A plot over a player's strategies, with the position of each.
fn over_strategies(game: &Game, player: usize, y: Axis) -> (XyPlot, Vec<f64>) {
    let (choices, label) = (&game.strategies[player], choice_name(game));
    let plain = |choice: &Choice| {
        if let Param::Number(number) = choice.value {
            choice.label.parse::<f64>().ok().map(|_| number)
        } else {
            None
        }
    };
    match choices.iter().map(plain).collect::<Option<Vec<f64>>>() {
        Some(numbers) => (XyPlot::new(Axis::new(label).log_if_wide(), y), numbers),
        None => (
            XyPlot::categorical(
                Categories::new(label, choices.iter().map(|choice| &choice.label)),
                y,
            ),
            (0..choices.len()).map(|index| index as f64).collect(),
        ),
    }
}

fn leaders(game: &Game) -> impl Iterator<Item = usize> {
    (0..game.players.len()).filter(|&player| game.twins[player] == player)
}

/// The paper's Figure 1.
fn lone(game: &Game) -> Figure {
    type Bound = (&'static str, fn(&Bounds) -> Option<f64>);
    let bounds: [Bound; 3] = [
        ("discrete bound", Bounds::discrete),
        ("fluid bound with transfer", Bounds::fluid_with_transfer),
        ("fluid bound", |bounds| Some(bounds.fluid())),
    ];
    let panel = |player: usize| {
        let (lone, (plot, xs)) = (
            &game.lone[player],
            over_strategies(game, player, payoff_axis(game, &payoff_name(game.payoff))),
        );
        let point = |strategy: usize| (xs[strategy], lone.costs[strategy]);
        let name = if game.simulated_tasks > 0 { "simulated" } else { "measured" };
        let mut plot =
            plot.series(Series::new(name, Style::LineAndPoints, (0..xs.len()).map(point)));
        for (name, of) in bounds {
            let points: Vec<_> = xs
                .iter()
                .zip(&lone.bounds)
                .filter_map(|(&x, bounds)| Some((x, of(bounds.as_ref()?)?)))
                .collect();
            if !points.is_empty() {
                plot = plot.series(Series::new(name, Style::Dashed, points));
            }
        }
        let label = |strategy: usize| &game.strategies[player][strategy].label;
        let plot = plot.annotate(point(lone.best), format!("{} (best)", label(lone.best)));
        let others = local_minima(&lone.costs).into_iter().filter(|&minimum| minimum != lone.best);
        let panel = others
            .fold(plot, |plot, minimum| plot.annotate(point(minimum), label(minimum)))
            .panel();
        if leaders(game).count() > 1 { panel.titled(&game.players[player]) } else { panel }
    };
    let title = format!("{} of a lone user", capitalised(&payoff_name(game.payoff)));
    leaders(game)
        .map(panel)
        .fold(Figure::new(title).subtitle("Local minima are ringed").columns(2), Figure::panel)
}

fn mixes(game: &Game, title: &str) -> Option<Figure> {
    let (found, name) = mixed(game, &game.analysis)?;
    let is_new = |&player: &usize| {
        game.twins[player] == player || found.mix[player] != found.mix[game.twins[player]]
    };
    let panel = |player: usize| {
        let played = found.mix[player]
            .iter()
            .zip(&game.strategies[player])
            .filter(|&(&share, _)| share > 0.0);
        let is_alike =
            |&other: &usize| other == player || (game.twins[other] == player && !is_new(&other));
        let alike = Vec::from_iter(
            (0..game.players.len()).filter(is_alike).map(|it| game.players[it].clone()),
        );
        let rows = RowPlot::new(Axis::in_unit("Probability", "%"));
        played
            .fold(rows, |rows, (share, choice)| {
                rows.row(choice.described(&game.vary), 100.0 * share, None)
            })
            .bars()
            .titled(sample(alike.iter().take(2).cloned(), alike.len() as u64))
    };
    let figure = Figure::new(capitalised(&name)).subtitle(title).columns(3);
    Some((0..game.players.len()).filter(is_new).map(panel).fold(figure, Figure::panel))
}

fn pareto(game: &Game, title: &str) -> Figure {
    let (analysis, surface) = (&game.analysis, game.surface());
    let point = |costs: &[f64]| (costs[0], costs[1]);
    let on_front =
        |cell: &&Cell| analysis.front.as_ref().is_some_and(|front| front.contains(&cell.profile));
    let axis = |player: usize| payoff_axis(game, &payoff_of(game, player));
    let optimum = if game.table.is_some() { "social optimum" } else { "cheapest found" };
    let choices = |cell: &Cell| vec![describe_profile(game, &cell.profile)];
    let mut plot = XyPlot::new(axis(0), axis(1))
        .series(
            Series::new("profiles", Style::Points, surface.iter().map(|cell| point(&cell.costs)))
                .details(surface.iter().map(choices))
                .muted(),
        )
        .series(Series::new(
            "Pareto front",
            Style::LineAndPoints,
            surface.iter().filter(on_front).map(|cell| point(&cell.costs)),
        ))
        .series(Series::new(
            if analysis.complete { "equilibria" } else { "equilibria found" },
            Style::Points,
            analysis.equilibria.iter().map(|found| point(&found.costs)),
        ))
        .annotate(
            point(&analysis.optimum.costs),
            format!("{optimum} {}", describe_profile(game, &analysis.optimum.profile)),
        );
    if let Some(worst) = analysis.worst() {
        plot = plot.annotate(point(&worst.costs), worst_name(game));
    }
    Figure::new("What equilibrium costs").subtitle(title).panel(plot.panel())
}
