//! Folders written by release 1, which kept no manifest.
//!
//! Nothing shows whether their results were changed, so none may be destroyed. Nor may they keep
//! their names, or a script would read the old `summary.json` for the new. So they are moved.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use super::manifest::{Manifest, name_of};
use super::{Inputs, Result, WriteError};

const PAGE: &str = "report.html";

/// Each result's name, and text near its start that tells it from a user's file of that name.
const RESULTS: [(&str, &str); 17] = [
    (PAGE, "img-src data:; base-uri 'none'; form-action 'none'"),
    ("summary.json", "{\n  \""),
    ("scenario.toml", "# The scenario of these results"),
    ("tasks.csv", "task,user,host,cores,submit,assign,"),
    ("hosts.csv", "host,cores,attempts,core_seconds,"),
    ("links.csv", "link,bytes,utilisation"),
    ("jobs.csv", "job_id,workload_name,submission_time,requested_number_of_resources,"),
    ("surface.csv", ",unfinished"),
    ("surface.json", "{\n  \"players\""),
    ("game.nfg", "NFG 1 R"),
    ("policies.csv", "rank,policy,metric,"),
    ("policies.md", "|---"),
    ("differences.csv", "first,second,metric,"),
    ("differences.md", "|---"),
    ("sweep.csv", ",last_finish,events,"),
    ("sweep.md", "|---"),
    ("torus.csv", "rate,saturated,"),
];

/// The names of the plots, besides `size-N`.
const PLOTS: [&str; 16] = [
    "differences",
    "gantt",
    "latency",
    "lone",
    "metrics",
    "mix",
    "pareto",
    "path",
    "sizes",
    "surface",
    "surface-3d",
    "sweep",
    "theory",
    "times",
    "users",
    "waits",
];
const IN_EVERY_SVG: &str = r#"font-family="DejaVu Sans, Verdana, sans-serif" stroke-linecap"#;

/// If `folder` has a page that its manifest does not list, moves that and the results beside it to
/// a new folder, and gives its path.
pub(super) fn move_aside(
    folder: &Path,
    manifest: &Manifest,
    inputs: &Inputs,
) -> Result<Option<PathBuf>> {
    let moves =
        |path: &PathBuf| !manifest.lists(path) && is_result(path) && inputs.use_of(path).is_none();
    let page = folder.join(PAGE);
    if !moves(&page) {
        return Ok(None);
    }
    let mut paths = manifest.paths()?;
    paths.retain(moves);
    // The page goes last, so that after a crash the rest is still recognised.
    paths.sort_by_key(|path| *path == page);
    let earlier = new_folder_in(folder).map_err(|error| WriteError::folder(folder, &error))?;
    for path in paths {
        let to = earlier.join(name_of(&path));
        fs::rename(&path, &to).map_err(|error| WriteError::failed(&to, &error))?;
    }
    Ok(Some(earlier))
}

/// Makes the first that is free of `earlier`, `earlier-2` and so on.
fn new_folder_in(folder: &Path) -> io::Result<PathBuf> {
    let (mut path, mut number) = (folder.join("earlier"), 1);
    while path.symlink_metadata().is_ok() {
        number += 1;
        path = folder.join(format!("earlier-{number}"));
    }
    fs::create_dir(&path).map(|()| path)
}

fn is_result(path: &Path) -> bool {
    if !is_plain_file(path) {
        return false;
    }
    let name = name_of(path).replace(".out.", ".");
    if let Some((_, mark)) = RESULTS.iter().find(|(result, _)| *result == name) {
        return has_near_start(path, mark);
    }
    if let Some(plot) = name.strip_suffix(".svg").or(name.strip_suffix(".png")) {
        let is_size = plot.strip_prefix("size-").is_some_and(|size| size.parse::<u64>().is_ok());
        return (is_size || PLOTS.contains(&plot))
            && has_near_start(&path.with_extension("svg"), IN_EVERY_SVG);
    }
    // The data files of a replayed trace, `input-N-NAME`, belong with the scenario that names them.
    let unpacked = name.strip_prefix("input-").and_then(|rest| rest.split_once('-'));
    unpacked.is_some_and(|(number, _)| number.parse::<u32>().is_ok()) && {
        let scenario = path.with_file_name("scenario.toml");
        is_result(&scenario) && fs::read_to_string(scenario).is_ok_and(|text| text.contains(&name))
    }
}

fn is_plain_file(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_file())
}

/// Whether `path` is a plain file with `mark` in its first 4 kB.
fn has_near_start(path: &Path, mark: &str) -> bool {
    let mut start = Vec::new();
    is_plain_file(path)
        && File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start)).is_ok()
        && start.windows(mark.len()).any(|window| window == mark.as_bytes())
}
