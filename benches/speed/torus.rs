//! The wormhole torus, with its default settings.

use makespan_torus::{Config, Model, Settings, simulate};

use crate::row::{Row, Target};
use crate::work_dir::WorkDir;
use crate::{Result, bag, timing};

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let bare_loop = bag::bare_loop(bag::WORKERS)?;
    let mut rows = Vec::new();
    for (radix, percent) in [(8, 10), (8, 70), (16, 10), (16, 70)] {
        let (config, rate) = loaded(radix, 2, percent)?;
        let point = timing::best_cpu(|| Ok(simulate(&config, rate, 1)?))?;
        rows.push(Row::against(
            format!("{radix}×{radix} at {percent}% of saturation, per flit-hop"),
            point.seconds / point.value.flit_hops as f64,
            ("bare loop, per task", Ok(bare_loop)),
            Target::Within(1.0),
        ));
    }
    let (_, rate) = loaded(32, 3, 10)?;
    let scenario = format!("torus = {{ radix = 32, dimensions = 3, rates = [{rate}] }}");
    let peak = work_dir.peak_memory(&scenario, "torus")?;
    rows.push(Row::megabytes("32×32×32 at 10% of saturation", peak, 1000.0));
    Ok(rows)
}

/// A torus, and the rate that is so many percent of the model's saturation.
fn loaded(radix: usize, dimensions: usize, percent: u32) -> Result<(Config, f64)> {
    let config = Config::new(Settings { radix, dimensions, ..Settings::default() })?;
    let rate = Model::new(&config)?.saturation() * f64::from(percent) / 100.0;
    Ok((config, rate))
}
