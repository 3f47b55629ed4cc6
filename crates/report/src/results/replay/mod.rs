//! What traces show: a replayed run, a check of one, and the difference of two.

mod diff;
mod snapshot;

use makespan_study::{Caveat, ReplayResult, Verification};
use makespan_trace::Difference;

use super::run;
use crate::output::{Folder, WriteError};
use crate::words::{count, counted, duration};
use crate::{Document, Page, Report};

impl Report for ReplayResult {
    fn body(&self) -> Document {
        text(self, &[])
    }

    fn document(&self) -> Document {
        text(self, self.caveats())
    }

    fn caveats(&self) -> &[Caveat] {
        &self.result.caveats
    }

    /// The page plays the whole run, so it has the totals even if one moment was asked for.
    fn write_files(&self, folder: &Folder) -> Result<Page, WriteError> {
        run::write_files(&self.run, &totals(self, self.caveats()), folder)
    }
}

fn text(replay: &ReplayResult, caveats: &[Caveat]) -> Document {
    let Some(moment) = &replay.at else { return totals(replay, caveats) };
    let mut document = snapshot::body(moment);
    document.caveats(caveats);
    document
}

fn totals(replay: &ReplayResult, caveats: &[Caveat]) -> Document {
    let mut document = run::body(&replay.run, &replay.result);
    // The caveats follow the run's conclusion, and not what is put before it.
    document.caveats(caveats);
    if replay.verified {
        let events = count(replay.run.summary.events);
        document.preface(format!("Simulating again gives the same {events} events."));
    }
    if let Some(recorded) = &replay.recorded {
        document.preface(format!(
            "As recorded under {}, the makespan was {} and the mean wait {}. With {}:",
            recorded.policy,
            duration(recorded.makespan),
            duration(recorded.mean_wait),
            recorded.overrides.join(", ")
        ));
    }
    document
}

impl Report for Verification {
    fn body(&self) -> Document {
        let mut document = Document::default();
        if let Some(difference) = &self.first_difference {
            document.say("Simulating again gives other events than the trace has.");
            describe(difference, ["the trace", "the new run"], &mut document);
        } else {
            document.say("Simulating again gives the same events.");
        }
        document
    }

    fn caveats(&self) -> &[Caveat] {
        &self.caveats
    }

    fn write_files(&self, _: &Folder) -> Result<Page, WriteError> {
        Ok(Page::new("A trace against a new run", &self.document()))
    }
}

fn describe(difference: &Difference, names: [&str; 2], document: &mut Document) {
    document.say(format!(
        "They part after {}, at line {} of {}:",
        counted(difference.common_events, "common event"),
        difference.line,
        names[0]
    ));
    for (name, event) in names.into_iter().zip([&difference.a, &difference.b]) {
        document.figure(name, event.as_deref().unwrap_or("has ended"));
    }
}
