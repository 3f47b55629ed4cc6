//! Caveats, put beside a result in each of its forms.

use makespan_report::Document;
use makespan_study::{Caveat, CaveatKind};
use serde_json::{Value, json};

use super::warn;

/// Adds `caveats` to those that a result has: in its account, which is shown on the terminal and
/// the page, and under the key `caveats` of its JSON.
pub(super) fn qualify(caveats: &[Caveat], account: &mut Document, json: &mut Value) {
    account.caveats(caveats);
    json["caveats"] = json!([&caveats_in(json), caveats].concat());
}

/// The caveats in the JSON of a result.
pub(super) fn caveats_in(json: &Value) -> Vec<Caveat> {
    serde_json::from_value(json["caveats"].clone()).unwrap_or_default()
}

/// For when standard output is meant for a program. A scenario's warnings were shown as it was read.
pub(super) fn warn_of_caveats(json: &Value) {
    for caveat in caveats_in(json).iter().filter(|caveat| caveat.kind != CaveatKind::Scenario) {
        warn(&caveat.message.replace(char::is_control, "\u{fffd}"));
    }
}
