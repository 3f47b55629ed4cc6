//! Indexed choices and tuned policies against plain versions of their rules.

use std::collections::BTreeMap;

use makespan_broker::{Decision, Job, JobId, Policy};
use makespan_model::{NodeId, Setup, Ties, UserId};

use crate::plain_batch;
use crate::random_scenarios::{Dice, log, scenario};
use crate::support::{
    Outcome, Record, close, custom, join, run_under, setup, setup_with, try_run, with_tasks,
};

/// Checks the three ways of asking for a free node against a look at every node.
fn check_choice(decision: &Decision<'_>, job: &Job, exact: bool) {
    let fits = |&node: &NodeId| {
        let node = decision.node(node);
        job.cores() <= node.free_cores() && job.memory() <= node.free_memory()
    };
    let free: Vec<_> = decision.nodes().filter(fits).collect();
    let mut listed: Vec<_> = decision.free_nodes(job).collect();
    listed.sort_unstable();
    assert_eq!(listed, free);

    let time = |id| {
        let node = decision.node(id);
        let demand = (node.held_cores() + u64::from(job.cores())) as f64;
        let stretch = (demand / f64::from(node.cores())).max(1.0);
        decision.time_on(job, id) + job.work() / node.speed() * (stretch - 1.0)
    };
    for (chosen, sign) in [(decision.fastest_free(job), 1.0), (decision.slowest_free(job), -1.0)] {
        let best =
            free.iter().copied().min_by(|&a, &b| (sign * time(a)).total_cmp(&(sign * time(b))));
        let equally_good = chosen.zip(best).is_some_and(|(a, b)| close(time(a), time(b), 1e-12));
        assert!(chosen == best || (!exact && equally_good), "{chosen:?} is not {best:?}");
    }
}

/// Starts whatever fits, by turns on the fastest and the slowest node, and checks every choice.
fn checking_policy(exact: bool) -> Policy {
    let (mut waiting, mut turn) = (Vec::new(), 0_u32);
    custom(move |decision| {
        waiting.extend(decision.arrivals().map(|job| job.id()));
        waiting.retain(|&id| decision.job(id).is_some());
        for &id in &waiting {
            while let Some(job) = decision.job(id) {
                if decision.nodes().any(|node| decision.could_fit(&job, node)) {
                    check_choice(decision, &job, exact);
                }
                turn += 1;
                let choose =
                    if turn % 2 == 0 { Decision::fastest_free } else { Decision::slowest_free };
                let Some(node) = choose(decision, &job) else { break };
                decision.start(&job, node)?;
            }
        }
        Ok(())
    })
}

#[test]
fn the_indexed_choice_of_a_node_equals_a_scan() {
    for seed in 0..600 {
        let (setup, text) = scenario(seed);
        // The jobs of a log span hosts even where they would fit on one.
        if !text.contains("swf") {
            let exact = Dice::new(seed).round && !text.contains("exponential");
            try_run(&setup, &checking_policy(exact)).unwrap();
        }
    }
}

#[test]
fn the_index_holds_over_thousands_of_hosts() {
    let text = "hosts = [{ count = 4200, speed = 1 }, { count = 70, speed = 2, cores = 2 }]
        [[users]]
        workload = { kind = 'random', count = 220, work = 400, interarrival = 1 }";
    assert_eq!(try_run(&setup(text), &checking_policy(true)).unwrap().summary.all.done, 220);
}

fn plain_extreme(name: &str, ties: Ties) -> Policy {
    let (sign, fastest) = (if name.starts_with("min") { 1.0 } else { -1.0 }, name.ends_with("min"));
    let (mut waiting, mut last_served) = (Vec::<JobId>::new(), BTreeMap::<u64, UserId>::new());
    custom(move |decision| {
        waiting.extend(decision.arrivals().map(|job| job.id()));
        loop {
            let mut jobs: Vec<_> = waiting.iter().filter_map(|&id| decision.job(id)).collect();
            jobs.sort_by_key(Job::arrival);
            last_served.retain(|&work, _| jobs.iter().any(|job| job.work().to_bits() == work));
            let turn = |job: &Job| {
                let served = Some(&job.user()) <= last_served.get(&job.work().to_bits());
                (ties == Ties::Interleave).then_some((served, job.user()))
            };
            let order = |a: &&Job, b: &&Job| {
                (sign * a.work()).total_cmp(&(sign * b.work())).then(turn(a).cmp(&turn(b)))
            };
            let Some(job) = jobs.iter().min_by(order) else { return Ok(()) };
            let node =
                if fastest { decision.fastest_free(job) } else { decision.slowest_free(job) };
            let Some(node) = node else { return Ok(()) };
            last_served.insert(job.work().to_bits(), job.user());
            decision.start(job, node)?;
        }
    })
}

