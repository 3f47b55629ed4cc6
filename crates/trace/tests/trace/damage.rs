//! A trace that is not whole never passes for whole.

use std::io;

use makespan_policies::built_in;
use makespan_trace::{Compression, Error, EventList, Filter, Perfetto, StateAt, Style, diff};

use crate::support::*;
use crate::varied::{Dice, record_varied};

/// One task of a second at each of 0 s, 2 s, 4 s and so on. Lines 2, 103 and 204 are checks, so
/// task 20 has lines 104 to 108, and line 255 is the closing one.
const STEADY: &str = "hosts = [{}]\nusers = [{ workload = { kind = 'random', count = 50, \
    work = 1e9, interarrival = 2 } }]";

fn edited(text: &str, edit: impl FnOnce(&mut Vec<String>)) -> String {
    let mut lines = Vec::from_iter(text.lines().map(|line| format!("{line}\n")));
    edit(&mut lines);
    lines.concat()
}

#[test]
fn a_cut_gives_its_line_and_the_totals_before_it() {
    let text = edited(record(STEADY, &[]).text(), |lines| {
        lines.truncate(110);
        lines[109].truncate(20);
    });
    let broken = open(text.as_bytes()).unwrap().replay(None).unwrap_err();
    assert!(matches!(broken.error, Error::CutOff { line: 110, checked: 103 }), "{broken}");
    assert_eq!((broken.events, broken.time), (106, 42.0));
    assert_eq!((broken.before.all.done, broken.before.all.makespan()), (21, Some(41.0)));
}

#[test]
fn damage_gives_its_block_and_the_totals_before_that() {
    let run = record(STEADY, &[]);
    let edits: [fn(&mut Vec<String>); 4] = [
        |lines| lines[150] = lines[150].replacen(".0", ".1", 1),
        |lines| drop(lines.remove(150)),
        |lines| lines.insert(150, lines[150].clone()),
        |lines| lines.swap(150, 151),
    ];
    for edit in edits {
        let (text, mut told) = (edited(run.text(), edit), Told::default());
        let broken = open(text.as_bytes()).unwrap().replay(Some(&mut told)).unwrap_err();
        assert!(
            matches!(broken.error, Error::Damaged { first: 104, last: 203 | 204, .. }),
            "{broken}"
        );
        assert_eq!((broken.events, broken.before.all.done), (100, 20));
        assert_eq!(told.0, run.told.0[..120]);
    }
}

#[test]
fn a_header_counts_only_with_its_checksum() {
    let text = record(STEADY, &[]).text().replace("count = 50", "count = 51");
    assert!(matches!(open(text.as_bytes()), Err(Error::Damaged { first: 1, last: 2, .. })));
    let alone = edited(&text, |lines| lines.truncate(1));
    assert!(matches!(open(alone.as_bytes()), Err(Error::CutOff { line: 2, checked: 0 })));
}

#[test]
fn nothing_may_follow_the_closing_line() {
    let twice = record(STEADY, &[]).bytes.repeat(2);
    assert_says(&read(&twice).unwrap_err(), "line 256: it follows the closing line");
}

#[test]
fn no_cut_and_no_changed_byte_goes_unnoticed() {
    let text = "hosts = [{}]\nusers = [{ workload = { kind = 'random', count = 2, work = 1e9 } }]";
    let plain = record(text, &[]).bytes;
    let packed = record_with(text, &[], &[], &built_in(), Compression::Zstd).bytes;
    for whole in [plain.trim_ascii_end(), &packed] {
        for at in 0..whole.len() {
            assert!(read(&whole[..at]).is_err(), "cut at {at}");
            let mut changed = whole.to_vec();
            changed[at] ^= 1 << (at % 8);
            // A few bits of a zstd frame have no bearing on what it holds.
            let is_harmless = zstd::decode_all(&changed[..]).is_ok_and(|text| text == plain);
            assert!(is_harmless || read(&changed).is_err(), "changed at {at}");
        }
    }
}

