//! Scenarios of any number of tasks. Those that need a file write it to the working folder.

use std::fmt::Write;

use makespan_kernel::Stream;

use crate::Result;
use crate::work_dir::WorkDir;

pub(crate) const STAR: &str = "network = { bandwidth = '1 Gbit/s', latency = '500 us' }";
/// The ports of a fat tree of 1,024 hosts.
pub(crate) const PORTS: u64 = 16;

pub(crate) fn stream() -> Stream {
    Stream::new(1, "benchmark")
}

pub(crate) fn exponential(stream: &mut Stream, mean: f64) -> f64 {
    -mean * stream.uniform().ln()
}

pub(crate) fn table(header: &str, rows: impl Iterator<Item = String>) -> String {
    rows.fold(format!("{header}\n"), |text, row| text + &row + "\n")
}

/// A lone user on the paper's workers, with `blocks`² tasks.
pub(crate) fn matmul(blocks: u64) -> String {
    format!(
        "hosts = [{{ count = 7, speed = '400 Mflop/s' }}]
        {STAR}
        scheduler = {{ policy = 'min-min' }}
        users = [{{ workload = {{ kind = 'matmul', size = {blocks}, block = 1 }} }}]"
    )
}

/// Poisson arrivals that keep 1,000 hosts 90% busy.
pub(crate) fn random(tasks: u64) -> String {
    format!(
        "hosts = [{{ count = 1000 }}]
        {STAR}
        [[users]]
        [users.workload]
        kind = 'random'
        count = {tasks}
        work = {{ law = 'exponential', mean = '0.9 Gflop' }}
        interarrival = {{ law = 'exponential', mean = '1 ms' }}"
    )
}

/// Flows between random hosts, of which about 1,000 are under way at once.
pub(crate) fn flows(work_dir: &WorkDir, flows: u64) -> Result<String> {
    let (hosts, mut stream, mut start) = (PORTS.pow(3) / 4, stream(), 0.0);
    let flow = |_| {
        let src = stream.below(hosts);
        let dst = (src + 1 + stream.below(hosts - 1)) % hosts;
        start += exponential(&mut stream, 2.6e-3);
        format!("h-{src},h-{dst},{},{start}", 1 + stream.below(250_000_000))
    };
    work_dir.write("flows.csv", table("src,dst,bytes,start", (0..flows).map(flow)))?;
    Ok(format!(
        "hosts = [{{ name = 'h', count = {hosts} }}]
        network = {{ topology = 'fat-tree', ports = {PORTS}, bandwidth = '1 Gbit/s' }}
        users = [{{ workload = {{ kind = 'flows', file = 'flows.csv' }} }}]"
    ))
}

/// Jobs that keep 256 cores 80% busy: id, submit, seconds, cores, estimate in minutes, and user.
fn jobs(count: u64) -> impl Iterator<Item = [u64; 6]> {
    let (mut stream, mut submit) = (stream(), 1.7e9);
    (1..=count).map(move |id| {
        submit += exponential(&mut stream, 320.0);
        let seconds = 1 + exponential(&mut stream, 3600.0) as u64;
        let minutes = seconds.div_ceil(60) * (1 + stream.below(4));
        [id, submit as u64, seconds, 1 << stream.below(7), minutes, 1 + stream.below(100)]
    })
}

fn log(work_dir: &WorkDir, kind: &str, text: String) -> Result<String> {
    work_dir.write("log.txt", text)?;
    Ok(format!(
        "hosts = [{{ count = 16, cores = 16 }}]
        scheduler = {{ policy = 'easy' }}
        users = [{{ workload = {{ kind = '{kind}', file = 'log.txt' }} }}]"
    ))
}

pub(crate) fn swf(work_dir: &WorkDir, count: u64) -> Result<String> {
    let line = |[id, submit, seconds, cores, minutes, user]: [u64; 6]| {
        let estimate = 60 * minutes;
        format!(
            "{id} {submit} 0 {seconds} {cores} -1 -1 {cores} {estimate} -1 1 {user} 1 1 1 1 -1 -1"
        )
    };
    log(work_dir, "swf", table("; Version: 2.2", jobs(count).map(line)))
}

pub(crate) fn sacct(work_dir: &WorkDir, count: u64) -> Result<String> {
    let line = |job: [u64; 6]| job.map(|field| field.to_string()).join("|");
    log(
        work_dir,
        "sacct",
        table("JobID|Submit|ElapsedRaw|NCPUS|TimelimitRaw|UID", jobs(count).map(line)),
    )
}

/// Layers of 200 tasks, each of which needs the files of three in the layer before.
pub(crate) fn workflow(work_dir: &WorkDir, tasks: u64) -> Result<String> {
    const WIDTH: u64 = 200;
    let (mut stream, mut dax) = (stream(), "<adag>\n".to_owned());
    let uses = |task: u64, link: &str| {
        format!("<uses file='f{task}' link='{link}' size='{}'/>", (1 + task % 50) * 1_000_000)
    };
    for task in 0..tasks {
        let (layer, place) = (task / WIDTH, stream.below(WIDTH));
        let parents = layer.checked_sub(1).into_iter();
        let parents = parents
            .flat_map(|before| [0, 7, 61].map(|step| before * WIDTH + (place + step) % WIDTH));
        let (inputs, links): (String, String) = parents
            .map(|parent| (uses(parent, "input"), format!("<parent ref='t{parent}'/>")))
            .unzip();
        let (seconds, output) = (exponential(&mut stream, 10.0), uses(task, "output"));
        writeln!(dax, "<job id='t{task}' runtime='{seconds:.3}'>{inputs}{output}</job>")?;
        writeln!(dax, "<child ref='t{task}'>{links}</child>")?;
    }
    work_dir.write("workflow.xml", dax + "</adag>\n")?;
    Ok("hosts = [{ count = 50 }, { count = 30, speed = 2e9 }, { count = 20, speed = 3e9 }]
        network = { topology = 'full', bandwidth = '1 Gbit/s' }
        scheduler = { policy = 'heft' }
        users = [{ workload = { kind = 'workflow', file = 'workflow.xml' } }]"
        .to_owned())
}

/// An inconsistent matrix for 16 hosts: each time is a task's size times a factor of its own.
pub(crate) fn etc(work_dir: &WorkDir, tasks: u64, policy: &str) -> Result<String> {
    let mut stream = stream();
    let row = |_| {
        let size = 1 + stream.below(3000);
        [(); 16].map(|()| (size * (1 + stream.below(1000))).to_string()).join(" ")
    };
    work_dir.write("etc.txt", table("# Seconds", (0..tasks).map(row)))?;
    Ok(format!(
        "hosts = [{{ count = 16 }}]
        scheduler = {{ policy = '{policy}' }}
        users = [{{ workload = {{ kind = 'etc', file = 'etc.txt' }} }}]"
    ))
}
