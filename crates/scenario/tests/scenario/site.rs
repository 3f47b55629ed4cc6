//! The keys of host lists, partitions, qualities of service, accounts and reservations.

use makespan_model::{Directory, Platform, PreemptMode, TresWeights, UsageLimit};
use makespan_scenario::{PolicyInfo, Scenario};

use crate::samples::SITE;
use crate::support::{Folder, assert_says, owned, parse, policies};

fn platform(overrides: &[&str]) -> Platform {
    Platform::clone(&parse(SITE, overrides).unwrap().setup().platform)
}

/// The names of the hosts in a partition, separated by spaces.
pub(crate) fn hosts_of(platform: &Platform, partition: &str) -> String {
    let namings = platform.hosts.iter().map(|group| &group.naming);
    let names = Vec::from_iter(namings.flat_map(|it| (0..it.members()).map(|k| it.member(k))));
    let partition = platform.partitions.iter().find(|it| it.name == partition).unwrap();
    Vec::from_iter(partition.hosts.iter().flat_map(|range| names[range.clone()].to_vec())).join(" ")
}

#[test]
fn a_partition_follows_the_groups_that_it_names() {
    assert_eq!(hosts_of(&platform(&[]), "all"), "n01 n02 n03 n04 n10 g1 g2 g-2");
    assert_eq!(hosts_of(&platform(&[]), "gpu"), "n02 n03 n10 g1 g2 g-2");
    let grown = platform(&["hosts.c.count=6", "hosts.g.count=4"]);
    assert_eq!(hosts_of(&grown, "all"), "n01 n02 n03 n04 n10 c-5 g1 g2 g-2 g-3");
    assert_eq!(hosts_of(&grown, "gpu"), "n02 n03 n10 g1 g2 g-2 g-3");
    assert_eq!(Directory::new(&grown).find_all("g-3"), Some(9..10));
    assert_eq!(hosts_of(&platform(&["hosts.c.count=2", "hosts.g.count=0"]), "gpu"), "n02");
}

#[test]
fn hosts_have_gpus_features_and_weights() {
    let hosts = platform(&[]).hosts;
    let figures =
        |k: usize| (hosts[k].capacity.cores(), hosts[k].capacity.resources.gpus(), hosts[k].weight);
    assert_eq!([figures(0), figures(1)], [(8, 0, 1), (4, 4, 10)]);
    assert_eq!(hosts[1].features, ["a100"]);
}

#[test]
fn partitions_qualities_and_accounts_have_their_values() {
    let Platform { partitions, accounting, .. } = platform(&[]);
    let figures = |k: usize| {
        let it = &partitions[k];
        (it.max_time, it.priority_tier, it.priority_job_factor, it.preempt_mode, it.qos.as_deref())
    };
    assert_eq!(figures(0), (None, 1, 1.0, PreemptMode::Off, None));
    assert_eq!(figures(1), (Some(172_800.0), 2, 5.0, PreemptMode::Requeue, Some("low")));
    let billing = TresWeights { cores: 1.0, gpus: 8.0, nodes: 2.0, memory: 0.25 / 1_073_741_824.0 };
    assert_eq!([partitions[0].billing, partitions[1].billing], [None, Some(billing)]);

    let [high, low] = &accounting.qos[..] else { panic!("{accounting:?}") };
    assert_eq!((high.priority, high.usage_factor, &*high.preempt[0]), (100.0, 2.0, "low"));
    let (jobs, cores, gpus, nodes) = (Some(1), Some(2), Some(3), Some(4));
    assert_eq!(high.group, UsageLimit { jobs, cores, gpus, nodes, memory: Some(5e9) });
    assert_eq!(low.preempt_mode, PreemptMode::Cancel);
    assert_eq!([low.per_user.jobs, low.per_account.cores, low.per_job.gpus], [6, 7, 8].map(Some));

    let [science, physics] = &accounting.accounts[..] else { panic!("{accounting:?}") };
    assert_eq!(
        [&science.parent, &physics.parent].map(Option::as_deref),
        ["root", "science"].map(Some)
    );
    let own = &science.association;
    assert_eq!((own.shares, own.priority, own.max_jobs), (Some(3.0), Some(4.0), Some(5)));
    assert_eq!((own.group.nodes, own.per_job.cores), (Some(2), Some(6)));
    let [ada, ben] = &physics.users[..] else { panic!("{physics:?}") };
    assert_eq!((ada.shares, ada.priority, ada.max_jobs), (None, Some(7.0), Some(8)));
    assert_eq!((ben.shares, ben.group.gpus, ben.per_job.nodes), (Some(1.0), Some(1), Some(1)));
}

