//! The values that a decision shows. They are copies, and can be kept. `_native.pyi` describes them.

use makespan::NodeId;
use pyo3::prelude::*;

use crate::errors::InputError;
use crate::params;

/// Tells runs apart, since an id means something else in another.
pub(crate) type RunNumber = u64;

#[pyclass(frozen, eq, ord, hash, module = "makespan")]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct JobId(pub(crate) makespan::JobId, pub(crate) RunNumber);

#[pyclass(frozen, eq, ord, hash, module = "makespan")]
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TaskId(pub(crate) makespan::TaskId);

#[pyclass(frozen, eq, hash, module = "makespan")]
#[derive(PartialEq, Eq, Hash)]
pub(crate) struct JobKind(makespan::JobKind);

#[pymethods]
impl JobKind {
    fn without_request(&self) -> Self {
        Self(self.0.without_request())
    }
}

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Job(pub(crate) makespan::Job, pub(crate) RunNumber);

#[pymethods]
impl Job {
    #[getter]
    pub(crate) fn id(&self) -> JobId {
        JobId(self.0.id(), self.1)
    }

    #[getter]
    fn count(&self) -> u64 {
        self.0.count()
    }

    #[getter]
    fn arrival(&self) -> u64 {
        self.0.arrival()
    }

    #[getter]
    fn task(&self) -> TaskId {
        TaskId(self.0.task())
    }

    #[getter]
    fn user(&self) -> usize {
        self.0.user().index()
    }

    #[getter]
    fn submit(&self) -> f64 {
        self.0.submit()
    }

    #[getter]
    fn request(&self) -> Resources {
        Resources(self.0.request())
    }

    #[getter]
    fn cores(&self) -> u32 {
        self.0.cores()
    }

    #[getter]
    fn gpus(&self) -> u32 {
        self.0.gpus()
    }

    #[getter]
    fn memory(&self) -> f64 {
        self.0.memory()
    }

    #[getter]
    fn work(&self) -> f64 {
        self.0.work()
    }

    #[getter]
    fn has_constraints(&self) -> bool {
        self.0.has_constraints()
    }

    #[getter]
    fn has_times_per_host(&self) -> bool {
        self.0.has_times_per_host()
    }

    #[getter]
    fn pinned_to(&self) -> Option<usize> {
        self.0.pinned_to().map(NodeId::index)
    }

    #[getter]
    fn kind(&self) -> JobKind {
        JobKind(self.0.kind())
    }

    fn __eq__(&self, other: &Self) -> bool {
        self.id() == other.id()
    }

    fn __hash__(&self) -> u64 {
        std::hash::BuildHasher::hash_one(&Hasher::default(), self.id())
    }

    fn __repr__(&self) -> String {
        let (submit, cores, count) = (self.submit(), self.cores(), self.count());
        format!("Job(submit={submit:?}, cores={cores}, count={count})")
    }
}

type Hasher = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Running(pub(crate) makespan::Running, pub(crate) RunNumber);

#[pymethods]
impl Running {
    #[getter]
    fn id(&self) -> usize {
        self.0.id().index()
    }

    #[getter]
    fn user(&self) -> usize {
        self.0.user().index()
    }

    #[getter]
    fn node(&self) -> usize {
        self.0.node().index()
    }

    #[getter]
    fn request(&self) -> Resources {
        Resources(self.0.request())
    }

    #[getter]
    fn cores(&self) -> u32 {
        self.0.cores()
    }

    #[getter]
    fn assign(&self) -> f64 {
        self.0.assign()
    }

    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    #[getter]
    fn estimate(&self) -> f64 {
        self.0.estimate()
    }

    fn __repr__(&self) -> String {
        let (id, node, cores, assign) = (self.id(), self.node(), self.cores(), self.assign());
        format!("Running(id={id}, node={node}, cores={cores}, assign={assign:?})")
    }
}

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Node(pub(crate) makespan::NodeView);

#[pymethods]
impl Node {
    #[getter]
    fn speed(&self) -> f64 {
        self.0.speed()
    }

    #[getter]
    fn host(&self) -> usize {
        self.0.host()
    }

    #[getter]
    fn capacity(&self) -> Resources {
        Resources(self.0.capacity())
    }

    #[getter]
    fn free(&self) -> Resources {
        Resources(self.0.free())
    }

    #[getter]
    fn cores(&self) -> u32 {
        self.0.cores()
    }

