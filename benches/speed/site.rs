//! An invented Slurm site, and a `sacct` dump of it.

use std::f64::consts::TAU;
use std::fmt::Write;

use makespan_kernel::Stream;

const DAY: f64 = 86_400.0;

/// The mean seconds between submits, and by what share their rate swings in a day. They are set so
/// that about 1,000 jobs wait on average, however long the dump is.
const GAP: f64 = 2.05;
const SWING: f64 = 0.75;

/// 1,000 nodes in two partitions, with fair share and default timers. It reads `jobs.txt`.
pub(crate) const SCENARIO: &str = "
hosts = [
    { name = 'c', count = 800, cores = 64, memory = '256 GiB' },
    { name = 'g', count = 200, cores = 64, memory = '512 GiB', gpus = 8 },
]
partitions = [{ name = 'cpu', hosts = ['c'] }, { name = 'gpu', hosts = ['g'] }]
users = [{ workload = { kind = 'sacct', file = 'jobs.txt' } }]
[scheduler]
policy = 'slurm'
[scheduler.params]
priority_type = 'multifactor'
priority_weight_age = 2000
priority_weight_fairshare = 10000
priority_weight_job_size = 1000
";

/// Jobs of 200 users in 20 accounts. One in five has GPUs, and one in twenty has several nodes.
pub(crate) fn dump(jobs: u64) -> String {
    let mut text = "JobID|User|Account|Partition|QOS|Submit|Eligible|Start|End|Elapsed|Timelimit|\
                    NNodes|NCPUS|ReqMem|ReqTRES|AllocTRES|NodeList|State|Priority\n"
        .to_owned();
    let (mut stream, mut time) = (Stream::new(1, "benchmark"), 0.0);
    for id in 1..=jobs {
        time -= GAP * stream.uniform().ln() / (1.0 + SWING * (TAU * time / DAY).sin());
        let (submit, seconds) = (time as u64, 1 + (-3600.0 * stream.uniform().ln()) as u64);
        let limit = (seconds * (1 + stream.below(4))).next_multiple_of(1800);
        let (user, has_gpus) = (stream.below(200), stream.below(5) == 0);
        let nodes = if stream.below(20) == 0 { 2 << stream.below(3) } else { 1 };
        let (cores, gpus) = match (has_gpus, nodes) {
            (false, 1) => (1 << stream.below(7), 0),
            (false, _) => (64, 0),
            (true, 1) => {
                [(4, 1), (8, 1), (8, 2), (16, 2), (32, 4), (64, 8)][stream.below(6) as usize]
            }
            (true, _) => (32, 4),
        };
        let (cores, memory) = (nodes * cores, nodes * cores * 1000 * (1 + stream.below(4)));
        let gres = if has_gpus { format!("gres/gpu={},", nodes * gpus) } else { String::new() };
        let tres = format!("billing={cores},cpu={cores},{gres}mem={memory}M,node={nodes}");
        let (partition, begin, end) =
            (if has_gpus { "gpu" } else { "cpu" }, date(submit), date(submit + seconds));
        let (account, elapsed, limit) = (user % 20, duration(seconds), duration(limit));
        // Writing to a string cannot fail.
        let _ = writeln!(
            text,
            "{id}|u{user}|a{account}|{partition}|normal|{begin}|{begin}|{begin}|{end}|{elapsed}|\
             {limit}|{nodes}|{cores}|{memory}M|{tres}|{tres}|n1|COMPLETED|1"
        );
    }
    text
}

fn clock(seconds: u64) -> String {
    format!("{:02}:{:02}:{:02}", seconds / 3600 % 24, seconds / 60 % 60, seconds % 60)
}

fn duration(seconds: u64) -> String {
    format!("{}-{}", seconds / 86_400, clock(seconds))
}

/// In the second half of 2025, whose first two months have 31 days.
fn date(seconds: u64) -> String {
    let day = seconds / 86_400;
    format!("2025-{:02}-{:02}T{}", 7 + day / 31, 1 + day % 31, clock(seconds))
}
