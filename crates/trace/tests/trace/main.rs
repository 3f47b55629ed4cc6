//! Recording, replaying, checking and showing traces.

mod comparing;
mod damage;
mod format;
mod perfetto;
mod preemption;
mod round_trip;
mod support;
mod varied;
mod views;
