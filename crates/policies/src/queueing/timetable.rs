//! What is free of each node over time, as a plan has it.

use std::hint::select_unpredictable;

use makespan_broker::{Allotment, Decision, Demand, Job, NodeId, Resources, instant_end};

use super::holders::Holders;
use crate::mapping::node_table_length;

#[derive(Clone, Copy, Debug)]
struct Step {
    from: f64,
    free: Resources,
}

/// One node's step function. The first step also holds for all earlier times.
#[derive(Clone, Debug, Default)]
struct Row {
    steps: Vec<Step>,
    /// The version in which it last gained room.
    gained: u64,
}

#[derive(Debug, Default)]
pub(super) struct Timetable {
    /// By the index of the node.
    rows: Vec<Row>,
    /// Rises each time that room is given back.
    version: u64,
    /// Whether some task runs past its estimate.
    pub(super) has_overdue: bool,
}

/// When and where a task is to run.
#[derive(Clone, Debug)]
pub(super) struct Slot {
    pub(super) start: f64,
    pub(super) end: f64,
    pub(super) allotment: Allotment,
}

/// What to look for.
#[derive(Clone, Copy)]
pub(super) struct Query<'a> {
    job: &'a Job,
    length: f64,
    /// Only an earlier start is of use.
    before: f64,
    /// A task on one node needs one that has gained room in this version or later.
    since: u64,
}

impl<'a> Query<'a> {
    pub(super) fn any(decision: &Decision<'_>, job: &'a Job) -> Self {
        let lengths = decision.components(job).map(|other| decision.estimate(&other));
        let length = lengths.fold(decision.estimate(job), f64::max);
        Self { job, length, before: f64::INFINITY, since: 0 }
    }

    pub(super) fn before(self, before: f64) -> Self {
        Self { before, ..self }
    }

    /// For a task for which `start` was the earliest in that `version`.
    pub(super) fn improving(self, start: f64, version: u64) -> Self {
        Self { before: start, since: version + 1, ..self }
    }
}

impl Timetable {
    /// The room from now on, if nothing else starts.
    pub(super) fn new(decision: &Decision<'_>, holders: &Holders) -> Self {
        let mut rows = vec![Row::default(); node_table_length(decision)];
        for node in decision.nodes() {
            let free = decision.node(node).free();
            rows[node.index()].steps.push(Step { from: f64::NEG_INFINITY, free });
        }
        // A task that is overdue may end at any moment, but not in this instant.
        let soon = instant_end(instant_end(decision.now())).next_up();
        let mut has_overdue = false;
        for (end, attempt, _) in holders.iter() {
            has_overdue |= end < soon;
            for (node, held) in decision.holdings(attempt) {
                let (steps, from) = (&mut rows[node.index()].steps, end.max(soon));
                let mut free = steps[steps.len() - 1].free;
                free += held;
                steps.pop_if(|last| last.from == from);
                steps.push(Step { from, free });
            }
        }
        Self { rows, version: 0, has_overdue }
    }

    pub(super) fn version(&self) -> u64 {
        self.version
    }

    pub(super) fn take(&mut self, now: f64, slot: &Slot) {
        for (node, held) in slot.allotment.holdings() {
            self.rows[node.index()].change(now, slot.start, slot.end, |free| *free -= held);
        }
    }

    /// Takes out a slot that may be put back, so that nothing counts as gained.
    pub(super) fn lift(&mut self, now: f64, slot: &Slot) {
        for (node, held) in slot.allotment.holdings() {
            self.rows[node.index()].change(now, slot.start, slot.end, |free| *free += held);
        }
    }

    /// Gives back what a task will not need between now and `end` after all.
    pub(super) fn give_back(&mut self, now: f64, end: f64, (node, held): (NodeId, Resources)) {
        self.rows[node.index()].change(now, now, end, |free| *free += held);
        self.note_gain(node);
    }

    pub(super) fn note_gain(&mut self, node: NodeId) {
        self.version += 1;
        self.rows[node.index()].gained = self.version;
    }

    /// The earliest slot for a task, if there is one.
    pub(super) fn earliest(&self, decision: &Decision<'_>, query: Query<'_>) -> Option<Slot> {
        let Query { job, length, .. } = query;
        let since = if decision.spans(job) { 0 } else { query.since };
        let try_at = |start: f64| {
            let room = |node: NodeId| {
                let row = &self.rows[node.index()];
                let is_open = row.gained >= since && !decision.is_reserved(job, node, start);
                if is_open { row.least(start, start + length) } else { Resources::NONE }
            };
            let allotment = decision.allot(job, room)?;
            Some(Slot { start, end: start + length, allotment })
        };
        self.candidates(decision, Query { since, ..query }).into_iter().find_map(try_at)
    }

