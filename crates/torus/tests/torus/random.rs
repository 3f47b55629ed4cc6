//! Properties of seeded random cases.

use std::ops::Range;

use makespan_kernel::Stream;
use makespan_torus::{Delivery, Ports, Routing, Switching};

use crate::cases::{Case, Message, distance, drain};
use crate::plain::Plain;

/// Returns the number of cases in which periods were skipped.
fn assert_same_as_plain(seeds: Range<u64>, count: usize, flits: u64, cycles: u64) -> usize {
    let mut skipping = 0;
    for seed in seeds {
        let case = Case::random(seed, count, flits, cycles);
        let mut plain = Plain::run(&case);
        let (mut network, mut pauses) = (case.network(), Stream::new(seed, "pauses"));
        let mut deliveries = Vec::new();
        while network.is_busy() {
            let until = network.now() + pauses.below(flits);
            let delivery = network.advance(until);
            assert_eq!(network.now(), delivery.map_or(until, |delivery| delivery.cycle));
            deliveries.extend(delivery.map(|d| (d.cycle, d.token, d.router)));
        }
        deliveries.sort();
        plain.deliveries.sort();
        assert_eq!(deliveries, plain.deliveries, "seed {seed}");
        assert_eq!(network.flit_hops(), plain.flit_hops, "seed {seed}");
        skipping += usize::from(network.skipped_cycles() > 0);
    }
    skipping
}

#[test]
fn crowds_of_short_messages_move_as_in_the_plain_simulator() {
    assert_same_as_plain(0..40, 120, 12, 40);
}

#[test]
fn skipping_through_long_messages_changes_nothing() {
    let skipping = assert_same_as_plain(100..120, 16, 500, 1000);
    assert!(skipping >= 15, "only {skipping} of 20 cases skipped a period");
}

#[test]
#[ignore = "slow; run in release"]
fn many_more_cases_move_as_in_the_plain_simulator() {
    assert_same_as_plain(1000..1250, 200, 20, 100);
    assert!(assert_same_as_plain(2000..2100, 30, 1500, 3000) >= 75);
}

/// Each message has reached exactly those it was meant for, once each, and says so last.
fn assert_received_once(case: &Case, token: usize, deliveries: &[Delivery]) {
    let Message { source, destination, born, .. } = case.messages[token];
    let own: Vec<_> = deliveries.iter().filter(|d| d.token as usize == token).collect();
    assert_eq!(own.iter().position(|d| d.last), Some(own.len() - 1));
    assert!(own.iter().all(|delivery| delivery.born == born));
    let mut receivers: Vec<_> = own.iter().map(|delivery| delivery.router).collect();
    receivers.sort();
    let meant = |&router: &usize| destination.map_or(router != source, |only| router == only);
    assert_eq!(receivers, (0..case.routers()).filter(meant).collect::<Vec<_>>(), "{}", case.seed);
}

fn assert_nothing_lost(case: &Case) {
    let mut network = case.network();
    let deliveries = drain(&mut network);
    assert!(deliveries.is_sorted_by_key(|delivery| delivery.cycle));
    let mut flit_hops = 0;
    for (token, message) in case.messages.iter().enumerate() {
        assert_received_once(case, token, &deliveries);
        let hops = message.destination.map(|to| distance(&case.sides, message.source, to));
        flit_hops += message.flits * hops.unwrap_or(case.routers() as u64 - 1);
    }
    assert_eq!(network.flit_hops(), flit_hops, "seed {}", case.seed);
}

#[test]
fn overload_neither_deadlocks_nor_loses_a_flit() {
    (200..240).for_each(|seed| assert_nothing_lost(&Case::random(seed, 600, 24, 10)));
}

#[test]
fn worms_that_chase_each_other_round_a_ring_do_not_deadlock() {
    let half_way = |index: usize| {
        let source = index % 9;
        Message { born: 0, source, destination: Some((source + 4) % 9), flits: 40 }
    };
    for (routing, virtual_channels) in [(Routing::Duato, 3), (Routing::DimensionOrder, 2)] {
        for ports in [Ports::All, Ports::One] {
            let switching = Switching { routing, virtual_channels, ports, ..Switching::default() };
            let messages = (0..90).map(half_way).collect();
            assert_nothing_lost(&Case { seed: 1, sides: vec![9], switching, messages });
        }
    }
}

/// Flit by flit, these would take days.
#[test]
fn huge_messages_that_compete_all_arrive() {
    (300..320).for_each(|seed| assert_nothing_lost(&Case::random(seed, 40, 1 << 40, 1 << 40)));
}

#[test]
fn cancelling_any_messages_leaves_the_others_to_arrive() {
    for seed in 400..460 {
        let case = Case::random(seed, 100, 200, 500);
        let (mut network, mut stream) = (case.network(), Stream::new(seed, "cancel"));
        let (mut deliveries, mut cancelled) = (Vec::<Delivery>::new(), Vec::new());
        for _ in 0..80 {
            deliveries.extend(network.advance(network.now() + stream.below(30)));
            let token = stream.below(100) as u32;
            let over = deliveries.iter().any(|d| d.token == token && d.last);
            assert_eq!(network.cancel(token), !over && !cancelled.contains(&token));
            deliveries.retain(|delivery| delivery.token != token);
            cancelled.push(token);
        }
        deliveries.extend(drain(&mut network));
        assert!(deliveries.iter().all(|delivery| !cancelled.contains(&delivery.token)));
        for token in (0..100).filter(|token| !cancelled.contains(token)) {
            assert_received_once(&case, token as usize, &deliveries);
        }

        // Every lane and slot has been given back: a broadcast runs as in a new network.
        let mut fresh = Case { messages: Vec::new(), ..case }.network();
        let [used, fresh] = [&mut network, &mut fresh].map(|network| {
            network.broadcast(1 << 30, 0, 9, 0).unwrap();
            drain(network)
        });
        assert_eq!(used, fresh, "seed {seed}");
    }
}
