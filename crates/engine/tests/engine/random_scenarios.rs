//! Small seeded scenarios that mix every feature.

use makespan_kernel::Stream;
use makespan_model::{Order, PlanStep, Setup, Task, Ties, node_id};

use crate::support::{join, setup_with};

pub(crate) struct Dice {
    stream: Stream,
    /// Whether amounts are a few round numbers, so that times often tie.
    pub(crate) round: bool,
}

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self { stream: Stream::new(seed, "scenario"), round: !seed.is_multiple_of(3) }
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.stream.below(bound as u64) as usize
    }

    pub(crate) fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Above 0 and up to `most`.
    pub(crate) fn amount(&mut self, most: usize) -> f64 {
        if self.round { (1 + self.below(most)) as f64 } else { most as f64 * self.stream.uniform() }
    }

    /// The keys that `make` gives once in `odds` times, each after a comma.
    fn sometimes(&mut self, odds: usize, make: impl FnOnce(&mut Self) -> String) -> String {
        if self.one_in(odds) { format!(", {}", make(self)) } else { String::new() }
    }
}

struct Builder {
    dice: Dice,
    hosts: Vec<String>,
    vms: Vec<String>,
}

impl Builder {
    fn group(&mut self, name: &str, names: &mut Vec<String>, speeds: &[f64], time: bool) -> String {
        let dice = &mut self.dice;
        let count = 1 + dice.below(3);
        names.extend((0..count).map(|member| format!("{name}-{member}")));
        format!(
            "name = '{name}', count = {count}, cores = {}, speed = {}, sharing = '{}'{}",
            dice.pick(&[1, 1, 2, 4]),
            dice.pick(speeds),
            if time && dice.one_in(2) { "time" } else { "space" },
            dice.sometimes(2, |dice| format!("memory = {}", dice.pick(&[4, 8])))
        )
    }

    fn machines(&mut self, failing: bool) -> String {
        let (time, metered) = (self.dice.one_in(3), self.dice.one_in(2));
        let (mut hosts, mut vms) = (Vec::new(), Vec::new());
        let host_groups = join((0..1 + self.dice.below(3)).map(|group| {
            let mut keys = self.group(&format!("h{group}"), &mut hosts, &[1.0, 2.0, 4.0], time);
            if metered {
                keys +=
                    ", power = { idle = 10, full = 30 }, price = { core_hour = 7, byte = 0.01 }";
            }
            if failing {
                keys += &self.dice.sometimes(3, |_| {
                    let failure = "time_to_failure = { law = 'exponential', mean = 15 }";
                    format!("{failure}, time_to_repair = {{ law = 'uniform', max = 3 }}")
                });
            }
            format!("{{ {keys} }}")
        }));
        let vm_groups = if self.dice.one_in(4) { 2 } else { 0 };
        let vm_groups = join((0..vm_groups).map(|group| {
            format!("{{ {} }}", self.group(&format!("v{group}"), &mut vms, &[0.5, 1.0], time))
        }));
        (self.hosts, self.vms) = (hosts, vms);
        format!("hosts = [{host_groups}]\nvms = [{vm_groups}]\n")
    }

    fn network(&mut self) -> String {
        let dice = &mut self.dice;
        let topology = dice.pick(&["star", "star", "full", "fat-tree", "torus", "torus"]);
        let option = match topology {
            "torus" if dice.one_in(2) => ", switching = 'wormhole', flit = 1",
            "full" => "",
            _ => dice.pick(&[", uplink = 4", "", ""]),
        };
        let bandwidth = dice.pick(&[2, 4]);
        let latency = dice.pick(&["0", "0", "0.5", "0.5", "{ law = 'exponential', mean = 0.5 }"]);
        format!(
            "network = {{ topology = '{topology}', bandwidth = {bandwidth}, latency = {latency}{option} }}\n"
        )
    }

    fn outages(&mut self) -> String {
        let outages = join((0..self.dice.below(5)).map(|_| {
            let (host, at) = (self.host(), self.dice.amount(20));
            let duration = match self.dice.below(8) {
                0 => String::new(),
                _ => format!(", duration = {}", self.dice.amount(5)),
            };
            format!("{{ host = '{host}', at = {at}{duration} }}")
        }));
        format!("failures = {{ retries = {}, outages = [{outages}] }}\n", self.dice.below(3))
    }

    fn host(&mut self) -> String {
        self.hosts[self.dice.below(self.hosts.len())].clone()
    }

