//! The shards of other builds.
//!
//! Each folder in `release-1` has two shards that release 1 made, and in `merged.json` what its own
//! `merge` printed. Their headers name a working directory that does not exist.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use super::{GAME, SWEEP, simulated_tasks, write_listed};
use crate::support::{Desk, PROGRAM, assert_near, assert_says, exits, files, repository};

const SETS: [&str; 11] = [
    "sweep",
    "sweep-chance",
    "compare",
    "compare-chance",
    "compare-own",
    "equilibrium",
    "equilibrium-chance",
    "game",
    "game-chance",
    "game-four",
    "game-four-chance",
];

/// The keys of what is concluded from the runs, by rules that have changed. Of two profiles that
/// mirror each other, release 1 took the first in the file's order, and not by the players' names.
const CONCLUSIONS: [&str; 8] = [
    "ranked_by",
    "rank",
    "low",
    "high",
    "differences",
    "regret_interval",
    "social_optimum",
    "pareto_front",
];

fn kept() -> PathBuf {
    repository().join("tests/cli/studies/release-1")
}

/// With the data files and one set of shards.
fn desk_with(set: &str) -> Desk {
    let desk = Desk::new();
    desk.copy(&kept(), ".");
    desk.copy(&kept().join(set).join("saved"), &format!("{set}/saved"));
    desk
}

/// Expects all that `old` has in `new` too, and counts the numbers.
fn assert_holds(old: &Value, new: &Value, path: &str) -> usize {
    match old {
        Value::Object(fields) => {
            let figures = fields.iter().filter(|(key, _)| !CONCLUSIONS.contains(&key.as_str()));
            figures.map(|(key, old)| assert_holds(old, &new[key], &format!("{path}.{key}"))).sum()
        }
        Value::Array(items) => {
            assert_eq!(new.as_array().map(Vec::len), Some(items.len()), "{path}");
            let item = |(at, old)| assert_holds(old, &new[at], &format!("{path}[{at}]"));
            items.iter().enumerate().map(item).sum()
        }
        Value::Number(number) => {
            let (old, new) = (number.as_f64().unwrap(), new.as_f64().unwrap_or(f64::NAN));
            assert!((new - old).abs() <= 1e-12 * old.abs().max(1.0), "{path}: {new} for {old}");
            1
        }
        _ => {
            assert_eq!(old, new, "{path}");
            0
        }
    }
}

/// Takes the caveat on the other build out of a result.
fn take_caveat(result: &mut Value) -> String {
    let caveat = result["caveats"].as_array_mut().unwrap().remove(0);
    assert_eq!(caveat["kind"], "other_build");
    caveat["message"].as_str().unwrap().to_owned()
}

#[test]
fn release_1s_shards_merge_into_the_numbers_of_its_own_merge() {
    for set in SETS {
        let desk = desk_with(set);
        let merged = desk.ok(&format!("merge {set} --json -v"));
        assert!(!merged.err.contains("simulating"), "{set}");
        let old = fs::read_to_string(kept().join(set).join("merged.json")).unwrap();
        let [old, new] = [old, merged.out].map(|text| serde_json::from_str(&text).unwrap());
        assert!(assert_holds(&old, &new, set) >= 10, "{set}");
    }
}

#[test]
fn the_caveat_names_the_build_and_what_its_rules_lack() {
    let sentences = ["seeds count up", "rotations", "fairness", "only one replication"];
    for (set, expected) in [
        ("game", [false, false, false, false]),
        ("game-four", [false, true, false, false]),
        ("game-four-chance", [true, true, false, false]),
        ("compare-chance", [true, false, true, false]),
        ("sweep", [false, false, true, false]),
        ("sweep-chance", [false, false, true, true]),
    ] {
        let caveat = take_caveat(&mut desk_with(set).json(&format!("merge {set}")));
        assert_says(&caveat, &["0.1.0+", "release 1"]);
        assert_eq!(sentences.map(|words| caveat.contains(words)), expected, "{set}: {caveat}");
    }
    let desk = desk_with("equilibrium-chance");
    assert_says(&desk.ok("merge equilibrium-chance --out out").out, &["Another build"]);
    assert_says(&desk.read("out/report.html"), &["Another build"]);
    assert!(!desk.path("out/saved").exists());
    let summary: Value = serde_json::from_str(&desk.read("out/summary.json")).unwrap();
    assert_eq!(summary["seeds"], json!([5, 6, 7, 8]));
}

#[test]
fn old_runs_are_ranked_by_todays_rules() {
    // Release 1 ranked by the mean wait, which put `random` first.
    let merged = desk_with("compare-chance").json("merge compare-chance");
    assert_eq!(merged["ranked_by"], "mean_response");
    assert_eq!(merged["best"], json!(["mct"]));
    // Under `mct` the responses are 3, 2, 3, 23/6 and 2 s.
    assert_near(&merged["policies"][1]["metrics"]["mean_response"]["mean"], 83.0 / 30.0, 1e-12);
}

