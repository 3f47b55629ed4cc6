//! The life of a flow: it waits out its latency, and then moves its bytes.

use makespan_model::Link;

use crate::collections::IndexedHeap;
use crate::link::LinkId;
use crate::sharing::{FlowId, MaxMinSolver, Method, Shortcuts};

/// The flows under way. Each `capacity` argument tells what the rates on a link may add up to.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flows {
    /// The flows that move no bytes yet, by the end of their latency.
    waiting: IndexedHeap<FlowId>,
    sharing: MaxMinSolver,
}

impl Flows {
    pub(crate) fn start(
        &mut self,
        now: f64,
        route: &[LinkId],
        path: Link,
        bytes: f64,
        token: u32,
        capacity: impl Fn(LinkId) -> f64,
    ) -> FlowId {
        let now = self.sharing.move_to(now);
        let flow = self.sharing.register(route, path.bandwidth, bytes, token);
        if path.latency > 0.0 || !self.sharing.begin(flow, capacity) {
            self.waiting.set(flow, now + path.latency);
        }
        flow
    }

    pub(crate) fn cancel(&mut self, now: f64, flow: FlowId) {
        self.sharing.move_to(now);
        if self.waiting.remove(flow).is_some() || self.sharing.stop(flow) {
            self.sharing.forget(flow);
        }
    }

    pub(crate) fn set_method(&mut self, method: Method) {
        self.sharing.set_method(method);
    }

    pub(crate) fn shortcuts(&self) -> Shortcuts {
        self.sharing.shortcuts
    }

    pub(crate) fn next_event(&mut self) -> Option<f64> {
        let begin = self.waiting.peek().map(|(time, _)| time);
        let events = begin.into_iter().chain(self.sharing.next_finish());
        Some(events.reduce(f64::min)?.max(self.sharing.now()))
    }

    pub(crate) fn advance(
        &mut self,
        now: f64,
        done: &mut Vec<u32>,
        capacity: impl Fn(LinkId) -> f64,
    ) {
        self.sharing.solve();
        let now = self.sharing.move_to(now);
        while let Some(flow) = self.sharing.pop_finished() {
            self.finish(flow, done);
        }
        while let Some((_, flow)) = self.waiting.pop_up_to(now) {
            if !self.sharing.begin(flow, &capacity) {
                self.finish(flow, done);
            }
        }
    }

    fn finish(&mut self, flow: FlowId, done: &mut Vec<u32>) {
        done.push(self.sharing.token(flow));
        self.sharing.forget(flow);
    }
}
