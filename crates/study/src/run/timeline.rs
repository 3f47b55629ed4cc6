//! The course of one task, with the names that users know.

use makespan_model::{Directory, Setup, State};

/// What became of one task, in its last attempt. A time that never came is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Timeline<'a> {
    inner: &'a makespan_model::Timeline,
    names: &'a Names,
}

impl<'a> Timeline<'a> {
    /// The input's id of the task, or else its index within its user.
    pub fn task(&self) -> String {
        self.names.setup.users[self.inner.task.source as usize]
            .workload
            .label(self.inner.task.index)
    }

    /// Whose task it is.
    pub fn user(&self) -> &'a str {
        &self.names.users[self.inner.user.index()]
    }

    /// The host or VM on which it ran; the first if it spanned several.
    pub fn host(&self) -> Option<String> {
        self.inner.node.map(|node| self.names.nodes.name(node))
    }

    /// The cores that it asked for.
    pub fn cores(&self) -> u32 {
        self.inner.cores
    }

    /// When it was submitted.
    pub fn submit(&self) -> f64 {
        self.inner.submit
    }

    /// When it took its cores.
    pub fn assign(&self) -> Option<f64> {
        happened(self.inner.assign)
    }

    /// When it began to compute.
    pub fn start(&self) -> Option<f64> {
        happened(self.inner.start)
    }

    /// When it stopped computing.
    pub fn end(&self) -> Option<f64> {
        happened(self.inner.end)
    }

    /// When it gave its cores back.
    pub fn finish(&self) -> Option<f64> {
        happened(self.inner.finish)
    }

    /// How it ended.
    pub fn state(&self) -> State {
        self.inner.state
    }
}

fn happened(time: f64) -> Option<f64> {
    Some(time).filter(|time| !time.is_nan())
}

/// The names of a run's tasks, users and nodes.
#[derive(Debug)]
pub struct Names {
    /// What is run.
    pub setup: Setup,
    /// The name of each user.
    pub users: Vec<String>,
    /// Those of hosts and VMs.
    pub nodes: Directory,
}

impl Names {
    /// Those of a run of `setup`.
    pub fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            users: setup.user_names(),
            nodes: Directory::new(&setup.platform),
        }
    }

    /// A task's timeline, with names in place of indices.
    pub fn timeline<'a>(&'a self, inner: &'a makespan_model::Timeline) -> Timeline<'a> {
        Timeline { inner, names: self }
    }
}