fn schedule(outcome: &Outcome) -> String {
    format!("{:?}", outcome.each(|timeline| (timeline.node, timeline.assign, timeline.finish)))
}

#[test]
fn the_extreme_policies_equal_a_plain_twin() {
    for seed in 0..200 {
        let (mut setup, text) = scenario(seed);
        for ties in [Ties::Interleave, Ties::Fifo] {
            setup.scheduler.ties = ties;
            for name in ["min-min", "min-max", "max-min", "max-max"] {
                let plain = try_run(&setup, &plain_extreme(name, ties)).unwrap();
                assert_eq!(
                    schedule(&run_under(&setup, name)),
                    schedule(&plain),
                    "{name} on {text}"
                );
            }
        }
    }
}

/// The host and finish of each task, given its time on each host.
fn plain_mapping(name: &str, times: &[Vec<f64>]) -> Vec<(usize, f64)> {
    let (mut ready, mut mapped) = (vec![0.0; times[0].len()], vec![None; times.len()]);
    for _ in times {
        let weigh = |task: usize| {
            let ends = ready.iter().zip(&times[task]).map(|(ready, time)| ready + time);
            let mut ends: Vec<(usize, f64)> = ends.enumerate().collect();
            ends.sort_by(|a, b| a.1.total_cmp(&b.1));
            let score = match name {
                "ect-min-min" => ends[0].1,
                "ect-max-min" => -ends[0].1,
                _ => ends[0].1 - ends[1].1,
            };
            (score, task, ends[0])
        };
        let open = (0..times.len()).filter(|&task| mapped[task].is_none()).map(weigh);
        let (_, task, (host, end)) = open.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
        (ready[host], mapped[task]) = (end, Some((host, end)));
    }
    mapped.into_iter().flatten().collect()
}

#[test]
fn batch_mapping_equals_a_plain_twin() {
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let speeds = [(); 4].map(|()| dice.pick(&[1.0, 2.0, 4.0]));
        // Tasks of one input are a family, and ect-min-min treats large and small ones differently.
        let inputs = dice.pick(&[2, 3, 9]);
        let tasks = [(); 40].map(|()| (1.0 + dice.below(9) as f64, dice.below(inputs) as f64));
        let hosts = join(speeds.map(|speed| format!("{{ speed = {speed} }}")));
        let setup = setup(&with_tasks(
            &format!("hosts = [{hosts}]\nnetwork.bandwidth = 1"),
            &join(tasks.map(|(work, input)| format!("{{ work = {work}, input = {input} }}"))),
        ));
        let times = tasks.map(|(work, input)| speeds.map(|speed| input + work / speed).to_vec());
        for name in ["ect-min-min", "ect-max-min", "sufferage"] {
            let outcome = run_under(&setup, name);
            let mapped = outcome.each(|timeline| (timeline.node.unwrap().index(), timeline.finish));
            assert_eq!(mapped, plain_mapping(name, &times), "{name}, seed {seed}");
        }
    }
}

#[test]
fn mapping_a_matrix_equals_a_plain_twin() {
    // Whole times tie often, and the neighbours of 1 tie once a ready time has rounded them.
    let values = [1.0, 1.0 + f64::EPSILON, 1.0 + 2.0 * f64::EPSILON, 2.0, 3.0, 5.0, 0.1, 0.3];
    for seed in 0..200 {
        let mut dice = Dice::new(seed);
        let times = [(); 40].map(|()| [(); 4].map(|()| dice.pick(&values)).to_vec());
        let tasks = join(times.iter().map(|row| format!("{{ times = {row:?} }}")));
        let setup = setup(&with_tasks("hosts = [{ count = 4 }]", &tasks));
        for name in ["ect-min-min", "ect-max-min", "sufferage"] {
            let outcome = run_under(&setup, name);
            let mapped = outcome.each(|timeline| (timeline.node.unwrap().index(), timeline.finish));
            for (found, plain) in mapped.iter().zip(plain_mapping(name, &times)) {
                assert!(found.0 == plain.0 && close(found.1, plain.1, 1e-9), "{name}, seed {seed}");
            }
        }
    }
}

