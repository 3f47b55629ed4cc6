//! What the crate refuses.

use std::fmt::Debug;
use std::ops::RangeInclusive;

/// A setting that makes no sense, or asks for too much.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{key}` {problem}")]
pub struct ConfigError {
    /// The key to change.
    pub key: &'static str,
    /// What is wrong with it, worded to follow the key.
    pub problem: String,
}

/// A network or a message that cannot be simulated.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NetworkError {
    /// The shape or the switching is refused.
    #[error(transparent)]
    Config(#[from] ConfigError),
    /// A router lies outside the shape.
    #[error("there is no router {router} in a torus of {routers}")]
    NoSuchRouter {
        /// The number asked for.
        router: usize,
        /// How many there are.
        routers: usize,
    },
    /// The token belongs to a message that is neither delivered nor cancelled.
    #[error("a message with token {0} is already under way")]
    TokenInUse(u32),
    /// The message could not arrive before the clock ends.
    #[error("the message would arrive after cycle 2^62, where the clock ends")]
    TooLate,
}

pub(crate) fn refuse<T>(key: &'static str, problem: impl Into<String>) -> Result<T, ConfigError> {
    Err(ConfigError { key, problem: problem.into() })
}

pub(crate) fn check_range<T: PartialOrd + Debug>(
    key: &'static str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), ConfigError> {
    if range.contains(&value) {
        return Ok(());
    }
    refuse(key, format!("must be from {:?} to {:?}, not {value:?}", range.start(), range.end()))
}

pub(crate) fn check_free_memory(key: &'static str, bytes: u64) -> Result<(), ConfigError> {
    makespan_kernel::check_memory(bytes).or_else(|lack| refuse(key, lack.to_string()))
}
