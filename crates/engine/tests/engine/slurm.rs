//! The rules of policy `slurm` that no recorded run shows, worked out by hand.

use makespan_model::{Setup, State};

use crate::random_scenarios::Dice;
use crate::support::{
    Outcome, Record, policy, run, run_under, setup, setup_with, try_run, with_tasks,
};

const ONE_HOST: &str = "hosts = [{ cores = 8 }]";
const BY_TIER: &str = "partitions = [{ name = 'low', preempt_mode = 'requeue' }, \
                       { name = 'high', priority_tier = 2 }]";

/// Each job is its submit, seconds, limit in minutes and cores, and then any of `user=`, `qos=`,
/// `partition=`, `account=`, `nodes=`, `reservation=`, `nice=`, `id=` and `held=`.
fn site(rest: &str, params: &str, jobs: &[impl AsRef<str>]) -> Setup {
    let mut dump =
        "JobID|User|Account|Partition|QOS|Submit|Eligible|ElapsedRaw|TimelimitRaw|NNodes|\
                    NCPUS|Reservation|SubmitLine\n"
            .to_owned();
    for (job, number) in jobs.iter().zip(1..) {
        let words = Vec::from_iter(job.as_ref().split(' '));
        let [submit, seconds, limit, cores, ..] = words[..] else { panic!("{words:?}") };
        let get = |key: &str, default: &str| {
            let mut pairs = words.iter().filter_map(|word| word.split_once('='));
            pairs.find(|pair| pair.0 == key).map_or(default, |pair| pair.1).to_owned()
        };
        let submit = 1_800_000_000 + submit.parse::<u64>().unwrap();
        let cells = [
            get("id", &number.to_string()),
            get("user", "ada"),
            get("account", "lab"),
            get("partition", "low"),
            get("qos", "normal"),
            format!("{submit}|{}", submit + get("held", "0").parse::<u64>().unwrap()),
            format!("{seconds}|{limit}|{}|{cores}", get("nodes", "1")),
            get("reservation", ""),
            format!("sbatch --nice={} job.sh\n", get("nice", "0")),
        ];
        dump += &cells.join("|");
    }
    let text = format!(
        "{rest}
        scheduler = {{ policy = 'slurm', params = {{ {params} }} }}
        users = [{{ workload = {{ kind = 'sacct', file = 'jobs.txt' }} }}]"
    );
    setup_with(&text, &[], &[("jobs.txt", &dump)])
}

fn replay(rest: &str, params: &str, jobs: &[&str]) -> Outcome {
    run_under(&site(rest, params, jobs), "slurm")
}

#[test]
fn passes_keep_their_intervals() {
    // The second is 1 s after a pass, and the third is released by the clock alone.
    let jobs = ["0 500 10 1", "1 500 10 1", "2 9 1 1 held=98"];
    assert_eq!(replay(ONE_HOST, "", &jobs).assigns(), [0.0, 3.0, 120.0]);
    let params = "batch_sched_delay = 10, timer_phase = 15";
    assert_eq!(replay(ONE_HOST, params, &jobs).assigns(), [0.0, 10.0, 105.0]);
}

#[test]
fn only_the_timer_takes_the_main_loop_beyond_its_depth() {
    let starts = replay(ONE_HOST, "backfill = false, default_queue_depth = 1", &["0 500 10 1"; 3]);
    assert_eq!(starts.assigns(), [0.0; 3]);
    let params = "backfill = false, default_queue_depth = 1, timer_phase = 10";
    assert_eq!(replay(ONE_HOST, params, &["0 500 10 1"; 3]).assigns(), [0.0, 0.0, 50.0]);
}

#[test]
fn backfill_keeps_to_its_caps() {
    let jobs = ["0 600 10 4", "0 9 1 8", "0 100 2 1", "0 100 2 1 user=ben", "0 100 2 1 user=ben"];
    for (params, expected) in [
        ("", [0.0, 0.0, 0.0]),
        ("bf_max_job_start = 1", [0.0, 30.0, 60.0]),
        ("bf_max_job_part = 3", [0.0, 0.0, 30.0]),
        ("bf_max_job_user = 1", [609.0, 0.0, 30.0]),
    ] {
        assert_eq!(replay(ONE_HOST, params, &jobs).assigns()[2..], expected, "{params}");
    }
}

