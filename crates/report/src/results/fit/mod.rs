//! Laws fitted to message times.

mod plots;
mod text;

use makespan_fit::{Fits, SizeFit, model_text};
use makespan_study::{Caveat, FitResult, SizeResults};

use crate::output::{Folder, WriteError};
use crate::{Document, Page, Report};

/// The name of the network model among the files.
pub const MODEL_FILE: &str = "network.toml";

/// The most sizes that get their own tables and pictures.
const MOST_IN_DETAIL: usize = 8;

impl Report for FitResult {
    fn body(&self) -> Document {
        match &self.sizes {
            SizeResults::Laws(fits) => text::of_fits(fits, &self.model, self.wanted),
            SizeResults::Means(means) => text::of_means(means),
        }
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        folder.inputs().add(&self.path);
        folder.data(MODEL_FILE, &model_text(&self.model))?;
        let figures = match &self.sizes {
            SizeResults::Laws(fits) => plots::of_fits(fits, &self.model),
            SizeResults::Means(means) => plots::of_means(means),
        };
        let name = self.path.file_name().unwrap_or_default().display();
        folder
            .illustrate(Page::new(&format!("Message times in {name}"), &self.document()), &figures)
    }
}

/// Up to `most` of the sizes, evenly spread from the first to the last.
fn spread(fits: &Fits, most: usize) -> impl Iterator<Item = &SizeFit> {
    let (all, shown) = (fits.sizes.len(), fits.sizes.len().min(most));
    (0..shown).map(move |place| &fits.sizes[place * (all - 1) / (shown - 1).max(1)])
}
