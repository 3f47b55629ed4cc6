//! Attempts whose times cannot be predicted, from phase to phase.

use std::hint::black_box;

use makespan_broker::{Allocation, RunId, run_id};
use makespan_model::{Endpoint, Event};

use super::progress::Phase;
use super::{Attempts, deadline, shared_task};
use crate::clock::Scheduled;
use crate::error::Result;
use crate::observer::Reporter;
use crate::transfers::Payload;
use crate::world::World;

/// How many time-shared attempts are brought into the cache together.
const FETCHED_TOGETHER: usize = 16;

impl Attempts {
    /// Asks for the input of an attempt that is not predicted, unless its host lacks a matrix.
    #[inline(never)]
    pub(crate) fn begin_stepped(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        id: RunId,
    ) -> Result {
        world.broker.note_start(id, f64::INFINITY);
        let (allocation, now, host) =
            (&world.broker.allocations()[id], world.clock.now(), world.host_of(id));
        let known = self.known_transfers(world, allocation);
        let progress = &mut self.progress[id.index()];
        if world.broadcasts.hold(allocation.name.source, host, id) {
            progress.phase = Phase::AwaitingMatrix;
            return Ok(());
        }
        progress.phase = Phase::Waiting;
        let deadline = deadline(allocation).map(|deadline| deadline.max(now));
        world.clock.set(&mut progress.deadline, deadline, Scheduled::Deadline(id))?;
        match known {
            Some((0.0, _)) => self.start(world, reporter, now, id),
            Some((input, _)) => {
                world.clock.set(&mut progress.next, Some(now + input), Scheduled::Start(id))
            }
            None => {
                let (name, bytes) = (allocation.name, allocation.task.input);
                let token = world.start_transfer(
                    now,
                    name,
                    (Endpoint::Broker, host),
                    bytes,
                    Payload::Input(id),
                )?;
                progress.phase = Phase::Transferring(token);
                Ok(())
            }
        }
    }

    /// The seconds of a stepped attempt's input and output, unless they go through the network.
    #[inline(always)]
    fn known_transfers(&self, world: &World, allocation: &Allocation) -> Option<(f64, f64)> {
        let known = self.predictable.times(allocation, &world.broker);
        known.or((!allocation.task.nature.staged).then_some((0.0, 0.0)))
    }

    /// A stepped attempt has its input, and begins to compute.
    pub(crate) fn start(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        time: f64,
        id: RunId,
    ) -> Result {
        world.broker.note_start(id, time);
        let (allocation, progress) =
            (&world.broker.allocations()[id], &mut self.progress[id.index()]);
        progress.next.expire();
        progress.start = time;
        world.ledger.computing(time, world.broker.allocations().parts(id), true);
        reporter.event(time, &Event::Start(allocation.name));
        let processor = world.broker.machines().node(allocation.first.node).processor();
        if !processor.is_time_shared() && !self.shares_hosts {
            progress.phase = Phase::Waiting;
            progress.execution.resume(time);
            return world.clock.set(
                &mut progress.next,
                Some(progress.execution.end()),
                Scheduled::End(id),
            );
        }
        progress.phase = Phase::TimeSharing;
        let task = shared_task(id, allocation);
        if self.time_sharing.start(time, task, processor, &mut progress.execution) {
            self.set_time_sharing_timer(world)?;
        }
        self.change_demand(world, time, id, true)
    }

    /// An attempt begins to compute, or else stops, which may change what all VMs of its host get.
    #[inline]
    pub(super) fn change_demand(
        &mut self,
        world: &mut World,
        time: f64,
        id: RunId,
        begins: bool,
    ) -> Result {
        if !self.shares_hosts {
            return Ok(());
        }
        let part = world.broker.allocations()[id].first;
        world.broker.fleet().into_iter().for_each(|fleet| fleet.computing(time, part, begins));
        self.follow_shares(world, time)
    }

    /// Lets the tasks of each VM compute at the share that its host gives it from `time` on.
    #[inline(never)]
    pub(crate) fn follow_shares(&mut self, world: &mut World, time: f64) -> Result {
        let Some(fleet) = world.broker.fleet().filter(|_| self.shares_hosts) else { return Ok(()) };
        fleet.take_shares(|vm, share| self.time_sharing.set_share(time, vm, share));
        self.set_time_sharing_timer(world)
    }

    pub(super) fn set_time_sharing_timer(&mut self, world: &mut World) -> Result {
        world.clock.set(
            &mut self.time_sharing_timer,
            self.time_sharing.next_event(),
            Scheduled::TimeSharing,
        )
    }

    /// The timer of the time-shared nodes has come.
    pub(crate) fn advance_time_sharing(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        time: f64,
    ) -> Result {
        self.time_sharing_timer.expire();
        let mut ended = std::mem::take(&mut self.ended);
        self.upcoming.extend(self.time_sharing.advance(time, &mut ended));
        for id in ended.drain(..).map(|token| run_id(token as usize)) {
            let progress = &mut self.progress[id.index()];
            progress.delay =
                (time - progress.start - world.broker.allocations()[id].seconds).max(0.0);
            self.change_demand(world, time, id, false)?;
            self.end(world, reporter, time, id)?;
        }
        self.ended = ended;
        // A prefetch. Among a million attempts each read misses the cache, and the misses overlap
        // only if they come together. So those that end soon are read now.
        if self.upcoming.len() >= FETCHED_TOGETHER {
            for id in self.upcoming.drain(..).map(|token| run_id(token as usize)) {
                let progress = &self.progress[id.index()];
                black_box((progress.start, progress.execution, progress.state));
                black_box(world.broker.allocations().get(id).map(|allocation| {
                    (
                        allocation.task.submit,
                        allocation.task.nature,
                        allocation.seconds,
                        allocation.awaits_data,
                    )
                }));
            }
        }
        self.set_time_sharing_timer(world)
    }

    /// A stepped attempt has done its work, and sends its output.
    pub(crate) fn end(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        time: f64,
        id: RunId,
    ) -> Result {
        let allocation = &world.broker.allocations()[id];
        let known = self.known_transfers(world, allocation);
        let progress = &mut self.progress[id.index()];
        progress.next.expire();
        (progress.end, progress.phase) = (time, Phase::Waiting);
        world.ledger.computing(time, world.broker.allocations().parts(id), false);
        reporter.event(time, &Event::End(allocation.name, progress.delay));
        match known {
            Some((_, 0.0)) => self.finish(world, time, id),
            Some((_, output)) => {
                world.clock.set(&mut progress.next, Some(time + output), Scheduled::Finish(id))?
            }
            None => {
                let (name, bytes, host) =
                    (allocation.name, allocation.task.output, world.host_of(id));
                let token = world.start_transfer(
                    time,
                    name,
                    (host, Endpoint::Broker),
                    bytes,
                    Payload::Output(id),
                )?;
                progress.phase = Phase::Transferring(token);
            }
        }
        Ok(())
    }
}
