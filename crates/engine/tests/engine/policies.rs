//! The rules of single policies, and what happens to those that misbehave.

use makespan_broker::{Decision, Job, Refused};
use makespan_engine::Error;
use makespan_model::{NodeId, Setup};

use crate::support::{assert_close, custom, policy, run_under, setup, try_run, with_tasks};

const ONE_CORE: &str = "hosts = [{ name = 'a', speed = 1, memory = 4 }]";

#[test]
fn queues_go_by_estimates_and_not_by_true_times() {
    let tasks = "{ work = 1, estimate = 5 }, { work = 2, estimate = 9 }, { work = 4 }";
    let setup = setup(&with_tasks(ONE_CORE, tasks));
    assert_eq!(run_under(&setup, "fcfs").assigns(), [0.0, 1.0, 3.0]);
    assert_eq!(run_under(&setup, "sjf").assigns(), [4.0, 5.0, 0.0]);
    assert_eq!(run_under(&setup, "ljf").assigns(), [2.0, 0.0, 3.0]);
}

#[test]
fn fair_share_serves_the_user_who_has_had_least() {
    let users = "[[users]]
        workload = { kind = 'random', count = 2, work = 3 }
        [[users]]
        workload = { kind = 'random', count = 3, work = 2 }";
    let scheduler = "scheduler = { policy = 'easy', order = 'fair-share' }";
    let setup = setup(&format!("{ONE_CORE}\n{scheduler}\n{users}"));
    for name in ["fair-share", "easy", "conservative"] {
        assert_eq!(run_under(&setup, name).assigns(), [0.0, 7.0, 3.0, 5.0, 10.0], "{name}");
    }
}

#[test]
fn mapping_one_task_at_a_time() {
    let tasks = "{ work = 4 }, { work = 4 }, { work = 4 }, { work = 8 }";
    let setup = setup(&with_tasks("hosts = [{ speed = 1 }, { speed = 4 }]", tasks));
    assert_eq!(run_under(&setup, "round-robin").nodes(), [0, 1, 0, 1]);
    assert_eq!(run_under(&setup, "olb").nodes(), [0, 1, 1, 1]);
    assert_eq!(run_under(&setup, "mct").finishes(), [1.0, 2.0, 3.0, 5.0]);
    assert_eq!(run_under(&setup, "met").nodes(), [1; 4]);
}

#[test]
fn nothing_is_queued_on_a_host_that_is_down_while_another_works() {
    let rest = "hosts = [{ name = 'a' }, {}]\nfailures.outages = [{ host = 'a', at = 0 }]";
    let setup = setup(&with_tasks(rest, "{ work = 1 }, { work = 1 }"));
    for name in ["round-robin", "olb", "sufferage", "heft"] {
        assert_eq!(run_under(&setup, name).nodes(), [1, 1], "{name}");
    }
}

#[test]
fn chance_treats_hosts_and_tied_tasks_alike() {
    let text = "hosts = [{ count = 40, speed = 1 }]
        users = [{ workload = { kind = 'random', count = 20_000, work = 1, interarrival = 1 } }]";
    for host in run_under(&setup(text), "random").summary.hosts {
        assert_close(host.attempts as f64, 500.0, 0.2, "the tasks of a host");
    }
    let users = "scheduler = { policy = 'min-min', ties = 'random' }
        [[users]]
        workload = { kind = 'random', count = 1000, work = 1 }
        [[users]]
        workload = { kind = 'random', count = 3000, work = 1 }";
    for name in ["random", "min-min"] {
        let summary = run_under(&setup(&format!("{ONE_CORE}\n{users}")), name).summary;
        assert_close(summary.users[0].mean_wait().unwrap(), 2000.0, 0.07, name);
        assert!(summary.used_chance);
    }
}

#[test]
fn a_pinned_task_that_fits_passes_one_that_does_not() {
    let tasks = "{ work = 2, memory = 3, on = 'a' }, { work = 1, cores = 3, on = 'a' },
        { work = 1, memory = 2, on = 'a' }, { work = 1, memory = 1, on = 'a' }";
    let setup =
        setup(&with_tasks("hosts = [{ name = 'a', speed = 1, cores = 3, memory = 4 }]", tasks));
    assert_eq!(run_under(&setup, "fcfs").assigns(), [0.0, 2.0, 3.0, 0.0]);
}

