//! The lives of VMs, rent and autoscaling: cases worked out by hand, and what always holds.

use std::collections::HashMap;

use makespan_kernel::Stream;
use makespan_model::CloudEvent;
use makespan_policies::built_in;

use crate::consolidation::{metric, watch};
use crate::support::{assert_close, run, setup, setup_with, with_tasks};

#[test]
fn vms_wait_for_room_or_are_refused() {
    let text = "hosts = [{ power = { idle = 100, full = 200, off_when_empty = true, sleep = 10, wake_time = 5 } }]
        vms = [{ requests = 'vms.csv', max_wait = 50, boot = 2, load.percent = [50], price = { hour = 3600, billed_per = 30 } }]";
    let requests = "id,start,lifetime [min]\n1,10,1\n2,15,1\n3,40,0.25\n4,200,0.5\n";
    let (summary, log) = watch(&setup_with(text, &[], &[("vms.csv", requests)]));
    // The second gives up at 65 s. The third follows the first, on a host that is still awake.
    assert_eq!(log.times("place"), [10.0, 70.0, 200.0]);
    assert_eq!(log.times("ready"), [17.0, 72.0, 207.0]);
    assert_eq!((log.times("refuse"), log.times("sleep")), (vec![65.0], vec![0.0, 85.0]));
    let (asleep, idle, loaded) = (10.0 + 115.0, 7.0 + 2.0 + 7.0, 53.0 + 13.0 + 23.0);
    let found = ["energy", "cost", "refused_vms", "mean_vm_wait", "shutdowns"];
    let energy = 10.0 * asleep + 100.0 * idle + 150.0 * loaded;
    assert_eq!(found.map(|key| metric(&summary, key)), [energy, 120.0, 1.0, 10.0, 1.0]);
}

#[test]
fn a_migration_waits_for_its_target_to_wake() {
    let text = "hosts = [{ name = 'h', count = 2, power = { idle = 100, full = 200, wake_time = 20 } }]
        vms = [{ count = 2, host = 'h-0', memory = '1 GB', load = { percent = [50, 50], step = 100 } }]
        consolidation.bandwidth = '100 MB/s'";
    let (summary, log) = watch(&setup(text));
    assert_eq!(
        ["wake", "migrate", "land"].map(|kind| log.times(kind)),
        [[100.0], [120.0], [130.0]]
    );
    assert_eq!(summary.host_energy, [130.0 * 200.0 + 70.0 * 150.0, 30.0 * 100.0 + 70.0 * 150.0]);
    assert_close(metric(&summary, "pdm"), 0.1 * 10.0 / 400.0, 1e-12, "pdm");
}

#[test]
fn packing_saves_energy_where_empty_hosts_sleep() {
    let text = "hosts = [{ count = 10, cores = 4, power = { idle = 100, full = 200, off_when_empty = true } }]
        vms = [{ count = 8 }]
        users = [{ start = 7, workload = { kind = 'random', count = 8, work = '3600 Gflop' } }]";
    for (rule, watts) in [("first-fit", 2.0 * 200.0), ("worst-fit", 8.0 * 125.0)] {
        let (summary, _) = watch(&setup_with(text, &[&format!("scheduler.placement={rule}")], &[]));
        assert_close(metric(&summary, "energy"), watts * 3600.0, 1e-12, rule);
    }
}

#[test]
fn a_vm_is_paid_for_while_it_is_idle_and_its_lifetime_ends_its_task() {
    let vms = "hosts = [{ cores = 2 }]
        vms = [{ start = 0, lifetime = 30, price.hour = 3600 }, { start = 40, boot = 5, price = { hour = 7200, billed_per = 100 } }]";
    let outcome = run(&with_tasks(vms, "{ submit = 10, duration = 25 }"));
    assert_eq!(outcome.finishes(), [45.0 + 25.0]);
    assert_eq!((outcome.summary.all.retries, outcome.summary.all.cost), (1, Some(30.0 + 200.0)));
}

