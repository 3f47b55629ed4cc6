//! Internal to `makespan`: the extension module `makespan._native`.
//!
//! It binds the library, and simulates nothing itself. The package in `python/` turns Python's
//! values into the plain ones that are taken here, and documents the whole.

#![cfg(feature = "extension")]

mod call;
mod cloud;
mod decision;
mod errors;
mod outcome;
mod params;
mod policy;
mod queue;
mod run;
mod scenario;
mod simulation;
mod studies;
mod views;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        cloud::{Cloud, Host, Vm},
        decision::Decision,
        outcome::Outcome,
        queue::{AgentQueue, Episode, QueueEnv},
        scenario::{Scenario, metrics, policies},
        simulation::Simulation,
        studies::{diff, fit, game_from_times, main, replay, torus, verify},
        views::{Allotment, Demand, Job, JobId, JobKind, Node, Resources, Running, TaskId},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_export]
    const FEATURES: [&str; 8] = makespan::QueueOptions::FEATURES;
}
