//! The library's calls that read and write files, against the command line and against figures
//! worked by hand.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use makespan::{
    CaveatKind, Decision, Filter, FitOptions, MessageKind, Outputs, Policy, Refused, ReplayOptions,
    Scenario, Scheduler, Simulator, TorusOptions,
};
use serde::Serialize;
use tempfile::TempDir;

/// Under `fcfs` the tasks end at 9 and 10 s, and under `sjf` at 10 and 1 s.
const TWO_TASKS: &str = "
    hosts = [{ speed = 1 }]
    scheduler.policy = 'fcfs'
    users = [
      { name = 'long', workload = { kind = 'tasks', tasks = [{ work = 9 }] } },
      { name = 'short', workload = { kind = 'tasks', tasks = [{ work = 1 }] } },
    ]";

struct Scratch(TempDir);

impl Scratch {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> PathBuf {
        fs::write(self.path(name), text).unwrap();
        self.path(name)
    }

    fn load(&self, toml: &str) -> Scenario {
        Simulator::new().load(self.write("s.toml", toml)).unwrap()
    }

    fn record(&self, scenario: &Scenario, name: &str) -> PathBuf {
        let (_, files) = scenario.run_writing(&Outputs::new().trace(self.path(name))).unwrap();
        assert_eq!(files.paths(), [self.path(name)]);
        self.path(name)
    }

    fn command(&self, arguments: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_makespan"));
        let output = command.args(arguments.split(' ')).current_dir(&self.0).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Expects the command's text and JSON from `result`, and its files in the folder `saved`.
    #[track_caller]
    fn assert_same_as(&self, arguments: &str, result: &(impl Display + Serialize + Send + Sync)) {
        assert_eq!(result.to_string(), self.command(&format!("{arguments} --out cli")));
        let json = serde_json::to_string_pretty(result).unwrap() + "\n";
        assert_eq!(json, self.command(&format!("{arguments} --json")));
        assert!(files(&self.path("saved")) == files(&self.path("cli")));
    }
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries = fs::read_dir(folder).unwrap().map(Result::unwrap);
    entries.map(|entry| (entry.file_name().into(), fs::read(entry.path()).unwrap())).collect()
}

#[test]
fn a_run_has_every_metric_and_saves_itself() {
    let scratch = Scratch::new();
    let scenario = scratch.load(TWO_TASKS);
    let run = scenario.run().unwrap();
    assert_eq!([run.metric("p95_wait"), run.metric("nothing")], [Some(9.0), None]);
    assert_eq!(
        [0, 1, 2].map(|user| run.user_metric(user, "p95_wait")),
        [Some(0.0), Some(9.0), None]
    );

    let saved = run.save(scratch.path("saved")).unwrap();
    assert_eq!(saved.page(), Some(&*scratch.path("saved/report.html")));
    scratch.assert_same_as("run s.toml", &run);
    scenario.run_writing(&Outputs::new().folder(scratch.path("streamed"))).unwrap();
    assert!(files(&scratch.path("streamed")) == files(&scratch.path("saved")));
}

#[test]
fn saving_keeps_the_scenario_that_was_loaded() {
    let scratch = Scratch::new();
    scratch.load(TWO_TASKS).run().unwrap().save(scratch.path("out")).unwrap();
    let input = scratch.path("out/scenario.toml");
    let before = fs::read(&input).unwrap();
    let changed = Simulator::new().load(&input).unwrap().set("scheduler.policy=sjf").unwrap();
    let saved = changed.run().unwrap().save(scratch.path("out")).unwrap();
    assert_eq!(fs::read(&input).unwrap(), before);
    assert!(saved.warnings()[0].contains("is an input"));
}

/// Starts the oldest task first in its first run, and the newest in all later ones.
struct Fickle {
    is_first_run: bool,
}

impl Scheduler for Fickle {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        let mut jobs = now.waiting();
        if !self.is_first_run {
            jobs.reverse();
        }
        for job in jobs {
            if let Some(host) = now.fastest_free(&job) {
                now.start(&job, host)?;
            }
        }
        Ok(())
    }
}

#[test]
fn a_run_that_cannot_be_repeated_is_not_saved() {
    static HAS_RUN: AtomicBool = AtomicBool::new(false);
    let fickle = Policy::new("fcfs", "changes its mind", |_| {
        Ok(Fickle { is_first_run: !HAS_RUN.swap(true, Ordering::Relaxed) })
    });
    let run = Simulator::new().policy(fickle).parse(TWO_TASKS).unwrap().run().unwrap();
    let scratch = Scratch::new();
    assert!(run.save(scratch.path("out")).unwrap_err().to_string().contains("run_writing"));
    assert!(files(&scratch.path("out")).is_empty());
}

#[test]
fn a_trace_is_replayed_varied_and_verified() {
    let (scratch, simulator) = (Scratch::new(), Simulator::new());
    let trace = scratch.record(&scratch.load(TWO_TASKS), "a.jsonl");
    assert_eq!(simulator.verify(&trace).unwrap().first_difference(), None);
    let shortest_first = simulator.load(&trace).unwrap().set("scheduler.policy=sjf").unwrap();
    assert_eq!(shortest_first.run().unwrap().all().mean_wait(), Some(0.5));

    let replay = simulator.replay(&trace, &ReplayOptions::new().at(5.0)).unwrap();
    let moment = replay.at().unwrap();
    assert_eq!((&*moment.running[0].user, &*moment.waiting[0].user), ("long", "short"));
    assert_eq!(replay.all().mean_wait(), Some(4.5));
    assert!(simulator.replay(&trace, &ReplayOptions::new().at(f64::NAN)).is_err());

    let varied =
        simulator.replay(&trace, &ReplayOptions::new().set("scheduler.policy=sjf")).unwrap();
    assert_eq!(varied.metric("mean_wait"), Some(0.5));
    varied.save(scratch.path("saved")).unwrap();
    scratch.assert_same_as("replay a.jsonl --set scheduler.policy=sjf", &varied);

    let filter = Filter { users: vec!["short".to_owned()], ..Filter::default() };
    let mut events = Vec::new();
    simulator.replay_events(&trace, &ReplayOptions::new().filter(filter), &mut events).unwrap();
    assert_eq!(events, scratch.command("replay a.jsonl --user short --json").as_bytes());
}

