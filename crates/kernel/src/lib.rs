//! Internal to `makespan`: the event queue, timers and random streams.
//!
//! Time is `f64` seconds from 0. Events run by time, then in the order in which they were
//! scheduled. Times that differ by at most 1e-12 of their size are one *instant*: sums that are
//! equal on paper miss each other in the last bits, and must not be told apart. So when one task
//! ends just as another arrives, a caller takes the first event with [`Agenda::pop`], the rest of
//! that instant with [`Agenda::pop_until`] and [`instant_end`], and only then reacts.

mod agenda;
mod memory;
mod queue;
mod stream;
mod tournament;

pub use agenda::Agenda;
pub use memory::{LackOfMemory, check_memory};
pub use stream::Stream;
pub use tournament::Tournament;

/// The last time that belongs to the instant that begins at `time`.
#[inline]
pub fn instant_end(time: f64) -> f64 {
    time + time * 1e-12
}
