//! The cores of one host or VM.

use makespan_model::{Capacity, Sharing};

/// Equal cores, and how many of them tasks hold. Under time-sharing that may be more than there are.
#[derive(Clone, Copy, Debug)]
pub struct Processor {
    speed: f64,
    held: u64,
    cores: u32,
    sharing: Sharing,
}

impl Processor {
    /// The idle processor of a host or VM.
    pub fn new(capacity: &Capacity) -> Self {
        Self { speed: capacity.speed, held: 0, cores: capacity.cores(), sharing: capacity.sharing }
    }

    /// How many cores it has.
    #[inline]
    pub fn cores(&self) -> u32 {
        self.cores
    }

    /// Flop per second, per core.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// Whether its tasks share cores in time.
    #[inline]
    pub fn is_time_shared(&self) -> bool {
        self.sharing == Sharing::Time
    }

    /// How many cores are held.
    #[inline]
    pub fn held(&self) -> u64 {
        self.held
    }

    /// The most cores that a new task could take.
    #[inline]
    pub fn free(&self) -> u32 {
        if self.is_time_shared() { self.cores } else { self.cores - self.held as u32 }
    }

    /// Counts `cores` as held.
    #[inline]
    pub fn take(&mut self, cores: u32) {
        self.held += u64::from(cores);
    }

    /// Counts `cores` as given back.
    #[inline]
    pub fn release(&mut self, cores: u32) {
        self.held -= u64::from(cores);
    }

    /// The seconds that `flop` take on a core of their own.
    #[inline]
    pub fn time(&self, flop: f64) -> f64 {
        flop / self.speed
    }

    /// How many times longer than alone a new task of `cores` would take, as things stand.
    #[inline]
    pub fn slowdown_with(&self, cores: u32) -> f64 {
        slowdown(self.held + u64::from(cores), self.cores)
    }
}

/// How many times longer than alone tasks take when they ask for `demand` of so many `cores`.
#[inline]
pub(crate) fn slowdown(demand: u64, cores: u32) -> f64 {
    (demand as f64 / f64::from(cores)).max(1.0)
}
