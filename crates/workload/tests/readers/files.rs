//! Compression, encodings and limits.

use std::path::Path;

use makespan_workload::{Limits, Log, ReadOptions, read_etc, read_tasks, read_workflow};

use crate::support::{Read, assert_refused, directory, graph, gzip, nodes, with_file};
use crate::tasks::{TASKS, tasks};
use crate::{etc, swf, workflows};

fn limited(bytes: impl AsRef<[u8]>, limits: Limits) -> Read<usize> {
    let file = with_file(bytes, |path, _| read_tasks(path, &directory(), &limits.into()));
    file.map(|file| file.list.tasks.len())
}

#[test]
fn gzip_and_marked_utf16_read_as_plain_text() {
    let plain = tasks(TASKS).unwrap();
    let (head, tail) = TASKS.split_at(80);
    let units = [0xfeff].into_iter().chain(TASKS.encode_utf16());
    let utf16 = units.flat_map(u16::to_le_bytes).collect();
    for bytes in [gzip(TASKS), [gzip(head), gzip(tail), vec![0; 20_000]].concat(), utf16] {
        assert_eq!(tasks(bytes).unwrap(), plain);
    }
}

#[test]
fn every_mixture_of_line_ends_gives_the_same_rows_and_line_numbers() {
    let ends = ["\n", "\r\n", "\r"];
    for choice in 0..81 {
        let join = |lines: [&[u8]; 4]| {
            let end = |line: u32| ends[choice / 3_usize.pow(line) % 3].as_bytes();
            (0..).zip(lines).flat_map(|(line, text)| [text, end(line)].concat()).collect::<Vec<_>>()
        };
        let list = tasks(join([b"id,work", b"a,1", b"b,2", b"c,3"]));
        assert_eq!(list, tasks("id,work\na,1\nb,2\nc,3\n"));
        assert_refused(tasks(join([b"id,work", b"a,1", b"b,2", b"c,x"])), 4, "`x`");
        assert_refused(tasks(join([b"id,work", b"a,1", b"b,2", b"\xe9,3"])), 4, "encoding");
    }
}

#[test]
fn other_archives_are_named() {
    let tar = [&[b'a'; 257][..], b"ustar\0"].concat();
    for (bytes, words) in [
        (&b"\xfd7zXZ\0\0"[..], "with xz"),
        (b"BZh91AY&SY", "with bzip2"),
        (b"PK\x03\x04", "spreadsheet"),
        (&gzip(tar), "tar archive"),
    ] {
        assert_refused(tasks(bytes), 0, words);
    }
    assert_refused(tasks([gzip(TASKS), b"\0\0more than zeros".to_vec()].concat()), 0, "damaged");
}

#[test]
fn unreadable_files_are_refused() {
    let packed = gzip(TASKS);
    assert_refused(tasks(&packed[..packed.len() - 5]), 0, "cut short");
    assert_refused(tasks(b"id,work\na,1\ncaf\xe9,2\n"), 3, "not UTF-8");
    let missing = Log::read_swf(Path::new("no such.swf"), &ReadOptions::default());
    assert_refused(missing, 0, "no such.swf: cannot read");
}

#[test]
fn the_size_limit_counts_decompressed_bytes() {
    let text = format!("work\n{}", "1\n".repeat(1000));
    let size = |file_size| Limits { file_size, ..Limits::default() };
    for bytes in [gzip(&text), text.into_bytes()] {
        assert_eq!(limited(&bytes, size(2005)), Ok(1000));
        assert_refused(limited(&bytes, size(2004)), 0, "limits.file_size");
    }
}

#[test]
fn the_size_limit_is_exact_for_large_gzipped_files_too() {
    let mebibyte = gzip(format!(";{}\n", "x".repeat((1 << 16) - 2)).repeat(16));
    let bytes = [mebibyte.repeat(20), gzip(swf::LOG)].concat();
    let size = (20 << 20) + swf::LOG.len() as u64;
    let at_most = |file_size| {
        with_file(&bytes, |path, rest| {
            Log::read_swf(path, &Limits { file_size, ..rest.limits }.into())
        })
    };
    assert!(at_most(size).is_ok());
    assert_refused(at_most(size - 1), 0, "limits.file_size");
}

#[test]
fn long_lines_are_refused_except_in_workflows() {
    let length = |line_length| Limits { line_length, ..Limits::default() };
    for text in ["work\n1\n1234567\n2\n", "work\n1\n1234567"] {
        assert!(limited(text, length(7)).is_ok());
        assert_refused(limited(text, length(6)), 3, "limits.line_length");
    }
    let workflow = with_file(workflows::DAX, |path, _| read_workflow(path, 1.0, &length(6).into()));
    assert_eq!(graph(workflow.unwrap()).tasks.len(), 3);
}

#[test]
fn every_reader_keeps_to_the_limit_on_tasks() {
    type Reader = fn(&Path, &ReadOptions) -> Read<()>;
    let dump = "JobID|Submit|ElapsedRaw|NCPUS\n1|0|5|1\n1.0|0|5|1\n2|0|5|1\n3|0|5|1\n";
    let readers: [(&str, Reader); 5] = [
        (TASKS, |p, l| read_tasks(p, &directory(), l).map(drop)),
        (swf::LOG, |p, l| Log::read_swf(p, l).map(drop)),
        (dump, |p, l| Log::read_sacct(p, l).map(drop)),
        (workflows::DAX, |p, l| read_workflow(p, 1.0, l).map(drop)),
        (etc::MATRIX, |p, l| read_etc(p, &nodes(2), l).map(drop)),
    ];
    for (text, read) in readers {
        let at_most = |tasks| {
            with_file(text, |path, rest| read(path, &Limits { tasks, ..rest.limits }.into()))
        };
        assert_eq!(at_most(3), Ok(()));
        let error = at_most(2).unwrap_err();
        assert!(error.fix().contains("limits.tasks"), "{error}");
    }
}
