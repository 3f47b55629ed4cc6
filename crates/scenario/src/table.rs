//! Tables whose keys are declared once, for reading, for the schema and for writing back.

use makespan_model::closest;
use serde_json::{Map, Value as Json, json};

use crate::diagnostic::{Error, Place, Result, alternatives};
use crate::field::{Context, Field};
use crate::scalars::canonical;
use crate::tree::{Entry, Node, Value};

/// Declares a table. Each key is `name: Type`, with `= default` if it has one.
///
/// `name in ["a", "b"]: Type` is a key that belongs only where the table's first key, its tag, is
/// one of those words. Doc comments become the schema's descriptions.
macro_rules! table {
    ($what:literal $name:ident $(<$param:ident: $bound:path>)? { $(
        $(#[doc = $doc:literal])+
        $key:ident $(in $only:tt)?: $type:ty $(= $default:expr)?,
    )+ }) => {
        #[doc = concat!("The keys of ", $what, ".")]
        pub(crate) struct $name $(<$param: $bound>)? {
            #[allow(dead_code, reason = "not every table has a fault of its own to show")]
            pub node: $crate::tree::Node,
            $(pub $key: $type,)+
        }

        impl $(<$param: $bound>)? $name $(<$param>)? {
            pub(crate) const LAYOUT: $crate::table::Layout = $crate::table::Layout {
                what: $what,
                keys: &[$($crate::table::Key {
                    name: stringify!($key),
                    doc: concat!($($doc),+),
                    only: &[$(&$only)?],
                    default: || None $(.or(Some($crate::tree::Value::from($default))))?,
                    is_optional: || <$type as $crate::field::Field>::absent().is_some(),
                    schema: <$type as $crate::field::Field>::schema,
                }),+],
            };
        }

        impl $(<$param: $bound>)? $crate::field::Field for $name $(<$param>)? {
            fn read(
                node: &$crate::tree::Node,
                context: &mut $crate::field::Context,
            ) -> $crate::diagnostic::Result<Self> {
                let mut reader = Self::LAYOUT.open(node)?;
                Ok(Self { node: node.clone(), $($key: reader.next(context)?,)+ })
            }

            fn schema() -> serde_json::Value {
                Self::LAYOUT.schema()
            }

            fn write(&self, units: $crate::field::Units) -> Option<toml::Value> {
                Some(Self::LAYOUT.write(vec![$($crate::field::Field::write(&self.$key, units)),+]))
            }
        }
    };
}
pub(crate) use table;

/// The declaration of one key.
pub(crate) struct Key {
    pub name: &'static str,
    pub doc: &'static str,
    /// The tags that it belongs to, as one list; no list if it belongs to all.
    pub only: &'static [&'static [&'static str]],
    pub default: fn() -> Option<Value>,
    pub is_optional: fn() -> bool,
    pub schema: fn() -> Json,
}

impl Key {
    fn belongs_to(&self, tag: &str) -> bool {
        self.only.iter().all(|tags| tags.contains(&tag))
    }
}

/// The declaration of one table: what messages call it, and its keys.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub what: &'static str,
    pub keys: &'static [Key],
}

impl Layout {
    /// Refuses unknown keys, and prepares to read the known ones in order.
    pub(crate) fn open(self, node: &Node) -> Result<Reader<'_>> {
        let written = node.get(self.keys[0].name).map(|tag| tag.value.clone());
        let tag = match written.or_else(self.keys[0].default) {
            Some(Value::Text(word)) => canonical(&word),
            _ => String::new(),
        };
        let is_known = |entry: &&Entry| self.keys.iter().any(|key| key.name == entry.key);
        match node.entries()?.iter().find(|entry| !is_known(entry)) {
            Some(entry) => Err(self.unknown(entry, &tag)),
            None => Ok(Reader { layout: self, node, tag, position: 0 }),
        }
    }

    pub(crate) fn names_for(self, tag: &str) -> impl Iterator<Item = &'static str> {
        let keys = self.keys.iter().filter(move |key| key.belongs_to(tag));
        keys.map(|key| key.name)
    }

    fn unknown(self, entry: &Entry, tag: &str) -> Error {
        let message = format!("unknown key `{}` in {}", entry.key, self.what);
        let error = entry.place.error(message);
        match crate::keys::home_of(&entry.key) {
            Some(home) if closest(&entry.key, self.names_for(tag)).is_none() => {
                error.help(format!("`{}` belongs in {home}", entry.key))
            }
            _ => error.suggest(&entry.key, self.names_for(tag)),
        }
    }

    /// The value of a key that the table at `place` cannot do without.
    pub(crate) fn need<'a, T>(
        self,
        place: &Place,
        name: &str,
        key: &'a Option<T>,
    ) -> Result<&'a T> {
        key.as_ref().ok_or_else(|| self.missing(place, name))
    }

    pub(crate) fn missing(self, place: &Place, name: &str) -> Error {
        let error = place.error(format!("{} needs `{name}`", self.what));
        match self.keys.iter().find(|key| key.name == name) {
            Some(key) => error.help(format!("add `{name}`.{}", key.doc)),
            None => error,
        }
    }

    pub(crate) fn write(self, values: Vec<Option<toml::Value>>) -> toml::Value {
        let tag = values[0].as_ref().and_then(toml::Value::as_str);
        let tag = tag.unwrap_or_default().to_owned();
        let kept = (self.keys.iter().zip(values)).filter(|(key, _)| key.belongs_to(&tag));
        let pairs = kept.filter_map(|(key, value)| Some((key.name.to_owned(), value?)));
        toml::Value::Table(pairs.collect())
    }

    pub(crate) fn schema(self) -> Json {
        let mut properties = Map::new();
        let mut required = Vec::new();
        for key in self.keys {
            let mut property = (key.schema)();
            property["description"] = key.doc.trim().into();
            match (key.default)() {
                Some(default) => property["default"] = json!(default.to_toml()),
                None if !(key.is_optional)() => required.push(key.name),
                None => {}
            }
            properties.insert(key.name.to_owned(), property);
        }
        let variants = self.variant_rules(&properties[self.keys[0].name]);
        let mut schema = json!({
            "type": "object",
            "properties": properties,
            "required": required,
            "additionalProperties": false,
        });
        if !variants.is_empty() {
            schema["allOf"] = variants.into();
        }
        schema
    }

    /// For each word that the tag can be, a rule that allows only its own keys.
    fn variant_rules(self, tag_schema: &Json) -> Vec<Json> {
        let tag = self.keys[0].name;
        let is_tagged = self.keys.iter().any(|key| !key.only.is_empty());
        let words = tag_schema["enum"].as_array().filter(|_| is_tagged);
        let rule = |word: &str| {
            let required = Vec::from_iter((tag_schema["default"] != word).then_some(tag));
            json!({
                "if": { "properties": { tag: { "const": word } }, "required": required },
                "then": { "propertyNames": { "enum": Vec::from_iter(self.names_for(word)) } },
            })
        };
        let words = words.into_iter().flatten().filter_map(Json::as_str);
        words.map(rule).collect()
    }
}

