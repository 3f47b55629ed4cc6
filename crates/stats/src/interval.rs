//! Student-t intervals of means and of paired differences.

use statrs::function::beta::checked_beta_reg;

/// The chance of error that intervals and verdicts allow.
const RISK: f64 = 0.05;

/// A mean with its 95% confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The mean of the sample.
    pub mean: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

/// How far one sample lies above another, pair by pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The mean difference. The intervals of all the comparisons hold together 95% of the time.
    pub interval: Interval,
    /// The two-sided p-value of this comparison alone.
    pub p_value: f64,
    /// The p-value after Bonferroni's correction: below 0.05 when the difference is clear.
    pub corrected_p_value: f64,
}

impl Difference {
    /// Whether the interval leaves out 0.
    pub fn is_clear(&self) -> bool {
        self.interval.low > 0.0 || self.interval.high < 0.0
    }
}

/// The mean of independent values; none unless there are two or more, all finite.
pub fn mean_interval(values: &[f64]) -> Option<Interval> {
    Sample::of(values).map(|sample| sample.interval(RISK))
}

/// `first` minus `second`, as one of `comparisons` that are judged together.
///
/// There is none unless both hold the same number of values, two or more, all finite.
pub fn paired_difference(first: &[f64], second: &[f64], comparisons: usize) -> Option<Difference> {
    if first.len() != second.len() {
        return None;
    }
    let differences: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
    let sample = Sample::of(&differences)?;
    let comparisons = comparisons.max(1) as f64;
    let p_value = if sample.mean == 0.0 {
        1.0
    } else {
        both_tails(sample.mean / sample.standard_error, sample.freedom)
    };
    Some(Difference {
        interval: sample.interval(RISK / comparisons),
        p_value,
        corrected_p_value: (p_value * comparisons).min(1.0),
    })
}

struct Sample {
    mean: f64,
    standard_error: f64,
    freedom: f64,
}

impl Sample {
    fn of(values: &[f64]) -> Option<Self> {
        let &[origin, _, ..] = values else {
            return None;
        };
        let count = values.len() as f64;
        // Counting from the first value gives equal values exactly their own mean, and no spread.
        let mean = origin + values.iter().map(|value| value - origin).sum::<f64>() / count;
        let squares: f64 = values.iter().map(|v| (v - mean) * (v - mean)).sum();
        squares.is_finite().then(|| Self {
            mean,
            standard_error: (squares / (count - 1.0) / count).sqrt(),
            freedom: count - 1.0,
        })
    }

    fn interval(&self, risk: f64) -> Interval {
        let margin = critical_value(risk, self.freedom) * self.standard_error;
        Interval { mean: self.mean, low: self.mean - margin, high: self.mean + margin }
    }
}

/// The probability that Student's t lies further from 0 than `t`.
fn both_tails(t: f64, freedom: f64) -> f64 {
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).unwrap_or(f64::NAN)
}

/// The distance from 0 that Student's t exceeds with probability `risk`.
pub fn critical_value(risk: f64, freedom: f64) -> f64 {
    // Inverting `both_tails` itself makes intervals and p-values agree.
    // Even with one degree of freedom, the tails beyond t hold less than 1 / t.
    let (mut low, mut high) = (0.0_f64, 1.0 / risk);
    loop {
        let middle = low.midpoint(high);
        if middle == low || middle == high {
            return high;
        }
        if both_tails(middle, freedom) > risk {
            low = middle;
        } else {
            high = middle;
        }
    }
}
