//! The files that show single tasks, which are fed as the run goes.

use std::collections::BTreeMap;

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{Event, HostId, Part, Setup, State, TaskRef, Timeline, Timestamp, node_id};
use makespan_study::Names;

use super::batsim::JobsFile;
use super::clock::ChartClock;
use super::cloud::Stays;
use super::colours::users_by_colour;
use super::plots::ClusterPlots;
use super::power::power_over_time;
use super::tasks::{History, TasksFile, gpus_of};
use crate::output::{Folder, WriteError, Written};
use crate::playback::{Course, HostShares, Outcome};
use crate::words::{capitalised, counted, duration, setting};
use crate::{Figure, Gantt, Page, Playback, Report, Slice};

/// The observer that writes `tasks.csv` and `jobs.csv`, and draws the charts and the playback.
pub struct StreamedFiles {
    names: Names,
    tasks: TasksFile,
    jobs: Option<JobsFile>,
    gantt: Gantt,
    playback: Playback,
    plots: ClusterPlots,
    stays: Option<Stays>,
    clock: ChartClock,
    /// The user of each group in the charts, and the group of each user.
    users: Vec<usize>,
    groups: Vec<usize>,
    /// The cores of each node.
    cores: Vec<u32>,
    /// The node of the first lane. Hosts get none where all tasks run on VMs.
    first_lane: usize,
    /// Those of the tasks that wait for another attempt.
    histories: BTreeMap<TaskRef, History>,
    outages: Vec<(HostId, f64, f64)>,
    /// Which of those still go on.
    down: BTreeMap<HostId, usize>,
}

impl StreamedFiles {
    /// Begins the files of a run of `setup`.
    pub fn new(folder: &Folder, setup: &Setup) -> Result<Self, WriteError> {
        let names = Names::new(setup);
        let (platform, hosts) = (&names.setup.platform, names.nodes.hosts());
        let cores: Vec<u32> = platform
            .each_host()
            .map(|group| group.capacity)
            .chain(platform.each_vm())
            .map(|node| node.cores())
            .collect();
        let only_vms = cores.len() > hosts && !has_task_for_a_host(setup, hosts);
        let first_lane = if only_vms { hosts } else { 0 };
        let users = users_by_colour(&names.setup);
        let mut groups = Vec::from_iter(0..users.len());
        groups.sort_unstable_by_key(|&group| users[group]);
        let clock = ChartClock::new(setup);
        Ok(Self {
            tasks: TasksFile::new(folder, setup)?,
            jobs: JobsFile::new(folder, setup, &cores)?,
            gantt: Gantt::new(cores.len() - first_lane).dated(clock.epoch),
            playback: clock.playback(cores.len() - first_lane),
            plots: ClusterPlots::new(setup),
            stays: Stays::new(setup),
            clock,
            names,
            users,
            groups,
            cores,
            first_lane,
            histories: BTreeMap::new(),
            outages: Vec::new(),
            down: BTreeMap::new(),
        })
    }

    /// As [`Report::save`], for the `result` of the run that was watched and gave `summary`.
    pub fn save(
        mut self,
        folder: &Folder,
        result: &impl Report,
        summary: &Summary,
    ) -> Result<Written, WriteError> {
        self.draw_outages(summary);
        self.draw_reservations(summary);
        self.tasks.finish()?;
        self.jobs.map_or(Ok(()), JobsFile::finish)?;
        if self.names.setup.users.is_empty() {
            let (setup, page) = (&self.names.setup, result.write_files(folder)?);
            let title = format!("A run {}", setting(setup));
            let power = power_over_time(folder, (setup, summary), &title)?;
            let figures = Vec::from_iter(power.map(|figure| ("power", figure)));
            let page = folder.illustrate(page, &figures)?;
            return folder.finish(result, &show_stays(self.stays, &self.names, folder, page)?);
        }
        let names = &self.names;
        self.playback.host_shares = host_shares(&names.setup, summary, self.first_lane);
        let lane_name = |lane| names.nodes.name(node_id(self.first_lane + lane));
        let lane_cores = |lane| self.cores[self.first_lane + lane];
        let user_name = |group: usize| names.users[self.users[group]].clone();
        let title = format!("{} {}", counted(summary.all.tasks(), "task"), setting(&names.setup));
        let mut subtitle = format!("Makespan {}", duration(summary.all.makespan()));
        if summary.unmeasured.tasks() > 0 {
            let others = counted(summary.unmeasured.tasks(), "more task");
            subtitle += &format!(", without {others} drawn here but not measured");
        }
        let gantt = Figure::new(&title)
            .subtitle(self.clock.subtitle(subtitle))
            .panel(self.gantt.panel(lane_name, lane_cores, user_name));
        let waits = self.plots.waits(&title, summary).map(|figure| ("waits", figure));
        let mut over_time = self.plots.over_time(&title, self.clock);
        let power = power_over_time(folder, (&names.setup, summary), &title)?;
        over_time.extend(power.map(|figure| ("power", figure)));
        let mut page = result.write_files(folder)?;
        if let Some((_, waits)) = &waits {
            page = page.figure(waits);
        }
        page = page.playback(&self.playback, lane_name, lane_cores, user_name);
        page = show_stays(self.stays, names, folder, page)?;
        page = over_time.iter().fold(page, |page, (_, figure)| page.figure(figure));
        folder
            .plots(&Vec::from_iter([("gantt", gantt)].into_iter().chain(waits).chain(over_time)))?;
        folder.finish(result, &page)
    }

