//! The schema, the parser and the reference page agree.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::samples;
use crate::support::{assert_says, parse, policies};

const PARAMS: &str = "scheduler.params";

fn schema() -> Value {
    makespan_scenario::schema(&policies())
}

/// The table that a value of this schema is, or lists, or may be.
fn table_in(schema: &Value) -> Option<&Value> {
    let item = schema.get("items").unwrap_or(schema);
    let table = item.get("anyOf").map_or(item, |choices| &choices[1]);
    table.get("properties").map(|_| table)
}

/// The dotted name of a key. Laws and limits on usage have the same keys wherever they stand.
fn name_in(table: &Value, path: &str, key: &str) -> String {
    let has = |key| table["properties"].get(key).is_some();
    match () {
        () if has("law") => format!("Laws.{key}"),
        () if has("jobs") => format!("Usage limits.{key}"),
        () => format!("{path}.{key}").trim_start_matches('.').to_owned(),
    }
}

/// Each key's schema, and whether it is required.
fn declared(schema: &Value, path: &str, keys: &mut BTreeMap<String, (Value, bool)>) {
    let Some(table) = table_in(schema).filter(|_| path != PARAMS) else { return };
    for (key, property) in table["properties"].as_object().unwrap() {
        let name = name_in(table, path, key);
        let is_required = table["required"].as_array().unwrap().contains(&json!(key));
        declared(property, &name, keys);
        keys.insert(name, (property.clone(), is_required));
    }
}

fn all_keys() -> BTreeMap<String, (Value, bool)> {
    let mut keys = BTreeMap::new();
    declared(&schema(), "", &mut keys);
    keys
}

/// Calls `visit` with the name, override path, schema and value of each key written in `value`.
fn walk(
    schema: &Value,
    value: &Value,
    (name, path): (&str, &str),
    visit: &mut impl FnMut(&str, &str, &Value, &Value),
) {
    let Some(table) = table_in(schema).filter(|_| name != PARAMS) else { return };
    for (index, item) in value.as_array().into_iter().flatten().enumerate() {
        walk(schema, item, (name, &format!("{path}{index}.")), visit);
    }
    for (key, inner) in value.as_object().into_iter().flatten() {
        for rule in table["allOf"].as_array().into_iter().flatten() {
            let (tag, word) = rule["if"]["properties"].as_object().unwrap().iter().next().unwrap();
            let allowed = rule["then"]["propertyNames"]["enum"].as_array().unwrap();
            assert!(value[tag] != word["const"] || allowed.contains(&json!(key)), "{path}{key}");
        }
        let (name, property) = (name_in(table, name, key), &table["properties"][key]);
        visit(&name, &format!("{path}{key}"), property, inner);
        walk(property, inner, (&name, &format!("{path}{key}.")), visit);
    }
}

fn walk_text(text: &str, mut visit: impl FnMut(&str, &str, &Value, &Value)) {
    let document: Value = toml::from_str(text).unwrap();
    walk(&schema(), &document, ("", ""), &mut visit);
}

fn admits(schema: &Value, value: &Value) -> bool {
    if let Some(choices) = schema["anyOf"].as_array() {
        return choices.iter().any(|choice| admits(choice, value));
    }
    if let Some(words) = schema["enum"].as_array() {
        return words.contains(value);
    }
    let types = schema["type"].as_array().cloned().unwrap_or_else(|| vec![schema["type"].clone()]);
    types.iter().any(|kind| match kind.as_str() {
        Some("integer") => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        Some("number") => value.is_number(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("array") => value.is_array(),
        Some("object") => value.is_object(),
        _ => false,
    })
}

#[test]
fn the_samples_use_every_key_as_the_schema_describes_it() {
    let mut used = BTreeSet::new();
    for text in samples::ALL.into_iter().chain([samples::TORUS]) {
        walk_text(text, |name, path, schema, value| {
            assert!(admits(schema, value), "{path}");
            used.insert(name.to_owned());
        });
    }
    let unused = Vec::from_iter(all_keys().into_keys().filter(|name| !used.contains(name)));
    assert!(unused.is_empty(), "use these keys in samples.rs: {unused:?}");
}

#[test]
fn the_parser_refuses_what_the_schema_refuses() {
    for text in samples::ALL.into_iter().chain([samples::TORUS]) {
        let folder = samples::folder(text);
        folder.subject(&[]).unwrap();
        walk_text(text, |_, path, schema, _| {
            let ill_typed = [json!(true), json!("?"), json!([]), json!({})].into_iter();
            let below = schema["minimum"].as_f64().map(|least| json!(least - 1.0));
            let above = schema["maximum"].as_f64().map(|most| json!(most * 2.0));
            for value in ill_typed.filter(|value| !admits(schema, value)).chain(below).chain(above)
            {
                assert!(folder.subject(&[&format!("{path}={value}")]).is_err(), "{path}={value}");
            }
        });
    }
}

#[test]
fn the_schema_offers_the_policies_and_their_parameters() {
    let scheduler = &schema()["properties"]["scheduler"]["properties"];
    assert_eq!(scheduler["policy"]["enum"], json!(["fcfs", "plan", "min-min", "easy"]));
    assert_says(&scheduler["params"]["properties"]["depth"], &["`easy`"]);
}

fn reference() -> String {
    std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/scenario.md")).unwrap()
}

#[test]
fn the_reference_has_every_key_with_its_default_and_words() {
    let (page, mut keys) = (reference(), all_keys());
    for section in page.split("\n## ").filter(|section| section.contains("| Key |")) {
        let heading = section.lines().next().unwrap().trim_matches('`');
        for row in section.lines().filter(|line| line.starts_with("| `")) {
            let cells: Vec<_> = row.split('|').map(str::trim).collect();
            let name =
                format!("{heading}.{}", cells[1].trim_matches('`')).replace("The top level.", "");
            let (schema, is_required) =
                keys.remove(&name).unwrap_or_else(|| panic!("no key {name}"));
            let shown = cells[3].strip_prefix('`').map(|default| default.replace(['`', '_'], ""));
            let default = schema.get("default").filter(|default| !default.is_object());
            assert_eq!(
                shown,
                default.map(|default| default.to_string().replace('"', "")),
                "{name}"
            );
            assert_eq!(cells[3] == "required", is_required, "{name}");
            for word in schema["enum"]
                .as_array()
                .into_iter()
                .flatten()
                .filter(|_| name != "scheduler.policy")
            {
                assert_says(&cells[4], &[&format!("`{}`", word.as_str().unwrap())]);
            }
        }
    }
    assert!(keys.is_empty(), "not described: {:?}", keys.keys());
}

#[test]
fn the_references_example_takes_its_overrides() {
    let page = reference();
    let example = page.split("```").nth(1).unwrap().strip_prefix("toml").unwrap();
    let overrides =
        Vec::from_iter(page.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()));
    let overrides = Vec::from_iter(overrides.into_iter().filter(|cell| cell.contains('=')));
    let scenario = parse(example, &overrides).unwrap();
    assert_eq!(scenario.setup().platform.host_count(), 20);
    assert_eq!(scenario.setup().users[0].workload.task_count(), 400);
}
