//! Scoring many assignments of tasks to nodes, for searches such as genetic algorithms.

mod sums;

use std::ops::Range;

use makespan_broker::{Needs, task_ref};
use makespan_engine::Summary;
use makespan_model::{Directory, METRICS, Metric, Setup, node_id};
use makespan_study::check_size;

use crate::{Decision, Error, JobId, Refused, Scenario, Scheduler};

impl Scenario {
    /// The number of its tasks. They are counted user by user, each in the order of its file.
    pub fn task_count(&self) -> u64 {
        self.inner.setup().task_count()
    }

    /// The names of the nodes that take tasks: its VMs if it has any, and else its hosts.
    pub fn node_names(&self) -> Vec<String> {
        let setup = self.inner.setup();
        let directory = Directory::new(&setup.platform);
        offered(setup).map(|index| directory.name(node_id(index))).collect()
    }

    /// Simulates each candidate, on all cores. A candidate gives each [task](Self::task_count) the
    /// index of a [node](Self::node_names), whose queue the task joins as soon as it is ready.
    ///
    /// ```
    /// let scenario = makespan::Simulator::new().parse(
    ///     "hosts = [{ speed = 1 }, { speed = 2 }]
    ///      users = [{ workload = { kind = 'tasks', tasks = [{ work = 8 }, { work = 2 }] } }]",
    /// )?;
    /// let scores = scenario.evaluate(&[[0, 1], [1, 0], [1, 1]])?;
    /// assert_eq!(scores.metric("makespan"), Some(&[8.0, 4.0, 5.0][..]));
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn evaluate(&self, candidates: &[impl AsRef<[u32]> + Sync]) -> Result<Evaluation, Error> {
        let (setup, firsts) = (self.inner.setup(), self.check_candidates(candidates)?);
        let nodes = offered(setup);
        let rows = self.simulator.runner().map(candidates.len(), |index| {
            if self.simulator.is_cancelled() {
                return Err(makespan_study::Error::Cancelled);
            }
            let nodes = (nodes.start, candidates[index].as_ref());
            let mut assigned = Assigned { firsts: &firsts, nodes, ready: Vec::new() };
            let mut simulation = makespan_engine::Simulation::new(setup, Needs::of(&assigned))?;
            simulation.heed(self.simulator.cancellation.clone());
            simulation.run("evaluate", &mut assigned, None)?;
            Ok(scores(&simulation.into_totals()))
        });
        Ok(Evaluation::new(
            METRICS.iter().map(|metric| metric.key),
            &rows.map_err(Error::of_study)?,
        ))
    }

    /// The same, but it may give only `makespan`, `mean_wait` and `mean_response`. Those are plain
    /// sums, and many times quicker, where independent tasks all come at once to nodes of one core.
    pub fn evaluate_times(
        &self,
        candidates: &[impl AsRef<[u32]> + Sync],
    ) -> Result<Evaluation, Error> {
        let (setup, firsts) = (self.inner.setup(), self.check_candidates(candidates)?);
        let add_up = || {
            let mut probe = sums::probe(setup)?;
            let bag = sums::Bag::new(probe.decision()?, &firsts, setup.task_count())?;
            let times = |nodes: &[u32]| bag.times(nodes).filter(|_| !self.simulator.is_cancelled());
            candidates.iter().map(|nodes| times(nodes.as_ref())).collect::<Option<Vec<_>>>()
        };
        add_up().map_or_else(
            || self.evaluate(candidates),
            |rows| Ok(Evaluation::new(sums::KEYS, &rows)),
        )
    }

    /// Gives the number of each user's first task.
    fn check_candidates(&self, candidates: &[impl AsRef<[u32]>]) -> Result<Vec<usize>, Error> {
        let setup = self.inner.setup();
        // No assignment is solved in bulk, as no run that is watched is.
        check_size(&self.inner, true).map_err(Error::of_study)?;
        let nodes = offered(setup);
        for (index, candidate) in candidates.iter().enumerate() {
            check(setup.task_count(), nodes.len(), index, candidate.as_ref())?;
        }
        let counts = setup.users.iter().map(|user| user.workload.task_count() as usize);
        Ok(Vec::from_iter(counts.scan(0, |next, count| {
            *next += count;
            Some(*next - count)
        })))
    }
}

