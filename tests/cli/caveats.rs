//! What qualifies a result stands beside it.

use serde_json::{Value, json};

use crate::support::{Desk, assert_says, exits};

/// A log with a record that cannot run, a user with data but no network, and a VM that is too big.
const QUALIFIED: &str = r#"
hosts = [{ name = "h", cores = 4 }]
vms = [{ name = "small", cores = 4 }, { name = "vast", cores = 64 }]
users = [
  { name = "log", workload = { kind = "swf", file = "log.swf" } },
  { name = "a", workload = { kind = "matmul", size = 100, block = 50 } },
  { name = "b", workload = { kind = "matmul", size = 100, block = 50 } },
]
game = { players = ["a", "b"], strategies = [50, 100] }
"#;
const LOG: &str = "1 0 0 10 1 -1 -1 1 60 -1 1 7 1 -1 1 -1 -1 -1\n\
                   2 0 0 -1 1 -1 -1 1 60 -1 1 7 1 -1 1 -1 -1 -1\n";
const SENTENCES: [&str; 3] = ["skipped 1 record", "transfers take no time", "has room for 1 VM"];

fn qualified() -> Desk {
    let desk = Desk::with(QUALIFIED);
    desk.write("log.swf", LOG);
    desk
}

fn kinds(result: &Value) -> Vec<&str> {
    let caveats = result["caveats"].as_array().unwrap_or_else(|| panic!("no caveats in {result}"));
    caveats.iter().map(|caveat| caveat["kind"].as_str().unwrap()).collect()
}

/// Runs a command, and expects the `sentences` on the terminal, in the JSON and on the page.
#[track_caller]
fn assert_qualified(desk: &Desk, command: &str, sentences: &[&str]) -> Value {
    assert_says(&desk.ok(&format!("{command} --out out")).out, sentences);
    assert_says(&desk.read("out/report.html"), sentences);
    let summary: Value = serde_json::from_str(&desk.read("out/summary.json")).unwrap();
    assert_says(&summary["caveats"].to_string(), sentences);
    summary
}

#[test]
fn every_result_of_a_scenario_has_its_caveats() {
    let desk = qualified();
    desk.ok("run --trace t");
    desk.ok("sweep --vary hosts.h.cores=4,8 --shard 1/1 --out shard");
    for command in [
        "run",
        "replay t",
        "replay t --at 1",
        "replay t --set scheduler.policy=sjf",
        "diff t t",
        "game",
        "compare --policies fcfs,sjf",
        "compare --policies fcfs,sjf --equilibrium",
        "sweep --vary hosts.h.cores=4,8",
        "merge shard",
    ] {
        let summary = assert_qualified(&desk, command, &SENTENCES);
        assert_eq!(kinds(&summary), ["skipped_records", "no_network", "unplaced_vms"], "{command}");
    }
    assert_says(&desk.ok("check").out, &SENTENCES);
    assert_eq!(kinds(&desk.json("check")).len(), SENTENCES.len());
}

#[test]
fn output_for_programs_leaves_the_caveats_on_the_terminal() {
    let desk = qualified();
    assert_says(&desk.ok("run --json --trace t").err, &SENTENCES);
    assert_says(&desk.ok("replay t --events").err, &SENTENCES);
}

#[test]
fn a_result_with_nothing_to_qualify_it_has_none() {
    let desk = Desk::new();
    assert_eq!(desk.json("run scenarios/paper.toml")["caveats"], json!([]));
    assert!(!desk.ok("run scenarios/paper.toml").out.contains("Caveat"));
}

#[test]
fn a_warning_of_the_scenario_is_a_caveat_too() {
    let desk = Desk::with(
        "users = [{ workload = { kind = 'random', count = 1, work = '1 Gflop' } }]\n\
         hosts = [{ name = 'h', memory = 512 }]",
    );
    assert_qualified(&desk, "run", &["In the scenario: a bare 512 means 512 B"]);
}

#[test]
fn what_holds_for_only_some_runs_names_them() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', cores = 4 }]\n\
         users = [{ workload = { kind = 'random', count = 3, work = '1 Gflop', cores = 4 } }]",
    );
    let sentences = ["hosts.h.cores=1", "3 rejected tasks", "hosts.h.cores=2", "different work"];
    let sweep = assert_qualified(&desk, "sweep --vary hosts.h.cores=1,2,4", &sentences);
    assert!(!sweep["caveats"].to_string().contains("hosts.h.cores=4"));

    desk.ok("run --trace a");
    assert_qualified(&desk, "replay a --set hosts.h.cores=2 --trace b", &["different work"]);
    let sentences = ["For B: The times leave out 3 rejected tasks", "A got 3 tasks done, and B 0"];
    assert_qualified(&desk, "diff a b", &sentences);
}

#[test]
fn a_sweep_has_no_caveat_that_its_points_have_put_right() {
    let sweep = qualified().json("sweep --vary network.bandwidth=1GB/s,2GB/s");
    assert_eq!(kinds(&sweep), ["skipped_records", "unplaced_vms"]);
}

#[test]
fn a_broken_trace_qualifies_what_is_rebuilt_from_it() {
    let desk = Desk::new();
    desk.ok("run scenarios/paper.toml --trace t");
    let trace = desk.read("t");
    desk.write("cut", Vec::from_iter(trace.lines().take(40)).join("\n"));
    let printed = exits(2, &mut desk.command("replay cut --json")).out;
    assert!(kinds(&serde_json::from_str(&printed).unwrap()).contains(&"broken_trace"));
}

#[test]
fn fits_calibrations_and_curves_have_theirs() {
    let desk = Desk::new();
    desk.write("times.txt", (0..20).map(|n| format!("{} s\n", 10 + n * n)).collect::<String>());
    assert_qualified(&desk, "fit times.txt", &["times are so few", "Check the unit"]);

    desk.write("blocks.csv", "block,seconds\n120,1.6\n240,1.55\n400,2.07\n");
    let calibrate = "calibrate scenarios/lone-user.toml blocks.csv";
    assert_qualified(&desk, calibrate, &["cannot show their own error"]);

    let torus = "torus scenarios/torus-broadcast.toml --model-only --set torus.radix=17";
    assert_eq!(kinds(&assert_qualified(&desk, torus, &["may be far off"])), ["model_mismatch"]);
}

#[test]
fn a_calibration_says_which_column_of_its_times_is_left_out() {
    let desk = Desk::new();
    desk.write("blocks.csv", "block,seconds,watts\n240,1.55,80\n400,2.07,90\n");
    let calibrate = "calibrate scenarios/lone-user.toml blocks.csv";
    assert_qualified(&desk, calibrate, &["watts", "is left out"]);
}
