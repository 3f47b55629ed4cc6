//! The readers, on small files written here and on public ones.

mod cycles;
mod etc;
mod files;
mod mutations;
mod reference;
mod replay;
mod requests;
mod sacct;
mod support;
mod swf;
mod tables;
mod tasks;
mod workflows;
