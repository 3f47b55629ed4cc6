//! An exact, fast discrete-event cluster simulator that also finds what self-interested users
//! will do.
//!
//! A [`Simulator`] reads [`Scenario`]s, which can be run, bounded or played as a game. All times
//! are in seconds.
//!
//! ```
//! let scenario = makespan::Simulator::new().parse(
//!     r#"
//!     hosts = [{ name = "xeon", count = 7, speed = "400 Mflop/s" }]
//!     network = { bandwidth = "1 Gbit/s", latency = "500 us" }
//!     users = [{ name = "alice", workload = { kind = "matmul", size = 1200, block = 240 } }]
//!     "#,
//! )?;
//! let run = scenario.run()?;
//! assert_eq!(run.all().done(), 25);
//! assert!((run.all().makespan().unwrap() - 1.5486016).abs() < 1e-9);
//!
//! let larger = scenario.set("users.alice.workload.block=400")?;
//! assert!(larger.run()?.all().makespan() > run.all().makespan());
//! # Ok::<(), makespan::Error>(())
//! ```
//!
//! Each study of the command line is a call: [`Scenario::run`], [`compare`](Scenario::compare),
//! [`sweep`](Scenario::sweep), [`game`](Scenario::game), [`audit`](Scenario::audit), [`tune`](Scenario::tune) and
//! [`calibrate`](Scenario::calibrate), and
//! [`Simulator::replay`], [`verify`](Simulator::verify), [`diff`](Simulator::diff),
//! [`fit`](Simulator::fit) and [`torus`](Simulator::torus). Its result serialises to the JSON of
//! `--json`. With the feature `report` it also prints as the command's text, and `save` writes the
//! folder of `--out`. The default feature `cli` adds the command line to that.
//!
//! A policy of your own is a [`Scheduler`]. Once it is registered, [`Simulator::main`] gives it
//! the whole command line.
//!
//! ```no_run
//! use makespan::{Decision, JobId, Policy, Refused, Scheduler, Simulator};
//!
//! #[derive(Default)]
//! struct NewestFirst(Vec<JobId>);
//!
//! impl Scheduler for NewestFirst {
//!     fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
//!         self.0.extend(now.arrivals().map(|job| job.id()));
//!         while let Some(&id) = self.0.last() {
//!             let Some(job) = now.job(id) else {
//!                 self.0.pop();
//!                 continue;
//!             };
//!             let Some(node) = now.fastest_free(&job) else { break };
//!             now.start(&job, node)?;
//!         }
//!         Ok(())
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let lifo = Policy::new("lifo", "the newest task first", |_| Ok(NewestFirst::default()));
//!     Simulator::new().policy(lifo).main()
//! }
//! ```

mod audit;
mod bundle;
mod calibrate;
#[cfg(feature = "cli")]
mod cli;
pub mod cloud;
mod compare;
mod episodes;
mod error;
mod evaluate;
mod fit;
mod game;
#[cfg(feature = "report")]
mod outputs;
mod queue;
mod replay;
mod result;
mod run;
mod scenario;
mod simulation;
mod simulator;
mod site;
mod sweep;
mod torus;
mod tune;

pub use makespan_broker::{
    Account, Accounting, Allotment, Association, Component, Constraints, Decision, Demand, HostSet,
    Job, JobId, JobKind, NO_LIMIT, NodeChoice, NodeId, NodeView, Order, Parameter, Params,
    Partition, Policy, PreemptMode, Preemption, Qos, Refused, Reservation, Resources, RunId,
    Running, Scheduler, SharedDecision, Split, StandingOrder, TaskId, Throttle, Ticket, Ties,
    Trait, TresWeights, UsageLimit, UserId, instant_end,
};
pub use makespan_fit::ModelKind;
pub use makespan_model::State;
pub use makespan_policies::Picker;
#[cfg(feature = "report")]
pub use makespan_report::output::{Cells, Column, Table};
pub use makespan_scenario::Unmodelled;
pub use makespan_study::{
    BlockTime, BoundKind, Bounds, Caveat, CaveatKind, Contrast, Estimate, Finding, Fitted, Latency,
    MessageKind, Program, Progress, Timeline, Verdict,
};
pub use makespan_torus::Progress as TorusProgress;
pub use makespan_trace::{
    Difference, Filter, InFlight, Phase, Reserved, Running as RunningTask, Snapshot, VmPhase,
    VmState, Waiting as WaitingTasks,
};

pub use audit::{Audit, AuditOptions, AuditedUser};
pub use bundle::Bundle;
pub use calibrate::Calibration;
pub use compare::{CompareOptions, Comparison};
pub use error::Error;
pub use evaluate::Evaluation;
pub use fit::{Fit, FitOptions};
pub use game::{Equilibrium, Game, GameMetric, GameOptions};
#[cfg(feature = "report")]
pub use outputs::Outputs;
pub use queue::{AgentQueue, Episode, QueueEnv, QueueOptions};
pub use replay::{Diff, Replay, ReplayOptions, Verification};
#[cfg(feature = "report")]
pub use result::SavedFiles;
pub use run::{Run, RunningTotals, Totals, metric_keys};
pub use scenario::Scenario;
pub use simulation::Simulation;
pub use simulator::Simulator;
pub use site::{SlurmFiles, SlurmSite};
pub use sweep::{Point, Sweep, SweepOptions};
pub use torus::{Torus, TorusOptions};
pub use tune::{TuneOptions, Tuning};
