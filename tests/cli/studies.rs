//! Long studies: resumed, split, merged and submitted.
#![cfg(unix)]

mod other_builds;
mod resume;
mod rounds;
mod shards;
mod slurm;

use std::fs;

use crate::support::{Desk, files};

/// Two users whose game has ties, and so runs in both orders.
const GAME: &str = "game scenarios/paper.toml --set game.strategies=[200,300,600,1200]";
/// Twelve points of 72 tasks each.
const SWEEP: &str =
    "sweep scenarios/paper.toml --set users.*.workload.block=200 --vary hosts.xeon.count=1..12";

/// A scenario that reads `tasks.csv`.
fn write_listed(desk: &Desk) {
    let workload = r#"{ kind = "tasks", file = "tasks.csv" }"#;
    let users = format!(r#"users = [{{ name = "u", workload = {workload} }}]"#);
    desk.write("listed.toml", format!("hosts = [{{ name = \"h\", count = 2 }}]\n{users}\n"));
    desk.write("tasks.csv", "work\n1e9\n2e9\n3e9\n");
}

/// The files of results in two folders have the same names and bytes.
#[track_caller]
fn assert_same_results(desk: &Desk, expected: &str, found: &str) {
    let [expected, found] = [expected, found].map(|folder| files(&desk.path(folder)));
    assert!(expected.iter().any(|file| file.ends_with("summary.json")));
    assert_eq!(expected.len(), found.len(), "{expected:?} {found:?}");
    for (expected, found) in expected.iter().zip(&found) {
        assert_eq!(expected.file_name(), found.file_name());
        assert!(fs::read(expected).unwrap() == fs::read(found).unwrap(), "{found:?} differs");
    }
}

/// The number that follows `words` in `text`.
#[track_caller]
fn number_after(words: &str, text: &str) -> u64 {
    let (_, rest) = text.split_once(words).unwrap_or_else(|| panic!("no `{words}` in:\n{text}"));
    rest.split_whitespace().next().unwrap().replace(',', "").parse().unwrap()
}

/// How many tasks a command with `-v` has simulated.
fn simulated_tasks(log: &str) -> u64 {
    let stages = log.lines().filter(|line| line.contains("simulating"));
    stages.map(|line| number_after("tasks=", line)).sum()
}
