//! What the tests share.

use std::fs;
use std::path::{Path, PathBuf};

use makespan_model::{TaskList, Workload};
use makespan_scenario::{Error, PolicyInfo, Scenario, Subject};
use tempfile::TempDir;

pub(crate) const SMALL: &str = r#"[[hosts]]
name = "xeon"
count = 3

[[users]]
name = "alice"
workload = { kind = "matmul", size = 12, block = 4 }
"#;

pub(crate) fn policies() -> Vec<PolicyInfo> {
    let named = |name: &str| PolicyInfo { name: name.to_owned(), ..PolicyInfo::default() };
    let params = ["depth", "greedy", "mode"].map(Into::into).into();
    vec![
        named("fcfs"),
        PolicyInfo { uses_plan: true, ..named("plan") },
        PolicyInfo { uses_ties: true, ..named("min-min") },
        PolicyInfo { uses_order: true, params, ..named("easy") },
    ]
}

pub(crate) fn owned(overrides: &[&str]) -> Vec<String> {
    overrides.iter().map(|&text| text.to_owned()).collect()
}

pub(crate) fn parse(text: &str, overrides: &[&str]) -> Result<Scenario, Error> {
    Scenario::parse(text, "s.toml", Path::new("no such folder"), &owned(overrides), &policies())
}

pub(crate) fn small(overrides: &[&str]) -> Scenario {
    parse(SMALL, overrides).unwrap()
}

/// The override that replaces the workload of `SMALL`.
pub(crate) fn workload(keys: &str) -> String {
    format!("users.alice.workload={{ {keys} }}")
}

pub(crate) fn list(scenario: &Scenario, user: usize) -> &TaskList {
    match &scenario.setup().users[user].workload {
        Workload::Listed(list) => list,
        other => panic!("not a list: {other:?}"),
    }
}

#[track_caller]
pub(crate) fn assert_says(message: &impl ToString, parts: &[&str]) {
    let message = message.to_string();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in:\n{message}");
    }
}

/// A folder that holds `s.toml` and data files.
pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new(scenario: &str, files: &[(&str, &str)]) -> Self {
        let folder = Self(TempDir::with_prefix("données et ").unwrap());
        folder.write("s.toml", scenario);
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn subject(&self, overrides: &[&str]) -> Result<Subject, Error> {
        Subject::load(&self.path("s.toml"), &owned(overrides), &policies())
    }

    pub(crate) fn load(&self, overrides: &[&str]) -> Result<Scenario, Error> {
        Scenario::load(&self.path("s.toml"), &owned(overrides), &policies())
    }
}
