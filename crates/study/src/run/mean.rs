//! One result that stands for the replications of a run.

use serde_json::Number;

use super::{
    Bottleneck, Figures, HostGroupResult, PartitionResult, RunResult, UserResult, VmPlacement,
};
use crate::Caveat;
use crate::ranking::mean;

impl RunResult {
    /// The mean of at least one run of one scenario, under the seed of the first. A number that is
    /// undefined in any run is undefined, and so is a name that differs between them.
    pub(crate) fn mean(mut runs: Vec<Self>) -> Self {
        if runs.len() == 1 {
            return runs.remove(0);
        }
        let (first, runs) = (&runs[0], &Vec::from_iter(&runs)[..]);
        Self {
            policy: first.policy.clone(),
            seed: first.seed,
            figures: mean_figures(runs.iter().map(|run| &run.figures)),
            bottleneck: mean_bottleneck(runs),
            bounds: first.bounds,
            users: each_entry(runs, |run| &run.users, mean_user),
            hosts: each_entry(runs, |run| &run.hosts, mean_hosts),
            partitions: each_entry(runs, |run| &run.partitions, mean_partition),
            recorded_waits: first
                .recorded_waits
                .as_ref()
                .map(|_| mean_figures(runs.iter().filter_map(|run| run.recorded_waits.as_ref()))),
            vms: each_entry(runs, |run| &run.vms, common_placement),
            inputs: first.inputs.clone(),
            caveats: caveats(runs),
        }
    }
}

/// Combines the first entries of the runs' lists, then the second, and so on.
fn each_entry<T>(
    runs: &[&RunResult],
    list: fn(&RunResult) -> &Vec<T>,
    combine: fn(&[&T]) -> T,
) -> Vec<T> {
    let entries = |index| Vec::from_iter(runs.iter().filter_map(|run| list(run).get(index)));
    (0..list(runs[0]).len()).map(|index| combine(&entries(index))).collect()
}

fn mean_if_defined(values: impl Iterator<Item = Option<f64>>) -> Option<f64> {
    Some(mean(&values.collect::<Option<Vec<f64>>>()?))
}

fn mean_figures<'a>(all: impl Iterator<Item = &'a Figures> + Clone) -> Figures {
    let mut figures = Vec::from_iter(all.clone().take(1).flat_map(Figures::iter));
    for (key, number) in &mut figures {
        let values = all.clone().map(|figures| figures.get(key));
        let first = number.as_ref().and_then(Number::as_f64);
        // A count that is the same in every run stays a whole number.
        if values.clone().any(|value| value != first) {
            *number = mean_if_defined(values).and_then(Number::from_f64);
        }
    }
    Figures::of(&figures)
}

fn mean_bottleneck(runs: &[&RunResult]) -> Option<Bottleneck> {
    let all: Vec<&Bottleneck> =
        runs.iter().map(|run| run.bottleneck.as_ref()).collect::<Option<_>>()?;
    Some(Bottleneck {
        link: common_name(all.iter().map(|it| &it.link)),
        utilisation: mean(&Vec::from_iter(all.iter().map(|it| it.utilisation))),
        bytes: mean(&Vec::from_iter(all.iter().map(|it| it.bytes))),
    })
}

fn mean_user(all: &[&UserResult]) -> UserResult {
    let figures = mean_figures(all.iter().map(|user| &user.figures));
    UserResult { name: all[0].name.clone(), figures }
}

fn mean_partition(all: &[&PartitionResult]) -> PartitionResult {
    let figures = mean_figures(all.iter().map(|partition| &partition.figures));
    PartitionResult { name: all[0].name.clone(), figures }
}

fn mean_hosts(all: &[&HostGroupResult]) -> HostGroupResult {
    HostGroupResult {
        name: all[0].name.clone(),
        count: all[0].count,
        utilisation: mean_if_defined(all.iter().map(|hosts| hosts.utilisation)),
        gpu_utilisation: mean_if_defined(all.iter().map(|hosts| hosts.gpu_utilisation)),
        energy: mean_if_defined(all.iter().map(|hosts| hosts.energy)),
        carbon: mean_if_defined(all.iter().map(|hosts| hosts.carbon)),
        cost: mean_if_defined(all.iter().map(|hosts| hosts.cost)),
    }
}

fn common_placement(all: &[&VmPlacement]) -> VmPlacement {
    VmPlacement { name: all[0].name.clone(), host: common_name(all.iter().map(|vm| &vm.host)) }
}

fn common_name<'a>(mut names: impl Iterator<Item = &'a Option<String>>) -> Option<String> {
    let first = names.next()?;
    first.clone().filter(|_| names.all(|name| name == first))
}

/// Those that all runs have, and one example of each other kind.
fn caveats(runs: &[&RunResult]) -> Vec<Caveat> {
    let mut shared = runs[0].caveats.clone();
    shared.retain(|caveat| runs.iter().all(|run| run.caveats.contains(caveat)));
    let mut examples: Vec<Caveat> = Vec::new();
    for run in runs {
        for caveat in run.caveats.iter().filter(|caveat| !shared.contains(caveat)) {
            let is_alike = |other: &Caveat| other.kind == caveat.kind;
            if !examples.iter().any(is_alike) {
                let count = runs.iter().filter(|run| run.caveats.iter().any(is_alike)).count();
                let message = format!(
                    "{caveat} That is with seed {}, and {count} of {} replications have the like.",
                    run.seed,
                    runs.len()
                );
                examples.push(Caveat::new(caveat.kind, message));
            }
        }
    }
    [shared, examples].concat()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn mean_of(runs: [Value; 2]) -> Value {
        let runs = runs.map(|run| serde_json::from_value::<RunResult>(run).unwrap());
        json!(RunResult::mean(runs.into()))
    }

    #[test]
    fn numbers_are_averaged_and_what_differs_otherwise_is_undefined() {
        let run = |seed: u64, size: f64, host: &str| {
            json!({
                "seed": seed, "tasks": 5, "done": seed, "cost": (seed == 1).then_some(1.0),
                "bottleneck": { "link": host, "utilisation": size / 10.0, "bytes": size },
                "users": [{ "name": "u", "finish": size }],
                "hosts": [{ "name": "h", "count": 2, "energy": size }],
                "vms": [{ "name": "v", "host": host }],
            })
        };
        let mean = mean_of([run(1, 2.0, "a"), run(2, 6.0, "a")]);
        let figures = ["seed", "tasks", "done", "cost"].map(|key| &mean[key]);
        assert_eq!(json!(figures), json!([1, 5, 1.5, null]));
        assert_eq!([&mean["users"][0]["finish"], &mean["hosts"][0]["energy"]], [4.0, 4.0]);
        assert_eq!(mean["bottleneck"], json!({ "link": "a", "utilisation": 0.4, "bytes": 4.0 }));
        assert_eq!(mean["vms"][0]["host"], "a");

        let mean = mean_of([run(1, 2.0, "a"), run(2, 6.0, "b")]);
        assert!(mean["bottleneck"]["link"].is_null() && mean["vms"][0]["host"].is_null());
    }
}