#[test]
fn vms_come_with_the_first_task_unless_they_say_when() {
    let task = "{ submit = 1700000000, duration = 100 }";
    for (life, cost, finish) in [
        ("", 100.0, 100.0),
        ("boot = 30,", 130.0, 130.0),
        ("boot = 30, start = 1699999980,", 130.0, 110.0),
        ("scale = { max = 1, target = 0.5 },", 100.0, 100.0),
    ] {
        let outcome = run(&with_tasks(
            &format!("hosts = [{{}}]\nvms = [{{ {life} price.hour = 3600 }}]"),
            task,
        ));
        assert_eq!(
            (outcome.summary.all.cost, outcome.finishes()),
            (Some(cost), vec![1.7e9 + finish]),
            "{life}"
        );
    }
}

#[test]
fn each_user_pays_for_the_vm_and_the_host_that_they_use() {
    for sharing in ["", "overcommit = 1,"] {
        let user = |vm| {
            format!(
                "{{ workload = {{ kind = 'tasks', tasks = [{{ duration = 100, on = '{vm}' }}] }} }}"
            )
        };
        let summary = run(&format!(
            "hosts = [{{ {sharing} power = {{ idle = 1, full = 1 }} }}, {{ power = {{ idle = 9, full = 9 }} }}]
            vms = [{{ name = 'nano', price.hour = 36 }}, {{ name = 'big', price.hour = 3600 }}]
            users = [{}, {}]",
            user("nano"),
            user("big")
        ))
        .summary;
        let paid = Vec::from_iter(
            summary.users.iter().map(|user| [user.cost, user.energy].map(Option::unwrap)),
        );
        for (found, expected) in paid.concat().into_iter().zip([1.0, 100.0, 100.0, 900.0]) {
            assert_close(found, expected, 1e-12, sharing);
        }
    }
}

const SCALED: &str = "hosts = [{ cores = 8 }]
    vms = [{ boot = 4, price.hour = 3600, scale = { max = 6, target = 0.5, every = 10, cooldown = 25 } }]";

#[test]
fn a_group_follows_its_use() {
    let tasks = "{ duration = 36 }, { duration = 26 }, { submit = 100, duration = 1 }";
    let (summary, log) = watch(&setup(&with_tasks(SCALED, tasks)));
    // The busy VMs average 0.6, 1.6, 2, 2 and then 0, so the looks ask for 2, 4, 4, 4 and then 1.
    // The look at 40 s holds until 65 s.
    assert_eq!(log.times("place"), [0.0, 10.0, 20.0, 20.0]);
    assert_eq!(log.times("release"), [70.0; 3]);
    assert_eq!(metric(&summary, "cost"), 101.0 + 60.0 + 50.0 + 50.0);
    assert_eq!(metric(&summary, "mean_response"), (40.0 + 40.0 + 1.0) / 3.0);
}

#[test]
fn a_use_near_the_target_changes_nothing() {
    for (busy, vms) in [(5.5, 1), (5.6, 2)] {
        let tasks = format!("{{ duration = {busy} }}, {{ submit = 11, duration = 1 }}");
        assert_eq!(watch(&setup(&with_tasks(SCALED, &tasks))).1.times("place").len(), vms);
    }
}

#[test]
fn scaling_loses_no_task_under_any_policy() {
    let work = "count = 60, duration = { law = 'exponential', mean = 9 }, estimate_scale = 1";
    let burst = |start| {
        format!("{{ start = {start}, workload = {{ kind = 'random', {work}, interarrival = 3 }} }}")
    };
    let text = format!("{SCALED}\nusers = [{}, {}]", burst(0), burst(600));
    let mut checked = 0;
    for sharing in ["vms.0.sharing=space", "vms.0.sharing=time"] {
        let setup = setup_with(&text, &[sharing], &[]);
        for policy in built_in().iter().filter(|it| makespan_engine::scheduler(&setup, it).is_ok())
        {
            let (name, mut log) = (policy.name(), crate::consolidation::Log::default());
            let summary = match makespan_engine::run(&setup, policy, Some(&mut log)) {
                Err(makespan_engine::Error::Refused { .. }) if name == "plan" => continue,
                other => other.unwrap(),
            };
            assert_eq!((summary.all.done, summary.all.retries), (120, 0), "{name} with {sharing}");
            assert!(!log.times("release").is_empty(), "{name} with {sharing}");
            assert_eq!(
                makespan_engine::run(&setup, policy, None).unwrap().all,
                summary.all,
                "{name}"
            );
            checked += 1;
        }
    }
    assert!(checked > 20, "only {checked} runs");
}

