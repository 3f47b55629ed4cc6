//! Logs of batch systems.

mod batsim;
mod replay;
mod sacct;
mod swf;

use std::path::{Path, PathBuf};

use makespan_model::Labels;

pub use self::replay::ReplayOptions;
pub(crate) use self::replay::{Members, recorded_mean_wait, unknown_partition};
use self::sacct::Dump;
use crate::error::Result;
use crate::names::Names;
use crate::{Limits, ReadError, Rules};

/// The usable jobs of a log, as recorded. One log serves any number of replays.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Log {
    file: PathBuf,
    jobs: Vec<Entry>,
    ids: Labels,
    users: Names,
    partitions: Names,
    skipped: Skipped,
    allows_overuse: bool,
    rules: Rules,
    /// The rest of what `sacct` says, which release 1 did not read.
    dump: Option<Dump>,
}

/// A job as its record gives it. Times are seconds on the log's own clock.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Job {
    submit: f64,
    wait: Option<f64>,
    run: f64,
    estimate: Option<f64>,
    cores: u32,
    requests: IgnoredRequests,
}

impl Job {
    fn start(&self) -> Option<f64> {
        Some(self.submit + self.wait?)
    }
}

/// One line of a log. A name that it does not give is empty.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Record<'a> {
    Usable { job: Job, id: &'a str, user: &'a str, partition: &'a str },
    Skipped(&'static str),
}

/// A usable job, with the numbers of its user and partition.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Entry {
    job: Job,
    user: u32,
    partition: u32,
}

/// What a job can ask for that a replay ignores.
#[derive(Clone, Copy)]
enum IgnoredRequest {
    Gpus,
    Memory,
    Nodes,
    NodeCounts,
    NamedNodes,
    CloseNodes,
    OwnNodes,
    Partitions,
    Constraints,
    EqualNodes,
    OtherResources,
    Licences,
    Reservations,
    Dependencies,
}

impl IgnoredRequest {
    const NAMED: [(Self, &str); 14] = [
        (Self::Gpus, "GPUs"),
        (Self::Memory, "memory"),
        (Self::Nodes, "several nodes"),
        (Self::NodeCounts, "node counts"),
        (Self::NamedNodes, "named nodes"),
        (Self::CloseNodes, "adjacent nodes or few switches"),
        (Self::OwnNodes, "nodes without other users"),
        (Self::Partitions, "partitions"),
        (Self::Constraints, "node features"),
        (Self::EqualNodes, "one choice of feature for all nodes"),
        (Self::OtherResources, "other generic resources"),
        (Self::Licences, "licences"),
        (Self::Reservations, "reservations"),
        (Self::Dependencies, "dependencies or holds"),
    ];
}

/// A set of such requests, with a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct IgnoredRequests(u16);

impl IgnoredRequests {
    fn with(self, request: IgnoredRequest, is_made: bool) -> Self {
        Self(self.0 | u16::from(is_made) << request as u8)
    }

    fn has(self, request: IgnoredRequest) -> bool {
        self.0 >> request as u8 & 1 == 1
    }
}

/// Records left out, counted by reason, in order of appearance.
#[derive(Clone, Debug, Default, PartialEq)]
struct Skipped(Vec<(&'static str, u64)>);

impl Skipped {
    fn count(&mut self, reason: &'static str) {
        match self.0.iter_mut().find(|(known, _)| *known == reason) {
            Some((_, count)) => *count += 1,
            None => self.0.push((reason, 1)),
        }
    }

    /// Counts a record unless it `is_kept`.
    fn keeps(&mut self, is_kept: bool, reason: &'static str) -> bool {
        if !is_kept {
            self.count(reason);
        }
        is_kept
    }

    fn nothing_left(&self, file: &Path, fix: &str) -> ReadError {
        let reason = |(reason, count): &(_, _)| format!("{count} {reason}");
        let reasons: Vec<_> = self.0.iter().map(reason).collect();
        let problem = match reasons[..] {
            [] => "the log has no jobs".to_owned(),
            _ => format!("no job is left (skipped: {})", reasons.join(", ")),
        };
        ReadError::new(file, problem, fix)
    }
}

impl Log {
    fn new(file: &Path, rules: Rules) -> Self {
        Self { file: file.to_owned(), rules, ..Self::default() }
    }

    /// Whether the log says that its jobs could run past their estimates.
    pub fn allows_overuse(&self) -> bool {
        self.allows_overuse
    }

    /// The Unix time of its first usable submit, if it has dates.
    pub fn first_date(&self) -> Option<f64> {
        self.dump.is_some().then(|| self.first_submit())
    }

    fn first_submit(&self) -> f64 {
        self.jobs.iter().fold(f64::INFINITY, |first, entry| first.min(entry.job.submit))
    }

    fn partition_of(&self, entry: &Entry) -> &str {
        &self.partitions.names[entry.partition as usize]
    }

    fn add(&mut self, record: Record, limits: &Limits) -> Result<()> {
        match record {
            Record::Skipped(reason) => self.skipped.count(reason),
            Record::Usable { job, id, user, partition } => {
                limits.check_tasks(self.jobs.len() + 1, &self.file)?;
                match id {
                    "" => self.ids.push(&self.jobs.len().to_string()),
                    id => self.ids.push(id),
                }
                self.jobs.push(Entry {
                    job,
                    user: self.users.number(user),
                    partition: self.partitions.number(partition),
                });
            }
        }
        Ok(())
    }

    fn finished(self) -> Result<Self> {
        if self.jobs.is_empty() {
            let fix = "use a log of jobs that have run";
            return Err(self.skipped.nothing_left(&self.file, fix));
        }
        Ok(self)
    }
}
