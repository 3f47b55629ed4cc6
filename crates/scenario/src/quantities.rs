//! Numbers with units, and the range in which each makes sense.

use std::marker::PhantomData;

use makespan_model::units::{self, Dimension};
use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::field::{At, Context, Scalar, Units};
use crate::scalars::canonical;
use crate::tree::{Node, Value};

/// A long list with the same slip in every entry would bury all other output.
const MOST_WARNINGS: usize = 10;

/// The values that a key takes.
pub(crate) struct Range {
    dimension: Option<Dimension>,
    pub least: f64,
    pub most: f64,
    /// The numbers that are implausible without a unit, and the unit that was probably meant.
    implausible: Option<(std::ops::Range<f64>, &'static str)>,
}

/// A kind of quantity that a key can hold, such as a latency.
pub(crate) trait Measure {
    const RANGE: Range;
}

pub(crate) struct Number<M>(PhantomData<M>);

/// A checked quantity in base units, and where it was written.
pub(crate) type Amount<M> = At<Number<M>>;

macro_rules! measures {
    ($($name:ident: $dimension:expr, $least:expr, $most:expr, $implausible:expr;)+) => {$(
        pub(crate) struct $name;

        impl Measure for $name {
            const RANGE: Range = Range {
                dimension: $dimension,
                least: $least,
                most: $most,
                implausible: $implausible,
            };
        }
    )+};
}

// Each has its dimension, its least and greatest value, and what is implausible without a unit.
// The bounds keep every sum of times far from overflow.
measures! {
    Time: Some(Dimension::Time), 0.0, 1e15, None;
    Latency: Some(Dimension::Time), 0.0, 1e15, Some((10.0..1e15, "us"));
    Duration: Some(Dimension::Time), 1e-15, 1e15, None;
    Data: Some(Dimension::Data), 0.0, 1e24, None;
    Demand: Some(Dimension::Data), 0.0, 1e24, Some((0.0..1e5, "MB"));
    Memory: Some(Dimension::Data), 1.0, 1e24, Some((0.0..1e5, "MB"));
    Room: Some(Dimension::Data), 1.0, 1e18, None;
    Work: Some(Dimension::Work), 0.0, 1e30, None;
    Speed: Some(Dimension::Speed), 1e-9, 1e24, Some((0.0..1e5, "Mflop/s"));
    Bandwidth: Some(Dimension::Bandwidth), 1e-9, 1e24, Some((0.0..1e4, "Gbit/s"));
    Power: Some(Dimension::Power), 0.0, 1e12, None;
    Factor: None, 1e-9, 1e9, None;
    Share: None, 0.0, 1.0, None;
    Percent: None, 0.0, 100.0, None;
    Unsigned: None, 0.0, 1e15, None;
    Signed: None, -1e15, 1e15, None;
}

impl Range {
    fn check(&self, value: f64) -> std::result::Result<f64, String> {
        let unit = self.dimension.map(|dimension| format!(" {}", dimension.base_unit()));
        let unit = unit.unwrap_or_default();
        match value {
            _ if !value.is_finite() => Err("must be a finite number".to_owned()),
            _ if value <= 0.0 && self.least > 0.0 => Err("must be above zero".to_owned()),
            _ if value < 0.0 && self.least == 0.0 => Err("must not be negative".to_owned()),
            _ if value < self.least => {
                Err(format!("must be at least {}{unit}", units::legible(self.least)))
            }
            _ if value > self.most => {
                Err(format!("must be at most {}{unit}", units::legible(self.most)))
            }
            // The sum turns -0 into 0.
            _ => Ok(value + 0.0),
        }
    }
}

impl<M: Measure> Scalar for Number<M> {
    type Value = f64;

    fn parse(node: &Node, context: &mut Context) -> Result<f64> {
        let Range { dimension, implausible, .. } = M::RANGE;
        let place = &node.place;
        let (value, is_bare) = match (&node.value, dimension) {
            (&Value::Integer(number), _) => (number as f64, true),
            (&Value::Float(number), _) => (number, true),
            (Value::Text(text), Some(dimension)) => {
                let value = units::parse(text, dimension);
                let is_bare = text.trim().parse::<f64>().is_ok();
                (value.map_err(|error| place.error(error.to_string()))?, is_bare)
            }
            (_, Some(dimension)) => return Err(node.mismatch(dimension)),
            (_, None) => return Err(node.mismatch("a number")),
        };
        let value = M::RANGE.check(value).map_err(|fault| place.error(fault))?;
        if let Some(dimension) = dimension
            && let Some((numbers, unit)) = implausible
            && is_bare
            && value > 0.0
            && numbers.contains(&value)
            && context.warnings.len() < MOST_WARNINGS
        {
            let base = dimension.base_unit();
            let warning =
                place.error(format!("a bare {value} means {value} {base}, which is implausible"));
            context.warn(warning.help(format!(
                "give a unit, as in \"{value} {unit}\", or \"{value} {base}\" if that is meant"
            )));
        }
        Ok(value)
    }

    fn schema() -> Json {
        let types: &[&str] = match M::RANGE.dimension {
            Some(_) => &["number", "string"],
            None => &["number"],
        };
        json!({ "type": types, "minimum": M::RANGE.least, "maximum": M::RANGE.most })
    }

    fn rewrite(value: &f64, units: Units) -> Option<toml::Value> {
        (units == Units::Base).then(|| (*value).into())
    }
}

/// Whether a quantity, or any parameter of a law, is written with a unit.
pub(crate) fn has_unit(node: &Node) -> bool {
    match &node.value {
        Value::Text(text) => text.trim().parse::<f64>().is_err(),
        Value::Table(entries) => {
            entries.iter().any(|entry| entry.key != "law" && has_unit(&entry.node))
        }
        _ => false,
    }
}

/// The speed at which recorded run times hold.
#[derive(Clone, Copy)]
pub(crate) enum ReferenceSpeed {
    Of(f64),
    /// They hold at any speed.
    Recorded,
}

impl ReferenceSpeed {
    pub(crate) fn speed(self) -> Option<f64> {
        match self {
            Self::Of(speed) => Some(speed),
            Self::Recorded => None,
        }
    }
}

impl Scalar for ReferenceSpeed {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        match node.word().map(canonical) {
            Some(word) if word == "recorded" => Ok(Self::Recorded),
            Some(word) if word.starts_with(char::is_alphabetic) => Err(node
                .place
                .error("expected a speed, or `recorded`")
                .suggest(&word, ["recorded"])),
            _ => Number::<Speed>::parse(node, context).map(Self::Of),
        }
    }

    fn schema() -> Json {
        Number::<Speed>::schema()
    }

    fn rewrite(value: &Self, units: Units) -> Option<toml::Value> {
        match value {
            Self::Of(speed) => Number::<Speed>::rewrite(speed, units),
            Self::Recorded => Some("recorded".into()),
        }
    }
}
