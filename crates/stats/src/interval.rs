//! Confidence intervals of means and of paired differences.
//!
//! Student's interval is too short on the side of a long tail, and waits and responses have one.
//! So an interval here spans both Student's and the one that corrects for the sample's skewness by
//! Hall's transformation (J. R. Statist. Soc. B 54, 1992). Of a symmetric sample they are the same.

use statrs::function::beta::checked_beta_reg;

/// The significance level: the chance of error that intervals and tests allow.
const ALPHA: f64 = 0.05;

/// The skewness of fewer values is only noise, and is taken as 0.
const FEWEST_FOR_SKEWNESS: usize = 5;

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
    Sample::of(values).map(|sample| sample.interval(1))
}

/// `first` minus `second`, as one of `comparisons` that are judged together.
///
/// There is none unless both hold the same number of values, two or more, all finite.
pub fn paired_difference(first: &[f64], second: &[f64], comparisons: usize) -> Option<Difference> {
    let sample = Sample::of_differences(first, second)?;
    Some(Difference {
        interval: sample.interval(comparisons),
        p_value: sample.p_value(1),
        corrected_p_value: sample.p_value(comparisons),
    })
}

/// What independent values say about their true mean.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    size: f64,
    mean: f64,
    standard_error: f64,
    /// The skewness of the mean: that of the values, over the square root of their number.
    skewness: f64,
    counts_events: bool,
}

impl Sample {
    /// There is none unless there are two values or more, all finite.
    pub fn of(values: &[f64]) -> Option<Self> {
        let &[origin, _, ..] = values else {
            return None;
        };
        let size = values.len() as f64;
        // Counting from the first value gives equal values exactly their own mean, and no spread.
        let mean = origin + values.iter().map(|value| value - origin).sum::<f64>() / size;
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        let deviation = (squares / (size - 1.0)).sqrt();
        let skewness = if values.len() >= FEWEST_FOR_SKEWNESS && deviation > 0.0 {
            let scores = values.iter().map(|value| (value - mean) / deviation);
            let cubes: f64 = scores.map(|score| score * score * score).sum();
            cubes * size.sqrt() / ((size - 1.0) * (size - 2.0))
        } else {
            0.0
        };
        let standard_error = deviation / size.sqrt();
        let sample = Self { size, mean, standard_error, skewness, counts_events: false };
        squares.is_finite().then_some(sample)
    }

    /// `first` minus `second`, pair by pair. There is none unless they are of one length.
    pub fn of_differences(first: &[f64], second: &[f64]) -> Option<Self> {
        let differences: Vec<f64> = first.iter().zip(second).map(|(a, b)| a - b).collect();
        Self::of(&differences).filter(|_| first.len() == second.len())
    }

    /// For values that count events, which may be so rare that the sample holds none.
    ///
    /// An event with a mean of m is missing from n values with probability exp(-n m). So however
    /// small the spread, the interval reaches as far as the m at which that is half of alpha.
    pub fn counting_events(self) -> Self {
        Self { counts_events: true, ..self }
    }

    /// The interval of the mean, as one of `comparisons` that hold together 95% of the time.
    pub fn interval(&self, comparisons: usize) -> Interval {
        let alpha = ALPHA / comparisons.max(1) as f64;
        let t = critical_value(alpha, self.size - 1.0);
        let rare_event_bound =
            if self.counts_events { -libm::log(alpha / 2.0) / self.size } else { 0.0 };
        let margin = |errors: f64| (errors.max(t) * self.standard_error).max(rare_event_bound);
        Interval {
            mean: self.mean,
            low: self.mean - margin(self.with_skewness(t)),
            high: self.mean + margin(-self.with_skewness(-t)),
        }
    }

    /// The two-sided p-value of a true mean of 0, after Bonferroni's correction for `comparisons`.
    pub fn p_value(&self, comparisons: usize) -> f64 {
        if self.mean == 0.0 {
            return 1.0;
        }
        let t = self.mean / self.standard_error;
        let least = t.abs().min(self.without_skewness(t) * t.signum()).max(0.0);
        let rare_event_bound =
            if self.counts_events { 2.0 * libm::exp(-self.size * self.mean.abs()) } else { 0.0 };
        (both_tails(least, self.size - 1.0).max(rare_event_bound) * comparisons.max(1) as f64)
            .min(1.0)
    }

    /// Whether the interval, as one of `comparisons`, leaves out 0.
    pub fn is_clear(&self, comparisons: usize) -> bool {
        self.p_value(comparisons) < ALPHA
    }

    /// Hall's transformation, which makes the t statistic of a skewed sample nearly symmetric.
    fn without_skewness(&self, t: f64) -> f64 {
        if t.is_infinite() {
            return t;
        }
        let a = self.skewness / 3.0;
        t + a * t * t + a * a * t * t * t / 3.0 + a / 2.0
    }

    /// Its inverse, in a form that does not divide by a skewness near 0.
    fn with_skewness(&self, symmetric: f64) -> f64 {
        let shifted = symmetric - self.skewness / 6.0;
        let root = libm::cbrt(1.0 + self.skewness * shifted);
        3.0 * shifted / (root * root + root + 1.0)
    }
}

/// The probability that Student's t lies further from 0 than `t`.
fn both_tails(t: f64, freedom: f64) -> f64 {
    checked_beta_reg(freedom / 2.0, 0.5, freedom / (freedom + t * t)).unwrap_or(f64::NAN)
}

/// The distance from 0 that Student's t exceeds with probability `alpha`.
pub fn critical_value(alpha: f64, freedom: f64) -> f64 {
    // Inverting `both_tails` itself makes intervals and p-values agree.
    // Even with one degree of freedom, the tails beyond t hold less than 1 / t.
    let (mut low, mut high) = (0.0_f64, 1.0 / alpha);
    loop {
        let middle = low.midpoint(high);
        if middle == low || middle == high {
            return high;
        }
        if both_tails(middle, freedom) > alpha {
            low = middle;
        } else {
            high = middle;
        }
    }
}