    /// Parents come before their children in the list, though not always in time.
    fn listed(&mut self) -> String {
        let [pins, edges, wide] = [3, 2, 3].map(|odds| self.dice.one_in(odds));
        let (span, mut tasks) = (self.dice.pick(&[1, 4, 15]), Vec::new());
        let (dice, nodes) = (&mut self.dice, [&self.hosts[..], &self.vms].concat());
        for index in 0..1 + dice.below(16) {
            let work = if dice.one_in(12) { 0.0 } else { dice.amount(8) };
            let cores = dice.pick(if wide { &[1, 2, 3, 4, 6] } else { &[1, 1, 1, 1, 2] });
            let mut keys = format!("work = {work}, cores = {cores}, submit = {}", dice.below(span));
            for key in ["memory", "input", "output", "estimate"] {
                keys += &dice.sometimes(3, |dice| format!("{key} = {}", dice.amount(6)));
            }
            if pins {
                keys +=
                    &dice.sometimes(3, |dice| format!("on = '{}'", nodes[dice.below(nodes.len())]));
            }
            let after = (0..index).filter_map(|parent| {
                let bytes = dice.below(5);
                (edges && dice.one_in(5))
                    .then(|| format!("{{ task = '{parent}', bytes = {bytes} }}"))
            });
            tasks.push(format!("{{ {keys}, after = [{}] }}", join(after)));
        }
        let overrun = dice.pick(&["continue", "kill", "resubmit"]);
        format!("kind = 'tasks', overrun = '{overrun}', tasks = [{}]", join(tasks))
    }

    fn workload(&mut self, networked: bool) -> String {
        match self.dice.below(10) {
            0 => format!(
                "kind = 'matmul', size = 3, block = {}, element = 0.25, broadcast = {}",
                1 + self.dice.below(2),
                self.dice.one_in(2)
            ),
            1 => format!(
                "kind = 'random', count = 6, work = 2, interarrival = {}",
                self.dice.below(2)
            ),
            2 => "kind = 'random', count = 6, work = { law = 'exponential', mean = 3 }".to_owned(),
            3 => "kind = 'swf', file = 'log.swf', reference_speed = 'recorded'".to_owned(),
            4 if networked => {
                let flows = join((0..4).map(|start| {
                    let (src, dst, bytes) = (self.host(), self.host(), self.dice.amount(8));
                    format!("{{ src = '{src}', dst = '{dst}', bytes = {bytes}, start = {start} }}")
                }));
                format!("kind = 'flows', flows = [{flows}]")
            }
            _ => self.listed(),
        }
    }
}

/// A log in the Standard Workload Format, in whole seconds and in order of submit.
pub(crate) fn log(dice: &mut Dice, jobs: usize, widest: usize) -> String {
    let mut submit = 0;
    let line = |id| {
        submit += dice.pick(&[0, 0, 1, 3]);
        let (run, estimate) = (1 + dice.below(8), 1 + dice.below(16));
        let (cores, user) = (1 + dice.below(widest), 1 + dice.below(3));
        format!(
            "{id} {submit} 0 {run} {cores} -1 -1 {cores} {estimate} -1 1 {user} 1 1 1 1 -1 -1\n"
        )
    };
    (1..=jobs).map(line).collect()
}

/// Every task on some node that it fits, if there is one, with parents before their children.
pub(crate) fn plan(setup: &Setup, dice: &mut Dice) -> Vec<PlanStep> {
    let nodes =
        makespan_host::Machines::new(&setup.platform, setup.scheduler.placement).nodes().to_vec();
    let first = if setup.platform.vm_count() > 0 { setup.platform.host_count() } else { 0 };
    let mut steps = Vec::new();
    for user in &setup.users {
        for index in 0..user.workload.task_count() {
            let task =
                user.workload.list().map_or(Task::new(0.0), |list| list.tasks[index as usize]);
            let fits = |&node: &usize| task.request.fits(nodes[node].capacity());
            let fitting: Vec<_> = (first..nodes.len()).filter(fits).collect();
            let node = node_id(if fitting.is_empty() { first } else { dice.pick(&fitting) });
            steps.push(PlanStep { user: user.name.as_str().into(), index, node });
        }
    }
    steps
}

/// A setup for any policy, and the text that it came from.
pub(crate) fn scenario(seed: u64) -> (Setup, String) {
    let mut builder = Builder { dice: Dice::new(seed), hosts: Vec::new(), vms: Vec::new() };
    let (failing, networked) = (builder.dice.one_in(3), !builder.dice.one_in(3));
    let mut text = format!("seed = {seed}\n") + &builder.machines(failing);
    if networked {
        text += &builder.network();
    }
    if failing {
        text += &builder.outages();
    }
    for _ in 0..1 + builder.dice.below(3) {
        let (start, workload) = (builder.dice.pick(&[0, 0, 3]), builder.workload(networked));
        text += &format!("[[users]]\nstart = {start}\nworkload = {{ {workload} }}\n");
    }
    let dice = &mut builder.dice;
    let log = log(dice, 8, 4);
    let files = [("log.swf", log.as_str())];
    let mut setup = setup_with(&text, &[], if text.contains("swf") { &files } else { &[] });
    setup.scheduler.ties = dice.pick(&[Ties::Interleave, Ties::Fifo, Ties::Random]);
    setup.scheduler.order =
        dice.pick(&[Order::Arrival, Order::Arrival, Order::ShortestFirst, Order::FairShare]);
    setup.scheduler.plan = plan(&setup, dice).into();
    (setup, text)
}
