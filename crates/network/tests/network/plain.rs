//! Progressive filling from scratch at every event: slow, and easy to believe.

use std::collections::BTreeMap;

use makespan_model::Platform;
use makespan_network::{LinkLoad, Network, Traffic};

use crate::fixtures::Transfer;

struct Flow {
    transfer: Transfer,
    route: Vec<LinkLoad>,
    limit: f64,
    begins: f64,
    left: f64,
    rate: f64,
    end: Option<f64>,
}

impl Flow {
    fn new(platform: &Platform, transfer: Transfer) -> Self {
        let mut probe = Traffic::new(platform);
        probe.add(transfer.src, transfer.dst, 1.0);
        let path = Network::new(platform).path(transfer.src, transfer.dst).expect("a route");
        Self {
            transfer,
            route: probe.loads().collect(),
            limit: path.bandwidth,
            begins: transfer.start + path.latency,
            left: transfer.bytes,
            rate: 0.0,
            end: None,
        }
    }

    fn shared_links(&self) -> impl Iterator<Item = &LinkLoad> {
        let route = self.route.iter();
        route.filter(|link| link.shared && link.bandwidth.is_finite())
    }

    fn due(&self, now: f64) -> f64 {
        if now < self.begins { self.begins } else { now + self.left / self.rate }
    }
}

/// When each transfer finishes or is cancelled.
pub(crate) fn run(platform: &Platform, transfers: &[Transfer]) -> Vec<f64> {
    let new = |&transfer| Flow::new(platform, transfer);
    let mut flows: Vec<_> = transfers.iter().map(new).collect();
    let mut now = 0.0;
    while flows.iter().any(|flow| flow.end.is_none()) {
        let moving = |flow: &&mut Flow| flow.end.is_none() && flow.begins <= now;
        fill(flows.iter_mut().filter(moving).collect());
        let live = flows.iter().filter(|flow| flow.end.is_none());
        let events = live.map(|flow| flow.due(now).min(flow.transfer.deadline));
        let next = events.fold(f64::INFINITY, f64::min);
        for flow in flows.iter_mut().filter(|flow| flow.end.is_none()) {
            if flow.begins <= now && flow.due(now) <= next {
                (flow.left, flow.end) = (0.0, Some(next));
                continue;
            }
            flow.left = (flow.left - flow.rate * (next - now)).max(0.0);
            flow.end = (flow.transfer.deadline <= next).then_some(next);
        }
        now = next;
    }
    flows.iter().filter_map(|flow| flow.end).collect()
}

/// Raises all rates together, and fixes each when its flow meets a full link or its own limit.
fn fill(mut rising: Vec<&mut Flow>) {
    let mut links = BTreeMap::new();
    for link in rising.iter().flat_map(|flow| flow.shared_links()) {
        let (_, flows) = links.entry(link.link).or_insert((link.bandwidth, 0.0));
        *flows += 1.0;
    }
    while !rising.is_empty() {
        let mut least = f64::INFINITY;
        for flow in &mut rising {
            let shares = flow.shared_links().map(|link| links[&link.link]);
            flow.rate = shares.fold(flow.limit, |rate, (spare, flows)| rate.min(spare / flows));
            least = least.min(flow.rate);
        }
        for flow in rising.extract_if(.., |flow| flow.rate == least) {
            for link in flow.shared_links() {
                let (spare, flows) = links[&link.link];
                links.insert(link.link, (spare - least, flows - 1.0));
            }
        }
    }
}
