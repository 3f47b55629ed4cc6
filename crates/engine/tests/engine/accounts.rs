//! The metrics of a summary, on cases that can be worked by hand.

use makespan_model::{Directory, METRICS, Metric};

use crate::support::{assert_all_close, assert_close, run, run_under, setup, with_tasks};

#[test]
fn waits_slowdowns_utilisation_and_fairness() {
    let text = "hosts = [{ speed = 1 }]
        [[users]]
        workload = { kind = 'tasks', tasks = [{ work = 20, submit = 5 }] }
        [[users]]
        start = 5
        workload = { kind = 'tasks', tasks = [{ work = 5 }, { work = 10, submit = 40 }] }";
    let summary = run(text).summary;
    let all = summary.all;
    assert_eq!(
        (all.makespan(), all.last_finish(), all.max_wait()),
        (Some(50.0), Some(55.0), Some(20.0))
    );
    let means = [all.mean_wait(), all.mean_response(), all.mean_bounded_slowdown()];
    assert_all_close(&means.map(Option::unwrap), &[20.0 / 3.0, 55.0 / 3.0, 1.5], 1e-12, "means");
    assert_eq!((summary.utilisation(), summary.events), (Some(0.7), 15));
    // The users run for 20 of 20 seconds, and for 15 of 35.
    let second = 15.0 / 35.0;
    let jain = (1.0 + second) * (1.0 + second) / (2.0 * (1.0 + second * second));
    assert_close(summary.fairness().unwrap(), jain, 1e-12, "Jain");
}

#[test]
fn fairness_does_not_depend_on_the_length_of_tasks() {
    for work in ["100 Mflop", "100 Gflop"] {
        let user = |count| {
            format!("{{ workload = {{ kind = 'random', count = {count}, work = '{work}' }} }}")
        };
        let text = format!("hosts = [{{}}]\nusers = [{}, {}]", user(90), user(1));
        // The hog's tasks take 45.5 times their length on average, and the other's 91 times.
        assert_close(run(&text).summary.fairness().unwrap(), 0.9, 1e-9, work);
    }
}

#[test]
fn a_user_whose_tasks_are_rejected_gets_no_service() {
    let text = "hosts = [{ memory = 1 }]
        users = [
          { workload = { kind = 'random', count = 3, work = 1e9 } },
          { workload = { kind = 'random', count = 3, work = 1e9, memory = 2 } },
        ]";
    assert_eq!(run(text).summary.fairness(), Some(0.5));
}

#[test]
fn a_time_shared_core_is_paid_for_once() {
    let host = "hosts = [{ speed = 2, sharing = 'time', price.core_hour = 3600 }]";
    let costs = |rest: &str, first: &str, second: &str| {
        let user = |task| format!("{{ workload = {{ kind = 'tasks', tasks = [{task}] }} }}");
        let text = format!("{host}\n{rest}\nusers = [{}, {}]", user(first), user(second));
        Vec::from_iter(run(&text).summary.users.iter().filter_map(|user| user.cost))
    };
    // Both hold the core for 4 s, and the second has it alone for 4 s more.
    assert_eq!(costs("", "{ work = 4 }", "{ work = 12 }"), [2.0, 6.0]);
    // They hold it while their inputs share the link, too.
    assert_eq!(
        costs("network.bandwidth = 1", "{ work = 4, input = 3 }", "{ work = 4, input = 3 }"),
        [5.0, 5.0]
    );
    // Each VM has a core of its own to pay for: one for 4 s, and one for 8 s.
    let vms = "vms = [{ name = 'v', count = 2, speed = 1, sharing = 'time' }]";
    let two = "{ work = 4, on = 'v-1' }, { work = 4, on = 'v-1' }";
    assert_eq!(costs(vms, "{ work = 4, on = 'v-0' }", two), [4.0, 8.0]);
}

