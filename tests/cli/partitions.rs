//! What a run tells of GPUs, partitions, preemption and recorded waits, on cases worked by hand.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, exits};

const SITE: &str = r#"
hosts = [{ name = "c", cores = 4 }, { name = "g", count = 2, cores = 4, gpus = 2 }]
partitions = [{ name = "cpu", hosts = "c" }, { name = "gpu", hosts = "g" }]
scheduler.policy = "fcfs"

[[users]]
name = "log"
workload = { kind = "sacct", file = "jobs.txt" }
"#;
const WINDOW: &str = "--set users.log.workload.window={from=5,until=150}";

/// Job 3 runs from 60 s, once 2 has freed the GPUs, and job 4 from 100 s. So they wait 50 s and
/// 80 s, where the dump has 80 s and 90 s.
fn site() -> Desk {
    let mut dump =
        "JobID|User|Partition|Submit|Start|End|Elapsed|Timelimit|NCPUS|NNodes|State|ReqTRES\n"
            .to_owned();
    for (id, user, partition, submit, start, run, cores, nodes, gpus) in [
        (1, "ada", "cpu", 0, 0, 100, 4, 1, ""),
        (2, "ben", "gpu", 0, 0, 60, 4, 2, ",gres/gpu=4"),
        (3, "ben", "gpu", 10, 90, 40, 1, 1, ",gres/gpu=1"),
        (4, "ada", "cpu", 20, 110, 100, 2, 1, ""),
    ] {
        let [submit, start, end, run] =
            [submit, start, start + run, run].map(|it| format!("00:{:02}:{:02}", it / 60, it % 60));
        dump += &format!(
            "{id}|{user}|{partition}|2031-03-03T{submit}|2031-03-03T{start}|2031-03-03T{end}|{run}|\
             00:05:00|{cores}|{nodes}|COMPLETED|cpu={cores},node={nodes}{gpus}\n"
        );
    }
    let desk = Desk::with(SITE);
    desk.write("jobs.txt", dump);
    desk
}

/// `long` runs until 20 s, and from 30 s for the 80 s that are left and the 5 s of the cost.
/// `late` would cross the maintenance, and runs from 250 s to 270 s.
const PREEMPTING: &str = r#"
hosts = [{ name = "g", cores = 4, gpus = 2 }]
maintenance = [{ at = 200, duration = 50 }]
scheduler = { policy = "srtf", preemption_cost = 5 }
users = [{ name = "u", workload = { kind = "tasks", tasks = [
  { id = "long", duration = 100, gpus = 2 },
  { id = "short", duration = 10, gpus = 1, submit = 20 },
  { id = "late", duration = 20, gpus = 1, submit = 190 },
] } }]
"#;

#[track_caller]
fn assert_figures(found: &Value, expected: &[(&str, f64)]) {
    for &(key, value) in expected {
        let figure = found[key].as_f64().unwrap_or(f64::NAN);
        assert!((figure - value).abs() <= 1e-12, "{key} is {figure}, not {value}");
    }
}

/// Some columns of each row, joined by commas.
fn rows(desk: &Desk, file: &str, columns: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(desk.path(file)).unwrap();
    let rows = reader.deserialize::<HashMap<String, String>>().map(Result::unwrap);
    rows.map(|row| Vec::from_iter(columns.split(',').map(|key| &row[key][..])).join(",")).collect()
}

#[test]
fn each_partition_has_its_waits_queue_and_use() {
    let run = site().json("run");
    let whole = [("mean_wait", 32.5), ("p95_wait", 80.0), ("span", 200.0), ("unmeasured", 0.0)];
    assert_figures(&run, &whole);
    assert_figures(&run, &[("utilisation", 880.0 / 2400.0), ("gpu_utilisation", 280.0 / 800.0)]);
    let [cpu, gpu] = &run["partitions"].as_array().unwrap()[..] else { panic!("{run}") };
    assert_eq!([&cpu["name"], &gpu["name"]], ["cpu", "gpu"]);
    assert_figures(cpu, &[("tasks", 2.0), ("mean_wait", 40.0), ("median_wait", 0.0)]);
    assert_figures(cpu, &[("mean_queue_length", 80.0 / 200.0), ("utilisation", 600.0 / 800.0)]);
    assert_figures(gpu, &[("mean_wait", 25.0), ("p95_wait", 50.0), ("max_wait", 50.0)]);
    assert_figures(gpu, &[("utilisation", 280.0 / 1600.0), ("gpu_utilisation", 0.35)]);
    assert!(cpu["gpu_utilisation"].is_null() && run["hosts"][0]["gpu_utilisation"].is_null());
    assert_near(&run["hosts"][1]["gpu_utilisation"], 0.35, 1e-12);
}

