//! A sweep as JSON.

use serde::{Serialize, Serializer};

use super::{Grid, Setting, SweepResults};
use crate::json_values::{Number, Object};
use crate::ranking::{RankingJson, VariantJson};
use crate::{Caveat, Contrast, RunResult};

#[derive(Serialize)]
struct SweepJson<'a> {
    #[serde(flatten)]
    ranking: RankingJson<'a>,
    best: Vec<Object<'a, &'a Setting>>,
    points: Vec<PointJson<'a>>,
    caveats: &'a [Caveat],
}

#[derive(Serialize)]
struct PointJson<'a> {
    values: Object<'a, &'a Setting>,
    #[serde(flatten)]
    run: &'a RunResult,
    #[serde(flatten)]
    standing: &'a StandingJson<'a>,
}

/// What points share if they differ only in their seeds.
#[derive(Serialize)]
struct StandingJson<'a> {
    #[serde(flatten)]
    variant: VariantJson<'a>,
    difference: Option<Contrast>,
}

impl Serialize for SweepResults {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ranking = &self.ranking;
        let standing = |variant: usize| StandingJson {
            variant: ranking.variant_json(variant),
            difference: ranking.contrast(variant, ranking.order[0], ranking.by),
        };
        let standings = Vec::from_iter((0..self.variants.size()).map(standing));
        let point = |index: usize| PointJson {
            values: values(&self.grid, index),
            run: &self.points[index].run,
            standing: &standings[self.points[index].variant],
        };
        let best = ranking.best().into_iter().map(|variant| values(&self.variants, variant));
        let json = SweepJson {
            ranking: ranking.json(),
            best: best.collect(),
            points: (0..self.points.len()).map(point).collect(),
            caveats: &self.caveats,
        };
        json.serialize(serializer)
    }
}

/// Each key with its value in one combination.
fn values(grid: &Grid, index: usize) -> Object<'_, &Setting> {
    Object(grid.keys().zip(grid.settings(index)).collect())
}

/// A number in base units, or else the text.
impl Serialize for Setting {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.number {
            Some((number, _)) => Number(number).serialize(serializer),
            None => serializer.serialize_str(&self.text),
        }
    }
}
