//! The analytical model, against another implementation and against simulation.

use makespan_torus::{
    Latencies, Model, Ports, Routing, Traffic, find_saturation, latency_curve, model_curve,
};
use rayon::prelude::*;

use crate::cases::{assert_near, config};
use crate::reference::{LOADS, REFERENCES};

fn both<T>(latencies: Latencies<T>) -> impl Iterator<Item = T> {
    [latencies.unicast, latencies.broadcast].into_iter().flatten()
}

#[test]
fn the_model_gives_the_reference_values() {
    for reference in &REFERENCES {
        let curve = model_curve(&reference.config(1000)).unwrap();
        let what = format!("{:?}", reference.network);
        // The reference's saturation rates are themselves good to 0.2%.
        assert_near(curve.saturation, reference.model_saturation, 0.002, &what);
        for (point, (_, expected, _)) in curve.points.iter().zip(reference.points) {
            let latencies = point.model.unwrap();
            assert_near(latencies.unicast.unwrap(), expected[0], 1e-4, &what);
            match latencies.broadcast {
                Some(latency) => assert_near(latency, expected[1], 1e-4, &what),
                None => assert_eq!(expected[1], 0.0),
            }
        }
    }
}

#[test]
fn without_load_the_model_gives_the_latencies_of_lone_messages() {
    for (radix, dimensions, distance, steps) in
        [(8, 2, 256.0 / 63.0, 8.0), (3, 1, 1.0, 1.0), (5, 3, 450.0 / 124.0, 6.0)]
    {
        let config =
            config(|s| (s.radix, s.dimensions, s.switching.startup) = (radix, dimensions, 7));
        for rate in [0.0, 5e-324, 1e-90, 1e-16] {
            let latencies = Model::new(&config).unwrap().latencies(rate).unwrap();
            assert_near(latencies.unicast.unwrap(), 32.0 + distance - 1.0, 1e-6, "unicast");
            assert_near(latencies.broadcast.unwrap(), steps * (32.0 + 7.0), 1e-6, "broadcast");
        }
    }
}

#[test]
fn latency_rises_with_load_until_saturation_in_extreme_networks_too() {
    for network in
        [(3, 1, 3, 1, 0.5), (3, 6, 16, 2, 0.0), (64, 1, 8, 1000, 1.0), (32, 3, 4, 32, 0.01)]
    {
        let config = config(|s| {
            (
                s.radix,
                s.dimensions,
                s.switching.virtual_channels,
                s.message_flits,
                s.broadcast_share,
            ) = network;
        });
        let (model, curve) = (Model::new(&config).unwrap(), model_curve(&config).unwrap());
        let sums: Vec<f64> = curve.points.iter().map(|p| both(p.model.unwrap()).sum()).collect();
        assert!(sums.is_sorted_by(|a, b| a < b && b.is_finite()), "{network:?}: {sums:?}");
        for rate in [1.01 * curve.saturation, config.capacity(), -1.0, f64::NAN, f64::INFINITY] {
            assert_eq!(model.latencies(rate), None, "{network:?} at {rate}");
        }
    }
}

#[test]
fn outside_its_assumptions_the_model_names_them() {
    let unmet = model_curve(&config(|s| {
        (s.switching.routing, s.switching.ports) = (Routing::DimensionOrder, Ports::One);
        (s.switching.buffer, s.switching.hop_delay, s.switching.credit_delay) = (8, 3, 2);
        (s.traffic, s.self_traffic) = (Traffic::Hotspot, true);
    }));
    assert_eq!(unmet.unwrap_err().unmet.len(), 7);
    assert_eq!(
        Model::new(&config(|s| s.switching.buffer = 8)).unwrap_err().to_string(),
        "the analytical model does not apply: it assumes `buffer = 2`"
    );
}

#[test]
fn the_model_agrees_with_a_short_simulation() {
    let config = config(|s| (s.rates, s.cycles) = (Some(vec![0.009]), Some(20_000)));
    let point = latency_curve(&config, 1, |_| ()).points[0];
    let errors: Vec<f64> = both(point.model_error()).collect();
    assert!(errors.len() == 2 && errors.iter().all(|error| error.abs() < 0.06), "{errors:?}");
}

#[test]
#[ignore = "slow; run in release"]
fn simulation_agrees_with_the_model_and_with_another_simulator() {
    for reference in &REFERENCES {
        let (radix, ..) = reference.network;
        let curve = latency_curve(&reference.config(200_000), 1, |_| ());
        for ((point, (_, _, other)), load) in curve.points.iter().zip(reference.points).zip(LOADS) {
            let what = format!("{:?} at {load}", reference.network);
            let tolerance = match load {
                _ if radix == 8 => Some(0.06),
                ..=0.2 => Some(0.05),
                ..=0.5 => Some(0.10),
                ..=0.7 => Some(0.12),
                ..=0.85 => Some(0.15),
                _ => None,
            };
            let simulated = both(point.simulated.unwrap().latencies.unwrap());
            for ((estimate, error), other) in simulated.zip(both(point.model_error())).zip(other) {
                let from_other = estimate.mean / other - 1.0;
                println!("{what}: model {:+.1}%, we {:+.1}%", 100.0 * error, 100.0 * from_other);
                assert!(tolerance.is_none_or(|most| error.abs() <= most), "{what}: {error}");
                // Each simulator's own interval reaches 3.5% near saturation.
                assert_near(estimate.mean, other, if load < 0.85 { 0.03 } else { 0.05 }, &what);
            }
        }
    }
}

#[test]
#[ignore = "slow; run in release"]
fn saturation_is_where_another_simulator_finds_it() {
    REFERENCES.par_iter().for_each(|reference| {
        if let Some(expected) = reference.simulated_saturation {
            let found = find_saturation(&reference.config(1000), 1, |_| ());
            println!("{:?}: {found}, model {}", reference.network, reference.model_saturation);
            // That search is good to 3%, and ours to 2%.
            assert_near(found, expected, 0.05, &format!("{:?}", reference.network));
        }
    });
}
