//! Seeded scenarios that use every feature.

use makespan_kernel::Stream;
use makespan_policies::built_in;
use makespan_trace::Compression;

use crate::support::{Recorded, record_with};

pub(crate) struct Dice(Stream);

impl Dice {
    pub(crate) fn new(seed: u64) -> Self {
        Self(Stream::new(seed, "tests"))
    }

    pub(crate) fn below(&mut self, bound: usize) -> usize {
        self.0.below(bound as u64) as usize
    }

    pub(crate) fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }

    /// `text` once in `odds` times.
    fn maybe<'a>(&mut self, odds: usize, text: &'a str) -> &'a str {
        if self.below(odds) == 0 { text } else { "" }
    }

    /// Often whole, so that events coincide.
    fn amount(&mut self, unit: f64) -> f64 {
        unit * if self.below(3) == 0 { self.0.uniform() * 5.0 } else { self.below(5) as f64 }
    }

    fn list(&mut self, most: usize, mut item: impl FnMut(&mut Self, usize) -> String) -> String {
        (0..=self.below(most)).map(|index| item(self, index)).collect()
    }
}

pub(crate) fn record_varied(seed: u64, compression: Compression) -> Recorded {
    let dice = &mut Dice::new(seed);
    // Policies that queue tasks on hosts refuse those that span several.
    let spans = dice.below(3) > 0;
    let policy = if spans {
        dice.pick(&[
            "fcfs",
            "min-max",
            "max-max",
            "sjf",
            "random",
            "fair-share",
            "easy",
            "conservative",
        ])
    } else {
        dice.pick(&["round-robin", "mct", "sufferage", "heft", "cpop", "peft"])
    };
    let (vms, network) = (dice.below(4) == 0, dice.below(4) > 0);
    let mut text = format!("seed = {seed}\nscheduler.policy = '{policy}'\n");
    let machines = platform(dice, vms, network);
    let backfills = matches!(policy, "easy" | "conservative");
    text += &if backfills { machines.replace("'time'", "'space'") } else { machines };
    text += &dice.list(4, |dice, index| {
        let (start, workload) = (dice.amount(0.7), workload(dice, spans, vms, network));
        format!("[[users]]\nname = 'u{index}'\nstart = {start}\nworkload = {{ {workload} }}\n")
    });
    let log = dice.list(20, |dice, job| {
        let (submit, time, limit) = (dice.below(20), 1 + dice.below(9), 1 + dice.below(9));
        let (cores, user) = (1 + dice.below(if spans { 7 } else { 1 }), dice.below(9));
        format!(
            "{job} {submit} 0 {time} {cores} -1 -1 {cores} {limit} -1 1 {user} 1 -1 1 1 -1 -1\n"
        )
    });
    record_with(&text, &[("log.swf", log.as_bytes())], &[], &built_in(), compression)
}

fn platform(dice: &mut Dice, vms: bool, network: bool) -> String {
    let mut text = format!("failures.retries = {}\n", dice.below(3));
    text += dice.pick(&[
        "",
        "failures.outages = [{ host = 'h-0', at = 2, duration = 3 }, { host = 'g', at = 4, \
         duration = 1 }]\n",
        "failures.outages = [{ host = 'h', at = 3 }, { host = 'g', at = 5.5 }]\n",
    ]);
    if network {
        let shape = dice.pick(&[
            "topology = 'full'",
            "topology = 'star'",
            "uplink = '1.5 MB/s'",
            "topology = 'torus'",
        ]);
        let latency = dice.amount(0.25);
        text += &format!("network = {{ {shape}, bandwidth = '1 MB/s', latency = {latency} }}\n");
    }
    for (name, count) in [("h", "count = 2"), ("g", "")] {
        let (cores, speed) = (dice.pick(&["1", "2", "4"]), dice.pick(&["1e9", "2e9", "1.7e9"]));
        text += &format!("[[hosts]]\nname = '{name}'\n{count}\ncores = {cores}\nspeed = {speed}\n");
        text += dice.maybe(4, "sharing = 'time'\n");
        text += dice.maybe(2, "memory = '3 GB'\n");
        text += dice.maybe(2, "power = { curve = [70, 130.3, 151] }\n");
        text += dice.maybe(2, "price = { core_hour = 0.3, byte = 1e-9 }\n");
        text += dice
            .maybe(4, "time_to_failure = { law = 'exponential', mean = 9 }\ntime_to_repair = 1\n");
    }
    if vms {
        text += &format!("[[vms]]\nname = 'v'\ncount = {}\nspeed = 7e8\n", 1 + dice.below(6));
        text += dice.maybe(3, "sharing = 'time'\n");
    }
    text
}

fn workload(dice: &mut Dice, spans: bool, vms: bool, network: bool) -> String {
    let overrun = dice.pick(&["continue", "kill", "resubmit"]);
    match dice.below(6) {
        0 => format!("kind = 'matmul', size = 900, block = {}", 200 + dice.below(500)),
        1 => format!(
            "kind = 'random', count = 9, work = {{ law = 'exponential', mean = 2e9 }}, input = {}, \
             interarrival = {}, estimate_scale = 0.8, overrun = '{overrun}'",
            dice.amount(3e5),
            dice.amount(0.5),
        ),
        2 => format!(
            "kind = 'swf', file = 'log.swf', overrun = '{overrun}', reference_speed = {}",
            dice.pick(&["'recorded'", "1e9"])
        ),
        3 if network => {
            let flows = dice.list(6, |dice, _| {
                let (src, dst) = (dice.pick(&["broker", "h-0"]), dice.pick(&["h-1", "g"]));
                let (src, dst) = if dice.below(2) == 0 { (src, dst) } else { (dst, src) };
                let (bytes, start) = (dice.amount(1e6), dice.amount(1.0));
                format!("{{ src = '{src}', dst = '{dst}', bytes = {bytes}, start = {start} }},")
            });
            format!("kind = 'flows', flows = [{flows}]")
        }
        _ => {
            let tasks = dice.list(9, |dice, index| task(dice, index, spans, vms));
            format!("kind = 'tasks', overrun = '{overrun}', tasks = [{tasks}]")
        }
    }
}

fn task(dice: &mut Dice, index: usize, spans: bool, vms: bool) -> String {
    let [input, output, submit] = [4e5, 2e5, 0.5].map(|unit| dice.amount(unit));
    let mut keys =
        format!("id = 't{index}', input = {input}, output = {output}, submit = {submit}");
    keys += &match dice.below(6) {
        0 if !vms => ", times = [1, 2.5, 3]".to_owned(),
        _ => format!(", work = {}", dice.amount(1e9)),
    };
    keys += dice.maybe(3, ", estimate = 2");
    keys += dice.maybe(4, ", memory = '2 GB'");
    keys += dice.pick(&[
        "",
        "",
        "",
        "",
        "",
        ", on = 'g'",
        ", cores = 99",
        if spans { ", cores = 3" } else { "" },
    ]);
    let parents = Vec::from_iter((0..index).filter(|_| dice.below(4) == 0));
    let edge = |parent| format!("{{ task = 't{parent}', bytes = {} }},", dice.amount(5e5));
    format!("{{ {keys}, after = [{}] }},", String::from_iter(parents.iter().map(edge)))
}
