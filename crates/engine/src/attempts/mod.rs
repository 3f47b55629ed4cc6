//! The course of each attempt at a task: input, computing, output.
//!
//! An attempt that nothing can slow is *predicted*: all its times are worked out when it begins,
//! and it costs one event. Any other is stepped through its phases. Either can be interrupted.

mod progress;
mod stepped;

use makespan_broker::{Allocation, RunId};
use makespan_kernel::{Timer, instant_end};
use makespan_model::{Event, Overrun, State, Timeline};
use makespan_processor::{SharedTask, TimeSharing};

use crate::clock::Scheduled;
use crate::error::Result;
use crate::observer::Reporter;
use crate::prediction::Predictable;
use crate::streaks::{Streak, Streaks};
use crate::world::World;
use progress::{Phase, Progress};

/// The attempts that hold cores.
#[derive(Debug)]
pub(crate) struct Attempts {
    /// By id.
    progress: Vec<Progress>,
    /// By id, for telling an observer of the start and the end of a predicted attempt.
    reports: Vec<[Timer; 2]>,
    predictable: Predictable,
    predicted: u64,
    streaks: Streaks,
    /// Whether VMs share hosts. All attempts then compute as under time-sharing.
    shares_hosts: bool,
    time_sharing: TimeSharing,
    time_sharing_timer: Timer,
    /// The tokens of the time-shared attempts that have just ended, and of some that soon will.
    ended: Vec<u32>,
    upcoming: Vec<u32>,
    /// Those whose deadline is in this instant.
    overdue: Vec<RunId>,
    /// Those that have finished in this instant.
    finished: Vec<RunId>,
}

impl Attempts {
    pub(crate) fn new(world: &World, predictable: Predictable) -> Self {
        let cloud = world.broker.setup().platform.cloud.as_ref();
        let shares_hosts = cloud.is_some_and(|cloud| cloud.shares_hosts());
        let mut nodes = world.broker.machines().nodes().iter();
        let last_shared = nodes.rposition(|node| shares_hosts || node.is_time_shared());
        Self {
            progress: Vec::new(),
            reports: Vec::new(),
            predictable,
            predicted: 0,
            streaks: Streaks::new(world.broker.setup(), world.broker.machines().nodes().len()),
            shares_hosts,
            time_sharing: TimeSharing::new(last_shared.map_or(0, |last| last + 1)),
            time_sharing_timer: Timer::default(),
            ended: Vec::new(),
            upcoming: Vec::new(),
            overdue: Vec::new(),
            finished: Vec::new(),
        }
    }

    /// How many have been predicted.
    pub(crate) fn predicted(&self) -> u64 {
        self.predicted
    }

    #[inline(always)]
    pub(crate) fn streaks(&self) -> &Streaks {
        &self.streaks
    }

    pub(crate) fn forbid_streaks(&mut self) {
        self.streaks = Streaks::default();
    }

    /// The streak of a running attempt that will be done, so that an identical one would be too.
    pub(crate) fn streak_to_continue(&self, id: RunId) -> Option<Streak> {
        self.streaks.of(id).filter(|_| self.progress[id.index()].state == State::Done)
    }

    #[inline(always)]
    pub(crate) fn is_predicted(&self, id: RunId) -> bool {
        self.progress[id.index()].phase == Phase::Predicted
    }

    /// Whether an attempt will be done, and has no event left but its finish.
    #[inline(always)]
    pub(crate) fn will_be_done(&self, id: RunId) -> bool {
        let Progress { phase, state, .. } = self.progress[id.index()];
        matches!(phase, Phase::Predicted | Phase::PredictedToEnd) && state == State::Done
    }

    /// Tells the ledger of an end that was kept from it until the finish.
    #[inline(always)]
    pub(crate) fn announce_end(&self, world: &mut World, time: f64, id: RunId) {
        if self.progress[id.index()].phase == Phase::PredictedToEnd {
            stop_computing(world, time, id);
        }
    }

    /// Lets an attempt in a streak stand for the one so many `places` later, of which the ledger knows.
    pub(crate) fn skip(&mut self, world: &mut World, id: RunId, places: u64) -> Result {
        let finish = self.streaks.skip(id, places);
        world.clock.set(&mut self.progress[id.index()].next, finish, Scheduled::Finish(id))
    }

    /// The timeline of an attempt, with the times that are predicted.
    #[inline(always)]
    pub(crate) fn timeline(&self, world: &World, id: RunId) -> Timeline {
        let Progress { start, end, finish, delay, state, .. } = self.progress[id.index()];
        Timeline { start, end, finish, delay, ..world.broker.allocations()[id].timeline(state) }
    }

