//! The game that a scenario's users play.

use makespan_model::{Param, Workload};

use crate::{Payoff, UserMetric};

/// Who plays, what each may choose, and what they want.
#[derive(Clone, Debug, PartialEq)]
pub struct GameSpec {
    /// The workload key that players choose, or [`Self::SEVERAL_KEYS`].
    pub vary: String,
    /// What each player wants small.
    pub payoff: Payoff,
    /// What is measured beside it.
    pub metrics: Vec<UserMetric>,
    /// The runs of each profile, if the scenario says.
    pub replications: Option<u32>,
    /// The players, in the order of `game.players` or else of the file; at least one.
    pub players: Vec<Player>,
}

impl GameSpec {
    /// What is varied where strategies are tables.
    pub const SEVERAL_KEYS: &str = "strategy";
}

/// A user who chooses.
#[derive(Clone, Debug, PartialEq)]
pub struct Player {
    /// The index of the user in the setup.
    pub user: usize,
    /// At least one, all different. Numbers ascend, and words keep their order.
    pub strategies: Vec<Strategy>,
}

/// One choice of a player.
#[derive(Clone, Debug, PartialEq)]
pub struct Strategy {
    /// The value of the varied key, in base units.
    pub value: Param,
    /// If it is a table, each key that it sets, with its value in base units.
    pub settings: Option<Vec<(String, Param)>>,
    /// The value as written.
    pub label: String,
    /// The player's workload with that value.
    pub workload: Workload,
}
