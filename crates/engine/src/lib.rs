//! Internal to `makespan`: one simulation run.
//!
//! A [`Simulation`] joins the broker, the hosts, their processors and the network on one event
//! queue. Its caller advances it to the next decision, acts, and advances it again; [`run`] does so
//! for a policy. It has no globals and does no I/O: it tells an [`Observer`] what happens, and adds
//! up a [`Summary`].
//!
//! Each module uses only those before it: `error`, `memory`, `observer`, `clock`, `ledger`, `random_network`,
//! `flits`, `transfers`, `broadcasts`, `prediction`, `world`, `streaks`, `attempts`, `bulk`,
//! `relay`, `arrivals`, `outages`, `cloud`, `explain`, `simulation`.

mod arrivals;
mod attempts;
mod broadcasts;
mod bulk;
mod clock;
mod cloud;
mod error;
mod explain;
mod flits;
mod ledger;
mod memory;
mod observer;
mod outages;
mod prediction;
mod random_network;
mod relay;
mod simulation;
mod streaks;
mod transfers;
mod world;

use makespan_broker::{Needs, Policy, Scheduler, bytes_per_task, cancellation_of};
use makespan_model::{Metric, Setup};

pub use bulk::StepCounter;
pub use error::Error;
pub use ledger::{Distribution, HostUse, Ledger, LinkUse, PartitionTally, Summary};
pub use observer::{Attempt, Observer, Reporter};
pub use simulation::{Shortcuts, Simulation, is_random};

/// Runs `setup` under `policy` to its end, or until nothing more can happen.
pub fn run(
    setup: &Setup,
    policy: &Policy,
    observer: Option<&mut dyn Observer>,
) -> Result<Summary, Error> {
    simulate(setup, policy, |_| {}, observer)
}

/// The same with each finish worked out from the one before, as the traces of release 1 have them.
pub fn run_summing(
    setup: &Setup,
    policy: &Policy,
    observer: &mut dyn Observer,
) -> Result<Summary, Error> {
    simulate(setup, policy, Simulation::forbid_streaks, Some(observer))
}

/// The same for a caller that reads only one metric and what is unfinished, which can be quicker.
/// Other figures may be missing, or credited to the wrong user.
pub fn measure(setup: &Setup, policy: &Policy, metric: &Metric) -> Result<Summary, Error> {
    simulate(setup, policy, |simulation| simulation.measure_only(metric), None)
}

fn simulate(
    setup: &Setup,
    policy: &Policy,
    prepare: impl FnOnce(&mut Simulation),
    observer: Option<&mut dyn Observer>,
) -> Result<Summary, Error> {
    let _span = tracing::debug_span!("run", policy = policy.name(), seed = setup.seed).entered();
    let mut scheduler = scheduler(setup, policy)?;
    let needs = Needs { bytes_per_task: bytes_per_task(policy), ..Needs::of(&*scheduler) };
    let mut simulation = Simulation::new(setup, needs)?;
    simulation.heed(cancellation_of(policy));
    prepare(&mut simulation);
    if observer.as_ref().is_some_and(|observer| observer.wants_power()) {
        simulation.keep_power();
    }
    simulation.run(policy.name(), &mut *scheduler, observer)?;
    Ok(simulation.into_totals())
}

/// Whether the system has the memory for a run of `setup`, as far as that is known at its start.
pub fn check_memory(setup: &Setup, policy: &Policy) -> Result<(), Error> {
    memory::Memory::claim(setup, bytes_per_task(policy)).map(drop).map_err(|error| *error)
}

/// The state of `policy` at the start of a run, unless it turns `setup` down.
pub fn scheduler(setup: &Setup, policy: &Policy) -> Result<Box<dyn Scheduler>, Error> {
    makespan_broker::scheduler_of(policy, setup).map_err(|why| Error::refused(policy.name(), why))
}