#[test]
fn each_factor_of_priority_can_decide() {
    let rest = format!(
        "{ONE_HOST}\naccounts = [{{ name = 'lab', priority = 1 }}, {{ name = 'vip', priority = 2 }}]"
    );
    let jobs = ["0 100 2 8", "9 10 1 6", "9 10 1 8", "9 10 1 5 nice=1", "9 10 1 7 account=vip"];
    for (weights, expected) in [
        ("priority_weight_age = 0", [100.0, 110.0, 120.0, 130.0]),
        ("priority_weight_cpu = 800", [120.0, 100.0, 130.0, 110.0]),
        (
            "priority_weight_job_size = 800, priority_favor_small = true",
            [110.0, 130.0, 100.0, 120.0],
        ),
        // The nice job has 49 against 50.
        ("priority_weight_assoc = 100", [110.0, 120.0, 130.0, 100.0]),
    ] {
        let params = format!("priority_type = 'multifactor', {weights}");
        assert_eq!(replay(&rest, &params, &jobs).assigns()[1..], expected, "{weights}");
    }
}

#[test]
fn billing_weights_decide_who_has_used_more() {
    // ada has 6 cores of one host, and ben 2 cores on each of two.
    let jobs = ["0 200 9 6", "0 200 9 4 nodes=2 user=ben", "0 400 9 16 nodes=2 user=cleo"];
    let jobs = [&jobs[..], &["250 9 1 16 nodes=2", "250 9 1 16 nodes=2 user=ben"]].concat();
    let params = "priority_type = 'multifactor', priority_weight_fairshare = 1000";
    for (billing, expected) in [("cores = 1", [609.0, 600.0]), ("nodes = 1", [600.0, 609.0])] {
        let rest = format!(
            "hosts = [{{ count = 2, cores = 8 }}]
            partitions = [{{ name = 'low', billing = {{ {billing} }} }}]"
        );
        assert_eq!(replay(&rest, params, &jobs).assigns()[3..], expected, "{billing}");
    }
}

#[test]
fn the_last_victim_can_spare_earlier_ones() {
    // Without the first there is no room, and without the second there is enough.
    let jobs = ["0 500 9 2", "0 500 9 6", "10 50 9 6 partition=high"];
    let outcome = replay(&format!("{ONE_HOST}\n{BY_TIER}"), "", &jobs);
    // The victim is held until 131 s, and then waits for the timer.
    assert_eq!(outcome.assigns(), [0.0, 180.0, 10.0]);
    assert_eq!(outcome.finishes(), [500.0, 680.0, 60.0]);
    let outcome =
        replay(&format!("{ONE_HOST}\n{}", BY_TIER.replace("requeue", "cancel")), "", &jobs);
    assert_eq!(outcome.states(), [State::Done, State::Preempted, State::Done]);
}

#[test]
fn a_job_goes_ahead_only_of_those_that_it_may_preempt() {
    let rest = format!(
        "{ONE_HOST}
        qos = [{{ name = 'normal' }}, {{ name = 'spare', preempt_mode = 'requeue' }},
            {{ name = 'urgent', preempt = ['spare'] }}]"
    );
    let jobs = ["0 100 2 8", "5 10 1 8", "6 10 1 8 qos=spare", "7 10 1 8", "8 10 1 8 qos=urgent"];
    assert_eq!(replay(&rest, "", &jobs).assigns(), [0.0, 100.0, 120.0, 130.0, 110.0]);
}

#[test]
fn a_loop_of_preemption_is_refused() {
    let rest = format!(
        "{ONE_HOST}
        qos = [{{ name = 'normal', preempt = ['other'], preempt_mode = 'requeue' }},
            {{ name = 'other', preempt = ['normal'], preempt_mode = 'requeue' }}]"
    );
    let error = try_run(&site(&rest, "", &["0 1 1 1"]), &policy("slurm")).unwrap_err();
    assert!(error.to_string().contains("in a loop"), "{error}");
}

#[test]
fn a_reservation_is_kept_for_its_own_jobs() {
    let rest =
        format!("{ONE_HOST}\nreservations = [{{ name = 'class', at = 100, duration = 200 }}]");
    let jobs = ["0 10 2 1", "0 10 1 1 reservation=class", "0 10 1 1"];
    assert_eq!(replay(&rest, "", &jobs).assigns(), [300.0, 100.0, 0.0]);
}

