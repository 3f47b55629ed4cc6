//! Fits as JSON. An infinite value is null.

use makespan_fit::{Candidate, Fits, LawFit, MeanTimes, Observed, SizeFit};
use makespan_stats::{Line, MessageModel};
use serde_json::{Map, Value, json};

pub(super) fn of_fits(fits: &Fits, model: &MessageModel) -> Value {
    let skipped = fits
        .skipped
        .iter()
        .map(|(bytes, why)| json!({ "bytes": bytes, "reason": why.to_string() }));
    whole(model.line(), fits.sizes.iter().map(size).collect(), skipped.collect())
}

pub(super) fn of_means(means: &MeanTimes) -> Value {
    let size = |(bytes, mean): &(u64, f64)| json!({ "bytes": bytes, "observed": { "mean": mean } });
    let skipped = means.skipped.iter().map(|(bytes, why)| json!({ "bytes": bytes, "reason": why }));
    whole(means.line, means.means.iter().map(size).collect(), skipped.collect())
}

fn whole(line: Line, sizes: Value, skipped: Value) -> Value {
    json!({
        "latency": line.latency,
        "bandwidth": line.bandwidth,
        "sizes": sizes,
        "skipped": skipped,
    })
}

fn size(size: &SizeFit) -> Value {
    let Observed { n, min, median, mean, p99, max, .. } = size.observed;
    let model = |Candidate { kind, mean, p99, ks, holds, .. }: &Candidate| {
        (kind.to_string(), json!({ "mean": mean, "p99": p99, "ks": ks, "holds": holds }))
    };
    json!({
        "bytes": size.bytes,
        "n": n,
        "observed": { "min": min, "median": median, "mean": mean, "p99": p99, "max": max },
        "best": size.laws.best.law.kind().name(),
        "laws": size.laws.laws.iter().map(law).collect::<Map<_, _>>(),
        "recommended": size.recommended().kind.to_string(),
        "models": size.candidates().iter().map(model).collect::<Map<_, _>>(),
        "warnings": size.warnings().iter().map(ToString::to_string).collect::<Value>(),
    })
}

fn law(LawFit { law, loglik, aic, ks, ad }: &LawFit) -> (String, Value) {
    let json = json!({
        "shape": law.shape(),
        "loc": law.loc(),
        "scale": law.scale(),
        "loglik": loglik,
        "aic": aic,
        "ks": ks,
        "ad": ad,
        "mean": law.mean(),
        "p99": law.quantile(0.99),
    });
    (law.kind().name().to_owned(), json)
}
