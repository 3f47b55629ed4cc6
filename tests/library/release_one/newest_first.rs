//! The policy on the front page of release 1's library.

use makespan::{Decision, JobId, Policy, Refused, Scheduler, Simulator};

#[derive(Default)]
struct NewestFirst(Vec<JobId>);

impl Scheduler for NewestFirst {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        self.0.extend(now.arrivals().map(|job| job.id()));
        while let Some(&id) = self.0.last() {
            let Some(job) = now.job(id) else {
                self.0.pop();
                continue;
            };
            let Some(node) = now.fastest_free(&job) else { break };
            now.start(&job, node)?;
        }
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    let lifo = Policy::new("lifo", "the newest task first", |_| Ok(NewestFirst::default()));
    Simulator::new().policy(lifo).main()
}
