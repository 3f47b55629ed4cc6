//! Writing the trace of a run.

use std::io::{self, Write};

use makespan_broker::Policy;
use makespan_engine::{Observer, Summary};
use makespan_model::{Event, Timestamp};
use makespan_scenario::Scenario;

use crate::format::{Encoder, Header, LineWriter, placement};
use crate::names::Names;
use crate::state::Allocations;
use crate::{Compression, Error};

/// The observer that writes a trace. It does its own buffering.
pub struct Recorder<W: Write> {
    /// An observer cannot fail, so the first error is kept for [`finish`](Self::finish).
    lines: io::Result<LineWriter<W>>,
    encoder: Encoder,
    allocations: Allocations,
}

impl<W: Write> Recorder<W> {
    /// Begins the trace of a run of `scenario`, whose policy is `policy`.
    pub fn new(
        out: W,
        compression: Compression,
        scenario: &Scenario,
        policy: &Policy,
    ) -> Result<Self, Error> {
        let (setup, bundle) = (scenario.setup(), scenario.bundle()?);
        let vm_hosts =
            makespan_host::Machines::new(&setup.platform, setup.scheduler.placement).vm_hosts();
        let names = Names::new(setup, &vm_hosts);
        let mut lines = LineWriter::new(out, compression)?;
        Header::new(&bundle, policy, placement(&names.nodes, &vm_hosts), names.origin)
            .write(&bundle, &mut lines)?;
        Ok(Self {
            lines: Ok(lines),
            encoder: Encoder::new(names),
            allocations: Allocations::default(),
        })
    }

    /// Writes the closing line, without which the trace counts as cut off, and flushes.
    pub fn finish(self, summary: &Summary) -> io::Result<W> {
        self.lines?.close(summary.used_chance)
    }
}

impl<W: Write> Observer for Recorder<W> {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        let Ok(lines) = &mut self.lines else { return };
        let parts = self.allocations.follow(event);
        if let Err(error) = lines.line(|line| self.encoder.encode(line, time, event, parts)) {
            self.lines = Err(error);
        }
    }
}
