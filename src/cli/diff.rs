//! `diff`: where two runs part, and who gained and lost.

use std::path::PathBuf;

use clap::Args;
use makespan_engine::Summary;
use makespan_model::Tally;
use makespan_report::words::{count, counted, optional};
use makespan_report::{Axis, Document, Figure, Page, RowPlot, Table};
use makespan_study::json::merged;
use makespan_study::{Caveat, CaveatKind};
use makespan_trace::{Difference, Outcome, TaskChange, UserChange};
use serde_json::{Value, json};

use super::caveats::caveats_in;
use super::context::{Context, Flag};
use super::replay::{open, unreadable};
use super::{Result, run};

/// How many users, and how many tasks that gained and that lost, are shown.
const SHOWN: usize = 10;

/// Show where two traces first part, and which users and tasks gained or lost most
#[derive(Debug, Args)]
#[command(after_help = "Examples:\n  makespan diff run.jsonl.zst varied.jsonl.zst")]
pub(super) struct Diff {
    /// The first trace
    a: PathBuf,
    /// The second, whose gains and losses are shown
    b: PathBuf,
}

impl Diff {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.refuse("diff", &[Flag::Set])?;
        [&self.a, &self.b].into_iter().for_each(|trace| context.inputs.add(trace));
        let folder = context.folder()?;
        let (a, b) = (open(&self.a)?, open(&self.b)?);
        let scenarios = [&a, &b].map(|trace| trace.scenario().clone());
        let diff = makespan_trace::diff(a, b, SHOWN)
            .map_err(|(which, broken)| unreadable([&self.a, &self.b][which], &broken.error))?;
        let [first, second] =
            [0, 1].map(|which| run::json(&scenarios[which], &diff.summaries[which]));
        let names = ["A", "B"];
        let of_each = [&first, &second].map(caveats_in);
        let mut caveats = Caveat::across(&of_each, |which| names[which].to_owned());
        caveats.extend(different_work(diff.summaries.each_ref(), names));
        let changes = json!({
            "identical": diff.first_difference.is_none(),
            "first_difference": diff.first_difference.as_ref().map(self::json),
            "common_tasks": diff.common_tasks,
            "better_tasks": diff.better_tasks,
            "worse_tasks": diff.worse_tasks,
            "user_changes": diff.users.iter().map(user_json).collect::<Value>(),
            "gained": diff.gained.iter().map(task_json).collect::<Value>(),
            "lost": diff.lost.iter().map(task_json).collect::<Value>(),
            "a": first,
            "caveats": caveats,
        });
        let (mut account, json) = (account(&diff), merged(second, changes));
        account.caveats(&caveats);
        context.show(&account, &json)?;
        let Some(folder) = folder else { return Ok(()) };
        let title = "The second run against the first";
        let change = |user: &UserChange| {
            user.tallies[1]
                .makespan()
                .zip(user.tallies[0].makespan())
                .map_or(f64::NAN, |(b, a)| b - a)
        };
        let plot = RowPlot::new(Axis::time("Change in makespan")).reference(0.0);
        let plot =
            extremes(&diff.users).fold(plot, |plot, user| plot.row(&user.user, change(user), None));
        folder.conclude(
            &json,
            Page::new(title, &account),
            &[("users", Figure::new(title).panel(plot.bars()))],
        )
    }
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

/// The users at both ends of the ranking.
fn extremes(users: &[UserChange]) -> impl Iterator<Item = &UserChange> {
    users
        .iter()
        .enumerate()
        .filter(|&(place, _)| place < SHOWN / 2 || place + SHOWN / 2 >= users.len())
        .map(|(_, user)| user)
}

fn account(diff: &makespan_trace::Diff) -> Document {
    let mut account = Document::default();
    let Some(difference) = &diff.first_difference else {
        account.say(format!(
            "The two runs have the same {}.",
            counted(diff.summaries[0].events, "event")
        ));
        return account;
    };
    account.say(format!(
        "Of {} in both runs, {} gained in B and {} lost.",
        counted(diff.common_tasks, "task"),
        count(diff.better_tasks),
        count(diff.worse_tasks)
    ));
    describe(difference, ["A", "B"], &mut account);
    let mut table = Table::new([
        "user",
        "makespan A (s)",
        "makespan B (s)",
        "mean wait A (s)",
        "mean wait B (s)",
        "not done A",
        "not done B",
    ]);
    let all = diff.summaries.each_ref().map(|summary| summary.all);
    for (name, tallies) in
        extremes(&diff.users).map(|user| (user.user.as_str(), user.tallies)).chain([("(all)", all)])
    {
        let times = [Tally::makespan, Tally::mean_wait]
            .into_iter()
            .flat_map(|of| tallies.map(|tally| optional(of(&tally), "")));
        table.row(
            [name.to_owned()]
                .into_iter()
                .chain(times)
                .chain(tallies.map(|tally| count(tally.unfinished()))),
        );
    }
    account.heading("Users, from greatest gain to greatest loss");
    account.table(table);
    for (heading, tasks) in
        [("Tasks that gained most", &diff.gained), ("Tasks that lost most", &diff.lost)]
    {
        let mut table = Table::new(["user", "task", "response A (s)", "response B (s)"]);
        let shown = |outcome: &Outcome| {
            if outcome.state == crate::State::Done {
                optional(outcome.response, "")
            } else {
                format!("({})", outcome.state.name())
            }
        };
        tasks.iter().for_each(|task| {
            table.row(
                [task.user.clone(), task.task.clone()]
                    .into_iter()
                    .chain(task.outcomes.iter().map(shown)),
            )
        });
        if !tasks.is_empty() {
            account.heading(heading);
            account.table(table);
        }
    }
    account
}

pub(super) fn describe(difference: &Difference, names: [&str; 2], account: &mut Document) {
    account.say(format!(
        "They part after {}, at line {} of {}:",
        counted(difference.common_events, "common event"),
        difference.line,
        names[0]
    ));
    for (name, event) in names.into_iter().zip([&difference.a, &difference.b]) {
        account.figure(name, event.as_deref().unwrap_or("has ended"));
    }
}

pub(super) fn json(difference: &Difference) -> Value {
    let event = |line: &Option<String>| {
        line.as_deref().and_then(|line| serde_json::from_str::<Value>(line).ok())
    };
    json!({
        "common_events": difference.common_events,
        "line": difference.line,
        "a": event(&difference.a),
        "b": event(&difference.b),
    })
}

fn user_json(user: &UserChange) -> Value {
    let [a, b] = user.tallies.map(|tally| {
        json!({
            "finish": tally.last_finish(),
        "makespan": tally.makespan(),
            "mean_wait": tally.mean_wait(),
            "unfinished": tally.unfinished(),
        })
    });
    json!({ "name": user.user, "a": a, "b": b })
}

fn task_json(task: &TaskChange) -> Value {
    let [a, b] = task
        .outcomes
        .each_ref()
        .map(|outcome| json!({ "state": outcome.state.name(), "response": outcome.response }));
    json!({ "user": task.user, "task": task.task, "a": a, "b": b })
}
