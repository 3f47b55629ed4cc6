//! Cases whose answers follow from a formula.

use makespan_model::Endpoint::Broker;
use makespan_model::{Platform, Topology};
use makespan_network::Network;

use crate::fixtures::{Transfer, assert_close, host, link, platform, run, transfer};

fn star(hosts: usize, bandwidth: f64, latency: f64, uplink: Option<f64>) -> Network {
    Network::new(&platform(hosts, Topology::Star, link(bandwidth, latency), uplink))
}

#[test]
fn equal_flows_behind_an_uplink_finish_in_one_event() {
    let mut network = star(1000, 100.0, 0.0, Some(1000.0));
    for index in 0..1000 {
        network.start(0.0, Broker, host(index), 7.0, index as u32);
    }
    assert_eq!(network.next_event(), Some(7.0));
    let mut done = Vec::new();
    network.advance(7.0, &mut done);
    done.sort_unstable();
    assert!(done.into_iter().eq(0..1000));
    assert_eq!(network.next_event(), None);
}

#[test]
fn flows_of_rising_size_share_an_uplink_until_their_own_links_bind() {
    let (hosts, cable, uplink) = (20_000, 1.0, 50.0);
    let flow = |index| transfer(Broker, host(index), (index + 1) as f64, 0.0);
    let transfers: Vec<_> = (0..hosts).map(flow).collect();
    // From one finish to the next, each remaining flow moves one byte.
    let finishes = (1..=hosts).rev().scan(0.0, |time, remaining| {
        *time += 1.0 / f64::min(cable, uplink / remaining as f64);
        Some(*time)
    });
    let ends = run(&mut star(hosts, cable, 0.0, Some(uplink)), &transfers);
    assert_close(&ends, &finishes.collect::<Vec<_>>(), 1e-12, "finish");
}

#[test]
fn many_bottlenecks_behind_a_wide_uplink_speed_up_together() {
    let hosts = 5000;
    let flows = |index| [1.0, 2.0, 3.0].map(|bytes| transfer(Broker, host(index), bytes, 0.0));
    let transfers: Vec<_> = (0..hosts).flat_map(flows).collect();
    let ends = run(&mut star(hosts, 1.0, 0.0, Some(1e4)), &transfers);
    assert_close(&ends, &[3.0, 5.0, 6.0].repeat(hosts), 1e-12, "finish");
}

#[test]
fn the_two_directions_do_not_compete() {
    let transfers = [transfer(Broker, host(0), 20.0, 0.0), transfer(host(0), Broker, 20.0, 0.0)];
    assert_eq!(run(&mut star(1, 10.0, 0.5, Some(10.0)), &transfers), [2.5; 2]);
}

#[test]
fn a_full_network_has_no_contention() {
    let mut network = Network::new(&platform(2, Topology::Full, link(10.0, 1.0), None));
    let transfers = [transfer(host(0), host(1), 20.0, 0.0); 3];
    assert_eq!(run(&mut network, &transfers), [3.0; 3]);
}

#[test]
fn empty_flows_take_their_latency_and_local_ones_no_time() {
    let transfers = [transfer(Broker, host(0), 0.0, 1.0), transfer(host(0), host(0), 1e9, 2.0)];
    assert_eq!(run(&mut star(1, 10.0, 0.5, None), &transfers), [1.5, 2.0]);
}

#[test]
fn without_a_network_transfers_take_no_time() {
    let mut network = Network::new(&Platform::default());
    assert_eq!(run(&mut network, &[transfer(Broker, host(0), 1e9, 3.0)]), [3.0]);
}

#[test]
fn a_cancelled_flow_frees_its_share() {
    let whole = transfer(Broker, host(0), 100.0, 0.0);
    let cut = |deadline| Transfer { deadline, ..whole };
    let mut network = star(1, 10.0, 1.0, None);
    let ends = run(&mut network, &[whole, cut(5.0), cut(0.5)]);
    assert_eq!(ends, [13.0, 5.0, 0.5]);
}

#[test]
fn a_time_in_the_past_counts_as_the_present() {
    let mut network = star(2, 10.0, 0.0, None);
    network.start(5.0, Broker, host(0), 100.0, 0);
    network.start(1.0, Broker, host(1), 10.0, 1);
    assert_eq!(network.next_event(), Some(6.0));
}

#[test]
fn flows_still_end_once_time_has_overflowed() {
    let mut network = star(1, 1e-10, 0.0, None);
    let mut done = Vec::new();
    for (token, now) in [(0, 0.0), (1, f64::INFINITY)] {
        network.start(now, Broker, host(0), 1e300, token);
        assert_eq!(network.next_event(), Some(f64::INFINITY));
        network.advance(f64::INFINITY, &mut done);
    }
    assert_eq!(done, [0, 1]);
}
