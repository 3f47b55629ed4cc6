//! `calibrate`.

use serde_json::Value;

use crate::support::{Desk, assert_near, assert_says};

const PARAMETERS: [(&str, f64); 3] = [("speed", 4e8), ("bandwidth", 1.25e8), ("latency", 5e-4)];
const BLOCKS: [u32; 8] = [30, 60, 100, 120, 240, 300, 400, 600];

/// The paper's workers, with nothing known of their speed or their network.
const GUESS: &str = r#"
hosts = [{ count = 7 }]
scheduler.policy = "min-min"
users = [{ count = 2, workload = { kind = "matmul", size = 1200, block = 240 } }]
game.strategies = [120, 240]
"#;

/// The rounds of seven workers, times the time of one block.
fn by_formula(block: u32) -> f64 {
    let ([speed, bandwidth, latency], n) = (PARAMETERS.map(|(_, value)| value), f64::from(block));
    let one = 2400.0 * n * n / speed + (2400.0 * n + n * n) * 8.0 / bandwidth + 2.0 * latency;
    ((1200.0 / n).powi(2) / 7.0).ceil() * one
}

fn measured(scenario: &str, times: impl IntoIterator<Item = (u32, f64)>) -> Desk {
    let desk = Desk::with(scenario);
    let rows = times.into_iter().map(|(block, seconds)| format!("{block},{seconds}\n"));
    desk.write("times.csv", format!("block,seconds\n{}", rows.collect::<String>()));
    desk
}

fn calibrate(desk: &Desk) -> Value {
    desk.json("calibrate scenario.toml times.csv")
}

fn undetermined(found: &Value) -> Vec<&str> {
    let names = PARAMETERS.iter().map(|&(name, _)| name);
    names.filter(|name| found[name]["determined"] == false).collect()
}

#[track_caller]
fn assert_recovered(found: &Value, share: f64) {
    for (name, value) in PARAMETERS {
        assert_near(&found[name]["value"], value, share * value);
    }
    assert_eq!(undetermined(found), [""; 0]);
}

#[test]
fn times_by_formula_give_the_parameters_and_a_scenario_for_the_game() {
    let desk = measured(GUESS, BLOCKS.map(|block| (block, by_formula(block))));
    let found = desk.json("calibrate scenario.toml times.csv --out out");
    assert_recovered(&found, 1e-6);
    assert_near(&found["held_out_error"]["max"], 0.0, 1e-6);
    assert_says(&desk.read("out/calibrated.toml"), &["400 Mflop/s", "125 MB/s", "500 µs"]);
    assert_says(&desk.read("out/times.svg"), &["measured", "simulated", "other half"]);
    let game = desk.json("game out/calibrated.toml");
    assert_near(&game["surface"][3]["finish"][0], 2.903628, 1e-6);
}

#[test]
fn simulated_times_give_the_parameters_where_they_are_not_linear() {
    let (ragged, even) = ([30, 50, 75, 130, 200], [60, 120, 200, 300, 600]);
    for (hosts, network, blocks) in [
        ("{ count = 2, speed = 4e8 }, { count = 3, speed = 1.3e8 }", "", ragged),
        ("{ count = 2, cores = 3, speed = 4e8 }", "", ragged),
        ("{ count = 7, speed = 4e8 }", ", uplink = 3e8", ragged),
        // Equal tasks keep in step, so the uplink hides the bandwidth in all but the last round.
        ("{ count = 7, speed = 4e8 }", ", uplink = 2e8", even),
    ] {
        let truth = format!(
            "hosts = [{hosts}]\nnetwork = {{ bandwidth = 1.25e8, latency = 5e-4{network} }}\n\
             users = [{{ workload = {{ kind = 'matmul', size = 600, block = 60 }} }}]"
        );
        let list = blocks.map(|block| block.to_string()).join(",");
        let sweep = Desk::with(&truth).json(&format!("sweep --vary users.0.workload.block={list}"));
        let times = sweep["points"].as_array().unwrap().iter();
        let times = times.map(|point| point["makespan"].as_f64().unwrap());
        let guess = truth.replace("1.25e8", "1e10").replace("5e-4", "1e-6");
        let guess = guess.replace("4e8", "4e9").replace("1.3e8", "1.3e9");
        assert_recovered(&calibrate(&measured(&guess, blocks.into_iter().zip(times))), 0.01);
    }
}

#[test]
fn a_time_is_predicted_without_its_own_half() {
    let spoilt = |block| (block, by_formula(block) * if block == 100 { 2.0 } else { 1.0 });
    let found = calibrate(&measured(GUESS, BLOCKS.map(spoilt)));
    assert_near(&found["times"][2]["held_out"], by_formula(100), 1e-6);
    assert!(found["times"][1]["held_out"].as_f64().unwrap() > 1.05 * by_formula(60));
    assert_near(&found["held_out_error"]["max"], 0.5, 1e-6);
}

#[test]
fn what_the_times_leave_open_is_named() {
    let two = measured(GUESS, [240, 600].map(|block| (block, by_formula(block))));
    assert_eq!(undetermined(&calibrate(&two)), ["bandwidth", "latency"]);
    let said = two.ok("calibrate scenario.toml times.csv").out;
    assert_says(&said, &["cannot tell bandwidth and latency apart", "assume 1%", "With 6 sizes"]);

    // From blocks of 120 up, latency makes less than 1% of any time.
    let noise = [1.004, 0.996].into_iter().cycle();
    let large = [120, 150, 200, 240, 300, 400, 600, 1200].into_iter().zip(noise);
    let noisy = measured(GUESS, large.map(|(block, noise)| (block, noise * by_formula(block))));
    let found = calibrate(&noisy);
    assert!(undetermined(&found).contains(&"latency") && found["speed"]["determined"] == true);
    for (name, value) in PARAMETERS {
        let end = |key: &str| found[name][key].as_f64().unwrap_or(f64::INFINITY);
        assert!((end("low")..=end("high")).contains(&value), "{name}: {}", found[name]);
    }
}

#[test]
fn one_time_that_the_scenario_explains_leaves_it_as_it_was() {
    let desk = measured(GUESS, [(240, by_formula(240))]);
    let found = desk.json("calibrate scenarios/paper.toml times.csv");
    assert_eq!(undetermined(&found), ["speed", "bandwidth", "latency"]);
    for (name, value) in PARAMETERS {
        assert_near(&found[name]["value"], value, 1e-3 * value);
    }
}

#[test]
fn what_cannot_be_calibrated_is_refused() {
    let desk = measured(GUESS, [(30, 1.0), (1200, 2.0)]);
    for (arguments, words) in [
        ("scenarios/queue.toml times.csv", "a `matmul` workload"),
        ("scenario.toml times.csv --set users.0.workload.size=600", "blocks of 1200 were measured"),
        ("scenario.toml times.csv --set vms=[{cores=1}]", "without VMs"),
        ("scenario.toml times.csv --set limits.study_tasks=1000", "leave out the smallest"),
        ("scenarios/jitter.toml times.csv", "a network without chance"),
        ("scenario.toml absent.csv", "absent.csv: cannot read"),
    ] {
        desk.refuses(&format!("calibrate {arguments}"), &[words]);
    }
    desk.write("times.csv", "Block size;Time [ms]\n60;1500\n120;0\n");
    desk.refuses("calibrate scenario.toml times.csv", &["line 3", "its time at least"]);
}
