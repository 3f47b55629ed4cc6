//! Slurm's scheduler, as of version 22.05 with `select/cons_tres`. docs/slurm.md has the rules.

mod associations;
mod backfill;
mod choice;
mod cluster;
mod controller;
mod fit;
mod forecast;
mod limits;
mod main_loop;
mod node_set;
mod plans;
mod preemption;
mod priority;
mod queue;
mod settings;
mod shortlist;
mod site;
mod timers;

use std::collections::VecDeque;

use makespan_broker::{
    Decision, Job, JobId, Params, Policy, Refused, Scheduler, Trait, instant_end,
};

use backfill::Backfill;
use cluster::Cluster;
use controller::Controller;
use queue::Queue;
use settings::Settings;
use site::Site;
use timers::{BackfillTimer, Depth, MainTimer};

/// Slurm can take a second to make a job eligible that nothing holds.
const NO_HOLD: f64 = 1.0;

/// A job whose hold ends within so many seconds of another's end is taken to have depended on it.
const REACTION: f64 = 5.0;

/// Passes are at least this share of the time since the last event apart, so that tasks of any
/// length can be simulated. With default timers it matters after eight hours without an event.
const LEAST_PAUSE: f64 = 1e-3;

/// Many periods of every timer.
const LONGEST_PHASE: f64 = 86_400.0;

pub(crate) fn policy() -> Policy {
    let summary = "Slurm's priorities, main loop, backfill, limits and preemption";
    let policy = Policy::new("slurm", summary, Slurm::new).with(Trait::RandomWithDates);
    settings::parameters().into_iter().fold(policy.with(Trait::KeepsLimits), Policy::param)
}

/// The nodes are not known before the first decision.
#[derive(Debug)]
struct Slurm {
    settings: Settings,
    /// If the phase of the timers is unknown, the most that it may be.
    unknown_phase: Option<f64>,
    site: Option<Site>,
    daemon: Option<Daemon>,
}

impl Slurm {
    fn new(params: &Params<'_>) -> Result<Self, Refused> {
        if params.has_time_sharing() {
            return Err(Refused::new(
                "reserves whole cores, so it needs `sharing = \"space\"` wherever it places tasks",
            ));
        }
        // A busy queue is chaotic, so a study of one phase would rank its noise as certain. The
        // default seed keeps the phase of a controller that starts with the dump.
        let is_unknown =
            params.epoch().is_some() && params.number(settings::TIMER_PHASE)?.is_none();
        let unknown_phase =
            is_unknown.then_some(if params.has_default_seed() { 0.0 } else { LONGEST_PHASE });
        Ok(Self {
            settings: Settings::new(params)?,
            unknown_phase,
            site: Some(Site::new(params)?),
            daemon: None,
        })
    }
}

impl Scheduler for Slurm {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if let Some(site) = self.site.take() {
            if let Some(most) = self.unknown_phase {
                self.settings.timer_phase = (decision.random() * most).floor();
            }
            self.daemon = Some(Daemon::new(self.settings, site, decision));
        }
        self.daemon.as_mut().map_or(Ok(()), |daemon| daemon.decide(decision))
    }
}

/// Takes in events, and runs the passes when they are due.
#[derive(Debug)]
struct Daemon {
    settings: Settings,
    controller: Controller,
    queue: Queue,
    backfill: Backfill,
    main_timer: MainTimer,
    backfill_timer: BackfillTimer,
    /// The jobs that were preempted, each with the time of that.
    requeued: VecDeque<(f64, JobId)>,
    last_end: f64,
    last_event: f64,
    /// Whether a pass might start a job before the next event, once that has been worked out.
    has_prospects: Option<bool>,
    wake: f64,
    /// Whether that wake stands for passes that were left out.
    is_pausing: bool,
}

