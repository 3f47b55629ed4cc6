//! The pictures of a game.

use makespan_game::{Profile, Table, best_responses, local_minima};
use makespan_model::Param;
use makespan_study::{Analysis, Bounds, Cell, Choice, Game, Theoretical};

use super::{describe_profile, payoff_name, payoff_unit};
use crate::words::capitalised;
use crate::{
    Axis, Categories, Figure, GridPlot, Marks, Panel, RowPlot, Series, Shape, Style, XyPlot,
};

/// The surfaces, each with its heading. Of more than two players, a slice of the first one's.
pub(super) fn grids(game: &Game) -> Vec<(String, GridPlot)> {
    let Some(table) = &game.table else { return Vec::new() };
    match game.players.len() {
        1 => Vec::new(),
        2 => (0..2)
            .map(|player| {
                let grid = grid(game, table, &game.analysis, player, cost_axis(game, &[table]));
                (payoff_of(game, player), grid.marks(responses(game, table, player)))
            })
            .collect(),
        _ => vec![(payoff_of(game, 0), slice(game, table))],
    }
}

pub(super) fn surfaces(grids: &[(String, GridPlot)], title: &str) -> Vec<(&'static str, Figure)> {
    let figure = |view: fn(&GridPlot) -> _| {
        grids.iter().fold(Figure::new(title), |figure, (heading, grid)| {
            figure.panel(Panel::titled(view(grid), heading))
        })
    };
    if grids.is_empty() {
        Vec::new()
    } else {
        vec![("surface", figure(GridPlot::heat_map)), ("surface-3d", figure(GridPlot::surface))]
    }
}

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

/// Work that is left undone costs its user infinitely much.
const UNFINISHED: &str = "unfinished";

/// "Finish time of alice".
fn payoff_of(game: &Game, player: usize) -> String {
    format!("{} of {}", capitalised(&payoff_name(game.payoff)), game.players[player])
}

fn payoff_axis(game: &Game) -> Axis {
    payoff_unit(game).axis(&capitalised(&payoff_name(game.payoff))).log_if_wide()
}

/// An axis that holds every cost of these tables.
fn cost_axis(game: &Game, tables: &[&Table]) -> Axis {
    let costs = tables.iter().flat_map(|table| {
        table.shape().profiles().flat_map(|profile| table.costs(&profile).unwrap_or_default())
    });
    let costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
    let (least, most) = costs
        .iter()
        .fold((f64::INFINITY, 0.0), |(least, most), &cost| (cost.min(least), cost.max(most)));
    let axis = payoff_axis(game).covering(costs);
    // Colour tells far fewer values apart than position does.
    if least > 0.0 && most > 8.0 * least { axis.log() } else { axis }
}

fn choice_name(game: &Game) -> String {
    if game.vary == "block" {
        "Block size".to_owned()
    } else {
        capitalised(&game.vary.replace(['_', '.'], " "))
    }
}

fn strategies(game: &Game, player: usize, whose: &str) -> Categories {
    Categories::new(
        format!("{} of {whose}", choice_name(game)),
        game.strategies[player].iter().map(|choice| &choice.label),
    )
}

fn plain_grid(game: &Game, axis: Axis, value: impl Fn(usize, usize) -> f64) -> GridPlot {
    GridPlot::new(
        strategies(game, 0, &game.players[0]),
        strategies(game, 1, &game.players[1]),
        axis,
        value,
    )
    .infinity_means(UNFINISHED)
}

fn cost(table: &Table, profile: &[usize], player: usize) -> f64 {
    table.costs(profile).map_or(f64::NAN, |costs| costs[player])
}

fn at(profile: &Profile) -> (usize, usize) {
    (profile[0], profile[1])
}

fn responses(game: &Game, table: &Table, player: usize) -> Marks {
    let best = best_responses(table).map(|both| both[player].clone()).unwrap_or_default();
    let cells = best.into_iter().enumerate().flat_map(|(other, best)| {
        best.into_iter().map(move |own| if player == 0 { (own, other) } else { (other, own) })
    });
    let shape = [Shape::Dash, Shape::Bar][player];
    Marks::new(format!("best response of {}", game.players[player]), shape, cells)
}

fn pure_equilibria(analysis: &Analysis) -> Marks {
    let cells = analysis.equilibria.iter().filter_map(|found| Some(at(&found.profile()?)));
    Marks::new("pure equilibrium", Shape::Star, cells)
}

fn grid(game: &Game, table: &Table, analysis: &Analysis, player: usize, axis: Axis) -> GridPlot {
    let mixed =
        analysis.equilibria.iter().find(|found| !found.pure).into_iter().flat_map(|found| {
            table.shape().full_profiles().map(move |profile| {
                (at(&profile), found.mix[0][profile[0]] * found.mix[1][profile[1]])
            })
        });
    let optima = table.shape().with_mirror(&analysis.optimum.profile);
    plain_grid(game, axis, |x, y| cost(table, &[x, y], player))
        .marks(Marks::weighted("mixed equilibrium", Shape::Circle, mixed))
        .marks(Marks::new("social optimum", Shape::Diamond, optima.iter().map(at)))
        .marks(pure_equilibria(analysis))
}

