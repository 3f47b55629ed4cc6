//! A replay is the run.

use std::io::{self, Write};
use std::path::Path;

use makespan_broker::{Decision, Policy, Refused, Scheduler};
use makespan_model::Directory;
use makespan_policies::built_in;
use makespan_scenario::Scenario;
use makespan_trace::{Compression, Error, Recorder, Verdict};

use crate::support::*;
use crate::varied::record_varied;

fn assert_replays(run: &Recorded) {
    let trace = run.open();
    let (names, text) =
        (Directory::new(&trace.scenario().setup().platform), trace.bundle().text.clone());
    let mut told = Told::default();
    let summary = trace.replay(Some(&mut told)).unwrap_or_else(|error| panic!("{error}\n{text}"));
    for (replayed, live) in told.0.iter().zip(&run.told.0) {
        assert_eq!(replayed, live, "{text}");
    }
    assert_eq!(told.0.len(), run.told.0.len());
    assert_eq!(totals(&summary, &names), totals(&run.summary, &names), "{text}");
}

#[test]
fn varied_runs_replay_bit_for_bit_and_verify() {
    let mut unseen = vec![
        r#""state":"killed","again":true"#,
        r#""state":"failed","again":true"#,
        r#""state":"killed"}"#,
        r#""state":"failed"}"#,
        r#""rejected""#,
        r#""stuck""#,
        r#""delay""#,
        r#""also""#,
        r#""on":"#,
        r#""host":"v-"#,
        r#""up""#,
        r#""dst":"broker""#,
        r#""per_host""#,
        r#""user":"u0/7""#,
        "null]",
    ];
    for seed in 0..200 {
        let run = record_varied(seed, Compression::None);
        assert_replays(&run);
        assert_eq!(events(run.text()).len() as u64, run.summary.events, "seed {seed}");
        let verdict = run.open().verify(&built_in());
        assert!(matches!(verdict, Ok(Verdict::Same(_))), "seed {seed}: {verdict:?}");
        unseen.retain(|feature| !run.text().contains(feature));
    }
    assert_eq!(unseen, [""; 0], "the scenarios should cover these");
}

/// A space takes a line off the fast path, and leaves it to the general JSON parser.
#[test]
fn other_layouts_of_a_line_give_the_same_events() {
    for seed in 0..40 {
        let run = record_varied(seed, Compression::None);
        let bytes = reseal(&run.text().replace(r#","event":"#, r#", "event":"#));
        assert_replays(&Recorded { bytes, ..run });
    }
}

#[test]
fn the_same_scenario_gives_the_same_bytes_from_any_folder() {
    for seed in 0..10 {
        let packed = record_varied(seed, Compression::Zstd);
        assert_replays(&packed);
        assert_eq!(packed.bytes, record_varied(seed, Compression::Zstd).bytes);
        let plain = record_varied(seed, Compression::None);
        assert_eq!(zstd::decode_all(&packed.bytes[..]).unwrap(), plain.bytes);
    }
}

#[test]
fn odd_and_clashing_names_replay() {
    let text = r#"
        hosts = [{ name = 'é "x"\', speed = 1e-9 }, { name = "h" }]
        [[users]]
        name = "log"
        workload = { kind = "swf", file = "log.swf", reference_speed = "recorded" }
        [[users]]
        name = "log/7"
        workload = { kind = "tasks", tasks = [{ id = "1", work = 1e30, on = 'é "x"\' }, { id = "0", work = 1 }] }
    "#;
    let log = b"1 0 0 5 1 -1 -1 1 9 -1 1 7 1 -1 1 1 -1 -1\n";
    let run = record_with(text, &[("log.swf", log)], &[], &built_in(), Compression::None);
    assert_says(&run.text(), r#""user_index":1"#);
    assert_replays(&run);
}

#[test]
fn large_data_files_that_are_not_utf_8_come_back_whole() {
    let comments = b"; caf\xe9\n".repeat(200_000);
    let log = [&comments[..], b"1 0 0 5 1 -1 -1 1 9 -1 1 7 1 -1 1 1 -1 -1\n"].concat();
    let text = "hosts = [{}]\nusers = [{ workload = { kind = 'swf', file = 'log.swf', encoding = 'latin1' } }]";
    let run = record_with(text, &[("log.swf", &log)], &[], &built_in(), Compression::None);
    assert!(*run.open().bundle().files[0].bytes == *log);
}

struct Idle;

impl Scheduler for Idle {
    fn decide(&mut self, _: &mut Decision<'_>) -> Result<(), Refused> {
        Ok(())
    }
}

#[test]
fn a_trace_replays_and_varies_without_its_policy_or_files() {
    let own = [Policy::new("idle", "starts nothing", |_| Ok(Idle)).param("patience")];
    let overrides = ["scheduler.policy=idle", "scheduler.params.patience=3"];
    let run =
        record_with(SMALL, &[("tasks.csv", TASKS.as_bytes())], &overrides, &own, Compression::None);
    assert_eq!(read(&run.bytes).unwrap().all.stuck, 5);
    assert!(
        matches!(run.open().verify(&built_in()), Err(Error::UnknownPolicy(name)) if name == "idle")
    );

    let switch = owned(&["scheduler.policy=fcfs"]);
    let varied = run.open().what_if(&switch, Path::new(""), &infos(&built_in())).unwrap();
    let summary = makespan_engine::run(varied.setup(), &built_in()[0], None).unwrap();
    assert_eq!(summary.all.makespan(), Some(7.5));
}

struct Disk(usize);

impl Write for Disk {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0 = self.0.checked_sub(bytes.len()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_full_disk_is_reported() {
    let text = "hosts = [{}]\nusers = [{ workload = { kind = 'matmul', size = 30, block = 1 } }]";
    let policies = built_in();
    let scenario = Scenario::parse(text, "s", Path::new(""), &[], &infos(&policies)).unwrap();
    for compression in [Compression::None, Compression::Zstd] {
        let mut recorder = Recorder::new(Disk(1000), compression, &scenario, &policies[0]).unwrap();
        let summary = makespan_engine::run(scenario.setup(), &policies[0], Some(&mut recorder));
        let error = recorder.finish(&summary.unwrap()).err().unwrap();
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
    }
}

#[test]
fn a_run_at_a_unix_time_replays_bit_for_bit() {
    let text = "hosts = [{ count = 2, sharing = 'time', price.core_hour = 1 }]
        [[users]]
        start = 1.7e9
        workload = { kind = 'random', count = 50, work = '2 Mflop', interarrival = '0.7 ms' }";
    let run = record(text, &[]);
    assert_replays(&run);
    assert!(matches!(run.open().verify(&built_in()), Ok(Verdict::Same(_))));
    assert_eq!(events(run.text())[0]["t"], 1.7e9);
}
