//! One player's costs, turned into the positive payoffs that pivoting needs.

use dashu_int::IBig;

use super::tableau::Matrix;
use crate::cost::{self, TOLERANCE};
use crate::table::Table;

/// Costs this close, relatively, are a tie that rounding has blurred.
const NOISE: f64 = 1e-12;

/// Payoffs by own strategy, then the opponent's. Both forms are the costs shifted and scaled.
pub(super) struct Payoffs {
    /// The costs, with those that tie made equal.
    pub(super) costs: Matrix<f64>,
    pub(super) rounded: Matrix<f64>,
    pub(super) integers: Matrix<IBig>,
}

impl Payoffs {
    pub(super) fn new(table: &Table, player: usize) -> Self {
        let shape = table.shape();
        let (own, theirs) = (shape.strategies(player), shape.strategies(1 - player));
        let cell = |a, b| table.cost(&if player == 0 { [a, b] } else { [b, a] }, player);
        let mut costs: Vec<_> = (0..own * theirs).map(|i| cell(i / theirs, i % theirs)).collect();
        snap(costs.iter_mut(), NOISE);
        for opposing in 0..theirs {
            snap(costs.iter_mut().skip(opposing).step_by(theirs), TOLERANCE);
        }

        let (low, width) = cost::range(costs.iter().copied());
        let rounded: Vec<_> = costs.iter().map(|cost| 2.0 - (cost - low) / width).collect();
        let integers = scaled_to_integers(&costs);
        let ceiling = integers.iter().max().cloned().unwrap_or_default() + IBig::ONE;
        let integers: Vec<_> = integers.iter().map(|cost| &ceiling - cost).collect();
        Self {
            costs: costs.chunks(theirs).map(<[_]>::to_vec).collect(),
            rounded: rounded.chunks(theirs).map(<[_]>::to_vec).collect(),
            integers: integers.chunks(theirs).map(<[_]>::to_vec).collect(),
        }
    }
}

/// Lowers each run of nearly equal costs to its least. Rounding to a grid would not do: a tie can
/// straddle a grid line.
fn snap<'a>(costs: impl Iterator<Item = &'a mut f64>, tolerance: f64) {
    let mut ascending: Vec<_> = costs.collect();
    ascending.sort_by(|a, b| a.total_cmp(b));
    let mut anchor = f64::NEG_INFINITY;
    for cost in ascending {
        if *cost - anchor > tolerance * cost.abs() {
            anchor = *cost;
        }
        *cost = anchor;
    }
}

/// The values, without rounding, in units of the largest power of two that divides them all.
fn scaled_to_integers(values: &[f64]) -> Vec<IBig> {
    let odd_times_power = |value: f64| {
        let (fraction, exponent) = libm::frexp(value);
        let mantissa = libm::ldexp(fraction, f64::MANTISSA_DIGITS as i32) as i64;
        let zeros = mantissa.trailing_zeros();
        (mantissa != 0).then(|| (mantissa >> zeros, exponent + zeros as i32))
    };
    let parts = values.iter().copied().map(odd_times_power);
    let unit = parts.clone().flatten().map(|(_, power)| power).min().unwrap_or(0);
    parts
        .map(|part| {
            part.map_or(IBig::ZERO, |(odd, power)| IBig::from(odd) << (power - unit) as usize)
        })
        .collect()
}
