//! The result of a study from the runs that its shards saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use makespan_scenario::{PolicyInfo, Rules, Scenario};
use makespan_workload::{ReadOptions, read_lines};

use super::{LongStudy, Notice, Notify, SlurmOptions, Submitted, plan_of, saved_in, slurm};
use crate::replay::{is_trace, scenario_of_trace};
use crate::rounds::{Frontier, Reached, Share};
use crate::saved::{headers_in, program, typed_command};
use crate::shard::named;
use crate::words::counted;
use crate::{Error, Header, Records, Runner, Saved, Shard, Study};

/// The commands of more missing shards than this differ only in their numbers.
const SHOWN_COMMANDS: usize = 10;
/// A count of shards may be billions, of which a plan uses few.
const MOST_LOOKED_FOR: u32 = 100_000;

/// What a merge comes to.
#[derive(Debug)]
pub enum Merged<T> {
    /// The study's result.
    Done(T),
    /// The jobs of its next round.
    Submitted(Submitted),
}

/// What some folders hold of one study, and so of one build.
pub struct Shards<'a> {
    folders: Vec<PathBuf>,
    /// That of the shard or submission which began last.
    header: Header,
    /// Each file's header with its folder, the latest first.
    files: Vec<(Header, PathBuf)>,
    /// The scenario's path on this machine.
    path: PathBuf,
    is_of_this_build: bool,
    notify: Notify<'a>,
}

impl<'a> Shards<'a> {
    /// Those of the study that began last in these output folders.
    pub fn find(folders: Vec<PathBuf>, notify: Notify<'a>) -> Result<Self, Error> {
        let warn = |message: String| notify(Notice::Warning(message));
        let mut files = Vec::new();
        for folder in &folders {
            let mut headers = headers_in(&saved_in(folder))?;
            headers.retain(|header| header.shards.is_some());
            if headers.is_empty() {
                warn(format!("there is no shard in {}", folder.display()));
            }
            files.extend(headers.into_iter().map(|header| (header, folder.clone())));
        }
        files.sort_by_key(|(header, _)| std::cmp::Reverse(header.started));
        let study = slurm::submitted_study();
        let study = study.or_else(|| Some(files.first()?.0.study.clone())).unwrap_or_default();
        let (files, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(header, _)| header.study == study);
        let Some((header, _)) = files.first().cloned() else {
            let advice = "name the --out folders of commands with --shard or --slurm";
            return Err(Error::Invalid(format!("there is nothing to merge: {advice}")));
        };
        for folder in BTreeSet::from_iter(others.iter().map(|(_, folder)| folder)) {
            warn(format!(
                "{} has shards with another scenario, data, options or program, which are left out",
                folder.display()
            ));
        }
        let path = scenario_path(&header);
        if !header.is_trace && text_at(&path).is_some_and(|text| text != header.scenario) {
            warn(format!("{} has changed; these are shards of its earlier text", path.display()));
        }
        let is_of_this_build = header.program == program()?;
        Ok(Self { folders, header, files, path, is_of_this_build, notify })
    }

    /// The command line that asked for the study, without the program.
    pub fn arguments(&self) -> Vec<String> {
        self.header.command(&self.path.to_string_lossy())
    }

    /// The study's scenario, with the `overrides` that its arguments have.
    pub fn scenario(
        &self,
        overrides: &[String],
        policies: &[PolicyInfo],
    ) -> Result<Scenario, Error> {
        if self.header.is_trace {
            return scenario_of_trace(&self.path, overrides, policies, !self.is_of_this_build);
        }
        let (text, label) = (&self.header.scenario, self.path.display().to_string());
        let folder = self.path.parent().unwrap_or(&self.path);
        let scenario = if self.is_of_this_build {
            Scenario::parse(text, &label, folder, overrides, policies)
        } else {
            let rules = if self.header.format == 1 { Rules::Release1 } else { Rules::Current };
            Scenario::recorded(text, &label, folder, overrides, policies, rules)
        };
        scenario.map_err(Error::from).inspect_err(|_| {
            let advice = "The shards hold their scenario, but not its data files. Put those back \
                          as they were, or merge from the folder that has a copy of the scenario.";
            (self.notify)(Notice::Note(advice.to_owned()));
        })
    }

