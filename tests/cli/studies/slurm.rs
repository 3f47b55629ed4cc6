//! What `--slurm` asks of `sbatch`, here a mock. `tests/slurm/run` uses a real Slurm.

use std::fs;
use std::process::Command;

use super::{SWEEP, assert_same_results};
use crate::support::{Desk, assert_says, exits};

/// Notes its arguments, and gives the job numbers 1, 2 and so on.
pub(super) const SBATCH: &str = r#"job=1
while [ -e "job$job" ]; do job=$((job + 1)); done
printf '%s\n' "$@" > "job$job"
echo "$job;cluster""#;
pub(super) const OUT: &str = "it's \"$HOME\" 100%j `id`";

pub(super) fn mock(desk: &Desk, name: &str, script: &str) {
    // A file that this process had open could be busy while another test forks.
    let write = r#"mkdir -p bin; printf '#!/bin/sh\n%s\n' "$1" > "bin/$0"; chmod +x "bin/$0""#;
    exits(0, desk.shell(write).args([name, script]));
}

/// The program, which finds nothing but the mocks.
pub(super) fn submit(desk: &Desk, study: &str, options: &str) -> Command {
    let mut command = desk.command(study);
    command.args(["--slurm", "--out", OUT]).args(options.split_whitespace());
    command.env("PATH", desk.path("bin"));
    command
}

pub(super) fn arguments(desk: &Desk, job: u32) -> Vec<String> {
    desk.read(&format!("job{job}")).lines().map(str::to_owned).collect()
}

/// Runs a job's script, from another folder.
pub(super) fn script(desk: &Desk, job: u32, index: u32) -> Command {
    let mut command = Command::new("sh");
    command.arg(arguments(desk, job).pop().unwrap()).current_dir(desk.path("bin"));
    command.env("SLURM_ARRAY_TASK_ID", index.to_string());
    command
}

#[test]
fn only_missing_shards_are_submitted_and_their_merge_is_the_local_result() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    let submit = || {
        let mut command = submit(&desk, SWEEP, "--shards 4 --json -- -p short");
        let printed = exits(0, command.arg("--comment=a b; $c")).out;
        serde_json::from_str::<serde_json::Value>(&printed).unwrap()
    };
    let expected = r#"{"shards":4,"submitted":[1,2,3,4],"array_job":1,"merge_job":2}"#;
    exits(0, desk.command("run scenarios/paper.toml --out").arg(OUT));
    assert_eq!(submit().to_string(), expected);
    assert!(!desk.path(OUT).join("summary.json").exists());
    let (array, merge) = (arguments(&desk, 1), arguments(&desk, 2));
    assert_eq!(array[2..6], ["-p", "short", "--comment=a b; $c", "--array=1-4"]);
    assert_eq!(merge[2..6], ["-p", "short", "--comment=a b; $c", "--dependency=afterany:1"]);
    assert!(array[1].ends_with("100%%j `id`/saved/shard-%a-%A.log"), "{array:?}");

    assert_says(&exits(1, &mut script(&desk, 2, 0)).err, &["shards 1-4 of 4"]);
    exits(0, &mut script(&desk, 1, 3));
    let again = "--slurm '--shards=4' -- -p short '--comment=a b; $c'";
    assert_says(&exits(1, &mut script(&desk, 2, 0)).err, &["shards 1-2,4 of 4", again]);
    submit();
    assert_eq!(arguments(&desk, 3)[5], "--array=1-2,4");
    for index in [1, 2, 4] {
        exits(0, &mut script(&desk, 3, index));
    }
    assert_eq!(submit()["submitted"], serde_json::json!([]));
    assert_eq!(arguments(&desk, 5)[5], "--parsable");
    exits(0, &mut script(&desk, 5, 0));
    desk.ok(&format!("{SWEEP} --out local"));
    assert_same_results(&desk, "local", OUT);
}

#[test]
fn the_array_grows_with_the_work_up_to_slurms_default_limit() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    let large =
        "sweep scenarios/paper.toml --set limits.study_tasks=1e12 --set users.*.workload.block=1";
    let in_bulk = format!("{large} --vary seed=1..4000");
    let stepped = format!("{in_bulk} --set scheduler.policy=fair-share");
    let cases = [(SWEEP.to_owned(), "1"), (in_bulk, "1"), (stepped, "1-1000")];
    for (job, (study, shards)) in (1..).step_by(2).zip(cases) {
        exits(0, &mut submit(&desk, &study, ""));
        assert_eq!(arguments(&desk, job)[2], format!("--array={shards}"));
    }
}

#[test]
fn a_job_fails_if_its_scenario_has_changed_since() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    exits(0, &mut submit(&desk, SWEEP, ""));
    desk.write("scenarios/paper.toml", desk.read("scenarios/paper.toml").replace("400 M", "500 M"));
    assert_says(&exits(2, &mut script(&desk, 1, 1)).err, &["changed since this job was submitted"]);
}

#[test]
fn a_study_in_the_queue_is_not_submitted_twice() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    exits(0, &mut submit(&desk, SWEEP, ""));
    let queue = format!("1 {}\n8 /other.sh", arguments(&desk, 1).pop().unwrap());
    mock(&desk, "squeue", r#"echo "$QUEUE""#);
    let said = exits(1, submit(&desk, SWEEP, "").env("QUEUE", queue)).err;
    assert_says(&said, &["still in Slurm's queue", "`scancel 1`"]);
    assert!(!fs::exists(desk.path("job3")).unwrap());
}

