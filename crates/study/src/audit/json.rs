//! An audit as JSON.

use serde::{Serialize, Serializer};

use super::{Audit, Audited, Candidate};
use crate::game::PayoffJson;
use crate::{Caveat, Choice, MeanAndEnds};

#[derive(Serialize)]
struct AuditJson<'a> {
    payoff: PayoffJson,
    vary: &'a str,
    replications: usize,
    seeds: &'a [u64],
    jitter: Option<f64>,
    runs: usize,
    #[serde(flatten)]
    users: UsersJson<'a>,
    caveats: &'a [Caveat],
}

/// Those who were audited.
#[derive(Serialize)]
pub(crate) struct UsersJson<'a> {
    users: Vec<UserJson<'a>>,
}

#[derive(Serialize)]
struct UserJson<'a> {
    name: &'a str,
    honest: f64,
    strategy: Option<&'a Choice>,
    best: f64,
    gain: f64,
    harm: f64,
    suspected: bool,
    candidate: Option<CandidateJson<'a>>,
    tried: Vec<TriedJson<'a>>,
}

#[derive(Serialize)]
struct CandidateJson<'a> {
    strategy: &'a Choice,
    gain: f64,
    mean_gain: MeanAndEnds,
    noise: f64,
    real: bool,
    harm: f64,
    harm_noise: f64,
    harm_is_clear: bool,
}

#[derive(Serialize)]
struct TriedJson<'a> {
    strategy: &'a Choice,
    cost: f64,
}

impl Audit {
    pub(crate) fn users_json(&self) -> UsersJson<'_> {
        UsersJson { users: self.users.iter().map(user_json).collect() }
    }
}

fn user_json(user: &Audited) -> UserJson<'_> {
    UserJson {
        name: &user.name,
        honest: user.honest,
        strategy: user.gaming().map(|gaming| &gaming.strategy),
        best: user.best(),
        gain: user.gain(),
        harm: user.harm(),
        suspected: user.suspected().is_some(),
        candidate: user.candidate.as_ref().map(candidate_json),
        tried: user
            .tried
            .iter()
            .map(|&(ref strategy, cost)| TriedJson { strategy, cost })
            .collect(),
    }
}

fn candidate_json(candidate: &Candidate) -> CandidateJson<'_> {
    CandidateJson {
        strategy: &candidate.strategy,
        gain: candidate.gain,
        mean_gain: Some(candidate.mean_gain).into(),
        noise: candidate.noise,
        real: candidate.is_real,
        harm: candidate.harm,
        harm_noise: candidate.harm_noise,
        harm_is_clear: candidate.harm_is_clear,
    }
}

impl Serialize for Audit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = AuditJson {
            payoff: PayoffJson(self.payoff),
            vary: &self.vary,
            replications: self.seeds.len(),
            seeds: &self.seeds,
            jitter: self.jitter,
            runs: self.runs,
            users: self.users_json(),
            caveats: &self.caveats,
        };
        json.serialize(serializer)
    }
}
