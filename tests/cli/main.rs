//! The program, used from its command line.

mod broadcast;
mod calibrate;
mod cells;
mod compare;
mod docs;
mod fit;
mod game;
mod measure;
#[cfg(feature = "mpi")]
mod mpi;
mod networks;
mod program;
mod replay;
mod run;
mod studies;
mod support;
mod sweep;
mod torus;
mod wormhole;
