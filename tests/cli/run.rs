//! `run`.

use serde_json::json;

use crate::support::{Desk, assert_near, assert_says, exits};

const LONE: &str = r#"
hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
scheduler.policy = "min-min"
users = [{ name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } }]
"#;

#[test]
fn a_lone_user_meets_the_bounds_worked_by_hand() {
    let desk = Desk::with(LONE);
    for (block, with_transfer, discrete) in [
        (10, 6.464365714, 6.4670592),
        (120, 1.525051429, 1.601304),
        (240, 1.38268, 1.5486016),
        (400, 1.327731429, 2.06536),
        (1200, 1.273925714, 8.91748),
    ] {
        let run = desk.json(&format!("run --set users.alice.workload.block={block}"));
        assert_near(&run["bounds"]["fluid"], 1.234285714, 1e-9);
        assert_near(&run["bounds"]["fluid_with_transfer"], with_transfer, 1e-9);
        assert_near(&run["bounds"]["discrete"], discrete, 1e-9);
        assert_near(&run["makespan"], discrete, 1e-9);
    }
}

#[test]
fn bounds_whose_assumptions_fail_are_left_out() {
    let desk = Desk::with(LONE);
    for change in ["users.alice.workload.block=500", "network.uplink=1Gbit/s"] {
        let run = desk.json(&format!("run --set {change}"));
        assert_eq!(run["bounds"].as_object().unwrap().keys().collect::<Vec<_>>(), ["fluid"]);
    }
    assert_eq!(desk.json("run scenarios/paper.toml")["bounds"], json!({}));
}

#[test]
fn the_files_hold_each_timeline_and_a_scenario_that_runs_again() {
    let desk = Desk::with(
        r#"
        hosts = [{ name = "h", speed = 2 }]
        network = { bandwidth = 10, latency = 1 }
        users = [{ name = "=1+1", workload = { kind = "tasks", file = "my data/tâches.csv" } }]
        "#,
    );
    desk.write("my data/tâches.csv", "id,work,input,output,submit\na,8,10,20,0\n<b>,2,0,0,1\n");
    let run = desk.json("run --out out --set seed=5");
    assert_eq!(
        desk.read("out/tasks.csv"),
        "task,user,host,cores,submit,assign,start,end,finish,state,attempts,\
         hosts,gpus,partition,preemptions,recorded_wait,wait,deadline,tardiness\n\
         a,'=1+1,h,1,0.0,0.0,2.0,6.0,9.0,done,1,h,0,,0,,0.0,,\n\
         <b>,'=1+1,h,1,1.0,9.0,10.0,11.0,12.0,done,1,h,0,,0,,8.0,,\n"
    );
    assert_near(&run["mean_wait"], 4.0, 0.0);
    assert_near(&run["utilisation"], 5.0 / 12.0, 1e-12);
    assert_eq!(desk.read("out/summary.json"), format!("{run:#}\n"));
    assert_eq!(desk.json("run out/scenario.toml"), run);
    assert!(desk.read("out/gantt.svg").contains("=1+1"));
    assert!(std::fs::read(desk.path("out/gantt.png")).unwrap().starts_with(b"\x89PNG"));
}

#[test]
fn results_overwrite_no_input_and_no_scenario_of_the_users() {
    let desk = Desk::with("another scenario");
    desk.write("b.toml", "[[hosts]]\n[[users]]\nworkload = { kind = 'tasks', file = 'tasks.csv' }");
    desk.write("tasks.csv", "work\n1e9\n");
    assert_says(
        &desk.ok("run b.toml --out . --trace t").err,
        &["tasks.out.csv", "scenario.out.toml"],
    );
    for clash in
        ["run b.toml --trace b.toml", "run b.toml --trace ./tasks.csv", "replay t --perfetto t"]
    {
        desk.refuses(clash, &["is an input"]);
    }
    assert_eq!(
        [desk.read("scenario.toml"), desk.read("tasks.csv")],
        ["another scenario", "work\n1e9\n"]
    );
    desk.ok("run scenario.out.toml --out out");
    assert!(!desk.ok("run b.toml --out out").err.contains("is kept"));
}