#[test]
fn a_quiet_or_waiting_sbatch_still_gets_the_merge() {
    // As the real one does, this prints no number if it is told to be quiet.
    let quiet = r#"for word; do case $word in -Q*|-[HW]Q*|--qu*) exec >quiet;; esac; done"#;
    for (options, array, merge) in [
        ("--quiet", "", ""),
        ("--qui -H", "-H", "-H"),
        ("-HQp short", "-H -p short", "-H -p short"),
        ("-WQ", "", "-W"),
        ("--wait --qos=low", "--qos=low", "--wait --qos=low"),
    ] {
        let desk = Desk::new();
        mock(&desk, "sbatch", &format!("{quiet}\n{SBATCH}"));
        exits(0, &mut submit(&desk, SWEEP, &format!("-- {options}")));
        for (job, passed, own) in [(1, array, "--array=1"), (2, merge, "--dependency=afterany:1")] {
            let expected = Vec::from_iter(passed.split_whitespace().chain([own, "--parsable"]));
            assert_eq!(arguments(&desk, job)[2..2 + expected.len()], expected, "{options}");
        }
    }
}

#[test]
fn the_environment_makes_no_array_of_the_merge_and_no_wait_for_the_shards() {
    let desk = Desk::new();
    let note = r#"echo "wait=$SBATCH_WAIT array=$SBATCH_ARRAY_INX" >>seen"#;
    mock(&desk, "sbatch", &format!("{note}\n{SBATCH}"));
    exits(0, submit(&desk, SWEEP, "").env("SBATCH_WAIT", "1").env("SBATCH_ARRAY_INX", "1-9"));
    // The array's own --array wins over the variable.
    assert_eq!(desk.read("seen"), "wait= array=1-9\nwait=1 array=\n");
}

/// Shows `$QUEUE` only to one who asks for hidden partitions on `$WHERE`, and narrows nothing.
const SQUEUE: &str = r#"[ -z "$SQUEUE_PARTITION$SQUEUE_STATES$SLURM_CLUSTERS" ] || exit 0
case "$*" in *--all*"$WHERE"*) echo "$QUEUE";; esac"#;

#[test]
fn queued_jobs_are_found_in_hidden_partitions_whatever_the_environment() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    mock(&desk, "squeue", SQUEUE);
    exits(0, &mut submit(&desk, SWEEP, ""));
    let mut again = submit(&desk, SWEEP, "");
    again.env("QUEUE", format!("1 {}", arguments(&desk, 1).pop().unwrap()));
    again.envs([("SQUEUE_PARTITION", "x"), ("SQUEUE_STATES", "R"), ("SLURM_CLUSTERS", "far")]);
    assert_says(&exits(1, &mut again).err, &["`scancel 1`"]);
}

#[test]
fn the_merge_and_the_search_for_queued_jobs_follow_the_array_to_its_cluster() {
    for (options, variable) in [
        ("-- -M near,cluster", ""),
        ("-- -HMnear,cluster", ""),
        ("-- --clusters=near,cluster", ""),
        ("", "near,cluster"),
    ] {
        let desk = Desk::new();
        mock(&desk, "sbatch", SBATCH);
        mock(&desk, "squeue", SQUEUE);
        exits(0, submit(&desk, SWEEP, options).env("SBATCH_CLUSTERS", variable));
        let merge = arguments(&desk, 2);
        assert_eq!(merge[merge.len() - 3], "--clusters=cluster", "{options}");

        let mut again = submit(&desk, SWEEP, "");
        again.env("QUEUE", format!("1 {}", arguments(&desk, 1).pop().unwrap()));
        let said = exits(1, again.env("WHERE", "--clusters=cluster")).err;
        assert_says(&said, &["`scancel --clusters=cluster 1`"]);
    }
}

#[test]
fn a_study_is_not_submitted_again_while_the_queue_cannot_be_seen() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    mock(&desk, "squeue", "echo 'timed out' >&2; exit 1");
    exits(0, &mut submit(&desk, SWEEP, ""));
    assert_says(&exits(1, &mut submit(&desk, SWEEP, "")).err, &["submitted before", "timed out"]);
    assert!(!fs::exists(desk.path("job3")).unwrap());
}

#[test]
fn trouble_with_sbatch_is_explained() {
    let desk = Desk::new();
    assert_says(&exits(2, &mut submit(&desk, SWEEP, "")).err, &["no `sbatch`", "--shard I/N"]);
    mock(&desk, "sbatch", "echo 'invalid partition' >&2; exit 1");
    let said = exits(1, &mut submit(&desk, SWEEP, "")).err;
    assert_says(&said, &["invalid partition", "did not accept the shard job"]);
    mock(&desk, "sbatch", "exit 0");
    assert_says(&exits(1, &mut submit(&desk, SWEEP, "")).err, &["gave no number", " merge "]);
    for array in ["-- --array=1-9", "-- --arr 1-9", "-- -Ha1-9"] {
        assert_says(&exits(2, &mut submit(&desk, SWEEP, array)).err, &["--shards N"]);
    }
    desk.refuses(&format!("{SWEEP} --shards 2"), &["--slurm"]);
    desk.refuses(&format!("{SWEEP} -- -p short"), &["--slurm"]);
}
