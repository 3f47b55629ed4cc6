//! A TOML document in which every key and value knows where it was written.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostic::{Error, Place, Result};

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub place: Place,
    pub value: Value,
}

/// Lists and tables are shared, so that an override copies only the path that it changes.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Flag(bool),
    Integer(i64),
    Float(f64),
    Text(Arc<str>),
    List(Arc<Vec<Node>>),
    Table(Arc<Vec<Entry>>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub place: Place,
    pub node: Node,
}

impl Node {
    pub(crate) fn new(place: &Place, value: impl Into<Value>) -> Self {
        Self { place: place.clone(), value: value.into() }
    }

    /// The document written at `place`.
    pub(crate) fn document(place: &Place) -> Result<Self> {
        let table = DeTable::parse(place.text()).map_err(|error| syntax_error(place, &error))?;
        Self::convert(place, Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    /// The value written at `place`: TOML if it parses, and otherwise text.
    pub(crate) fn value_or_text(place: &Place) -> Result<Self> {
        match DeValue::parse(place.text()) {
            Ok(value) => Self::convert(place, value),
            Err(_) => Ok(Self::new(place, place.text())),
        }
    }

    fn convert(whole: &Place, value: Spanned<DeValue<'_>>) -> Result<Self> {
        let place = whole.part(value.span());
        let out_of_range = || place.error("this number is too large");
        let value = match value.into_inner() {
            DeValue::Boolean(flag) => Value::Flag(flag),
            DeValue::String(text) => text.as_ref().into(),
            DeValue::Datetime(_) => place.text().into(),
            DeValue::Float(number) => {
                Value::Float(number.as_str().parse().map_err(|_| out_of_range())?)
            }
            DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix())
                .map(Value::Integer)
                .or_else(|_| number.to_string().parse().map(Value::Float))
                .map_err(|_| out_of_range())?,
            DeValue::Array(items) => {
                let items = items.into_iter().map(|item| Self::convert(whole, item));
                Value::List(Arc::new(items.collect::<Result<_>>()?))
            }
            DeValue::Table(table) => {
                let entries = table.into_iter().map(|(key, value)| {
                    Ok(Entry {
                        place: whole.part(key.span()),
                        key: key.into_inner().into_owned(),
                        node: Self::convert(whole, value)?,
                    })
                });
                Value::Table(Arc::new(entries.collect::<Result<_>>()?))
            }
        };
        Ok(Self { place, value })
    }

    /// The entries of a table.
    pub(crate) fn entries(&self) -> Result<&[Entry]> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.mismatch("a table")),
        }
    }

    pub(crate) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().ok()?.iter().find(|entry| entry.key == key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.node)
    }

    /// Where the value of `key` was written, or else this table.
    pub(crate) fn place_of(&self, key: &str) -> &Place {
        &self.get(key).unwrap_or(self).place
    }

    /// The round of overrides that set `key`; 0 if none did.
    pub(crate) fn round_of(&self, key: &str) -> usize {
        self.get(key).map_or(0, |node| node.place.round())
    }

    /// Where an override of this `round` or a later one set this value, or a part of it.
    pub(crate) fn overridden_since(&self, round: usize) -> Option<&Place> {
        match &self.value {
            Value::List(items) => items.iter().find_map(|item| item.overridden_since(round)),
            Value::Table(entries) => {
                entries.iter().find_map(|entry| entry.node.overridden_since(round))
            }
            _ => (self.place.round() >= round.max(1)).then_some(&self.place),
        }
    }

    /// Text without its quotes, or a number as written.
    pub(crate) fn word(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            Value::Integer(_) | Value::Float(_) => Some(self.place.text()),
            _ => None,
        }
    }

    /// The error for a value of the wrong type.
    pub(crate) fn mismatch(&self, wanted: impl std::fmt::Display) -> Error {
        let found = match self.value {
            Value::Flag(_) => "true or false",
            Value::Integer(_) | Value::Float(_) => "a number",
            Value::Text(_) => "text",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        };
        self.place.error(format!("expected {wanted}, found {found}"))
    }
}

fn syntax_error(whole: &Place, error: &toml::de::Error) -> Error {
    let place = whole.part(error.span().unwrap_or_default());
    let refusal = place.error(format!("not valid TOML: {}", error.message()));
    let (before, after) = whole.text().split_at(place.span.start);
    if after.starts_with('\u{a0}') {
        return refusal.help("replace this no-break space with a plain one");
    }
    if before.ends_with('\r') {
        return refusal.help("end lines with LF or CRLF");
    }
    let line_so_far = before.rsplit('\n').next().unwrap_or_default();
    let Some((_, value)) = line_so_far.rsplit_once('=') else {
        return refusal;
    };
    let first = value.chars().chain(after.chars()).find(|&c| c != ' ');
    match first {
        Some('"') if value.contains('\\') => {
            refusal.help("write a path with `/`, or in 'single quotes'")
        }
        Some('“' | '”' | '„' | '‘' | '’') => refusal.help("use straight quotes: \""),
        Some('0'..='9') if after.starts_with(',') => {
            refusal.help("a number has a decimal point, and no commas")
        }
        Some(first) if first.is_alphanumeric() => {
            refusal.help("words and quantities need quotes, as in \"min-min\" or \"500 us\"")
        }
        _ => refusal,
    }
}

impl Value {
    pub(crate) fn empty_table() -> Self {
        Self::Table(Arc::default())
    }

    pub(crate) fn to_toml(&self) -> toml::Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Integer(number) => (*number).into(),
            Self::Float(number) => (*number).into(),
            Self::Text(text) => text.as_ref().into(),
            Self::List(items) => {
                toml::Value::Array(items.iter().map(|item| item.value.to_toml()).collect())
            }
            Self::Table(entries) => {
                let pair = |entry: &Entry| (entry.key.clone(), entry.node.value.to_toml());
                toml::Value::Table(entries.iter().map(pair).collect())
            }
        }
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Flag(flag)
    }
}

impl From<i64> for Value {
    fn from(number: i64) -> Self {
        Self::Integer(number)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}
