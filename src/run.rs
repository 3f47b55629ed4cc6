//! The results of one run, as the library offers them.

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{Directory, Setup, Tally};

use crate::State;

/// The results of one run.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) summary: Summary,
    pub(crate) users: Vec<String>,
}

impl Run {
    /// The totals over all tasks.
    pub fn all(&self) -> Totals {
        Totals(self.summary.all)
    }

    /// Each user's name and totals, in file order.
    pub fn users(&self) -> impl Iterator<Item = (&str, Totals)> {
        self.users.iter().map(String::as_str).zip(self.summary.users.iter().copied().map(Totals))
    }

    /// The share of the hosts' core-seconds that went into computing, over the makespan.
    pub fn utilisation(&self) -> Option<f64> {
        self.summary.utilisation()
    }
}

/// Totals over some tasks. A figure that is undefined is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Totals(Tally);

impl Totals {
    /// The tasks that are done.
    pub fn done(&self) -> u64 {
        self.0.done
    }

    /// The tasks that were killed, failed, were rejected or are stuck.
    pub fn unfinished(&self) -> u64 {
        self.0.unfinished()
    }

    /// From the first submit to the last finish.
    pub fn makespan(&self) -> Option<f64> {
        self.0.makespan()
    }

    /// The time of the last finish.
    pub fn last_finish(&self) -> Option<f64> {
        self.0.last_finish()
    }

    /// The mean time from submit to taking cores.
    pub fn mean_wait(&self) -> Option<f64> {
        self.0.mean_wait()
    }

    /// The mean time from submit to finish.
    pub fn mean_response(&self) -> Option<f64> {
        self.0.mean_response()
    }

    /// The mean of max(1, response / max(run time, 10 s)).
    pub fn mean_bounded_slowdown(&self) -> Option<f64> {
        self.0.mean_bounded_slowdown()
    }

    /// Joules, if any host has a power curve.
    pub fn energy(&self) -> Option<f64> {
        self.0.energy
    }

    /// What was paid, if any host has a price.
    pub fn cost(&self) -> Option<f64> {
        self.0.cost
    }
}

/// What became of one task, in its last attempt. A time that never came is `None`.
#[derive(Clone, Copy, Debug)]
pub struct Timeline<'a> {
    pub(crate) inner: &'a makespan_model::Timeline,
    pub(crate) names: &'a Names,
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
pub(crate) struct Names {
    pub(crate) setup: Setup,
    pub(crate) users: Vec<String>,
    pub(crate) nodes: Directory,
}

impl Names {
    pub(crate) fn new(setup: &Setup) -> Self {
        Self {
            setup: setup.clone(),
            users: setup.user_names(),
            nodes: Directory::new(&setup.platform),
        }
    }

    pub(crate) fn timeline<'a>(&'a self, inner: &'a makespan_model::Timeline) -> Timeline<'a> {
        Timeline { inner, names: self }
    }
}

pub(crate) struct Watcher<'a, F> {
    names: &'a Names,
    watch: F,
}

impl<'a, F> Watcher<'a, F> {
    pub(crate) fn new(names: &'a Names, watch: F) -> Self {
        Self { names, watch }
    }
}

impl<F: FnMut(Timeline<'_>)> Observer for Watcher<'_, F> {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        if !attempt.again {
            (self.watch)(self.names.timeline(attempt.timeline));
        }
    }
}
