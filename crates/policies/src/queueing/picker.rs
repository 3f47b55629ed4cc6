//! A queue whose head is picked from outside, as by an agent that learns.

use std::collections::BTreeSet;

use makespan_broker::{Decision, Job, JobId, NodeChoice, Refused};

use super::holders::Holders;
use super::shadow::Shadow;

/// The waiting jobs, of which its caller picks the next. That job starts on the fastest free node
/// as soon as it fits, and until then there is no other pick, unless a failure sends tasks back.
///
/// Always picking the oldest is `fcfs`, and with backfilling it is `easy`.
#[derive(Debug, Default)]
pub struct Picker {
    backfills: bool,
    /// By arrival.
    queue: BTreeSet<(u64, JobId)>,
    /// The job that was picked and does not fit yet.
    head: Option<(u64, JobId)>,
    holders: Holders,
    tasks: u64,
}

impl Picker {
    /// An empty queue. If it `backfills`, others may pass a picked job that they do not delay.
    pub fn new(backfills: bool) -> Self {
        Self { backfills, ..Self::default() }
    }

    /// Takes in a decision, once and before anything else is done in it.
    ///
    /// # Errors
    /// If an action is refused.
    pub fn open(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        if self.backfills {
            self.holders.adopt(now);
            self.holders.remove_completions(now);
        }
        if now.returned().next().is_some() {
            self.head = None;
        }
        for job in now.arrivals() {
            self.queue.insert((job.arrival(), job.id()));
            self.tasks += job.count();
        }
        self.serve_head(now)
    }

    /// Whether jobs wait, and none of them is picked.
    pub fn needs_pick(&mut self, now: &Decision<'_>) -> bool {
        while self.queue.first().is_some_and(|&(_, id)| now.job(id).is_none()) {
            self.queue.pop_first();
        }
        self.head.is_none() && !self.queue.is_empty()
    }

    /// The jobs that wait, oldest first.
    pub fn waiting(&self, now: &Decision<'_>) -> impl Iterator<Item = Job> {
        self.queue.iter().filter_map(|&(_, id)| now.job(id))
    }

    /// How many tasks those have.
    pub fn waiting_tasks(&self) -> u64 {
        self.tasks
    }

    /// Picks the next task of the job at this `place` among those, or of the oldest if there is
    /// none there. It does nothing unless a pick is needed.
    ///
    /// # Errors
    /// As [`open`](Self::open).
    pub fn pick(&mut self, now: &mut Decision<'_>, place: usize) -> Result<(), Refused> {
        if !self.needs_pick(now) {
            return Ok(());
        }
        let mut keys = self.queue.iter().filter(|&&(_, id)| now.job(id).is_some());
        self.head = keys.nth(place).or(self.queue.first()).copied();
        self.serve_head(now)
    }

    fn serve_head(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        let Some(key) = self.head else { return Ok(()) };
        if let Some(head) = now.job(key.1) {
            let Some(node) = now.fastest_free(&head) else {
                return if self.backfills { self.backfill(now, key, &head) } else { Ok(()) };
            };
            let id = now.start(&head, node)?;
            self.tasks -= 1;
            if self.backfills {
                self.holders.add(now, id);
            }
        }
        if now.job(key.1).is_none() {
            self.queue.remove(&key);
        }
        self.head = None;
        Ok(())
    }

    fn backfill(
        &mut self,
        now: &mut Decision<'_>,
        head_key: (u64, JobId),
        head: &Job,
    ) -> Result<(), Refused> {
        let (mut shadow, mut gone) = (None, Vec::new());
        for &key in self.queue.iter().filter(|&&key| key != head_key) {
            if now.free_cores() == 0 {
                break;
            }
            while let Some(job) = now.job(key.1)
                && let Some(node) = now.fastest_free(&job)
            {
                let shadow = shadow.get_or_insert_with(|| Shadow::new(now, &self.holders, head));
                let started = if shadow.is_met(now.now() + now.estimate(&job)) {
                    Some(now.start(&job, node)?)
                } else if shadow.may_spare(job.cores()) {
                    shadow.start_beside(now, &job, NodeChoice::Fastest)?
                } else {
                    None
                };
                let Some(id) = started else { break };
                self.holders.add(now, id);
                self.tasks -= 1;
                gone.extend(now.job(key.1).is_none().then_some(key));
            }
        }
        gone.iter().for_each(|key| _ = self.queue.remove(key));
        Ok(())
    }
}