#[test]
fn min_min_maps_times_as_it_maps_the_work_that_takes_them() {
    let hosts =
        "hosts = [{ speed = 1, cores = 4 }, { speed = 2, cores = 2, memory = 4 }, { speed = 4 }]";
    for seed in 0..100 {
        let mut dice = Dice::new(seed);
        let tasks = [(); 30].map(|()| {
            let (cores, memory, submit) =
                (dice.pick(&[1, 1, 2, 3]), dice.pick(&[0, 0, 8]), dice.pick(&[0, 5]));
            (
                1.0 + dice.below(6) as f64,
                format!("cores = {cores}, memory = {memory}, submit = {submit}"),
            )
        });
        let under = |size: fn(f64) -> String| {
            let tasks =
                join(tasks.iter().map(|(work, rest)| format!("{{ {}, {rest} }}", size(*work))));
            schedule(&run_under(&setup(&with_tasks(hosts, &tasks)), "ect-min-min"))
        };
        let by_times = under(|work| format!("times = {:?}", [work, work / 2.0, work / 4.0]));
        assert_eq!(by_times, under(|work| format!("work = {work}")), "seed {seed}");
    }
}

#[test]
fn random_logs_start_as_in_the_plain_twin() {
    for seed in 0..150 {
        let mut dice = Dice::new(seed);
        let (overrun, widest) = (dice.pick(&["kill", "continue"]), dice.pick(&[1, 2, 5, 8]));
        let hosts = dice.pick(&["cores = 8", "count = 8", "count = 2, cores = 4"]);
        let text = format!(
            "hosts = [{{ {hosts} }}]
            users = [{{ workload = {{ kind = 'swf', file = 'log', overrun = '{overrun}' }} }}]"
        );
        let setup = setup_with(&text, &[], &[("log", &log(&mut dice, 50, widest))]);
        for name in ["fcfs", "easy", "conservative"] {
            let plain = plain_batch::starts(&setup, name);
            assert_eq!(run_under(&setup, name).assigns(), plain, "{name}, seed {seed}");
        }
    }
}

/// Three hosts of 4 cores and 8 bytes. Tasks of over 4 cores span them.
fn backfill_case(dice: &mut Dice) -> Setup {
    let tasks = (0..30).map(|index| {
        let (work, estimate, cores) = (dice.amount(8), dice.amount(12), dice.pick(&[1, 1, 2, 3, 4, 6]));
        let (memory, submit) = (dice.pick(&[0, 0, 3, 6]) * if cores > 4 { 2 } else { 1 }, index / 3);
        format!(
            "{{ work = {work}, estimate = {estimate}, cores = {cores}, memory = {memory}, submit = {submit} }}"
        )
    });
    let hosts = "hosts = [{ count = 2, cores = 4, memory = 8, speed = 1 }, { cores = 4, memory = 8, speed = 2 }]";
    setup_with(&with_tasks(hosts, &join(tasks)), &["users.u.workload.overrun=kill"], &[])
}

fn fits_beside(head: &Record, holders: &[&Record]) -> bool {
    let mut free = [(4.0, 8.0); 3];
    for Record { task, parts, .. } in holders {
        for part in parts {
            let (cores, memory) = &mut free[part.node.index()];
            *cores -= f64::from(part.cores);
            *memory -=
                task.request.memory() / f64::from(task.request.cores()) * f64::from(part.cores);
        }
    }
    let (needed, memory) = (f64::from(head.task.request.cores()), head.task.request.memory());
    if needed <= 4.0 {
        return free.iter().any(|free| free.0 >= needed && free.1 >= memory);
    }
    free.iter().map(|free| free.0.min((free.1 * needed / memory).floor())).sum::<f64>() >= needed
}

#[test]
fn easy_never_delays_its_head() {
    let mut passed = 0;
    for seed in 0..300 {
        let records = run_under(&backfill_case(&mut Dice::new(seed)), "easy").seen.attempts;
        for (place, head) in records.iter().enumerate() {
            let earlier = records[..place].iter().map(|record| record.timeline.assign);
            let since = earlier.fold(head.timeline.submit, f64::max);
            // What ran when it became the head, before anything was backfilled around it.
            let running = records.iter().enumerate().filter(|&(other, Record { timeline, .. })| {
                (other < place || timeline.assign < since) && timeline.finish > since
            });
            let running: Vec<_> = running.map(|(_, record)| record).collect();
            let estimated_end = |record: &Record| record.timeline.assign + record.task.estimate;
            let fits_at = |&time: &f64| {
                let holders = running.iter().copied().filter(|record| estimated_end(record) > time);
                fits_beside(head, &holders.collect::<Vec<_>>())
            };
            let times = running.iter().map(|record| estimated_end(record)).chain([since]);
            let promised = times.filter(fits_at).fold(f64::INFINITY, f64::min);
            assert!(head.timeline.assign <= promised * (1.0 + 1e-11), "seed {seed}, task {place}");
            passed += usize::from(head.timeline.assign < since);
        }
    }
    assert!(passed > 1000, "only {passed} tasks were backfilled");
}
