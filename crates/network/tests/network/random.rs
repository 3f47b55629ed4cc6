//! The incremental solver against plain progressive filling, on seeded random cases.

use std::ops::Range;

use makespan_kernel::Stream;
use makespan_model::{CustomLink, Endpoint, Link, LinkSharing, Platform, Route, Topology};
use makespan_network::{Method, Network};

use crate::fixtures::{Transfer, assert_close, group, host, link, platform, run, transfer};
use crate::plain;

#[derive(Clone, Copy, Debug)]
enum Values {
    /// A few round numbers, so that shares and finish times often tie.
    Round,
    Uneven,
    /// Sizes that differ by twelve orders of magnitude, and bandwidths by six.
    Extreme,
}

struct Generator {
    stream: Stream,
    values: Values,
}

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.stream.below(bound as u64) as usize
    }

    fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    fn quantity(&mut self, decades: usize) -> f64 {
        match self.values {
            Values::Round => (1 + self.below(3)) as f64,
            Values::Uneven => 0.2 + 3.0 * self.stream.uniform(),
            Values::Extreme => self.stream.uniform() * 10_f64.powi(self.below(decades) as i32),
        }
    }

    fn time(&mut self, span: usize) -> f64 {
        match self.values {
            Values::Round => self.below(span) as f64,
            _ => span as f64 * self.stream.uniform(),
        }
    }

    fn link(&mut self) -> Link {
        let bandwidth = if self.one_in(15) { f64::INFINITY } else { self.quantity(7) };
        link(bandwidth, if self.one_in(3) { self.time(2) } else { 0.0 })
    }

    fn endpoint(&mut self, hosts: usize, broker_odds: usize) -> Endpoint {
        if self.one_in(broker_odds) { Endpoint::Broker } else { host(self.below(hosts)) }
    }

    fn custom(&mut self, hosts: usize) -> Topology {
        let links: Vec<_> = (0..1 + self.below(20))
            .map(|index| CustomLink {
                name: index.to_string(),
                link: self.link(),
                sharing: if self.one_in(5) { LinkSharing::Fatpipe } else { LinkSharing::Shared },
            })
            .collect();
        let endpoints = || (0..hosts).map(host).chain([Endpoint::Broker]);
        let mut routes = Vec::new();
        for (src, dst) in endpoints().flat_map(|src| endpoints().map(move |dst| (src, dst))) {
            let mut unused: Vec<_> = (0..links.len()).collect();
            let length = self.below(6).min(links.len());
            let links = (0..length).map(|_| unused.swap_remove(self.below(unused.len())));
            routes.push(Route { src, dst, links: links.collect() });
        }
        Topology::Custom { links, routes }
    }

    fn platform(&mut self) -> Platform {
        let hosts = 2 + self.below(15);
        let (cable, other_cable) = (self.link(), self.link());
        let uplink = self.one_in(2).then(|| 2.0 * self.quantity(7));
        match self.below(6) {
            0 => {
                let mut star = platform(hosts, Topology::Star, cable, uplink);
                star.hosts.push(group("other", 4, Some(other_cable)));
                star
            }
            1 => {
                let (ports, fabric_bandwidth) = (4, other_cable.bandwidth);
                platform(hosts, Topology::FatTree { ports, fabric_bandwidth }, cable, uplink)
            }
            2 => {
                let side = 1 + self.below(5);
                let shape = vec![side, hosts.div_ceil(side)];
                platform(hosts, Topology::Torus { shape }, cable, uplink)
            }
            _ => platform(hosts, self.custom(hosts), cable, None),
        }
    }

    fn transfers(&mut self, hosts: usize, count: usize) -> Vec<Transfer> {
        let (broker_odds, span) = (2 + self.below(8), 1 + self.below(count));
        let mut transfers = Vec::new();
        for _ in 0..count {
            let src = self.endpoint(hosts, broker_odds);
            let dst = self.endpoint(hosts, broker_odds);
            let bytes = if self.one_in(20) { 0.0 } else { self.quantity(13) };
            let mut transfer = transfer(src, dst, bytes, self.time(span));
            if self.one_in(6) {
                transfer.deadline = transfer.start + self.time(6) + 0.5;
            }
            transfers.push(transfer);
        }
        transfers
    }
}

