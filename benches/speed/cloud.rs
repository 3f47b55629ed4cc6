//! Consolidation of a day of loads, read from a file for each VM, at the size of PlanetLab's.

use std::fmt::Write;

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, simulate};
use crate::{Result, bag, inputs, timing};

const VMS_OF_A_SIZE: usize = 263;
const SAMPLES: usize = 288;

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let million = 1e6 * bag::bare_loop(bag::WORKERS)?;
    let (usual, large) = (scenario(work_dir, 1)?, scenario(work_dir, 10)?);
    let mut rows = Vec::new();
    for detector in ["thr", "iqr", "mad", "lr", "lrr", "ols"] {
        let time_of = |scenario: &str| -> Result<f64> {
            let text = format!("{scenario}detector = '{detector}'");
            Ok(timing::best_cpu(|| simulate(&work_dir.load(&text)?))?.seconds)
        };
        let seconds = time_of(&usual)?;
        rows.push(Row::against(
            format!("a day of 1,052 VMs under `{detector}`"),
            seconds,
            ("bare loop, 1e6 tasks", Ok(million)),
            Target::Within(15.0),
        ));
        rows.push(Row::against(
            format!("a day of 10,520 VMs under `{detector}`"),
            time_of(&large)?,
            ("a tenth", Ok(seconds)),
            Target::Within(20.0),
        ));
    }
    Ok(rows)
}

/// Its last table is `[consolidation]`. Loads average 12%, and differ between VMs and samples.
fn scenario(work_dir: &WorkDir, times: usize) -> Result<String> {
    let mut stream = inputs::stream();
    for vm in 0..4 * VMS_OF_A_SIZE * times {
        let (level, mut text) = (inputs::exponential(&mut stream, 7.0), String::new());
        for _ in 0..SAMPLES {
            writeln!(text, "{:.0}", (level + inputs::exponential(&mut stream, 5.0)).min(100.0))?;
        }
        work_dir.write(&format!("load{times}-{vm}"), text)?;
    }
    let mut text = String::new();
    for (mips, curve) in [
        (1860, "[86, 89.4, 92.6, 96, 99.5, 102, 106, 108, 112, 114, 117]"),
        (2660, "[93.7, 97, 101, 105, 110, 116, 121, 125, 129, 133, 135]"),
    ] {
        let size = format!("cores = 2\nspeed = '{mips} MIPS'\nmemory = '4096 MB'");
        writeln!(text, "[[hosts]]\ncount = {}\n{size}\npower.curve = {curve}", 400 * times)?;
    }
    for (mips, memory) in [(2500, 870), (2000, 1740), (1000, 1740), (500, 613)] {
        let size = format!("speed = '{mips} MIPS'\nmemory = '{memory} MB'");
        let load = format!("load = {{ files = 'load{times}-*', step = 300 }}");
        writeln!(text, "[[vms]]\ncount = {}\n{size}\n{load}", VMS_OF_A_SIZE * times)?;
    }
    Ok(text + "[consolidation]\nbandwidth = '500 Mbit/s'\nmemory = 'ignored'\n")
}
