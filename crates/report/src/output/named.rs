//! Single files whose names the user has chosen.

use std::io::{self, Write};
use std::path::Path;

use super::draft::{Draft, remove_abandoned};
use super::manifest::{self, Manifest, Role, Stamp};
use super::place::{Placed, place, step_to};
use super::{Inputs, Result, WriteError, folder_of};

/// A file that appears whole or not at all, and replaces only an unchanged one of its own role.
#[derive(Debug)]
pub struct NamedFile {
    draft: Draft,
    role: Role,
    /// The file that it will replace, as it was when it was found unchanged.
    checked: Option<Stamp>,
}

impl NamedFile {
    /// Begins the file, or refuses at once if something at `path` would be lost.
    pub fn create(path: &Path, role: Role, inputs: &Inputs) -> Result<Self> {
        let occupied = |why| WriteError::Occupied { path: path.to_owned(), why };
        if path.ends_with(manifest::NAME) {
            return Err(occupied("is where makespan lists its files"));
        }
        if path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(occupied("names a folder"));
        }
        let folder = folder_of(path);
        let manifest = Manifest::open(folder).unwrap_or_else(|_| Manifest::none(folder));
        let checked = Stamp::of(path);
        step_to(path, role, &manifest, inputs).map_err(occupied)?;
        inputs.reserve(path);
        remove_abandoned(folder);
        Ok(Self { draft: Draft::new(path)?, role, checked })
    }

    /// Gives the file its name, or one like it if that was taken in the meantime.
    pub fn finish(self) -> Result<Placed> {
        let draft = self.draft.finish()?;
        let folder = folder_of(&draft.path);
        // In a folder such as /tmp the manifest may be another user's. The file then goes unlisted.
        let mut manifest = Manifest::create(folder).unwrap_or_else(|_| Manifest::none(folder));
        manifest.checked = self.checked;
        let mut places =
            place(vec![draft], self.role, &mut manifest, &Inputs::default(), |_, _| Ok(()))?;
        Ok(places.remove(0))
    }
}

impl Write for NamedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

/// Writes a file that is the user's from then on, and its folder. It fails if `path` is taken.
pub fn write_new(path: &Path, text: &str) -> Result {
    let folder = folder_of(path);
    std::fs::create_dir_all(folder).map_err(|error| WriteError::folder(folder, &error))?;
    let mut draft = Draft::new(path)?;
    draft.write_all(text.as_bytes())?;
    draft.finish()?.create(path)
}
