//! What a key can hold: each type reads itself, describes itself and writes itself back.

use std::ops::Deref;

use serde_json::{Value as Json, json};

use crate::build::Written;
use crate::diagnostic::{Error, Place, Result, Warning};
use crate::files::{File, Files};
use crate::tree::{Entry, Node, Value};

/// What reading needs beside the document.
pub(crate) struct Context<'a> {
    pub files: &'a Files,
    /// The one speed that the scenario's file gives its hosts or VMs, before any override.
    pub own_speed: Option<f64>,
    /// The scenario's file, if overrides have changed it.
    pub overridden: Option<&'a Written>,
    /// Whether the scenario only describes runs that another build made, with its own policies.
    pub is_recorded: bool,
    /// The data files that have been used.
    pub inputs: Vec<File>,
    pub warnings: Vec<Warning>,
}

impl<'a> Context<'a> {
    pub(crate) fn new(files: &'a Files) -> Self {
        Self {
            files,
            own_speed: None,
            overridden: None,
            is_recorded: false,
            inputs: Vec::new(),
            warnings: Vec::new(),
        }
    }

    pub(crate) fn warn(&mut self, warning: Error) {
        self.warnings.push(warning.into_warning());
    }
}

/// How quantities are written back.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Units {
    AsWritten,
    Base,
}

pub(crate) trait Field: Sized {
    fn read(node: &Node, context: &mut Context) -> Result<Self>;

    fn schema() -> Json;

    fn write(&self, units: Units) -> Option<toml::Value>;

    /// What stands for a key that was left out, unless it is required.
    fn absent() -> Option<Self> {
        None
    }
}

impl<T: Field> Field for Option<T> {
    fn read(node: &Node, context: &mut Context) -> Result<Self> {
        T::read(node, context).map(Some)
    }

    fn schema() -> Json {
        T::schema()
    }

    fn write(&self, units: Units) -> Option<toml::Value> {
        self.as_ref()?.write(units)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}

/// A type of single value.
pub(crate) trait Scalar {
    type Value;

    fn parse(node: &Node, context: &mut Context) -> Result<Self::Value>;

    fn schema() -> Json;

    /// How to write the value back, where that is not as it was written.
    fn rewrite(_value: &Self::Value, _units: Units) -> Option<toml::Value> {
        None
    }
}

/// A checked value, and where it was written.
pub(crate) struct At<S: Scalar> {
    value: S::Value,
    pub node: Node,
}

impl<S: Scalar> At<S> {
    /// A default that depends on other keys, for the table at `place`.
    pub(crate) fn implied(value: S::Value, place: &Place) -> Self {
        let written = S::rewrite(&value, Units::Base);
        debug_assert!(written.is_some(), "an implied value has no text to keep");
        let number = written.and_then(|written| written.as_float());
        Self { value, node: Node::new(place, number.map_or_else(Value::empty_table, Value::Float)) }
    }

    pub(crate) fn place(&self) -> &Place {
        &self.node.place
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        self.node.place.error(message)
    }
}

impl<S: Scalar> Deref for At<S> {
    type Target = S::Value;

    fn deref(&self) -> &S::Value {
        &self.value
    }
}

impl<S: Scalar> Field for At<S> {
    fn read(node: &Node, context: &mut Context) -> Result<Self> {
        Ok(Self { value: S::parse(node, context)?, node: node.clone() })
    }

    fn schema() -> Json {
        S::schema()
    }

    fn write(&self, units: Units) -> Option<toml::Value> {
        Some(S::rewrite(&self.value, units).unwrap_or_else(|| self.node.value.to_toml()))
    }
}

/// The value of a key that may have been left out.
pub(crate) fn given<S: Scalar<Value: Copy>>(key: &Option<At<S>>) -> Option<S::Value> {
    key.as_deref().copied()
}

pub(crate) struct List<T> {
    pub items: Vec<T>,
    pub place: Place,
}

/// The items of a list that may have been left out.
pub(crate) fn items<T>(list: &Option<List<T>>) -> &[T] {
    list.as_ref().map_or(&[], |list| &list.items)
}

impl<T: Field> Field for List<T> {
    fn read(node: &Node, context: &mut Context) -> Result<Self> {
        let nodes = match &node.value {
            Value::List(nodes) => nodes,
            Value::Table(_) if node.place.round() > 0 && !node.place.text().starts_with('{') => {
                let name = node.place.text();
                let error = node.place.error(format!("`{name}` has no entries to change"));
                return Err(error.help(format!("give the whole list, as in {name}=[{{ ... }}]")));
            }
            Value::Table(_) if node.place.text().starts_with('[') => {
                let help = format!("write [{}] above each entry", node.place.text());
                return Err(node.mismatch("a list").help(help));
            }
            _ => {
                return Err(node.mismatch("a list").help("a list goes in square brackets"));
            }
        };
        let items = nodes.iter().map(|node| T::read(node, context));
        Ok(Self { items: items.collect::<Result<_>>()?, place: node.place.clone() })
    }

    fn schema() -> Json {
        json!({ "type": "array", "items": T::schema() })
    }

    fn write(&self, units: Units) -> Option<toml::Value> {
        let items = self.items.iter().filter_map(|item| item.write(units));
        Some(toml::Value::Array(items.collect()))
    }
}

/// A table whose keys are not known here.
pub(crate) struct OpenTable<T>(pub Vec<(Entry, T)>);

impl<T: Field> Field for OpenTable<T> {
    fn read(node: &Node, context: &mut Context) -> Result<Self> {
        let read = |entry: &Entry| Ok((entry.clone(), T::read(&entry.node, context)?));
        node.entries()?.iter().map(read).collect::<Result<_>>().map(Self)
    }

    fn schema() -> Json {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }

    fn write(&self, units: Units) -> Option<toml::Value> {
        let pairs = self.0.iter();
        let pairs = pairs.filter_map(|(entry, item)| Some((entry.key.clone(), item.write(units)?)));
        (!self.0.is_empty()).then(|| toml::Value::Table(pairs.collect()))
    }
}

/// A single value, or a table that says more.
pub(crate) enum ValueOr<V, T> {
    Value(V),
    Table(Box<T>),
}

impl<V: Field, T: Field> Field for ValueOr<V, T> {
    fn read(node: &Node, context: &mut Context) -> Result<Self> {
        match node.value {
            Value::Table(_) => Ok(Self::Table(Box::new(T::read(node, context)?))),
            _ => V::read(node, context).map(Self::Value),
        }
    }

    fn schema() -> Json {
        json!({ "anyOf": [V::schema(), T::schema()] })
    }

    fn write(&self, units: Units) -> Option<toml::Value> {
        match self {
            Self::Value(value) => value.write(units),
            Self::Table(table) => table.write(units),
        }
    }
}
