//! Internal to `makespan`: scenario files, read and checked.
//!
//! TOML becomes a tree that remembers positions (`tree`), and overrides change that tree
//! (`overrides`). The declarations in `keys` read it into typed tables, and also give the schema
//! and the resolved output. `build` checks the tables against each other and makes the setup,
//! from data files that `files` finds on disk or in a `bundle`.
//!
//! Overrides come in *rounds*, one for each call that gives any, and the file is round 0. Every
//! value knows its round, so that switching a policy or a kind can drop the keys written for the
//! old one.

mod build;
mod bundle;
mod carbon;
mod diagnostic;
mod field;
mod files;
mod game;
mod hosts;
mod keys;
mod limits;
mod moment;
mod names;
mod overrides;
mod pattern;
mod payoff;
mod quantities;
mod scalars;
mod scenario;
mod settings;
mod slurm;
mod table;
mod torus;
mod tree;

use serde_json::{Map, Value, json};

pub use bundle::{Bundle, BundledFile};
pub use diagnostic::{Error, Warning};
pub use game::{GameSpec, Player, Strategy, has_same_jobs, with_members};
pub use limits::Limits;
pub use makespan_model::PolicyInfo;
pub use makespan_workload::Rules;
pub use payoff::{Payoff, UserMetric};
pub use scenario::{Scenario, Subject};
pub use settings::{Setting, settings};
pub use slurm::{Site, SiteFiles, Unmodelled, slurm_conf_changes, slurm_conf_step};
pub use torus::TorusStudy;

use makespan_model::ParameterKind;

use field::{Field, Scalar};

/// The JSON Schema of scenario files, for completion in editors.
pub fn schema(policies: &[PolicyInfo]) -> Value {
    let mut schema = keys::ScenarioKeys::schema();
    schema["$schema"] = "http://json-schema.org/draft-07/schema#".into();
    schema["title"] = "A makespan scenario".into();
    // A study of a torus stands alone, and only a cluster has required keys.
    let alone = Vec::from_iter(keys::TorusFileKeys::LAYOUT.names_for(""));
    schema["if"] = json!({ "required": ["torus"] });
    schema["then"] = json!({ "propertyNames": { "enum": alone } });
    schema["else"] = json!({ "required": std::mem::replace(&mut schema["required"], json!([])) });
    let scheduler = &mut schema["properties"]["scheduler"]["properties"];
    scheduler["policy"]["enum"] = policies.iter().map(|policy| json!(policy.name)).collect();
    let mut params = Map::new();
    for policy in policies {
        for parameter in &policy.params {
            let mut schema = scalars::ParamValue::schema();
            let (name, kind) = (&policy.name, ParameterKind::of(parameter));
            schema["description"] = format!("A parameter of policy `{name}`: {kind}.").into();
            params.entry(parameter.name()).or_insert(schema);
        }
    }
    scheduler["params"]["properties"] = params.into();
    schema
}
