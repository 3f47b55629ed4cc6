//! Tests of whole figures, which read the pictures back as a reader would.

mod any_input;
mod bins;
mod document;
mod gantt;
mod grid;
mod layout;
mod page;
mod picture;
mod rows;
mod samples;
mod xy;

use proptest::test_runner::{Config, RngSeed};

/// The same so many cases on every run.
pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
