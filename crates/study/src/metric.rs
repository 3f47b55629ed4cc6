//! What policies and the points of a sweep are ranked by.

use makespan_engine::Summary;
use makespan_model::{Setup, User, Workload, did_you_mean};

use crate::{Error, WAIT_QUANTILES};

/// A figure to rank by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    /// Its key in results.
    pub key: &'static str,
    /// Its name for people.
    pub label: &'static str,
    /// Its unit, which is empty for a pure number.
    pub unit: &'static str,
    /// Whether more is better.
    pub more_is_better: bool,
}

/// Takes a figure from the totals of a run and the quantiles of its waits.
type Reader = fn(&Summary, &[f64]) -> Option<f64>;

impl Metric {
    pub(crate) const fn new(key: &'static str, label: &'static str, unit: &'static str) -> Self {
        Self { key, label, unit, more_is_better: false }
    }

    const fn wanted(self) -> Self {
        Self { more_is_better: true, ..self }
    }

    /// From the first submit to the last finish.
    pub const MAKESPAN: Self = Self::new("makespan", "makespan", "s");
    /// The mean time from submit to finish.
    pub const MEAN_RESPONSE: Self = Self::new("mean_response", "mean response", "s");
    /// The one figure that needs each task's wait, and so slows a run.
    pub(crate) const P95_WAIT: Self = Self::new("p95_wait", "95% wait", "s");
    /// The tasks that are not done. Clearly more of them outweigh any other figure.
    pub const UNFINISHED: Self = Self::new("unfinished", "unfinished", "");

    /// The figures of a run. Saved runs hold them in this order, so a new one goes last.
    #[rustfmt::skip]
    pub const OF_A_RUN: [(Self, Reader); 11] = [
        (Self::MAKESPAN, |run, _| run.all.makespan()),
        (Self::new("mean_wait", "mean wait", "s"), |run, _| run.all.mean_wait()),
        (Self::P95_WAIT, |_, waits| p95(waits)),
        (Self::new("max_wait", "longest wait", "s"), |run, _| run.all.max_wait()),
        (Self::MEAN_RESPONSE, |run, _| run.all.mean_response()),
        (Self::new("mean_bounded_slowdown", "bounded slowdown", ""), |run, _| {
            run.all.mean_bounded_slowdown()
        }),
        (Self::new("utilisation", "utilisation", "").wanted(), |run, _| run.utilisation()),
        (Self::new("fairness", "fairness", "").wanted(), |run, _| run.fairness()),
        (Self::new("energy", "energy", "J"), |run, _| run.all.energy),
        (Self::new("cost", "cost", ""), |run, _| run.all.cost),
        (Self::UNFINISHED, |run, _| Some(run.all.unfinished() as f64)),
    ];

    /// The figures of a run, without the means to read them.
    pub(crate) fn of_a_run() -> Vec<Self> {
        Self::OF_A_RUN.iter().map(|&(metric, _)| metric).collect()
    }

    /// The one of `metrics` that has this key.
    pub(crate) fn find(metrics: &[Self], key: &str) -> Result<Self, Error> {
        metrics.iter().copied().find(|metric| metric.key == key).ok_or_else(|| {
            let keys: Vec<&str> = metrics.iter().map(|metric| metric.key).collect();
            let advice = did_you_mean(key, keys.iter().copied())
                .unwrap_or_else(|| format!("use one of {}", keys.join(", ")));
            Error::Invalid(format!("there is no metric `{key}`: {advice}"))
        })
    }

    /// Whether it is a time between submit and start.
    pub(crate) fn is_wait(self) -> bool {
        matches!(self.key, "mean_wait" | "p95_wait" | "max_wait")
    }
}

/// The wait that 95% of the tasks do not exceed, from the quantiles of their waits.
pub(crate) fn p95(waits: &[f64]) -> Option<f64> {
    waits.get(WAIT_QUANTILES * 95 / 100).copied()
}

/// What the variants of a study have between them that decides which metrics suit it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Features {
    arrivals: bool,
    power: bool,
    price: bool,
}

impl Features {
    pub(crate) fn of(setup: &Setup) -> Self {
        let hosts = &setup.platform.hosts;
        Self {
            arrivals: !arrives_at_once(setup),
            power: hosts.iter().any(|group| group.power.is_some()),
            price: hosts.iter().any(|group| group.price.is_some()),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            arrivals: self.arrivals || other.arrivals,
            power: self.power || other.power,
            price: self.price || other.price,
        }
    }

    /// The metric with the key `asked`, or else the one that says most about such work.
    pub(crate) fn metric(self, asked: Option<&str>) -> Result<Metric, Error> {
        // The last arrival sets the makespan, and waits are blind to slow and time-shared hosts.
        let default = if self.arrivals { Metric::MEAN_RESPONSE } else { Metric::MAKESPAN };
        let metric = Metric::find(&Metric::of_a_run(), asked.unwrap_or(default.key))?;
        let missing = match metric.key {
            "energy" if !self.power => "power",
            "cost" if !self.price => "price",
            _ => return Ok(metric),
        };
        Err(Error::Invalid(format!(
            "this scenario has no {} to rank by: it needs hosts with a `{missing}`",
            metric.label
        )))
    }
}

/// Whether all tasks of all users are submitted at one time.
fn arrives_at_once(setup: &Setup) -> bool {
    let only_submit = |user: &User| match &user.workload {
        Workload::Matmul(_) => Some(user.start),
        Workload::Random(tasks) => {
            (tasks.interarrival.as_constant() == Some(0.0)).then_some(user.start)
        }
        Workload::Listed(list) => {
            let first = list.tasks.first()?.submit;
            list.tasks.iter().all(|task| task.submit == first).then_some(user.start + first)
        }
    };
    let users = setup.users.iter().filter(|user| user.workload.task_count() > 0);
    let submits: Option<Vec<f64>> = users.map(only_submit).collect();
    submits.is_some_and(|submits| submits.windows(2).all(|pair| pair[0] == pair[1]))
}
