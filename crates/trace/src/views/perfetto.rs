//! Export to the JSON that Perfetto and Chrome's trace viewer read.
//!
//! Each host or VM is a process. Slices on a thread must nest, so a space-shared node has a thread
//! for each task that it runs at once, and all else that overlaps is made of async events.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use makespan_engine::{Attempt, Observer};
use makespan_model::{
    CloudEvent, Endpoint, Event, HostId, NodeId, Progress, Setup, Sharing, TaskRef, Timeline,
    Timestamp, Transfer,
};
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use super::Output;
use super::filter::Selection;
use crate::names::Names;
use crate::state::{CloudState, OpenTransfers, Stay};
use crate::{Error, Filter, Phase};

/// Viewers count nanoseconds in 63 bits, which is 292 years.
const LATEST: f64 = 9e18;
const BROKER: u64 = 1;

/// Where a slice goes.
#[derive(Clone, Copy)]
enum Track {
    Thread { pid: u64, tid: u64 },
    Async { pid: u64, id: u64, category: &'static str },
}

/// A thread of a node's process. In this order, the one that fell idle last is easy to find.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Thread {
    node: NodeId,
    /// The end of its last slice, in nanoseconds.
    idle_since: u64,
    tid: u64,
}

/// The observer that writes Chrome's trace event format.
pub struct Perfetto<W: Write> {
    out: Output<W>,
    names: Names,
    selection: Selection,
    is_time_shared: Vec<bool>,
    /// For each node met so far, its process id and how many threads it has.
    processes: FxHashMap<NodeId, (u64, u32)>,
    threads: BTreeSet<Thread>,
    /// Processes, threads and async slices draw on one count, so that no two share an id.
    last_id: u64,
    transfers: OpenTransfers,
    down: BTreeMap<HostId, f64>,
    cloud: CloudState,
    /// What the tasks that wait for another attempt have kept.
    progress: FxHashMap<TaskRef, Progress>,
    latest: f64,
}

impl<W: Write> Perfetto<W> {
    /// An export of a run of `setup`. A slice that meets the filter's times is written whole.
    pub fn new(
        out: W,
        setup: &Setup,
        vm_hosts: &[Option<HostId>],
        filter: &Filter,
    ) -> Result<Self, Error> {
        let (names, platform) = (Names::new(setup, vm_hosts), &setup.platform);
        let nodes = platform.each_host().map(|group| group.capacity).chain(platform.each_vm());
        let mut export = Self {
            out: Output::new(out),
            selection: Selection::new(filter, &names)?,
            names,
            is_time_shared: nodes.map(|node| node.sharing == Sharing::Time).collect(),
            processes: FxHashMap::default(),
            threads: BTreeSet::new(),
            last_id: BROKER,
            transfers: OpenTransfers::default(),
            down: BTreeMap::new(),
            cloud: CloudState::default(),
            progress: FxHashMap::default(),
            latest: 0.0,
        };
        let broker = json!({
            "ph": "M",
            "name": "process_name",
            "pid": BROKER,
            "args": { "name": "broker" },
        });
        export.out.write(|out| write!(out, "{{\"traceEvents\":[\n{broker}"));
        Ok(export)
    }

