//! A set of equal cores.

/// Equal cores, and how many of them tasks hold. Under time-sharing that may be more than there are.
#[derive(Clone, Copy, Debug)]
pub struct Cores {
    speed: f64,
    held: u64,
    count: u32,
}

impl Cores {
    /// `count` idle cores of `speed` flop per second each.
    pub fn new(count: u32, speed: f64) -> Self {
        Self { speed, held: 0, count }
    }

    /// How many there are.
    #[inline]
    pub fn count(&self) -> u32 {
        self.count
    }

    /// Flop per second, per core.
    #[inline]
    pub fn speed(&self) -> f64 {
        self.speed
    }

    /// How many are held.
    #[inline]
    pub fn held(&self) -> u64 {
        self.held
    }

    /// How many nobody holds.
    #[inline]
    pub fn free(&self) -> u32 {
        u64::from(self.count).saturating_sub(self.held) as u32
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
    pub fn stretch_with(&self, cores: u32) -> f64 {
        stretch(self.held + u64::from(cores), self.count)
    }
}

/// How many times longer than alone tasks take when they ask for `demand` of `count` cores.
#[inline]
pub(crate) fn stretch(demand: u64, count: u32) -> f64 {
    (demand as f64 / f64::from(count)).max(1.0)
}
