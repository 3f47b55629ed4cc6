//! The format as the manual gives it.

use std::path::Path;

use makespan_trace::{Compression, Error, EventList, Filter, Limits, Style, Trace};
use serde_json::json;

use crate::support::*;

/// Written by the first release, and never to be written again.
const VERSION_1: &str = include_str!("../data/v1-small.jsonl");
const VERSION_1_VARIED: &[u8] = include_bytes!("../data/v1-varied.jsonl.zst");

#[test]
fn version_1_gives_the_totals_worked_out_by_hand() {
    let summary = read(VERSION_1.as_bytes()).unwrap();
    let all = summary.all;
    assert_eq!((all.done, all.rejected, all.retries, summary.outages), (5, 1, 1, 1));
    assert_eq!((all.makespan(), all.busy, all.wasted), (Some(7.5), 10.5, 1.5));
    assert_eq!((summary.users[0].last_finish(), summary.events), (Some(4.0), 33));
}

#[test]
fn every_field_of_version_1_is_still_read() {
    let trace = open(VERSION_1_VARIED).unwrap();
    let (setup, all) = (trace.scenario().setup(), Filter::default());
    let mut list = EventList::new(Vec::new(), Style::Json, setup, trace.vm_hosts(), &all).unwrap();
    trace.replay(Some(&mut list)).unwrap();
    let [listed, stored] = [list.finish().unwrap(), zstd::decode_all(VERSION_1_VARIED).unwrap()];
    assert_eq!(events(str::from_utf8(&listed).unwrap()), events(str::from_utf8(&stored).unwrap()));
}

#[test]
fn lines_name_users_tasks_and_hosts() {
    let run = record(SMALL, &[]);
    let lines = events(run.text());
    for line in [
        json!({
            "t": 0.0,
            "event": "submit",
            "user": "alice",
            "task": "a",
            "index": 0,
            "work": 4e9,
            "input": 1e6,
            "output": 1e6,
        }),
        json!({
            "t": 1.0,
            "event": "start",
            "user": "alice",
            "task": "a",
            "index": 0,
            "host": "fast",
        }),
        json!({ "t": 4.5, "event": "down", "host": "slow" }),
        json!({
            "t": 4.5,
            "event": "finish",
            "user": "bob",
            "task": "0",
            "host": "slow",
            "state": "failed",
            "again": true,
        }),
    ] {
        assert!(lines.contains(&line), "{line}");
    }
    assert_eq!(reseal(run.text()), run.bytes);
}

#[test]
fn null_is_infinity_and_unknown_fields_are_passed_over() {
    let bytes = reseal(&VERSION_1.replace("3000000000.0", r#"null,"note":[1]"#));
    let mut told = Told::default();
    open(&bytes).unwrap().replay(Some(&mut told)).unwrap();
    assert_says(&told.0[1], "work: inf");
}

#[test]
fn line_ends_and_a_byte_order_mark_do_not_matter() {
    let text = VERSION_1;
    let variants = [
        text.replace('\n', "\r\n"),
        format!("\u{feff}{text}"),
        text.trim_end().to_owned(),
        text.replace('\n', " \n\n"),
    ];
    for variant in variants {
        assert_eq!(read(variant.as_bytes()).unwrap().events, 33);
    }
}

#[test]
fn other_files_are_refused_for_what_they_are() {
    let wide =
        Vec::from_iter(format!("\u{feff}{VERSION_1}").encode_utf16().flat_map(u16::to_le_bytes));
    let newer = br#"{"version": 2, "format": "makespan-trace", "scenario": 5}"#;
    for (bytes, words) in [
        (&b""[..], "is empty"),
        (SMALL.as_bytes(), "not a trace"),
        (b"\x1f\x8b\x08\x00", "gzip"),
        (&wide, "UTF-16"),
        (VERSION_1.replace('\n', "\r").as_bytes(), "CR alone"),
        (VERSION_1.replace("\":", "\": ").as_bytes(), "reformatted"),
        (newer, "has format 2, but this version reads only format 1"),
    ] {
        assert_says(&read(bytes).unwrap_err(), words);
    }
}

#[test]
fn limits_hold_after_decompression() {
    let packed = zstd::encode_all(VERSION_1.as_bytes(), 1).unwrap();
    let roomy = Limits { line: 1000, data_files: TASKS.len() as u64, size: VERSION_1.len() as u64 };
    let outcome =
        |limits| Trace::open(&packed[..], limits)?.replay(None).map_err(|broken| broken.error);
    assert!(outcome(roomy).is_ok());
    for (limits, limited) in [
        (Limits { line: 100, ..roomy }, "one line"),
        (Limits { data_files: roomy.data_files - 1, ..roomy }, "its data files"),
        (Limits { size: roomy.size - 1, ..roomy }, "its size"),
    ] {
        assert!(matches!(outcome(limits), Err(Error::TooLarge { what, .. }) if what == limited));
    }
    assert!(matches!(Trace::open(std::io::repeat(b'\n'), roomy), Err(Error::TooLarge { .. })));
}

#[test]
fn the_name_chooses_the_compression() {
    let chosen =
        ["run.jsonl.zst", "run.zst.jsonl"].map(|name| Compression::for_path(Path::new(name)));
    assert_eq!(chosen, [Compression::Zstd, Compression::None]);
}

#[test]
fn a_trace_whose_clock_started_before_its_first_submit_verifies() {
    let trace = open(include_bytes!("../data/v1-late-start.jsonl.zst")).unwrap();
    let verdict = trace.verify(&makespan_policies::built_in());
    assert!(matches!(verdict, Ok(makespan_trace::Verdict::Same(_))), "{verdict:?}");
}
