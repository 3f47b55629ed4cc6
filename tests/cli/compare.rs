//! `compare`.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says};

const THREE_TASKS: &str = r#"
hosts = [{ speed = 1 }]
users = [{ workload = { kind = "tasks", tasks = [{ work = 4 }, { work = 1 }, { work = 2 }] } }]
"#;

/// The makespan is a sum of five exponential times, whose mean is 10 s.
const RANDOM: &str = r#"
hosts = [{ speed = 1 }]
users = [{ workload = { kind = "random", count = 5, work = { law = "exponential", mean = 2 } } }]
"#;

fn difference<'a>(comparison: &'a Value, metric: &str) -> &'a Value {
    let mut all = comparison["differences"].as_array().unwrap().iter();
    all.find(|difference| difference["metric"] == metric).unwrap()
}

#[test]
fn a_deterministic_scenario_runs_once_and_has_no_intervals() {
    let desk = Desk::with(THREE_TASKS);
    let comparison = desk.json("compare --policies fcfs,sjf --by mean_wait --out out");
    assert_eq!(comparison["replications"], 1);
    let wait = |index: usize| &comparison["policies"][index]["metrics"]["mean_wait"];
    assert_eq!(*wait(0), json!({ "mean": 3.0, "low": null, "high": null }));
    assert_near(&wait(1)["mean"], 4.0 / 3.0, 1e-12);
    assert_eq!(comparison["policies"][1]["rank"], 1);
    assert!(desk.read("out/policies.csv").contains("2,fcfs,mean_wait,3.0,,\n"));
    assert_says(&desk.read("out/differences.md"), &["sjf is better"]);
}

#[test]
fn policies_meet_the_same_draws_so_an_equal_makespan_is_no_difference() {
    let desk = Desk::with(RANDOM);
    let comparison = desk.json("compare --policies ljf,sjf");
    assert_near(&difference(&comparison, "makespan")["mean"], 0.0, 1e-12);
    assert_eq!(difference(&comparison, "mean_wait")["clear"], true);
    assert_says(&desk.ok("compare --policies ljf,sjf").out, &["no clear difference"]);
    assert_eq!(desk.json("compare --policies ljf,sjf --jobs 1"), comparison);
}

#[test]
fn intervals_cover_a_known_mean_nineteen_times_in_twenty() {
    let desk = Desk::with(RANDOM);
    let covers = |trial: &u32| {
        let seed = 1 + 20 * trial;
        let comparison = desk.json(&format!("compare --policies fcfs --jobs 1 --set seed={seed}"));
        let end = |end: &str| comparison["policies"][0]["metrics"]["makespan"][end].as_f64();
        (end("low").unwrap()..=end("high").unwrap()).contains(&10.0)
    };
    // Three standard deviations of a binomial count either side of 380.
    let covered = (0..400).filter(covers).count();
    assert!((367..=393).contains(&covered), "{covered} of 400");
}

#[test]
fn the_extreme_policies_point_to_their_namesakes() {
    let printed = Desk::with(THREE_TASKS).ok("compare --policies min-min,max-min").out;
    assert_says(&printed, &["`ect-min-min` and `ect-max-min`"]);
}

#[test]
fn unfinished_work_never_improves_a_rank() {
    let desk = Desk::with(
        r#"
        hosts = [{ name = "fast", speed = 2 }, { name = "slow", speed = 1 }]
        failures = { retries = 0, outages = [{ host = "fast", at = 1 }] }
        users = [{ workload = { kind = "tasks", tasks = [{ work = 10 }] } }]
        "#,
    );
    let printed = desk.ok("compare --policies min-min,min-max");
    assert_says(&printed.out, &["min-max is best with 10 s"]);
    assert_says(&printed.out, &["different work"]);
}

#[test]
fn equilibria_rank_policies_by_what_the_average_player_gets() {
    let desk = Desk::with(
        r#"
        hosts = [{ speed = 1 }]
        users = [{ count = 2, workload = { kind = "random", count = 1, work = 1 } }]
        game = { vary = "work", strategies = [2, 3] }
        "#,
    );
    let comparison = desk.json("compare --policies max-min,min-min --equilibrium");
    let value = |at: usize, key: &str| &comparison["policies"][at]["metrics"][key]["mean"];
    // Under max-min a user of size 2 waits 5 s beside one of size 3, and so joins them for 4.5 s.
    assert_near(value(0, "equilibrium"), 4.5, 1e-12);
    assert_near(value(1, "equilibrium"), 3.0, 1e-12);
    (0..2).for_each(|at| assert_near(value(at, "cooperation"), 3.0, 1e-12));
}

#[test]
#[ignore = "slow; run in release"]
fn the_starter_ranks_policies_otherwise_once_users_adapt() {
    let arguments = "compare scenarios/rankings.toml --policies min-min,fair-share,fcfs";
    let comparison = Desk::new().json(&format!("{arguments} --equilibrium"));
    let value = |at: usize, key: &str| comparison["policies"][at]["metrics"][key]["mean"].as_f64();
    assert!(value(0, "cooperation") < value(1, "cooperation"));
    assert!(value(0, "equilibrium") > value(1, "equilibrium"));
}

#[test]
fn wrong_policies_and_metrics_are_named() {
    let desk = Desk::with(THREE_TASKS);
    desk.refuses("compare --policies fcfs,eazy", &["did you mean `easy`"]);
    desk.refuses("compare --policies fcfs,fcfs", &["twice"]);
    desk.refuses("compare --policies fcfs --by makespam", &["did you mean `makespan`"]);
    desk.refuses("compare --policies fcfs,sjf --by energy", &["energy", "power"]);
}