    /// The policies that a whole set of another build's shards has compared.
    pub fn recorded_policies(&self, scenario: &Scenario) -> Option<Vec<String>> {
        if self.is_of_this_build {
            return None;
        }
        let from = BTreeSet::from_iter(self.folders.iter().map(|folder| saved_in(folder)));
        Some(Records::read(&self.header, &Vec::from_iter(from), scenario).ok()?.policies())
    }

    /// The result of `study`, which must be made from [`Self::arguments`] and [`Self::scenario`].
    ///
    /// Only this build's shards can be added to, where a policy has used chance unforeseen. Those
    /// runs are saved under `out`.
    pub fn merge<S: Study>(
        &self,
        study: &S,
        scenario: &Scenario,
        runner: Runner<'_>,
        out: Option<&Path>,
    ) -> Result<Merged<S::Output>, Error> {
        self.header.check_data(scenario, &self.path)?;
        let to = out.map(saved_in);
        let from = self.folders.iter().map(|folder| saved_in(folder)).chain(to.clone());
        let from = Vec::from_iter(BTreeSet::from_iter(from));
        if !self.is_of_this_build && self.header.round.is_some() {
            return Err(Error::Failed(format!(
                "this study goes in rounds, so only the build that ran them, {}, can merge it",
                self.header.program
            )));
        }
        if !self.is_of_this_build {
            let records = Records::read(&self.header, &from, scenario);
            return match records.and_then(|records| study.of_records(&records)) {
                Err(Error::MissingRuns) => Err(Error::Failed(self.why_incomplete())),
                result => result.map(Merged::Done),
            };
        }
        let saved = Saved::open(&self.whole(), &from, to.as_deref())?;
        let Some(plan) = plan_of(study)? else { return self.go_on(study, runner, &saved, out) };
        let missing = plan.missing(&saved, self.count());
        if !missing.is_empty() {
            return Err(Error::Failed(self.how_to_complete(&missing)));
        }
        let result = study.run(runner.saving(&saved))?;
        if saved.simulated() > 0 {
            (self.notify)(Notice::Note(format!(
                "The policy turned out to use chance, so the merge simulated {} itself.",
                counted(saved.simulated() as u64, "more run")
            )));
        }
        Ok(Merged::Done(result))
    }

    /// The result of a study in rounds. If it needs another, the job that was to merge the last one
    /// submits that, and any other process says how to run it.
    fn go_on<S: Study>(
        &self,
        study: &S,
        runner: Runner<'_>,
        saved: &Saved,
        out: Option<&Path>,
    ) -> Result<Merged<S::Output>, Error> {
        let mut headers = self.files.iter().map(|(header, _)| header);
        let last =
            headers.clone().filter(|it| !it.slurm.is_empty()).map(|it| it.round).max().flatten();
        let asked =
            headers.find(|it| !it.slurm.is_empty()).map(|it| SlurmOptions::of_words(&it.slurm));
        let is_free = asked.as_ref().is_some_and(|asked| asked.shards.is_none());
        let share = if is_free { Share::WhatIsSmall } else { Share::Nothing };
        let round = match Frontier::reach(study, runner, saved, share)? {
            Reached::End(result) => return Ok(Merged::Done(result)),
            Reached::Round(round) => round,
        };
        // A round that was submitted and is not saved has failed, and would only fail again.
        let is_due = slurm::submitted_study().is_some() && last < Some(round.number);
        if let Some((asked, out)) = asked.zip(out).filter(|_| is_due) {
            saved.sync()?;
            let long = LongStudy { study, header: &self.whole(), out, notify: self.notify };
            return long.submit_next(asked, &round, saved).map(Merged::Submitted);
        }
        let advice = self.how_to_complete(&round.plan.missing(saved, self.count()));
        Err(Error::Failed(format!(
            "this study goes in rounds, whose shards must share one folder; of round {}, {advice}",
            round.number
        )))
    }

    /// The header of the runs that a merge saves. There is none if it can save no runs.
    pub fn own_header(&self) -> Option<Header> {
        self.is_of_this_build.then(|| self.whole())
    }

