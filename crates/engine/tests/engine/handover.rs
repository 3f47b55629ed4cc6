//! Cores that pass straight from task to task, against giving each back and choosing anew.

use makespan_broker::{Decision, Policy, Refused, Scheduler, built_in, scheduler_of};
use makespan_model::{Setup, Ties};

use crate::random_scenarios::{Dice, scenario};
use crate::support::{join, setup, try_run};

const HANDING_OVER: [&str; 5] = ["fcfs", "min-min", "min-max", "max-min", "max-max"];

/// A built-in scheduler under a policy of our own, to which no core is handed over.
struct Plain(Box<dyn Scheduler>);

impl Scheduler for Plain {
    fn decide(&mut self, decision: &mut Decision<'_>) -> Result<(), Refused> {
        self.0.decide(decision)
    }
}

fn check(setup: &Setup, text: &str) {
    for name in HANDING_OVER {
        let policy = built_in().into_iter().find(|policy| policy.name() == name).unwrap();
        let (inner, spec) = (policy.clone(), setup.clone());
        let plain = Policy::new(name, "", move |_| scheduler_of(&inner, &spec).map(Plain));
        // Debug text tells all numbers apart, and takes NaN to equal NaN.
        let [fast, plain] = [&policy, &plain].map(|policy| {
            let outcome = try_run(setup, policy).unwrap();
            format!("{:?} {:?}", outcome.summary, outcome.each(|timeline| *timeline))
        });
        assert!(fast == plain, "{name} under {:?} on\n{text}", setup.scheduler.ties);
    }
}

/// Far more tasks than cores, most of them alike, so that several often end at once.
fn full_cluster(dice: &mut Dice) -> String {
    let hosts = join((0..3).map(|group| {
        let (speed, cores) = (dice.pick(&[1, 2, 2]), dice.pick(&[1, 1, 2]));
        let (memory, latency) = (dice.pick(&[2, 8]), dice.pick(&[0, 0, 0, 0, 0, 1]));
        format!(
            "{{ name = 'h{group}', count = 2, speed = {speed}, cores = {cores}, \
            memory = {memory}, link.latency = {latency} }}"
        )
    }));
    let tasks = join((0..80).map(|_| {
        let odd = ["cores = 2", "memory = 2", "memory = 4", "on = 'h1-0'", "submit = 6"];
        let odd = if dice.one_in(6) { dice.pick(&odd) } else { "cores = 1" };
        format!("{{ work = {}, {odd} }}", dice.pick(&[0, 2, 2, 4, 4, 4]))
    }));
    format!(
        "hosts = [{hosts}]
        network = {{ bandwidth = 8{} }}
        failures.outages = [{{ host = 'h0-0', at = {}, duration = 2 }}]
        users = [
            {{ workload = {{ kind = 'tasks', tasks = [{tasks}] }} }},
            {{ workload = {{ kind = 'random', count = 40, work = 4, input = {} }} }},
        ]",
        dice.pick(&["", "", ", uplink = 8"]),
        dice.amount(12),
        dice.pick(&[0, 8]),
    )
}

#[test]
fn handing_over_changes_nothing_in_a_full_cluster() {
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let text = full_cluster(&mut dice);
        let mut setup = setup(&text);
        setup.scheduler.ties = dice.pick(&[Ties::Interleave, Ties::Fifo, Ties::Random]);
        check(&setup, &text);
    }
}

#[test]
fn handing_over_changes_nothing_in_random_scenarios() {
    for seed in 0..300 {
        let (setup, text) = scenario(seed);
        check(&setup, &text);
    }
}
