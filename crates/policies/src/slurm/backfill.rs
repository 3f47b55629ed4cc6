//! Backfill, which starts the jobs that are in the way of no earlier job's plan.
//!
//! A plan matters only to a later job that has room now. So plans are put off until there is such a
//! job in their region, and made only until they have taken its room.

use std::collections::VecDeque;
use std::ops::Range;

use makespan_broker::{Decision, Refused};
use rustc_hash::FxHashMap;

use super::controller::{Component, Controller, Outcome};
use super::forecast::Forecaster;
use super::limits::Hold;
use super::queue::{Entry, Queue};
use super::settings::Settings;

#[derive(Debug)]
pub(super) struct Backfill {
    settings: Settings,
    /// The Unix time of time 0.
    epoch: f64,
    forecaster: Forecaster,
    /// By region, the places in the queue of the jobs whose plans are put off.
    unplanned: Vec<VecDeque<usize>>,
    /// How many jobs of each user and partition the pass has tried.
    of_user: FxHashMap<usize, u64>,
    of_partition: FxHashMap<Option<usize>, u64>,
}

impl Backfill {
    pub(super) fn new(settings: Settings, epoch: f64, nodes: usize) -> Self {
        let (unplanned, of_user, of_partition) = Default::default();
        Self {
            settings,
            epoch,
            forecaster: Forecaster::new(epoch, nodes),
            unplanned,
            of_user,
            of_partition,
        }
    }

    pub(super) fn pass(
        &mut self,
        controller: &mut Controller,
        queue: &mut Queue,
        decision: &mut Decision<'_>,
    ) -> Result<(), Refused> {
        self.unplanned.resize_with(controller.fits.regions(), VecDeque::new);
        self.unplanned.iter_mut().for_each(VecDeque::clear);
        self.of_user.clear();
        self.of_partition.clear();
        let (entries, starts) = (queue.ordered(), controller.starts);
        let (mut tried, mut last_started) = (0, 0);
        for (place, entry) in entries.iter().enumerate() {
            let is_over = |controller: &Controller, tried| {
                tried >= self.settings.bf_max_job_test
                    || controller.starts - starts >= self.settings.bf_max_job_start
            };
            if is_over(controller, tried) {
                break;
            }
            let mut tasks = entry.left.get().min(self.settings.bf_max_job_test - tried);
            while tasks > 0 && controller.starts - starts < self.settings.bf_max_job_start {
                let hold = controller.hold(entry);
                if hold == Some(Hold::Jobs) || !self.is_within_caps(entry) {
                    break;
                }
                (tried, tasks) = (tried + 1, tasks - 1);
                if hold.is_none() {
                    self.try_job(controller, entries, place, decision)?;
                }
            }
            if entry.left.get() == 0 {
                last_started = place + 1;
            }
        }
        controller.plans.clear();
        queue.drop_started(last_started);
        Ok(())
    }

    /// Counts the job if it is.
    fn is_within_caps(&mut self, entry: &Entry) -> bool {
        let Settings { bf_max_job_user, bf_max_job_part, .. } = self.settings;
        if bf_max_job_user.min(bf_max_job_part) == u64::MAX {
            return true;
        }
        let of_user = self.of_user.entry(entry.first.standing.user).or_default();
        let of_partition = self.of_partition.entry(entry.first.standing.partition).or_default();
        let is_within = *of_user < bf_max_job_user && *of_partition < bf_max_job_part;
        *of_user += u64::from(is_within);
        *of_partition += u64::from(is_within);
        is_within
    }

    fn try_job(
        &mut self,
        controller: &mut Controller,
        entries: &VecDeque<Entry>,
        place: usize,
        decision: &mut Decision<'_>,
    ) -> Result<(), Refused> {
        let (entry, now) = (&entries[place], decision.now());
        let region = |component: &Component| component.fit.area.region.get();
        // A heterogeneous job can join regions, so nothing is put off beyond it.
        let is_whole = entry.others.is_empty();
        let mut has_room = !is_whole || controller.may_have_room(entry, now);
        for component in entry.components() {
            while has_room && let Some(earlier) = self.unplanned[region(component)].pop_front() {
                let begin = self.plan(controller, &entries[earlier], now);
                if is_whole && begin <= now + component.limit {
                    has_room = controller.may_have_room(entry, now);
                }
            }
        }
        if has_room && controller.start(entry, |_| true, decision)? != Outcome::NoRoom {
            return Ok(());
        }
        if controller.has_too_many_nodes(entry) {
            return Ok(());
        }
        if is_whole {
            self.unplanned[region(&entry.first)].push_back(place);
        } else {
            self.plan(controller, entry, now);
        }
        Ok(())
    }

    /// Gives the time at which the job's plan begins; infinity if it gets none.
    fn plan(&mut self, controller: &mut Controller, entry: &Entry, now: f64) -> f64 {
        let mut from = now;
        if !entry.others.is_empty() {
            // A first round finds the component that starts last, for which the others wait.
            let mut drafts = Vec::new();
            for component in entry.components() {
                let draft = self.book(controller, component, now, now);
                from = from.max(draft.as_ref().map_or(f64::INFINITY, |&(start, _)| start));
                drafts.extend(draft.map(|(_, span)| (self.forecaster.nodes.clone(), span)));
            }
            drafts.into_iter().for_each(|(nodes, span)| controller.plans.remove(&nodes, span));
        }
        let plans = entry.components().filter_map(|it| self.book(controller, it, now, from));
        plans.map(|(_, span)| span.start).fold(f64::INFINITY, f64::min)
    }

    /// Gives the start of a component, and the time for which its nodes are now kept.
    fn book(
        &mut self,
        controller: &mut Controller,
        component: &Component,
        now: f64,
        from: f64,
    ) -> Option<(f64, Range<f64>)> {
        let Settings { bf_window, bf_resolution: step, .. } = self.settings;
        let start = self.forecaster.start(controller, component, now, (from, now + bf_window))?;
        let rounded = |time: f64| ((time + self.epoch) / step).floor() * step - self.epoch;
        let span = rounded(start)..rounded(start + component.limit).max(rounded(start) + step);
        controller.plans.add(&self.forecaster.nodes, span.clone());
        Some((start, span))
    }
}
