//! The library, used as a dependency.

mod architecture;
mod files;
mod policies;
mod stepping;
mod studies;
