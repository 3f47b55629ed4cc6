//! The searches that only many hosts or long queues call for, against plain versions of their rules.

use makespan_broker::{Decision, Job, NodeId, Policy, Resources, Running, instant_end};
use makespan_model::{Order, Placement, Setup, dominant_amount};

use crate::plain_batch;
use crate::random_scenarios::{Dice, log};
use crate::support::{
    Outcome, Recorder, custom, join, run_counting, run_under, setup, setup_with, try_run,
    with_tasks,
};

fn schedule(outcome: &Outcome) -> Vec<(Option<NodeId>, f64)> {
    outcome.each(|timeline| (timeline.node, timeline.assign))
}

/// Sixty hosts that differ in some ways, of which two in three are in partition `p`.
fn many_hosts(dice: &mut Dice) -> Setup {
    let [speeds, links] = [(); 2].map(|()| dice.pick(&[1, 3, 30]));
    let hosts = join((0..60).map(|host| {
        let [speed, bandwidth, latency] = [speeds, links, links].map(|count| 1 + dice.below(count));
        format!(
            "{{ name = 'h{host}', cores = {}, gpus = 2, memory = 8, speed = {speed}, \
             link = {{ bandwidth = {bandwidth}, latency = {} }} }}\n",
            dice.pick(&[4, 7]),
            latency as f64 / 32.0,
        )
    }));
    let tasks = join((0..250).map(|_| {
        format!(
            "{{ {} = {}, submit = {}, cores = {}, memory = {}, input = {}, output = {}{} }}\n",
            dice.pick(&["work", "work", "duration"]),
            8.0 * dice.amount(8),
            dice.below(8),
            dice.pick(&[1, 1, 3]),
            dice.pick(&[0, 3, 5, 7]),
            dice.pick(&[0, 1, 40]),
            dice.pick(&[0, 9]),
            dice.pick(&["", "", ", gpus = 1", ", gpus = 2", ", partition = 'p'"]),
        )
    }));
    let members = join((0..60).filter(|host| host % 3 > 0).map(|host| format!("'h{host}'")));
    let rest = format!(
        "hosts = [{hosts}]
        partitions = [{{ name = 'p', hosts = [{members}] }}]
        network.bandwidth = 1
        failures.outages = [{{ host = 'h1', at = 2, duration = 3 }}]
        scheduler.placement = '{}'",
        dice.pick(&["first-fit", "first-fit", "best-fit", "worst-fit"]),
    );
    setup(&with_tasks(&rest, &tasks))
}

fn check_choices(decision: &Decision<'_>, job: &Job, rule: Placement) {
    let is_free = |&node: &NodeId| {
        job.request().fits(decision.node(node).free())
            && !(job.has_constraints() && node.index() % 3 == 0)
    };
    let free = Vec::from_iter(decision.nodes().filter(is_free));
    let mut listed = Vec::from_iter(decision.free_nodes(job));
    listed.sort_unstable();
    assert_eq!(listed, free);
    let capacities = decision.nodes().map(|node| decision.node(node).capacity());
    let largest = capacities.fold(Resources::NONE, Resources::max);
    let left = |node| match (rule, decision.node(node).free()) {
        (Placement::FirstFit, _) => 0.0,
        (Placement::BestFit, free) => dominant_amount(job.request(), largest, free),
        (Placement::WorstFit, free) => -dominant_amount(job.request(), largest, free),
    };
    for (chosen, sign) in [(decision.fastest_free(job), 1.0), (decision.slowest_free(job), -1.0)] {
        let key = |&node: &NodeId| (sign * decision.time_on(job, node), left(node));
        let best = free.iter().copied().min_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
        assert_eq!(chosen, best);
    }
    let longest = decision.nodes().map(|node| decision.time_on(job, node)).fold(0.0, f64::max);
    assert_eq!(decision.estimate(job), longest);
}

#[test]
fn searching_the_trees_of_nodes_equals_a_scan() {
    for seed in 0..24 {
        let setup = many_hosts(&mut Dice::new(seed));
        let rule = setup.scheduler.placement;
        let policy = custom(move |decision| {
            for job in decision.waiting() {
                check_choices(decision, &job, rule);
                let Some(node) = decision.fastest_free(&job) else { break };
                decision.start(&job, node)?;
            }
            Ok(())
        });
        let (outcome, shortcuts) = run_counting(true, &setup, &policy, Recorder::default());
        assert_eq!((outcome.summary.all.done, shortcuts.searched_trees), (250, true), "{seed}");
    }
}