#[test]
fn conservative_waits_out_a_long_overrun_without_waking_all_the_time() {
    let tasks = "{ work = 1e6, estimate = 1, cores = 2 }, { work = 1e-5, cores = 2 }, { work = 1 }";
    let setup = setup(&with_tasks("hosts = [{ speed = 1, cores = 2 }]", tasks));
    assert_eq!(run_under(&setup, "conservative").assigns(), [0.0, 1e6, 1e6 + 1e-5]);
}

#[test]
fn pairings_that_make_no_sense_are_refused_by_name() {
    let refusal = |hosts, name| {
        let setup = setup(&with_tasks(hosts, "{ work = 1, cores = 2 }"));
        try_run(&setup, &policy(name)).unwrap_err().to_string()
    };
    for name in ["easy", "conservative"] {
        let message = refusal("hosts = [{ cores = 2, sharing = 'time' }]", name);
        assert!(message.starts_with(&format!("policy `{name}` reserves whole cores")), "{message}");
    }
    for name in ["mct", "sufferage", "heft"] {
        let message = refusal("hosts = [{ count = 2 }]", name);
        assert!(message.contains("task `0` of `u` needs 2 cores on several"), "{message}");
    }
}

/// The message that ends a run whose policy does `deed` with each arrival, and ignores the answer.
fn breach(hosts: &str, deed: fn(&mut Decision<'_>, &Job, NodeId) -> Result<(), Refused>) -> String {
    let tasks =
        "{ id = 'x', work = 9, memory = 3 }, { id = 'y', work = 1, memory = 3, submit = 2.5 }";
    let policy = custom(move |decision| {
        for job in decision.arrivals().collect::<Vec<_>>() {
            _ = deed(decision, &job, decision.nodes().next().unwrap());
        }
        Ok(())
    });
    let error = try_run(&setup(&with_tasks(hosts, tasks)), &policy).unwrap_err();
    assert!(matches!(&error, Error::Refused { why, .. } if makespan_broker::is_breach(why)));
    error.to_string()
}

#[test]
fn a_breach_names_policy_task_and_time() {
    let start = |decision: &mut Decision<'_>, job: &Job, node| decision.start(job, node).map(drop);
    let opening = "policy `custom` started task `y` of `u` on `a` at 2.5 s, but that overbooks its";
    assert_eq!(breach(ONE_CORE, start), format!("{opening} cores: it needs 1 and finds 0 free"));
    assert_eq!(
        breach("hosts = [{ name = 'a', speed = 1, cores = 2, memory = 4 }]", start),
        format!("{opening} memory: it needs 3 B and finds 1 B free")
    );
    let twice = breach(ONE_CORE, |decision, job, node| {
        decision.start(job, node)?;
        decision.enqueue(job, node)
    });
    assert!(twice.ends_with("queued task `x` of `u` on `a` at 0 s, but that task was not waiting"));
    let now = breach(ONE_CORE, |decision, _, _| decision.wake_at(decision.now()));
    assert!(now.ends_with("asked at 0 s to be woken at 0 s, which is not later"));
}

fn two_tasks(hosts: &str) -> Setup {
    setup(&with_tasks(hosts, "{ work = 1 }, { work = 1, submit = 10 }"))
}

#[test]
fn an_idle_policy_stalls_even_while_hosts_fail() {
    for hosts in [ONE_CORE, "hosts = [{ count = 3, time_to_failure = 3, time_to_repair = 1 }]"] {
        let summary = try_run(&two_tasks(hosts), &custom(|_| Ok(()))).unwrap().summary;
        assert_eq!((summary.all.stuck, summary.all.makespan()), (2, None));
        assert!(summary.outages <= 6);
    }
}

#[test]
fn a_policy_that_only_wakes_stalls() {
    let sleeper = custom(|decision| decision.wake_at(decision.now() + 1.0));
    assert_eq!(try_run(&two_tasks(ONE_CORE), &sleeper).unwrap().summary.all.stuck, 2);
}

#[test]
#[ignore = "slow; run in release"]
fn a_policy_that_rests_between_tasks_does_not_stall() {
    let mut waiting = None;
    let resting = custom(move |decision| {
        waiting = waiting.or(decision.arrivals().next());
        if decision.completions().next().is_some() {
            return decision.wake_at(decision.now() + 1.0);
        }
        decision.start(&waiting.unwrap(), decision.nodes().next().unwrap()).map(drop)
    });
    let users = "users = [{ workload = { kind = 'random', count = 1_100_000, work = 1 } }]";
    let summary = makespan_engine::run(&setup(&format!("{ONE_CORE}\n{users}")), &resting, None);
    assert_eq!(summary.unwrap().all.makespan(), Some(2_199_999.0));
}

#[test]
fn a_missing_route_is_named() {
    let rest = "hosts = [{ name = 'a' }, { name = 'b' }]
        [network]
        topology = 'custom'
        links = [{ name = 'l', bandwidth = 1 }]
        routes = [{ src = 'broker', dst = 'a', links = ['l'] }, { src = 'a', dst = 'broker', links = ['l'] },
            { src = 'broker', dst = 'b', links = ['l'] }, { src = 'b', dst = 'broker', links = ['l'] }]";
    let setup = setup(&with_tasks(rest, "{ work = 1, on = 'b' }, { work = 1, after = ['0'] }"));
    assert_eq!(
        try_run(&setup, &policy("fcfs")).unwrap_err().to_string(),
        "task `1` of `u` needs a route from `b` to `a`: add one to `network.routes`"
    );
}

#[test]
fn an_honest_estimate_includes_input_and_output() {
    let hosts = "hosts = [{ speed = 1 }, { speed = 2 }]";
    let vms = "hosts = [{ count = 2, speed = 2 }]\nvms = [{ speed = 1 }, { speed = 2 }]";
    let task = "input = 20, output = 10";
    let random = format!("kind = 'random', count = 2, work = 4, {task}");
    let listed =
        |size| format!("kind = 'tasks', tasks = [{{ {size}, {task} }}, {{ {size}, {task} }}]");
    for (platform, workload) in [
        (hosts, &random),
        (vms, &random),
        (hosts, &listed("work = 4")),
        (hosts, &listed("times = [4, 2]")),
    ] {
        for (scale, killed) in [(1.0, 0), (0.999, 1)] {
            let text = format!(
                "{platform}\nnetwork = {{ latency = 0.1, bandwidth = 10 }}
                users = [{{ workload = {{ {workload}, estimate_scale = {scale}, overrun = 'kill' }} }}]"
            );
            let outcome = run_under(&setup(&text), "fcfs");
            assert_eq!(outcome.summary.all.killed, killed, "{text}");
            let makespan = outcome.summary.all.makespan().unwrap();
            assert_close(makespan, (2.1 + 4.0 + 1.1) * scale, 1e-12, &text);
        }
    }
}

#[test]
fn min_min_refuses_a_matrix_and_names_the_heuristic_that_is_meant() {
    let setup = setup(&with_tasks("hosts = [{ count = 2 }]", "{ times = [1, 9] }"));
    for name in ["min-min", "max-min"] {
        let error = try_run(&setup, &policy(name)).unwrap_err().to_string();
        assert!(error.ends_with(&format!("use `ect-{name}`")), "{error}");
    }
}

#[test]
fn backfilling_minds_no_time_shared_vm_that_fits_on_no_host() {
    let rest = "hosts = [{ speed = 1 }]
        vms = [{ name = 'a', speed = 1, sharing = 'space' },
               { name = 'b', speed = 1, cores = 4, sharing = 'time' }]";
    let setup = setup(&with_tasks(rest, "{ work = 2 }, { work = 3 }"));
    for name in ["easy", "conservative"] {
        assert_eq!(run_under(&setup, name).finishes(), [2.0, 5.0], "{name}");
    }
}
