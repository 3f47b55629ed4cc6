//! The mapping heuristics, which queue tasks on nodes by when they would complete there.

mod batch;
mod columns;
mod families;
mod immediate;

use makespan_model::NodeId;

pub(super) use batch::{BatchMapping, BatchRule};
pub(super) use immediate::{ImmediateMapping, ImmediateRule};

use crate::{Decision, Job, Refused};

/// When the nodes will be ready for more, if their queues run as expected.
#[derive(Debug, Default)]
struct Forecast {
    lanes: Vec<Lane>,
}

#[derive(Clone, Debug, Default)]
struct Lane {
    /// When the last queued task starts. None may start before it.
    last_start: f64,
    /// The cores that are held then.
    held: u32,
    /// When they come free, latest first.
    releases: Vec<(f64, u32)>,
}

impl Forecast {
    /// Corrects the forecast for nodes that have failed, or run dry earlier than expected.
    fn update(&mut self, decision: &Decision<'_>) {
        self.lanes.resize(decision.broker.cluster.nodes().len(), Lane::default());
        if decision.broker.platform_changed {
            for node in decision.nodes().filter(|&node| !decision.node(node).is_up()) {
                self.lanes[node.index()] = Lane::default();
            }
        }
        for node in decision.completions().map(|run| run.node()) {
            if decision.node(node).held_cores() == 0 && !decision.broker.queues.contains_key(&node)
            {
                self.lanes[node.index()] = Lane::default();
            }
        }
    }

    #[inline]
    fn ready(&self, decision: &Decision<'_>, job: &Job, node: NodeId) -> f64 {
        let lane = &self.lanes[node.index()];
        let (mut time, mut free) = (lane.last_start, decision.node(node).cores() - lane.held);
        for &(release, cores) in lane.releases.iter().rev() {
            if free >= job.cores() {
                break;
            }
            (time, free) = (release, free + cores);
        }
        time.max(decision.now())
    }

    #[inline]
    fn completion(&self, decision: &Decision<'_>, job: &Job, node: NodeId) -> f64 {
        self.ready(decision, job, node) + decision.time_on(job, node)
    }

    fn enqueue(
        &mut self,
        decision: &mut Decision<'_>,
        job: &Job,
        node: NodeId,
    ) -> Result<(), Refused> {
        let (start, end) = (self.ready(decision, job, node), self.completion(decision, job, node));
        let lane = &mut self.lanes[node.index()];
        while let Some((_, cores)) = lane.releases.pop_if(|release| release.0 <= start) {
            lane.held -= cores;
        }
        let place = lane.releases.partition_point(|release| release.0 > end);
        lane.releases.insert(place, (end, job.cores()));
        (lane.last_start, lane.held) = (start, lane.held + job.cores());
        decision.enqueue(job, node)
    }
}
