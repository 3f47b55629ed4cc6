//! The files that describe a Slurm site.

mod hostlist;

pub use hostlist::{MOST_NAMES, expand_hosts};
