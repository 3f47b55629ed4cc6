//! The course of each VM from its request to its release, and the sleep of each host.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_kernel::{Stream, instant_end};
use makespan_model::{CloudEvent, HostId, NodeId, Placement, Setup, host_id};
use ordered_float::OrderedFloat;

use super::autoscaler::Autoscaler;
use super::consolidation::{Controller, Position};
use super::inventory::Inventory;
use crate::{Host, Node, Vm};

/// What a timer is for, in the order in which those of one instant are taken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Step {
    Land,
    Expire,
    Ready,
    Depart,
    Request,
    GiveUp,
    Scale,
    Consolidate,
    Begin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Absent,
    Waiting,
    /// On a host, until a time.
    Booting(usize, f64),
    Running(usize),
    /// From one host to another, which may still be waking.
    Moving(usize, usize),
}

#[derive(Debug)]
struct Guest {
    phase: Phase,
    /// The host that it was given before the run.
    home: Option<usize>,
    lifetime: f64,
}

#[derive(Clone, Debug, Default)]
struct Berth {
    /// With the VMs that are on it or on their way.
    host: Host,
    is_asleep: bool,
    awake_at: f64,
}

/// The VMs and hosts of a cloud. Like the network it has no clock, and tells its caller when it
/// next changes.
#[derive(Debug)]
pub struct Fleet {
    inventory: Inventory,
    rule: Placement,
    guests: Vec<Guest>,
    berths: Vec<Berth>,
    /// The draws of each group's times to boot.
    boots: Vec<Stream>,
    /// Each with the index of its VM or autoscaler. One that is out of date does nothing.
    timers: BinaryHeap<Reverse<(OrderedFloat<f64>, Step, usize)>>,
    /// The VMs that have no room, in order of request.
    waiting: Vec<usize>,
    /// The hosts that VMs have left in this instant.
    vacated: Vec<usize>,
    autoscalers: Vec<Autoscaler>,
    controller: Option<Controller>,
    /// The VMs that have a host, or are still to be asked for.
    unfinished: usize,
    /// When the loads end.
    end: f64,
    now: f64,
    events: Vec<CloudEvent>,
}

impl Fleet {
    /// The fleet before time 0, if the platform is a cloud. `homes` are the hosts that
    /// [`Machines`](crate::Machines) gave its VMs.
    pub fn new(setup: &Setup, homes: &[Option<HostId>]) -> Option<Self> {
        let inventory = Inventory::new(&setup.platform, setup.seed)?;
        let cloud = inventory.cloud.clone();
        let mut fleet = Self {
            rule: setup.scheduler.placement,
            guests: Vec::new(),
            berths: vec![Berth::default(); inventory.hosts.len()],
            boots: Vec::new(),
            timers: BinaryHeap::new(),
            waiting: Vec::new(),
            vacated: Vec::new(),
            autoscalers: Vec::new(),
            controller: Controller::new(&inventory, setup.seed),
            unfinished: 0,
            end: cloud.samples.map_or(f64::INFINITY, |it| it.count as f64 * it.step),
            now: 0.0,
            events: Vec::new(),
            inventory,
        };
        for (group, role) in setup.platform.vms.iter().zip(&cloud.vms) {
            let stream = |key| Stream::new(setup.seed, &format!("vm/{}/{key}", group.naming.name));
            let (mut starts, mut lifetimes) = (stream("start"), stream("lifetime"));
            fleet.boots.push(stream("boot"));
            let mut draw_start = || role.start.as_ref().map_or(0.0, |law| law.sample(&mut starts));
            let first = fleet.guests.len();
            for member in 0..group.naming.members() {
                let (vm, home) = (first + member, homes[first + member].map(HostId::index));
                let lifetime = role.lifetime.as_ref().map(|law| law.sample(&mut lifetimes));
                let (start, lifetime) = match &role.requests {
                    Some(requests) => requests[member],
                    None => (draw_start(), lifetime.unwrap_or(f64::INFINITY)),
                };
                fleet.guests.push(Guest { phase: Phase::Absent, home, lifetime });
                // Tasks know a VM's host, so one that runs them can only ever be at its home.
                if role.scale.is_none() && (home.is_some() || role.load.is_some()) {
                    fleet.unfinished += 1;
                    fleet.set_timer(start, Step::Request, vm);
                }
            }
            if let Some(scale) = role.scale {
                let members = (first..fleet.guests.len()).filter(|&vm| homes[vm].is_some());
                let autoscaler = Autoscaler::new(scale, members.collect(), draw_start());
                fleet.set_timer(autoscaler.next_look(), Step::Scale, fleet.autoscalers.len());
                fleet.autoscalers.push(autoscaler);
            }
        }
        fleet.set_timer(0.0, Step::Begin, 0);
        fleet.plan_round();
        Some(fleet)
    }

