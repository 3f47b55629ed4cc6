//! From the jobs of a log to the tasks of one replay.

use std::path::Path;

use makespan_model::{
    InputNotes, JobRecord, Nature, Overrun, Resources, Task, TaskList, Timing, closest,
};

use super::sacct::Replay;
use super::{Entry, IgnoredRequest, Job, Log};
use crate::error::{Result, quoted};
use crate::limits::LONGEST_TIME;
use crate::{Names, Offer, ReadError, Request, Rules};

/// Which jobs of a log to replay, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayOptions {
    /// Keeps jobs submitted this many seconds or more after the log's first usable submit. A dump
    /// of `sacct` keeps all, measures those, and counts from `epoch`.
    pub from: f64,
    /// Keeps jobs submitted less than this many seconds after it.
    pub until: Option<f64>,
    /// Keeps the jobs of these partitions; if empty, of all. SWF partitions are numbers.
    pub partitions: Vec<String>,
    /// Divides the times between submits, so that 2 doubles the load.
    pub load_scale: f64,
    /// The flop/s at which recorded times hold. With none, they hold on any host.
    pub reference_speed: Option<f64>,
    /// Multiplies every estimate.
    pub estimate_scale: f64,
    /// What happens to a job that outlasts its estimate.
    pub overrun: Overrun,
    /// For `sacct`: the cluster whose jobs are kept.
    pub cluster: Option<String>,
    /// For `sacct`: the requests to leave out.
    pub ignore: Vec<Request>,
    /// For `sacct`: what the platform has for the others.
    pub offer: Offer,
    /// For `sacct`: the Unix time of time 0, if that is before the first submit.
    pub epoch: Option<f64>,
}

impl Default for ReplayOptions {
    fn default() -> Self {
        Self {
            from: 0.0,
            until: None,
            partitions: Vec::new(),
            load_scale: 1.0,
            reference_speed: None,
            estimate_scale: 1.0,
            overrun: Overrun::Kill,
            cluster: None,
            ignore: Vec::new(),
            offer: Offer::default(),
            epoch: None,
        }
    }
}

impl ReplayOptions {
    /// None if the scales put one of the task's quantities out of range.
    fn task(&self, job: &Job, offset: f64, member: u32, rules: Rules) -> Option<Task> {
        // A job that had no limit must not be killed for meeting a slower host than the log's.
        let is_unlimited = job.estimate.is_none()
            && self.reference_speed.is_some()
            && self.estimate_scale >= 1.0
            && rules == Rules::Current;
        let stated = job.estimate.unwrap_or(job.run) * self.estimate_scale;
        let task = Task {
            submit: (job.submit - offset) / self.load_scale,
            estimate: match self.overrun {
                // Backfilling relies on every job having ended by its estimate.
                Overrun::Continue => stated.max(job.run),
                Overrun::Kill | Overrun::Resubmit => stated,
            },
            request: Resources::NONE.with_cores(job.cores),
            member,
            nature: Nature {
                staged: false,
                spans: true,
                timing: match self.reference_speed {
                    Some(_) => Timing::Flop,
                    None => Timing::Seconds,
                },
                overrun: if is_unlimited { Overrun::Continue } else { self.overrun },
            },
            ..Task::new(job.run * self.reference_speed.unwrap_or(1.0))
        };
        is_usable(&task, job.run).then_some(task)
    }
}

/// Whether the quantities of a task that ran for `run` seconds are in range.
pub(super) fn is_usable(task: &Task, run: f64) -> bool {
    let is_time = |time: f64| (0.0..=LONGEST_TIME).contains(&time);
    [task.submit, run, task.estimate].into_iter().all(is_time)
        && task.estimate > 0.0
        && task.work.is_finite()
}

/// The users of the jobs that are kept, numbered in order of appearance.
pub(crate) struct Members<'a> {
    all: &'a [String],
    numbers: Vec<Option<u32>>,
    kept: Names,
}

impl<'a> Members<'a> {
    pub(crate) fn new(all: &'a [String]) -> Self {
        Self { all, numbers: vec![None; all.len()], kept: Names::default() }
    }

    pub(crate) fn number(&mut self, user: u32) -> u32 {
        let user = user as usize;
        *self.numbers[user].get_or_insert_with(|| self.kept.number(&self.all[user]))
    }

    pub(crate) fn into_names(self) -> Vec<String> {
        let mut names = self.kept.into_members();
        // Jobs without a user are one of the log's users, even where no others are kept.
        if names.is_empty() && self.all.len() > 1 {
            names.push(Names::UNKNOWN.to_owned());
        }
        names
    }
}

