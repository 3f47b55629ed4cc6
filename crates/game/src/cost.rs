//! Comparing costs that carry rounding noise and may be infinite.

use crate::Error;

/// Costs that differ by no more than this, relatively, are equal.
pub const TOLERANCE: f64 = 1e-9;

/// The largest finite cost. It leaves room for sums and penalties.
pub(crate) const LARGEST: f64 = 1e150;

/// How far above the finite costs infinity is put, in multiples of their range. The mild penalty
/// is tried first, because it leaves more digits for the differences between finite costs.
pub(crate) const PENALTIES: [f64; 2] = [1e3, 1e9];

pub(crate) fn check(cost: f64) -> Result<(), Error> {
    if cost.abs() <= LARGEST || cost == f64::INFINITY { Ok(()) } else { Err(Error::Cost(cost)) }
}

/// Whether `new` is below `old` by more than the tolerance.
pub(crate) fn improves(new: f64, old: f64) -> bool {
    new < old && (old == f64::INFINITY || old - new > TOLERANCE * old.abs().max(new.abs()))
}

/// What is saved by paying `new` instead of `old`; nothing if both are infinite.
pub(crate) fn gain(new: f64, old: f64) -> f64 {
    if new == old { 0.0 } else { old - new }
}

pub(crate) fn least(costs: &[f64]) -> f64 {
    costs.iter().copied().fold(f64::INFINITY, f64::min)
}

/// The indices of the costs on which no other improves, ascending.
pub(crate) fn cheapest(costs: &[f64]) -> impl Iterator<Item = usize> {
    let least = least(costs);
    (0..costs.len()).filter(move |&index| !improves(least, costs[index]))
}

/// The index of the first cost that is exactly the least.
pub(crate) fn first_least(costs: &[f64]) -> usize {
    let least = least(costs);
    costs.iter().position(|&cost| cost == least).unwrap_or(0)
}

/// The least finite cost and the width of their range, which is made positive if they all agree.
pub(crate) fn range(costs: impl IntoIterator<Item = f64>) -> (f64, f64) {
    let finite = costs.into_iter().filter(|cost| cost.is_finite());
    let (low, high) = finite
        .map(|cost| (cost, cost))
        .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        .unwrap_or_default();
    let width = if improves(low, high) { high - low } else { low.abs().max(1.0) };
    (low, width)
}
