//! A run that its caller steps: the widest task that fits goes first, with a line for each hour.
//!
//! cargo run --example stepping -- scenarios/queue.toml

use std::cmp::Reverse;
use std::error::Error;

use makespan::Simulator;

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).ok_or("name a scenario")?;
    let mut simulation = Simulator::new().load(path)?.simulation()?;
    let mut hours = 0.0;
    while let Some(mut now) = simulation.next_decision()? {
        let mut jobs = now.waiting();
        jobs.sort_by_key(|job| Reverse(job.cores()));
        for id in jobs.iter().map(|job| job.id()) {
            // A job can stand for many identical tasks.
            while let Some(job) = now.job(id)
                && let Some(host) = now.fastest_free(&job)
            {
                now.start(&job, host)?;
            }
        }
        if now.now() >= (hours + 1.0) * 3600.0 {
            hours = (now.now() / 3600.0).floor();
            println!("after {hours} h, {} tasks are done", simulation.totals().all().done());
        }
    }
    println!("mean wait: {:.1} s", simulation.totals().all().mean_wait().unwrap_or(0.0));
    Ok(())
}
