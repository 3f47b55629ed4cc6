//! A discrete-event simulation kernel: a clock, a queue of events that can be cancelled, and named
//! random streams. It knows nothing of what is simulated.
//!
//! This is an M/M/1 queue at half load, in which a customer spends 2 seconds on average:
//!
//! ```
//! use std::collections::VecDeque;
//!
//! use makespan_kernel::{EventQueue, Stream};
//!
//! #[derive(Clone, Copy)]
//! enum Event {
//!     Arrival,
//!     Departure,
//! }
//!
//! let (mut arrivals, mut services) = (Stream::new(1, "arrivals"), Stream::new(1, "services"));
//! let exponential = |stream: &mut Stream, mean: f64| -mean * stream.uniform().ln();
//! let (mut customers, mut served, mut total_time) = (VecDeque::new(), 0, 0.0);
//!
//! let mut events = EventQueue::new();
//! events.schedule(0.0, Event::Arrival)?;
//! while served < 200_000 {
//!     let Some((now, event)) = events.pop() else { break };
//!     let begins_service = match event {
//!         Event::Arrival => {
//!             customers.push_back(now);
//!             events.schedule(now + exponential(&mut arrivals, 2.0), Event::Arrival)?;
//!             customers.len() == 1
//!         }
//!         Event::Departure => {
//!             total_time += now - customers.pop_front().unwrap();
//!             served += 1;
//!             !customers.is_empty()
//!         }
//!     };
//!     if begins_service {
//!         events.schedule(now + exponential(&mut services, 1.0), Event::Departure)?;
//!     }
//! }
//! assert!((total_time / f64::from(served) - 2.0).abs() < 0.05);
//! # Ok::<(), makespan_kernel::InvalidTime>(())
//! ```
//!
//! # Ties
//!
//! Time is `f64` seconds from 0. Events come by time, and then in the order in which they were
//! scheduled. Sums that are equal on paper miss each other in the last bits, so times that differ
//! by at most 1e-12 of their size are one *instant*. Where it matters that one task ends just as
//! another arrives, take the first event with [`EventQueue::pop`], the rest of its instant with
//! [`EventQueue::pop_same_instant`], and only then react.

mod events;
mod memory;
mod radix_heap;
mod stream;
mod timer;
mod tournament;

pub use events::{EventId, EventQueue, InvalidTime, instant_end};
pub use memory::{LackOfMemory, MemoryClaim, check_memory};
pub use stream::Stream;
pub use timer::Timer;
pub use tournament::Tournament;
