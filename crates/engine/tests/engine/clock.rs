//! A run counts from its first submit, however late that is.

use makespan_engine::Summary;
use makespan_policies::built_in;

use crate::random_scenarios::scenario;
use crate::support::{assert_all_close, run, setup, summarise, try_run, with_tasks};

const UNIX_TIME: f64 = 1.7e9;

fn figures(summary: &Summary) -> Vec<f64> {
    let all = &summary.all;
    let figures = [
        all.makespan(),
        all.mean_wait(),
        all.mean_response(),
        all.energy,
        all.cost,
        summary.utilisation(),
        summary.fairness(),
        Some(summary.events as f64),
    ];
    figures.map(|figure| figure.unwrap_or(f64::NAN)).into()
}

#[test]
fn shifting_all_times_changes_nothing_else() {
    for seed in (0..150).filter(|seed| seed % 3 != 0) {
        let (early, text) = scenario(seed);
        let mut late = early.clone();
        late.users.iter_mut().for_each(|user| user.start += UNIX_TIME);
        let outages = &mut std::sync::Arc::make_mut(&mut late.platform).failures.outages;
        outages.iter_mut().for_each(|outage| outage.at += UNIX_TIME);
        for policy in built_in() {
            let (Ok(early), Ok(late)) = (try_run(&early, &policy), try_run(&late, &policy)) else {
                continue;
            };
            let what = format!("{} on\n{text}", policy.name());
            assert_all_close(&figures(&late.summary), &figures(&early.summary), 1e-12, &what);
            let shifted: Vec<f64> = early.finishes().iter().map(|time| time + UNIX_TIME).collect();
            assert_all_close(&late.finishes(), &shifted, 1e-15, &what);
        }
    }
}

#[test]
fn tasks_a_microsecond_apart_stay_apart_at_a_unix_time() {
    let text = "hosts = [{ speed = 1e6 }]
        [[users]]
        start = 1.7e9
        workload = { kind = 'random', count = 3, work = 2, interarrival = '1 us' }";
    let wait = summarise(&setup(text), "fcfs").all.mean_wait().unwrap();
    assert_all_close(&[wait], &[(0.0 + 1e-6 + 2e-6) / 3.0], 1e-9, "mean wait");
}

#[test]
fn energy_covers_the_makespan() {
    let hosts = "hosts = [{ cores = 2, speed = 1, power = { idle = 100, full = 200 } }]";
    let tasks = "{ work = 3600, submit = 1.7e9 }, { work = 3600, submit = 1.7e9 }";
    // A task that fits nowhere is not part of the makespan.
    for tasks in [tasks.to_owned(), format!("{{ work = 1, cores = 3 }}, {tasks}")] {
        let all = run(&with_tasks(hosts, &tasks)).summary.all;
        assert_eq!((all.energy, all.last_finish()), (Some(720_000.0), Some(UNIX_TIME + 3600.0)));
    }
}

#[test]
fn hosts_fail_by_their_laws_from_the_first_submit_on() {
    let hosts = "hosts = [{ speed = 1, time_to_failure = 5, time_to_repair = 2 }]";
    let outcome =
        run(&with_tasks(hosts, "{ work = 4, submit = 1.7e9 }, { work = 4, submit = 1.7e9 }"));
    assert_eq!(outcome.finishes(), [UNIX_TIME + 4.0, UNIX_TIME + 11.0]);
    assert_eq!(outcome.summary.outages, 1);
}

#[test]
fn listed_outages_keep_their_own_times() {
    let rest = "hosts = [{ name = 'a', speed = 1 }]
        failures.outages = [{ host = 'a', at = 1, duration = 2 }, { host = 'a', at = 8, duration = 4 }]";
    let outcome = run(&with_tasks(rest, "{ work = 1, submit = 10 }"));
    assert_eq!((outcome.finishes(), outcome.summary.outages), (vec![13.0], 1));
}
