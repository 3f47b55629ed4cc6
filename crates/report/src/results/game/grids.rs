//! The pictures of a game that show a value for each pair of strategies.

use makespan_game::{Equilibrium, Profile, Table, best_responses};
use makespan_study::{Analysis, Game, Theoretical};

use super::plots::{choice_name, mixed, payoff_axis, payoff_of};
use super::{payoff_name, payoff_unit, worst_name};
use crate::words::listed;
use crate::{Axis, Categories, Figure, GridPlot, Marks, Panel, Shape};

/// Work that is left undone costs its user infinitely much.
const UNFINISHED: &str = "unfinished";

/// The surfaces, each with its heading. Of more than two players, a slice of the first one's.
pub(super) fn grids(game: &Game) -> Vec<(String, GridPlot)> {
    let Some(table) = &game.table else { return Vec::new() };
    match game.players.len() {
        1 => Vec::new(),
        2 => (0..2)
            .map(|player| {
                let axis = cost_axis(game, &[table], &payoff_of(game, player));
                let grid = grid(game, table, &game.analysis, player, axis);
                let grid = with_costs(game, table, grid, [1 - player], |x, y| vec![x, y]);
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

/// An axis that holds every cost of these tables.
fn cost_axis(game: &Game, tables: &[&Table], label: &str) -> Axis {
    let costs = tables.iter().flat_map(|table| {
        table.shape().profiles().flat_map(|profile| table.costs(&profile).unwrap_or_default())
    });
    let costs: Vec<f64> = costs.filter(|cost| cost.is_finite()).collect();
    let (least, most) = costs
        .iter()
        .fold((f64::INFINITY, 0.0), |(least, most), &cost| (cost.min(least), cost.max(most)));
    let axis = payoff_axis(game, label).covering(costs);
    // Colour tells far fewer values apart than position does.
    if least > 0.0 && most > 8.0 * least { axis.log() } else { axis }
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

/// Adds what these players get to the tooltips, where `profile` says what a cell stands for.
fn with_costs(
    game: &Game,
    table: &Table,
    grid: GridPlot,
    players: impl IntoIterator<Item = usize>,
    profile: impl Fn(usize, usize) -> Profile,
) -> GridPlot {
    players.into_iter().fold(grid, |grid, player| {
        let label = payoff_unit(game).heading(&payoff_of(game, player));
        grid.also(label, |x, y| cost(table, &profile(x, y), player))
    })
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
    let mixed = mixed(game, analysis).map(|(found, name)| {
        let weight = |(x, y)| ((x, y), found.mix[0][x] * found.mix[1][y]);
        Marks::weighted(
            name,
            Shape::Circle,
            table.shape().full_profiles().map(|it| weight(at(&it))),
        )
    });
    let worst =
        analysis.worst().and_then(Equilibrium::profile).filter(|_| analysis.equilibria.len() > 1);
    let optima = table.shape().with_mirror(&analysis.optimum.profile);
    let grid = plain_grid(game, axis, |x, y| cost(table, &[x, y], player));
    mixed
        .into_iter()
        .fold(grid, GridPlot::marks)
        .marks(Marks::new("social optimum", Shape::Diamond, optima.iter().map(at)))
        .marks(pure_equilibria(analysis))
        .marks(Marks::new(worst_name(game), Shape::Triangle, worst.iter().map(at)))
}

/// Where two players go when they take turns at best responses.
pub(super) fn path(game: &Game, table: &Table, title: &str) -> Figure {
    let mean = |x, y| (cost(table, &[x, y], 0) + cost(table, &[x, y], 1)) / 2.0;
    let axis = cost_axis(game, &[table], &format!("Their average {}", payoff_name(game.payoff)));
    let plot = with_costs(game, table, plain_grid(game, axis, mean), 0..2, |x, y| vec![x, y])
        .marks(pure_equilibria(&game.analysis))
        .path("best response", game.analysis.path.profiles.iter().map(at));
    Figure::new("Taking turns at best responses").subtitle(title).panel(plot.described_heat_map())
}

/// The first player against the second and the second's twins. The slice passes through the worst
/// equilibrium if that is pure, and else the rest are at the optimum.
fn slice(game: &Game, table: &Table) -> GridPlot {
    let worst = game.analysis.worst().and_then(Equilibrium::profile);
    let through = worst.as_ref().unwrap_or(&game.analysis.optimum.profile);
    let follows = |player: usize| {
        let is_alike = worst.is_none() || through[player] == through[1];
        player > 0 && game.twins[player] == game.twins[1] && is_alike
    };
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
        through.iter().enumerate().map(choice).collect()
    };
    let pure = game.analysis.equilibria.iter().filter_map(|found| found.profile());
    let pure = pure
        .filter(|found| *found == profile(found[0], found[1]))
        .map(|found| (found[0], found[1]));
    let whose = if (1..game.players.len()).all(follows) {
        "all the others".to_owned()
    } else {
        let names =
            (1..game.players.len()).filter(|&it| follows(it)).map(|it| game.players[it].clone());
        let rest = if worst.is_some() { "in equilibrium" } else { "cooperating" };
        format!("{}, the rest {rest}", listed(names))
    };
    let grid = GridPlot::new(
        strategies(game, 0, &game.players[0]),
        strategies(game, 1, &whose),
        cost_axis(game, &[table], &payoff_of(game, 0)),
        |own, other| cost(table, &profile(own, other), 0),
    );
    let marked = worst.iter().filter(|_| game.analysis.equilibria.len() > 1).map(at);
    with_costs(game, table, grid, 1..game.players.len(), profile)
        .infinity_means(UNFINISHED)
        .marks(Marks::new("pure equilibrium", Shape::Star, pure))
        .marks(Marks::new(worst_name(game), Shape::Triangle, marked))
}

/// The paper's Figure 2.
pub(super) fn beside_theory(
    game: &Game,
    table: &Table,
    theory: &Theoretical,
    title: &str,
) -> Figure {
    let axis = cost_axis(game, &[table, &theory.table], &payoff_name(game.payoff));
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
