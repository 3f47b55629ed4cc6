//! A study that was broken off goes on where it was.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use super::{GAME, SWEEP, assert_same_results, number_after, simulated_tasks, write_listed};
use crate::support::{Desk, PROGRAM, assert_says, exits, files};

/// 200 points of 800 tasks each that are not solved in bulk, and whose JSON is more than a pipe holds.
const LONG: &str = "sweep scenarios/paper.toml --set users.*.workload.block=60 --vary \
    hosts.xeon.count=1..200 --set scheduler.policy=fair-share --json";

/// Lets a study do all its runs, but not write its results.
fn break_off(desk: &Desk, study: &str) {
    // It prints to a file that is already past the limit on sizes.
    fs::File::create(desk.path("printed")).unwrap().set_len(2 << 20).unwrap();
    let line =
        format!("set -f; trap '' XFSZ; ulimit -f 1024; makespan {study} --out out >>printed");
    assert_says(&exits(1, &mut desk.shell(&line)).err, &["cannot print the results"]);
}

/// Finishes `LONG` in `out`, which must do exactly the runs that are not saved.
fn assert_resumes(desk: &Desk, unbroken: &str, out: &str, jobs: u32) -> u64 {
    let resumed = desk.ok(&format!("{LONG} --out {out} --jobs {jobs} -v"));
    let saved = number_after("Resuming with", &resumed.err);
    assert_eq!(simulated_tasks(&resumed.err), (200 - saved) * 800);
    assert!(resumed.out == unbroken);
    assert_same_results(desk, "unbroken", out);
    assert!(!desk.path(out).join("saved").exists());
    saved
}

#[test]
fn a_killed_study_resumes_to_the_same_bytes() {
    let desk = Desk::new();
    let unbroken = desk.ok(&format!("{LONG} --out unbroken --jobs 2")).out;
    for (signal, jobs) in [(2, 1), (9, 3)] {
        let out = format!("out{signal}");
        // Nobody reads the pipe, so however late the signal comes, the process is still there.
        let mut command = desk.command(&format!("{LONG} --out {out} --jobs 1"));
        let mut study = command.stdout(Stdio::piped()).spawn().unwrap();
        let (saved, start) = (desk.path(&out).join("saved"), Instant::now());
        while !(saved.exists()
            && files(&saved).iter().any(|file| file.metadata().unwrap().len() > 5000))
        {
            assert!(start.elapsed() < Duration::from_secs(120), "no run was saved");
            std::thread::sleep(Duration::from_millis(2));
        }
        exits(0, &mut desk.shell(&format!("kill -{signal} {}", study.id())));
        // A test that was started in the background passes on its deafness to Ctrl-C.
        std::thread::sleep(Duration::from_millis(50));
        study.kill().unwrap();
        assert!([Some(signal), Some(9)].contains(&study.wait().unwrap().signal()));
        assert_resumes(&desk, &unbroken, &out, jobs);
    }
}

#[test]
fn a_full_disk_stops_the_study_and_loses_only_the_torn_run() {
    let desk = Desk::new();
    let unbroken = desk.ok(&format!("{LONG} --out unbroken")).out;
    let full = format!("set -f; trap '' XFSZ; ulimit -f 20; makespan {LONG} --out out");
    let stopped = exits(1, &mut desk.shell(&full));
    assert_says(&stopped.err, &["cannot save runs in out/saved", "the same command resumes"]);
    assert_eq!(files(&desk.path("out/saved"))[0].metadata().unwrap().len(), 20 * 1024);
    let first = number_after("Resuming with", &exits(1, &mut desk.shell(&full)).err);
    assert!((first + 1..200).contains(&assert_resumes(&desk, &unbroken, "out", 2)));
}

