//! Core-seconds by time bin, for several tracks, without knowing the range of times in advance.
//!
//! Only the two edges of a stretch are recorded, so a long one costs no more than a short one. Bin
//! `i` begins at `i × width` and is kept at `i % ring`, so the range can grow either way. When it
//! outgrows the ring, the width doubles.

/// The narrowest bin in seconds, and also as a share of the latest time. A power of two keeps the
/// edges of bins exact.
const RESOLUTION: f64 = 1.0 / (1u64 << 40) as f64;

/// The edges that fall in one bin.
#[derive(Clone, Copy, Debug, Default)]
struct Edges {
    /// Cores taken less cores released.
    step: f64,
    /// The core-seconds that they add up to the end of the bin.
    area: f64,
}

/// Amounts that are held for stretches of time, such as cores or watts.
#[derive(Clone, Debug)]
pub struct Bins {
    edges: Vec<Edges>,
    /// The number of bins of each track.
    ring: u64,
    width: f64,
    earliest: f64,
    latest: f64,
}

impl Bins {
    /// Bins for so many tracks, whose range of times starts out as the instant `time`.
    pub fn new(tracks: usize, ring: u64, time: f64) -> Self {
        let mut width = RESOLUTION;
        while width < time * RESOLUTION {
            width *= 2.0;
        }
        Self {
            edges: vec![Edges::default(); tracks * ring as usize],
            ring,
            width,
            earliest: time,
            latest: time,
        }
    }

    /// How many tracks there are.
    pub fn tracks(&self) -> usize {
        self.edges.len() / self.ring as usize
    }

    /// The seconds of a bin.
    pub fn width(&self) -> f64 {
        self.width
    }

    /// The earliest time and the latest.
    pub fn range(&self) -> [f64; 2] {
        [self.earliest, self.latest]
    }

    /// Holds `cores` from one time to another, which may be infinite.
    pub fn add(&mut self, track: usize, cores: f64, from: f64, to: f64) {
        self.add_edge(track, cores, from);
        if to.is_finite() {
            self.add_edge(track, -cores, to);
        }
    }

    fn add_edge(&mut self, track: usize, step: f64, time: f64) {
        if time < self.earliest || time > self.latest {
            self.extend_to(time);
        }
        let bin = (time / self.width) as u64;
        let slot = self.slot(track, bin);
        let edges = &mut self.edges[slot];
        edges.step += step;
        edges.area += step * ((bin + 1) as f64 * self.width - time);
    }

    fn extend_to(&mut self, time: f64) {
        let (earliest, latest) = (self.earliest.min(time), self.latest.max(time));
        let mut width = self.width;
        while width < latest * RESOLUTION
            || (latest / width) as u64 - (earliest / width) as u64 >= self.ring
        {
            width *= 2.0;
        }
        if width > self.width {
            self.widen(width);
        }
        (self.earliest, self.latest) = (earliest, latest);
    }

    fn widen(&mut self, width: f64) {
        let mut merged = vec![Edges::default(); self.edges.len()];
        for old_bin in self.indices() {
            let new_bin = (old_bin as f64 * self.width / width) as u64;
            let added_time = (new_bin + 1) as f64 * width - (old_bin + 1) as f64 * self.width;
            for track in 0..self.tracks() {
                let (old, new) =
                    (self.edges[self.slot(track, old_bin)], &mut merged[self.slot(track, new_bin)]);
                new.step += old.step;
                new.area += old.area + old.step * added_time;
            }
        }
        (self.edges, self.width) = (merged, width);
    }

    fn indices(&self) -> std::ops::RangeInclusive<u64> {
        (self.earliest / self.width) as u64..=(self.latest / self.width) as u64
    }

    /// The start and end of each bin, cut to the range of times.
    pub fn periods(&self) -> impl Iterator<Item = (f64, f64)> {
        let edge = |bin: u64| (bin as f64 * self.width).clamp(self.earliest, self.latest);
        self.indices().map(move |bin| (edge(bin), edge(bin + 1)))
    }

    /// The mean number of cores held in each of [`Self::periods`].
    pub fn means(&self, track: usize) -> impl Iterator<Item = f64> {
        let mut held = 0.0;
        self.indices().zip(self.periods()).map(move |(bin, (from, to))| {
            let edges = self.edges[self.slot(track, bin)];
            let whole_bin = held * self.width + edges.area;
            held += edges.step;
            let after_the_end = held * ((bin + 1) as f64 * self.width - to);
            if to > from { ((whole_bin - after_the_end) / (to - from)).max(0.0) } else { 0.0 }
        })
    }

    fn slot(&self, track: usize, bin: u64) -> usize {
        track * self.ring as usize + (bin % self.ring) as usize
    }
}
