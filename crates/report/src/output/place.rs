//! Giving finished drafts their names.

use std::path::{Path, PathBuf};

use super::draft::Finished;
use super::manifest::{Entry, Manifest, Role};
use super::{Inputs, Result};

/// Where a file went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placed {
    /// The name that it was meant for.
    pub wanted: PathBuf,
    /// The name that it has.
    pub path: PathBuf,
    /// If those differ, why what has the first was kept, such as "is an input".
    pub why: Option<&'static str>,
}

impl Placed {
    /// Why the file has another name than was wanted, if it has.
    pub fn warning(&self) -> Option<String> {
        let (wanted, path) = (self.wanted.display(), self.path.display());
        Some(format!("{wanted} {}, so it is kept, and the new file is {path}", self.why?))
    }
}

/// What is needed for a draft to have a name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Step {
    Create,
    Replace,
    /// A file that must stay has the same contents.
    Nothing,
}

/// How a file of `role` can take the name `path`, or why what has that name must stay.
pub(super) fn step_to(
    path: &Path,
    role: Role,
    manifest: &Manifest,
    inputs: &Inputs,
) -> std::result::Result<Step, &'static str> {
    if let Some(why) = inputs.use_of(path) {
        return Err(why);
    }
    let Ok(found) = path.symlink_metadata() else { return Ok(Step::Create) };
    // `mktemp` makes an empty file for the purpose of being written.
    let is_named = matches!(role, Role::Trace | Role::Perfetto);
    if is_named && found.is_file() && found.len() == 0 && !found.permissions().readonly() {
        return Ok(Step::Replace);
    }
    manifest.reason_to_keep(path, role).map_or(Ok(Step::Replace), Err)
}

/// Gives each draft its name, or else the first that is free of `NAME.out.EXT`,
/// `NAME.out.out.EXT` and so on. `before_settling` may then remove files.
pub(super) fn place(
    drafts: Vec<Finished>,
    role: Role,
    manifest: &mut Manifest,
    inputs: &Inputs,
    before_settling: impl FnOnce(&Manifest, &[Placed]) -> Result,
) -> Result<Vec<Placed>> {
    let (places, steps): (Vec<Placed>, Vec<Step>) =
        drafts.iter().map(|draft| choose(draft, role, manifest, inputs)).unzip();
    let mut moves = Vec::from_iter(drafts.into_iter().zip(&places).zip(steps));
    moves.retain(|(_, step)| *step != Step::Nothing);
    let entries = moves.iter().map(|((draft, to), _)| Entry::new(&to.path, role, draft.checksum));
    let entries = Vec::from_iter(entries);

    let _delay = super::draft::delay_discarding();
    manifest.add(&entries)?;
    for ((draft, to), step) in moves {
        if step == Step::Create { draft.create(&to.path) } else { draft.replace(&to.path) }?;
    }
    before_settling(manifest, &places)?;
    manifest.settle(&entries)?;
    Ok(places)
}

fn choose(draft: &Finished, role: Role, manifest: &Manifest, inputs: &Inputs) -> (Placed, Step) {
    let mut placed = Placed { wanted: draft.path.clone(), path: draft.path.clone(), why: None };
    loop {
        match step_to(&placed.path, role, manifest, inputs) {
            Ok(step) => return (placed, step),
            Err(_) if draft.checksum.matches(&placed.path) => return (placed, Step::Nothing),
            Err(why) => {
                placed.why.get_or_insert(why);
                placed.path = next_name(&placed.path);
            }
        }
    }
}

/// `tasks.csv` becomes `tasks.out.csv`.
fn next_name(path: &Path) -> PathBuf {
    match path.extension() {
        Some(extension) => path.with_extension("out").with_added_extension(extension),
        None => path.with_added_extension("out"),
    }
}