    fn draw_outages(&mut self, summary: &Summary) {
        let mut nodes_of: BTreeMap<HostId, Vec<usize>> = BTreeMap::new();
        for (vm, host) in (self.names.nodes.hosts()..).zip(&summary.vm_hosts) {
            host.iter().for_each(|&host| nodes_of.entry(host).or_default().push(vm));
        }
        let end = end_of(summary);
        let shown =
            self.outages.iter().filter(|&&(_, from, to)| from <= end && to >= self.clock.origin);
        for &(host, from, to) in shown {
            let from = (from - self.clock.origin).max(0.0);
            let to = if to > end { f64::INFINITY } else { to - self.clock.origin };
            let nodes = nodes_of.get(&host).into_iter().flatten().copied().chain([host.index()]);
            for node in nodes.filter(|&node| node >= self.first_lane) {
                let lane = node - self.first_lane;
                self.gantt.outage(lane, self.cores[node], from, to);
                self.playback.outage(lane, self.cores[node], from, to);
            }
        }
    }

    fn draw_reservations(&mut self, summary: &Summary) {
        let (setup, end) = (&self.names.setup, end_of(summary));
        for reservation in &setup.platform.reservations {
            let [from, to] = [reservation.at.max(self.clock.origin), reservation.until.min(end)]
                .map(|time| time - self.clock.origin);
            if from >= to {
                continue;
            }
            let until = if reservation.until > end { f64::INFINITY } else { to };
            let reason = reservation
                .name
                .as_ref()
                .map_or("Maintenance".to_owned(), |name| format!("Reservation {name}"));
            let has = |host: usize| reservation.hosts.iter().any(|hosts| hosts.contains(&host));
            let vms = (self.names.nodes.hosts()..).zip(&summary.vm_hosts);
            let vms = vms.filter(|(_, host)| host.is_some_and(|host| has(host.index())));
            let nodes = reservation.hosts.iter().cloned().flatten().chain(vms.map(|(vm, _)| vm));
            for node in nodes.filter(|&node| node >= self.first_lane) {
                let (lane, cores) = (node - self.first_lane, self.cores[node]);
                self.gantt.reservation(lane, cores, from, to);
                self.playback.reservation(lane, cores, from, until, &reason);
            }
        }
    }

    /// Draws an attempt, before which its task had been waiting `since`.
    fn draw(&mut self, attempt: &Attempt<'_>, since: f64) {
        let timeline = &attempt.timeline.in_user_time(-self.clock.origin);
        let workload = &self.names.setup.users[timeline.task.source as usize].workload;
        let record = workload.record(timeline.task.index);
        let (gpus, partition) =
            (gpus_of(&self.names, attempt), workload.partition(timeline.task.index));
        let since = since - self.clock.origin;
        let has_queued = !timeline.assign.is_nan() || timeline.state == State::Stuck;
        let until = if has_queued { timeline.assign.min(f64::INFINITY) } else { since };
        if has_queued {
            self.plots.waited(partition, gpus, since, until);
        }
        self.plots.computed(gpus, timeline.start, timeline.end);
        // A flow is shown as a transfer to its destination.
        let flow =
            timeline.node.filter(|_| timeline.cores == 0).map(|node| Part { node, cores: 1 });
        let parts = if flow.is_some() { flow.as_slice() } else { attempt.parts };
        let Timeline { task, cores, assign, start, end, finish, state, .. } = *timeline;
        let group = self.groups[timeline.user.index()];
        let slices = Vec::from_iter(parts.iter().map(|part| Slice {
            lane: part.node.index() - self.first_lane,
            group,
            cores: part.cores,
            assign,
            start,
            end,
            finish,
            lost: !matches!(state, State::Done | State::Suspended),
            preempted: state.is_preemption(),
        }));
        slices.iter().for_each(|&slice| self.gantt.push(slice));
        let (is_measured, recorded_wait) = (record.is_measured, record.recorded_wait);
        let outcome =
            Outcome { task, state, again: attempt.again, is_measured, cores, gpus, recorded_wait };
        let course = Course { outcome: Some(outcome), ..Course::waiting(group, since, until) };
        let name = || self.names.timeline(timeline).task();
        let texts = || (name(), remark(parts.len(), gpus, partition, is_measured));
        self.playback.push_course(course, &slices, texts);
    }
}