/// The metrics of some candidates.
///
/// One that leaves a task stuck, failed or killed, as on a node that is too small or too slow, would
/// gain by the work that it skips. So it is infinitely bad in every metric but `unfinished`.
#[derive(Clone, Debug)]
pub struct Evaluation(Vec<(&'static str, Vec<f64>)>);

impl Evaluation {
    fn new(keys: impl IntoIterator<Item = &'static str>, rows: &[Vec<f64>]) -> Self {
        let column = |(place, key): (usize, _)| (key, rows.iter().map(|row| row[place]).collect());
        Self(keys.into_iter().enumerate().map(column).collect())
    }

    /// Each metric by its key, with a value for each candidate, which is NaN if it is undefined.
    pub fn metrics(&self) -> impl Iterator<Item = (&'static str, &[f64])> {
        self.0.iter().map(|(key, values)| (*key, &values[..]))
    }

    /// The values of one of those.
    pub fn metric(&self, key: &str) -> Option<&[f64]> {
        self.metrics().find(|&(known, _)| known == key).map(|(_, values)| values)
    }
}

fn offered(setup: &Setup) -> Range<usize> {
    let (hosts, vms) = (setup.platform.host_count(), setup.platform.vm_count());
    if vms == 0 { 0..hosts } else { hosts..hosts + vms }
}

fn check(tasks: u64, nodes: usize, index: usize, candidate: &[u32]) -> Result<(), Error> {
    if candidate.len() as u64 != tasks {
        return Err(Error::bad_input(format!(
            "candidate {index} assigns {} tasks, but the scenario has {tasks}",
            candidate.len()
        )));
    }
    candidate.iter().position(|&node| node as usize >= nodes).map_or(Ok(()), |task| {
        Err(Error::bad_input(format!(
            "candidate {index} puts task {task} on node {}, but the {nodes} nodes count from 0",
            candidate[task]
        )))
    })
}

fn scores(summary: &Summary) -> Vec<f64> {
    let (totals, all) = (summary.totals(), &summary.all);
    let is_whole = all.stuck + all.failed + all.killed == 0;
    let score = |metric: &Metric| {
        if is_whole || *metric == Metric::UNFINISHED {
            metric.of(&totals).unwrap_or(f64::NAN)
        } else if metric.more_is_better {
            f64::NEG_INFINITY
        } else {
            f64::INFINITY
        }
    };
    METRICS.iter().map(score).collect()
}

struct Assigned<'a> {
    /// The number of each user's first task.
    firsts: &'a [usize],
    /// The first node on offer, and each task's node counted from that.
    nodes: (usize, &'a [u32]),
    ready: Vec<JobId>,
}

impl Scheduler for Assigned<'_> {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        self.ready.extend(now.arrivals().map(|job| job.id()));
        for id in self.ready.drain(..) {
            let Some(job) = now.job(id) else { continue };
            for _ in 0..job.count() {
                // Identical tasks are told apart only once they are jobs of their own.
                let single = if job.count() == 1 { Some(job) } else { now.split_off(&job) };
                let Some(single) = single else { break };
                let task = task_ref(single.task());
                let number = self.firsts[task.source as usize] + task.index as usize;
                let node = node_id(self.nodes.0 + self.nodes.1[number] as usize);
                if now.could_fit(&single, node) {
                    now.enqueue(&single, node)?;
                } else if !now.nodes().any(|other| now.could_fit(&single, other)) {
                    let task = now.describe(&single);
                    return Err(Refused::new(format!(
                        "gives each task one node, and {task} needs several"
                    )));
                }
            }
        }
        now.await_news();
        Ok(())
    }

    fn binds_to_hosts(&self) -> bool {
        true
    }
}