    fn whole(&self) -> Header {
        Header {
            shards: None,
            shard: None,
            trials: None,
            round: None,
            slurm: Vec::new(),
            ..self.header.clone()
        }
    }

    fn count(&self) -> u32 {
        self.header.shards.unwrap_or(1)
    }

    /// The folder in which a shard has begun, if any.
    fn folder_of(&self, index: u32) -> Option<&Path> {
        let shard = Shard { index, count: self.count() };
        let file = self.files.iter().find(|(header, _)| header.part() == Some(shard));
        file.map(|(_, folder)| folder.as_path())
    }

    /// How another build dealt its trials is unknown, so only shards without a file can be named.
    fn why_incomplete(&self) -> String {
        let indices = 1..=self.count().min(MOST_LOOKED_FOR);
        let begun = self.files.iter().filter_map(|(header, _)| header.part());
        let begun = BTreeSet::from_iter(begun.map(|shard| (shard.index, shard.count)));
        let absent =
            BTreeSet::from_iter(indices.filter(|&it| !begun.contains(&(it, self.count()))));
        let cause = if absent.is_empty() {
            "a shard is unfinished or damaged".to_owned()
        } else {
            format!("there is no file of {}", named(&absent, self.count()))
        };
        format!(
            "runs of `{}` are missing, as {cause}; another build, {}, made these shards, and runs \
             of different builds are never mixed: finish them with that build, or run all again",
            shell_words::join(self.header.command(&self.header.path)),
            self.header.program,
        )
    }

    fn how_to_complete(&self, missing: &BTreeSet<u32>) -> String {
        let count = self.count();
        let verb = if missing.len() == 1 { "is" } else { "are" };
        let mut lines = vec![format!(
            "{} {verb} missing, unfinished or failed; run this, and merge again:",
            named(missing, count)
        )];
        for &index in missing.iter().take(SHOWN_COMMANDS) {
            let folder = self.folder_of(index).unwrap_or(&self.files[0].1);
            let shard = Shard { index, count };
            lines.push(self.command(folder, &["--shard".to_owned(), shard.to_string()]));
        }
        if missing.len() > SHOWN_COMMANDS {
            lines.push(format!("and likewise the other {}", missing.len() - SHOWN_COMMANDS));
        }
        if let Some((header, folder)) = self.files.iter().find(|file| !file.0.slurm.is_empty()) {
            let logs = saved_in(folder);
            lines.push(format!(
                "The jobs' logs are in {}. To submit what is missing:",
                logs.display()
            ));
            lines.push(self.command(folder, &header.slurm));
        }
        lines.join("\n")
    }

    /// A line of shell that asks for the study again, from where this process is.
    fn command(&self, out: &Path, options: &[String]) -> String {
        let Header { directory, path, .. } = &self.header;
        let (here, there) = (std::env::current_dir().unwrap_or_default(), Path::new(directory));
        let path = if here != there && there.is_dir() { there.join(path) } else { path.into() };
        let words = [
            typed_command(),
            self.header.command(&path.to_string_lossy()),
            vec![format!("--out={}", out.display())],
            options.to_vec(),
        ];
        format!("  {}", shell_words::join(words.concat()))
    }
}

/// The scenario where the shards found it or else, as on another machine, a copy of it from here.
fn scenario_path(header: &Header) -> PathBuf {
    let there = Path::new(&header.directory).join(&header.path);
    let here = Path::new(&header.path);
    let name = Path::new(here.file_name().unwrap_or_default());
    let places = [there.as_path(), here, name];
    let is_unchanged = |path: &&Path| {
        if header.is_trace {
            is_trace(path)
        } else {
            text_at(path).as_ref() == Some(&header.scenario)
        }
    };
    // The shards hold the scenario's text, so the folder with its data is enough.
    let has_folder = |path: &&Path| path.parent().is_some_and(Path::is_dir);
    let found = places.into_iter().find(is_unchanged);
    found.or_else(|| places.into_iter().find(has_folder)).unwrap_or(name).to_owned()
}

fn text_at(path: &Path) -> Option<String> {
    path.is_file().then(|| read_lines(path, &ReadOptions::default()).ok())?
}
