//! A run, collected for the page.

use crate::{Gantt, Slice};

/// Collects a run in any order and in bounded memory.
#[derive(Clone, Debug)]
pub struct Playback(pub(crate) Gantt);

impl Playback {
    /// An empty run on so many lanes.
    pub fn new(lanes: usize) -> Self {
        Self(Gantt::new(lanes))
    }

    /// Adds a slice.
    pub fn push(&mut self, slice: Slice, _label: impl FnOnce() -> String) {
        self.0.push(slice);
    }

    /// Counts one attempt as waiting.
    pub fn waited(&mut self, _submit: f64, _until: f64) {}

    /// Shows a lane of so many cores as down.
    pub fn outage(&mut self, lane: usize, cores: u32, from: f64, to: f64) {
        self.0.outage(lane, cores, from, to);
    }
}
