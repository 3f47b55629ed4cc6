//! A folder to run the program in, as a user would.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

pub(crate) const PROGRAM: &str = env!("CARGO_BIN_EXE_makespan");

pub(crate) fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The files in a folder, by name.
pub(crate) fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = entries.filter(|path| path.is_file()).collect();
    files.sort();
    files
}

/// An empty folder but for a copy of `scenarios/`.
pub(crate) struct Desk(TempDir);

/// What a command printed.
pub(crate) struct Printed {
    pub(crate) out: String,
    pub(crate) err: String,
}

impl Desk {
    pub(crate) fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.copy(&repository().join("scenarios"), "scenarios");
        desk
    }

    /// With this `scenario.toml`.
    pub(crate) fn with(scenario: &str) -> Self {
        let desk = Self::new();
        desk.write("scenario.toml", scenario);
        desk
    }

    pub(crate) fn copy(&self, from: &Path, to: &str) {
        fs::create_dir_all(self.path(to)).unwrap();
        for file in files(from) {
            fs::copy(&file, self.path(to).join(file.file_name().unwrap())).unwrap();
        }
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The program, with arguments that are separated by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(PROGRAM);
        command.args(arguments.split_whitespace()).current_dir(&self.0).env_remove("RUST_LOG");
        command
    }

    /// A line of shell, in which `makespan` is the program.
    pub(crate) fn shell(&self, line: &str) -> Command {
        let folder = Path::new(PROGRAM).parent().unwrap().display();
        let mut command = Command::new("bash");
        command.args(["-euo", "pipefail", "-c", line]).current_dir(&self.0);
        command.env("PATH", format!("{folder}:{}", std::env::var("PATH").unwrap()));
        command
    }

    #[track_caller]
    pub(crate) fn ok(&self, arguments: &str) -> Printed {
        exits(0, &mut self.command(arguments))
    }

    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json")).out).unwrap()
    }

    /// Expects two folders to hold the same files, hidden ones aside.
    #[track_caller]
    pub(crate) fn assert_same_files(&self, first: &str, second: &str) {
        let [first, second] = [first, second].map(|folder| {
            let named = |file: PathBuf| {
                (file.file_name().unwrap().to_string_lossy().into_owned(), fs::read(file).unwrap())
            };
            let all = files(&self.path(folder)).into_iter().map(named);
            all.filter(|(name, _)| !name.starts_with('.')).collect::<Vec<_>>()
        });
        assert!(!first.is_empty() && first.len() == second.len());
        for (first, second) in first.iter().zip(&second) {
            assert!(first == second, "{} differs from {}", first.0, second.0);
        }
    }

    /// Expects bad input, with a message that has each of the `words`.
    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, words: &[&str]) {
        assert_says(&exits(2, &mut self.command(arguments)).err, words);
    }
}

#[track_caller]
pub(crate) fn exits(status: i32, command: &mut Command) -> Printed {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}\n{out}\n{err}");
    Printed { out, err }
}

/// Wherever the lines of `text` were wrapped.
#[track_caller]
pub(crate) fn assert_says(text: &str, words: &[&str]) {
    let flat = text.split_whitespace().collect::<Vec<_>>().join(" ");
    for word in words {
        assert!(flat.contains(word), "`{word}` is not in:\n{text}");
    }
}

#[track_caller]
pub(crate) fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    let found = found.as_f64().unwrap_or_else(|| panic!("{found} is no number"));
    assert!((found - expected).abs() <= tolerance, "{found} is not {expected} ± {tolerance}");
}

pub(crate) fn numbers(list: &Value) -> Vec<f64> {
    list.as_array().unwrap().iter().map(|number| number.as_f64().unwrap()).collect()
}
