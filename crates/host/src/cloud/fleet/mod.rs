//! The VMs and hosts of a cloud, and the order of what happens to them in an instant.

mod control;
mod hosts;
mod lives;
mod migrations;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_kernel::{Stream, instant_end};
use makespan_model::{CloudEvent, HostId, NodeId, Part, Placement, Setup};
use ordered_float::OrderedFloat;

use super::autoscaler::Autoscaler;
use super::consolidation::Controller;
use super::inventory::Inventory;
use super::monitor::Monitor;
use crate::Node;
pub use control::{HostView, VmView};
use hosts::Berth;

/// What a timer is for, in the order in which those of one instant are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Land,
    Expire,
    EndLoads,
    Ready,
    Depart,
    Sample,
    Request,
    GiveUp,
    Scale,
    Consolidate,
    Begin,
}

/// A time in a phase is when it ends. A timer for an earlier stay of the same VM does not match it.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Absent,
    Waiting(f64),
    Booting(usize, f64),
    Running(usize),
    /// To move from one host to another, which is still waking.
    Bound(usize, usize, f64),
    Moving(usize, usize, f64),
}

#[derive(Debug)]
struct Guest {
    phase: Phase,
    /// The host that it was given before the run.
    home: Option<usize>,
    lifetime: f64,
}

/// The VMs and hosts of a cloud. Like the network it has no clock, and tells its caller when it
/// next changes.
///
/// In each instant it is [advanced](Self::advance), if that is due, then [settled](Self::settle)
/// once tasks have given back their cores, and [closed](Self::close_instant) after the decision.
#[derive(Debug)]
pub struct Fleet {
    inventory: Inventory,
    rule: Placement,
    guests: Vec<Guest>,
    berths: Vec<Berth>,
    /// The draws of each group's times to boot.
    boots: Vec<Stream>,
    /// Each with the index of its VM or autoscaler.
    timers: BinaryHeap<Reverse<(OrderedFloat<f64>, Step, usize)>>,
    /// The VMs that have no host, in order of request, and some that no longer wait.
    waiting: Vec<usize>,
    /// Those of them whose patience ends in this instant.
    overdue: Vec<usize>,
    /// The hosts that VMs have left in this instant.
    vacated: Vec<usize>,
    autoscalers: Vec<Autoscaler>,
    controller: Option<Controller>,
    rounds: u64,
    /// Whether this instant has a round that is left to the policy.
    is_round: bool,
    /// The rounds since a VM last began to wait or to move.
    quiet_rounds: u32,
    monitor: Option<Monitor>,
    has_users: bool,
    /// The VMs that have a host, or are still to be asked for.
    unfinished: usize,
    have_loads_ended: bool,
    now: f64,
    events: Vec<CloudEvent>,
}

impl Fleet {
    /// The fleet before time 0, if the platform is a cloud. `homes` are the hosts that
    /// [`Machines`](crate::Machines) gave its VMs. Its times count from the user's time `origin`.
    pub fn new(setup: &Setup, origin: f64, homes: &[Option<HostId>]) -> Option<Self> {
        let inventory = Inventory::new(&setup.platform, setup.seed)?;
        let (cloud, has_users) = (inventory.cloud.clone(), !setup.users.is_empty());
        let mut fleet = Self {
            rule: setup.scheduler.placement,
            guests: Vec::new(),
            berths: vec![Berth::default(); inventory.hosts.len()],
            boots: Vec::new(),
            timers: BinaryHeap::new(),
            waiting: Vec::new(),
            overdue: Vec::new(),
            vacated: Vec::new(),
            autoscalers: Vec::new(),
            controller: Controller::new(&inventory, setup.seed),
            rounds: 0,
            is_round: false,
            quiet_rounds: 0,
            monitor: (has_users && cloud.shares_hosts()).then(|| Monitor::new(&inventory)),
            has_users,
            unfinished: 0,
            have_loads_ended: false,
            now: 0.0,
            events: Vec::new(),
            inventory,
        };
        fleet.draw_lives(setup, origin, homes);
        fleet.set_timer(0.0, Step::Begin, 0);
        if let Some(samples) = cloud.samples {
            fleet.set_timer(samples.count as f64 * samples.step, Step::EndLoads, 0);
        }
        if let Some(step) = fleet.inventory.step().filter(|_| fleet.monitor.is_some()) {
            fleet.set_timer(step, Step::Sample, 0);
        }
        fleet.plan_round();
        Some(fleet)
    }

    /// When [`advance`](Self::advance) must next be called.
    pub fn next_event(&self) -> Option<f64> {
        self.timers.peek().map(|Reverse((time, ..))| time.0)
    }

    /// Whether a run without users is over: the loads have ended or, if they never do, the last VM
    /// has gone.
    pub fn is_spent(&self) -> bool {
        if self.inventory.cloud.samples.is_some() {
            self.is_past_end()
        } else {
            self.unfinished == 0
        }
    }

