//! Shards of a policy of the user's own, which draws random numbers that no plan foresees.

use std::sync::Mutex;

use makespan_broker::{Decision, Policy, Refused, Scheduler, policy_info};
use makespan_scenario::Scenario;

use super::*;
use crate::{CaveatKind, Comparison, Metric, PolicyStudy, Variation};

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

const SCENARIO: &str = r#"
    hosts = [{ name = "slow", speed = 1e9 }, { name = "fast", speed = 2e9 }]
    users = [{ name = "u", workload = { kind = "tasks", tasks = [{ work = 1e9 }] } }]
    scheduler = { policy = "coin", params = { side = "heads" } }"#;

fn with_coin() -> Vec<Policy> {
    let coin = Policy::new("coin", "either host", |_| Ok(Coin)).param("side");
    [makespan_policies::built_in(), vec![coin]].concat()
}

fn study(scenario: &Scenario) -> PolicyStudy {
    PolicyStudy::new(
        scenario,
        &Variation::of_policies(&["fcfs", "coin"].map(str::to_owned)),
        Some(12),
        None,
    )
    .unwrap()
}

/// Saves both shards under `out` as the build that `change` makes of this one.
fn save_shards(out: &Path, change: impl Fn(&mut Header)) -> Scenario {
    let policies = with_coin();
    let infos = Vec::from_iter(policies.iter().map(policy_info));
    let scenario = Scenario::parse(SCENARIO, "scenario", Path::new(""), &[], &infos).unwrap();
    let mut header = Header::new(&["compare".to_owned()], Path::new("s.toml"), &scenario).unwrap();
    change(&mut header);
    let long = LongStudy { study: &study(&scenario), header: &header, out, notify: &drop };
    for index in [1, 2] {
        let job = long.shard(Shard { index, count: 2 }).unwrap();
        assert_eq!(job.run(Runner::new(&policies, &())).unwrap().runs, 1);
    }
    scenario
}

fn merge(out: &Path, policies: &[Policy], notify: Notify<'_>) -> Comparison {
    let shards = Shards::find(vec![out.to_owned()], notify).unwrap();
    let infos = Vec::from_iter(policies.iter().map(policy_info));
    let scenario = shards.scenario(&[], &infos).unwrap();
    match shards.merge(&study(&scenario), &scenario, Runner::new(policies, &()), Some(out)) {
        Ok(super::Merged::Done(result)) => result,
        other => panic!("{other:?}"),
    }
}

fn makespan(comparison: &Comparison, policy: usize) -> f64 {
    let ranking = &comparison.ranking;
    ranking.mean(policy, ranking.index_of(Metric::MAKESPAN).unwrap()).unwrap()
}

#[test]
fn the_merge_does_the_replications_that_no_shard_foresaw() {
    let (out, notices) = (tempfile::tempdir().unwrap(), Mutex::new(Vec::new()));
    let scenario = save_shards(out.path(), |_| {});
    let merged = merge(out.path(), &with_coin(), &|notice| notices.lock().unwrap().push(notice));
    let local = study(&scenario).run(Runner::new(&with_coin(), &())).unwrap();
    assert_eq!(serde_json::json!(merged), serde_json::json!(local));
    assert!(format!("{notices:?}").contains("simulated 11 more runs"), "{notices:?}");
    assert!(0.5 < makespan(&merged, 1) && makespan(&merged, 1) < 1.0);
}

#[test]
fn a_build_without_the_policy_merges_the_one_replication_that_there_is() {
    let out = tempfile::tempdir().unwrap();
    save_shards(out.path(), |header| header.program = "0.1.0+other".to_owned());
    let merged = merge(out.path(), &makespan_policies::built_in(), &drop);
    assert_eq!(merged.ranking.seeds.len(), 1);
    assert!([0.5, 1.0].contains(&makespan(&merged, 1)));
    let [caveat] = &merged.caveats[..] else { panic!("{:?}", merged.caveats) };
    assert_eq!(caveat.kind, CaveatKind::OtherBuild);
    assert!(caveat.message.contains("0.1.0+other"), "{caveat}");
    assert!(caveat.message.contains("only one replication"), "{caveat}");
}
