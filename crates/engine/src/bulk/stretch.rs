//! Finding out for how long nothing will happen but identical tasks following each other.

use makespan_broker::{Job, RunId, Successor};
use makespan_kernel::instant_end;
use makespan_model::NodeId;

use crate::attempts::Attempts;
use crate::clock::Scheduled;
use crate::streaks::Streak;
use crate::world::World;

/// Times that differ by this much, relatively, are surely in different instants.
const APART: f64 = 2e-12;
/// Streaks that differ by this little are in one instant for good.
const TOGETHER: f64 = 1e-13;
/// How many ends are tried for one that lies between instants.
const TRIES: usize = 32;

/// A running attempt, and the identical ones that will follow it in its place.
#[derive(Clone, Copy, Debug)]
pub(super) struct Lane {
    pub(super) id: RunId,
    pub(super) streak: Streak,
    pub(super) successor: Successor,
}

#[derive(Debug)]
pub(super) struct Stretch {
    /// Those of the standing order come first. If users take turns, they are in order of service.
    pub(super) lanes: Vec<Lane>,
    pub(super) standing_lanes: usize,
    /// The jobs that take turns there.
    pub(super) turn: Vec<Job>,
    /// It lies between two instants, and after a finish of each lane.
    pub(super) end: f64,
    /// So early that whatever runs at the end has begun well after it, in a decision of its own.
    pub(super) skip_until: f64,
}

impl Stretch {
    /// One that ends before `limit`.
    pub(super) fn find(
        world: &World,
        attempts: &Attempts,
        limit: f64,
        needs_shares: bool,
    ) -> Option<Self> {
        if !world.broker.runs_unattended() {
            return None;
        }
        let (turn, now) = (world.broker.standing_turn(), world.clock.now());
        let mut lanes = lanes(world, attempts, turn.first());
        let mut horizon = first_other_event(world, &lanes).min(limit);
        // Not by id, since those depend on whether earlier stretches were stepped through.
        lanes.sort_by_key(|lane| {
            (queue_of(world, lane), node_of(world, lane), lane.streak.finish().to_bits())
        });
        let (end, skip_until) = loop {
            let latest = (horizon * (1.0 - APART)).min(now + supply_lasts(world, &lanes, &turn));
            let end = between_instants(&lanes, latest.max(now))?;
            let longest = lanes.iter().map(|lane| lane.streak.duration).fold(0.0, f64::max);
            let skip_until = end - 1.5 * longest;
            if (skip_until - now) * rate(&lanes) >= (lanes.len() * turn.len().max(1)) as f64 {
                break (end, skip_until);
            }
            // The quick lanes may still have a stretch before the next finish of a slow one.
            let slow = lanes.extract_if(.., |lane| 2.0 * lane.streak.duration >= longest);
            horizon = slow.map(|lane| lane.streak.finish()).fold(horizon, f64::min);
        };
        let standing_lanes = lanes.partition_point(|lane| queue_of(world, lane).is_none());
        let has_known_shares = turn.len() <= 1
            || !needs_shares
            || sort_into_cycle(world, &mut lanes[..standing_lanes], end);
        has_known_shares.then_some(Self { lanes, standing_lanes, turn, end, skip_until })
    }
}

/// In order of id.
fn lanes(world: &World, attempts: &Attempts, head: Option<&Job>) -> Vec<Lane> {
    let lane = |id| {
        let streak = attempts.streak_to_continue(id).filter(|streak| streak.duration > 0.0)?;
        let has_transfers = streak.duration != world.broker.allocations()[id].seconds;
        let successor = world.broker.successor(id, head)?;
        world.ledger.takes_series(has_transfers).then_some(Lane { id, streak, successor })
    };
    world.broker.allocations().running().filter_map(lane).collect()
}

fn node_of(world: &World, lane: &Lane) -> NodeId {
    world.broker.allocations()[lane.id].first.node
}

fn queue_of(world: &World, lane: &Lane) -> Option<NodeId> {
    matches!(lane.successor, Successor::Queued(_)).then(|| node_of(world, lane))
}

fn first_other_event(world: &World, lanes: &[Lane]) -> f64 {
    world.clock.events.earliest(|event| match event {
        Scheduled::Finish(id) => lanes.binary_search_by_key(id, |lane| lane.id).is_err(),
        Scheduled::ReportStart(_) | Scheduled::ReportEnd(_) => false,
        _ => true,
    })
}

/// Tasks a second.
fn rate(lanes: &[Lane]) -> f64 {
    lanes.iter().map(|lane| 1.0 / lane.streak.duration).sum()
}

/// For how many seconds every job is sure to have tasks left, and the ledger room for their waits.
fn supply_lasts(world: &World, lanes: &[Lane], turn: &[Job]) -> f64 {
    // In any time, a lane takes at most one task more than its rate says.
    let lasts =
        |lanes: &[Lane], tasks: u64| (tasks as f64 - (lanes.len() + 1) as f64) / rate(lanes);
    let of_one_supply = |sharing: &[Lane]| {
        let jobs = match &sharing[0].successor {
            Successor::Standing => turn,
            Successor::Queued(job) => std::slice::from_ref(job),
        };
        let rounds = jobs.iter().map(|job| job.count() - 1).min().unwrap_or(0);
        let room = jobs.iter().map(|job| world.ledger.room_in_order(job.user())).min().unwrap_or(0);
        (lasts(sharing, rounds.saturating_mul(jobs.len() as u64)), room)
    };
    let supplies =
        lanes.chunk_by(|a, b| queue_of(world, a) == queue_of(world, b)).map(of_one_supply);
    let least = supplies.reduce(|a, b| (a.0.min(b.0), a.1.min(b.1)));
    least.map_or(0.0, |(seconds, room)| seconds.min(lasts(lanes, room)))
}

/// A time up to `latest` that is in no instant with a finish.
fn between_instants(lanes: &[Lane], latest: f64) -> Option<f64> {
    let shortest = lanes.iter().map(|lane| lane.streak.duration).reduce(f64::min)?;
    let is_clear = |&time: &f64| {
        let has_gaps = time > 0.0 && shortest > APART * time;
        has_gaps
            && lanes.iter().all(|lane| {
                let finishes = lane.streak.finishes();
                finishes.at(finishes.count_until(time * (1.0 - APART))) > time * (1.0 + APART)
            })
    };
    // A share that is far from any simple fraction does not meet the same lanes again.
    (0..TRIES).map(|tried| latest - 0.382 * shortest * tried as f64).find(is_clear)
}

/// Puts lanes in the order in which they are served, and says whether that is the same in each
/// round until `end`. On unequal hosts it is not, and only stepping tells whose task runs where.
fn sort_into_cycle(world: &World, lanes: &mut [Lane], end: f64) -> bool {
    let class = |lane: &Lane| world.broker.speed_class(node_of(world, lane));
    if !lanes.iter().all(|lane| class(lane) == class(&lanes[0])) {
        return false;
    }
    lanes.sort_by(|a, b| a.streak.finish().total_cmp(&b.streak.finish()));
    let Some(last) = lanes.last() else { return true };
    let mut previous = last.streak.finish() - last.streak.duration;
    let are_tied = |a: &Lane, b: &Lane| b.streak.finish() <= instant_end(a.streak.finish());
    lanes.chunk_by_mut(are_tied).all(|tied| {
        let (first, last) = (tied[0].streak.finish(), tied[tied.len() - 1].streak.finish());
        let gap = first - std::mem::replace(&mut previous, last);
        tied.sort_by_key(|lane| node_of(world, lane));
        gap > APART * end && last - first <= TOGETHER * first
    })
}