fn case(seed: u64, values: Values, sizes: Range<usize>) -> (Platform, Vec<Transfer>) {
    let stream = Stream::new(seed, "network");
    let mut generator = Generator { stream, values };
    let platform = generator.platform();
    let count = sizes.start + generator.below(sizes.len());
    let transfers = generator.transfers(platform.host_count(), count);
    (platform, transfers)
}

fn matches_plain_filling(values: Values, seeds: Range<u64>, sizes: Range<usize>) {
    let mut shortcuts = Vec::new();
    for seed in seeds {
        let (platform, transfers) = case(seed, values, sizes.clone());
        let ends = plain::run(&platform, &transfers);
        for method in [Method::Cheapest, Method::Refills, Method::ByTurns] {
            let mut network = Network::new(&platform);
            network.set_method(method);
            let what = format!("{values:?}, seed {seed}, {method:?}");
            assert_close(&run(&mut network, &transfers), &ends, 1e-10, &what);
            shortcuts.push(network.shortcuts());
        }
    }
    // The agreement says nothing of a shortcut that no case takes.
    assert!(shortcuts.iter().any(|taken| taken.idle_links > 0));
    assert!(shortcuts.iter().any(|taken| taken.sole_crossings > 0));
    assert!(shortcuts.iter().any(|taken| taken.already_queued > 0));
    assert!(shortcuts.iter().any(|taken| taken.still_fair > 0));
    assert!(shortcuts.iter().any(|taken| taken.refills > 0));
}

#[test]
fn ties_match_plain_filling() {
    matches_plain_filling(Values::Round, 0..400, 1..60);
}

#[test]
fn uneven_cases_match_plain_filling() {
    matches_plain_filling(Values::Uneven, 1000..1300, 1..60);
}

#[test]
fn very_unequal_sizes_match_plain_filling() {
    matches_plain_filling(Values::Extreme, 2000..2300, 1..60);
}

#[test]
fn crowded_networks_match_plain_filling() {
    matches_plain_filling(Values::Round, 3000..3008, 150..250);
    matches_plain_filling(Values::Uneven, 4000..4008, 150..250);
}

#[test]
fn a_shuffle_is_refilled_and_the_calm_after_it_is_not() {
    let mut generator = Generator { stream: Stream::new(1, "shuffle"), values: Values::Uneven };
    let topology = Topology::FatTree { ports: 6, fabric_bandwidth: 1.0 };
    let platform = platform(54, topology, link(1.0, 0.0), None);
    let mut flow = |start: f64| {
        let (src, dst) = (host(generator.below(27)), host(27 + generator.below(27)));
        transfer(src, dst, generator.quantity(1), start)
    };
    let mut transfers = Vec::from_iter((0..400).map(|_| flow(0.0)));
    transfers.extend((0..100).map(|turn| flow(1000.0 + f64::from(turn))));
    let refills = |transfers: &[Transfer]| {
        let mut network = Network::new(&platform);
        (run(&mut network, transfers), network.shortcuts().refills)
    };
    let ((ends, in_all), (_, in_the_shuffle)) = (refills(&transfers), refills(&transfers[..400]));
    assert_close(&ends, &plain::run(&platform, &transfers), 1e-10, "shuffle");
    assert!(in_the_shuffle > 100, "{in_the_shuffle}");
    assert_eq!(in_all, in_the_shuffle);
}

#[test]
fn a_run_repeats_to_the_last_bit() {
    for seed in 0..10 {
        let (platform, transfers) = case(seed, Values::Uneven, 150..250);
        let ends = || run(&mut Network::new(&platform), &transfers);
        assert_eq!(ends(), ends());
    }
}
