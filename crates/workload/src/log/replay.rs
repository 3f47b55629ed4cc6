//! From the jobs of a log to the tasks of one replay.

use makespan_model::{InputNotes, Nature, Overrun, Resources, Task, TaskList, Timing, closest};

use super::{Entry, IgnoredRequest, Job, Log};
use crate::error::{Result, quoted};
use crate::limits::LONGEST_TIME;
use crate::{Names, ReadError, Rules};

/// Which jobs of a log to replay, and how.
#[derive(Clone, Debug, PartialEq)]
pub struct ReplayOptions {
    /// Keeps jobs submitted this many seconds or more after the log's first usable submit.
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
        let is_time = |time: f64| (0.0..=LONGEST_TIME).contains(&time);
        let is_usable = [task.submit, job.run, task.estimate].into_iter().all(is_time)
            && task.estimate > 0.0
            && task.work.is_finite();
        is_usable.then_some(task)
    }
}

impl Log {
    /// The tasks of one replay. It is an error if no job is left.
    pub fn tasks(&self, replay: &ReplayOptions) -> Result<TaskList> {
        let wanted = self.wanted_partitions(&replay.partitions)?;
        let origin = first_submit(self.jobs.iter());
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

        let offset = first_submit(kept.iter().copied());
        let mut members = vec![None; self.users.names.len()];
        list.tasks.reserve_exact(kept.len());
        let mut names = Names::default();
        for entry in &kept {
            let user = entry.user as usize;
            let member =
                *members[user].get_or_insert_with(|| names.number(&self.users.names[user]));
            let task = replay.task(&entry.job, offset, member, self.rules);
            list.tasks.push(task.ok_or_else(|| self.out_of_range())?);
        }
        list.members = names.into_members();
        // Jobs without a user are one of the log's users, even where no others are kept.
        if list.members.is_empty() && self.users.names.len() > 1 {
            list.members.push(Names::UNKNOWN.to_owned());
        }
        list.notes = InputNotes {
            skipped: skipped.0,
            ignored: ignored_requests(&kept),
            offset: Some(offset),
            recorded_mean_wait: mean_wait(&kept),
            ..InputNotes::default()
        };
        Ok(list)
    }

    /// For each of the log's partitions, whether its jobs are kept.
    fn wanted_partitions(&self, names: &[String]) -> Result<Vec<bool>> {
        let mut wanted = vec![names.is_empty(); self.partitions.names.len()];
        for name in names {
            let number = self.partitions.numbers.get(name);
            wanted[*number.ok_or_else(|| self.unknown_partition(name))? as usize] = true;
        }
        Ok(wanted)
    }

    fn unknown_partition(&self, name: &str) -> ReadError {
        const LISTED: usize = 20;
        let known = self.partitions.names.iter().map(String::as_str);
        let known = known.filter(|known| !known.is_empty());
        let listed: Vec<_> = known.clone().take(LISTED).map(quoted).collect();
        let fix = match closest(name, known) {
            _ if listed.is_empty() => "the log names no partitions, so choose none".to_owned(),
            Some(meant) if name.len() > 2 => format!("did you mean {}?", quoted(meant)),
            _ => format!("the log has {}", listed.join(", ")),
        };
        let problem = format!("no usable job is in the partition {}", quoted(name));
        ReadError::new(&self.file, problem, fix)
    }

    fn out_of_range(&self) -> ReadError {
        let fix = "check `load_scale`, `estimate_scale`, `reference_speed` and the log's times";
        ReadError::new(&self.file, "a job's times are out of range once scaled", fix)
    }
}

fn first_submit<'a>(entries: impl Iterator<Item = &'a Entry>) -> f64 {
    entries.fold(f64::INFINITY, |first, entry| first.min(entry.job.submit))
}

fn ignored_requests(kept: &[&Entry]) -> Vec<(String, u64)> {
    let count = |(request, name): (IgnoredRequest, &str)| {
        let jobs = kept.iter().filter(|entry| entry.job.requests.has(request));
        let count = jobs.count() as u64;
        (count > 0).then(|| (name.to_owned(), count))
    };
    IgnoredRequest::NAMED.into_iter().filter_map(count).collect()
}

fn mean_wait(kept: &[&Entry]) -> Option<f64> {
    let waits = kept.iter().filter_map(|entry| entry.job.wait);
    let mean = waits.clone().sum::<f64>() / waits.count() as f64;
    mean.is_finite().then_some(mean)
}
