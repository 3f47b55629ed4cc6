//! Recording, replaying, checking and showing traces.

mod comparing;
mod damage;
mod format;
mod perfetto;
mod round_trip;
mod support;
mod varied;
mod views;
