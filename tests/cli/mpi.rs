//! `measure messages` under Open MPI's `mpirun`, on this machine alone.

use std::process::Command;

use serde_json::Value;

use crate::measure::assert_all_are_fitted;
use crate::support::{Desk, assert_says, exits};

const FLAGS: &str = "--allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 \
    --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca pml ob1";

fn mpirun(desk: &Desk, ranks: u64, transport: &str, options: &str) -> Command {
    desk.shell(&format!(
        "mpirun {FLAGS} --mca btl self,{transport} -np {ranks} makespan measure messages {options}"
    ))
}

#[test]
fn every_two_ranks_time_every_message_for_fit() {
    for (ranks, transport) in [(2, "vader"), (2, "tcp"), (4, "vader")] {
        let desk = Desk::new();
        let options = "--sizes 0,64,100kB --warm-up 5 --repetitions 100 --out real --json";
        let printed = exits(0, &mut mpirun(&desk, ranks, transport, options));
        let measured: Value = serde_json::from_str(&printed.out).unwrap();
        assert_eq!(measured["transport"], "mpi");
        assert_all_are_fitted(&desk, &measured, &[0, 64, 100_000], ranks / 2 * 3 * 100);
    }
}

#[test]
fn a_lone_rank_is_refused_and_a_silent_one_ends_the_job() {
    let desk = Desk::new();
    assert_says(&exits(2, &mut mpirun(&desk, 1, "vader", "")).err, &["even number of ranks"]);
    // No message crosses within a nanosecond.
    assert_says(&exits(1, &mut mpirun(&desk, 2, "vader", "--timeout 1ns")).err, &["was silent"]);
}