    /// Whether some VM may begin to work later, even if no task runs until then.
    pub fn awaits_vm(&self) -> bool {
        let is_set = |steps: &[Step]| self.timers.iter().any(|Reverse(it)| steps.contains(&it.1));
        let may_find_room = || {
            is_set(&[Step::Expire, Step::EndLoads, Step::Depart, Step::Land])
                || (is_set(&[Step::Consolidate]) && self.quiet_rounds < 2)
                || self.autoscalers.iter().any(Autoscaler::may_shrink)
        };
        is_set(&[Step::Request, Step::Ready])
            || self.autoscalers.iter().any(Autoscaler::is_to_begin)
            || (self.waiting_vms().next().is_some() && may_find_room())
    }

    /// Takes what has happened since this was last called.
    pub fn take_events(&mut self) -> Vec<CloudEvent> {
        std::mem::take(&mut self.events)
    }

    /// Does all that is due in the instant `now`.
    pub fn advance(&mut self, now: f64) {
        self.now = now;
        loop {
            let mut due = Vec::new();
            while let Some(&Reverse((time, step, index))) = self.timers.peek()
                && self.is_due(time.0)
            {
                self.timers.pop();
                due.push((step, index));
            }
            if due.is_empty() {
                return;
            }
            due.sort_unstable();
            let (leaving, coming) = due.split_at(due.partition_point(|it| it.0 < Step::Request));
            leaving.iter().for_each(|&(step, index)| self.take(step, index));
            if self.is_past_end() {
                return;
            }
            self.admit_waiting();
            coming.iter().for_each(|&(step, index)| self.take(step, index));
        }
    }

    /// Gives back the VMs that autoscalers do not want, as far as they are idle.
    pub fn settle(&mut self, now: f64, is_idle: impl Fn(NodeId) -> bool) {
        self.now = now;
        let vacated = self.vacated.len();
        (0..self.autoscalers.len()).for_each(|group| self.shrink(group, &is_idle));
        if self.vacated.len() > vacated {
            self.admit_waiting();
        }
    }

    /// Refuses the VMs that may wait no longer, lets empty hosts sleep, and shows the autoscalers
    /// what tasks hold of the `nodes` from now on.
    pub fn close_instant(&mut self, nodes: &[Node]) {
        self.is_round = false;
        std::mem::take(&mut self.overdue).into_iter().for_each(|vm| self.refuse(vm));
        if self.inventory.cloud.is_placed_by_policy {
            self.waiting = self.waiting_vms().collect();
        }
        self.let_sleep();
        for autoscaler in &mut self.autoscalers {
            let share = |vm: usize| {
                let processor = nodes[self.inventory.node(vm).index()].processor();
                (processor.held() as f64 / f64::from(processor.cores().max(1))).min(1.0)
            };
            autoscaler.set_busy(self.now, autoscaler.members.clone().map(share).sum());
        }
    }

    /// A task begins to compute on a VM, or else stops.
    pub fn computing(&mut self, time: f64, part: Part, begins: bool) {
        if let Some(monitor) = &mut self.monitor {
            monitor.compute(&self.inventory, time, part, begins);
        }
    }

    /// Tells `visit` what share of its speed a VM's tasks get, where that may have changed.
    pub fn take_shares(&mut self, visit: impl FnMut(NodeId, f64)) {
        if let Some(monitor) = &mut self.monitor {
            monitor.take_shares(&self.inventory, visit);
        }
    }

    /// Whether the samples are over, and with them the run.
    fn is_past_end(&self) -> bool {
        self.have_loads_ended && !self.has_users
    }

    fn emit(&mut self, event: CloudEvent) {
        if let Some(monitor) = &mut self.monitor {
            monitor.record(&self.inventory, event);
        }
        self.events.push(event);
    }

    fn is_due(&self, time: f64) -> bool {
        time <= instant_end(self.now)
    }

    fn set_timer(&mut self, time: f64, step: Step, index: usize) {
        if time.is_finite() {
            self.timers.push(Reverse((OrderedFloat(time), step, index)));
        }
    }

    /// Takes a step at once if it is due, so that what follows in this instant sees it.
    fn take_at(&mut self, time: f64, step: Step, vm: usize) {
        if time <= self.now { self.take(step, vm) } else { self.set_timer(time, step, vm) }
    }

    fn take(&mut self, step: Step, index: usize) {
        match step {
            Step::Land => self.land(index),
            Step::Expire => self.release(index),
            Step::EndLoads => self.end_loads(),
            Step::Ready => self.finish_boot(index),
            Step::Depart => self.depart(index),
            Step::Sample => self.sample(),
            Step::Request => self.request(index),
            Step::GiveUp => self.give_up(index),
            Step::Scale => self.scale(index),
            Step::Consolidate => self.consolidate(),
            Step::Begin => self.vacated.extend(0..self.berths.len()),
        }
    }

    fn sample(&mut self) {
        if let Some((monitor, step)) = self.monitor.as_mut().zip(self.inventory.step()) {
            let next = monitor.sample(&mut self.inventory, self.now, step);
            self.set_timer(next, Step::Sample, 0);
        }
    }
}
