//! Changes to a document, written `path.to.key=value`.

use std::sync::Arc;

use makespan_model::closest;

use crate::diagnostic::{Place, Result, Source};
use crate::names::entry_names;
use crate::tree::{Entry, Node, Value};

/// No key lies deeper, and a longer path could exhaust the stack.
const DEEPEST: usize = 32;

/// The keys that decide which other keys their table takes.
const SWITCHES: [&str; 4] = ["policy", "kind", "topology", "law"];

/// The option that overrides come from, unless a study makes them.
pub(crate) const SET: &str = "--set";

/// Errors name the `option` that the arguments came from.
pub(crate) fn apply(
    document: &mut Node,
    option: &str,
    arguments: &[String],
    round: usize,
) -> Result<()> {
    arguments.iter().try_for_each(|argument| apply_one(document, option, argument, round))
}

fn apply_one(document: &mut Node, option: &str, argument: &str, round: usize) -> Result<()> {
    let whole = Place::whole(Source { label: option.to_owned(), text: argument.to_owned(), round });
    let Some((path, value)) = argument.split_once('=') else {
        let error = whole.error("an override needs `=` and a value");
        return Err(error.help("write path.to.key=value, as in network.latency=1ms"));
    };
    let start = argument.len() - value.trim_start().len();
    let value = Node::value_or_text(&whole.part(start..start + value.trim().len()))?;
    set(document, path.trim(), &whole.part(0..path.trim_end().len()), &value).map(drop)
}

/// Puts `value` at the dotted `path`, which was written at `place`, and gives what stood there.
pub(crate) fn set(root: &mut Node, path: &str, place: &Place, value: &Node) -> Result<Vec<Node>> {
    if path.split('.').any(str::is_empty) || path.split('.').count() > DEEPEST {
        return Err(place.error("expected a path of keys, joined by dots"));
    }
    let mut change = Change { place, value, replaced: Vec::new() };
    change.descend(root, "", Some(path))?;
    Ok(change.replaced)
}

struct Change<'a> {
    place: &'a Place,
    value: &'a Node,
    replaced: Vec<Node>,
}

impl Change<'_> {
    /// Follows what is left of the path from `node`, the value of the key `parent`.
    fn descend(&mut self, node: &mut Node, parent: &str, path: Option<&str>) -> Result<()> {
        let Some(path) = path else {
            // Naming the policy or kind already in force is no switch, and excuses no stray keys.
            let is_same = match (&node.value, &self.value.value) {
                (Value::Text(a), Value::Text(b)) => a == b,
                _ => false,
            };
            if !(is_same && SWITCHES.contains(&parent)) {
                self.replaced.push(std::mem::replace(node, self.value.clone()));
            }
            return Ok(());
        };
        let (key, rest) = match path.split_once('.') {
            Some((key, rest)) => (key, Some(rest)),
            None => (path, None),
        };
        let place = self.locate(key, path);
        match &mut node.value {
            Value::Table(entries) => {
                let entries = Arc::make_mut(entries);
                let found = entries.iter().position(|entry| entry.key == key);
                let index = found.unwrap_or_else(|| {
                    entries.push(Entry {
                        key: key.to_owned(),
                        node: Node::new(&place, Value::empty_table()),
                        place: place.clone(),
                    });
                    entries.len() - 1
                });
                // An error about the key then points at this override.
                if rest.is_none() {
                    entries[index].place = place;
                }
                self.descend(&mut entries[index].node, key, rest)
            }
            Value::List(items) if key == "*" => {
                Arc::make_mut(items).iter_mut().try_for_each(|item| self.descend(item, key, rest))
            }
            Value::List(items) => {
                let names = entry_names(parent, items);
                let numbered = key.parse().ok().filter(|&index| index < items.len());
                let Some((index, rest)) = named(&names, path).or(numbered.zip(Some(rest))) else {
                    let error = place.error(format!("`{parent}` has no entry `{key}`"));
                    let names = || names.iter().map(String::as_str);
                    return Err(match names().next() {
                        Some(first) if rest.is_none() && closest(key, names()).is_none() => {
                            error.help(format!("name an entry first, as in {parent}.{first}.{key}"))
                        }
                        _ => error.suggest(key, names().chain(["*"])),
                    });
                };
                self.descend(&mut Arc::make_mut(items)[index], key, rest)
            }
            _ => {
                let message = format!("`{parent}` is a plain value, so it has no key `{key}`");
                Err(place.error(message).related(&node.place, "its value"))
            }
        }
    }

    /// Where `key` was written, which begins `rest`, the end of the path.
    fn locate(&self, key: &str, rest: &str) -> Place {
        match self.place.text().strip_suffix(rest) {
            Some(before) => self.place.part(before.len()..before.len() + key.len()),
            None => self.place.clone(),
        }
    }
}

/// The entry with the longest name that begins `path`, since names may hold dots, and the rest.
fn named<'a>(names: &[String], path: &'a str) -> Option<(usize, Option<&'a str>)> {
    let candidates = names.iter().enumerate().filter_map(|(index, name)| {
        match path.strip_prefix(name.as_str())? {
            "" => Some((index, None)),
            rest => Some((index, Some(rest.strip_prefix('.')?))),
        }
    });
    candidates.min_by_key(|(_, rest)| rest.map(str::len))
}
