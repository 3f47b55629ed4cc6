//! The calls that read traces: replay, verify and diff.

use std::io::Write;
use std::path::{Path, PathBuf};

use makespan_engine::Observer;
use makespan_study::{DiffResult, ReplayResult, Replayer};
use makespan_trace::{EventList, StateAt, Style};

#[cfg(feature = "report")]
use crate::outputs::{OpenOutputs, RunToWrite, require_same};
use crate::result::{shown_result, study_result};
use crate::run::named_totals;
use crate::{Caveat, Difference, Error, Filter, Simulator, Snapshot, Totals};
#[cfg(feature = "report")]
use crate::{Outputs, SavedFiles};

/// How to replay a trace. By default the whole run is rebuilt as it was.
#[derive(Clone, Debug, Default)]
pub struct ReplayOptions {
    pub(crate) set: Vec<String>,
    pub(crate) at: Option<f64>,
    pub(crate) filter: Filter,
    pub(crate) partial: bool,
}

impl ReplayOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a change to the scenario, as `--set` does. It is then simulated again.
    #[must_use]
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.set.push(assignment.into());
        self
    }

    /// A time at which to take a [snapshot](Replay::at) of the cluster.
    #[must_use]
    pub fn at(self, time: f64) -> Self {
        Self { at: Some(time), ..self }
    }

    /// What a snapshot, a list of events or a file for Perfetto shows. Totals are over all tasks.
    #[must_use]
    pub fn filter(self, filter: Filter) -> Self {
        Self { filter, ..self }
    }

    /// Whether a trace that is cut off or damaged gives what it has, with a caveat, and no error.
    #[must_use]
    pub fn partial(self, partial: bool) -> Self {
        Self { partial, ..self }
    }
}

impl Simulator {
    /// Rebuilds a run from its trace, or varies it.
    pub fn replay(
        &self,
        trace: impl AsRef<Path>,
        options: &ReplayOptions,
    ) -> Result<Replay, Error> {
        let trace = trace.as_ref();
        let replayer = self.open_trace(trace, options)?;
        self.replay_opened(trace, replayer, options, None)
    }

    /// The same, and writes each event that passes the filter to `out`, as a line of JSON.
    pub fn replay_events(
        &self,
        trace: impl AsRef<Path>,
        options: &ReplayOptions,
        out: impl Write,
    ) -> Result<Replay, Error> {
        let trace = trace.as_ref();
        let replayer = self.open_trace(trace, options)?;
        let mut events = event_list(&replayer, &options.filter, Style::Json, out)?;
        let replay = self.replay_opened(trace, replayer, options, Some(&mut events))?;
        events.finish().map_err(|why| Error::failed(format!("cannot write the events: {why}")))?;
        Ok(replay)
    }

    /// As [`replay`](Self::replay), and writes `outputs` as it goes. Only a varied run has a new trace.
    #[cfg(feature = "report")]
    pub fn replay_writing(
        &self,
        trace: impl AsRef<Path>,
        options: &ReplayOptions,
        outputs: &Outputs,
    ) -> Result<(Replay, SavedFiles), Error> {
        let trace = trace.as_ref();
        let (replayer, mut open) = self.open_trace_writing(trace, options, outputs)?;
        let replay = self.replay_opened(trace, replayer, options, open.observer())?;
        let files = open.finish(&replay.0, &replay.0.run.summary)?;
        Ok((replay, files))
    }

    /// Simulates the scenario of a trace again, and compares event by event.
    pub fn verify(&self, trace: impl AsRef<Path>) -> Result<Verification, Error> {
        let verified = makespan_study::verify(self.runner(), trace.as_ref());
        verified.map(Verification).map_err(Error::of_study)
    }

    /// Finds where two traces first part, and which users and tasks gained or lost in `b`.
    pub fn diff(&self, a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<Diff, Error> {
        makespan_study::diff([a.as_ref(), b.as_ref()]).map(Diff).map_err(Error::of_study)
    }

    fn open_trace(&self, trace: &Path, options: &ReplayOptions) -> Result<Replayer, Error> {
        let times = [options.at, options.filter.from, options.filter.until];
        if times.into_iter().flatten().any(|time| time.is_nan() || time < 0.0) {
            return Err(Error::bad_input("a time in a run is a number that is not negative"));
        }
        Replayer::open(trace, &options.set, &self.infos()).map_err(Error::of_study)
    }

    #[cfg(feature = "report")]
    pub(crate) fn open_trace_writing(
        &self,
        trace: &Path,
        options: &ReplayOptions,
        outputs: &Outputs,
    ) -> Result<(Replayer, OpenOutputs), Error> {
        if outputs.trace.is_some() && options.set.is_empty() {
            return Err(Error::bad_input("--trace records a varied run, so it needs --set"));
        }
        let replayer = self.open_trace(trace, options)?;
        let inputs = makespan_report::output::Inputs::default();
        inputs.add(trace);
        let (scenario, vm_hosts) = (replayer.scenario(), &replayer.vm_hosts());
        let run = RunToWrite { scenario, vm_hosts, filter: &options.filter };
        let open = outputs.open(self, &run, &inputs)?;
        Ok((replayer, open))
    }

    pub(crate) fn replay_opened(
        &self,
        trace: &Path,
        replayer: Replayer,
        options: &ReplayOptions,
        observer: Option<&mut dyn Observer>,
    ) -> Result<Replay, Error> {
        let setup = replayer.scenario().setup();
        let watch = |time| StateAt::new(time, setup, &replayer.vm_hosts(), &options.filter);
        let state = options.at.map(watch).transpose().map_err(Error::bad_input)?;
        let mut observers = (state, observer);
        let mut result = replayer.run(self.runner(), &mut observers).map_err(Error::of_study)?;
        if !options.partial {
            result.require_whole(trace).map_err(Error::of_study)?;
        }
        if let Some(state) = &observers.0 {
            result.add_moment(state);
        }
        let source =
            Source { simulator: self.clone(), trace: trace.to_owned(), options: options.clone() };
        Ok(Replay(result, source))
    }
}

pub(crate) fn event_list<W: Write>(
    replayer: &Replayer,
    filter: &Filter,
    style: Style,
    out: W,
) -> Result<EventList<W>, Error> {
    EventList::new(out, style, replayer.scenario().setup(), &replayer.vm_hosts(), filter)
        .map_err(Error::bad_input)
}

/// A run that was rebuilt from its trace, or varied.
#[derive(Clone, Debug)]
pub struct Replay(
    pub(crate) ReplayResult,
    #[cfg_attr(not(feature = "report"), expect(dead_code))] Source,
);

/// What it takes to replay again.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "report"), expect(dead_code))]
struct Source {
    simulator: Simulator,
    trace: PathBuf,
    options: ReplayOptions,
}

shown_result!(Replay);

impl Replay {
    /// The totals over all tasks.
    pub fn all(&self) -> Totals {
        Totals(self.0.run.summary.all)
    }

