//! `merge`: the results of a study from the runs that its shards saved.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use clap::{Args, CommandFactory, FromArgMatches};
use makespan_report::words::counted;
use makespan_scenario::Scenario;
use makespan_study::{Header, Saved, Shard};
use makespan_workload::{ReadOptions, read_lines};

use super::request::{Request, arguments, program};
use super::{Study, named, saved_in, slurm};
use crate::Error;
use crate::cli::context::{Context, Flag};
use crate::cli::{Arguments, Command, Result, Shared, tell, warn};

/// The commands of more missing shards than this differ only in their numbers.
const SHOWN_COMMANDS: usize = 10;

const EXAMPLES: &str = "\
Examples:
  makespan game scenario.toml --shard 1/2 --out first
  makespan game scenario.toml --shard 2/2 --out second
  makespan merge first second --out out";

/// Give the results of a study that was split with --shard
#[derive(Debug, Args)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Merge {
    /// The --out folders of the shards
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
}

impl Merge {
    pub(in crate::cli) fn execute(self, context: Context<'_>) -> Result {
        context.refuse("merge", &[Flag::Set])?;
        let shards = Shards::find(self.folders)?;
        let header = &shards.header;
        let own = program().map_err(Error::bad_input)?;
        if header.program != own {
            return Err(Error::bad_input(format!(
                "these shards of `{}` were made by the program {}, and this is {own}: \
                 merge them with that one, or run them again",
                shell_words::join(arguments(header, &header.path)),
                header.program,
            )));
        }
        // On another machine, the data files are looked for from here.
        let directory = Some(Path::new(&header.directory)).filter(|directory| directory.is_dir());
        let path = directory.unwrap_or(Path::new("")).join(&header.path);
        let text = Some(&path)
            .filter(|path| path.is_file())
            .and_then(|path| read_lines(path, &ReadOptions::default()).ok());
        if text.is_some_and(|text| text != header.scenario) {
            warn(&format!("{} has changed; these are shards of its earlier text", path.display()));
        }

        let words = [vec!["makespan".to_owned()], arguments(header, &path.to_string_lossy())];
        let matches = Arguments::command().try_get_matches_from(words.concat());
        let matches = matches.map_err(Error::bad_input)?;
        let Arguments { command, shared } =
            Arguments::from_arg_matches(&matches).map_err(Error::bad_input)?;
        let mut request = Request::new(&matches);
        request.merging = Some(shards);
        let context =
            Context { shared: Shared { set: shared.set, ..context.shared }, request, ..context };
        context.finish(match command {
            Command::Game(game) => game.execute(&context),
            Command::Compare(compare) => compare.execute(&context),
            Command::Sweep(sweep) => sweep.execute(&context),
            _ => Err(Error::bad_input("these files are not those of a study")),
        })
    }
}

/// What some folders hold of one study.
#[derive(Debug)]
pub(super) struct Shards {
    folders: Vec<PathBuf>,
    /// That of the shard or submission which began last.
    pub(super) header: Header,
    /// Each file's header with its folder, the latest first.
    files: Vec<(Header, PathBuf)>,
}

impl Shards {
    fn find(folders: Vec<PathBuf>) -> Result<Self> {
        let mut files = Vec::new();
        for folder in &folders {
            let mut headers = Header::all_in(&saved_in(folder)).map_err(Error::of_study)?;
            headers.retain(|header| header.shards.is_some());
            if headers.is_empty() {
                warn(&format!("there is no shard in {}", folder.display()));
            }
            files.extend(headers.into_iter().map(|header| (header, folder.clone())));
        }
        files.sort_by_key(|(header, _)| std::cmp::Reverse(header.started));
        let study = slurm::submitted_study();
        let study = study.or_else(|| Some(files.first()?.0.study.clone())).unwrap_or_default();
        let (files, others): (Vec<_>, Vec<_>) =
            files.into_iter().partition(|(header, _)| header.study == study);
        let Some((header, _)) = files.first() else {
            let advice = "name the --out folders of commands with --shard or --slurm";
            return Err(Error::bad_input(format!("there is nothing to merge: {advice}")));
        };
        for folder in BTreeSet::from_iter(others.iter().map(|(_, folder)| folder)) {
            warn(&format!(
                "{} has shards with another scenario, data, options or program, which are left out",
                folder.display()
            ));
        }
        Ok(Self { folders, header: header.clone(), files })
    }

    pub(super) fn merge<T>(
        &self,
        context: &Context<'_>,
        scenario: &Scenario,
        study: impl Study<T>,
    ) -> Result<T> {
        let header = context.request.header(scenario).map_err(Error::bad_input)?;
        if header.study != self.header.study {
            return Err(Error::bad_input(
                "a data file has changed since these shards ran: put it back, or run them again",
            ));
        }
        let to = context.shared.out.as_deref().map(saved_in);
        let from = self.folders.iter().map(|folder| saved_in(folder)).chain(to.clone());
        let from = Vec::from_iter(BTreeSet::from_iter(from));
        let saved = Saved::open(&header, &from, to.as_deref()).map_err(Error::of_study)?;
        let count = self.header.shards.unwrap_or(1);
        let missing = context.survey(&saved, &study)?.missing(count);
        if !missing.is_empty() {
            return Err(Error::failed(self.advice(&missing, count)));
        }
        let result = context.whole_study(header, &saved, study)?;
        if saved.simulated() > 0 {
            tell(&format!(
                "The policy turned out to use chance, so the merge simulated {} itself.",
                counted(saved.simulated() as u64, "more run")
            ));
        }
        Ok(result)
    }

    fn advice(&self, missing: &BTreeSet<u32>, count: u32) -> String {
        let verb = if missing.len() == 1 { "is" } else { "are" };
        let mut lines = vec![format!(
            "{} {verb} missing, unfinished or failed; run this, and merge again:",
            named(missing, count)
        )];
        for &index in missing.iter().take(SHOWN_COMMANDS) {
            let shard = Shard { index, count };
            let begun = self.files.iter().find(|(header, _)| header.part() == Some(shard));
            let folder = &begun.unwrap_or(&self.files[0]).1;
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
            Vec::from_iter(std::env::args_os().next().map(|name| name.display().to_string())),
            arguments(&self.header, &path.to_string_lossy()),
            vec![format!("--out={}", out.display())],
            options.to_vec(),
        ];
        format!("  {}", shell_words::join(words.concat()))
    }
}
