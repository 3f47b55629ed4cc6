//! A folder of results.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use makespan_scenario::Scenario;
use rayon::prelude::*;
use serde::Serialize;

use super::draft::{Draft, Finished, remove_abandoned};
use super::manifest::{Manifest, Role, name_of};
use super::place::{Placed, place};
use super::{Inputs, Result, Sheet, Table, WriteError, cell, lock, release_one};
use crate::{Figure, Page};

const RESOLVED: &str = "# The scenario of these results, with its overrides and defaults.\n";

/// The folder that gets a command's results.
///
/// They stay drafts until [`finish`](Self::finish) puts them all in the place of the earlier
/// results. So a command that fails or is broken off leaves those as they were.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    inputs: Inputs,
    results: Arc<Mutex<Vec<Finished>>>,
    data: Mutex<Vec<Placed>>,
    omissions: Mutex<Vec<String>>,
    /// If it is [in memory](Self::in_memory), its CSV files.
    tables: Option<Arc<Mutex<Vec<Table>>>>,
}

/// What was done to a folder, as far as the user should hear of it.
#[derive(Clone, Debug, Default)]
pub struct Written {
    /// Each result.
    pub results: Vec<Placed>,
    /// Each file for later commands to read.
    pub data: Vec<Placed>,
    /// For each usual file that was left out, a sentence that says why.
    pub omissions: Vec<String>,
    /// The names of the files of earlier commands that are still there: traces, data, and results
    /// that were changed.
    pub kept: Vec<String>,
    /// The folder to which results from before there were manifests were moved, if there were any.
    pub moved_to: Option<PathBuf>,
}

impl Written {
    /// The data files, and then the results.
    pub fn files(&self) -> impl Iterator<Item = &Placed> {
        self.data.iter().chain(&self.results)
    }

    /// Where the file that was to be called `name` is.
    pub fn path_of(&self, name: &str) -> Option<&Path> {
        self.files().find(|file| file.wanted.ends_with(name)).map(|file| file.path.as_path())
    }

    /// What was left out, and what had to take another name.
    pub fn warnings(&self) -> Vec<String> {
        self.omissions.iter().cloned().chain(self.files().filter_map(Placed::warning)).collect()
    }
}

impl Folder {
    /// Makes the folder, and checks that it takes files. Nothing in `inputs` will be replaced.
    pub fn create(path: &Path, inputs: Inputs) -> Result<Self> {
        fs::create_dir_all(path).map_err(|error| WriteError::folder(path, &error))?;
        Manifest::open(path)?;
        remove_abandoned(path);
        Draft::new(&path.join("summary.json"))?;
        Ok(Self { path: path.to_owned(), inputs, tables: None, ..Self::in_memory() })
    }

    /// A folder that keeps its CSV files as [`tables`](Self::tables), and drops all others. It is not
    /// to be finished.
    pub fn in_memory() -> Self {
        Self {
            path: PathBuf::new(),
            inputs: Inputs::default(),
            results: Arc::default(),
            data: Mutex::default(),
            omissions: Mutex::default(),
            tables: Some(Arc::default()),
        }
    }

    /// The tables of such a folder.
    pub fn tables(self) -> Vec<Table> {
        self.tables.map(|tables| std::mem::take(&mut *lock(&tables))).unwrap_or_default()
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The files that the results must not replace.
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }

    /// Writes a file for later commands to read. It appears at once, and outlasts other results.
    pub fn data(&self, name: &str, text: &str) -> Result<Placed> {
        if self.tables.is_some() {
            return Ok(Placed { wanted: name.into(), path: name.into(), why: None });
        }
        let draft = self.draft(name, |out| out.write_all(text.as_bytes()))?;
        let mut manifest = Manifest::create(&self.path)?;
        let mut places =
            place(vec![draft], Role::Data, &mut manifest, &self.inputs, |_, _| Ok(()))?;
        self.inputs.reserve(&places[0].path);
        lock(&self.data).push(places[0].clone());
        Ok(places.remove(0))
    }

