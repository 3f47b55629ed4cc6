//! The difference of two runs, in words and a plot.

use makespan_model::{State, Tally};
use makespan_study::{Caveat, DiffResult, RunResult};
use makespan_trace::{Diff, Outcome, TaskChange, UserChange};

use crate::output::{Folder, WriteError};
use crate::results::run::partitions::{busiest, shown_name, wait_unit};
use crate::words::{count, counted, optional, percent};
use crate::{DisplayUnit, Document, Figure, Page, Report, RowPlot, Table};

/// How many users are shown from each end of the ranking.
const USERS_AT_EACH_END: usize = 5;

const TITLE: &str = "The second run against the first";

impl Report for DiffResult {
    fn body(&self) -> Document {
        let (diff, mut document) = (&self.changes, Document::default());
        let Some(difference) = &diff.first_difference else {
            let events = counted(diff.summaries[0].events, "event");
            document.say(format!("The two runs have the same {events}."));
            return document;
        };
        document.say(format!(
            "Of {} in both runs, {} gained in B and {} lost.",
            counted(diff.common_tasks, "task"),
            count(diff.better_tasks),
            count(diff.worse_tasks)
        ));
        super::describe(difference, ["A", "B"], &mut document);
        clusters(&self.runs, &mut document);
        document.heading("Users, from greatest gain to greatest loss");
        document.table(users(diff));
        for (verb, changes) in [("gained", &diff.gained), ("lost", &diff.lost)] {
            if !changes.is_empty() {
                document.heading(format!("Tasks that {verb} most"));
                document.table(tasks(changes));
            }
        }
        document
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        let unit = unit_of(&self.changes, Tally::makespan);
        let mut plot = RowPlot::new(unit.axis("Change in makespan")).reference(0.0);
        for user in extremes(&self.changes.users) {
            let [a, b] = user.tallies.map(|tally| tally.makespan().unwrap_or(f64::NAN));
            plot = plot.row(&user.user, b - a, None);
        }
        let figure = Figure::new(TITLE).panel(plot.bars());
        let [a, b] = self.runs.each_ref().map(|run| format!("{}, seed {}", run.policy, run.seed));
        let page = Page::new(&format!("{TITLE}: {a}, and {b}"), &self.document());
        folder.illustrate(page, &[("users", figure)])
    }
}

/// The GPUs, preemptions and partitions of both runs, as far as they have any.
fn clusters(runs: &[RunResult; 2], document: &mut Document) {
    let both = |key| runs.each_ref().map(|run| run.figures.get(key));
    let shares = both("gpu_utilisation").map(percent);
    let counts = both("preemptions").map(|count| optional(count, ""));
    let figures =
        [("gpu_utilisation", "GPU utilisation", shares), ("preemptions", "preemptions", counts)];
    for (key, label, [a, b]) in figures {
        if both(key).into_iter().any(|value| value > Some(0.0)) {
            document.figure(label, format!("{a} in A, {b} in B"));
        }
    }
    let unit = wait_unit(runs);
    let waits = ["mean wait A", "mean wait B", "95% wait A", "95% wait B"];
    let mut table =
        Table::new(["partition".to_owned()].into_iter().chain(waits.map(|it| unit.heading(it))));
    for a in busiest(&runs[0]) {
        let Some(b) = runs[1].partitions.iter().find(|b| b.name == a.name) else { continue };
        let waits = ["mean_wait", "p95_wait"]
            .map(|key| [a, b].map(|it| unit.rounded(it.figures.get(key), 3)));
        table.row([shown_name(&a.name).to_owned()].into_iter().chain(waits.concat()));
    }
    if !table.rows.is_empty() {
        document.heading("Partitions");
        document.table(table);
    }
}

/// The users at both ends of the ranking.
fn extremes(users: &[UserChange]) -> impl Iterator<Item = &UserChange> {
    let (first, rest) = users.split_at(users.len().min(USERS_AT_EACH_END));
    first.iter().chain(&rest[rest.len().saturating_sub(USERS_AT_EACH_END)..])
}

/// The unit of a time in the table of users, and in its plot.
fn unit_of(diff: &Diff, time: fn(&Tally) -> Option<f64>) -> DisplayUnit {
    DisplayUnit::suiting("s", extremes(&diff.users).flat_map(|user| &user.tallies).filter_map(time))
}

fn users(diff: &Diff) -> Table {
    let [makespan, wait] = [Tally::makespan, Tally::mean_wait].map(|time| unit_of(diff, time));
    let mut table = Table::new([
        "user",
        &makespan.heading("makespan A"),
        &makespan.heading("makespan B"),
        &wait.heading("mean wait A"),
        &wait.heading("mean wait B"),
        "not done A",
        "not done B",
    ]);
    let mut add = |name: &str, tallies: [Tally; 2]| {
        let mut row = vec![name.to_owned()];
        row.extend(tallies.map(|tally| makespan.number(tally.makespan())));
        row.extend(tallies.map(|tally| wait.number(tally.mean_wait())));
        row.extend(tallies.map(|tally| count(tally.unfinished())));
        table.row(row);
    };
    extremes(&diff.users).for_each(|user| add(&user.user, user.tallies));
    add("(all)", diff.summaries.each_ref().map(|summary| summary.all));
    table
}

fn tasks(changes: &[TaskChange]) -> Table {
    let outcomes = changes.iter().flat_map(|change| change.outcomes);
    let unit = DisplayUnit::suiting("s", outcomes.filter_map(|outcome| outcome.response));
    let mut table =
        Table::new(["user", "task", &unit.heading("response A"), &unit.heading("response B")]);
    let text = |outcome: Outcome| match outcome.state {
        State::Done => unit.number(outcome.response),
        state => format!("({})", state.name()),
    };
    for change in changes {
        let [a, b] = change.outcomes.map(text);
        table.row([change.user.clone(), change.task.clone(), a, b]);
    }
    table
}
