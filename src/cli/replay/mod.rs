//! `replay`: a run rebuilt from its trace, checked, or varied.

mod snapshot;
mod views;

use std::fs::File;
use std::path::{Path, PathBuf};

use clap::Args;
use makespan_engine::Summary;
use makespan_report::Document;
use makespan_report::words::{count, counted, duration};
use makespan_study::{Caveat, CaveatKind};
use makespan_trace::{Limits, Trace, Verdict};
use serde_json::json;

use super::caveats::qualify;
use super::context::Context;
use super::diff::different_work;
use super::run::{Files, Findings, record};
use super::{Result, tell};
use crate::Error;
use crate::run::Names;
use views::Views;

const EXAMPLES: &str = "\
Examples:
  makespan replay run.jsonl.zst --out out
  makespan replay run.jsonl.zst --at 90 --user alice
  makespan replay run.jsonl.zst --verify
  makespan replay run.jsonl.zst --set scheduler.policy=sjf";

/// Rebuild a run from its trace, look inside it, check it, or vary it with --set
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Replay {
    /// The trace, from `run --trace`
    #[arg(value_name = "TRACE")]
    file: PathBuf,
    /// Simulate again, and compare event by event
    #[arg(long)]
    verify: bool,
    /// Record the varied run
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    views: Views,
}

impl Replay {
    pub(super) fn execute(&self, context: &Context<'_>) -> Result {
        context.inputs.add(&self.file);
        match (context.shared.set.is_empty(), self.verify, &self.trace) {
            (false, true, _) => Err(Error::bad_input(
                "--verify checks the run as it was recorded, so it does not go with --set",
            )),
            (false, false, _) => self.vary(context),
            (true, _, Some(_)) => {
                Err(Error::bad_input("--trace records a varied run, so it needs --set"))
            }
            (true, _, None) => self.rebuild(context),
        }
    }

    fn rebuild(&self, context: &Context<'_>) -> Result {
        let trace = open(&self.file)?;
        let scenario = trace.scenario().clone();
        let names = Names::new(scenario.setup());
        let mut observers = (
            Files::new(context.folder()?, &names)?,
            self.views.open(context, &names.setup, trace.vm_hosts())?,
        );
        if self.verify {
            self.check(context)?;
        }
        let (summary, broken) = match trace.replay(Some(&mut observers)) {
            Ok(summary) => (summary, None),
            Err(broken) => (broken.before.clone(), Some(broken)),
        };
        let mut findings = Findings::new(&scenario, &names, &summary);
        if let Some(broken) = &broken {
            let (events, time) = (counted(broken.events, "event"), duration(Some(broken.time)));
            let message = format!(
                "The trace is not whole. This is only what had ended in its first {events}, \
                 up to {time}."
            );
            let caveat = Caveat::new(CaveatKind::BrokenTrace, message);
            qualify(&[caveat], &mut findings.account, &mut findings.json);
            findings.json["broken"] = json!({
                "error": broken.error.to_string(),
                "events": broken.events,
                "time": broken.time,
            });
        }
        if self.verify {
            findings.account.preface(format!(
                "Simulating again gives the same {} events.",
                count(summary.events)
            ));
            findings.json["verified"] = true.into();
        }
        let (files, views) = observers;
        views.show(context, &findings, broken.is_none())?;
        files.map_or(Ok(()), |files| files.finish(&scenario, &findings))?;
        broken
            .map_or_else(|| findings.verdict(), |broken| Err(unreadable(&self.file, &broken.error)))
    }

    fn check(&self, context: &Context<'_>) -> Result {
        let verdict =
            open(&self.file)?.verify(&context.simulator.policies).map_err(|error| match error {
                makespan_trace::Error::CutOff { .. } | makespan_trace::Error::Damaged { .. } => {
                    Error::failed(format!("{}: {error}", self.file.display()))
                }
                _ => unreadable(&self.file, &error),
            })?;
        let Verdict::Differs(difference) = verdict else { return Ok(()) };
        let mut account = Document::default();
        super::diff::describe(&difference, ["the trace", "the new run"], &mut account);
        context.show(
            &account,
            &json!({ "verified": false, "first_difference": super::diff::json(&difference) }),
        )?;
        Err(Error::failed(format!(
            "simulating again does not give the events of {}",
            self.file.display()
        )))
    }

    fn vary(&self, context: &Context<'_>) -> Result {
        let trace = open(&self.file)?;
        let policies = context.simulator.infos();
        let scenario =
            context.keep(trace.what_if(&context.shared.set, Path::new(""), &policies))?;
        scenario.warnings().iter().for_each(|warning| tell(&warning.coloured()));
        let policy = trace.scenario().setup().scheduler.policy.clone();
        let recorded: Summary =
            trace.replay(None).map_err(|broken| unreadable(&self.file, &broken.error))?;

        let names = Names::new(scenario.setup());
        let vm_hosts =
            makespan_host::Machines::new(&names.setup.platform, names.setup.scheduler.placement)
                .vm_hosts();
        let observers = (
            Files::new(context.folder()?, &names)?,
            self.views.open(context, &names.setup, &vm_hosts)?,
        );
        let (summary, (files, views)) =
            record(context, &scenario, self.trace.as_deref(), observers)?;
        let mut findings = Findings::new(&scenario, &names, &summary);
        let caveats = different_work([&recorded, &summary], ["the recorded run", "this one"]);
        qualify(caveats.as_slice(), &mut findings.account, &mut findings.json);
        let (makespan, wait) = (recorded.all.makespan(), recorded.all.mean_wait());
        findings.account.preface(format!(
            "As recorded under {policy}, the makespan was {} and the mean wait {}. With {}:",
            duration(makespan),
            duration(wait),
            context.shared.set.join(", ")
        ));
        findings.json["recorded"] =
            json!({ "policy": policy, "makespan": makespan, "mean_wait": wait });
        views.show(context, &findings, true)?;
        files.map_or(Ok(()), |files| files.finish(&scenario, &findings))?;
        findings.verdict()
    }
}

pub(super) fn open(path: &Path) -> Result<Trace<'static>> {
    let file = File::open(path)
        .map_err(|error| Error::bad_input(format!("cannot read {}: {error}", path.display())))?;
    Trace::open(file, Limits::default()).map_err(|error| unreadable(path, &error))
}

pub(super) fn unreadable(path: &Path, error: &makespan_trace::Error) -> Error {
    Error::bad_input(format!("{}: {error}", path.display()))
}
