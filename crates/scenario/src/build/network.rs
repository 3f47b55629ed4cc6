//! The network from its keys.

use makespan_model::{Directory, Link, NetworkSpec, Platform, Topology};

use super::routes::custom;
use super::{chance, wormhole};
use crate::diagnostic::{Place, Result};
use crate::field::{At, Context, List, given};
use crate::keys::{NetworkKeys, ScenarioKeys, TopologyName};
use crate::limits::LimitCounter;
use crate::scalars::Word;

/// A topology may have room for this many times the limit on hosts, since the smallest fat tree
/// that fits some hosts can be that much larger.
const ROOM_FACTOR: u64 = 8;

pub(super) fn build(
    keys: &mut ScenarioKeys,
    platform: &mut Platform,
    directory: &Directory,
    context: &mut Context,
) -> Result<()> {
    let most_room = *keys.limits.hosts * ROOM_FACTOR;
    if let Some(network) = &mut keys.network {
        platform.network = match chance::measured(network, keys.limits.of_files(), context)? {
            None => {
                let spec = spec(network, directory, most_room)?;
                let wormhole = wormhole::build(network, &spec.topology, &mut keys.limits, context)?;
                Some(NetworkSpec { wormhole, ..spec })
            }
            measured => measured,
        };
    }
    for (group, host) in platform.hosts.iter_mut().zip(&keys.hosts.items) {
        let Some(link) = &host.link else { continue };
        if let Some(network) = &keys.network
            && *network.topology != TopologyName::Star
        {
            let word = network.topology.word();
            let message = format!("a host's `link` belongs to topology `star`, not to `{word}`");
            return Err(link.node.place.error(message));
        }
        let star =
            platform.network.get_or_insert(NetworkSpec::new(Topology::Star, Link::INSTANT, None));
        if let Some(network) = &keys.network {
            chance::check_host_link(link, network, star.chance.as_ref())?;
        }
        group.link = Some(Link {
            bandwidth: given(&link.bandwidth).unwrap_or(star.link.bandwidth),
            latency: given(&link.latency).unwrap_or(star.link.latency),
        });
    }
    if let Some(network) = &keys.network
        && *network.topology != TopologyName::Custom
        && platform
            .network
            .as_ref()
            .is_some_and(|spec| spec.link == Link::INSTANT && spec.uplink.is_none())
        && platform.hosts.iter().all(|group| group.link.is_none())
    {
        let warning = network.node.place.error("transfers take no time on this network");
        context.warn(warning.help("give it a `bandwidth` or a `latency`"));
    }
    Ok(())
}

fn spec(keys: &mut NetworkKeys, directory: &Directory, most_room: u64) -> Result<NetworkSpec> {
    let place = &keys.node.place.clone();
    let hosts = directory.hosts() as u64;
    let bandwidth = given(&keys.bandwidth);
    let need_bandwidth = || NetworkKeys::LAYOUT.need(place, "bandwidth", &bandwidth);
    let check_room = |room: u64, place: &Place| {
        if room < hosts {
            return Err(
                place.error(format!("this has room for {room} hosts, but there are {hosts}"))
            );
        }
        LimitCounter::new("hosts", "places for hosts", most_room).add(room, place)
    };
    let topology = match *keys.topology {
        TopologyName::Star => Topology::Star,
        TopologyName::Full => Topology::Full,
        TopologyName::FatTree => {
            let ports = keys.ports.get_or_insert_with(|| At::implied(least_ports(hosts), place));
            if !ports.is_multiple_of(2) {
                return Err(ports.error("a fat tree's switches have an even number of ports"));
            }
            check_room(fat_tree_room(**ports), ports.place())?;
            Topology::FatTree {
                ports: **ports as usize,
                fabric_bandwidth: given(&keys.fabric_bandwidth).unwrap_or(*need_bandwidth()?),
            }
        }
        TopologyName::Torus => {
            need_bandwidth()?;
            let shape = keys.shape.get_or_insert_with(|| List {
                items: near_square(hosts).map(|side| At::implied(side, place)).into(),
                place: place.clone(),
            });
            if shape.items.is_empty() {
                return Err(shape.place.error("a torus needs at least one dimension"));
            }
            let sides = shape.items.iter().map(|side| **side);
            check_room(sides.clone().fold(1, u64::saturating_mul), &shape.place)?;
            Topology::Torus { shape: sides.map(|side| side as usize).collect() }
        }
        TopologyName::Custom => custom(keys, directory)?,
    };
    let (latency, chance) = chance::latency(keys)?;
    Ok(NetworkSpec {
        topology,
        link: Link { bandwidth: bandwidth.unwrap_or(f64::INFINITY), latency },
        uplink: given(&keys.uplink),
        chance,
        wormhole: None,
    })
}

fn fat_tree_room(ports: u64) -> u64 {
    ports.pow(3) / 4
}

fn least_ports(hosts: u64) -> u64 {
    let mut ports = 2;
    while fat_tree_room(ports) < hosts {
        ports += 2;
    }
    ports
}

fn near_square(hosts: u64) -> [u64; 2] {
    let width = (hosts - 1).isqrt() + 1;
    [width, hosts.div_ceil(width)]
}
