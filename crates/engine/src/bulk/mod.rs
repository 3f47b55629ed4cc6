//! Solving identical tasks in bulk.
//!
//! While each core that ends a task is sure to get an identical one, its finishes are known far
//! ahead: see `streaks`. A *stretch* lasts until just before such tasks run short or anything else
//! happens. The ledger is told of all its attempts at once, and passes over them when they come.
//!
//! Nothing else then needs them, so the run skips to the last few. Only if someone watches does it
//! step through them all, which gives the very same totals.

mod steps;
mod stretch;

use makespan_broker::Successor;

use crate::attempts::Attempts;
use crate::error::Result;
use crate::ledger::Series;
use crate::observer::Attempt;
use crate::world::World;
pub use steps::StepCounter;
use stretch::{Lane, Stretch};

/// After so many failures in a row, the pause between tries stops doubling.
const MOST_DOUBLINGS: u32 = 6;

/// Looks for stretches, seldom enough for that to cost little beside the steps in between.
#[derive(Debug)]
pub(crate) struct Bulk {
    /// The next try is when so many attempts have continued a streak.
    next_try: u64,
    /// The same for a new stretch. It does not depend on whether the last was stepped through.
    next_stretch: u64,
    failures: u32,
    /// Whether it matters which user ran where and when, and not only when each was done.
    needs_shares: bool,
    skipped: u64,
}

impl Bulk {
    pub(crate) fn new() -> Self {
        Self { next_try: 1, next_stretch: 1, failures: 0, needs_shares: true, skipped: 0 }
    }

    pub(crate) fn forbid(&mut self) {
        self.next_try = u64::MAX;
    }

    pub(crate) fn forgo_shares(&mut self) {
        self.needs_shares = false;
    }

    /// How many attempts were never stepped.
    pub(crate) fn skipped(&self) -> u64 {
        self.skipped
    }

    #[inline(always)]
    pub(crate) fn is_due(&self, attempts: &Attempts) -> bool {
        attempts.streaks().continued() >= self.next_try
    }

    /// Solves the stretch that begins after the last decision, if there is one. Gives the number
    /// of tasks that it skips, which is 0 if the run `is_watched`.
    #[inline(never)]
    pub(crate) fn solve(
        &mut self,
        world: &mut World,
        attempts: &mut Attempts,
        running: usize,
        is_watched: bool,
    ) -> Result<u64> {
        let continued = attempts.streaks().continued();
        let stretch = if continued < self.next_stretch {
            // The last few tasks of a slow lane can last as long as many of a quick one.
            Stretch::find(world, attempts, world.ledger.known_until(), false)
        } else {
            let found = Stretch::find(world, attempts, f64::INFINITY, self.needs_shares);
            let pause = match &found {
                Some(stretch) => record(world, attempts, stretch) + running as u64,
                None => ((running + world.broker.setup().users.len()) as u64) << self.failures,
            };
            self.next_stretch = continued + pause;
            self.failures = if found.is_some() { 0 } else { MOST_DOUBLINGS.min(self.failures + 1) };
            found
        };
        self.next_try = self.next_stretch;
        if is_watched {
            return Ok(0);
        }
        let skipped = stretch.map_or(Ok(0), |stretch| skip(world, attempts, &stretch))?;
        if world.ledger.is_ahead_of(world.clock.now()) {
            self.next_try = self.next_try.min(continued + skipped + 4 * running as u64);
        }
        self.skipped += skipped;
        Ok(skipped)
    }
}

/// Tells the ledger of all attempts that finish in the stretch, and gives their number.
fn record(world: &mut World, attempts: &Attempts, stretch: &Stretch) -> u64 {
    let (mut series, mut total) = (Vec::new(), 0);
    for (rank, &Lane { id, streak, ref successor }) in stretch.lanes.iter().enumerate() {
        let (task, parts) = world.broker.allocations().task_and_parts(id);
        let timeline = &attempts.timeline(world, id);
        world.ledger.attempt(&Attempt { timeline, task, parts, again: false });
        // A successor is assigned at each finish, and that of the last outlasts the stretch.
        let finishes = streak.finishes().count_until(stretch.end);
        let assigns = streak.finishes().take(finishes - 1);
        let turn = match successor {
            Successor::Standing => &stretch.turn[..],
            Successor::Queued(job) => std::slice::from_ref(job),
        };
        let seconds = world.broker.allocations()[id].seconds;
        for round in 0..turn.len().min(assigns.count() as usize) {
            let job = &turn[(round * stretch.standing_lanes + rank) % turn.len()];
            let assigns = assigns.skip(round as u64).step_by(turn.len() as u64);
            let (user, submit) = (job.user(), job.submit());
            series.push(Series { user, submit, task, part: parts[0], seconds, assigns });
        }
        total += finishes;
    }
    world.ledger.add_stretch(&mut series, stretch.end);
    total
}

/// Moves each lane on to its first finish after the part that can be skipped.
fn skip(world: &mut World, attempts: &mut Attempts, stretch: &Stretch) -> Result<u64> {
    let (mut standing, mut queued) = (0, 0);
    for Lane { id, streak, successor } in &stretch.lanes {
        let tasks = streak.finishes().count_until(stretch.skip_until);
        attempts.skip(world, *id, tasks)?;
        match successor {
            Successor::Standing => standing += tasks,
            Successor::Queued(job) => {
                world.broker.skip_queued(*id, job, tasks);
                queued += tasks;
            }
        }
    }
    if standing > 0 {
        world.broker.skip_standing(&stretch.turn, standing);
    }
    Ok(standing + queued)
}
