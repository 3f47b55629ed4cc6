//! The parts of a ranking that the JSON of a comparison and of a sweep share.

use serde::{Serialize, Serializer};

use super::{Contrast, Estimate, Ranking, Verdict};
use crate::json_values::Object;

/// The keys with which the JSON of a ranking begins.
#[derive(Serialize)]
pub(crate) struct RankingJson<'a> {
    ranked_by: &'a str,
    replications: usize,
    seeds: &'a [u64],
}

/// A variant's rank and metrics.
#[derive(Serialize)]
pub(crate) struct VariantJson<'a> {
    rank: usize,
    metrics: Object<'a, MeanAndEnds>,
}

impl Ranking {
    pub(crate) fn json(&self) -> RankingJson<'_> {
        RankingJson {
            ranked_by: self.metrics[self.by].key,
            replications: self.seeds.len(),
            seeds: &self.seeds,
        }
    }

    pub(crate) fn variant_json(&self, variant: usize) -> VariantJson<'_> {
        let keys = self.metrics.iter().map(|metric| metric.key);
        let estimates = (0..self.metrics.len()).map(|metric| self.estimate(variant, metric).into());
        VariantJson { rank: self.ranks[variant], metrics: Object(keys.zip(estimates).collect()) }
    }
}

/// An estimate as JSON and CSV files have it: what is unknown or infinite is left empty.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MeanAndEnds {
    /// The mean.
    pub mean: Option<f64>,
    /// The lower end of its interval.
    pub low: Option<f64>,
    /// The upper end of its interval.
    pub high: Option<f64>,
}

impl MeanAndEnds {
    /// The mean, the lower end and the upper end.
    pub fn to_array(self) -> [Option<f64>; 3] {
        [self.mean, self.low, self.high]
    }
}

impl From<Option<Estimate>> for MeanAndEnds {
    fn from(estimate: Option<Estimate>) -> Self {
        let mean = estimate.map(|estimate| estimate.mean).filter(|mean| mean.is_finite());
        let (low, high) = estimate.and_then(|estimate| estimate.interval).unzip();
        Self { mean, low, high }
    }
}

#[derive(Serialize)]
struct ContrastJson {
    #[serde(flatten)]
    difference: MeanAndEnds,
    p_value: Option<f64>,
    clear: bool,
    tie: bool,
}

impl Serialize for Contrast {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = ContrastJson {
            difference: Some(self.difference).into(),
            p_value: self.p_value,
            clear: self.verdict.is_clear(),
            tie: self.verdict == Verdict::Tie,
        };
        json.serialize(serializer)
    }
}
