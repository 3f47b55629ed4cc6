//! Driving a network message by message, with cases small enough to work out by hand.

use makespan_torus::{Network, NetworkError, Ports, Switching, broadcast_tree};

use crate::cases::drain;

fn ring(ports: Ports) -> Network {
    Network::new(&[8], Switching { ports, ..Switching::default() }, 1).unwrap()
}

fn arrivals(network: &mut Network) -> Vec<(u32, u64)> {
    drain(network).iter().map(|delivery| (delivery.token, delivery.cycle)).collect()
}

#[test]
fn advancing_stops_at_the_limit_or_at_a_delivery() {
    let mut network = ring(Ports::All);
    assert_eq!((network.advance(u64::MAX), network.now()), (None, 0));
    network.send(1 << 50, 0, 1, 10, 4).unwrap();
    assert_eq!((network.advance((1 << 50) + 9), network.flit_hops()), (None, 9));
    assert_eq!((network.advance(3), network.now()), (None, (1 << 50) + 9));
    assert!(network.is_busy());
    assert_eq!(network.advance((1 << 50) + 10).unwrap().token, 4);
    assert!(!network.is_busy());
}

#[test]
fn a_late_and_empty_message_is_one_flit_born_now() {
    let mut network = ring(Ports::All);
    network.send(0, 0, 1, 10, 0).unwrap();
    drain(&mut network);
    network.send(3, 1, 0, 0, 0).unwrap();
    assert_eq!(arrivals(&mut network), [(0, 11)]);
}

#[test]
fn two_messages_share_a_channel_flit_by_flit() {
    let mut network = ring(Ports::All);
    network.send(0, 0, 1, 1 << 40, 0).unwrap();
    network.send(0, 0, 1, 1 << 41, 1).unwrap();
    let [(0, first), (1, second)] = arrivals(&mut network)[..] else { panic!("wrong order") };
    // Either may have the first turn.
    assert!([(2 << 40) - 1, 2 << 40].contains(&first));
    assert_eq!(second, 3 << 40);
}

#[test]
fn one_port_sends_one_message_at_a_time() {
    let mut network = ring(Ports::One);
    network.send(0, 0, 1, 100, 0).unwrap();
    network.send(0, 0, 7, 100, 1).unwrap();
    assert_eq!(arrivals(&mut network), [(0, 102), (1, 202)]);
}

#[test]
fn a_cancelled_message_ends_with_its_next_flit() {
    let mut network = ring(Ports::One);
    network.send(0, 0, 3, 1 << 40, 0).unwrap();
    network.send(0, 0, 3, 1 << 40, 1).unwrap();
    network.send(0, 0, 7, 100, 2).unwrap();
    assert_eq!(network.advance(5000), None);
    assert_eq!([1, 0, 0].map(|token| network.cancel(token)), [true, true, false]);
    network.send(9000, 0, 1, 1, 0).unwrap();
    assert_eq!(arrivals(&mut network), [(2, 5001 + 102), (0, 9003)]);
    assert_eq!(network.flit_hops(), 3 * 5001 + 100 + 1);
}

#[test]
fn a_cancelled_broadcast_reports_nothing_more() {
    let mut network = ring(Ports::All);
    network.broadcast(0, 0, 10, 0).unwrap();
    network.send(1000, 0, 1, 1, 1).unwrap();
    // Both neighbours have it at cycle 10, but only one has been reported.
    assert_eq!(network.advance(u64::MAX).unwrap().cycle, 10);
    assert!(network.cancel(0));
    assert_eq!(arrivals(&mut network), [(1, 1001)]);
}

#[test]
fn impossible_messages_are_refused() {
    let mut network = ring(Ports::All);
    let outside = NetworkError::NoSuchRouter { router: 8, routers: 8 };
    assert_eq!(network.send(0, 0, 8, 1, 0), Err(outside.clone()));
    assert_eq!(network.broadcast(0, 8, 1, 0), Err(outside.clone()));
    assert_eq!(broadcast_tree(&[8], 8), Err(outside));
    assert_eq!(network.send(u64::MAX, 0, 1, 1, 0), Err(NetworkError::TooLate));
    assert_eq!(network.send(0, 0, 1, u64::MAX, 0), Err(NetworkError::TooLate));
    assert!(!network.is_busy());
    network.send(0, 0, 1, 1, 0).unwrap();
    assert_eq!(network.broadcast(0, 0, 1, 0), Err(NetworkError::TokenInUse(0)));
}

#[test]
fn the_clock_ends_without_overflow() {
    let mut network = ring(Ports::One);
    (0..3).for_each(|token| network.send(0, 0, 4, 1 << 62, token).unwrap());
    assert_eq!((network.advance(u64::MAX), network.now()), (None, 1 << 62));
}

#[test]
fn impossible_shapes_are_refused() {
    for sides in [&[4, 0][..], &[usize::MAX, 2], &[4096, 4096], &[2; 64]] {
        assert_eq!(Network::new(sides, Switching::default(), 1).unwrap_err().key, "shape");
    }
}

#[test]
fn the_limit_on_effort_counts_only_cycles_that_are_not_skipped() {
    for (limit, arrives) in [(10, false), (1000, true)] {
        let mut network = Network::new(&[8], Switching::default(), 1).unwrap();
        network.limit_effort(limit);
        for token in 0..100 {
            network.send(0, 0, 3, 1_000_000, token).unwrap();
            assert_eq!(network.advance(u64::MAX).is_some(), arrives);
            assert_eq!(network.has_given_up(), !arrives);
        }
    }
}
