//! The result of a run as plain data. Its serialisation is the JSON of `run`.

use makespan_engine::Summary;
use makespan_model::{Directory, HostId, InputNotes, Setup, User, node_id};
use makespan_scenario::Scenario;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Figures;
use super::partitions::{PartitionResult, partitions, recorded_waits};
use crate::{Caveat, bounds_of};

/// The result of a run. It can be read back from the JSON of any release: what that lacks is empty.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunResult {
    /// The name of the policy.
    pub policy: String,
    /// The seed of every random stream.
    pub seed: u64,
    /// The metrics and counts over all tasks.
    #[serde(flatten)]
    pub figures: Figures,
    /// The first link of highest utilisation, if any was shared.
    pub bottleneck: Option<Bottleneck>,
    /// The times before which no policy can finish.
    pub bounds: LowerBounds,
    /// Each user, in file order.
    pub users: Vec<UserResult>,
    /// One entry for each of `[[hosts]]`, since single hosts may be millions.
    pub hosts: Vec<HostGroupResult>,
    /// Those of the platform, and then the others that tasks name.
    pub partitions: Vec<PartitionResult>,
    /// Simulated waits against those that the input records, if it records any.
    pub recorded_waits: Option<Figures>,
    /// Where each VM was placed.
    pub vms: Vec<VmPlacement>,
    /// What the data files said that their tasks do not.
    pub inputs: Vec<InputSummary>,
    /// What qualifies it.
    pub caveats: Vec<Caveat>,
}

/// The busiest link.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Bottleneck {
    /// Its name. A mean of runs whose busiest links differ has none.
    pub link: Option<String>,
    /// The share of what it could carry in the makespan.
    pub utilisation: f64,
    /// What it carried.
    pub bytes: f64,
}

/// The [`Bounds`](crate::Bounds) of a lone user's matrix product. Other runs have none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LowerBounds {
    /// If work could be split at will, and moved in no time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fluid: Option<f64>,
    /// The same with the time of transfers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fluid_with_transfer: Option<f64>,
    /// With whole tasks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discrete: Option<f64>,
}

/// One user's part of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UserResult {
    /// The user's name.
    pub name: String,
    /// The metrics and counts over the user's tasks.
    #[serde(flatten)]
    pub figures: Figures,
}

/// What the hosts of one entry of `[[hosts]]` did together.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostGroupResult {
    /// The entry's name.
    pub name: String,
    /// Its hosts.
    pub count: usize,
    /// The share of their core-seconds that went into computing, over the span.
    pub utilisation: Option<f64>,
    /// That of their GPU-seconds, if they have GPUs.
    pub gpu_utilisation: Option<f64>,
    /// Joules, if any host has a power curve.
    pub energy: Option<f64>,
    /// Grams, if hosts have a carbon intensity.
    pub carbon: Option<f64>,
    /// What was paid, if any host has a price.
    pub cost: Option<f64>,
}

/// A VM and its host.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct VmPlacement {
    /// The VM's name.
    pub name: String,
    /// Its host, if it fits anywhere.
    pub host: Option<String>,
}

/// What a user's data file said that its tasks do not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct InputSummary {
    /// Whose file it is.
    pub user: String,
    /// The number of records left out, by reason.
    pub skipped: Map<String, Value>,
    /// The number of records whose request was ignored, by request.
    pub ignored: Map<String, Value>,
    /// The log's own time that is time 0 here.
    pub offset: Option<f64>,
    /// The mean of the waits that the log records.
    pub recorded_mean_wait: Option<f64>,
}

impl RunResult {
    /// The result of the run of `scenario` that gave `summary`.
    pub fn new(scenario: &Scenario, summary: &Summary) -> Self {
        let setup = scenario.setup();
        let nodes = Directory::new(&setup.platform);
        let user = |(index, name): (usize, String)| UserResult {
            name,
            figures: Figures::of_user(&summary.totals_of(index..index + 1)),
        };
        let vm = |(vm, host): (usize, &Option<HostId>)| VmPlacement {
            name: nodes.name(node_id(vm)),
            host: host.map(|host| nodes.name(host.node())),
        };
        Self {
            policy: setup.scheduler.policy.clone(),
            seed: setup.seed,
            figures: Figures::of_run(summary),
            bottleneck: bottleneck(summary, &nodes),
            bounds: lower_bounds(setup),
            users: setup.user_names().into_iter().enumerate().map(user).collect(),
            hosts: host_groups(setup, summary),
            partitions: partitions(setup, summary),
            recorded_waits: recorded_waits(summary),
            vms: (nodes.hosts()..).zip(&summary.vm_hosts).map(vm).collect(),
            inputs: setup.users.iter().filter_map(input).collect(),
            caveats: Caveat::of_run(scenario, summary),
        }
    }
}

fn host_groups(setup: &Setup, summary: &Summary) -> Vec<HostGroupResult> {
    let mut results = Vec::new();
    let mut first = 0;
    for group in &setup.platform.hosts {
        let hosts = first..first + group.naming.members();
        first = hosts.end;
        let total = |of_hosts: &[f64]| {
            let values = of_hosts.get(hosts.clone()).filter(|_| !of_hosts.is_empty())?;
            Some(values.iter().fold(0.0, |sum, value| sum + value))
        };
        let used = summary.utilisation_of(std::slice::from_ref(&hosts));
        results.push(HostGroupResult {
            name: group.naming.name.clone(),
            count: hosts.len(),
            utilisation: used.cores,
            gpu_utilisation: used.gpus,
            energy: total(&summary.host_energy),
            carbon: total(&summary.host_carbon),
            cost: total(&summary.host_cost),
        });
    }
    results
}

fn bottleneck(summary: &Summary, nodes: &Directory) -> Option<Bottleneck> {
    let mut busiest: Option<Bottleneck> = None;
    summary.each_link(|link| {
        let highest = busiest.as_ref().map_or(0.0, |busiest| busiest.utilisation);
        if let Some(utilisation) = link.utilisation.filter(|&utilisation| utilisation > highest) {
            busiest =
                Some(Bottleneck { link: Some(link.name(nodes)), utilisation, bytes: link.bytes });
        }
    });
    busiest
}

fn lower_bounds(setup: &Setup) -> LowerBounds {
    let Some(bounds) = bounds_of(setup) else { return LowerBounds::default() };
    LowerBounds {
        fluid: Some(bounds.fluid()),
        fluid_with_transfer: bounds.fluid_with_transfer(),
        discrete: bounds.discrete(),
    }
}

fn input(user: &User) -> Option<InputSummary> {
    let notes = &user.workload.list()?.notes;
    let entry = |key: &str, records: u64| (key.to_owned(), records.into());
    (*notes != InputNotes::default()).then(|| InputSummary {
        user: user.name.clone(),
        skipped: notes.skipped.iter().map(|(reason, records)| entry(reason, *records)).collect(),
        ignored: notes.ignored.iter().map(|(request, records)| entry(request, *records)).collect(),
        offset: notes.offset,
        recorded_mean_wait: notes.recorded_mean_wait,
    })
}
