//! The jobs of a dump, as its rows come.

use std::collections::hash_map::Entry::{Occupied, Vacant};

use rustc_hash::FxHashMap;

use super::detail::{Detail, Group, JobNames, State};
use super::row::Reading;
use super::submit_line::throttle;
use crate::error::Result;
use crate::log::{Job, Log, Record};
use crate::{Limits, Names};

/// What a dump says besides what every log does.
#[derive(Clone, Debug, Default, PartialEq)]
pub(in crate::log) struct Dump {
    /// One for each job of the log.
    pub(super) jobs: Vec<(Detail, JobNames<u32>)>,
    /// The first is empty.
    pub(super) names: Names,
    /// The jobs with the id of an earlier one, each after the index of the first with that id.
    pub(super) repeats: Vec<(u32, u32)>,
    /// The throttles of the arrays that have tasks pending.
    pub(super) throttles: FxHashMap<u32, u32>,
    /// The earliest end of any job, even one that never ran.
    pub(super) first_end: Option<f64>,
    /// When it was taken, if jobs were running then.
    pub(super) taken: Option<f64>,
    /// Whether it has a column of time limits.
    pub(super) has_limits: bool,
}

/// Gathers rows into a log.
pub(super) struct Gatherer<'t> {
    log: Log,
    dump: Dump,
    /// The first job with each id in each cluster.
    firsts: FxHashMap<(&'t str, u32), u32>,
    /// The jobs whose ids repeat, by the first of that id, their submit and their wait.
    runs: FxHashMap<(u32, u64, Option<u64>), u32>,
}

impl<'t> Gatherer<'t> {
    pub(super) fn new(log: Log, has_limits: bool) -> Self {
        let mut dump = Dump { has_limits, ..Dump::default() };
        dump.names.number("");
        Self { log, dump, firsts: FxHashMap::default(), runs: FxHashMap::default() }
    }

    pub(super) fn add(&mut self, reading: &Reading<'t>, limits: &Limits) -> Result<()> {
        if let Some(end) = reading.end {
            self.dump.first_end = Some(self.dump.first_end.map_or(end, |first| first.min(end)));
        }
        let Record::Usable { job, id, .. } = reading.record else {
            if let (Group::Array(array), limit @ 1..) =
                (Group::of(reading.id), throttle(reading.id))
            {
                self.dump.throttles.insert(array, limit);
            }
            return self.log.add(reading.record, limits);
        };
        let detail = reading.detail.as_ref().map(|(detail, names)| (*detail, self.number(names)));
        let cluster = detail.map_or(0, |(_, names)| names.cluster);
        // Dumps of adjoining periods both list the jobs that ran across the border.
        let Some(known) = self.same_run(id, cluster, &job) else {
            self.dump.jobs.extend(detail);
            return self.log.add(reading.record, limits);
        };
        if let Some(detail) = detail
            && self.dump.jobs[known].0.state == State::Running
            && (detail.0.state != State::Running || job.run > self.log.jobs[known].job.run)
        {
            (self.log.jobs[known].job, self.dump.jobs[known]) = (job, detail);
        }
        self.log.add(Record::Skipped("duplicate"), limits)
    }

    #[inline]
    fn number(&mut self, names: &JobNames<&str>) -> JobNames<u32> {
        let mut number =
            |name: &str| if name.is_empty() { 0 } else { self.dump.names.number(name) };
        JobNames {
            cluster: number(names.cluster),
            account: number(names.account),
            qos: number(names.qos),
            partitions: number(names.partitions),
            features: number(names.features),
            gpu_type: number(names.gpu_type),
            reservation: number(names.reservation),
        }
    }

    /// The earlier job with this id, submit and start. If there is none, `job` is noted as the next.
    fn same_run(&mut self, id: &'t str, cluster: u32, job: &Job) -> Option<usize> {
        let index = self.log.jobs.len() as u32;
        if id.is_empty() {
            return None;
        }
        let first = *self.firsts.entry((id, cluster)).or_insert(index);
        if first == index {
            return None;
        }
        let key = |job: &Job| (first, job.submit.to_bits(), job.wait.map(f64::to_bits));
        self.runs.insert(key(&self.log.jobs[first as usize].job), first);
        match self.runs.entry(key(job)) {
            Occupied(known) => Some(*known.get() as usize),
            Vacant(place) => {
                self.dump.repeats.push((first, *place.insert(index)));
                None
            }
        }
    }

    pub(super) fn finished(self) -> Result<Log> {
        let Self { mut log, mut dump, .. } = self;
        let jobs =
            || log.jobs.iter().zip(&dump.jobs).map(|(entry, (detail, _))| (entry.job, detail));
        if jobs().any(|(_, detail)| detail.state == State::Running) {
            let latest = |(job, detail): (Job, &Detail)| {
                detail.end.unwrap_or(job.start().unwrap_or(detail.eligible) + job.run)
            };
            let taken = jobs().map(latest).fold(f64::NEG_INFINITY, f64::max);
            // Without `Elapsed`, only this tells how long they had run.
            for Job { run, submit, wait, .. } in log.jobs.iter_mut().map(|entry| &mut entry.job) {
                if *run == 0.0 {
                    *run = (taken - *submit - wait.unwrap_or(0.0)).max(1.0);
                }
            }
            dump.taken = Some(taken);
        }
        log.dump = (!dump.jobs.is_empty()).then_some(dump);
        log.finished()
    }
}
