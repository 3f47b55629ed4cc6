//! The peak of a function of one variable.

/// Where `height`, which has one peak from `low` to `high`, is highest: a golden-section search.
pub(super) fn highest(
    mut low: f64,
    mut high: f64,
    tolerance: f64,
    height: impl Fn(f64) -> f64,
) -> f64 {
    const SECTION: f64 = 0.381_966_011_250_105_1;
    let mut best = low + SECTION * (high - low);
    let mut best_height = height(best);
    while high - low > tolerance {
        let far_end = if high - best > best - low { high } else { low };
        let mut other = best + SECTION * (far_end - best);
        let other_height = height(other);
        if other_height > best_height {
            (best, other, best_height) = (other, best, other_height);
        }
        if other < best { low = other } else { high = other }
    }
    best
}
