//! The settings of `slurm.conf` as parameters of policy `slurm`.

use super::nodes::counts_memory;
use super::partitions::resource;
use super::record::{Pair, Record, Result, is_any};
use super::text::{Keys, duration};
use super::unmodelled::{AT_ONCE, NO_EFFECT, Omissions, Rule};

const UNMODELLED: &[Rule] = &[
    (&["TopologyPlugin"], "nodes are chosen without regard to the network"),
    (&["Licenses"], "no job waits for a licence"),
    (&["PreemptExemptTime"], AT_ONCE),
    (&["SuspendTime", "NodeFeaturesPlugins"], "nodes never have to boot"),
    (&["Epilog", "EpilogSlurmctld", "CompleteWait"], "nodes are free as soon as a job ends"),
    (&["MCSPlugin"], "users share nodes"),
    (&["PreemptParameters", "OverTimeLimit", "ResvOverRun"], NO_EFFECT),
    (&["BurstBufferType", "FederationParameters"], NO_EFFECT),
];

const UNMODELLED_PRIORITY: &[Rule] = &[
    (&["PriorityUsageResetPeriod"], "usage is never reset"),
    (&["PrioritySiteFactorPlugin"], "it adds nothing to priorities"),
];

/// The options that decide nothing, or only what the log shows, or only how the controller spends
/// its time, which is none in a simulation.
const HARMLESS: [&str; 26] = [
    "bf_continue",
    "bf_yield_interval",
    "bf_yield_sleep",
    "bf_yield_rpc_cnt",
    "disable_hetjob_steps",
    "disable_job_shrink",
    "disable_user_top",
    "enable_hetjob_steps",
    "ignore_numa",
    "kill_invalid_depend",
    "max_array_tasks",
    "max_depend_depth",
    "max_script_size",
    "no_env_cache",
    "nohold_on_prolog_fail",
    "salloc_wait_nodes",
    "sbatch_wait_nodes",
    "fair_tree",
    "calculate_running",
    "cr_cpu",
    "cr_cpu_memory",
    "cr_core",
    "cr_memory",
    "cr_core_memory",
    "cr_one_task_per_core",
    "cr_core_default_dist_block",
];

pub(super) const WEIGHTS: [(&str, &str); 6] = [
    ("PriorityWeightAge", "priority_weight_age"),
    ("PriorityWeightFairshare", "priority_weight_fairshare"),
    ("PriorityWeightJobSize", "priority_weight_job_size"),
    ("PriorityWeightPartition", "priority_weight_partition"),
    ("PriorityWeightQOS", "priority_weight_qos"),
    ("PriorityWeightAssoc", "priority_weight_assoc"),
];

/// The times of priorities, each with its parameter and its least value.
pub(super) const PERIODS: [(&str, &str, u64); 3] = [
    ("PriorityMaxAge", "priority_max_age", 1),
    ("PriorityDecayHalfLife", "priority_decay_half_life", 0),
    ("PriorityCalcPeriod", "priority_calc_period", 1),
];

/// The `SchedulerParameters` that keep their names: each with its least value, and the seconds in
/// its unit if it is a time.
pub(super) const OPTIONS: [(&str, u32, Option<u64>); 11] = [
    ("bf_interval", 1, Some(1)),
    ("bf_window", 1, Some(60)),
    ("bf_resolution", 1, Some(1)),
    ("bf_max_job_test", 1, None),
    ("bf_max_job_user", 0, None),
    ("bf_max_job_part", 0, None),
    ("bf_max_job_start", 0, None),
    ("sched_interval", 1, Some(1)),
    ("batch_sched_delay", 0, Some(1)),
    ("default_queue_depth", 0, None),
    ("requeue_delay", 0, Some(1)),
];

#[derive(Default)]
pub(super) struct Scheduler {
    pub params: Keys,
    /// The weights that count, by the names of their parameters.
    pub weights: Vec<(&'static str, u32)>,
}

impl Scheduler {
    pub(super) fn new(settings: &Record, omissions: &mut Omissions) -> Result<Self> {
        let mut scheduler = Self::default();
        scheduler.add_priority(settings, omissions)?;
        scheduler.add_loops(settings, omissions)?;
        note_selection(settings, omissions);
        omissions.add_all(settings, "", UNMODELLED);
        Ok(scheduler)
    }

    pub(super) fn weighs(&self, parameter: &str) -> bool {
        self.weights.iter().any(|&(name, _)| name == parameter)
    }

