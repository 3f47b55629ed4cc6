//! Both experiments over loopback, with real workers and with peers that misbehave.

mod experiments;
mod leaders;
mod peer;
mod workers;
