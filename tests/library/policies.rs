//! A policy of one's own, and the bounds that no policy beats.

use std::sync::atomic::{AtomicU64, Ordering};

use makespan::{
    Decision, GameOptions, JobId, Policy, Progress, Refused, Scenario, Scheduler, Simulator,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Starts tasks newest first on the first host, whether or not it is free if it is `reckless`.
struct Newest {
    waiting: Vec<JobId>,
    reckless: bool,
}

impl Scheduler for Newest {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        self.waiting.extend(now.arrivals().map(|job| job.id()));
        let host = now.nodes().next().unwrap();
        while self.reckless || now.node(host).free_cores() > 0 {
            let Some(job) = self.waiting.pop().and_then(|id| now.job(id)) else { break };
            now.start(&job, host)?;
        }
        Ok(())
    }
}

fn under_newest() -> Scenario {
    let newest = Policy::new("newest", "the newest first", |params| {
        Ok(Newest { waiting: Vec::new(), reckless: params.flag("reckless")?.unwrap_or(false) })
    });
    let toml = r#"
        hosts = [{ speed = 1 }]
        scheduler.policy = "newest"
        users = [
          { name = "a", workload = { kind = "tasks", tasks = [{ id = "first", work = 1 }] } },
          { name = "b", workload = { kind = "tasks", tasks = [{ id = "second", work = 2 }] } },
        ]
        game = { vary = "tasks.*.work", strategies = [2, 4] }
    "#;
    Simulator::new().policy(newest.param("reckless")).parse(toml).unwrap()
}

#[test]
fn a_policy_of_ones_own_gives_timelines_and_games() {
    let mut finishes = Vec::new();
    under_newest().run_with(|task| finishes.push((task.task(), task.finish()))).unwrap();
    assert_eq!(finishes, [("second".into(), Some(2.0)), ("first".into(), Some(3.0))]);
    let game = under_newest().game().unwrap();
    assert_eq!(game.costs(&[0, 1]), Some(vec![4.0, 5.0]));
    assert!(game.equilibria_complete());
    assert_eq!(game.equilibria().next().unwrap().mix(1), [1.0, 0.0]);
}

#[test]
fn overbooking_names_policy_task_and_time() {
    let reckless = under_newest().set("scheduler.params.reckless=true").unwrap();
    let message = reckless.run().unwrap_err().to_string();
    assert!(["newest", "first", "0 s"].iter().all(|word| message.contains(word)), "{message}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn no_policy_beats_the_bounds_and_the_splits_reach_them(
        speeds in prop::collection::vec(1..9u32, 1..6),
        (block, side) in (1..6u32, 1..9u32),
        latency in 0..50u32,
        policy in prop::sample::select(vec!["min-min", "max-max", "fcfs", "mct", "random"]),
    ) {
        let hosts: Vec<_> = speeds.iter().map(|speed| format!("{{ speed = {speed} }}")).collect();
        let (size, tasks) = (block * side, side * side);
        let scenario = Simulator::new().parse(&format!(
            "hosts = [{}]\nnetwork = {{ bandwidth = 16, latency = {latency} }}\n\
             scheduler.policy = '{policy}'\n\
             users = [{{ workload = {{ kind = 'matmul', size = {size}, block = {block} }} }}]",
            hosts.join(", ")
        )).unwrap();
        let bounds = scenario.bounds().unwrap();

        let (n, size) = (f64::from(block), f64::from(size));
        let transfers = (2.0 * size * n + n * n) * 8.0 / 16.0 + 2.0 * f64::from(latency);
        let one_block =
            speeds.iter().map(|&speed| 2.0 * size * n * n / f64::from(speed) + transfers);
        let mut ends: Vec<f64> =
            one_block.flat_map(|time| (1..=tasks).map(move |j| f64::from(j) * time)).collect();
        ends.sort_by(f64::total_cmp);
        let discrete = ends[tasks as usize - 1];
        let with_transfer = bounds.fluid_with_transfer().unwrap();

        let whole: Vec<f64> = bounds.discrete_split().unwrap().iter().map(|&x| x as f64).collect();
        let fluid = bounds.fluid_split_with_transfer().unwrap();
        for (found, expected) in [
            (bounds.discrete().unwrap(), discrete),
            (bounds.time_of(&whole).unwrap(), discrete),
            (bounds.time_of(&fluid).unwrap(), with_transfer),
            (bounds.fluid_split()[0] * 2.0 * size * n * n / f64::from(speeds[0]), bounds.fluid()),
            (whole.iter().sum(), tasks.into()),
            (fluid.iter().sum(), tasks.into()),
        ] {
            prop_assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
        }
        let simulated = scenario.run().unwrap().all().makespan().unwrap();
        let falling = [simulated, discrete, with_transfer, bounds.fluid()];
        prop_assert!(falling.is_sorted_by(|a, b| *a >= b * (1.0 - 1e-9)), "{falling:?}");
    }
}

/// Calls a study off once so many runs have ended.
struct Patience {
    runs: u64,
    ended: AtomicU64,
}

impl Progress for Patience {
    fn expect(&self, _: u64) {}

    fn advance(&self, _: u64) {
        self.ended.fetch_add(1, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.ended.load(Ordering::Relaxed) >= self.runs
    }
}

#[test]
fn a_study_tells_its_progress_and_can_be_called_off() {
    let play = |runs| {
        let patience = Patience { runs, ended: AtomicU64::new(0) };
        (under_newest().game_with(&GameOptions::new(), &patience), patience.ended.into_inner())
    };
    let (game, ended) = play(u64::MAX);
    // Two players with two strategies each have four profiles.
    assert!(game.is_ok() && ended >= 4);
    assert!(play(0).0.unwrap_err().is_cancelled());
}
