//! Figures that are only bounds.

use makespan_game::TOLERANCE;
use makespan_study::BoundKind;

use crate::words::rounded;

/// "1.84", "at least 1.83" or "at most 1.84".
pub(in crate::results) fn bounded(value: f64, digits: usize, bound: BoundKind) -> String {
    let number = rounded_safely(value, digits, bound);
    match bound {
        BoundKind::AtLeast if value.is_normal() => format!("at least {number}"),
        BoundKind::AtMost if value.is_normal() => format!("at most {number}"),
        _ => number,
    }
}

/// A bound is rounded outwards, so that it stays true.
pub(in crate::results) fn rounded_safely(value: f64, digits: usize, bound: BoundKind) -> String {
    if !value.is_normal() {
        return rounded(value, digits);
    }
    let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0);
    let scale = 10f64.powi(decimals);
    let (scaled, noise) = (value * scale, TOLERANCE * value.abs() * scale);
    let outwards = match bound {
        BoundKind::Exact | BoundKind::Unknown => value,
        BoundKind::AtLeast => (scaled + noise).floor() / scale,
        BoundKind::AtMost => (scaled - noise).ceil() / scale,
    };
    rounded(outwards, digits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rounding_never_makes_a_bound_false() {
        assert_eq!(bounded(1.8369, 3, BoundKind::Exact), "1.84");
        assert_eq!(bounded(1.8369, 3, BoundKind::AtLeast), "at least 1.83");
        assert_eq!(bounded(1.8021, 3, BoundKind::AtMost), "at most 1.81");
        assert_eq!(bounded(1.0 + 1e-15, 3, BoundKind::AtMost), "at most 1");
        assert_eq!(bounded(12345.6, 3, BoundKind::AtLeast), "at least 12345");
    }
}
