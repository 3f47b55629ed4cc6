//! Why scheduling cannot go on.

use std::fmt;

/// Why a run cannot go on: the policy cannot serve this scenario, or proposed what is not allowed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refused(Box<(String, Blame)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Blame {
    Scenario,
    Policy,
}

impl Refused {
    /// A policy's refusal of a scenario or of its parameters. The message that the user sees is
    /// the policy's name followed by `reason`, such as "needs hosts of equal speed".
    pub fn new(reason: impl Into<String>) -> Self {
        Self(Box::new((reason.into(), Blame::Scenario)))
    }

    pub(crate) fn breach(what: String) -> Self {
        Self(Box::new((what, Blame::Policy)))
    }
}

/// Whether the policy broke a rule, as opposed to turning the scenario down.
pub fn is_breach(refused: &Refused) -> bool {
    refused.0.1 == Blame::Policy
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.0)
    }
}

impl std::error::Error for Refused {}
