//! Every built-in policy on every kind of queue, with n tasks and with ten times as many.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use makespan_broker::policy_info;
use makespan_model::{Order, PlanStep, Setup, node_id};
use makespan_policies::built_in;

use crate::growth::MOST_GROWTH;
use crate::inputs::{exponential, stream, table};
use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, timing};

const HOSTS: usize = 8;
const MEAN_SECONDS: f64 = 100.0;
/// n is the first of these that takes long enough, or the last. More would measure the caches.
const SIZES: [u64; 4] = [125, 250, 500, 1000];
const LONG_ENOUGH: f64 = 1e-3;

/// Each with the share of its scarcest resource that the tasks ask for.
const QUEUES: [(&str, f64); 3] =
    [("a bag", f64::INFINITY), ("a stream", 0.5), ("an overloaded queue", 2.0)];
const EVERYTHING: &str = "everything";
const FEATURES: [&str; 7] =
    ["nothing", "mixed widths", "memory", "GPUs", "many users", "failures", EVERYTHING];

/// Hosts of 8 cores, 2 GPUs and 32 GB, and tasks whose estimates are up to three times too long.
fn load(work_dir: &WorkDir, load: f64, feature: &str, tasks: u64) -> Result<Setup> {
    let has = |wanted| feature == wanted || feature == EVERYTHING;
    let (mut stream, mut submit) = (stream(), 0.0);
    let task = |_| {
        let mut draw = |wanted, choices| if has(wanted) { stream.below(choices) } else { 0 };
        let (cores, memory) = (1 + draw("mixed widths", 6), draw("memory", 16_000) as f64 * 1e6);
        let (gpus, user) = (draw("GPUs", 2), draw("many users", tasks / 10));
        let share = (cores as f64 / 8.0).max(memory / 32e9).max(gpus as f64 / 2.0);
        submit += exponential(&mut stream, MEAN_SECONDS * share / HOSTS as f64) / load;
        let seconds = exponential(&mut stream, MEAN_SECONDS);
        let estimate = seconds * (1.0 + 2.0 * stream.uniform());
        format!("{submit},{},{estimate},{cores},{memory},{gpus},u{user}", seconds * 1e9)
    };
    let header = "submit,work,estimate,cores,memory,gpus,user";
    work_dir.write("tasks.csv", table(header, (0..tasks).map(task)))?;
    let failures = ", time_to_failure = { law = 'exponential', mean = 5000 }, time_to_repair = 100";
    let mut setup = work_dir.load(&format!(
        "hosts = [{{ count = {HOSTS}, cores = 8, gpus = 2, memory = 32e9{} }}]
        failures = {{ retries = 100 }}
        users = [{{ name = 'u', workload = {{ kind = 'tasks', file = 'tasks.csv' }} }}]",
        if has("failures") { failures } else { "" }
    ))?;
    let step = |index| PlanStep { user: "u".into(), index, node: node_id(index as usize % HOSTS) };
    setup.scheduler.plan = (0..tasks).map(step).collect();
    Ok(setup)
}

/// The setups, which all policies share.
struct Cases<'a> {
    work_dir: &'a WorkDir,
    setups: HashMap<(&'static str, &'static str, u64), Setup>,
}

/// One policy on one kind of queue.
struct Growth {
    queue: &'static str,
    feature: &'static str,
    tasks: u64,
    seconds: [f64; 2],
}

impl Growth {
    fn factor(&self) -> f64 {
        self.seconds[1] / self.seconds[0]
    }
}

impl Cases<'_> {
    fn growth(
        &mut self,
        (policy, order): (&str, Order),
        (queue, share): (&'static str, f64),
        feature: &'static str,
    ) -> Result<Growth> {
        let mut time = |tasks| -> Result<f64> {
            let setup = match self.setups.entry((queue, feature, tasks)) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(load(self.work_dir, share, feature, tasks)?),
            };
            (setup.scheduler.policy, setup.scheduler.order) = (policy.into(), order);
            let once = || timing::cpu(|| simulate(setup));
            Ok(timing::best_within(0.1, once)?.seconds)
        };
        let (mut tasks, mut seconds) = (0, 0.0);
        for size in SIZES {
            if seconds < LONG_ENOUGH {
                (tasks, seconds) = (size, time(size)?);
            }
        }
        Ok(Growth { queue, feature, tasks, seconds: [seconds, time(10 * tasks)?] })
    }
}

/// The worst case, and the factor of each that grows too quickly.
fn row(name: &str, cases: &[Growth]) -> Option<Row> {
    let worst = cases.iter().max_by(|a, b| a.factor().total_cmp(&b.factor()))?;
    let mut work =
        format!("{name}: {} of {} with {}", worst.queue, 10 * worst.tasks, worst.feature);
    for cases in cases.chunk_by(|a, b| a.queue == b.queue) {
        let steep = cases.iter().filter(|case| case.factor() > MOST_GROWTH);
        let steep =
            Vec::from_iter(steep.map(|case| format!("{} {:.0}×", case.feature, case.factor())));
        if !steep.is_empty() {
            work += &format!("<br>{} with {}", cases[0].queue, steep.join(", "));
        }
    }
    let [tenth, ours] = worst.seconds;
    Some(Row::against(work, ours, ("a tenth", Ok(tenth)), Target::Within(MOST_GROWTH)))
}

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let orders = [
        (Order::Arrival, ""),
        (Order::ShortestFirst, " by estimate"),
        (Order::FairShare, " by fair share"),
    ];
    let (mut cases, mut rows) = (Cases { work_dir, setups: HashMap::new() }, Vec::new());
    for policy in built_in() {
        for (order, words) in
            &orders[..if policy_info(&policy).uses_order { orders.len() } else { 1 }]
        {
            let kinds =
                QUEUES.into_iter().flat_map(|queue| FEATURES.map(|feature| (queue, feature)));
            let measured =
                kinds.map(|(queue, with)| cases.growth((policy.name(), *order), queue, with));
            let measured = measured.collect::<Result<Vec<_>>>()?;
            rows.extend(row(&format!("`{}`{words}", policy.name()), &measured));
        }
    }
    Ok(rows)
}
