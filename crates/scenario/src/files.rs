//! The data files that a scenario names: on disk, or in a bundle.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;

use makespan_workload::{ReadError, Rules};
use serde_json::{Value as Json, json};

use crate::BundledFile;
use crate::build::Parsed;
use crate::diagnostic::{Error, Place, Result};
use crate::field::{Context, Scalar, Units};
use crate::tree::Node;

/// The files of a scenario and of all those derived from it.
pub(crate) struct Files {
    folder: PathBuf,
    /// The absolute path of the scenario's own file, if it has one.
    pub scenario_file: Option<PathBuf>,
    bundled: Vec<BundledFile>,
    /// Files in memory, which their names mean wherever they are written.
    given: Vec<GivenFile>,
    /// Paths written before this round of overrides name bundled files, and are never opened.
    first_round_on_disk: usize,
    pub rules: Rules,
    known: Mutex<HashMap<Identity, Arc<Contents>>>,
}

/// A data file that is not on disk: the name that a scenario has for it, and its contents.
pub(crate) type GivenFile = (String, Arc<[u8]>);

/// A path, and for a bundled file the round that named it.
type Identity = (PathBuf, Option<usize>);

struct Contents {
    path: PathBuf,
    store: Store,
    parsed: Mutex<Parsed>,
}

enum Store {
    Disk(std::io::Result<FileVersion>),
    /// With the name that it is unpacked under.
    Bundled(Arc<[u8]>, String),
    NotBundled,
}

/// Enough to notice that a file has changed. A pipe has none, since it cannot be read twice.
type FileVersion = Option<(u64, Option<SystemTime>)>;

fn file_version(path: &Path) -> std::io::Result<FileVersion> {
    let metadata = fs::metadata(path)?;
    Ok(metadata.is_file().then(|| (metadata.len(), metadata.modified().ok())))
}

/// What is kept behind these locks is whole at every step, so a panic elsewhere spoils nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Files {
    pub(crate) fn on_disk(folder: &Path) -> Self {
        Self::with_bundled(folder, Vec::new(), 0, Rules::Current)
    }

    pub(crate) fn with_bundled(
        folder: &Path,
        bundled: Vec<BundledFile>,
        first_round_on_disk: usize,
        rules: Rules,
    ) -> Self {
        Self {
            folder: folder.to_owned(),
            scenario_file: None,
            bundled,
            given: Vec::new(),
            first_round_on_disk,
            rules,
            known: Mutex::default(),
        }
    }

    /// These files as those of the trace at `path`, which is one of them: it stands for all that
    /// are bundled, and for the overrides of its run.
    pub(crate) fn of_trace(mut self, path: &Path) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let store = Store::Disk(file_version(&path));
        let contents = Contents { path: path.clone(), store, parsed: Mutex::default() };
        lock(&self.known).insert((path.clone(), None), Arc::new(contents));
        self.scenario_file = Some(path);
        self
    }

    /// These files, with what has been read of them, and some more.
    pub(crate) fn and(&self, given: &[GivenFile]) -> Self {
        Self {
            folder: self.folder.clone(),
            scenario_file: self.scenario_file.clone(),
            bundled: self.bundled.clone(),
            given: [&self.given, given].concat(),
            known: Mutex::new(lock(&self.known).clone()),
            ..*self
        }
    }

    /// The paths of the files on disk that have been named; none if any may have changed since.
    pub(crate) fn unchanged(&self) -> Option<Vec<PathBuf>> {
        let mut paths = Vec::new();
        for Contents { path, store, .. } in lock(&self.known).values().map(Arc::as_ref) {
            if let Store::Disk(Ok(before)) = store {
                file_version(path).ok().filter(|now| now.is_some() && now == before)?;
                paths.push(path.clone());
            }
        }
        paths.sort();
        Some(paths)
    }

    /// The names of the files in a `folder`, which is empty or ends in a slash, and its absolute
    /// path unless they are bundled.
    pub(crate) fn names_in(
        &self,
        folder: &str,
        place: &Place,
    ) -> Result<(Vec<String>, Option<PathBuf>)> {
        if place.round() < self.first_round_on_disk {
            let files = self.bundled.iter().filter(|file| file.round == place.round());
            let names = files.filter_map(|file| file.name.strip_prefix(folder));
            return Ok((names.filter(|it| !it.contains('/')).map(str::to_owned).collect(), None));
        }
        let list = || {
            let (path, mut names) =
                (std::path::absolute(self.folder.join(folder).join("."))?, Vec::new());
            for entry in fs::read_dir(&path)? {
                let entry = entry?;
                let kind = entry.file_type()?;
                if kind.is_file() || !entry.path().is_dir() {
                    names.push(entry.file_name().to_string_lossy().into_owned());
                }
            }
            Ok((names, Some(path)))
        };
        list().map_err(|error: std::io::Error| {
            let error = place.error(format!("cannot read the folder {folder}: {error}"));
            error.help("paths start from the scenario file's folder")
        })
    }

    fn find(&self, name: &str, place: &Place) -> Result<Arc<Contents>> {
        if let Some((_, bytes)) = self.given.iter().find(|(given, _)| given == name) {
            let mut known = lock(&self.known);
            return Ok(Arc::clone(known.entry((name.into(), None)).or_insert_with(|| {
                let store = Store::Bundled(Arc::clone(bytes), unpacked_name(0, name));
                Arc::new(Contents { path: name.into(), store, parsed: Mutex::default() })
            })));
        }
        let round = Some(place.round()).filter(|&round| round < self.first_round_on_disk);
        let bundled = (1..)
            .zip(&self.bundled)
            .find(|(_, file)| Some(file.round) == round && file.name == name);
        let path = match (bundled, round) {
            (Some((_, file)), _) => file.path.clone(),
            (None, Some(_)) => name.into(),
            (None, None) => std::path::absolute(self.folder.join(name))
                .map_err(|error| place.error(format!("cannot find {name}: {error}")))?,
        };
        let mut known = lock(&self.known);
        let contents = known.entry((path.clone(), round)).or_insert_with(|| {
            let store = match (bundled, round) {
                (Some((number, file)), _) => {
                    Store::Bundled(Arc::clone(&file.bytes), unpacked_name(number, name))
                }
                (None, Some(_)) => Store::NotBundled,
                (None, None) => Store::Disk(file_version(&path)),
            };
            Arc::new(Contents { path, store, parsed: Mutex::default() })
        });
        Ok(Arc::clone(contents))
    }
}