#[test]
fn simulated_waits_stand_against_the_recorded_ones() {
    let desk = site();
    let printed = desk.ok("run --out out").out;
    assert_says(&printed, &["4 tasks took 200 s on 12 cores and 4 GPUs of 3 hosts"]);
    assert_says(&printed, &["Against 4 recorded waits", "24% lower: 32.5 s against 42.5 s"]);
    assert_says(&printed, &["Partition gpu is furthest off", "25 s against 40 s"]);
    assert_says(&printed, &["cpu 40 / 45 0 / 0 80 / 90", "Time 0 is 2031-03-03T00:00:00."]);

    let run: Value = serde_json::from_str(&desk.read("out/summary.json")).unwrap();
    let all = &run["recorded_waits"];
    assert_figures(all, &[("compared", 4.0), ("left_out", 0.0), ("recorded_p95_wait", 90.0)]);
    assert_figures(all, &[("mean_absolute_error", 10.0), ("max_absolute_error", 30.0)]);
    assert_figures(&run["partitions"][1], &[("mean_absolute_error", 15.0)]);

    assert_eq!(
        rows(&desk, "out/tasks.csv", "task,hosts,gpus,partition,wait,recorded_wait"),
        [
            "2,g-0 g-1,4,gpu,0.0,0.0",
            "1,c,0,cpu,0.0,0.0",
            "3,g-0,1,gpu,50.0,80.0",
            "4,c,0,cpu,80.0,90.0"
        ]
    );
    assert_eq!(rows(&desk, "out/jobs.csv", "job_id,allocated_resources")[0], "2,4-5 8-9");
    let page = desk.read("out/report.html");
    for (plot, words) in
        [("waits", "Recorded wait"), ("gpus", "all GPUs"), ("queue", "The queue of each partition")]
    {
        assert!(desk.read(&format!("out/{plot}.svg")).contains(words) && page.contains(words));
    }
}

#[test]
fn both_sides_of_the_check_are_over_the_same_tasks() {
    let desk = site();
    let more = "[[users]]\nworkload = { kind = 'tasks', tasks = [\
                { submit = 300, duration = 10, gpus = 1, partition = 'gpu' }] }";
    desk.write("more.toml", format!("{SITE}{more}"));
    let gpu = &desk.json("run more.toml")["partitions"][1];
    assert_figures(gpu, &[("tasks", 3.0), ("mean_wait", 50.0 / 3.0), ("compared", 2.0)]);
    assert_figures(gpu, &[("simulated_mean_wait", 25.0), ("recorded_mean_wait", 40.0)]);
    assert_says(&desk.ok("run more.toml").out, &["gpu 25 / 40", "gpu 3 16.7"]);

    // Job 1 is lost, and 4 starts on the repair, at 81 s.
    let lost = "run --set failures={retries=0,outages=[{host='c',at=80,duration=1}]}";
    let all = &desk.json(lost)["recorded_waits"];
    assert_figures(all, &[("compared", 3.0), ("left_out", 1.0)]);
    assert_figures(all, &[("simulated_mean_wait", 37.0), ("recorded_mean_wait", 170.0 / 3.0)]);
    assert_says(&desk.ok(lost).out, &["Left out of this check: 1 task"]);
}

#[test]
fn stuck_tasks_stay_in_the_queue_until_the_run_ends() {
    // From 80 s job 1 waits too, like 4 since 20 s. Job 3 ends the run at 100 s.
    let desk = site();
    let mut command = desk.command("run --set failures.outages=[{host='c',at=80}] --json");
    let run: Value = serde_json::from_str(&exits(1, &mut command).out).unwrap();
    assert_figures(&run["partitions"][0], &[("mean_queue_length", 1.0), ("left_out", 2.0)]);
    assert!(run["partitions"][0]["mean_wait"].is_null());
}

