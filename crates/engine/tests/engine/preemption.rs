//! Preemption: by a policy of one's own, and under `srtf`, `srsf` and `las`.

use makespan_broker::Preemption;
use makespan_model::State;

use crate::support::{Outcome, assert_close, custom, join, run, setup, try_run, with_tasks};

/// Jobs are a submit, GPUs and a duration.
fn on_gpus(gpus: u32, scheduler: &str, jobs: &[[u32; 3]]) -> Outcome {
    let tasks = jobs.iter().map(|[submit, gpus, duration]| {
        format!("{{ submit = {submit}, gpus = {gpus}, duration = {duration} }}")
    });
    let rest = format!("hosts = [{{ gpus = {gpus} }}]\nscheduler = {{ {scheduler} }}");
    run(&with_tasks(&rest, &join(tasks)))
}

/// When each task ran.
fn intervals(outcome: &Outcome) -> Vec<Vec<[u32; 2]>> {
    let tasks = outcome.seen.attempts.chunk_by(|a, b| a.timeline.task == b.timeline.task);
    let interval = |record: &crate::support::Record| {
        let times = [record.timeline.start, record.timeline.end];
        assert!(times.iter().all(|time| time.fract() == 0.0), "{times:?}");
        times.map(|time| time as u32)
    };
    tasks.map(|attempts| attempts.iter().map(interval).collect()).collect()
}

#[test]
fn remaining_time_and_remaining_service_rank_differently_and_skip_what_does_not_fit() {
    let jobs = [[0, 1, 10], [2, 4, 4], [3, 2, 5], [3, 1, 30]];
    assert_eq!(
        intervals(&on_gpus(4, "policy = 'srtf'", &jobs)),
        [vec![[0, 2], [6, 14]], vec![[2, 6]], vec![[6, 11]], vec![[6, 36]]]
    );
    assert_eq!(
        intervals(&on_gpus(4, "policy = 'srsf'", &jobs)),
        [vec![[0, 10]], vec![[10, 14]], vec![[3, 8]], vec![[3, 10], [14, 37]]]
    );
}

#[test]
fn a_tie_goes_by_arrival_and_the_cost_of_a_preemption_counts_in_the_rank() {
    let jobs = [[0, 2, 10], [4, 2, 6], [5, 1, 2]];
    assert_eq!(
        intervals(&on_gpus(2, "policy = 'srtf'", &jobs)),
        [vec![[0, 5], [7, 12]], vec![[12, 18]], vec![[5, 7]]]
    );
    let costly = on_gpus(2, "policy = 'srtf', preemption_cost = 3", &jobs);
    assert_eq!(intervals(&costly), [vec![[0, 5], [13, 21]], vec![[7, 13]], vec![[5, 7]]]);
    // The first waits from 5 to 13, and the second from 4 to 7.
    assert_eq!(costly.summary.all.mean_wait(), Some(11.0 / 3.0));
    assert_eq!(costly.summary.all.preemptions, 1);
}

#[test]
fn least_attained_service_keeps_what_runs_ahead_within_a_level() {
    let jobs = [[0, 2, 10], [1, 1, 20], [13, 1, 2]];
    assert_eq!(
        intervals(&on_gpus(2, "policy = 'las', params.thresholds = [8]", &jobs)),
        [vec![[0, 4], [12, 13], [25, 30]], vec![[4, 12], [13, 25]], vec![[13, 15]]]
    );
}

/// The mean responses of the tasks of up to 1 s and of the others, in an M/M/1 queue at load 0.8.
fn responses_by_size(scheduler: &str) -> [f64; 2] {
    let outcome = run(&format!(
        "hosts = [{{ speed = 1 }}]
        scheduler = {{ {scheduler} }}
        [[users]]
        workload.kind = 'random'
        workload.count = 2_000_000
        workload.work = {{ law = 'exponential', mean = 1 }}
        workload.interarrival = {{ law = 'exponential', mean = 1.25 }}"
    ));
    let mut sums = [(0.0, 0.0); 2];
    for task in outcome.seen.attempts.chunk_by(|a, b| a.timeline.task == b.timeline.task) {
        let (sum, count) = &mut sums[usize::from(task[0].task.work > 1.0)];
        *sum += task[task.len() - 1].timeline.finish - task[0].timeline.submit;
        *count += 1.0;
    }
    sums.map(|(sum, count)| sum / count)
}

/// The values are those of Schrage and Miller's formula for SRPT, and of Kleinrock's for two
/// levels. The standard error is about 0.1% for small tasks and 0.8% for large ones.
#[test]
#[ignore = "slow; run in release"]
fn one_server_follows_the_formulas_of_srpt_and_of_two_levels() {
    for (scheduler, expected) in [
        ("policy = 'srtf'", [0.521814, 5.498878]),
        ("policy = 'las', params.thresholds = [1]", [0.845681, 12.138290]),
    ] {
        let [small, large] = responses_by_size(scheduler);
        assert_close(small, expected[0], 0.005, scheduler);
        assert_close(large, expected[1], 0.03, scheduler);
    }
}

/// A task of 10 s is stopped at 4 s for one of 2 s.
fn make_room(how: Preemption) -> Outcome {
    let policy = custom(move |decision| {
        if decision.now() == 4.0 {
            let running = decision.running().next().unwrap().id();
            decision.preempt(running, how)?;
        }
        if let Some(latest) = decision.waiting().pop()
            && let Some(node) = decision.fastest_free(&latest)
        {
            decision.start(&latest, node)?;
        }
        Ok(())
    });
    let rest = "hosts = [{ speed = 2 }]\nscheduler.preemption_cost = 1";
    try_run(&setup(&with_tasks(rest, "{ work = 20 }, { work = 4, submit = 4 }")), &policy).unwrap()
}

#[test]
fn a_policy_of_ones_own_keeps_or_loses_progress_or_cancels() {
    let [kept, lost, cancelled] =
        [Preemption::Suspend, Preemption::Requeue, Preemption::Cancel].map(make_room);
    assert_eq!((kept.finishes(), kept.summary.all.wasted), (vec![13.0, 6.0], 0.0));
    assert_eq!((lost.finishes(), lost.summary.all.wasted), (vec![17.0, 6.0], 4.0));
    assert_eq!(cancelled.finishes(), [4.0, 6.0]);
    assert_eq!(cancelled.states(), [State::Preempted, State::Done]);
}
