//! A host or VM as tasks see it: cores plus memory.

use makespan_model::{Capacity, HostId, Sharing};
use makespan_processor::Cores;

/// Sizes that add up on paper must fit, whatever rounding does to their sum.
pub(crate) const SLACK: f64 = 1.0 + 1e-12;

/// A host or VM, and what tasks hold of it.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    cores: Cores,
    memory: f64,
    memory_held: f64,
    host: HostId,
    sharing: Sharing,
    up: bool,
}

impl Node {
    /// An idle node on `host`.
    pub fn new(capacity: Capacity, host: HostId) -> Self {
        Self {
            cores: Cores::new(capacity.cores, capacity.speed),
            memory: capacity.memory * SLACK,
            memory_held: 0.0,
            host,
            sharing: capacity.sharing,
            up: true,
        }
    }

    /// Its cores.
    #[inline]
    pub fn cores(&self) -> &Cores {
        &self.cores
    }

    /// Its memory in bytes.
    #[inline]
    pub fn memory(&self) -> f64 {
        self.memory
    }

    /// The bytes of memory that no task holds.
    #[inline]
    pub fn free_memory(&self) -> f64 {
        self.memory - self.memory_held
    }

    /// The host that it is, or is on.
    #[inline]
    pub fn host(&self) -> HostId {
        self.host
    }

    /// Whether its tasks share cores in time.
    #[inline]
    pub fn is_time_shared(&self) -> bool {
        self.sharing == Sharing::Time
    }

    /// Whether its host works.
    #[inline]
    pub fn is_up(&self) -> bool {
        self.up
    }

    /// The most cores that a new task could take now.
    #[inline]
    pub fn free_cores(&self) -> u32 {
        match (self.up, self.sharing) {
            (false, _) => 0,
            (true, Sharing::Space) => self.cores.free(),
            (true, Sharing::Time) => self.cores.count(),
        }
    }

    /// Whether a task of this size could start now.
    #[inline]
    pub fn fits(&self, cores: u32, memory: f64) -> bool {
        cores <= self.free_cores() && memory <= self.free_memory()
    }

    /// Whether a task of this size could start if nothing else ran.
    #[inline]
    pub fn could_fit(&self, cores: u32, memory: f64) -> bool {
        cores <= self.cores.count() && memory <= self.memory
    }

    /// Gives a task its cores and memory.
    #[inline]
    pub fn take(&mut self, cores: u32, memory: f64) {
        self.cores.take(cores);
        self.memory_held += memory;
    }

    /// Takes a task's cores and memory back.
    #[inline]
    pub fn release(&mut self, cores: u32, memory: f64) {
        self.cores.release(cores);
        // Starting afresh when idle keeps rounding from piling up.
        self.memory_held = if self.cores.held() == 0 { 0.0 } else { self.memory_held - memory };
    }

    /// Marks it as working or not.
    pub fn set_up(&mut self, up: bool) {
        self.up = up;
    }
}
