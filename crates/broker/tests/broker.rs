//! The broker alone, with the test in the part of the engine.

use std::sync::Arc;

use makespan_broker::{Broker, Job, Needs, NodeChoice, RunId, StandingOrder, Ties};
use makespan_host::Machines;
use makespan_model::{
    Capacity, Edge, HostGroup, Naming, Outage, Overrun, Placement, Platform, Resources,
    SchedulerSpec, Setup, Sharing, State, Task, TaskList, TaskRef, User, Workload, node_id,
};

/// One host of each speed, with so many cores and 8 bytes.
fn platform(speeds: &[f64], cores: u32) -> Platform {
    let host = |(index, &speed): (usize, &f64)| {
        let capacity = Capacity { resources: request(cores, 8.0), speed, sharing: Sharing::Space };
        HostGroup::new(Naming::new(&format!("h{index}"), None), capacity)
    };
    Platform { hosts: speeds.iter().enumerate().map(host).collect(), ..Platform::default() }
}

fn request(cores: u32, memory: f64) -> Resources {
    Resources::NONE.with_cores(cores).with_memory(memory)
}

fn works(works: &[f64]) -> TaskList {
    TaskList { tasks: works.iter().map(|&work| Task::new(work)).collect(), ..TaskList::default() }
}

/// A broker to which each user has submitted a list, with the first decision open.
fn broker(platform: Platform, lists: &[TaskList]) -> Broker {
    broker_with(Needs::default(), platform, lists)
}

fn broker_with(needs: Needs, platform: Platform, lists: &[TaskList]) -> Broker {
    let user = |(index, list): (usize, &TaskList)| User {
        name: format!("u{index}"),
        start: 0.0,
        workload: Workload::Listed(Arc::new(list.clone())),
    };
    let users = lists.iter().enumerate().map(user).collect();
    let setup =
        Setup { seed: 1, platform: Arc::new(platform), scheduler: SchedulerSpec::named(""), users };
    let mut machines = Machines::new(&setup.platform, Placement::FirstFit);
    machines.start_failures(1).unwrap();
    let mut broker = Broker::new(setup, 0.0, machines, needs);
    for (source, list) in (0..).zip(lists) {
        for (index, task) in (0..).zip(&list.tasks) {
            broker.submit_listed(TaskRef { source, index }, std::slice::from_ref(task));
        }
    }
    assert!(broker.open_decision(0.0, false));
    broker
}

/// Closes the decision, and gives what it started.
fn close(broker: &mut Broker) -> Vec<RunId> {
    broker.close_decision();
    let started = broker.started().to_vec();
    broker.take_messages();
    started
}

/// The user, index and host of a task that runs.
fn describe(broker: &Broker, id: RunId) -> (u32, u64, usize) {
    let allocation = &broker.allocations()[id];
    (allocation.name.source, allocation.name.index, allocation.first.node.index())
}

#[test]
fn a_refused_action_changes_nothing() {
    let task = Task { request: request(1, 5.0), ..Task::new(1.0) };
    let mut broker = broker(
        platform(&[1.0, 1.0], 2),
        &[TaskList { tasks: vec![task; 2], ..TaskList::default() }],
    );
    let mut now = broker.decision();
    let [first, second] = now.waiting()[..] else { panic!("two jobs wait") };
    now.start(&first, node_id(0)).unwrap();
    let free = now.node(node_id(0)).free();
    let why = now.start(&second, node_id(0)).unwrap_err().to_string();
    assert!(why.ends_with("overbooks its memory: it needs 5 B and finds 3 B free"), "{why}");
    assert!(now.start(&first, node_id(1)).is_err() && now.start(&second, node_id(2)).is_err());
    assert_eq!((now.node(node_id(0)).free(), now.waiting().len()), (free, 1));
    now.start(&second, node_id(1)).unwrap();
    assert_eq!(close(&mut broker).len(), 2);
}

#[test]
fn a_wide_task_spreads_its_memory_with_its_cores() {
    let task = Task { request: request(6, 18.0), ..Task::new(6.0) };
    let mut broker = broker(
        platform(&[1.0, 2.0, 3.0], 4),
        &[TaskList { tasks: vec![task], ..TaskList::default() }],
    );
    let mut now = broker.decision();
    let id = now.start(&now.waiting()[0], node_id(0)).unwrap();
    // Eight bytes go with two of its cores, so it needs all hosts, the fastest first.
    let expected = [0, 2, 1].map(|host| (node_id(host), request(2, 6.0)));
    assert_eq!(Vec::from_iter(now.holdings(id)), expected);
    assert_eq!(now.run(id).unwrap().duration(), 6.0);
}

#[test]
fn a_standing_order_is_served_without_asking_and_hands_cores_over() {
    let mut broker =
        broker(platform(&[1.0], 1), &[works(&[3.0, 1.0, 1.0]), works(&[1.0, 1.0, 2.0])]);
    let order = StandingOrder::new(NodeChoice::Fastest, Ties::Interleave);
    broker.decision().delegate_arrivals(order, |_, job| job.work());
    let mut served = Vec::new();
    while let [id] = close(&mut broker)[..] {
        served.push(describe(&broker, id));
        assert!(!broker.finish(id, State::Done));
        assert!(!broker.open_decision(served.len() as f64, false));
    }
    assert_eq!(served, [(0, 1, 0), (1, 0, 0), (0, 2, 0), (1, 1, 0), (1, 2, 0), (0, 0, 0)]);
    assert_eq!(broker.handovers(), 5);
}

