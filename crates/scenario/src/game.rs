//! The game that a scenario's users play.

use makespan_model::{METRICS, Metric, Param, Workload};

use crate::scalars::Word;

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

/// A metric that each user has, and that players want small.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Payoff(Metric);

impl Payoff {
    /// The last finish, counted from the user's first submit.
    pub const FINISH: Self = Self(Metric::MAKESPAN);

    /// The metric.
    pub fn metric(self) -> Metric {
        self.0
    }

    /// Its unit, which is empty for a pure number.
    pub fn unit(self) -> &'static str {
        self.0.unit
    }

    /// Its name in a scenario.
    pub fn name(self) -> &'static str {
        self.word()
    }
}

/// Each payoff after its name, at the front of a list that has room for all metrics, and their number.
const PAYOFFS: ([(&str, Payoff); METRICS.len() + 1], usize) = {
    let mut payoffs = [("finish", Payoff::FINISH); METRICS.len() + 1];
    let (mut index, mut count) = (0, 1);
    while index < METRICS.len() {
        let metric = METRICS[index];
        // Unfinished work costs infinitely much under every payoff.
        let is_unfinished = matches!(metric.key.as_bytes(), b"unfinished");
        if metric.is_per_user && !metric.more_is_better && !is_unfinished {
            payoffs[count] = (metric.key, Payoff(metric));
            count += 1;
        }
        index += 1;
    }
    (payoffs, count)
};

impl Word for Payoff {
    const WHAT: &str = "payoff";
    const ALL: &[(&str, Self)] = PAYOFFS.0.split_at(PAYOFFS.1).0;
}
