//! `torus`.

use crate::support::{Desk, assert_near, assert_says};

fn small() -> Desk {
    let desk = Desk::new();
    let keys = "radix = 4\nmessage_flits = 8\nbroadcast_share = 0.1\ncycles = 4000";
    desk.write("scenario.toml", format!("[torus]\n{keys}\nrates = [0.02, 0.5]\n"));
    desk
}

#[test]
fn at_no_load_the_model_gives_the_lone_latencies() {
    let json = small().json("torus --model-only --set torus.rates=[1e-9]");
    let point = &json["points"][0];
    // The mean distance in a 4×4 torus is 32/15, and its diameter 4.
    assert_near(&point["model"]["unicast"], 32.0 / 15.0 - 1.0 + 8.0, 1e-3);
    assert_near(&point["model"]["broadcast"], 4.0 * 8.0, 0.05);
    assert!(point["simulated"]["unicast"].is_null());
}

#[test]
fn the_simulation_stands_beside_the_model_and_overload_is_named() {
    let desk = small();
    let json = desk.json("torus --out out");
    let [light, heavy] = [&json["points"][0], &json["points"][1]];
    for kind in ["unicast", "broadcast"] {
        let [model, mean, low, high] =
            ["model", "simulated", "low", "high"].map(|key| light[key][kind].as_f64().unwrap());
        assert!(low < mean && mean < high && (model / mean - 1.0).abs() < 0.06, "{light}");
        assert_near(&light["error"][kind], model / mean - 1.0, 1e-12);
        assert!(heavy["model"][kind].is_null() && heavy["simulated"][kind].is_null());
    }
    assert_eq!([&light["saturated"], &heavy["saturated"]], [false, true]);
    assert_says(&desk.ok("torus").out, &["4×4 torus saturates at", "saturated"]);
    let csv = desk.read("out/torus.csv");
    assert_says(&csv, &["rate,saturated,unicast_model,unicast_simulated,", "0.5,true,,,,,,,,,,"]);
    assert_says(&desk.read("out/report.html"), &["Unicasts", "Broadcasts"]);
    assert_eq!(desk.json("torus out/scenario.toml --jobs 1"), json);
}

#[test]
fn outside_its_assumptions_the_model_gives_no_number() {
    let desk = small();
    desk.refuses("torus --model-only --set torus.ports=one", &["assumes `ports = \"all\"`"]);
    let json =
        desk.json("torus --set torus.ports=one --set torus.radix=3 --set torus.dimensions=1");
    assert_eq!(json["unmet_assumptions"][0], "ports = \"all\"");
    assert!(json["points"][0]["model"]["unicast"].is_null());
    assert!(json["points"][0]["simulated"]["unicast"].is_number());
}

#[test]
fn each_kind_of_file_points_to_its_command() {
    let desk = small();
    assert_eq!(desk.json("check")["nodes"], 16);
    for command in ["run", "game", "compare --policies fcfs,mct"] {
        desk.refuses(command, &["use `makespan torus scenario.toml`"]);
    }
    desk.refuses("torus scenarios/paper.toml", &["has no [torus]", "`makespan run`"]);
}

#[test]
fn a_saturation_rate_that_the_simulation_refutes_gives_way() {
    let keys = "radix = 16\ndimensions = 1\ncycles = 20000\nrates = [0.012, 0.004]";
    let desk = Desk::with(&format!("[torus]\n{keys}"));
    let json = desk.json("torus --out out");
    let [found, modelled] =
        ["saturation", "model_saturation"].map(|key| json[key].as_f64().unwrap());
    assert_eq!([&json["points"][0]["saturated"], &json["points"][1]["saturated"]], [true, false]);
    assert!(0.004 < found && found < 0.012 && 0.012 < modelled, "{json}");
    let said = ["by simulation, below the model", "At 1 rate the model gives a latency"];
    assert_says(&desk.read("out/report.html"), &said);
    let at = |rate: f64| {
        desk.json(&format!("torus --set torus.rates=[{rate}]"))["points"][0]["saturated"].clone()
    };
    assert_eq!([at(found), at(1.15 * found)], [false, true]);
}

#[test]
fn outside_the_checked_range_the_model_warns() {
    let desk = Desk::with("[torus]\nrates = [1e-4]");
    assert!(!desk.ok("torus --model-only").out.contains("checked only"));
    for (key, value) in [
        ("radix", "17"),
        ("dimensions", "1"),
        ("virtual_channels", "8"),
        ("message_flits", "1"),
        ("broadcast_share", "0.5"),
        ("startup", "100"),
    ] {
        let command = format!("torus --model-only --set torus.{key}={value}");
        assert_says(&desk.ok(&command).out, &["Caveat: The model may be far off", key]);
        assert_says(&desk.ok(&format!("{command} --json")).err, &["checked only", key]);
    }
}

#[test]
fn the_model_alone_is_not_held_to_the_cost_of_a_simulation() {
    let desk = Desk::with("[torus]\nradix = 4\nmessage_flits = 1000000\nrates = [1e-200]");
    assert_near(&desk.json("torus --model-only")["points"][0]["model"]["broadcast"], 4e6, 1e-6);
    for command in ["torus", "check"] {
        desk.refuses(command, &["makes the simulation too long", "--model-only"]);
    }
}
