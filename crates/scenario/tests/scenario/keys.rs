//! Each key reaches the setup.

use makespan_model::*;
use makespan_model::{Resources, host_id, node_id};
use makespan_scenario::Limits;
use makespan_stats::{Family, Law};

use crate::samples::{self, CLOUD, LISTED};
use crate::support::{Folder, SMALL, list, parse, small, workload};

fn naming(name: &str, count: Option<usize>) -> Naming {
    Naming::new(name, count)
}

fn law(family: Family) -> Law {
    Law::new(family, None, None).unwrap()
}

fn link(bandwidth: f64, latency: f64) -> Link {
    Link { bandwidth, latency }
}

const DEFAULT: Capacity = Capacity {
    resources: Resources::NONE.with_cores(1).with_memory(f64::INFINITY),
    speed: 1e9,
    sharing: Sharing::Space,
};

#[test]
fn defaults() {
    let expected = Setup {
        seed: 1,
        platform: Platform {
            hosts: vec![HostGroup::new(naming("xeon", Some(3)), DEFAULT)],
            ..Platform::default()
        }
        .into(),
        scheduler: SchedulerSpec::named("fcfs"),
        users: vec![User {
            name: "alice".to_owned(),
            start: 0.0,
            workload: Workload::Matmul(Matmul {
                size: 12,
                block: 4,
                element: 8.0,
                broadcast: false,
            }),
        }],
    };
    let scenario = small(&[]);
    assert_eq!(scenario.setup(), &expected);
    assert_eq!(
        scenario.limits(),
        Limits { tasks: 10_000_000_000, profiles: 200_000, study_tasks: 100_000_000_000 }
    );
}

#[test]
fn hosts_vms_and_failures() {
    let xeon = HostGroup {
        features: Vec::new(),
        weight: 1,
        naming: naming("xeon", Some(2)),
        capacity: Capacity {
            resources: Resources::NONE.with_cores(8).with_memory(17_179_869_184.0),
            speed: 4e8,
            sharing: Sharing::Time,
        },
        datacenter: 0,
        link: Some(link(1.25e9, 0.002)),
        power: Some(PowerCurve { watts: vec![100.0, 250.0], off_when_done: true }),
        carbon: Some(makespan_model::Carbon::constant(380.0)),
        price: Some(Price { core_hour: 0.05, byte: 1e-9, task: 0.002 }),
        reliability: Some(Reliability {
            time_to_failure: law(Family::Weibull { shape: 0.5, scale: 7200.0 }),
            time_to_repair: Law::constant(300.0),
        }),
    };
    let unnamed = HostGroup {
        datacenter: 1,
        power: Some(PowerCurve { watts: vec![10.0, 30.0, 40.0], off_when_done: false }),
        carbon: Some(makespan_model::Carbon::constant(20.0)),
        ..HostGroup::new(naming("host", None), DEFAULT)
    };
    let expected = Platform {
        partitions: Vec::new(),
        reservations: Vec::new(),
        accounting: Default::default(),
        cloud: None,
        hosts: vec![xeon, unnamed],
        vms: vec![VmGroup {
            naming: naming("small", Some(3)),
            capacity: Capacity {
                resources: Resources::NONE.with_cores(2).with_memory(5.12e8),
                speed: 2.5e8,
                sharing: Sharing::Time,
            },
        }],
        network: Some(NetworkSpec {
            topology: Topology::Star,
            link: link(1.25e8, 0.0005),
            uplink: Some(2e9),
            chance: None,
            wormhole: None,
        }),
        failures: Failures {
            retries: 5,
            outages: vec![
                Outage { hosts: 0..2, at: 3600.0, duration: 60.0 },
                Outage { hosts: 2..3, at: 0.0, duration: f64::INFINITY },
            ],
        },
    };
    assert_eq!(*parse(CLOUD, &[]).unwrap().setup().platform, expected);
}

