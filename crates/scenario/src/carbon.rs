//! A carbon intensity as it is written: a value, or a file of values over time.

use makespan_workload::is_grams_per_kwh;
use serde_json::Value as Json;

use crate::diagnostic::Result;
use crate::field::{Context, Scalar, Units};
use crate::files::File;
use crate::quantities::{Number, Unsigned};
use crate::tree::{Node, Value};

pub(crate) enum Intensity {
    /// In g/kWh.
    Constant(f64),
    Series(File),
}

impl Scalar for Intensity {
    type Value = Self;

    fn parse(node: &Node, context: &mut Context) -> Result<Self> {
        let Value::Text(text) = &node.value else {
            return Number::<Unsigned>::parse(node, context).map(Self::Constant);
        };
        let unit = text.trim_start_matches(|c: char| !c.is_alphabetic());
        match text[..text.len() - unit.len()].trim().parse() {
            Ok(number) if unit.is_empty() || is_grams_per_kwh(unit) => {
                let number = Node::new(&node.place, Value::Float(number));
                Number::<Unsigned>::parse(&number, context).map(Self::Constant)
            }
            Ok(_) if unit.ends_with("Wh") => Err(node.place.error("`carbon` must be in g/kWh")),
            _ => File::parse(node, context).map(Self::Series),
        }
    }

    fn schema() -> Json {
        let mut schema = Number::<Unsigned>::schema();
        schema["type"] = ["number", "string"].into();
        schema
    }

    fn rewrite(intensity: &Self, units: Units) -> Option<toml::Value> {
        match intensity {
            Self::Constant(value) => Number::<Unsigned>::rewrite(value, units),
            Self::Series(file) => File::rewrite(file, units),
        }
    }
}