#[test]
fn an_incomplete_set_of_release_1_is_refused() {
    for set in SETS {
        let desk = desk_with(set);
        let second = files(&desk.path(set).join("saved")).pop().unwrap();
        let refusal = || exits(1, &mut desk.command(&format!("merge {set}"))).err;
        let bytes = fs::read(&second).unwrap();
        fs::write(&second, &bytes[..bytes.len() - 1]).unwrap();
        assert_says(&refusal(), &["unfinished or damaged", "another build, 0.1.0+"]);
        fs::remove_file(second).unwrap();
        assert_says(&refusal(), &["no file of shard 2 of 2", "never mixed"]);
    }
}

#[test]
fn old_shards_need_their_data_as_it_was_but_not_their_scenario() {
    let desk = desk_with("compare");
    let merged = desk.json("merge compare");
    // The current rules refuse this table, which has a column of unknown numbers.
    desk.refuses("run table.toml", &["badge"]);
    fs::remove_file(desk.path("table.toml")).unwrap();
    assert_eq!(desk.json("merge compare"), merged);
    desk.write("tasks.csv", desk.read("tasks.csv").replace("9e9", "8e9"));
    desk.refuses("merge compare", &["has changed", "tasks.csv", "put it back"]);
    fs::remove_file(desk.path("tasks.csv")).unwrap();
    desk.refuses("merge compare", &["not its data files", "cannot read", "tasks.csv"]);
}

/// Makes `./rebuilt`, which differs from the program in one byte.
fn rebuild(desk: &Desk) {
    exits(0, desk.shell("cp \"$0\" rebuilt; echo >> rebuilt").arg(PROGRAM));
}

fn rebuilt(desk: &Desk, arguments: &str) {
    exits(0, desk.shell("./rebuilt \"$0\" \"$@\"").args(arguments.split_whitespace()));
}

#[test]
fn another_builds_shards_merge_into_its_result() {
    let desk = Desk::new();
    rebuild(&desk);
    let paper = "scenarios/paper.toml --set game.strategies=[300,600]";
    desk.ok(&format!("run {paper} --set hosts.xeon.count=3 --trace run.jsonl"));
    for (index, study) in [
        SWEEP.to_owned(),
        format!("sweep {paper} --vary scheduler.policy=random,fcfs,fcfs --replications 12"),
        format!("sweep {paper} --set scheduler.policy=random --vary seed=3,1,2"),
        format!("{GAME} --set users.bob.start=0.1"),
        format!("game {paper} --set users.bob.count=3 --set scheduler.policy=random --set game.replications=3"),
        format!("compare {paper} --policies fcfs,random --replications 12"),
        "compare run.jsonl --policies fcfs,sjf --set users.bob.start=0.1".to_owned(),
        format!("compare {paper} --policies min-min,random --replications 3 --equilibrium"),
    ]
    .iter()
    .enumerate()
    {
        rebuilt(&desk, &format!("{study} --shard 1/2 --out out{index}"));
        let refusal = exits(1, &mut desk.command(&format!("merge out{index}"))).err;
        assert_says(&refusal, &["no file of shard 2 of 2", "another build"]);
        rebuilt(&desk, &format!("{study} --shard 2/2 --out out{index}"));
        let mut merged = desk.json(&format!("merge out{index}"));
        assert_says(&take_caveat(&mut merged), &["Another build"]);
        assert_eq!(merged, desk.json(study), "{study}");
    }
}

#[test]
fn all_policies_are_those_that_the_other_build_compared() {
    let (desk, study) = (Desk::new(), "compare scenarios/workflow.toml --policies all");
    rebuild(&desk);
    rebuilt(&desk, &format!("{study} --shard 1/1 --out out"));
    assert_eq!(desk.json("merge out")["policies"], desk.json(study)["policies"]);
}

#[test]
fn runs_of_different_builds_are_never_mixed() {
    let desk = Desk::new();
    write_listed(&desk);
    rebuild(&desk);
    let study = "compare listed.toml --policies fcfs,sjf --out out";
    rebuilt(&desk, &format!("{study} --shard 1/2"));
    desk.ok(&format!("{study} --shard 2/2"));
    let refusal = exits(1, &mut desk.command("merge out")).err;
    assert_says(&refusal, &["which are left out", "shard 1 of 2 is missing"]);

    let desk = desk_with("game");
    let said = desk.ok("game blocks.toml --out game -v").err;
    assert_says(&said, &["are not reused"]);
    assert_eq!(simulated_tasks(&said), simulated_tasks(&desk.ok("game blocks.toml -v").err));
    assert_eq!(files(&desk.path("game/saved")).len(), 2);
}
