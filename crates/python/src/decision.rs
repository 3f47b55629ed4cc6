//! `Decision` for Python. `_native.pyi` describes each method.
//!
//! No Python code runs while the run's state is locked, not even to make an object. So where the
//! library takes a closure, the Python function is asked beforehand.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use makespan::{NodeChoice, NodeId, Preemption, RunId, SharedDecision, StandingOrder};
use makespan_broker::run_id;
use makespan_model::node_id;
use pyo3::prelude::*;
use pyo3::types::PyRange;

use crate::call::Call;
use crate::cloud::Cloud;
use crate::errors::{ActionError, Error, ExpiredError, refused};
use crate::params::{self, TIES};
use crate::policy::one_of;
use crate::views::{
    Allotment, Demand, Job, JobId, Node, Resources, RunNumber, Running, TaskId, holdings,
};

const CHOICES: [(&str, NodeChoice); 3] = [
    ("fastest", NodeChoice::Fastest),
    ("slowest", NodeChoice::Slowest),
    ("random", NodeChoice::Random),
];
const PREEMPTIONS: [(&str, Preemption); 3] = [
    ("suspend", Preemption::Suspend),
    ("requeue", Preemption::Requeue),
    ("cancel", Preemption::Cancel),
];

/// What the decisions of one run share.
pub(crate) struct Run {
    number: RunNumber,
    /// How many there have been. Only the last can be open.
    decisions: AtomicU64,
    pub(crate) source: Source,
    pub(crate) call: Arc<Call>,
}

pub(crate) enum Source {
    /// By the library, while a policy decides.
    Lent(Box<SharedDecision>),
    Stepped(Box<Mutex<makespan::Simulation>>),
}

impl Run {
    pub(crate) fn new(source: Source, call: &Arc<Call>) -> Arc<Self> {
        static RUNS: AtomicU64 = AtomicU64::new(0);
        let (number, call) = (RUNS.fetch_add(1, Relaxed), Arc::clone(call));
        Arc::new(Self { number, decisions: AtomicU64::new(0), source, call })
    }

    /// Makes all earlier decisions expire.
    pub(crate) fn next_decision(self: &Arc<Self>) -> Decision {
        Decision { run: Arc::clone(self), place: self.decisions.fetch_add(1, Relaxed) + 1 }
    }
}

/// To wait here with the GIL could be to wait for ever.
pub(crate) fn idle<T>(simulation: &Mutex<T>) -> PyResult<MutexGuard<'_, T>> {
    simulation.try_lock().map_err(|_| Error::new_err("the simulation is being advanced"))
}

#[pyclass(frozen, module = "makespan")]
#[derive(Clone)]
pub(crate) struct Decision {
    run: Arc<Run>,
    place: u64,
}

#[derive(FromPyObject)]
enum JobOrId<'py> {
    Job(Bound<'py, Job>),
    JobId(Bound<'py, JobId>),
}

/// A running task or its id.
struct Task<'py>(Bound<'py, PyAny>);

impl<'py> FromPyObject<'_, 'py> for Task<'py> {
    type Error = PyErr;

    fn extract(task: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(task.to_owned()))
    }
}

type Now<'a, 'b> = &'a mut makespan::Decision<'b>;

impl Decision {
    #[inline]
    pub(crate) fn with<T>(&self, action: impl FnOnce(Now<'_, '_>) -> T) -> PyResult<T> {
        let result = match &self.run.source {
            _ if self.run.decisions.load(Relaxed) != self.place => None,
            Source::Lent(place) => place.with(|now| self.run.call.check().map(|()| action(now))),
            Source::Stepped(simulation) => {
                idle(simulation)?.decision().map(|mut now| Ok(action(&mut now)))
            }
        };
        result.unwrap_or_else(|| {
            Err(ExpiredError::new_err("this decision is over: use the one that is open"))
        })
    }

    #[inline]
    fn require_own(&self, number: RunNumber) -> PyResult<()> {
        if number == self.run.number {
            return Ok(());
        }
        Err(ExpiredError::new_err("this is from another run: keep a policy's state in `self`"))
    }

    #[inline]
    fn with_job<T>(
        &self,
        job: &Job,
        action: impl FnOnce(Now<'_, '_>, &makespan::Job) -> T,
    ) -> PyResult<T> {
        self.require_own(job.1)?;
        self.with(|now| action(now, &job.0))
    }