    /// When [`advance`](Self::advance) must next be called.
    pub fn next_event(&self) -> Option<f64> {
        let timer = self.timers.peek().map_or(f64::INFINITY, |Reverse((time, ..))| time.0);
        Some(timer.min(self.end)).filter(|time| time.is_finite())
    }

    /// Whether the loads have ended or, if they never do, the last VM has gone.
    pub fn is_spent(&self) -> bool {
        if self.end.is_finite() { self.end <= instant_end(self.now) } else { self.unfinished == 0 }
    }

    /// Whether some VM is sure to begin to work later.
    pub fn awaits_vm(&self) -> bool {
        let is_coming = |Reverse((_, step, _)): &_| matches!(step, Step::Request | Step::Ready);
        self.timers.iter().any(is_coming)
            || self.autoscalers.iter().any(|it| it.wanted == 0 && !it.members.is_empty())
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
                && time.0 <= instant_end(now)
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
            if self.end.is_finite() && self.is_spent() {
                return;
            }
            self.admit_waiting();
            coming.iter().for_each(|&(step, index)| self.take(step, index));
        }
    }

    /// Ends the instant: gives back the VMs that are not wanted and are idle, the last first, and
    /// lets the hosts sleep that are empty.
    pub fn settle(&mut self, now: f64, is_idle: impl Fn(NodeId) -> bool) {
        self.now = now;
        for group in 0..self.autoscalers.len() {
            let Autoscaler { members, wanted, .. } = &self.autoscalers[group];
            let present = members.iter().filter(|&&vm| self.guests[vm].phase != Phase::Absent);
            let surplus = present.clone().count().saturating_sub(*wanted);
            if surplus == 0 {
                continue;
            }
            let mut idle = Vec::from_iter(
                present.rev().copied().filter(|&vm| is_idle(self.inventory.node(vm))),
            );
            idle.sort_by_key(|&vm| matches!(self.guests[vm].phase, Phase::Running(_)));
            idle.into_iter().take(surplus).for_each(|vm| self.release(vm));
        }
        for host in std::mem::take(&mut self.vacated) {
            let berth = &mut self.berths[host];
            let may_sleep = self.inventory.host(host).sleep.is_some() && !berth.is_asleep;
            if may_sleep && berth.host.vms().is_empty() {
                berth.is_asleep = true;
                self.events.push(CloudEvent::Sleep(host_id(host)));
            }
        }
    }

    /// Shows the autoscalers what tasks hold of the `nodes` from `now` on.
    pub fn observe(&mut self, now: f64, nodes: &[Node]) {
        for autoscaler in &mut self.autoscalers {
            let share = |&vm: &usize| {
                let processor = nodes[self.inventory.node(vm).index()].processor();
                (processor.held() as f64 / f64::from(processor.cores())).min(1.0)
            };
            autoscaler.set_busy(now, autoscaler.members.iter().map(share).sum());
        }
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
            Step::Begin => self.vacated.extend(0..self.berths.len()),
            Step::Scale => self.scale(index),
            Step::Consolidate => self.consolidate(),
            _ => self.move_on(step, index),
        }
    }

    fn move_on(&mut self, step: Step, vm: usize) {
        let node = self.inventory.node(vm);
        match (step, self.guests[vm].phase) {
            (Step::Request, _) => self.request(vm),
            (Step::Expire, _) => self.release(vm),
            (Step::GiveUp, Phase::Waiting) => {
                self.guests[vm].phase = Phase::Absent;
                self.events.push(CloudEvent::Refuse(node));
            }
            (Step::Ready, Phase::Booting(host, until)) if until <= instant_end(self.now) => {
                self.guests[vm].phase = Phase::Running(host);
                self.events.push(CloudEvent::Ready(node));
            }
            (Step::Depart, Phase::Moving(_, target)) => {
                let bandwidth = self.inventory.cloud.consolidation.map(|it| it.bandwidth);
                let seconds = bandwidth.map_or(0.0, |it| self.inventory.vms[vm].memory / it);
                self.set_timer(self.now + seconds, Step::Land, vm);
                self.events.push(CloudEvent::Migrate(node, host_id(target)));
            }
            (Step::Land, Phase::Moving(source, target)) => {
                self.leave(vm, source);
                self.guests[vm].phase = Phase::Running(target);
                self.events.push(CloudEvent::Land(node, host_id(target)));
            }
            _ => {}
        }
    }

    fn request(&mut self, vm: usize) {
        self.events.push(CloudEvent::Request(self.inventory.node(vm)));
        self.unfinished -= usize::from(self.inventory.role(vm).scale.is_none());
        match self.guests[vm].home.or_else(|| self.choose_host(vm, 0..self.berths.len())) {
            Some(host) => self.place(vm, host),
            None => {
                self.guests[vm].phase = Phase::Waiting;
                self.waiting.push(vm);
                let patience = self.inventory.role(vm).max_wait.unwrap_or(f64::INFINITY);
                self.take_at(self.now + patience, Step::GiveUp, vm);
            }
        }
    }

    /// Only a host that was vacated can have room for a VM that had none.
    fn admit_waiting(&mut self) {
        if self.vacated.is_empty() || self.waiting.is_empty() {
            return;
        }
        self.vacated.sort_unstable();
        self.vacated.dedup();
        let (mut waiting, mut is_full) =
            (std::mem::take(&mut self.waiting), vec![false; self.boots.len()]);
        waiting.retain(|&vm| {
            let group = self.inventory.vms[vm].group;
            if self.guests[vm].phase == Phase::Waiting && !is_full[group] {
                match self.choose_host(vm, self.vacated.iter().copied()) {
                    Some(host) => self.place(vm, host),
                    None => is_full[group] = true,
                }
            }
            self.guests[vm].phase == Phase::Waiting
        });
        self.waiting = waiting;
    }

    fn choose_host(&self, vm: usize, hosts: impl Iterator<Item = usize>) -> Option<usize> {
        let (guest, role) = (self.vm(vm), self.inventory.role(vm));
        let offer = |index: usize| {
            let kind = self.inventory.host(index);
            let site = (host_id(index), &kind.capacity, kind.datacenter);
            Some((self.berths[index].host.offer(site, &guest, Some(role), self.rule)?, index))
        };
        hosts.filter_map(offer).min().map(|(_, index)| index)
    }

    fn place(&mut self, vm: usize, host: usize) {
        let awake = self.enter(vm, host);
        let stream = &mut self.boots[self.inventory.vms[vm].group];
        let boot = self.inventory.role(vm).boot.as_ref().map_or(0.0, |law| law.sample(stream));
        self.unfinished += 1;
        self.guests[vm].phase = Phase::Booting(host, awake + boot);
        self.events.push(CloudEvent::Place(self.inventory.node(vm), host_id(host)));
        self.take_at(awake + boot, Step::Ready, vm);
        self.set_timer(self.now + self.guests[vm].lifetime, Step::Expire, vm);
    }

    fn release(&mut self, vm: usize) {
        match std::mem::replace(&mut self.guests[vm].phase, Phase::Absent) {
            Phase::Booting(host, _) | Phase::Running(host) => self.leave(vm, host),
            Phase::Moving(source, target) => {
                self.leave(vm, source);
                self.leave(vm, target);
            }
            Phase::Absent | Phase::Waiting => return,
        }
        self.unfinished -= 1;
        self.events.push(CloudEvent::Release(self.inventory.node(vm)));
    }

    fn vm(&self, vm: usize) -> Vm {
        Vm { capacity: self.inventory.vms[vm].capacity, host: None }
    }

    /// Takes room on a host, which wakes if it sleeps. Gives the time from which it can be used.
    fn enter(&mut self, vm: usize, host: usize) -> f64 {
        let (guest, berth) = (self.vm(vm), &mut self.berths[host]);
        berth.host.admit(self.inventory.node(vm), &guest);
        if std::mem::take(&mut berth.is_asleep) {
            let sleep = self.inventory.host(host).sleep.unwrap_or_default();
            berth.awake_at = self.now + sleep.wake_time;
            self.events.push(CloudEvent::Wake(host_id(host)));
        }
        berth.awake_at.max(self.now)
    }

    fn leave(&mut self, vm: usize, host: usize) {
        let guest = self.vm(vm);
        self.berths[host].host.evict(self.inventory.node(vm), &guest);
        self.vacated.push(host);
    }

    fn scale(&mut self, group: usize) {
        self.autoscalers[group].look(self.now);
        let Autoscaler { members, wanted, .. } = &self.autoscalers[group];
        let absent = members.iter().copied().filter(|&vm| self.guests[vm].phase == Phase::Absent);
        let lacking = wanted.saturating_sub(members.len() - absent.clone().count());
        Vec::from_iter(absent.take(lacking)).into_iter().for_each(|vm| self.request(vm));
        self.set_timer(self.autoscalers[group].next_look(), Step::Scale, group);
    }

    fn plan_round(&mut self) {
        if let Some(time) = self.controller.as_ref().map(Controller::next_round) {
            self.set_timer(time, Step::Consolidate, 0);
        }
    }

    fn consolidate(&mut self) {
        let Some(controller) = &mut self.controller else { return };
        let positions = self.guests.iter().map(|guest| match guest.phase {
            Phase::Absent | Phase::Waiting => None,
            Phase::Running(host) => Some(Position { host, is_fixed: false, leaves: None }),
            Phase::Booting(host, _) => Some(Position { host, is_fixed: true, leaves: None }),
            Phase::Moving(from, host) => {
                Some(Position { host, is_fixed: true, leaves: Some(from) })
            }
        });
        for (vm, source, target) in controller.round(&self.inventory, self.now, positions) {
            let awake = self.enter(vm, target);
            self.guests[vm].phase = Phase::Moving(source, target);
            self.take_at(awake, Step::Depart, vm);
        }
        self.plan_round();
    }
}
