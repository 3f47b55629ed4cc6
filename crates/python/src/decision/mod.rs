//! `Decision` for Python. `_native.pyi` describes each method.
//!
//! No Python code runs while the run's state is locked, not even to make an object. So where the
//! library takes a closure, the Python function is asked beforehand.

mod arguments;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use makespan::{NodeChoice, NodeId, Preemption, RunId, StandingOrder};
use pyo3::prelude::*;
use pyo3::types::PyRange;

use crate::cloud::Cloud;
use crate::errors::{ActionError, ExpiredError, refused};
use crate::params::{self, TIES};
use crate::policy::one_of;
use crate::run::{Run, Source, idle};
use crate::views::{Allotment, Demand, Job, JobId, Node, Resources, Running, TaskId, holdings};
use arguments::{JobOrId, Task, checked, offered};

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

#[pyclass(frozen, module = "makespan")]
#[derive(Clone)]
pub(crate) struct Decision {
    run: Arc<Run>,
    place: u64,
}

type Now<'a, 'b> = &'a mut makespan::Decision<'b>;

impl Decision {
    /// The next of a run. It makes all earlier ones expire.
    pub(crate) fn next(run: &Arc<Run>) -> Self {
        Self { run: Arc::clone(run), place: run.count_decision() }
    }

    #[inline]
    pub(crate) fn with<T>(&self, action: impl FnOnce(Now<'_, '_>) -> T) -> PyResult<T> {
        let result = match &self.run.source {
            _ if !self.run.is_latest(self.place) => None,
            Source::Lent(place) => place.with(|now| self.run.call.check().map(|()| action(now))),
            Source::Stepped(simulation) => {
                idle(simulation)?.decision().map(|mut now| Ok(action(&mut now)))
            }
        };
        result.unwrap_or_else(|| {
            Err(ExpiredError::new_err("this decision is over: use the one that is open"))
        })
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
    fn enqueue(&self, job: &Job, node: Option<i64>, tasks: i64) -> PyResult<()> {
        let tasks = u64::try_from(tasks)
            .map_err(|_| ActionError::new_err(format!("cannot queue {tasks} tasks")))?;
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
        let ranked = |job: Job| {
            let (own, rank) = (job.0, priority.call1((job,))?.extract::<f64>()?);
            if rank.is_nan() {
                let task = self.with(|now| now.describe(&own))?;
                return Err(ActionError::new_err(format!("the priority of {task} is NaN")));
            }
            Ok((own.id(), rank))
        };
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
