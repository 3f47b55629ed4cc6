//! `sweep`.

use makespan_model::{HostKey, METRICS, Metric};
use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, numbers};

const TWELVE_TASKS: &str = r#"
hosts = [{ name = "h", count = 1, speed = 1 }]
users = [{ name = "u", workload = { kind = "random", count = 12, work = 1 } }]
"#;

const RANDOM: &str = r#"
hosts = [{ name = "h", speed = 1 }]
users = [{ workload = { kind = "random", count = 5, work = { law = "exponential", mean = 2 } } }]
"#;

fn column(sweep: &Value, of: impl Fn(&Value) -> &Value) -> Value {
    sweep["points"].as_array().unwrap().iter().map(|point| of(point).clone()).collect()
}

#[test]
fn the_product_of_the_lists_is_one_tidy_table() {
    let desk = Desk::with(TWELVE_TASKS);
    let sweep = desk.json("sweep --vary hosts.h.count=1..3 --vary hosts.h.speed=1,2 --out out");
    assert_eq!(column(&sweep, |point| &point["makespan"]), json!([12., 6., 6., 3., 4., 2.]));
    assert_eq!(sweep["points"][3]["values"], json!({ "hosts.h.count": 2, "hosts.h.speed": 2 }));
    let table = desk.read("out/sweep.csv");
    assert!(table.starts_with("hosts.h.count,hosts.h.speed,policy,seed,makespan,"));
    assert!(table.lines().nth(4).unwrap().starts_with("2,2,fcfs,1,3.0,"));
}

#[test]
fn work_that_arrives_over_time_is_ranked_by_response_and_ties_are_named() {
    let desk = Desk::with(
        r#"
        hosts = [{ name = "n", count = 1, speed = 1 }]
        users = [{ workload = { kind = "tasks", file = "tasks.csv" } }]
        "#,
    );
    desk.write("tasks.csv", "submit,work\n0,3600\n0,3600\n0,3600\n0,3600\n86400,3600\n");
    let sweep = desk.json("sweep --vary hosts.n.count=1,4,8");
    assert_eq!(sweep["ranked_by"], "mean_response");
    assert_eq!(column(&sweep, |point| &point["mean_wait"]), json!([4320., 0., 0.]));
    assert_eq!(column(&sweep, |point| &point["rank"]), json!([3, 1, 1]));
    assert_eq!(sweep["best"], json!([{ "hosts.n.count": 4 }, { "hosts.n.count": 8 }]));
    for (options, words) in [
        ("1,4", "hosts.n.count = 4 is best with 1 h 00 min"),
        ("1,4 --by makespan", "hosts.n.count = 1 and hosts.n.count = 4 tie with 25 h 00 min"),
        ("1,4 --by utilisation", "hosts.n.count = 1 is best with 0.2."),
        (
            "1,2 --by p95_wait",
            "= 2 is best with 1 h 00 min. Then comes hosts.n.count = 1 with 3 h 00 min",
        ),
    ] {
        assert_says(&desk.ok(&format!("sweep --vary hosts.n.count={options}")).out, &[words]);
    }
    desk.refuses("sweep --vary hosts.n.count=1,4 --by cost", &["price"]);
}

#[test]
fn random_points_are_replicated_and_ranked_as_policies_are() {
    let desk = Desk::with(RANDOM);
    let sweep = desk.json("sweep --vary scheduler.policy=ljf,sjf --by mean_response");
    let comparison = desk.json("compare --policies ljf,sjf --by mean_response");
    assert_eq!((&sweep["replications"], &sweep["seeds"]), (&json!(20), &comparison["seeds"]));
    for at in 0..2 {
        let (point, policy) = (&sweep["points"][at], &comparison["policies"][at]);
        assert_eq!(point["metrics"]["mean_response"], policy["metrics"]["mean_response"]);
        assert_eq!(point["mean_response"], policy["metrics"]["mean_response"]["mean"]);
        assert_eq!(point["users"][0]["mean_response"], point["mean_response"]);
        assert_eq!((&point["seed"], &point["tasks"]), (&json!(1), &json!(5)));
    }
    assert_eq!(sweep["best"], json!([{ "scheduler.policy": "sjf" }]));
    let once = desk.json("sweep --vary hosts.h.speed=1 --replications 1");
    assert_eq!(once["points"][0]["makespan"], desk.json("run")["makespan"]);
}

#[test]
fn varied_seeds_are_averaged_and_never_ranked() {
    let desk = Desk::with(RANDOM);
    let sweep =
        desk.json("sweep --vary hosts.h.speed=1,2 --vary seed=1..6 --vary hosts.h.memory=1GB");
    assert_eq!(sweep["best"], json!([{ "hosts.h.speed": 2, "hosts.h.memory": 1_000_000_000 }]));
    assert_eq!(sweep["seeds"], json!([1, 2, 3, 4, 5, 6]));
    let makespans = numbers(&column(&sweep, |point| &point["makespan"]));
    assert_eq!(makespans[2], desk.json("run --set seed=3")["makespan"]);
    let mean = makespans[..6].iter().sum::<f64>() / 6.0;
    assert_near(&sweep["points"][5]["metrics"]["makespan"]["mean"], mean, 1e-12);
    assert_near(&sweep["points"][6]["metrics"]["makespan"]["mean"], mean / 2.0, 1e-12);

    let printed = desk.ok("sweep --vary seed=1..6 --out out").out;
    assert!(printed.starts_with("Averaged over the seeds") && !printed.contains("best"));
    assert_eq!(desk.json("sweep --vary seed=1,1,2")["seeds"], json!([1, 2]));
}

