//! Replaying a large Slurm site, and a public GPU trace under the preemptive policies.

use makespan_model::Directory;
use makespan_workload::{Log, ReadOptions, read_tasks};

use crate::row::{Missing, Row, Target};
use crate::schedulers::public_file;
use crate::timing::best_cpu;
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, site};

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let replay = |jobs| {
        work_dir.write("jobs.txt", site::dump(jobs))?;
        best_cpu(|| simulate(&work_dir.load(site::SCENARIO)?))
    };
    let (tenth, ours) = (replay(100_000)?, replay(1_000_000)?);
    let path = work_dir.path("jobs.txt");
    let parsing = best_cpu(|| Ok(Log::read_sacct(&path, &ReadOptions::default())?))?.seconds;
    let (wait, span) = (ours.value.all.mean_wait(), ours.value.all.makespan());
    let waiting = wait.zip(span).map_or(0.0, |(wait, span)| wait * 1e6 / span);
    Ok(vec![
        Row::against(
            format!("Reading 1e6 jobs and replaying them on 1,000 nodes, {waiting:.0} waiting"),
            ours.seconds,
            ("parsing them", Ok(parsing)),
            Target::Within(30.0),
        ),
        Row::against(
            "The same",
            ours.seconds,
            ("a tenth", Ok(tenth.seconds)),
            Target::Within(12.0),
        ),
        Row::megabytes("The same", work_dir.peak_memory(site::SCENARIO, "run")?, 1000.0),
    ])
}

pub(crate) fn gpus(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let row = |policy: &str| {
        let work = format!("Reading itp_cluster04.csv.gz and replaying it under `{policy}`");
        let Some(path) = public_file("gpu/itp_cluster04.csv.gz") else {
            return Ok(Row::skipped(work, Missing("put the trace in `$MAKESPAN_REFERENCE/gpu/`")));
        };
        let scenario = format!(
            "hosts = [{{ cores = 640, gpus = 640 }}]
            scheduler = {{ policy = '{policy}' }}
            users = [{{ workload = {{ kind = 'tasks', file = '{}' }} }}]",
            path.display()
        );
        let platform = work_dir.load(&scenario)?.platform;
        let directory = Directory::new(&platform);
        let parsing = best_cpu(|| Ok(read_tasks(&path, &directory, &ReadOptions::default())?))?;
        let ours = best_cpu(|| simulate(&work_dir.load(&scenario)?))?.seconds;
        Ok(Row::against(work, ours, ("parsing it", Ok(parsing.seconds)), Target::Within(30.0)))
    };
    ["las", "srtf"].into_iter().map(row).collect()
}
