//! What must hold of every run, under every policy.

use makespan_broker::Policy;
use makespan_engine::{Error, Shortcuts};
use makespan_host::Node;
use makespan_model::{HostId, Setup, State, TaskRef, Timeline, Timing, host_id};
use makespan_policies::built_in;

use crate::random_policy::random_policy;
use crate::random_scenarios::scenario;
use crate::random_sites::site;
use crate::support::{
    Outcome, Record, Recorder, assert_all_close, assert_close, assert_within, run_counting,
};

struct Case<'a> {
    setup: &'a Setup,
    nodes: &'a [Node],
    outcome: &'a Outcome,
    what: &'a str,
}

impl Case<'_> {
    fn attempts(&self) -> &[Record] {
        &self.outcome.seen.attempts
    }

    fn last(&self, task: TaskRef) -> &Timeline {
        let of_task = |record: &&Record| record.timeline.task == task;
        &self.attempts().iter().rfind(of_task).unwrap().timeline
    }

    /// When a host was down.
    fn outages(&self, host: HostId) -> Vec<(f64, f64)> {
        let changes = self.outcome.seen.hosts.iter().filter(|change| change.1 == host);
        let times: Vec<_> = changes.map(|change| change.0).chain([f64::INFINITY]).collect();
        times.chunks_exact(2).map(|outage| (outage[0], outage[1])).collect()
    }

    fn every_task_ends_once(&self) {
        let what = self.what;
        let all = (0..).zip(&self.setup.users).flat_map(|(source, user)| {
            (0..user.workload.task_count()).map(move |index| TaskRef { source, index })
        });
        let all: Vec<_> = all.collect();
        assert_eq!(self.outcome.each(|timeline| timeline.task), all, "{what}");
        assert_eq!(self.outcome.summary.all.tasks(), all.len() as u64, "{what}");
        for pair in self.attempts().windows(2).filter(|pair| pair[0].again) {
            let (before, after) = (pair[0].timeline, pair[1].timeline);
            assert_eq!((after.task, after.attempt), (before.task, before.attempt + 1), "{what}");
            assert!(after.assign.is_nan() || after.assign >= before.finish, "{what}");
        }
        if self.setup.platform.failures.outages.iter().all(|outage| outage.duration.is_finite()) {
            assert_eq!(self.outcome.summary.all.stuck, 0, "{what}");
        }
    }

    /// The work that an attempt does in a second.
    fn speed(&self, Record { task, parts, .. }: &Record) -> f64 {
        let speeds = parts.iter().map(|part| self.nodes[part.node.index()].processor().speed());
        if task.nature.timing == Timing::Flop { speeds.fold(f64::INFINITY, f64::min) } else { 1.0 }
    }

    /// Gives the number of preemptions.
    fn preemption_conserves_work(&self) -> u64 {
        let is_preempted = |pair: &&[Record]| {
            pair[0].again && pair[0].timeline.state.is_preemption() && !pair[1].parts.is_empty()
        };
        let pairs = Vec::from_iter(self.attempts().windows(2).filter(is_preempted));
        for pair in &pairs {
            let Timeline { start, end, state, .. } = pair[0].timeline;
            let kept = if state == State::Suspended && !start.is_nan() { end - start } else { 0.0 };
            let change = (self.setup.scheduler.preemption_cost - kept) * self.speed(&pair[0]);
            assert_within(pair[1].task.work, pair[0].task.work + change, 1e-9, self.what);
        }
        pairs.len() as u64
    }

    fn phases_take_their_time(&self) {
        let what = self.what;
        for record @ Record { timeline, task, parts, .. } in self.attempts() {
            let Timeline { submit, assign, start, end, finish, delay, state, .. } = *timeline;
            let times = [submit, assign, start, end, finish];
            assert!(times.iter().filter(|time| !time.is_nan()).is_sorted(), "{what}: {times:?}");
            if state == State::Killed {
                assert_close(finish, assign + task.estimate, 1e-9, what);
            }
            if state == State::Done && task.request.cores() > 0 {
                assert_eq!(
                    parts.iter().map(|part| part.cores).sum::<u32>(),
                    task.request.cores(),
                    "{what}"
                );
                assert_within(end - start - delay, task.work / self.speed(record), 1e-9, what);
                assert!(task.on.is_none() || task.on == timeline.node, "{what}");
            }
        }
    }

    /// Each attempt that held part of a node, with its cores there.
    fn holders(&self, node: usize) -> impl Iterator<Item = (&Record, f64)> + Clone {
        self.attempts().iter().flat_map(move |record| {
            let parts = record.parts.iter().filter(move |part| part.node.index() == node);
            parts.map(move |part| (record, f64::from(part.cores)))
        })
    }

    fn nothing_is_overbooked(&self) {
        let what = self.what;
        for (index, node) in self.nodes.iter().enumerate() {
            let outages = self.outages(node.host());
            for (Record { timeline, .. }, _) in self.holders(index) {
                let (mut cores, mut memory) = (0.0, 0.0);
                for (other, held) in self.holders(index) {
                    if (other.timeline.assign..other.timeline.finish).contains(&timeline.assign) {
                        cores += held;
                        memory += other.task.request.memory() * held
                            / f64::from(other.task.request.cores());
                    }
                }
                assert!(node.is_time_shared() || cores <= node.capacity().cores().into(), "{what}");
                assert!(memory <= node.capacity().memory(), "{what}");
                let clear = |&(from, until): &(f64, f64)| {
                    timeline.finish <= from + 1e-9 || until <= timeline.assign
                };
                assert!(outages.iter().all(clear), "{what}: {timeline:?} on a dead host");
            }
        }
    }

    fn children_follow_their_parents(&self) {
        for (source, user) in (0..).zip(&self.setup.users) {
            for edge in user.workload.list().iter().flat_map(|list| &list.edges) {
                let name = |index: u32| TaskRef { source, index: index.into() };
                let parent = self.last(name(edge.parent));
                let of_child = |record: &&Record| record.timeline.task == name(edge.child);
                for Record { timeline, .. } in self.attempts().iter().filter(of_child) {
                    let in_order = parent.state == State::Done && parent.finish <= timeline.assign;
                    assert!(timeline.assign.is_nan() || in_order, "{}: {edge:?}", self.what);
                }
            }
        }
    }

    /// The seconds of a node's cores that went into computing, from the timelines alone.
    fn core_seconds(&self, node: usize) -> f64 {
        let computed = self.holders(node).filter(|(record, _)| !record.timeline.start.is_nan());
        let steps = computed.flat_map(|(record, cores)| {
            [(record.timeline.start, cores), (record.timeline.end, -cores)]
        });
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mut demand, mut seconds) = (0.0, 0.0);
        for pair in steps.windows(2) {
            demand += pair[0].1;
            seconds += (pair[1].0 - pair[0].0)
                * f64::min(demand, self.nodes[node].capacity().cores().into());
        }
        seconds
    }

    fn energy_and_cost_add_up(&self) {
        let (summary, what) = (&self.outcome.summary, self.what);
        let (Some(energy), Some(cost)) = (summary.all.energy, summary.all.cost) else { return };
        let end = summary.all.last_finish().unwrap_or(0.0);
        let first = end - summary.all.makespan().unwrap_or(0.0);
        let within = |time: f64| time.min(end).max(first);
        for (index, host) in self.setup.platform.each_host().enumerate() {
            let on_host =
                (0..self.nodes.len()).filter(|&node| self.nodes[node].host().index() == index);
            let flop: f64 = on_host
                .map(|node| self.core_seconds(node) * self.nodes[node].processor().speed())
                .sum();
            let busy = flop / host.capacity.speed;
            assert_within(summary.hosts[index].busy, busy, 1e-8, what);
            let outages = self.outages(host_id(index)).into_iter();
            let down: f64 = outages.map(|(from, until)| within(until) - within(from)).sum();
            let joules =
                10.0 * (end - first - down) + 20.0 * busy / f64::from(host.capacity.cores());
            assert_within(summary.host_energy[index], joules, 1e-7, what);
        }
        assert_close(summary.host_energy.iter().sum(), energy, 1e-12, what);
        assert_close(
            summary.users.iter().filter_map(|user| user.energy).sum(),
            energy,
            1e-12,
            what,
        );
        assert_close(summary.host_cost.iter().sum(), cost, 1e-12, what);
        assert_close(summary.users.iter().filter_map(|user| user.cost).sum(), cost, 1e-12, what);
    }

    /// Gives how many attempts the fast run predicted.
    fn stepping_changes_nothing(&self, policy: &Policy) -> u64 {
        let (plain, shortcuts) = run_counting(false, self.setup, policy, Recorder::default());
        assert_eq!(shortcuts, Shortcuts::default());
        assert_eq!(plain.seen.attempts.len(), self.attempts().len(), "{}", self.what);
        for (fast, plain) in self.attempts().iter().zip(&plain.seen.attempts) {
            let facts = |record: &Record| (record.timeline.state, record.parts.clone());
            let times = |Record { timeline: t, .. }: &Record| [t.assign, t.start, t.end, t.finish];
            assert_eq!(facts(fast), facts(plain), "{}", self.what);
            assert_all_close(&times(fast), &times(plain), 1e-9, self.what);
        }
        assert_eq!(plain.summary.events, self.outcome.summary.events, "{}", self.what);
        assert_all_close(
            &plain.summary.host_energy,
            &self.outcome.summary.host_energy,
            1e-9,
            self.what,
        );
        run_counting(true, self.setup, policy, Recorder::default()).1.predicted
    }

    fn watching_changes_nothing(&self, policy: &Policy) {
        let watcher = Recorder { events: Some(Vec::new()), ..Recorder::default() };
        let watched = Outcome::new(self.setup, policy, watcher).unwrap();
        // Debug text tells all numbers apart, and takes NaN to equal NaN.
        let text = |outcome: &Outcome| {
            format!("{:?} {:?}", outcome.summary, outcome.each(|timeline| *timeline))
        };
        assert_eq!(text(&watched), text(self.outcome), "{}", self.what);
        let times = watched.seen.events.unwrap();
        assert_eq!(times.len() as u64, watched.summary.events, "{}", self.what);
        assert!(times.is_sorted_by(|a, b| *a <= b * (1.0 + 1e-11)), "{}", self.what);
    }
}

