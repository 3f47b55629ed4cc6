//! Runs one experiment on loopback, and prints its table.

use std::error::Error;

use makespan_measure::{
    MatmulPlan, MessagePlan, ServeOptions, Workers, measure_matmul, measure_messages,
};

fn main() -> Result<(), Box<dyn Error>> {
    let workers = Workers::threads(&ServeOptions::default(), 2)?;
    let table = match std::env::args().nth(1).as_deref() {
        Some("messages") => {
            let times = measure_messages(&MessagePlan::default(), workers.addresses(), 1)?;
            eprintln!("{:?}, {} discarded", times.clocks, times.discarded);
            times.csv()
        }
        Some("matmul") => {
            let plan = MatmulPlan::new(600, vec![5, 10, 30, 60, 150, 300, 600]);
            measure_matmul(&plan, workers.addresses())?.csv()
        }
        _ => return Err("usage: loopback messages|matmul".into()),
    };
    print!("{table}");
    Ok(())
}
