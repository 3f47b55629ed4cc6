//! Parameters of policy `slurm` as lines of `slurm.conf`.

use makespan_model::{Param, SchedulerSpec};

use super::scheduler::{OPTIONS, PERIODS, WEIGHTS};

/// The parameters that `PriorityWeightTRES` lists, with their names there.
const RESOURCES: [(&str, &str); 4] = [
    ("CPU", "priority_weight_cpu"),
    ("Mem", "priority_weight_memory"),
    ("GRES/gpu", "priority_weight_gpu"),
    ("Node", "priority_weight_node"),
];

/// What `slurm.conf` needs the value of a scenario's key to be a multiple of, if it has it as a number.
pub fn slurm_conf_step(scheduler: &SchedulerSpec, key: &str) -> Option<f64> {
    let name = key.strip_prefix("scheduler.params.").filter(|_| scheduler.policy == "slurm")?;
    let whole = WEIGHTS.iter().chain(&RESOURCES).map(|&(_, name)| (name, 1));
    let periods = PERIODS.iter().map(|&(_, name, _)| (name, 60));
    let options = OPTIONS.iter().map(|&(name, _, unit)| (name, unit.unwrap_or(1)));
    whole.chain(periods).chain(options).find(|it| it.0 == name).map(|it| it.1 as f64)
}

/// The lines of `slurm.conf` that turn one setting of policy `slurm` into another; none for another
/// policy. Values are rounded as Slurm needs them.
pub fn slurm_conf_changes(old: &SchedulerSpec, new: &SchedulerSpec) -> Vec<String> {
    if new.policy != "slurm" {
        return Vec::new();
    }
    let changed = |name: &str| new.params.get(name).filter(|&it| old.params.get(name) != Some(it));
    let number = |name: &str| if let Param::Number(it) = changed(name)? { Some(*it) } else { None };
    let choice = |name: &str, [no, yes]: [&str; 2]| {
        changed(name).map(|it| if *it == Param::Flag(true) { yes } else { no }.to_owned())
    };
    let mut lines =
        Vec::from_iter(changed("priority_type").map(|it| format!("PriorityType=priority/{it}")));
    lines.extend(
        WEIGHTS.iter().filter_map(|(key, name)| Some(format!("{key}={:.0}", number(name)?))),
    );
    if RESOURCES.iter().any(|(_, name)| changed(name).is_some()) {
        let weight = |(key, name): &(&str, &str)| match new.params.get(*name)? {
            Param::Number(weight) if *weight > 0.0 => Some(format!("{key}={weight:.0}")),
            _ => None,
        };
        lines.push(format!(
            "PriorityWeightTRES={}",
            Vec::from_iter(RESOURCES.iter().filter_map(weight)).join(",")
        ));
    }
    lines.extend(choice(
        "priority_favor_small",
        ["PriorityFavorSmall=NO", "PriorityFavorSmall=YES"],
    ));
    lines.extend(
        PERIODS.iter().filter_map(|(key, name, _)| Some(format!("{key}={}", clock(number(name)?)))),
    );
    lines.extend(choice(
        "backfill",
        ["SchedulerType=sched/builtin", "SchedulerType=sched/backfill"],
    ));
    let options = OPTIONS.iter().filter_map(|&(name, least, unit)| {
        Some(format!("{name}={:.0}", (number(name)? / unit.unwrap_or(1) as f64).max(least.into())))
    });
    let options = Vec::from_iter(options);
    if !options.is_empty() {
        lines.push(format!(
            "SchedulerParameters={}  # beside the options that it has",
            options.join(",")
        ));
    }
    lines
}

/// Slurm keeps these times in whole minutes.
fn clock(seconds: f64) -> String {
    let minutes = if seconds > 0.0 { (seconds / 60.0).round().max(1.0) as u64 } else { 0 };
    format!("{}-{:02}:{:02}:00", minutes / 1440, minutes / 60 % 24, minutes % 60)
}
