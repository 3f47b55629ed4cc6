//! The torus, tested through its public interface.

mod alone;
mod booksim;
mod cases;
mod config;
mod load;
mod model;
mod network;
mod plain;
mod random;
mod reference;
