//! Tasks on VMs that share hosts, wait for room and migrate: cases worked out by hand, and a plain
//! integration of the rules over random runs.

use std::collections::BTreeMap;

use makespan_broker::{Decision, NodeChoice, Trait, policy_info};
use makespan_engine::Observer;
use makespan_kernel::Stream;
use makespan_model::{CloudEvent, Directory, Event, NodeId, State, TaskRef, Timestamp};
use makespan_scenario::Scenario;

use crate::consolidation::{Log, metric, watch};
use crate::support::{Outcome, Recorder, assert_close, custom, policy, run, setup, with_tasks};

#[track_caller]
fn assert_finishes(outcome: &Outcome, expected: &[f64]) {
    assert_eq!(outcome.finishes().len(), expected.len());
    for (found, expected) in outcome.finishes().into_iter().zip(expected) {
        assert_close(found, *expected, 1e-12, "finish");
    }
}

#[test]
fn tasks_slow_down_while_their_host_is_overloaded() {
    let cloud =
        "hosts = [{ overcommit = 2, power = { idle = 100, full = 200 } }]\nvms = [{ count = 2 }]";
    let outcome = run(&with_tasks(cloud, "{ duration = 10 }, { submit = 2, duration = 4 }"));
    assert_finishes(&outcome, &[14.0, 10.0]);
    let found = ["slatah", "energy", "utilisation"].map(|key| metric(&outcome.summary, key));
    assert_eq!(found, [8.0 / 14.0, 200.0 * 14.0, 1.0]);
}

#[test]
fn a_neighbours_load_slows_tasks_until_its_samples_end() {
    // At 50% beside a full VM, each gets two thirds.
    for (percent, step, finish) in
        [("50, 0", 9, 13.0), ("50, 50", 3, 12.0), ("50, 100, 0", 3, 12.5)]
    {
        let cloud = format!(
            "hosts = [{{ overcommit = 2 }}]\nvms = [{{ load = {{ percent = [{percent}], step = {step} }} }}, {{}}]"
        );
        assert_finishes(&run(&with_tasks(&cloud, "{ duration = 10 }")), &[finish]);
    }
}

const TWO_HOSTS: &str =
    "hosts = [{ name = 'h', count = 2, cores = 4, power = { idle = 100, full = 200 } }]
    vms = [{ host = 'h-0', memory = '1 GB' }, { host = 'h-1', memory = '1 GB' }]";

#[test]
fn a_task_goes_on_while_its_vm_migrates() {
    let cloud = format!("{TWO_HOSTS}\nconsolidation = {{ bandwidth = '100 MB/s', every = 100 }}");
    let outcome = run(&with_tasks(&cloud, "{ duration = 150 }, { duration = 150 }"));
    // The first VM moves from 100 to 110 s, in which it loses a tenth.
    assert_finishes(&outcome, &[151.0, 150.0]);
    let joules = [110.0 * 125.0, 110.0 * 125.0 + 40.0 * 150.0 + 125.0];
    for (found, expected) in outcome.summary.host_energy.iter().zip(joules) {
        assert_close(*found, expected, 1e-12, "energy");
    }
    assert_close(metric(&outcome.summary, "pdm"), 1.0 / 301.0, 1e-12, "pdm");
}

#[test]
fn inputs_and_outputs_use_the_links_of_the_host_of_their_time() {
    let cloud = format!("{TWO_HOSTS}\nconsolidation.every = 100\nnetwork.bandwidth = '100 MB/s'");
    let text = with_tasks(
        &cloud,
        "{ duration = 150, input = '100 MB', output = '300 MB' }, { duration = 150 }",
    );
    let outcome = run(&text);
    assert_finishes(&outcome, &[1.0 + 151.0 + 3.0, 150.0]);
    let (names, mut megabytes) = (Directory::new(&setup(&text).platform), BTreeMap::new());
    outcome.summary.each_link(|link| _ = megabytes.insert(link.name(&names), link.bytes / 1e6));
    let of_hosts = ["hub -> h-0", "h-0 -> hub", "hub -> h-1", "h-1 -> hub"]
        .map(|link| megabytes.get(link).copied());
    assert_eq!(of_hosts, [100.0, 1000.0, 1000.0, 300.0].map(Some), "{megabytes:?}");
}

