//! Workers as processes. This executable is its own worker, as the command line is.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::time::Duration;

use makespan_measure::{MatmulPlan, ServeOptions, Workers, measure_matmul, serve};

const ROLE: &str = "MAKESPAN_TEST_ROLE";
const PATIENCE: Duration = Duration::from_secs(60);

fn main() {
    match std::env::var(ROLE).as_deref() {
        Ok("worker") => {
            serve(&ServeOptions::default(), io::stdout(), Some(&mut io::stdin())).unwrap()
        }
        Ok("mute") => drop(io::stdin().read(&mut [0])),
        Ok(_) => {}
        Err(_) => {
            spawned_workers_multiply();
            a_worker_ends_with_its_parent();
            a_worker_that_tells_no_address_is_given_up();
        }
    }
}

fn this_program(role: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.env(ROLE, role);
    command
}

fn spawned_workers_multiply() {
    let workers = Workers::spawn(&mut this_program("worker"), 2, PATIENCE).unwrap();
    assert_ne!(workers.addresses()[0], workers.addresses()[1]);
    let times = measure_matmul(&MatmulPlan::new(30, vec![10]), workers.addresses()).unwrap();
    assert_eq!(times.blocks[0].seconds.len(), 3);
}

/// A parent's death closes the pipe, as `output` does.
fn a_worker_ends_with_its_parent() {
    let output = this_program("worker").stdin(Stdio::piped()).output().unwrap();
    assert!(output.status.success() && output.stdout.starts_with(b"listening on "));
}

fn a_worker_that_tells_no_address_is_given_up() {
    let failure =
        |role, patience| Workers::spawn(&mut this_program(role), 1, patience).unwrap_err();
    assert!(failure("mute", Duration::from_millis(100)).to_string().contains("told no address"));
    assert!(failure("quitter", PATIENCE).to_string().contains("ended without"));
}
