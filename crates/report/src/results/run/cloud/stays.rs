//! Which VMs each host carries over time, and when it sleeps.

use std::collections::BTreeMap;

use makespan_model::{CloudEvent, HostId, NodeId, Setup, node_id};
use makespan_study::Names;

use crate::gantt::Subject;
use crate::playback::Course;
use crate::results::run::clock::ChartClock;
use crate::words::setting;
use crate::{Figure, Gantt, Page, Playback, Slice};

/// What the playback of tasks leaves of a page.
const BYTES_BESIDE_TASKS: usize = 1_500_000;

/// A chart with a lane for each host, fed with the events of a cloud.
pub(in crate::results::run) struct Stays {
    gantt: Gantt,
    playback: Playback,
    host_cores: Vec<u32>,
    /// The group and the cores of each VM.
    vms: Vec<(usize, u32)>,
    waiting: BTreeMap<NodeId, f64>,
    /// On the host of each VM that has one, and on the target of each that migrates.
    present: BTreeMap<NodeId, Stay>,
    coming: BTreeMap<NodeId, Stay>,
    asleep: BTreeMap<HostId, f64>,
    /// Whether the run is over, so that what is ended now has not come to its own end.
    is_closed: bool,
}

/// A time that has not come is NaN.
#[derive(Clone, Copy)]
struct Stay {
    host: HostId,
    source: Option<HostId>,
    since: f64,
    runs: f64,
    leaves: f64,
}

impl Stay {
    fn new(host: HostId, source: Option<HostId>, since: f64) -> Self {
        Self { host, source, since, runs: f64::NAN, leaves: f64::NAN }
    }
}

impl Stays {
    /// One, if the platform is a cloud.
    pub(in crate::results::run) fn new(setup: &Setup) -> Option<Self> {
        let (platform, hosts) = (&setup.platform, setup.platform.host_count());
        platform.cloud.as_ref()?;
        let vms = platform.vms.iter().enumerate().flat_map(|(number, group)| {
            std::iter::repeat_n((number, group.capacity.cores()), group.naming.members())
        });
        let clock = ChartClock::new(setup);
        let playback = clock.playback(hosts).of(Subject::VMS);
        Some(Self {
            gantt: Gantt::new(hosts).of(Subject::VMS).dated(clock.epoch),
            playback: if setup.users.is_empty() {
                playback
            } else {
                playback.within(BYTES_BESIDE_TASKS)
            },
            host_cores: platform.each_host().map(|group| group.capacity.cores()).collect(),
            vms: vms.collect(),
            waiting: BTreeMap::new(),
            present: BTreeMap::new(),
            coming: BTreeMap::new(),
            asleep: BTreeMap::new(),
            is_closed: false,
        })
    }

    pub(in crate::results::run) fn follow(&mut self, names: &Names, time: f64, event: CloudEvent) {
        match event {
            CloudEvent::Request(vm) => _ = self.waiting.insert(vm, time),
            CloudEvent::Refuse(vm) => self.end_wait(vm, time),
            CloudEvent::Place(vm, host) => {
                self.end_wait(vm, time);
                self.present.insert(vm, Stay::new(host, None, time));
            }
            CloudEvent::Ready(vm) => _ = self.present.entry(vm).and_modify(|stay| stay.runs = time),
            CloudEvent::Migrate(vm, target) => {
                let Some(stay) = self.present.get_mut(&vm) else { return };
                stay.leaves = time;
                self.coming.insert(vm, Stay::new(target, Some(stay.host), time));
            }
            CloudEvent::Land(vm, _) => {
                self.end_stay(names, vm, time);
                self.present.entry(vm).and_modify(|stay| stay.runs = time);
            }
            CloudEvent::Release(vm) => while self.end_stay(names, vm, time) {},
            CloudEvent::Sleep(host) => _ = self.asleep.insert(host, time),
            CloudEvent::Wake(host) => self.end_nap(host, time),
            CloudEvent::Close => {
                self.is_closed = true;
                while let Some(&vm) = self.present.keys().next() {
                    self.end_stay(names, vm, time);
                }
                Vec::from_iter(self.waiting.keys().copied())
                    .into_iter()
                    .for_each(|vm| self.end_wait(vm, time));
                Vec::from_iter(self.asleep.keys().copied())
                    .into_iter()
                    .for_each(|host| self.end_nap(host, time));
            }
        }
    }

    /// Adds the chart to the page, and gives it as a still picture too.
    pub(in crate::results::run) fn show(&self, names: &Names, page: Page) -> (Page, Figure) {
        let (host_name, cores) =
            (|host| names.nodes.name(node_id(host)), |host| self.host_cores[host]);
        let group_name = |group: usize| names.setup.platform.vms[group].naming.name.clone();
        let figure = Figure::new(format!("A run {}", setting(&names.setup)))
            .subtitle(ChartClock::new(&names.setup).subtitle(Subject::VMS.heading.to_owned()))
            .panel(self.gantt.panel(host_name, cores, group_name));
        (page.playback(&self.playback, host_name, cores, group_name), figure)
    }

    fn end_wait(&mut self, vm: NodeId, time: f64) {
        if let Some(since) = self.waiting.remove(&vm) {
            let (group, _) = self.vms[vm.index() - self.host_cores.len()];
            self.playback.push_course(Course::waiting(group, since, time), &[], Default::default);
        }
    }

    /// Draws a VM's present stay, in whose place the coming one goes. Says whether it had one.
    fn end_stay(&mut self, names: &Names, vm: NodeId, time: f64) -> bool {
        let Some(stay) = self.present.remove(&vm) else { return false };
        let next = self.coming.remove(&vm);
        self.present.extend(next.map(|next| (vm, next)));
        let (group, cores) = self.vms[vm.index() - self.host_cores.len()];
        let slice = Slice {
            lane: stay.host.index(),
            group,
            cores,
            assign: stay.since,
            start: stay.runs,
            end: stay.leaves,
            finish: time,
            lost: false,
            preempted: false,
        };
        let name = |host: HostId| names.nodes.name(host.node());
        let remark = || match (stay.source.map(name), next.map(|next| name(next.host))) {
            (Some(source), Some(target)) => format!("Comes from {source}, and leaves for {target}"),
            (Some(source), None) => format!("Comes from {source}"),
            (None, Some(target)) => format!("Leaves for {target}"),
            (None, None) => String::new(),
        };
        self.gantt.push(slice);
        let course =
            Course { is_open: self.is_closed, ..Course::waiting(group, stay.since, stay.since) };
        self.playback.push_course(course, &[slice], || (names.nodes.name(vm), remark()));
        true
    }

    fn end_nap(&mut self, host: HostId, time: f64) {
        if let Some(since) = self.asleep.remove(&host).filter(|&since| since < time) {
            let (lane, cores) = (host.index(), self.host_cores[host.index()]);
            self.gantt.reservation(lane, cores, since, time);
            self.playback.cover(since, time);
            let until = if self.is_closed { f64::INFINITY } else { time };
            self.playback.reservation(lane, cores, since, until, "Asleep");
        }
    }
}
