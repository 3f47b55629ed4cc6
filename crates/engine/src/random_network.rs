//! The times that a random network draws.

use makespan_kernel::Stream;
use makespan_model::{Chance, Endpoint, Setup};
use makespan_network::Network;

#[derive(Debug)]
pub(crate) struct RandomNetwork {
    chance: Chance,
    stream: Stream,
}

impl RandomNetwork {
    pub(crate) fn new(setup: &Setup) -> Option<Box<Self>> {
        let chance = setup.platform.network.as_ref()?.chance.clone()?;
        Some(Box::new(Self { chance, stream: Stream::new(setup.seed, "network") }))
    }

    /// The seconds that a transfer waits, and the bytes that the links must then carry.
    pub(crate) fn next(
        &mut self,
        network: &Network,
        (src, dst): (Endpoint, Endpoint),
        bytes: f64,
    ) -> (f64, f64) {
        let hops = network.hops(src, dst);
        match &self.chance {
            _ if hops == 0 => (0.0, bytes),
            Chance::Latency(law) => ((0..hops).map(|_| law.sample(&mut self.stream)).sum(), bytes),
            Chance::Messages(model) => (model.sample(bytes, &mut self.stream), 0.0),
        }
    }
}
