//! Random traffic: patterns, intervals, saturation and whole curves.

use std::sync::Mutex;

use makespan_torus::{Config, Estimate, Ports, Progress, Traffic, latency_curve, simulate};

use crate::cases::{assert_near, config, distance};

fn unicasts(config: &Config, rate: f64, seed: u64) -> Estimate {
    simulate(config, rate, seed).unwrap().latencies.unwrap().unicast.unwrap()
}

/// With single flits that never meet, the latency in all-port nodes is the number of hops.
#[test]
fn each_pattern_has_its_own_mean_distance() {
    let from_corner: f64 = (0..25).map(|to| distance(&[5, 5], 0, to) as f64).sum();
    let mirrored: f64 = (0..25).map(|r| distance(&[5, 5], r, r / 5 + r % 5 * 5) as f64).sum();
    for (traffic, senders, hops) in
        [(Traffic::Uniform, 25.0, from_corner / 24.0), (Traffic::Transpose, 20.0, mirrored / 20.0)]
    {
        let config = config(|s| {
            (s.radix, s.message_flits, s.broadcast_share) = (5, 1, 0.0);
            (s.traffic, s.cycles) = (traffic, Some(1_000_000_000));
        });
        let estimate = unicasts(&config, 1e-6, 1);
        assert_near(estimate.mean, hops, 0.01, "hops");
        assert_near(estimate.messages as f64, senders * 1000.0, 0.03, "messages");
    }
}

#[test]
fn a_hotspot_saturates_when_its_ejection_channel_is_full() {
    let config = config(|s| {
        (s.radix, s.message_flits, s.broadcast_share) = (4, 8, 0.0);
        (s.traffic, s.hotspot_share, s.switching.ports) = (Traffic::Hotspot, 0.5, Ports::One);
        s.cycles = Some(20_000);
    });
    // Of each of the 15 other nodes' messages, it gets a half and a fifteenth of the rest.
    let full = 1.0 / (8.0 * 15.0 * (0.5 + 0.5 / 15.0));
    assert!(simulate(&config, 0.8 * full, 1).unwrap().latencies.is_some());
    assert!(simulate(&config, 1.15 * full, 1).unwrap().latencies.is_none());
}

#[test]
fn lone_broadcasts_take_the_same_time_along_any_drawn_tree() {
    for (ports, expected) in [(Ports::All, 6.0 * 4.0), (Ports::One, 9.0 * 4.0 + 6.0 * 2.0)] {
        let config = config(|s| {
            (s.radix, s.dimensions, s.message_flits, s.broadcast_share) = (5, 3, 4, 1.0);
            (s.switching.ports, s.cycles) = (ports, Some(400_000_000));
        });
        let latencies = simulate(&config, 1e-9, 1).unwrap().latencies.unwrap();
        assert_eq!((latencies.unicast, latencies.broadcast.unwrap().mean), (None, expected));
    }
}

#[test]
fn flit_hops_follow_from_the_load() {
    let config = config(|s| (s.radix, s.message_flits, s.cycles) = (4, 4, Some(30_000)));
    let simulated = simulate(&config, 0.05, 1).unwrap();
    let per_message = 4.0 * (0.99 * 32.0 / 15.0 + 0.01 * 15.0);
    let expected = simulated.cycles as f64 * 16.0 * 0.05 * per_message;
    assert_near(simulated.flit_hops as f64, expected, 0.03, "flit-hops");
}

#[test]
fn intervals_cover_the_true_mean_about_95_times_in_100() {
    let config = config(|s| {
        (s.radix, s.dimensions, s.message_flits, s.broadcast_share) = (9, 1, 1, 0.0);
        s.cycles = Some(100_000_000);
    });
    // Single flits that never meet, over 1 to 4 hops with equal chances.
    let covers = |&seed: &u64| {
        let interval = unicasts(&config, 1e-7, seed).interval.unwrap();
        (interval.low..interval.high).contains(&2.5)
    };
    // Three standard deviations of the binomial count.
    let covered = (0..400).filter(covers).count();
    assert!((367..=393).contains(&covered), "{covered}");
}

