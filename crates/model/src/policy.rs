//! A scenario's choice of policy, and what policies declare of themselves.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Bound, RangeBounds};
use std::sync::Arc;

use crate::NodeId;
use crate::units::legible;

/// A policy and its settings.
#[derive(Clone, Debug, PartialEq)]
pub struct SchedulerSpec {
    /// The policy's name.
    pub policy: String,
    /// How to choose among equal tasks, for the policies that ask.
    pub ties: Ties,
    /// The order of the queue under backfilling.
    pub order: Order,
    /// How VMs are put on hosts or, if there are none, tasks.
    pub placement: Placement,
    /// The seconds added to a task each time that it is preempted.
    pub preemption_cost: f64,
    /// The policy's own parameters.
    pub params: BTreeMap<String, Param>,
    /// A plan to carry out, in order.
    pub plan: Arc<[PlanStep]>,
}

impl SchedulerSpec {
    /// The policy called `policy`, with default settings.
    pub fn named(policy: &str) -> Self {
        Self {
            policy: policy.to_owned(),
            ties: Ties::default(),
            order: Order::default(),
            placement: Placement::default(),
            preemption_cost: 0.0,
            params: BTreeMap::new(),
            plan: Arc::default(),
        }
    }
}

/// How to choose among equal tasks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Ties {
    /// Users take turns, in file order.
    #[default]
    Interleave,
    /// In order of arrival.
    Fifo,
    /// Each task is equally likely.
    Random,
}

/// The order of a queue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Order {
    /// Earliest arrival first.
    #[default]
    Arrival,
    /// Shortest estimate first.
    ShortestFirst,
    /// The user who has had least goes first.
    FairShare,
}

/// Which of the hosts that fit gets a VM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// The first.
    #[default]
    FirstFit,
    /// The one with least free flop per second.
    BestFit,
    /// The one with most free flop per second.
    WorstFit,
}

/// The value of a policy's parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Param {
    /// True or false.
    Flag(bool),
    /// A number.
    Number(f64),
    /// Text.
    Text(String),
    /// A list of numbers.
    Numbers(Vec<f64>),
}

/// One row of a plan.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanStep {
    /// The name of the entry of `users` that submits the task.
    pub user: Arc<str>,
    /// The task's index within that entry.
    pub index: u64,
    /// Where it runs.
    pub node: NodeId,
}

/// What scenarios and studies need to know of a policy.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PolicyInfo {
    /// Its name.
    pub name: String,
    /// Whether `scheduler.ties` affects it.
    pub uses_ties: bool,
    /// Whether `scheduler.order` affects it.
    pub uses_order: bool,
    /// Whether it carries out `scheduler.plan`.
    pub uses_plan: bool,
    /// Whether it always draws random numbers.
    pub is_random: bool,
    /// Whether it may draw some if a workload has dates.
    pub is_random_with_dates: bool,
    /// Whether it starts the smallest task on the fastest free host, as the matrix game assumes.
    pub serves_smallest_first: bool,
    /// Whether it leaves batches of identical tasks to the engine.
    pub solves_in_bulk: bool,
    /// Whether it refuses a task that needs several hosts.
    pub needs_one_host: bool,
    /// Whether it keeps to the limits of qualities of service and accounts.
    pub keeps_limits: bool,
    /// Whether it places VMs, in place of `scheduler.placement`.
    pub places_vms: bool,
    /// Whether it migrates VMs, in place of `consolidation.detector`.
    pub migrates_vms: bool,
    /// Another policy, which the literature often means by this one's name.
    pub namesake: Option<String>,
    /// The keys that it takes in `scheduler.params`.
    pub params: Vec<Parameter>,
}

/// A key of `scheduler.params` that a policy takes. Scenarios are checked against it.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    name: String,
    help: String,
    kind: ParameterKind,
    searched: Vec<String>,
    default: Option<Param>,
}

/// The values that a [`Parameter`] takes.
#[derive(Clone, Debug, PartialEq)]
pub enum ParameterKind {
    /// Any, which the policy checks itself.
    Any,
    /// True or false.
    Flag,
    /// A number within these bounds.
    Number(Bound<f64>, Bound<f64>),
    /// A time, which is a number of seconds within these bounds.
    Time(Bound<f64>, Bound<f64>),
    /// A list of positive numbers, each above the one before.
    Rising,
    /// One of these words.
    Choice(Vec<String>),
}

impl Parameter {
    /// A number within `range`, as in `Parameter::number("rate", 0.5, 0.0..)`.
    pub fn number(name: &str, default: f64, range: impl RangeBounds<f64>) -> Self {
        let kind = ParameterKind::Number(range.start_bound().cloned(), range.end_bound().cloned());
        Self { kind, default: Some(Param::Number(default)), ..name.into() }
    }

