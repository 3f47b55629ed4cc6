//! The run loop: all events of an instant, then one decision.

use makespan_broker::{Broker, Policy, Refused, RunId, Scheduler};
use makespan_host::FailureEvent;
use makespan_kernel::{Agenda, instant_end};
use makespan_model::{Setup, State, Task, TaskRef, Timeline, Timestamp};

use crate::arrivals::Feed;
use crate::broadcasts::Broadcasts;
use crate::outages::Outages;
use crate::phases::{Foresight, Stepped};
use crate::sharing::Shares;
use crate::transfers::Transfers;
use crate::{Attempt, Error, Event, Ledger, Observer, Summary};

/// After so many decisions with nothing running or still to come, and no task ending, a run is stuck.
const IDLE_DECISIONS: u32 = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Due {
    Finish(RunId),
    /// A stepped run's input has come.
    Start(RunId),
    /// A stepped run has done its work.
    End(RunId),
    /// A foreseen run begins to compute, and somebody wants to know.
    StartMark(RunId),
    EndMark(RunId),
    /// A stepped run has used up its estimate.
    Deadline(RunId),
    /// Some task on a time-shared node has done its work.
    Shared,
    /// A source has tasks to submit.
    Arrival(u32),
    /// The network has to be advanced.
    Network,
    /// The transfer with this token arrives uncontended, or enters the torus.
    Landing(u32),
    Failure(FailureEvent),
    Wake,
}

pub(crate) struct Engine<'s, 'o> {
    pub(crate) setup: &'s Setup,
    pub(crate) origin: f64,
    policy: &'s str,
    scheduler: Box<dyn Scheduler>,
    pub(crate) agenda: Agenda<Due>,
    pub(crate) broker: Broker,
    pub(crate) ledger: Ledger,
    pub(crate) observer: Option<&'o mut dyn Observer>,
    pub(crate) wants_events: bool,
    pub(crate) foresight: Foresight,
    /// Whether foreseen runs need their marks.
    pub(crate) marks: bool,
    pub(crate) stepped: Stepped,
    pub(crate) shares: Shares,
    pub(crate) transfers: Transfers,
    pub(crate) broadcasts: Broadcasts,
    pub(crate) outages: Option<Outages<'s>>,
    pub(crate) feeds: Vec<Feed<'s>>,
    /// The time of the latest event that called for a decision.
    pub(crate) now: f64,
    /// The last time that belongs to this instant.
    pub(crate) limit: f64,
    pub(crate) decision_due: bool,
    /// The sources with tasks to submit in this instant.
    pub(crate) arriving: Vec<u32>,
    /// The runs that have finished in this instant.
    pub(crate) finished: Vec<RunId>,
    /// The tasks that have not ended, submitted or not.
    pub(crate) outstanding: u64,
    /// The sources that have tasks still to submit.
    pub(crate) feeding: usize,
    running: usize,
    /// The decisions with nothing under way since a task last ended, and `outstanding` at that end.
    idle: (u32, u64),
}

impl<'s, 'o> Engine<'s, 'o> {
    pub(crate) fn new(
        setup: &'s Setup,
        origin: f64,
        policy: &'s Policy,
        observer: Option<&'o mut dyn Observer>,
    ) -> Result<Self, Error> {
        let scheduler = makespan_broker::scheduler_of(policy, setup)
            .map_err(|why| refusal(policy.name(), why))?;
        let layout = makespan_host::place(&setup.platform, setup.scheduler.placement);
        let first_users = setup.first_users();
        let ledger = Ledger::new(
            &setup.platform,
            layout.vm_hosts.clone(),
            first_users[setup.users.len()],
            origin,
        );
        let wants_events = observer.as_ref().is_some_and(|observer| observer.wants_events());
        let mut agenda = Agenda::default();
        let transfers = Transfers::new(setup)?;
        let mut engine = Self {
            setup,
            origin,
            policy: policy.name(),
            outages: Outages::new(setup, &layout, &mut agenda),
            agenda,
            shares: Shares::new(&layout.nodes),
            broker: Broker::new(setup, origin, layout, policy, &*scheduler),
            scheduler,
            marks: wants_events || ledger.meters_power(),
            ledger,
            observer,
            wants_events,
            foresight: Foresight::new(setup, &transfers),
            stepped: Stepped::default(),
            transfers,
            broadcasts: Broadcasts::default(),
            feeds: setup
                .users
                .iter()
                .zip(first_users)
                .map(|(user, first)| Feed::new(user, first, setup.seed))
                .collect(),
            now: 0.0,
            limit: 0.0,
            decision_due: false,
            arriving: Vec::new(),
            finished: Vec::new(),
            outstanding: setup.task_count(),
            feeding: 0,
            running: 0,
            idle: (0, 0),
        };
        (0..setup.users.len() as u32).for_each(|source| engine.expect_arrival(source));
        Ok(engine)
    }