    /// In order, the times at which room comes and may be enough.
    fn candidates(&self, decision: &Decision<'_>, query: Query<'_>) -> Vec<f64> {
        let (now, demand) = (decision.now(), decision.demand(query.job));
        // Each change in the units on offer, and whether it is a time to try.
        let mut changes = Vec::new();
        let edges = decision.reservations().iter().flat_map(|one| [one.at, one.until]);
        changes.extend(edges.map(|time| (time, 0, true)));
        if decision.components(query.job).next().is_some() {
            let steps = self.rows.iter().flat_map(|row| &row.steps);
            changes.extend(steps.map(|step| (step.from, 0, true)));
        }
        let (mut before, is_first_enough) =
            (query.before, demand.units() == 1 && changes.is_empty());
        let least_room = demand.least_room();
        for &node in demand.host_sets().iter().flat_map(|set| set.nodes()) {
            let row = &self.rows[node.index()];
            if row.gained < query.since {
                continue;
            }
            let Some(first) = row.first_opening(now, before, least_room, query.length) else {
                continue;
            };
            let capacity = decision.node(node).capacity();
            for (steps, until, most) in row.stretches(first, &demand, capacity) {
                let from = steps[0].from.max(now);
                if from >= before {
                    break;
                } else if from + query.length > until {
                    continue;
                } else if is_first_enough {
                    before = from;
                    break;
                }
                changes.push((from, i64::from(most), true));
                changes.extend(steps[1..].iter().map(|step| (step.from, 0, true)));
                // It may end in the very instant in which the stretch does.
                changes.push((
                    (instant_end(until) - query.length).next_up(),
                    -i64::from(most),
                    false,
                ));
            }
        }
        if is_first_enough {
            return Vec::from_iter((before < query.before).then_some(before));
        }
        changes.retain(|&(time, ..)| (now..before).contains(&time));
        changes.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let mut units = 0;
        let may_suffice = |together: &[(f64, i64, bool)]| {
            units += together.iter().map(|&(_, change, _)| change).sum::<i64>();
            let is_tried = together.iter().any(|&(.., is_tried)| is_tried);
            (is_tried && units >= demand.units().into()).then_some(together[0].0)
        };
        changes.chunk_by(|a, b| a.0 == b.0).filter_map(may_suffice).collect()
    }
}

impl Row {
    /// The first step, from `now` on and `before` a time, from which `room` stays free for `length`.
    /// Most of a long queue's time is spent here, and which steps have room follows no pattern.
    fn first_opening(&self, now: f64, before: f64, room: Resources, length: f64) -> Option<usize> {
        let mut first = self.step_at(now);
        let mut from = now;
        for (index, pair) in self.steps.windows(2).enumerate().skip(first) {
            let (free, until) = (pair[0].free, pair[1].from);
            let has_room = (room.cores() <= free.cores())
                & (room.gpus() <= free.gpus())
                & (room.memory() <= free.memory());
            if (from >= before) | (has_room & (from + length <= until)) {
                break;
            }
            first = select_unpredictable(has_room, first, index + 1);
            from = f64::from_bits(select_unpredictable(has_room, from.to_bits(), until.to_bits()));
        }
        (from < before).then_some(first)
    }

    /// The stretches from the `first` step on in which the node has some room for a task: their steps, their
    /// end, and the most units that they offer.
    fn stretches<'a>(
        &'a self,
        first: usize,
        demand: &'a Demand,
        capacity: Resources,
    ) -> impl Iterator<Item = (&'a [Step], f64, u32)> {
        let mut rest = &self.steps[first..];
        let offer = move |step: &Step| demand.offer(step.free, capacity);
        std::iter::from_fn(move || {
            rest = &rest[rest.iter().position(|step| offer(step) > 0)?..];
            let offers = rest.iter().map(offer).take_while(|&units| units > 0);
            let (count, most) =
                offers.fold((0, 0), |(count, most), units| (count + 1, units.max(most)));
            let steps;
            (steps, rest) = rest.split_at(count);
            Some((steps, rest.first().map_or(f64::INFINITY, |step| step.from), most))
        })
    }

    /// What stays free from `start` until `end`.
    fn least(&self, start: f64, end: f64) -> Resources {
        let steps = &self.steps[self.step_at(start)..];
        let later = steps[1..].iter().take_while(|step| step.from < end);
        later.fold(steps[0].free, |least, step| least.min(step.free))
    }

    fn change(&mut self, now: f64, from: f64, until: f64, change: impl Fn(&mut Resources)) {
        if self.steps.get(1).is_some_and(|second| second.from <= now) {
            self.steps.drain(..self.step_at(now));
            self.steps[0].from = f64::NEG_INFINITY;
        }
        if from.max(now) < until {
            let (first, end) = (self.split(from.max(now)), self.split(until));
            self.steps[first..end].iter_mut().for_each(|step| change(&mut step.free));
            // Rounding can also make two steps within it equal.
            for index in (first.max(1)..=end).rev() {
                if self.steps[index].free == self.steps[index - 1].free {
                    self.steps.remove(index);
                }
            }
        }
    }

    /// Makes a step begin at `time`, and gives its index.
    fn split(&mut self, time: f64) -> usize {
        let index = self.step_at(time);
        if self.steps[index].from == time {
            return index;
        }
        self.steps.insert(index + 1, Step { from: time, ..self.steps[index] });
        index + 1
    }

    fn step_at(&self, time: f64) -> usize {
        self.steps.partition_point(|step| step.from <= time) - 1
    }
}