    fn add_priority(&mut self, settings: &Record, omissions: &mut Omissions) -> Result<()> {
        let kind = settings.get("PriorityType");
        if let Some(kind) = kind.filter(|kind| !kind.is_any(&["priority/multifactor"])) {
            if !kind.is_any(&["priority/basic"]) {
                omissions.add(&kind.written(), "", "jobs go in the order of submission");
            }
            self.params.set("priority_type", Some("\"basic\"  # weights need \"multifactor\""));
            return Ok(());
        }
        self.params.set("priority_type", Some("\"multifactor\""));
        let mut weights = Vec::new();
        for (key, parameter) in WEIGHTS {
            weights.push((parameter, settings.whole(key)?.unwrap_or(0)));
        }
        for weight in settings.get("PriorityWeightTRES").into_iter().flat_map(Pair::options) {
            let parameter = match resource(&weight.key).filter(|_| !weight.value.starts_with('-')) {
                Some("cores") => "priority_weight_cpu",
                Some("memory") => "priority_weight_memory",
                Some("gpus") => "priority_weight_gpu",
                Some(_) => "priority_weight_node",
                None => {
                    let setting = format!("PriorityWeightTRES={}", weight.written());
                    omissions.add(&setting, "", "it adds nothing to priorities");
                    continue;
                }
            };
            weights.push((parameter, weight.whole()?));
        }
        weights.iter().for_each(|&(parameter, weight)| self.params.set(parameter, Some(weight)));
        weights.retain(|&(_, weight)| weight > 0);
        if kind.is_none() && !weights.is_empty() {
            let instead = "the weights count, though before Slurm 23.11 the default ignores them";
            omissions.add("No PriorityType", "", instead);
        }
        self.weights = weights;
        let favors_small = settings.lists("PriorityFavorSmall", &["yes", "true", "up", "1"]);
        self.params.set("priority_favor_small", favors_small.then_some(true));
        for (key, parameter, least) in PERIODS {
            let Some(setting) = settings.get(key) else { continue };
            match setting.time()?.filter(|&time| time >= least) {
                Some(time) => self.params.set(parameter, Some(duration(time))),
                None => omissions.add(&setting.written(), "", "Slurm's default holds"),
            }
        }
        note_options(settings, "PriorityFlags", omissions);
        omissions.add_all(settings, "", UNMODELLED_PRIORITY);
        Ok(())
    }

    fn add_loops(&mut self, settings: &Record, omissions: &mut Omissions) -> Result<()> {
        match settings.get("SchedulerType") {
            Some(kind) if kind.is_any(&["sched/builtin"]) => {
                self.params.set("backfill", Some(false))
            }
            Some(kind) if !kind.is_any(&["sched/backfill"]) => {
                omissions.add(&kind.written(), "", "jobs are scheduled as by sched/backfill");
            }
            _ => {}
        }
        // A requeued job is held until its credential has expired.
        let mut security = settings.get("AuthInfo").into_iter().flat_map(Pair::options);
        if let Some(expiry) = security.find(|option| option.has_key("cred_expire")) {
            self.params.set("requeue_delay", Some(duration(expiry.whole()?.into())));
        }
        for option in settings.get("SchedulerParameters").into_iter().flat_map(Pair::options) {
            let Some(&(name, least, unit)) = OPTIONS.iter().find(|it| option.has_key(it.0)) else {
                note_option(&option, "SchedulerParameters", omissions);
                continue;
            };
            if name == "bf_interval" && option.value == "-1" {
                self.params.set("backfill", Some(false));
            } else if option.value.starts_with('-') || option.whole()? < least {
                omissions.add(&option.written(), "", "Slurm's default holds");
            } else {
                let value = u64::from(option.whole()?);
                let time = unit.map(|unit| duration(value * unit));
                self.params.set(name, time.or(Some(value.to_string())));
            }
        }
        Ok(())
    }
}

fn note_selection(settings: &Record, omissions: &mut Omissions) {
    let kind = settings.get("SelectType");
    if let Some(kind) = kind.filter(|it| !it.is_any(&["select/cons_tres", "select/cons_res"])) {
        let instead = "a job takes whole nodes if the log shows that it got them";
        omissions.add(&kind.written(), "", instead);
    }
    note_options(settings, "SelectTypeParameters", omissions);
    if !counts_memory(settings) {
        let instead = "jobs do not compete for it, and none is kept off a node that has too little";
        omissions.add("Memory that is no consumable resource", "", instead);
    }
}

fn note_options(settings: &Record, key: &str, omissions: &mut Omissions) {
    let options = settings.get(key).into_iter().flat_map(Pair::options);
    options.for_each(|option| note_option(&option, key, omissions));
}

fn note_option(option: &Pair, list: &str, omissions: &mut Omissions) {
    if !is_any(&option.key, &HARMLESS) && option.value != "0" {
        omissions.add(&format!("{list}={}", option.written()), "", NO_EFFECT);
    }
}