/// EASY on equal hosts, for tasks that each run on one.
fn plain_easy(order: Order) -> Policy {
    let mut usage = [0.0; 3];
    let size = |request: Resources| f64::from(request.cores().max(8 * request.gpus()));
    custom(move |decision| {
        let (now, user) = (decision.now(), |job: &Job| job.user().index());
        for ended in decision.completions() {
            let correction = now - ended.assign() - ended.estimate();
            usage[ended.user().index()] += size(ended.request()) * correction;
        }
        let mut queue = decision.waiting();
        let head = loop {
            let first = |own| queue.iter().filter(|job| user(job) == own).map(Job::arrival).min();
            let firsts = [0, 1, 2].map(first);
            let key = |job: &Job| match order {
                Order::Arrival => (0.0, None, job.arrival()),
                Order::ShortestFirst => (decision.estimate(job), None, job.arrival()),
                Order::FairShare => (usage[user(job)], firsts[user(job)], job.arrival()),
            };
            queue.sort_by(|a, b| key(a).partial_cmp(&key(b)).unwrap());
            if queue.is_empty() {
                return Ok(());
            }
            let head = queue.remove(0);
            let Some(node) = decision.fastest_free(&head) else { break head };
            usage[user(&head)] += size(head.request()) * decision.estimate(&head);
            decision.start(&head, node)?;
        };
        let mut ends =
            Vec::from_iter(decision.running().map(|run| (run.assign() + run.estimate(), run)));
        ends.sort_by(|a, b| a.0.total_cmp(&b.0).then(a.1.id().cmp(&b.1.id())));
        let free_at = |time: f64, node| {
            let mut free = decision.node(node).free();
            let ended = ends.iter().filter(|(end, run)| *end <= time && run.node() == node);
            ended.for_each(|(_, run)| free += run.request());
            free
        };
        let suffices = |&(end, run): &(f64, Running)| {
            head.request().fits(free_at(end, run.node())).then_some((end, run.node()))
        };
        let (shadow, reserved) = ends.iter().find_map(suffices).unwrap();
        let mut spare = free_at(shadow, reserved);
        spare -= head.request();
        for job in queue {
            let is_late = now + decision.estimate(&job) > instant_end(shadow);
            let is_open = |&node: &NodeId| {
                job.request().fits(decision.node(node).free())
                    && (!is_late || node != reserved || job.request().fits(spare))
            };
            let Some(node) = decision.nodes().find(is_open) else { continue };
            if is_late && node == reserved {
                spare -= job.request();
            }
            usage[user(&job)] += size(job.request()) * decision.estimate(&job);
            decision.start(&job, node)?;
        }
        Ok(())
    })
}

#[test]
fn easy_passes_over_no_task_that_a_plain_twin_starts() {
    for seed in 0..12 {
        // Its amounts are not round, so that no two tasks end together.
        let dice = &mut Dice::new(3 * seed);
        // One size fills three levels of its tree.
        let (count, widths) = if seed < 2 { (700, &[3][..]) } else { (200, &[1, 2, 3, 5][..]) };
        let tasks = join((0..count).map(|index| {
            let work = dice.amount(8);
            format!(
                "{{ work = {work}, estimate = {}, submit = {}, cores = {}, memory = {}, gpus = {}, \
                 user = 'u{}' }}\n",
                work + dice.amount(8),
                index / 50,
                dice.pick(widths),
                1 + dice.below(14),
                usize::from(seed >= 2 && dice.one_in(3)),
                index % 3,
            )
        }));
        let rest = "hosts = [{ count = 3, cores = 8, gpus = 1, memory = 16, speed = 1 }]
            scheduler = { policy = 'easy', params.half_life = 0 }";
        let mut setup = setup(&with_tasks(rest, &tasks));
        let order = [Order::Arrival, Order::ShortestFirst, Order::FairShare][seed as usize % 3];
        setup.scheduler.order = order;
        let easy = schedule(&run_under(&setup, "easy"));
        setup.scheduler.params = Default::default();
        assert_eq!(easy, schedule(&try_run(&setup, &plain_easy(order)).unwrap()), "seed {seed}");
    }
}

