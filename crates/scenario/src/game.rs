//! The game that a scenario's users play.

use std::ops::Range;
use std::sync::Arc;

use makespan_model::{Param, Workload};
use makespan_workload::{Jobs, blend};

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
    /// Which of that log's or table's users plays, unless all do as one.
    pub member: Option<u32>,
    /// What results call them.
    pub name: String,
    /// At least one, all different. Numbers ascend, and words keep their order.
    pub strategies: Vec<Strategy>,
}

impl Player {
    /// The users of a run who are this player, given the [first](makespan_model::Setup::first_users)
    /// of each entry and the `entry` that has their workload.
    pub fn users(&self, firsts: &[usize], entry: usize) -> Range<usize> {
        let own = self.member.map(|member| firsts[entry] + member as usize);
        own.map_or(firsts[entry]..firsts[entry + 1], |user| user..user + 1)
    }
}

/// Whether both list the same jobs, so that any job can be taken from either.
pub fn has_same_jobs(first: &Workload, second: &Workload) -> bool {
    first.list().zip(second.list()).is_some_and(|(a, b)| Jobs::of(a).are_those_of(&Jobs::of(b)))
}

/// A log or table in which some users keep to strategies, each given by its whole workload. Those
/// who are given none stay away.
pub fn with_members(recorded: &Workload, members: &[(u32, Option<&Workload>)]) -> Workload {
    let Some(base) = recorded.list().map(Jobs::of) else { return recorded.clone() };
    let own = members.iter().map(|&(member, chosen)| (member, chosen.and_then(Workload::list)));
    let own = Vec::from_iter(own.map(|(member, list)| (member, list.map(Jobs::of))));
    Workload::Listed(Arc::new(blend(&base, |task| {
        let own = own.iter().find(|(member, _)| *member == task.member);
        own.map_or(Some(&base), |(_, jobs)| jobs.as_ref())
    })))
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
    /// The whole workload with that value, of which a `member` takes only their own jobs.
    pub workload: Workload,
}
