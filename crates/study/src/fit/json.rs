//! Fits as JSON. An infinite value is null.

use makespan_fit::{Candidate, LawFit, Observed, SizeFit};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::{FitResult, SizeResults};

impl Serialize for FitResult {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (sizes, skipped): (Value, Value) = match &self.sizes {
            SizeResults::Laws(fits) => {
                (fits.sizes.iter().map(size).collect(), fits.skipped.iter().map(skipped).collect())
            }
            SizeResults::Means(means) => (
                means.means.iter().map(mean).collect(),
                means.skipped.iter().map(skipped).collect(),
            ),
        };
        let line = self.line();
        let json = json!({
            "latency": line.latency,
            "bandwidth": line.bandwidth,
            "sizes": sizes,
            "skipped": skipped,
            "caveats": self.caveats,
        });
        json.serialize(serializer)
    }
}

fn skipped((bytes, reason): &(u64, impl ToString)) -> Value {
    json!({ "bytes": bytes, "reason": reason.to_string() })
}

fn mean((bytes, mean): &(u64, f64)) -> Value {
    json!({ "bytes": bytes, "observed": { "mean": mean } })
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