    #[inline]
    fn with_node<T>(
        &self,
        node: i64,
        action: impl FnOnce(Now<'_, '_>, NodeId) -> T,
    ) -> PyResult<T> {
        self.with(|now| checked(now, node).map(|node| action(now, node)))?
    }

    #[inline]
    fn with_both<T>(
        &self,
        (job, node): (&Job, Option<i64>),
        action: impl FnOnce(Now<'_, '_>, &makespan::Job, NodeId) -> T,
    ) -> PyResult<T> {
        self.with_job(job, |now, job| match node.and_then(|node| known(now, node)) {
            Some(node) => Ok(action(now, job, node)),
            None => {
                // `None` is what a search gives where nothing is free.
                let node = node.map_or("None".to_owned(), |node| node.to_string());
                Err(no_node(now, &format!("{node} for {}", now.describe(job))))
            }
        })?
    }

    fn with_task<T>(
        &self,
        task: &Task<'_>,
        action: impl FnOnce(Now<'_, '_>, RunId) -> T,
    ) -> PyResult<T> {
        let Ok(seen) = task.0.cast::<Running>().map(Bound::get) else {
            let id = run_id(task.0.extract::<u32>()? as usize);
            return self.with(|now| action(now, id));
        };
        self.require_own(seen.1)?;
        // An id passes to another task once its own has ended.
        let is_same = |task: makespan::Running| task.assign() == seen.0.assign();
        let unused = run_id(u32::MAX as usize);
        self.with(|now| {
            let id = seen.0.id();
            action(now, if now.run(id).is_some_and(is_same) { id } else { unused })
        })
    }

    fn id_of(&self, job: &JobOrId<'_>) -> PyResult<makespan::JobId> {
        let JobId(id, number) = match job {
            JobOrId::Job(job) => job.get().id(),
            JobOrId::JobId(id) => *id.get(),
        };
        self.require_own(number).map(|()| id)
    }

    fn own_job(&self, job: makespan::Job) -> Job {
        Job(job, self.run.number)
    }

    fn jobs(&self, jobs: impl IntoIterator<Item = makespan::Job>) -> Vec<Job> {
        jobs.into_iter().map(|job| self.own_job(job)).collect()
    }

    fn tasks(&self, tasks: impl Iterator<Item = makespan::Running>) -> Vec<Running> {
        tasks.map(|task| Running(task, self.run.number)).collect()
    }

    /// What `room` says of each node on offer.
    fn rooms(
        &self,
        room: &Bound<'_, PyAny>,
    ) -> PyResult<impl Fn(NodeId) -> makespan::Resources + use<>> {
        let nodes = self.with(|now| offered(now))?;
        let rooms = nodes.clone().map(|node| Ok(room.call1((node,))?.extract::<Resources>()?.0));
        let rooms: Vec<_> = rooms.collect::<PyResult<_>>()?;
        Ok(move |node: NodeId| {
            let place = node.index().checked_sub(nodes.start);
            place.and_then(|place| rooms.get(place).copied()).unwrap_or_default()
        })
    }

    fn own_allotment(&self, allotment: Option<makespan::Allotment>) -> Option<Allotment> {
        allotment.map(|allotment| Allotment(allotment, self.run.number))
    }
}

fn offered(now: &makespan::Decision<'_>) -> Range<usize> {
    let first = now.nodes().next().map_or(0, NodeId::index);
    first..first + now.nodes().len()
}

/// Hosts come before the VMs, so every index below the last on offer is a node.
#[inline]
fn known(now: &makespan::Decision<'_>, node: i64) -> Option<NodeId> {
    usize::try_from(node).ok().filter(|&node| node < offered(now).end).map(node_id)
}

fn checked(now: &makespan::Decision<'_>, node: i64) -> PyResult<NodeId> {
    known(now, node).ok_or_else(|| no_node(now, &node.to_string()))
}

#[cold]
fn no_node(now: &makespan::Decision<'_>, node: &str) -> PyErr {
    let Range { start, end } = offered(now);
    ActionError::new_err(format!("there is no node {node}: the nodes are range({start}, {end})"))
}

fn indices(nodes: impl Iterator<Item = NodeId>) -> Vec<usize> {
    nodes.map(NodeId::index).collect()
}

