//! Parts of a cluster, in space and in time.

use std::ops::Range;

use crate::{PreemptMode, TresWeights};

/// The estimate of a job without a time limit: a year, as Slurm plans with.
pub const NO_LIMIT: f64 = 365.0 * 86_400.0;

/// Hosts that jobs ask for by one name.
#[derive(Clone, Debug, PartialEq)]

pub struct Partition {
    /// Its name.
    pub name: String,
    /// The indices of its hosts: rising, and without overlaps.
    pub hosts: Vec<Range<usize>>,
    /// The time limit of a job that has the partition's.
    pub max_time: Option<f64>,
    /// Jobs of a higher tier go first.
    pub priority_tier: u32,
    /// Its part in a job's priority.
    pub priority_job_factor: f64,
    /// What becomes of its jobs when one of a higher tier needs their room.
    pub preempt_mode: PreemptMode,
    /// A quality of service whose limits hold for all its jobs.
    pub qos: Option<String>,
    /// What a job's usage is counted in, if not in cores.
    pub billing: Option<TresWeights>,
}

/// A partition with default settings.
pub fn partition(name: &str, hosts: Vec<Range<usize>>) -> Partition {
    Partition {
        name: name.to_owned(),
        hosts,
        max_time: None,
        priority_tier: 1,
        priority_job_factor: 1.0,
        preempt_mode: PreemptMode::Off,
        qos: None,
        billing: None,
    }
}

/// A time that some hosts keep free, known in advance. No task starts there unless its estimate
/// ends before, but one that outlasts its estimate runs on.
#[derive(Clone, Debug, PartialEq)]
pub struct Reservation {
    /// The name by which tasks ask for it. Maintenance has none.
    pub name: Option<String>,
    /// The indices of its hosts: rising, and without overlaps.
    pub hosts: Vec<Range<usize>>,
    /// When it begins.
    pub at: f64,
    /// When it ends.
    pub until: f64,
}