    /// Completes the file, also after a replay that broke off, or gives the first error in writing.
    pub fn finish(mut self) -> io::Result<W> {
        for (host, since) in std::mem::take(&mut self.down) {
            self.outage(host, since, self.latest);
        }
        self.reservations();
        let CloudState { vms, asleep } = std::mem::take(&mut self.cloud);
        vms.into_iter().for_each(|(vm, stay)| self.stay(vm, stay, self.latest));
        asleep.into_iter().for_each(|(host, since)| self.nap(host, since, self.latest));
        self.out.write(|out| writeln!(out, "\n]}}"));
        self.out.finish()
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    fn metadata(&mut self, name: &str, pid: u64, tid: u64, args: Value) {
        let event = json!({ "ph": "M", "name": name, "pid": pid, "tid": tid, "args": args });
        self.out.write(|out| write!(out, ",\n{event}"));
    }

    fn process(&mut self, node: NodeId) -> u64 {
        if let Some(&(pid, _)) = self.processes.get(&node) {
            return pid;
        }
        let (pid, mut name) = (self.new_id(), self.names.nodes.name(node));
        let cloud = self.names.setup.platform.cloud.as_ref();
        let stays = cloud.is_none_or(|cloud| !cloud.vms_change_hosts());
        if let Some(host) = self.names.host_of(node).filter(|&host| stays && node != host.node()) {
            name = format!("{name} on {}", self.names.nodes.name(host.node()));
        }
        self.processes.insert(node, (pid, 0));
        self.metadata("process_name", pid, pid, json!({ "name": name }));
        self.metadata("process_sort_index", pid, pid, json!({ "sort_index": node.index() + 1 }));
        pid
    }

    /// The track for a task's slice. Attempts come in order of finish, so reusing the thread that
    /// fell idle last keeps threads fewest.
    fn track(&mut self, node: NodeId, from: u64, until: u64) -> Track {
        let pid = self.process(node);
        if self.is_time_shared[node.index()] {
            return Track::Async { pid, id: self.new_id(), category: "task" };
        }
        let earliest = Thread { node, idle_since: 0, tid: 0 };
        let latest = Thread { node, idle_since: from, tid: u64::MAX };
        let idle = self.threads.range(earliest..=latest).next_back().copied();
        let tid = if let Some(idle) = idle {
            self.threads.remove(&idle);
            idle.tid
        } else {
            let tid = self.new_id();
            let (_, slots) = self.processes.entry(node).or_default();
            let name = format!("slot {slots}");
            *slots += 1;
            self.metadata("thread_name", pid, tid, json!({ "name": name }));
            tid
        };
        self.threads.insert(Thread { node, idle_since: until, tid });
        Track::Thread { pid, tid }
    }

    /// Begins a slice that has `args`, or else ends it. A start and a duration would be rounded
    /// separately by the viewer, which can make neighbours overlap.
    fn edge(&mut self, track: Track, name: &str, nanoseconds: u64, args: Option<&str>) {
        self.out.write(|out| {
            match track {
                Track::Thread { pid, tid } => {
                    let phase = if args.is_some() { 'B' } else { 'E' };
                    write!(out, ",\n{{\"ph\":\"{phase}\",\"pid\":{pid},\"tid\":{tid}")?;
                }
                Track::Async { pid, id, category } => {
                    let phase = if args.is_some() { 'b' } else { 'e' };
                    write!(out, ",\n{{\"ph\":\"{phase}\",\"pid\":{pid},\"tid\":{pid}")?;
                    write!(out, r#","cat":"{category}","id2":{{"local":"{id:#x}"}}"#)?;
                }
            }
            write!(out, r#","ts":{}.{:03},"name":"#, nanoseconds / 1000, nanoseconds % 1000)?;
            serde_json::to_writer(&mut *out, name)?;
            match args {
                None | Some("") => write!(out, "}}"),
                Some(args) => write!(out, r#","args":{args}}}"#),
            }
        });
    }

    fn span(&mut self, pid: u64, category: &'static str, name: &str, times: [f64; 2], args: &str) {
        let track = Track::Async { pid, id: self.new_id(), category };
        let [from, until] = in_order(times);
        self.edge(track, name, from, Some(args));
        self.edge(track, name, until, None);
    }

    fn outage(&mut self, host: HostId, from: f64, until: f64) {
        if self.selection.has_times(from, until) && self.selection.has_outage(&self.names, host) {
            let pid = self.process(host.node());
            self.span(pid, "outage", "down", [from, until], "");
        }
    }

    /// Adds the stretch that an event of a cloud ends.
    fn follow_cloud(&mut self, time: f64, event: CloudEvent) {
        if let Some(vm) = event.parts().1
            && let Some(&stay) = self.cloud.vms.get(&vm)
        {
            self.stay(vm, stay, time);
        } else if let CloudEvent::Wake(host) = event
            && let Some(&since) = self.cloud.asleep.get(&host)
        {
            self.nap(host, since, time);
        }
        // Neither the engine nor a replay passes on an event that cannot happen.
        let _ = self.cloud.apply(time, event);
    }

    fn stay(&mut self, vm: NodeId, Stay { phase, host, target, since }: Stay, until: f64) {
        let nodes = [host, target].into_iter().flatten().map(HostId::node).chain([vm]);
        if since < until
            && self.selection.has_times(since, until)
            && self.selection.has_machine(nodes)
        {
            let pid = host.map_or(BROKER, |host| self.process(host.node()));
            let name = format!("{} {}", self.names.nodes.name(vm), phase.name());
            let target = target.map(|host| json!({ "to": self.names.nodes.name(host.node()) }));
            let args = target.map(|args| args.to_string()).unwrap_or_default();
            self.span(pid, "vm", &name, [since, until], &args);
        }
    }

    fn nap(&mut self, host: HostId, from: f64, until: f64) {
        if self.selection.has_times(from, until) && self.selection.has_machine([host.node()]) {
            let pid = self.process(host.node());
            self.span(pid, "sleep", "asleep", [from, until], "");
        }
    }

    /// Adds maintenance and reservations, as far as they lie within the run.
    fn reservations(&mut self) {
        for reservation in &self.names.setup.platform.clone().reservations {
            let times = [reservation.at.max(self.names.origin), reservation.until.min(self.latest)];
            if times[0] >= times[1] || !self.selection.has_times(times[0], times[1]) {
                continue;
            }
            let name = reservation.name.as_deref().unwrap_or("maintenance");
            for host in Vec::from_iter(self.selection.reserved_hosts(&self.names, reservation)) {
                let pid = self.process(host.node());
                self.span(pid, "reservation", name, times, "");
            }
        }
    }

    fn transfer(&mut self, transfer: &Transfer, from: f64, until: f64) {
        let names = &self.names;
        if !self.selection.has_times(from, until) || !self.selection.has_transfer(names, transfer) {
            return;
        }
        let (user, task) = (names.user(transfer.task), names.task(transfer.task));
        let src = names.nodes.endpoint(transfer.src);
        let args = json!({ "user": user, "task": task, "src": src, "bytes": transfer.bytes });
        let pid = match transfer.dst {
            Endpoint::Broker => BROKER,
            Endpoint::Host(host) => self.process(host.node()),
        };
        self.span(pid, "transfer", "incoming data", [from, until], &args.to_string());
    }
}

/// Nanoseconds that never decrease. A time that never came counts as the one after it.
fn in_order<const N: usize>(mut times: [f64; N]) -> [u64; N] {
    for index in (1..N).rev() {
        times[index - 1] = times[index - 1].min(times[index]);
    }
    times.map(|time| (time * 1e9).round().min(LATEST) as u64)
}

impl<W: Write> Observer for Perfetto<W> {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        let Timeline { task, assign, start, end, finish, state, .. } = *attempt.timeline;
        let earlier = self.progress.remove(&task).unwrap_or_default();
        if attempt.again {
            self.progress.entry(task).or_insert(earlier).add(attempt.timeline);
        }
        if !self.selection.has_times(assign, finish) || !self.selection.has_task(&self.names, task)
        {
            return;
        }
        let times = in_order([assign, start, end, finish]);
        for part in attempt.parts {
            if !self.selection.has_any(&self.names, [part.node]) {
                continue;
            }
            let (user, id) = (self.names.user(task), self.names.task(task));
            let name = format!("{user} {id}");
            let mut args = json!({
                "user": user, "task": id, "cores": part.cores, "state": state.name(),
                "attempt": attempt.timeline.attempt, "wait_s": earlier.wait(attempt.timeline),
            });
            if attempt.task.request.gpus() > 0 {
                args["gpus"] = attempt.task.request.gpus().into();
            }
            if let Some(partition) = self.names.partition(task) {
                args["partition"] = partition.into();
            }
            if attempt.parts.len() > 1 {
                args["hosts"] = attempt.parts.len().into();
            }
            if !self.names.is_measured(task) {
                args["measured"] = false.into();
            }
            let track = self.track(part.node, times[0], times[3]);
            self.edge(track, &name, times[0], Some(&args.to_string()));
            let phases = [Phase::Input, Phase::Compute, Phase::Output];
            for (phase, ends) in phases.iter().zip(times.windows(2)) {
                if ends[0] < ends[1] {
                    self.edge(track, phase.name(), ends[0], Some(""));
                    self.edge(track, phase.name(), ends[1], None);
                }
            }
            self.edge(track, &name, times[3], None);
        }
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        if !up {
            self.down.insert(host, time);
        } else if let Some(since) = self.down.remove(&host) {
            self.outage(host, since, time);
        }
    }

    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        let time = time.user();
        self.latest = self.latest.max(time);
        self.names.follow(event);
        match event {
            Event::Cloud(event) => self.follow_cloud(time, *event),
            Event::Send(transfer) => self.transfers.send(time, transfer),
            Event::Arrive(transfer) => {
                if let Some(sent) = self.transfers.arrive(transfer) {
                    self.transfer(transfer, sent, time);
                }
            }
            _ => {}
        }
    }
}
