//! `game`: what self-interested users will do.

mod account;
mod plots;
mod prices;

use std::path::PathBuf;

use clap::Args;
use makespan_report::words::counted;
use makespan_report::words::setting;
use makespan_report::{Document, Page};
use makespan_scenario::{Payoff, Warning};
use makespan_study::{Cell, Choice, GameOptions};
use serde_json::{Value, json};

use super::context::{Context, Flag};
use super::folder::{Folder, cell, finite};
use super::long::Split;
use super::{Result, ScenarioFile, times, warn};
use crate::Error;
pub(super) use account::{describe_mix, describe_profile};
pub(super) use prices::bounded;

/// A Gambit file lists every profile, so larger games get none.
const EXPORTED_PROFILES: u128 = 1_000_000;

const EXAMPLES: &str = "\
Examples:
  makespan game scenario.toml --out out
  makespan game scenario.toml --set game.strategies=[60,120,240]
  makespan game --times measured.csv";

/// Find what self-interested users will do, and what it costs them
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("encoding", |option| option.requires("times").conflicts_with("scenario")))]
pub(super) struct Game {
    #[command(flatten)]
    file: ScenarioFile,
    /// Solve the paper's theoretical game from measured times: a CSV file of block,seconds
    #[arg(long, value_name = "CSV")]
    #[arg(conflicts_with_all = ["scenario", "search", "simulated_times", "shard", "slurm"])]
    times: Option<PathBuf>,
    #[command(flatten)]
    encoding: times::FileEncoding,
    /// Search by best response, simulating only the profiles that are needed
    #[arg(long)]
    search: bool,
    /// Build the theoretical surface from simulated lone times, not from the discrete bound
    #[arg(long)]
    simulated_times: bool,
    #[command(flatten)]
    split: Split,
}

impl Game {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        if let Some(path) = &self.times {
            context.refuse("game --times", &[Flag::Set])?;
            context.inputs.add(path);
            let game = makespan_study::Game::from_times(&times::read(path, &self.encoding)?)
                .map_err(Error::of_study)?;
            return present(
                context,
                &game,
                "Two users, by the paper's theory from measured times",
                context.folder()?,
            );
        }
        let scenario = context.load_showing(&self.file, Warning::applies_to_games)?;
        let folder = context.folder()?;
        let options = GameOptions { search: self.search, simulated_times: self.simulated_times };
        let game = context.long_study(&scenario, &self.split, |runner| {
            makespan_study::Game::play(runner, &scenario, options)
        })?;
        let Some(game) = game else { return Ok(()) };
        folder.iter().try_for_each(|folder| folder.scenario(&scenario))?;
        let title = format!(
            "{} {}",
            counted(game.players.len() as u64, "player"),
            setting(scenario.setup())
        );
        present(context, &game, &title, folder)
    }
}

fn present(
    context: &Context<'_>,
    game: &makespan_study::Game,
    title: &str,
    folder: Option<Folder>,
) -> Result {
    let surface = game.surface();
    let (account, json) = (account::account(game, title), json!(game));
    context.show(&account, &json)?;
    folder.map_or(Ok(()), |folder| write_files(&folder, game, surface, (title, &account, &json)))
}

fn write_files(
    folder: &Folder,
    game: &makespan_study::Game,
    surface: &[Cell],
    (title, account, json): (&str, &Document, &Value),
) -> Result {
    let columns = |what: &str| {
        game.players.iter().map(|player| format!("{player}_{what}")).collect::<Vec<_>>()
    };
    let theoretical = game.theory.as_ref().filter(|theory| theory.simulated_claims.is_some());
    let theory_columns = theoretical.map_or_else(Vec::new, |_| columns("theoretical"));
    let header = [
        columns(&game.vary),
        columns(game.payoff.name()),
        vec!["unfinished".to_owned()],
        theory_columns,
    ];
    let mut sheet = folder.sheet("surface.csv", header.concat())?;
    for Cell { profile, costs, unfinished, .. } in surface {
        let text = |value: Value| {
            value.as_str().map_or_else(|| value.to_string(), |text| cell(text).into_owned())
        };
        let strategies: Vec<String> =
            game.choices(profile).into_iter().map(|it| text(json!(it))).collect();
        let theory =
            theoretical.and_then(|theory| theory.table.costs(profile).ok()).unwrap_or_default();
        let cells = |costs: &[f64]| costs.iter().copied().map(finite).collect::<Vec<_>>();
        sheet.row((strategies, cells(costs), unfinished, cells(&theory)));
    }
    sheet.finish()?;
    folder.json("surface.json", &json!(game.surface_json()))?;
    match game.table.as_ref().filter(|_| game.shape.full_profile_count() <= EXPORTED_PROFILES) {
        Some(table) => {
            let labels =
                |choices: &Vec<Choice>| choices.iter().map(|choice| choice.label.clone()).collect();
            let labels: Vec<Vec<String>> = game.strategies.iter().map(labels).collect();
            folder.write("game.nfg", |out| {
                makespan_game::write_nfg(table, title, &game.players, &labels, out)
            })?;
        }
        None => warn(
            "there is no game.nfg: Gambit needs every profile, \
             and this game has too many or was searched",
        ),
    }
    let grids = plots::grids(game);
    let page = grids.iter().fold(Page::new("The users' game", account), |page, (heading, grid)| {
        page.grid(heading, grid)
    });
    folder.plots(&plots::surfaces(&grids, title))?;
    folder.conclude(json, page, &plots::figures(game, surface, title))
}

/// What people call a payoff.
pub(super) fn payoff_name(payoff: Payoff) -> String {
    if payoff == Payoff::FINISH {
        "finish time".to_owned()
    } else {
        payoff.name().replace('_', " ")
    }
}
