//! Shards cannot foresee that a policy of the user's own draws random numbers.

use std::path::Path;

use makespan_broker::{Decision, Policy, Refused, Scheduler};
use makespan_scenario::{PolicyInfo, Scenario};
use makespan_study::{Header, Plan, Runner, Saved, Shard, compare};

/// Starts the one task on either of two hosts.
struct Coin;

impl Scheduler for Coin {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        let Some(job) = now.arrivals().next() else { return Ok(()) };
        let side = usize::from(now.random() < 0.5);
        let node = now.free_nodes(&job).nth(side).unwrap();
        now.start(&job, node).map(drop)
    }
}

#[test]
fn the_merge_does_the_replications_that_no_shard_foresaw() {
    let text = r#"
        hosts = [{ name = "slow", speed = 1e9 }, { name = "fast", speed = 2e9 }]
        users = [{ name = "u", workload = { kind = "tasks", tasks = [{ work = 1e9 }] } }]"#;
    let mut policies = makespan_policies::built_in();
    policies.push(Policy::new("coin", "either host", |_| Ok(Coin)));
    let names = ["fcfs", "coin"].map(str::to_owned);
    let infos = names.clone().map(|name| PolicyInfo { name, ..PolicyInfo::default() });
    let scenario = Scenario::parse(text, "scenario", Path::new(""), &[], &infos).unwrap();
    let study = |runner: Runner<'_>| compare(runner, &scenario, &names, Some(12), None);

    let (runner, folder) = (Runner::new(&policies, &()), tempfile::tempdir().unwrap());
    let open = || {
        Saved::open(&Header::default(), &[folder.path().to_owned()], Some(folder.path())).unwrap()
    };
    let plan = Plan::survey(runner, study).unwrap();
    for index in [1, 2] {
        assert_eq!(plan.run(Shard { index, count: 2 }, runner.saving(&open()), study).unwrap(), 1);
    }
    let saved = open();
    let (merged, local) = (study(runner.saving(&saved)).unwrap(), study(runner).unwrap());
    assert_eq!((saved.found(), saved.simulated()), (2, 11));
    assert_eq!(format!("{merged:?}"), format!("{local:?}"));
    let makespan = merged.ranking.estimate(1, 0).unwrap().mean;
    assert!(0.5 < makespan && makespan < 1.0, "{makespan}");
}
