//! The weights of policy `score`, which serves the task with the least weighted sum.

use makespan_broker::{Decision, Job, Parameter, Params, Refused};

/// What one unit of each quantity adds to a task's score.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Weights {
    estimate: f64,
    cores: f64,
    wait: f64,
    pub(super) usage: f64,
    pub(super) backlog: f64,
    pub(super) recent: f64,
    /// The wait after which a task goes first whatever its score.
    pub(super) patience: Option<f64>,
}

/// A weight beyond this could make a score overflow.
const LARGEST: f64 = 1e30;

impl Weights {
    pub(crate) fn new(params: &Params<'_>) -> Result<Self, Refused> {
        let weight = |name| params.number(name).map(Option::unwrap_or_default);
        Ok(Self {
            estimate: weight("estimate")?,
            cores: weight("cores")?,
            wait: weight("wait")?,
            usage: weight("usage")?,
            backlog: weight("backlog")?,
            recent: weight("recent")?,
            patience: params.number("patience")?.filter(|&seconds| seconds > 0.0),
        })
    }

    /// The part of the score that is the job's own. All waits grow alike, so the submit stands for
    /// the wait, and this never changes.
    pub(super) fn of(&self, decision: &Decision<'_>, job: &Job) -> f64 {
        self.estimate * decision.estimate(job) + self.cores * f64::from(job.cores())
            - self.wait * job.submit()
    }

    /// Whether the score has a part that is the user's.
    pub(super) fn are_by_user(&self) -> bool {
        self.usage != 0.0 || self.backlog != 0.0 || self.recent != 0.0
    }
}

/// Only the ratios of the weights matter. The search ranges allow for the units of the quantities.
pub(crate) fn parameters() -> [Parameter; 8] {
    let hours = [1, 2, 4, 8, 12, 18, 24, 30, 36, 48, 60, 72, 96, 168, 0, 0, 0, 0];
    let weight = |name, help, negative, positive| {
        let weight = Parameter::number(name, 0.0, -LARGEST..=LARGEST).with_help(help);
        weight.searched(ladder(negative, positive))
    };
    [
        weight("estimate", "the weight of a second of the estimate", -2..-1, -2..1),
        weight("cores", "the weight of a core", 1..4, 0..5),
        weight("wait", "the weight of a second waited; below 0 to favour old tasks", -3..1, 0..0),
        weight("usage", "the weight of a core-second that the user has had", 0..0, -5..1),
        weight("backlog", "the weight of a core-second for which the user waits", 0..0, -5..1),
        weight("recent", "the weight of a second that the user's last task ran", 0..0, -2..1),
        Parameter::time("patience", 0.0, 0.0..)
            .with_help("the wait after which a task goes first; 0 for never")
            .searched(hours.map(|hours| format!("{hours}h"))),
        Parameter::flag("backfill", false)
            .with_help("whether tasks are backfilled as under `easy`")
            .searched([false, true]),
    ]
}

/// Round numbers in these decades below and above 0. That is there often, so that a search tries
/// going without the term.
fn ladder(negative: std::ops::Range<i32>, positive: std::ops::Range<i32>) -> Vec<String> {
    let steps = |decades: std::ops::Range<i32>| {
        decades.flat_map(|decade| {
            [1.0, 1.5, 2.0, 3.0, 5.0, 7.0].map(|step| format!("{step}e{decade}"))
        })
    };
    let plain = |text: String| text.parse::<f64>().unwrap_or_default();
    let below = steps(negative).rev().map(|step| -plain(step));
    let values = below.chain([0.0; 8]).chain(steps(positive).map(plain));
    values.map(|value| value.to_string()).collect()
}
