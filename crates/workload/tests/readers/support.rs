//! Files and checks that the tests share.

use std::fmt::Debug;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use makespan_model::{
    Capacity, Directory, HostGroup, Naming, Platform, Resources, Sharing, Task, TaskList, VmGroup,
};
use makespan_workload::{ReadError, ReadOptions, WorkflowFile};

pub(crate) type Read<T = TaskList> = Result<T, ReadError>;

/// Reads a file of these bytes with the default options.
pub(crate) fn with_file<T>(
    bytes: impl AsRef<[u8]>,
    read: impl FnOnce(&Path, &ReadOptions) -> T,
) -> T {
    let mut file = tempfile::Builder::new().prefix("tâches 1").tempfile().unwrap();
    file.write_all(bytes.as_ref()).unwrap();
    read(file.path(), &ReadOptions::default())
}

pub(crate) fn graph(file: WorkflowFile) -> TaskList {
    match file {
        WorkflowFile::Graph(list) => list,
        WorkflowFile::Jobs(_) => panic!("the file is no workflow"),
    }
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

/// The hosts `node-0` to `node-2`, and the VM `guest`.
pub(crate) fn directory() -> Directory {
    nodes(3)
}

/// So many hosts from `node-0` on, and the VM `guest`.
pub(crate) fn nodes(count: usize) -> Directory {
    let naming = |name: &str, count| Naming::new(name, count);
    let capacity = Capacity {
        resources: Resources::NONE.with_cores(1).with_memory(1e9),
        speed: 1e9,
        sharing: Sharing::Space,
    };
    Directory::new(&Platform {
        hosts: vec![HostGroup::new(naming("node", Some(count)), capacity)],
        vms: vec![VmGroup { naming: naming("guest", None), capacity }],
        ..Platform::default()
    })
}

/// Checks the line of a refusal, 0 for none, and that its message holds `words`.
#[track_caller]
pub(crate) fn assert_refused<T: Debug>(result: Read<T>, line: u64, words: &str) {
    let error = result.expect_err(words);
    assert!(error.to_string().contains(words), "no {words} in: {error}");
    assert_eq!(error.line().unwrap_or(0), line, "{error}");
}

pub(crate) fn each<T>(list: &TaskList, field: fn(&Task) -> T) -> Vec<T> {
    list.tasks.iter().map(field).collect()
}

pub(crate) fn ids(list: &TaskList) -> Vec<&str> {
    list.ids.iter().collect()
}

pub(crate) fn ignored(list: &TaskList) -> Vec<(&str, u64)> {
    let notes = list.notes.ignored.iter();
    notes.map(|(what, count)| (what.as_str(), *count)).collect()
}
