//! Running scenario text, and keeping what happens.

use std::path::Path;

use makespan_broker::{Decision, Needs, Policy, Refused, Scheduler, policy_info};
use makespan_engine::{Attempt, Error, Observer, Shortcuts, Simulation, Summary};
use makespan_model::{Event, HostId, Part, Setup, State, Task, Timeline, Timestamp};
use makespan_policies::built_in;
use makespan_scenario::Scenario;

/// The setup of a scenario whose data files are given as names and contents.
#[track_caller]
pub(crate) fn setup_with(text: &str, overrides: &[&str], files: &[(&str, &str)]) -> Setup {
    let folder = (!files.is_empty()).then(|| tempfile::tempdir().unwrap());
    let folder = folder.as_ref().map_or(Path::new(""), |folder| folder.path());
    for (name, contents) in files {
        std::fs::write(folder.join(name), contents).unwrap();
    }
    let policies: Vec<_> = built_in().iter().map(policy_info).collect();
    let overrides: Vec<_> = overrides.iter().map(|&text| text.to_owned()).collect();
    match Scenario::parse(text, "test.toml", folder, &overrides, &policies) {
        Ok(scenario) => scenario.setup().clone(),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
pub(crate) fn setup(text: &str) -> Setup {
    setup_with(text, &[], &[])
}

/// The same with `slurm` reacting at once, as the other policies do.
#[track_caller]
pub(crate) fn setup_without_delays(text: &str) -> Setup {
    setup_with(text, &["scheduler.policy=slurm", "scheduler.params.batch_sched_delay=0"], &[])
}

/// A scenario of one user with inline `tasks`. `rest` is the other top-level keys.
pub(crate) fn with_tasks(rest: &str, tasks: &str) -> String {
    format!("{rest}\n[[users]]\nname = 'u'\nworkload = {{ kind = 'tasks', tasks = [{tasks}] }}")
}

pub(crate) fn policy(name: &str) -> Policy {
    built_in().into_iter().find(|policy| policy.name() == name).unwrap()
}

/// A policy that decides as a copy of `decide` does.
pub(crate) fn custom<F>(decide: F) -> Policy
where
    F: FnMut(&mut Decision<'_>) -> Result<(), Refused> + Clone + Send + Sync + 'static,
{
    struct Closure<F>(F);
    impl<F: FnMut(&mut Decision<'_>) -> Result<(), Refused>> Scheduler for Closure<F> {
        fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
            self.0(decision)
        }
    }
    Policy::new("custom", "", move |_| Ok(Closure(decide.clone())))
}

#[derive(Clone, Debug)]
pub(crate) struct Record {
    pub(crate) timeline: Timeline,
    pub(crate) task: Task,
    pub(crate) parts: Vec<Part>,
    pub(crate) again: bool,
}

#[derive(Debug, Default)]
pub(crate) struct Recorder {
    pub(crate) attempts: Vec<Record>,
    pub(crate) hosts: Vec<(f64, HostId, bool)>,
    /// The times of the events, if they are wanted.
    pub(crate) events: Option<Vec<f64>>,
}

impl Observer for Recorder {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        let Attempt { timeline, task, parts, again } = *attempt;
        let parts = parts.to_vec();
        self.attempts.push(Record { timeline: *timeline, task: *task, parts, again });
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.hosts.push((time, host, up));
    }

    fn wants_events(&self) -> bool {
        self.events.is_some()
    }

    fn event(&mut self, time: Timestamp, _: &Event<'_>) {
        self.events.as_mut().unwrap().push(time.user());
    }
}

/// Runs to the end with or without the fast paths, and says how often it took them.
pub(crate) fn run_counting(
    takes_shortcuts: bool,
    setup: &Setup,
    policy: &Policy,
    mut seen: Recorder,
) -> (Outcome, Shortcuts) {
    let mut scheduler = makespan_engine::scheduler(setup, policy).unwrap();
    let new = if takes_shortcuts { Simulation::new } else { Simulation::without_shortcuts };
    let mut simulation = new(setup, Needs::of(&*scheduler)).unwrap();
    simulation.run(policy.name(), &mut *scheduler, Some(&mut seen)).unwrap();
    seen.attempts.sort_by_key(|record| record.timeline.task);
    (Outcome { summary: simulation.totals(), seen }, simulation.shortcuts())
}

#[derive(Debug)]
pub(crate) struct Outcome {
    pub(crate) summary: Summary,
    /// Its attempts are by task, and then in order.
    pub(crate) seen: Recorder,
}

impl Outcome {
    pub(crate) fn new(setup: &Setup, policy: &Policy, mut seen: Recorder) -> Result<Self, Error> {
        let summary = makespan_engine::run(setup, policy, Some(&mut seen))?;
        seen.attempts.sort_by_key(|record| record.timeline.task);
        Ok(Self { summary, seen })
    }

    /// Something of each task's last attempt.
    pub(crate) fn each<T>(&self, read: impl Fn(&Timeline) -> T) -> Vec<T> {
        let last = self.seen.attempts.iter().filter(|record| !record.again);
        last.map(|record| read(&record.timeline)).collect()
    }

    pub(crate) fn assigns(&self) -> Vec<f64> {
        self.each(|timeline| timeline.assign)
    }

    pub(crate) fn finishes(&self) -> Vec<f64> {
        self.each(|timeline| timeline.finish)
    }

    pub(crate) fn states(&self) -> Vec<State> {
        self.each(|timeline| timeline.state)
    }

    pub(crate) fn nodes(&self) -> Vec<usize> {
        self.each(|timeline| timeline.node.unwrap().index())
    }

    pub(crate) fn makespan(&self) -> f64 {
        self.summary.all.makespan().unwrap()
    }
}

pub(crate) fn try_run(setup: &Setup, policy: &Policy) -> Result<Outcome, Error> {
    Outcome::new(setup, policy, Recorder::default())
}

#[track_caller]
pub(crate) fn run_under(setup: &Setup, name: &str) -> Outcome {
    try_run(setup, &policy(name)).unwrap()
}

/// Runs a scenario under its own policy.
#[track_caller]
pub(crate) fn run(text: &str) -> Outcome {
    let setup = setup(text);
    run_under(&setup, &setup.scheduler.policy)
}

#[track_caller]
pub(crate) fn summarise(setup: &Setup, name: &str) -> Summary {
    makespan_engine::run(setup, &policy(name), None).unwrap()
}

/// Whether two numbers agree to a relative `tolerance`, or are both NaN.
pub(crate) fn close(actual: f64, expected: f64, tolerance: f64) -> bool {
    actual == expected
        || (actual - expected).abs() <= tolerance * expected.abs()
        || (actual.is_nan() && expected.is_nan())
}

#[track_caller]
pub(crate) fn assert_close(actual: f64, expected: f64, tolerance: f64, what: &str) {
    assert!(close(actual, expected, tolerance), "{what}: {actual} is not {expected}");
}

#[track_caller]
pub(crate) fn assert_all_close(actual: &[f64], expected: &[f64], tolerance: f64, what: &str) {
    assert_eq!(actual.len(), expected.len(), "{what}");
    for (index, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
        assert!(close(actual, expected, tolerance), "{what}, {index}: {actual} is not {expected}");
    }
}

/// As [`assert_close`] for one number, with an absolute `tolerance`.
#[track_caller]
pub(crate) fn assert_within(actual: f64, expected: f64, tolerance: f64, what: &str) {
    let agree = (actual - expected).abs() <= tolerance || (actual.is_nan() && expected.is_nan());
    assert!(agree, "{what}: {actual} is not {expected}");
}

/// The cases of a data file: the words of each line, the first line being the case's own.
pub(crate) fn cases(text: &str) -> Vec<Vec<Vec<&str>>> {
    let cases = text.split("\ncase ").skip(1);
    cases.map(|case| case.lines().map(|line| line.split(' ').collect()).collect()).collect()
}

/// The lines of a case that begin with `kind`, without that word.
pub(crate) fn rows<'a>(case: &'a [Vec<&str>], kind: &str) -> Vec<&'a [&'a str]> {
    case[1..].iter().filter(|words| words[0] == kind).map(|words| &words[1..]).collect()
}

/// A number, with `-` for NaN.
pub(crate) fn number(word: &str) -> f64 {
    if word == "-" { f64::NAN } else { word.parse().unwrap() }
}

/// The items of a TOML list.
pub(crate) fn join(items: impl IntoIterator<Item = String>) -> String {
    items.into_iter().collect::<Vec<_>>().join(", ")
}