#[test]
fn what_a_site_cannot_have_is_refused() {
    for (change, words) in [
        ("hosts.c.names=n[4-1]", "rising numbers"),
        ("hosts.c.names=n[1-2000000]", "limit of 1000000"),
        ("hosts.c.names=g[2-3]", "`g2` stands twice"),
        ("hosts.c.names=g-2", "taken by a member of a group"),
        ("hosts.c.names=broker", "reserved"),
        ("partitions.gpu.hosts=n[04-05]", "unknown host `n05`"),
        ("partitions.gpu.name=all", "partition `all` stands twice"),
        ("partitions.gpu.qos=lwo", "unknown quality of service `lwo`"),
        ("partitions.gpu.preempt_mode=suspend", "unknown mode"),
        ("qos.high.preempt=[\"mid\"]", "unknown quality of service `mid`"),
        ("qos.high.group.gpus=1.5", "whole number"),
        ("accounts.physics.parent=sciense", "did you mean `science`"),
        ("accounts.science.parent=physics", "must be listed before"),
        ("accounts.physics.parent=physics", "must be listed before"),
        ("accounts.physics.name=root", "has no `parent`"),
        ("accounts.physics.shares=many", "a number or `parent`"),
        ("accounts.physics.users.ben.name=ada", "user `ada` stands twice"),
        ("maintenance=[{ at = \"2031-03-04\", duration = 1 }]", "a date needs"),
        ("maintenance=[{ hosts = \"x\", at = 0, duration = 1 }]", "unknown host `x`"),
    ] {
        assert_says(&parse(SITE, &[change]).expect_err(change), &[words]);
    }
}

#[test]
fn slurm_is_the_default_for_a_dump_on_machines_such_as_slurm_has() {
    let text = "hosts = [{ cores = 2 }]\n\
        users = [{ workload = { kind = \"sacct\", file = \"jobs.txt\" } }]";
    let folder = Folder::new(text, &[("jobs.txt", crate::slurm::JOBS)]);
    let mut policies = policies();
    policies.push(PolicyInfo { name: "slurm".to_owned(), ..PolicyInfo::default() });
    let policy = |overrides: &[&str]| {
        let scenario = Scenario::load(&folder.path("s.toml"), &owned(overrides), &policies);
        scenario.unwrap().setup().scheduler.policy.clone()
    };
    assert_eq!(policy(&[]), "slurm");
    assert_eq!(policy(&["hosts.0.sharing=time"]), "fcfs");
    assert_eq!(policy(&["vms=[{}]"]), "fcfs");
    let beside = |other: &str| {
        let dump = "{ workload = { kind = 'sacct', file = 'jobs.txt' } }";
        policy(&[&format!("users=[{dump}, {{ workload = {{ {other} }} }}]")])
    };
    assert_eq!(beside("kind = 'random', count = 1, duration = 60"), "slurm");
    assert_eq!(beside("kind = 'matmul', size = 4, block = 2"), "fcfs");
    let rules = makespan_scenario::Rules::Release1;
    let old = Scenario::recorded(text, "s.toml", &folder.path(""), &[], &policies, rules).unwrap();
    assert_eq!(old.setup().scheduler.policy, "fcfs");
}
