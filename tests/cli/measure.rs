//! `measure`, over loopback.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::process::{Child, Stdio};

use serde_json::Value;

use crate::support::{Desk, assert_near, assert_says, exits, numbers};

/// A worker process, which is killed when this is dropped.
struct Worker {
    process: Child,
    address: String,
}

impl Worker {
    fn start(desk: &Desk, options: &str) -> Self {
        let mut command = desk.command(&format!("measure worker {options}"));
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().unwrap();
        let line = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.replace("listening on ", "") }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

/// Expects `fit` to find in `real/messages.csv` all that was `sent` of these sizes and not
/// discarded.
pub(crate) fn assert_all_are_fitted(desk: &Desk, measured: &Value, sizes: &[u64], sent: u64) {
    let fitted = desk.json("fit real/messages.csv");
    let column = |json: &Value, key: &str| -> Vec<u64> {
        json["sizes"].as_array().unwrap().iter().map(|size| size[key].as_u64().unwrap()).collect()
    };
    assert_eq!(column(&fitted, "bytes"), sizes);
    assert_eq!(column(&fitted, "n"), column(measured, "n"));
    let kept: u64 = column(&fitted, "n").iter().sum();
    assert_eq!(kept + measured["discarded"].as_u64().unwrap(), sent);
    assert_eq!(fitted["sizes"][0]["observed"]["max"], measured["sizes"][0]["max"]);
}

fn assert_is_reported(desk: &Desk, measured: &Value, words: &str) {
    assert_eq!(serde_json::from_str::<Value>(&desk.read("real/summary.json")).unwrap(), *measured);
    assert_says(&desk.read("real/report.html"), &[words]);
}

#[test]
fn every_pair_times_every_message_for_fit() {
    let desk = Desk::new();
    let measured =
        desk.json("measure messages --sizes 0,2KiB --repetitions 50 --pairs 2 --out real");
    assert!(measured["transport"] == "tcp" && measured["pairs"].as_array().unwrap().len() == 2);
    assert_all_are_fitted(&desk, &measured, &[0, 2048], 2 * 2 * 50);
    assert_is_reported(&desk, &measured, "Timed one-way messages");
}

#[test]
fn real_products_are_calibrated_and_played() {
    let desk = Desk::new();
    let measured = desk.json("measure matmul --size 20 --workers 3 --repetitions 2 --out real");
    let column = |json: &Value, key: &str| {
        numbers(&json["times"].as_array().unwrap().iter().map(|time| time[key].clone()).collect())
    };
    assert_is_reported(&desk, &measured, "Multiplied matrices of size 20");
    let blocks = [1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 10.0, 20.0];
    assert_eq!(column(&measured, "block"), blocks);
    assert_eq!(numbers(&measured["times"][0]["runs"]).len(), 2);
    let found = desk.json("calibrate real/experiment.toml real/times.csv --out real");
    for (read, written) in column(&found, "measured").iter().zip(column(&measured, "seconds")) {
        assert!((read - written).abs() <= 1e-9);
    }
    assert_eq!(desk.json("check real/calibrated.toml")["hosts"], 3);
    assert_eq!(numbers(&desk.json("game real/calibrated.toml")["strategies"][1]), blocks);
}

#[test]
fn a_worker_started_by_hand_serves_both_experiments_within_its_limit() {
    let desk = Desk::new();
    let worker = Worker::start(&desk, "--max-frame 10kB");
    assert!(worker.address.starts_with("127.0.0.1:"));
    let with = |experiment: &str| format!("measure {experiment} --connect {}", worker.address);
    desk.refuses(&with("matmul --size 100 --blocks 10"), &["up to 10000 bytes", "--max-frame"]);
    assert_eq!(desk.json(&with("matmul --size 20 --blocks 10"))["workers"], 1);
    let printed = desk.ok(&with("messages --sizes 8 --repetitions 10"));
    assert_says(&printed.out, &["over TCP on 1 pair"]);
    assert_says(&printed.err, &["add --out DIR"]);
}

/// A parent's death closes the pipe, as `output` does.
#[test]
fn a_local_worker_ends_with_its_parent() {
    let desk = Desk::new();
    let mut worker = desk.command("measure worker --until-input-ends");
    assert_says(&exits(0, worker.stdin(Stdio::piped())).out, &["listening on"]);
}

#[test]
fn a_silent_worker_fails_the_experiment() {
    let (desk, mute) = (Desk::new(), TcpListener::bind("127.0.0.1:0").unwrap());
    let command =
        format!("measure messages --timeout 50ms --connect {}", mute.local_addr().unwrap());
    assert_says(&exits(1, &mut desk.command(&command)).err, &["was silent for 50ms"]);
}

#[test]
fn impossible_experiments_are_refused() {
    let desk = Desk::new();
    for (arguments, words) in [
        ("worker --listen 0.0.0.0:0 --until-input-ends", "--allow-remote"),
        ("messages --sizes 0.5", "whole number of bytes"),
        ("messages --sizes 2GiB", "a message's size must be"),
        ("messages --timeout=-1", "out of range"),
        ("messages --connect 127.0.0.1", "a host and a port"),
        ("matmul --size 10 --blocks 11", "from 1 to 10, not 11"),
        ("matmul --size 0", "size must be from 1"),
        ("matmul --workers 0", "number of workers"),
    ] {
        desk.refuses(&format!("measure {arguments}"), &[words]);
    }
}

#[cfg(not(feature = "mpi"))]
#[test]
fn without_mpi_ranks_do_not_quietly_measure_loopback() {
    let desk = Desk::new();
    let said = exits(2, desk.command("measure messages").env("OMPI_COMM_WORLD_SIZE", "2")).err;
    assert_says(&said, &["--features mpi"]);
}

/// One of 50 times may hold nearly all the mean; the sum of 20,000 draws then varies by 5%.
#[test]
fn measured_messages_become_the_network_of_a_scenario() {
    let desk = Desk::with(
        "hosts = [{}]\nnetwork.model = 'real/network.toml'\n\
         users = [{ workload = { kind = 'random', count = 10000, work = 0, \
         input = 64, output = 64 } }]",
    );
    let measured = desk.json("measure messages --sizes 64 --repetitions 50 --out real");
    desk.ok("fit real/messages.csv --model empirical --out real");
    let (run, mean) = (desk.json("run"), measured["sizes"][0]["mean"].as_f64().unwrap());
    assert_near(&run["makespan"], 20_000.0 * mean, 0.25 * 20_000.0 * mean);
    assert_eq!(run, desk.json("run"));
    assert_ne!(run["makespan"], desk.json("run --set seed=2")["makespan"]);
}
