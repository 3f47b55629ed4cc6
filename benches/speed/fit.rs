//! Fitting laws to message times.

use makespan_fit::{Series, fit};
use makespan_stats::{Family, Law};

use crate::row::{Row, Target};
use crate::work_dir::WorkDir;
use crate::{Result, inputs, peers, timing};

pub(crate) fn rows(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let law = Law::new(Family::Lognormal { mu: 5e-6_f64.ln(), sigma: 0.6 }, None, None)?;
    let mut stream = inputs::stream();
    let seconds = (0..1_000_000).map(|_| 2e-5 + law.sample(&mut stream)).collect();
    let series = [Series { bytes: 0, seconds }];
    Ok(vec![Row::against(
        "Six laws fitted to 1e6 lognormal times",
        timing::best_cpu(|| Ok(fit(&series)?))?.seconds,
        ("SciPy, five laws", peers::scipy(work_dir, &series[0].seconds)?),
        Target::Faster(10.0),
    )])
}
