//! A host or VM as tasks see it.

use makespan_model::{Capacity, HostId, Resources};
use makespan_processor::Processor;

/// Sizes that add up on paper must fit, whatever rounding does to their sum.
pub(crate) const SLACK: f64 = 1.0 + 1e-12;

/// A place where tasks run, and what they hold of it.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    processor: Processor,
    capacity: Resources,
    free: Resources,
    host: HostId,
    up: bool,
}

impl Node {
    pub(crate) fn new(capacity: &Capacity, host: HostId) -> Self {
        let resources = capacity.resources;
        let resources = resources.with_memory(resources.memory() * SLACK);
        let processor = Processor::new(capacity);
        Self { processor, capacity: resources, free: resources, host, up: true }
    }

    /// Its cores.
    #[inline]
    pub fn processor(&self) -> &Processor {
        &self.processor
    }

    /// The most that a task could take if nothing else ran.
    #[inline]
    pub fn capacity(&self) -> Resources {
        self.capacity
    }

    /// The most that a task could take now. A node that is down has no cores.
    #[inline]
    pub fn free(&self) -> Resources {
        self.free
    }

    /// The host that it is, or is on.
    #[inline]
    pub fn host(&self) -> HostId {
        self.host
    }

    /// Whether its tasks share cores in time.
    #[inline]
    pub fn is_time_shared(&self) -> bool {
        self.processor.is_time_shared()
    }

    /// Whether its host works.
    #[inline]
    pub fn is_up(&self) -> bool {
        self.up
    }

    #[inline]
    pub(crate) fn take(&mut self, request: Resources) {
        self.processor.take(request.cores());
        self.free -= request;
        self.count_free_cores();
    }

    #[inline]
    pub(crate) fn release(&mut self, request: Resources) {
        self.processor.release(request.cores());
        self.free += request;
        // Starting afresh when idle keeps rounding from piling up.
        if self.processor.held() == 0 {
            self.free = self.capacity;
        }
        self.count_free_cores();
    }

    pub(crate) fn set_host(&mut self, host: HostId) {
        self.host = host;
    }

    pub(crate) fn set_up(&mut self, up: bool) {
        self.up = up;
        self.count_free_cores();
    }

    #[inline]
    fn count_free_cores(&mut self) {
        self.free = self.free.with_cores(if self.up { self.processor.free() } else { 0 });
    }
}
