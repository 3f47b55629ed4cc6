//! What qualifies a result, and so must stand beside it wherever it is shown.

use std::collections::BTreeMap;
use std::fmt;

use makespan_engine::Summary;
use makespan_model::{Setup, State, User, Workload};
use makespan_scenario::{Scenario, Warning};
use makespan_workload::ReadError;
use serde::{Deserialize, Serialize};

use crate::site_caveats::ignored_limits;
use crate::vm_caveats;
use crate::words::{count, counted, duration, listed, sample};

/// The most VMs, users or parts of a study that one sentence names.
pub(crate) const MOST_NAMED: usize = 8;

/// Something that a reader must know to take a result for what it is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Caveat {
    /// What sort of thing it is, for programs.
    pub kind: CaveatKind,
    /// Whole sentences, for people.
    pub message: String,
}

/// The sorts of [`Caveat`]. The JSON has their names in snake case, as docs/commands.md lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum CaveatKind {
    /// The scenario has something that is allowed, but probably not meant.
    Scenario,
    /// Records of a data file were left out.
    SkippedRecords,
    /// Columns or requests of a data file were left out, or a policy ignores the site's limits.
    IgnoredRequests,
    /// A log covers only a part of the run, and some of its jobs are not measured.
    PartialLog,
    /// Tasks have data, but there is no network, so it moves in no time.
    NoNetwork,
    /// No host has room for some VMs.
    UnplacedVms,
    /// Hosts without a VM draw idle power throughout.
    IdleHosts,
    /// Some tasks fit on no host or VM.
    RejectedTasks,
    /// Some tasks were killed, failed or got stuck.
    UnfinishedTasks,
    /// Energy and cost leave out work that lies outside the span that a log covers.
    OutsideSpan,
    /// The runs that are compared did not all do the same tasks.
    DifferentWork,
    /// A comparison of `all` policies lacks those that do not suit the scenario.
    UnsuitedPolicies,
    /// The trace ends early or is damaged.
    BrokenTrace,
    /// The trace was recorded under rules that have been corrected since.
    OlderRules,
    /// A model is used where it was not checked, or does not describe the data.
    ModelMismatch,
    /// The measurements are too few, or too doubtful, to settle an estimate.
    WeakData,
    /// A game may have equilibria, or cheaper profiles, that were not found.
    IncompleteEquilibria,
    /// A game's equilibria and prices are those of its table of means.
    RandomGame,
    /// A game's costs are means over drawn orders of the users, and not over all.
    SampledOrders,
    /// The users of a log play, and its replays differ by luck as well as by their strategies.
    ChaoticReplay,
    /// Jobs are split into chains, and the figures count each task of those.
    SplitJobs,
    /// An audit finds only gains that its few strategies give, each to one user alone.
    PartialAudit,
    /// The runs were merged from the shards of another build.
    OtherBuild,
}

impl fmt::Display for Caveat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Caveat {
    /// A caveat that says `message`.
    pub fn new(kind: CaveatKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Those that hold for every run of a scenario, and are known before any.
    pub fn of_scenario(scenario: &Scenario) -> Vec<Self> {
        let setup = scenario.setup();
        [Self::of_warnings(scenario.warnings()), Self::of_setup(scenario), split_jobs(setup)]
            .concat()
    }

    /// As [`of_scenario`](Self::of_scenario), without those about a value that strategies replace.
    pub fn of_game(scenario: &Scenario) -> Vec<Self> {
        let warnings = scenario.warnings().iter().filter(|warning| warning.applies_to_games());
        [Self::of_warnings(warnings), Self::of_setup(scenario)].concat()
    }

    /// All those of one run: its scenario's, and what it left undone.
    pub fn of_run(scenario: &Scenario, summary: &Summary) -> Vec<Self> {
        let setup = scenario.setup();
        let mut caveats = Self::of_warnings(scenario.warnings());
        caveats.extend(of_inputs(setup));
        caveats.extend(ignored_limits([scenario]));
        caveats.extend(split_jobs(setup));
        caveats.extend(vm_caveats::of_run(setup, summary));
        caveats.extend(rejected_tasks(setup, summary));
        caveats.extend(unfinished_tasks(summary));
        caveats.extend(unplaced_load(summary));
        caveats.extend(unmetered_work(summary));
        caveats.extend(summary.span.and_then(|(_, last)| outlasted_carbon(setup, last)));
        caveats
    }

    /// For means over runs that left some tasks unfinished.
    pub(crate) fn unfinished_in_means() -> Self {
        let message = "Some tasks are unfinished. The means leave out those that were rejected, \
                       failed or got stuck, and count those that were killed as ending there.";
        Self::new(CaveatKind::UnfinishedTasks, message)
    }

    /// One for each of a scenario's warnings.
    pub fn of_warnings<'a>(warnings: impl IntoIterator<Item = &'a Warning>) -> Vec<Self> {
        let mut messages = Vec::from_iter(warnings.into_iter().map(Warning::message));
        messages.dedup();
        let sentences = messages.into_iter().map(|message| format!("In the scenario: {message}."));
        sentences.map(|sentence| Self::new(CaveatKind::Scenario, sentence)).collect()
    }

