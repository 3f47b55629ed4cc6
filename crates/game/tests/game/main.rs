//! The crate's answers against formulas, plain twins and Gambit.

mod crowds;
mod efficiency;
mod equilibria;
mod gambit;
mod games;
mod search;
mod tables;
mod theory;
mod twins;
