//! The results of studies as text, plots, files and a page. Each study has a module.

mod audit;
pub mod calibrate;
mod compare;
pub mod fit;
mod game;
mod keys;
mod ranking;
mod replay;
pub mod run;
mod sweep;
mod title;
pub mod torus;
mod tune;
use makespan_study::Caveat;
use serde::Serialize;

use crate::output::{Folder, WriteError, Written};
use crate::{Document, Page};

/// The result of a study, as people see it. Its serialisation is its JSON.
pub trait Report: Serialize {
    /// What it says, the conclusion first, without the caveats.
    fn body(&self) -> Document;

    /// What qualifies it.
    fn caveats(&self) -> &[Caveat];

    /// Adds its own files and plots to `folder`, and gives its page, which begins with
    /// [`document`](Self::document).
    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError>;

    /// All that it says, on the terminal and on the page.
    fn document(&self) -> Document {
        let mut document = self.body();
        document.caveats(self.caveats());
        document
    }

    /// Writes its files, `summary.json` and `report.html`, in the place of earlier results.
    fn save(&self, folder: &Folder) -> Result<Written, WriteError> {
        let page = self.write_files(folder)?;
        folder.finish(self, &page)
    }
}
