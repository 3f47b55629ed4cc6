//! The keys that are searched, and the values that a point of the unit cube stands for.

use std::ops::Bound;

use makespan_model::{Param, Parameter, ParameterKind};
use makespan_scenario::{Scenario, slurm_conf_step};

use crate::saved::Values;
use crate::sweep::open_range;
use crate::words::rounded;
use crate::{Error, Setting, Variation};

/// A continuous key has so many steps, which keeps its values short and lets trials recur.
const STEPS: f64 = 1000.0;
/// A range above 0 is searched by ratios if its ends differ by this factor or more.
const WIDE: f64 = 100.0;
/// A parameter without bounds is searched from its default over this to its default times this.
const AROUND_DEFAULT: f64 = 10.0;

/// One key that is searched.
#[derive(Clone, Debug)]
pub struct Dimension {
    /// As an override names it.
    pub key: String,
    domain: Domain,
}

#[derive(Clone, Debug)]
enum Domain {
    /// As an override has them. Neighbours are taken to be alike.
    Listed(Vec<String>),
    Range {
        low: f64,
        high: f64,
        unit: String,
        is_whole: bool,
        /// What those ends count, in the unit.
        step: f64,
    },
}

impl Dimension {
    /// Reads an argument of `--vary`: a range without a step, or else as for a sweep.
    fn read(argument: &str, scenario: &Scenario) -> Result<Self, Error> {
        if let Some((key, (low, high, unit))) = open_range(argument)? {
            return Ok(Self::range(key, (low, high), unit, scenario));
        }
        let Variation { key, settings } = Variation::read(argument, scenario)?;
        Ok(Self { key, domain: Domain::Listed(settings.into_iter().map(|it| it.text).collect()) })
    }

    /// The key takes whole numbers only if the scenario refuses a fraction.
    fn range(key: &str, (low, high): (f64, f64), unit: &str, scenario: &Scenario) -> Self {
        // Only values that `slurm.conf` can say are worth trying.
        let step = slurm_conf_step(&scenario.setup().scheduler, key);
        let seconds = Setting::new(&format!("1{unit}")).number.map_or(1.0, |it| it.0);
        let steps =
            step.map(|step| (step, (low * seconds / step).ceil(), (high * seconds / step).floor()));
        if let Some((step, low, high)) = steps.filter(|(_, low, high)| low <= high) {
            let domain = Domain::Range { low, high, unit: String::new(), is_whole: true, step };
            return Self { key: key.to_owned(), domain };
        }
        let fraction = format!("{key}={} {unit}", low + 0.5).trim_end().to_owned();
        let has_whole_ends = low.fract() == 0.0 && high.fract() == 0.0;
        let is_whole = has_whole_ends && scenario.with(&[fraction]).is_err();
        let domain = Domain::Range { low, high, unit: unit.to_owned(), is_whole, step: 1.0 };
        Self { key: key.to_owned(), domain }
    }

    fn of_parameter(parameter: &Parameter, is_chosen: bool, scenario: &Scenario) -> Option<Self> {
        let key = format!("scheduler.params.{}", parameter.name());
        let listed = |values: &[String]| {
            (!values.is_empty())
                .then(|| Self { key: key.clone(), domain: Domain::Listed(values.to_vec()) })
        };
        if is_chosen {
            return listed(parameter.searched_values());
        }
        match ParameterKind::of(parameter) {
            ParameterKind::Flag => listed(&["false", "true"].map(str::to_owned)),
            ParameterKind::Choice(words) => listed(words),
            ParameterKind::Number(least, most) | ParameterKind::Time(least, most) => {
                let ends = number_range(*least, *most, Param::default_of(parameter))?;
                Some(Self::range(&key, ends, "", scenario))
            }
            ParameterKind::Any | ParameterKind::Rising => None,
        }
    }

    /// The value at a `place` from 0 to 1.
    fn value(&self, place: f64) -> String {
        let nth = |count: f64| (place * count).floor().min(count - 1.0);
        match &self.domain {
            Domain::Listed(values) => values[nth(values.len() as f64) as usize].clone(),
            &Domain::Range { low, high, ref unit, is_whole, step } => {
                let share = (place * STEPS).round() / STEPS;
                let value = match (self.is_wide(), is_whole) {
                    (true, _) => low * libm::pow(high / low, share),
                    (false, true) => low + nth(high - low + 1.0),
                    (false, false) => low + (high - low) * share,
                };
                let digits = if self.is_wide() { 3 } else { 12 };
                let short = rounded(if is_whole { value.round() } else { value }, digits);
                let value = short.parse().unwrap_or(value).clamp(low, high) * step;
                format!("{value} {unit}").trim_end().to_owned()
            }
        }
    }

    /// Whether it is searched by ratios.
    pub fn is_wide(&self) -> bool {
        matches!(self.domain, Domain::Range { low, high, .. } if low > 0.0 && high >= WIDE * low)
    }

    /// Its values in order, if it has a list of them.
    pub fn listed(&self) -> Option<Vec<String>> {
        matches!(self.domain, Domain::Listed(_)).then(|| self.all(usize::MAX))?
    }

