//! The program, used from its command line.

mod compare;
mod docs;
mod game;
mod program;
mod replay;
mod run;
mod support;
mod sweep;
