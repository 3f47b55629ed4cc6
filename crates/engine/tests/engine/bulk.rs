//! Identical tasks solved in bulk, against stepping through them and against formulas.

use std::sync::Arc;

use makespan_broker::{Needs, NodeChoice, Policy, StandingOrder, policy_info};
use makespan_engine::{Observer, Shortcuts, Simulation, StepCounter, Summary};
use makespan_model::{Carbon, METRICS, Metric, Setup, Ties, Workload};
use makespan_stats::{Family, Law};

use crate::random_scenarios::Dice;
use crate::support::{Recorder, assert_all_close, assert_close, custom, join, policy, setup};

const IN_BULK: [&str; 9] =
    ["fcfs", "sjf", "ljf", "edf", "min-min", "min-max", "max-min", "max-max", "round-robin"];

fn simulate(
    setup: &Setup,
    policy: &Policy,
    prepare: impl FnOnce(&mut Simulation),
    observer: Option<&mut dyn Observer>,
) -> (Summary, Shortcuts) {
    let mut scheduler = makespan_engine::scheduler(setup, policy).unwrap();
    let mut simulation = Simulation::new(setup, Needs::of(&*scheduler)).unwrap();
    prepare(&mut simulation);
    simulation.run(policy.name(), &mut *scheduler, observer).unwrap();
    (simulation.totals(), simulation.shortcuts())
}

fn of_each_user(summary: &Summary, metric: &Metric) -> Vec<f64> {
    let value = |user| metric.of(&summary.totals_of(user..user + 1)).unwrap_or(f64::NAN);
    (0..summary.users.len()).map(value).collect()
}

#[track_caller]
fn assert_same_totals(fast: &Summary, plain: &Summary, what: &str) {
    for metric in METRICS {
        let what = format!("{} under {what}", metric.key);
        assert_all_close(&of_each_user(fast, metric), &of_each_user(plain, metric), 1e-9, &what);
    }
    let counts = |summary: &Summary| {
        let hosts = Vec::from_iter(summary.hosts.iter().map(|host| host.attempts));
        (hosts, Vec::from_iter(summary.users.iter().map(|user| user.done)), summary.events)
    };
    assert_eq!(counts(fast), counts(plain), "{what}");
    let sums = |summary: &Summary| {
        let mut sums = [&summary.host_energy[..], &summary.host_cost].concat();
        sums.extend(summary.hosts.iter().map(|host| host.busy));
        sums.extend(summary.totals().wait_quantiles(20));
        summary.each_link(|link| sums.push(link.bytes));
        sums
    };
    assert_all_close(&sums(fast), &sums(plain), 1e-9, what);
}

/// A few batches on a few hosts, with round numbers or not, and whatever can interrupt them.
fn batches(dice: &mut Dice) -> String {
    let (are_equal, cores) = (dice.one_in(2), dice.pick(&[1, 1, 1, 4]));
    let network = match dice.below(3) {
        0 if cores == 1 => "network = { bandwidth = 50, latency = 0.1 }",
        1 => "network = { topology = 'full', bandwidth = 16, latency = 0.25 }",
        _ => "",
    };
    let hosts = join((0..3).map(|group| {
        let speed = if are_equal { 10.0 } else { dice.amount(4) + 1.0 };
        let link = if are_equal || !network.contains("= 50") || !dice.one_in(4) {
            ""
        } else {
            ", link.latency = 0.5"
        };
        let curve = if network.is_empty() { "[10, 40, 50]" } else { "[10, 50]" };
        format!(
            "{{ name = 'h{group}', count = {}, speed = {speed}, cores = {cores}, memory = 8{link}, \
             power.curve = {curve}, price = {{ core_hour = {}, byte = 0.01 }} }}",
            1 + dice.below(2),
            1 + group
        )
    }));
    let users = join((0..1 + dice.below(3)).map(|_| {
        let workload = match dice.below(8) {
            0..3 => format!(
                "kind = 'matmul', size = {}, block = {}",
                dice.pick(&[40, 40, 45]),
                dice.pick(&[1, 2, 2])
            ),
            3 => {
                format!("kind = 'random', count = 3, work = 9, interarrival = {}", dice.amount(90))
            }
            4 => "kind = 'tasks', tasks = [{ work = 7, submit = 30, on = 'h0-0' }, { work = 300 }]"
                .to_owned(),
            _ => format!(
                "kind = 'random', count = {}, work = {}, cores = {}, memory = {}, input = 2",
                300 + dice.below(900),
                dice.pick(&[1.0, 3.0, 3.0]),
                dice.pick(&[1, 1, cores.min(3)]),
                dice.pick(&[0, 0, 3]),
            ),
        };
        format!("{{ start = {}, workload = {{ {workload} }} }}\n", dice.pick(&[0, 0, 0, 20]))
    }));
    let outages = join((0..dice.pick(&[0, 0, 2])).map(|_| {
        format!("{{ host = 'h1-0', at = {}, duration = {} }}", dice.amount(200), dice.amount(50))
    }));
    format!("hosts = [{hosts}]\n{network}\nfailures.outages = [{outages}]\nusers = [{users}]")
}

