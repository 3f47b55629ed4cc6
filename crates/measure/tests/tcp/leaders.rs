//! What a leader does when a worker misbehaves.

use std::sync::mpsc;
use std::time::Duration;

use makespan_measure::{
    Error, MatmulPlan, MessagePlan, PeerError, measure_matmul, measure_messages,
};

use crate::experiments::short_plan;
use crate::local::{local, products};
use crate::peer::{BLOCK, PROBE, Peer};

const BRIEF: Duration = Duration::from_millis(500);

fn one_block(size: usize) -> MatmulPlan {
    products(size, vec![size])
}

#[test]
fn a_silent_worker_is_given_up() {
    let worker = Peer::worker(|mut peer| while peer.receive().is_some() {});
    let plan = MessagePlan { timeout: BRIEF, ..short_plan(&[1]) };
    let error = measure_messages(&plan, &[worker], 1).unwrap_err();
    assert_eq!(error.to_string(), format!("the worker at {worker} was silent for 500ms"));
}

#[test]
fn a_worker_that_stops_reading_is_given_up() {
    let (_until_the_end, wait) = mpsc::channel::<()>();
    let worker = Peer::worker(move |_open| while wait.recv().is_ok() {});
    let error = measure_matmul(&MatmulPlan { timeout: BRIEF, ..one_block(800) }, &[worker]);
    assert!(matches!(error, Err(Error::Worker(_, PeerError::Silent(_)))), "{error:?}");
}

#[test]
fn the_death_of_one_worker_stops_all_pairs_and_is_the_error() {
    let (healthy, dying) = (local(1), Peer::worker(|mut peer| drop(peer.receive())));
    let endless = MessagePlan { warm_up: 100_000_000, ..short_plan(&[1]) };
    let error = measure_messages(&endless, &[healthy.addresses()[0], dying], 2).unwrap_err();
    assert!(
        matches!(error, Error::Worker(address, PeerError::Closed) if address == dying),
        "{error}"
    );
}

#[test]
fn oversized_and_senseless_answers_are_refused() {
    let fault = |script: fn(&mut Peer)| {
        let worker = Peer::worker(move |mut peer| {
            peer.receive();
            script(&mut peer);
        });
        match measure_messages(&short_plan(&[1]), &[worker], 1) {
            Err(Error::Worker(_, fault)) => fault,
            other => panic!("{other:?}"),
        }
    };
    assert!(matches!(fault(|peer| peer.announce(PROBE, u64::MAX)), PeerError::Oversized { .. }));
    assert!(matches!(fault(|peer| peer.send(PROBE, &[0; 3])), PeerError::Protocol));
    assert!(matches!(fault(|peer| peer.send(PROBE, &f64::NAN.to_le_bytes())), PeerError::Protocol));
}

/// Multiplies by the textbook's three loops, and adds `error` to one element.
fn run_with_error(error: f64) -> Result<usize, Error> {
    const SIZE: usize = 9;
    let worker = Peer::worker(move |mut peer| {
        let (_, request) = peer.receive().unwrap();
        let at = |line, k| f64::from_le_bytes(request.as_chunks().0[1 + line * SIZE + k]);
        let element = |i| (0..SIZE).map(|k| at(i / SIZE, k) * at(SIZE + i % SIZE, k)).sum();
        let mut product: Vec<f64> = (0..SIZE * SIZE).map(element).collect();
        product[50] += error;
        peer.send(BLOCK, &product.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>());
        peer.receive();
    });
    measure_matmul(&one_block(SIZE), &[worker]).map(|times| times.blocks.len())
}

#[test]
fn one_wrong_element_fails_the_check() {
    assert_eq!(run_with_error(0.0).unwrap(), 1);
    for error in [1.0, 1e-12, f64::NAN] {
        assert!(matches!(run_with_error(error), Err(Error::WrongProduct(9))), "{error}");
    }
}