#[test]
fn jobs_outside_the_window_hold_resources_but_are_not_measured() {
    let desk = site();
    let metered = "--set hosts.g.power={idle=100,full=100} --set hosts.c.price.core_hour=3600";
    let run = desk.json(&format!("run {WINDOW} {metered} --out out"));
    assert_figures(&run, &[("tasks", 2.0), ("unmeasured", 2.0), ("mean_wait", 65.0)]);
    // From 5 s to 150 s the jobs run for 95 s, 55 s, 40 s and 50 s.
    assert_figures(&run, &[("span", 145.0), ("utilisation", 740.0 / (12.0 * 145.0))]);
    assert_figures(&run, &[("gpu_utilisation", 260.0 / (4.0 * 145.0))]);
    assert_near(&run["energy"], 200.0 * 145.0, 1e-9);
    assert_near(&run["cost"], 4.0 * 95.0 + 2.0 * 50.0, 1e-9);
    assert_says(&run["caveats"].to_string(), &["partial_log", "outside_span"]);
    assert_eq!(rows(&desk, "out/tasks.csv", "task"), ["3", "4"]);
    assert!(desk.read("out/gantt.svg").contains("2 more tasks"));
}

#[test]
fn a_suspended_task_waits_only_while_it_does_not_run() {
    let desk = Desk::with(PREEMPTING);
    let run = desk.json("run --out out");
    assert_figures(&run, &[("preemptions", 1.0), ("retries", 0.0), ("wasted_core_seconds", 0.0)]);
    assert_figures(&run, &[("mean_wait", 70.0 / 3.0), ("mean_response", 205.0 / 3.0)]);
    assert_figures(&run, &[("gpu_utilisation", (2.0 * 105.0 + 10.0 + 20.0) / (2.0 * 270.0))]);
    assert_eq!(
        rows(&desk, "out/tasks.csv", "task,assign,finish,attempts,preemptions,wait,recorded_wait"),
        ["short,20.0,30.0,1,0,0.0,", "long,30.0,115.0,2,1,10.0,", "late,250.0,270.0,1,0,60.0,"]
    );
    assert_says(&desk.read("out/gantt.svg"), &["preempted here", "maintenance or reserved"]);
    assert!(run["recorded_waits"].is_null() && !desk.path("out/waits.svg").exists());
}

#[test]
fn the_new_metrics_rank_policies() {
    // Without preemption `short` waits 80 s, and the GPUs compute for 230 s.
    let desk = Desk::with(PREEMPTING);
    for (metric, best, of_fcfs) in [
        ("preemptions", "fcfs", 0.0),
        ("p95_wait", "srtf", 80.0),
        ("gpu_utilisation", "srtf", 230.0 / 540.0),
    ] {
        let comparison = desk.json(&format!("compare --policies fcfs,srtf --by {metric}"));
        assert_eq!(comparison["best"], json!([best]));
        assert_near(&comparison["policies"][0]["metrics"][metric]["mean"], of_fcfs, 1e-12);
    }
    let printed = desk.ok("sweep --vary scheduler.policy=fcfs,srtf --out out").out;
    assert_says(&printed, &["GPU utilisation", "preemptions"]);
    assert_says(&desk.read("out/sweep.svg"), &["GPU utilisation", "Preemptions"]);
    desk.refuses(
        "compare scenarios/queue.toml --policies fcfs,sjf --by gpu_utilisation",
        &["`gpus`"],
    );
}

#[test]
fn a_sweep_of_gpu_nodes_gives_the_waits_of_each_partition_from_shards_too() {
    let (desk, sweep) = (site(), "sweep --vary hosts.g.count=2,3");
    let local = desk.ok(&format!("{sweep} --out local")).out;
    assert_says(&local, &["hosts.g.count cpu gpu", "2 40 25 3 40 0 (recorded) 45 40"]);
    assert_eq!(
        rows(&desk, "local/partitions.csv", "hosts.g.count,partition,p95_wait"),
        ["2,cpu,80.0", "2,gpu,50.0", "3,cpu,80.0", "3,gpu,0.0"]
    );
    let chart = desk.read("local/partitions.svg");
    assert_says(&chart, &[">gpu<", "95th percentile", "recorded mean"]);
    assert!(!chart.contains(">2.2<"), "there are no fractions of a node");

    for index in 1..=2 {
        desk.ok(&format!("{sweep} --shard {index}/2 --out part"));
    }
    assert_eq!(desk.ok("merge part --out merged").out, local);
    for file in ["summary.json", "sweep.csv", "partitions.csv", "partitions.svg"] {
        assert!(desk.read(&format!("merged/{file}")) == desk.read(&format!("local/{file}")));
    }
}

