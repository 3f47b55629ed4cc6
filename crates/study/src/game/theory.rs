//! The paper's game, built from a lone user's times.

use makespan_game::{Table, Theory, local_minima, theoretical_table};

use super::{Analysis, least};
use crate::Error;

/// Where the lone times of a theoretical game come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeSource {
    /// The discrete bound.
    Discrete,
    /// Simulation.
    Simulated,
    /// The user's own measurements.
    Measured,
}

impl TimeSource {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Discrete => "discrete",
            Self::Simulated => "simulated",
            Self::Measured => "measured",
        }
    }
}

/// The theoretical game of two identical users under min-min.
#[derive(Clone, Debug)]
pub struct Theoretical {
    /// Where the times come from.
    pub source: TimeSource,
    /// A lone user's time for each block size.
    pub times: Vec<f64>,
    /// The sizes whose times are below their neighbours'.
    pub local_minima: Vec<usize>,
    /// The theoretical surface.
    pub table: Table,
    /// Its equilibria.
    pub analysis: Analysis,
    /// The paper's claims, checked on the theoretical surface.
    pub claims: Theory,
    /// The same, checked on the simulated surface.
    pub simulated_claims: Option<Theory>,
}

impl Theoretical {
    pub(super) fn new(
        source: TimeSource,
        times: Vec<f64>,
        simulated: Option<&Table>,
    ) -> Result<Self, Error> {
        let table = theoretical_table(&times)?;
        Ok(Self {
            source,
            local_minima: local_minima(&times),
            analysis: Analysis::of_table(&table, &[least(&times); 2])?,
            claims: Theory::check(&times, &table)?,
            simulated_claims: simulated.map(|table| Theory::check(&times, table)).transpose()?,
            table,
            times,
        })
    }
}
