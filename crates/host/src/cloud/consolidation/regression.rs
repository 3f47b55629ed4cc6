//! Forecasts by a line through the last samples of a history.

use super::network::sort;
use crate::cloud::TOLERANCE;

/// The samples through which a line is fitted.
pub(super) const FITTED: usize = 10;

/// The weight of each sample, the oldest first.
pub(super) type Weights = [f64; FITTED];

pub(super) fn tricube() -> Weights {
    let cube = |x: f64| x * x * x;
    std::array::from_fn(|at| cube(1.0 - cube((FITTED - 1 - at) as f64 / (FITTED - 1) as f64)))
}

/// The next value on the line of weighted least squares.
#[inline]
pub(super) fn forecast(value: impl Fn(usize) -> f64, weight: impl Fn(usize) -> f64) -> f64 {
    let (intercept, slope) = line(value, weight);
    intercept + slope * FITTED as f64
}

/// The same with less weight on outliers, for several hosts side by side. `rates` are their
/// capacities.
#[inline]
pub(super) fn robust_forecasts<const N: usize>(
    values: &[[f64; N]; FITTED],
    weights: &Weights,
    rates: &[f64; N],
) -> [f64; N] {
    let mut residuals = [[0.0; N]; FITTED];
    for lane in 0..N {
        let (intercept, slope) = line(|at| values[at][lane], |at| weights[at]);
        for at in 0..FITTED {
            residuals[at][lane] = (values[at][lane] - intercept - slope * at as f64).abs();
        }
    }
    let mut sizes = residuals;
    sort(&mut sizes, |a, b| if a < b { a } else { b }, |a, b| if a > b { a } else { b });
    let mut forecasts = [0.0; N];
    for lane in 0..N {
        let median = (sizes[FITTED / 2 - 1][lane] + sizes[FITTED / 2][lane]) / 2.0;
        // If the line fits already, the weights stay as they are.
        let scale = if median > TOLERANCE * rates[lane] { (6.0 * median).recip() } else { 0.0 };
        let square = |x: f64| x * x;
        let bisquare = |at: usize| square((1.0 - square(residuals[at][lane] * scale)).max(0.0));
        forecasts[lane] = forecast(|at| values[at][lane], |at| weights[at] * bisquare(at));
    }
    forecasts
}

/// The intercept and the slope, with the oldest sample at 0.
#[inline(always)]
fn line(value: impl Fn(usize) -> f64, weight: impl Fn(usize) -> f64) -> (f64, f64) {
    let [mut w, mut x, mut y, mut xx, mut xy] = [0.0; 5];
    for at in 0..FITTED {
        let (value, weight, at) = (value(at), weight(at), at as f64);
        w += weight;
        x += weight * at;
        y += weight * value;
        xx += weight * at * at;
        xy += weight * at * value;
    }
    let slope = (w * xy - x * y) / (w * xx - x * x);
    ((y - slope * x) / w, slope)
}
