//! Round values to label on an axis.

use super::number::{self, DAY, HOUR, MINUTE};

type Ticks = Vec<(f64, String)>;

/// A tick that misses the range by rounding alone still belongs to it.
const SLACK: f64 = 1e-9;

pub(super) fn power_of_ten_below(value: f64) -> f64 {
    10f64.powf((value.log10() + SLACK).floor())
}

pub(super) fn linear(low: f64, high: f64, most: usize) -> Ticks {
    let multiples =
        |step: f64| (low / step - SLACK).ceil() as i64..=(high / step + SLACK).floor() as i64;
    let decade = power_of_ten_below((high - low) / most as f64);
    let steps = [1.0, 2.0, 5.0, 10.0, 20.0].map(|factor| factor * decade);
    let step = steps.into_iter().find(|&step| multiples(step).count() <= most).unwrap_or(steps[4]);

    let decimals = |step: f64| -power_of_ten_below(step).log10().round() as usize;
    let magnitude = high.max(-low);
    // One power of ten serves the whole axis, so that its labels compare at a glance.
    let power = power_of_ten_below(magnitude);
    let label = |value: f64| {
        if number::is_plain(magnitude) {
            number::fixed(value, decimals(step))
        } else if value == 0.0 {
            "0".to_owned()
        } else {
            let mantissa = number::fixed(value / power, decimals(step / power));
            let exponent = power.log10().round() as i32;
            format!("{mantissa}×{}", number::power_of_ten(exponent))
        }
    };
    multiples(step)
        .map(|multiple| multiple as f64 * step)
        .map(|value| (value, label(value)))
        .collect()
}

/// The given multiples of every `stride`-th power of ten, as far as they are in range.
pub(super) fn in_each_decade(multiples: &[f64], stride: i32, low: f64, high: f64) -> Vec<f64> {
    (low.log10().floor() as i32..=high.log10().ceil() as i32)
        .filter(|exponent| exponent % stride == 0)
        .flat_map(|exponent| {
            multiples.iter().map(move |multiple| multiple * 10f64.powf(exponent.into()))
        })
        .filter(|value| (low * (1.0 - SLACK)..=high * (1.0 + SLACK)).contains(value))
        .collect()
}

fn powers_of_ten(low: f64, high: f64, most: usize) -> Vec<f64> {
    (1..400)
        .map(|stride| in_each_decade(&[1.0], stride, low, high))
        .find(|values| values.len() <= most)
        .unwrap_or_default()
}

fn labelled(values: impl IntoIterator<Item = f64>, label: impl Fn(f64) -> String) -> Ticks {
    values.into_iter().map(|value| (value, label(value))).collect()
}

/// Labels values of one digit, either all with a power of ten or none.
fn in_one_notation(values: Vec<f64>) -> Ticks {
    if values.iter().copied().all(number::is_plain) {
        labelled(values, |value| number::significant(value, 1))
    } else {
        labelled(values, |value| number::scientific(value, 1))
    }
}

pub(super) fn log(low: f64, high: f64, most: usize) -> Ticks {
    let fine = in_each_decade(&[1.0, 2.0, 5.0], 1, low, high);
    if fine.len() < 3 {
        return linear(low, high, most.min(5));
    }
    let values = [fine, in_each_decade(&[1.0, 3.0], 1, low, high)]
        .into_iter()
        .find(|values| values.len() <= most)
        .unwrap_or_else(|| powers_of_ten(low, high, most));
    in_one_notation(values)
}

/// Every so many of the `values`.
pub(super) fn among(values: impl ExactSizeIterator<Item = f64>, most: usize) -> Ticks {
    let stride = values.len().div_ceil(most).max(1);
    labelled(values.step_by(stride), |value| number::significant(value, 4))
}

pub(super) fn symmetric_log(knee: f64, reach: f64, most: usize) -> Ticks {
    let positive = powers_of_ten(knee, reach, ((most - 1) / 2).max(1));
    let negative = positive.iter().rev().map(|value| -value);
    in_one_notation(negative.chain([0.0]).chain(positive.iter().copied()).collect())
}

const DURATIONS: [f64; 19] = [
    1e-9,
    1e-8,
    1e-7,
    1e-6,
    1e-5,
    1e-4,
    1e-3,
    1e-2,
    0.1,
    1.0,
    10.0,
    MINUTE,
    10.0 * MINUTE,
    HOUR,
    6.0 * HOUR,
    DAY,
    7.0 * DAY,
    30.0 * DAY,
    365.0 * DAY,
];
const COARSE_DURATIONS: [f64; 8] = [1e-9, 1e-6, 1e-3, 1.0, MINUTE, HOUR, DAY, 30.0 * DAY];

/// Whether a log axis of seconds is too wide for any one unit.
pub(super) fn wants_durations(low: f64, high: f64) -> bool {
    let suits_seconds = low >= 0.01 && high < 1000.0;
    high >= 500.0 * low && !suits_seconds && low >= 1e-10 && high <= 3000.0 * DAY
}

pub(super) fn durations(low: f64, high: f64, most: usize) -> Ticks {
    let in_range = |ladder: &[f64]| -> Vec<f64> {
        ladder.iter().copied().filter(|value| (low..=high).contains(value)).collect()
    };
    let mut values = in_range(&DURATIONS);
    if values.len() > most {
        values = in_range(&COARSE_DURATIONS);
    }
    let stride = values.len().div_ceil(most).max(1);
    labelled(values.into_iter().step_by(stride), number::duration)
}
