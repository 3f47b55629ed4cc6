//! Dependencies, the planners, and plans from a file.

use makespan_model::Setup;
use makespan_model::State::{Done, Failed, Killed, Rejected};
use makespan_policies::built_in;

use crate::support::{
    join, policy, run, run_under, setup, setup_with, setup_without_delays, try_run, with_tasks,
};

const TWO_HOSTS: &str = "hosts = [{ name = 'a', speed = 1 }, { name = 'b', speed = 1 }]
    network = { topology = 'full', bandwidth = 1 }";

/// Ten tasks on three processors, numbered from 1. An edge is a parent, a child and its seconds.
fn example(times: [[u32; 3]; 10], edges: [[usize; 3]; 15]) -> Setup {
    let tasks = (1..).zip(times).map(|(id, times)| {
        let edges = edges.iter().filter(|edge| edge[1] == id);
        let after =
            join(edges.map(|edge| format!("{{ task = '{}', bytes = {} }}", edge[0], edge[2])));
        format!("{{ id = '{id}', times = {times:?}, after = [{after}] }}")
    });
    let platform = "hosts = [{ count = 3 }]\nnetwork = { topology = 'full', bandwidth = 1 }";
    setup(&with_tasks(platform, &join(tasks)))
}

/// From Topcuoglu, Hariri and Wu, IEEE TPDS 2002.
#[test]
fn the_example_of_the_heft_paper() {
    #[rustfmt::skip]
    let setup = example(
        [[14, 16, 9], [13, 19, 18], [11, 13, 19], [13, 8, 17], [12, 13, 10],
         [13, 16, 9], [7, 15, 11], [5, 11, 14], [18, 12, 20], [21, 7, 16]],
        [[1, 2, 18], [1, 3, 12], [1, 4, 9], [1, 5, 11], [1, 6, 14], [2, 8, 19], [2, 9, 16], [3, 7, 23],
         [4, 8, 27], [4, 9, 23], [5, 9, 13], [6, 8, 15], [7, 10, 17], [8, 10, 11], [9, 10, 13]],
    );
    let makespans = ["heft", "cpop", "peft"].map(|name| run_under(&setup, name).makespan());
    assert_eq!(makespans, [80.0, 86.0, 85.0]);
}

/// From Arabnejad and Barbosa, IEEE TPDS 2014.
#[test]
fn the_example_of_the_peft_paper() {
    #[rustfmt::skip]
    let setup = example(
        [[22, 21, 36], [22, 18, 18], [32, 27, 43], [7, 10, 4], [29, 27, 35],
         [26, 17, 24], [14, 25, 30], [29, 23, 36], [15, 21, 8], [13, 16, 33]],
        [[1, 2, 17], [1, 3, 31], [1, 4, 29], [1, 5, 13], [1, 6, 7], [2, 8, 3], [2, 9, 30], [3, 7, 16],
         [4, 8, 11], [4, 9, 7], [5, 9, 57], [6, 8, 5], [7, 10, 9], [8, 10, 42], [9, 10, 7]],
    );
    assert_eq!(["heft", "peft"].map(|name| run_under(&setup, name).makespan()), [133.0, 122.0]);
}

fn all_but_plan() -> impl Iterator<Item = String> {
    built_in().into_iter().map(|policy| policy.name().to_owned()).filter(|name| name != "plan")
}

#[test]
fn an_edge_takes_time_only_between_hosts() {
    let tasks = "{ work = 2, on = 'a' },
        { work = 1, on = 'a', after = [{ task = '0', bytes = 5 }] },
        { work = 1, on = 'b', after = [{ task = '0', bytes = 5 }] },
        { work = 3, on = 'b', submit = 3 }";
    // The last task has `b` while the edge travels.
    assert_eq!(run(&with_tasks(TWO_HOSTS, tasks)).finishes(), [2.0, 3.0, 8.0, 6.0]);
}

#[test]
fn a_started_child_holds_its_cores_until_its_data_comes_or_its_estimate_ends() {
    let tasks =
        "{ work = 2, on = 'b' }, { work = 1, estimate = 3, after = [{ task = '0', bytes = 5 }] }";
    let text = with_tasks(TWO_HOSTS, tasks);
    let child = run(&text).each(|timeline| [timeline.assign, timeline.start, timeline.finish])[1];
    assert_eq!(child, [2.0, 7.0, 8.0]);
    let killed = run_under(&setup_with(&text, &["users.u.workload.overrun=kill"], &[]), "fcfs");
    assert_eq!((killed.states()[1], killed.finishes()[1]), (Killed, 5.0));
}

