//! How often the 95% intervals of studies hold a truth that a formula gives.

use std::path::Path;

use makespan_kernel::Stream;
use makespan_scenario::Scenario;
use makespan_stats::{Family, Law};
use makespan_study::{
    Calibration, Estimate, Metric, Ranking, Runner, Study, Sweep, Variation, compare,
};

fn scenario(text: &str, seed: u64) -> Scenario {
    let infos =
        Vec::from_iter(makespan_policies::built_in().iter().map(makespan_broker::policy_info));
    Scenario::parse(text, "scenario", Path::new(""), &[format!("seed={seed}")], &infos).unwrap()
}

fn covers(estimate: Option<Estimate>, truth: f64) -> bool {
    let (low, high) = estimate.unwrap().interval.unwrap();
    (low..=high).contains(&truth)
}

fn difference(ranking: &Ranking, metric: usize) -> Option<Estimate> {
    ranking.contrast(0, 1, metric).map(|contrast| contrast.difference)
}

/// Does a study with each of the seeds from 1, and expects each of its intervals to hold 95% of the
/// time or more, less 2.5 standard deviations of a binomial count.
#[track_caller]
fn assert_covered<const N: usize>(studies: u64, study: impl Fn(Runner<'_>, u64) -> [bool; N]) {
    let policies = makespan_policies::built_in();
    let held = Vec::from_iter((1..=studies).map(|seed| study(Runner::new(&policies, &()), seed)));
    let counts = Vec::from_iter((0..N).map(|at| held.iter().filter(|held| held[at]).count()));
    let least = 0.95 * studies as f64 - 2.5 * (0.95 * 0.05 * studies as f64).sqrt();
    println!("{counts:?} of {studies}");
    assert!(counts.iter().all(|&count| count as f64 >= least), "{counts:?} of {studies}");
}

#[test]
fn comparisons_cover_skewed_means_and_differences() {
    let text = r#"
        hosts = [{ speed = 1 }]
        [[users]]
        workload = { kind = "random", count = 2, work = { law = "exponential", mean = 2 } }"#;
    let policies = Variation::of_policies(&["fcfs", "sjf"].map(str::to_owned));
    assert_covered(400, |runner, seed| {
        let comparison = compare(runner, &scenario(text, seed), &policies, None, Some("mean_wait"));
        let ranking = comparison.unwrap().ranking;
        // One of two tasks waits: for 2 s on average, or for the shorter of them, which takes 1 s.
        [
            covers(ranking.estimate(0, ranking.by), 1.0),
            covers(ranking.estimate(1, ranking.by), 0.5),
            covers(difference(&ranking, ranking.by), 0.5),
        ]
    });
}

#[test]
fn sweeps_cover_skewed_means_and_rare_unfinished_tasks() {
    let text = r#"
        failures.retries = 0
        [[hosts]]
        name = "h"
        time_to_failure = { law = "exponential", mean = 19 }
        time_to_repair = 1
        [[users]]
        workload = { kind = "random", count = 1, work = { law = "exponential", mean = 1 } }"#;
    assert_covered(200, |runner, seed| {
        let sweep = Sweep::new(&scenario(text, seed), &["hosts.h.speed=1,4".into()], None, None);
        let ranking = sweep.unwrap().run(runner).unwrap().ranking;
        let unfinished = ranking.index_of(Metric::UNFINISHED).unwrap();
        // The task's end races the failure, and the run lasts until the first of them.
        let [slow, fast] = [1.0, 4.0].map(|speed| 1.0 / (speed + 1.0 / 19.0));
        [
            covers(ranking.estimate(0, ranking.by), slow),
            covers(difference(&ranking, ranking.by), slow - fast),
            covers(ranking.estimate(0, unfinished), slow / 19.0),
            covers(ranking.estimate(1, unfinished), fast / 19.0),
            covers(difference(&ranking, unfinished), (slow - fast) / 19.0),
        ]
    });
}

#[test]
fn calibrations_cover_the_parameters_behind_noisy_times() {
    let text = r#"
        hosts = [{ count = 1 }]
        users = [{ workload = { kind = "matmul", size = 12, block = 12 } }]"#;
    let truths @ [speed, bandwidth, latency] = [1e3, 4e3, 0.05];
    let noise = Law::new(Family::Normal { mean: 1.0, sd: 0.02 }, None, None).unwrap();
    assert_covered(100, |runner, seed| {
        let mut stream = Stream::new(seed, "noise");
        let times = [2, 3, 4, 6, 12].map(|block| {
            let n = block as f64;
            let one = 24.0 * n * n / speed + (24.0 * n + n * n) * 8.0 / bandwidth + 2.0 * latency;
            (block, (12.0 / n).powi(2) * one * noise.sample(&mut stream))
        });
        let found = Calibration::new(runner, &scenario(text, 1), &times).unwrap().parameters;
        [0, 1, 2].map(|at| (found[at].low..=found[at].high).contains(&truths[at]))
    });
}

#[test]
#[ignore = "slow; run in release"]
fn calibrations_cover_the_parameters_of_unequal_hosts() {
    let text = r#"
        hosts = [{ name = "fast", speed = 1e3 }, { name = "slow", count = 2, speed = 370 }]
        network = { bandwidth = 4e3, latency = 0.05 }
        users = [{ name = "u", workload = { kind = "matmul", size = 12, block = 12 } }]"#;
    let (truth, truths) = (scenario(text, 1), [1e3, 4e3, 0.05]);
    let noise = Law::new(Family::Normal { mean: 1.0, sd: 0.02 }, None, None).unwrap();
    assert_covered(100, |runner, seed| {
        let mut stream = Stream::new(seed, "noise");
        let times = [2, 3, 4, 6, 12].map(|block| {
            let blocked = truth.with(&[format!("users.u.workload.block={block}")]).unwrap();
            let time = runner.run(blocked.setup(), None).unwrap().all.makespan().unwrap();
            (block, time * noise.sample(&mut stream))
        });
        let found = Calibration::new(runner, &truth, &times).unwrap().parameters;
        [0, 1, 2].map(|at| (found[at].low..=found[at].high).contains(&truths[at]))
    });
}
