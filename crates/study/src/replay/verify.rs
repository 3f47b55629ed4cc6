//! Simulating the scenario of a trace again, to see whether it gives the same events.

use std::path::Path;

use makespan_trace::{Difference, Verdict};
use serde::Serialize;

use super::{has_older_rules, open, unreadable};
use crate::{Caveat, CaveatKind, Error, Runner};

const OLDER_RULES: &str = "Release 1 of makespan recorded this trace. Some rules of the simulation \
    have been corrected since, as CHANGELOG.md lists, and that may be why the runs differ. \
    Without --verify, `replay` shows the run as it was recorded.";

/// What simulating again has shown.
#[derive(Clone, Debug, Serialize)]
pub struct Verification {
    /// Whether every event is the same.
    pub verified: bool,
    /// Where the trace, as `a`, and the new run first part.
    pub first_difference: Option<Difference>,
    /// What may explain a difference.
    pub caveats: Vec<Caveat>,
}

/// Compares the trace at `path` with a new run of its scenario, event by event.
pub fn verify(runner: Runner<'_>, path: &Path) -> Result<Verification, Error> {
    use makespan_trace::Error::{CutOff, Damaged, Run};

    let _span = tracing::info_span!("verify", trace = %path.display()).entered();
    let trace = open(path)?;
    let is_older = has_older_rules(&trace);
    tracing::info!("simulating again");
    let first_difference = match trace.verify(runner.policies) {
        Ok(Verdict::Same(_)) => None,
        Ok(Verdict::Differs(difference)) => Some(difference),
        Err(error @ (CutOff { .. } | Damaged { .. })) => {
            return Err(Error::Failed(format!("{}: {error}", path.display())));
        }
        Err(error @ Run(_)) if is_older => {
            return Err(unreadable(path, format!("{error}\n{OLDER_RULES}")));
        }
        Err(error) => return Err(unreadable(path, error)),
    };
    let verified = first_difference.is_none();
    let caveat = (is_older && !verified).then(|| Caveat::new(CaveatKind::OlderRules, OLDER_RULES));
    Ok(Verification { verified, first_difference, caveats: Vec::from_iter(caveat) })
}
