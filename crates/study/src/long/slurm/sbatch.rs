//! The user's options for `sbatch`, as far as they bear on what `--slurm` does.

use crate::Error;

/// The short options without a value, which may be run together as in `-HQ`.
const FLAGS: &str = "HOQWsv";

/// Options for `sbatch`, one to a word.
#[derive(Debug)]
pub(super) struct Options(Vec<String>);

impl Options {
    pub(super) fn new(words: &[String]) -> Self {
        let mut options = Vec::new();
        for word in words {
            let mut word = word.clone();
            while word.len() > 2
                && word.strip_prefix('-').is_some_and(|rest| rest.starts_with(is_flag))
            {
                options.push(format!("-{}", word.remove(1)));
            }
            options.push(word);
        }
        Self(options)
    }

    /// Refuses those that would take the place of the array or its script.
    pub(super) fn check(&self) -> Result<(), Error> {
        let is_ours = |word: &&String| {
            word.starts_with("-a")
                || is_long(word, "--ar", "--array")
                || is_long(word, "--wr", "--wrap")
        };
        self.0.iter().find(is_ours).map_or(Ok(()), |option| {
            Err(Error::Invalid(format!(
                "{option} cannot be passed to sbatch, as --slurm makes the array and its script; \
                 --shards N sets its size"
            )))
        })
    }

    /// Those for the merge. A quiet `sbatch` would not print the job's number.
    pub(super) fn for_merge(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|word| *word != "-Q" && !is_long(word, "--qu", "--quiet"))
    }

    /// Those for the array. If `sbatch` waited for it, Ctrl-C would leave it without its merge.
    pub(super) fn for_array(&self) -> impl Iterator<Item = &String> {
        self.for_merge().filter(|word| !is_wait(word))
    }

    /// Whether `sbatch` is to wait for the merge.
    pub(super) fn waits(&self) -> bool {
        self.0.iter().any(|word| is_wait(word))
    }

    /// The clusters that they name.
    pub(super) fn clusters(&self) -> Vec<String> {
        let lists = self.0.iter().enumerate().filter_map(|(index, word)| {
            if ["-M", "--cluster", "--clusters"].contains(&word.as_str()) {
                return self.0.get(index + 1).map(String::as_str);
            }
            ["-M", "--cluster=", "--clusters="].iter().find_map(|start| word.strip_prefix(start))
        });
        lists.flat_map(|list| list.split(',')).map(str::to_owned).collect()
    }
}

fn is_wait(word: &str) -> bool {
    word == "-W" || word == "--wait"
}

fn is_flag(letter: char) -> bool {
    FLAGS.contains(letter)
}

/// Whether `word` is the option `full`, which `sbatch` takes in any length from `shortest`.
fn is_long(word: &str, shortest: &str, full: &str) -> bool {
    let name = word.split_once('=').map_or(word, |(name, _)| name);
    name.starts_with(shortest) && full.starts_with(name)
}

/// The clusters that `sbatch` takes from the environment if no option names any.
pub(super) fn clusters_in_environment() -> Vec<String> {
    let lists = ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].map(std::env::var).into_iter().flatten();
    let names = lists.flat_map(|list| Vec::from_iter(list.split(',').map(str::to_owned)));
    names.filter(|name| !name.is_empty()).collect()
}
