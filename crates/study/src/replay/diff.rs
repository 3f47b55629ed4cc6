//! Where two recorded runs part, and who gained and lost.

use std::path::Path;

use makespan_engine::Summary;
use makespan_model::Tally;
use makespan_trace::{Diff, Difference, Outcome, TaskChange};
use serde::{Serialize, Serializer};

use super::{has_older_rules, open, unreadable};
use crate::words::{count, counted};
use crate::{Caveat, CaveatKind, Error, RunResult};

/// How many of the tasks that gained, and of those that lost, are kept.
const SHOWN_CHANGES: usize = 10;

/// How a run B differs from a run A. Its serialisation is the JSON of `diff`.
#[derive(Debug)]
pub struct DiffResult {
    /// Their events, users and tasks side by side.
    pub changes: Diff,
    /// The result of each.
    pub runs: [RunResult; 2],
    /// What qualifies either, or the comparison.
    pub caveats: Vec<Caveat>,
}

/// Compares the traces at two paths.
pub fn diff(paths: [&Path; 2]) -> Result<DiffResult, Error> {
    let _span = tracing::info_span!("diff").entered();
    let (a, b) = (open(paths[0])?, open(paths[1])?);
    let scenarios = [&a, &b].map(|trace| trace.scenario().clone());
    let rules_differ = has_older_rules(&a) != has_older_rules(&b);
    let changes = makespan_trace::diff(a, b, SHOWN_CHANGES)
        .map_err(|(which, broken)| unreadable(paths[which], broken))?;
    tracing::info!(common_tasks = changes.common_tasks, "read both traces");
    let runs = [0, 1].map(|which| RunResult::new(&scenarios[which], &changes.summaries[which]));
    let names = ["A", "B"];
    let of_each = runs.each_ref().map(|run| run.caveats.clone());
    let mut caveats = Caveat::across(&of_each, |which| names[which].to_owned());
    caveats.extend(different_work(changes.summaries.each_ref(), names));
    if rules_differ && changes.first_difference.is_some() {
        let message = "Release 1 recorded one of these traces, under rules that have been corrected \
                       since. That may explain part of the difference: record it again.";
        caveats.push(Caveat::new(CaveatKind::OlderRules, message));
    }
    Ok(DiffResult { changes, runs, caveats })
}

/// The caveat on setting two runs side by side, if they did not get as many tasks done.
pub(super) fn different_work(runs: [&Summary; 2], names: [&str; 2]) -> Option<Caveat> {
    let [first, second] = runs.map(|run| run.all.done);
    (first != second).then(|| {
        let message = format!(
            "The figures are over different work: {} got {} done, and {} {}.",
            names[0],
            counted(first, "task"),
            names[1],
            count(second)
        );
        Caveat::new(CaveatKind::DifferentWork, message)
    })
}

#[derive(Serialize)]
struct DiffJson<'a> {
    /// With the caveats of the whole.
    #[serde(flatten)]
    b: RunResult,
    identical: bool,
    first_difference: Option<&'a Difference>,
    common_tasks: u64,
    better_tasks: u64,
    worse_tasks: u64,
    user_changes: Vec<UserJson<'a>>,
    gained: Vec<TaskJson<'a>>,
    lost: Vec<TaskJson<'a>>,
    a: &'a RunResult,
}

#[derive(Serialize)]
struct UserJson<'a> {
    name: &'a str,
    a: TallyJson,
    b: TallyJson,
}

#[derive(Serialize)]
struct TallyJson {
    finish: Option<f64>,
    makespan: Option<f64>,
    mean_wait: Option<f64>,
    unfinished: u64,
}

#[derive(Serialize)]
struct TaskJson<'a> {
    user: &'a str,
    task: &'a str,
    a: OutcomeJson,
    b: OutcomeJson,
}

#[derive(Serialize)]
struct OutcomeJson {
    state: &'static str,
    response: Option<f64>,
}

fn tally_json(tally: Tally) -> TallyJson {
    TallyJson {
        finish: tally.last_finish(),
        makespan: tally.makespan(),
        mean_wait: tally.mean_wait(),
        unfinished: tally.unfinished(),
    }
}

fn task_json(change: &TaskChange) -> TaskJson<'_> {
    let outcome = |Outcome { state, response }| OutcomeJson { state: state.name(), response };
    let [a, b] = change.outcomes.map(outcome);
    TaskJson { user: &change.user, task: &change.task, a, b }
}

impl Serialize for DiffResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { changes, runs: [a, b], caveats } = self;
        let user_changes = changes.users.iter().map(|change| {
            let [a, b] = change.tallies.map(tally_json);
            UserJson { name: &change.user, a, b }
        });
        let json = DiffJson {
            b: RunResult { caveats: caveats.clone(), ..b.clone() },
            identical: changes.first_difference.is_none(),
            first_difference: changes.first_difference.as_ref(),
            common_tasks: changes.common_tasks,
            better_tasks: changes.better_tasks,
            worse_tasks: changes.worse_tasks,
            user_changes: user_changes.collect(),
            gained: changes.gained.iter().map(task_json).collect(),
            lost: changes.lost.iter().map(task_json).collect(),
            a,
        };
        json.serialize(serializer)
    }
}
