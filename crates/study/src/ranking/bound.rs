//! Figures that are only bounds, as when an equilibrium may have been missed.

use serde::Serialize;

/// How a true value stands to the one that was found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub enum BoundKind {
    /// They are the same.
    #[default]
    #[serde(rename = "exact")]
    Exact,
    /// The true value may be higher.
    #[serde(rename = "at least")]
    AtLeast,
    /// The true value may be lower.
    #[serde(rename = "at most")]
    AtMost,
    /// The true value may be higher or lower.
    #[serde(rename = "unknown")]
    Unknown,
}

impl BoundKind {
    /// Whether a figure of this kind that is below one of the kind `higher` is truly below it.
    pub(super) fn stays_below(self, higher: Self) -> bool {
        matches!(self, Self::Exact | Self::AtMost) && matches!(higher, Self::Exact | Self::AtLeast)
    }
}
