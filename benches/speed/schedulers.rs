//! Backfilling on real logs, and planning a large workflow.

use std::path::{PathBuf, absolute};
use std::sync::Arc;

use makespan_model::{Setup, Task, TaskList, Workload};
use makespan_workload::{Log, ReadOptions};

use crate::row::{IfPresent, Missing, Row, Target};
use crate::timing::best_cpu;
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, inputs};

/// A file in the folder of public data, if it is there.
pub(crate) fn public_file(name: &str) -> Option<PathBuf> {
    let folder = std::env::var_os("MAKESPAN_REFERENCE").and_then(|folder| absolute(folder).ok());
    folder.map(|folder| folder.join(name)).filter(|path| path.exists())
}

pub(crate) fn public_log(name: &str) -> IfPresent<PathBuf> {
    public_file(&format!("swf/{name}")).ok_or(Missing("put the log in `$MAKESPAN_REFERENCE/swf/`"))
}

/// Reading and replaying a log on hosts of one core, against only parsing it.
fn replay(
    work_dir: &WorkDir,
    (name, hosts): (&str, u32),
    policy: &str,
    most: f64,
) -> Result<(Row, Option<Setup>)> {
    let work = format!("Reading {name} and replaying it on {hosts} hosts");
    let path = match public_log(name) {
        Ok(path) => path,
        Err(missing) => return Ok((Row::skipped(work, missing), None)),
    };
    let scenario = format!(
        "hosts = [{{ count = {hosts} }}]
        scheduler = {{ policy = '{policy}' }}
        users = [{{ workload = {{ kind = 'swf', file = '{}' }} }}]",
        path.display()
    );
    let parsing = best_cpu(|| Ok(Log::read_swf(&path, &ReadOptions::default())?))?.seconds;
    let ours = best_cpu(|| simulate(&work_dir.load(&scenario)?))?.seconds;
    let row = Row::against(work, ours, ("parsing it", Ok(parsing)), Target::Within(most));
    Ok((row, Some(work_dir.load(&scenario)?)))
}

pub(crate) fn easy(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let (row, setup) = replay(work_dir, ("KTH-SP2.swf.gz", 100), "easy", 10.0)?;
    let Some(setup) = setup else { return Ok(vec![row]) };
    let longer = repeated(&setup, 10)?;
    let growth = Row::against(
        "Replaying it ten times end to end",
        best_cpu(|| simulate(&longer))?.seconds,
        ("once", Ok(best_cpu(|| simulate(&setup))?.seconds)),
        Target::Within(12.0),
    );
    Ok(vec![row, growth])
}

/// The same load for so many times as long.
fn repeated(setup: &Setup, times: u32) -> Result<Setup> {
    let log = setup.users[0].workload.list().ok_or("this is no log")?;
    let span = log.tasks.iter().map(|task| task.submit).fold(0.0, f64::max);
    let copy = |round| {
        log.tasks
            .iter()
            .map(move |&task| Task { submit: task.submit + span * f64::from(round), ..task })
    };
    let tasks = (0..times).flat_map(copy).collect();
    let list = TaskList { tasks, members: log.members.clone(), ..TaskList::default() };
    let mut longer = setup.clone();
    longer.users[0].workload = Workload::Listed(Arc::new(list));
    Ok(longer)
}

pub(crate) fn conservative(work_dir: &WorkDir) -> Result<Vec<Row>> {
    Ok(vec![replay(work_dir, ("wagap-2013.swf.gz", 2176), "conservative", 50.0)?.0])
}

pub(crate) fn heft(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let scenario = inputs::workflow(work_dir, 100_000)?;
    let seconds = best_cpu(|| simulate(&work_dir.load(&scenario)?))?.seconds;
    Ok(vec![Row::seconds("Reading, planning and running 1e5 tasks on 100 hosts", seconds, 10.0)])
}
