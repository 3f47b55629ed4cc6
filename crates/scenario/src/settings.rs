//! The keys of `[scheduler]` that a policy takes, as they are shown to users.

use makespan_model::{Order, Param, ParameterKind, PolicyInfo, Ties};
use serde::Serialize;

use crate::scalars::Word;

/// One key of `[scheduler]`.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Setting {
    /// Its name, such as `ties` or `params.rate`.
    pub key: String,
    /// What it can be, in words.
    pub values: String,
    /// What it is unless it is set.
    pub default: Option<String>,
    /// What it means.
    pub help: String,
}

/// The keys that a policy takes.
pub fn settings(policy: &PolicyInfo) -> Vec<Setting> {
    let plan = || Setting {
        key: "plan".to_owned(),
        values: "a CSV file".to_owned(),
        default: None,
        help: "the host of each task".to_owned(),
    };
    let shared = [
        policy.uses_ties.then(|| choice::<Ties>("ties", "who goes first among equals")),
        policy.uses_order.then(|| choice::<Order>("order", "the order of the queue")),
        policy.uses_plan.then(plan),
    ];
    let own = policy.params.iter().map(|parameter| Setting {
        key: format!("params.{}", parameter.name()),
        values: ParameterKind::of(parameter).to_string(),
        default: Param::default_of(parameter).map(Param::to_string),
        help: parameter.help().to_owned(),
    });
    shared.into_iter().flatten().chain(own).collect()
}

fn choice<W: Word + Default>(key: &str, help: &str) -> Setting {
    let words = W::ALL.iter().map(|&(word, _)| word.to_owned()).collect();
    Setting {
        key: key.to_owned(),
        values: ParameterKind::Choice(words).to_string(),
        default: Some(W::default().word().to_owned()),
        help: help.to_owned(),
    }
}
