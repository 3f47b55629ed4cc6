//! Both experiments over loopback, with real workers and with peers that misbehave.

mod experiments;
mod leaders;
mod local;
mod peer;
mod workers;
