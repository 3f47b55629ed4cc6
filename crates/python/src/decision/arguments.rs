//! The jobs, tasks and nodes that Python passes to a decision, checked against its run.

use std::ops::Range;

use makespan::{NodeId, RunId};
use makespan_broker::run_id;
use makespan_model::node_id;
use pyo3::prelude::*;

use super::{Decision, Now};
use crate::errors::{ActionError, ExpiredError};
use crate::views::{Job, JobId, RunNumber, Running};

#[derive(FromPyObject)]
pub(super) enum JobOrId<'py> {
    Job(Bound<'py, Job>),
    JobId(Bound<'py, JobId>),
}

/// A running task or its id.
pub(super) struct Task<'py>(Bound<'py, PyAny>);

impl<'py> FromPyObject<'_, 'py> for Task<'py> {
    type Error = PyErr;

    fn extract(task: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(task.to_owned()))
    }
}

impl Decision {
    #[inline]
    pub(super) fn require_own(&self, number: RunNumber) -> PyResult<()> {
        if number == self.run.number {
            return Ok(());
        }
        Err(ExpiredError::new_err("this is from another run: keep a policy's state in `self`"))
    }

    #[inline]
    pub(super) fn with_job<T>(
        &self,
        job: &Job,
        action: impl FnOnce(Now<'_, '_>, &makespan::Job) -> T,
    ) -> PyResult<T> {
        self.require_own(job.1)?;
        self.with(|now| action(now, &job.0))
    }

    #[inline]
    pub(super) fn with_node<T>(
        &self,
        node: i64,
        action: impl FnOnce(Now<'_, '_>, NodeId) -> T,
    ) -> PyResult<T> {
        self.with(|now| checked(now, node).map(|node| action(now, node)))?
    }

    #[inline]
    pub(super) fn with_both<T>(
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

    pub(super) fn with_task<T>(
        &self,
        task: &Task<'_>,
        action: impl FnOnce(Now<'_, '_>, RunId) -> T,
    ) -> PyResult<T> {
        let unused = run_id(u32::MAX as usize);
        let Ok(seen) = task.0.cast::<Running>().map(Bound::get) else {
            let id =
                u32::try_from(task.0.extract::<i64>()?).map_or(unused, |id| run_id(id as usize));
            return self.with(|now| action(now, id));
        };
        self.require_own(seen.1)?;
        // An id passes to another task once its own has ended.
        let is_same = |task: makespan::Running| task.assign() == seen.0.assign();
        self.with(|now| {
            let id = seen.0.id();
            action(now, if now.run(id).is_some_and(is_same) { id } else { unused })
        })
    }

    pub(super) fn id_of(&self, job: &JobOrId<'_>) -> PyResult<makespan::JobId> {
        let JobId(id, number) = match job {
            JobOrId::Job(job) => job.get().id(),
            JobOrId::JobId(id) => *id.get(),
        };
        self.require_own(number).map(|()| id)
    }
}

pub(super) fn offered(now: &makespan::Decision<'_>) -> Range<usize> {
    let first = now.nodes().next().map_or(0, NodeId::index);
    first..first + now.nodes().len()
}

/// Hosts come before the VMs, so every index below the last on offer is a node.
#[inline]
fn known(now: &makespan::Decision<'_>, node: i64) -> Option<NodeId> {
    usize::try_from(node).ok().filter(|&node| node < offered(now).end).map(node_id)
}

pub(super) fn checked(now: &makespan::Decision<'_>, node: i64) -> PyResult<NodeId> {
    known(now, node).ok_or_else(|| no_node(now, &node.to_string()))
}

#[cold]
fn no_node(now: &makespan::Decision<'_>, node: &str) -> PyErr {
    let Range { start, end } = offered(now);
    ActionError::new_err(format!("there is no node {node}: the nodes are range({start}, {end})"))
}
