//! The network as its caller sees it.

use makespan_model::{Endpoint, Link, Platform};

use crate::flows::Flows;
use crate::link::LinkId;
use crate::sharing::{FlowId, Method, Shortcuts};
use crate::topology::RoutingTable;

/// The links of a platform, and the flows on them.
///
/// A `now` that is earlier than one given before counts as that one.
#[derive(Clone, Debug)]
pub struct Network {
    routing: RoutingTable,
    flows: Flows,
    /// Kept between calls of `start` to save an allocation per flow.
    route: Vec<LinkId>,
}

impl Network {
    /// An idle network. Its cost does not depend on the number of hosts.
    pub fn new(platform: &Platform) -> Self {
        Self { routing: RoutingTable::new(platform), flows: Flows::default(), route: Vec::new() }
    }

    /// The summed latency and least bandwidth of a route, or `None` if there is no route.
    #[inline]
    pub fn path(&self, src: Endpoint, dst: Endpoint) -> Option<Link> {
        self.routing.walk(src, dst, |_| {})
    }

    /// How many links a route has, without the uplink.
    pub fn hops(&self, src: Endpoint, dst: Endpoint) -> usize {
        self.routing.hops(src, dst)
    }

    /// The mean latency, and the bandwidth that gives the mean time per byte, over the ordered
    /// pairs of different hosts that have a route. Without such a pair it is [`Link::INSTANT`].
    pub fn mean_host_path(&self) -> Link {
        self.routing.mean_host_path()
    }

    /// Whether no two transfers can ever slow each other.
    pub fn never_contended(&self) -> bool {
        self.routing.never_contended()
    }

    /// Whether transfers between the broker and different hosts are sure never to slow each other:
    /// true of a star or fat tree without an uplink, and of a network that is never contended.
    pub fn broker_links_are_dedicated(&self) -> bool {
        self.routing.broker_links_are_dedicated()
    }

    /// Starts a flow, or returns `None` if there is no route. However short the flow is, it is
    /// [`advance`](Self::advance) that reports its `token`.
    pub fn start(
        &mut self,
        now: f64,
        src: Endpoint,
        dst: Endpoint,
        bytes: f64,
        token: u32,
    ) -> Option<FlowId> {
        self.start_after(None, now, (src, dst), bytes, token)
    }

    /// As [`start`](Self::start), with `latency` in place of the route's if it is given.
    pub fn start_after(
        &mut self,
        latency: Option<f64>,
        now: f64,
        (src, dst): (Endpoint, Endpoint),
        bytes: f64,
        token: u32,
    ) -> Option<FlowId> {
        self.route.clear();
        let record = |id| self.route.push(id);
        let path = self.routing.walk(src, dst, record)?;
        let path = Link { latency: latency.unwrap_or(path.latency), ..path };
        let capacity = |link| self.routing.spec(link).capacity();
        let flows = &mut self.flows;
        Some(flows.start(now, &self.route, path, bytes, token, capacity))
    }

    /// Overrules the solver's own choice of method, so that tests can reach each on small cases.
    pub fn set_method(&mut self, method: Method) {
        self.flows.set_method(method);
    }

    /// How often the solver has taken each of its shortcuts so far.
    pub fn shortcuts(&self) -> Shortcuts {
        self.flows.shortcuts()
    }

    /// Stops a flow. It must be under way: the id of one that is done or cancelled is not valid.
    pub fn cancel(&mut self, now: f64, flow: FlowId) {
        self.flows.cancel(now, flow);
    }

    /// When [`advance`](Self::advance) must next be called, or `None` if no flow is under way.
    pub fn next_event(&mut self) -> Option<f64> {
        self.flows.next_event()
    }

    /// Moves to the time that [`next_event`](Self::next_event) gave, and appends the tokens of the
    /// flows that finish then. There are none when flows merely come out of their latency.
    pub fn advance(&mut self, now: f64, done: &mut Vec<u32>) {
        let capacity = |link| self.routing.spec(link).capacity();
        self.flows.advance(now, done, capacity);
    }
}
