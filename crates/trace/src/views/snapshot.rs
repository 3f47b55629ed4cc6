//! The cluster at one moment.

use makespan_engine::Observer;
use makespan_model::{Endpoint, Event, HostId, Setup, Timestamp, Transfer};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::filter::Selection;
use super::instant_end;
use crate::board::{Board, Course};
use crate::names::Names;
use crate::{Error, Filter};

/// The cluster after all events of one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snapshot {
    /// The moment.
    pub time: f64,
    /// The tasks that hold cores, by host.
    pub running: Vec<Running>,
    /// The tasks that wait, by user and task.
    pub waiting: Vec<Waiting>,
    /// The inputs, outputs, parents' results, flows and broadcast matrices on their way, oldest
    /// first.
    pub in_flight: Vec<InFlight>,
    /// The hosts that are down, each with the time at which it failed.
    pub down: Vec<(String, f64)>,
}

/// A task that holds cores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Running {
    /// Whose it is.
    pub user: String,
    /// Its id.
    pub task: String,
    /// Each host or VM that it is on, with the cores that it holds there.
    pub hosts: Vec<(String, u32)>,
    /// What it is doing.
    pub phase: Phase,
    /// Since when.
    pub since: f64,
}

/// What a task that holds cores is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// It awaits its parents' results, a broadcast matrix, or its input.
    Input,
    /// It computes.
    Compute,
    /// It sends its output.
    Output,
}

impl Phase {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Compute => "compute",
            Self::Output => "output",
        }
    }
}

/// A waiting task, or several identical ones in a row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waiting {
    /// Whose they are.
    pub user: String,
    /// The id of the first.
    pub first: String,
    /// The id of the last.
    pub last: String,
    /// How many.
    pub count: u64,
    /// The cores that each asks for.
    pub cores: u32,
    /// When they were first submitted.
    pub submit: f64,
}

/// Data on its way.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InFlight {
    /// Whose it is.
    pub user: String,
    /// The task that it is for or from, or the flow that it is.
    pub task: String,
    /// A host, or `broker`.
    pub src: String,
    /// A host, or `broker`.
    pub dst: String,
    /// Its whole size.
    pub bytes: f64,
    /// When it set out.
    pub since: f64,
}

/// The observer that takes a [`Snapshot`].
pub struct StateAt {
    time: f64,
    names: Names,
    selection: Selection,
    board: Board,
    /// For each source that broadcasts a matrix, when it reached the hosts that have it.
    matrices: FxHashMap<u32, FxHashMap<Endpoint, f64>>,
    is_past: bool,
}

impl StateAt {
    /// Watches a run of `setup` up to `time`. The filter's own times are not used.
    pub fn new(
        time: f64,
        setup: &Setup,
        vm_hosts: &[Option<HostId>],
        filter: &Filter,
    ) -> Result<Self, Error> {
        let names = Names::new(setup, vm_hosts);
        let selection = Selection::new(filter, &names)?;
        let senders =
            (0..).zip(&setup.users).filter(|(_, user)| user.workload.broadcast().is_some());
        let matrices = senders.map(|(source, _)| (source, FxHashMap::default())).collect();
        Ok(Self { time, names, selection, board: Board::default(), matrices, is_past: false })
    }

    /// Whether a later event has come. Of a broken trace, the snapshot is complete only then.
    pub fn is_past(&self) -> bool {
        self.is_past
    }

    /// What the events so far amount to.
    pub fn snapshot(&self) -> Snapshot {
        let Self { names, selection, board, .. } = self;
        let down = board.down.iter().filter(|&(&host, _)| selection.has_outage(names, host));
        Snapshot {
            time: self.time,
            running: self.running(),
            waiting: self.waiting(),
            in_flight: self.in_flight(),
            down: down.map(|(&host, &since)| (names.nodes.name(host.node()), since)).collect(),
        }
    }

    /// When a task's own part of its present phase began; none while its host lacks its matrix.
    fn began(&self, course: &Course) -> Option<f64> {
        match (phase(course), self.matrices.get(&course.timeline.task.source)) {
            (Phase::Input, Some(reached)) => {
                let host = Endpoint::Host(self.names.host_of(course.timeline.node?)?);
                Some(reached.get(&host)?.max(course.timeline.assign))
            }
            _ => Some(course.since),
        }
    }

