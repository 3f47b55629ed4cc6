//! HOLD: so many events are pending, and each one handled schedules another at now + Exp(1).

use std::cell::RefCell;
use std::rc::Rc;

use makespan_kernel::{EventQueue, Stream};
use simcore::{Event, EventHandler, Simulation, SimulationContext};

use crate::row::{Row, Target};
use crate::timing::{self, Timed};
use crate::work_dir::WorkDir;
use crate::{Result, inputs, peers};

const EVENTS: u64 = 3_000_000;

pub(crate) fn rows(_: &WorkDir) -> Result<Vec<Row>> {
    let row = |(pending, least): (u32, f64)| {
        let (ours, theirs) = (timing::best(|| ours(pending))?, timing::best(|| simcore(pending))?);
        peers::check_agreement(Some(ours.value), theirs.value)?;
        Ok(Row::against(
            format!("HOLD, {pending:e} pending, per event"),
            ours.seconds / EVENTS as f64,
            ("simcore", Ok(theirs.seconds / EVENTS as f64)),
            Target::Faster(least),
        ))
    };
    [(1_000, 2.0), (100_000, 3.0), (1_000_000, 5.0)].into_iter().map(row).collect()
}

fn delay(stream: &mut Stream) -> f64 {
    inputs::exponential(stream, 1.0)
}

/// Gives the clock at the end.
fn ours(pending: u32) -> Result<Timed<f64>> {
    let (mut events, mut stream) = (EventQueue::new(), inputs::stream());
    for event in 0..pending {
        events.schedule(delay(&mut stream), event)?;
    }
    timing::cpu(|| {
        let mut now = 0.0;
        for _ in 0..EVENTS {
            let event;
            (now, event) = events.pop().ok_or("no event is pending")?;
            events.schedule(now + delay(&mut stream), event)?;
        }
        Ok(now)
    })
}

struct Holder(SimulationContext, Stream);

impl Holder {
    /// The payload is empty, which spares simcore an allocation.
    fn hold(&mut self) {
        self.0.emit_self((), delay(&mut self.1));
    }
}

impl EventHandler for Holder {
    fn on(&mut self, _: Event) {
        self.hold();
    }
}

fn simcore(pending: u32) -> Result<Timed<f64>> {
    let mut simulation = Simulation::new(1);
    let mut holder = Holder(simulation.create_context("holder"), inputs::stream());
    (0..pending).for_each(|_| holder.hold());
    simulation.add_handler("holder", Rc::new(RefCell::new(holder)));
    timing::cpu(|| {
        simulation.steps(EVENTS);
        Ok(simulation.time())
    })
}