    /// A time, which scenarios may give with a unit. `default` and `range` are in seconds.
    pub fn time(name: &str, default: f64, range: impl RangeBounds<f64>) -> Self {
        let kind = ParameterKind::Time(range.start_bound().cloned(), range.end_bound().cloned());
        Self { kind, default: Some(Param::Number(default)), ..name.into() }
    }

    /// A list of positive numbers, each above the one before.
    pub fn rising(name: &str, default: &[f64]) -> Self {
        let default = Some(Param::Numbers(default.to_vec()));
        Self { kind: ParameterKind::Rising, default, ..name.into() }
    }

    /// True or false.
    pub fn flag(name: &str, default: bool) -> Self {
        Self { kind: ParameterKind::Flag, default: Some(Param::Flag(default)), ..name.into() }
    }

    /// One of `words`, by default the first.
    pub fn choice(name: &str, words: &[&str]) -> Self {
        let words: Vec<String> = words.iter().map(|&word| word.to_owned()).collect();
        let default = words.first().cloned().map(Param::Text);
        Self { kind: ParameterKind::Choice(words), default, ..name.into() }
    }

    /// The same without a default, for a policy that has more to do if it is not set.
    #[must_use]
    pub fn without_default(self) -> Self {
        Self { default: None, ..self }
    }

    /// Says in a few words what it means, for `makespan policies`.
    #[must_use]
    pub fn with_help(self, help: &str) -> Self {
        Self { help: help.to_owned(), ..self }
    }

    /// Lists, in order, the values that `tune` tries unless it is given keys. If any parameter of a
    /// policy has some, the others are left as they are.
    #[must_use]
    pub fn searched(self, values: impl IntoIterator<Item: ToString>) -> Self {
        Self { searched: values.into_iter().map(|value| value.to_string()).collect(), ..self }
    }

    /// Those values, as a scenario would have them.
    pub fn searched_values(&self) -> &[String] {
        &self.searched
    }

    /// Its key.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What it means.
    pub fn help(&self) -> &str {
        &self.help
    }
}

/// A parameter of any type, without a default.
impl<S: AsRef<str> + ?Sized> From<&S> for Parameter {
    fn from(name: &S) -> Self {
        Self {
            name: name.as_ref().to_owned(),
            help: String::new(),
            kind: ParameterKind::Any,
            searched: Vec::new(),
            default: None,
        }
    }
}

impl Param {
    /// What a parameter is unless it is set.
    pub fn default_of(parameter: &Parameter) -> Option<&Self> {
        parameter.default.as_ref()
    }
}

impl ParameterKind {
    /// That of a parameter.
    pub fn of(parameter: &Parameter) -> &Self {
        &parameter.kind
    }

    /// Whether `value` is one of them.
    pub fn allows(&self, value: &Param) -> bool {
        match (self, value) {
            (Self::Any, _) | (Self::Flag, Param::Flag(_)) => true,
            (Self::Rising, Param::Numbers(numbers)) => {
                std::iter::once(&0.0).chain(numbers).is_sorted_by(|a, b| a < b)
            }
            (Self::Number(least, most) | Self::Time(least, most), Param::Number(number)) => {
                (*least, *most).contains(number)
            }
            (Self::Choice(words), Param::Text(word)) => words.contains(word),
            _ => false,
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
            Self::Numbers(numbers) => {
                write!(f, "[{}]", Vec::from_iter(numbers.iter().map(f64::to_string)).join(", "))
            }
        }
    }
}

/// The values in words, as in "a number of at least 0".
impl fmt::Display for ParameterKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Any => f.write_str("any value"),
            Self::Flag => f.write_str("true or false"),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
            Self::Rising => f.write_str("a rising list of positive numbers"),
            Self::Number(least, most) | Self::Time(least, most) => {
                let (what, unit) = if matches!(self, Self::Time(..)) {
                    ("a time", " s")
                } else {
                    ("a number", "")
                };
                if let (Bound::Included(least), Bound::Included(most)) = (least, most) {
                    return write!(
                        f,
                        "{what} from {} to {}{unit}",
                        legible(*least),
                        legible(*most)
                    );
                }
                let limit = |bound: &Bound<f64>, included, excluded| match *bound {
                    Bound::Included(at) => Some(format!(" {included} {}{unit}", legible(at))),
                    Bound::Excluded(at) => Some(format!(" {excluded} {}{unit}", legible(at))),
                    Bound::Unbounded => None,
                };
                let limits = [limit(least, "of at least", "above"), limit(most, "up to", "below")];
                write!(f, "{what}{}", Vec::from_iter(limits.into_iter().flatten()).join(" and"))
            }
        }
    }
}
