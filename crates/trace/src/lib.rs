//! Internal to `makespan`: recording, replaying and comparing traces.
//!
//! A [`Recorder`] watches a run and writes its trace. A [`Trace`] reads one back, and feeds the
//! engine's ledger and any observer as the run did. [`StateAt`], [`EventList`] and [`Perfetto`]
//! are such observers, so one pass serves them all, and they work on a live run too.

mod diff;
mod error;
mod format;
mod names;
mod recorder;
mod replay;
mod state;
mod trace;
mod verify;
mod views;

pub use diff::{Diff, Outcome, TaskChange, UserChange, diff};
pub use error::{Error, ReplayError};
pub use format::{Compression, Limits, may_begin_with};
pub use makespan_model::VmPhase;
pub use recorder::Recorder;
pub use trace::Trace;
pub use verify::{Difference, Verdict};
pub use views::{
    EventList, Filter, InFlight, Perfetto, Phase, Reserved, Running, Snapshot, StateAt, Style,
    VmState, Waiting,
};
