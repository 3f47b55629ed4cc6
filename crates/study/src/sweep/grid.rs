//! The keys that a sweep varies, and the combinations of their values.

use makespan_model::units::{self, Dimension, Unit};
use makespan_scenario::Scenario;

use crate::Error;
use crate::error::SizeCheck;
use crate::saved::{POLICY_KEY, Values};

const DIMENSIONS: [Dimension; 6] = {
    use Dimension::{Bandwidth, Data, Power, Speed, Time, Work};
    [Time, Data, Work, Speed, Bandwidth, Power]
};

const SEED: &str = "seed";
const MUST_RISE: &str = "a range must rise from its first value to its last";

/// One value of a key.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// As it is written in an override.
    pub text: String,
    /// If it is a number or a quantity, that in base units, with the unit.
    pub number: Option<(f64, &'static str)>,
}

impl Setting {
    /// The value that an override would write so.
    pub fn new(text: &str) -> Self {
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

    /// Its number and the unit after it, as they are written.
    pub fn as_written(&self) -> Option<(f64, &str)> {
        amount(self.text.trim_matches(['"', '\''])).ok()
    }
}

/// A key and the values that it takes.
#[derive(Clone, Debug, PartialEq)]
pub struct Variation {
    /// The key, as an override names it.
    pub key: String,
    /// At least one, in a study.
    pub settings: Vec<Setting>,
}

impl Variation {
    /// A key with these values, none of which is a range.
    pub fn new(key: &str, values: &[String]) -> Self {
        let settings = values.iter().map(|value| Setting::new(value.trim())).collect();
        Self { key: key.trim().to_owned(), settings }
    }

    /// The policies with these names.
    pub fn of_policies(names: &[String]) -> Self {
        Self::new(POLICY_KEY, names)
    }

    /// Reads an argument of `--vary`, within the limits of a scenario.
    pub fn read(argument: &str, scenario: &Scenario) -> Result<Self, Error> {
        Self::parse(argument, SizeCheck { study: "comparison", ..super::size_check(scenario) })
    }

    /// Whether its values are policies.
    pub fn is_of_policies(&self) -> bool {
        self.key == POLICY_KEY
    }

    /// Reads `key=a,b,c`. An item may be a range: `1..8`, `0..1:0.25`, `1..1024:x2` or `1..5ms`.
    fn parse(argument: &str, size_check: SizeCheck) -> Result<Self, Error> {
        let wrong = |why: &str| Error::Invalid(format!("--vary {argument}: {why}"));
        let (key, list) =
            argument.split_once('=').ok_or_else(|| wrong("write it as key=a,b,c or key=1..8"))?;
        let mut settings = Vec::new();
        for item in split_list(list) {
            if item.is_empty() {
                return Err(wrong("a value is empty"));
            } else if is_range(item) {
                let range = Range::parse(item).map_err(wrong)?;
                size_check.profiles(range.count(), "points")?;
                settings.extend(range.values().map(|text| Setting::new(&text)));
            } else {
                settings.push(Setting::new(item));
            }
        }
        Ok(Self { key: key.trim().to_owned(), settings })
    }
}

/// The ends of a range, and their unit.
type Ends<'a> = (f64, f64, &'a str);

/// The key and the ends of an argument of `--vary` that is one range without a step.
pub(crate) fn open_range(argument: &str) -> Result<Option<(&str, Ends<'_>)>, Error> {
    let parts = argument.split_once('=').map(|(key, item)| (key.trim(), item.trim()));
    let Some((key, item)) = parts.filter(|(_, item)| is_range(item) && !item.contains([',', ':']))
    else {
        return Ok(None);
    };
    let wrong = |why: &str| Error::Invalid(format!("--vary {argument}: {why}"));
    let (first, last) = item.split_once("..").unwrap_or_default();
    let mut ends =
        [amount(first).map_err(wrong)?, amount(last.trim_start_matches('=')).map_err(wrong)?];
    let unit = in_one_unit(&mut ends).map_err(wrong)?;
    let [(low, _), (high, _)] = ends;
    if low > high { Err(wrong(MUST_RISE)) } else { Ok(Some((key, (low, high, unit)))) }
}