#[test]
fn a_cut_zstd_frame_gives_what_came_before() {
    let overrides = ["users.0.workload.count=2000"];
    let packed = record_with(STEADY, &[], &overrides, &built_in(), Compression::Zstd).bytes;
    let broken = open(&packed[..packed.len() / 2]).unwrap().replay(None).unwrap_err();
    assert!(matches!(broken.error, Error::CutOff { .. }), "{broken}");
    assert!((500..1500).contains(&broken.before.all.done));
}

#[test]
fn events_that_cannot_happen_are_refused_despite_good_checksums() {
    let run = record(STEADY, &[]);
    for (old, new, words) in [
        (r#""submit""#, r#""start""#, "line 3: its task is not running"),
        (r#""assign""#, r#""submit""#, "line 4: its task has been submitted before"),
        (r#""host":"host""#, r#""host":"ghost""#, "line 4: there is no host `ghost`"),
        (r#""task":"0""#, r#""task":"50""#, "line 3: there is no task `50`"),
        (
            r#""done""#,
            r#""failed","again":true"#,
            "line 255: it closes before all tasks have ended",
        ),
        (r#""vm_hosts":[]"#, r#""vm_hosts":[null]"#, "line 1: `vm_hosts` does not fit"),
    ] {
        assert_says(&read(&reseal(&run.text().replacen(old, new, 1))).unwrap_err(), words);
    }
}

fn mutate(dice: &mut Dice, lines: &mut Vec<String>, first: usize) {
    let [at, other] = [(); 2].map(|()| first + dice.below(lines.len() - first));
    match dice.below(6) {
        0 => drop(lines.remove(at)),
        1 => lines.insert(at, lines[other].clone()),
        2 => lines.swap(at, other),
        _ => {
            let mut fields = Vec::from_iter(lines[at].split(',').map(str::to_owned));
            let field = dice.below(fields.len());
            let value = dice.pick(&[
                "null",
                "-1",
                "0",
                "1e308",
                "4294967295",
                "18446744073709551615",
                r#""""#,
                r#""v-5""#,
                r#""g""#,
                r#""u1""#,
                r#""drop""#,
                r#""up""#,
                r#""stuck""#,
                "[]",
            ]);
            let end = if fields[field].ends_with('\n') { "}\n" } else { "" };
            fields[field] = format!("{}:{value}{end}", fields[field].split(':').next().unwrap());
            lines[at] = fields.join(",");
        }
    }
}

#[test]
fn mutants_are_refused_and_upset_no_reader_even_with_good_checksums() {
    for seed in 0..40 {
        let (run, dice) = (record_varied(seed, Compression::None), &mut Dice::new(seed));
        let first_event = run.text().lines().position(|line| line.starts_with(r#"{"t":"#)).unwrap();
        for _ in 0..12 {
            let text = edited(run.text(), |lines| mutate(dice, lines, first_event));
            assert_eq!(read(text.as_bytes()).is_ok(), text == run.text(), "seed {seed}");

            let sealed = reseal(&text);
            let trace = open(&sealed).unwrap();
            let (setup, vms, all) =
                (trace.scenario().setup(), trace.vm_hosts(), &Filter::default());
            let list = EventList::new(io::sink(), Style::Text, setup, vms, all).unwrap();
            let export = Perfetto::new(Vec::new(), setup, vms, all).unwrap();
            let mut views = (StateAt::new(3.0, setup, vms, all).unwrap(), (list, export));
            let is_whole = trace.replay(Some(&mut views)).is_ok();
            assert_eq!(views.0.snapshot().time, 3.0);
            serde_json::from_slice::<serde::de::IgnoredAny>(&views.1.1.finish().unwrap()).unwrap();
            assert_eq!(diff(run.open(), open(&sealed).unwrap(), 3).is_ok(), is_whole);
        }
    }
}
