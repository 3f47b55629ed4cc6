//! Results that SimGrid 3.32 gave: network model CM02, no cross traffic, no TCP window limit.

use std::fmt::Write;

use crate::support::{
    assert_all_close, assert_close, cases, join, number, rows, run, setup_with, summarise,
    with_tasks,
};

/// Checks the makespan of a bag of tasks on a star, with or without a shared uplink.
#[track_caller]
fn check_bag(workers: u32, tasks: u64, uplink: Option<f64>, makespan: f64) {
    let speed = |worker| format!("{{ speed = {} }}", (1.0 + 0.25 * f64::from(worker % 7)) * 1e9);
    let text = format!(
        "hosts = [{}]
        users = [{{ workload = {{ kind = 'tasks', file = 'bag.csv' }} }}]
        [network]
        bandwidth = 125e6
        latency = 50e-6
        {}",
        join((0..workers).map(speed)),
        uplink.map_or(String::new(), |uplink| format!("uplink = {uplink}"))
    );
    let mut bag = "work,input,output\n".to_owned();
    for task in 0..tasks {
        let work = (100 + task * 7919 % 1000) * 1_000_000;
        writeln!(bag, "{work},{},10000", (1 + task % 10) * 100_000).unwrap();
    }
    let summary = summarise(&setup_with(&text, &[], &[("bag.csv", &bag)]), "fcfs");
    assert_close(summary.all.makespan().unwrap(), makespan, 1e-9, "makespan");
}

#[test]
fn small_bags_of_tasks() {
    check_bag(7, 100, None, 5.3699);
    check_bag(20, 2000, None, 35.69144);
    check_bag(7, 100, Some(1.25e9), 5.3699);
    check_bag(20, 2000, Some(1.25e9), 35.93892);
    check_bag(7, 100, Some(2e8), 5.37965929563492);
    check_bag(50, 1000, Some(1.5e8), 7.63708821842755);
    check_bag(1000, 3000, Some(1.25e9), 2.40973956444727);
}

#[test]
#[ignore = "slow; run in release"]
fn large_bags_of_tasks() {
    check_bag(100, 100_000, None, 350.746339999983);
    check_bag(1000, 1_000_000, None, 348.50868);
    check_bag(100, 100_000, Some(1.25e9), 350.570419999983);
    check_bag(1000, 100_000, Some(1.25e9), 45.0133360449604);
}

#[test]
fn flows_on_custom_networks() {
    let cases = cases(include_str!("../../../network/tests/network/simgrid_flows.txt"));
    assert_eq!(cases.len(), 14);
    for case in cases {
        let links = rows(&case, "link").into_iter().enumerate().map(|(index, link)| {
            let [bandwidth, latency, sharing] = link else { panic!("{link:?}") };
            format!(
                "{{ name = 'l{index}', bandwidth = {bandwidth}, latency = {latency}, \
                sharing = '{sharing}' }}"
            )
        });
        let ends = |row: &[&str]| format!("src = 'h-{}', dst = 'h-{}'", row[0], row[1]);
        let routes = rows(&case, "route").into_iter().map(|route| {
            let links = join(route[2..].iter().map(|link| format!("'l{link}'")));
            format!("{{ {}, links = [{links}] }}", ends(route))
        });
        let flows = rows(&case, "flow");
        let flow =
            |row: &&[&str]| format!("{{ {}, bytes = {}, start = {} }}", ends(row), row[2], row[3]);
        let outcome = run(&format!(
            "hosts = [{{ name = 'h', count = {} }}]
            network = {{ topology = 'custom', links = [{}], routes = [{}] }}
            users = [{{ workload = {{ kind = 'flows', flows = [{}] }} }}]",
            case[0][1],
            join(links),
            join(routes),
            join(flows.iter().map(flow))
        ));
        let finishes: Vec<_> = flows.iter().map(|flow| number(flow[4])).collect();
        assert_all_close(&outcome.finishes(), &finishes, 1e-9, case[0][0]);
    }
}

#[test]
fn time_sharing_and_its_energy() {
    let cases = cases(include_str!("simgrid_time_sharing.txt"));
    assert_eq!(cases.len(), 6);
    for case in cases {
        let [name, cores, speed, idle, full, last_finish, energy] = case[0][..] else {
            panic!("{:?}", case[0])
        };
        let host = format!(
            "hosts = [{{ cores = {cores}, speed = {speed}, sharing = 'time', \
            power = {{ idle = {idle}, full = {full} }} }}]"
        );
        let tasks = rows(&case, "task");
        let task = |row: &&[&str]| format!("{{ work = {}, submit = {} }}", row[0], row[1]);
        let outcome = run(&with_tasks(&host, &join(tasks.iter().map(task))));
        let finishes: Vec<_> = tasks.iter().map(|task| number(task[2])).collect();
        assert_all_close(&outcome.finishes(), &finishes, 1e-9, name);
        let all = outcome.summary.all;
        assert_close(all.last_finish().unwrap(), number(last_finish), 1e-9, name);
        // SimGrid also counts the idle time before the first submit.
        let before = number(idle) * number(tasks[0][1]);
        assert_close(before + all.energy.unwrap(), number(energy), 1e-9, name);
    }
}
