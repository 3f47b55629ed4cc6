//! Platforms, and a loop that runs transfers on them.

use makespan_model::{
    Capacity, Endpoint, HostGroup, Link, Naming, NetworkSpec, Platform, Resources, Sharing,
    Topology, host_id,
};
use makespan_network::Network;

pub(crate) fn host(index: usize) -> Endpoint {
    Endpoint::Host(host_id(index))
}

pub(crate) fn link(bandwidth: f64, latency: f64) -> Link {
    Link { bandwidth, latency }
}

pub(crate) fn group(name: &str, count: usize, link: Option<Link>) -> HostGroup {
    let naming = Naming::new(name, Some(count));
    let capacity = Capacity {
        resources: Resources::NONE.with_cores(1).with_memory(f64::INFINITY),
        speed: 1.0,
        sharing: Sharing::Space,
    };
    HostGroup { link, ..HostGroup::new(naming, capacity) }
}

/// Hosts called `h-0`, `h-1` and so on.
pub(crate) fn platform(
    hosts: usize,
    topology: Topology,
    link: Link,
    uplink: Option<f64>,
) -> Platform {
    Platform {
        hosts: vec![group("h", hosts, None)],
        network: Some(NetworkSpec::new(topology, link, uplink)),
        ..Platform::default()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub(crate) src: Endpoint,
    pub(crate) dst: Endpoint,
    pub(crate) bytes: f64,
    pub(crate) start: f64,
    /// When it is cancelled, unless it is done by then.
    pub(crate) deadline: f64,
}

pub(crate) fn transfer(src: Endpoint, dst: Endpoint, bytes: f64, start: f64) -> Transfer {
    Transfer { src, dst, bytes, start, deadline: f64::INFINITY }
}

/// When each transfer finishes or is cancelled.
pub(crate) fn run(network: &mut Network, transfers: &[Transfer]) -> Vec<f64> {
    let numbered = || transfers.iter().enumerate();
    let starts = numbered().map(|(index, transfer)| (transfer.start, index));
    let deadlines = numbered().map(|(index, transfer)| (transfer.deadline, index));
    let mut calls: Vec<_> = starts.chain(deadlines).collect();
    calls.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut ids = vec![None; transfers.len()];
    let mut ends = vec![None; transfers.len()];
    let (mut present, mut done) = (0.0, Vec::new());
    for (now, index) in calls {
        // Calls at one time follow each other directly, so that they are solved for together.
        while now > present
            && let Some(time) = network.next_event().filter(|&time| time < now)
        {
            assert!(time >= present, "time went back from {present} to {time}");
            present = time;
            network.advance(time, &mut done);
            for token in done.drain(..) {
                assert_eq!(ends[token as usize].replace(time), None, "ended twice");
            }
        }
        present = now;
        let Transfer { src, dst, bytes, .. } = transfers[index];
        match (ids[index], ends[index]) {
            (None, _) => ids[index] = network.start(now, src, dst, bytes, index as u32),
            (Some(id), None) => {
                network.cancel(now, id);
                ends[index] = Some(now);
            }
            (Some(_), Some(_)) => {}
        }
    }
    assert_eq!(network.next_event(), None);
    ends.into_iter().map(|end| end.expect("a route")).collect()
}

#[track_caller]
pub(crate) fn assert_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (index, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        let error = (actual - expected).abs() / expected;
        assert!(
            actual == expected || error <= tolerance,
            "{what}, item {index}: {actual} is not {expected}"
        );
    }
}
