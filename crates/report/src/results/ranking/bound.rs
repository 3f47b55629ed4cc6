//! Figures that are only bounds.

use makespan_game::TOLERANCE;
use makespan_study::BoundKind;

use crate::words::rounded;

/// "1.84", "at least 1.83" or "at most 1.84". A bound is rounded outwards, so that it stays true.
pub(in crate::results) fn bounded(value: f64, digits: usize, bound: BoundKind) -> String {
    if !value.is_normal() {
        return rounded(value, digits);
    }
    let decimals = (digits as i32 - 1 - value.abs().log10().floor() as i32).max(0);
    let scale = 10f64.powi(decimals);
    let (scaled, noise) = (value * scale, TOLERANCE * value.abs() * scale);
    match bound {
        BoundKind::Exact | BoundKind::Unknown => rounded(value, digits),
        BoundKind::AtLeast => {
            format!("at least {}", rounded((scaled + noise).floor() / scale, digits))
        }
        BoundKind::AtMost => {
            format!("at most {}", rounded((scaled - noise).ceil() / scale, digits))
        }
    }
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
