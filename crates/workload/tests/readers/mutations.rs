//! Damaged files: every reader refuses them in words, or gives tasks that can be simulated.

use makespan_model::TaskList;
use makespan_workload::{Log, ReplayOptions, check_acyclic};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::support::{Read, gzip, with_file};
use crate::{etc, sacct, swf, tasks, workflows};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

#[rustfmt::skip]
const SNIPPETS: [&str; 28] = [
    "", "\n", "\r", "\"", ",", ";", "\t", "|", " ", ".", "-", ":", "0", "-1", "e308", "e-320",
    "NaN", "inf", "99999999999999999999", "é", "\u{feff}", "\u{a0}", "\0", "[", "{", "<", "&", "\\",
];

/// Each edit cuts a stretch, and puts there a snippet, a byte or another part of the file.
fn mutated(original: impl Into<Vec<u8>>) -> impl Strategy<Value = Vec<u8>> {
    let original = original.into();
    let source = original.clone();
    let insertion = prop_oneof![
        4 => select(&SNIPPETS[..]).prop_map(Vec::from),
        1 => any::<u8>().prop_map(|byte| vec![byte]),
        2 => (0..source.len(), 1..80_usize).prop_map(move |(start, length)| {
            source[start..].iter().copied().take(length).collect()
        }),
    ];
    let cut = prop_oneof![8 => 0..3_usize, 1 => 0..500_usize];
    prop::collection::vec((any::<Index>(), cut, insertion), 1..4).prop_map(move |edits| {
        let mut bytes = original.clone();
        for (place, cut, insertion) in edits {
            let start = place.index(bytes.len() + 1);
            bytes.splice(start..bytes.len().min(start + cut), insertion);
        }
        bytes
    })
}

fn assert_sound(result: Read) {
    match result {
        Ok(list) => assert_usable(&list),
        Err(error) => {
            assert!(!error.problem().is_empty() && !error.fix().is_empty());
            assert_ne!(error.line(), Some(0));
        }
    }
}

fn assert_usable(list: &TaskList) {
    let count = list.tasks.len();
    let is_amount = |value: &f64| value.is_finite() && value.is_sign_positive();
    assert!(count > 0);
    for t in &list.tasks {
        let amounts = [t.submit, t.work, t.input, t.output, t.request.memory(), t.estimate];
        assert!(amounts.iter().all(is_amount), "{t:?}");
        assert_eq!(t.request.cores() == 0, !list.ends.is_empty());
        assert!((t.member as usize) < list.members.len().max(1));
    }
    assert!([0, count].contains(&list.ids.iter().count()));
    assert!([0, count].contains(&list.ends.len()));
    assert!([0, 2 * count].contains(&list.times.len()));
    assert!(list.times.iter().all(is_amount));
    assert!(list.edges.iter().all(|edge| is_amount(&edge.bytes)));
    assert_eq!(check_acyclic(list), Ok(()));
}

const BATSIM: &str = r#"{
  "jobs": [
    {"id": 1, "subtime": 0, "res": 2, "profile": "short", "walltime": 60, "user": "ada"},
    {"id": "b", "subtime": 5.5, "res": 1, "profile": 7, "dependencies": [1]}
  ],
  "profiles": {"short": {"type": "delay", "delay": 30}, "7": {"type": "delay", "delay": 7.5}}
}"#;

fn batsim(bytes: impl AsRef<[u8]>) -> Read {
    with_file(bytes, Log::read_batsim)?.tasks(&ReplayOptions::default())
}

#[test]
fn the_batsim_sample_is_whole_before_it_is_damaged() {
    assert_eq!(batsim(BATSIM).unwrap().tasks.len(), 2);
}

macro_rules! survives {
    ($($name:ident: $read:path, $original:expr;)+) => {
        proptest! {
            #![proptest_config(seeded(1000))]
            $(
                #[test]
                fn $name(bytes in mutated($original)) {
                    assert_sound($read(bytes));
                }
            )+
        }
    };
}

survives! {
    damaged_tasks: tasks::tasks, tasks::TASKS;
    damaged_gzip: tasks::tasks, gzip(tasks::TASKS);
    damaged_flows: tasks::flows, tasks::FLOWS;
    damaged_swf: swf::swf, swf::LOG;
    damaged_sacct: sacct::sacct, sacct::DUMP;
    damaged_sacct_with_commas: sacct::sacct, sacct::DUMP.replace('|', ",");
    damaged_fixed_sacct: sacct::sacct, sacct::fixed_width(sacct::DUMP);
    damaged_batsim: batsim, BATSIM;
    damaged_labelled_etc: etc::etc, "task,a,b\nx,1,2\ny,3,4\n";
    damaged_etc: etc::etc, etc::MATRIX;
    damaged_inline_json: workflows::workflow, workflows::INLINE;
    damaged_joined_json: workflows::workflow, workflows::JOINED;
    damaged_dax: workflows::workflow, workflows::DAX;
}