#[pymethods]
impl Decision {
    // What has changed.

    fn now(&self) -> PyResult<f64> {
        self.with(|now| now.now())
    }

    fn origin(&self) -> PyResult<f64> {
        self.with(|now| now.origin())
    }

    fn arrivals(&self) -> PyResult<Vec<Job>> {
        self.with(|now| self.jobs(now.arrivals()))
    }

    fn returned(&self) -> PyResult<Vec<Job>> {
        self.with(|now| self.jobs(now.returned()))
    }

    fn completions(&self) -> PyResult<Vec<Running>> {
        self.with(|now| self.tasks(now.completions()))
    }

    fn started(&self) -> PyResult<Vec<Running>> {
        self.with(|now| self.tasks(now.started()))
    }

    fn dropped(&self) -> PyResult<Vec<TaskId>> {
        self.with(|now| now.dropped().map(TaskId).collect())
    }

    fn hosts_changed(&self) -> PyResult<bool> {
        self.with(|now| now.hosts_changed())
    }

    // Jobs and running tasks.

    fn job(&self, job: JobOrId<'_>) -> PyResult<Option<Job>> {
        let id = self.id_of(&job)?;
        self.with(|now| now.job(id).map(|job| self.own_job(job)))
    }

    fn unstarted(&self, job: JobOrId<'_>) -> PyResult<Option<Job>> {
        let id = self.id_of(&job)?;
        self.with(|now| now.unstarted(id).map(|job| self.own_job(job)))
    }

    fn waiting(&self) -> PyResult<Vec<Job>> {
        self.with(|now| self.jobs(now.waiting()))
    }

    fn running(&self) -> PyResult<Vec<Running>> {
        self.with(|now| self.tasks(now.running()))
    }

    fn run(&self, task: Task<'_>) -> PyResult<Option<Running>> {
        self.with_task(&task, |now, id| now.run(id).map(|task| Running(task, self.run.number)))
    }

    fn holdings(&self, task: Task<'_>) -> PyResult<Vec<(usize, Resources)>> {
        self.with_task(&task, |now, id| holdings(now.holdings(id)))
    }

    fn held_cores(&self, task: Task<'_>) -> PyResult<u32> {
        self.with_task(&task, |now, id| now.held_cores(id))
    }

    fn job_of(&self, task: Task<'_>) -> PyResult<Option<Job>> {
        self.with_task(&task, |now, id| now.job_of(id).map(|job| self.own_job(job)))
    }

    fn estimate(&self, job: &Job) -> PyResult<f64> {
        self.with_job(job, |now, job| now.estimate(job))
    }

    fn deadline(&self, job: &Job) -> PyResult<Option<f64>> {
        self.with_job(job, |now, job| now.deadline(job))
    }

    fn spans(&self, job: &Job) -> PyResult<bool> {
        self.with_job(job, |now, job| now.spans(job))
    }

    fn awaits_repair(&self, job: &Job) -> PyResult<bool> {
        self.with_job(job, |now, job| now.awaits_repair(job))
    }

    fn parents(&self, job: &Job) -> PyResult<Vec<(JobId, f64)>> {
        let own = |(id, bytes)| (JobId(id, self.run.number), bytes);
        self.with_job(job, |now, job| now.parents(job).map(own).collect())
    }

    fn has_children(&self, job: &Job) -> PyResult<bool> {
        self.with_job(job, |now, job| now.has_children(job))
    }

    fn describe(&self, job: &Job) -> PyResult<String> {
        self.with_job(job, |now, job| now.describe(job))
    }

