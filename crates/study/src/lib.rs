//! Internal to `makespan`: studies of many runs.
//!
//! A [`Runner`] runs them on all cores, with results that do not depend on how many there are. On it
//! stand games, comparisons, sweeps and calibrations. All alternatives run with the same [`seeds`],
//! so they meet the same random draws.
//!
//! A [`Study`] has a plan of trials. A [`LongStudy`] saves them, and runs them whole, in shards or
//! on Slurm. [`Shards`] merges them, whichever build they come from.

mod admission;
mod audit;
mod block_times;
mod bounds;
mod calibrate;
mod caveat;
mod compare;
mod error;
mod fit;
mod game;
mod json_values;
mod long;
mod metric;
mod plan;
mod ranking;
mod replay;
mod rounds;
mod run;
mod runner;
mod saved;
mod shard;
mod site_caveats;
mod sweep;
mod torus;
mod trials;
mod tune;
mod vm_caveats;
pub mod words;

pub use audit::{Audit, AuditOptions, AuditStudy, Audited, Candidate, LIMIT_JITTER};
pub use block_times::{BlockTimes, mean_block_times, read_block_times};
pub use bounds::{Bounds, bounds_of};
pub use calibrate::{BlockTime, Calibration, FEWEST_TO_HOLD_OUT, Fitted, Parameter};
pub use caveat::{Caveat, CaveatKind};
pub use compare::{
    Comparison, Contenders, EquilibriumStudy, GamingStudy, PolicyDifference, PolicyStudy, Standing,
    compare, compare_equilibria,
};
pub use error::Error;
pub use fit::{FitResult, SizeResults, fit};
pub use game::{
    Analysis, CLAIMS, CROWD_TOLERANCE, Cell, Choice, Claim, Crowd, CrowdSolution, Game, GameMetric,
    GameOptions, GameStudy, Learnt, Lone, Theoretical, TimeSource,
};
pub use long::{
    LongStudy, Merged, Notice, Notify, SavedShard, ShardJob, Shards, SlurmOptions, Submission,
    Submitted, remove_saved_runs,
};
pub use makespan_model::Metric;
pub use metric::WAIT_QUANTILES;
pub use plan::{Plan, Study};
pub use ranking::{BoundKind, Contrast, Estimate, MeanAndEnds, Ranking, Verdict};
pub use replay::{
    BrokenTrace, DiffResult, RecordedRun, ReplayResult, Replayer, Verification, diff, is_trace,
    load_scenario, verify,
};
pub use run::{
    Bottleneck, Figures, FinishedRun, HostGroupResult, InputSummary, LowerBounds, Names,
    PartitionResult, RunResult, Timeline, UserResult, VmPlacement, check_size, run,
};
pub use runner::{Progress, Runner};
use saved::Saved;
pub use saved::{Header, Program, Records, declare_program, program_command};
pub use shard::Shard;
pub use sweep::{Grid, Point, Setting, Sweep, SweepResults, Variation};
pub use torus::{Latency, MessageKind, TorusResult, check_torus};
pub use trials::seeds;
pub use tune::{
    Dimension, Finding, HeldOut, Requirement, SettingFigures, TriedSetting, TuneOptions, TuneStudy,
    Tuning,
};