    /// Puts those that have finished in this instant in the order in which they took their cores.
    #[inline(always)]
    pub(crate) fn close_instant(&mut self, world: &World) {
        let allocations = world.broker.allocations();
        if self.finished.len() > 1 {
            self.finished.sort_unstable_by_key(|&id| allocations[id].order);
        }
        if self.streaks.follow_any() {
            self.finished.iter().for_each(|&id| self.streaks.end(id, &allocations[id]));
        }
    }

    #[inline(always)]
    pub(crate) fn finished(&self) -> &[RunId] {
        &self.finished
    }

    #[inline(always)]
    pub(crate) fn clear_finished(&mut self) {
        self.finished.clear();
    }

    /// Begins an attempt that has just been given its cores.
    #[inline(always)]
    pub(crate) fn launch(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        id: RunId,
    ) -> Result {
        let (allocations, now) = (world.broker.allocations(), world.clock.now());
        let allocation = &allocations[id];
        if reporter.wants_events() || world.ledger.follows_assignments() {
            world.ledger.assigned(now, allocation.name, allocations.parts(id));
            reporter.event(now, &Event::Assign(allocation.name, allocations.parts(id)));
        }
        if self.progress.len() <= id.index() {
            self.progress.resize(id.index() + 1, Progress::new(0.0));
        }
        if allocation.awaits_data {
            let progress = &mut self.progress[id.index()];
            *progress = Progress::new(allocation.seconds);
            // Its estimate runs from now, however long its parents' results take.
            return world.clock.set(
                &mut progress.deadline,
                deadline(allocation),
                Scheduled::Deadline(id),
            );
        }
        self.begin(world, reporter, id)
    }

    /// Begins one whose parents' results have come, unless it has ended in this very instant.
    pub(crate) fn supply(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        id: RunId,
    ) -> Result {
        let progress = &mut self.progress[id.index()];
        if progress.phase == Phase::Finished {
            return Ok(());
        }
        progress.deadline.cancel(&mut world.clock.events);
        self.begin(world, reporter, id)?;
        // `min` passes over NaN, which a start is until it is known.
        world.broker.note_start(id, self.progress[id.index()].start.min(f64::INFINITY));
        Ok(())
    }

    #[inline(always)]
    fn begin(&mut self, world: &mut World, reporter: &mut Reporter<'_>, id: RunId) -> Result {
        let (allocation, now) = (&world.broker.allocations()[id], world.clock.now());
        let is_shared = world.broker.machines().node(allocation.first.node).is_time_shared();
        let times =
            if is_shared { None } else { self.predictable.times(allocation, &world.broker) };
        let mut progress = Progress::new(allocation.seconds);
        let Some((input, output)) = times else {
            self.progress[id.index()] = progress;
            return self.begin_stepped(world, reporter, id);
        };
        self.predicted += 1;
        progress.phase = Phase::Predicted;
        progress.start = now + input;
        progress.execution.resume(progress.start);
        progress.end = progress.execution.end();
        progress.finish = progress.end + output;
        if self.streaks.follow(allocation) {
            let duration = input + allocation.seconds + output;
            progress.finish_at(self.streaks.begin(id, allocation, now, duration), output > 0.0);
        }
        if let Some(deadline) = deadline(allocation)
            && progress.finish > instant_end(deadline)
        {
            progress.cut_short(deadline.max(now), instant_end(deadline), State::Killed);
        }
        if reporter.wants_events() || world.ledger.follows_load() {
            // The energy meter is quicker with few changes ahead, so it is told of an end that
            // falls on the finish only then.
            if progress.end == progress.finish {
                progress.phase = Phase::PredictedToEnd;
            }
            self.announce(world, reporter, id, (progress.start, progress.end), progress.phase)?;
        }
        progress.next = world.clock.events.schedule(progress.finish, Scheduled::Finish(id))?.into();
        self.progress[id.index()] = progress;
        Ok(())
    }

    /// Tells the ledger when a predicted attempt will compute, and prepares to tell the observer.
    #[inline(never)]
    fn announce(
        &mut self,
        world: &mut World,
        reporter: &Reporter<'_>,
        id: RunId,
        (start, end): (f64, f64),
        phase: Phase,
    ) -> Result {
        if start.is_nan() {
            return Ok(());
        }
        let parts = world.broker.allocations().parts(id);
        world.ledger.computing(start, parts, true);
        if phase == Phase::Predicted {
            world.ledger.computing(end, parts, false);
        }
        if reporter.wants_events() {
            self.reports.resize(self.progress.len(), Default::default());
            let [at_start, at_end] = &mut self.reports[id.index()];
            world.clock.set(at_start, Some(start), Scheduled::ReportStart(id))?;
            world.clock.set(at_end, Some(end), Scheduled::ReportEnd(id))?;
        }
        Ok(())
    }

