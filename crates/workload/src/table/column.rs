//! The columns that a reader asks for.

use makespan_model::units::Dimension;

use crate::limits::{LARGEST_AMOUNT, LARGEST_SIZE, LONGEST_TIME};

/// A column that a table is searched for.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    pub(super) name: &'static str,
    pub(super) aliases: &'static [&'static str],
    pub(super) dimension: Option<Dimension>,
    pub(super) need: Need,
    /// Whether a heading stands for it only where the user says so.
    pub(super) needs_naming: bool,
    /// Why the column is refused, continuing a sentence about it.
    pub(super) refusal: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Required,
    /// The table needs at least one of the columns that are so marked.
    OneOf,
    Optional,
    /// It asks for what cannot be honoured, so the user must choose to leave it out.
    Refused,
}

impl Column {
    /// A column that no table has, to keep the indices of those after it.
    pub(crate) const NONE: Self = Self::new("\0").optional();

    /// A column of names or of plain numbers, which the table must have. `name` is in lower case.
    pub const fn new(name: &'static str) -> Self {
        Self {
            name,
            aliases: &[],
            dimension: None,
            need: Need::Required,
            needs_naming: false,
            refusal: "",
        }
    }

    /// The same column, holding quantities: its header and its cells may carry units.
    pub const fn of(mut self, dimension: Dimension) -> Self {
        self.dimension = Some(dimension);
        self
    }

    /// The same column, which the table may lack.
    pub const fn optional(mut self) -> Self {
        self.need = Need::Optional;
        self
    }

    /// The same column, which the table may lack if it has another that is marked so.
    pub(crate) const fn one_of(mut self) -> Self {
        self.need = Need::OneOf;
        self
    }

    /// The same column, for which a heading stands only where the user says so.
    pub(crate) const fn only_if_named(mut self) -> Self {
        self.needs_naming = true;
        self
    }

    /// The same column, which is refused unless it is ignored. `why` continues a sentence.
    pub(crate) const fn refused(mut self, why: &'static str) -> Self {
        self.need = Need::Refused;
        self.refusal = why;
        self
    }

    /// The same column, which may also go by these names. `length [MI]` is a name with the unit
    /// that it implies.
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
