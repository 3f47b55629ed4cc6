//! The routes of each topology.

use makespan_model::Endpoint::{self, Broker};
use makespan_model::{CustomLink, Directory, Link, LinkSharing, Platform, Route, Topology};
use makespan_network::{Network, Traffic};

use crate::fixtures::{assert_close, group, host, link, platform};

const CABLE: Link = Link { bandwidth: 100.0, latency: 1.0 };

/// The names of a route's links, sorted.
fn links(platform: &Platform, src: Endpoint, dst: Endpoint) -> Vec<String> {
    let (mut traffic, directory) = (Traffic::new(platform), Directory::new(platform));
    traffic.add(src, dst, 1.0);
    let mut names: Vec<_> =
        traffic.loads().map(|load| traffic.link_name(load.link, &directory)).collect();
    names.sort();
    names
}

/// `stops` names the hosts and switches on the way, separated by commas.
#[track_caller]
fn assert_route(platform: &Platform, src: Endpoint, dst: Endpoint, stops: &str) {
    let stops: Vec<_> = stops.split(", ").collect();
    let mut expected: Vec<_> = stops.windows(2).map(|ends| ends.join(" -> ")).collect();
    expected.sort();
    assert_eq!(links(platform, src, dst), expected);
}

fn mixed_star(uplink: Option<f64>) -> Platform {
    let mut star = platform(3, Topology::Star, CABLE, uplink);
    star.hosts.push(group("none", 0, Some(link(1.0, 9.0))));
    star.hosts.push(group("slow", 2, Some(link(10.0, 4.0))));
    star.hosts.push(group("fast", 2, Some(link(400.0, 0.5))));
    star
}

fn fat_tree(hosts: usize, ports: usize, uplink: Option<f64>) -> Platform {
    let fabric_bandwidth = 40.0;
    platform(hosts, Topology::FatTree { ports, fabric_bandwidth }, CABLE, uplink)
}

fn torus(hosts: usize, shape: &[usize]) -> Platform {
    let shape = shape.to_vec();
    platform(hosts, Topology::Torus { shape }, CABLE, None)
}

fn custom(sharing: LinkSharing) -> Platform {
    let named = |name: &str, link| CustomLink { name: name.to_owned(), link, sharing };
    let route = |src, dst, links: &[usize]| Route { src, dst, links: links.to_vec() };
    let links = vec![named("a", CABLE), named("b", link(5.0, 2.0))];
    let routes = vec![
        route(host(2), host(0), &[0]),
        route(host(0), host(1), &[1, 0]),
        route(Broker, host(1), &[1]),
    ];
    platform(3, Topology::Custom { links, routes }, CABLE, None)
}

#[test]
fn a_star_routes_through_its_hub_on_each_group_s_cable() {
    let star = mixed_star(None);
    assert_route(&star, Broker, host(1), "hub, h-1");
    assert_route(&star, host(6), Broker, "fast-1, hub");
    assert_route(&star, host(2), host(3), "h-2, hub, slow-0");
    let network = Network::new(&star);
    assert_eq!(network.path(host(2), host(3)), Some(link(10.0, 5.0)));
    assert_eq!(network.path(Broker, host(5)), Some(link(400.0, 0.5)));
}

#[test]
fn only_the_broker_s_transfers_cross_the_uplink() {
    let star = mixed_star(Some(50.0));
    assert_eq!(links(&star, Broker, host(0)), ["hub -> h-0", "uplink out"]);
    assert_eq!(links(&star, host(0), Broker), ["h-0 -> hub", "uplink in"]);
    assert_route(&star, host(0), host(1), "h-0, hub, h-1");
    assert_eq!(Network::new(&star).path(Broker, host(0)), Some(link(50.0, 1.0)));
}

#[test]
fn a_fat_tree_climbs_no_higher_than_it_must() {
    let tree = fat_tree(16, 4, None);
    assert_route(&tree, host(0), host(1), "h-0, edge 0, h-1");
    assert_route(&tree, host(0), host(3), "h-0, edge 0, aggregation 0.1, edge 1, h-3");
    let across = "h-1, edge 0, aggregation 0.0, core 2, aggregation 3.0, edge 7, h-14";
    assert_route(&tree, host(1), host(14), across);
    assert_route(&tree, Broker, host(7), "core 3, aggregation 1.1, edge 3, h-7");
    assert_route(&tree, host(7), Broker, "h-7, edge 3, aggregation 1.1, core 3");
    let network = Network::new(&tree);
    assert_eq!(network.path(host(0), host(1)), Some(link(100.0, 2.0)));
    assert_eq!(network.path(host(1), host(14)), Some(link(40.0, 6.0)));
}

