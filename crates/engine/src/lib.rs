//! Internal to `makespan`: one simulation run.
//!
//! [`run`] wires the broker, the hosts and the network to the event queue. It has no globals and
//! does no I/O: it streams what happens to an [`Observer`], and gives back a [`Summary`].
//!
//! A task that nothing can slow is *foreseen*: its whole timeline is worked out when it starts,
//! and it costs one event. Any other task is stepped through its phases.

mod arrivals;
mod broadcasts;
mod chance;
mod engine;
mod error;
mod flits;
mod ledger;
mod observer;
mod outages;
mod phases;
mod sharing;
mod transfers;

use makespan_broker::Policy;
use makespan_model::Setup;

use engine::Engine;
pub use error::Error;
pub use ledger::{HostUse, Ledger, LinkUse, Summary, Tally};
pub use observer::{Attempt, Event, Observer, Passage};

/// Runs `setup` under `policy` to its end, or until nothing more can happen.
pub fn run(
    setup: &Setup,
    policy: &Policy,
    observer: Option<&mut dyn Observer>,
) -> Result<Summary, Error> {
    Engine::new(&setup.counted_from_origin(), setup.origin(), policy, observer)?.run()
}

/// Whether a run depends on its seed, whatever its policy does.
pub fn is_random(setup: &Setup) -> bool {
    setup.users.iter().any(|user| makespan_workload::is_random(&user.workload))
        || setup.platform.hosts.iter().any(|group| group.reliability.is_some())
        || setup.platform.has_random_network()
}

/// The plain twin of [`run`]: it foresees nothing, sends every transfer through the network, and
/// gives every core back before the next task takes it.
pub fn run_stepwise(
    setup: &Setup,
    policy: &Policy,
    observer: Option<&mut dyn Observer>,
) -> Result<Summary, Error> {
    let inner = setup.counted_from_origin();
    let mut engine = Engine::new(&inner, setup.origin(), policy, observer)?;
    engine.foresight = phases::Foresight::Nowhere;
    engine.broker.hands_over = false;
    engine.run()
}