    fn ticket<'py>(&self, py: Python<'py>, job: &Job) -> PyResult<Bound<'py, PyAny>> {
        let fields = self.with_job(job, |now, job| {
            let makespan::Ticket { user, account, qos, nice, held, .. } = now.ticket(job);
            (user.to_owned(), account.to_owned(), qos.to_owned(), nice, held)
        })?;
        py.import("makespan._records")?.call_method1("Ticket", fields)
    }

    fn demand(&self, job: &Job) -> PyResult<Demand> {
        self.with_job(job, |now, job| Demand(now.demand(job)))
    }

    fn components(&self, job: &Job) -> PyResult<Vec<Job>> {
        self.with_job(job, |now, job| self.jobs(now.components(job)))
    }

    fn takes_any_cores(&self, job: &Job) -> PyResult<bool> {
        self.with_job(job, |now, job| now.takes_any_cores(job))
    }

    // Nodes.

    fn nodes<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyRange>> {
        let nodes = self.with(|now| offered(now))?;
        PyRange::new(py, nodes.start as isize, nodes.end as isize)
    }

    fn nodes_after(&self, node: i64) -> PyResult<Vec<usize>> {
        self.with_node(node, |now, node| indices(now.nodes_after(node)))
    }

    fn node(&self, node: i64) -> PyResult<Node> {
        self.with_node(node, |now, node| Node(now.node(node)))
    }

    fn node_name(&self, node: i64) -> PyResult<String> {
        self.with_node(node, |now, node| now.node_name(node))
    }

    fn speed_class(&self, node: i64) -> PyResult<usize> {
        self.with_node(node, |now, node| now.speed_class(node))
    }

    fn has_queue(&self, node: i64) -> PyResult<bool> {
        self.with_node(node, |now, node| now.has_queue(node))
    }

    fn free_cores(&self) -> PyResult<u64> {
        self.with(|now| now.free_cores())
    }

    fn working_cores(&self) -> PyResult<u64> {
        self.with(|now| now.working_cores())
    }

    fn free_nodes(&self, job: &Job) -> PyResult<Vec<usize>> {
        self.with_job(job, |now, job| indices(now.free_nodes(job)))
    }

    fn fastest_free(&self, job: &Job) -> PyResult<Option<usize>> {
        self.with_job(job, |now, job| now.fastest_free(job).map(NodeId::index))
    }

    fn slowest_free(&self, job: &Job) -> PyResult<Option<usize>> {
        self.with_job(job, |now, job| now.slowest_free(job).map(NodeId::index))
    }

    fn choose(&self, job: &Job, choice: &str) -> PyResult<Option<usize>> {
        let choice = one_of(choice, "choice", &CHOICES)?;
        self.with_job(job, |now, job| now.choose(job, choice).map(NodeId::index))
    }

    fn could_fit(&self, job: &Job, node: Option<i64>) -> PyResult<bool> {
        self.with_both((job, node), |now, job, node| now.could_fit(job, node))
    }

    fn time_on(&self, job: &Job, node: Option<i64>) -> PyResult<f64> {
        self.with_both((job, node), |now, job, node| now.time_on(job, node))
    }

    fn transfer_time(&self, source: i64, target: i64, size: f64) -> PyResult<f64> {
        self.with(|now| {
            let (source, target) = (checked(now, source)?, checked(now, target)?);
            Ok(now.transfer_time(source, target, size))
        })?
    }

    fn mean_transfer_time(&self, size: f64) -> PyResult<f64> {
        self.with(|now| now.mean_transfer_time()(size))
    }

    fn reservations<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let all =
            self.with(|now| Vec::from_iter(now.reservations().iter().map(params::reservation)))?;
        let record = py.import("makespan._records")?.getattr("Reservation")?;
        all.into_iter().map(|fields| record.call1(fields)).collect()
    }

    fn is_reserved(&self, job: &Job, node: Option<i64>, start: f64) -> PyResult<bool> {
        self.with_both((job, node), |now, job, node| now.is_reserved(job, node, start))
    }

    fn cloud(&self) -> PyResult<Option<Cloud>> {
        Ok(self.with(|now| now.cloud().is_some())?.then(|| Cloud(self.clone())))
    }

    // Allotments.

    fn allot(&self, job: &Job, room: &Bound<'_, PyAny>) -> PyResult<Option<Allotment>> {
        let room = self.rooms(room)?;
        self.with_job(job, |now, job| self.own_allotment(now.allot(job, room)))
    }

    #[pyo3(signature = (job, choice = "fastest", most = None))]
    fn allot_now(
        &self,
        job: &Job,
        choice: &str,
        most: Option<&Bound<'_, PyAny>>,
    ) -> PyResult<Option<Allotment>> {
        let choice = one_of(choice, "choice", &CHOICES)?;
        let most = most.map(|most| self.rooms(most)).transpose()?;
        self.with_job(job, |now, job| {
            let most = |node| most.as_ref().map_or(now.node(node).capacity(), |most| most(node));
            self.own_allotment(now.allot_now(job, choice, most))
        })
    }

    fn allot_by(
        &self,
        job: &Job,
        room: &Bound<'_, PyAny>,
        choose: &Bound<'_, PyAny>,
    ) -> PyResult<Option<Allotment>> {
        let (room, mut answers) = (self.rooms(room)?, Vec::<Vec<NodeId>>::new());
        // Each round repeats the answers so far, and stops at the next question.
        loop {
            let (mut given, mut question) = (answers.iter().cloned(), None);
            let allotment = self.with_job(job, |now, job| {
                now.allot_by(job, &room, |demand, left| {
                    given.next().or_else(|| {
                        let left = holdings(now.nodes().map(|node| (node, left(node))));
                        question = Some((Demand(demand.clone()), left));
                        None
                    })
                })
            })?;
            let Some((demand, left)) = question else { return Ok(self.own_allotment(allotment)) };
            let left = BTreeMap::from_iter(left);
            let Some(nodes) = choose.call1((demand, left))?.extract::<Option<Vec<i64>>>()? else {
                return Ok(None);
            };
            let nodes = self.with(|now| nodes.iter().map(|&node| checked(now, node)).collect());
            answers.push(nodes.and_then(|nodes: PyResult<_>| nodes)?);
        }
    }

    fn can_start_on(&self, job: &Job, allotment: &Allotment) -> PyResult<bool> {
        self.require_own(allotment.1)?;
        self.with_job(job, |now, job| now.can_start_on(job, &allotment.0))
    }

    // Actions.

    fn start(&self, job: &Job, node: Option<i64>) -> PyResult<usize> {
        let started = self.with_both((job, node), |now, job, node| now.start(job, node))?;
        started.map(RunId::index).map_err(refused)
    }

    fn start_on(&self, job: &Job, allotment: &Allotment) -> PyResult<usize> {
        self.require_own(allotment.1)?;
        let started = self.with_job(job, |now, job| now.start_on(job, &allotment.0))?;
        started.map(RunId::index).map_err(refused)
    }

    #[pyo3(signature = (task, how = "suspend"))]
    fn preempt(&self, task: Task<'_>, how: &str) -> PyResult<Option<Job>> {
        let how = one_of(how, "preemption", &PREEMPTIONS)?;
        let job = self.with_task(&task, |now, id| now.preempt(id, how))?.map_err(refused)?;
        Ok(job.map(|job| self.own_job(job)))
    }

    #[pyo3(signature = (job, node, tasks = 1))]
    fn enqueue(&self, job: &Job, node: Option<i64>, tasks: u64) -> PyResult<()> {
        self.with_both((job, node), |now, job, node| now.enqueue_many(job, node, tasks))?
            .map_err(refused)
    }

    fn wake_at(&self, time: f64) -> PyResult<()> {
        self.with(|now| now.wake_at(time))?.map_err(refused)
    }

    fn split_off(&self, job: &Job) -> PyResult<Option<Job>> {
        self.with_job(job, |now, job| now.split_off(job).map(|job| self.own_job(job)))
    }

    fn random(&self) -> PyResult<f64> {
        self.with(|now| now.random())
    }

    #[pyo3(signature = (priority, choice = "fastest", ties = "fifo"))]
    fn delegate_arrivals(
        &self,
        priority: &Bound<'_, PyAny>,
        choice: &str,
        ties: &str,
    ) -> PyResult<()> {
        let order =
            StandingOrder::new(one_of(choice, "choice", &CHOICES)?, one_of(ties, "ties", &TIES)?);
        let ranked = |job: Job| Ok((job.0.id(), priority.call1((job,))?.extract::<f64>()?));
        let priorities: HashMap<_, _> =
            self.arrivals()?.into_iter().map(ranked).collect::<PyResult<_>>()?;
        self.with(|now| {
            now.delegate_arrivals(order, |_, job| *priorities.get(&job.id()).unwrap_or(&f64::NAN));
        })
    }

    #[pyo3(signature = (choice = "fastest"))]
    fn delegate_in_order(&self, choice: &str) -> PyResult<()> {
        let choice = one_of(choice, "choice", &CHOICES)?;
        self.with(|now| now.delegate_in_order(choice))
    }

    fn await_news(&self) -> PyResult<()> {
        self.with(|now| now.await_news())
    }
}
