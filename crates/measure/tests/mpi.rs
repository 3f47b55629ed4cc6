//! Real ranks of Open MPI, on this machine alone. This executable is its own rank.

use std::process::{Command, Output};
use std::time::Duration;

use makespan_measure::{MessagePlan, measure_messages_mpi};

const ROLE: &str = "MAKESPAN_TEST_ROLE";

const FLAGS: &str = "--allow-run-as-root --oversubscribe --mca mpi_yield_when_idle 1 \
    --mca oob_tcp_if_include lo --mca btl_tcp_if_include lo --mca pml ob1";

fn main() {
    if let Ok(role) = std::env::var(ROLE) {
        return rank(&role);
    }
    for (ranks, transport) in [(2, "vader"), (2, "tcp"), (4, "vader")] {
        let output = mpirun(ranks, transport, "patient");
        assert!(output.status.success(), "{output:?}");
        let expected = format!("{} pairs, {} times\n", ranks / 2, ranks / 2 * 3 * 50);
        assert_eq!(String::from_utf8_lossy(&output.stdout), expected);
    }
    for (ranks, role, words) in [(1, "patient", "even number of ranks"), (2, "hasty", "was silent")]
    {
        let output = mpirun(ranks, "vader", role);
        let log = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success() && log.contains(words), "{output:?}");
    }
}

fn mpirun(ranks: usize, transport: &str, role: &str) -> Output {
    Command::new("mpirun")
        .args(FLAGS.split_whitespace())
        .args(["--mca", "btl", &format!("self,{transport}"), "-np", &ranks.to_string()])
        .arg(std::env::current_exe().unwrap())
        .env(ROLE, role)
        .output()
        .expect("mpirun should be installed")
}

fn rank(role: &str) {
    // No message crosses within a nanosecond, so to a hasty rank its peer is silent.
    let patience = if role == "hasty" { Duration::from_nanos(1) } else { Duration::from_secs(60) };
    let plan = MessagePlan { sizes: vec![0, 64, 100_000], warm_up: 5, repetitions: 50, patience };
    if let Some(times) = measure_messages_mpi(&plan).unwrap() {
        let rows = times.csv().lines().count() - 1;
        println!("{} pairs, {} times", times.clocks.len(), rows + times.discarded);
    }
}
