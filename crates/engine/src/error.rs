//! Why a run could not be finished.

use makespan_broker::Refused;

/// Why a run could not be finished.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The policy turned the scenario down, or broke a rule.
    #[error("policy `{policy}` {why}")]
    Refused {
        /// The policy's name.
        policy: String,
        /// What it said or did.
        why: Refused,
    },
    /// Some time in the run is negative or not a number.
    #[error(transparent)]
    Time(#[from] makespan_kernel::InvalidTime),
    /// A transfer has no way to go.
    #[error("{task} needs a route from `{src}` to `{dst}`: add one to `network.routes`")]
    NoRoute {
        /// The task, as messages name it.
        task: String,
        /// The name of the source.
        src: String,
        /// The name of the destination.
        dst: String,
    },
    /// A torus cannot be built, or cannot carry a transfer.
    #[error("the torus cannot be simulated: {0}")]
    Torus(#[from] makespan_torus::NetworkError),
    /// So many flits would have to be followed one by one that the run would take for ever.
    #[error(
        "too many long transfers meet in the torus to follow them flit by flit: lower \
         `network.virtual_channels`, raise `network.flit`, or set `network.switching` to \"flow\""
    )]
    TooManyFlits,
    /// It would be aborted or killed for want of memory.
    #[error("this run {lack}: {cause}")]
    Memory {
        /// How much it needs.
        lack: makespan_kernel::LackOfMemory,
        /// What for, and the remedy.
        cause: String,
    },
    /// Hosts fail so often that the run would take for ever.
    #[error(
        "hosts failed {0} times and the work is still not done: raise `time_to_failure`, or check its unit"
    )]
    TooManyOutages(u64),
    /// A cloud's controllers look so often that the run would take for ever.
    #[error(
        "the cloud took {0} steps and the run is still not over: raise `every`, or check its unit"
    )]
    TooManyRounds(u64),
    /// The caller called it off.
    #[error("the run was cancelled")]
    Cancelled,
}

impl Error {
    #[cold]
    pub(crate) fn refused(policy: &str, why: Refused) -> Self {
        Self::Refused { policy: policy.to_owned(), why }
    }
}

/// Errors are rare and results are everywhere, so they are kept small.
pub(crate) type Result<T = ()> = std::result::Result<T, Box<Error>>;

impl From<makespan_kernel::InvalidTime> for Box<Error> {
    #[cold]
    fn from(error: makespan_kernel::InvalidTime) -> Self {
        Self::new(error.into())
    }
}

impl From<makespan_torus::NetworkError> for Box<Error> {
    fn from(error: makespan_torus::NetworkError) -> Self {
        Self::new(error.into())
    }
}
