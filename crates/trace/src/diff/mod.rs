//! Comparing two traces.

mod tasks;

use std::collections::HashMap;

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{Tally, Timeline};
use tasks::Pairing;
pub use tasks::{Outcome, TaskChange};

use crate::replay::Replay;
use crate::{Difference, ReplayError, Trace};

/// How a second run differs from a first. Each pair holds the first run's value, then the second's.
#[derive(Debug)]
pub struct Diff {
    /// Where their events first part, if they do.
    pub first_difference: Option<Difference>,
    /// Their totals.
    pub summaries: [Summary; 2],
    /// The users of both, from the one who gained most to the one who lost most: by unfinished
    /// tasks, then by the time from first submit to last finish, then by mean response.
    pub users: Vec<UserChange>,
    /// The tasks that gained most, from the top: by getting done, then by response.
    pub gained: Vec<TaskChange>,
    /// The tasks that lost most.
    pub lost: Vec<TaskChange>,
    /// How many tasks both runs have, going by user and id.
    pub common_tasks: u64,
    /// How many of those gained.
    pub better_tasks: u64,
    /// How many of those lost.
    pub worse_tasks: u64,
}

/// One user in two runs.
#[derive(Clone, Debug, PartialEq)]
pub struct UserChange {
    /// The user's name.
    pub user: String,
    /// The user's totals in each.
    pub tallies: [Tally; 2],
}

impl UserChange {
    /// How much worse the second run is for the user, by each figure of the ranking in turn.
    fn loss(&self) -> [ordered_float::OrderedFloat<f64>; 3] {
        let [a, b] = &self.tallies;
        let rise = |metric: fn(&Tally) -> Option<f64>| Some(metric(b)? - metric(a)?);
        let unfinished = Some(b.unfinished() as f64 - a.unfinished() as f64);
        [unfinished, rise(Tally::makespan), rise(Tally::mean_response)]
            .map(|rise| rise.unwrap_or(0.0).into())
    }
}

/// Compares two traces in one pass, and keeps the `top` tasks that gained and lost most. An error
/// comes with the index of the trace that is broken: 0 for `a`, 1 for `b`.
pub fn diff<'r>(a: Trace<'r>, b: Trace<'r>, top: usize) -> Result<Diff, (usize, Box<ReplayError>)> {
    let mut pairing = Pairing::new([a.names(), b.names()], top);
    let origins = [a.origin, b.origin];
    let mut sides =
        [a, b].map(|trace| Side { replay: Replay::new(trace), ended: 0, is_open: true });
    let mut first_difference = None;
    let mut common_events = 0;
    while sides.iter().any(|side| side.is_open) {
        // Until the runs differ, both step together. After that only the one with fewer tasks ended
        // does, which keeps few tasks waiting to be matched.
        let behind = usize::from(sides[1].lag_key() < sides[0].lag_key());
        let stepping = if first_difference.is_none() { 0..2 } else { behind..behind + 1 };
        for index in stepping {
            let side = &mut sides[index];
            let mut ended_task = EndedTask(None);
            match side.replay.step(&mut ended_task) {
                Ok(is_open) => side.is_open = is_open,
                Err(error) => {
                    let [a, b] = sides;
                    let broken = if index == 0 { a } else { b };
                    return Err((index, broken.replay.into_error(error)));
                }
            }
            if let Some(timeline) = ended_task.0 {
                side.ended += 1;
                pairing.add(index, &timeline);
            }
        }
        if first_difference.is_none() {
            let [a, b] = &sides;
            let line = b.is_open.then(|| b.replay.lines.line().1);
            first_difference =
                Difference::between(common_events, &a.replay.lines, a.is_open, line, origins);
            common_events += 1;
        }
    }
    let summaries = sides.map(|side| side.replay.close());
    Ok(Diff {
        first_difference,
        users: compare_users(pairing.names.each_ref().map(|names| &names.users[..]), &summaries),
        summaries,
        gained: pairing.gained(),
        lost: pairing.lost(),
        common_tasks: pairing.common,
        better_tasks: pairing.gains.count,
        worse_tasks: pairing.losses.count,
    })
}

/// One of the two traces, and how far it has been replayed.
struct Side<'r> {
    replay: Replay<'r>,
    ended: u64,
    is_open: bool,
}

impl Side<'_> {
    /// Less for the side that should step next: one that is open, then one with fewer tasks ended.
    fn lag_key(&self) -> (bool, u64) {
        (!self.is_open, self.ended)
    }
}

/// The last attempt at a task, if an event ends one.
struct EndedTask(Option<Timeline>);

impl Observer for EndedTask {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        self.0 = (!attempt.again).then_some(*attempt.timeline);
    }
}

fn compare_users(names: [&[String]; 2], [a, b]: &[Summary; 2]) -> Vec<UserChange> {
    let mut in_b = HashMap::<_, Vec<_>>::new();
    for (name, tally) in names[1].iter().zip(&b.users).rev() {
        in_b.entry(name).or_default().push(*tally);
    }
    let change = |(name, tally): (&String, &Tally)| {
        Some(UserChange { user: name.clone(), tallies: [*tally, in_b.get_mut(name)?.pop()?] })
    };
    let mut users: Vec<_> = names[0].iter().zip(&a.users).filter_map(change).collect();
    // Some users of a log only hold resources.
    users.retain(|user| user.tallies.iter().any(|tally| tally.tasks() > 0 || tally.busy == 0.0));
    users.sort_by_cached_key(UserChange::loss);
    users
}