#[test]
fn a_chain_through_a_pinned_task_and_a_failure_ends_under_every_policy() {
    let rest = "hosts = [{ name = 'a', speed = 1 }]
        failures.outages = [{ host = 'a', at = 6, duration = 1 }]";
    let tasks = "{ work = 1 }, { work = 1, on = 'a', after = ['0'] }, { work = 5, after = ['1'] },
        { work = 2, after = ['2'] }";
    let setup = setup_without_delays(&with_tasks(rest, tasks));
    for name in all_but_plan() {
        assert_eq!(run_under(&setup, &name).finishes(), [1.0, 2.0, 12.0, 14.0], "{name}");
    }
}

#[test]
fn the_descendants_of_a_task_that_is_not_done_fail_and_block_nobody() {
    let rest = "hosts = [{ name = 'a', speed = 1 }]
        failures = { retries = 0, outages = [{ host = 'a', at = 1, duration = 1 }] }";
    let tasks =
        "{ work = 1.25 }, { work = 1, after = ['0'] }, { work = 1, after = ['1'], submit = 5 },
        { work = 1, cores = 2 }, { work = 1, after = ['3'] }, { work = 1, submit = 0.5 }";
    let setup = setup_without_delays(&with_tasks(rest, tasks));
    for name in all_but_plan() {
        let outcome = run_under(&setup, &name);
        assert_eq!(outcome.states(), [Failed, Failed, Failed, Rejected, Failed, Done], "{name}");
        assert_eq!(outcome.finishes()[5], 3.0, "{name}");
    }
}

fn planned(tasks: &str, rows: &str) -> Setup {
    let rest = format!("{TWO_HOSTS}\nscheduler = {{ policy = 'plan', plan = 'plan.csv' }}");
    setup_with(&with_tasks(&rest, tasks), &[], &[("plan.csv", &format!("task,host\n{rows}"))])
}

#[test]
fn a_plan_keeps_the_order_of_its_rows() {
    let tasks =
        "{ work = 1 }, { work = 2, submit = 4 }, { work = 1, after = [{ task = '1', bytes = 3 }] }";
    let outcome = run_under(&planned(tasks, "1,a\n2,b\n0,a"), "plan");
    assert_eq!((outcome.nodes(), outcome.finishes()), (vec![0, 0, 1], vec![7.0, 6.0, 10.0]));
}

#[test]
fn a_plan_goes_on_past_tasks_that_never_run() {
    let tasks = "{ work = 1, cores = 9 }, { work = 1, after = ['0'] }, { work = 1 }";
    let outcome = run_under(&planned(tasks, "0,a\n1,a\n2,a"), "plan");
    assert_eq!(outcome.states(), [Rejected, Failed, Done]);
}

#[test]
fn a_plan_that_puts_a_child_before_its_parent_is_stuck() {
    let setup = planned("{ work = 1 }, { work = 1, after = ['0'] }", "1,a\n0,a");
    assert_eq!(run_under(&setup, "plan").summary.all.stuck, 2);
}

#[test]
fn a_row_that_can_never_fit_is_the_fault_of_the_input() {
    let rest =
        "hosts = [{ name = 'a' }, { cores = 2 }]\nscheduler = { policy = 'plan', plan = 'p' }";
    let text = with_tasks(rest, "{ work = 1, cores = 2 }");
    let error = try_run(&setup_with(&text, &[], &[("p", "task,host\n0,a")]), &policy("plan"));
    assert_eq!(
        error.unwrap_err().to_string(),
        "policy `plan` is told to put task `0` of `u` on `a`, where it can never fit; change its row"
    );
}

#[test]
fn heft_puts_a_task_of_no_length_between_two_adjacent_ones() {
    let rest = "hosts = [{ count = 2, speed = 1 }]
        network = { topology = 'full', bandwidth = 1 }
        scheduler.policy = 'heft'";
    let tasks = "{ work = 10 }, { work = 20, after = [{ task = '0', bytes = 100 }] },
        { work = 0, after = [{ task = '0', bytes = 15 }] }, { work = 19, after = ['2'] }";
    let outcome = run(&with_tasks(rest, tasks));
    assert_eq!(
        (outcome.finishes(), outcome.nodes()),
        (vec![10.0, 30.0, 10.0, 29.0], vec![0, 0, 0, 1])
    );
}
