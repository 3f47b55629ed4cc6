//! Looking inside a run: one moment, a list of events, or a file for Perfetto.

use std::io::{BufWriter, Stdout, stdout};
use std::path::PathBuf;

use clap::Args;
use makespan_engine::Observer;
use makespan_model::units::{self, Dimension};
use makespan_model::{Event, HostId, Setup, Timestamp};
use makespan_report::output::{NamedFile, Role};
use makespan_study::json::merged;
use makespan_trace::{EventList, Filter, Perfetto, StateAt, Style};

use super::snapshot;
use crate::Error;
use crate::cli::Result;
use crate::cli::caveats::{caveats_in, warn_of_caveats};
use crate::cli::context::{Context, printed};
use crate::cli::folder::{begin_file, finish_file};
use crate::cli::run::Findings;

#[derive(Debug, Args)]
pub(super) struct Views {
    /// Show the cluster at this time: who runs where, what waits, what is in flight
    #[arg(long, value_name = "T", value_parser = time)]
    #[arg(conflicts_with_all = ["events", "from", "until"])]
    at: Option<f64>,
    /// List the events; with --json, one object on each line. A filter alone does so too
    #[arg(long)]
    events: bool,
    /// Write the run in the JSON of Chrome and Perfetto
    #[arg(long, value_name = "FILE")]
    perfetto: Option<PathBuf>,
    /// Only this user
    #[arg(long, help_heading = "Filters")]
    user: Vec<String>,
    /// Only this host, VM or group
    #[arg(long, help_heading = "Filters")]
    host: Vec<String>,
    /// Only this task
    #[arg(long, help_heading = "Filters")]
    task: Vec<String>,
    /// Only from this time on
    #[arg(long, value_name = "T", value_parser = time, help_heading = "Filters")]
    from: Option<f64>,
    /// Only up to this time
    #[arg(long, value_name = "T", value_parser = time, help_heading = "Filters")]
    until: Option<f64>,
}

fn time(text: &str) -> std::result::Result<f64, String> {
    let seconds = units::parse(text, Dimension::Time).map_err(|error| error.to_string())?;
    if seconds >= 0.0 { Ok(seconds) } else { Err("a time is not negative".to_owned()) }
}

impl Views {
    pub(super) fn open(
        &self,
        context: &Context<'_>,
        setup: &Setup,
        vm_hosts: &[Option<HostId>],
    ) -> Result<Open> {
        let (users, hosts, tasks) = (self.user.clone(), self.host.clone(), self.task.clone());
        let filters =
            users.len() + hosts.len() + tasks.len() > 0 || self.from.or(self.until).is_some();
        let filter = Filter { users, hosts, tasks, from: self.from, until: self.until };
        let lists = self.events || (filters && self.at.is_none() && self.perfetto.is_none());
        let style = if context.shared.json { Style::Json } else { Style::Text };
        let draft = self
            .perfetto
            .as_deref()
            .map(|path| begin_file(path, Role::Perfetto, &context.inputs))
            .transpose()?;
        let open = || {
            Ok(Open {
                state: self
                    .at
                    .map(|time| StateAt::new(time, setup, vm_hosts, &filter))
                    .transpose()?,
                events: lists
                    .then(|| {
                        EventList::new(BufWriter::new(stdout()), style, setup, vm_hosts, &filter)
                    })
                    .transpose()?,
                perfetto: draft
                    .map(|draft| Perfetto::new(draft, setup, vm_hosts, &filter))
                    .transpose()?,
            })
        };
        open().map_err(|error: makespan_trace::Error| Error::bad_input(error))
    }
}

/// The views that were asked for, watching a run.
pub(super) struct Open {
    state: Option<StateAt>,
    events: Option<EventList<BufWriter<Stdout>>>,
    perfetto: Option<Perfetto<NamedFile>>,
}

impl Observer for Open {
    fn attempt(&mut self, attempt: &makespan_engine::Attempt<'_>) {
        self.perfetto.attempt(attempt);
    }

    fn host(&mut self, time: f64, host: HostId, up: bool) {
        self.perfetto.host(time, host, up);
    }

    fn wants_events(&self) -> bool {
        self.state.wants_events() || self.events.wants_events() || self.perfetto.wants_events()
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.state.event(time, event);
        self.events.event(time, event);
        self.perfetto.event(time, event);
    }
}

impl Open {
    /// Shows the moment or the events if they were asked for, and else the run's totals.
    pub(super) fn show(
        self,
        context: &Context<'_>,
        findings: &Findings<'_>,
        whole: bool,
    ) -> Result {
        if let Some(perfetto) = self.perfetto {
            finish_file(perfetto.finish())?;
        }
        if let Some(events) = self.events {
            warn_of_caveats(&findings.json);
            return printed(events.finish().map(drop));
        }
        match self.state.filter(|state| whole || state.is_past()).map(|state| state.snapshot()) {
            Some(state) => {
                let mut account = snapshot::account(&state);
                account.caveats(caveats_in(&findings.json));
                context.show(&account, &merged(findings.json.clone(), snapshot::json(&state)))
            }
            None => findings.show(context),
        }
    }
}
