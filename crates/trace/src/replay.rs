//! Feeding the ledger and an observer from a trace, in the order in which the engine does.

use makespan_engine::{Ledger, Observer, Reporter, Summary};
use makespan_model::Event;

use crate::board::Board;
use crate::format::{Decoder, LineReader};
use crate::{Broken, Error, Trace};

impl Trace<'_> {
    /// Tells `observer` all that it would have been told in the run, and gives the run's totals.
    /// It is told nothing of a block that fails its checksum.
    pub fn replay(self, observer: Option<&mut dyn Observer>) -> Result<Summary, Box<Broken>> {
        let mut replay = Replay::new(self);
        let mut nobody = Nobody;
        let observer = match observer {
            Some(observer) => observer,
            None => &mut nobody,
        };
        loop {
            match replay.step(observer) {
                Ok(true) => {}
                Ok(false) => return Ok(replay.close()),
                Err(error) => return Err(replay.give_up(error)),
            }
        }
    }
}

struct Nobody;

impl Observer for Nobody {}

pub(crate) struct Replay<'r> {
    pub(crate) lines: LineReader<'r>,
    decoder: Decoder,
    board: Board,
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
                &names.setup.platform,
                trace.vm_hosts().to_vec(),
                names.users.len(),
                trace.origin,
            ),
            lines: trace.lines,
            decoder: Decoder::new(names, trace.origin),
            origin: trace.origin,
            board: Board::default(),
            events: 0,
            time: 0.0,
        }
    }

    /// Replays one event, or gives `false` at the closing line.
    pub(crate) fn step(&mut self, observer: &mut dyn Observer) -> Result<bool, Error> {
        if !self.lines.advance()? {
            if self.board.has_tasks() {
                return Err(Error::at(
                    self.lines.checked(),
                    "it closes before all tasks have ended",
                ));
            }
            return Ok(false);
        }
        let (line, text) = self.lines.line();
        let (time, event) = self.decoder.decode(text).map_err(|why| Error::at(line, why))?;
        let course = self.board.apply(time, &event).map_err(|why| Error::at(line, why))?;
        let mut reporter = Reporter::new(Some(observer), self.origin);
        match (event, course) {
            (Event::Assign(task, parts), _) => self.ledger.assigned(time, task, parts),
            (Event::Start(_), Some(course)) => self.ledger.computing(time, &course.parts, true),
            (Event::End(..), Some(course)) => self.ledger.computing(time, &course.parts, false),
            (Event::Drop(..), Some(course)) => {
                self.ledger.dropped(&course.timeline, 1);
                reporter.attempt(&course.attempt(false));
            }
            (Event::Send(_), _) => self.ledger.sent(),
            (Event::Arrive(transfer), _) => self.ledger.arrived(&transfer),
            (Event::Host(host, up), _) => {
                self.ledger.host(time, host, up);
                reporter.host(time, host, up);
            }
            _ => {}
        }
        reporter.event(time, &event);
        if let (Event::Finish(_, _, again), Some(course)) = (event, course) {
            self.ledger.attempt(&course.attempt(again));
            reporter.attempt(&course.attempt(again));
        }
        self.events += 1;
        self.time = self.time.max(self.origin + time);
        Ok(true)
    }

    pub(crate) fn close(self) -> Summary {
        self.ledger.close(self.lines.used_chance())
    }

    pub(crate) fn give_up(self, error: Error) -> Box<Broken> {
        Box::new(Broken { error, events: self.events, time: self.time, before: self.close() })
    }
}
