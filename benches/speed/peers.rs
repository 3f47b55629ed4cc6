//! The programs that do the same work as ours.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::Result;
use crate::row::{IfPresent, Missing};
use crate::timing::{self, Timed};
use crate::work_dir::WorkDir;

/// How far two simulators' results may differ, relatively.
const AGREEMENT: f64 = 1e-9;

/// SimGrid reads these as it starts.
const CONTEXTS: [&str; 3] =
    ["--cfg=contexts/factory:raw", "--cfg=contexts/stack-size:64", "--cfg=contexts/guard-size:0"];

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers").join(name)
}

pub(crate) fn works(command: &mut Command) -> bool {
    command.output().is_ok_and(|output| output.status.success())
}

/// A ratio means nothing unless both sides did the same work.
pub(crate) fn check_agreement(ours: Option<f64>, theirs: f64) -> Result<()> {
    match ours {
        Some(ours) if (ours - theirs).abs() <= AGREEMENT * theirs => Ok(()),
        _ => Err(format!("we got {ours:?} where the peer got {theirs}").into()),
    }
}

/// The CPU seconds of `peers/simgrid.cpp`, which must print `ours`.
pub(crate) fn simgrid(
    work_dir: &WorkDir,
    arguments: &str,
    ours: Option<f64>,
) -> Result<IfPresent<f64>> {
    let mut flags = Command::new("pkg-config");
    if !works(flags.args(["--cflags", "--libs", "simgrid"]))
        || !works(Command::new("c++").arg("--version"))
    {
        return Ok(Err(Missing("`apt-get install libsimgrid-dev g++ pkg-config`")));
    }
    let (flags, program) = (timing::process(&mut flags)?.value, work_dir.path("simgrid"));
    timing::process(
        Command::new("c++")
            .args(["-std=c++17", "-O2", "-o"])
            .args([&program, &source("simgrid.cpp")])
            .args(flags.split_whitespace()),
    )?;
    let mut command = Command::new(program);
    command.current_dir(work_dir.path("")).args(CONTEXTS).args(arguments.split(' '));
    let theirs = timing::best(|| timing::process(&mut command))?;
    check_agreement(ours, theirs.value.trim().parse()?)?;
    Ok(Ok(theirs.seconds))
}

/// The CPU seconds of SciPy's five fits, without those of starting Python and reading the times.
pub(crate) fn scipy(work_dir: &WorkDir, times: &[f64]) -> Result<IfPresent<f64>> {
    if !works(Command::new("python3").args(["-c", "import scipy"])) {
        return Ok(Err(Missing("`pip install scipy`")));
    }
    let bytes = Vec::from_iter(times.iter().flat_map(|time| time.to_le_bytes()));
    let mut command = Command::new("python3");
    command.args([source("scipy_fit.py"), work_dir.write("times", bytes)?]);
    // Threads that spin while they wait would count against it.
    command.env("OPENBLAS_NUM_THREADS", "1");
    let fit =
        || Ok(Timed { seconds: timing::process(&mut command)?.value.trim().parse()?, value: () });
    Ok(Ok(timing::best(fit)?.seconds))
}