    /// The warning of a reader that has left out columns of numbers.
    pub fn of_left_out(warning: ReadError) -> Self {
        Self::new(CaveatKind::IgnoredRequests, format!("{warning}."))
    }

    fn of_setup(scenario: &Scenario) -> Vec<Self> {
        let (setup, limits) = (scenario.setup(), Vec::from_iter(ignored_limits([scenario])));
        [of_inputs(setup), limits, vm_caveats::of_setup(setup)].concat()
    }

    /// The caveats of a study from those of its `parts`, such as points or policies.
    ///
    /// What holds for every part is said once. Of the rest, each kind is said for the first part
    /// that has it, and the others are named. `name` gives a part's name from its index.
    pub fn across(parts: &[Vec<Self>], name: impl Fn(usize) -> String) -> Vec<Self> {
        let mut caveats = parts.first().cloned().unwrap_or_default();
        caveats.retain(|caveat| parts.iter().all(|part| part.contains(caveat)));

        // For each kind, the parts that have more of it, with what they say.
        let mut others: BTreeMap<CaveatKind, BTreeMap<usize, Vec<&str>>> = BTreeMap::new();
        for (index, part) in parts.iter().enumerate() {
            for caveat in part.iter().filter(|caveat| !caveats.contains(caveat)) {
                let messages = others.entry(caveat.kind).or_default().entry(index).or_default();
                messages.push(&caveat.message);
            }
        }
        for (kind, mut parts) in others {
            let Some((first, messages)) = parts.pop_first() else { continue };
            let mut message = format!("For {}: {}", name(first), messages.join(" "));
            if !parts.is_empty() {
                let some = parts.keys().take(MOST_NAMED).map(|&part| name(part));
                message += &format!(" Likewise for {}.", sample(some, parts.len() as u64));
            }
            caveats.push(Self::new(kind, message));
        }
        caveats
    }
}

/// What the workloads ask for that the simulation leaves out.
fn of_inputs(setup: &Setup) -> Vec<Caveat> {
    let skipped = by_user(setup, CaveatKind::SkippedRecords, |user| {
        let skipped = &user.workload.list()?.notes.skipped;
        let reasons = skipped.iter().map(|(reason, records)| {
            format!("{} ({})", counted(*records, "record"), reason.replace('_', " "))
        });
        (!skipped.is_empty()).then(|| format!("skipped {}", listed(reasons)))
    });
    let ignored = by_user(setup, CaveatKind::IgnoredRequests, |user| {
        let ignored = &user.workload.list()?.notes.ignored;
        let requests = ignored
            .iter()
            .map(|(request, records)| format!("{request} ({})", counted(*records, "record")));
        (!ignored.is_empty()).then(|| format!("ignored {}", listed(requests)))
    });
    let remarks = by_user(setup, CaveatKind::PartialLog, |user| {
        let remarks = &user.workload.list()?.notes.remarks;
        (!remarks.is_empty()).then(|| remarks.join("; "))
    });
    skipped.into_iter().chain(ignored).chain(remarks).chain(no_network(setup)).collect()
}

/// One caveat for each different `remark`, since a group of many users may share one file.
fn by_user(
    setup: &Setup,
    kind: CaveatKind,
    remark: impl Fn(&User) -> Option<String>,
) -> Vec<Caveat> {
    let remarks = setup.users.iter().filter_map(|user| Some((remark(user)?, &user.name)));
    let remarks = Vec::from_iter(remarks);
    let caveat = |group: &[(String, &String)]| {
        let some = group.iter().take(MOST_NAMED).map(|(_, name)| name.to_string());
        let users = sample(some, group.len() as u64);
        Caveat::new(kind, format!("In the file of {users}: {}.", group[0].0))
    };
    remarks.chunk_by(|a, b| a.0 == b.0).map(caveat).collect()
}

