//! Whole runs, from the text of a scenario to timelines and totals.

mod accounts;
mod bulk;
mod carbon;
mod clock;
mod cloudsim;
mod crowds;
mod failures;
mod flits;
mod handover;
mod invariants;
mod matmul;
mod plain_batch;
mod plain_slurm;
mod policies;
mod preemption;
mod public_files;
mod queueing;
mod random_policy;
mod random_scenarios;
mod random_sites;
mod requests;
mod simgrid;
mod slurm;
mod support;
mod twins;
mod workflows;
