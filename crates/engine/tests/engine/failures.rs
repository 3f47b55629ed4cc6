//! Tasks that are lost, killed, rejected or stuck.

use makespan_model::State::{Done, Failed, Killed, Rejected, Stuck};
use makespan_model::{Task, TaskList, Workload};

use crate::support::{
    Outcome, assert_close, custom, run, run_under, setup, setup_with, setup_without_delays,
    summarise, try_run, with_tasks,
};

fn with_outages(retries: u32, outages: &str, tasks: &str) -> Outcome {
    let rest = format!(
        "hosts = [{{ name = 'a', speed = 1, power = {{ idle = 1, full = 3 }} }}]
        failures = {{ retries = {retries}, outages = [{outages}] }}"
    );
    run(&with_tasks(&rest, tasks))
}

const TWICE: &str = "{ host = 'a', at = 4, duration = 2 }, { host = 'a', at = 9, duration = 1 }";

#[test]
fn a_lost_task_starts_again_and_its_work_is_wasted() {
    let outcome = with_outages(2, TWICE, "{ work = 5 }");
    let all = outcome.summary.all;
    assert_eq!((outcome.finishes(), outcome.summary.outages), (vec![15.0], 2));
    assert_eq!((all.done, all.retries, all.wasted, all.busy), (1, 2, 7.0, 12.0));
    assert_eq!(all.energy, Some(36.0));
}

#[test]
fn a_task_fails_when_its_retries_are_used_up() {
    let outcome = with_outages(1, TWICE, "{ work = 5 }");
    assert_eq!((outcome.states(), outcome.finishes()), (vec![Failed], vec![9.0]));
    assert_eq!((outcome.summary.all.wasted, outcome.summary.all.mean_wait()), (7.0, None));
}

#[test]
fn a_task_that_finishes_as_its_host_fails_is_done() {
    assert_eq!(with_outages(0, TWICE, "{ work = 4 }, { work = 3 }").finishes(), [4.0, 9.0]);
}

#[test]
fn overlapping_outages_are_one() {
    let outages = "{ host = 'a', at = 1, duration = 4 }, { host = 'a', at = 2, duration = 6 }";
    let outcome = with_outages(1, outages, "{ work = 2 }");
    assert_eq!((outcome.finishes(), outcome.summary.outages), (vec![10.0], 1));
}

#[test]
fn a_failure_takes_the_vms_on_the_host_and_all_of_a_spanning_task() {
    let hosts = "hosts = [{ name = 'h', count = 2, speed = 1 }]
        failures.outages = [{ host = 'h-1', at = 1, duration = 1 }]";
    assert_eq!(run(&with_tasks(hosts, "{ work = 3, cores = 2 }")).finishes(), [5.0]);
    let vms = format!("{hosts}\nvms = [{{ name = 'v', count = 2, speed = 1, sharing = 'time' }}]");
    let tasks = "{ work = 3, on = 'v-0' }, { work = 3, on = 'v-1' }";
    assert_eq!(run(&with_tasks(&vms, tasks)).finishes(), [3.0, 5.0]);
}

#[test]
fn restarts_under_random_failures_take_the_expected_time() {
    let text = "failures.retries = 1000
        users = [{ workload = { kind = 'random', count = 20_000, work = 1 } }]
        [[hosts]]
        speed = 1
        time_to_failure = { law = 'exponential', mean = 2 }
        time_to_repair = 1";
    let per_task = (2.0 + 1.0) * (0.5_f64.exp() - 1.0);
    let makespan = summarise(&setup(text), "fcfs").all.makespan().unwrap();
    assert_close(makespan, 20_000.0 * per_task, 0.02, "makespan");
}

#[test]
fn work_for_a_host_that_is_gone_is_stuck_however_often_others_fail() {
    let rest = "hosts = [{ name = 'a' }, { time_to_failure = 1, time_to_repair = 1 }]
        failures.outages = [{ host = 'a', at = 0 }]";
    let outcome = run(&with_tasks(rest, "{ work = 1, on = 'a' }"));
    assert_eq!((outcome.states(), outcome.summary.outages), (vec![Stuck], 1));
    assert_eq!(outcome.summary.unfinished, outcome.each(|timeline| (timeline.task, Stuck)));
}

