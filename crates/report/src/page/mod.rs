//! One HTML file that works offline.

mod prose;

use crate::{Account, Figure, GridPlot, Playback};

/// A report: an account, and then pictures in the order in which they are added.
#[derive(Clone, Debug)]
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// A page that begins with the account.
    pub fn new(title: &str, account: &Account) -> Self {
        Self { title: title.to_owned(), body: prose::html(account) }
    }

    /// Adds a still picture.
    #[must_use]
    pub fn figure(mut self, figure: &Figure) -> Self {
        self.body += &format!("<figure>{}</figure>\n", figure.svg());
        self
    }

    /// Adds a run.
    #[must_use]
    pub fn playback(
        self,
        playback: &Playback,
        lane_name: impl Fn(usize) -> String,
        lane_cores: impl Fn(usize) -> u32,
        group_name: impl Fn(usize) -> String,
    ) -> Self {
        self.figure(&Figure::new("").panel(playback.0.panel(lane_name, lane_cores, group_name)))
    }

    /// Adds a grid as a heat map and a surface.
    #[must_use]
    pub fn grid(self, heading: &str, plot: &GridPlot) -> Self {
        self.figure(&Figure::new(heading).panel(plot.heat_map()).panel(plot.surface()))
    }

    /// The whole file.
    pub fn html(&self) -> String {
        let [title, heading] = ["title", "h1"].map(|tag| prose::element(tag, &self.title));
        format!("<!doctype html><meta charset=\"utf-8\">{title}{heading}{}", self.body)
    }
}
