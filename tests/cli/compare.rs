//! `compare`.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, numbers};

const THREE_TASKS: &str = r#"
hosts = [{ speed = 1 }]
users = [{ workload = { kind = "tasks", tasks = [{ work = 4 }, { work = 1 }, { work = 2 }] } }]
"#;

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
    assert_says(&desk.ok("compare --policies ljf,sjf").out, &["ljf and sjf tie"]);
    assert_eq!(desk.json("compare --policies ljf,sjf --jobs 1"), comparison);
}

#[test]
fn each_scenario_seed_has_its_own_replications_and_each_can_be_repeated() {
    let desk = Desk::with(RANDOM);
    let [first, second] = [1, 2].map(|seed| {
        desk.json(&format!("compare --policies fcfs --set seed={seed} --out out{seed}"))
    });
    assert_eq!((&first["seeds"][0], &second["seeds"][0]), (&json!(1), &json!(2)));
    let seeds = numbers(&first["seeds"]);
    let mut all = [seeds.clone(), numbers(&second["seeds"])].concat();
    all.sort_by(f64::total_cmp);
    all.dedup();
    assert!(all.len() == 40 && all[39] < 1e15, "{all:?}");

    let makespan =
        |seed| desk.json(&format!("run --set seed={seed}"))["makespan"].as_f64().unwrap();
    let mean = seeds.iter().map(makespan).sum::<f64>() / 20.0;
    assert_near(&first["policies"][0]["metrics"]["makespan"]["mean"], mean, 1e-12);
    assert_says(&desk.read("out1/report.html"), &[&seeds[19].to_string()]);
}

#[test]
fn a_chance_difference_in_unfinished_work_decides_nothing() {
    let desk = Desk::with(
        r#"
        seed = 301
        [[hosts]]
        count = 8
        time_to_failure = { law = "exponential", mean = "3 h" }
        time_to_repair = "10 min"
        [[users]]
        workload.kind = "random"
        workload.count = 200
        workload.work = { law = "exponential", mean = "1000 Gflop" }
        workload.interarrival = { law = "exponential", mean = "160 s" }
        "#,
    );
    let mut best_lost_more = false;
    for seed in 301..305 {
        let study = format!("compare --policies fcfs,sjf,round-robin --set seed={seed}");
        let comparison = desk.json(&study);
        assert_eq!([0, 1, 2].map(|at| &comparison["policies"][at]["rank"]), [2, 1, 3]);
        let lost = |at: usize| comparison["policies"][at]["metrics"]["unfinished"]["mean"].as_f64();
        best_lost_more |= lost(1) > lost(0) || lost(1) > lost(2);
    }
    assert!(best_lost_more);
    let printed = desk.ok("compare --policies fcfs,sjf,round-robin").out;
    assert_says(&printed, &["By mean response, sjf is best", "different work"]);
}

#[test]
fn work_that_arrives_over_time_is_ranked_by_response() {
    let hosts =
        r#"hosts = [{ name = "fast", speed = 100 }, { name = "slow", count = 4, speed = 1 }]"#;
    let user = |start| {
        format!("{{ start = {start}, workload = {{ kind = 'random', count = 1, work = 1000 }} }}")
    };
    for users in [
        "{ workload = { kind = 'random', count = 5, work = 1000, interarrival = 1 } }".to_owned(),
        Vec::from_iter((0..5).map(user)).join(", "),
    ] {
        let desk = Desk::with(&format!("{hosts}\nusers = [{users}]"));
        // Under fcfs nobody waits, but four tasks take 1,000 s each. Under mct all take 10 s in turn.
        let printed = desk.ok("compare --policies fcfs,mct").out;
        assert_says(
            &printed,
            &[
                "mean response, mct is best with 28 s. Then comes fcfs with 802 s, which is 29 times as much.",
            ],
        );
        assert_says(&desk.ok("compare --policies fcfs,mct --by makespan").out, &["mean response"]);
    }
}

#[test]
fn values_that_differ_by_rounding_tie() {
    // The sum of 0.1, 0.2 and 0.3 depends on their order.
    let desk = Desk::with(&THREE_TASKS.replace("= 4", "= 3").replace("speed = 1", "speed = 10"));
    let comparison = desk.json("compare --policies sjf,ljf");
    assert_eq!([0, 1].map(|at| &comparison["policies"][at]["rank"]), [1, 1]);
    assert_eq!(comparison["best"], json!(["sjf", "ljf"]));
    assert_eq!(difference(&comparison, "makespan")["tie"], true);
    assert_says(&desk.ok("compare --policies sjf,ljf").out, &["sjf and ljf tie with 0.6 s"]);
}

#[test]
fn nothing_is_called_best_unless_it_is_clear() {
    let desk = Desk::with(RANDOM);
    for study in ["ljf,sjf --replications 1", "ljf,fcfs,sjf --replications 2"] {
        let printed = desk.ok(&format!("compare --by mean_wait --policies {study}")).out;
        let headline = printed.split("\n\n").next().unwrap();
        assert_says(headline, &["no clear difference"]);
        assert!(!headline.contains("best") && !headline.contains("Then"), "{headline}");
    }
    let too_wide = Desk::with(&THREE_TASKS.replace("work =", "cores = 2, work ="));
    assert_says(&too_wide.ok("compare --policies fcfs,sjf").out, &["nothing can be ranked"]);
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
    assert_says(&printed.out, &["finish less work, min-max is best with 10 s"]);
    assert_says(&printed.out, &["Clearly more work is left unfinished by min-min"]);
    assert_says(&printed.out, &["min-max leaves less unfinished"]);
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