#[test]
fn what_fits_nowhere_is_named_and_the_run_still_succeeds() {
    let desk = Desk::with(
        r#"
        hosts = [{ memory = "2 GiB" }]
        vms = [{ name = "small", memory = "1 GiB" }, { name = "vast", memory = "4 GiB" }]
        users = [{ workload = { kind = "tasks", tasks = [
          { id = "greedy", work = "1 Gflop", memory = "3 GiB" }, { work = "1 Gflop" },
        ] } }]
        "#,
    );
    assert_says(&desk.ok("run").out, &["`vast`", "1 rejected task", "greedy"]);
    assert_eq!(desk.json("run")["vms"][1], json!({ "name": "vast", "host": null }));
}

#[test]
fn a_stalled_run_names_what_is_stuck_and_fails() {
    let desk = Desk::with(
        r#"
        hosts = [{ name = "h" }]
        failures.outages = [{ host = "h", at = 1 }]
        users = [{ workload = { kind = "tasks", tasks = [{ id = "long", work = "5 Gflop" }] } }]
        "#,
    );
    assert_says(&exits(1, &mut desk.command("run")).err, &["1 stuck task", "long"]);
}

#[test]
fn a_log_gives_its_recorded_wait_and_a_batsim_file() {
    let desk = Desk::with(
        "hosts = [{ cores = 4 }]\nusers = [{ workload = { kind = 'swf', file = 'log.swf' } }]",
    );
    let job = |id, wait, run, cores| {
        format!("{id} 100 {wait} {run} {cores} -1 -1 {cores} 60 -1 1 7 1 -1 1 -1 -1 -1\n")
    };
    desk.write("log.swf", job(1, 30, 10, 3) + &job(2, 50, 20, 2));
    let printed = desk.ok("run --out out").out;
    assert_says(&printed, &["mean wait 5 s", "2 recorded waits", "5 s against 40 s"]);
    let mut jobs = csv::Reader::from_path(desk.path("out/jobs.csv")).unwrap();
    let jobs: Vec<std::collections::HashMap<String, String>> =
        jobs.deserialize().map(Result::unwrap).collect();
    let column = |name: &str| jobs.iter().map(|job| job[name].as_str()).collect::<Vec<_>>();
    assert_eq!(column("allocated_resources"), ["0-2", "0-1"]);
    assert_eq!(column("starting_time"), ["0.0", "10.0"]);
}

#[test]
fn the_busiest_users_of_a_log_get_the_colours() {
    let desk = Desk::with(
        "hosts = [{ cores = 4 }]\nusers = [{ name = 'log', workload = { kind = 'swf', \
         file = 'log.swf' } }]",
    );
    let job = |user| format!("{user} 0 0 {} 1 -1 -1 1 -1 -1 1 {user} 1 1 1 1 -1 -1\n", 10 * user);
    desk.write("log.swf", (11..=20).map(job).collect::<String>());
    desk.ok("run --out out");
    let chart = desk.read("out/gantt.svg");
    let named = (11..=20).filter(|user| chart.contains(&format!(">log/{user}<")));
    assert_eq!(Vec::from_iter(named), Vec::from_iter(14..=20));
    assert!(chart.contains(">others<"));
}

#[test]
fn charts_of_unix_times_count_from_the_first_submit() {
    let chart = |start: u64| {
        let desk = Desk::with(&format!(
            "hosts = [{{ name = 'h' }}]\n\
             failures.outages = [{{ host = 'h', at = {}, duration = 10 }}]\n\
             users = [{{ start = {start}, workload = {{ kind = 'random', count = 3, work = 2e10 }} }}]",
            start + 30
        ));
        desk.ok("run --out out");
        (desk.read("out/gantt.svg"), desk.read("out/report.html"))
    };
    let ((early, _), (late, page)) = (chart(0), chart(1_700_000_000));
    let note = "Time 0 is the first submit, at 1700000000 s.";
    assert_eq!(late.replace(&format!(". {note}"), ""), early);
    assert!(late.contains(note) && page.contains(note));
}
