//! The run loop: all events of an instant, then one decision.

mod events;

use makespan_broker::{Broker, Cancellation, Decision, Messages, Needs, Preempted, Scheduler};
use makespan_host::Machines;
use makespan_kernel::Timer;
use makespan_model::{Metric, Setup, State, Timeline};

use crate::arrivals::Arrivals;
use crate::attempts::Attempts;
use crate::broadcasts::Broadcasts;
use crate::bulk::Bulk;
use crate::clock::{Clock, Scheduled};
use crate::cloud::Cloud;
use crate::error::{Error, Result};
use crate::explain::Explainer;
use crate::ledger::{Ledger, Summary};
use crate::memory::Memory;
use crate::observer::{Observer, Reporter};
use crate::outages::Outages;
use crate::prediction::{Links, Predictable};
use crate::relay::relay;
use crate::transfers::Transfers;
use crate::world::World;

/// After so many decisions with nothing running or still to come, and no task ending, a run is stuck.
const MOST_IDLE_DECISIONS: u32 = 1_000_000;

/// A run asks whether it is cancelled once in so many instants.
const INSTANTS_PER_POLL: u32 = 64;

/// Whether a run depends on its seed, whatever its policy does.
pub fn is_random(setup: &Setup) -> bool {
    setup.users.iter().any(|user| makespan_workload::is_random(&user.workload))
        || setup.platform.hosts.iter().any(|group| group.reliability.is_some())
        || setup.platform.has_random_network()
        || setup.platform.cloud.as_ref().is_some_and(|cloud| cloud.is_random())
}

/// How often a run has taken its fast paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shortcuts {
    /// Whether hosts were searched for in a tree.
    pub searched_trees: bool,
    /// The attempts whose times were all worked out when they began.
    pub predicted: u64,
    /// The cores that passed straight from one task to the next.
    pub handovers: u64,
    /// The attempts that were solved in bulk, and never stepped.
    pub skipped: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Running,
    /// A decision is open.
    Deciding,
    Over,
}

/// One run. It owns all that it needs but the policy: its caller takes the decisions.
#[derive(Debug)]
pub struct Simulation {
    world: World,
    attempts: Attempts,
    bulk: Bulk,
    arrivals: Arrivals,
    outages: Outages,
    cloud: Option<Box<Cloud>>,
    explainer: Option<Explainer>,
    status: Status,
    /// The user's time at which its clock starts.
    origin: f64,
    wake: Timer,
    is_woken: bool,
    /// How often a reservation is still to begin or end.
    reservation_edges: usize,
    /// The tokens of the transfers that have just arrived.
    delivered: Vec<u32>,
    /// The tasks that have not ended, submitted or not, and one more while a cloud without users lasts.
    tasks_left: u64,
    /// The attempts that hold cores.
    running: usize,
    /// The decisions with nothing under way since a task last ended.
    idle_decisions: u32,
    tasks_left_when_idle: u64,
    cancellation: Option<Cancellation>,
    instants: u32,
}

impl Simulation {
    /// A run of `setup` before its first event, for a caller with those `needs`.
    pub fn new(setup: &Setup, needs: Needs) -> std::result::Result<Self, Error> {
        Self::build(setup, needs, true).map_err(|error| *error)
    }

    /// The plain twin of [`new`](Self::new). It predicts nothing, sends every transfer through the
    /// network, and gives every core back before the next task takes it.
    pub fn without_shortcuts(setup: &Setup, needs: Needs) -> std::result::Result<Self, Error> {
        Self::build(setup, needs, false).map_err(|error| *error)
    }