#[test]
fn intervals_cover_the_mean_of_a_busy_queue_whose_waits_are_correlated() {
    let config = config(|s| {
        (s.radix, s.dimensions, s.message_flits, s.broadcast_share) = (3, 1, 1, 0.0);
        (s.traffic, s.hotspot_share, s.switching.ports) = (Traffic::Hotspot, 1.0, Ports::One);
        s.cycles = Some(2000);
    });
    // Two nodes share the hotspot's ejection channel, and it has its injection channel to itself.
    // Each is an M/D/1 queue, and a lone message takes 3 cycles.
    let (rate, wait) = (0.4, |load: f64| load / (2.0 * (1.0 - load)));
    let truth = 3.0 + (2.0 * wait(2.0 * rate) + wait(rate)) / 3.0;
    let estimates = Vec::from_iter((0..200).map(|seed| unicasts(&config, rate, seed)));
    let mean = estimates.iter().map(|estimate| estimate.mean).sum::<f64>() / 200.0;
    assert_near(mean, truth, 0.02, "the mean of all runs");
    let intervals = estimates.iter().map(|estimate| estimate.interval.unwrap());
    let covered = intervals.filter(|it| (it.low..it.high).contains(&truth)).count();
    // Three standard deviations of the binomial count below 190.
    assert!(covered >= 181, "{covered}");
}

#[test]
fn overload_is_reported_long_before_the_window_ends() {
    for share in [0.0, 1.0] {
        let config = config(|s| (s.broadcast_share, s.cycles) = (share, Some(1_000_000_000)));
        let simulated = simulate(&config, 1.0, 1).unwrap();
        assert!(simulated.latencies.is_none() && simulated.cycles < 1000, "{simulated:?}");
    }
}

#[test]
fn overload_shows_in_a_short_window_too() {
    let config = config(|s| s.cycles = Some(2000));
    assert_eq!(simulate(&config, config.capacity(), 1).unwrap().latencies, None);
}

#[test]
fn a_rate_that_brings_no_message_gives_no_mean() {
    let latencies = simulate(&config(|_| ()), 5e-324, 1).unwrap().latencies.unwrap();
    assert_eq!((latencies.unicast, latencies.broadcast), (None, None));
}

#[test]
fn a_curve_depends_on_the_seed_and_not_on_the_threads() {
    let config = config(|s| (s.radix, s.message_flits, s.cycles) = (4, 8, Some(1000)));
    let curve = |threads, seed| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let heard = Mutex::new(Vec::new());
        let curve =
            pool.install(|| latency_curve(&config, seed, |p| heard.lock().unwrap().push(p)));
        let counting: Vec<_> =
            (0..=10).map(|done| Progress::Simulating { done, total: 10 }).collect();
        assert_eq!(heard.into_inner().unwrap(), counting);
        curve
    };
    let single = curve(1, 1);
    assert_eq!(single, curve(3, 1));
    assert_ne!(single, curve(2, 2));
}

#[test]
fn loads_are_chosen_up_to_saturation_without_the_model_too() {
    let config = config(|s| {
        (s.radix, s.message_flits, s.broadcast_share) = (3, 2, 0.0);
        (s.traffic, s.hotspot_share, s.switching.ports) = (Traffic::Hotspot, 1.0, Ports::One);
        s.cycles = Some(10_000);
    });
    let curve = latency_curve(&config, 1, |_| ());
    assert!(curve.inapplicable.is_some());
    // Eight nodes send two flits each to an ejection channel that takes one in a cycle.
    assert_near(curve.saturation, 1.0 / 16.0, 0.05, "saturation");
    assert_near(curve.points[4].rate, curve.saturation / 2.0, 0.005, "the fifth rate");
    for point in &curve.points[..9] {
        assert!(point.model.is_none() && point.simulated.unwrap().latencies.is_some());
    }
}

#[test]
#[ignore = "slow; run in release"]
#[cfg(target_os = "linux")]
fn an_overloaded_32_cube_stays_under_a_gigabyte() {
    let config = config(|s| (s.radix, s.dimensions, s.rates) = (32, 3, Some(vec![1.0; 4])));
    let curve = latency_curve(&config, 1, |_| ());
    assert!(curve.points.iter().all(|point| point.simulated.unwrap().latencies.is_none()));
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    let kilobytes: u64 = peak.trim_end_matches("kB").trim().parse().unwrap();
    assert!(kilobytes * 1024 < 1_000_000_000, "{peak}");
}
