//! What policies and the points of a sweep are ranked by.

use makespan_model::{HostKey, METRICS, Metric, Setup, User, Workload, did_you_mean};

use crate::Error;

/// A distribution of waits is given at so many even steps from the least to the greatest.
pub const WAIT_QUANTILES: usize = 200;

/// The one of `metrics` that has this key.
pub(crate) fn find_metric(metrics: &[Metric], key: &str) -> Result<Metric, Error> {
    metrics.iter().copied().find(|metric| metric.key == key).ok_or_else(|| {
        let keys: Vec<&str> = metrics.iter().map(|metric| metric.key).collect();
        let advice = did_you_mean(key, keys.iter().copied())
            .unwrap_or_else(|| format!("use one of {}", keys.join(", ")));
        Error::Invalid(format!("there is no metric `{key}`: {advice}"))
    })
}

/// What the variants of a study have between them that decides which metrics suit it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Features {
    arrivals: bool,
    deadlines: bool,
    power: bool,
    carbon: bool,
    price: bool,
    gpus: bool,
    loads: bool,
    cloud: bool,
}

impl Features {
    pub(crate) fn of(setup: &Setup) -> Self {
        Self {
            arrivals: !arrives_at_once(setup),
            deadlines: setup.has_deadlines(),
            power: setup.platform.has(HostKey::Power),
            carbon: setup.platform.has(HostKey::Carbon),
            price: setup.platform.has(HostKey::Price),
            gpus: setup.platform.has(HostKey::Gpus),
            loads: setup.platform.has(HostKey::Load),
            cloud: setup.platform.has(HostKey::Cloud),
        }
    }

    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            arrivals: self.arrivals || other.arrivals,
            deadlines: self.deadlines || other.deadlines,
            power: self.power || other.power,
            carbon: self.carbon || other.carbon,
            price: self.price || other.price,
            gpus: self.gpus || other.gpus,
            loads: self.loads || other.loads,
            cloud: self.cloud || other.cloud,
        }
    }

    /// The metric with the key `asked`, or else the one that says most about such work.
    pub(crate) fn metric(self, asked: Option<&str>) -> Result<Metric, Error> {
        // The last arrival sets the makespan, and waits are blind to slow and time-shared hosts.
        let default = if self.arrivals { Metric::MEAN_RESPONSE } else { Metric::MAKESPAN };
        let of_loads = self.loads.then_some(if self.power { "energy" } else { "active_hosts" });
        let metric = find_metric(METRICS, asked.or(of_loads).unwrap_or(default.key))?;
        if metric.needs_deadlines && !self.deadlines {
            return Err(Error::Invalid(format!(
                "this scenario has no {} to rank by: it needs tasks with a `deadline`",
                metric.label
            )));
        }
        let missing = match metric.needs {
            Some(HostKey::Power) if !self.power => "hosts with a `power`",
            Some(HostKey::Carbon) if !self.carbon => "hosts with a `carbon`",
            Some(HostKey::Price) if !self.price => "hosts with a `price`, or VMs with one",
            Some(HostKey::Gpus) if !self.gpus => "hosts with `gpus`",
            Some(HostKey::Load) if !self.loads => {
                "VMs that share hosts: a `load`, `overcommit` or [consolidation]"
            }
            Some(HostKey::Cloud) if !self.cloud => "VMs that come and go, or hosts that sleep",
            _ => return Ok(metric),
        };
        Err(Error::Invalid(format!(
            "this scenario has no {} to rank by: it needs {missing}",
            metric.label
        )))
    }
}

/// Whether all tasks of all users are submitted at one time.
fn arrives_at_once(setup: &Setup) -> bool {
    let only_submit = |user: &User| match &user.workload {
        Workload::Matmul(_) => Some(user.start),
        Workload::Random(tasks) => tasks.come_at_once().then_some(user.start),
        Workload::Listed(list) => {
            let first = list.tasks.first()?.submit;
            list.tasks.iter().all(|task| task.submit == first).then_some(user.start + first)
        }
    };
    let users = setup.users.iter().filter(|user| user.workload.task_count() > 0);
    let submits: Option<Vec<f64>> = users.map(only_submit).collect();
    submits.is_some_and(|submits| submits.windows(2).all(|pair| pair[0] == pair[1]))
}
