//! From a line to its event.

use makespan_model::{
    CloudEvent, Endpoint, Event, HostId, Nature, NodeId, Overrun, Part, Resources, State, Task,
    TaskRef, Timing, Transfer, UserId, host_id, user_id,
};
use rustc_hash::FxHashMap;

use super::json_problem;
use super::line::{Kind, Line};
use crate::names::Names;

/// Every index in the events that it gives is one that the setup has.
pub(crate) struct Decoder {
    names: Names,
    origin: f64,
    users: FxHashMap<String, UserId>,
    /// The number of tasks of each entry of the setup's users.
    task_counts: Vec<u64>,
    /// What the latest event borrows.
    task: Task,
    parts: Vec<Part>,
}

impl Decoder {
    pub(crate) fn new(names: Names, origin: f64) -> Self {
        // In reverse, so that a name stands for the first who bears it.
        let users = names.users.iter().enumerate().rev();
        Self {
            users: users.map(|(index, name)| (name.clone(), user_id(index))).collect(),
            task_counts: names.setup.users.iter().map(|user| user.workload.task_count()).collect(),
            names,
            origin,
            task: Task::new(0.0),
            parts: Vec::new(),
        }
    }

    /// Gives the time of a line, counted from the origin, and its event.
    pub(crate) fn decode(&mut self, text: &str) -> Result<(f64, Event<'_>), String> {
        let line = &mut Line::default();
        if line.scan(text).is_none() {
            *line = serde_json::from_str(text).map_err(|error| json_problem(&error))?;
        }
        let time = line.elapsed.unwrap_or(line.t.0 - self.origin);
        if let Kind::Down | Kind::Up = line.event {
            return Ok((time, Event::Host(self.host(&line.host)?, line.event == Kind::Up)));
        }
        if let Some(event) = self.cloud(line)? {
            return Ok((time, Event::Cloud(event)));
        }
        let (name, user) = self.subject(line)?;
        let event = match line.event {
            Kind::Submit => {
                self.task = self.demands(line, name, user)?;
                Event::Submit(name, user, &self.task)
            }
            Kind::Assign => {
                self.read_parts(line)?;
                Event::Assign(name, &self.parts)
            }
            Kind::Start => Event::Start(name),
            Kind::End => Event::End(name, line.delay.0),
            Kind::Finish => Event::Finish(name, state(line)?, line.again),
            Kind::Drop => Event::Drop(name, state(line)?),
            kind => {
                let (src, dst) = (self.endpoint(&line.src)?, self.endpoint(&line.dst)?);
                let transfer = Transfer { task: name, user, src, dst, bytes: line.bytes.0 };
                if kind == Kind::Send { Event::Send(transfer) } else { Event::Arrive(transfer) }
            }
        };
        Ok((time, event))
    }

    #[inline]
    fn cloud(&self, line: &Line) -> Result<Option<CloudEvent>, String> {
        let host = || self.host(&line.host);
        let vm = || {
            let vm = self.names.nodes.find(&line.vm);
            let vm = vm.filter(|node| node.index() >= self.names.nodes.hosts());
            vm.ok_or_else(|| unknown("VM", &line.vm))
        };
        Ok(Some(match line.event {
            Kind::Request => CloudEvent::Request(vm()?),
            Kind::Refuse => CloudEvent::Refuse(vm()?),
            Kind::Place => CloudEvent::Place(vm()?, host()?),
            Kind::Ready => CloudEvent::Ready(vm()?),
            Kind::Migrate => CloudEvent::Migrate(vm()?, host()?),
            Kind::Land => CloudEvent::Land(vm()?, host()?),
            Kind::Release => CloudEvent::Release(vm()?),
            Kind::Sleep => CloudEvent::Sleep(host()?),
            Kind::Wake => CloudEvent::Wake(host()?),
            Kind::Close => CloudEvent::Close,
            _ => return Ok(None),
        }))
    }

    #[inline]
    fn subject(&self, line: &Line) -> Result<(TaskRef, UserId), String> {
        let user = match line.user_index {
            Some(index) => (index < self.names.users.len()).then(|| user_id(index)),
            None => self.users.get(&*line.user).copied(),
        };
        let user = user.ok_or_else(|| unknown("user", &line.user))?;
        let source = self.names.entry(user).0;
        let index = line.index.or_else(|| line.task.parse().ok());
        let index = index.filter(|&index| index < self.task_counts[source as usize]);
        Ok((TaskRef { source, index: index.ok_or_else(|| unknown("task", &line.task))? }, user))
    }

    fn demands(&self, line: &Line, name: TaskRef, user: UserId) -> Result<Task, String> {
        let timing = match line.timing {
            None => Timing::Flop,
            Some("seconds") => Timing::Seconds,
            Some("per_host") => Timing::PerHost,
            Some(other) => return Err(unknown("timing", other)),
        };
        let overrun = match line.overrun {
            None => Overrun::Continue,
            Some("kill") => Overrun::Kill,
            Some("resubmit") => Overrun::Resubmit,
            Some(other) => return Err(unknown("overrun", other)),
        };
        let request = Resources::NONE.with_cores(line.cores.unwrap_or(1));
        Ok(Task {
            submit: line.after_start.unwrap_or(line.t.0),
            work: line.work.0,
            input: line.input.0,
            output: line.output.0,
            estimate: line.estimate.0,
            request: request.with_gpus(line.gpus.unwrap_or(0)).with_memory(line.memory.0),
            member: self.names.entry(user).1,
            on: if line.on.is_empty() { None } else { Some(self.node(&line.on)?) },
            constraints: self.names.listed(name).and_then(|task| task.constraints),
            nature: Nature {
                staged: line.staged != Some(false),
                spans: line.spans,
                timing,
                overrun,
            },
        })
    }

    fn read_parts(&mut self, line: &Line) -> Result<(), String> {
        self.parts.clear();
        if !line.host.is_empty() {
            self.parts.push(Part { node: self.node(&line.host)?, cores: line.cores.unwrap_or(1) });
        }
        for share in &line.also {
            self.parts.push(Part { node: self.node(&share.host)?, cores: share.cores });
        }
        Ok(())
    }

    fn node(&self, name: &str) -> Result<NodeId, String> {
        self.names.nodes.find(name).ok_or_else(|| unknown("host", name))
    }

    fn host(&self, name: &str) -> Result<HostId, String> {
        let index = self.node(name)?.index();
        let host = (index < self.names.nodes.hosts()).then(|| host_id(index));
        host.ok_or_else(|| unknown("host", name))
    }

    fn endpoint(&self, name: &str) -> Result<Endpoint, String> {
        if name == "broker" { Ok(Endpoint::Broker) } else { self.host(name).map(Endpoint::Host) }
    }
}

fn state(line: &Line) -> Result<State, String> {
    let name = line.state.unwrap_or_default();
    let states = [
        State::Done,
        State::Killed,
        State::Failed,
        State::Rejected,
        State::Stuck,
        State::Suspended,
        State::Preempted,
    ];
    states.into_iter().find(|state| state.name() == name).ok_or_else(|| unknown("state", name))
}

#[cold]
fn unknown(what: &str, name: &str) -> String {
    format!("there is no {what} `{:.80}`", name.escape_debug().to_string())
}
