//! The library, used as a dependency.

mod architecture;
mod files;
mod policies;
mod release_one;
mod stepping;
mod studies;