/// What the cores of the lanes are worth, unless that changes as the run goes.
fn host_shares(setup: &Setup, summary: &Summary, first_lane: usize) -> Option<HostShares> {
    let platform = &setup.platform;
    if platform.cloud.as_ref().is_some_and(|it| it.shares_hosts() || it.vms_change_hosts()) {
        return None;
    }
    let hosts = Vec::from_iter(platform.each_host().map(|group| group.capacity));
    let vms = platform.each_vm().zip(&summary.vm_hosts);
    let mut weights = Vec::from_iter(
        vms.map(|(vm, host)| host.map_or(0.0, |host| vm.speed / hosts[host.index()].speed)),
    );
    if !weights.is_empty() {
        weights.splice(..0, std::iter::repeat_n(1.0, hosts.len() - first_lane));
    }
    Some(HostShares { weights, host_cores: hosts.iter().map(|it| u64::from(it.cores())).sum() })
}

fn show_stays(
    stays: Option<Stays>,
    names: &Names,
    folder: &Folder,
    page: Page,
) -> Result<Page, WriteError> {
    let Some(stays) = stays else { return Ok(page) };
    let (page, figure) = stays.show(names, page);
    folder.plots(&[("hosts", figure)]).map(|()| page)
}

/// The last finish of any task, measured or not.
fn end_of(summary: &Summary) -> f64 {
    let finishes = [summary.all.last_finish(), summary.unmeasured.last_finish()];
    finishes.into_iter().flatten().fold(0.0, f64::max)
}

/// What the page tells of a task besides its cores and times.
fn remark(hosts: usize, gpus: u32, partition: &str, is_measured: bool) -> String {
    let parts = [
        (gpus > 0).then(|| counted(gpus.into(), "GPU") + if hosts > 1 { " in all" } else { "" }),
        (!partition.is_empty()).then(|| format!("partition {partition}")),
        (!is_measured).then(|| "not measured".to_owned()),
    ];
    capitalised(&Vec::from_iter(parts.into_iter().flatten()).join(", "))
}

/// Whether some task is a flow, or is pinned to one of the `hosts`, and so needs no VM.
fn has_task_for_a_host(setup: &Setup, hosts: usize) -> bool {
    let lists = setup.users.iter().filter_map(|user| user.workload.list());
    let mut tasks = lists.flat_map(|list| &list.tasks);
    tasks.any(|task| task.request.cores() == 0 || task.on.is_some_and(|node| node.index() < hosts))
}

impl Observer for StreamedFiles {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        let task = attempt.timeline.task;
        let history = self.histories.remove(&task).unwrap_or_default();
        self.draw(attempt, history.finish.unwrap_or(attempt.timeline.submit));
        let workload = &self.names.setup.users[task.source as usize].workload;
        let record = workload.record(task.index);
        if let Some(jobs) = &mut self.jobs {
            let timeline = self.names.timeline(attempt.timeline);
            jobs.attempt(attempt, timeline, history, record.is_measured);
        }
        let history = history.after(attempt);
        if attempt.again {
            self.histories.insert(task, history);
        } else if record.is_measured
            && let Some(wait) = self.tasks.add(&self.names, attempt, history)
            && let Some(recorded) = record.recorded_wait
        {
            self.plots.compare(workload.partition(task.index), recorded, wait);
        }
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        if !up {
            self.down.insert(host, self.outages.len());
            self.outages.push((host, time, f64::INFINITY));
        } else if let Some(outage) = self.down.remove(&host) {
            self.outages[outage].2 = time;
        }
    }

    fn wants_power(&self) -> bool {
        true
    }

    fn wants_events(&self) -> bool {
        self.jobs.is_some() || self.stays.is_some()
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        if let (Some(stays), Event::Cloud(event)) = (&mut self.stays, event) {
            stays.follow(&self.names, time.user() - self.clock.origin, *event);
        }
        if let (Some(jobs), Event::Assign(task, parts)) = (&mut self.jobs, event) {
            jobs.assign(*task, parts);
        }
    }
}
