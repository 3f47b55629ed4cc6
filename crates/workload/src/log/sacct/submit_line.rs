//! The options in a job's `SubmitLine`, which say what the other columns cannot.

use super::resources::{Per, memory};

/// The short options of `sbatch`, `salloc` and `srun` that take a value.
const SHORT_WITH_VALUE: &str = "AaBbCcDdeFGiJLMmNnopqrSTtwx";

/// The long options that take no value, or take one only after `=`.
#[rustfmt::skip]
const LONG_WITHOUT_VALUE: [&str; 33] = [
    "bell", "contiguous", "disable-status", "exact", "exclusive", "get-user-env", "hold",
    "ignore-pbs", "immediate", "kill-on-bad-exit", "label", "multi-prog", "nice", "no-bell",
    "no-kill", "no-requeue", "no-shell", "overcommit", "overlap", "oversubscribe", "parsable",
    "preserve-env", "propagate", "pty", "quiet", "reboot", "requeue", "spread-job", "unbuffered",
    "use-min-nodes", "verbose", "wait", "x11",
];

/// What a bare `--nice` takes off.
const DEFAULT_NICE: i32 = 100;

/// The numbers and flags among a job's options. 0 is not given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Options {
    pub least_nodes: u32,
    pub most_nodes: u32,
    pub tasks: u32,
    pub cpus_per_task: u32,
    /// The most tasks of its array that run at once.
    pub throttle: u32,
    pub nice: i32,
    pub has_tasks_per_node: bool,
    pub is_exclusive: bool,
    pub takes_all_memory: bool,
    pub forbids_requeue: bool,
    pub memory_per: Option<Per>,
}

/// What a command line says. It lacks the `#SBATCH` lines of the script.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct SubmitLine<'t> {
    pub options: Options,
    pub partitions: &'t str,
    pub constraint: &'t str,
    pub reservation: &'t str,
    pub gres: &'t str,
    pub gpus: &'t str,
    pub gpus_per_node: &'t str,
    pub gpus_per_task: &'t str,
    pub names_nodes: bool,
    pub wants_close_nodes: bool,
    pub shuts_out_others: bool,
}

impl<'t> SubmitLine<'t> {
    /// The options of one `component` of the job, from 0, which stand before its script.
    pub(super) fn parse(line: &'t str, component: u32) -> Self {
        let mut found = Self::default();
        let mut words = line.split_ascii_whitespace().skip(1);
        for _ in 0..component {
            if !words.any(|word| word == ":") {
                return found;
            }
        }
        while let Some(word) = words.next() {
            let (name, value) = if let Some(long) = word.strip_prefix("--") {
                match long.split_once('=') {
                    Some(pair) => pair,
                    None if LONG_WITHOUT_VALUE.contains(&long) => (long, ""),
                    None => (long, words.next().unwrap_or_default()),
                }
            } else if let Some(letters) = word.strip_prefix('-') {
                let Some(at) = letters.find(|c| SHORT_WITH_VALUE.contains(c)) else { continue };
                match letters[at..].split_at(1) {
                    (name, "") => (name, words.next().unwrap_or_default()),
                    pair => pair,
                }
            } else {
                break;
            };
            // The line has lost its quotes, so nothing shows where a wrapped command ends.
            if name == "wrap" || name.is_empty() {
                break;
            }
            found.set(name, value.trim_matches(['"', '\'']));
        }
        found
    }

    fn set(&mut self, name: &str, value: &'t str) {
        let options = &mut self.options;
        let number = |text: &str| text.parse().unwrap_or(0);
        match name {
            "N" | "nodes" => {
                let (least, most) = value.split_once('-').unwrap_or((value, value));
                (options.least_nodes, options.most_nodes) = (number(least), number(most));
            }
            "n" | "ntasks" => options.tasks = number(value),
            "c" | "cpus-per-task" => options.cpus_per_task = number(value),
            "ntasks-per-node" | "tasks-per-node" => options.has_tasks_per_node = true,
            "a" | "array" => options.throttle = throttle(value),
            "nice" => options.nice = value.parse().unwrap_or(DEFAULT_NICE),
            // With a value, the job shares its nodes with others of its user or group.
            "exclusive" => {
                (options.is_exclusive, self.shuts_out_others) =
                    (value.is_empty(), !value.is_empty());
            }
            "mem" => {
                options.memory_per = Some(Per::Node);
                options.takes_all_memory = memory(value).is_some_and(|(bytes, _)| bytes == 0.0);
            }
            "requeue" | "no-requeue" => options.forbids_requeue = name == "no-requeue",
            "contiguous" | "switches" => self.wants_close_nodes = true,
            "gpus-per-task" => self.gpus_per_task = value,
            "mem-per-cpu" => options.memory_per = Some(Per::Cpu),
            "p" | "partition" => self.partitions = value,
            "C" | "constraint" => self.constraint = value,
            "reservation" => self.reservation = value,
            "gres" => self.gres = value,
            "G" | "gpus" => self.gpus = value,
            "gpus-per-node" => self.gpus_per_node = value,
            "w" | "nodelist" | "x" | "exclude" | "F" | "nodefile" => self.names_nodes = true,
            _ => {}
        }
    }
}

/// The 2 of `1-6%2` or of `7_[3-6%2]`; 0 if there is none.
pub(super) fn throttle(array: &str) -> u32 {
    let limit = array.rsplit_once('%').map(|(_, limit)| limit.trim_end_matches(']'));
    limit.and_then(|limit| limit.parse().ok()).unwrap_or(0)
}
