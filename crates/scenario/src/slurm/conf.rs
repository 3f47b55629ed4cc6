//! The lines of `slurm.conf`, and of the files that it includes.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use makespan_workload::{ReadError, ReadOptions, read_lines};

use super::record::{Record, Result, brief, is_any};

/// Files that include each other would have no end.
const DEEPEST: usize = 16;
const MOST_FILES: usize = 10_000;

/// What `slurm.conf` says. Each record of a list begins with the setting that names it.
#[derive(Debug, Default)]
pub(super) struct Conf {
    pub settings: Record,
    /// With the `DEFAULT` lines above them.
    pub nodes: Vec<Record>,
    pub partitions: Vec<Record>,
    pub node_sets: Vec<Record>,
    pub down_nodes: Vec<Record>,
}

impl Conf {
    pub(super) fn read(path: &Path, options: &ReadOptions) -> Result<Self> {
        let (conf, node_defaults, partition_defaults) = Default::default();
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut reader =
            Reader { conf, node_defaults, partition_defaults, folder, options, files: 0 };
        reader.read(path, 0)?;
        for (key, records) in
            [("NodeName", &reader.conf.nodes), ("PartitionName", &reader.conf.partitions)]
        {
            if records.is_empty() {
                let fix = "give the controller's slurm.conf, or add the lines to a copy of it";
                return Err(ReadError::new(path, format!("no line begins with `{key}=`"), fix));
            }
        }
        Ok(reader.conf)
    }
}

struct Reader<'a> {
    conf: Conf,
    node_defaults: Record,
    partition_defaults: Record,
    folder: &'a Path,
    options: &'a ReadOptions,
    files: usize,
}

impl Reader<'_> {
    fn read(&mut self, path: &Path, depth: usize) -> Result<()> {
        let file = Rc::from(path);
        self.files += 1;
        for (number, line) in statements(&read_lines(path, self.options)?) {
            let error = |problem, fix| ReadError::new(path, problem, fix).on_line(number);
            match line.split_once(char::is_whitespace) {
                Some((word, name)) if word.eq_ignore_ascii_case("include") => {
                    if depth == DEEPEST || self.files == MOST_FILES {
                        let problem = format!(
                            "`Include` goes more than {DEEPEST} deep or over {MOST_FILES} files"
                        );
                        return Err(error(problem, "check that no file includes itself"));
                    }
                    let name = name.trim().trim_matches('"');
                    let included = self.find(name).ok_or_else(|| {
                        let problem = format!("the included file `{}` is not there", brief(name));
                        error(problem, "copy it into the folder of slurm.conf")
                    })?;
                    self.read(&included, depth + 1)?;
                }
                _ => self.add(Record::parse(&line, &file, number)?)?,
            }
        }
        Ok(())
    }

    /// An included file: where Slurm looks, or else in a copy of the folder that it was in.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let cluster = self.conf.settings.text("ClusterName").to_lowercase();
        let name = PathBuf::from(name.replace("%c", &cluster));
        let parts = Vec::from_iter(&name);
        let ends = (0..parts.len()).map(|first| PathBuf::from_iter(&parts[first..]));
        ends.map(|end| self.folder.join(end)).find(|path| path.is_file())
    }

    fn add(&mut self, mut record: Record) -> Result<()> {
        const KINDS: [&str; 5] =
            ["NodeName", "PartitionName", "NodeSet", "DownNodes", "FrontendName"];
        let start = record.0.iter().position(|pair| is_any(&pair.key, &KINDS));
        let own = record.0.split_off(start.unwrap_or(record.0.len()));
        self.conf.settings.0.append(&mut record.0);
        let Some((name, rest)) = own.split_first() else { return Ok(()) };
        if name.value.is_empty() {
            return Err(name.error(format!("`{}` is empty", name.key), "give a name"));
        }
        let (list, defaults) = match name.key.to_ascii_lowercase().as_str() {
            "nodename" => (&mut self.conf.nodes, &mut self.node_defaults),
            "partitionname" => (&mut self.conf.partitions, &mut self.partition_defaults),
            "nodeset" => (&mut self.conf.node_sets, &mut Record::default()),
            "downnodes" => (&mut self.conf.down_nodes, &mut Record::default()),
            _ => return Ok(()),
        };
        if name.is_any(&["default"]) {
            defaults.0.retain(|old| !rest.iter().any(|new| new.has_key(&old.key)));
            defaults.0.extend_from_slice(rest);
        } else {
            list.push(Record([&own[..1], &defaults.0, rest].concat()));
        }
        Ok(())
    }
}

/// The lines without their comments, each joined with those that continue it, and their numbers.
fn statements(text: &str) -> Vec<(u64, String)> {
    let mut statements: Vec<(u64, String)> = Vec::new();
    let mut is_continued = false;
    for (number, line) in (1..).zip(text.lines()) {
        let comment = line.match_indices('#').find(|&(at, _)| !line[..at].ends_with('\\'));
        let line = line[..comment.map_or(line.len(), |(at, _)| at)].trim_end();
        let content = line.strip_suffix('\\').unwrap_or(line).replace("\\#", "#");
        match statements.last_mut() {
            // A list that is broken after a comma is often indented.
            Some((_, start)) if is_continued && start.ends_with(',') => {
                *start += content.trim_start()
            }
            Some((_, start)) if is_continued => *start += &content,
            _ => statements.push((number, content.trim_start().to_owned())),
        }
        is_continued = line.ends_with('\\');
    }
    statements
}