impl Log {
    /// The tasks of one replay. It is an error if no job is left.
    pub fn tasks(&self, replay: &ReplayOptions) -> Result<TaskList> {
        if let Some(dump) = &self.dump {
            return Replay::new(self, dump, replay).tasks();
        }
        let wanted = self.wanted_partitions(&replay.partitions)?;
        let origin = self.first_submit();
        let window = replay.from..replay.until.unwrap_or(f64::INFINITY);
        let mut skipped = self.skipped.clone();
        let mut list = TaskList::default();
        let mut kept = Vec::new();
        for (entry, id) in self.jobs.iter().zip(self.ids.iter()) {
            if !wanted[entry.partition as usize] {
                skipped.count("other_partition");
            } else if !window.contains(&(entry.job.submit - origin)) {
                skipped.count("outside_window");
            } else {
                kept.push(entry);
                list.ids.push(id);
            }
        }
        if kept.is_empty() {
            let fix = "choose other partitions, or a window counted from the log's first submit";
            return Err(skipped.nothing_left(&self.file, fix));
        }

        let offset = kept.iter().fold(f64::INFINITY, |first, entry| first.min(entry.job.submit));
        let mut members = Members::new(&self.users.names);
        list.tasks.reserve_exact(kept.len());
        for entry in &kept {
            let task = replay.task(&entry.job, offset, members.number(entry.user), self.rules);
            list.tasks.push(task.ok_or_else(|| self.out_of_range())?);
        }
        list.members = members.into_names();
        if self.rules == Rules::Current {
            self.add_records(&kept, &mut list);
        }
        list.notes = InputNotes {
            skipped: skipped.0,
            ignored: ignored_requests(&kept),
            offset: Some(offset),
            window_clock: Some((offset - origin, replay.load_scale)),
            recorded_mean_wait: mean(kept.iter().filter_map(|entry| entry.job.wait)),
            ..InputNotes::default()
        };
        Ok(list)
    }

    /// Records the jobs' waits and partitions, if the log has any.
    fn add_records(&self, kept: &[&Entry], list: &mut TaskList) {
        if kept.iter().all(|entry| entry.job.wait.is_none() && self.partition_of(entry).is_empty())
        {
            return;
        }
        let mut names = Names::default();
        names.number("");
        let numbers = Vec::from_iter(self.partitions.names.iter().map(|name| names.number(name)));
        let record = |entry: &&Entry| JobRecord {
            recorded_wait: entry.job.wait,
            partition: numbers[entry.partition as usize],
            ..JobRecord::EMPTY
        };
        (list.records, list.names) = (kept.iter().map(record).collect(), names.names);
    }

    /// For each of the log's partitions, whether its jobs are kept.
    pub(super) fn wanted_partitions(&self, names: &[String]) -> Result<Vec<bool>> {
        let mut wanted = vec![names.is_empty(); self.partitions.names.len()];
        for name in names {
            let number = self.partitions.numbers.get(name);
            let known = self.partitions.names.iter().map(String::as_str);
            let unknown = || unknown_partition(name, known, "log", &self.file);
            wanted[*number.ok_or_else(unknown)? as usize] = true;
        }
        Ok(wanted)
    }

    pub(super) fn out_of_range(&self) -> ReadError {
        let fix = "check `load_scale`, `estimate_scale`, `reference_speed` and the log's times";
        ReadError::new(&self.file, "a job's times are out of range once scaled", fix)
    }
}

/// The fault of `partitions` for a log or a table, which is `what` the file is.
pub(crate) fn unknown_partition<'a>(
    name: &str,
    known: impl Iterator<Item = &'a str> + Clone,
    what: &str,
    file: &Path,
) -> ReadError {
    const LISTED: usize = 20;
    let known = known.filter(|known| !known.is_empty());
    let listed: Vec<_> = known.clone().take(LISTED).map(quoted).collect();
    let fix = match closest(name, known) {
        _ if listed.is_empty() => format!("the {what} names no partitions, so choose none"),
        Some(meant) if name.len() > 2 => format!("did you mean {}?", quoted(meant)),
        _ => format!("the {what} has {}", listed.join(", ")),
    };
    ReadError::new(file, format!("no usable job is in the partition {}", quoted(name)), fix)
}

/// The mean of the waits that are recorded for measured jobs.
pub(crate) fn recorded_mean_wait(records: &[JobRecord]) -> Option<f64> {
    let measured = records.iter().filter(|record| record.is_measured);
    mean(measured.filter_map(|record| record.recorded_wait))
}

fn ignored_requests(kept: &[&Entry]) -> Vec<(String, u64)> {
    let count = |(request, name): (IgnoredRequest, &str)| {
        let jobs = kept.iter().filter(|entry| entry.job.requests.has(request));
        let count = jobs.count() as u64;
        (count > 0).then(|| (name.to_owned(), count))
    };
    IgnoredRequest::NAMED.into_iter().filter_map(count).collect()
}

fn mean(waits: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let mean = waits.clone().sum::<f64>() / waits.count() as f64;
    mean.is_finite().then_some(mean)
}
