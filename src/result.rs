//! What the results of all studies can do: become JSON, print themselves, and be saved.

#[cfg(feature = "report")]
use std::path::{Path, PathBuf};

/// Gives `$name`, a tuple struct around the result of a study, its JSON and its text.
macro_rules! shown_result {
    ($name:ty) => {
        /// The JSON that the command line prints with `--json`.
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serde::Serialize::serialize(&self.0, serializer)
            }
        }

        #[cfg(feature = "report")]
        impl $name {
            /// The CSV files of `--out`, except for those that list single tasks.
            pub fn tables(&self) -> Result<Vec<$crate::Table>, $crate::Error> {
                Ok($crate::result::in_memory(&self.0)?.0.tables())
            }

            /// The page of `--out`, except for what shows single tasks.
            pub fn html(&self) -> Result<String, $crate::Error> {
                Ok($crate::result::in_memory(&self.0)?.1.html())
            }
        }

        /// The text that the command line prints.
        #[cfg(feature = "report")]
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(&makespan_report::Report::document(&self.0), f)
            }
        }
    };
}
pub(crate) use shown_result;

/// The same, and `caveats` and `save`.
macro_rules! study_result {
    ($name:ty) => {
        $crate::result::shown_result!($name);

        impl $name {
            /// What a reader must know to take this result for what it is.
            pub fn caveats(&self) -> &[$crate::Caveat] {
                &self.0.caveats
            }

            /// Writes the files, plots and page of `--out` to `folder`, in the place of earlier
            /// results. No other file is replaced.
            #[cfg(feature = "report")]
            pub fn save(
                &self,
                folder: impl AsRef<std::path::Path>,
            ) -> Result<$crate::SavedFiles, $crate::Error> {
                $crate::result::save(&self.0, folder.as_ref())
            }
        }
    };
}
pub(crate) use study_result;

#[cfg(feature = "report")]
pub(crate) fn save(
    result: &impl makespan_report::Report,
    folder: &Path,
) -> Result<SavedFiles, crate::Error> {
    let folder = makespan_report::output::Folder::create(folder, Default::default());
    let written = folder.and_then(|folder| result.save(&folder));
    written.map(SavedFiles).map_err(crate::Error::of_output)
}

#[cfg(feature = "report")]
pub(crate) fn in_memory(
    result: &impl makespan_report::Report,
) -> Result<(makespan_report::output::Folder, makespan_report::Page), crate::Error> {
    let folder = makespan_report::output::Folder::in_memory();
    let page = result.write_files(&folder).map_err(crate::Error::of_output)?;
    Ok((folder, page))
}

/// The files that a result was saved to.
#[cfg(feature = "report")]
#[derive(Clone, Debug)]
pub struct SavedFiles(pub(crate) makespan_report::output::Written);

#[cfg(feature = "report")]
impl SavedFiles {
    /// The path of each file.
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.files().map(|file| file.path.clone()).collect()
    }

    /// The path of the page, which is the place to start.
    pub fn page(&self) -> Option<&Path> {
        self.0.path_of("report.html")
    }

    /// What did not go as usual: a file that had to take another name, or was left out.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }
}
