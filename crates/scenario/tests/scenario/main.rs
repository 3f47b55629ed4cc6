//! Scenarios as their users write them.

mod bundles;
mod errors;
mod files;
mod games;
mod keys;
mod mutations;
mod overrides;
mod samples;
mod schema;
mod site;
mod slurm;
mod support;
mod torus;
mod warnings;