/// Serves the largest first on the slowest host, and is woken now and then.
fn own_policy() -> Policy {
    custom(|decision| {
        let order = StandingOrder::new(NodeChoice::Slowest, Ties::Interleave);
        decision.delegate_arrivals(order, |_, job| -job.work());
        decision.wake_at(2.0 * decision.now() + 17.0)
    })
}

/// Mostly deadlines and carbon that bulk solving can add up, and now and then such as it cannot.
fn add_deadlines_and_carbon(setup: &mut Setup, dice: &mut Dice) {
    for user in &mut setup.users {
        let Workload::Random(tasks) = &mut user.workload else { continue };
        let drawn = Law::new(Family::Exponential { mean: 50.0 }, None, None).unwrap();
        let law = if dice.one_in(12) { drawn } else { Law::constant(dice.amount(100)) };
        Arc::make_mut(tasks).deadline = (!dice.one_in(3)).then_some(law);
    }
    let steps = &[(0.0, 300.0), (40.0, 100.0)][..if dice.one_in(12) { 2 } else { 1 }];
    for group in &mut Arc::make_mut(&mut setup.platform).hosts {
        group.carbon = Some(Carbon::series(steps));
    }
}

fn check(seeds: std::ops::Range<u64>) {
    let (mut tasks, mut skipped) = (0, 0);
    for seed in seeds {
        let dice = &mut Dice::new(seed);
        let text = batches(dice);
        let mut setup = setup(&text);
        setup.scheduler.ties = dice.pick(&[Ties::Interleave, Ties::Interleave, Ties::Fifo]);
        add_deadlines_and_carbon(&mut setup, dice);
        for policy in IN_BULK.map(policy).into_iter().chain([own_policy()]) {
            let what = format!("{} and {:?} on\n{text}", policy.name(), setup.scheduler.ties);
            let (fast, shortcuts) = simulate(&setup, &policy, |_| {}, None);
            let (plain, none) = simulate(&setup, &policy, Simulation::forbid_bulk, None);
            assert_eq!(none.skipped, 0);
            assert_same_totals(&fast, &plain, &what);

            let mut seen = Recorder { events: Some(Vec::new()), ..Recorder::default() };
            let (watched, _) = simulate(&setup, &policy, |_| {}, Some(&mut seen));
            // Debug text tells all numbers apart.
            assert!(format!("{watched:?}") == format!("{fast:?}"), "watching changes {what}");
            assert_eq!(seen.events.unwrap().len() as u64, fast.events, "{what}");

            let only_finish =
                |simulation: &mut Simulation| simulation.measure_only(&Metric::MAKESPAN);
            let (finished, _) = simulate(&setup, &policy, only_finish, None);
            let finishes = |summary| of_each_user(summary, &Metric::MAKESPAN);
            assert_eq!(finishes(&finished), finishes(&plain), "{what}");

            let counter = StepCounter::new(&setup, Some(&policy_info(&policy)), None);
            let foreseen = counter.steps(setup.users.iter().map(|user| &user.workload));
            let steps = setup.task_count() - shortcuts.skipped;
            assert!(steps <= foreseen, "{steps} steps, not {foreseen}, under {what}");
            (tasks, skipped) = (tasks + setup.task_count(), skipped + shortcuts.skipped);
        }
    }
    assert!(2 * skipped > tasks, "only {skipped} of {tasks} tasks were skipped");
}