#[test]
fn a_broken_trace_is_an_error_unless_a_part_will_do() {
    let (scratch, simulator) = (Scratch::new(), Simulator::new());
    let whole = fs::read_to_string(scratch.record(&scratch.load(TWO_TASKS), "a.jsonl")).unwrap();
    let cut = scratch.write("cut.jsonl", whole.trim_end().rsplit_once('\n').unwrap().0);
    let error = simulator.replay(&cut, &ReplayOptions::new()).unwrap_err();
    assert!(error.to_string().contains("cut off"));
    let part = simulator.replay(&cut, &ReplayOptions::new().partial(true)).unwrap();
    assert!(!part.is_whole());
    assert_eq!(part.caveats().last().unwrap().kind, CaveatKind::BrokenTrace);
}

#[test]
fn a_diff_tells_who_gained() {
    let (scratch, simulator) = (Scratch::new(), Simulator::new());
    let a = scratch.record(&scratch.load(TWO_TASKS), "a.jsonl");
    let (options, b) = (ReplayOptions::new().set("scheduler.policy=sjf"), scratch.path("b.jsonl"));
    simulator.replay_writing(&a, &options, &Outputs::new().trace(&b)).unwrap();
    let diff = simulator.diff(a, b).unwrap();
    assert_eq!([diff.common_tasks(), diff.better_tasks(), diff.worse_tasks()], [2, 1, 1]);
    let ends = diff.users().map(|(user, totals)| (user, totals.map(|run| run.makespan().unwrap())));
    assert_eq!(Vec::from_iter(ends), [("short", [10.0, 1.0]), ("long", [9.0, 10.0])]);
    diff.save(scratch.path("saved")).unwrap();
    scratch.assert_same_as("diff a.jsonl b.jsonl", &diff);
}

#[test]
fn a_fit_gives_the_mean_time_as_latency() {
    let scratch = Scratch::new();
    let column: String = (10..=30).map(|time| format!("{time}\n")).collect();
    let file = scratch.write("times.txt", &column);
    let fit = |options| Simulator::new().fit(&file, &options);
    assert!(fit(FitOptions::new().unit("MB")).is_err());
    assert!(fit(FitOptions::new().unit("us").encoding("none")).is_err());
    let fit = fit(FitOptions::new().unit("us").model(makespan::ModelKind::Empirical)).unwrap();
    assert!((fit.latency() - 20e-6).abs() < 1e-12);
    fit.save(scratch.path("saved")).unwrap();
    scratch.assert_same_as("fit times.txt --unit us --model empirical", &fit);
}

#[test]
fn a_calibration_finds_the_speed_behind_some_times() {
    let scratch = Scratch::new();
    let scenario = scratch.load(
        "hosts = [{ name = 'h', count = 2, speed = 1e9 }]
         network = { bandwidth = 1e8, latency = 1e-3 }
         users = [{ name = 'u', workload = { kind = 'matmul', size = 240, block = 60 } }]",
    );
    let slower = scenario.set("hosts.h.speed=2e8").unwrap();
    let times = [240, 120, 60, 30].map(|block| {
        let run = slower.set(&format!("users.u.workload.block={block}")).unwrap().run().unwrap();
        (block, run.all().makespan().unwrap())
    });
    let found = scenario.calibrate(&times).unwrap();
    assert!((found.speed().value / 2e8 - 1.0).abs() < 1e-3);
    let again = found.scenario().run().unwrap().all().makespan().unwrap();
    assert!((again / times[2].1 - 1.0).abs() < 1e-3);
    for bad in [&[][..], &[(0, 1.0)], &[(60, f64::NAN)], &[(60, -1.0)]] {
        assert!(scenario.calibrate(bad).is_err());
    }

    let rows = times.map(|(block, seconds)| format!("{block},{seconds}\n"));
    scratch.write("times.csv", &format!("block,seconds\n{}", rows.concat()));
    found.save(scratch.path("saved")).unwrap();
    scratch.assert_same_as("calibrate s.toml times.csv", &found);
}

#[test]
fn a_torus_is_slower_under_more_load() {
    let scratch = Scratch::new();
    let file = scratch.write("t.toml", include_str!("../../scenarios/torus-broadcast.toml"));
    let options = TorusOptions::new().set("torus.radix=4").model_only(true);
    let torus = Simulator::new().torus(file, &options).unwrap();
    let latencies = Vec::from_iter(torus.latencies(MessageKind::Unicast));
    assert_eq!(latencies.len(), 10);
    assert!(latencies.is_sorted_by(|a, b| a.1.model < b.1.model && b.0 < torus.saturation()));
    torus.save(scratch.path("saved")).unwrap();
    scratch.assert_same_as("torus t.toml --set torus.radix=4 --model-only", &torus);
}
