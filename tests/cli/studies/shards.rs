//! Shards, and their merge.

use std::fs;

use super::{GAME, SWEEP, assert_same_results, simulated_tasks, write_listed};
use crate::support::{Desk, assert_says, exits, files};

#[test]
fn shards_do_each_run_once_and_merge_to_the_local_result() {
    let paper = "scenarios/paper.toml --set game.strategies=[200,300,600]";
    let few = "--set game.replications=3";
    for study in [
        SWEEP.to_owned(),
        GAME.to_owned(),
        format!("{GAME} {few} --set scheduler.ties=random"),
        format!("{GAME} --set users.bob.start=0.1"),
        format!("{GAME} --set users.bob.count=2"),
        format!("compare {paper} --policies fcfs,random,mct --replications 7"),
        format!("compare {paper} --policies min-min,random --replications 3 --equilibrium"),
        format!("{GAME} {few} --set network.latency={{law='exponential',mean='1ms'}}"),
        "compare scenarios/failures.toml --policies fcfs,mct --replications 3".to_owned(),
    ] {
        let desk = Desk::new();
        let local = desk.ok(&format!("{study} --json -v"));
        let shard = |index| desk.ok(&format!("{study} --shard {index}/3 --out part{index} -v"));
        let tasks = [1, 2, 3].map(|index| simulated_tasks(&shard(index).err));
        assert_eq!(tasks.iter().sum::<u64>(), simulated_tasks(&local.err), "{study}");
        assert!(
            tasks.iter().max() <= Some(&(2 * tasks.iter().min().unwrap())),
            "{study}: {tasks:?}"
        );
        let merged = desk.ok("merge part3 part1 part2 --json -v");
        assert_eq!(simulated_tasks(&merged.err), 0, "{study}");
        assert!(merged.out == local.out, "{study}");
    }
}

#[test]
fn only_shards_replicate_a_run_that_met_no_random_tie() {
    let desk = Desk::new();
    write_listed(&desk);
    let study = "compare listed.toml --policies min-min --set scheduler.ties=random --json -v";
    let local = desk.ok(study);
    assert_eq!(simulated_tasks(&local.err), 3);
    assert_eq!(simulated_tasks(&desk.ok(&format!("{study} --shard 1/1 --out out")).err), 20 * 3);
    assert_eq!(desk.ok("merge out --json").out, local.out);
}

#[test]
fn a_merge_writes_the_same_files_from_anywhere() {
    let desk = Desk::new();
    write_listed(&desk);
    let study = "compare listed.toml --policies fcfs,sjf";
    let local = desk.ok(&format!("{study} --out local"));
    for index in 1..=3 {
        desk.ok(&format!("{study} --shard {index}/3 --out out"));
    }
    fs::remove_file(desk.path("listed.toml")).unwrap();
    assert_eq!(exits(0, &mut desk.shell("cd out; makespan merge . --out .")).out, local.out);
    assert_same_results(&desk, "local", "out");
    assert_eq!(desk.ok("merge out").out, local.out);
}

#[test]
fn shards_of_copies_on_other_machines_merge() {
    let machines = [Desk::new(), Desk::new(), Desk::new()];
    machines.iter().for_each(write_listed);
    let ([first, second, home], study) = (machines, "compare listed.toml --policies fcfs,sjf");
    for (index, machine) in [(1, first), (2, second)] {
        machine.ok(&format!("{study} --shard {index}/2 --out out"));
        home.copy(&machine.path("out/saved"), &format!("{index}/saved"));
    }
    assert_eq!(home.json("merge 1 2"), home.json(study));
}

#[test]
fn shards_merge_after_their_scenario_has_moved_with_its_data() {
    let (desk, moved) = (Desk::new(), Desk::new());
    write_listed(&desk);
    write_listed(&moved);
    let study = format!("compare {} --policies fcfs,sjf", desk.path("listed.toml").display());
    desk.ok(&format!("{study} --shard 1/1 --out {}", moved.path("out").display()));
    let local = desk.json(&study);
    for name in ["listed.toml", "tasks.csv"] {
        fs::remove_file(desk.path(name)).unwrap();
    }
    assert_eq!(moved.json("merge out"), local);
}

#[test]
fn unfinished_work_stays_infinitely_bad() {
    let desk = Desk::new();
    let scenario = r#"
        hosts = [{ name = "h", memory = "1 GB" }]
        users = [{ name = "u", count = 2, workload = { kind = "random", count = 2, work = 1e9 } }]
        game = { vary = "memory", strategies = ["1 MB", "2 GB"] }"#;
    desk.write("scenario.toml", scenario);
    desk.ok("game --shard 1/1 --out out");
    let merged = desk.json("merge out");
    assert!(merged["surface"][3]["finish"][0].is_null(), "{merged}");
    assert_eq!(merged, desk.json("game"));
}

#[test]
fn missing_and_damaged_shards_are_named_with_commands_that_work() {
    let desk = Desk::new();
    fs::rename(desk.path("scenarios/paper.toml"), desk.path("it's $HOME.toml")).unwrap();
    let study =
        r"makespan sweep it\'s\ \$HOME.toml --vary 'network.latency=1 ms,2 ms' --vary seed=1..4";
    exits(
        0,
        &mut desk.shell(&format!("{study} --shard 1/4 --out a; {study} --shard 4/4 --out 'b c'")),
    );
    let file = &files(&desk.path("b c/saved"))[0];
    let bytes = fs::read(file).unwrap();
    fs::write(file, &bytes[..bytes.len() - 1]).unwrap();

    let merge = "cd scenarios; makespan merge ../a '../b c' --json";
    let said = exits(1, &mut desk.shell(merge)).err;
    assert_says(&said, &["shards 2-4 of 4 are missing", "b c' --shard 4/4"]);
    let commands = Vec::from_iter(said.lines().filter(|line| line.starts_with("  ")));
    assert_eq!(commands.len(), 3);
    exits(0, &mut desk.shell(&format!("cd scenarios; {}", commands.join(";"))));
    let local = exits(0, &mut desk.shell(&format!("{study} --json"))).out;
    assert_eq!(exits(0, &mut desk.shell(merge)).out, local);
}

#[test]
fn shards_of_different_studies_are_never_mixed() {
    let desk = Desk::new();
    write_listed(&desk);
    let study = "sweep listed.toml --vary seed=1,2";
    desk.ok(&format!("{study} --shard 1/2 --out out"));
    desk.write("tasks.csv", "work\n7e9\n");
    desk.refuses("merge out", &["a data file has changed"]);
    desk.ok(&format!("{study} --shard 2/2 --out out"));
    let said = exits(1, &mut desk.command("merge out")).err;
    assert_says(&said, &["which are left out", "shard 1 of 2 is missing"]);
    desk.ok(&format!("{study} --shard 1/2 --out out"));
    desk.write("listed.toml", desk.read("listed.toml") + "seed = 5\n");
    assert_says(&desk.ok("merge out").err, &["listed.toml has changed"]);
    assert_eq!(desk.json("merge out")["points"][1]["makespan"], 7.0);
}

#[test]
fn what_cannot_be_split_or_merged_is_refused() {
    let desk = Desk::new();
    for shard in ["0/2", "3/2", "1/0", "2", "a/b"] {
        desk.refuses(&format!("{GAME} --out out --shard {shard}"), &["I from 1 to N"]);
    }
    desk.refuses(&format!("{GAME} --shard 1/2"), &["need --out"]);
    desk.refuses("merge out nowhere", &["no shard in nowhere", "nothing to merge"]);
    desk.refuses("merge out --set seed=2", &["--set"]);
}
