//! `fit`.

use crate::support::{Desk, assert_near, assert_says};

const OSU: &str = "# OSU MPI Latency Test v7.5\n# Size  Avg Latency(us)\n0  2.00\n8000  10.00\n";

/// 500 evenly spread quantiles of an exponential law with a scale of 5 µs, shuffled.
fn exponential(loc: f64) -> impl Iterator<Item = f64> {
    (0..500).map(move |index| loc - 5e-6 * ((f64::from(index * 107 % 500) + 0.5) / 500.0).ln())
}

/// Empty messages start at 20 µs. Those of 1,000 bytes start at 30 µs, and 2% take 8 ms.
fn measured() -> Desk {
    let stalling = exponential(3e-5).enumerate();
    let stalling = stalling.map(|(index, time)| if index % 50 == 7 { 8e-3 } else { time });
    let rows = exponential(2e-5).map(|time| (0, time)).chain(stalling.map(|time| (1000, time)));
    let rows: String = rows.map(|(bytes, time)| format!("{bytes},{time}\n")).collect();
    let desk = Desk::new();
    desk.write("times.csv", format!("bytes,seconds\n{rows}64,1e-5\n"));
    desk
}

#[test]
fn a_true_law_is_found_and_stalls_are_not_hidden() {
    let desk = measured();
    let found = desk.json("fit times.csv");
    let (plain, stalling) = (&found["sizes"][0], &found["sizes"][1]);
    assert!(plain["n"] == 500 && plain["best"] == "exponential" && plain["recommended"] == "law");
    assert_eq!(plain["laws"].as_object().unwrap().len(), 6);
    let law = &plain["laws"]["exponential"];
    let loglik = -500.0 * (1.0 + 5e-6_f64.ln());
    assert!(law["shape"].is_null() && plain["warnings"] == serde_json::json!([]));
    for (key, value, tolerance) in [
        ("loc", 2e-5, 1e-8),
        ("scale", 5e-6, 1e-8),
        ("loglik", loglik, 0.5),
        ("aic", 4.0 - 2.0 * loglik, 1.0),
        ("ks", 0.001, 0.001),
        ("ad", 0.0, 0.01),
    ] {
        assert_near(&law[key], value, tolerance);
    }
    assert!(stalling["recommended"] == "stalls" && stalling["models"]["law"]["holds"] == false);
    assert_near(&stalling["models"]["stalls"]["mean"], 0.98 * 3.5e-5 + 0.02 * 8e-3, 1e-6);
    assert_eq!(found["skipped"][0]["bytes"], 64);
    let said = desk.ok("fit times.csv --model law").out;
    assert_says(&said, &["holds at 1 of the 2", "10 of the messages took over", "At 64 bytes"]);
    assert_says(&said, &["The model asked for does not hold at 1 size"]);
}

#[test]
fn the_files_hold_the_model_asked_for_on_any_number_of_threads() {
    let desk = measured();
    desk.ok("fit times.csv --out one --jobs 1");
    desk.ok("fit times.csv --out three --jobs 3");
    desk.assert_same_files("one", "three");
    assert_says(&desk.read("one/network.toml"), &["law = \"exponential\"", "stall_share = 0.02"]);
    let panels = ["Histogram", "Q–Q", "Tails", "pearson5", "body and stalls"];
    assert_says(&desk.read("one/size-1000.svg"), &panels);
    assert_says(&desk.read("one/report.html"), &["Message time by size", "ten times the median"]);
    desk.ok("fit times.csv --out listed --model empirical");
    assert!(!desk.read("listed/network.toml").contains("law"));
}

#[test]
fn a_bare_column_takes_its_unit_from_the_command() {
    let desk = Desk::new();
    let column = exponential(2e-5).map(|time| format!("{}\n", time * 1e6));
    desk.write("column.txt", column.collect::<String>());
    assert_near(&desk.json("fit column.txt --unit us")["latency"], 2.5e-5, 1e-8);
    assert_says(&desk.ok("fit column.txt --unit us").out, &["every size will take"]);
}

