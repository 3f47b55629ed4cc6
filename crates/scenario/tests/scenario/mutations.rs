//! Damaged scenarios are refused or accepted, and never panic.

use makespan_scenario::{Error, Scenario, Subject, schema};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::samples;
use crate::support::{parse, policies};

const VALUES: &[&str] = &[
    "0",
    "1",
    "2",
    "-1",
    "0.5",
    "1e-320",
    "1e-9",
    "1e9",
    "1e15",
    "1e308",
    "nan",
    "inf",
    "0x7f",
    "9223372036854775807",
    "99999999999999999999",
    "true",
    "''",
    "'*'",
    "'é😀'",
    "'1e99 GB'",
    "'broker'",
    "'xeon'",
    "'a'",
    "'kind'",
    "'gamma'",
    "'pareto'",
    "'torus'",
    "'tasks'",
    "'plan'",
    "[]",
    "[[]]",
    "[0]",
    "[{}]",
    "{}",
    "{ law = 'pareto', shape = 1e-9, scale = 1 }",
    "1979-05-27",
];

const DEBRIS: &[&str] = &[
    "",
    "\"",
    "'",
    "[",
    "]",
    "{",
    "}",
    "=",
    ".",
    ",",
    "#",
    "\\",
    "\n",
    "\r",
    "\r\n",
    "\t",
    "\0",
    "\u{feff}",
    "\u{202e}",
    "e\u{301}",
    "日本",
    "\"\"\"",
    "[[hosts]]\n",
    "9999999999",
    "-",
];

fn check<S: Strategy>(cases: u32, strategy: S, load: impl Fn(S::Value) -> Result<Scenario, Error>) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&strategy, |value| {
        match load(value) {
            Err(error) => prop_assert!(error.to_string().starts_with("error: ")),
            Ok(scenario) => {
                for warning in scenario.warnings() {
                    prop_assert!(warning.to_string().starts_with("warning: "));
                }
                let again = parse(&scenario.resolved_toml(), &[])?;
                prop_assert_eq!(again.setup(), scenario.setup());
                prop_assert_eq!(again.game().is_ok(), scenario.game().is_ok());
            }
        }
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn damaged_text() {
    let folder = samples::folder("");
    let edits = prop::collection::vec((any::<Index>(), 0..6_usize, select(DEBRIS)), 1..3);
    check(2000, (select(&samples::ALL), edits), |(text, edits)| {
        let mut text = text.to_owned();
        for (at, length, debris) in edits {
            let start = text.floor_char_boundary(at.index(text.len()));
            text.replace_range(start..text.ceil_char_boundary(start + length), debris);
        }
        Scenario::parse(&text, "s.toml", &folder.path(""), &[], &policies())
    });
}

/// The override path of every value within `value`.
fn paths(value: &toml::Value, prefix: &str, found: &mut Vec<String>) {
    let keys = value.as_table().into_iter().flatten().map(|(key, inner)| (key.clone(), inner));
    let items = value.as_array().into_iter().flatten().enumerate();
    for (key, inner) in keys.chain(items.map(|(index, inner)| (index.to_string(), inner))) {
        found.push(format!("{prefix}{key}"));
        paths(inner, &format!("{prefix}{key}."), found);
    }
}

#[test]
fn extreme_values() {
    for text in samples::ALL {
        let folder = samples::folder(text);
        // A million users is allowed, but takes long to compare.
        let scenario = folder.load(&["limits.users=1000"]).unwrap();
        let mut found = Vec::new();
        paths(&toml::from_str(&scenario.resolved_toml()).unwrap(), "", &mut found);
        found.retain(|path| !["limits", "limits.users"].contains(&path.as_str()));
        let change =
            (select(found), select(VALUES)).prop_map(|(path, value)| format!("{path}={value}"));
        check(700, prop::collection::vec(change, 1..3), |changes| scenario.with(&changes));
    }
}

#[test]
fn extreme_values_in_a_study_of_a_torus() {
    let (folder, again) = (samples::folder(samples::TORUS), samples::folder(""));
    let mut found = Vec::new();
    paths(&toml::from_str(samples::TORUS).unwrap(), "", &mut found);
    for path in found {
        for value in VALUES {
            match folder.subject(&[&format!("{path}={value}")]) {
                Err(error) => assert!(error.to_string().starts_with("error: ")),
                Ok(subject) => {
                    let Subject::Torus(study) = &subject else { panic!("{subject:?}") };
                    again.write("s.toml", &study.resolved_toml);
                    let Ok(Subject::Torus(twin)) = again.subject(&[]) else {
                        panic!("{path}={value}")
                    };
                    assert_eq!(twin.config.settings(), study.config.settings());
                }
            }
        }
    }
}

#[test]
fn garbled_overrides() {
    let scenario = parse(samples::LISTED, &[]).unwrap();
    let schema = schema(&policies());
    let keys = schema["properties"].as_object().unwrap().keys().map(|key| format!("{key}."));
    let pieces =
        DEBRIS.iter().chain(VALUES).chain(&["=", " = ", "*.", "a."]).map(|&piece| piece.to_owned());
    let pieces = prop::collection::vec(select(Vec::from_iter(keys.chain(pieces))), 0..4);
    check(1000, (pieces.clone(), pieces), |(path, value)| {
        scenario.with(&[format!("{}={}", path.concat(), value.concat())])
    });
}
