//! The VMs and hosts of a cloud, for Python. `_native.pyi` describes them.

use makespan::cloud::{HostView, VmView};
use makespan_model::node_id;
use pyo3::prelude::*;

use crate::decision::Decision;
use crate::errors::{ActionError, refused};

/// The number of a VM or host.
#[derive(Clone, Copy)]
struct Index(usize);

impl FromPyObject<'_, '_> for Index {
    type Error = PyErr;

    fn extract(number: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let number: i64 = number.extract()?;
        let unknown = |_| ActionError::new_err(format!("there is no VM or host {number}"));
        u32::try_from(number).map(|index| Self(index as usize)).map_err(unknown)
    }
}

#[pyclass(frozen, get_all, module = "makespan")]
pub(crate) struct Vm {
    id: usize,
    phase: &'static str,
    host: Option<usize>,
    target: Option<usize>,
    cores: u32,
    speed: f64,
    memory: f64,
    demand: f64,
}

impl From<VmView> for Vm {
    fn from(vm: VmView) -> Self {
        let VmView { id, phase, host, target, cores, speed, memory, demand, .. } = vm;
        Self { id: id.index(), phase: phase.name(), host, target, cores, speed, memory, demand }
    }
}

#[pymethods]
impl Vm {
    fn __repr__(&self) -> String {
        format!("Vm(id={}, phase='{}', demand={:?})", self.id, self.phase, self.demand)
    }
}

#[pyclass(frozen, get_all, module = "makespan")]
pub(crate) struct Host {
    index: usize,
    cores: u32,
    speed: f64,
    free_memory: f64,
    vms: usize,
    demand: f64,
    is_asleep: bool,
    capacity: f64,
    utilisation: f64,
}

impl From<HostView> for Host {
    fn from(host: HostView) -> Self {
        let (capacity, utilisation) = (host.capacity(), host.utilisation());
        let HostView { index, cores, speed, free_memory, vms, demand, is_asleep, .. } = host;
        Self { index, cores, speed, free_memory, vms, demand, is_asleep, capacity, utilisation }
    }
}

#[pymethods]
impl Host {
    fn __repr__(&self) -> String {
        format!("Host(index={}, vms={}, utilisation={:?})", self.index, self.vms, self.utilisation)
    }
}

/// It expires with its decision.
#[pyclass(frozen, module = "makespan")]
pub(crate) struct Cloud(pub(crate) Decision);

impl Cloud {
    fn with<T>(&self, action: impl FnOnce(&mut makespan::cloud::Cloud<'_>) -> T) -> PyResult<T> {
        self.0.with(|now| action(&mut now.cloud().expect("a cloud stays one")))
    }
}

fn all<A, B: From<A>>(views: Vec<A>) -> Vec<B> {
    views.into_iter().map(B::from).collect()
}

#[pymethods]
impl Cloud {
    fn is_round(&self) -> PyResult<bool> {
        self.with(|cloud| cloud.is_round())
    }

    fn hosts(&self) -> PyResult<Vec<Host>> {
        self.with(|cloud| all(cloud.hosts()))
    }

    fn host(&self, host: usize) -> PyResult<Option<Host>> {
        self.with(|cloud| cloud.host(host).map(Host::from))
    }

    fn vms(&self) -> PyResult<Vec<Vm>> {
        self.with(|cloud| all(cloud.vms()))
    }

    fn vm(&self, vm: Index) -> PyResult<Option<Vm>> {
        self.with(|cloud| cloud.vm(node_id(vm.0)).map(Vm::from))
    }

    fn waiting(&self) -> PyResult<Vec<Vm>> {
        self.with(|cloud| all(cloud.waiting()))
    }

    fn vms_on(&self, host: Index) -> PyResult<Vec<Vm>> {
        self.with(|cloud| all(cloud.vms_on(host.0)))
    }

    fn history(&self, vm: Index) -> PyResult<Vec<f64>> {
        self.with(|cloud| cloud.history(node_id(vm.0)))
    }

    fn watts(&self, host: Index, demand: f64) -> PyResult<Option<f64>> {
        self.with(|cloud| cloud.watts(host.0, demand))
    }

    fn can_place(&self, vm: Index, host: Index) -> PyResult<bool> {
        self.with(|cloud| cloud.can_place(node_id(vm.0), host.0))
    }

    fn place(&self, vm: Index, host: Index) -> PyResult<()> {
        self.with(|cloud| cloud.place(node_id(vm.0), host.0))?.map_err(refused)
    }

    fn can_migrate(&self, vm: Index, host: Index) -> PyResult<bool> {
        self.with(|cloud| cloud.can_migrate(node_id(vm.0), host.0))
    }

    fn migrate(&self, vm: Index, host: Index) -> PyResult<()> {
        self.with(|cloud| cloud.migrate(node_id(vm.0), host.0))?.map_err(refused)
    }
}