    pub(crate) fn run(mut self) -> Result<Summary, Error> {
        while self.outstanding > 0
            && let Some((time, due)) = self.agenda.pop()
        {
            self.handle(time, due)?;
            // Only an event that calls for a decision opens an instant, or foresight could move one.
            if !self.decision_due {
                // Nor may a mark change the order of anything, or watching could move a result.
                if let Due::StartMark(_) | Due::EndMark(_) = due {
                    continue;
                }
                self.handle_until(time)?;
            }
            if self.decision_due {
                // What is due at an infinite time never comes.
                self.limit = instant_end(time).min(f64::MAX);
                self.handle_until(self.limit)?;
                self.decide()?;
                if self.running == 0 && self.is_stuck() {
                    break;
                }
            }
        }
        Ok(self.close())
    }

    #[inline(always)]
    fn handle_until(&mut self, limit: f64) -> Result<(), Error> {
        loop {
            while let Some((time, due)) = self.agenda.pop_until(limit) {
                self.handle(time, due)?;
            }
            if !self.sync_network() {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn handle(&mut self, time: f64, due: Due) -> Result<(), Error> {
        if let Due::Finish(run) = due {
            self.reach_finish(time, run);
            return Ok(());
        }
        self.handle_other(time, due)
    }

    #[inline(never)]
    fn handle_other(&mut self, time: f64, due: Due) -> Result<(), Error> {
        match due {
            Due::Finish(run) => self.reach_finish(time, run),
            Due::Start(run) => self.reach_start(time, run),
            Due::End(run) => return self.reach_end(time, run),
            Due::StartMark(run) => self.mark(time, run, true),
            Due::EndMark(run) => self.mark(time, run, false),
            Due::Deadline(run) => self.reach_deadline(time, run),
            Due::Shared => return self.advance_shared(time),
            Due::Arrival(source) => {
                self.arriving.push(source);
                self.call_decision(time);
            }
            Due::Network => return self.advance_network(time),
            Due::Landing(token) => return self.reach_landing(time, token),
            Due::Failure(event) => self.note_failure(time, event),
            Due::Wake => self.call_decision(time),
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn call_decision(&mut self, time: f64) {
        self.decision_due = true;
        if time > self.now {
            self.now = time;
        }
    }

    /// Ends an instant. A task that finishes in it escapes its deadline and its host's failure.
    #[inline(always)]
    fn decide(&mut self) -> Result<(), Error> {
        if !self.stepped.overdue.is_empty() {
            self.kill_overdue();
        }
        if self.outages.is_some() {
            self.apply_failures()?;
        }
        self.record_finished();
        if !self.arriving.is_empty() {
            self.submit_arrivals()?;
        }
        self.decision_due = false;
        self.broker
            .decide(self.now, &mut *self.scheduler)
            .map_err(|why| refusal(self.policy, why))?;
        let outbox = &self.broker.outbox;
        let more = outbox.wake.is_some()
            || outbox.dropped.len() + outbox.transfers.len() + outbox.supplied.len() > 0;
        self.running += outbox.started.len();
        for index in 0..outbox.started.len() {
            self.launch(self.broker.outbox.started[index])?;
        }
        self.broker.outbox.started.clear();
        if more {
            self.empty_outbox()?;
        }
        self.sync_network();
        Ok(())
    }

    #[inline(always)]
    fn record_finished(&mut self) {
        if self.finished.len() > 1 {
            self.finished.sort_unstable_by_key(|&run| self.broker.runs[run].order);
        }
        for &id in &self.finished {
            let again = self.broker.finish(id);
            let (run, parts) = (&self.broker.runs[id], self.broker.runs.parts(id));
            let attempt = Attempt { timeline: &run.timeline, task: &run.task, parts, again };
            self.ledger.attempt(&attempt);
            if let Some(observer) = &mut self.observer {
                report_finish(&mut **observer, self.origin, &attempt);
            }
            if let Some(outages) = &mut self.outages {
                outages.leave(id, &self.broker);
            }
            self.outstanding -= u64::from(!again);
        }
        self.running -= self.finished.len();
        self.finished.clear();
    }

    #[inline(never)]
    fn empty_outbox(&mut self) -> Result<(), Error> {
        if let Some(time) = self.broker.outbox.wake.take() {
            self.agenda.rearm(time.is_finite().then_some(time), Due::Wake);
        }
        for (first, count) in std::mem::take(&mut self.broker.outbox.dropped) {
            self.record_dropped(first, count);
        }
        for transfer in std::mem::take(&mut self.broker.outbox.transfers) {
            self.send_result(transfer)?;
        }
        for run in std::mem::take(&mut self.broker.outbox.supplied) {
            self.begin_supplied(run)?;
        }
        Ok(())
    }

    pub(crate) fn record_dropped(&mut self, first: Timeline, count: u64) {
        self.outstanding -= count;
        self.ledger.dropped(&first, count);
        let Some(observer) = &mut self.observer else { return };
        let task = Task { submit: first.submit, cores: first.cores, ..Task::new(0.0) };
        for step in 0..count {
            let timeline = Timeline {
                task: TaskRef { index: first.task.index + step, ..first.task },
                ..first
            };
            Attempt { timeline: &timeline, task: &task, parts: &[], again: false }
                .report(self.origin, &mut **observer);
            if self.wants_events {
                let now = Timestamp { origin: self.origin, elapsed: self.now };
                observer.event(now, &Event::Drop(timeline.task, timeline.state));
            }
        }
    }

    #[inline]
    pub(crate) fn emit(&mut self, time: f64, event: &Event<'_>) {
        if let (true, Some(observer)) = (self.wants_events, &mut self.observer) {
            observer.event(Timestamp { origin: self.origin, elapsed: time }, event);
        }
    }

    /// With nothing running, whether nothing is left to wait for. Failures alone are no progress.
    #[inline(never)]
    fn is_stuck(&mut self) -> bool {
        if !self.transfers.is_idle() || self.feeding > 0 {
            return false;
        }
        let decisions = if self.idle.1 == self.outstanding { self.idle.0 + 1 } else { 1 };
        self.idle = (decisions, self.outstanding);
        let awaited = self.agenda.is_armed(Due::Wake)
            || self.outages.as_ref().is_some_and(Outages::awaits_repair);
        !awaited || decisions > IDLE_DECISIONS
    }

    fn close(mut self) -> Summary {
        if self.outstanding > 0 {
            self.record_stuck();
        }
        let mut summary = self.ledger.close();
        summary.used_chance = crate::is_random(self.setup) || self.broker.used_chance();
        summary
    }

    fn record_stuck(&mut self) {
        // What is still under way would end at a time that no number can hold.
        let endless = self
            .broker
            .runs
            .active()
            .map(|run| self.broker.runs[run].timeline)
            .chain(self.transfers.flows());
        let happened = |time: f64| if time.is_finite() { time } else { f64::NAN };
        let stuck = |old: Timeline| Timeline {
            start: happened(old.start),
            end: happened(old.end),
            finish: f64::NAN,
            state: State::Stuck,
            ..old
        };
        let all: Vec<_> =
            endless.map(|timeline| (stuck(timeline), 1)).chain(self.broker.stuck()).collect();
        all.into_iter().for_each(|(first, count)| self.record_dropped(first, count));
    }
}

pub(crate) fn report_finish(observer: &mut dyn Observer, origin: f64, attempt: &Attempt<'_>) {
    let timeline = attempt.timeline;
    if observer.wants_events() {
        let time = Timestamp { origin, elapsed: timeline.finish };
        observer.event(time, &Event::Finish(timeline.task, timeline.state, attempt.again));
    }
    attempt.report(origin, observer);
}

#[cold]
fn refusal(policy: &str, why: Refused) -> Error {
    Error::Refused { policy: policy.to_owned(), why }
}
