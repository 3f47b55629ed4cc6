//! Running a scenario at every combination of some keys' values.

use makespan_engine::Summary;
use makespan_model::units::{self, Dimension, Unit};
use makespan_scenario::Scenario;
use rayon::prelude::*;

use crate::error::Guard;
use crate::{Error, Lab};

const DIMENSIONS: [Dimension; 6] = {
    use Dimension::{Bandwidth, Data, Power, Speed, Time, Work};
    [Time, Data, Work, Speed, Bandwidth, Power]
};

/// The points checked side by side. A wrong one ends the check after its batch.
const BATCH: usize = 256;

/// One value of a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// As it is written in an override.
    pub text: String,
    /// If it is a number or a quantity, that in base units, with the unit.
    pub number: Option<(f64, &'static str)>,
}

impl Setting {
    fn new(text: &str) -> Self {
        let bare = text.trim_matches(['"', '\'']);
        let quantity = |dimension: Dimension| {
            Some((units::parse(bare, dimension).ok()?, dimension.base_unit()))
        };
        let plain = bare
            .replace('_', "")
            .parse()
            .ok()
            .filter(|number: &f64| number.is_finite())
            .map(|number| (number, ""));
        Self {
            text: text.to_owned(),
            number: plain.or_else(|| DIMENSIONS.into_iter().find_map(quantity)),
        }
    }
}

/// A key and the values that it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    /// The key, as an override names it.
    pub key: String,
    /// At least one.
    pub settings: Vec<Setting>,
}

impl Variation {
    /// Reads `key=a,b,c`. An item may be a range: `1..8`, `0..1:0.25`, `1..1024:x2` or `1..5ms`.
    fn parse(argument: &str, guard: Guard) -> Result<Self, Error> {
        let wrong = |why: &str| Error::Senseless(format!("--vary {argument}: {why}"));
        let (key, list) =
            argument.split_once('=').ok_or_else(|| wrong("write it as key=a,b,c or key=1..8"))?;
        let mut settings = Vec::new();
        for item in split_list(list) {
            let is_range =
                item.starts_with(|c: char| c.is_ascii_digit() || c == '-') && item.contains("..");
            if item.is_empty() {
                return Err(wrong("a value is empty"));
            } else if is_range {
                let range = Range::parse(item).map_err(wrong)?;
                guard.profiles(range.count(), "points")?;
                settings.extend(range.values().map(|text| Setting::new(&text)));
            } else {
                settings.push(Setting::new(item));
            }
        }
        Ok(Self { key: key.trim().to_owned(), settings })
    }
}

/// Splits at the commas that are not inside brackets, braces or quotes.
fn split_list(list: &str) -> impl Iterator<Item = &str> {
    let (mut depth, mut quoted) = (0, false);
    let separates = move |c: char| {
        match c {
            '"' => quoted = !quoted,
            '[' | '{' if !quoted => depth += 1,
            ']' | '}' if !quoted => depth -= 1,
            _ => {}
        }
        c == ',' && depth == 0 && !quoted
    };
    list.split(separates).map(str::trim)
}

/// Values from `first` up to and including `last`.
struct Range<'a> {
    first: f64,
    last: f64,
    step: f64,
    multiplies: bool,
    unit: &'a str,
}

impl<'a> Range<'a> {
    fn parse(item: &'a str) -> Result<Self, &'static str> {
        let (ends, step) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = ends.split_once("..").unwrap_or((ends, ends));
        let factor = step.trim().strip_prefix(['x', '*']);
        let number = |text: &'a str| {
            let text = text.trim();
            (1..=text.len())
                .rev()
                .find_map(|end| Some((text.get(..end)?.parse::<f64>().ok()?, text[end..].trim())))
                .filter(|(number, _)| number.is_finite())
                .ok_or("a range is written 1..8, 0..1:0.25 or 1..1024:x2")
        };
        let mut numbers = [
            number(first)?,
            number(last.trim_start_matches('='))?,
            number(factor.unwrap_or(step))?,
        ];
        let unit = in_one_unit(&mut numbers[..if factor.is_some() { 2 } else { 3 }])?;
        let [first, last, step] = numbers.map(|(number, _)| number);
        let rises = if factor.is_some() { step > 1.0 && first > 0.0 } else { step > 0.0 };
        if !rises || last < first {
            return Err("a range must rise from its first value to its last");
        }
        Ok(Self { first, last, step, multiplies: factor.is_some(), unit })
    }

    fn count(&self) -> u128 {
        let steps = if self.multiplies {
            (self.last / self.first).log(self.step)
        } else {
            (self.last - self.first) / self.step
        };
        ((steps + 1e-9) as u128).saturating_add(1)
    }