    fn build(setup: &Setup, needs: Needs, takes_shortcuts: bool) -> Result<Self> {
        let memory = Memory::claim(setup, needs.bytes_per_task)?;
        let setup = makespan_workload::with_listed_chains(setup);
        let (origin, setup) = (setup.origin(), setup.counted_from_origin());
        let mut machines = Machines::new(&setup.platform, setup.scheduler.placement);
        machines.start_failures(setup.seed)?;
        let ledger = Ledger::new(&setup, machines.vm_hosts(), origin);
        let (transfers, tasks_left) = (Transfers::new(&setup)?, setup.task_count());
        let links = Links::new(&setup.platform, transfers.network());
        let mut predictable =
            Predictable::new(links, setup.users.iter().map(|user| &user.workload));
        let mut broker = Broker::new(setup, origin, machines, needs);
        if !takes_shortcuts {
            predictable = Predictable::Nowhere;
            broker.forbid_handovers();
        }
        let (clock, broadcasts) = (Clock::default(), Broadcasts::default());
        let mut world = World { clock, broker, transfers, broadcasts, ledger };
        Outages::schedule_next(&mut world)?;
        let cloud = Cloud::new(&mut world)?;
        let tasks_left = tasks_left + u64::from(cloud.as_deref().is_some_and(Cloud::is_loaded));
        let edges = world.broker.reservation_edges();
        for &time in &edges {
            world.clock.events.schedule(time, Scheduled::Reservation)?;
        }
        Ok(Self {
            attempts: Attempts::new(&world, predictable),
            arrivals: Arrivals::new(&mut world, memory)?,
            world,
            bulk: Bulk::new(),
            outages: Outages::default(),
            cloud,
            explainer: Explainer::if_enabled(),
            status: Status::Running,
            origin,
            wake: Timer::default(),
            is_woken: false,
            reservation_edges: edges.len(),
            delivered: Vec::new(),
            tasks_left,
            running: 0,
            idle_decisions: 0,
            tasks_left_when_idle: 0,
            cancellation: None,
            instants: 0,
        })
    }

    /// Carries out the decision that is open, and goes on to the next. Says whether there is one:
    /// otherwise the run is over, as it is after an error. An observer has to see every step.
    pub fn advance(
        &mut self,
        observer: Option<&mut dyn Observer>,
    ) -> std::result::Result<bool, Error> {
        self.advance_reporting(&mut Reporter::new(observer, self.origin))
    }

    /// Skips the bookkeeping that `metric` does not need. Other figures may then be missing, or
    /// credited to the wrong user.
    pub fn measure_only(&mut self, metric: &Metric) {
        if !metric.is_quantile {
            self.world.ledger.skip_waits();
        }
        if *metric == Metric::MAKESPAN {
            self.bulk.forgo_shares();
        }
    }

    /// Makes it step through identical tasks, and add them up one by one: the twin of bulk solving.
    pub fn forbid_bulk(&mut self) {
        self.bulk.forbid();
    }

    /// Makes it end with [`Error::Cancelled`] soon after `cancellation` says so.
    pub fn heed(&mut self, cancellation: Option<Cancellation>) {
        self.cancellation = cancellation;
    }

    pub(crate) fn keep_power(&mut self) {
        self.world.ledger.keep_power(self.origin);
    }

    pub(crate) fn forbid_streaks(&mut self) {
        self.attempts.forbid_streaks();
    }

