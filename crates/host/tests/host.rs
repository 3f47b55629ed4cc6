//! Hosts and VMs on cases worked by hand, and energy against a plain integral.

use std::sync::Arc;

use makespan_host::{Energy, Layout, Machines};
use makespan_kernel::Stream;
use makespan_model::{
    Capacity, HostGroup, Naming, Outage, Part, Placement, Platform, PowerCurve, Resources, Sharing,
    VmGroup, host_id, node_id, user_id,
};

fn capacity(cores: u32, memory: f64) -> Capacity {
    Capacity {
        resources: Resources::NONE.with_cores(cores).with_memory(memory),
        speed: 1.0,
        sharing: Sharing::Space,
    }
}

fn platform(hosts: &[Capacity], vms: &[Capacity]) -> Platform {
    let naming = || Naming::new("", None);
    Platform {
        hosts: hosts.iter().map(|&capacity| HostGroup::new(naming(), capacity)).collect(),
        vms: vms.iter().map(|&capacity| VmGroup { naming: naming(), capacity }).collect(),
        ..Platform::default()
    }
}

#[test]
fn vms_go_where_the_rule_says_and_leave_the_rest_to_their_hosts() {
    let hosts = [capacity(3, 8.0), capacity(2, 8.0), capacity(4, 8.0), capacity(9, 1.0)];
    let platform = Arc::new(platform(&hosts, &[capacity(2, 2.0), capacity(5, 2.0)]));
    for (rule, host) in
        [(Placement::FirstFit, 0), (Placement::BestFit, 1), (Placement::WorstFit, 2)]
    {
        let machines = Machines::new(&platform, rule);
        assert_eq!(machines.vm_hosts(), [Some(host_id(host)), None]);
        assert_eq!(machines.hosts()[host].vms(), [node_id(4)]);
        let left = machines.node(node_id(host)).free();
        assert_eq!((left.cores(), left.memory().round()), (hosts[host].cores() - 2, 6.0));
    }
}

#[test]
fn sizes_that_add_up_on_paper_fit() {
    let mut machines =
        Machines::new(&Arc::new(platform(&[capacity(4, 0.3)], &[])), Placement::FirstFit);
    let (node, request) = (node_id(0), Resources::NONE.with_cores(1).with_memory(0.1));
    for _ in 0..3 {
        assert!(request.fits(machines.node(node).free()));
        machines.take(node, request);
    }
    assert!(!request.fits(machines.node(node).free()));
    (0..3).for_each(|_| machines.release(node, request));
    assert_eq!(machines.node(node).free(), machines.node(node).capacity());
}

#[test]
fn a_host_and_its_vms_are_down_while_any_outage_covers_it() {
    let mut platform = platform(&[capacity(2, 8.0)], &[capacity(1, 1.0)]);
    let outages = [(1.0, 4.0), (2.0, 6.0), (9.0, f64::INFINITY)];
    platform.failures.outages =
        outages.map(|(at, duration)| Outage { hosts: 0..1, at, duration }).into();
    let mut machines = Machines::new(&Arc::new(platform), Placement::FirstFit);
    machines.start_failures(1).unwrap();
    let mut seen = Vec::new();
    while let Some(time) = machines.next_event() {
        let mut changes = Vec::new();
        machines.advance(&mut changes).unwrap();
        let vm_cores = machines.node(node_id(1)).free().cores();
        seen.extend(changes.iter().map(|&(_, up)| (time, up, vm_cores, machines.awaits_repair())));
    }
    assert_eq!(seen, [(1.0, false, 0, true), (8.0, true, 1, false), (9.0, false, 0, false)]);
}

#[test]
fn energy_on_a_bent_curve_equals_a_plain_integral() {
    const WATTS: [f64; 5] = [10.0, 50.0, 60.0, 65.0, 90.0];
    let mut platform = platform(&[capacity(4, 8.0)], &[]);
    platform.hosts[0].power = Some(PowerCurve { watts: WATTS.into(), off_when_done: false });
    let layout = Layout::new(&Arc::new(platform), &[]);
    let mut energy = Energy::new(&layout).unwrap();
    assert!(energy.follows_load());

    // Each core computes in some of the seconds. It is told of each second two seconds ahead.
    let (mut stream, part) = (Stream::new(1, "loads"), Part { node: node_id(0), cores: 1 });
    let loads: Vec<usize> = (0..200).map(|_| stream.below(5) as usize).collect();
    for (second, &load) in loads.iter().enumerate() {
        let start = second as f64;
        for _ in 0..load {
            energy.computing(&layout, start + 1.0, part, false);
            energy.computing(&layout, start, part, true);
        }
        energy.finished(&layout, (start - 2.0).max(0.0), host_id(0), user_id(0), 0.0);
    }
    let expected: f64 = loads.iter().map(|&load| WATTS[load]).sum();
    assert_eq!(energy.by_host(&layout, (0.0, 200.0)), [expected]);
}
