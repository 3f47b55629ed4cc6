//! The parts of a run that everything else acts on, and the steps that involve several of them.

use makespan_broker::{Broker, EdgeTransfer, RunId};
use makespan_model::{
    Directory, Endpoint, Event, Part, State, Task, TaskRef, Timeline, Transfer, UserId,
};

use crate::broadcasts::Broadcasts;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::ledger::Ledger;
use crate::observer::{Attempt, Reporter};
use crate::transfers::{Payload, Transfers};

#[derive(Debug)]
pub(crate) struct World {
    pub(crate) clock: Clock,
    pub(crate) broker: Broker,
    pub(crate) transfers: Transfers,
    pub(crate) broadcasts: Broadcasts,
    pub(crate) ledger: Ledger,
}

impl World {
    /// The host to which an attempt's input goes.
    pub(crate) fn host_of(&self, id: RunId) -> Endpoint {
        Endpoint::Host(self.broker.machines().node(self.broker.allocations()[id].first.node).host())
    }

    /// Adds up an attempt that has ended, and tells the observer.
    #[inline(always)]
    pub(crate) fn record_attempt(
        &mut self,
        reporter: &mut Reporter<'_>,
        id: RunId,
        timeline: &Timeline,
        again: bool,
    ) {
        let (task, parts) = self.broker.allocations().task_and_parts(id);
        let attempt = Attempt { timeline, task, parts, again };
        if !self.ledger.is_ahead_of(timeline.finish) {
            self.ledger.attempt(&attempt);
        }
        if reporter.is_observed() {
            // A copy, so that the timeline can stay in registers on the usual path.
            reporter.finish(&Attempt { timeline: &{ *timeline }, ..attempt });
        }
    }

    /// Sends `bytes` for `task`, and gives the token of the transfer.
    pub(crate) fn start_transfer(
        &mut self,
        time: f64,
        task: TaskRef,
        ends: (Endpoint, Endpoint),
        bytes: f64,
        payload: Payload,
    ) -> Result<u32> {
        self.transfers.start(&mut self.clock, time, ends, bytes, payload)?.ok_or_else(|| {
            let setup = self.broker.setup();
            let names = Directory::new(&setup.platform);
            let (src, dst) = (names.endpoint(ends.0), names.endpoint(ends.1));
            Box::new(Error::NoRoute { task: setup.describe(task), src, dst })
        })
    }

    /// Sends a parent's result to its child.
    pub(crate) fn send_edge(&mut self, reporter: &mut Reporter<'_>, edge: EdgeTransfer) -> Result {
        let (src, dst) = (Endpoint::Host(edge.src), Endpoint::Host(edge.dst));
        let transfer = Transfer { task: edge.child, user: edge.user, src, dst, bytes: edge.bytes };
        self.send(reporter, self.clock.now(), transfer, Payload::Edge(Box::new((transfer, edge))))
    }

    /// Starts a task that is nothing but a transfer.
    pub(crate) fn start_flow(
        &mut self,
        reporter: &mut Reporter<'_>,
        time: f64,
        flow: Transfer,
    ) -> Result {
        let node = match flow.dst {
            Endpoint::Host(host) => Some(host.node()),
            Endpoint::Broker => None,
        };
        let waiting = Timeline::waiting(flow.task, flow.user, &Task::bare(time, 0), State::Done);
        let timeline = Timeline { node, assign: time, ..waiting };
        let part = node.map(|node| Part { node, cores: 0 });
        reporter.event(time, &Event::Assign(flow.task, part.as_slice()));
        self.send(reporter, time, flow, Payload::Flow(Box::new((flow, timeline))))
    }

    /// Ends such a task.
    pub(crate) fn finish_flow(
        &mut self,
        reporter: &mut Reporter<'_>,
        time: f64,
        timeline: Timeline,
    ) {
        let (timeline, task) = (Timeline { finish: time, ..timeline }, Task::bare(0.0, 0));
        let attempt = Attempt { timeline: &timeline, task: &task, parts: &[], again: false };
        self.ledger.attempt(&attempt);
        reporter.finish(&attempt);
    }

    /// Sets the matrix of `source` on its way, if it has one. The copies count as its first task's.
    #[cold]
    pub(crate) fn start_broadcast(
        &mut self,
        reporter: &mut Reporter<'_>,
        time: f64,
        source: u32,
        user: UserId,
    ) -> Result {
        let setup = self.broker.setup();
        let Some(bytes) = setup.users[source as usize].workload.broadcast() else { return Ok(()) };
        self.broadcasts.begin(&setup.platform, source)?;
        let (task, broker) = (TaskRef { source, index: 0 }, Endpoint::Broker);
        self.pass_matrix_on(
            reporter,
            time,
            Transfer { task, user, src: broker, dst: broker, bytes },
        )
    }

    /// The destination of `copy` has all of it, and sends it to the next hosts.
    pub(crate) fn pass_matrix_on(
        &mut self,
        reporter: &mut Reporter<'_>,
        time: f64,
        copy: Transfer,
    ) -> Result {
        for child in self.broadcasts.children(copy.dst) {
            let transfer = Transfer { src: copy.dst, dst: Endpoint::Host(child), ..copy };
            self.send(reporter, time, transfer, Payload::Matrix(Box::new(transfer)))?;
        }
        Ok(())
    }

    fn send(
        &mut self,
        reporter: &mut Reporter<'_>,
        time: f64,
        transfer: Transfer,
        payload: Payload,
    ) -> Result {
        self.ledger.sent();
        reporter.event(time, &Event::Send(transfer));
        self.start_transfer(
            time,
            transfer.task,
            (transfer.src, transfer.dst),
            transfer.bytes,
            payload,
        )
        .map(drop)
    }

    /// Records that data other than an input or output has arrived.
    pub(crate) fn receive(&mut self, reporter: &mut Reporter<'_>, time: f64, transfer: Transfer) {
        self.ledger.arrived(&transfer);
        reporter.event(time, &Event::Arrive(transfer));
        self.clock.call_decision(time);
    }

    /// Records `count` identical tasks that will never run, or never finish.
    pub(crate) fn drop_tasks(&mut self, reporter: &mut Reporter<'_>, first: Timeline, count: u64) {
        self.ledger.dropped(&first, count);
        if !reporter.is_observed() {
            return;
        }
        let task = Task::bare(first.submit, first.cores);
        for index in first.task.index..first.task.index + count {
            let timeline = Timeline { task: TaskRef { index, ..first.task }, ..first };
            reporter.attempt(&Attempt {
                timeline: &timeline,
                task: &task,
                parts: &[],
                again: false,
            });
            reporter.event(self.clock.now(), &Event::Drop(timeline.task, timeline.state));
        }
    }
}
