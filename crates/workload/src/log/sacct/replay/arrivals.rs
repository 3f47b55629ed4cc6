//! When jobs arrive, and which rows belong together.

use makespan_model::{Component, Throttle};
use rustc_hash::FxHashMap;

use super::super::detail::{Group, State};
use super::Replay;
use crate::Request;
use crate::log::Skipped;

/// The most seconds from a job's end until Slurm has requeued it, or has let the next task of its
/// array go.
const REACTION: f64 = 3.0;

/// A job of the replay. Its times are Unix times.
#[derive(Clone, Copy)]
pub(super) struct Arrival {
    /// Its row, or its last if it has several.
    pub row: u32,
    /// How many jobs before it have its id.
    pub repeat: u32,
    pub submit: f64,
    pub time: f64,
    pub first_start: Option<f64>,
    pub component: Component,
    pub throttle: Option<Throttle>,
}

impl Arrival {
    pub(super) fn is_running_at(&self, time: f64) -> bool {
        self.time < time && self.first_start.is_some_and(|start| start <= time)
    }
}

impl Replay<'_> {
    /// The jobs in these rows, which rise.
    pub(super) fn arrivals(&self, rows: &[u32], skipped: &mut Skipped) -> Vec<Arrival> {
        let has_holds = !self.ignores(Request::Holds);
        let arrival = |&index: &u32| {
            let row = self.row(index);
            Arrival {
                row: index,
                repeat: 0,
                submit: row.entry.job.submit,
                time: if has_holds { row.detail.eligible } else { row.entry.job.submit },
                first_start: row.entry.job.start(),
                component: Component::Whole,
                throttle: None,
            }
        };
        let mut arrivals = Vec::from_iter(rows.iter().map(arrival));
        self.join_runs(&mut arrivals, skipped);
        if has_holds {
            self.throttle_arrays(&mut arrivals);
        }
        self.gather_components(arrivals)
    }

    /// Numbers the runs of each id. If the platform preempts jobs itself, a preempted run and the
    /// next are one job, unless it ran longer than any later one: then it has left work behind.
    fn join_runs(&self, arrivals: &mut Vec<Arrival>, skipped: &mut Skipped) {
        if self.dump.repeats.is_empty() {
            return;
        }
        let place = |row: u32| arrivals.binary_search_by_key(&row, |arrival| arrival.row).ok();
        let rows =
            self.dump.repeats.iter().flat_map(|&(first, row)| [(first, first), (first, row)]);
        let mut runs = Vec::from_iter(rows.filter_map(|(first, row)| Some((first, place(row)?))));
        runs.sort_unstable_by_key(|&(first, at)| (first, arrivals[at].submit as i64, at));
        runs.dedup();
        let mut is_kept = vec![true; arrivals.len()];
        for runs in runs.chunk_by(|a, b| a.0 == b.0) {
            // A job keeps the place of its first run, since Slurm breaks ties by id.
            let mut job = runs[0].1;
            let length = |&(_, at): &(u32, usize)| self.row(arrivals[at].row).entry.job.run;
            let mut longest_from = Vec::from_iter(runs.iter().map(length));
            for at in (1..runs.len()).rev() {
                longest_from[at - 1] = longest_from[at - 1].max(longest_from[at]);
            }
            for (&(first, run), &longest) in runs.iter().zip(&longest_from).skip(1) {
                let (earlier, later) = (arrivals[job], arrivals[run]);
                let detail = self.row(earlier.row).detail;
                // An id that comes again much later is another job's.
                let is_requeued =
                    detail.end.is_none_or(|end| later.submit <= end + 100.0 * REACTION);
                if self.options.offer.has_preemption
                    && detail.state == State::Preempted
                    && is_requeued
                    && self.row(earlier.row).entry.job.run <= longest
                {
                    skipped.count("preempted_run");
                    (arrivals[job].row, is_kept[run]) = (later.row, false);
                } else {
                    if is_requeued
                        && !self.ignores(Request::Holds)
                        && !matches!(detail.group, Group::Heterogeneous(..))
                    {
                        // One run at a time. The arrays are numbered from the other end.
                        let one = Some(Throttle { array: u32::MAX - first, limit: 1 });
                        (arrivals[job].throttle, arrivals[run].throttle) = (one, one);
                    }
                    (arrivals[run].repeat, job) = (earlier.repeat + 1, run);
                }
            }
        }
        let mut is_kept = is_kept.into_iter();
        arrivals.retain(|_| is_kept.next() == Some(true));
    }

    /// Lets the tasks of a throttled array all arrive with its first, under that throttle.
    fn throttle_arrays(&self, arrivals: &mut [Arrival]) {
        let member = |(at, arrival): (usize, &Arrival)| match self.row(arrival.row).detail.group {
            Group::Array(array) => Some((array, arrival.submit.to_bits(), at)),
            _ => None,
        };
        let mut members = Vec::from_iter(arrivals.iter().enumerate().filter_map(member));
        members.sort_unstable();
        let arrays = members.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        for (array, members) in (0..).zip(arrays) {
            let tasks = members.iter().map(|&(.., at)| &arrivals[at]);
            let first = tasks.clone().map(|task| task.time).fold(f64::INFINITY, f64::min);
            let stated = tasks.clone().map(|task| self.row(task.row).detail.options.throttle);
            let pending = self.dump.throttles.get(&members[0].0).copied();
            let limit = pending.or(stated.max().filter(|&limit| limit > 0));
            let limit = limit.or_else(|| self.evident_throttle(tasks, first));
            let Some(limit) = limit.filter(|&limit| (limit as usize) < members.len()) else {
                continue;
            };
            for &(.., at) in members {
                (arrivals[at].time, arrivals[at].throttle) =
                    (first, Some(Throttle { array, limit }));
            }
        }
    }

    /// The number of tasks that were eligible at `first`, if each of the others became so just as
    /// one more had ended.
    fn evident_throttle<'t>(
        &self,
        tasks: impl Iterator<Item = &'t Arrival> + Clone,
        first: f64,
    ) -> Option<u32> {
        let mut later = Vec::from_iter(tasks.clone().map(|task| task.time).filter(|&t| t > first));
        if later.is_empty() {
            return None;
        }
        let end = |task: &Arrival| self.row(task.row).detail.end.unwrap_or(f64::INFINITY);
        let mut ends = Vec::from_iter(tasks.map(end));
        later.sort_unstable_by(f64::total_cmp);
        ends.sort_unstable_by(f64::total_cmp);
        let follows = |(eligible, end): (&f64, &f64)| (0.0..=REACTION).contains(&(eligible - end));
        later.iter().zip(&ends).all(follows).then_some((ends.len() - later.len()) as u32)
    }

    /// Puts the components of each heterogeneous job together, to arrive when the last does.
    fn gather_components(&self, arrivals: Vec<Arrival>) -> Vec<Arrival> {
        let place = |arrival: &Arrival| match self.row(arrival.row).detail.group {
            Group::Heterogeneous(job, component) => Some(((job, arrival.repeat), component)),
            _ => None,
        };
        let mut jobs: FxHashMap<_, Vec<Arrival>> = FxHashMap::default();
        for arrival in &arrivals {
            if let Some((job, _)) = place(arrival) {
                jobs.entry(job).or_default().push(*arrival);
            }
        }
        if jobs.is_empty() {
            return arrivals;
        }
        let mut gathered = Vec::with_capacity(arrivals.len());
        for arrival in arrivals {
            let Some((job, _)) = place(&arrival) else {
                gathered.push(arrival);
                continue;
            };
            let Some(mut parts) = jobs.remove(&job) else { continue };
            parts.sort_by_key(place);
            let time = parts.iter().map(|part| part.time).fold(arrival.time, f64::max);
            let leader = Arrival { time, ..parts[0] };
            gathered.push(match parts.len() as u32 - 1 {
                0 => leader,
                followers => Arrival { component: Component::Leader(followers), ..leader },
            });
            let follower = |part: &Arrival| Arrival {
                row: part.row,
                component: Component::Follower,
                ..leader
            };
            gathered.extend(parts[1..].iter().map(follower));
        }
        gathered
    }
}
