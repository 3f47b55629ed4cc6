//! Networks and messages for the tests, and the geometry that checks them.

use makespan_kernel::Stream;
use makespan_torus::{Config, Delivery, Network, Ports, Routing, Settings, Switching};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Message {
    pub(crate) born: u64,
    pub(crate) source: usize,
    /// None for a broadcast.
    pub(crate) destination: Option<usize>,
    pub(crate) flits: u64,
}

/// A message's token is its place in the list.
#[derive(Clone, Debug)]
pub(crate) struct Case {
    pub(crate) seed: u64,
    pub(crate) sides: Vec<usize>,
    pub(crate) switching: Switching,
    pub(crate) messages: Vec<Message>,
}

impl Case {
    /// A small torus of any build, with messages of up to `flits` born within `cycles`.
    pub(crate) fn random(seed: u64, count: usize, flits: u64, cycles: u64) -> Self {
        const SHAPES: [&[usize]; 8] =
            [&[3], &[8], &[4, 4], &[5, 3], &[2, 6], &[3, 1, 4], &[2, 2, 2], &[3, 3, 3]];
        let mut stream = Stream::new(seed, "case");
        let mut below = |bound| stream.below(bound);
        let sides = SHAPES[below(8) as usize].to_vec();
        let (routing, virtual_channels) = match below(2) {
            0 => (Routing::Duato, 3 + below(3) as usize),
            _ => (Routing::DimensionOrder, 2 << below(2)),
        };
        let switching = Switching {
            routing,
            virtual_channels,
            ports: [Ports::All, Ports::One][below(2) as usize],
            buffer: 1 + below(6),
            hop_delay: 1 + below(3),
            credit_delay: 1 + below(3),
            startup: below(2) * below(6),
        };
        let routers = sides.iter().product::<usize>() as u64;
        let message = |_| Message {
            born: below(cycles),
            source: below(routers) as usize,
            destination: (below(20) > 0).then(|| below(routers) as usize),
            flits: 1 + below(flits),
        };
        Self { seed, sides, switching, messages: (0..count).map(message).collect() }
    }

    pub(crate) fn routers(&self) -> usize {
        self.sides.iter().product()
    }

    /// The network with all the messages sent.
    pub(crate) fn network(&self) -> Network {
        let mut network = Network::new(&self.sides, self.switching, self.seed).unwrap();
        for (token, &Message { born, source, destination, flits }) in (0..).zip(&self.messages) {
            match destination {
                Some(destination) => network.send(born, source, destination, flits, token),
                None => network.broadcast(born, source, flits, token),
            }
            .unwrap();
        }
        network
    }
}

/// Runs until nothing is under way, which a deadlock would prevent.
pub(crate) fn drain(network: &mut Network) -> Vec<Delivery> {
    let deliveries = std::iter::from_fn(|| network.advance(u64::MAX)).collect();
    assert!(!network.is_busy(), "deadlock");
    deliveries
}

pub(crate) fn coordinates(sides: &[usize], mut router: usize) -> Vec<usize> {
    let digit = |side: &usize| {
        let coordinate = router % side;
        router /= side;
        coordinate
    };
    sides.iter().map(digit).collect()
}

pub(crate) fn distance(sides: &[usize], from: usize, to: usize) -> u64 {
    let gaps = coordinates(sides, from).into_iter().zip(coordinates(sides, to));
    gaps.zip(sides).map(|((a, b), side)| a.abs_diff(b).min(side - a.abs_diff(b)) as u64).sum()
}

/// The defaults, with some changed.
pub(crate) fn config(change: impl FnOnce(&mut Settings)) -> Config {
    let mut settings = Settings::default();
    change(&mut settings);
    Config::new(settings).unwrap()
}

#[track_caller]
pub(crate) fn assert_near(value: f64, expected: f64, tolerance: f64, what: &str) {
    let error = value / expected - 1.0;
    assert!(error.abs() <= tolerance, "{what}: {value} is {:+.3}% off {expected}", 100.0 * error);
}
