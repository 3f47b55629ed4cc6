//! `compare --vary`: the values of any key, ranked as policies are.

use serde_json::json;

use crate::support::{Desk, assert_near, assert_says, exits};

const TWELVE_TASKS: &str = "
    hosts = [{ name = 'h', count = 1, speed = 1 }]
    users = [{ name = 'u', workload = { kind = 'random', count = 12, work = 1 } }]";

#[test]
fn values_are_ranked_and_named_with_their_key() {
    let desk = Desk::with(TWELVE_TASKS);
    let study = "compare --vary hosts.h.count=2..4";
    let comparison = desk.json(study);
    assert_eq!(
        (&comparison["varied"], &comparison["best"]),
        (&json!("hosts.h.count"), &json!(["4"]))
    );
    for (index, makespan) in [6.0, 4.0, 3.0].into_iter().enumerate() {
        assert_near(&comparison["policies"][index]["metrics"]["makespan"]["mean"], makespan, 0.0);
    }
    assert_says(
        &desk.ok(study).out,
        &["count=4 is best with 3 s", "hosts.h.count", "count=4 − count=2"],
    );
}

#[test]
fn the_policy_is_a_key_like_any_other() {
    let desk = Desk::new();
    let study = "compare scenarios/queue.toml --replications 2 --set users.*.workload.count=30";
    assert_eq!(
        desk.json(&format!("{study} --vary scheduler.policy=fcfs,sjf")),
        desk.json(&format!("{study} --policies fcfs,sjf"))
    );
}

#[test]
fn values_are_paired_by_seed_and_their_shards_merge() {
    let desk = Desk::with(&TWELVE_TASKS.replace("work = 1", "work = { law = 'uniform', max = 9 }"));
    let study = "compare --vary hosts.h.speed=1,2 --replications 6";
    let whole = desk.json(study);
    // Twice the speed halves each seed's makespan, so the difference has the interval of that half.
    let (half, difference) =
        (&whole["policies"][1]["metrics"]["makespan"], &whole["differences"][0]);
    assert_eq!(difference["metric"], "makespan");
    assert_near(&difference["mean"], -half["mean"].as_f64().unwrap(), 1e-9);
    assert_near(&difference["low"], -half["high"].as_f64().unwrap(), 1e-9);
    for shard in [1, 2] {
        desk.ok(&format!("{study} --shard {shard}/2 --out part{shard}"));
    }
    assert_eq!(desk.json("merge part1 part2"), whole);
}

#[test]
fn metrics_and_caveats_are_those_of_the_variants() {
    let desk = Desk::with(TWELVE_TASKS);
    let priced = desk.json("compare --vary hosts.h.price.core_hour=600,300 --by cost");
    assert_near(&priced["policies"][1]["metrics"]["cost"]["mean"], 1.0, 1e-12);
    let more = desk.json("compare --vary users.u.workload.count=1,2");
    assert!(more["caveats"].as_array().unwrap().iter().any(|it| it["kind"] == "different_work"));
}

#[test]
fn games_are_compared_under_each_value() {
    let desk =
        Desk::with(&format!("game = {{ vary = 'count', strategies = [2, 4] }}\n{TWELVE_TASKS}"));
    let comparison = desk.json("compare --vary hosts.h.speed=1,4 --equilibrium");
    assert_near(&comparison["policies"][1]["metrics"]["equilibrium"]["mean"], 0.5, 0.0);
    desk.refuses("compare --vary game.payoff=finish,mean_wait --equilibrium", &["one payoff"]);
}

#[test]
fn errors_name_the_option_that_they_come_from() {
    let desk = Desk::with(TWELVE_TASKS);
    for (study, option) in [
        ("compare --vary hosts.h.cuont=1,2", "--vary"),
        ("sweep --vary hosts.h.count=1,x", "--vary"),
        ("compare --policies fcfs,nobody", "--policies"),
    ] {
        let error = exits(2, &mut desk.command(study)).err;
        assert!(error.contains(option) && !error.contains("--set"), "{error}");
    }
    desk.refuses("compare --vary seed=1,2", &["same seeds"]);
    desk.refuses("compare --vary hosts.h.count=1,2,1", &["names `1` twice"]);
    desk.refuses("compare --vary hosts.h.count=1..1000", &["at most 32 values"]);
    desk.refuses("compare --vary hosts.h.count=1,2 --policies fcfs", &["cannot be used with"]);
}

#[test]
fn an_error_is_traced_to_the_option_that_has_it() {
    let desk = Desk::with(TWELVE_TASKS);
    for command in ["compare", "sweep", "tune"] {
        for values in ["hosts.h.cors=1,2", "hosts.h.count=1,x", "scheduler.policy=fcfs,nope"] {
            desk.refuses(&format!("{command} --set seed=2 --vary {values}"), &["--> --vary:1:"]);
        }
        desk.refuses(&format!("{command} --set seed=x --vary hosts.h.count=1,2"), &["--> --set:"]);
    }
    desk.refuses("compare --policies fcfs,nope", &["--> --policies:1:"]);
    desk.refuses("compare --policies all,nope", &["--> --policies:1:"]);
}