    /// Adds a result, whose contents come from `write`.
    pub fn write(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result {
        if self.tables.is_none() {
            let draft = self.draft(name, write)?;
            lock(&self.results).push(draft);
        }
        Ok(())
    }

    /// Adds a text file.
    pub fn text(&self, name: &str, text: &str) -> Result {
        self.write(name, |out| out.write_all(text.as_bytes()))
    }

    /// Adds a JSON file.
    pub fn json(&self, name: &str, json: &(impl Serialize + ?Sized)) -> Result {
        self.write(name, |out| write_json(out, json))
    }

    /// Begins a CSV file.
    pub fn sheet(
        &self,
        name: &str,
        header: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<Sheet> {
        if let Some(tables) = &self.tables {
            let header = header.into_iter().map(|name| name.as_ref().to_owned());
            return Ok(Sheet::in_memory(Table::new(name, header), Arc::clone(tables)));
        }
        let mut sheet = Sheet::new(Draft::new(&self.path.join(name))?, Arc::clone(&self.results));
        sheet.row(Vec::from_iter(header.into_iter().map(|name| cell(name.as_ref()).into_owned())));
        Ok(sheet)
    }

    /// Adds `scenario.toml`, with the data files that it needs from a trace.
    pub fn scenario(&self, scenario: &Scenario) -> Result {
        self.inputs.add_scenario(scenario);
        for (name, bytes) in scenario.unpacked_files() {
            self.write(name, |out| out.write_all(bytes))?;
        }
        self.resolved(&scenario.resolved_toml())
    }

    /// Adds `scenario.toml`, from text that has the overrides and defaults.
    pub fn resolved(&self, toml: &str) -> Result {
        self.text("scenario.toml", &format!("{RESOLVED}{toml}"))
    }

    /// Notes that a usual file is left out, in a sentence that says why.
    pub fn omit(&self, why: impl Into<String>) {
        lock(&self.omissions).push(why.into());
    }

    /// Adds each figure as SVG and PNG.
    pub fn plots(&self, figures: &[(impl AsRef<str> + Sync, Figure)]) -> Result {
        figures.par_iter().try_for_each(|(name, figure)| {
            let name = name.as_ref();
            self.write(&format!("{name}.svg"), |out| out.write_all(figure.svg().as_bytes()))?;
            self.write(&format!("{name}.png"), |out| {
                out.write_all(&figure.png().map_err(io::Error::other)?)
            })
        })
    }

    /// As [`plots`](Self::plots), and adds the figures to `page` too.
    pub fn illustrate(
        &self,
        page: Page,
        figures: &[(impl AsRef<str> + Sync, Figure)],
    ) -> Result<Page> {
        self.plots(figures)?;
        Ok(figures.iter().fold(page, |page, (_, figure)| page.figure(figure)))
    }

    /// Adds what every command has: its JSON and its page. Then all results take their names, and
    /// the unchanged results of earlier commands are removed.
    pub fn finish(&self, json: &(impl Serialize + ?Sized), page: &Page) -> Result<Written> {
        self.json("summary.json", json)?;
        self.text("report.html", &page.html())?;

        let mut drafts = std::mem::take(&mut *lock(&self.results));
        drafts.sort_by(|a, b| a.path.cmp(&b.path));
        self.replace_results(drafts, Manifest::create(&self.path)?)
    }

    /// Removes the unchanged results of earlier commands, for one whose own will come later.
    pub fn clear(&self) -> Result<Written> {
        self.replace_results(Vec::new(), Manifest::open(&self.path)?)
    }

    fn replace_results(&self, drafts: Vec<Finished>, mut manifest: Manifest) -> Result<Written> {
        let moved_to = release_one::move_aside(&self.path, &manifest, &self.inputs)?;
        let mut kept = Vec::new();
        let results = place(drafts, Role::Result, &mut manifest, &self.inputs, |manifest, new| {
            kept = self.remove_earlier(manifest, new)?;
            Ok(())
        })?;
        let (data, omissions) = (lock(&self.data).clone(), lock(&self.omissions).clone());
        Ok(Written { results, data, omissions, kept, moved_to })
    }

    /// Removes the results that are not among the `new`, and names the files that had to stay.
    fn remove_earlier(&self, manifest: &Manifest, new: &[Placed]) -> Result<Vec<String>> {
        let mut kept = Vec::new();
        for path in manifest.paths()? {
            let is_current = new.iter().any(|new| new.path == path || new.wanted == path);
            if !manifest.lists(&path) || is_current || self.inputs.use_of(&path).is_some() {
                continue;
            }
            let must_stay = manifest.reason_to_keep(&path, Role::Result).is_some();
            if must_stay || fs::remove_file(&path).is_err() {
                kept.push(name_of(&path));
            }
        }
        Ok(kept)
    }

    fn draft(
        &self,
        name: &str,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<Finished> {
        let mut draft = Draft::new(&self.path.join(name))?;
        write(&mut draft)?;
        draft.finish()
    }
}

/// Writes JSON as all results have it: indented, and with a last line end.
pub fn write_json(out: &mut dyn Write, json: &(impl Serialize + ?Sized)) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, json)?;
    writeln!(out)
}
