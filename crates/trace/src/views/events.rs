//! Listing the events that pass a filter.

use std::io::{self, Write};

use makespan_engine::Observer;
use makespan_model::{CloudEvent, Event, HostId, Part, Setup, State, Timestamp, Transfer};

use super::Output;
use super::filter::Selection;
use crate::format::Encoder;
use crate::names::Names;
use crate::state::Allocations;
use crate::{Error, Filter};

/// How an event is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// As a short sentence.
    Text,
    /// As its line of the trace.
    Json,
}

/// The observer that writes a line for each event that passes a filter.
pub struct EventList<W: Write> {
    out: Output<W>,
    style: Style,
    selection: Selection,
    encoder: Encoder,
    allocations: Allocations,
    line: Vec<u8>,
}

impl<W: Write> EventList<W> {
    /// A list of the events of a run of `setup`, unless the filter has a name that the run lacks.
    pub fn new(
        out: W,
        style: Style,
        setup: &Setup,
        vm_hosts: &[Option<HostId>],
        filter: &Filter,
    ) -> Result<Self, Error> {
        let names = Names::new(setup, vm_hosts);
        Ok(Self {
            out: Output::new(out),
            style,
            selection: Selection::new(filter, &names)?,
            encoder: Encoder::new(names),
            allocations: Allocations::default(),
            line: Vec::new(),
        })
    }

    /// Flushes, or gives the first error in writing.
    pub fn finish(self) -> io::Result<W> {
        self.out.finish()
    }
}

impl<W: Write> Observer for EventList<W> {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, timestamp: Timestamp, event: &Event<'_>) {
        let time = timestamp.user();
        self.encoder.names.follow(event);
        let (names, parts) = (&self.encoder.names, self.allocations.follow(event));
        if !self.selection.has_times(time, time) || !self.selection.has_event(names, event, parts) {
            return;
        }
        self.out.write(|out| match self.style {
            Style::Text => {
                // Names come from files, and must not break the line or steer a terminal.
                let text = sentence(&self.encoder.names, event, parts)
                    .replace(char::is_control, "\u{fffd}");
                writeln!(out, "{time:>14.6} s  {text}")
            }
            Style::Json => {
                self.line.clear();
                self.encoder.encode(&mut self.line, timestamp, event, parts);
                self.line.push(b'\n');
                out.write_all(&self.line)
            }
        });
    }
}

fn sentence(names: &Names, event: &Event, parts: &[Part]) -> String {
    let route = |transfer: Transfer| {
        let [src, dst] = [transfer.src, transfer.dst].map(|end| names.nodes.endpoint(end));
        format!(": {} B from {src} to {dst}", transfer.bytes)
    };
    let (kind, task, detail) = match *event {
        Event::Submit(name, _, task) => {
            let partition = names.partition(name).map(|name| format!(" to {name}"));
            let gpus = match task.request.gpus() {
                0 => String::new(),
                1 => ": 1 GPU".to_owned(),
                gpus => format!(": {gpus} GPUs"),
            };
            let note = if names.is_measured(name) { "" } else { " (not measured)" };
            ("submit", name, partition.unwrap_or_default() + &gpus + note)
        }
        Event::Assign(task, _) => ("assign", task, String::new()),
        Event::Start(task) => ("start", task, String::new()),
        Event::End(task, _) => ("end", task, String::new()),
        Event::Finish(task, State::Suspended, true) => {
            ("finish", task, ": suspended, to go on later".to_owned())
        }
        Event::Finish(task, state, true) => {
            ("finish", task, format!(": {}, to be tried again", state.name()))
        }
        Event::Finish(task, state, false) => ("finish", task, format!(": {}", state.name())),
        Event::Drop(task, state) => ("drop", task, format!(": {}", state.name())),
        Event::Send(transfer) => ("send", transfer.task, route(transfer)),
        Event::Arrive(transfer) => ("arrive", transfer.task, route(transfer)),
        Event::Cloud(event) => {
            let (kind, vm, host) = event.parts();
            let nodes = vm.into_iter().chain(host.map(HostId::node));
            let nodes = Vec::from_iter(nodes.map(|node| names.nodes.name(node)));
            let joint = if matches!(event, CloudEvent::Migrate(..)) { " to " } else { " on " };
            return format!("{kind:7} {}", nodes.join(joint)).trim_end().to_owned();
        }
        Event::Host(host, up) => {
            return format!(
                "{:6}  {}",
                if up { "up" } else { "down" },
                names.nodes.name(host.node())
            );
        }
    };
    let place = match parts {
        [] => String::new(),
        [only] => format!(" on {}", names.nodes.name(only.node)),
        [first, others @ ..] => {
            format!(" on {} and {} more", names.nodes.name(first.node), others.len())
        }
    };
    format!("{kind:6}  task {} of {}{place}{detail}", names.task(task), names.user(task))
}
