//! The files that are written while a run goes on, in memory that does not grow with it.

use std::path::PathBuf;

use makespan_engine::{Observer, Summary};
use makespan_model::HostId;
use makespan_report::Report;
use makespan_report::output::{Folder, Inputs, NamedFile, Placed, Role, Written};
use makespan_report::results::run::StreamedFiles;
use makespan_scenario::Scenario;
use makespan_trace::{Compression, Filter, Perfetto, Recorder};

use crate::{Error, SavedFiles, Simulator};

/// What to write of a run. Each file appears whole or not at all, and replaces only an unchanged
/// one of its kind that makespan wrote.
#[derive(Clone, Debug, Default)]
pub struct Outputs {
    pub(crate) folder: Option<PathBuf>,
    pub(crate) trace: Option<PathBuf>,
    pub(crate) perfetto: Option<PathBuf>,
    pub(crate) keeps_tasks: bool,
}

impl Outputs {
    /// Nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// A folder for the tables, plots and page, as with `--out`.
    #[must_use]
    pub fn folder(self, path: impl Into<PathBuf>) -> Self {
        Self { folder: Some(path.into()), ..self }
    }

    /// A file for every event, as with `--trace`. It is compressed if its name ends in `.zst`.
    #[must_use]
    pub fn trace(self, path: impl Into<PathBuf>) -> Self {
        Self { trace: Some(path.into()), ..self }
    }

    /// A file in the JSON of Chrome and Perfetto, as with `--perfetto`.
    #[must_use]
    pub fn perfetto(self, path: impl Into<PathBuf>) -> Self {
        Self { perfetto: Some(path.into()), ..self }
    }

    /// Whether a run keeps its [tasks](crate::Run::tasks) in memory, at about 200 bytes each.
    #[must_use]
    pub fn keep_tasks(self, keeps_tasks: bool) -> Self {
        Self { keeps_tasks, ..self }
    }
}

/// The run that [`Outputs`] are opened for.
pub(crate) struct RunToWrite<'a> {
    pub(crate) scenario: &'a Scenario,
    pub(crate) vm_hosts: &'a [Option<HostId>],
    /// What Perfetto shows of it.
    pub(crate) filter: &'a Filter,
}

type SingleFiles = (Option<Recorder<NamedFile>>, Option<Perfetto<NamedFile>>);

/// [`Outputs`] that have been begun. They vanish unless they are finished.
pub(crate) struct OpenOutputs {
    folder: Option<Folder>,
    pub(crate) observers: (Option<StreamedFiles>, SingleFiles),
}

impl Outputs {
    /// Begins them all, so that a bad path is found before the work. `inputs` are never replaced.
    pub(crate) fn open(
        &self,
        simulator: &Simulator,
        run: &RunToWrite<'_>,
        inputs: &Inputs,
    ) -> Result<OpenOutputs, Error> {
        let (scenario, setup) = (run.scenario, run.scenario.setup());
        inputs.add_scenario(scenario);
        let begin = |path, role| NamedFile::create(path, role, inputs).map_err(Error::of_output);
        let (mut folder, mut streamed, mut recorder, mut perfetto) = (None, None, None, None);
        if let Some(path) = &self.folder {
            let created = Folder::create(path, inputs.clone()).map_err(Error::of_output)?;
            streamed = Some(StreamedFiles::new(&created, setup).map_err(Error::of_output)?);
            folder = Some(created);
        }
        if let Some(path) = &self.perfetto {
            let view = Perfetto::new(begin(path, Role::Perfetto)?, setup, run.vm_hosts, run.filter);
            perfetto = Some(view.map_err(Error::bad_input)?);
        }
        if let Some(path) = &self.trace {
            let runner = simulator.runner();
            let policy = runner.policy(setup).map_err(Error::of_study)?;
            let (file, compression) = (begin(path, Role::Trace)?, Compression::for_path(path));
            let begun = Recorder::new(file, compression, scenario, policy);
            recorder = Some(begun.map_err(Error::bad_input)?);
        }
        Ok(OpenOutputs { folder, observers: (streamed, (recorder, perfetto)) })
    }
}

impl OpenOutputs {
    /// None if nothing is written, since a run that nobody watches is faster.
    pub(crate) fn observer(&mut self) -> Option<&mut dyn Observer> {
        match self.observers {
            (None, (None, None)) => None,
            _ => Some(&mut self.observers),
        }
    }

    /// Gives the trace and the file for Perfetto their names.
    pub(crate) fn finish_single_files(&mut self, summary: &Summary) -> Result<Vec<Placed>, Error> {
        let (recorder, perfetto) = std::mem::take(&mut self.observers.1);
        let files = [recorder.map(|file| file.finish(summary)), perfetto.map(Perfetto::finish)];
        let place = |file: std::io::Result<NamedFile>| {
            file.map_err(Error::failed)?.finish().map_err(Error::of_output)
        };
        files.into_iter().flatten().map(place).collect()
    }

    /// Completes the folder, if there is one, with the `result` of the run that gave `summary`.
    pub(crate) fn finish_folder(
        self,
        result: &impl Report,
        summary: &Summary,
    ) -> Result<Option<Written>, Error> {
        let Some((folder, streamed)) = self.folder.zip(self.observers.0) else { return Ok(None) };
        streamed.save(&folder, result, summary).map(Some).map_err(Error::of_output)
    }

    /// Both of those.
    pub(crate) fn finish(
        mut self,
        result: &impl Report,
        summary: &Summary,
    ) -> Result<SavedFiles, Error> {
        let single_files = self.finish_single_files(summary)?;
        let mut written = self.finish_folder(result, summary)?.unwrap_or_default();
        written.data.extend(single_files);
        Ok(SavedFiles(written))
    }
}

/// Refuses to save the tasks of one run under the totals of another.
pub(crate) fn require_same(saved: &Summary, again: &Summary, advice: &str) -> Result<(), Error> {
    if saved.users == again.users && saved.hosts == again.hosts {
        Ok(())
    } else {
        Err(Error::failed(format!(
            "repeating the run to save its tasks gave other totals: {advice}"
        )))
    }
}
