//! The links and routes of a custom network.

use std::collections::{HashMap, HashSet};

use makespan_model::{
    CustomLink, Directory, Endpoint, Link, NodeId, Platform, Route, Topology, Workload,
    did_you_mean, host_id,
};

use super::users::UserGroups;
use crate::diagnostic::Result;
use crate::field::{At, items};
use crate::keys::{NetworkKeys, RouteKeys};
use crate::names::unique;
use crate::scalars::Name;

pub(super) const BROKER: &str = "broker";

pub(super) fn custom(keys: &NetworkKeys, directory: &Directory) -> Result<Topology> {
    let place = &keys.node.place;
    let links = &NetworkKeys::LAYOUT.need(place, "links", &keys.links)?.items;
    let routes = &NetworkKeys::LAYOUT.need(place, "routes", &keys.routes)?.items;
    let names = || links.iter().map(|link| (link.name.as_str(), link.name.place()));
    let positions = unique("link", names())?;
    let position = |name: &At<Name>| {
        positions.get(name.as_str()).copied().ok_or_else(|| {
            let error = name.error(format!("unknown link `{}`", **name));
            error.suggest(name, names().map(|(name, _)| name))
        })
    };
    let mut seen = HashMap::new();
    let route = |route: &RouteKeys| {
        let place = &route.node.place;
        let (src, dst) = (endpoint(&route.src, directory)?, endpoint(&route.dst, directory)?);
        if src == dst {
            return Err(place.error("a route joins two different ends"));
        }
        if let Some(first) = seen.insert((src, dst), place.clone()) {
            let message = format!("a second route from `{}` to `{}`", *route.src, *route.dst);
            return Err(place.error(message).related(&first, "the first"));
        }
        let crossed = &route.links.items;
        unique("link", crossed.iter().map(|name| (name.as_str(), name.place())))?;
        let links = crossed.iter().map(position).collect::<Result<_>>()?;
        Ok(Route { src, dst, links })
    };
    let routes = routes.iter().map(route).collect::<Result<_>>()?;
    let links = items(&keys.links).iter().map(|link| CustomLink {
        name: link.name.to_string(),
        link: Link { bandwidth: *link.bandwidth, latency: *link.latency },
        sharing: *link.sharing,
    });
    Ok(Topology::Custom { links: links.collect(), routes })
}

/// The host or broker called `name`.
pub(super) fn endpoint(name: &At<Name>, directory: &Directory) -> Result<Endpoint> {
    let help = match directory.find(name) {
        _ if **name == BROKER => return Ok(Endpoint::Broker),
        Some(node) if node.index() < directory.hosts() => {
            return Ok(Endpoint::Host(host_id(node.index())));
        }
        Some(_) => "this is a VM, but transfers go between hosts".to_owned(),
        None => did_you_mean(name, [BROKER]).unwrap_or_else(|| directory.advice(name)),
    };
    Err(name.error(format!("unknown host `{}`", **name)).help(help))
}

/// Refuses a custom network that lacks a route which the workloads are sure to need.
pub(super) fn check_needed(
    keys: Option<&NetworkKeys>,
    platform: &Platform,
    directory: &Directory,
    user_groups: UserGroups,
) -> Result<()> {
    let topology = platform.network.as_ref().map(|network| &network.topology);
    let listed = keys.and_then(|keys| keys.routes.as_ref());
    let (Some(Topology::Custom { routes, .. }), Some(listed)) = (topology, listed) else {
        return Ok(());
    };
    let known: HashSet<_> = routes.iter().map(|route| (route.src, route.dst)).collect();
    let name = |end| match end {
        Endpoint::Broker => BROKER.to_owned(),
        Endpoint::Host(host) => directory.name(host.node()),
    };
    for (_, user) in user_groups.present() {
        let list = user.workload.list();
        let flows = list.into_iter().flat_map(|list| list.ends.iter().copied());
        let hosts = staged_on(&user.workload, directory.hosts()).into_iter();
        let hosts = hosts.map(|index| Endpoint::Host(host_id(index)));
        let staging = hosts.flat_map(|host| [(Endpoint::Broker, host), (host, Endpoint::Broker)]);
        let mut needed = flows.chain(staging);
        if let Some((src, dst)) = needed.find(|ends| ends.0 != ends.1 && !known.contains(ends)) {
            let (src, dst, user) = (name(src), name(dst), &user.name);
            let message = format!("no route from `{src}` to `{dst}`, which user `{user}` needs");
            return Err(listed.place.error(message).help(format!(
                "routes go one way: add {{ src = \"{src}\", dst = \"{dst}\", links = [...] }}"
            )));
        }
    }
    Ok(())
}

/// The hosts to which the broker may send tasks of `workload`.
fn staged_on(workload: &Workload, hosts: usize) -> Vec<usize> {
    let pinned = workload.list().and_then(|list| {
        let staged = list.tasks.iter().filter(|task| task.nature.staged);
        staged.map(|task| task.on.map(NodeId::index).filter(|&node| node < hosts)).collect()
    });
    pinned.unwrap_or_else(|| (0..hosts).collect())
}