#[test]
fn scheduler_seed_and_limits() {
    let scenario = parse(CLOUD, &[]).unwrap();
    let params = [
        ("depth", Param::Number(4.0)),
        ("greedy", Param::Flag(true)),
        ("mode", Param::Text("deep".to_owned())),
    ];
    let expected = SchedulerSpec {
        order: Order::ShortestFirst,
        placement: Placement::WorstFit,
        params: params.map(|(key, value)| (key.to_owned(), value)).into(),
        ..SchedulerSpec::named("easy")
    };
    assert_eq!(scenario.setup().scheduler, expected);
    assert_eq!(scenario.setup().seed, 7);
    assert_eq!(
        scenario.limits(),
        Limits { tasks: 1_000_000, profiles: 50, study_tasks: 1_000_000_000 }
    );
    assert_eq!(parse(LISTED, &[]).unwrap().setup().scheduler.ties, Ties::Fifo);
}

#[test]
fn groups_of_random_users() {
    let expected = RandomTasks {
        split: 1,
        timing: makespan_model::Timing::Flop,
        count: 1000,
        work: Law::new(Family::Normal { mean: 2e9, sd: 5e8 }, Some(1e9), Some(4e9)).unwrap(),
        input: law(Family::Lognormal { mu: 3.0, sigma: 0.5 }),
        output: Law::constant(1000.0),
        interarrival: law(Family::Exponential { mean: 2.0 }),
        deadline: Some(Law::constant(60.0)),
        request: Resources::NONE.with_cores(2).with_memory(1e6),
        estimate_scale: Some(1.5),
        sites: [
            Link { bandwidth: 1.25e8, latency: 5e-4 },
            Link { bandwidth: 1.25e9, latency: 2e-3 },
        ]
        .map(|link| Site { speed: 2.5e8, inward: link, outward: link })
        .into(),
        overrun: Overrun::Resubmit,
    };
    let scenario = parse(CLOUD, &[]).unwrap();
    let users = &scenario.setup().users;
    assert_eq!(scenario.setup().user_names(), ["alice-0", "alice-1", "bob"]);
    assert_eq!((users[1].start, &users[1].workload), (60.0, &Workload::Random(expected.into())));
    assert_eq!(
        users[2].workload,
        Workload::Matmul(Matmul { size: 1200, block: 240, element: 4.0, broadcast: true })
    );
}

#[test]
fn every_way_to_give_a_law_has_its_mean() {
    let laws = [
        "'uniform', min = 2, max = 10",
        "'uniform', max = 12",
        "'lognormal', mean = 6, sd = 2",
        "'gamma', mean = 6, sd = 2",
        "'gamma', mean = 6, shape = 4",
        "'gamma', shape = 2, scale = 3",
        "'weibull', shape = 0.5, scale = 3",
        "'weibull', shape = 2, mean = 6",
        "'pareto', shape = 3, scale = 4",
        "'pareto', shape = 3, mean = 6",
    ];
    for text in laws {
        let scenario =
            small(&[&workload(&format!("kind = 'random', count = 1, work = {{ law = {text} }}"))]);
        let Workload::Random(tasks) = &scenario.setup().users[0].workload else {
            panic!("not random")
        };
        assert!((tasks.work.mean() - 6.0).abs() < 1e-6, "{text}: {}", tasks.work.mean());
    }
}

#[test]
fn inline_tasks() {
    let scenario = parse(LISTED, &[]).unwrap();
    let list = list(&scenario, 0);
    let first = Task {
        submit: 3.0,
        request: Resources::NONE.with_cores(2).with_memory(1e9),
        input: 10.0,
        output: 20.0,
        estimate: 60.0,
        on: Some(node_id(1)),
        ..Task::new(5e6)
    };
    let timed =
        Task { nature: Nature { timing: Timing::PerHost, ..Nature::PLAIN }, ..Task::new(3e9) };
    assert_eq!(list.tasks, [first, timed, Task::new(0.0)]);
    assert_eq!(Vec::from_iter(list.ids.iter()), ["first", "1", "9"]);
    assert_eq!(list.times, [0.0, 0.0, 2.0, 4.0, 0.0, 0.0]);
    let edges = list.edges.iter().map(|edge| (edge.parent, edge.child, edge.bytes));
    assert_eq!(Vec::from_iter(edges), [(0, 1, 1000.0), (1, 2, 0.0), (0, 2, 0.0)]);
}

