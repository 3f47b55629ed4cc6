//! Taking the events of an instant off the queue, and passing each to its owner.

use super::Simulation;
use crate::clock::Scheduled;
use crate::error::Result;
use crate::observer::Reporter;
use crate::transfers::Payload;

impl Simulation {
    /// Handles events up to the end of an instant that calls for a decision, if one comes.
    #[inline(always)]
    pub(super) fn handle_events(&mut self, reporter: &mut Reporter<'_>) -> Result<bool> {
        while self.tasks_left > 0
            && let Some((time, event)) = self.world.clock.events.pop()
        {
            self.handle(reporter, time, event)?;
            // Only an event that calls for a decision opens an instant: predicted attempts have
            // fewer events than stepped ones, and must get the same instants. Reports exist only
            // for an observer, so they must not even change the order of other events.
            let is_report = matches!(event, Scheduled::ReportStart(_) | Scheduled::ReportEnd(_));
            if !self.world.clock.is_decision_due() && !is_report {
                self.handle_same_time(reporter)?;
            }
            if self.world.clock.is_decision_due() {
                self.handle_same_instant(reporter)?;
                return Ok(true);
            }
        }
        Ok(false)
    }

    #[inline(never)]
    fn handle_same_time(&mut self, reporter: &mut Reporter<'_>) -> Result {
        loop {
            while let Some((time, event)) = self.world.clock.events.pop_same_time() {
                self.handle(reporter, time, event)?;
            }
            if !self.world.transfers.update_timer(&mut self.world.clock)? {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn handle_same_instant(&mut self, reporter: &mut Reporter<'_>) -> Result {
        loop {
            while let Some((time, event)) = self.world.clock.events.pop_same_instant() {
                self.handle(reporter, time, event)?;
            }
            if !self.world.transfers.update_timer(&mut self.world.clock)? {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn handle(&mut self, reporter: &mut Reporter<'_>, time: f64, event: Scheduled) -> Result {
        // Most events are finishes, which must not pay for a call.
        if let Scheduled::Finish(id) = event {
            self.attempts.finish(&mut self.world, time, id);
            return Ok(());
        }
        self.handle_any(reporter, time, event)
    }

    #[inline(never)]
    fn handle_any(&mut self, reporter: &mut Reporter<'_>, time: f64, event: Scheduled) -> Result {
        let Self { world, attempts, .. } = self;
        match event {
            Scheduled::Start(id) => attempts.start(world, reporter, time, id)?,
            Scheduled::End(id) => attempts.end(world, reporter, time, id)?,
            Scheduled::Finish(id) => attempts.finish(world, time, id),
            Scheduled::Deadline(id) => attempts.reach_deadline(world, time, id),
            Scheduled::ReportStart(id) => attempts.report(world, reporter, time, id, true),
            Scheduled::ReportEnd(id) => attempts.report(world, reporter, time, id, false),
            Scheduled::TimeSharing => attempts.advance_time_sharing(world, reporter, time)?,
            Scheduled::Network => self.advance_network(reporter, time)?,
            Scheduled::Transfer(token) => {
                if world.transfers.advance_one(time, token)? {
                    self.deliver(reporter, time, token)?;
                }
            }
            Scheduled::Arrival(source) => {
                self.arrivals.note_due(source);
                world.clock.call_decision(time);
            }
            Scheduled::Outage => {
                self.outages.note_due();
                world.clock.call_decision(time);
            }
            Scheduled::Cloud => {
                self.cloud.iter_mut().for_each(|cloud| cloud.note_due());
                world.clock.call_decision(time);
            }
            Scheduled::Reservation => {
                self.reservation_edges -= 1;
                world.broker.note_reservation();
                world.clock.call_decision(time);
            }
            Scheduled::Wake => {
                self.wake.expire();
                self.is_woken = true;
                world.clock.call_decision(time);
            }
        }
        Ok(())
    }

    fn advance_network(&mut self, reporter: &mut Reporter<'_>, time: f64) -> Result {
        let Some(time) = self.world.transfers.advance(time, &mut self.delivered) else {
            return Ok(());
        };
        for place in 0..self.delivered.len() {
            self.deliver(reporter, time, self.delivered[place])?;
        }
        self.delivered.clear();
        self.world.transfers.look_ahead(&mut self.world.clock, time)
    }

    fn deliver(&mut self, reporter: &mut Reporter<'_>, time: f64, token: u32) -> Result {
        let Self { world, attempts, .. } = self;
        match world.transfers.take(token) {
            Payload::Input(id) => attempts.start(world, reporter, time, id)?,
            Payload::Output(id) => attempts.finish(world, time, id),
            Payload::Vm(vm) => self.cloud.iter_mut().for_each(|it| it.deliver(world, time, vm)),
            Payload::Edge(edge) => {
                let (transfer, edge) = *edge;
                world.receive(reporter, time, transfer);
                world.broker.deliver(&edge);
            }
            Payload::Flow(flow) => {
                let (transfer, timeline) = *flow;
                world.receive(reporter, time, transfer);
                world.finish_flow(reporter, time, timeline);
                self.tasks_left -= 1;
            }
            Payload::Matrix(copy) => {
                world.receive(reporter, time, *copy);
                world.pass_matrix_on(reporter, time, *copy)?;
                for id in world.broadcasts.deliver(copy.task.source, copy.dst) {
                    attempts.begin_stepped(world, reporter, id)?;
                }
            }
        }
        Ok(())
    }
}
