//! The program, used from its command line.

mod adapted;
mod all_policies;
mod audit;
mod broadcast;
mod calibrate;
mod carbon;
mod caveats;
mod cells;
mod chains;
mod clouds;
mod compare;
mod crowds;
mod deadlines;
mod docs;
mod dumps;
mod equilibria;
mod files;
mod fit;
mod game;
mod inputs;
mod measure;
#[cfg(target_os = "linux")]
mod memory;
#[cfg(feature = "mpi")]
mod mpi;
mod networks;
mod partitions;
mod payoffs;
mod program;
mod real_slurm;
mod release_one;
mod replay;
mod run;
mod site;
mod studies;
mod support;
mod sweep;
mod torus;
mod trace_as_scenario;
mod tune;
mod vary;
mod wormhole;
