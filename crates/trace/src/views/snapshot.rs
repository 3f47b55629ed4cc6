//! The cluster at one moment.

use makespan_model::VmPhase;
use serde::{Serialize, Serializer};
use serde_json::json;

/// The cluster after all events of one instant.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Snapshot {
    /// The moment.
    pub time: f64,
    /// The tasks that hold cores, by host.
    pub running: Vec<Running>,
    /// The tasks that wait, by user and task.
    pub waiting: Vec<Waiting>,
    /// The inputs, outputs, parents' results, flows and broadcast matrices on their way, oldest
    /// first.
    pub in_flight: Vec<InFlight>,
    /// The hosts that are down, each with the time at which it failed.
    #[serde(serialize_with = "outages_as_objects")]
    pub down: Vec<(String, f64)>,
    /// The maintenance and reservations that have begun and not ended.
    pub reserved: Vec<Reserved>,
    /// In a cloud, the VMs that have a host or wait for one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub vm_states: Vec<VmState>,
    /// The hosts that sleep, each with since when.
    #[serde(serialize_with = "outages_as_objects", skip_serializing_if = "Vec::is_empty")]
    pub asleep: Vec<(String, f64)>,
}

/// A VM of a cloud.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct VmState {
    /// Its name.
    pub vm: String,
    /// What it is doing.
    #[serde(serialize_with = "by_name")]
    pub phase: VmPhase,
    /// Its host, unless it waits for one.
    pub host: Option<String>,
    /// The host to which it migrates.
    pub target: Option<String>,
    /// Since when.
    pub since: f64,
}

fn by_name<S: Serializer>(phase: &VmPhase, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(phase.name())
}

/// Hosts that are kept free.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Reserved {
    /// The name of the reservation. Maintenance has none.
    pub name: Option<String>,
    /// Its hosts.
    pub hosts: Vec<String>,
    /// When it began.
    pub since: f64,
    /// When it ends.
    pub until: f64,
}

/// A task that holds cores.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Running {
    /// Whose it is.
    pub user: String,
    /// Its id.
    pub task: String,
    /// Each host or VM that it is on, with the cores that it holds there.
    #[serde(serialize_with = "parts_as_objects")]
    pub hosts: Vec<(String, u32)>,
    /// The GPUs that it asked for, on all hosts together.
    pub gpus: u32,
    /// Its partition, if it has one.
    pub partition: Option<String>,
    /// How often it has been preempted.
    pub preemptions: u32,
    /// Whether it counts in the results, or else only holds resources.
    pub measured: bool,
    /// What it is doing.
    pub phase: Phase,
    /// Since when.
    pub since: f64,
}

fn outages_as_objects<S: Serializer>(down: &[(String, f64)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(down.iter().map(|(host, since)| json!({ "host": host, "since": since })))
}

fn parts_as_objects<S: Serializer>(parts: &[(String, u32)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(parts.iter().map(|(host, cores)| json!({ "host": host, "cores": cores })))
}

/// What a task that holds cores is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// It awaits its parents' results, a broadcast matrix, or its input.
    Input,
    /// It computes.
    Compute,
    /// It sends its output.
    Output,
}

impl Phase {
    /// Its name in results.
    pub fn name(self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Compute => "compute",
            Self::Output => "output",
        }
    }
}

/// A waiting task, or several identical ones in a row.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Waiting {
    /// Whose they are.
    pub user: String,
    /// The id of the first.
    pub first: String,
    /// The id of the last.
    pub last: String,
    /// How many.
    pub count: u64,
    /// The cores that each asks for.
    pub cores: u32,
    /// The GPUs that each asks for.
    pub gpus: u32,
    /// Their partition, if they have one.
    pub partition: Option<String>,
    /// How often each has been preempted.
    pub preemptions: u32,
    /// Whether they count in the results.
    pub measured: bool,
    /// When they were first submitted.
    pub submit: f64,
}

/// Data on its way.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct InFlight {
    /// Whose it is.
    pub user: String,
    /// The task that it is for or from, or the flow that it is.
    pub task: String,
    /// A host, or `broker`.
    pub src: String,
    /// A host, or `broker`.
    pub dst: String,
    /// Its whole size.
    pub bytes: f64,
    /// When it set out.
    pub since: f64,
}