/// Hosts whose power is a straight line, and VMs that come and go during long migrations.
fn random_cloud(seed: u64) -> String {
    let stream = &mut Stream::new(seed, "cloud");
    let mut pick = |words: &[&'static str]| words[stream.below(words.len() as u64) as usize];
    let power =
        format!("idle = 100, full = 300, sleep = 7, wake_time = {}", pick(&["0", "40", "150"]));
    let vms = "count = 9, start = { law = 'uniform', max = 1500 }, lifetime = { law = 'exponential', mean = 2000 }, \
               load = { random = { law = 'uniform', max = 100 }, samples = 40, step = 100 }";
    format!(
        "seed = {seed}\nhosts = [{{ count = {}, cores = 2, memory = '8 GB', power = {{ {power} }} }}]
        vms = [{{ {vms}, memory = '1 GB', boot = 30 }}, {{ {vms}, memory = '3 GB', speed = 5e8, max_wait = 300 }}]
        consolidation = {{ detector = '{}', selector = '{}', bandwidth = '{} MB/s', every = {} }}",
        pick(&["3", "8"]),
        pick(&["thr", "iqr", "mad", "lr", "lrr", "ols"]),
        pick(&["mmt", "mu", "mc", "rs"]),
        pick(&["10", "100"]),
        pick(&["100", "70"]),
    )
}

#[test]
fn no_vm_is_lost_or_doubled_and_energy_adds_up() {
    let (mut migrations, mut cut_short) = (0, 0);
    for seed in 0..100 {
        let setup = setup(&random_cloud(seed));
        let ((summary, log), hosts) = (watch(&setup), setup.platform.host_count());
        let (mut places, mut asleep, mut slept) = (HashMap::new(), HashMap::new(), 0.0);
        for &(time, event) in &log.0 {
            match event {
                CloudEvent::Place(vm, host) => assert!(places.insert(vm, vec![host]).is_none()),
                CloudEvent::Migrate(vm, host) => {
                    assert!(matches!(places[&vm][..], [source] if source != host), "{seed}");
                    places.get_mut(&vm).unwrap().push(host);
                    migrations += 1;
                }
                CloudEvent::Land(vm, host) => {
                    assert_eq!(places.insert(vm, vec![host]).unwrap()[1], host)
                }
                CloudEvent::Release(vm) => cut_short += places.remove(&vm).unwrap().len() - 1,
                CloudEvent::Sleep(host) => assert!(asleep.insert(host, time).is_none()),
                CloudEvent::Wake(host) => slept += time - asleep.remove(&host).unwrap(),
                _ => {}
            }
            let mut gigabytes = vec![0; hosts];
            for (vm, host) in
                places.iter().flat_map(|(vm, on)| on.iter().map(move |host| (vm, host)))
            {
                assert!(!asleep.contains_key(host), "{seed}");
                gigabytes[host.index()] += if vm.index() - hosts < 9 { 1 } else { 3 };
            }
            assert!(gigabytes.iter().all(|&held| held <= 8), "{seed}");
        }
        let count = |kind| log.times(kind).len();
        assert_eq!(count("place"), places.len() + count("release"));
        assert_eq!(count("place") + metric(&summary, "refused_vms") as usize, 18);
        slept += asleep.values().map(|since| 4000.0 - since).sum::<f64>();
        let energy =
            7.0 * slept + 100.0 * (4000.0 * hosts as f64 - slept) + 100.0 * summary.all.busy;
        assert_close(metric(&summary, "energy"), energy, 1e-9, "energy");
    }
    assert!(migrations > 1000 && cut_short > 10, "{migrations} and {cut_short}");
}
