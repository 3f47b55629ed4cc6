//! Queues and time-sharing against their formulas.

use crate::support::{assert_close, assert_within, join, run, setup, summarise, with_tasks};

const SHARED_CORE: &str = "hosts = [{ speed = 1, sharing = 'time' }]";
const EXPONENTIAL: &str = "{ law = 'exponential', mean = 1 }";

/// Tasks of mean length 1 s arrive at random, `rate` a second. Over 60,000 of them at these loads,
/// the mean response has a standard error of about 1%.
#[track_caller]
fn check_response(hosts: &str, rate: f64, work: &str, expected: f64) {
    let text = format!(
        "{hosts}
        [[users]]
        workload.kind = 'random'
        workload.count = 60_000
        workload.work = {work}
        workload.interarrival = {{ law = 'exponential', mean = {} }}",
        1.0 / rate
    );
    let setup = setup(&text);
    let summary = summarise(&setup, "fcfs");
    assert_close(summary.all.mean_response().unwrap(), expected, 0.04, "response");
    let cores: f64 = setup.platform.each_host().map(|host| f64::from(host.capacity.cores())).sum();
    assert_close(summary.utilisation().unwrap(), rate / cores, 0.02, "utilisation");
}

#[test]
fn one_server_follows_mm1_and_md1() {
    let (host, load) = ("hosts = [{ speed = 1 }]", 0.5);
    check_response(host, load, EXPONENTIAL, 1.0 / (1.0 - load));
    check_response(host, load, "1", 1.0 + load / (2.0 * (1.0 - load)));
}

#[test]
fn several_servers_follow_erlang_c() {
    let (servers, rate) = (4.0, 2.8);
    let blocking = (1..=4).fold(1.0, |b, count| rate * b / (f64::from(count) + rate * b));
    let waits = blocking / (1.0 - rate / servers * (1.0 - blocking));
    for hosts in ["hosts = [{ speed = 1, count = 4 }]", "hosts = [{ speed = 1, cores = 4 }]"] {
        check_response(hosts, rate, EXPONENTIAL, 1.0 + waits / (servers - rate));
    }
}

#[test]
fn processor_sharing_depends_on_the_mean_work_alone() {
    for work in [EXPONENTIAL, "1"] {
        check_response(SHARED_CORE, 0.5, work, 2.0);
    }
}

#[test]
fn a_thousand_equal_tasks_on_one_core_end_together() {
    let users = "users = [{ workload = { kind = 'random', count = 1000, work = 1 } }]";
    assert_eq!(run(&format!("{SHARED_CORE}\n{users}")).finishes(), [1000.0; 1000]);
}

#[test]
fn a_late_task_is_credited_with_no_earlier_work() {
    let outcome = run(&with_tasks(SHARED_CORE, "{ work = 80 }, { work = 80, submit = 30 }"));
    assert_eq!(outcome.finishes(), [130.0, 160.0]);
    assert_eq!(outcome.each(|timeline| timeline.delay), [50.0, 50.0]);
}

#[test]
fn microsecond_tasks_finish_beside_a_day_long_one() {
    let short = (1..=80).map(|step| format!("{{ work = 1e-6, submit = {} }}", 1000 * step));
    let outcome = run(&with_tasks(SHARED_CORE, &format!("{{ work = 86400 }}, {}", join(short))));
    let responses = outcome.each(|timeline| timeline.finish - timeline.submit);
    assert_eq!(outcome.summary.all.done, 81);
    assert_within(responses[0], 86400.0 + 80e-6, 1e-8, "the long task");
    for &response in &responses[1..] {
        assert_within(response, 2e-6, 1e-10, "a short task");
    }
}

#[test]
fn times_that_are_equal_on_paper_are_one_instant() {
    // The fast host is free at 0.1 + 0.2, a trifle after 0.3.
    let tasks = "{ work = 0.4, submit = 0.1 }, { work = 1, submit = 0.3 }";
    assert_eq!(run(&with_tasks("hosts = [{ speed = 1 }, { speed = 2 }]", tasks)).nodes(), [1, 1]);
}
