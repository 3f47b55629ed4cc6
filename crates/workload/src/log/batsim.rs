//! Batsim's JSON workloads, whose jobs have profiles of a fixed delay.

use std::path::Path;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;

use super::{IgnoredRequest, IgnoredRequests, Job, Log, Record};
use crate::error::{Result, quoted};
use crate::text::{TextKind, read_text};
use crate::{ReadError, ReadOptions};

/// The type of a delay, before Batsim 5 and since.
const DELAYS: [&str; 2] = ["delay", "DelayProfile"];

#[derive(Deserialize)]
struct Document {
    jobs: Vec<Entry>,
    profiles: FxHashMap<String, Profile>,
}

#[derive(Deserialize)]
struct Entry {
    id: Value,
    subtime: f64,
    res: u32,
    profile: Value,
    walltime: Option<f64>,
    #[serde(default)]
    user: Value,
    #[serde(default)]
    dependencies: Value,
}

#[derive(Deserialize)]
struct Profile {
    #[serde(rename = "type")]
    kind: String,
    delay: Option<f64>,
}

/// A name, which files give as text or as a number.
fn name(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

impl Log {
    /// Reads a Batsim workload.
    pub fn read_batsim(path: &Path, options: &ReadOptions) -> Result<Self> {
        Self::parse_batsim(&read_text(path, TextKind::Document, options)?, path, options)
    }

    pub(crate) fn parse_batsim(text: &str, path: &Path, options: &ReadOptions) -> Result<Self> {
        let document: Document = serde_json::from_str(text).map_err(|error| {
            ReadError::of_json(path, &error, "give a Batsim workload, with `jobs` and `profiles`")
        })?;
        let mut log = Self::new(path, options.rules);
        for entry in &document.jobs {
            let (id, user) = (name(&entry.id), name(&entry.user));
            let run = delay(&name(&entry.profile), &id, &document, path)?;
            let waits = entry.dependencies.as_array().is_some_and(|jobs| !jobs.is_empty());
            let job = Job {
                submit: entry.subtime.abs(),
                wait: None,
                run,
                estimate: entry.walltime.filter(|&walltime| walltime > 0.0),
                cores: entry.res,
                requests: IgnoredRequests::default().with(IgnoredRequest::Dependencies, waits),
            };
            let record = if entry.subtime < 0.0 {
                Record::Skipped("no_submit")
            } else if run <= 0.0 {
                Record::Skipped("no_runtime")
            } else if entry.res == 0 {
                Record::Skipped("no_processors")
            } else {
                Record::Usable { job, id: &id, user: &user, partition: "" }
            };
            log.add(record, &options.limits)?;
        }
        log.finished()
    }
}

fn delay(profile: &str, job: &str, document: &Document, file: &Path) -> Result<f64> {
    let (fault, fix) = match document.profiles.get(profile) {
        None => ("is not in `profiles`".to_owned(), "add it"),
        Some(Profile { kind, .. }) if !DELAYS.contains(&kind.as_str()) => (
            format!("has the type {}, but only delays are read", quoted(kind)),
            "replace it by a `delay` of its run time",
        ),
        Some(Profile { delay: None, .. }) => ("has no `delay`".to_owned(), "add it, in seconds"),
        Some(Profile { delay: Some(delay), .. }) => return Ok(*delay),
    };
    let problem = format!("the profile {} of job {} {fault}", quoted(profile), quoted(job));
    Err(ReadError::new(file, problem, fix))
}