#[test]
fn every_kind_of_study_resumes_from_a_torn_file() {
    let desk = Desk::new();
    let paper = "scenarios/paper.toml --set game.strategies=[200,300,600]";
    for study in [
        format!("{GAME} --search"),
        format!("compare {paper} --policies fcfs,random --replications 9"),
        format!("compare {paper} --policies min-min,random --replications 3 --equilibrium"),
    ] {
        let unbroken = desk.ok(&format!("{study} --out unbroken -v"));
        break_off(&desk, &study);
        let file = &files(&desk.path("out/saved"))[0];
        let bytes = fs::read(file).unwrap();
        fs::write(file, &bytes[..bytes.len() - 200]).unwrap();
        let resumed = desk.ok(&format!("{study} --out out -v"));
        assert!((1..simulated_tasks(&unbroken.err)).contains(&simulated_tasks(&resumed.err)));
        assert_eq!(resumed.out, unbroken.out);
        assert_same_results(&desk, "unbroken", "out");
        ["out", "unbroken"]
            .map(|folder| fs::remove_dir_all(desk.path(folder)))
            .into_iter()
            .for_each(Result::unwrap);
    }
}

/// Whether a study finds saved runs. It is one of many shards, which is quick and removes nothing.
fn reuses(command: &mut Command) -> bool {
    let said = exits(0, command.args(["--out", "out", "--shard", "99/99"])).err;
    assert_ne!(said.contains("Resuming"), said.contains("are not reused"), "{said}");
    said.contains("Resuming")
}

#[test]
fn runs_are_reused_only_while_all_that_decides_them_is_the_same() {
    let desk = Desk::new();
    write_listed(&desk);
    desk.write("other.csv", "work\n5e9\n");
    let study = "sweep listed.toml --set seed=1 --vary users.u.workload.file=tasks.csv,other.csv";
    break_off(&desk, study);
    assert!(reuses(&mut desk.command(study)));
    let respelled = "--json --jobs 1 sweep --vary=users.u.workload.file=tasks.csv,other.csv \
        --set=seed=1 ./listed.toml";
    assert!(reuses(&mut desk.command(respelled)));

    for (from, to) in [("seed=1", "seed=2"), ("tasks.csv,other.csv", "other.csv,tasks.csv")] {
        assert!(!reuses(&mut desk.command(&study.replace(from, to))), "{to}");
    }
    for (name, from, to) in
        [("listed.toml", "2", "3"), ("tasks.csv", "2e9", "4e9"), ("other.csv", "5", "6")]
    {
        let (text, time) =
            (desk.read(name), desk.path(name).metadata().unwrap().modified().unwrap());
        desk.write(name, text.replace(from, to));
        fs::File::open(desk.path(name)).unwrap().set_modified(time).unwrap();
        assert!(!reuses(&mut desk.command(study)), "{name}");
        desk.write(name, text);
        assert!(reuses(&mut desk.command(study)), "{name}");
    }

    // The version stays, as when a library user changes their policy.
    exits(0, desk.shell("cp \"$0\" rebuilt").arg(PROGRAM));
    let rebuilt = || desk.shell(&format!("./rebuilt {study} \"$0\" \"$@\""));
    assert!(reuses(&mut rebuilt()));
    exits(0, &mut desk.shell("echo >> rebuilt"));
    assert!(!reuses(&mut rebuilt()));
}

#[test]
fn data_from_a_pipe_is_never_saved() {
    let desk = Desk::new();
    write_listed(&desk);
    let study = "cat tasks.csv | makespan sweep listed.toml --set \
        users.u.workload.file=/dev/stdin --vary seed=1,2 --out out";
    assert_says(&exits(0, &mut desk.shell(study)).err, &["cannot be resumed", "pipe"]);
    let split = format!("{study} --shard 1/2");
    assert_says(&exits(2, &mut desk.shell(&split)).err, &["cannot be split", "pipe"]);
}

#[test]
fn processes_may_share_a_folder() {
    let desk = Desk::new();
    desk.ok(&format!("{SWEEP} --out alone"));
    let start = |_| {
        let mut command = desk.command(&format!("{SWEEP} --out out"));
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    for mut study in [0, 1, 2].map(start) {
        assert!(study.wait().unwrap().success());
    }
    assert_same_results(&desk, "alone", "out");
}

#[test]
fn a_newer_format_is_refused_by_name() {
    let desk = Desk::new();
    break_off(&desk, SWEEP);
    let file = &files(&desk.path("out/saved"))[0];
    fs::write(file, "makespan saved runs 3\nanything").unwrap();
    for command in [&format!("{SWEEP} --out out"), "merge out"] {
        desk.refuses(command, &["has format 3", "up to format 2", "upgrade"]);
    }
}
