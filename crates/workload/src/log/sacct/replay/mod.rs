//! From the jobs of a dump to tasks that ask for all that the jobs did.

mod arrivals;
mod requests;
mod shape;
mod warm_start;

use makespan_model::{InputNotes, JobRecord, NO_LIMIT, Nature, Overrun, Task, TaskList, Timing};

use self::arrivals::Arrival;
use self::requests::Requests;
use super::detail::{Detail, JobNames, State};
use super::dump::Dump;
use crate::clock::format_date;
use crate::error::{Result, listed, quoted, toml_string};
use crate::log::replay::{Members, is_usable, recorded_mean_wait};
use crate::log::{Entry, Log, Skipped};
use crate::{ReadError, ReplayOptions, Request};

/// One replay of a dump, while it is made.
pub(in crate::log) struct Replay<'a> {
    log: &'a Log,
    dump: &'a Dump,
    options: &'a ReplayOptions,
    /// The Unix time of time 0.
    origin: f64,
}

/// One row of the dump.
#[derive(Clone, Copy)]
struct Row<'a> {
    entry: &'a Entry,
    detail: &'a Detail,
    names: &'a JobNames<u32>,
}

/// The jobs that are not measured, by reason.
#[derive(Default)]
struct Unmeasured {
    early: u64,
    running: u64,
    outside: u64,
}

fn jobs(count: u64) -> String {
    if count == 1 { "1 job".to_owned() } else { format!("{count} jobs") }
}

impl<'a> Replay<'a> {
    pub(in crate::log) fn new(log: &'a Log, dump: &'a Dump, options: &'a ReplayOptions) -> Self {
        let first = log.first_submit();
        Self { log, dump, options, origin: options.epoch.map_or(first, |epoch| epoch.min(first)) }
    }

