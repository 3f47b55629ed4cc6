//! The result of a command that is no study, such as `check`.

use makespan_report::output::{Folder, WriteError};
use makespan_report::{Document, Page, Report};
use makespan_study::Caveat;
use serde::Serialize;
use serde_json::Value;

/// Text and JSON with their caveats, and no files of its own.
#[derive(Serialize)]
pub(super) struct PlainResult {
    /// That of its page.
    #[serde(skip)]
    pub(super) title: &'static str,
    #[serde(skip)]
    pub(super) body: Document,
    #[serde(flatten)]
    pub(super) json: Value,
    pub(super) caveats: Vec<Caveat>,
}

impl Report for PlainResult {
    fn body(&self) -> Document {
        self.body.clone()
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, _: &Folder) -> Result<Page, WriteError> {
        Ok(Page::new(self.title, &self.document()))
    }
}
