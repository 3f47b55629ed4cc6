//! The network through its public interface.

mod by_hand;
mod fixtures;
mod plain;
mod random;
mod routes;
mod simgrid;