    fn row(&self, index: u32) -> Row<'a> {
        let (detail, names) = &self.dump.jobs[index as usize];
        Row { entry: &self.log.jobs[index as usize], detail, names }
    }

    fn name(&self, number: u32) -> &'a str {
        &self.dump.names.names[number as usize]
    }

    fn ignores(&self, request: Request) -> bool {
        self.options.ignore.contains(&request)
    }

    /// A Unix time as the tasks count it.
    fn time(&self, unix: f64) -> f64 {
        (unix - self.origin) / self.options.load_scale
    }

    pub(in crate::log) fn tasks(&self) -> Result<TaskList> {
        let mut skipped = self.log.skipped.clone();
        let mut rows = self.rows_of_cluster(&mut skipped)?;
        let begin = if self.ignores(Request::Holds) { None } else { self.warm_start(&rows) };
        let mut requests = Requests::new(self, &rows);
        let wanted = self.log.wanted_partitions(&self.options.partitions)?;
        rows.retain(|&row| {
            skipped.keeps(wanted[self.row(row).entry.partition as usize], "other_partition")
        });
        requests.check_partitions(&rows)?;
        let arrivals = self.arrivals(&rows, &mut skipped);

        let mut list = TaskList::default();
        list.tasks.reserve_exact(arrivals.len());
        list.records.reserve_exact(arrivals.len());
        let mut members = Members::new(&self.log.users.names);
        let mut unmeasured = Unmeasured::default();
        let mut names = self.dump.names.clone();
        let partitions = self.log.partitions.names.iter().map(|name| names.number(name));
        let partitions = Vec::from_iter(partitions);
        list.names = names.names;
        for arrival in &arrivals {
            let row = self.row(arrival.row);
            let is_running = begin.is_some_and(|begin| arrival.is_running_at(begin));
            let mut task = self.timed(row, begin.filter(|_| is_running));
            let time = begin.map_or(arrival.time, |begin| arrival.time.max(begin));
            (task.submit, task.member) = (self.time(time), members.number(row.entry.user));
            requests.apply(row, arrival, is_running, &mut task)?;
            if !is_usable(&task, row.entry.job.run) {
                return Err(self.log.out_of_range());
            }
            list.tasks.push(task);
            list.records.push(JobRecord {
                held: (time - arrival.submit) / self.options.load_scale,
                recorded_wait: row.entry.job.start().map(|start| (start - time).max(0.0)),
                partition: partitions[row.entry.partition as usize],
                account: row.names.account,
                qos: row.names.qos,
                nice: row.detail.options.nice,
                is_measured: self.is_measured(arrival, begin, &mut unmeasured),
            });
            let id = self.log.ids.get(arrival.row as usize).unwrap_or_default();
            match arrival.repeat {
                0 => list.ids.push(id),
                repeat => list.ids.push(&format!("{id}#{}", repeat + 1)),
            }
        }
        if !list.records.iter().any(|record| record.is_measured) {
            return Err(self.nothing_measured(skipped, &unmeasured));
        }
        list.members = members.into_names();
        let ignored;
        (list.constraints, ignored) = requests.finish();
        list.notes = InputNotes {
            skipped: skipped.0,
            ignored,
            remarks: [self.remarks(begin, &unmeasured), self.unknown_limits(&arrivals)].concat(),
            offset: Some(self.origin),
            is_dated: true,
            window_clock: Some((0.0, self.options.load_scale)),
            is_drawn: false,
            covered: self.covered(begin),
            recorded_mean_wait: recorded_mean_wait(&list.records),
        };
        Ok(list)
    }

    fn rows_of_cluster(&self, skipped: &mut Skipped) -> Result<Vec<u32>> {
        const NAMED: usize = 20;
        let rows = 0..self.dump.jobs.len() as u32;
        let mut is_cluster = vec![false; self.dump.names.names.len()];
        rows.clone().for_each(|row| is_cluster[self.row(row).names.cluster as usize] = true);
        let clusters = (1..is_cluster.len() as u32).filter(|&name| is_cluster[name as usize]);
        let names = Vec::from_iter(clusters.clone().map(|name| self.name(name)).take(NAMED));
        let (problem, fix) = match &self.options.cluster {
            None if names.len() < 2 => return Ok(rows.collect()),
            None => (
                format!("the dump has jobs of the clusters {}", listed(&names, "and")),
                format!(
                    "give the workload the one to keep, as in cluster = {}",
                    toml_string(names[0])
                ),
            ),
            Some(wanted) => {
                if let Some(kept) = clusters.clone().find(|&name| self.name(name) == wanted) {
                    let is_kept = |row: u32| self.row(row).names.cluster == kept;
                    return Ok(rows
                        .filter(|&row| skipped.keeps(is_kept(row), "other_cluster"))
                        .collect());
                }
                let fix = match names[..] {
                    [] => "the dump has no column `Cluster`, so remove `cluster`".to_owned(),
                    _ => format!("the dump has {}", listed(&names, "and")),
                };
                (format!("no usable job is of the cluster {}", quoted(wanted)), fix)
            }
        };
        Err(ReadError::new(&self.log.file, problem, fix))
    }

    fn limit(&self, row: Row) -> Option<f64> {
        let of_partition = || self.options.offer.max_time(self.log.partition_of(row.entry));
        row.entry.job.estimate.or_else(|| row.detail.has_partition_limit.then(of_partition)?)
    }

    /// A task with the job's run time and limit, or what is left of them at `running_at`.
    fn timed(&self, row: Row, running_at: Option<f64>) -> Task {
        let (options, job) = (self.options, &row.entry.job);
        let limit = self.limit(row);
        let overrun = match (limit, running_at) {
            (Some(_), None) => options.overrun,
            _ => Overrun::Continue,
        };
        // Slurm takes a while to end a job at its limit, and that is no work left undone.
        let is_cut_off = row.detail.state == State::TimedOut && overrun != Overrun::Continue;
        let run = limit.filter(|_| is_cut_off).map_or(job.run, |limit| job.run.min(limit));
        let done = running_at.zip(job.start()).map_or(0.0, |(at, start)| (at - start).max(0.0));
        // A dump's times are whole seconds.
        let left = |seconds: f64| if done > 0.0 { (seconds - done).max(1.0) } else { seconds };
        let timing = if options.reference_speed.is_some() { Timing::Flop } else { Timing::Seconds };
        Task {
            estimate: limit.map_or(NO_LIMIT, |limit| left(limit * options.estimate_scale)),
            nature: Nature { staged: false, spans: false, timing, overrun },
            ..Task::new(left(run) * options.reference_speed.unwrap_or(1.0))
        }
    }

    fn is_measured(&self, arrival: &Arrival, begin: Option<f64>, others: &mut Unmeasured) -> bool {
        let window = self.options.from..self.options.until.unwrap_or(f64::INFINITY);
        let count = if begin.is_some_and(|begin| arrival.time < begin) {
            &mut others.early
        } else if self.row(arrival.row).detail.state == State::Running {
            &mut others.running
        } else if !window.contains(&(arrival.submit - self.origin)) {
            &mut others.outside
        } else {
            return true;
        };
        *count += 1;
        false
    }

    fn covered(&self, begin: Option<f64>) -> Option<(f64, f64)> {
        let options = self.options;
        let from = (options.from > 0.0).then_some(self.origin + options.from);
        let from = from.into_iter().chain(begin).reduce(f64::max);
        let until = options.until.map(|until| self.origin + until);
        let until = until.into_iter().chain(self.dump.taken).reduce(f64::min);
        from.or(until)?;
        let from = from.unwrap_or(self.origin).max(self.log.first_submit());
        Some((self.time(from), self.time(until.unwrap_or(f64::INFINITY))))
    }

    fn remarks(&self, begin: Option<f64>, unmeasured: &Unmeasured) -> Vec<String> {
        let mut remarks = Vec::from_iter(begin.map(|begin| {
            format!(
                "the dump seems to lack the jobs that ended before {}, so the replay begins then",
                format_date(begin)
            )
        }));
        let reasons = [
            (unmeasured.early, "running or waiting at that time"),
            (unmeasured.running, "still running when the dump was taken"),
            (unmeasured.outside, "outside the window"),
        ];
        let reasons = reasons.into_iter().filter(|(count, _)| *count > 0);
        let reasons = Vec::from_iter(reasons.map(|(count, why)| format!("{} {why}", jobs(count))));
        if !reasons.is_empty() {
            remarks.push(format!("simulated, but did not measure, {}", reasons.join(" and ")));
        }
        remarks
    }

    /// Backfilling finds no gap for a job without a limit, so it matters if one is only unknown.
    fn unknown_limits(&self, arrivals: &[Arrival]) -> Vec<String> {
        let rows = arrivals.iter().map(|arrival| self.row(arrival.row));
        let lacks_max_time =
            |row: &Row| row.detail.has_partition_limit && self.limit(*row).is_none();
        let unknown = rows.filter(lacks_max_time).count() as u64;
        let remark = match unknown {
            _ if !self.dump.has_limits => {
                "there is no column `Timelimit`, so no job has a limit".to_owned()
            }
            0 => return Vec::new(),
            _ => format!(
                "`Partition_Limit` is taken as no limit for {}, whose partition has no `max_time`",
                jobs(unknown)
            ),
        };
        vec![remark]
    }

    fn nothing_measured(&self, mut skipped: Skipped, unmeasured: &Unmeasured) -> ReadError {
        let reasons = [
            ("before_warm_start", unmeasured.early),
            ("not_finished", unmeasured.running),
            ("outside_window", unmeasured.outside),
        ];
        skipped.0.extend(reasons.into_iter().filter(|(_, count)| *count > 0));
        let fix = "choose other partitions, or a window in which finished jobs were submitted";
        skipped.nothing_left(&self.log.file, fix)
    }
}
