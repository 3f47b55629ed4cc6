//! The program, used from its command line.

mod docs;
mod run;
mod support;