#[test]
fn energy_and_cost_by_host_and_by_user() {
    let text = "network.bandwidth = 10
        [[hosts]]
        name = 'a'
        cores = 4
        speed = 1
        power.curve = [10, 50, 60]
        price = { core_hour = 3600, byte = 0.5 }
        [[hosts]]
        name = 'b'
        speed = 1
        power = { idle = 5, full = 7, off_when_done = true }
        [[users]]
        workload = { kind = 'tasks', tasks = [{ work = 8, input = 20, on = 'a' }] }
        [[users]]
        workload = { kind = 'tasks', tasks = [{ work = 4, cores = 2, on = 'a' }, { work = 3, on = 'b' }] }";
    let summary = run(text).summary;
    // Host `a` computes on 2 cores for 2 s, on 3 for 2 s and on 1 for 6 s, half of it for each user.
    assert_eq!(summary.host_energy, [2.0 * 50.0 + 2.0 * 55.0 + 6.0 * 30.0, 21.0]);
    let energies: Vec<_> = summary.users.iter().filter_map(|user| user.energy).collect();
    assert_all_close(&energies, &[195.0, 195.0 + 21.0], 1e-12, "energy");
    assert_all_close(&summary.host_cost, &[28.0, 0.0], 1e-12, "cost");
    let costs: Vec<_> = summary.users.iter().filter_map(|user| user.cost).collect();
    assert_all_close(&costs, &[10.0 + 0.5 * 20.0, 8.0], 1e-12, "cost");
}

#[test]
fn links_carry_inputs_outputs_and_edges() {
    let rest = "hosts = [{ name = 'a', speed = 1 }, { name = 'b', speed = 1 }]
        network = { bandwidth = 2, uplink = 1 }";
    let tasks = "{ work = 1, input = 4, on = 'a' },
        { work = 1, output = 1, on = 'b', after = [{ task = '0', bytes = 6 }] }";
    let setup = setup(&with_tasks(rest, tasks));
    let (names, mut links) = (Directory::new(&setup.platform), Vec::new());
    let summary = run_under(&setup, "fcfs").summary;
    summary
        .each_link(|link| links.push((link.name(&names), link.bytes, link.utilisation.unwrap())));
    let expected = [
        ("uplink out", 4.0, 0.4),
        ("uplink in", 1.0, 0.1),
        ("a -> hub", 6.0, 0.3),
        ("hub -> a", 4.0, 0.2),
        ("b -> hub", 1.0, 0.05),
        ("hub -> b", 6.0, 0.3),
    ];
    assert_eq!(links, expected.map(|(name, bytes, share)| (name.to_owned(), bytes, share)));
}

#[test]
fn the_cores_of_a_host_share_its_link() {
    let rest = "hosts = [{ cores = 2, speed = 1 }]\nnetwork = { bandwidth = 1, latency = 0.5 }";
    let outcome = run(&with_tasks(rest, "{ work = 1, input = 2 }, { work = 1, input = 4 }"));
    assert_eq!(outcome.finishes(), [0.5 + 4.0 + 1.0 + 0.5, 0.5 + 6.0 + 1.0 + 0.5]);
}

#[test]
fn the_manual_has_the_table_of_metrics() {
    let row = |metric: &Metric| format!("| `{}` | {} |\n", metric.key, metric.definition);
    let table: String = METRICS.iter().map(row).collect();
    let manual = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/simulation.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    assert!(manual.contains(&format!("| --- |\n{table}\n")), "the manual should have\n{table}");
}

#[test]
fn each_user_has_a_95th_percentile_of_waits() {
    let user = "{ workload = { kind = 'random', count = 40, work = 1 } }";
    let summary = run(&format!("hosts = [{{ speed = 1 }}]\nusers = [{user}, {user}]")).summary;
    let found = [0..1, 1..2, 0..2].map(|users| Metric::P95_WAIT.of(&summary.totals_of(users)));
    // The waits are 0 to 39 s and 40 to 79 s, of which the 38th and the 76th count.
    assert_eq!(found, [37.0, 77.0, 75.0].map(Some));
}
