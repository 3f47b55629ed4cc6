//! Carbon and power over time, against cases worked out by hand.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near};

/// The host draws 3, 1 and 2 kW in three hours.
const THREE_HOURS: &str = "
    hosts = [{ name = 'h', cores = 2, power = { idle = 1000, full = 3000 }, carbon = 'grid.csv' }]
    users = [
        { name = 'a', workload = { kind = 'tasks', tasks = [{ duration = '1 h', cores = 2 }] } },
        { name = 'b', start = '2 h', workload = { kind = 'tasks', tasks = [{ duration = '1 h' }] } },
    ]";

/// Its means in those hours are 150, 200 and 350.
const GRID: &str = "time [min],carbon [g/kWh]\n0,100\n30,200\n135,400\n";

fn desk(grid: &str) -> Desk {
    let desk = Desk::with(THREE_HOURS);
    desk.write("grid.csv", grid);
    desk
}

#[track_caller]
fn assert_grams(of: &Value, grams: f64) {
    assert_near(&of["carbon"], grams, 1e-12 * grams);
}

fn power(desk: &Desk, folder: &str) -> Vec<Vec<f64>> {
    let numbers = |row: &str| row.split(',').map(|cell| cell.parse().unwrap()).collect();
    desk.read(&format!("{folder}/power.csv")).lines().skip(1).map(numbers).collect()
}

#[test]
fn carbon_is_the_integral_of_power_times_intensity() {
    let desk = desk(GRID);
    let run = desk.json("run --trace t");
    assert_grams(&run, 3.0 * 150.0 + 200.0 + 2.0 * 350.0);
    assert_grams(&run["hosts"][0], 1350.0);
    // Two core-hours at 150 against one at 350.
    assert_grams(&run["users"][0], 1350.0 * 300.0 / 650.0);
    assert_grams(&run["users"][1], 1350.0 * 350.0 / 650.0);
    assert_eq!(run["caveats"], json!([]));
    for (change, grams) in [
        ("hosts.h.carbon=250", 6.0 * 250.0),
        ("hosts.h.carbon=250g/kWh", 6.0 * 250.0),
        ("hosts.h.power={curve=[1000,2800,3000]}", 450.0 + 200.0 + 2.8 * 350.0),
        ("failures.outages=[{host='h',at='70min',duration='30min'}]", 450.0 + 100.0 + 700.0),
        // The run begins at 30 min, and the series stays where it is.
        ("users.a.start=30min", 600.0 + 100.0 + 700.0),
    ] {
        assert_grams(&desk.json(&format!("run --set {change}")), grams);
    }
    let late = desk.json("run --set users.b.start=4h");
    assert_grams(&late, 450.0 + 200.0 + 350.0 + 400.0 + 800.0);
    assert_eq!(late["caveats"][0]["kind"], "model_mismatch");
    assert_eq!(desk.json("compare --vary users.b.start=1h,2h --by carbon")["best"], json!(["1h"]));
    assert_eq!(desk.json("compare --vary users.b.start=1h,4h")["caveats"], late["caveats"]);
    std::fs::remove_file(desk.path("grid.csv")).unwrap();
    assert_eq!(desk.json("replay t")["users"], run["users"]);
}

#[test]
fn dates_count_from_the_first_or_go_on_the_clock_of_dated_tasks() {
    let desk = desk(
        "datetime,intensity\n2024-05-17T00:00Z,100\n2024-05-17T00:30Z,200\n2024-05-17T02:15Z,400\n",
    );
    assert_grams(&desk.json("run"), 1350.0);
    desk.write("jobs.csv", "submit,duration\n2024-05-17 02:00:00,3600\n");
    let dated = "run --set users=[{workload={kind='tasks',file='jobs.csv'}}]";
    assert_grams(&desk.json(dated), 700.0);
    desk.write("jobs.csv", "submit,duration\n2023-05-17 02:00:00,3600\n");
    desk.refuses(dated, &["but the first submit is at 0 s"]);
}

#[test]
fn identical_tasks_and_shared_cores_emit_what_they_draw() {
    let desk = desk(GRID);
    let batch = "run --set users=[{workload={kind='random',count=2160,duration=10}}]";
    for sharing in ["space", "time"] {
        let run = desk.json(&format!("{batch} --set hosts.h.sharing={sharing}"));
        assert_grams(&run, 3.0 * (150.0 + 200.0 + 350.0));
    }
}

#[test]
fn what_would_give_a_wrong_figure_is_refused() {
    for (grid, words) in [
        ("time,carbon\n0,1\n9,2\n9,3\n", ["line 4", "not later"]),
        ("time,carbon\n0,1\n9,-2\n", ["line 3", "out of range"]),
        ("time,carbon\n0,1\n9,\n", ["line 3", "is empty"]),
        ("time,carbon [lb/MWh]\n0,1\n", ["line 1", "g/kWh"]),
        ("time,carbon\n5,1\n9,2\n", ["from 5 s", "first submit"]),
        ("time,carbon\n", ["grid.csv", "no rows"]),
    ] {
        desk(grid).refuses("run", &words);
    }
    let desk = desk(GRID);
    desk.refuses("run --set hosts=[{carbon=1}]", &["needs the hosts' `power`"]);
    desk.refuses("run --set hosts.h.carbon=0.4kg/kWh", &["must be in g/kWh"]);
    desk.refuses("run scenarios/energy.toml --set hosts.0.carbon=1", &["have no `carbon`"]);
    desk.refuses("compare scenarios/energy.toml --policies fcfs --by carbon", &["a `carbon`"]);
}

#[test]
fn power_over_time_has_the_watts_of_each_step() {
    let desk = desk(GRID);
    desk.ok("run --out out");
    let rows = power(&desk, "out");
    assert_eq!((rows[0][0], rows[rows.len() - 1][1]), (0.0, 10_800.0));
    for row in rows {
        assert_eq!(row[2], [3000.0, 1000.0, 2000.0][(row[0] / 3600.0) as usize], "{row:?}");
    }
    assert!(desk.read("out/power.svg").contains("Power"));
}

#[test]
fn power_adds_up_to_the_energy_and_changes_no_result() {
    let desk = Desk::new();
    // Transfers in bulk, which a straight curve allows.
    desk.write(
        "bulk.toml",
        "hosts = [{ cores = 2, speed = 1, power = { idle = 5, full = 9, off_when_done = true } },
                  { speed = 3, power = { idle = 1, full = 20 } }]
        network = { topology = 'full', bandwidth = '1 MB/s', latency = 0.1 }
        users = [{ start = 7, workload = { kind = 'random', count = 900, work = 1.3 } }]",
    );
    for scenario in ["scenarios/energy.toml", "bulk.toml"] {
        let run = desk.json(&format!("run {scenario} --out out --trace t"));
        assert_eq!(run, desk.json(&format!("run {scenario}")));
        let rows = power(&desk, "out");
        let groups = run["hosts"].as_array().unwrap().iter();
        for (column, of) in (2..).zip([&run].into_iter().chain(groups)) {
            let joules: f64 = rows.iter().map(|row| row[column] * (row[1] - row[0])).sum();
            assert_near(&of["energy"], joules, 1e-9 * joules);
        }
        for replay in ["replay t", "replay t --verify"] {
            desk.ok(&format!("{replay} --out again"));
            assert!(power(&desk, "again") == rows, "{scenario}: {replay}");
        }
    }
}
