//! Scenarios that between them use every key.

use crate::support::Folder;

pub(crate) const CLOUD: &str = r#"format = 1
seed = 7

[[hosts]]
name = "xeon"
count = 2
cores = 8
speed = "400 Mflop/s"
memory = "16 GiB"
sharing = "time"
datacenter = "west"
link = { bandwidth = "10 Gbps", latency = "2 ms" }
power = { idle = "100 W", full = "0.25 kW", off_when_done = true }
carbon = "380 gCO2e/kWh"
price = { core_hour = 0.05, byte = 1e-9, task = 0.002 }
time_to_failure = { law = "weibull", shape = 0.5, scale = "2h" }
time_to_repair = "5 min"

[[hosts]]
datacenter = "east"
power = { curve = [10, 30, 40] }
carbon = 20

[[vms]]
name = "small"
count = 3
cores = 2
gpus = 0
speed = "250 MIPS"
memory = "512 MB"
sharing = "time"

[network]
topology = "star"
bandwidth = "1 Gbit/s"
latency = "500 us"
uplink = "2 GB/s"

[failures]
retries = 5
outages = [{ host = "xeon", at = "1 h", duration = 60 }, { host = "host", at = 0 }]

[scheduler]
policy = "easy"
order = "shortest-first"
placement = "worst-fit"
params = { depth = 4, greedy = true, mode = "deep" }

[[users]]
name = "alice"
count = 2
start = "1 min"
strategies = [2, 0.5]

[users.workload]
kind = "random"
count = 1e3
work = { law = "normal", mean = "2 Gflop", sd = "500 Mflop", min = "1 Gflop", max = "4 Gflop" }
input = { law = "lognormal", mu = 3, sigma = 0.5 }
output = { law = "constant", value = "1 kB" }
interarrival = { law = "exponential", mean = "2 s" }
deadline = "1 min"
cores = 2
memory = "1 MB"
estimate_scale = 1.5
overrun = "resubmit"

[[users]]
name = "bob"
workload = { kind = "matmul", size = 1200, block = 240, element = "4 B", broadcast = true }

[game]
vary = "estimate_scale"
strategies = [1, 3]
players = ["alice"]
payoff = "mean_wait"
metrics = ["finish"]
replications = 20

[limits]
hosts = 100
users = 10
tasks = 1e6
profiles = 50
study_tasks = 1e9
line_length = "1 kB"
file_size = "1 MB"
"#;

pub(crate) const LISTED: &str = r#"[[hosts]]
name = "a"

[[hosts]]
name = "b"

[network]
topology = "custom"
links = [
  { name = "lan", bandwidth = "1 GB/s", latency = "1 ms" },
  { name = "wan", bandwidth = "1 MB/s", sharing = "fatpipe" },
]
routes = [
  { src = "broker", dst = "a", links = ["lan"] },
  { src = "a", dst = "broker", links = ["lan"] },
  { src = "broker", dst = "b", links = ["lan", "wan"] },
  { src = "b", dst = "broker", links = ["wan", "lan"] },
  { src = "a", dst = "b", links = ["wan"] },
]

[scheduler]
policy = "min-min"
ties = "fifo"

[[users]]
name = "steps"
workload.kind = "tasks"
workload.tasks = [
  { id = "first", work = "5 MI", submit = 3, cores = 2, memory = "1 GB", input = 10, output = 20, estimate = "1 min", deadline = "1 h", on = "b" },
  { times = [2, "4 s"], after = [{ task = "first", bytes = "1 kB" }] },
  { id = 9, work = 0, after = [1, "first"] },
]

[[users]]
name = "copies"
workload = { kind = "flows", flows = [{ id = "up", src = "a", dst = "b", bytes = "2 MB", start = 1 }] }
"#;

pub(crate) const LOGGED: &str = r#"hosts = [{ name = "node", count = 5 }]
network = { topology = "fat-tree", bandwidth = "1 GB/s", ports = 4, fabric_bandwidth = "4 GB/s" }

[[users]]
name = "log"

[users.workload]
kind = "swf"
file = "jobs.swf"
reference_speed = "2 Gflop/s"
window = { from = 10, until = 100 }
partitions = [1]
load_scale = 2
split = 1
estimate_scale = 3
encoding = "latin1"
ignore = ["memory"]
"#;

pub(crate) const PLANNED: &str = r#"hosts = [{ name = "node", count = 5 }]
network = { topology = "torus", bandwidth = "1 GB/s", shape = [2, 3], latency = { law = "pearson5", shape = 3, scale = "4 us", loc = "20 us" } }
scheduler = { policy = "plan", plan = "plan.csv", encoding = "utf-8" }
users = [{ name = "alice", workload = { kind = "tasks", file = "tasks.csv" } }]
"#;

const LAN: &str =
    "format = 1\nsizes = [{ bytes = 0, times = [1e-5, 3e-5] }, { bytes = 1000, times = [4e-5] }]\n";

pub(crate) const MEASURED: &str = r#"hosts = [{ name = "node", count = 2 }]
network = { model = "lan.toml" }
users = [{ name = "alice", workload = { kind = "matmul", size = 4, block = 2 } }]
"#;

pub(crate) const SWITCHED: &str = r#"hosts = [{ name = "node", count = 9 }]
users = [{ name = "alice", count = 2, workload = { kind = "matmul", size = 4 } }]
game = { players = ["alice-1", "alice-0"], profile = [1, 2] }

[network]
topology = "torus"
bandwidth = "1 GB/s"
switching = "wormhole"
flit = "8 B"
virtual_channels = 2
routing = "dimension-order"
"#;