fn split_jobs(setup: &Setup) -> Vec<Caveat> {
    let message = "Jobs are split into chains. The figures count each piece as a task, which waits \
                   from the job's submit, also while the pieces before it run. \
                   `audit` and `game` measure whole jobs.";
    let has_chains = setup.users.iter().any(|user| user.workload.has_chains());
    Vec::from_iter(has_chains.then(|| Caveat::new(CaveatKind::SplitJobs, message)))
}

fn no_network(setup: &Setup) -> Option<Caveat> {
    let has_data = |user: &User| match &user.workload {
        Workload::Matmul(matmul) => matmul.element > 0.0,
        Workload::Random(random) => random.input.mean() > 0.0 || random.output.mean() > 0.0,
        Workload::Listed(list) => {
            list.tasks.iter().any(|task| task.input > 0.0 || task.output > 0.0)
                || list.edges.iter().any(|edge| edge.bytes > 0.0)
        }
    };
    // The users of a group share one list, which is searched once.
    let share_a_list = |a: &User, b: &User| {
        a.workload.list().zip(b.workload.list()).is_some_and(|(a, b)| std::ptr::eq(a, b))
    };
    let mut groups = setup.users.chunk_by(share_a_list);
    let message = "The tasks have data to move, but there is no `[network]`, \
                   so transfers take no time.";
    (setup.platform.network.is_none() && groups.any(|group| has_data(&group[0])))
        .then(|| Caveat::new(CaveatKind::NoNetwork, message))
}

fn rejected_tasks(setup: &Setup, summary: &Summary) -> Option<Caveat> {
    let total = summary.all.rejected;
    let rejected = summary.unfinished.iter().filter(|(_, state)| *state == State::Rejected);
    (total > 0).then(|| {
        let message = format!(
            "The times leave out {}, which no host or VM can ever fit: {}.",
            counted(total, "rejected task"),
            sample(rejected.map(|&(task, _)| setup.describe(task)), total)
        );
        Caveat::new(CaveatKind::RejectedTasks, message)
    })
}

fn unfinished_tasks(summary: &Summary) -> Option<Caveat> {
    let all = &summary.all;
    let mut sentences = Vec::new();
    if all.failed + all.stuck > 0 {
        let tasks = counted(all.failed + all.stuck, "task");
        sentences.push(format!("The means leave out {tasks} that failed or got stuck."));
    }
    if all.cancelled > 0 {
        sentences.push(format!(
            "The means count the tasks that were cancelled by preemption ({}) as ending there.",
            count(all.cancelled)
        ));
    }
    if all.killed > all.cancelled {
        sentences.push(format!(
            "The means count the tasks that were killed at their estimate ({}) as ending there.",
            count(all.killed - all.cancelled)
        ));
    }
    (!sentences.is_empty()).then(|| Caveat::new(CaveatKind::UnfinishedTasks, sentences.join(" ")))
}

/// Tasks that are not measured still matter for the room that they take.
fn unplaced_load(summary: &Summary) -> Option<Caveat> {
    let tasks = summary.unmeasured.rejected + summary.unmeasured.stuck;
    (tasks > 0).then(|| {
        let message = format!(
            "Of the tasks that only hold resources, {} never found room, \
             so the cluster may be emptier than it was.",
            count(tasks)
        );
        Caveat::new(CaveatKind::RejectedTasks, message)
    })
}

/// A slower cluster pushes work past the end of the span, and must not seem cheaper for that.
fn unmetered_work(summary: &Summary) -> Option<Caveat> {
    let all = &summary.all;
    (summary.is_cut && (all.energy.is_some() || all.cost.is_some())).then(|| {
        let message = format!(
            "Energy and cost are those of the {} that the log covers, \
             and leave out what ran before or after.",
            duration(summary.span.map(|(first, last)| last - first))
        );
        Caveat::new(CaveatKind::OutsideSpan, message)
    })
}

/// For a run that ends so many seconds after its first submit.
pub(crate) fn outlasted_carbon(setup: &Setup, seconds: f64) -> Option<Caveat> {
    let series = setup.platform.hosts.iter().flat_map(|group| &group.carbon);
    let end = series.map(|carbon| carbon.end()).reduce(f64::min)?;
    (setup.origin() + seconds > end).then(|| {
        let message = "A run outlasts a series of `carbon`, whose last value was taken to hold on.";
        Caveat::new(CaveatKind::ModelMismatch, message)
    })
}