fn overloaded_log(seed: u64) -> Setup {
    let text = "hosts = [{ cores = 12 }]
        users = [{ workload = { kind = 'swf', file = 'log', overrun = 'kill' } }]";
    setup_with(text, &[], &[("log", &log(&mut Dice::new(seed), 160, 9))])
}

#[test]
fn long_plans_start_as_in_the_plain_twin() {
    for seed in 0..10 {
        let setup = overloaded_log(seed);
        for name in ["easy", "conservative"] {
            let plain = plain_batch::starts(&setup, name);
            assert_eq!(run_under(&setup, name).assigns(), plain, "{name}, seed {seed}");
        }
    }
}

#[test]
fn replanning_starts_what_a_whole_plan_does() {
    // It books each whole second of twelve cores.
    let plain = custom(|decision| {
        let (mut held, mut queue) = (vec![0; 3000], decision.waiting());
        for run in decision.running() {
            let left = (run.assign() + run.estimate() - decision.now()) as usize;
            held[..left].iter_mut().for_each(|held| *held += run.cores());
        }
        queue.sort_by(|a, b| decision.estimate(a).total_cmp(&decision.estimate(b)));
        for job in queue {
            let length = decision.estimate(&job) as usize;
            let has_room = |seconds: &[u32]| seconds.iter().all(|held| held + job.cores() <= 12);
            let start = held.windows(length).position(has_room).unwrap();
            held[start..][..length].iter_mut().for_each(|held| *held += job.cores());
            if start == 0 {
                decision.start(&job, decision.fastest_free(&job).unwrap())?;
            }
        }
        Ok(())
    });
    for seed in 0..6 {
        let mut setup = overloaded_log(seed);
        setup.scheduler.order = Order::ShortestFirst;
        let plain = try_run(&setup, &plain).unwrap();
        assert_eq!(run_under(&setup, "conservative").assigns(), plain.assigns(), "seed {seed}");
    }
}

/// Sufferage or Max-Min for one bag on hosts of one core, which weighs every task on every host.
fn plain_mapping(suffers: bool) -> Policy {
    custom(move |decision| {
        let (mut open, mut ready) = (decision.waiting(), vec![0.0; decision.nodes().len()]);
        while !open.is_empty() {
            let weigh = |(place, job): (usize, &Job)| {
                let end = |node: NodeId| (ready[node.index()] + decision.time_on(job, node), node);
                let mut ends = Vec::from_iter(decision.nodes().map(end));
                ends.sort_by(|a, b| a.0.total_cmp(&b.0));
                let second = ends.get(1).map_or(f64::INFINITY, |end| end.0);
                (if suffers { second - ends[0].0 } else { ends[0].0 }, place, ends[0])
            };
            let needs = open.iter().enumerate().map(weigh);
            let (_, place, (end, node)) = needs.min_by(|a, b| b.0.total_cmp(&a.0)).unwrap();
            ready[node.index()] = end;
            decision.enqueue(&open.remove(place), node)?;
        }
        Ok(())
    })
}

#[test]
fn mapping_a_bag_by_bisection_equals_a_plain_twin_to_the_last_bit() {
    for seed in 0..45 {
        let dice = &mut Dice::new(seed);
        let (speeds, links) = (dice.pick(&[1, 2, 7]), dice.pick(&[1, 1, 3]));
        let hosts = join((0..dice.pick(&[1, 2, 6, 6, 6])).map(|_| {
            let (speed, bandwidth) = (1 + dice.below(speeds), 1 + dice.below(links));
            format!("{{ speed = {speed}, link.bandwidth = {bandwidth} }}")
        }));
        let size = dice.pick(&["work", "work", "duration"]);
        let tasks = join((0..120).map(|_| {
            let (amount, input, memory) =
                (dice.amount(60), dice.pick(&[1, 1, 1, 20]), dice.below(3));
            format!("{{ {size} = {amount}, input = {input}, memory = {memory} }}")
        }));
        let setup =
            setup(&with_tasks(&format!("hosts = [{hosts}]\nnetwork.bandwidth = 1"), &tasks));
        for name in ["sufferage", "ect-max-min"] {
            let plain = try_run(&setup, &plain_mapping(name == "sufferage")).unwrap();
            assert_eq!(schedule(&run_under(&setup, name)), schedule(&plain), "{name}, seed {seed}");
        }
    }
}
