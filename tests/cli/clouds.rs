//! Clouds: their files of loads, their traces, and what cannot go with them.

use serde_json::json;

use crate::support::{Desk, assert_near, assert_says};

const DAY: &str = "
hosts = [{ name = 'h', count = 3, power = { idle = 100, full = 200 } }]
vms = [
  { name = 'a', memory = '1 GB', load = { files = 'day/*', step = 100 } },
  { name = 'b', memory = '2 GB', load = { files = 'day/*', step = 100 } },
]
consolidation.bandwidth = '100 MB/s'";

fn day() -> Desk {
    let desk = Desk::with(DAY);
    std::fs::create_dir_all(desk.path("day/folder")).unwrap();
    desk.write("day/10", "10\n10\n60\n");
    desk.write("day/9", "\u{feff}20\r\n20 %\r\n50.0\r\n\r\n");
    desk.write("day/.hidden", "junk");
    desk
}

#[test]
fn a_trace_shows_vms_moving_and_hosts_sleeping_without_its_files() {
    let desk = day();
    let run = desk.json("run --trace t.jsonl --out first");
    assert_eq!([&run["migrations"], &run["shutdowns"]], [2, 1]);
    let census = "time,active_hosts,active_vms\n0.0,2,2\n110.0,1,2\n200.0,2,2\n300.0,2,2\n";
    assert_eq!(desk.read("first/cloud.csv"), census);
    assert_eq!(desk.json("run first/scenario.toml")["energy"], run["energy"]);
    std::fs::remove_dir_all(desk.path("day")).unwrap();

    let replay = desk.json("replay t.jsonl --verify --out second --perfetto p.json");
    for key in ["energy", "migrations", "slatah", "pdm", "events", "vms"] {
        assert_eq!(replay[key], run[key], "{key}");
    }
    assert_eq!(desk.json("replay t.jsonl")["energy"], run["energy"]);
    assert_eq!(desk.json("run second/scenario.toml")["energy"], run["energy"]);
    assert_says(&desk.read("p.json"), &["a migrating", "asleep"]);
    assert_says(&desk.ok("replay t.jsonl --events --host a").out, &["migrate a to h-1"]);
    let state = &desk.json("replay t.jsonl --at 105")["at"];
    let moving =
        json!({ "vm": "a", "phase": "migrating", "host": "h-0", "target": "h-1", "since": 100.0 });
    assert_eq!(state["vm_states"][0], moving);
    assert_eq!(state["asleep"], json!([{ "host": "h-2", "since": 0.0 }]));
}

#[test]
fn the_starters_replay_to_the_same_totals() {
    for (name, smaller) in
        [("consolidation", "vms.*.load.samples=20"), ("autoscaling", "users.*.workload.count=200")]
    {
        let desk = Desk::new();
        desk.ok(&format!("init {name}"));
        let run = desk.json(&format!("run {name}.toml --set {smaller} --trace t.jsonl"));
        let replay = desk.json("replay t.jsonl");
        for key in ["energy", "cost", "active_vms", "active_hosts", "slav", "events", "users"] {
            assert_eq!(replay[key], run[key], "{key} of {name}");
        }
        desk.ok("replay t.jsonl --verify");
    }
}

const WITH_TASKS: &str = "
hosts = [{ name = 'h', count = 4, cores = 2, overcommit = 2, power = { idle = 100, full = 200 }, carbon = 360 }]
vms = [
  { name = 'noise', count = 2, memory = '1 GB', load = { percent = [90, 20, 70], step = 100 } },
  { name = 'web', memory = '1 GB', price.hour = 1, scale = { max = 6, target = 0.5 } },
]
consolidation = {}
network.bandwidth = '100 MB/s'
users = [{ count = 2, workload = { kind = 'random', count = 40, interarrival = 9, duration = 12, input = 1e7 } }]";