#[test]
fn migrations_share_the_network_and_one_that_is_cut_short_frees_it() {
    let load = "memory = '1 GB', load = { percent = [10, 10], step = 100 }";
    for (lifetime, landings) in [(500, vec![120.0, 120.0]), (104, vec![112.0])] {
        let text = format!(
            "hosts = [{{ name = 'h', count = 2, cores = 4, power = {{ idle = 100, full = 200 }} }}]
            vms = [{{ host = 'h-0', {load} }}, {{ host = 'h-0', lifetime = {lifetime}, {load} }}, {{ count = 3, host = 'h-1', {load} }}]
            consolidation = {{}}
            network.bandwidth = '100 MB/s'"
        );
        assert_eq!(watch(&setup(&text)).1.times("land"), landings);
    }
}

#[test]
fn a_vm_that_runs_tasks_waits_for_room() {
    let cloud = |patience| {
        format!(
            "hosts = [{{}}]\nvms = [{{ lifetime = 30 }}, {{ name = 'b', boot = 2, max_wait = {patience} }}]"
        )
    };
    let outcome = run(&with_tasks(&cloud(30), "{ duration = 5, on = 'b' }"));
    assert_finishes(&outcome, &[37.0]);
    assert_eq!(metric(&outcome.summary, "mean_vm_wait"), 15.0);
    let outcome = run(&with_tasks(&cloud(29), "{ duration = 5, on = 'b' }"));
    assert_eq!(
        (outcome.states(), metric(&outcome.summary, "refused_vms")),
        (vec![State::Stuck], 1.0)
    );
}

#[test]
fn groups_that_scale_take_turns_on_one_host() {
    let group = "scale = { max = 3, target = 0.5, every = 10, cooldown = 0 }";
    let cloud = format!(
        "hosts = [{{ cores = 3 }}]\nvms = [{{ name = 'a', {group} }}, {{ name = 'b', {group} }}]"
    );
    let tasks = "{ duration = 20, on = 'a-0' }, { submit = 10, duration = 40, on = 'b-0' }";
    let (_, log) = watch(&setup(&with_tasks(&cloud, tasks)));
    // b asks for a second VM at 20 s, and gets the room that a gives back at 30 s.
    assert_eq!(log.times("request"), [0.0, 0.0, 10.0, 20.0]);
    assert_eq!(log.times("place"), [0.0, 0.0, 10.0, 30.0]);
}

