//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use makespan_study::Progress;

pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new() -> Self {
        let style =
            ProgressStyle::with_template("{wide_bar} {human_pos} of {human_len} tasks, {eta} left");
        Self(ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }
}

impl Progress for Bar {
    fn expect(&self, tasks: u64) {
        self.0.inc_length(tasks);
    }

    fn advance(&self, tasks: u64) {
        self.0.inc(tasks);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
