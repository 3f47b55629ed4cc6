//! Single values other than quantities: whole numbers, flags, names and words.

use makespan_model::Param;
use makespan_workload::Encoding;
use serde_json::{Value as Json, json};

use crate::diagnostic::Result;
use crate::field::{Context, Scalar, Units};
use crate::tree::{Node, Value};

/// The largest integer of TOML.
pub(crate) const LARGEST: u64 = i64::MAX as u64;

/// A whole number within bounds, which may be written `1e6`.
pub(crate) struct Whole<const LEAST: u64, const MOST: u64 = LARGEST>;

impl<const LEAST: u64, const MOST: u64> Scalar for Whole<LEAST, MOST> {
    type Value = u64;

    fn parse(node: &Node, _: &mut Context) -> Result<u64> {
        let number = match node.value {
            Value::Integer(number) => i128::from(number),
            Value::Float(number) if number.fract() == 0.0 => number as i128,
            Value::Float(_) => return Err(node.place.error("expected a whole number")),
            Value::Text(ref text) if text.trim().parse::<f64>().is_ok() => {
                return Err(node.mismatch("a whole number").help("remove the quotes"));
            }
            _ => return Err(node.mismatch("a whole number")),
        };
        match number {
            _ if number < LEAST.into() => {
                Err(node.place.error(format!("must be at least {LEAST}")))
            }
            _ if number > MOST.into() => Err(node.place.error(format!("must be at most {MOST}"))),
            _ => Ok(number as u64),
        }
    }

    fn schema() -> Json {
        let mut schema = json!({ "type": "integer", "minimum": LEAST });
        if MOST < LARGEST {
            schema["maximum"] = MOST.into();
        }
        schema
    }

    fn rewrite(value: &u64, _: Units) -> Option<toml::Value> {
        Some((*value as i64).into())
    }
}

pub(crate) struct Flag;

impl Scalar for Flag {
    type Value = bool;

    fn parse(node: &Node, _: &mut Context) -> Result<bool> {
        match node.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(node.mismatch("`true` or `false`")),
        }
    }

    fn schema() -> Json {
        json!({ "type": "boolean" })
    }
}

/// A name or id: text, or a number as written.
pub(crate) struct Name;

impl Scalar for Name {
    type Value = String;

    fn parse(node: &Node, _: &mut Context) -> Result<String> {
        // Each member of a group gets a copy of the name.
        const LONGEST: usize = 200;
        let name = node.word().ok_or_else(|| node.mismatch("a name"))?;
        if name.trim().is_empty() || name.len() > LONGEST || name.contains(char::is_control) {
            let message = format!("a name has 1 to {LONGEST} bytes, and no control characters");
            return Err(node.place.error(message));
        }
        Ok(name.to_owned())
    }

    fn schema() -> Json {
        json!({ "type": ["string", "integer"] })
    }

    fn rewrite(name: &String, _: Units) -> Option<toml::Value> {
        Some(name.as_str().into())
    }
}

impl Scalar for Encoding {
    type Value = Self;

    fn parse(node: &Node, _: &mut Context) -> Result<Self> {
        let label = node.word().ok_or_else(|| node.mismatch("the name of an encoding"))?;
        label.parse().map_err(|problem: String| node.place.error(problem))
    }

    fn schema() -> Json {
        json!({ "type": "string" })
    }

    fn rewrite(encoding: &Self, _: Units) -> Option<toml::Value> {
        Some(encoding.to_string().to_lowercase().into())
    }
}

/// A number, text or flag whose meaning is decided elsewhere.
pub(crate) struct Plain;

impl Scalar for Plain {
    type Value = Param;

    fn parse(node: &Node, _: &mut Context) -> Result<Param> {
        match node.value {
            Value::Float(number) if !number.is_finite() => {
                Err(node.place.error("must be a finite number"))
            }
            _ => to_param(&node.value.to_toml())
                .ok_or_else(|| node.mismatch("a number, text, `true` or `false`")),
        }
    }

    fn schema() -> Json {
        json!({ "type": ["number", "string", "boolean"] })
    }
}

/// A strategy: a plain value of the varied key, or a table of keys and values.
pub(crate) struct Choice;

impl Scalar for Choice {
    type Value = ();

    fn parse(node: &Node, context: &mut Context) -> Result<()> {
        match node.value {
            Value::Table(_) => Ok(()),
            _ => Plain::parse(node, context).map(drop),
        }
    }

    fn schema() -> Json {
        json!({ "type": ["number", "string", "boolean", "object"] })
    }
}

/// The value of a policy's parameter: a plain one, or a list of numbers.
pub(crate) struct ParamValue;

impl Scalar for ParamValue {
    type Value = Param;

    fn parse(node: &Node, context: &mut Context) -> Result<Param> {
        let Value::List(items) = &node.value else {
            return Plain::parse(node, context);
        };
        let number = |item: &Node| match Plain::parse(item, context) {
            Ok(Param::Number(number)) => Ok(number),
            _ => Err(item.place.error("expected a finite number")),
        };
        items.iter().map(number).collect::<Result<_>>().map(Param::Numbers)
    }

    fn schema() -> Json {
        json!({ "type": ["number", "string", "boolean", "array"], "items": { "type": "number" } })
    }
}

pub(crate) fn to_param(value: &toml::Value) -> Option<Param> {
    match value {
        toml::Value::Boolean(flag) => Some(Param::Flag(*flag)),
        toml::Value::Integer(number) => Some(Param::Number(*number as f64)),
        toml::Value::Float(number) => Some(Param::Number(*number)),
        toml::Value::String(text) => Some(Param::Text(text.clone())),
        _ => None,
    }
}

/// One of a fixed set of words. [`words!`] declares them.
pub(crate) trait Word: Copy + PartialEq + 'static {
    const WHAT: &str;
    const ALL: &[(&str, Self)];

    fn word(self) -> &'static str {
        let found = Self::ALL.iter().find(|(_, value)| *value == self);
        found.map_or("", |(word, _)| word)
    }
}

/// Gives the words for an enum's variants, and with `enum` also declares it.
macro_rules! words {
    ($what:literal enum $name:ident { $($word:literal => $variant:ident),+ $(,)? }) => {
        #[derive(Clone, Copy, PartialEq)]
        pub(crate) enum $name { $($variant),+ }
        words!($what $name { $($word => $variant),+ });
    };
    ($what:literal $type:ty { $($word:literal => $variant:ident),+ $(,)? }) => {
        impl $crate::scalars::Word for $type {
            const WHAT: &str = $what;
            const ALL: &[(&str, Self)] = &[$(($word, Self::$variant)),+];
        }
    };
}
pub(crate) use words;

/// The form in which words are compared.
pub(crate) fn canonical(word: &str) -> String {
    word.trim().to_lowercase().replace('_', "-")
}

impl<W: Word> Scalar for W {
    type Value = W;

    fn parse(node: &Node, _: &mut Context) -> Result<W> {
        let written = node.word().ok_or_else(|| node.mismatch("a word in quotes"))?;
        let wanted = canonical(written);
        let found = W::ALL.iter().find(|(word, _)| canonical(word) == wanted);
        found.map(|&(_, value)| value).ok_or_else(|| {
            let error = node.place.error(format!("unknown {} `{written}`", W::WHAT));
            error.suggest(written, W::ALL.iter().map(|&(word, _)| word))
        })
    }

    fn schema() -> Json {
        json!({ "enum": Vec::from_iter(W::ALL.iter().map(|(word, _)| word)) })
    }

    fn rewrite(value: &W, _: Units) -> Option<toml::Value> {
        Some(value.word().into())
    }
}
