//! Deadlines, against cases worked out by hand.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near};

/// Due at 20, 7, 5 and never.
const FOUR_TASKS: &str = "
    hosts = [{ name = 'h', speed = 1 }]
    [[users]]
    name = 'u'
    workload = { kind = 'tasks', tasks = [
        { id = 'a', work = 4, deadline = 20 },
        { id = 'b', work = 2, deadline = 7 },
        { id = 'c', work = 3, submit = 1, deadline = 4 },
        { id = 'd', work = 1 },
    ] }";

const FROM_A_FILE: &str = "
    hosts = [{ speed = 1, cores = 1 }]
    users = [{ name = 'u', workload = { kind = 'tasks', file = 'work.csv' } }]";

#[track_caller]
fn assert_late(run: &Value, missed: u64, mean_tardiness: f64) {
    assert_eq!(run["missed"], json!(missed));
    assert_near(&run["mean_tardiness"], mean_tardiness, 1e-12 * mean_tardiness);
}

#[test]
fn edf_meets_deadlines_that_fcfs_misses() {
    let desk = Desk::with(FOUR_TASKS);
    // a, b, d and c finish at 4, 6, 7 and 10.
    let run = desk.json("run --out out --trace t");
    assert_late(&run, 1, 5.0 / 3.0);
    assert_late(&desk.json("replay t --out again"), 1, 5.0 / 3.0);
    let table = desk.read("out/tasks.csv");
    assert_eq!(table, desk.read("again/tasks.csv"));
    let mut rows = table.lines().skip(1).zip([",20.0,0.0", ",7.0,0.0", ",,", ",4.0,5.0"]);
    assert!(rows.all(|(row, end)| row.ends_with(end)), "{table}");
    // b, c, a and d finish at 2, 5, 9 and 10: c just in time.
    let run = desk.json("run --set scheduler.policy=edf");
    assert_late(&run, 0, 0.0);
    assert_near(&run["mean_response"], (2.0 + 4.0 + 9.0 + 10.0) / 4.0, 0.0);
    assert_eq!(desk.json("compare --policies fcfs,edf --by missed")["best"], json!(["edf"]));
    let sweep = desk.json("sweep --vary hosts.h.speed=1,2 --by mean_tardiness");
    assert_eq!(sweep["points"][1]["rank"], 1);
}

#[test]
fn a_task_that_is_not_done_misses_its_deadline() {
    let desk = Desk::with(FROM_A_FILE);
    // Killed in time, killed 1 s late, rejected, and rejected without a deadline.
    desk.write("work.csv", "duration,estimate,cores,deadline\n9,2,1,5\n9,2,1,3\n1,,2,5\n1,,2,\n");
    assert_late(&desk.json("run --set users.u.workload.overrun=kill --trace t"), 3, 0.5);
    assert_late(&desk.json("replay t"), 3, 0.5);
}

#[test]
fn a_table_gives_deadlines_after_the_submit_or_on_its_clock() {
    let desk = Desk::with(FROM_A_FILE);
    for table in [
        "submit,duration,deadline [min]\n100,60,1\n110,60,1.5\n",
        "submit,duration,Due date\n100,60,160\n110,60,200\n",
        "submit,duration,deadline\n2024-05-17 09:00:00,60,2024-05-17 09:01:00\n\
         2024-05-17 09:00:10,60,2024-05-17 09:01:40\n",
    ] {
        desk.write("work.csv", table);
        assert_late(&desk.json("run"), 1, 10.0);
    }
    desk.write("work.csv", "submit,duration,due\n100,60,60\n");
    desk.refuses("run", &["line 2", "leaves no time"]);
    desk.write("work.csv", "duration,deadline,partition\n5,100,a\n5,2,b\n");
    assert_late(&desk.json("run --set users.u.workload.partitions=['b']"), 1, 3.0);
}

#[test]
fn tasks_in_bulk_are_counted_as_if_stepped() {
    let scenario = |count: u64, policy: &str| {
        let user = |deadline| {
            format!(
                "{{ workload = {{ kind = 'random', count = {count}, work = 1, deadline = {deadline} }} }}"
            )
        };
        let users = [user(count), user(count / 4)].join(", ");
        format!(
            "hosts = [{{ speed = 1, count = 2 }}]\nusers = [{users}]\nscheduler = {{ {policy} }}"
        )
    };
    for count in [2000, 400_000_000] {
        let (n, late) = (count as f64, count as f64 / 4.0);
        // The second user goes first, two tasks in each second, and half of them are late.
        let run = Desk::with(&scenario(count, "policy = 'edf'")).json("run");
        assert_late(&run["users"][0], 0, 0.0);
        assert_late(&run["users"][1], count / 2, late * (late + 1.0) / n);
        // In turns, each user finishes a task in each second.
        let desk = Desk::with(&scenario(count, "policy = 'min-min', ties = 'interleave'"));
        let tardiness = 3.0 * late * (3.0 * late + 1.0) / 2.0;
        assert_late(&desk.json("run"), count / 4 * 3, tardiness / (2.0 * n));
        if count == 2000 {
            desk.ok("run --trace t");
            assert_late(&desk.json("replay t"), count / 4 * 3, tardiness / (2.0 * n));
        }
    }
}

#[test]
fn drawn_deadlines_follow_their_law_and_are_replayed() {
    let desk = Desk::with(
        "hosts = [{ speed = 1 }]
        [[users]]
        workload = { kind = 'random', count = 4000, work = 1, interarrival = 1, deadline = { law = 'uniform', max = 4 } }",
    );
    // Each response is 1 s. A quarter miss, by 0.5 s on average; the bounds are 4 standard errors.
    let run = desk.json("run --trace t");
    assert_near(&run["missed"], 1000.0, 110.0);
    assert_near(&run["mean_tardiness"], 0.125, 0.017);
    assert_eq!(desk.json("replay t")["mean_tardiness"], run["mean_tardiness"]);
    assert_eq!(desk.json("compare --policies fcfs,edf --replications 2")["replications"], 2);
}

#[test]
fn deadlines_are_payoffs_and_are_needed_for_their_metrics() {
    let desk = Desk::with(
        "hosts = [{ speed = 1 }]
        users = [{ name = 'u', workload = { kind = 'random', count = 1, work = 2 } }]
        game = { vary = 'count', strategies = [3, 4], payoff = 'missed' }",
    );
    assert!(desk.json("run")["missed"].is_null());
    desk.refuses("compare --policies fcfs,edf --by missed", &["tasks with a `deadline`"]);
    desk.refuses("game", &["a task with a `deadline`"]);
    // Three tasks finish at 2, 4 and 6.
    for (payoff, cost) in [("missed", 2.0), ("mean_tardiness", 4.0 / 3.0)] {
        let study = "compare --policies edf --equilibrium --set users.u.workload.deadline=3";
        let games = desk.json(&format!("{study} --set game.payoff={payoff}"));
        assert_near(&games["policies"][0]["metrics"]["equilibrium"]["mean"], cost, 1e-12);
    }
}