#[test]
fn backfilling_passes_a_task_whose_only_host_is_gone() {
    let rest = "hosts = [{ name = 'big', memory = 9 }, { memory = 1, speed = 1 }]
        failures.outages = [{ host = 'big', at = 0 }]";
    let text = with_tasks(rest, "{ work = 1, memory = 5 }, { work = 2 }");
    for order in ["scheduler.order=arrival", "scheduler.order=shortest-first"] {
        for name in ["easy", "conservative"] {
            let outcome =
                run_under(&setup_with(&text, &["scheduler.policy=easy", order], &[]), name);
            assert_eq!((outcome.states(), outcome.makespan()), (vec![Stuck, Done], 2.0), "{name}");
        }
    }
}

#[test]
fn an_overrun_is_killed_resubmitted_or_let_be() {
    for sharing in ["space", "time"] {
        let host = format!("hosts = [{{ speed = 1, sharing = '{sharing}' }}]");
        let text = with_tasks(
            &host,
            "{ work = 7, estimate = 2 }, { work = 3, estimate = 3, submit = 20 }",
        );
        let under = |rule| {
            let rule = format!("users.u.workload.overrun={rule}");
            let outcome = run_under(&setup_with(&text, &[&rule], &[]), "fcfs");
            (outcome.states(), outcome.finishes(), outcome.summary.all.wasted)
        };
        assert_eq!(under("continue"), (vec![Done, Done], vec![7.0, 23.0], 0.0));
        assert_eq!(under("kill"), (vec![Killed, Done], vec![2.0, 23.0], 2.0));
        assert_eq!(under("resubmit"), (vec![Done, Done], vec![2.0 + 4.0 + 7.0, 23.0], 6.0));
    }
}

#[test]
fn a_task_that_fits_nowhere_is_rejected_and_blocks_nobody() {
    let tasks =
        "{ work = 1, cores = 5 }, { work = 1, memory = 9 }, { work = 1, cores = 3, on = 'h-0' },
        { work = 1, cores = 4, memory = 16 }";
    let outcome = run(&with_tasks(
        "hosts = [{ name = 'h', count = 2, cores = 2, memory = 8, speed = 1 }]",
        tasks,
    ));
    assert_eq!(outcome.states(), [Rejected, Rejected, Rejected, Done]);
    assert_eq!((outcome.makespan(), outcome.summary.unfinished.len()), (1.0, 3));
}

#[test]
fn work_that_outlasts_every_number_is_stuck() {
    for host in ["cores = 1", "cores = 2", "sharing = 'time'"] {
        let rest =
            format!("hosts = [{{ count = 2, speed = 0.5, {host} }}]\nnetwork.bandwidth = 0.5");
        let mut setup = setup(&with_tasks(&rest, "{ work = 1 }"));
        // No scenario file may hold such numbers.
        let tasks = vec![
            Task::new(1.0),
            Task { submit: 9.0, ..Task::new(f64::MAX) },
            Task { submit: 9.0, input: f64::MAX, ..Task::new(1.0) },
            Task { submit: f64::MAX, ..Task::new(f64::MAX) },
        ];
        setup.users[0].workload =
            Workload::Listed(TaskList { tasks, ..TaskList::default() }.into());
        for policy in makespan_policies::built_in().iter().filter(|policy| policy.name() != "plan")
        {
            if !host.contains("time") || makespan_engine::scheduler(&setup, policy).is_ok() {
                let states = run_under(&setup, policy.name()).states();
                assert_eq!(states, [Done, Stuck, Stuck, Stuck], "{}, {host}", policy.name());
            }
        }
    }
}