const RECORDED: &str = r#"hosts = [{}]
users = [
  { workload = { kind = "workflow", file = "flow.dax", size_unit = "kB" } },
  { workload = { kind = "tasks", file = "tasks.csv", columns = { id = "id" } } },
  { workload = { kind = "tasks", tasks = [{ duration = 5, user = "bo" }] } },
]
"#;

pub(crate) const SITE: &str = r#"hosts = [
  { name = "c", names = "n[01-04,10]", cores = 8 },
  { name = "g", names = "g[1-2]", count = 3, gpus = 4, features = ["a100"], weight = 10 },
]
scheduler = { preemption_cost = "1 min" }
users = [{ workload = { kind = "matmul", size = 4, block = 2 } }]

[[partitions]]
name = "all"

[[partitions]]
name = "gpu"
hosts = ["g", "n[02-03]", "n10"]
max_time = "2 d"
priority_tier = 2
priority_job_factor = 5
preempt_mode = "requeue"
qos = "low"
billing = { cores = 1, gpus = 8, nodes = 2, memory = 0.25 }

[[qos]]
name = "high"
priority = 100
preempt = ["low"]
usage_factor = 2
group = { jobs = 1, cores = 2, gpus = 3, nodes = 4, memory = "5 GB" }

[[qos]]
name = "low"
preempt_mode = "cancel"
per_user = { jobs = 6 }
per_account = { cores = 7 }
per_job = { gpus = 8 }

[[accounts]]
name = "science"
shares = 3
priority = 4
group = { nodes = 2 }
max_jobs = 5
per_job = { cores = 6 }

[[accounts]]
name = "physics"
parent = "science"
users = [
  { name = "ada", shares = "parent", priority = 7, max_jobs = 8 },
  { name = "ben", group = { gpus = 1 }, per_job = { nodes = 1 } },
]
"#;

pub(crate) const DATED: &str = r#"hosts = [{ name = "g", count = 2, gpus = 4, features = ["a100"] }]
partitions = [{ name = "gpu" }]
maintenance = [{ hosts = "g-1", at = "2031-03-04", duration = "2 h" }]
reservations = [{ name = "course", hosts = ["g"], at = "1 h", duration = 60 }]
scheduler = { policy = "fcfs" }
users = [
  { workload = { kind = "sacct", file = "jobs.txt", cluster = "oak" } },
  { workload = { kind = "random", count = 2, duration = "1 min", gpus = 2 } },
  { workload = { kind = "tasks", tasks = [{ duration = 5, gpus = 6, nodes = 2, partition = "gpu", features = ["a100"] }] } },
]
"#;

pub(crate) const LOADED: &str = r#"[[hosts]]
name = "h"
datacenter = "west"
power = { idle = 100, full = 200, off_when_empty = true, sleep = "5 W", wake_time = "30 s" }
overcommit = 1.5

[[vms]]
memory = "1 GB"
load = { files = "*.load", step = "5 min" }
host = "h"
requests = "vms.csv"

[[vms]]
memory = "1 GB"
load = { percent = [10, 20.5], step = "5 min" }
datacenter = "west"
start = 10
lifetime = "1 h"
max_wait = "1 min"

[[vms]]
memory = "1 GB"
load = { random = { law = "uniform", max = 60 }, samples = 2, step = "5 min" }

[consolidation]
detector = "mad"
parameter = 2
selector = "mc"
every = "10 min"
bandwidth = "1 Gbit/s"
memory = "ignored"
"#;

pub(crate) const RENTED: &str = r#"hosts = [{ cores = 4 }]
users = [{ workload = { kind = "random", count = 3, duration = 1 } }]

[[vms]]
boot = "1 min"
price = { hour = 0.1, billed_per = "1 h" }
scale = { min = 2, max = 4, target = 0.6, every = "30 s", cooldown = "2 min" }
"#;

pub(crate) const ALL: [&str; 11] =
    [LOADED, RENTED, DATED, SITE, CLOUD, LISTED, LOGGED, PLANNED, MEASURED, SWITCHED, RECORDED];

pub(crate) const TORUS: &str = r#"seed = 3

[torus]
radix = 5
dimensions = 3
virtual_channels = 2
routing = "dimension-order"
ports = "one"
buffer = 8
hop_delay = 3
credit_delay = 4
startup = 6
message_flits = 16
broadcast_share = 0.25
traffic = "hotspot"
hotspot_share = 0.5
self_traffic = true
rates = [0.001, 0.002]
cycles = 7000
"#;

const SWF: &str = "\
1 1000 0 10 1 -1 -1 1 20 -1 1 7 1 1 1 1 -1 -1
2 1010 0 30 2 -1 -1 2 40 -1 1 7 1 1 1 1 -1 -1
3 1020 0 50 1 -1 -1 1 60 -1 1 8 1 1 1 2 -1 -1
4 1050 0 70 4 -1 -1 4 80 -1 1 9 1 1 1 1 -1 -1
5 1100 0 90 1 -1 -1 1 99 -1 1 7 1 1 1 1 -1 -1
";

/// A folder with `scenario` and the files that the samples name.
pub(crate) fn folder(scenario: &str) -> Folder {
    let files = [
        ("jobs.swf", SWF),
        ("jobs.txt", "JobID|Cluster|Submit|ElapsedRaw|NCPUS\n1|oak|2031-03-03T00:00:00|5|1\n"),
        ("lan.toml", LAN),
        ("a.load", "10\n20\n"),
        ("vms.csv", "start,lifetime\n5,60\n"),
        ("flow.dax", "<adag><job id='a' runtime='4'/></adag>"),
        ("tasks.csv", "id,work [Gflop]\nx,1\ny,2\n"),
        ("plan.csv", "task,host\ny,node-4\nx,node-0\n"),
    ];
    Folder::new(scenario, &files)
}
