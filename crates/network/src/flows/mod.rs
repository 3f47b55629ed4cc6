//! Max-min fair flows by progressive filling.

use std::collections::BTreeMap;

use makespan_model::Link;

use crate::link::{Ledger, LinkId, LinkSpec};

/// A flow under way. Once the flow is done or cancelled, its id may be given to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct FlowId(u32);

#[derive(Clone, Debug)]
struct Flow {
    route: Vec<(LinkId, LinkSpec)>,
    limit: f64,
    begins: f64,
    bytes: f64,
    left: f64,
    rate: f64,
    token: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Flows {
    pub(crate) carried: Ledger,
    flows: BTreeMap<FlowId, Flow>,
    started: u32,
    now: f64,
}

impl Flows {
    pub(crate) fn start(
        &mut self,
        now: f64,
        route: &[(LinkId, LinkSpec)],
        path: Link,
        bytes: f64,
        token: u32,
    ) -> FlowId {
        self.move_to(now);
        self.started += 1;
        let flow = Flow {
            route: route.to_vec(),
            limit: path.bandwidth,
            begins: self.now + path.latency,
            bytes,
            left: bytes,
            rate: 0.0,
            token,
        };
        self.flows.insert(FlowId(self.started), flow);
        FlowId(self.started)
    }

    pub(crate) fn cancel(&mut self, now: f64, id: FlowId) {
        self.move_to(now);
        let flow = self.flows.remove(&id).expect("a flow under way");
        for (link, _) in flow.route {
            self.carried.add(link, flow.bytes - flow.left);
        }
    }

    pub(crate) fn next_event(&mut self) -> Option<f64> {
        self.solve();
        self.flows
            .values()
            .map(|flow| self.due(flow))
            .reduce(f64::min)
    }

    pub(crate) fn advance(&mut self, now: f64, done: &mut Vec<u32>) {
        self.solve();
        let ends = |flow: &Flow| flow.begins <= self.now && self.due(flow) <= now;
        let ended: Vec<_> = self
            .flows
            .keys()
            .copied()
            .filter(|id| ends(&self.flows[id]))
            .collect();
        self.move_to(now);
        for id in ended {
            self.flows.entry(id).and_modify(|flow| flow.left = 0.0);
            done.push(self.flows[&id].token);
            self.cancel(now, id);
        }
    }

    fn due(&self, flow: &Flow) -> f64 {
        if flow.begins > self.now {
            flow.begins
        } else {
            self.now + flow.left / flow.rate
        }
    }

    fn move_to(&mut self, now: f64) {
        if now > self.now {
            self.solve();
            for flow in self.flows.values_mut() {
                flow.left = (flow.left - flow.rate * (now - self.now)).max(0.0);
            }
            self.now = now;
        }
    }

    fn solve(&mut self) {
        let mut rising: Vec<_> = self
            .flows
            .values_mut()
            .filter(|flow| flow.begins <= self.now)
            .collect();
        let mut links = BTreeMap::new();
        for (link, spec) in rising.iter().flat_map(|flow| &flow.route) {
            links.entry(*link).or_insert((spec.capacity(), 0.0)).1 += 1.0;
        }
        while !rising.is_empty() {
            for flow in &mut rising {
                let shares = flow
                    .route
                    .iter()
                    .map(|(link, _)| links[link].0 / links[link].1);
                flow.rate = shares.fold(flow.limit, f64::min);
            }
            let level = rising
                .iter()
                .map(|flow| flow.rate)
                .fold(f64::INFINITY, f64::min);
            for flow in rising.extract_if(.., |flow| flow.rate == level) {
                for (link, _) in &flow.route {
                    links
                        .entry(*link)
                        .and_modify(|link| *link = (link.0 - level, link.1 - 1.0));
                }
            }
        }
    }
}