impl Daemon {
    fn new(settings: Settings, site: Site, decision: &Decision<'_>) -> Self {
        let cluster = Cluster::new(&site, decision);
        Self {
            settings,
            backfill: Backfill::new(settings, site.epoch + decision.origin(), cluster.len()),
            controller: Controller::new(&settings, site, cluster, decision),
            queue: Queue::default(),
            main_timer: MainTimer::new(&settings),
            backfill_timer: BackfillTimer::new(&settings),
            requeued: VecDeque::new(),
            last_end: f64::NEG_INFINITY,
            last_event: 0.0,
            has_prospects: None,
            wake: f64::INFINITY,
            is_pausing: false,
        }
    }

    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let now = decision.now();
        self.backfill_timer.catch_up(now, !self.queue.is_empty());
        let has_changed = self.take_events(decision);
        let is_overdue = self.is_pausing && self.wake <= instant_end(now);
        let depth = self.main_timer.advance(now, has_changed);
        let starts = self.controller.starts;
        if let Some(depth) = is_overdue.then_some(Depth::Full).or(depth) {
            let depth =
                if depth == Depth::Full { u64::MAX } else { self.settings.default_queue_depth };
            self.queue.order(&self.controller.site);
            main_loop::pass(&mut self.controller, &mut self.queue, depth, decision)?;
        }
        let has_changed = has_changed || self.controller.starts != starts;
        let is_due = self.backfill_timer.advance(now, has_changed, !self.queue.is_empty());
        if self.settings.backfills && (is_due || is_overdue) {
            self.queue.order(&self.controller.site);
            self.backfill.pass(&mut self.controller, &mut self.queue, decision)?;
        }
        if self.controller.starts != starts {
            self.note_event(now);
        }
        for victim in self.controller.victims.drain(..) {
            self.main_timer.ask_later(now);
            self.requeued.extend(victim.map(|job| (now, job)));
        }
        self.set_wake(decision)
    }

    /// Says whether Slurm would notice any of them.
    fn take_events(&mut self, decision: &Decision<'_>) -> bool {
        let now = decision.now();
        if self.controller.advance_priorities(now) {
            self.queue.update_priorities(&self.controller);
        }
        let mut has_changed = self.controller.take_events(decision);
        if decision.completions().next().is_some() {
            self.last_end = now;
        }
        if has_changed {
            self.note_event(now);
        }
        for job in decision.arrivals() {
            let held = decision.ticket(&job).held;
            has_changed |= held <= NO_HOLD || now - self.last_end <= REACTION;
            self.enqueue(&job, job.submit() - held, decision);
        }
        while self.next_requeue() <= instant_end(now)
            && let Some((preempted, id)) = self.requeued.pop_front()
        {
            let Some(job) = decision.job(id) else { continue };
            // A basic priority is kept.
            let first = job.submit() - decision.ticket(&job).held;
            let submit = if self.settings.multifactor.is_some() { preempted } else { first };
            self.enqueue(&job, submit, decision);
        }
        has_changed
    }

    fn enqueue(&mut self, job: &Job, submit: f64, decision: &Decision<'_>) {
        self.queue.add(&mut self.controller, job, submit, decision);
        self.note_event(decision.now());
    }

    fn note_event(&mut self, now: f64) {
        (self.last_event, self.has_prospects) = (now, None);
    }

    /// Slurm holds a requeued job for a second more than the delay.
    fn next_requeue(&self) -> f64 {
        let first = self.requeued.front();
        first.map_or(f64::INFINITY, |(time, _)| time + self.settings.requeue_delay + 1.0)
    }

    fn set_wake(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        let (now, settings) = (decision.now(), &self.settings);
        let quiet = now - self.last_event;
        if self.has_prospects.is_none()
            && quiet >= settings.bf_interval.min(settings.sched_interval)
        {
            let mut entries = self.queue.entries();
            self.has_prospects = Some(entries.any(|it| self.controller.could_start(it, decision)));
        }
        let pass = if self.queue.is_empty() || self.has_prospects == Some(false) {
            f64::INFINITY
        } else if settings.backfills {
            self.main_timer.next().min(self.backfill_timer.next())
        } else {
            self.main_timer.next()
        };
        let pause = (now + quiet * LEAST_PAUSE).max(instant_end(now).next_up());
        let wake = pass.max(pause).min(self.next_requeue().max(now.next_up()));
        self.is_pausing = pass < pause && wake == pause;
        if std::mem::replace(&mut self.wake, wake) != wake {
            decision.wake_at(wake)?;
        }
        Ok(())
    }
}
