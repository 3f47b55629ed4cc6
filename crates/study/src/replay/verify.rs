//! Simulating the scenario of a trace again, to see whether it gives the same events.

use std::path::Path;

use makespan_trace::{Difference, Verdict};
use serde::ser::{Serialize, SerializeStruct, Serializer};

use super::{ReplayResult, has_older_rules, open, unreadable};
use crate::{Caveat, CaveatKind, Error, FinishedRun, Runner};

const OLDER_RULES: &str = "Release 1 of makespan recorded this trace. Some rules of the simulation \
    have been corrected since, as CHANGELOG.md lists, and that may be why the runs differ. \
    Without --verify, `replay` shows the run as it was recorded.";

/// What simulating again has shown.
#[derive(Clone, Debug)]
pub struct Verification {
    /// The run, if every event is the same.
    same: Option<ReplayResult>,
    /// Where the trace, as `a`, and the new run first part.
    pub first_difference: Option<Difference>,
    /// What may explain a difference, or else qualifies the run.
    pub caveats: Vec<Caveat>,
}

/// The JSON of `replay --verify`.
impl Serialize for Verification {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if let Some(replay) = &self.same {
            return replay.serialize(out);
        }
        let mut fields = out.serialize_struct("Verification", 3)?;
        fields.serialize_field("verified", &false)?;
        fields.serialize_field("first_difference", &self.first_difference)?;
        fields.serialize_field("caveats", &self.caveats)?;
        fields.end()
    }
}

/// Compares the trace at `path` with a new run of its scenario, event by event.
pub fn verify(runner: Runner<'_>, path: &Path) -> Result<Verification, Error> {
    use makespan_trace::Error::{CutOff, Damaged, Run};

    let _span = tracing::info_span!("verify", trace = %path.display()).entered();
    let trace = open(path)?;
    let (is_older, scenario) = (has_older_rules(&trace), trace.scenario().clone());
    tracing::info!("simulating again");
    let first_difference = match trace.verify(runner.policies) {
        Ok(Verdict::Same(summary)) => {
            let replay = ReplayResult::new(FinishedRun::new(&scenario, *summary));
            let caveats = replay.result.caveats.clone();
            let same = Some(ReplayResult { verified: true, ..replay });
            return Ok(Verification { same, first_difference: None, caveats });
        }
        Ok(Verdict::Differs(difference)) => Some(difference),
        Err(error @ (CutOff { .. } | Damaged { .. })) => {
            return Err(Error::Failed(format!("{}: {error}", path.display())));
        }
        Err(error @ Run(_)) if is_older => {
            return Err(unreadable(path, format!("{error}\n{OLDER_RULES}")));
        }
        Err(error) => return Err(unreadable(path, error)),
    };
    let caveat = is_older.then(|| Caveat::new(CaveatKind::OlderRules, OLDER_RULES));
    Ok(Verification { same: None, first_difference, caveats: Vec::from_iter(caveat) })
}