#[test]
fn tasks_on_vms_that_migrate_replay_to_the_same_totals_and_files() {
    let desk = Desk::with(WITH_TASKS);
    let run = desk.json("run --trace t.jsonl --out first");
    assert!(run["migrations"].as_u64() > Some(0) && run["slatah"].as_f64() > Some(0.0));
    let replay = desk.json("replay t.jsonl --out second");
    for key in ["energy", "carbon", "cost", "slav", "utilisation", "users", "hosts", "vms"] {
        assert_eq!(replay[key], run[key], "{key}");
    }
    for file in ["links.csv", "hosts.csv", "power.csv", "hosts.svg"] {
        assert_eq!(desk.read(&format!("first/{file}")), desk.read(&format!("second/{file}")));
    }
    assert_says(&desk.read("first/hosts.svg"), &["noise", "web", "asleep", "migrating"]);
    desk.ok("replay t.jsonl --verify");

    desk.ok("compare --vary consolidation.detector=thr,lr --by energy --out third");
    assert_says(&desk.read("third/active_hosts.svg"), &["thr", "lr"]);
    for (setting, fault) in [
        ("hosts.h.overcommit=0.5", "at least 1"),
        ("hosts.h.features=['ssd']", "`features` cannot go"),
        ("vms.web.load.percent=[5]", "all have one"),
    ] {
        desk.refuses(&format!("run --set {setting}"), &[fault]);
    }
}

#[test]
fn a_study_of_placements_says_that_empty_hosts_stay_on() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', count = 10, cores = 4, power = { idle = 100, full = 200 } }]
         vms = [{ count = 8 }]
         users = [{ workload = { kind = 'random', count = 8, duration = 3600 } }]",
    );
    let sweep = "sweep --vary scheduler.placement=first-fit,worst-fit";
    assert_says(&desk.ok(sweep).out, &["`off_when_empty"]);
    let asleep = desk.ok(&format!("{sweep} --set hosts.h.power.off_when_empty=true"));
    assert!(!asleep.out.contains("`off_when_empty"));
}

#[test]
fn refusing_vms_is_no_way_to_save_energy() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', count = 2, power = { idle = 100, full = 200 } }]
         vms = [{ count = 2, load = { percent = [50, 50], step = 100 } }]",
    );
    assert_eq!(
        desk.json("sweep --vary hosts.h.count=1..3")["best"],
        json!([{ "hosts.h.count": 2 }])
    );
}

#[test]
fn a_comparison_without_users_has_kwh_in_its_text_and_its_caveats() {
    let desk = Desk::with(
        "hosts = [{ name = 'h', count = 2, power = { idle = 1000, full = 1000 }, carbon = 'grid.csv' }]
         vms = [{ count = 2, load = { percent = [50, 50], step = '1 h' } }]",
    );
    desk.write("grid.csv", "time,carbon\n0,100\n60,200\n");
    let compare = "compare --vary hosts.h.count=1,2";
    assert_says(
        &desk.ok(compare).out,
        &["count=2 is best with 4 kWh", "never got a host", "outlasts"],
    );
    assert_eq!(desk.json(compare)["policies"][1]["metrics"]["energy"]["mean"], 4.0 * 3.6e6);
}

#[test]
fn what_would_never_happen_is_said() {
    let desk = Desk::with(WITH_TASKS);
    assert_says(&desk.ok("run --set vms.web.scale.target=0.95").out, &["never does"]);
    assert_says(&desk.ok("run").out, &["The loads end after 300 s"]);
    assert_eq!(desk.json("run --set consolidation.detector=none")["migrations"], 0);
    desk.refuses("run --set users.*.start=300", &["end before the first task"]);
}