fn check(scenario: fn(u64) -> (Setup, String), seeds: impl Iterator<Item = u64>) {
    let (mut ran, mut refused, mut predicted, mut preempted) = (0, 0, 0, 0);
    for seed in seeds {
        let (setup, text) = scenario(seed);
        let nodes = makespan_host::Machines::new(&setup.platform, setup.scheduler.placement)
            .nodes()
            .to_vec();
        for policy in built_in().into_iter().chain([random_policy(seed)]) {
            let what = format!("{} on\n{text}", policy.name());
            let outcome = match Outcome::new(&setup, &policy, Recorder::default()) {
                Ok(outcome) => outcome,
                Err(error) => {
                    let Error::Refused { why, .. } = &error else { panic!("{what}: {error}") };
                    let pairings = [
                        "reserves whole cores",
                        "gives each task cores",
                        "queues each task on one host",
                        "is told to put",
                    ];
                    let known = pairings.iter().any(|start| why.to_string().starts_with(start));
                    assert!(known && !makespan_broker::is_breach(why), "{what}: {error}");
                    refused += 1;
                    continue;
                }
            };
            let case = Case { setup: &setup, nodes: &nodes, outcome: &outcome, what: &what };
            case.every_task_ends_once();
            case.phases_take_their_time();
            preempted += case.preemption_conserves_work();
            case.nothing_is_overbooked();
            case.children_follow_their_parents();
            case.energy_and_cost_add_up();
            predicted += case.stepping_changes_nothing(&policy);
            case.watching_changes_nothing(&policy);
            ran += 1;
        }
    }
    assert!(ran > 3 * refused, "only {ran} runs beside {refused} refusals");
    assert!(predicted > 3 * ran, "only {predicted} attempts were predicted in {ran} runs");
    assert!(20 * preempted > ran, "only {preempted} attempts were preempted in {ran} runs");
}

#[test]
fn random_scenarios_keep_the_rules() {
    // In 808 a task is preempted just as its parents' results arrive.
    check(scenario, (0..200).chain([808]));
}

#[test]
fn random_sites_keep_the_rules() {
    check(site, 0..30);
}

#[test]
#[ignore = "slow; run in release"]
fn many_random_scenarios_keep_the_rules() {
    check(scenario, 200..10_000);
    check(site, 30..1000);
}
