//! Cores that pass straight from task to task, against giving each back and choosing anew.

use std::sync::Arc;

use makespan_model::{PowerCurve, Setup, Ties};

use crate::random_scenarios::{Dice, scenario};
use crate::support::{Recorder, assert_all_close, join, policy, run_counting, setup};

const HANDING_OVER: [&str; 7] = ["fcfs", "sjf", "ljf", "min-min", "min-max", "max-min", "max-max"];

/// Gives the number of handovers.
fn check(setup: &Setup, text: &str) -> u64 {
    // On a bent curve, predicted tasks tell the meters of their load ahead of time.
    let mut setup = setup.clone();
    for group in &mut Arc::make_mut(&mut setup.platform).hosts {
        group.power = Some(PowerCurve { watts: vec![10.0, 40.0, 50.0], off_when_done: false });
    }
    let mut handovers = 0;
    for name in HANDING_OVER {
        let [(fast, taken), (plain, none)] = [true, false]
            .map(|fast| run_counting(fast, &setup, &policy(name), Recorder::default()));
        let what = format!("{name} under {:?} on\n{text}", setup.scheduler.ties);
        let [fast_places, plain_places] =
            [&fast, &plain].map(|outcome| outcome.each(|timeline| (timeline.node, timeline.state)));
        assert_eq!((fast_places, none.handovers), (plain_places, 0), "{what}");
        assert_all_close(&fast.assigns(), &plain.assigns(), 1e-12, &what);
        assert_all_close(&fast.finishes(), &plain.finishes(), 1e-12, &what);
        assert_all_close(&fast.summary.host_energy, &plain.summary.host_energy, 1e-12, &what);
        handovers += taken.handovers;
    }
    handovers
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
    let mut handovers = 0;
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let text = full_cluster(&mut dice);
        let mut setup = setup(&text);
        setup.scheduler.ties = dice.pick(&[Ties::Interleave, Ties::Fifo, Ties::Random]);
        handovers += check(&setup, &text);
    }
    assert!(handovers > 20_000, "only {handovers} cores were handed over");
}

#[test]
fn handing_over_changes_nothing_in_random_scenarios() {
    let mut handovers = 0;
    for seed in 0..300 {
        let (setup, text) = scenario(seed);
        handovers += check(&setup, &text);
    }
    assert!(handovers > 200, "only {handovers} cores were handed over");
}
