//! The time that a run's charts count in.

use makespan_model::Setup;

use crate::{Axis, Playback};

/// After a first submit this late, such as a Unix time, an axis of the user's times is unreadable.
const LATE_ORIGIN: f64 = 86_400.0;

#[derive(Clone, Copy)]
pub(super) struct ChartClock {
    /// The user's time from which the charts count.
    pub origin: f64,
    /// Its Unix time, if the run has dates.
    pub epoch: Option<f64>,
}

impl ChartClock {
    pub(super) fn new(setup: &Setup) -> Self {
        let origin = Some(setup.origin()).filter(|&first| first >= LATE_ORIGIN).unwrap_or(0.0);
        Self { origin, epoch: setup.epoch().map(|epoch| epoch + origin) }
    }

    pub(super) fn axis(self) -> Axis {
        Axis::clock(self.epoch)
    }

    /// Tells of time 0, unless it is the user's or the charts show dates.
    pub(super) fn note(self) -> Option<String> {
        let is_shifted = self.origin > 0.0 && self.epoch.is_none();
        is_shifted.then(|| format!("Time 0 is the first submit, at {} s.", self.origin))
    }

    /// The subtitle of a figure that shows `what`, with that note.
    pub(super) fn subtitle(self, what: String) -> String {
        self.note().map(|note| format!("{what}. {note}")).unwrap_or(what)
    }

    /// An empty run on so many lanes.
    pub(super) fn playback(self, lanes: usize) -> Playback {
        let mut playback = Playback::new(lanes);
        (playback.origin, playback.epoch, playback.note) = (self.origin, self.epoch, self.note());
        playback
    }
}
