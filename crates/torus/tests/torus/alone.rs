//! Messages alone in the network, against closed forms.

use makespan_torus::{Network, Ports, Routing, Switching, broadcast_tree};

use crate::cases::{distance, drain};

fn broadcast_latency(sides: &[usize], switching: Switching, flits: u64) -> u64 {
    let mut network = Network::new(sides, switching, 1).unwrap();
    network.broadcast(5, 1, flits, 0).unwrap();
    let deliveries = drain(&mut network);
    assert_eq!(deliveries.len(), sides.iter().product::<usize>() - 1);
    deliveries.last().unwrap().cycle - 5
}

#[test]
fn a_unicast_takes_its_hop_delays_and_its_length() {
    let sides = [5, 4, 2];
    for routing in [Routing::Duato, Routing::DimensionOrder] {
        for (ports, hop_delay, flits) in
            [(Ports::All, 1, 32), (Ports::All, 3, 1), (Ports::One, 1, 1), (Ports::One, 4, 1 << 40)]
        {
            let buffer = hop_delay + 1;
            let switching = Switching { routing, ports, hop_delay, buffer, ..Switching::default() };
            let mut network = Network::new(&sides, switching, 1).unwrap();
            for destination in 0..40 {
                let born = network.now() + 10;
                network.send(born, 13, destination, flits, 0).unwrap();
                let expected = match (ports, distance(&sides, 13, destination)) {
                    (Ports::All, 0) => 0,
                    (Ports::All, hops) => (hops - 1) * hop_delay + flits,
                    (Ports::One, hops) => (hops + 1) * hop_delay + flits,
                };
                assert_eq!(drain(&mut network)[0].cycle - born, expected);
            }
        }
    }
}

#[test]
fn a_small_buffer_sends_its_size_for_each_round_trip() {
    let switching = Switching { buffer: 2, hop_delay: 3, credit_delay: 2, ..Switching::default() };
    let mut network = Network::new(&[8], switching, 1).unwrap();
    network.send(0, 0, 3, 2_000_001, 0).unwrap();
    // The tail leaves after a million round trips of 5 cycles, and then makes two hops of 3.
    assert_eq!(drain(&mut network)[0].cycle, 5_000_000 + 6 + 1);
}

#[test]
fn a_broadcast_takes_its_count_of_steps() {
    for (radix, dimensions) in (3..=12_u64).flat_map(|radix| (1..=3).map(move |n| (radix, n))) {
        let sides = vec![radix as usize; dimensions as usize];
        let diameter = dimensions * (radix / 2);
        let all = Switching { startup: 3, ..Switching::default() };
        assert_eq!(broadcast_latency(&sides, all, 8), diameter * (8 + 3));
        let one = Switching { ports: Ports::One, ..all };
        let steps = dimensions * radix.div_ceil(2);
        assert_eq!(broadcast_latency(&sides, one, 8), steps * 8 + diameter * (2 + 3));
    }
}

/// The figures are those of the independent simulator described in `reference.rs`.
#[test]
fn broadcasts_take_as_long_as_in_another_simulator() {
    for (sides, flits, startup, expected) in [
        (&[8, 8][..], 32, 0, [256, 272]),
        (&[5, 5], 32, 0, [128, 200]),
        (&[4, 4, 4], 32, 0, [192, 204]),
        (&[7, 7, 7], 16, 5, [189, 255]),
    ] {
        let latency = |ports| {
            broadcast_latency(sides, Switching { ports, startup, ..Switching::default() }, flits)
        };
        assert_eq!([Ports::All, Ports::One].map(latency), expected);
    }
}

#[test]
fn the_tree_of_a_small_torus_is_as_drawn_by_hand() {
    // Along row 0 to routers 1, 2 and 3, then up and down each column.
    let parents = [0, 1, 0, 0, 1, 2, 3, 0, 1, 2, 3].map(Some);
    assert_eq!(broadcast_tree(&[4, 3], 0).unwrap(), [&[None], &parents[..]].concat());
}

#[test]
fn the_tree_reaches_everyone_by_a_shortest_path_and_broadcasts_follow_it() {
    for sides in [&[][..], &[1], &[2], &[7], &[6, 5], &[2, 1, 3], &[4, 2, 5], &[2, 2, 2, 2]] {
        for source in 0..sides.iter().product() {
            let parents = broadcast_tree(sides, source).unwrap();
            let mut network = Network::new(sides, Switching::default(), 1).unwrap();
            network.broadcast(0, source, 10, 0).unwrap();
            let deliveries = drain(&mut network);
            assert_eq!((parents[source], deliveries.len()), (None, parents.len() - 1));
            for delivery in deliveries {
                let (child, parent) = (delivery.router, parents[delivery.router].unwrap());
                let depth = distance(sides, source, child);
                assert_eq!(distance(sides, parent, child), 1);
                assert_eq!(distance(sides, source, parent), depth - 1);
                assert_eq!(delivery.cycle, 10 * depth);
            }
        }
    }
}