#[test]
fn a_heterogeneous_job_has_a_plan_for_each_component() {
    let rest = "hosts = [{ count = 2, cores = 8 }]";
    let jobs = ["0 300 5 8", "5 10 5 8 id=2+0", "5 10 5 8 id=2+1", "9 99 9 1 id=4", "9 9 1 1 id=5"];
    assert_eq!(replay(rest, "", &jobs).assigns(), [0.0, 300.0, 300.0, 310.0, 30.0]);
}

#[test]
fn a_job_that_needs_a_dead_host_holds_up_nobody() {
    let rest = "hosts = [{ name = 'n', count = 2 }]
        failures.outages = [{ host = 'n-0', at = 0 }]
        scheduler = { policy = 'slurm', params = { backfill = false } }";
    let outcome = run(&with_tasks(rest, "{ duration = 5, cores = 2 }, { duration = 5 }"));
    assert_eq!(outcome.states(), [State::Stuck, State::Done]);
}

#[test]
fn very_long_tasks_take_few_passes() {
    let rest = "hosts = [{ cores = 2 }]\nscheduler = { policy = 'slurm', params.bf_window = 1e15 }";
    let tasks = "{ duration = 1e13 }, { duration = 1e12, cores = 2 }, { duration = 2e13 }";
    let outcome = run_under(&setup(&with_tasks(rest, tasks)), "slurm");
    assert_eq!(outcome.assigns(), [0.0, 1e13, 1.1e13]);
}

#[test]
fn no_limit_is_ever_exceeded_and_every_job_ends() {
    let (mut preempted, mut at_limit) = (0, 0);
    for seed in 0..40 {
        let dice = &mut Dice::new(seed);
        let rest = format!(
            "hosts = [{{ count = 4, cores = 8 }}]
            {BY_TIER}
            maintenance = [{{ at = 400, duration = 50 }}]
            qos = [{{ name = 'normal', per_user = {{ cores = 16 }} }},
                {{ name = 'spare', preempt_mode = 'requeue', group = {{ nodes = 2 }} }},
                {{ name = 'urgent', preempt = ['spare'], per_user = {{ jobs = 1 }} }}]"
        );
        let jobs = Vec::from_iter((0..60).map(|index| {
            let (nodes, qos) = (dice.pick(&[1, 1, 2]), dice.pick(&["normal", "spare", "urgent"]));
            let (user, partition) = (dice.below(3), dice.pick(&["low", "low", "high"]));
            let (seconds, cores) = (1 + dice.below(120), nodes * dice.pick(&[1, 4, 8]));
            let names = format!("user=u{user} qos={qos} partition={partition}");
            format!("{} {seconds} {} {cores} nodes={nodes} {names}", 5 * index, 2 + dice.below(3))
        }));
        let params = "priority_type = 'multifactor', priority_weight_fairshare = 100, \
                      priority_calc_period = 60";
        let outcome = run_under(&site(&rest, params, &jobs), "slurm");
        assert_eq!(outcome.states(), [State::Done; 60], "seed {seed}");
        let attempts = &outcome.seen.attempts;
        preempted += attempts.len() - jobs.len();
        for Record { timeline, .. } in attempts {
            let running = |qos: &'static str| {
                attempts
                    .iter()
                    .filter(|it| {
                        (it.timeline.assign..it.timeline.finish).contains(&timeline.assign)
                    })
                    .filter({
                        let jobs = &jobs;
                        move |it| jobs[it.timeline.task.index as usize].contains(qos)
                    })
            };
            let own = |qos| running(qos).filter(|it| it.timeline.user == timeline.user);
            let cores: u32 = own("normal").map(|it| it.task.request.cores()).sum();
            let nodes = running("spare").flat_map(|it| &it.parts).map(|part| part.node.index());
            let nodes = std::collections::BTreeSet::from_iter(nodes).len();
            assert!(cores <= 16 && nodes <= 2 && own("urgent").count() <= 1, "seed {seed}");
            at_limit += usize::from(cores == 16);
        }
    }
    assert!(preempted > 100 && at_limit > 50, "{preempted} preempted, {at_limit} at the limit");
}
