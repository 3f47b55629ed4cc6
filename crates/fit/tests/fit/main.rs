//! Tests of fitting, through the crate's public interface.

mod advice;
mod likelihood;
mod model_file;
mod mutations;
mod plots;
mod readers;
mod reference;
mod support;
