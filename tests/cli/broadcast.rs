//! A matrix product that broadcasts one matrix.

use crate::support::{Desk, assert_near};

/// Matrices of 16 bytes in four blocks, each of 8 bytes of rows, 4 s of work and 4 bytes of result.
fn product(hosts: u32, network: &str) -> Desk {
    let desk = Desk::new();
    let workload = "kind = 'matmul', size = 4, block = 2, element = 1, broadcast = true";
    desk.write(
        "scenario.toml",
        format!(
            "hosts = [{{ name = 'h', count = {hosts}, speed = '8 flop/s' }}]\n\
             users = [{{ name = 'u', workload = {{ {workload} }} }}]\n[network]\n{network}\n"
        ),
    );
    desk
}

/// The time at which each host has the matrix, if that is before the run ends.
fn arrivals(desk: &Desk, overrides: &str) -> Vec<(String, f64)> {
    desk.ok(&format!("run {overrides} --trace t.jsonl"));
    let events = desk.read("t.jsonl");
    let events =
        events.lines().map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    let mut arrivals: Vec<_> = events
        .filter(|event| event["event"] == "arrive")
        .map(|event| (event["dst"].as_str().unwrap().to_owned(), event["t"].as_f64().unwrap()))
        .collect();
    arrivals.sort_by(|a, b| a.0.cmp(&b.0));
    arrivals
}

#[test]
fn each_host_gets_the_matrix_once_and_each_task_only_its_rows() {
    let desk = product(2, "bandwidth = '4 B/s'\nlatency = 0.5");
    let (matrix, task) = (0.5 + 4.0, (0.5 + 2.0) + 4.0 + (0.5 + 1.0));
    let run = desk.json("run");
    assert_near(&run["makespan"], matrix + 2.0 * task, 1e-12);
    assert!(run["bounds"]["discrete"].is_null());
    let plain = desk.json("run --set users.u.workload.broadcast=false");
    assert_near(&plain["makespan"], 2.0 * (task + 2.0), 1e-12);
    // Both copies, both inputs and both outputs share the uplink, and so take twice as long.
    let shared = desk.json("run --set network.uplink=4B/s");
    assert_near(&shared["makespan"], 8.5 + 2.0 * (4.5 + 4.0 + 2.5), 1e-12);
}

#[test]
fn edge_blocks_carry_their_own_rows() {
    // Blocks of 3 leave tasks of 3, 3, 1 and 1 rows: 32 bytes in, 16 out, and 128 flop.
    let run = product(1, "bandwidth = '4 B/s'").json("run --set users.u.workload.block=3");
    assert_near(&run["makespan"], (16.0 + 32.0 + 16.0) / 4.0 + 16.0, 1e-12);
}

#[test]
fn on_a_torus_each_host_passes_the_matrix_on() {
    // One long task runs at the broker's own router, so the copies meet no other traffic.
    let alone = "--set users.u.workload.block=4 --set hosts.h.speed=0.1flop/s";
    let steps = [0.0, 1.0, 1.0, 1.0, 2.0, 2.0, 1.0, 2.0, 2.0];
    for switching in ["", "switching = 'wormhole'\nflit = 2"] {
        let network =
            format!("topology = 'torus'\nbandwidth = '4 B/s'\nlatency = 0.5\n{switching}");
        let expected =
            steps.iter().enumerate().map(|(host, steps)| (format!("h-{host}"), steps * 4.5));
        assert_eq!(arrivals(&product(9, &network), alone), Vec::from_iter(expected));
    }
    // In a ring of 7 routers with 5 hosts, the last is reached through two empty ones.
    let ring = product(5, "topology = 'torus'\nshape = [7]\nbandwidth = '4 B/s'\nlatency = 0.5");
    let times = Vec::from_iter(arrivals(&ring, alone).into_iter().map(|arrival| arrival.1));
    assert_eq!(times, [0.0, 4.5, 9.0, 13.5, 5.5]);
}

#[test]
fn a_task_lost_while_it_waits_starts_again_and_the_matrix_is_kept() {
    let desk = product(1, "bandwidth = '4 B/s'");
    for (at, duration, ready) in [(1, 1, 4.0), (1, 9, 10.0), (5, 1, 6.0)] {
        let outage = format!("failures.outages=[{{host='h',at={at},duration={duration}}}]");
        assert_near(
            &desk.json(&format!("run --set {outage}"))["last_finish"],
            ready + 4.0 * 7.0,
            1e-12,
        );
    }
}

#[test]
fn a_trace_replays_it_even_if_copies_are_still_under_way() {
    let desk = product(9, "topology = 'torus'\nbandwidth = '4 B/s'\nswitching = 'wormhole'");
    for block in [1, 4] {
        let set = format!("--set users.u.workload.block={block} --set hosts.h.speed=1Mflop/s");
        assert_eq!(desk.json(&format!("run {set} --trace t.jsonl")), desk.json("replay t.jsonl"));
        desk.ok("replay t.jsonl --verify");
        desk.ok("replay t.jsonl --perfetto p.json");
    }
}

#[test]
fn a_snapshot_shows_an_input_only_once_its_host_has_the_matrix() {
    let desk = product(2, "bandwidth = '4 B/s'");
    desk.ok("run --trace t.jsonl");
    for (at, bytes, since) in [(3, 16.0, 0.0), (5, 8.0, 4.0), (12, 8.0, 11.0)] {
        let snapshot = desk.json(&format!("replay t.jsonl --at {at}"));
        let moving = snapshot["at"]["in_flight"].as_array().unwrap().iter();
        let moving = moving.map(|data| (data["bytes"].as_f64(), data["since"].as_f64()));
        assert_eq!(Vec::from_iter(moving), vec![(Some(bytes), Some(since)); 2]);
    }
}

#[test]
fn the_starter_wins_with_small_blocks_or_an_uplink() {
    let makespans = |set: &str, broadcast: bool| {
        let sweep = Desk::new().json(&format!(
            "sweep scenarios/matmul-broadcast.toml --vary users.alice.workload.block=100,400 \
             --set users.alice.workload.broadcast={broadcast} {set}"
        ));
        [0, 1].map(|point| sweep["points"][point]["makespan"].as_f64().unwrap())
    };
    for (set, wins) in [("", [true, false]), ("--set network.uplink=1Gbit/s", [true, true])] {
        let (with, without) = (makespans(set, true), makespans(set, false));
        assert_eq!([0, 1].map(|point| with[point] < without[point]), wins);
    }
}

#[test]
fn too_many_copies_are_refused() {
    product(10_000, "latency = 1").refuses("check --set users.u.count=2000", &["20000000 copies"]);
}
