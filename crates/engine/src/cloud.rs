//! VMs that come, go and move: passing what the fleet does on to the rest of the run.

use makespan_host::Fleet;
use makespan_kernel::Timer;
use makespan_model::{CloudEvent, Directory, Endpoint, Event, HostId, NodeId, State, node_id};
use rustc_hash::FxHashMap;

use crate::attempts::Attempts;
use crate::clock::Scheduled;
use crate::error::{Error, Result};
use crate::observer::Reporter;
use crate::transfers::Payload;
use crate::world::World;

/// A run in which the fleet acts more often than this has a mistake in its units.
const MOST_STEPS: u64 = 20_000_000;

#[derive(Debug, Default)]
pub(crate) struct Cloud {
    timer: Timer,
    /// When that was last set for.
    next: Option<f64>,
    is_due: bool,
    steps: u64,
    /// Whether there are no users, and the VMs are not yet spent. The run lasts as for a task then.
    is_loaded: bool,
    /// Whether VMs take tasks only once they have been placed and have booted.
    opens_vms: bool,
    /// The token of each migration that is a flow.
    flows: FxHashMap<NodeId, u32>,
}

impl Cloud {
    /// That of the platform, if it is one.
    pub(crate) fn new(world: &mut World) -> Result<Option<Box<Self>>> {
        let setup = world.broker.setup();
        let Some(cloud) = &setup.platform.cloud else { return Ok(None) };
        let (is_loaded, opens_vms) = (setup.users.is_empty(), cloud.places_on_request());
        if opens_vms {
            world.broker.forbid_handovers();
            let machines = world.broker.machines();
            for vm in machines.hosts().len()..machines.nodes().len() {
                world.broker.open_vm(node_id(vm), false);
            }
        }
        let mut cloud = Self { is_loaded, opens_vms, ..Self::default() };
        cloud.set_timer(world)?;
        Ok(Some(Box::new(cloud)))
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    pub(crate) fn note_due(&mut self) {
        self.timer.expire();
        self.is_due = true;
    }

    /// The flow of a migration has arrived.
    pub(crate) fn deliver(&mut self, world: &mut World, time: f64, vm: NodeId) {
        self.flows.remove(&vm);
        world.broker.fleet().into_iter().for_each(|fleet| fleet.deliver(time, vm));
        self.is_due = true;
        world.clock.call_decision(time);
    }

    /// Does what is due in this instant, and ends the attempts on VMs whose lifetime is over.
    #[inline(never)]
    pub(crate) fn advance(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        attempts: &mut Attempts,
    ) -> Result {
        if !std::mem::take(&mut self.is_due) {
            return Ok(());
        }
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Err(Box::new(Error::TooManyRounds(MOST_STEPS)));
        }
        world.broker.fleet().into_iter().for_each(|fleet| fleet.advance(world.clock.now()));
        let released = self.pass_on(world, reporter)?;
        if released.is_empty() {
            return Ok(());
        }
        let allocations = world.broker.allocations();
        let is_lost =
            |&id: &_| allocations.parts(id).iter().any(|part| released.contains(&part.node));
        let mut lost = Vec::from_iter(allocations.running().filter(is_lost));
        lost.sort_unstable_by_key(|&id| allocations[id].order);
        lost.into_iter().try_for_each(|id| attempts.interrupt(world, reporter, id, State::Failed))
    }

    /// Comes once tasks have given back their cores. Says whether the policy has VMs to see to.
    #[inline(never)]
    pub(crate) fn settle(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
    ) -> Result<bool> {
        world.broker.settle_fleet(world.clock.now());
        self.pass_on(world, reporter)?;
        Ok(world.broker.fleet().is_some_and(|fleet| fleet.has_news()))
    }

    /// Comes once the decision has been carried out. Says whether the loads end in this instant.
    #[inline(never)]
    pub(crate) fn close_instant(
        &mut self,
        world: &mut World,
        reporter: &mut Reporter<'_>,
        attempts: &mut Attempts,
    ) -> Result<bool> {
        if self.is_loaded && world.broker.fleet().is_some_and(|fleet| fleet.is_spent()) {
            self.is_loaded = false;
            return Ok(true);
        }
        world.broker.close_fleet_instant();
        self.pass_on(world, reporter)?;
        attempts.follow_shares(world, world.clock.now())?;
        self.set_timer(world)?;
        world.transfers.update_timer(&mut world.clock).map(|_| false)
    }

    /// The run is over.
    pub(crate) fn close(&self, world: &mut World, reporter: &mut Reporter<'_>) {
        tell(world, reporter, CloudEvent::Close);
    }

    fn set_timer(&mut self, world: &mut World) -> Result {
        let next = world.broker.fleet().and_then(|fleet| fleet.next_event());
        if std::mem::replace(&mut self.next, next) == next && self.timer.is_set() {
            return Ok(());
        }
        world.clock.set(&mut self.timer, next, Scheduled::Cloud)
    }

    /// Gives the VMs that have been released.
    fn pass_on(&mut self, world: &mut World, reporter: &mut Reporter<'_>) -> Result<Vec<NodeId>> {
        let mut released = Vec::new();
        for event in world.broker.fleet().map(Fleet::take_events).unwrap_or_default() {
            tell(world, reporter, event);
            match event {
                CloudEvent::Place(vm, host) | CloudEvent::Land(vm, host) => {
                    world.broker.move_vm(vm, host)
                }
                CloudEvent::Ready(vm) if self.opens_vms => world.broker.open_vm(vm, true),
                CloudEvent::Migrate(vm, target) => self.send(world, vm, target)?,
                CloudEvent::Release(vm) => {
                    if let Some(token) = self.flows.remove(&vm) {
                        world.transfers.cancel(&mut world.clock, token);
                    }
                    world.broker.open_vm(vm, false);
                    released.push(vm);
                }
                _ => {}
            }
        }
        Ok(released)
    }

    /// Sends a VM's memory, if its migration is a flow.
    fn send(&mut self, world: &mut World, vm: NodeId, target: HostId) -> Result {
        let Some(bytes) = world.broker.fleet().and_then(|fleet| fleet.flow(vm)) else {
            return Ok(());
        };
        let source = world.broker.machines().node(vm).host();
        let (ends, now) = ((Endpoint::Host(source), Endpoint::Host(target)), world.clock.now());
        let token = world.transfers.start(&mut world.clock, now, ends, bytes, Payload::Vm(vm))?;
        let token = token.ok_or_else(|| {
            let names = Directory::new(&world.broker.setup().platform);
            let (src, dst) = (names.endpoint(ends.0), names.endpoint(ends.1));
            Error::NoRoute { task: format!("the migration of `{}`", names.name(vm)), src, dst }
        })?;
        self.flows.insert(vm, token);
        Ok(())
    }
}

fn tell(world: &mut World, reporter: &mut Reporter<'_>, event: CloudEvent) {
    world.ledger.cloud(world.clock.now(), event);
    reporter.event(world.clock.now(), &Event::Cloud(event));
}
