//! A solved game.

mod answer;
mod crowd;
mod files;
mod grids;
mod plots;
mod prices;
mod text;

use makespan_scenario::{Payoff, UserMetric};
use makespan_study::{Caveat, Game};

use super::Report;
use super::title::page_title;
use crate::output::{Folder, WriteError};
use crate::words::{counted, number, setting};
use crate::{DisplayUnit, Document, Page};
pub(super) use text::describe_mix;
use text::describe_profile;

impl Report for Game {
    fn body(&self) -> Document {
        let (answer, mut document) = match &self.crowd {
            Some(crowd) => {
                (answer::of_crowd(self, crowd), crowd::document(self, crowd, &title(self)))
            }
            None => (answer::of_game(self), text::document(self, &title(self))),
        };
        answer.into_iter().for_each(|answer| document.preface(answer));
        document
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        let title = title(self);
        if let Some(scenario) = &self.scenario {
            folder.scenario(scenario)?;
        }
        let mut figures = plots::figures(self, &title);
        if let Some(crowd) = &self.crowd {
            crowd::write_files(self, crowd, folder)?;
            figures.extend(crowd::figures(self, crowd, &title));
        } else {
            files::write_surface(self, folder)?;
            files::write_gambit(self, &title, folder)?;
        }

        let grids = grids::grids(self);
        folder.plots(&grids::surfaces(&grids, &title))?;
        let named = |scenario| page_title("The users' game", scenario, [], &self.seeds);
        let heading = self.scenario.as_ref().map_or_else(|| title.clone(), named);
        let mut page = Page::new(&heading, &self.document());
        for (heading, grid) in &grids {
            page = page.grid(heading, grid);
        }
        folder.illustrate(page, &figures)
    }
}

fn title(game: &Game) -> String {
    let players = counted(game.players.len() as u64, "player");
    match &game.scenario {
        Some(scenario) => format!("{players} {}", setting(scenario.setup())),
        None => "Two users, by the paper's theory from measured times".to_owned(),
    }
}

/// What the text and the plots call the equilibrium that sets the price of anarchy.
fn worst_name(game: &Game) -> String {
    let which = if game.analysis.equilibria.len() == 1 { "" } else { "worst " };
    format!("{which}equilibrium{}", if game.analysis.complete { "" } else { " found" })
}

/// "(240, 300)", or for a crowd "7 on 120, 3 on 240".
pub(super) fn describe_optimum(game: &Game) -> String {
    match &game.crowd {
        Some(crowd) => crowd::describe_counts(game, crowd),
        None => describe_profile(game, &game.analysis.optimum.profile),
    }
}

/// What people call a payoff: "finish time", or "finish time + 40 × cost".
pub(super) fn payoff_name(payoff: Payoff) -> String {
    let term = |(metric, weight): (UserMetric, f64)| match metric_name(metric) {
        name if weight == 1.0 => name,
        name => format!("{} × {name}", number(weight)),
    };
    Vec::from_iter(payoff.terms().map(term)).join(" + ")
}

/// The unit of the payoff in tables and plots.
fn payoff_unit(game: &Game) -> DisplayUnit {
    let equilibria = game.analysis.equilibria.iter().flat_map(|found| &found.costs);
    let costs = equilibria.chain(&game.analysis.optimum.costs).copied();
    let alone = game.lone.iter().map(|lone| lone.costs[lone.best]);
    DisplayUnit::suiting(game.payoff.unit(), costs.chain(alone))
}

fn metric_name(metric: UserMetric) -> String {
    if metric == UserMetric::FINISH {
        "finish time".to_owned()
    } else {
        metric.name().replace('_', " ")
    }
}