fn is_range(item: &str) -> bool {
    item.starts_with(|c: char| c.is_ascii_digit() || c == '-') && item.contains("..")
}

/// The number at the start of a text, and the unit after it.
fn amount(text: &str) -> Result<(f64, &str), &'static str> {
    let text = text.trim();
    (1..=text.len())
        .rev()
        .find_map(|end| Some((text.get(..end)?.parse::<f64>().ok()?, text[end..].trim())))
        .filter(|(number, _)| number.is_finite())
        .ok_or("a range is written 1..8, 0..1:0.25 or 1..1024:x2")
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
        let mut numbers = [
            amount(first)?,
            amount(last.trim_start_matches('='))?,
            amount(factor.unwrap_or(step))?,
        ];
        let unit = in_one_unit(&mut numbers[..if factor.is_some() { 2 } else { 3 }])?;
        let [first, last, step] = numbers.map(|(number, _)| number);
        let rises = if factor.is_some() { step > 1.0 && first > 0.0 } else { step > 0.0 };
        if !rises || last < first {
            return Err(MUST_RISE);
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

/// Every combination of some keys' values. The last key changes fastest.
#[derive(Clone, Debug)]
pub struct Grid {
    /// The keys and their values.
    pub variations: Vec<Variation>,
}

impl Grid {
    /// Reads each `key=a,b,c`.
    pub(crate) fn new(arguments: &[String], scenario: &Scenario) -> Result<Self, Error> {
        if arguments.is_empty() {
            return Err(Error::Invalid("a sweep needs at least one key to vary".to_owned()));
        }
        let size_check = super::size_check(scenario);
        let mut variations: Vec<Variation> = Vec::new();
        for argument in arguments {
            let variation = Variation::parse(argument, size_check)?;
            if variations.iter().any(|earlier| earlier.key == variation.key) {
                return Err(Error::Invalid(format!(
                    "--vary names `{}` twice: list all its values once",
                    variation.key
                )));
            }
            variations.push(variation);
        }
        let sizes = variations.iter().map(|variation| variation.settings.len() as u128);
        size_check.profiles(sizes.fold(1, u128::saturating_mul), "points")?;
        Ok(Self { variations })
    }

    /// The variants of a comparison.
    pub(crate) fn of(variation: &Variation) -> Self {
        Self { variations: vec![variation.clone()] }
    }

    /// How many combinations there are.
    pub fn size(&self) -> usize {
        self.variations.iter().map(|variation| variation.settings.len()).product()
    }

    /// The keys, in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.variations.iter().map(|variation| variation.key.as_str())
    }

    /// The value of each key in the combination with this index.
    pub fn settings(&self, mut index: usize) -> Vec<&Setting> {
        let mut settings = Vec::new();
        for variation in self.variations.iter().rev() {
            settings.insert(0, &variation.settings[index % variation.settings.len()]);
            index /= variation.settings.len();
        }
        settings
    }

    /// The `key=value` of each key in the combination with this index.
    pub fn overrides(&self, index: usize) -> Vec<String> {
        let set = |(key, setting): (&str, &Setting)| format!("{key}={}", setting.text);
        self.keys().zip(self.settings(index)).map(set).collect()
    }

    /// The same as a saved run has them.
    pub(crate) fn values(&self, index: usize) -> Values {
        let pair = |(key, setting): (&str, &Setting)| (key.to_owned(), setting.text.clone());
        self.keys().zip(self.settings(index)).map(pair).collect()
    }

    /// Whether the seed is one of the keys.
    pub fn varies_seed(&self) -> bool {
        self.keys().any(|key| key == SEED)
    }

    /// The grid of the keys other than the seed.
    pub(super) fn without_seed(&self) -> Self {
        let others = self.variations.iter().filter(|variation| variation.key != SEED);
        Self { variations: others.cloned().collect() }
    }

    /// The index that a combination has in [`Self::without_seed`].
    pub(super) fn index_without_seed(&self, mut index: usize) -> usize {
        let (mut found, mut stride) = (0, 1);
        for variation in self.variations.iter().rev() {
            let size = variation.settings.len();
            if variation.key != SEED {
                found += index % size * stride;
                stride *= size;
            }
            index /= size;
        }
        found
    }
}
