//! A comparison as JSON.

use serde::{Serialize, Serializer};

use super::{Comparison, Standing};
use crate::audit::UsersJson;
use crate::game::AnalysisJson;
use crate::ranking::{RankingJson, VariantJson};
use crate::{Audit, Caveat, Contrast, Game};

/// How one policy differs from another in a metric.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PolicyDifference<'a> {
    /// The policy that ranks higher.
    pub first: &'a str,
    /// The other.
    pub second: &'a str,
    /// The metric's key.
    pub metric: &'a str,
    /// The first minus the second.
    #[serde(flatten)]
    pub contrast: Contrast,
}

impl Comparison {
    /// The name of the policy with this index.
    pub fn policy(&self, index: usize) -> &str {
        &self.standings[index].policy
    }

    /// Each pair of policies in each metric that both have.
    pub fn differences(&self) -> Vec<PolicyDifference<'_>> {
        let mut differences = Vec::new();
        for (first, second) in self.ranking.pairs_in_order() {
            for (index, metric) in self.ranking.metrics.iter().enumerate() {
                if let Some(contrast) = self.ranking.contrast(first, second, index) {
                    let (first, second) = (self.policy(first), self.policy(second));
                    differences.push(PolicyDifference {
                        first,
                        second,
                        metric: metric.key,
                        contrast,
                    });
                }
            }
        }
        differences
    }
}

#[derive(Serialize)]
struct ComparisonJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    varied: Option<&'a str>,
    #[serde(flatten)]
    ranking: RankingJson<'a>,
    best: Vec<&'a str>,
    policies: Vec<PolicyJson<'a>>,
    differences: Vec<PolicyDifference<'a>>,
    caveats: &'a [Caveat],
}

#[derive(Serialize)]
struct PolicyJson<'a> {
    policy: &'a str,
    #[serde(flatten)]
    variant: VariantJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<AnalysisJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    audit: Option<UsersJson<'a>>,
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let policy = |index: usize| {
            let Standing { policy, game, audit, .. } = &self.standings[index];
            let game = game.as_ref().map(Game::analysis_json);
            let audit = audit.as_ref().map(Audit::users_json);
            PolicyJson { policy, variant: self.ranking.variant_json(index), game, audit }
        };
        let json = ComparisonJson {
            varied: (!self.variation.is_of_policies()).then_some(&self.variation.key),
            ranking: self.ranking.json(),
            best: self.ranking.best().into_iter().map(|index| self.policy(index)).collect(),
            policies: (0..self.standings.len()).map(policy).collect(),
            differences: self.differences(),
            caveats: &self.caveats,
        };
        json.serialize(serializer)
    }
}
