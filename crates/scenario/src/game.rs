//! The game that a scenario's users play.

use makespan_model::{Param, Workload};

/// Who plays, what each may choose, and what they want.
#[derive(Clone, Debug, PartialEq)]
pub struct GameSpec {
    /// The workload key that players choose.
    pub vary: String,
    /// What each player wants small.
    pub payoff: Payoff,
    /// The runs of each profile, if the scenario says.
    pub replications: Option<u32>,
    /// The players, in the order of `game.players` or else of the file; at least one.
    pub players: Vec<Player>,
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
    /// The value as written.
    pub label: String,
    /// The player's workload with that value.
    pub workload: Workload,
}

/// A per-user metric that players want small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Payoff {
    /// The last finish, counted from the user's first submit.
    Finish,
    /// The mean wait.
    MeanWait,
    /// The mean response time.
    MeanResponse,
    /// The mean bounded slowdown.
    MeanBoundedSlowdown,
    /// The cost.
    Cost,
    /// The energy.
    Energy,
}

impl Payoff {
    /// Its unit, which is empty for a pure number.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Finish | Self::MeanWait | Self::MeanResponse => "s",
            Self::Energy => "J",
            Self::MeanBoundedSlowdown | Self::Cost => "",
        }
    }

    /// Its name in a scenario.
    pub fn name(self) -> &'static str {
        crate::scalars::Word::word(self)
    }
}