    /// Tells the observer that a predicted attempt begins to compute, or else stops.
    pub(crate) fn report(
        &mut self,
        world: &World,
        reporter: &mut Reporter<'_>,
        time: f64,
        id: RunId,
        begins: bool,
    ) {
        self.reports[id.index()][usize::from(!begins)].expire();
        let name = world.broker.allocations()[id].name;
        reporter.event(time, &if begins { Event::Start(name) } else { Event::End(name, 0.0) });
    }

    /// An attempt has delivered its output.
    #[inline(always)]
    pub(crate) fn finish(&mut self, world: &mut World, time: f64, id: RunId) {
        self.announce_end(world, time, id);
        let progress = &mut self.progress[id.index()];
        progress.next.expire();
        progress.deadline.cancel(&mut world.clock.events);
        (progress.finish, progress.phase) = (time, Phase::Finished);
        self.finished.push(id);
        world.clock.call_decision(time);
    }

    /// An attempt has used up its estimate. It escapes if it finishes in this instant.
    pub(crate) fn reach_deadline(&mut self, world: &mut World, time: f64, id: RunId) {
        self.progress[id.index()].deadline.expire();
        self.overdue.push(id);
        world.clock.call_decision(time);
    }

    #[inline(always)]
    pub(crate) fn kill_overdue(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
    ) -> Result {
        if self.overdue.is_empty() {
            return Ok(());
        }
        let mut overdue = std::mem::take(&mut self.overdue).into_iter();
        overdue.try_for_each(|id| self.interrupt(world, reporter, id, State::Killed))
    }

    /// Ends an attempt at the close of this instant, unless it has finished.
    #[inline(never)]
    pub(crate) fn interrupt(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        id: RunId,
        state: State,
    ) -> Result {
        let (now, limit, host) =
            (world.clock.now(), world.clock.events.instant_end(), world.host_of(id));
        let (allocation, parts) =
            (&world.broker.allocations()[id], world.broker.allocations().parts(id));
        self.streaks.end(id, allocation);
        let progress = &mut self.progress[id.index()];
        let (has_started, has_ended, phase) =
            (progress.start <= limit, progress.end <= limit, progress.phase);
        match phase {
            Phase::Finished => return Ok(()),
            Phase::AwaitingMatrix => world.broadcasts.forget(allocation.name.source, host, id),
            Phase::Transferring(token) => world.transfers.cancel(&mut world.clock, token),
            Phase::TimeSharing => {
                self.time_sharing.stop(now, shared_task(id, allocation), &mut progress.execution);
                let served = allocation.seconds - progress.execution.remaining(now);
                progress.delay = (now - progress.start - served).max(0.0);
            }
            Phase::Waiting | Phase::Predicted | Phase::PredictedToEnd => {
                progress.execution.stop(now)
            }
        }
        // The ledger was told ahead of a start or an end that will not come. The opposite call for
        // the same time takes it back.
        if phase == Phase::Predicted && progress.end > limit {
            world.ledger.computing(progress.end, parts, true);
        }
        if progress.start > limit {
            world.ledger.computing(progress.start, parts, false);
        }
        progress.cut_short(now, limit, state);
        progress.phase = Phase::Finished;
        let reports = self.reports.get_mut(id.index()).into_iter().flatten();
        for timer in reports.chain([&mut progress.next, &mut progress.deadline]) {
            timer.cancel(&mut world.clock.events);
        }
        if has_started && !has_ended {
            world.ledger.computing(progress.finish, parts, false);
            reporter.event(progress.finish, &Event::End(allocation.name, progress.delay));
        }
        self.finished.push(id);
        if phase != Phase::TimeSharing {
            return Ok(());
        }
        self.change_demand(world, now, id, false)?;
        self.set_time_sharing_timer(world)
    }
}

#[inline(never)]
fn stop_computing(world: &mut World, time: f64, id: RunId) {
    world.ledger.computing(time, world.broker.allocations().parts(id), false);
}

/// When an attempt is killed, if it is ever.
#[inline]
fn deadline(allocation: &Allocation) -> Option<f64> {
    let task = &allocation.task;
    (task.nature.overrun != Overrun::Continue && task.estimate > 0.0)
        .then_some(allocation.assign + task.estimate)
}

fn shared_task(id: RunId, allocation: &Allocation) -> SharedTask {
    SharedTask {
        token: id.index() as u32,
        node: allocation.first.node,
        cores: allocation.first.cores,
    }
}
