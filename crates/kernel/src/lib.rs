//! Internal to `makespan`: the clock, the event queue, timers and random streams.

mod stream;

pub use stream::Stream;