    /// The decision that is open.
    pub fn decision(&mut self) -> Option<Decision<'_>> {
        (self.status == Status::Deciding).then(|| self.world.broker.decision())
    }

    /// Leaves the open decision and all later ones to the `scheduler` of the policy called `name`.
    pub fn run(
        &mut self,
        name: &str,
        scheduler: &mut dyn Scheduler,
        observer: Option<&mut dyn Observer>,
    ) -> std::result::Result<(), Error> {
        let reporter = &mut Reporter::new(observer, self.origin);
        self.world.broker.take_breach();
        let mut is_open = self.status == Status::Deciding || self.advance_reporting(reporter)?;
        while is_open {
            let answer = scheduler.decide(&mut self.world.broker.decision());
            // A breach counts even if the policy ignored the answer.
            if let Some(why) = self.world.broker.take_breach().or(answer.err()) {
                return Err(Error::refused(name, why));
            }
            is_open = self.advance_reporting(reporter)?;
        }
        Ok(())
    }

    /// The totals of the attempts that have ended.
    pub fn totals(&self) -> Summary {
        self.world.ledger.clone().close(self.used_chance())
    }

    /// The same, without a copy.
    pub fn into_totals(self) -> Summary {
        let used_chance = self.used_chance();
        self.world.ledger.close(used_chance)
    }

    /// How often it has taken its fast paths.
    pub fn shortcuts(&self) -> Shortcuts {
        Shortcuts {
            searched_trees: self.world.broker.has_searched_trees(),
            predicted: self.attempts.predicted(),
            handovers: self.world.broker.handovers(),
            skipped: self.bulk.skipped(),
        }
    }

    fn used_chance(&self) -> bool {
        is_random(self.world.broker.setup()) || self.world.broker.used_chance()
    }

    #[inline]
    fn advance_reporting(
        &mut self,
        reporter: &mut Reporter<'_>,
    ) -> std::result::Result<bool, Error> {
        if self.status == Status::Over {
            return Ok(false);
        }
        let outcome = self.reach_decision(reporter);
        self.status = if matches!(outcome, Ok(true)) { Status::Deciding } else { Status::Over };
        outcome.map_err(|error| *error)
    }

    #[inline(never)]
    fn reach_decision(&mut self, reporter: &mut Reporter<'_>) -> Result<bool> {
        let mut is_open = self.status == Status::Deciding;
        loop {
            if is_open {
                self.carry_out_decision(reporter)?;
                if let Some(cloud) = &mut self.cloud {
                    let ends =
                        cloud.close_instant(&mut self.world, reporter, &mut self.attempts)?;
                    self.tasks_left -= u64::from(ends);
                }
                if self.running == 0 && self.is_stuck() {
                    break;
                }
                self.take_shortcuts(reporter)?;
            }
            self.instants = self.instants.wrapping_add(1);
            if self.instants.is_multiple_of(INSTANTS_PER_POLL)
                && self.cancellation.as_ref().is_some_and(|is_due| is_due.0())
            {
                return Err(Error::Cancelled.into());
            }
            if !self.handle_events(reporter)? {
                break;
            }
            self.end_instant(reporter)?;
            self.world.clock.open_decision();
            let (now, is_woken) = (self.world.clock.now(), std::mem::take(&mut self.is_woken));
            let needs_policy = self.world.broker.open_decision(now, is_woken);
            if needs_policy {
                return Ok(true);
            }
            is_open = true;
        }
        if self.tasks_left > 0 {
            self.drop_stuck(reporter);
        }
        if let Some(cloud) = &self.cloud {
            cloud.close(&mut self.world, reporter);
        }
        Ok(false)
    }

    /// Goes past the coming instants in which tasks only follow each other.
    #[inline(always)]
    fn take_shortcuts(&mut self, reporter: &Reporter<'_>) -> Result {
        let Self { world, attempts, bulk, .. } = self;
        let is_watched = || reporter.is_observed() || self.explainer.is_some();
        if attempts.streaks().follow_any() {
            if bulk.is_due(attempts) {
                self.tasks_left -= bulk.solve(world, attempts, self.running, is_watched())?;
            }
        } else if world.broker.is_relaying() && !is_watched() {
            self.tasks_left -= relay(world, attempts)?;
        }
        Ok(())
    }

    /// All that comes between the events of an instant and its decision. A task that has finished
    /// in it escapes its deadline and its host's failure.
    #[inline(always)]
    fn end_instant(&mut self, reporter: &mut Reporter<'_>) -> Result {
        let Self { world, attempts, outages, .. } = self;
        if outages.are_due() {
            let changes = outages.advance(world)?;
            attempts.kill_overdue(world, reporter)?;
            outages.apply(world, reporter, attempts, &changes)?;
        } else {
            attempts.kill_overdue(world, reporter)?;
        }
        if let Some(cloud) = &mut self.cloud {
            cloud.advance(world, reporter, attempts)?;
        }
        attempts.close_instant(world);
        for &id in attempts.finished() {
            outages.leave(&world.broker, id);
            let timeline = &attempts.timeline(world, id);
            let again = world.broker.finish(id, timeline.state);
            world.record_attempt(reporter, id, timeline, again);
            self.tasks_left -= u64::from(!again);
        }
        self.running -= attempts.finished().len();
        attempts.clear_finished();
        if let Some(cloud) = &mut self.cloud {
            self.is_woken |= cloud.settle(world, reporter)?;
        }
        if self.arrivals.are_due() {
            self.arrivals.submit(world, reporter, self.running)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn carry_out_decision(&mut self, reporter: &mut Reporter<'_>) -> Result {
        if !self.world.broker.preempted().is_empty() {
            self.end_preempted(reporter)?;
        }
        let world = &mut self.world;
        world.broker.close_decision();
        if let Some(explainer) = &mut self.explainer {
            explainer.explain(&mut world.broker);
        }
        let started = world.broker.started().len();
        self.running += started;
        for place in 0..started {
            let id = world.broker.started()[place];
            self.outages.enter(&world.broker, id);
            self.attempts.launch(world, reporter, id)?;
        }
        if let Some(messages) = world.broker.take_messages() {
            self.act_on(reporter, messages)?;
        }
        self.world.transfers.update_timer(&mut self.world.clock).map(drop)
    }

    #[inline(never)]
    fn end_preempted(&mut self, reporter: &mut Reporter<'_>) -> Result {
        let Self { world, attempts, .. } = self;
        for place in 0..world.broker.preempted().len() {
            let Preempted { id, state, again } = world.broker.preempted()[place];
            self.outages.leave(&world.broker, id);
            attempts.interrupt(world, reporter, id, state)?;
            world.record_attempt(reporter, id, &attempts.timeline(world, id), again);
            self.tasks_left -= u64::from(!again);
            self.running -= 1;
        }
        attempts.clear_finished();
        world.broker.forget_preempted();
        Ok(())
    }

    #[inline(never)]
    fn act_on(&mut self, reporter: &mut Reporter<'_>, messages: Messages) -> Result {
        let world = &mut self.world;
        if let Some(time) = messages.wake {
            world.clock.set(&mut self.wake, time.is_finite().then_some(time), Scheduled::Wake)?;
        }
        for (first, count) in messages.dropped {
            self.tasks_left -= count;
            world.drop_tasks(reporter, first, count);
        }
        messages.transfers.into_iter().try_for_each(|edge| world.send_edge(reporter, edge))?;
        messages.supplied.into_iter().try_for_each(|id| self.attempts.supply(world, reporter, id))
    }

    /// With nothing running, whether nothing is left to wait for. Failures alone are no progress.
    #[inline(never)]
    fn is_stuck(&mut self) -> bool {
        let is_loaded = self.cloud.as_deref().is_some_and(Cloud::is_loaded);
        if !self.world.transfers.is_idle() || self.arrivals.has_more() || is_loaded {
            return false;
        }
        if self.tasks_left != self.tasks_left_when_idle {
            (self.tasks_left_when_idle, self.idle_decisions) = (self.tasks_left, 0);
        }
        self.idle_decisions += 1;
        let may_go_on = self.wake.is_set()
            || self.reservation_edges > 0
            || self.world.broker.fleet().is_some_and(|fleet| fleet.awaits_vm())
            || self.world.broker.machines().awaits_repair();
        !may_go_on || self.idle_decisions > MOST_IDLE_DECISIONS
    }

    #[cold]
    fn drop_stuck(&mut self, reporter: &mut Reporter<'_>) {
        let world = &mut self.world;
        // What is still under way would end at a time that no number can hold.
        let running =
            world.broker.allocations().running().map(|id| self.attempts.timeline(world, id));
        let happened = |time: f64| if time.is_finite() { time } else { f64::NAN };
        let stuck = |old: Timeline| Timeline {
            start: happened(old.start),
            end: happened(old.end),
            finish: f64::NAN,
            state: State::Stuck,
            ..old
        };
        let endless = running.chain(world.transfers.flows()).map(|timeline| (stuck(timeline), 1));
        for (first, count) in Vec::from_iter(endless.chain(world.broker.unstarted())) {
            world.drop_tasks(reporter, first, count);
        }
    }
}