    /// Each user's name and totals, in file order.
    pub fn users(&self) -> impl Iterator<Item = (&str, Totals)> {
        named_totals(&self.0.run.users, &self.0.run.summary)
    }

    /// As [`Run::metric`](crate::Run::metric).
    pub fn metric(&self, key: &str) -> Option<f64> {
        self.0.result.figures.get(key)
    }

    /// The cluster at the time that was asked for, unless the trace breaks off before then.
    pub fn at(&self) -> Option<&Snapshot> {
        self.0.at.as_ref()
    }

    /// Whether the trace has the whole run. Only a [partial](ReplayOptions::partial) one may not.
    pub fn is_whole(&self) -> bool {
        self.0.broken.is_none()
    }

    /// What a reader must know to take this result for what it is.
    pub fn caveats(&self) -> &[Caveat] {
        &self.0.result.caveats
    }

    /// `tasks.csv`, for which this reads the trace again.
    #[cfg(feature = "report")]
    pub fn tasks(&self) -> Result<crate::Table, Error> {
        let Source { simulator, trace, options } = &self.1;
        let replayer = simulator.open_trace(trace, options)?;
        let mut kept = makespan_report::results::run::KeptTasks::new(replayer.scenario().setup());
        let again = simulator.replay_opened(trace, replayer, options, Some(&mut kept))?;
        require_same(&self.0.run.summary, &again.0.run.summary, "has the trace changed?")?;
        kept.table().map_err(Error::of_output)
    }

    /// Writes the files, plots and page of `--out` to `folder`. Single tasks are not kept in
    /// memory, so this reads the trace again, which [`Simulator::replay_writing`] avoids.
    #[cfg(feature = "report")]
    pub fn save(&self, folder: impl AsRef<Path>) -> Result<SavedFiles, Error> {
        let Source { simulator, trace, options } = &self.1;
        let outputs = Outputs::new().folder(folder.as_ref());
        let (replayer, mut open) = simulator.open_trace_writing(trace, options, &outputs)?;
        let again = simulator.replay_opened(trace, replayer, options, open.observer())?;
        let summary = &again.0.run.summary;
        require_same(&self.0.run.summary, summary, "use `replay_writing`")?;
        open.finish(&self.0, summary)
    }
}

/// A trace against a new run of its scenario.
#[derive(Clone, Debug)]
pub struct Verification(pub(crate) makespan_study::Verification);

study_result!(Verification);

impl Verification {
    /// Where the trace, as `a`, and the new run first part. There is none if they are the same.
    pub fn first_difference(&self) -> Option<&Difference> {
        self.0.first_difference.as_ref()
    }
}

/// How a recorded run B differs from a run A. Each pair holds A's value, and then B's.
#[derive(Debug)]
pub struct Diff(pub(crate) DiffResult);

study_result!(Diff);

impl Diff {
    /// Where their events first part. There is none if they are the same.
    pub fn first_difference(&self) -> Option<&Difference> {
        self.0.changes.first_difference.as_ref()
    }

    /// The totals over all tasks.
    pub fn all(&self) -> [Totals; 2] {
        self.0.changes.summaries.each_ref().map(|summary| Totals(summary.all))
    }

    /// The users of both, from the one who gained most to the one who lost most.
    pub fn users(&self) -> impl Iterator<Item = (&str, [Totals; 2])> {
        self.0.changes.users.iter().map(|user| (user.user.as_str(), user.tallies.map(Totals)))
    }

    /// How many tasks both runs have, going by user and id.
    pub fn common_tasks(&self) -> u64 {
        self.0.changes.common_tasks
    }

    /// How many of those gained in B: they got done, or had a shorter response.
    pub fn better_tasks(&self) -> u64 {
        self.0.changes.better_tasks
    }

    /// How many of those lost in B.
    pub fn worse_tasks(&self) -> u64 {
        self.0.changes.worse_tasks
    }
}
