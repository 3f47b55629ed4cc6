//! Result files, each of which appears whole or not at all.

use std::borrow::Cow;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use makespan_report::{Figure, Page};
use makespan_scenario::Scenario;
use rayon::prelude::*;
use serde_json::Value;
use tempfile::NamedTempFile;

use super::init::DEFAULT_FILE;
use super::inputs::Inputs;
use super::json::write_json;
use super::{Result, tell, warn};
use crate::Error;

const RESOLVED: &str = "# The scenario of these results, with its overrides and defaults.\n";

/// The folder named by `--out`.
pub(super) struct Folder {
    path: PathBuf,
    inputs: Inputs,
}

impl Folder {
    pub(super) fn create(path: &Path, inputs: Inputs) -> Result<Self> {
        std::fs::create_dir_all(path).map_err(|error| {
            Error::bad_input(format!("cannot make the folder {}: {error}", path.display()))
        })?;
        Ok(Self { path: path.to_owned(), inputs })
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.inputs.avoid(&self.path.join(name))
    }

    fn announced(&self, name: &str) -> PathBuf {
        let path = self.path(name);
        if !path.ends_with(name) {
            warn(&format!("your own {name} is kept, so the result is {}", path.display()));
        }
        path
    }

    pub(super) fn text(&self, name: &str, text: &str) -> Result {
        self.write(name, |out| out.write_all(text.as_bytes()))
    }

    pub(super) fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        write_whole(&self.announced(name), write)
    }

    pub(super) fn json(&self, name: &str, json: &Value) -> Result {
        self.write(name, |out| write_json(out, json))
    }

    pub(super) fn sheet(
        &self,
        name: &str,
        header: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Sheet> {
        let mut sheet = Sheet {
            writer: csv::Writer::from_writer(Draft::new(&self.announced(name))?),
            failure: None,
        };
        let header: Vec<String> =
            header.into_iter().map(|name| cell(name.as_ref()).into_owned()).collect();
        sheet.row(header);
        Ok(sheet)
    }

    pub(super) fn scenario(&self, scenario: &Scenario) -> Result {
        for (name, bytes) in scenario.unpacked_files() {
            self.write(name, |out| out.write_all(bytes))?;
        }
        self.resolved(&scenario.resolved_toml())
    }

    /// Writes a resolved scenario. It takes the place of an earlier one, but not of a user's own.
    pub(super) fn resolved(&self, toml: &str) -> Result {
        let path = self.path.join(DEFAULT_FILE);
        if std::fs::read(&path).is_ok_and(|text| !text.starts_with(RESOLVED.as_bytes())) {
            self.inputs.add(path);
        }
        self.text(DEFAULT_FILE, &format!("{RESOLVED}{toml}"))
    }

    /// Writes each figure as SVG and PNG.
    pub(super) fn plots(&self, figures: &[(&str, Figure)]) -> Result {
        figures.par_iter().try_for_each(|(name, figure)| {
            self.write(&format!("{name}.svg"), |out| out.write_all(figure.svg().as_bytes()))?;
            self.write(&format!("{name}.png"), |out| {
                out.write_all(&figure.png().map_err(io::Error::other)?)
            })
        })
    }

    /// Removes the plots of earlier results. `title_of` gives the title that a plot of some name
    /// has, which tells it from a user's own picture.
    pub(super) fn remove_plots(&self, title_of: impl Fn(&str) -> Option<String>) {
        for entry in std::fs::read_dir(&self.path).into_iter().flatten().flatten() {
            let svg = entry.path();
            let title =
                entry.file_name().to_str().and_then(|name| title_of(name.strip_suffix(".svg")?));
            let is_ours = |title: String| {
                std::fs::read_to_string(&svg).is_ok_and(|text| {
                    text.lines().nth(1) == Some(&format!("<title>{title}</title>"))
                })
            };
            if title.is_some_and(is_ours) {
                // One that cannot be removed does not spoil the new results.
                _ = std::fs::remove_file(svg.with_extension("png"));
                _ = std::fs::remove_file(svg);
            }
        }
    }

    /// Writes what every command with results does: its JSON, its plots, and the page with them.
    pub(super) fn conclude(&self, json: &Value, page: Page, figures: &[(&str, Figure)]) -> Result {
        self.json("summary.json", json)?;
        self.plots(figures)?;
        let page = figures.iter().fold(page, |page, (_, figure)| page.figure(figure));
        self.write("report.html", |out| out.write_all(page.html().as_bytes()))?;
        tell(&format!("Wrote the results to {}; start with report.html.", self.path.display()));
        Ok(())
    }
}

pub(super) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> Result {
    let mut draft = Draft::new(path)?;
    Draft::conclude(write(&mut draft).map(|()| draft))
}

/// A file that takes its name only once it is whole.
pub(super) struct Draft {
    file: BufWriter<NamedTempFile>,
    path: PathBuf,
}

impl Draft {
    pub(super) fn new(path: &Path) -> Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder =
            path.parent().filter(|folder| folder != &Path::new("")).unwrap_or(Path::new("."));
        let file = builder.prefix(".draft-").tempfile_in(folder);
        let file = file.map_err(|error| Error::bad_input(naming(path, &error)))?;
        Ok(Self { file: BufWriter::with_capacity(1 << 16, file), path: path.to_owned() })
    }

    /// Gives a draft its name, unless writing it has failed.
    pub(super) fn conclude(written: io::Result<Self>) -> Result {
        let keep = |Self { file, path }| {
            let kept = file
                .into_inner()
                .map_err(io::Error::from)
                .and_then(|file| Ok(file.persist(&path)?));
            kept.map(drop).map_err(|error| naming(&path, &error))
        };
        written.and_then(keep).map_err(Error::failed)
    }
}

/// Writers pass errors on without knowing the file.
fn naming(path: &Path, error: &io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("cannot write {}: {}", path.display(), error.kind()))
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes).map_err(|error| naming(&self.path, &error))
    }

    /// Nobody reads a draft, so that can wait until it is concluded.
    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A CSV file. A row that cannot be written is reported by `finish`.
pub(super) struct Sheet {
    writer: csv::Writer<Draft>,
    failure: Option<csv::Error>,
}

impl Sheet {
    /// Users' text in `row` must have been through [`cell`].
    pub(super) fn row(&mut self, row: impl serde::Serialize) {
        if self.failure.is_none() {
            self.failure = self.writer.serialize(row).err();
        }
    }

    pub(super) fn finish(self) -> Result {
        Draft::conclude(match self.failure {
            Some(error) => Err(io::Error::other(error)),
            None => self.writer.into_inner().map_err(csv::IntoInnerError::into_error),
        })
    }
}

/// Text that a spreadsheet will not take for a formula.
pub(super) fn cell(text: &str) -> Cow<'_, str> {
    let is_formula =
        text.trim_start().starts_with(['=', '+', '-', '@']) && text.parse::<f64>().is_err();
    if is_formula || text.starts_with(['\t', '\r']) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// A number for a CSV cell, which is empty if the number is not finite.
pub(super) fn finite(value: f64) -> Option<f64> {
    value.is_finite().then_some(value)
}
