//! Feeding the ledger and an observer from a trace, in the order in which the engine does.

use makespan_engine::{Ledger, Observer, Reporter, Summary};
use makespan_model::Event;

use crate::format::{Decoder, LineReader};
use crate::state::RunState;
use crate::{Error, ReplayError, Trace};

impl Trace<'_> {
    /// Tells `observer` all that it would have been told in the run, and gives the run's totals.
    /// It is told nothing of a block that fails its checksum.
    pub fn replay(self, observer: Option<&mut dyn Observer>) -> Result<Summary, Box<ReplayError>> {
        let mut replay = Replay::new(self);
        let mut no_observer = NoObserver;
        let observer = match observer {
            Some(observer) => observer,
            None => &mut no_observer,
        };
        if observer.wants_power() {
            replay.ledger.keep_power(replay.origin);
        }
        loop {
            match replay.step(observer) {
                Ok(true) => {}
                Ok(false) => return Ok(replay.close()),
                Err(error) => return Err(replay.into_error(error)),
            }
        }
    }
}

struct NoObserver;

impl Observer for NoObserver {}

pub(crate) struct Replay<'r> {
    pub(crate) lines: LineReader<'r>,
    decoder: Decoder,
    run_state: RunState,
    ledger: Ledger,
    origin: f64,
    events: u64,
    time: f64,
}

impl<'r> Replay<'r> {
    pub(crate) fn new(trace: Trace<'r>) -> Self {
        let names = trace.names();
        Self {
            ledger: Ledger::new(
                &names.setup.counted_from_origin(),
                trace.vm_hosts().to_vec(),
                trace.origin,
            ),
            lines: trace.lines,
            decoder: Decoder::new(names, trace.origin),
            origin: trace.origin,
            run_state: RunState::default(),
            events: 0,
            time: 0.0,
        }
    }

    /// Replays one event, or gives `false` at the closing line.
    pub(crate) fn step(&mut self, observer: &mut dyn Observer) -> Result<bool, Error> {
        if !self.lines.advance()? {
            if self.run_state.has_tasks() {
                return Err(Error::at(
                    self.lines.checked(),
                    "it closes before all tasks have ended",
                ));
            }
            return Ok(false);
        }
        let (line, text) = self.lines.line();
        let (time, event) = self.decoder.decode(text).map_err(|why| Error::at(line, why))?;
        let open = self.run_state.apply(time, &event).map_err(|why| Error::at(line, why))?;
        let mut reporter = Reporter::new(Some(observer), self.origin);
        match (event, open) {
            (Event::Assign(task, parts), _) => self.ledger.assigned(time, task, parts),
            (Event::Start(_), Some(open)) => self.ledger.computing(time, &open.parts, true),
            (Event::End(..), Some(open)) => self.ledger.computing(time, &open.parts, false),
            (Event::Drop(..), Some(open)) => {
                self.ledger.dropped(&open.timeline, 1);
                reporter.attempt(&open.attempt(false));
            }
            (Event::Cloud(event), _) => self.ledger.cloud(time, event),
            (Event::Send(_), _) => self.ledger.sent(),
            (Event::Arrive(transfer), _) => self.ledger.arrived(&transfer),
            (Event::Host(host, up), _) => {
                self.ledger.host(time, host, up);
                reporter.host(time, host, up);
            }
            _ => {}
        }
        reporter.event(time, &event);
        if let (Event::Finish(_, _, again), Some(open)) = (event, open) {
            self.ledger.attempt(&open.attempt(again));
            reporter.attempt(&open.attempt(again));
        }
        self.events += 1;
        self.time = self.time.max(self.origin + time);
        Ok(true)
    }

    pub(crate) fn close(self) -> Summary {
        self.ledger.close(self.lines.used_chance())
    }

    pub(crate) fn into_error(self, error: Error) -> Box<ReplayError> {
        Box::new(ReplayError { error, events: self.events, time: self.time, before: self.close() })
    }
}