#[test]
fn estimates_are_scaled_or_taken_from_the_slowest_host() {
    let overrides = [
        "users.steps.workload.estimate_scale=2",
        "users.steps.workload.overrun=kill",
        "users.steps.workload.tasks.9.work=3 Gflop",
        "hosts.a.speed=0.5 Gflop/s",
    ];
    let scenario = parse(LISTED, &overrides).unwrap();
    let tasks = list(&scenario, 0).tasks.iter().map(|task| (task.estimate, task.nature.overrun));
    let [second, third] = [4.0, 6.0].map(|seconds| 2.0 * (1e-3 + seconds + 1e-3));
    assert_eq!(Vec::from_iter(tasks), [120.0, second, third].map(|time| (time, Overrun::Kill)));
}

#[test]
fn flows_on_a_custom_network() {
    let scenario = parse(LISTED, &[]).unwrap();
    let [a, b] = [0, 1].map(|host| Endpoint::Host(host_id(host)));
    let flows = list(&scenario, 1);
    let Task { request, input, submit, .. } = flows.tasks[0];
    assert_eq!((request.cores(), input, submit), (0, 2e6, 1.0));
    assert_eq!((&flows.ends[..], flows.ids.get(0)), (&[(a, b)][..], Some("up")));
    let network = scenario.setup().platform.network.clone().unwrap();
    let Topology::Custom { links, routes } = network.topology else { panic!("not custom") };
    let links = links.iter().map(|link| (link.name.as_str(), link.link, link.sharing));
    let expected = [
        ("lan", link(1e9, 0.001), LinkSharing::Shared),
        ("wan", link(1e6, 0.0), LinkSharing::Fatpipe),
    ];
    assert_eq!(Vec::from_iter(links), expected);
    assert_eq!(routes[3], Route { src: b, dst: Endpoint::Broker, links: vec![1, 0] });
}

#[test]
fn regular_topologies_fit_their_hosts() {
    let topology = |keys: &str| {
        let scenario =
            small(&["hosts.xeon.count=17", &format!("network={{ bandwidth = 1e6, {keys} }}")]);
        scenario.setup().platform.network.clone().unwrap().topology
    };
    let fat_tree = |ports, fabric_bandwidth| Topology::FatTree { ports, fabric_bandwidth };
    assert_eq!(topology("topology = 'full'"), Topology::Full);
    assert_eq!(topology("topology = 'fat-tree'"), fat_tree(6, 1e6));
    assert_eq!(
        topology("topology = 'Fat_Tree', ports = 8, fabric_bandwidth = 4e6"),
        fat_tree(8, 4e6)
    );
    assert_eq!(topology("topology = 'torus'"), Topology::Torus { shape: vec![5, 4] });
    assert_eq!(
        topology("topology = 'torus', shape = [2, 3, 3]"),
        Topology::Torus { shape: vec![2, 3, 3] }
    );
}

#[test]
fn a_count_of_zero_omits_a_group() {
    let scenario = parse(CLOUD, &["users.bob.count=0", "vms.small.count=0"]).unwrap();
    assert_eq!(scenario.setup().user_names(), ["alice-0", "alice-1"]);
    assert_eq!(scenario.setup().platform.vm_count(), 0);
}

#[test]
fn files_saved_on_windows_read_the_same() {
    let text = format!("\u{feff}{}", CLOUD.replace('\n', "\r\n"));
    let expected = parse(CLOUD, &[]).unwrap();
    assert_eq!(parse(&text, &[]).unwrap().setup(), expected.setup());
    let folder = Folder::new(&text, &[]);
    assert_eq!(folder.load(&[]).unwrap().setup(), expected.setup());
    folder.write("s.toml", Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert_eq!(folder.load(&[]).unwrap().setup(), expected.setup());
}

#[test]
fn the_resolved_scenario_runs_the_same_from_another_folder() {
    for text in samples::ALL.into_iter().chain([SMALL]) {
        let folder = samples::folder(text);
        let scenario = folder
            .load(&[
                "seed=99",
                if text == samples::LOADED { "vms.*.boot=2 ms" } else { "users.*.start=2 ms" },
            ])
            .unwrap();
        let resolved = scenario.resolved_toml();
        let again = Folder::new(&resolved, &[]).load(&[]).unwrap();
        assert_eq!(again.setup(), scenario.setup(), "{resolved}");
        assert_eq!(again.game().ok(), scenario.game().ok(), "{resolved}");
        assert_eq!(again.resolved_toml(), resolved);
        assert!(again.warnings().is_empty(), "{resolved}");
    }
}