    #[getter]
    fn held_cores(&self) -> u64 {
        self.0.held_cores()
    }

    #[getter]
    fn free_cores(&self) -> u32 {
        self.0.free_cores()
    }

    #[getter]
    fn free_memory(&self) -> f64 {
        self.0.free_memory()
    }

    #[getter]
    fn is_up(&self) -> bool {
        self.0.is_up()
    }

    #[getter]
    fn is_time_shared(&self) -> bool {
        self.0.is_time_shared()
    }

    fn __repr__(&self) -> String {
        let (speed, cores, free) = (self.speed(), self.cores(), self.free_cores());
        format!("Node(speed={speed:?}, cores={cores}, free_cores={free})")
    }
}

#[pyclass(frozen, eq, from_py_object, module = "makespan")]
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Resources(pub(crate) makespan::Resources);

impl Resources {
    fn of(cores: u32, gpus: u32, memory: f64) -> Self {
        let memory = memory.max(0.0);
        Self(makespan::Resources::NONE.with_cores(cores).with_gpus(gpus).with_memory(memory))
    }
}

#[pymethods]
impl Resources {
    #[new]
    #[pyo3(signature = (cores = 0, gpus = 0, memory = 0.0))]
    fn new(cores: i64, gpus: i64, memory: f64) -> PyResult<Self> {
        let (Ok(cores), Ok(gpus)) = (u32::try_from(cores), u32::try_from(gpus)) else {
            return Err(InputError::new_err(format!(
                "there cannot be {cores} cores and {gpus} GPUs"
            )));
        };
        Ok(Self::of(cores, gpus, memory))
    }

    #[getter]
    fn cores(&self) -> u32 {
        self.0.cores()
    }

    #[getter]
    fn gpus(&self) -> u32 {
        self.0.gpus()
    }

    #[getter]
    fn memory(&self) -> f64 {
        self.0.memory()
    }

    fn fits(&self, room: Self) -> bool {
        self.0.fits(room.0)
    }

    fn min(&self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    fn max(&self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    fn __add__(&self, other: Self) -> Self {
        let cores = self.cores().saturating_add(other.cores());
        Self::of(cores, self.gpus().saturating_add(other.gpus()), self.memory() + other.memory())
    }

    fn __sub__(&self, other: Self) -> Self {
        let cores = self.cores().saturating_sub(other.cores());
        Self::of(cores, self.gpus().saturating_sub(other.gpus()), self.memory() - other.memory())
    }

    fn __getnewargs__(&self) -> (u32, u32, f64) {
        (self.cores(), self.gpus(), self.memory())
    }

    fn __repr__(&self) -> String {
        let (cores, gpus, memory) = self.__getnewargs__();
        format!("Resources(cores={cores}, gpus={gpus}, memory={memory:?})")
    }
}

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Allotment(pub(crate) makespan::Allotment, pub(crate) RunNumber);

#[pymethods]
impl Allotment {
    #[getter]
    fn node(&self) -> usize {
        self.0.node().index()
    }

    #[getter]
    fn holdings(&self) -> Vec<(usize, Resources)> {
        holdings(self.0.holdings())
    }
}

pub(crate) fn holdings(
    held: impl Iterator<Item = (NodeId, makespan::Resources)>,
) -> Vec<(usize, Resources)> {
    held.map(|(node, held)| (node.index(), Resources(held))).collect()
}

#[pyclass(frozen, module = "makespan")]
pub(crate) struct Demand(pub(crate) makespan::Demand);

#[pymethods]
impl Demand {
    #[getter]
    fn request(&self) -> Resources {
        Resources(self.0.request())
    }

    #[getter]
    fn constraints<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        params::python(py, &params::constraints(self.0.constraints()))
    }

    #[getter]
    fn host_sets(&self) -> Vec<(Option<usize>, Vec<usize>)> {
        let nodes = |set: &makespan::HostSet| set.nodes().iter().map(|it| it.index()).collect();
        self.0.host_sets().iter().map(|set| (set.partition(), nodes(set))).collect()
    }

    #[getter]
    fn nodes(&self) -> (u32, u32) {
        self.0.nodes()
    }

    #[getter]
    fn units(&self) -> u32 {
        self.0.units()
    }

    fn offer(&self, free: Resources, capacity: Resources) -> u32 {
        self.0.offer(free.0, capacity.0)
    }
}