#[test]
fn a_lost_task_keeps_its_place_in_the_order() {
    let rest = "hosts = [{ name = 'w', speed = 1 }]
        failures.outages = [{ host = 'w', at = 0.5, duration = 0.5 }]";
    let workloads = [
        "kind = 'random', count = 4, work = 1, interarrival = 0.0625".to_owned(),
        "kind = 'random', count = 4, work = 1".to_owned(),
        format!("kind = 'tasks', tasks = [{}]", ["{ work = 1 }"; 4].join(", ")),
        format!("kind = 'tasks', tasks = [{}]", ["{ work = 1, on = 'w' }"; 4].join(", ")),
    ];
    for workload in workloads {
        let setup =
            setup_without_delays(&format!("{rest}\nusers = [{{ workload = {{ {workload} }} }}]"));
        let policies = makespan_policies::built_in();
        for name in policies.iter().map(|policy| policy.name()) {
            if !["random", "plan"].contains(&name) {
                assert_eq!(
                    run_under(&setup, name).finishes(),
                    [2.0, 3.0, 4.0, 5.0],
                    "{name}, {workload}"
                );
            }
        }
    }
}

#[test]
fn a_lost_task_that_was_backfilled_stays_behind_the_head() {
    let rest = "hosts = [{ name = 'h', count = 3, speed = 1 }]
        failures.outages = [{ host = 'h-2', at = 9 }]";
    let tasks = "{ work = 10, cores = 2 }, { work = 5, cores = 2 }, { work = 10 }";
    let setup = setup(&with_tasks(rest, tasks));
    for name in ["easy", "conservative"] {
        assert_eq!(run_under(&setup, name).finishes(), [10.0, 15.0, 25.0], "{name}");
    }
}

#[test]
fn tasks_queued_on_a_host_that_fails_go_back_to_the_policy() {
    let text = "hosts = [{ name = 'w', count = 4, speed = 1 }]
        failures.outages = [{ host = 'w-0', at = 0.5 }]
        users = [{ workload = { kind = 'random', count = 40, work = 1 } }]";
    for name in [
        "round-robin",
        "olb",
        "mct",
        "ect-min-min",
        "ect-max-min",
        "sufferage",
        "heft",
        "cpop",
        "peft",
    ] {
        let all = summarise(&setup(text), name).all;
        assert_eq!((all.done, all.makespan()), (40, Some(14.0)), "{name}");
    }
}

#[test]
fn tasks_queued_while_all_hosts_are_down_go_to_the_first_that_is_repaired() {
    let rest = "hosts = [{ name = 'a', speed = 1 }, { name = 'b', speed = 1 }]
        failures.outages = [{ host = 'a', at = 0 }, { host = 'b', at = 0, duration = 5 }]";
    let setup = setup(&with_tasks(rest, "{ work = 1 }, { work = 1 }"));
    for name in ["round-robin", "met", "mct", "heft"] {
        assert_eq!(
            run_under(&setup, name).each(|timeline| timeline.finish <= 7.0),
            [true; 2],
            "{name}"
        );
    }
}

#[test]
fn a_lost_parent_is_planned_ahead_of_its_child() {
    let rest = "hosts = [{ name = 'a' }, { name = 'b' }]
        failures.outages = [{ host = 'a', at = 1 }]";
    let tasks = "{ times = [2, 9] }, { times = [9, 2], after = ['0'] }";
    for name in ["heft", "cpop", "peft"] {
        assert_eq!(
            run_under(&setup(&with_tasks(rest, tasks)), name).finishes(),
            [10.0, 12.0],
            "{name}"
        );
    }
}

#[test]
fn a_lost_pinned_task_that_awaits_its_data_is_not_offered_to_the_policy() {
    let rest = "hosts = [{ name = 'a', speed = 1 }, { name = 'b', speed = 1 }]
        network = { topology = 'full', bandwidth = 1, latency = 0 }
        failures.outages = [{ host = 'b', at = 4, duration = 1 }]";
    let tasks =
        "{ work = 1, on = 'a' }, { work = 5, on = 'b', after = [{ task = '0', bytes = 2 }] }";
    let policy = custom(|decision| {
        assert!(decision.now() < 4.0 || decision.waiting().is_empty());
        Ok(())
    });
    let outcome = try_run(&setup(&with_tasks(rest, tasks)), &policy).unwrap();
    assert_eq!(outcome.finishes(), [1.0, 4.0 + 2.0 + 5.0]);
}
