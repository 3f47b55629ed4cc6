//! Following a run up to one moment.

use makespan_engine::Observer;
use makespan_model::{Endpoint, Event, HostId, Setup, TaskRef, Timestamp, Transfer};
use rustc_hash::{FxHashMap, FxHashSet};

use super::filter::Selection;
use super::{InFlight, Phase, Reserved, Running, Snapshot, VmState, Waiting, instant_end};
use crate::names::Names;
use crate::state::{OpenAttempt, RunState};
use crate::{Error, Filter};

/// The observer that takes a [`Snapshot`].
pub struct StateAt {
    time: f64,
    names: Names,
    selection: Selection,
    run_state: RunState,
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
        Ok(Self {
            time,
            names,
            selection,
            run_state: RunState::default(),
            matrices,
            is_past: false,
        })
    }

    /// Whether a later event has come. Of a broken trace, the snapshot is complete only then.
    pub fn is_past(&self) -> bool {
        self.is_past
    }

    /// What the events so far amount to.
    pub fn snapshot(&self) -> Snapshot {
        let Self { names, selection, run_state, .. } = self;
        let down = run_state.down.iter().filter(|&(&host, _)| selection.has_outage(names, host));
        let asleep = run_state.cloud.asleep.iter();
        let asleep = asleep.filter(|(host, _)| selection.has_machine([host.node()]));
        Snapshot {
            time: self.time,
            running: self.running(),
            waiting: self.waiting(),
            in_flight: self.in_flight(),
            down: down.map(|(&host, &since)| (names.nodes.name(host.node()), since)).collect(),
            reserved: self.reserved(),
            vm_states: self.vms(),
            asleep: asleep.map(|(&host, &since)| (names.nodes.name(host.node()), since)).collect(),
        }
    }

    fn vms(&self) -> Vec<VmState> {
        let name = |host: HostId| self.names.nodes.name(host.node());
        let shown = self.run_state.cloud.vms.iter().filter(|(vm, stay)| {
            let hosts = [stay.host, stay.target].into_iter().flatten();
            self.selection.has_machine(hosts.map(HostId::node).chain([**vm]))
        });
        let states = shown.map(|(&vm, stay)| VmState {
            vm: self.names.nodes.name(vm),
            phase: stay.phase,
            host: stay.host.map(name),
            target: stay.target.map(name),
            since: stay.since,
        });
        states.collect()
    }

    fn reserved(&self) -> Vec<Reserved> {
        let Self { names, selection, .. } = self;
        let reservations = names.setup.platform.reservations.iter();
        let current = reservations.filter(|it| (it.at..it.until).contains(&self.time));
        let reserved = current.map(|it| Reserved {
            name: it.name.clone(),
            hosts: selection
                .reserved_hosts(names, it)
                .map(|host| names.nodes.name(host.node()))
                .collect(),
            since: it.at,
            until: it.until,
        });
        reserved.filter(|reserved| !reserved.hosts.is_empty()).collect()
    }

    /// When a task's present phase began. Its input starts only once its user's broadcast matrix
    /// has reached the host, and until then there is none.
    fn began(&self, open: &OpenAttempt) -> Option<f64> {
        match (phase(open), self.matrices.get(&open.timeline.task.source)) {
            (Phase::Input, Some(reached)) => {
                let host = Endpoint::Host(self.names.host_of(open.timeline.node?)?);
                Some(reached.get(&host)?.max(open.timeline.assign))
            }
            _ => Some(open.since),
        }
    }

    fn running(&self) -> Vec<Running> {
        let Self { names, selection, run_state, .. } = self;
        let is_shown = |open: &&OpenAttempt| {
            open.task.request.cores() > 0
                && selection.has_task(names, open.timeline.task)
                && selection.has_any(names, open.parts.iter().map(|part| part.node))
        };
        let mut open_attempts = Vec::from_iter(run_state.open_attempts().filter(is_shown));
        open_attempts.sort_unstable_by_key(|open| (open.timeline.node, open.timeline.task));
        let running = |open: &OpenAttempt| Running {
            user: names.user(open.timeline.task).to_owned(),
            task: names.task(open.timeline.task).into_owned(),
            hosts: open
                .parts
                .iter()
                .map(|part| (names.nodes.name(part.node), part.cores))
                .collect(),
            gpus: open.task.request.gpus(),
            partition: names.partition(open.timeline.task).map(str::to_owned),
            preemptions: open.preemptions,
            measured: names.is_measured(open.timeline.task),
            phase: phase(open),
            since: self.began(open).unwrap_or(open.timeline.assign),
        };
        open_attempts.into_iter().map(running).collect()
    }

    fn waiting(&self) -> Vec<Waiting> {
        let Self { names, selection, run_state, .. } = self;
        let ranges = run_state
            .waiting
            .iter()
            .filter(|range| selection.has_any(names, range.submission.task.on));
        let chosen = ranges.flat_map(|range| {
            by_record(names, range.first, range.last)
                .into_iter()
                .flat_map(|(first, last)| selection.tasks_within(names, first, last))
                .map(|ends| (ends, &range.submission))
        });
        let mut chosen = Vec::from_iter(chosen);
        chosen.sort_unstable_by_key(|&(ends, _)| ends);
        let waiting = chosen.into_iter().map(|((first, last), submission)| Waiting {
            user: names.user(first).to_owned(),
            first: names.task(first).into_owned(),
            last: names.task(last).into_owned(),
            count: last.index - first.index + 1,
            cores: submission.task.request.cores(),
            gpus: submission.task.request.gpus(),
            partition: names.partition(first).map(str::to_owned),
            preemptions: submission.preemptions,
            measured: names.is_measured(first),
            submit: submission.task.submit,
        });
        waiting.collect()
    }

    fn in_flight(&self) -> Vec<InFlight> {
        let Self { names, selection, run_state, .. } = self;
        let awaiting = run_state.transfers.iter().map(|(_, transfer)| transfer.task);
        let awaiting =
            FxHashSet::from_iter(awaiting.filter(|task| !self.matrices.contains_key(&task.source)));
        // Inputs and outputs have no events of their own. An input sets out after parents' results.
        let own_transfer = |open: &OpenAttempt| {
            let (task, user) = (open.timeline.task, open.timeline.user);
            let host = Endpoint::Host(names.host_of(open.timeline.node?)?);
            let (src, dst, bytes) = match phase(open) {
                Phase::Input if !awaiting.contains(&task) => {
                    (Endpoint::Broker, host, open.task.input)
                }
                Phase::Output => (host, Endpoint::Broker, open.task.output),
                _ => return None,
            };
            open.task
                .nature
                .staged
                .then_some((self.began(open)?, Transfer { task, user, src, dst, bytes }))
        };
        let all = run_state
            .transfers
            .iter()
            .copied()
            .chain(run_state.open_attempts().filter_map(own_transfer));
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

/// Splits consecutive tasks, given by the first and the last, wherever their partition changes, or
/// whether they are measured.
fn by_record(names: &Names, first: TaskRef, last: TaskRef) -> Vec<(TaskRef, TaskRef)> {
    if names.listed(first).is_none() {
        return vec![(first, last)];
    }
    let tasks = Vec::from_iter((first.index..=last.index).map(|index| TaskRef { index, ..first }));
    let record = |task| (names.partition(task), names.is_measured(task));
    let alike = tasks.chunk_by(|&a, &b| record(a) == record(b));
    alike.map(|tasks| (tasks[0], tasks[tasks.len() - 1])).collect()
}

fn phase(open: &OpenAttempt) -> Phase {
    if open.timeline.start.is_nan() {
        Phase::Input
    } else if open.timeline.end.is_nan() {
        Phase::Compute
    } else {
        Phase::Output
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
            let _ = self.run_state.apply(time, event);
            self.names.follow(event);
            if let Event::Arrive(copy) = event
                && let Some(reached) = self.matrices.get_mut(&copy.task.source)
            {
                reached.insert(copy.dst, time);
            }
        }
    }
}
