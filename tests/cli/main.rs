//! The program, used from its command line.

mod broadcast;
mod cells;
mod compare;
mod docs;
mod game;
mod networks;
mod program;
mod replay;
mod run;
mod studies;
mod support;
mod sweep;
mod torus;
mod wormhole;