/// Where two players go when they take turns at best responses.
fn path(game: &Game, table: &Table, title: &str) -> Figure {
    let mean = |x, y| (cost(table, &[x, y], 0) + cost(table, &[x, y], 1)) / 2.0;
    let plot = plain_grid(game, cost_axis(game, &[table]), mean)
        .marks(pure_equilibria(&game.analysis))
        .path("best response", game.analysis.path.profiles.iter().map(at));
    let subtitle = format!("{title}; the colour is their mean {}", payoff_name(game.payoff));
    Figure::new("Taking turns at best responses").subtitle(subtitle).panel(plot.heat_map())
}

/// The first player against the second and the second's twins, the rest being at the optimum.
fn slice(game: &Game, table: &Table) -> GridPlot {
    let follows = |player: usize| player > 0 && game.twins[player] == game.twins[1];
    let profile = |own: usize, other: usize| -> Profile {
        let choice = |(player, &fixed): (usize, &usize)| {
            if player == 0 {
                own
            } else if follows(player) {
                other
            } else {
                fixed
            }
        };
        game.analysis.optimum.profile.iter().enumerate().map(choice).collect()
    };
    let pure = game.analysis.equilibria.iter().filter_map(|found| found.profile());
    let pure = pure
        .filter(|found| *found == profile(found[0], found[1]))
        .map(|found| (found[0], found[1]));
    let whose = if (1..game.players.len()).all(follows) {
        "all the others".to_owned()
    } else {
        format!("{} and their like, the rest cooperating", game.players[1])
    };
    GridPlot::new(
        strategies(game, 0, &game.players[0]),
        strategies(game, 1, &whose),
        cost_axis(game, &[table]),
        |own, other| cost(table, &profile(own, other), 0),
    )
    .infinity_means(UNFINISHED)
    .marks(Marks::new("pure equilibrium", Shape::Star, pure))
}

/// The paper's Figure 2.
fn beside_theory(game: &Game, table: &Table, theory: &Theoretical, title: &str) -> Figure {
    let axis = cost_axis(game, &[table, &theory.table]);
    let simulated = grid(game, table, &game.analysis, 0, axis.clone());
    let theoretical = grid(game, &theory.table, &theory.analysis, 0, axis);
    // The floor keeps mere rounding from being shown in full colour.
    let gap = Axis::in_unit("Simulated − theoretical", "%").diverging().covering([1.0]);
    let difference = plain_grid(game, gap, |x, y| {
        100.0 * (cost(table, &[x, y], 0) / cost(&theory.table, &[x, y], 0) - 1.0)
    });
    let views =
        [(simulated, "Simulated"), (theoretical, "Theoretical"), (difference, "Difference")];
    let panels = views
        .iter()
        .map(|(grid, name)| grid.surface().titled(*name))
        .chain(views.iter().map(|(grid, name)| grid.heat_map().titled(*name)));
    let subtitle = format!(
        "Finish time of {}; the theory takes {} lone times",
        game.players[0],
        theory.source.name()
    );
    panels.fold(Figure::new(title).subtitle(subtitle).columns(3), Figure::panel)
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
        let (lone, (plot, xs)) =
            (&game.lone[player], over_strategies(game, player, payoff_axis(game)));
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
    let found = game.analysis.equilibria.iter().find(|found| !found.pure)?;
    let is_new = |&player: &usize| {
        game.twins[player] == player || found.mix[player] != found.mix[game.twins[player]]
    };
    let panel = |player: usize| {
        let played = found.mix[player]
            .iter()
            .zip(&game.strategies[player])
            .filter(|&(&share, _)| share > 0.0);
        let rows = RowPlot::new(Axis::in_unit("Probability", "%"));
        played
            .fold(rows, |rows, (share, choice)| {
                rows.row(choice.described(&game.vary), 100.0 * share, None)
            })
            .bars()
            .titled(&game.players[player])
    };
    let figure = Figure::new("A mixed equilibrium").subtitle(title).columns(3);
    Some((0..game.players.len()).filter(is_new).map(panel).fold(figure, Figure::panel))
}

fn pareto(game: &Game, title: &str) -> Figure {
    let (analysis, surface) = (&game.analysis, game.surface());
    let point = |costs: &[f64]| (costs[0], costs[1]);
    let on_front =
        |cell: &&Cell| analysis.front.as_ref().is_some_and(|front| front.contains(&cell.profile));
    let axis = |player: usize| payoff_unit(game).axis(&payoff_of(game, player)).log_if_wide();
    let optimum = if game.table.is_some() { "social optimum" } else { "cheapest found" };
    let plot = XyPlot::new(axis(0), axis(1))
        .series(
            Series::new("profiles", Style::Points, surface.iter().map(|cell| point(&cell.costs)))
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
    Figure::new("What equilibrium costs").subtitle(title).panel(plot.panel())
}