/// A safe file name without folders, since a bundle's paths cannot be trusted.
fn unpacked_name(number: usize, path: &str) -> String {
    let last = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let plain = last.chars().filter(|&c| c.is_alphanumeric() || "._-".contains(c)).take(60);
    format!("input-{number}-{}", plain.collect::<String>())
}

/// One mention of a data file.
#[derive(Clone)]
pub(crate) struct File {
    name: String,
    place: Place,
    contents: Arc<Contents>,
}

impl Scalar for File {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        let name = node.word().ok_or_else(|| node.mismatch("a path"))?;
        if name.trim().is_empty() {
            return Err(node.place.error("the path is empty"));
        }
        Self::named(name, &node.place, context)
    }

    fn schema() -> Json {
        json!({ "type": "string" })
    }

    fn rewrite(file: &Self, _: Units) -> Option<toml::Value> {
        let path = file.path().to_string_lossy();
        Some(file.unpacked().map_or(path.as_ref(), |(name, _)| name).into())
    }
}

impl File {
    pub(crate) fn named(name: &str, place: &Place, context: &Context) -> Result<Self> {
        let contents = context.files.find(name, place)?;
        Ok(Self { name: name.to_owned(), place: place.clone(), contents })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.contents.path
    }

    /// If it is from a bundle, its name beside the resolved scenario, and its contents.
    pub(crate) fn unpacked(&self) -> Option<(&str, &[u8])> {
        let Store::Bundled(bytes, name) = &self.contents.store else { return None };
        Some((name, bytes))
    }

    /// Its path as written and its round of overrides, by which a bundle finds it.
    pub(crate) fn mention(&self) -> (&str, usize) {
        (&self.name, self.place.round())
    }

    /// What has been made of it so far. Other threads wait, so that nothing is parsed twice.
    pub(crate) fn parsed(&self, context: &mut Context) -> MutexGuard<'_, Parsed> {
        context.inputs.push(self.clone());
        lock(&self.contents.parsed)
    }

    /// Calls `reader` with a path at which the contents can be read.
    pub(crate) fn read<T>(
        &self,
        reader: impl FnOnce(&Path) -> std::result::Result<T, ReadError>,
    ) -> Result<T> {
        let result = match &self.contents.store {
            Store::Disk(Ok(_)) => reader(self.path()),
            Store::Disk(Err(error)) => {
                return Err(self
                    .unreadable(error)
                    .help("paths start from the scenario file's folder"));
            }
            Store::Bundled(bytes, _) => {
                let copy = tempfile::NamedTempFile::new()
                    .and_then(|copy| fs::write(&copy, bytes).map(|()| copy));
                let copy = copy.map_err(|error| {
                    self.place.error(format!("cannot unpack {}: {error}", self.name))
                })?;
                reader(copy.path())
            }
            Store::NotBundled => return Err(self.not_bundled()),
        };
        result.map_err(|error| self.report(&error))
    }

    /// A reader's error, under the name that the scenario has for the file.
    pub(crate) fn report(&self, error: &ReadError) -> Error {
        self.fault(error.line(), error.problem()).help(error.fix())
    }

    pub(crate) fn fault(&self, line: Option<u64>, problem: &str) -> Error {
        let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
        self.place.error(format!("{}{line}: {problem}", self.name))
    }

    pub(crate) fn bundled(&self) -> Result<BundledFile> {
        let bytes = match &self.contents.store {
            Store::Bundled(bytes, _) => Arc::clone(bytes),
            Store::NotBundled => return Err(self.not_bundled()),
            Store::Disk(Err(error)) => return Err(self.unreadable(error)),
            Store::Disk(Ok(None)) => {
                return Err(self
                    .fault(None, "a pipe cannot be read twice")
                    .help("save it as a file"));
            }
            Store::Disk(Ok(before)) => {
                let bytes = fs::read(self.path()).map_err(|error| self.unreadable(&error))?;
                if file_version(self.path()).ok().as_ref() != Some(before) {
                    return Err(self
                        .fault(None, "the file has changed since it was read")
                        .help("run again"));
                }
                bytes.into()
            }
        };
        Ok(BundledFile {
            name: self.name.clone(),
            round: self.place.round(),
            path: self.path().to_owned(),
            bytes,
        })
    }

    fn unreadable(&self, error: &std::io::Error) -> Error {
        self.place.error(format!("cannot read {}: {error}", self.path().display()))
    }

    fn not_bundled(&self) -> Error {
        let error = self.fault(None, "the recorded run did not use this file, so it was not kept");
        error.help("name a copy of it with --set")
    }
}