#[test]
fn a_child_arrives_when_its_parent_is_done_and_fails_with_it() {
    let edge = |parent, child| Edge { parent, child, bytes: 0.0 };
    let list = TaskList { edges: vec![edge(0, 1), edge(1, 2)], ..works(&[1.0, 2.0, 3.0]) };
    let mut broker = broker(platform(&[1.0], 4), &[list]);
    for (work, state) in [(1.0, State::Done), (2.0, State::Killed)] {
        let mut now = broker.decision();
        assert_eq!(Vec::from_iter(now.arrivals().map(|job| job.work())), [work]);
        let id = now.start(&now.waiting()[0], node_id(0)).unwrap();
        close(&mut broker);
        broker.finish(id, state);
        broker.open_decision(work, false);
    }
    let now = broker.decision();
    assert_eq!((now.waiting().len(), now.dropped().count()), (0, 1));
}

#[test]
fn a_failure_returns_what_ran_and_what_was_queued_in_the_order_of_arrival() {
    let mut platform = platform(&[1.0, 1.0], 1);
    platform.failures.outages = vec![Outage { hosts: 0..1, at: 1.0, duration: f64::INFINITY }];
    let mut broker = broker(platform, &[works(&[5.0, 6.0, 7.0, 8.0])]);
    let mut now = broker.decision();
    let jobs = now.waiting();
    for job in [jobs[1], jobs[2], jobs[0]] {
        now.enqueue(&job, node_id(0)).unwrap();
    }
    let [lost] = close(&mut broker)[..] else { panic!("one task runs") };
    broker.advance_outages(&mut Vec::new()).unwrap();
    assert!(broker.finish(lost, State::Failed));
    assert!(broker.open_decision(1.0, false));
    let now = broker.decision();
    assert_eq!(Vec::from_iter(now.returned().map(|job| job.work())), [5.0, 6.0, 7.0]);
    assert_eq!(Vec::from_iter(now.waiting().iter().map(Job::work)), [5.0, 6.0, 7.0, 8.0]);
}

#[test]
fn a_priority_that_is_no_number_goes_last_whatever_its_sign() {
    let mut broker = broker(platform(&[1.0], 8), &[works(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0])]);
    let priorities = [-f64::NAN, f64::NAN, f64::INFINITY, 0.0, -0.0, -1.0];
    let order = StandingOrder::new(NodeChoice::Fastest, Ties::Fifo);
    broker.decision().delegate_arrivals(order, |_, job| priorities[job.work() as usize]);
    let started = close(&mut broker).into_iter().map(|id| describe(&broker, id).1);
    assert_eq!(Vec::from_iter(started), [5, 3, 4, 2, 0, 1]);
}

#[test]
fn a_job_of_another_run_is_refused() {
    let mut other = broker(platform(&[1.0], 1), &[works(&[1.0]), works(&[1.0])]);
    let foreign = other.decision().waiting()[1];
    let mut broker = broker(platform(&[1.0], 1), &[works(&[1.0])]);
    let why = broker.decision().start(&foreign, node_id(0)).unwrap_err().to_string();
    assert!(why.starts_with("started a task of another run on `h0`"), "{why}");
}

/// A parent that is submitted again when it is killed, and its child.
fn resubmitted_parent() -> TaskList {
    let mut list =
        TaskList { edges: vec![Edge { parent: 0, child: 1, bytes: 0.0 }], ..works(&[5.0, 6.0]) };
    list.tasks[0].estimate = 1.0;
    list.tasks[0].nature.overrun = Overrun::Resubmit;
    list
}

const PLANS_AHEAD: Needs = Needs { plans_ahead: true, binds_to_hosts: false, bytes_per_task: 0 };

#[test]
fn a_parent_that_was_killed_in_a_queue_comes_back_ahead_of_its_child() {
    let mut platform = platform(&[1.0, 1.0], 1);
    platform.failures.outages = vec![Outage { hosts: 0..1, at: 1.0, duration: f64::INFINITY }];
    let mut broker = broker_with(PLANS_AHEAD, platform, &[resubmitted_parent()]);
    let mut now = broker.decision();
    for job in now.waiting() {
        now.enqueue(&job, node_id(0)).unwrap();
    }
    let [parent] = close(&mut broker)[..] else { panic!("the parent runs") };
    assert_eq!(broker.queued(), 1);
    broker.advance_outages(&mut Vec::new()).unwrap();
    assert!(broker.finish(parent, State::Killed));
    broker.open_decision(1.0, false);
    assert_eq!(Vec::from_iter(broker.decision().returned().map(|job| job.work())), [5.0, 6.0]);
}

#[test]
fn a_child_names_the_next_attempt_of_its_killed_parent() {
    let mut broker = broker_with(PLANS_AHEAD, platform(&[1.0], 1), &[resubmitted_parent()]);
    let mut now = broker.decision();
    let id = now.start(&now.waiting()[0], node_id(0)).unwrap();
    close(&mut broker);
    assert!(broker.finish(id, State::Killed));
    broker.open_decision(1.0, false);
    let now = broker.decision();
    let [child, parent] = now.waiting()[..] else { panic!("two jobs wait") };
    assert_eq!(Vec::from_iter(now.parents(&child)), [(parent.id(), 0.0)]);
}