#[test]
fn a_bad_load_is_refused_by_file_and_line() {
    let desk = day();
    for (text, fault) in [
        ("1\n101\n3\n", "day/9, line 2: `101` is outside 0 to 100"),
        ("1\n2\n-3\n", "day/9, line 3: `-3` is outside 0 to 100"),
        ("1\nNaN\n3\n", "day/9, line 2: `NaN` is outside"),
        ("cpu\n2\n3\n", "day/9, line 1: `cpu` is not a number"),
        ("1\n\n3\n", "day/9, line 2: the line is empty"),
        ("1\n2\n", "day/9, line 2: the load ends after sample 2, but day/10 has 3"),
        ("", "day/9: the file has no samples"),
    ] {
        desk.write("day/9", text);
        desk.refuses("run", &[fault]);
    }
    desk.refuses("run --set vms.b.count=2", &["need 3 files, but there are 2"]);
    desk.refuses("run --set vms.a.load.files=night/*", &["cannot read the folder night/"]);
    desk.refuses("run --set vms.a.load.files=day", &["no file matches day", "day/*"]);
}

#[test]
fn what_cannot_go_with_loads_is_refused_by_name() {
    let desk = day();
    for (setting, name) in [
        ("network.latency=1", "`network` cannot go"),
        ("hosts.h.price.core_hour=1", "`price` cannot go"),
        ("hosts.h.sharing=space", "share their hosts' cores"),
        ("hosts.h.power.off_when_done=true", "`off_when_done` cannot go"),
        ("vms.a.load.step=7", "the same `step`"),
        ("vms.a.host=b", "there is no host `b`"),
        ("consolidation.parameter=80", "at most 1"),
    ] {
        desk.refuses(&format!("run --set {setting}"), &[name]);
    }
    desk.refuses("game", &["a game needs users"]);
    desk.write("scenario.toml", format!("{DAY}\nconsolidation.parameter = 0.8"));
    desk.refuses("sweep --vary consolidation.detector=thr,lr", &["that this `parameter` is for"]);
}

#[test]
fn carbon_and_power_over_time_follow_loads_and_sleep() {
    let with_tasks = Desk::with(
        "hosts = [{ name = 'h', count = 2, power = { idle = 100, full = 200, off_when_empty = true, sleep = 10 } }]
         vms = [{ name = 'v' }]
         users = [{ name = 'u', workload = { kind = 'tasks', tasks = [{ duration = 200 }] } }]",
    );
    // The joules before and after 150 s. Under loads, a moves in 100 to 110 s and in 200 to 210 s.
    let of_loads = [230.0 * 110.0 + 130.0 * 40.0, 130.0 * 50.0 + 300.0 * 10.0 + 310.0 * 90.0];
    for (desk, [early, late]) in [(day(), of_loads), (with_tasks, [210.0 * 150.0, 210.0 * 50.0])] {
        desk.write("grid.csv", "time,carbon\n0,360\n150,720\n");
        let run = desk.json("run --set hosts.h.carbon=grid.csv --out out --trace t");
        assert_near(&run["energy"], early + late, 1e-6);
        assert_near(&run["carbon"], (early + 2.0 * late) / 1e4, 1e-9);
        assert_eq!(desk.json("replay t")["carbon"], run["carbon"]);
        assert_near(
            &desk.json("run --set hosts.h.carbon=360")["carbon"],
            (early + late) / 1e4,
            1e-9,
        );

        let numbers = |row: &str| Vec::from_iter(row.split(',').map(|cell| cell.parse().unwrap()));
        let steps: Vec<Vec<f64>> =
            desk.read("out/power.csv").lines().skip(1).map(numbers).collect();
        let joules: f64 = steps.iter().map(|step| (step[1] - step[0]) * step[2]).sum();
        assert_near(&run["energy"], joules, 1e-6);
    }
}

#[test]
fn a_host_draws_no_more_asleep_than_idle() {
    for power in ["idle = 100, full = 200", "curve = [100, 150, 200]"] {
        let desk = Desk::with(&format!(
            "hosts = [{{ name = 'h', power = {{ {power}, off_when_empty = true, sleep = 100 }} }}]
             vms = [{{}}]
             users = [{{ workload = {{ kind = 'tasks', tasks = [{{ duration = 5 }}] }} }}]"
        ));
        desk.ok("check");
        desk.refuses("check --set hosts.h.power.sleep=101", &["more asleep than idle"]);
    }
}