#[test]
fn a_replay_gives_the_files_of_the_run() {
    // Jobs 1 and 2 pass the threshold after 25 s, and give way to the others.
    let desk = site();
    let las = "--set scheduler={policy='las',preemption_cost=2,params.thresholds=[100]}";
    let maintenance = "--set maintenance=[{hosts='g-1',at=400,duration=9}]";
    let run = desk.json(&format!("run {las} {maintenance} --out run --trace t"));
    assert!(run["preemptions"].as_u64() > Some(0));
    desk.ok("replay t --verify --out replay");
    assert_eq!(desk.json("replay t"), run);
    for file in ["tasks.csv", "jobs.csv", "gantt.svg", "gpus.svg", "queue.svg", "waits.svg"] {
        assert!(
            desk.read(&format!("run/{file}")) == desk.read(&format!("replay/{file}")),
            "{file}"
        );
    }
    assert_eq!(rows(&desk, "run/jobs.csv", "requested_time"), ["300.0"; 4]);
}

#[test]
fn a_trace_verifies_when_a_parameter_of_its_policy_has_a_unit() {
    let desk = site();
    let run = desk.json("run --set scheduler={policy='slurm',params.bf_interval='2s'} --trace t");
    assert_eq!(desk.json("replay t --verify --out out")["verified"], true);
    assert_eq!(desk.json("run out/scenario.toml"), run);
}

#[test]
fn the_views_of_a_trace_show_gpus_partitions_and_what_is_not_measured() {
    let desk = site();
    desk.ok(&format!("run {WINDOW} --trace t"));
    let at = &desk.json("replay t --at 30 --partition gpu")["at"];
    let picked = |list: &str, keys: [&str; 3]| {
        json!(Vec::from_iter(
            at[list].as_array().unwrap().iter().map(|it| keys.map(|key| &it[key]))
        ))
    };
    assert_eq!(picked("running", ["task", "gpus", "measured"]), json!([["2", 4, false]]));
    assert_eq!(picked("waiting", ["first", "partition", "measured"]), json!([["3", "gpu", true]]));
    assert_says(
        &desk.ok("replay t --at 30").out,
        &["g-0 and g-1 log/ben 2 (not measured) gpu 4 4"],
    );
    assert_says(&desk.ok("replay t --events").out, &["to gpu: 4 GPUs (not measured)"]);
    desk.refuses("replay t --events --partition gpus", &["did you mean `gpu`"]);

    desk.ok("replay t --task 2 --perfetto p.json");
    let file: Value = serde_json::from_str(&desk.read("p.json")).unwrap();
    let slices = file["traceEvents"].as_array().unwrap().iter().map(|event| &event["args"]);
    let slices = slices.filter(|args| args["task"] == "2");
    let told = slices.map(|args| ["cores", "gpus", "hosts", "measured"].map(|key| &args[key]));
    assert_eq!(json!(Vec::from_iter(told)), json!([[2, 4, 2, false], [2, 4, 2, false]]));

    desk.ok("replay t --set hosts.g.count=3 --trace more");
    assert_says(
        &desk.ok("diff t more").out,
        &["Of 2 tasks in both runs, 1 gained", "gpu 50 0 50 0"],
    );
}

#[test]
fn the_views_of_a_trace_show_preemption_and_maintenance() {
    let desk = Desk::with(PREEMPTING);
    desk.ok("run --trace t");
    let waiting = &desk.json("replay t --at 25")["at"]["waiting"][0];
    assert_eq!(json!([waiting["first"], waiting["preemptions"]]), json!(["long", 1]));
    let reserved = json!([{ "name": null, "hosts": ["g"], "since": 200.0, "until": 250.0 }]);
    assert_eq!(desk.json("replay t --at 200")["at"]["reserved"], reserved);
    assert_eq!(desk.json("replay t --at 250")["at"]["reserved"], json!([]));
    assert_says(&desk.ok("replay t --events").out, &["suspended, to go on later"]);

    desk.ok("replay t --perfetto p.json");
    let file: Value = serde_json::from_str(&desk.read("p.json")).unwrap();
    let named = |name: &'static str| {
        file["traceEvents"].as_array().unwrap().iter().filter(move |event| event["name"] == name)
    };
    let edges = Vec::from_iter(named("maintenance").map(|event| event["ts"].as_f64()));
    assert_eq!(edges, [Some(200e6), Some(250e6)]);
    let attempts = named("u long").filter_map(|event| event.get("args"));
    let attempts = Vec::from_iter(attempts.map(|args| [&args["state"], &args["wait_s"]]));
    assert_eq!(json!(attempts), json!([["suspended", 0.0], ["done", 10.0]]));

    desk.ok("replay t --set scheduler.policy=fcfs --trace plain");
    assert_says(&desk.ok("diff t plain").out, &["preemptions 1 in A, 0 in B"]);
}
