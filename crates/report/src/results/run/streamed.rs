//! The files that show single tasks, which are fed as the run goes.

use std::collections::BTreeMap;

use makespan_engine::{Attempt, Observer, Summary};
use makespan_model::{Event, HostId, Part, Setup, State, Timestamp, node_id};
use makespan_study::Names;

use super::batsim::JobsFile;
use super::colours::users_by_colour;
use crate::output::{Folder, Sheet, WriteError, Written, cell};
use crate::words::{counted, duration, setting};
use crate::{Figure, Gantt, Playback, Report, Slice};

/// After a first submit this late, such as a Unix time, an axis of the user's times is unreadable.
const LATE_ORIGIN: f64 = 86_400.0;

/// The observer that writes `tasks.csv` and `jobs.csv`, and draws the Gantt chart and the playback.
pub struct StreamedFiles {
    names: Names,
    tasks: Sheet,
    jobs: Option<JobsFile>,
    gantt: Gantt,
    playback: Playback,
    /// The user's time from which both charts count.
    origin: f64,
    /// The user of each group in the charts, and the group of each user.
    users: Vec<usize>,
    groups: Vec<usize>,
    /// The cores of each node.
    cores: Vec<u32>,
    /// The node of the first lane. Hosts get none where all tasks run on VMs.
    first_lane: usize,
    /// When the tasks that wait for another attempt lost their last.
    lost_at: BTreeMap<makespan_model::TaskRef, f64>,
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
        let header = [
            "task", "user", "host", "cores", "submit", "assign", "start", "end", "finish", "state",
            "attempts",
        ];
        Ok(Self {
            tasks: folder.sheet("tasks.csv", header)?,
            jobs: JobsFile::new(folder, setup, &cores)?,
            gantt: Gantt::new(cores.len() - first_lane),
            playback: Playback::new(cores.len() - first_lane),
            origin: Some(setup.origin()).filter(|&first| first >= LATE_ORIGIN).unwrap_or(0.0),
            names,
            users,
            groups,
            cores,
            first_lane,
            lost_at: BTreeMap::new(),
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
        self.tasks.finish()?;
        self.jobs.map_or(Ok(()), JobsFile::finish)?;
        let names = &self.names;
        let lane_name = |lane| names.nodes.name(node_id(self.first_lane + lane));
        let lane_cores = |lane| self.cores[self.first_lane + lane];
        let user_name = |group: usize| names.users[self.users[group]].clone();
        let title = format!("{} {}", counted(summary.all.tasks(), "task"), setting(&names.setup));
        let mut subtitle = format!("Makespan {}", duration(summary.all.makespan()));
        if self.origin > 0.0 {
            let note = format!("Time 0 is the first submit, at {} s.", self.origin);
            subtitle = format!("{subtitle}. {note}");
            self.playback.note = Some(note);
        }
        let gantt = Figure::new(&title)
            .subtitle(subtitle)
            .panel(self.gantt.panel(lane_name, lane_cores, user_name));
        folder.plots(&[("gantt", gantt)])?;
        let page =
            result.write_files(folder)?.playback(&self.playback, lane_name, lane_cores, user_name);
        folder.finish(result, &page)
    }

    fn draw_outages(&mut self, summary: &Summary) {
        let mut nodes_of: BTreeMap<HostId, Vec<usize>> = BTreeMap::new();
        for (vm, host) in (self.names.nodes.hosts()..).zip(&summary.vm_hosts) {
            host.iter().for_each(|&host| nodes_of.entry(host).or_default().push(vm));
        }
        let end = summary.all.last_finish().unwrap_or(0.0);
        let shown = self.outages.iter().filter(|&&(_, from, to)| from <= end && to >= self.origin);
        for &(host, from, to) in shown {
            let from = (from - self.origin).max(0.0);
            let to = if to > end { f64::INFINITY } else { to - self.origin };
            let nodes = nodes_of.get(&host).into_iter().flatten().copied().chain([host.index()]);
            for node in nodes.filter(|&node| node >= self.first_lane) {
                let lane = node - self.first_lane;
                self.gantt.outage(lane, self.cores[node], from, to);
                self.playback.outage(lane, self.cores[node], from, to);
            }
        }
    }

    fn draw(&mut self, attempt: &Attempt<'_>) {
        let timeline = &attempt.timeline.in_user_time(-self.origin);
        let waiting_since = self.lost_at.remove(&timeline.task).unwrap_or(timeline.submit);
        if attempt.again {
            self.lost_at.insert(timeline.task, timeline.finish);
        }
        if !timeline.assign.is_nan() || timeline.state == State::Stuck {
            self.playback.waited(waiting_since, timeline.assign.min(f64::INFINITY));
        }
        // A flow is shown as a transfer to its destination.
        let flow =
            timeline.node.filter(|_| timeline.cores == 0).map(|node| Part { node, cores: 1 });
        for part in if flow.is_some() { flow.as_slice() } else { attempt.parts } {
            let makespan_model::Timeline { assign, start, end, finish, .. } = *timeline;
            let (lane, group) =
                (part.node.index() - self.first_lane, self.groups[timeline.user.index()]);
            let slice = Slice {
                lane,
                group,
                cores: part.cores,
                assign,
                start,
                end,
                finish,
                lost: timeline.state != State::Done,
            };
            self.gantt.push(slice);
            self.playback.push(slice, || self.names.timeline(timeline).task());
        }
    }
}

/// Whether some task is a flow, or is pinned to one of the `hosts`, and so needs no VM.
fn has_task_for_a_host(setup: &Setup, hosts: usize) -> bool {
    let lists = setup.users.iter().filter_map(|user| user.workload.list());
    let mut tasks = lists.flat_map(|list| &list.tasks);
    tasks.any(|task| task.request.cores() == 0 || task.on.is_some_and(|node| node.index() < hosts))
}

impl Observer for StreamedFiles {
    fn attempt(&mut self, attempt: &Attempt<'_>) {
        self.draw(attempt);
        let timeline = self.names.timeline(attempt.timeline);
        if let Some(jobs) = &mut self.jobs {
            jobs.attempt(attempt, timeline);
        }
        if !attempt.again {
            let (task, host) = (timeline.task(), timeline.host().unwrap_or_default());
            let times = (
                timeline.submit(),
                timeline.assign(),
                timeline.start(),
                timeline.end(),
                timeline.finish(),
            );
            let attempts = attempt.timeline.attempt + u32::from(timeline.assign().is_some());
            self.tasks.row((
                cell(&task),
                cell(timeline.user()),
                cell(&host),
                timeline.cores(),
                times,
                timeline.state().name(),
                attempts,
            ));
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

    fn wants_events(&self) -> bool {
        self.jobs.is_some()
    }

    fn event(&mut self, _: Timestamp, event: &Event<'_>) {
        if let (Some(jobs), Event::Assign(task, parts)) = (&mut self.jobs, event) {
            jobs.assign(*task, parts);
        }
    }
}
