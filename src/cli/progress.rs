//! The progress bar, which shows only on a terminal.

use indicatif::{ProgressBar, ProgressStyle};
use makespan_study::Progress;

pub(super) struct Bar(ProgressBar);

impl Bar {
    pub(super) fn new() -> Self {
        Self::with_template("{wide_bar} {human_pos} of {human_len} tasks, {eta} left")
    }

    pub(super) fn with_template(template: &str) -> Self {
        let style = ProgressStyle::with_template(template);
        Self(ProgressBar::new(0).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())))
    }

    /// Shows a template's `{msg}`, with so much done of the total.
    pub(super) fn show(&self, message: String, done: usize, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_position(done as u64);
        self.0.set_message(message);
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
