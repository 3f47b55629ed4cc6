//! The course of a run: input, computing, output.

use std::hint::black_box;

use makespan_broker::{Cluster, Run, RunId};
use makespan_kernel::instant_end;
use makespan_model::{Endpoint, Overrun, Setup, State, Timestamp};
use makespan_processor::Ticket;

use crate::engine::{Due, Engine};
use crate::transfers::{Cargo, Transfers};
use crate::{Error, Event};

/// Where the time of an input or output is known in advance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Foresight {
    Everywhere,
    /// On hosts that run one task at a time, since nothing else uses their links.
    OnSingleCores,
    /// Only for tasks that have none.
    WithoutTransfers,
    Nowhere,
}

impl Foresight {
    pub(crate) fn new(setup: &Setup, transfers: &Transfers) -> Self {
        let mut lists = setup.users.iter().filter_map(|user| user.workload.list());
        let other_traffic = lists.any(|list| !list.edges.is_empty() || !list.ends.is_empty());
        let broadcasts = setup.users.iter().any(|user| user.workload.broadcast().is_some());
        if broadcasts || !transfers.are_predictable() {
            Self::WithoutTransfers
        } else if transfers.never_contended {
            Self::Everywhere
        } else if transfers.dedicated && !other_traffic && setup.platform.vm_count() == 0 {
            Self::OnSingleCores
        } else {
            Self::WithoutTransfers
        }
    }

    /// The seconds of a run's input and output, if they have a route and nothing can slow them.
    #[inline(always)]
    fn transfers(self, run: &Run, cluster: &Cluster) -> Option<(f64, f64)> {
        let node = cluster.node(run.first.node);
        let known = match self {
            Self::Everywhere => true,
            Self::OnSingleCores if node.cores().count() == 1 && !node.is_time_shared() => true,
            Self::OnSingleCores | Self::WithoutTransfers => !run.task.nature.staged,
            Self::Nowhere => false,
        };
        known
            .then(|| cluster.reach(run.first.node).times(&run.task))
            .filter(|(input, output)| (input + output).is_finite())
    }
}

/// The state of the runs that are stepped through their phases.
#[derive(Debug, Default)]
pub(crate) struct Stepped {
    stages: Vec<Stage>,
    /// The runs whose deadline is in this instant.
    pub(crate) overdue: Vec<RunId>,
}

/// What has to be undone if a run is cut short, besides its timers.
#[derive(Clone, Copy, Debug, Default)]
enum Stage {
    #[default]
    Plain,
    /// Its host lacks a matrix that is being broadcast.
    Held,
    /// With the token of its input or output.
    Moving(u32),
    Sharing(Ticket),
}

impl Stepped {
    fn stage(&mut self, run: RunId) -> &mut Stage {
        if self.stages.len() <= run.index() {
            self.stages.resize(run.index() + 1, Stage::Plain);
        }
        &mut self.stages[run.index()]
    }
}

/// When a run is killed, if it is ever.
#[inline]
fn deadline(run: &Run) -> Option<f64> {
    (run.task.nature.overrun != Overrun::Continue && run.task.estimate > 0.0)
        .then_some(run.timeline.assign + run.task.estimate)
}

/// Ends a timeline in the instant from `time` to `limit`, and takes out what has not happened by
/// then. Every step within that instant counts as taken.
#[cold]
fn cut_short(run: &mut Run, time: f64, limit: f64, state: State) {
    let timeline = &mut run.timeline;
    let steps = [timeline.start, timeline.end].into_iter();
    let time = steps.filter(|&step| step <= limit).fold(time, f64::max);
    (timeline.start, timeline.end) = if timeline.start <= time {
        (timeline.start, timeline.end.min(time))
    } else {
        (f64::NAN, f64::NAN)
    };
    (timeline.finish, timeline.state) = (time, state);
}