    /// All its values, each once, if there are at most so many.
    fn all(&self, most: usize) -> Option<Vec<String>> {
        let mut values = match &self.domain {
            Domain::Listed(values) => values.clone(),
            &Domain::Range { low, high, ref unit, is_whole: true, step }
                if high - low < most as f64 =>
            {
                let value =
                    |nth| format!("{} {unit}", (low + f64::from(nth)) * step).trim_end().to_owned();
                (0..=(high - low) as u32).map(value).collect()
            }
            Domain::Range { .. } => return None,
        };
        values.dedup();
        (values.len() <= most).then_some(values)
    }

    /// The values that are checked before the search: those that are no numbers, and the ends.
    fn landmarks(&self) -> Vec<String> {
        let mut values = vec![self.value(0.0), self.value(1.0)];
        if let Domain::Listed(listed) = &self.domain {
            let words = listed
                .iter()
                .filter(|it| !it.starts_with(|c: char| c.is_ascii_digit() || c == '-'));
            values.extend(words.cloned());
        }
        values
    }
}

fn number_range(
    least: Bound<f64>,
    most: Bound<f64>,
    default: Option<&Param>,
) -> Option<(f64, f64)> {
    let end = |bound| {
        if let Bound::Included(end) | Bound::Excluded(end) = bound { Some(end) } else { None }
    };
    if let Some((low, high)) = end(least).zip(end(most)) {
        let inset =
            |bound| if matches!(bound, Bound::Excluded(_)) { (high - low) / STEPS } else { 0.0 };
        return Some((low + inset(least), high - inset(most)));
    }
    let &Param::Number(default) = default.filter(|&it| *it != Param::Number(0.0))? else {
        return None;
    };
    let [near, far] = [default / AROUND_DEFAULT, default * AROUND_DEFAULT];
    let (low, high) = (near.min(far), near.max(far));
    Some((end(least).map_or(low, |it| low.max(it)), end(most).map_or(high, |it| high.min(it))))
}

/// All keys that are searched.
#[derive(Clone, Debug)]
pub(super) struct Space(pub(super) Vec<Dimension>);

impl Space {
    /// That of the arguments of `--vary` or, without any, of the scenario's policy.
    pub(super) fn new(arguments: &[String], scenario: &Scenario) -> Result<Self, Error> {
        let mut dimensions: Vec<Dimension> = Vec::new();
        for argument in arguments {
            let dimension = Dimension::read(argument, scenario)?;
            if dimension.key == "seed" {
                return Err(Error::Invalid(
                    "all trials meet the same draws, so `seed` cannot vary".to_owned(),
                ));
            }
            if dimension.key.ends_with("workload.split") {
                let why =
                    "each piece of a chain counts as a task, so runs with another `split` differ";
                return Err(Error::Invalid(format!("{why} in what they measure: use `audit`")));
            }
            if dimension.key.split('.').any(|part| part == "window") {
                let why = "all settings meet the same jobs, so a `window` cannot vary";
                return Err(Error::Invalid(format!("{why}: use `sweep`")));
            }
            if dimensions.iter().any(|earlier| earlier.key == dimension.key) {
                return Err(Error::Invalid(format!("--vary names `{}` twice", dimension.key)));
            }
            dimensions.push(dimension);
        }
        if let Some(policy) = scenario.policy().filter(|_| arguments.is_empty()) {
            let is_chosen = policy.params.iter().any(|it| !it.searched_values().is_empty());
            dimensions.extend(
                policy
                    .params
                    .iter()
                    .filter_map(|it| Dimension::of_parameter(it, is_chosen, scenario)),
            );
            if policy.uses_order {
                dimensions.push(Dimension::read("scheduler.order=fcfs,sjf,fair-share", scenario)?);
            }
        }
        if dimensions.is_empty() {
            return Err(Error::Invalid(format!(
                "policy `{}` has no parameter to search: name keys with --vary KEY=LOW..HIGH, or \
                 search a policy that has some, as with --policy score",
                scenario.setup().scheduler.policy
            )));
        }
        Ok(Self(dimensions))
    }

    /// The values at a point of the unit cube.
    pub(super) fn values(&self, point: &[f64]) -> Values {
        self.0.iter().zip(point).map(|(it, &place)| (it.key.clone(), it.value(place))).collect()
    }

    /// Every combination of values, if there are at most so many.
    pub(super) fn all(&self, most: usize) -> Option<Vec<Values>> {
        let mut all = vec![Values::new()];
        for dimension in &self.0 {
            let values = dimension.all(most / all.len())?;
            let with = |known: &Values, value: &String| {
                known.clone().into_iter().chain([(dimension.key.clone(), value.clone())]).collect()
            };
            all = all
                .iter()
                .flat_map(|known| values.iter().map(|value| with(known, value)))
                .collect();
        }
        Some(all)
    }

    /// For each key, some values that the scenario has to take, with the other keys at their middle.
    pub(super) fn landmarks(&self) -> impl Iterator<Item = Values> {
        let middle = self.values(&vec![0.5; self.0.len()]);
        let settings = self
            .0
            .iter()
            .flat_map(|it| it.landmarks().into_iter().map(|value| (it.key.clone(), value)));
        settings.map(move |setting| middle.clone().into_iter().chain([setting]).collect())
    }

    /// The overrides that set these values, in the order of the keys.
    pub(super) fn overrides(&self, values: &Values) -> Vec<String> {
        self.0
            .iter()
            .filter_map(|it| Some(format!("{}={}", it.key, values.get(&it.key)?)))
            .collect()
    }
}
