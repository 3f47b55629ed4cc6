//! The unit that a column of a table shares with the axis of its plot.

use makespan_model::units::JOULES_PER_KWH;
use makespan_study::Estimate;

use crate::Axis;
use crate::axis::number::axis_time_unit;
use crate::words::{heading, number, rounded, with_margins};

/// Shorter times than this are awkward in seconds.
const SHORT: f64 = 0.01;
/// A value this many times below the greatest has no say in the unit.
const WIDEST_SPAN: f64 = 1e4;

/// A unit for people, such as hours or kWh. Its methods take values in the base unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DisplayUnit {
    pub(crate) size: f64,
    /// Empty for a pure number.
    pub(crate) name: &'static str,
}

impl DisplayUnit {
    /// No unit at all.
    pub const NONE: Self = Self { size: 1.0, name: "" };

    /// The unit in which `values` of the unit `base` are easiest to read.
    pub fn suiting(base: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let sizes = values.into_iter().filter(|value| value.is_normal()).map(f64::abs);
        let (least, most) =
            sizes.fold((f64::MAX, 0.0), |(least, most), size| (size.min(least), size.max(most)));
        let middle = most.sqrt() * least.max(most / WIDEST_SPAN).sqrt();
        let (size, name) = match base {
            "J" if most >= JOULES_PER_KWH => (JOULES_PER_KWH, "kWh"),
            "s" if most < SHORT => axis_time_unit(most),
            "s" => axis_time_unit(middle.max(1.0)),
            _ => (1.0, base),
        };
        Self { size, name }
    }

    /// "mean wait (h)".
    pub fn heading(self, label: &str) -> String {
        heading(label, self.name)
    }

    /// An axis in this unit.
    pub fn axis(self, label: &str) -> Axis {
        Axis::in_multiples(label, self.size, self.name)
    }

    /// With at most six significant digits, or a dash if there is no value.
    pub fn number(self, value: impl Into<Option<f64>>) -> String {
        number(value.into().unwrap_or(f64::NAN) / self.size)
    }

    /// As [`Self::number`], with so many digits.
    pub fn rounded(self, value: impl Into<Option<f64>>, digits: usize) -> String {
        rounded(value.into().unwrap_or(f64::NAN) / self.size, digits)
    }

    /// A mean with its margins.
    pub fn estimate(self, estimate: Option<Estimate>) -> String {
        match estimate {
            Some(Estimate { mean, interval: Some((low, high)) })
                if high - low > 1e-12 * mean.abs() =>
            {
                let margins = [mean - low, high - mean].map(|margin| self.rounded(margin, 2));
                with_margins(self.rounded(mean, 4), margins)
            }
            _ => self.number(estimate.map(|estimate| estimate.mean)),
        }
    }

    /// Puts the unit after a number that is already in it.
    pub fn after(self, number: &str) -> String {
        format!("{number} {}", self.name).trim_end().to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_column_takes_the_unit_that_suits_both_its_ends() {
        let column = |base, values: &[f64]| {
            let unit = DisplayUnit::suiting(base, values.iter().copied());
            unit.after(&Vec::from_iter(values.iter().map(|&it| unit.number(it))).join(" "))
        };
        assert_eq!(column("s", &[1.5486, 0.02]), "1.5486 0.02 s");
        assert_eq!(column("s", &[0.002, 0.0005]), "2 0.5 ms");
        assert_eq!(column("s", &[7200.0, 360_000.0, 0.0]), "2 100 0 h");
        assert_eq!(column("s", &[-864_000.0, f64::INFINITY]), "-10 ∞ d");
        assert_eq!(column("s", &[0.0, f64::NAN]), "0 – s");
        assert_eq!(column("J", &[1.8e6, 7.2e6]), "0.5 2 kWh");
        assert_eq!(column("J", &[1.8e6]), "1800000 J");
    }
}