#[test]
fn bulk_solving_equals_stepping() {
    check(0..40);
    // Two users finish together on a host, in another order after a skip.
    check(2590..2591);
}

#[test]
#[ignore = "slow; run in release"]
fn bulk_solving_equals_stepping_in_many_scenarios() {
    check(40..3000);
}

#[test]
fn streaks_equal_running_sums_where_those_are_exact() {
    let text = "hosts = [{ speed = 1, count = 2 }, { speed = 2 }, { speed = 4, cores = 2 }]
        users = [{ count = 2, workload = { kind = 'random', count = 700, work = 1 } },
            { start = 9, workload = { kind = 'random', count = 900, work = 0.5 } }]";
    let setup = setup(text);
    for policy in IN_BULK.map(policy) {
        let mut scheduler = makespan_engine::scheduler(&setup, &policy).unwrap();
        let mut plain = Simulation::without_shortcuts(&setup, Needs::of(&*scheduler)).unwrap();
        plain.run(policy.name(), &mut *scheduler, None).unwrap();
        let (fast, shortcuts) = simulate(&setup, &policy, |_| {}, None);
        assert!(shortcuts.skipped > 500, "{}", policy.name());
        assert_same_totals(&fast, &plain.totals(), policy.name());
    }
}

#[test]
fn quantiles_of_more_waits_than_are_kept_equal_those_of_stepping() {
    let text = "hosts = [{ speed = 1, count = 3 }, { speed = 1.7 }]
        users = [{ workload = { kind = 'random', count = 150_000, work = 0.3 } }]";
    let (setup, policy) = (setup(text), policy("fcfs"));
    let (fast, shortcuts) = simulate(&setup, &policy, |_| {}, None);
    assert!(shortcuts.skipped > 149_000);
    assert_same_totals(&fast, &simulate(&setup, &policy, Simulation::forbid_bulk, None).0, "fcfs");
}

#[test]
fn billions_of_tasks_follow_their_formulas_in_a_few_steps() {
    let (each, hosts, seconds) = (7e9, 7.0, 0.003);
    let text = format!(
        "hosts = [{{ count = 7, speed = 1000, power = {{ idle = 10, full = 30 }}, price.core_hour = 2 }}]
        limits.tasks = 1e11
        users = [{{ count = 2, workload = {{ kind = 'random', count = {each}, work = 3 }} }}]"
    );
    let rounds = 2.0 * each / hosts;
    for name in IN_BULK {
        let (summary, shortcuts) = simulate(&setup(&text), &policy(name), |_| {}, None);
        assert!(2 * each as u64 - shortcuts.skipped < 1000, "{name}: {shortcuts:?}");
        let all = summary.all;
        for (found, expected) in [
            (all.makespan(), rounds * seconds),
            (all.mean_wait(), (rounds - 1.0) / 2.0 * seconds),
            (all.energy, 30.0 * hosts * rounds * seconds),
            (summary.users[1].cost, 2.0 * each * seconds / 3600.0),
        ] {
            assert_close(found.unwrap(), expected, 1e-12, name);
        }
        assert_close(
            summary.totals().wait_percentile(95).unwrap(),
            0.95 * rounds * seconds,
            2.5e-4,
            name,
        );
    }
}

#[test]
fn a_very_slow_host_does_not_make_the_quick_ones_step() {
    let text = "hosts = [{ speed = 1 }, { speed = 1e6, count = 2 }]
        users = [{ workload = { kind = 'random', count = 2e8, work = 1 } }]";
    let (summary, shortcuts) = simulate(&setup(text), &policy("fcfs"), |_| {}, None);
    assert!(200_000_000 - shortcuts.skipped < 500, "{shortcuts:?}");
    // The quick hosts run out of tasks just before the slow one ends its hundredth.
    assert_eq!((summary.hosts[0].attempts, summary.all.makespan()), (100, Some(100.0)));
}