#[test]
fn shards_hold_all_replications_of_random_points() {
    let desk = Desk::with(TWELVE_TASKS);
    let study = "sweep --vary hosts.h.count=2,3 --vary scheduler.policy=fcfs,random";
    let runs = |shard| desk.json(&format!("{study} --shard {shard}/2 --out out"))["runs"].as_u64();
    assert_eq!(runs(1).unwrap() + runs(2).unwrap(), 2 + 2 * 20);
    assert_eq!(desk.json("merge out"), desk.json(study));
}

#[test]
fn ranges_take_steps_factors_and_units() {
    let desk = Desk::with(TWELVE_TASKS);
    for (range, values) in [
        ("0..0.3:0.1", json!([0, 0.1, 0.2, 0.3])),
        ("1..10:x3,20", json!([1, 3, 9, 20])),
        ("1..2min", json!([60, 120])),
    ] {
        let sweep = desk.json(&format!("sweep --vary users.u.start={range}"));
        assert_eq!(column(&sweep, |point| &point["values"]["users.u.start"]), values);
    }
}

#[test]
fn points_with_other_tasks_get_a_warning() {
    let desk = Desk::with(TWELVE_TASKS);
    assert_says(&desk.ok("sweep --vary users.u.workload.count=1,2").out, &["different work"]);
    assert!(!desk.ok("sweep --vary hosts.h.count=1,2").out.contains("different work"));
}

#[test]
fn wrong_lists_are_refused_before_any_run() {
    let desk = Desk::with(TWELVE_TASKS);
    desk.refuses("sweep --vary hosts.h.count=3..1", &["must rise"]);
    desk.refuses("sweep --vary hosts.h.cuont=1,2", &["did you mean `count`"]);
    desk.refuses("sweep --vary hosts.h.speed=1,-1", &["speed"]);
    desk.refuses("sweep --vary seed=1..1e15", &["points", "limits.profiles"]);
    let costly = "sweep --vary seed=1..100000 --set limits.study_tasks=100";
    desk.refuses(costly, &["at least 108 simulated tasks", "limits.study_tasks"]);
    desk.refuses("sweep --vary seed=1..1e4 --vary hosts.h.count=1..1e4", &["limits.profiles"]);
    desk.refuses("sweep --jobs 4 --vary hosts.h.speed=1..300,-7,-300..-8", &["speed=-7"]);
}

#[test]
fn a_range_may_mix_units_of_one_kind() {
    let desk = Desk::with(TWELVE_TASKS);
    for (range, latencies) in [
        ("500us..2ms:500us", [0.0005, 0.001, 0.0015, 0.002]),
        ("0s..3ms:1ms", [0.0, 0.001, 0.002, 0.003]),
        ("250ms..2s:x2", [0.25, 0.5, 1.0, 2.0]),
    ] {
        let sweep = desk.json(&format!("sweep --vary network.latency={range}"));
        let makespans = column(&sweep, |point| &point["makespan"]);
        assert_eq!(makespans.as_array().unwrap().len(), 4, "{range}");
        for (point, latency) in latencies.into_iter().enumerate() {
            assert_near(&makespans[point], 12.0 * (1.0 + 2.0 * latency), 1e-9);
        }
    }
    desk.refuses("sweep --vary network.latency=1ms..2MB:1ms", &["of one kind"]);
    desk.refuses("sweep --vary network.latency=500us..2ms", &["the step need one"]);
}

#[test]
fn every_metric_is_shown_in_tables_that_fit_a_terminal() {
    let desk = Desk::new();
    for (study, plot) in [
        ("sweep scenarios/energy.toml --vary scheduler.policy=fcfs,sjf", "out/sweep.svg"),
        ("compare scenarios/energy.toml --policies fcfs,sjf", "out/metrics.svg"),
    ] {
        let printed = desk.ok(&format!("{study} --replications 3 --out out")).out;
        assert!(printed.lines().all(|line| line.chars().count() <= 120), "{printed}");
        let plot = desk.read(plot).to_lowercase();
        // This scenario has no GPUs, carbon or deadlines, preempts nothing and leaves nothing unfinished.
        let absent = [
            "gpu_utilisation",
            "preemptions",
            "carbon",
            "missed",
            "mean_tardiness",
            Metric::UNFINISHED.key,
        ];
        let is_of_cloud = |it: &Metric| matches!(it.needs, Some(HostKey::Load | HostKey::Cloud));
        for metric in
            METRICS.iter().filter(|metric| !absent.contains(&metric.key) && !is_of_cloud(metric))
        {
            assert!(printed.contains(metric.label) && plot.contains(metric.label), "{metric:?}");
        }
    }
}

#[test]
fn new_metrics_follow_the_columns_of_release_one() {
    let desk = Desk::with(TWELVE_TASKS);
    desk.ok("sweep --vary hosts.h.count=1 --out out");
    let table = desk.read("out/sweep.csv");
    let header = table.lines().next().unwrap();
    assert!(header.starts_with(
        "hosts.h.count,policy,seed,makespan,last_finish,events,utilisation,fairness,outages,tasks,\
         done,unfinished,killed,failed,rejected,stuck,retries,mean_wait,max_wait,mean_response,\
         mean_bounded_slowdown,core_seconds,wasted_core_seconds,energy,cost,"
    ));
    assert!(METRICS.iter().all(|metric| header.split(',').any(|column| column == metric.key)));
}
