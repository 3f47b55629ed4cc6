//! The nodes of `slurm.conf`, and what each offers to jobs.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use makespan_workload::slurm::MOST_NAMES;

use super::conf::Conf;
use super::record::{Pair, Record, Result, brief, is_any};
use super::unmodelled::Omissions;

#[derive(Debug, Default, PartialEq)]
pub(super) struct Hardware {
    /// What Slurm calls CPUs and counts in a dump, which may be hardware threads.
    pub cpus: u32,
    pub has_threads: bool,
    pub gpus: u32,
    /// In MiB; none if jobs do not compete for it.
    pub memory: Option<u32>,
    pub features: BTreeSet<String>,
    pub gpu_types: BTreeSet<String>,
    pub weight: u32,
}

pub(super) struct Node {
    pub name: String,
    /// None if it is yet to come.
    pub hardware: Option<Rc<Hardware>>,
}

/// All nodes in Slurm's order, which is by name.
pub(super) struct Nodes {
    pub list: Vec<Node>,
    indices: HashMap<String, usize>,
}

impl Nodes {
    pub(super) fn new(conf: &Conf, omissions: &mut Omissions) -> Result<Self> {
        let has_memory = counts_memory(&conf.settings);
        let (mut list, mut indices) = (Vec::new(), HashMap::new());
        for record in &conf.nodes {
            let names = &record.0[0];
            let state = record.get("State");
            let hardware = if state.is_some_and(|state| state.is_any(&["future"])) {
                omissions.add("State=FUTURE", &names.value, "these nodes are left out");
                None
            } else {
                Some(Rc::new(hardware(record, has_memory, omissions)?))
            };
            let is_down = |state: &&Pair| !state.is_any(&["unknown", "idle", "future"]);
            if let Some(state) = state.filter(is_down) {
                omissions.add(&state.written(), &names.value, "these nodes are always up");
            }
            for name in names.hosts()? {
                if indices.insert(name.clone(), 0).is_some() {
                    let problem = format!("the node `{}` is defined twice", brief(&name));
                    return Err(names.error(problem, "keep one of its lines"));
                }
                list.push(Node { name, hardware: hardware.clone() });
            }
            if list.len() > MOST_NAMES {
                let problem = format!("there are more than the limit of {MOST_NAMES} nodes");
                return Err(names.error(problem, "check the ranges"));
            }
        }
        for record in &conf.down_nodes {
            omissions.add("DownNodes", &record.0[0].value, "these nodes are always up");
        }
        list.sort_by_cached_key(|node| natural_order(&node.name));
        indices.extend(list.iter().enumerate().map(|(index, node)| (node.name.clone(), index)));
        Ok(Self { list, indices })
    }

    pub(super) fn index(&self, name: &str) -> Option<usize> {
        self.indices.get(name).copied()
    }
}

/// A key by which `n2` comes before `n10`.
fn natural_order(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    for part in name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        // Numbers with leading zeros go digit by digit.
        if part[0].is_ascii_digit() {
            key.extend([b'0', if part[0] == b'0' { 0 } else { part.len() as u8 }]);
        }
        key.extend(part);
    }
    key
}

/// Whether memory is a consumable resource, as it is by default unless nodes are given whole.
pub(super) fn counts_memory(settings: &Record) -> bool {
    let words = settings.get("SelectTypeParameters").into_iter().flat_map(Pair::words);
    let units = ["cpu", "core", "socket"];
    let mut is_default = !is_any(settings.text("SelectType"), &["select/linear"]);
    for word in words.map(str::to_ascii_lowercase) {
        if word.ends_with("_memory") {
            return true;
        }
        is_default &= !units.contains(&word.trim_start_matches("cr_"));
    }
    is_default
}

