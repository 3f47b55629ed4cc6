//! The notation that the files of a Slurm site share.

mod hostlist;

pub use hostlist::{MOST_NAMES, compress_hosts, expand_hosts};
