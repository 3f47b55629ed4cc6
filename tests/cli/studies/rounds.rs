//! Studies that are split a round at a time: searches, crowds and audits.

use super::slurm::{OUT, SBATCH, arguments, mock, script, submit};
use super::{GAME, assert_same_results, simulated_tasks};
use crate::support::{Desk, assert_says, exits};

const CROWD: &str = "game scenarios/crowd.toml --set users.user.count=11 \
    --set game.strategies=[400,600] --set limits.profiles=2000";

/// Runs the jobs of the mock from `first` on, and gives the number of arrays among them.
fn run_queue(desk: &Desk, first: u32) -> u32 {
    let mut arrays = 0;
    for job in (first..).take_while(|job| desk.path(&format!("job{job}")).exists()) {
        let options = arguments(desk, job);
        let array = options.iter().find_map(|option| option.strip_prefix("--array="));
        arrays += u32::from(array.is_some());
        for range in array.unwrap_or("0").split(',') {
            let (low, high) = range.split_once('-').unwrap_or((range, range));
            for index in low.parse().unwrap()..=high.parse().unwrap() {
                exits(0, script(desk, job, index).env("PATH", path(desk)));
            }
        }
    }
    arrays
}

fn path(desk: &Desk) -> String {
    format!("{}:{}", desk.path("bin").display(), std::env::var("PATH").unwrap())
}

#[test]
fn each_merge_submits_the_next_round_until_it_has_the_local_result() {
    let audit = "audit scenarios/audit.toml --set users.*.workload.count=20 --replications 5";
    for study in [&format!("{GAME} --search"), CROWD, audit] {
        let desk = Desk::new();
        mock(&desk, "sbatch", SBATCH);
        let said = exits(0, &mut submit(&desk, study, "--shards 2 --jobs 1 -- -p short")).out;
        assert_says(&said, &["round 1 has", "will submit the next round"]);
        assert!(run_queue(&desk, 1) >= 2, "{study}");
        assert_eq!(arguments(&desk, 3)[2..4], ["-p", "short"]);
        desk.ok(&format!("{study} --out local"));
        assert_same_results(&desk, "local", OUT);
    }
}

#[test]
fn small_rounds_are_done_by_the_merge_unless_shards_were_asked_for() {
    let desk = Desk::new();
    mock(&desk, "sbatch", SBATCH);
    exits(0, &mut submit(&desk, &format!("{GAME} --search"), ""));
    assert_eq!(run_queue(&desk, 1), 1);
    assert!(desk.path(OUT).join("summary.json").exists());
}

#[test]
fn a_failed_round_is_named_and_only_its_missing_shards_run_again() {
    let (desk, study) = (Desk::new(), format!("{GAME} --search"));
    mock(&desk, "sbatch", SBATCH);
    assert_says(&exits(2, &mut submit(&desk, &study, "-- --wait")).err, &["only for the first"]);
    exits(0, &mut submit(&desk, &study, "--shards 2"));
    exits(0, &mut script(&desk, 1, 1));
    let said = exits(1, script(&desk, 2, 0).env("PATH", path(&desk))).err;
    assert_says(&said, &["of round 1, shard 2 of 2 is missing"]);
    assert!(!desk.path("job3").exists());
    mock(&desk, "squeue", "");
    exits(0, &mut submit(&desk, &study, "--shards 2"));
    assert_eq!(arguments(&desk, 3)[2], "--array=2");
    run_queue(&desk, 3);
    assert!(desk.path(OUT).join("summary.json").exists());
}

#[test]
fn shards_by_hand_do_each_run_once() {
    let (desk, study) = (Desk::new(), format!("{GAME} --search"));
    let (whole, mut split) = (simulated_tasks(&desk.ok(&format!("{study} --out local -v")).err), 0);
    for round in 1.. {
        for shard in 1..=2 {
            split +=
                simulated_tasks(&desk.ok(&format!("{study} --out out --shard {shard}/2 -v")).err);
        }
        let merge = desk.command("merge out --out out").output().unwrap();
        if merge.status.success() {
            break;
        }
        assert_says(&String::from_utf8_lossy(&merge.stderr), &["goes in rounds", "merge again"]);
        assert!(round < 20);
    }
    assert_eq!(split, whole);
    assert_same_results(&desk, "local", "out");
}
