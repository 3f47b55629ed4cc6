//! Scenarios that outlive their files.

use std::fs;

use makespan_scenario::{Bundle, Error, Scenario};

use crate::samples::{self, CLOUD, PLANNED, folder};
use crate::support::{Folder, assert_says, list, owned, parse, policies};

fn unpack(bundle: &Bundle, here: &Folder, overrides: &[&str]) -> Result<Scenario, Error> {
    Scenario::from_bundle(bundle, &here.path(""), &owned(overrides), &policies())
}

#[test]
fn a_bundle_gives_the_same_scenario_once_the_files_are_gone() {
    for text in samples::ALL {
        let folder = folder(text);
        let later = if text == samples::LOADED { "vms.*.boot=1" } else { "users.*.start=1" };
        let scenario = folder.load(&["seed=5"]).unwrap().with(&owned(&[later])).unwrap();
        let bundle = scenario.bundle().unwrap();
        drop(folder);
        let again = unpack(&bundle, &Folder::new("", &[("tasks.csv", "decoy")]), &[]).unwrap();
        assert_eq!(again.setup(), scenario.setup());
        assert_eq!(again.bundle().unwrap(), bundle);

        let unpacked = Folder::new(&again.resolved_toml(), &[]);
        for (name, bytes) in again.unpacked_files() {
            fs::write(unpacked.path(name), bytes).unwrap();
        }
        assert_eq!(unpacked.load(&[]).unwrap().setup(), scenario.setup());
    }
}

#[test]
fn a_bundle_holds_text_overrides_and_raw_bytes() {
    let folder = folder(PLANNED);
    let bundle = folder.load(&["seed=5"]).unwrap().bundle().unwrap();
    assert_eq!((bundle.label.as_str(), bundle.text.as_str()), ("s.toml", PLANNED));
    assert_eq!(bundle.overrides, [["seed=5"]]);
    assert_eq!(
        Vec::from_iter(bundle.files.iter().map(|file| &file.name)),
        ["tasks.csv", "plan.csv"]
    );
    assert_eq!(*bundle.files[1].bytes, fs::read(folder.path("plan.csv")).unwrap());
}

#[test]
fn a_switch_of_policy_survives_bundling() {
    let base = parse(CLOUD, &["scheduler.params.depth=9"]).unwrap();
    let switched = base.with(&owned(&["scheduler.policy=fcfs"])).unwrap();
    let again = unpack(&switched.bundle().unwrap(), &Folder::new("", &[]), &[]).unwrap();
    assert_eq!(again.setup(), switched.setup());
}

#[test]
fn further_overrides_name_real_files_even_of_the_same_name() {
    let bundle = folder(PLANNED).load(&["scheduler.policy=fcfs"]).unwrap().bundle().unwrap();
    let here = Folder::new("", &[("tasks.csv", "work\n7 Gflop\n")]);
    let varied = unpack(&bundle, &here, &["users.alice.workload.file=tasks.csv"]).unwrap();
    assert_eq!(list(&varied, 0).tasks[0].work, 7e9);
    let second = varied.bundle().unwrap();
    fs::remove_file(here.path("tasks.csv")).unwrap();
    assert_eq!(unpack(&second, &here, &[]).unwrap().setup(), varied.setup());
    let error = unpack(&bundle, &here, &["scheduler.policy=plan"]).unwrap_err();
    assert_says(&error, &["plan.csv", "was not kept", "--set"]);
}

#[test]
fn files_that_are_strategies_are_bundled_and_resolved() {
    let folder = folder(PLANNED);
    folder.write("other.csv", "work\n7 Gflop\n");
    let game = "game={ vary = 'file', strategies = ['tasks.csv', 'other.csv'] }";
    let scenario = folder.load(&["scheduler.policy=fcfs", game]).unwrap();
    let sizes = |scenario: Scenario| {
        let strategies = scenario.game().unwrap().players.remove(0).strategies;
        Vec::from_iter(strategies.iter().map(|choice| choice.workload.task_count()))
    };
    assert_eq!(sizes(parse(&scenario.resolved_toml(), &[]).unwrap()), [2, 1]);
    let bundle = scenario.bundle().unwrap();
    drop(folder);
    assert_eq!(sizes(unpack(&bundle, &Folder::new("", &[]), &[]).unwrap()), [2, 1]);
}

#[test]
fn a_file_that_changed_after_loading_is_not_bundled() {
    let folder = folder(PLANNED);
    let scenario = folder.load(&[]).unwrap();
    folder.write("tasks.csv", "work\n1\n");
    assert_says(&scenario.bundle().unwrap_err(), &["tasks.csv", "has changed"]);
}
