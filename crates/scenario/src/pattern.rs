//! Many data files under one key: a pattern, or a list of paths.

use std::path::PathBuf;

use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::field::{Context, Scalar, Units};
use crate::files::File;
use crate::tree::{Node, Value};

/// At least one file.
pub(crate) struct FileSet {
    pub files: Vec<File>,
    /// The absolute pattern that found them on disk.
    pattern: Option<PathBuf>,
}

impl Scalar for FileSet {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        let place = &node.place;
        if let Value::List(paths) = &node.value {
            if paths.is_empty() {
                return Err(place.error("the list is empty"));
            }
            let files = paths.iter().map(|path| File::parse(path, context));
            return Ok(Self { files: files.collect::<Result<_>>()?, pattern: None });
        }
        let written = node.word().ok_or_else(|| node.mismatch("a pattern or a list of paths"))?;
        let (folder, last) = written.split_at(written.rfind('/').map_or(0, |slash| slash + 1));
        let (mut names, on_disk) = context.files.names_in(folder, place)?;
        // As in a shell, which spares users the files that their desktops leave.
        names.retain(|name| {
            matches(last, name) && (last.starts_with('.') || !name.starts_with('.'))
        });
        names.sort_unstable();
        if names.is_empty() {
            let help =
                "name the files of a folder as in \"day/*\", from the scenario file's folder";
            return Err(place.error(format!("no file matches {written}")).help(help));
        }
        let files =
            names.iter().map(|name| File::named(&format!("{folder}{name}"), place, context));
        let pattern = on_disk.map(|folder| folder.join(last));
        Ok(Self { files: files.collect::<Result<_>>()?, pattern })
    }

    fn schema() -> Json {
        json!({ "type": ["string", "array"], "items": { "type": "string" } })
    }

    fn rewrite(set: &Self, units: Units) -> Option<toml::Value> {
        Some(match &set.pattern {
            Some(pattern) => pattern.to_string_lossy().as_ref().into(),
            None => {
                Vec::from_iter(set.files.iter().filter_map(|it| File::rewrite(it, units))).into()
            }
        })
    }
}

/// A `*` stands for any text.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((first, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(first).and_then(|name| name.strip_suffix(last));
    middle.split('*').fold(inner, |left, part| Some(left?.split_once(part)?.1)).is_some()
}