#[test]
fn no_two_flows_of_a_shift_meet_in_a_fat_tree() {
    let hosts = 54;
    for shift in 1..hosts {
        let mut traffic = Traffic::new(&fat_tree(hosts, 6, None));
        (0..hosts).for_each(|src| traffic.add(host(src), host((src + shift) % hosts), 1.0));
        assert_eq!(traffic.loads().map(|load| load.bytes).reduce(f64::max), Some(1.0));
    }
}

#[test]
fn a_torus_corrects_each_dimension_in_turn_the_shorter_way() {
    let grid = torus(18, &[4, 5]);
    assert_route(&grid, host(0), host(9), "h-0, h-1, h-5, h-9");
    assert_route(&grid, host(0), host(15), "h-0, h-3, router 19, h-15");
    assert_route(&grid, Broker, host(4), "h-0, h-4");
    assert_eq!(Network::new(&grid).path(Broker, host(0)), Some(Link::INSTANT));
}

#[test]
fn a_torus_goes_upwards_when_both_ways_are_as_long() {
    let ring = torus(4, &[1, 4]);
    assert_route(&ring, host(0), host(2), "h-0, h-1, h-2");
    assert_route(&ring, host(2), host(0), "h-2, h-3, h-0");
}

#[test]
fn custom_routes_are_one_way_and_as_listed() {
    let custom = custom(LinkSharing::Shared);
    assert_eq!(links(&custom, host(0), host(1)), ["a", "b"]);
    let mut network = Network::new(&custom);
    assert_eq!(network.path(host(0), host(1)), Some(link(5.0, 3.0)));
    assert_eq!(network.path(host(1), host(0)), None);
    assert_eq!(network.start(0.0, host(1), host(0), 1.0, 0), None);
    assert_eq!(network.next_event(), None);
}

#[test]
fn the_mean_path_is_the_mean_over_all_pairs() {
    let mut platforms = vec![mixed_star(Some(1.0)), custom(LinkSharing::Shared)];
    platforms.push(platform(3, Topology::Full, CABLE, None));
    for hosts in 2..=40 {
        platforms.extend([
            fat_tree(hosts, 6, None),
            torus(hosts, &[2, 5, 4]),
            torus(hosts, &[7, 6]),
        ]);
    }
    for platform in platforms {
        let (network, hosts) = (Network::new(&platform), platform.host_count());
        let pairs = (0..hosts).flat_map(|src| (0..hosts).map(move |dst| (src, dst)));
        let paths: Vec<_> = pairs
            .filter(|(src, dst)| src != dst)
            .filter_map(|(src, dst)| network.path(host(src), host(dst)))
            .collect();
        let mean = |of: fn(&Link) -> f64| paths.iter().map(of).sum::<f64>() / paths.len() as f64;
        let expected = [mean(|path| path.latency), 1.0 / mean(|path| 1.0 / path.bandwidth)];
        let Link { bandwidth, latency } = network.mean_host_path();
        assert_close(&[latency, bandwidth], &expected, 1e-12, &format!("{platform:?}"));
    }
}

#[test]
fn a_network_knows_whether_transfers_can_meet() {
    let cases = [
        (Platform::default(), true, true),
        (platform(3, Topology::Full, CABLE, None), true, true),
        (platform(3, Topology::Star, Link::INSTANT, None), true, true),
        (custom(LinkSharing::Fatpipe), true, true),
        (mixed_star(None), false, true),
        (fat_tree(16, 4, None), false, true),
        (mixed_star(Some(50.0)), false, false),
        (fat_tree(16, 4, Some(50.0)), false, false),
        (torus(4, &[4]), false, false),
        (custom(LinkSharing::Shared), false, false),
    ];
    for (platform, never_contended, dedicated) in cases {
        let network = Network::new(&platform);
        assert_eq!(network.never_contended(), never_contended, "{platform:?}");
        assert_eq!(network.broker_links_are_dedicated(), dedicated, "{platform:?}");
    }
}
