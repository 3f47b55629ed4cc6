//! VMs that come, go and move: passing what the fleet does on to the broker and the ledger.

use makespan_host::Fleet;
use makespan_kernel::Timer;
use makespan_model::{CloudEvent, Event, NodeId, State, node_id};

use crate::attempts::Attempts;
use crate::clock::Scheduled;
use crate::error::{Error, Result};
use crate::observer::Reporter;
use crate::world::World;

/// A run in which the fleet acts more often than this has a mistake in its units.
const MOST_STEPS: u64 = 20_000_000;

#[derive(Debug)]
pub(crate) struct Cloud {
    fleet: Fleet,
    timer: Timer,
    is_due: bool,
    steps: u64,
    /// Whether its VMs have loads that have not ended. The run then lasts as for a task.
    is_loaded: bool,
    /// Whether its VMs run tasks, and are not all there throughout.
    tells_broker: bool,
}

impl Cloud {
    /// That of the platform, if it is one. VMs that come later are closed to tasks.
    pub(crate) fn new(world: &mut World) -> Result<Option<Box<Self>>> {
        let setup = world.broker.setup();
        let Some(cloud) = &setup.platform.cloud else { return Ok(None) };
        let (is_loaded, tells_broker) =
            (cloud.has_loads(), cloud.has_lives() && !cloud.has_loads());
        let (homes, hosts) = (world.broker.machines().vm_hosts(), setup.platform.host_count());
        let Some(fleet) = Fleet::new(setup, &homes) else { return Ok(None) };
        if tells_broker {
            world.broker.forbid_handovers();
            for (vm, _) in (hosts..).zip(&homes).filter(|(_, home)| home.is_some()) {
                world.broker.open_vm(node_id(vm), false);
            }
        }
        let timer = Timer::default();
        let mut cloud = Self { fleet, timer, is_due: false, steps: 0, is_loaded, tells_broker };
        world.clock.set(&mut cloud.timer, cloud.fleet.next_event(), Scheduled::Cloud)?;
        Ok(Some(Box::new(cloud)))
    }

    pub(crate) fn is_loaded(&self) -> bool {
        self.is_loaded
    }

    pub(crate) fn awaits_vm(&self) -> bool {
        self.fleet.awaits_vm()
    }

    pub(crate) fn note_due(&mut self) {
        self.timer.expire();
        self.is_due = true;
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
        self.fleet.advance(world.clock.now());
        world.clock.set(&mut self.timer, self.fleet.next_event(), Scheduled::Cloud)?;
        let closed = self.pass_on(world, reporter);
        if closed.is_empty() {
            return Ok(());
        }
        let allocations = world.broker.allocations();
        let is_lost =
            |&id: &_| allocations.parts(id).iter().any(|part| closed.contains(&part.node));
        let mut lost = Vec::from_iter(allocations.running().filter(is_lost));
        lost.sort_unstable_by_key(|&id| allocations[id].order);
        lost.into_iter().try_for_each(|id| attempts.interrupt(world, reporter, id, State::Failed))
    }

    /// Ends the instant, once tasks have given back their cores. Says whether the loads end in it.
    #[inline(never)]
    pub(crate) fn settle(&mut self, world: &mut World, reporter: &mut Reporter<'_>) -> bool {
        if self.is_loaded && self.fleet.is_spent() {
            self.is_loaded = false;
            return true;
        }
        self.fleet.settle(world.clock.now(), |vm| world.broker.is_idle(vm));
        self.pass_on(world, reporter);
        false
    }

    /// A decision has been carried out.
    #[inline(never)]
    pub(crate) fn observe(&mut self, world: &World) {
        self.fleet.observe(world.clock.now(), world.broker.machines().nodes());
    }

    /// The run is over.
    pub(crate) fn close(&self, world: &mut World, reporter: &mut Reporter<'_>) {
        tell(world, reporter, CloudEvent::Close);
    }

    /// Gives the VMs that it closes to tasks.
    fn pass_on(&mut self, world: &mut World, reporter: &mut Reporter<'_>) -> Vec<NodeId> {
        let mut closed = Vec::new();
        for event in self.fleet.take_events() {
            tell(world, reporter, event);
            match event {
                CloudEvent::Ready(vm) if self.tells_broker => world.broker.open_vm(vm, true),
                CloudEvent::Release(vm) if self.tells_broker => {
                    world.broker.open_vm(vm, false);
                    closed.push(vm);
                }
                _ => {}
            }
        }
        closed
    }
}

fn tell(world: &mut World, reporter: &mut Reporter<'_>, event: CloudEvent) {
    world.ledger.cloud(world.clock.now(), event);
    reporter.event(world.clock.now(), &Event::Cloud(event));
}