#[test]
fn times_too_long_to_be_seconds_need_a_unit() {
    let desk = Desk::new();
    let write = |header: &str, suffix: &str| {
        let rows = exponential(2e-5).map(|time| format!("{}{suffix}\n", time * 1e6));
        desk.write("times.csv", format!("{header}\n{}", rows.collect::<String>()));
    };
    for header in ["", "time", "Latency"] {
        write(header, "");
        desk.refuses("fit times.csv", &["the times have no unit", "--unit us"]);
        assert_near(&desk.json("fit times.csv --unit s")["latency"], 25.0, 1e-2);
    }
    for (header, suffix) in [("seconds", ""), ("time [s]", ""), ("", " s")] {
        write(header, suffix);
        assert_says(&desk.ok("fit times.csv").out, &["Check the unit that the file gives"]);
    }
}

#[test]
fn a_unit_that_the_file_contradicts_is_refused() {
    let desk = Desk::new();
    for (header, suffix) in [("us", ""), ("time [us]", ""), ("time", " us")] {
        let rows = exponential(2e-5).map(|time| format!("8,{}{suffix}\n", time * 1e6));
        desk.write("us.csv", format!("bytes,{header}\n{}", rows.collect::<String>()));
        desk.refuses("fit us.csv --unit ms", &["another unit than --unit"]);
        assert_near(&desk.json("fit us.csv --unit us")["latency"], 2.5e-5, 1e-8);
    }
}

#[test]
fn the_plots_of_other_data_go_and_the_users_pictures_stay() {
    let desk = measured();
    desk.ok("fit times.csv --out out");
    let own = ["size-7.svg", "size-7.png", "size-9.png", "kept.svg"];
    own.iter().for_each(|name| desk.write(&format!("out/{name}"), "<svg/>"));
    desk.write("column.txt", exponential(2e-5).map(|time| format!("{time}\n")).collect::<String>());
    desk.ok("fit column.txt --out out");
    let exists = |name: &&str| desk.path("out").join(name).exists();
    assert!(own.iter().chain(&["size-0.svg", "size-0.png"]).all(exists));
    assert!(!["size-1000.svg", "size-1000.png", "sizes.svg", "sizes.png"].iter().any(exists));
}

#[test]
fn a_benchmark_gives_a_latency_and_a_bandwidth() {
    let desk = Desk::new();
    desk.write("osu.txt", OSU);
    let found = desk.json("fit osu.txt --out out");
    assert_near(&found["latency"], 2e-6, 1e-15);
    assert_near(&found["bandwidth"], 1e9, 1.0);
    assert_says(&desk.read("out/network.toml"), &["bytes = 8000 times = [1e-5]"]);
    desk.refuses("fit osu.txt --model law", &["one mean for each size"]);
}

#[test]
fn unusable_files_are_refused() {
    let desk = Desk::new();
    for (content, words) in [
        ("1e-5\n2e-5\n3e-5\n".to_owned(), "at least 10 times"),
        ("1e-5\n".repeat(50), "at least 3 different times"),
        ("bytes,seconds\n8,1e-5\n8,-1\n".to_owned(), "times.csv, line 3"),
        ("1".repeat(2 << 20), "or use a part of it"),
    ] {
        desk.write("times.csv", content);
        desk.refuses("fit times.csv", &[words]);
    }
    desk.refuses("fit times.csv --unit MB", &["a time is wanted"]);
}

/// Alone, a user waits for the slowest of 64 blocks, each of 7.848 ms and two latencies. In 30,000
/// draws of Python's `lognormvariate` that took 25.1 ms on average, with a deviation of 25.6 ms.
#[test]
fn the_mean_latency_misses_the_finish_time_of_the_jitter_starter() {
    let desk = Desk::new();
    let alone = "compare scenarios/jitter.toml --policies min-min --set users.user.count=1";
    let finish = |options: &str| {
        desk.json(&format!("{alone} {options}"))["policies"][0]["metrics"]["makespan"]["mean"]
            .clone()
    };
    assert_near(&finish("--set network.latency=500us"), 8.848e-3, 1e-12);
    assert_near(&finish("--replications 400"), 25.1e-3, 3.0 * 25.6e-3 / 20.0);
}
