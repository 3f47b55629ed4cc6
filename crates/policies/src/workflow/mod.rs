//! List scheduling of workflows: HEFT, CPOP and PEFT.
//!
//! Each plans all tasks that arrive in an instant, filling idle gaps, and queues them on their
//! nodes in order of planned start. The real starts may differ, as when transfers contend.

mod calendar;
mod ranks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use makespan_broker::{Decision, Job, JobId, NodeId, Refused, Scheduler};
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use crate::mapping::{node_table_length, queueable};
use calendar::Calendar;
use ranks::{Advice, Dag, planned_parents};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Heuristic {
    Heft,
    Cpop,
    Peft,
}

#[derive(Clone, Copy, Debug)]
struct Slot {
    node: NodeId,
    start: f64,
    finish: f64,
}

pub(crate) struct Planner {
    heuristic: Heuristic,
    /// The mean time of an edge of so many bytes, once it has been worked out.
    edge_time: Option<Box<dyn Fn(f64) -> f64>>,
    /// By the index of the node.
    calendars: Vec<Calendar>,
    /// The tasks that others may need.
    slots: FxHashMap<JobId, Slot>,
}

impl Planner {
    pub(crate) fn new(heuristic: Heuristic) -> Self {
        Self { heuristic, edge_time: None, calendars: Vec::new(), slots: FxHashMap::default() }
    }

    fn clear_calendars(&mut self, decision: &Decision<'_>) {
        self.calendars.clear();
        self.calendars.resize_with(node_table_length(decision), || Calendar::new(0));
        for node in decision.nodes() {
            self.calendars[node.index()] = Calendar::new(decision.node(node).cores());
        }
    }

    /// After a failure all queued tasks come back, and only the running ones are left of the plan.
    fn enter_running(&mut self, decision: &Decision<'_>) {
        for attempt in decision.running() {
            let finish = attempt.assign() + attempt.duration();
            self.calendars[attempt.node().index()].take(attempt.assign(), finish, attempt.cores());
        }
    }

    /// Places the jobs by falling priority, never before a parent.
    fn plan(&mut self, decision: &Decision<'_>, dag: &Dag) -> Result<Vec<(Slot, usize)>, Refused> {
        let advice = dag.advise(decision, self.heuristic);
        let mut parents_left = vec![0; dag.jobs.len()];
        dag.children.iter().flatten().for_each(|&(child, _)| parents_left[child] += 1);
        let entry =
            |job: usize| (OrderedFloat(advice.priorities[job]), Reverse(dag.jobs[job].task()), job);
        let mut ready: BinaryHeap<_> =
            (0..dag.jobs.len()).filter(|&job| parents_left[job] == 0).map(entry).collect();
        let (mut plan, mut nodes) = (Vec::with_capacity(dag.jobs.len()), Vec::new());
        while let Some((.., index)) = ready.pop() {
            let job = &dag.jobs[index];
            queueable(decision, job, &mut nodes)?;
            if let Some(fixed) = advice.fixed.get(&index).filter(|fixed| nodes.contains(fixed)) {
                nodes = vec![*fixed];
            }
            for _ in 0..job.count() {
                let slot = self.best_slot(decision, job, &nodes, &advice, index);
                self.calendars[slot.node.index()].take(slot.start, slot.finish, job.cores());
                if decision.has_children(job) {
                    self.slots.insert(job.id(), slot);
                }
                plan.push((slot, index));
            }
            for &(child, _) in &dag.children[index] {
                parents_left[child] -= 1;
                if parents_left[child] == 0 {
                    ready.push(entry(child));
                }
            }
        }
        Ok(plan)
    }

    fn best_slot(
        &mut self,
        decision: &Decision<'_>,
        job: &Job,
        nodes: &[NodeId],
        advice: &Advice,
        index: usize,
    ) -> Slot {
        let parents: Vec<(Slot, f64)> = planned_parents(decision, job)
            .into_iter()
            .filter_map(|(parent, bytes)| Some((*self.slots.get(&parent)?, bytes)))
            .collect();
        let first = decision.nodes().next().map_or(0, |node| node.index());
        let mut best =
            (f64::INFINITY, Slot { node: nodes[0], start: f64::INFINITY, finish: f64::INFINITY });
        for &node in nodes {
            let calendar = &mut self.calendars[node.index()];
            let arrival = |&(parent, bytes): &(Slot, f64)| {
                parent.finish + decision.transfer_time(parent.node, node, bytes)
            };
            let ready =
                parents.iter().map(arrival).fold(decision.now().max(calendar.last_start), f64::max);
            let length = decision.time_on(job, node);
            let remaining = advice
                .remaining
                .get(index * decision.nodes().len() + node.index() - first)
                .unwrap_or(&0.0);
            if ready + length + remaining < best.0 {
                let start = calendar.earliest(ready, job.cores(), length);
                if start + length + remaining < best.0 {
                    best =
                        (start + length + remaining, Slot { node, start, finish: start + length });
                }
            }
        }
        best.1
    }
}

impl Scheduler for Planner {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        if decision.arrivals().next().is_none() {
            return Ok(());
        }
        let has_failure = decision.returned().next().is_some();
        if self.calendars.is_empty() || has_failure {
            self.clear_calendars(decision);
        }
        if has_failure {
            self.enter_running(decision);
        }
        self.calendars.iter_mut().for_each(|calendar| calendar.forget_before(decision.now()));
        let edge_time =
            self.edge_time.get_or_insert_with(|| Box::new(decision.mean_transfer_time()));
        let dag = Dag::new(decision, edge_time)?;
        let mut plan = self.plan(decision, &dag)?;
        // The sort is stable, so a parent that takes no time still comes before its child.
        plan.sort_by_key(|(slot, _)| (OrderedFloat(slot.start), OrderedFloat(slot.finish)));
        for (slot, index) in plan {
            self.calendars[slot.node.index()].last_start = slot.start;
            decision.enqueue(&dag.jobs[index], slot.node)?;
        }
        Ok(())
    }

    fn plans_ahead(&self) -> bool {
        true
    }
}
