//! The whole command line, with one more policy: shortest first, but waiting counts too.
//!
//! cargo run --example aging -- compare scenarios/queue.toml --policies fcfs,sjf,aging

use std::process::ExitCode;

use makespan::{Decision, Job, JobId, Policy, Refused, Scheduler, Simulator};

struct Aging {
    /// How many seconds of estimate one second of waiting makes up for.
    rate: f64,
    queue: Vec<JobId>,
}

impl Scheduler for Aging {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        self.queue.extend(now.arrivals().map(|job| job.id()));
        loop {
            self.queue.retain(|&id| now.job(id).is_some());
            let score = |job: &Job| now.estimate(job) - self.rate * (now.now() - job.submit());
            let jobs = self.queue.iter().filter_map(|&id| now.job(id));
            let Some(job) = jobs.min_by(|a, b| score(a).total_cmp(&score(b))) else {
                return Ok(());
            };
            let Some(host) = now.fastest_free(&job) else { return Ok(()) };
            now.start(&job, host)?;
        }
    }
}

fn main() -> ExitCode {
    let aging = Policy::new("aging", "shortest first, but waiting counts too", |params| {
        Ok(Aging { rate: params.number("rate")?.unwrap_or(0.5), queue: Vec::new() })
    });
    Simulator::new().policy(aging.param("rate")).main()
}
