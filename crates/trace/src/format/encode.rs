//! From an event to its line.

use std::collections::HashSet;

use makespan_model::{
    Endpoint, Event, NodeId, Overrun, Part, State, Task, TaskRef, Timestamp, Timing, Transfer,
};
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::EVENT;
use crate::names::Names;

/// Appends JSON. An infinite number becomes `null`.
#[inline]
pub(super) fn append(out: &mut Vec<u8>, value: &(impl Serialize + ?Sized)) {
    serde_json::to_writer(out, value).expect("plain data can be written to memory");
}

#[inline]
fn put(out: &mut Vec<u8>, text: &str) {
    out.extend_from_slice(text.as_bytes());
}

#[inline]
fn field(out: &mut Vec<u8>, key: &str, value: &(impl Serialize + ?Sized)) {
    put(out, ",\"");
    put(out, key);
    put(out, "\":");
    append(out, value);
}

/// A number that is left out when it is zero.
#[inline]
fn amount(out: &mut Vec<u8>, key: &str, value: f64) {
    if value.to_bits() != 0 {
        field(out, key, &value);
    }
}

pub(crate) struct Encoder {
    pub(crate) names: Names,
    /// The fields that name each user.
    users: Vec<Vec<u8>>,
    /// The quoted names of the nodes met so far.
    nodes: FxHashMap<NodeId, Vec<u8>>,
    /// The start of the latest line, which events at the same time share.
    opening: Vec<u8>,
    /// The bits of that time.
    opening_time: u64,
}

impl Encoder {
    pub(crate) fn new(names: Names) -> Self {
        let mut seen = HashSet::new();
        let fields = names.users.iter().enumerate().map(|(index, name)| {
            let mut fields = Vec::new();
            field(&mut fields, "user", name);
            // A user may be called `log/bob`, as bob of the entry `log` is.
            if !seen.insert(name) {
                field(&mut fields, "user_index", &index);
            }
            fields
        });
        let users = fields.collect();
        Self { names, users, nodes: FxHashMap::default(), opening: Vec::new(), opening_time: 0 }
    }

    /// Appends the line of an event whose task holds `parts`, without a line break.
    pub(crate) fn encode(
        &mut self,
        out: &mut Vec<u8>,
        time: Timestamp,
        event: &Event,
        parts: &[Part],
    ) {
        let opening = &mut self.opening;
        if self.opening_time != time.elapsed.to_bits() || opening.is_empty() {
            self.opening_time = time.elapsed.to_bits();
            opening.clear();
            put(opening, EVENT);
            append(opening, &time.user());
            if time.user() - time.origin != time.elapsed {
                field(opening, "elapsed", &time.elapsed);
            }
            put(opening, r#","event":"#);
        }
        out.extend_from_slice(opening);
        match *event {
            Event::Submit(name, _, task) => {
                self.subject(out, r#""submit""#, name, &[]);
                self.demands(out, time.user(), task);
            }
            Event::Assign(name, parts) => {
                self.subject(out, r#""assign""#, name, parts);
                self.cores(out, parts);
            }
            Event::Start(name) => self.subject(out, r#""start""#, name, parts),
            Event::End(name, delay) => {
                self.subject(out, r#""end""#, name, parts);
                amount(out, "delay", delay);
            }
            Event::Finish(name, state, again) => {
                self.subject(out, r#""finish""#, name, parts);
                outcome(out, state, again);
            }
            Event::Drop(name, state) => {
                self.subject(out, r#""drop""#, name, parts);
                outcome(out, state, false);
            }
            Event::Send(transfer) => self.transfer(out, r#""send""#, transfer),
            Event::Arrive(transfer) => self.transfer(out, r#""arrive""#, transfer),
            Event::Cloud(event) => {
                let (kind, vm, host) = event.parts();
                append(out, kind);
                vm.into_iter().for_each(|vm| self.node(out, r#","vm":"#, vm));
                host.into_iter().for_each(|host| self.node(out, r#","host":"#, host.node()));
            }
            Event::Host(host, up) => {
                put(out, if up { r#""up""# } else { r#""down""# });
                self.node(out, r#","host":"#, host.node());
            }
        }
        out.push(b'}');
    }

    #[inline]
    fn subject(&mut self, out: &mut Vec<u8>, kind: &str, task: TaskRef, parts: &[Part]) {
        put(out, kind);
        out.extend_from_slice(&self.users[self.names.owner(task).index()]);
        if let Some(id) = self.names.id(task) {
            field(out, "task", id);
            field(out, "index", &task.index);
        } else {
            put(out, r#","task":""#);
            put(out, itoa::Buffer::new().format(task.index));
            out.push(b'"');
        }
        if let Some(first) = parts.first() {
            self.node(out, r#","host":"#, first.node);
        }
    }

    #[inline]
    fn node(&mut self, out: &mut Vec<u8>, before: &str, node: NodeId) {
        put(out, before);
        out.extend_from_slice(self.nodes.entry(node).or_insert_with(|| {
            let mut quoted = Vec::new();
            append(&mut quoted, &self.names.nodes.name(node));
            quoted
        }));
    }

    fn cores(&mut self, out: &mut Vec<u8>, parts: &[Part]) {
        let Some((first, others)) = parts.split_first() else { return };
        if first.cores != 1 {
            field(out, "cores", &first.cores);
        }
        for (index, part) in others.iter().enumerate() {
            self.node(
                out,
                if index == 0 { r#","also":[{"host":"# } else { r#",{"host":"# },
                part.node,
            );
            field(out, "cores", &part.cores);
            put(out, if index + 1 == others.len() { "}]" } else { "}" });
        }
    }

    fn demands(&mut self, out: &mut Vec<u8>, time: f64, task: &Task) {
        amount(out, "work", task.work);
        amount(out, "input", task.input);
        amount(out, "output", task.output);
        amount(out, "memory", task.request.memory());
        amount(out, "estimate", task.estimate);
        if task.request.cores() != 1 {
            field(out, "cores", &task.request.cores());
        }
        if task.request.gpus() > 0 {
            field(out, "gpus", &task.request.gpus());
        }
        if task.submit.to_bits() != time.to_bits() {
            field(out, "after_start", &task.submit);
        }
        if let Some(node) = task.on {
            self.node(out, r#","on":"#, node);
        }
        if !task.nature.staged {
            field(out, "staged", &false);
        }
        if task.nature.spans {
            field(out, "spans", &true);
        }
        match task.nature.timing {
            Timing::Flop => {}
            Timing::Seconds => field(out, "timing", "seconds"),
            Timing::PerHost => field(out, "timing", "per_host"),
        }
        match task.nature.overrun {
            Overrun::Continue => {}
            Overrun::Kill => field(out, "overrun", "kill"),
            Overrun::Resubmit => field(out, "overrun", "resubmit"),
        }
    }

    fn transfer(&mut self, out: &mut Vec<u8>, kind: &str, transfer: Transfer) {
        self.subject(out, kind, transfer.task, &[]);
        for (key, end) in [(r#","src":"#, transfer.src), (r#","dst":"#, transfer.dst)] {
            match end {
                Endpoint::Host(host) => self.node(out, key, host.node()),
                Endpoint::Broker => [key, r#""broker""#].iter().for_each(|text| put(out, text)),
            }
        }
        amount(out, "bytes", transfer.bytes);
    }
}

#[inline]
fn outcome(out: &mut Vec<u8>, state: State, again: bool) {
    field(out, "state", state.name());
    if again {
        field(out, "again", &true);
    }
}
