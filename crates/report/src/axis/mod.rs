//! What the caller says about an axis.

mod dates;
pub(crate) mod number;
pub(crate) mod ruler;
mod scale;
mod ticks;

pub(crate) use scale::Scale;

#[derive(Clone, Debug)]
enum Unit {
    /// Its size in the unit of the values, and its name, which is empty for a pure number.
    Named(f64, String),
    Seconds,
    /// Seconds since this Unix time.
    Dates(f64),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Spacing {
    Linear,
    Log,
    LogIfWide,
    Diverging,
}

/// A quantity that is shown as position, height or colour. Its range follows the data.
#[derive(Clone, Debug)]
pub struct Axis {
    label: String,
    unit: Unit,
    spacing: Spacing,
    covered: Vec<f64>,
    is_whole: bool,
    is_zero_based: bool,
    /// The values to label, if not round ones.
    steps: Vec<f64>,
}

impl Axis {
    /// A linear axis of pure numbers.
    pub fn new(label: impl Into<String>) -> Self {
        Self::in_unit(label, "")
    }

    /// A linear axis of values in `unit`, which is printed as it is.
    pub fn in_unit(label: impl Into<String>, unit: impl Into<String>) -> Self {
        Self::in_multiples(label, 1.0, unit)
    }

    /// A linear axis that shows its values in a `unit` of this `size`.
    pub(crate) fn in_multiples(
        label: impl Into<String>,
        size: f64,
        unit: impl Into<String>,
    ) -> Self {
        Self {
            label: label.into(),
            unit: Unit::Named(size, unit.into()),
            spacing: Spacing::Linear,
            covered: Vec::new(),
            is_whole: false,
            is_zero_based: false,
            steps: Vec::new(),
        }
    }

    /// A linear axis of seconds, shown in whichever unit suits them, from nanoseconds to days.
    pub fn time(label: impl Into<String>) -> Self {
        Self { unit: Unit::Seconds, ..Self::new(label) }
    }

    /// The time of a run. With the Unix time of time 0, it is labelled with dates.
    pub(crate) fn clock(epoch: Option<f64>) -> Self {
        Self { unit: epoch.map_or(Unit::Seconds, Unit::Dates), ..Self::new("Time") }
    }

    /// Makes the axis logarithmic, so that values of zero or less have no place on it.
    #[must_use]
    pub fn log(self) -> Self {
        Self { spacing: Spacing::Log, ..self }
    }

    /// Makes the axis logarithmic if all values are positive and span a factor of 100 or more.
    #[must_use]
    pub fn log_if_wide(self) -> Self {
        Self { spacing: Spacing::LogIfWide, ..self }
    }

    /// Suits the axis to the values that a study steps through. If they grow by factors, as
    /// doublings do, it is logarithmic and labelled at these values.
    #[must_use]
    pub fn through(self, values: impl IntoIterator<Item = f64>) -> Self {
        let mut steps = Vec::from_iter(values);
        steps.sort_by(f64::total_cmp);
        steps.dedup();
        let [least, _, .., most] = steps[..] else { return self };
        // The share of the axis that its longest step would take.
        let longest = |place: fn(f64) -> f64| {
            let gaps = steps.windows(2).map(|pair| place(pair[1]) - place(pair[0]));
            gaps.fold(0.0, f64::max) / (place(most) - place(least))
        };
        if least > 0.0 && most >= 4.0 * least && longest(f64::ln) < longest(|value| value) {
            Self { steps, ..self.log() }
        } else {
            self
        }
    }

    /// Begins the axis at zero unless it is logarithmic, so that a small change looks small.
    #[must_use]
    pub fn zero_based(self) -> Self {
        Self { is_zero_based: true, ..self }
    }

    pub(crate) fn is_zero_based(&self) -> bool {
        self.is_zero_based
    }

    /// Leaves out the ticks between whole numbers, if `is_whole`.
    #[must_use]
    pub fn whole_if(self, is_whole: bool) -> Self {
        Self { is_whole, ..self }
    }

    /// Centres the axis on zero. It turns symmetric-log if a few values dwarf the rest.
    #[must_use]
    pub fn diverging(self) -> Self {
        Self { spacing: Spacing::Diverging, ..self }
    }

    /// Widens the range to hold `values` too. To share a range, give each panel a clone of an
    /// axis that covers the values of all.
    #[must_use]
    pub fn covering(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.covered.extend(values);
        self
    }
}

/// An axis of named, evenly spaced positions, such as strategies.
#[derive(Clone, Debug)]
pub struct Categories {
    pub(crate) label: String,
    pub(crate) names: Vec<String>,
}

impl Categories {
    /// Positions 0, 1, 2… with these names, from the left or from the bottom.
    pub fn new(label: impl Into<String>, names: impl IntoIterator<Item = impl ToString>) -> Self {
        Self {
            label: label.into(),
            names: names.into_iter().map(|name| name.to_string()).collect(),
        }
    }

    /// "Policy: fcfs", for a tooltip.
    pub(crate) fn describe(&self, position: usize) -> String {
        format!("{}: {}", self.label, self.names.get(position).map_or("", String::as_str))
    }

    /// The number of slots on the axis. An axis without names has one empty slot.
    pub(crate) fn slots(&self) -> f64 {
        self.names.len().max(1) as f64
    }

    /// How far along the axis the middle of a slot is, from 0 to 1.
    pub(crate) fn fraction(&self, position: f64) -> f64 {
        (position + 0.5) / self.slots()
    }

    /// Every so many names with their positions, at least `apart` on an axis of `length`.
    pub(crate) fn thinned(&self, length: f64, apart: f64) -> impl Iterator<Item = (usize, &str)> {
        let least = (apart * self.slots() / length).ceil().max(1.0) as usize;
        // Names that are left out must be counted off, which is easier by fives.
        let stride = if least > 2 { least.next_multiple_of(5) } else { least };
        let names = self.names.iter().map(String::as_str).enumerate();
        // Both ends are named, so that the reader sees the range.
        names.filter(move |&(index, _)| {
            index == 0 || (index >= least && (self.names.len() - 1 - index).is_multiple_of(stride))
        })
    }
}