    fn values(&self) -> impl Iterator<Item = String> {
        (0..self.count() as i32).map(|index| {
            let value = if self.multiplies {
                self.first * self.step.powi(index)
            } else {
                self.first + self.step * f64::from(index)
            };
            // Fourteen digits turn 0.30000000000000004 back into what was meant.
            let rounded: f64 = format!("{value:.13e}").parse().unwrap_or(value);
            format!("{rounded} {}", self.unit).trim_end().to_owned()
        })
    }
}

/// Converts numbers to the smallest of their units, and gives that.
fn in_one_unit<'a>(numbers: &mut [(f64, &'a str)]) -> Result<&'a str, &'static str> {
    let names: Vec<_> =
        numbers.iter().map(|&(_, name)| name).filter(|name| !name.is_empty()).collect();
    if names.iter().all(|&name| name == names[0]) {
        return Ok(names.first().copied().unwrap_or_default());
    }
    if names.len() < numbers.len() {
        return Err("where units differ, both ends and the step need one, as in 500us..2ms:500us");
    }
    let sizes = |dimension| -> Option<Vec<f64>> {
        names.iter().map(|name| Some(Unit::parse(name, dimension).ok()?.to_base(1.0))).collect()
    };
    let sizes = DIMENSIONS
        .into_iter()
        .find_map(sizes)
        .ok_or("the units of a range must be known, and of one kind")?;
    let smallest = (0..sizes.len()).min_by(|&a, &b| sizes[a].total_cmp(&sizes[b])).unwrap_or(0);
    for ((number, _), size) in numbers.iter_mut().zip(&sizes) {
        *number *= size / sizes[smallest];
    }
    Ok(names[smallest])
}

/// A scenario at every combination of some keys' values. The last key changes fastest.
#[derive(Debug)]
pub struct Sweep {
    scenario: Scenario,
    /// The keys and their values.
    pub variations: Vec<Variation>,
    /// The tasks of each point.
    tasks: Vec<u64>,
}

impl Sweep {
    /// Reads each `key=a,b,c`, and checks every point before any is run.
    pub fn new(scenario: &Scenario, arguments: &[String]) -> Result<Self, Error> {
        let guard =
            Guard { limits: scenario.limits(), study: "sweep", way_out: "vary fewer values" };
        let mut sweep =
            Self { scenario: scenario.clone(), variations: Vec::new(), tasks: Vec::new() };
        for argument in arguments {
            let variation = Variation::parse(argument, guard)?;
            if sweep.variations.iter().any(|earlier| earlier.key == variation.key) {
                return Err(Error::Senseless(format!(
                    "--vary names `{}` twice: list all its values once",
                    variation.key
                )));
            }
            sweep.variations.push(variation);
        }
        let points = sweep
            .variations
            .iter()
            .map(|variation| variation.settings.len() as u128)
            .fold(1, u128::saturating_mul);
        guard.profiles(points, "points")?;
        let points = points as usize;
        let tasks = (0..points).step_by(BATCH).flat_map(|first| {
            let batch = (first..points.min(first + BATCH)).into_par_iter();
            batch
                .map(|point| Ok(sweep.scenario_at(point)?.setup().task_count()))
                .collect::<Vec<_>>()
        });
        // Checking many points takes long, so it ends with the first that passes the limit.
        let mut total = 0;
        let afforded = tasks.map(|tasks: Result<u64, Error>| {
            let tasks = tasks?;
            total += u128::from(tasks);
            guard.tasks(total).map(|()| tasks)
        });
        sweep.tasks = afforded.collect::<Result<_, Error>>()?;
        Ok(sweep)
    }

    /// The value of each key at a point.
    pub fn settings(&self, mut point: usize) -> Vec<&Setting> {
        let mut settings = Vec::new();
        for variation in self.variations.iter().rev() {
            settings.insert(0, &variation.settings[point % variation.settings.len()]);
            point /= variation.settings.len();
        }
        settings
    }

    /// Runs every point, and keeps what `digest` makes of each.
    pub fn run<T: Send + serde::Serialize + serde::de::DeserializeOwned>(
        &self,
        lab: Lab<'_>,
        digest: impl Fn(&Scenario, &Summary) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        lab.each(&self.tasks, std::convert::identity, |point| {
            let scenario = self.scenario_at(point)?;
            Ok(digest(&scenario, &lab.run(scenario.setup(), None)?))
        })
    }

    fn scenario_at(&self, point: usize) -> Result<Scenario, Error> {
        let set = |(variation, setting): (&Variation, &Setting)| {
            format!("{}={}", variation.key, setting.text)
        };
        Ok(self
            .scenario
            .with(&self.variations.iter().zip(self.settings(point)).map(set).collect::<Vec<_>>())?)
    }
}