    fn running(&self) -> Vec<Running> {
        let Self { names, selection, board, .. } = self;
        let is_shown = |course: &&Course| {
            course.task.request.cores() > 0
                && selection.has_task(names, course.timeline.task)
                && selection.has_any(names, course.parts.iter().map(|part| part.node))
        };
        let mut courses = Vec::from_iter(board.courses().filter(is_shown));
        courses.sort_unstable_by_key(|course| (course.timeline.node, course.timeline.task));
        let running = |course: &Course| Running {
            user: names.user(course.timeline.task).to_owned(),
            task: names.task(course.timeline.task).into_owned(),
            hosts: course
                .parts
                .iter()
                .map(|part| (names.nodes.name(part.node), part.cores))
                .collect(),
            phase: phase(course),
            since: self.began(course).unwrap_or(course.timeline.assign),
        };
        courses.into_iter().map(running).collect()
    }

    fn waiting(&self) -> Vec<Waiting> {
        let Self { names, selection, board, .. } = self;
        let stretches =
            board.waiting.iter().filter(|run| selection.has_any(names, run.request.task.on));
        let chosen = stretches.flat_map(|run| {
            selection.tasks_within(names, run.first, run.last).map(|ends| (ends, &run.request.task))
        });
        let mut chosen = Vec::from_iter(chosen);
        chosen.sort_unstable_by_key(|&(ends, _)| ends);
        let waiting = chosen.into_iter().map(|((first, last), task)| Waiting {
            user: names.user(first).to_owned(),
            first: names.task(first).into_owned(),
            last: names.task(last).into_owned(),
            count: last.index - first.index + 1,
            cores: task.request.cores(),
            submit: task.submit,
        });
        waiting.collect()
    }

    fn in_flight(&self) -> Vec<InFlight> {
        let Self { names, selection, board, .. } = self;
        let awaiting = board.transit.iter().map(|(_, transfer)| transfer.task);
        let awaiting =
            FxHashSet::from_iter(awaiting.filter(|task| !self.matrices.contains_key(&task.source)));
        // Inputs and outputs have no events of their own. An input sets out after parents' results.
        let own_transfer = |course: &Course| {
            let (task, user) = (course.timeline.task, course.timeline.user);
            let host = Endpoint::Host(names.host_of(course.timeline.node?)?);
            let (src, dst, bytes) = match phase(course) {
                Phase::Input if !awaiting.contains(&task) => {
                    (Endpoint::Broker, host, course.task.input)
                }
                Phase::Output => (host, Endpoint::Broker, course.task.output),
                _ => return None,
            };
            course
                .task
                .nature
                .staged
                .then_some((self.began(course)?, Transfer { task, user, src, dst, bytes }))
        };
        let all = board.transit.iter().copied().chain(board.courses().filter_map(own_transfer));
        let mut all =
            Vec::from_iter(all.filter(|(_, transfer)| selection.has_transfer(names, transfer)));
        all.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.task.cmp(&b.1.task)));
        let in_flight = |(since, transfer): (f64, Transfer)| InFlight {
            user: names.user(transfer.task).to_owned(),
            task: names.task(transfer.task).into_owned(),
            src: names.nodes.endpoint(transfer.src),
            dst: names.nodes.endpoint(transfer.dst),
            bytes: transfer.bytes,
            since,
        };
        all.into_iter().map(in_flight).collect()
    }
}

fn phase(course: &Course) -> Phase {
    match (course.timeline.start.is_nan(), course.timeline.end.is_nan()) {
        (true, _) => Phase::Input,
        (false, true) => Phase::Compute,
        (false, false) => Phase::Output,
    }
}

impl Observer for StateAt {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        let (origin, time) = (time.origin, time.user());
        self.is_past |= time > instant_end(origin, self.time);
        if !self.is_past {
            // Neither the engine nor a replay passes on an event that cannot happen.
            let _ = self.board.apply(time, event);
            if let Event::Arrive(copy) = event
                && let Some(reached) = self.matrices.get_mut(&copy.task.source)
            {
                reached.insert(copy.dst, time);
            }
        }
    }
}
