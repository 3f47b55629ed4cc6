//! The usual instant of a full cluster under a standing order: one task ends, nothing else happens,
//! and the next takes its core. That needs none of the lists that gather an instant's events.

use makespan_model::{State, Timeline};

use crate::attempts::Attempts;
use crate::clock::Scheduled;
use crate::error::Result;
use crate::observer::{Attempt, Reporter};
use crate::world::World;

/// After so many the run loop has a turn, so that the run can be cancelled.
const MOST_AT_ONCE: u64 = 1 << 14;

/// Handles such instants for as long as they come, as a decision for each would. Nobody may be
/// watching. Gives the number of tasks that ended.
#[inline(never)]
pub(crate) fn relay(world: &mut World, attempts: &mut Attempts) -> Result<u64> {
    let (reporter, mut ended) = (&mut Reporter::new(None, 0.0), 0);
    while ended < MOST_AT_ONCE
        && let Some((time, Scheduled::Finish(id))) = world.clock.events.peek_alone()
        && attempts.will_be_done(id)
        && let Some(job) = world.broker.next_in_place_of(id)
    {
        world.clock.skip_decision(time);
        attempts.announce_end(world, time, id);
        let (timeline, allocation) =
            (attempts.timeline(world, id), &world.broker.allocations()[id]);
        let (timeline, parts) = (&Timeline { state: State::Done, ..timeline }, &[allocation.first]);
        world.ledger.attempt(&Attempt { timeline, task: &allocation.task, parts, again: false });
        world.broker.replace(id, &job, world.clock.now());
        ended += 1;
        attempts.launch(world, reporter, id)?;
        if !attempts.is_predicted(id) {
            world.transfers.update_timer(&mut world.clock)?;
        }
    }
    Ok(ended)
}