impl Engine<'_, '_> {
    #[inline(always)]
    pub(crate) fn launch(&mut self, id: RunId) -> Result<(), Error> {
        if let Some(outages) = &mut self.outages {
            outages.enter(id, &self.broker);
        }
        let runs = &self.broker.runs;
        self.ledger.assigned(self.now, runs[id].timeline.task, runs.parts(id));
        if let (true, Some(observer)) = (self.wants_events, &mut self.observer) {
            let now = Timestamp { origin: self.origin, elapsed: self.now };
            observer.event(now, &Event::Assign(runs[id].timeline.task, runs.parts(id)));
        }
        let run = &runs[id];
        if !run.awaits_data {
            return self.begin(id);
        }
        // Its estimate runs from now, however long its parents' results take.
        self.agenda.rearm(deadline(run), Due::Deadline(id));
        Ok(())
    }

    /// Begins a run whose parents' results have come, unless it has ended in this very instant.
    pub(crate) fn begin_supplied(&mut self, id: RunId) -> Result<(), Error> {
        if !self.broker.runs[id].active {
            return Ok(());
        }
        self.agenda.disarm(Due::Deadline(id));
        self.begin(id)
    }

    #[inline(always)]
    fn begin(&mut self, id: RunId) -> Result<(), Error> {
        let (run, cluster) = (&mut self.broker.runs[id], &self.broker.cluster);
        if cluster.node(run.first.node).is_time_shared() {
            return self.begin_stepped(id);
        }
        let Some((input, output)) = self.foresight.transfers(run, cluster) else {
            return self.begin_stepped(id);
        };
        let start = self.now + input;
        let end = start + run.seconds;
        (run.timeline.start, run.timeline.end, run.timeline.finish) = (start, end, end + output);
        if let Some(deadline) =
            deadline(run).filter(|&deadline| end + output > instant_end(deadline))
        {
            cut_short(run, deadline.max(self.now), instant_end(deadline), State::Killed);
        }
        let timeline = run.timeline;
        if self.marks && !timeline.start.is_nan() {
            self.expect(timeline.start, Due::StartMark(id), false);
            self.expect(timeline.end, Due::EndMark(id), false);
        }
        self.expect(timeline.finish, Due::Finish(id), false);
        Ok(())
    }

    /// The seconds of a stepped run's input and output, unless they have to go through the network.
    fn known_transfers(&self, run: &Run) -> Option<(f64, f64)> {
        let known = self.foresight.transfers(run, &self.broker.cluster);
        known.or((!run.task.nature.staged).then_some((0.0, 0.0)))
    }

    /// Puts an event on the agenda, as a timer if it may have to be called off.
    #[inline(always)]
    fn expect(&mut self, time: f64, due: Due, may_be_killed: bool) {
        if may_be_killed || self.outages.is_some() {
            self.agenda.arm(time, due)
        } else {
            self.agenda.schedule(time, due)
        }
    }

    #[inline(never)]
    pub(crate) fn begin_stepped(&mut self, id: RunId) -> Result<(), Error> {
        if self.broadcasts.hold(self.broker.runs[id].timeline.task.source, self.host_of(id), id) {
            *self.stepped.stage(id) = Stage::Held;
            return Ok(());
        }
        if let Some(deadline) = deadline(&self.broker.runs[id]) {
            self.agenda.arm(deadline.max(self.now), Due::Deadline(id));
        }
        let run = &self.broker.runs[id];
        match self.known_transfers(run).map(|times| times.0) {
            Some(0.0) => self.reach_start(self.now, id),
            Some(input) => self.expect(self.now + input, Due::Start(id), deadline(run).is_some()),
            None => {
                let (task, ends) = (run.timeline.task, (Endpoint::Broker, self.host_of(id)));
                let token = self.ship(self.now, task, ends, run.task.input, Cargo::Input(id))?;
                *self.stepped.stage(id) = Stage::Moving(token);
            }
        }
        Ok(())
    }

    fn host_of(&self, id: RunId) -> Endpoint {
        Endpoint::Host(self.broker.cluster.node(self.broker.runs[id].first.node).host())
    }

    pub(crate) fn reach_start(&mut self, time: f64, id: RunId) {
        self.broker.runs[id].timeline.start = time;
        self.mark(time, id, true);
        let run = &self.broker.runs[id];
        let node = self.broker.cluster.node(run.first.node);
        if !node.is_time_shared() {
            *self.stepped.stage(id) = Stage::Plain;
            return self.expect(time + run.seconds, Due::End(id), deadline(run).is_some());
        }
        let ticket = self.shares.join(time, (id, run), node.cores().count(), &mut self.agenda);
        *self.stepped.stage(id) = Stage::Sharing(ticket);
    }

