//! Recording and replaying a trace.

use crate::row::Row;
use crate::work_dir::{WorkDir, number};
use crate::{Result, inputs, peers, timing};

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    // Every time and size differs, so that neither the digits nor zstd have it easy.
    let scenario = inputs::random(2_000_000);
    let mut rows = Vec::new();
    for (file, form) in [("run.jsonl", "plain"), ("run.jsonl.zst", "zstd")] {
        let run = timing::best(|| work_dir.program(&scenario, &format!("run --trace {file}")))?;
        let replay = timing::best(|| work_dir.program(&scenario, &format!("replay {file}")))?;
        std::fs::remove_file(work_dir.path(file))?;
        peers::check_agreement(replay.value["makespan"].as_f64(), number(&run.value, "makespan")?)?;
        for (action, timed) in [("Simulating and recording", run), ("Replaying", replay)] {
            let events = number(&timed.value, "events")?;
            let work = format!("{action} {events:e} events, {form}, whole process");
            rows.push(Row::millions_a_second(work, events / timed.seconds, 2.0));
        }
    }
    Ok(rows)
}
