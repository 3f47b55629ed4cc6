//! Probability laws of non-negative quantities.

use makespan_kernel::Stream;

/// A family of laws with its parameters.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Always the same value.
    Constant(f64),
}

/// A checked law, from which values can be drawn in bounded time.
#[derive(Clone, Debug, PartialEq)]
pub struct Law {
    family: Family,
}

impl Law {
    /// The law that always gives `value`.
    pub fn constant(value: f64) -> Self {
        Self {
            family: Family::Constant(value),
        }
    }

    /// The value, if this law always gives the same one.
    pub fn as_constant(&self) -> Option<f64> {
        let Family::Constant(value) = self.family;
        Some(value)
    }

    /// Draws one value.
    pub fn sample(&self, _stream: &mut Stream) -> f64 {
        let Family::Constant(value) = self.family;
        value
    }
}