/// Reads a table's keys in the order of their declaration.
pub(crate) struct Reader<'a> {
    layout: Layout,
    node: &'a Node,
    tag: String,
    position: usize,
}

impl Reader<'_> {
    pub(crate) fn next<T: Field>(&mut self, context: &mut Context) -> Result<T> {
        let key = &self.layout.keys[self.position];
        self.position += 1;
        let place = &self.node.place;
        // What was written before an override switched the tag was meant for another word.
        let switch = self.node.round_of(self.layout.keys[0].name);
        let counts =
            |entry: &&Entry| key.belongs_to(&self.tag) || entry.node.place.round() >= switch;
        match (self.node.entry(key.name).filter(counts), (key.default)()) {
            (Some(entry), _) if key.belongs_to(&self.tag) => T::read(&entry.node, context),
            (Some(entry), _) => Err(self.foreign(key, entry)),
            (None, Some(default)) => T::read(&Node::new(place, default), context),
            (None, None) => T::absent().ok_or_else(|| self.layout.missing(place, key.name)),
        }
    }

    fn foreign(&self, key: &Key, entry: &Entry) -> Error {
        let (name, tag, word) = (key.name, self.layout.keys[0].name, &self.tag);
        let owners = alternatives(&key.only.concat());
        let message = format!("`{name}` belongs to {tag} {owners}, not to `{word}`");
        let own: Vec<_> = self.layout.names_for(word).skip(1).collect();
        let help = format!("remove it; {tag} `{word}` takes {}", alternatives(&own));
        entry.place.error(message).help(help)
    }
}