    pub(crate) fn advance_shared(&mut self, time: f64) -> Result<(), Error> {
        while let Some(id) = self.shares.pop_ended(time, &mut self.agenda) {
            let run = &mut self.broker.runs[id];
            run.timeline.delay = (time - run.timeline.start - run.seconds).max(0.0);
            self.reach_end(time, id)?;
        }
        // Reading them now brings them into the cache.
        for id in self.shares.upcoming() {
            let Run { task, timeline, seconds, .. } = &self.broker.runs[id];
            black_box((*seconds, timeline.start, timeline.state, task.nature));
            black_box(self.stepped.stages[id.index()]);
        }
        Ok(())
    }

    pub(crate) fn reach_end(&mut self, time: f64, id: RunId) -> Result<(), Error> {
        self.broker.runs[id].timeline.end = time;
        self.mark(time, id, false);
        *self.stepped.stage(id) = Stage::Plain;
        let run = &self.broker.runs[id];
        match self.known_transfers(run).map(|times| times.1) {
            Some(0.0) => self.reach_finish(time, id),
            Some(output) => self.expect(time + output, Due::Finish(id), deadline(run).is_some()),
            None => {
                let (task, ends) = (run.timeline.task, (self.host_of(id), Endpoint::Broker));
                let token = self.ship(time, task, ends, run.task.output, Cargo::Output(id))?;
                *self.stepped.stage(id) = Stage::Moving(token);
            }
        }
        Ok(())
    }

    pub(crate) fn receive_output(&mut self, time: f64, id: RunId) {
        *self.stepped.stage(id) = Stage::Plain;
        self.reach_finish(time, id);
    }

    #[inline(always)]
    pub(crate) fn reach_finish(&mut self, time: f64, id: RunId) {
        let run = &mut self.broker.runs[id];
        (run.timeline.finish, run.active) = (time, false);
        if !self.stepped.stages.is_empty() && deadline(run).is_some() {
            self.agenda.disarm(Due::Deadline(id));
        }
        self.finished.push(id);
        self.call_decision(time);
    }

    /// Tells of a run that begins to compute, or else stops.
    pub(crate) fn mark(&mut self, time: f64, id: RunId, begins: bool) {
        if self.marks {
            self.ledger.computing(time, self.broker.runs.parts(id), begins);
            let timeline = self.broker.runs[id].timeline;
            self.emit(
                time,
                &if begins {
                    Event::Start(timeline.task)
                } else {
                    Event::End(timeline.task, timeline.delay)
                },
            );
        }
    }

    pub(crate) fn reach_deadline(&mut self, time: f64, id: RunId) {
        self.stepped.overdue.push(id);
        self.call_decision(time);
    }

    pub(crate) fn kill_overdue(&mut self) {
        for run in std::mem::take(&mut self.stepped.overdue) {
            self.interrupt(run, State::Killed);
        }
    }

    /// Ends a run now, unless it has finished.
    pub(crate) fn interrupt(&mut self, id: RunId, state: State) {
        let (now, host) = (self.now, self.host_of(id));
        let run = &mut self.broker.runs[id];
        if !run.active {
            return;
        }
        match std::mem::take(self.stepped.stage(id)) {
            Stage::Plain => {}
            Stage::Held => self.broadcasts.forget(run.timeline.task.source, host, id),
            Stage::Moving(token) => self.transfers.cancel(now, token, &mut self.agenda),
            Stage::Sharing(ticket) => {
                let needed = self.shares.leave(now, run.first.node, ticket, &mut self.agenda);
                if let Some(served) = needed.map(|needed| run.seconds - needed) {
                    run.timeline.delay = (now - run.timeline.start - served).max(0.0);
                }
            }
        }
        let [started, ended] =
            [run.timeline.start, run.timeline.end].map(|step| step <= self.limit);
        cut_short(run, now, self.limit, state);
        let time = run.timeline.finish;
        for due in [Due::Start, Due::End, Due::StartMark, Due::EndMark, Due::Finish] {
            self.agenda.disarm(due(id));
        }
        if started && !ended {
            self.mark(time, id, false);
        }
        self.reach_finish(time, id);
        self.now = now;
    }
}
