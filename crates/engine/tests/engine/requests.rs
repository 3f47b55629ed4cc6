//! GPUs, partitions, features, numbers of hosts and maintenance, under every policy.

use makespan_broker::{Decision, Needs, Resources};
use makespan_engine::Simulation;
use makespan_model::{Setup, Split, State};
use makespan_policies::built_in;

use crate::random_policy::random_policy;
use crate::random_scenarios::Dice;
use crate::random_sites::{HOSTS, maintenance, request, site};
use crate::support::{Record, Recorder, join, run, run_under, setup, with_tasks};

/// Adds up what the running tasks hold. Gives the number of GPUs.
fn check_holdings(decision: &Decision<'_>, what: &str) -> u32 {
    let mut held = vec![Resources::NONE; decision.nodes().len()];
    for running in decision.running() {
        let mut own = Resources::NONE.with_memory(1e-9);
        for (node, part) in decision.holdings(running.id()) {
            held[node.index()] += part;
            own += part;
        }
        assert!(running.request().fits(own), "{what}");
    }
    for (node, held) in decision.nodes().zip(&held) {
        assert!(held.fits(decision.node(node).capacity()), "{what}");
    }
    held.iter().map(|held| held.gpus()).sum()
}

fn check_place(setup: &Setup, Record { timeline, task, parts, .. }: &Record, what: &str) {
    let hosts = || parts.iter().map(|part| part.node.index());
    let gpus: u32 = hosts().map(|host| [0, 0, 0, 4, 4, 2][host]).sum();
    assert!(gpus >= task.request.gpus(), "{what}");
    if let Some(id) = task.constraints {
        let constraints = &setup.users[0].workload.list().unwrap().constraints[id.index()];
        for partition in &constraints.partitions {
            assert!(hosts().all(|host| (host < 3) == (partition == "cpu")), "{what}");
        }
        assert!(
            constraints.features.is_empty() || hosts().all(|host| host == 3 || host == 4),
            "{what}"
        );
        if let Split::Even(nodes) = constraints.split {
            assert_eq!(parts.len(), nodes as usize, "{what}");
        }
    }
    let end = if task.estimate > 0.0 { timeline.assign + task.estimate } else { timeline.finish };
    for window in setup.platform.reservations.iter() {
        let is_there = hosts().any(|host| window.hosts.iter().any(|range| range.contains(&host)));
        let is_clear = end <= window.at + 1e-9 || timeline.assign >= window.until - 1e-9;
        assert!(!is_there || is_clear, "{timeline:?} crosses maintenance under {what}");
    }
}

#[test]
fn every_policy_gives_tasks_what_they_ask_for_and_overbooks_nothing() {
    let (mut gpus, mut wide) = (0, 0);
    for seed in 0..60 {
        let (setup, text) = site(seed);
        for policy in built_in().into_iter().chain([random_policy(seed)]) {
            let what = format!("{} on\n{text}", policy.name());
            let mut scheduler = makespan_engine::scheduler(&setup, &policy).unwrap();
            let mut simulation = Simulation::new(&setup, Needs::of(&*scheduler)).unwrap();
            let mut seen = Recorder::default();
            while simulation.advance(Some(&mut seen)).unwrap() {
                let decision = &mut simulation.decision().unwrap();
                if let Err(refused) = scheduler.decide(decision) {
                    assert!(!makespan_broker::is_breach(&refused), "{refused} under {what}");
                    break;
                }
                gpus += check_holdings(decision, &what);
            }
            for record in &seen.attempts {
                assert!(!matches!(record.timeline.state, State::Rejected | State::Stuck), "{what}");
                check_place(&setup, record, &what);
                wide += usize::from(record.parts.len() > 1);
            }
        }
    }
    assert!(
        gpus > 50_000 && wide > 2_000,
        "only {gpus} GPUs were held, and {wide} tasks were wide"
    );
}

/// With true estimates no reservation moves, so a task's start cannot depend on later ones.
#[test]
fn under_conservative_no_task_is_delayed_by_a_later_one() {
    let mut passed = 0;
    for seed in 0..60 {
        let dice = &mut Dice::new(seed);
        let tasks = Vec::from_iter((0..36).map(|index| {
            let (duration, request) = (1 + dice.below(9), request(dice, true));
            format!("{{ duration = {duration}, submit = {}, {request} }}", index / 6)
        }));
        let rest = format!("{HOSTS}\n{}", maintenance(dice));
        let starts = |count: usize| {
            run_under(&setup(&with_tasks(&rest, &tasks[..count].join(","))), "conservative")
                .assigns()
        };
        let all = starts(tasks.len());
        for count in [12, 20, 28] {
            assert_eq!(starts(count), all[..count], "seed {seed}");
        }
        passed += all.windows(2).filter(|pair| pair[1] < pair[0]).count();
    }
    assert!(passed > 300, "only {passed} tasks were backfilled");
}

#[test]
fn backfilling_keeps_the_gpus_that_the_head_waits_for() {
    // The third would fit now, but would hold one of the head's GPUs at 10 s. The fourth needs none.
    let tasks = "{ gpus = 3, duration = 10 }, { gpus = 4, duration = 5 },
        { gpus = 1, duration = 20 }, { duration = 20 }, { gpus = 1, duration = 10 }";
    let setup = setup(&with_tasks("hosts = [{ cores = 16, gpus = 4 }]", tasks));
    for policy in ["easy", "conservative"] {
        assert_eq!(run_under(&setup, policy).assigns(), [0.0, 10.0, 15.0, 0.0, 0.0], "{policy}");
    }
}

#[test]
fn backfilling_fills_the_time_before_maintenance() {
    let rest = "hosts = [{ cores = 2 }]\nmaintenance = [{ at = 10, duration = 5 }]";
    let setup = setup(&with_tasks(rest, "{ duration = 11, cores = 2 }, { duration = 10 }"));
    assert_eq!(run_under(&setup, "fcfs").assigns(), [15.0, 26.0]);
    for policy in ["easy", "conservative"] {
        assert_eq!(run_under(&setup, policy).assigns(), [15.0, 0.0], "{policy}");
    }
}

#[test]
fn placement_packs_or_spreads_tasks() {
    let hosts = join([4, 3, 5].map(|gpus| format!("{{ gpus = {gpus}, cores = 64 }}")));
    let tasks = join([3, 2, 1].map(|gpus| format!("{{ gpus = {gpus}, duration = 9 }}")));
    for (rule, expected) in
        [("first-fit", [0, 1, 0]), ("best-fit", [1, 0, 0]), ("worst-fit", [2, 0, 1])]
    {
        let rest = format!("hosts = [{hosts}]\nscheduler.placement = '{rule}'");
        assert_eq!(run(&with_tasks(&rest, &tasks)).nodes(), expected, "{rule}");
    }
}
