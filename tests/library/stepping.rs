//! The library's `Simulation`, and what policies declare.

use makespan::{Decision, Parameter, Policy, Refused, Scenario, Scheduler, Simulator};

const THREE_TASKS: &str = r#"
    hosts = [{ name = "h", speed = 1 }]
    [[users]]
    start = 100
    workload = { kind = "tasks", tasks = [{ work = 4 }, { work = 2 }, { work = 1, submit = 1 }] }
"#;

fn scenario() -> Scenario {
    Simulator::new().parse(THREE_TASKS).unwrap()
}

#[test]
fn a_caller_steps_a_run_and_reads_its_totals_on_the_way() {
    let mut simulation = scenario().simulation().unwrap();
    let (mut seen, mut finishes) = (Vec::new(), Vec::new());
    while let Some(mut now) =
        simulation.next_decision_with(|task| finishes.extend(task.finish())).unwrap()
    {
        let (time, waiting) = (now.now(), now.waiting());
        let newest = waiting.last().and_then(|job| Some((job, now.fastest_free(job)?)));
        if let Some((job, host)) = newest {
            now.start(job, host).unwrap();
        }
        seen.push((time, waiting.len(), simulation.totals().all().done()));
    }
    assert_eq!(seen, [(0.0, 2, 0), (1.0, 2, 0), (2.0, 2, 1), (3.0, 1, 2), (7.0, 0, 3)]);
    assert_eq!(finishes, [102.0, 103.0, 107.0]);
    assert!(simulation.decision().is_none() && simulation.next_decision().unwrap().is_none());
}

#[test]
fn a_run_goes_on_after_a_refused_action_and_on_another_thread() {
    let mut simulation = scenario().simulation().unwrap();
    let mut now = simulation.next_decision().unwrap().unwrap();
    let (jobs, host) = (now.waiting(), now.nodes().next().unwrap());
    now.start(&jobs[0], host).unwrap();
    let why = now.start(&jobs[1], host).unwrap_err().to_string();
    assert!(why.contains("on `h` at 100 s, but that overbooks its cores"), "{why}");

    let rest = std::thread::spawn(move || {
        simulation.decision().unwrap().enqueue(&jobs[1], host).unwrap();
        while let Some(mut now) = simulation.next_decision().unwrap() {
            now.waiting().iter().for_each(|job| now.enqueue(job, host).unwrap());
        }
        simulation.totals()
    });
    assert_eq!(rest.join().unwrap().all().mean_wait(), Some((0.0 + 4.0 + 5.0) / 3.0));
}

#[test]
fn a_caller_that_starts_nothing_leaves_the_tasks_stuck() {
    let mut simulation = scenario().simulation().unwrap();
    while simulation.next_decision().unwrap().is_some() {}
    assert_eq!(simulation.totals().all().unfinished(), 3);
}

/// Queues everything on the first host at the time that it is given.
struct Late(f64);

impl Scheduler for Late {
    fn decide(&mut self, now: &mut Decision<'_>) -> Result<(), Refused> {
        if now.now() < self.0 {
            return now.wake_at(self.0);
        }
        let host = now.nodes().next().unwrap();
        now.waiting().iter().try_for_each(|job| now.enqueue(job, host))
    }
}

#[test]
fn a_parameter_has_its_default_and_is_held_to_its_type_and_range() {
    let late = Policy::new("late", "", |params| Ok(Late(params.number("at")?.unwrap())));
    let simulator = Simulator::new().policy(late.param(Parameter::number("at", 10.0, 0.0..=50.0)));
    let scenario = simulator.parse(THREE_TASKS).unwrap().set("scheduler.policy=late").unwrap();
    let makespan = |scenario: &Scenario| scenario.run().unwrap().all().makespan();
    assert_eq!(makespan(&scenario), Some(17.0));
    assert_eq!(makespan(&scenario.set("scheduler.params.at=50").unwrap()), Some(57.0));
    for value in ["51", "-1", "soon", "true"] {
        let why = scenario.set(&format!("scheduler.params.at={value}")).unwrap_err().to_string();
        assert!(why.contains("give a number from 0 to 50"), "{why}");
    }
}

#[test]
fn the_order_of_a_queue_can_be_named_as_its_policy_is() {
    let easy = scenario().set("scheduler.policy=easy").unwrap();
    for (order, wait) in [("fcfs", 9.0 / 3.0), ("sjf", 4.0 / 3.0)] {
        let run = easy.set(&format!("scheduler.order={order}")).unwrap().run().unwrap();
        assert_eq!(run.all().mean_wait(), Some(wait), "{order}");
    }
}

#[test]
fn a_decision_is_shared_only_while_it_is_lent() {
    let (mut simulation, shared) =
        (scenario().simulation().unwrap(), makespan::SharedDecision::default());
    while let Some(mut now) = simulation.next_decision().unwrap() {
        let start_newest = |now: &mut Decision<'_>| {
            let job = *now.waiting().last()?;
            now.start(&job, now.fastest_free(&job)?).ok()
        };
        let fails = || shared.lend(&mut now, || panic!("the run must outlive this"));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(fails)).is_err());
        assert!(shared.lend(&mut now, || shared.with(start_newest)).is_some());
        assert!(shared.with(|now| now.now()).is_none());
    }
    // The tasks start at 0, 2 and 3 s, and the second to start came at 1 s.
    assert_eq!(simulation.totals().all().mean_wait(), Some((0.0 + 1.0 + 3.0) / 3.0));
}

#[test]
fn a_long_run_is_cancelled_on_each_path_through_the_engine() {
    use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

    for gap in ["0", "{ law = 'exponential', mean = 1 }"] {
        let polls = AtomicU32::new(0);
        let simulator = Simulator::new().cancel_when(move || polls.fetch_add(1, Relaxed) > 0);
        let scenario = simulator.parse(&format!(
            "hosts = [{{ cores = 2 }}]
            [[users]]
            workload.kind = 'random'
            workload.count = 1.2e6
            workload.duration = {{ law = 'exponential', mean = 1 }}
            workload.interarrival = {gap}"
        ));
        let scenario = scenario.unwrap();
        assert!(
            scenario
                .compare(["fcfs", "easy"], &Default::default())
                .is_err_and(|it| it.is_cancelled())
        );
        assert!(scenario.run().is_err_and(|error| error.is_cancelled()));
    }
}

#[test]
fn a_scenario_in_memory_survives_a_bundle_and_gives_its_tasks_as_columns() {
    let text = "hosts = [{}]\nusers = [{ workload = { kind = 'tasks', file = 'given' } }]";
    let data = [("given".to_owned(), b"duration\n4\n2\n"[..].into())];
    let bundle = Simulator::new().parse_with(text, "", &data).unwrap().bundle().unwrap();
    let tasks = Simulator::new().unbundle(bundle, "").unwrap().run().unwrap().tasks().unwrap();
    assert_eq!(tasks.column("finish").unwrap().cells(), &makespan::Cells::Numbers(vec![4.0, 6.0]));
    assert_eq!(tasks.column("deadline").unwrap().present(), [false; 2]);
}
