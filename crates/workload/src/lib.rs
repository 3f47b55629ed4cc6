//! Internal to `makespan`: streams of tasks, and readers of task files.
//!
//! Every reader takes plain or gzipped text, and either gives what the file means or a
//! [`ReadError`] that says where it is wrong or ambiguous.

mod bytes;
mod carbon;
mod chains;
mod clock;
mod constrained;
mod cycle;
mod error;
mod etc;
mod features;
mod flows;
mod generator;
mod limits;
mod list;
mod log;
mod names;
mod number;
mod offer;
mod options;
pub mod slurm;
mod table;
mod tasks;
mod text;
mod vms;
mod workflow;

pub use carbon::{CarbonFile, is_grams_per_kwh, read_carbon};
pub use chains::{Jobs, MOST_PIECES, blend, split, with_listed_chains};
pub use clock::{format_date, parse_date};
pub use constrained::{ListConstraints, in_partitions, in_window};
pub use cycle::{Cycle, check_acyclic};
pub use error::ReadError;
pub use etc::read_etc;
use features::{Features, parse_features};
pub use flows::read_flows;
pub use generator::{Generator, is_batched, is_random};
pub use limits::Limits;
pub use log::{Log, ReplayOptions};
pub use names::Names;
pub use offer::{Offer, Request, Unmet};
pub use options::{Encoding, ReadOptions, Rules};
pub use table::{Column, Table};
pub use tasks::{PLAUSIBLE_MEMORY, PLAUSIBLE_WORK, TaskFile, read_tasks};
pub use text::{decode, read_lines};
pub use vms::{read_load, read_requests};
pub use workflow::{WorkflowFile, read_workflow};
