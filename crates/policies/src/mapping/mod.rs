//! The mapping heuristics, which queue tasks on nodes by when they would complete there.

mod batch;
mod columns;
mod families;
mod immediate;
mod ladder;
mod neediest;
mod pools;

use makespan_broker::{Decision, Job, NodeId, Refused};

pub(crate) use batch::{BatchMapping, BatchRule};
pub(crate) use immediate::{ImmediateMapping, ImmediateRule};

/// The nodes on which a policy may queue the job: those that it fits, and that work if any does.
pub(crate) fn queueable(
    decision: &Decision<'_>,
    job: &Job,
    nodes: &mut Vec<NodeId>,
) -> Result<(), Refused> {
    let fitting = decision.nodes().filter(|&node| decision.could_fit(job, node));
    nodes.clear();
    nodes.extend(fitting.clone().filter(|&node| decision.node(node).is_up()));
    if nodes.is_empty() {
        nodes.extend(fitting);
    }
    if nodes.is_empty() { Err(too_wide(decision, job)) } else { Ok(()) }
}

pub(crate) fn too_wide(decision: &Decision<'_>, job: &Job) -> Refused {
    let task = decision.describe(job);
    let what = match job.gpus() {
        _ if decision.components(job).next().is_some() => {
            "is part of a heterogeneous job".to_owned()
        }
        0 => format!("needs {} cores on several", job.cores()),
        gpus => format!("needs {gpus} GPUs on several"),
    };
    Refused::new(format!(
        "queues each task on one host, but {task} {what}; use a queueing policy such as `easy`"
    ))
}

/// The length of a table that has an entry for each of the policy's nodes, by its index.
pub(crate) fn node_table_length(decision: &Decision<'_>) -> usize {
    decision.nodes().next_back().map_or(0, |last| last.index() + 1)
}

/// When the nodes will be ready for more, if their queues run as expected.
#[derive(Debug, Default)]
struct Forecast {
    nodes: Vec<NodeForecast>,
}

#[derive(Clone, Debug, Default)]
struct NodeForecast {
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
        self.nodes.resize(node_table_length(decision), NodeForecast::default());
        if decision.hosts_changed() {
            for node in decision.nodes().filter(|&node| !decision.node(node).is_up()) {
                self.nodes[node.index()] = NodeForecast::default();
            }
        }
        for node in decision.completions().map(|attempt| attempt.node()) {
            if decision.node(node).held_cores() == 0 && !decision.has_queue(node) {
                self.nodes[node.index()] = NodeForecast::default();
            }
        }
    }

    #[inline]
    fn ready(&self, decision: &Decision<'_>, job: &Job, node: NodeId) -> f64 {
        let forecast = &self.nodes[node.index()];
        let (mut time, mut free) =
            (forecast.last_start, decision.node(node).cores() - forecast.held);
        for &(release, cores) in forecast.releases.iter().rev() {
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
        let forecast = &mut self.nodes[node.index()];
        while let Some((_, cores)) = forecast.releases.pop_if(|release| release.0 <= start) {
            forecast.held -= cores;
        }
        let place = forecast.releases.partition_point(|release| release.0 > end);
        forecast.releases.insert(place, (end, job.cores()));
        (forecast.last_start, forecast.held) = (start, forecast.held + job.cores());
        decision.enqueue(job, node)
    }
}
