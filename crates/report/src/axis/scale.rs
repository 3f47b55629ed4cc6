//! An axis fitted to data: where each value goes, and how it is written.

use super::{Axis, Spacing, Unit, dates, number, ticks};

/// Ranges stay within these magnitudes, so that no arithmetic on them overflows.
const HUGE: f64 = 1e100;
const TINY: f64 = 1e-100;
const DIGITS_ON_HOVER: usize = 6;
/// Relative differences below this are rounding noise.
const NOISE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Transform {
    Linear,
    Log,
    /// About linear within the given distance of zero, and logarithmic beyond it.
    SymmetricLog(f64),
}

impl Transform {
    fn apply(self, value: f64) -> f64 {
        match self {
            Self::Linear => value,
            Self::Log => value.ln(),
            Self::SymmetricLog(knee) => (2.0 * value / knee).asinh(),
        }
    }

    fn invert(self, position: f64) -> f64 {
        match self {
            Self::Linear => position,
            Self::Log => position.exp(),
            Self::SymmetricLog(knee) => position.sinh() * knee / 2.0,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Scale {
    transform: Transform,
    low: f64,
    high: f64,
    /// The size of the printed unit, or none if each number is a duration with a unit of its own.
    unit_size: Option<f64>,
    /// The Unix time of 0, if the ticks are dates.
    epoch: Option<f64>,
    has_data: bool,
    is_whole: bool,
    steps: Vec<f64>,
    pub diverging: bool,
    pub title: String,
}

impl Scale {
    pub(crate) fn fit(axis: &Axis, values: impl IntoIterator<Item = f64>) -> Self {
        let mut values: Vec<f64> = values
            .into_iter()
            .chain(axis.covered.iter().copied())
            .filter(|&value| value.is_finite() && (axis.spacing != Spacing::Log || value > 0.0))
            .map(|value| value.clamp(-HUGE, HUGE))
            .collect();
        let has_data = !values.is_empty();
        let low = values.iter().copied().reduce(f64::min).unwrap_or(1.0);
        let high = values.iter().copied().reduce(f64::max).unwrap_or(1.0);
        let (transform, low, high) = match axis.spacing {
            Spacing::Log => (Transform::Log, low.max(TINY), high.max(TINY)),
            Spacing::LogIfWide if low > TINY && high >= 100.0 * low => (Transform::Log, low, high),
            Spacing::Linear | Spacing::LogIfWide if axis.is_zero_based => {
                (Transform::Linear, low.min(0.0), high.max(0.0))
            }
            Spacing::Linear | Spacing::LogIfWide => (Transform::Linear, low, high),
            Spacing::Diverging => {
                let reach = Some(high.max(-low)).filter(|&reach| reach > TINY).unwrap_or(1.0);
                (diverging_transform(&mut values, reach), -reach, reach)
            }
        };
        let (low, high) = opened(transform, low, high);

        let epoch = match axis.unit {
            Unit::Dates(epoch) if dates::suit(epoch + low, epoch + high) => Some(epoch),
            _ => None,
        };
        let (unit_size, unit) = match &axis.unit {
            Unit::Dates(_) if epoch.is_some() => (Some(1.0), ""),
            Unit::Named(size, name) => (Some(*size), name.as_str()),
            Unit::Seconds if transform == Transform::Log && ticks::wants_durations(low, high) => {
                (None, "")
            }
            Unit::Seconds | Unit::Dates(_) => {
                let (size, name) = number::axis_time_unit(high.max(-low));
                (Some(size), name)
            }
        };
        let title =
            if unit.is_empty() { axis.label.clone() } else { format!("{} ({unit})", axis.label) };
        Self {
            transform,
            low,
            high,
            unit_size,
            epoch,
            has_data,
            is_whole: axis.is_whole,
            steps: axis.steps.clone(),
            diverging: axis.spacing == Spacing::Diverging,
            title,
        }
    }

    /// Leaves a share of the range free at both ends.
    pub(crate) fn padded(self, share: f64) -> Self {
        Self { low: self.value_at(-share), high: self.value_at(1.0 + share), ..self }
    }

    /// As [`Self::padded`], but an end at zero stays there, as bars need.
    pub(crate) fn padded_off_zero(self, share: f64) -> Self {
        let (low, high) = (self.low, self.high);
        let padded = self.padded(share);
        let keep_zero = |end: f64, padded: f64| if end == 0.0 { end } else { padded };
        Self { low: keep_zero(low, padded.low), high: keep_zero(high, padded.high), ..padded }
    }

    fn value_at(&self, fraction: f64) -> f64 {
        let [low, high] = [self.low, self.high].map(|end| self.transform.apply(end));
        self.transform.invert(low + fraction * (high - low))
    }

    /// How far along the axis a value is, from 0 to 1, if it has a place.
    pub(crate) fn fraction(&self, value: f64) -> Option<f64> {
        let has_place = value.is_finite() && (self.transform != Transform::Log || value > 0.0);
        has_place.then(|| self.nearest(value))
    }

    /// As [`Self::fraction`], but what has no place goes to the nearer end.
    pub(crate) fn nearest(&self, value: f64) -> f64 {
        let value = value.max(self.low).min(self.high);
        let [low, value, high] = [self.low, value, self.high].map(|v| self.transform.apply(v));
        (value - low) / (high - low)
    }

    /// A value in the unit of the title, with the digits that it takes to tell close ones apart.
    pub(crate) fn print(&self, value: f64) -> String {
        self.print_at_least(3, value)
    }

    /// As [`Self::print`], with more digits than a picture has room for.
    pub(crate) fn print_fully(&self, value: f64) -> String {
        self.print_at_least(DIGITS_ON_HOVER, value)
    }

    /// "Mean wait (h): 1.5 (1.25 to 1.75)", for a tooltip.
    pub(crate) fn describe(&self, value: f64, interval: Option<(f64, f64)>) -> String {
        let ends =
            |(low, high)| format!(" ({} to {})", self.print_fully(low), self.print_fully(high));
        let interval = interval.filter(|(low, high)| low < high).map(ends).unwrap_or_default();
        format!("{}: {}{interval}", self.title, self.print_fully(value))
    }

    fn print_at_least(&self, digits: usize, value: f64) -> String {
        let is_noise =
            self.transform != Transform::Log && value.abs() < NOISE * (self.high - self.low);
        let closeness = self.high.max(-self.low) / (self.high - self.low);
        let digits = (closeness.log10().ceil() as usize + 2).min(7).max(digits);
        if let Some(epoch) = self.epoch {
            return crate::words::date(epoch + value);
        }
        match self.unit_size {
            _ if is_noise => "0".to_owned(),
            Some(size) => number::significant(value.clamp(-HUGE, HUGE) / size, digits),
            None => number::duration(value),
        }
    }

    /// About `most` labelled ticks or fewer, each with its fraction.
    pub(crate) fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        if !self.has_data {
            return Vec::new();
        }
        if let Some(epoch) = self.epoch {
            let ticks = dates::ticks(epoch + self.low, epoch + self.high, most).into_iter();
            return ticks.map(|(time, label)| (self.nearest(time - epoch), label)).collect();
        }
        let size = self.unit_size.unwrap_or(1.0);
        let (low, high) = (self.low / size, self.high / size);
        let whole_numbers = (high.floor() - low.ceil() + 1.0) as usize;
        let most = if self.is_whole { most.min(whole_numbers.max(2)) } else { most };
        let ticks = match self.transform {
            _ if self.unit_size.is_none() => ticks::durations(low, high, most),
            Transform::Log if !self.steps.is_empty() => {
                ticks::among(self.steps.iter().map(|step| step / size), most)
            }
            Transform::Linear => ticks::linear(low, high, most),
            Transform::Log => ticks::log(low, high, most),
            Transform::SymmetricLog(knee) => ticks::symmetric_log(knee / size, high, most),
        };
        ticks.into_iter().map(|(value, label)| (self.nearest(value * size), label)).collect()
    }

    /// The unlabelled ticks by which a reader knows a log axis.
    pub(crate) fn minor_ticks(&self) -> Vec<f64> {
        match self.unit_size {
            Some(size)
                if self.transform == Transform::Log
                    && self.steps.is_empty()
                    && (5.0..1e7).contains(&(self.high / self.low)) =>
            {
                let digits = [1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0];
                let values = ticks::in_each_decade(&digits, 1, self.low / size, self.high / size);
                values.into_iter().map(|value| self.nearest(value * size)).collect()
            }
            _ => Vec::new(),
        }
    }
}

/// Gives a range without extent some room around its value.
fn opened(transform: Transform, low: f64, high: f64) -> (f64, f64) {
    let magnitude = low.abs().max(high.abs());
    if transform != Transform::Log && magnitude < TINY {
        (0.0, 1.0)
    } else if high - low < NOISE * magnitude {
        (low - 0.1 * magnitude, high + 0.1 * magnitude)
    } else {
        (low, high)
    }
}

/// Symmetric-log when a linear scale would leave the typical value all but colourless.
fn diverging_transform(values: &mut Vec<f64>, reach: f64) -> Transform {
    values.retain(|value| value.abs() > NOISE * reach);
    values.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    match values.get(values.len() / 2) {
        Some(median) if 20.0 * median.abs() < reach => {
            Transform::SymmetricLog(ticks::power_of_ten_below(median.abs().max(reach / 1e3)))
        }
        _ => Transform::Linear,
    }
}