fn hardware(record: &Record, has_memory: bool, omissions: &mut Omissions) -> Result<Hardware> {
    let owner = &record.0[0].value;
    let (cpus, has_threads) = cpus(record)?;
    let features = record.any(&["Feature", "Features"]).into_iter().flat_map(Pair::words);
    let mut hardware = Hardware {
        cpus,
        has_threads,
        features: features.map(str::to_owned).collect(),
        weight: match record.get("Weight") {
            Some(weight) if weight.is_any(&["infinite", "unlimited"]) => u32::MAX,
            _ => record.whole("Weight")?.unwrap_or(1),
        },
        ..Hardware::default()
    };
    if has_memory {
        let reserved = record.whole("MemSpecLimit")?.unwrap_or(0);
        let memory = record.whole("RealMemory")?.unwrap_or(1).saturating_sub(reserved);
        if memory == 0 {
            let problem = "these nodes have no memory for jobs";
            return Err(record.0[0].error(problem, "check `RealMemory` and `MemSpecLimit`"));
        }
        hardware.memory = Some(memory);
    }
    if let Some(gres) = record.get("Gres") {
        add_gpus(gres, &mut hardware, owner, omissions)?;
    }
    Ok(hardware)
}

/// The CPUs that jobs can get, and whether a core has several.
fn cpus(record: &Record) -> Result<(u32, bool)> {
    let count = |keys: &[&str]| record.any(keys).map(Pair::whole).transpose();
    let threads = count(&["ThreadsPerCore"])?.unwrap_or(1);
    let sockets = count(&["Sockets", "SocketsPerBoard"])?;
    let parts = [count(&["Boards"])?, sockets, count(&["CoresPerSocket"])?];
    let cores = parts.into_iter().flatten().fold(1, u32::saturating_mul);
    let cpus = count(&["CPUs", "Procs"])?.unwrap_or(cores.saturating_mul(threads));
    // A site that schedules only cores gives their number as `CPUs`.
    let per_core = if cpus == cores { 1 } else { threads.max(1) };
    let reserved = match record.get("CpuSpecList") {
        Some(list) => {
            let ids = Pair { value: format!("[{}]", list.value), ..list.clone() }.hosts()?;
            let core = |id: &String| id.parse::<u32>().ok().map(|id| id / threads.max(1));
            BTreeSet::from_iter(ids.iter().map(core)).len() as u32
        }
        None => count(&["CoreSpecCount"])?.unwrap_or(0),
    };
    match cpus.saturating_sub(reserved.saturating_mul(per_core)) {
        0 | u32::MAX => {
            let problem = "these nodes have no CPUs for jobs, or too many to count";
            Err(record.0[0].error(problem, "check `CPUs`, and the sockets, cores and threads"))
        }
        usable => Ok((usable, per_core > 1)),
    }
}

/// Reads a list of `name[:type][:no_consume][:count]`.
fn add_gpus(
    gres: &Pair,
    hardware: &mut Hardware,
    owner: &str,
    omissions: &mut Omissions,
) -> Result<()> {
    for item in gres.words().filter(|item| !is_any(item, &["(null)", "none"])) {
        // `scontrol` adds the sockets, as in gpu:4(S:0-1).
        let mut parts = Vec::from_iter(item.split('(').next().unwrap_or(item).split(':'));
        if !parts[0].eq_ignore_ascii_case("gpu") {
            omissions.add(&format!("Gres={}", parts[0]), owner, "no job waits for it");
            continue;
        }
        let is_count = |last: &mut &str| last.bytes().all(|byte| byte.is_ascii_digit());
        let count = parts.pop_if(is_count).map_or(Ok(1), str::parse::<u32>);
        if parts.pop_if(|last| last.eq_ignore_ascii_case("no_consume")).is_some() {
            omissions.add("Gres=gpu:no_consume", owner, "a GPU serves one job at a time");
        }
        let (Ok(count), ..=2) = (count, parts.len()) else {
            let problem = format!("cannot read the GPUs `{}`", brief(item));
            return Err(gres.error(problem, "write them as gpu:4 or gpu:a100:4"));
        };
        hardware.gpus = hardware.gpus.saturating_add(count);
        let kind = parts.get(1).filter(|kind| count > 0 && !kind.is_empty());
        hardware.gpu_types.extend(kind.map(|&kind| kind.to_owned()));
    }
    if hardware.gpu_types.len() > 1 {
        let instead = "each GPU of the node serves a job that asks for any of them";
        omissions.add("Gres with several types of GPU", owner, instead);
    }
    Ok(())
}
