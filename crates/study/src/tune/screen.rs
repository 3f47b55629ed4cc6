//! A smaller game on which to compare settings, where a few strategies hold most of the tasks.

use std::collections::BTreeSet;

use makespan_scenario::Scenario;

use crate::{Error, GameOptions, GameStudy};

/// A table that steps through no more tasks than this takes a fraction of a second.
const CHEAP: u128 = 1_000_000;

/// The game that stands in for the whole one while settings are searched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Screen {
    /// It leaves out the strategies of more tasks than this.
    pub(super) most_tasks: u64,
}

impl Screen {
    /// One that is cheap, or else keeps half of the sizes of strategies; none unless it halves the work.
    pub(super) fn new(scenario: &Scenario) -> Result<Option<Self>, Error> {
        let spec = scenario.game()?;
        let strategies = spec.players.iter().flat_map(|player| &player.strategies);
        let sizes = BTreeSet::from_iter(strategies.map(|it| it.workload.task_count()));
        let whole = game(scenario, None)?.table_tasks()?;
        let (mut screen, mut tasks) = (None, whole);
        for &most_tasks in sizes.iter().rev().take(sizes.len() / 2 + 1) {
            if tasks <= CHEAP {
                break;
            }
            screen = Some(Self { most_tasks });
            tasks = game(scenario, screen)?.table_tasks()?;
        }
        Ok(screen.filter(|_| 2 * tasks <= whole))
    }
}

/// The game of a scenario, whole or screened.
pub(super) fn game(scenario: &Scenario, screen: Option<Screen>) -> Result<GameStudy, Error> {
    let whole = GameStudy::new(scenario, GameOptions::default())?;
    Ok(whole.without_strategies_over(screen.map_or(u64::MAX, |it| it.most_tasks)))
}
