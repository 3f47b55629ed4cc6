//! What a worker does when a leader misbehaves.

use std::io::{self, Read};
use std::process::Command;
use std::time::Duration;

use makespan_kernel::Stream;
use makespan_measure::{Error, PeerError, ServeOptions, Workers, measure_messages, serve};

use crate::experiments::short_plan;
use crate::local::Threads;
use crate::peer::{BLOCK, HELLO, Peer, UNTIMED};

fn limited() -> Threads {
    Threads::new(&ServeOptions { max_frame: 1000, ..ServeOptions::default() }, 1)
}

fn block_request(length: u32, rows: u32, elements: usize) -> Vec<u8> {
    [&length.to_le_bytes()[..], &rows.to_le_bytes(), &vec![0; 8 * elements]].concat()
}

#[test]
fn a_worker_listens_on_loopback_alone_unless_told() {
    let mut output = Vec::new();
    serve(&ServeOptions::default(), &mut output, Some(&mut io::empty())).unwrap();
    assert!(output.starts_with(b"listening on 127.0.0.1:"));
    let open = ServeOptions { listen: "0.0.0.0:0".parse().unwrap(), ..ServeOptions::default() };
    let refused = serve(&open, io::sink(), Some(&mut io::empty()));
    assert!(matches!(refused, Err(Error::NotLoopback(_))));
}

#[test]
fn oversized_frames_are_refused_and_the_worker_lives_on() {
    let workers = limited();
    let mut peer = Peer::leader_of(workers.addresses()[0]);
    peer.announce(UNTIMED, 1001);
    assert_eq!(peer.refusal(), "sent a frame of 1001 bytes, but the limit is 1000");
    let error = measure_messages(&short_plan(&[1001]), workers.addresses(), 1).unwrap_err();
    assert!(matches!(error, Error::Worker(_, PeerError::Limited { size: 1001, limit: 1000 })));
    assert!(measure_messages(&short_plan(&[1000]), workers.addresses(), 1).is_ok());
}

#[test]
fn blocks_of_impossible_shapes_are_refused() {
    let workers = limited();
    for (request, words) in [
        (vec![1, 2, 3], "protocol"),
        (block_request(0, 0, 0), "protocol"),
        (block_request(2, 1, 3), "protocol"),
        (block_request(u32::MAX, u32::MAX, 4), "protocol"),
        // A short request for a long answer.
        (block_request(1, 50, 100), "20000 bytes"),
    ] {
        let mut peer = Peer::leader_of(workers.addresses()[0]);
        peer.send(BLOCK, &request);
        assert!(peer.refusal().contains(words));
    }
}

#[test]
fn another_version_is_refused() {
    let workers = limited();
    let mut peer = Peer::connect(workers.addresses()[0]);
    peer.send(HELLO, b"makespan/2");
    assert!(peer.refusal().contains("this version"));
}

#[test]
fn a_silent_leader_is_dropped_and_holds_up_nobody() {
    let hasty = ServeOptions { timeout: Duration::from_millis(50), ..ServeOptions::default() };
    let workers = Threads::new(&hasty, 1);
    assert_eq!(Peer::connect(workers.addresses()[0]).0.read(&mut [0]).unwrap(), 0);

    let workers = limited();
    let _silent = Peer::leader_of(workers.addresses()[0]);
    assert!(measure_messages(&short_plan(&[1]), workers.addresses(), 1).is_ok());
}

#[test]
fn every_random_frame_is_answered_or_ends_the_connection() {
    let (workers, mut stream) = (limited(), Stream::new(1, "frames"));
    for _ in 0..300 {
        let mut peer = Peer::leader_of(workers.addresses()[0]);
        let kind = stream.below(10) as u8;
        let mut payload = block_request(stream.below(4) as u32, stream.below(4) as u32, 6);
        payload.truncate(stream.below(8) as usize * 8 + usize::from(stream.below(4) == 0));
        peer.send(kind, &payload);

        // Only `Done` and `Refusal` go unanswered.
        assert_eq!(peer.receive().is_none(), [7, 8].contains(&kind), "{kind} {payload:?}");
    }
}

#[cfg(unix)]
#[test]
fn a_process_that_tells_no_address_is_given_up() {
    let failure = |program, timeout| {
        Workers::spawn(&mut Command::new(program), 1, timeout).unwrap_err().to_string()
    };
    assert!(failure("cat", Duration::from_millis(100)).contains("told no address"));
    assert!(failure("true", Duration::from_secs(60)).contains("ended without"));
}