fn run_declaring(
    text: &str,
    decide: impl FnMut(&mut Decision<'_>) -> Result<(), makespan_broker::Refused>
    + Clone
    + Send
    + Sync
    + 'static,
) -> Result<(Outcome, Log), makespan_engine::Error> {
    let policy = custom(decide).with(Trait::PlacesVms).with(Trait::MigratesVms);
    let (set, infos) = (["scheduler.policy=custom".to_owned()], [policy_info(&policy)]);
    let scenario = Scenario::parse(text, "test.toml", "".as_ref(), &set, &infos).unwrap();
    let mut log = Log::default();
    makespan_engine::run(scenario.setup(), &policy, Some(&mut log))?;
    Ok((Outcome::new(scenario.setup(), &policy, Recorder::default())?, log))
}

const LEFT_TO_POLICY: &str = "hosts = [{ name = 'h', count = 3, memory = '1 GB', power = { idle = 1, full = 2, wake_time = 5 } }]
    vms = [{ name = 'v', count = 2, memory = '1 GB', max_wait = 0 }]
    consolidation = { bandwidth = '100 MB/s', every = 100 }";

#[test]
fn a_policy_places_and_migrates_vms() {
    let text = with_tasks(LEFT_TO_POLICY, "{ duration = 150 }, { duration = 25 }");
    let (outcome, log) = run_declaring(&text, |now| {
        now.delegate_in_order(NodeChoice::Fastest);
        let mut cloud = now.cloud().unwrap();
        for vm in cloud.waiting() {
            cloud.place(vm.id, (0..3).rfind(|&host| cloud.can_place(vm.id, host)).unwrap())?;
        }
        if cloud.is_round() {
            let [busy, idle] = cloud.vms()[..] else { panic!() };
            assert_eq!((busy.demand, cloud.history(idle.id)), (1e9, vec![2.5e8; 2]));
            cloud.migrate(busy.id, 0)?;
            assert_eq!(
                Vec::from_iter(cloud.hosts().iter().map(|it| it.utilisation())),
                [1.0, 0.25, 0.0]
            );
        }
        Ok(())
    })
    .unwrap();
    assert_finishes(&outcome, &[151.0, 25.0]);
    assert_eq!([log.times("sleep"), log.times("land")], [vec![0.0, 115.0], vec![115.0]]);
}

#[test]
fn a_bad_action_on_a_vm_ends_the_run_and_is_named() {
    let text = with_tasks(LEFT_TO_POLICY, "{ duration = 150 }");
    for (hosts, target, fault) in [
        ([0, 0], 2, "placed `v-1` on `h-0` at 0 s, but it has no room there"),
        ([0, 7], 2, "placed `v-1` on host 7 at 0 s, but there is no such host"),
        ([0, 1], 0, "moved `v-0` to `h-0` at 100 s, but it is there already"),
        ([0, 1], 1, "moved `v-0` to `h-1` at 100 s, but its memory does not fit there"),
    ] {
        let error = run_declaring(&text, move |now| {
            now.delegate_in_order(NodeChoice::Fastest);
            let mut cloud = now.cloud().unwrap();
            cloud.waiting().iter().zip(hosts).for_each(|(vm, host)| _ = cloud.place(vm.id, host));
            if cloud.is_round() { cloud.migrate(cloud.vms()[0].id, target) } else { Ok(()) }
        });
        let error = error.unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

const HOSTS: usize = 4;
const PERCENTS: [f64; 6] = [10.0, 90.0, 40.0, 100.0, 0.0, 70.0];
const STEP: f64 = 50.0;
/// The first VMs have that load, and the others run tasks. Hosts and VMs have two cores each.
const LOADED: usize = 3;

/// Applies the rules of docs/clouds.md from event to event, with nothing kept but the state.
#[derive(Default)]
struct PlainCloud {
    time: f64,
    hosts: BTreeMap<NodeId, usize>,
    /// The VMs that have booted, and whether each migrates.
    running: BTreeMap<NodeId, bool>,
    asleep: [bool; HOSTS],
    nodes: BTreeMap<TaskRef, NodeId>,
    /// The seconds of work that each computing task has left.
    computing: BTreeMap<TaskRef, f64>,
    works: BTreeMap<TaskRef, f64>,
    left_at_end: BTreeMap<TaskRef, f64>,
    joules: f64,
    overloaded: f64,
    done: u32,
    slowed_in_flight: bool,
}

impl PlainCloud {
    fn tasks_on(&self, vm: NodeId) -> f64 {
        self.computing.keys().filter(|task| self.nodes[task] == vm).count() as f64
    }

    fn cores_wanted(&self, host: usize, sample: usize) -> f64 {
        let of_vm = |&vm: &NodeId| match vm.index() - HOSTS {
            ..LOADED => 2.0 * PERCENTS[sample.min(PERCENTS.len() - 1)] / 100.0,
            _ => self.tasks_on(vm).min(2.0),
        };
        self.running.keys().filter(|vm| self.hosts[vm] == host).map(of_vm).sum()
    }

    fn pass_until(&mut self, time: f64) {
        while self.time < time {
            let sample = (self.time / STEP) as usize;
            let until = time.min((sample + 1) as f64 * STEP);
            let seconds = until - self.time;
            let loads: [f64; HOSTS] =
                std::array::from_fn(|host| self.cores_wanted(host, sample) / 2.0);
            for (load, is_asleep) in loads.into_iter().zip(self.asleep) {
                self.joules +=
                    seconds * if is_asleep { 7.0 } else { 100.0 + 200.0 * load.min(1.0) };
                self.overloaded += if load > 1.0 + 1e-9 { seconds } else { 0.0 };
            }
            for task in Vec::from_iter(self.computing.keys().copied()) {
                let vm = self.nodes[&task];
                let in_flight = if self.running[&vm] { 0.9 } else { 1.0 };
                let rate = in_flight
                    / loads[self.hosts[&vm]].max(1.0)
                    / (self.tasks_on(vm) / 2.0).max(1.0);
                self.slowed_in_flight |= self.running[&vm];
                *self.computing.get_mut(&task).unwrap() -= rate * seconds;
            }
            self.time = until;
        }
    }

    fn follow(&mut self, event: CloudEvent) {
        match event {
            CloudEvent::Place(vm, host) => _ = self.hosts.insert(vm, host.index()),
            CloudEvent::Ready(vm) => _ = self.running.insert(vm, false),
            CloudEvent::Migrate(vm, _) => assert_eq!(self.running.insert(vm, true), Some(false)),
            CloudEvent::Land(vm, host) => {
                assert_eq!(self.running.insert(vm, false), Some(true));
                self.hosts.insert(vm, host.index());
            }
            CloudEvent::Release(vm) => _ = self.running.remove(&vm),
            CloudEvent::Sleep(host) => self.asleep[host.index()] = true,
            CloudEvent::Wake(host) => self.asleep[host.index()] = false,
            _ => {}
        }
    }
}

impl Observer for PlainCloud {
    fn wants_events(&self) -> bool {
        true
    }

    fn event(&mut self, time: Timestamp, event: &Event<'_>) {
        self.pass_until(time.user());
        match *event {
            Event::Submit(task, _, asked) => _ = self.works.insert(task, asked.work),
            Event::Assign(task, parts) => _ = self.nodes.insert(task, parts[0].node),
            Event::Start(task) => _ = self.computing.insert(task, self.works[&task] / 1e9),
            Event::End(task, _) => {
                _ = self.left_at_end.insert(task, self.computing.remove(&task).unwrap())
            }
            Event::Finish(task, State::Done, _) => {
                assert!(
                    self.left_at_end[&task].abs() < 1e-8,
                    "{} s are left",
                    self.left_at_end[&task]
                );
                self.done += 1;
            }
            Event::Cloud(event) => self.follow(event),
            _ => {}
        }
    }
}

#[test]
fn tasks_get_their_shares_and_energy_adds_up_in_random_clouds() {
    let (mut migrations, mut overloaded, mut slowed, mut retries) = (0.0, 0.0, 0, 0);
    for seed in 0..120 {
        let stream = &mut Stream::new(seed, "cloud");
        let mut pick = |words: &[&'static str]| words[stream.below(words.len() as u64) as usize];
        let size = "cores = 2, memory = '1 GB'";
        let text = format!(
            "seed = {seed}
            hosts = [{{ count = {HOSTS}, cores = 2, overcommit = {}, power = {{ idle = 100, full = 300, sleep = 7, wake_time = {} }} }}]
            vms = [
              {{ count = {LOADED}, {size}, load = {{ percent = {PERCENTS:?}, step = {STEP} }} }},
              {{ count = 2, {size}, start = {{ law = 'uniform', max = 200 }}, lifetime = 170 }},
              {{ {size}, boot = 9, sharing = '{}', scale = {{ max = 4, target = 0.6, cooldown = 20 }} }},
            ]
            consolidation = {{ detector = '{}', every = {} {} }}
            network.bandwidth = '100 MB/s'
            users = [{{ workload = {{ kind = 'random', count = 60, interarrival = {{ law = 'exponential', mean = 9 }}, \
                       work = {{ law = 'exponential', mean = 2e10 }}, input = {}, output = 5e7 }} }}]",
            pick(&["1", "3"]),
            pick(&["0", "12"]),
            pick(&["space", "time"]),
            pick(&["thr", "mad", "lr"]),
            pick(&["50", "20"]),
            pick(&["", ", bandwidth = '40 MB/s'"]),
            pick(&["0", "1e8"]),
        );
        let (setup, mut plain) = (setup(&text), PlainCloud::default());
        let policy = policy(pick(&["fcfs", "sjf", "min-min", "round-robin"]));
        let summary = makespan_engine::run(&setup, &policy, Some(&mut plain)).unwrap();
        assert_eq!(plain.done, 60, "{text}");
        assert_close(metric(&summary, "energy"), plain.joules, 1e-9, "energy");
        let cloud = summary.cloud.as_ref().unwrap().tally;
        assert_close(1.0 + cloud.overloaded_seconds, 1.0 + plain.overloaded, 1e-9, "overload");
        assert_eq!(makespan_engine::run(&setup, &policy, None).unwrap().all, summary.all);
        migrations += metric(&summary, "migrations");
        overloaded += plain.overloaded;
        slowed += u32::from(plain.slowed_in_flight);
        retries += summary.all.retries;
    }
    assert!(migrations > 500.0 && overloaded > 1e3 && slowed > 50 && retries > 50);
}
