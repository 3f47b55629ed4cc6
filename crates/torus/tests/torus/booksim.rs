//! Dimension-order routing against BookSim 2 (commit 28f43299, results in `booksim.json`).
//!
//! BookSim ran its speculative input-queued router with buffers of 8 flits and uniform traffic.
//! That corresponds to one-port nodes with self traffic, a hop delay of 3, a credit delay of 2, and
//! one more cycle of latency.

use makespan_torus::{Config, Ports, Routing, simulate};
use rayon::prelude::*;

use crate::cases::{assert_near, config};

/// Radix, dimensions, flits and virtual channels.
type Build = (usize, usize, u64, usize);

/// Offered flits per node per cycle, and the latency, at 30, 50 and 70% of BookSim's saturation.
const CURVES: [(Build, [(f64, f64); 3]); 8] = [
    ((8, 2, 16, 2), [(0.0924, 37.43), (0.1541, 42.86), (0.2157, 51.91)]),
    ((8, 2, 32, 2), [(0.093, 57.85), (0.155, 68.54), (0.217, 96.69)]),
    ((8, 2, 16, 4), [(0.1513, 40.7), (0.2522, 47.91), (0.3531, 58.84)]),
    ((8, 2, 32, 4), [(0.1417, 65.63), (0.2362, 81.0), (0.3306, 107.53)]),
    ((16, 2, 32, 2), [(0.0401, 68.85), (0.0669, 77.62), (0.0936, 87.12)]),
    ((16, 2, 16, 4), [(0.0659, 51.54), (0.1098, 56.65), (0.1538, 65.0)]),
    ((4, 3, 16, 2), [(0.1561, 35.2), (0.2601, 41.64), (0.3642, 55.61)]),
    ((4, 3, 32, 4), [(0.185, 60.53), (0.3083, 74.73), (0.4317, 99.93)]),
];
const TOLERANCES: [f64; 3] = [0.03, 0.06, 0.10];

fn like_booksim(build: Build, cycles: u64) -> Config {
    config(|s| {
        (s.radix, s.dimensions, s.message_flits, s.switching.virtual_channels) = build;
        (s.switching.routing, s.switching.ports) = (Routing::DimensionOrder, Ports::One);
        (s.switching.buffer, s.switching.hop_delay, s.switching.credit_delay) = (8, 3, 2);
        (s.self_traffic, s.broadcast_share, s.cycles) = (true, 0.0, Some(cycles));
    })
}

fn assert_agrees((build, points): &(Build, [(f64, f64); 3]), cycles: u64) {
    let config = like_booksim(*build, cycles);
    for (&(offered, expected), tolerance) in points.iter().zip(TOLERANCES) {
        let simulated = simulate(&config, offered / build.2 as f64, 1).unwrap();
        let latency = simulated.latencies.unwrap().unicast.unwrap().mean + 1.0;
        println!("{build:?} at {offered}: {:+.1}%", 100.0 * (latency / expected - 1.0));
        assert_near(latency, expected, tolerance, &format!("{build:?} at {offered}"));
    }
}

#[test]
fn one_network_agrees_with_booksim() {
    assert_agrees(&CURVES[0], 10_000);
}

#[test]
#[ignore = "slow; run in release"]
fn all_networks_agree_with_booksim() {
    CURVES.par_iter().for_each(|curve| assert_agrees(curve, 100_000));
}
