//! The columns that a reader asks for.

use makespan_model::units::Dimension;

use crate::limits::{LARGEST_AMOUNT, LARGEST_SIZE, LONGEST_TIME};

/// A column that a table is searched for.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    pub(super) dimension: Option<Dimension>,
    pub(super) is_required: bool,
}

impl Column {
    /// A column of names or of plain numbers, which the table must have. `name` is in lower case.
    pub const fn new(name: &'static str) -> Self {
        Self { name, aliases: &[], dimension: None, is_required: true }
    }

    /// The same column, holding quantities: its header and its cells may carry units.
    pub const fn of(mut self, dimension: Dimension) -> Self {
        self.dimension = Some(dimension);
        self
    }

    /// The same column, which the table may lack.
    pub const fn optional(mut self) -> Self {
        self.is_required = false;
        self
    }

    /// The same column, which may also go by these names.
    pub const fn or(mut self, aliases: &'static [&'static str]) -> Self {
        self.aliases = aliases;
        self
    }

    pub(super) fn largest(&self) -> f64 {
        match self.dimension {
            Some(Dimension::Time) => LONGEST_TIME,
            Some(Dimension::Data) => LARGEST_SIZE,
            _ => LARGEST_AMOUNT,
        }
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}
