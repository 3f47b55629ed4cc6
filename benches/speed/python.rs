//! The Python package, which `peers/python_package.py` races against its peers.

use std::path::Path;
use std::process::Command;

use crate::row::{Missing, Row, Target};
use crate::schedulers::public_log;
use crate::work_dir::WorkDir;
use crate::{Result, peers, timing};

/// Each with its name in the script, its work, its peer, its target, and whether it needs KTH.
const RACES: [(&str, &str, &str, Target, bool); 6] = [
    ("fcfs", "FCFS in Python on KTH", "SimPy", Target::Faster(2.0), true),
    ("easy", "EASY in Python on KTH", "SimPy", Target::Faster(2.0), true),
    ("steps", "A step of `Queue-v0` on KTH, with resets", "CartPole", Target::Faster(1.0), true),
    ("evaluate", "`evaluate`, 500 tasks on 16 hosts", "a process", Target::Faster(100.0), false),
    (
        "simulated",
        "The same for a metric that is no sum",
        "a process",
        Target::Faster(100.0),
        false,
    ),
    ("built-in", "1e6 tasks under `easy`, from Python", "the program", Target::Within(1.05), false),
];

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers/python_package.py");
    let is_installed =
        peers::works(Command::new("python3").args(["-Pc", "import makespan, simpy"]));
    let row = |(name, work, peer, target, needs_log): (&str, &str, &str, Target, bool)| {
        let log = match needs_log.then(|| public_log("KTH-SP2.swf.gz")).transpose() {
            _ if !is_installed => return Ok(Row::skipped(work, Missing("`pip install . simpy`"))),
            Err(missing) => return Ok(Row::skipped(work, missing)),
            Ok(log) => log,
        };
        let mut command = Command::new("python3");
        command.arg(&script).args([name, env!("CARGO_BIN_EXE_makespan")]).args(log);
        // Threads that spin while they wait would count against us.
        command.current_dir(work_dir.path("")).env("OPENBLAS_NUM_THREADS", "1");
        let printed = timing::process(&mut command)?.value;
        let (ours, theirs) = printed.trim().split_once(' ').ok_or("the script gave no times")?;
        Ok(Row::against(work, ours.parse()?, (peer, Ok(theirs.parse()?)), target))
    };
    RACES.into_iter().map(row).collect()
}
