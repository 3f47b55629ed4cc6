//! A game's surface, for spreadsheets, programs and Gambit.

use makespan_study::{Cell, Choice, Game};

use crate::output::{Folder, WriteError, finite};
use crate::results::ranking::value_cell;

/// A Gambit file lists every profile, so larger games get none.
const EXPORTED_PROFILES: u128 = 1_000_000;

pub(super) fn write_surface(game: &Game, folder: &Folder) -> Result<(), WriteError> {
    let columns =
        |what: &str| Vec::from_iter(game.players.iter().map(|player| format!("{player}_{what}")));
    // A game of measured times has no other surface than the theoretical one.
    let theory = game.theory.as_ref().filter(|theory| theory.simulated_claims.is_some());
    let header = [
        columns(&game.vary),
        columns(game.payoff.single().map_or("payoff", |metric| metric.name())),
        vec!["unfinished".to_owned()],
        theory.map_or_else(Vec::new, |_| columns("theoretical")),
    ];
    let cells = |costs: &[f64]| Vec::from_iter(costs.iter().copied().map(finite));
    let mut sheet = folder.sheet("surface.csv", header.concat())?;
    for Cell { profile, costs, unfinished, .. } in game.surface() {
        let strategies = Vec::from_iter(game.choices(profile).into_iter().map(value_cell));
        let theoretical = theory.and_then(|theory| theory.table.costs(profile).ok());
        sheet.row((strategies, cells(costs), unfinished, cells(&theoretical.unwrap_or_default())));
    }
    sheet.finish()?;
    folder.json("surface.json", &game.surface_json())
}

pub(super) fn write_gambit(game: &Game, title: &str, folder: &Folder) -> Result<(), WriteError> {
    let is_small = game.shape.full_profile_count() <= EXPORTED_PROFILES;
    let Some(table) = game.table.as_ref().filter(|_| is_small) else {
        folder.omit(
            "there is no game.nfg: Gambit needs every profile, \
             and this game has too many or was searched",
        );
        return Ok(());
    };
    let labels = |choices: &Vec<Choice>| choices.iter().map(|it| it.label.clone()).collect();
    let labels: Vec<Vec<String>> = game.strategies.iter().map(labels).collect();
    folder.write("game.nfg", |out| {
        makespan_game::write_nfg(table, title, &game.players, &labels, out)
    })
}
