//! CloudSim's examples, against their exact answers.

use makespan_model::host_id;

use crate::support::{assert_within, cases, join, number, rows, run, with_tasks};

fn scenario(case: &[Vec<&str>], off_when_done: bool) -> String {
    let capacity = |row: &[&str]| {
        let [cores, mips, memory, sharing, _] = row else { panic!("{row:?}") };
        format!(
            "cores = {cores}, speed = '{mips} MIPS', memory = '{memory} MB', sharing = '{sharing}'"
        )
    };
    let mut extras = String::new();
    for price in rows(case, "price") {
        extras += &format!(", price = {{ core_hour = {} }}", 3600.0 * number(price[0]));
    }
    for power in rows(case, "power") {
        let (idle, full) = (power[0], power[1]);
        extras += &format!(
            ", power = {{ idle = {idle}, full = {full}, off_when_done = {off_when_done} }}"
        );
    }
    let hosts = rows(case, "host").into_iter();
    let hosts =
        hosts.map(|row| format!("{{ {}, datacenter = 'd{}'{extras} }}", capacity(row), row[4]));
    let vms = rows(case, "vm").into_iter().enumerate();
    let vms = vms.map(|(index, row)| format!("{{ name = 'v{index}', {} }}", capacity(row)));
    let tasks = rows(case, "task").into_iter().map(|row| {
        let [work, cores, submit, vm, ..] = row else { panic!("{row:?}") };
        format!("{{ work = '{work} MI', cores = {cores}, submit = {submit}, on = 'v{vm}' }}")
    });
    let (hosts, vms, placement) = (join(hosts), join(vms), case[0][1]);
    let rest = format!("hosts = [{hosts}]\nvms = [{vms}]\nscheduler.placement = '{placement}'");
    with_tasks(&rest, &join(tasks))
}

#[test]
fn placement_times_cost_and_energy_are_exact() {
    let cases = cases(include_str!("cloudsim.txt"));
    assert_eq!(cases.len(), 12);
    for case in cases {
        let (name, outcome) = (case[0][0], run(&scenario(&case, false)));
        let check = |actual, expected| assert_within(actual, number(expected), 1e-6, name);
        let all = outcome.summary.all;
        check(all.last_finish().unwrap(), case[0][2]);

        let host = |vm: &&[&str]| vm[4].parse().ok().map(host_id);
        let hosts: Vec<_> = rows(&case, "vm").iter().map(host).collect();
        assert_eq!(outcome.summary.vm_hosts, hosts, "{name}");

        let (timelines, tasks) = (outcome.each(|timeline| *timeline), rows(&case, "task"));
        assert_eq!(timelines.len(), tasks.len(), "{name}");
        for (timeline, task) in timelines.iter().zip(tasks) {
            check(timeline.start, task[4]);
            check(timeline.finish, task[5]);
        }
        for price in rows(&case, "price") {
            // CloudSim bills each cloudlet for the whole of a shared core. We bill the core once,
            // so where they share, it is paid for until its VM's last finish.
            let (tasks, vms) = (rows(&case, "task"), rows(&case, "vm").len());
            let last_finish = |vm: usize| {
                let own = tasks.iter().filter(|task| task[3] == vm.to_string());
                own.map(|task| number(task[5])).fold(0.0, f64::max)
            };
            let once = number(price[0]) * (0..vms).map(last_finish).sum::<f64>();
            let expected = if tasks.len() > vms { once } else { number(price[1]) };
            assert_within(all.cost.unwrap(), expected, 1e-6, name);
        }
        for power in rows(&case, "power") {
            check(all.energy.unwrap(), power[2]);
            check(run(&scenario(&case, true)).summary.all.energy.unwrap(), power[3]);
        }
    }
}
