//! A solved game as JSON.

use makespan_game::{Equilibrium, PathEnd, Profile, Proposition};
use makespan_model::Param;
use makespan_scenario::Payoff;
use serde::{Serialize, Serializer};

use super::crowd::CrowdJson;
use super::{Analysis, CLAIMS, Choice, Claim, Game, GameMetric, Theoretical};
use crate::json_values::{Number, Object};
use crate::{BoundKind, Caveat};

/// The value of each player's strategy.
type ProfileJson<'a> = Vec<&'a Choice>;

#[derive(Serialize)]
struct GameJson<'a> {
    players: &'a [String],
    vary: &'a str,
    payoff: PayoffJson,
    strategies: &'a [Vec<Choice>],
    replications: u32,
    seeds: &'a [u64],
    sampled_orders: bool,
    simulated_tasks: u64,
    searched: bool,
    lone: Vec<LoneJson<'a>>,
    #[serde(flatten)]
    analysis: AnalysisJson<'a>,
    theory: OrEmpty<TheoryJson<'a>>,
    every_profile: bool,
    surface: Vec<CellJson<'a>>,
    caveats: &'a [Caveat],
}

/// An object, which is `{}` and not `null` if there is nothing to say.
#[derive(Serialize)]
struct OrEmpty<T> {
    #[serde(flatten)]
    fields: Option<T>,
}

#[derive(Serialize)]
struct SurfaceJson<'a> {
    players: &'a [String],
    strategies: &'a [Vec<Choice>],
    surface: Vec<CellJson<'a>>,
}

#[derive(Serialize)]
struct LoneJson<'a> {
    best: &'a Choice,
    finish: &'a [f64],
}

#[derive(Serialize)]
struct CellJson<'a> {
    profile: ProfileJson<'a>,
    finish: &'a [f64],
    unfinished: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    finish_interval: Vec<Option<IntervalJson>>,
}

#[derive(Serialize)]
struct IntervalJson {
    low: f64,
    high: f64,
}

/// The equilibria of a game, and what they cost.
#[derive(Serialize)]
pub(crate) struct AnalysisJson<'a> {
    equilibria: Vec<EquilibriumJson<'a>>,
    equilibria_complete: bool,
    equilibria_continuum: bool,
    near_equilibrium: Option<EquilibriumJson<'a>>,
    price_of_anarchy: Option<f64>,
    price_of_stability: Option<f64>,
    price_bounds: PriceBoundsJson,
    social_optimum: OutcomeJson<'a>,
    pareto_front: Option<Vec<ProfileJson<'a>>>,
    best_response_path: PathJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    metrics: Option<Object<'a, MetricJson<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    crowd: Option<CrowdJson<'a>>,
}

#[derive(Serialize)]
struct MetricJson<'a> {
    equilibria: &'a [Vec<f64>],
    social_optimum: &'a [f64],
    least: OutcomeJson<'a>,
    price_of_anarchy: Option<f64>,
}

#[derive(Serialize)]
struct EquilibriumJson<'a> {
    mix: &'a [Vec<f64>],
    finish: &'a [f64],
    regret: f64,
    regret_interval: Option<IntervalJson>,
    pure: bool,
    profile: Option<ProfileJson<'a>>,
    pareto_efficient: bool,
}

#[derive(Serialize)]
struct PriceBoundsJson {
    anarchy: BoundKind,
    stability: BoundKind,
}

#[derive(Serialize)]
struct OutcomeJson<'a> {
    profile: ProfileJson<'a>,
    finish: Option<Vec<f64>>,
}

#[derive(Serialize)]
struct PathJson<'a> {
    profiles: Vec<ProfileJson<'a>>,
    end: &'static str,
    cycle_from: Option<usize>,
}

#[derive(Serialize)]
struct TheoryJson<'a> {
    source: &'static str,
    times: &'a [f64],
    best: &'a Choice,
    best_is_unique: bool,
    local_minima: Vec<&'a Choice>,
    #[serde(flatten)]
    claims: Object<'a, Option<ClaimJson<'a>>>,
    pareto_inefficiency: ParetoClaimJson<'a>,
    #[serde(flatten)]
    analysis: AnalysisJson<'a>,
    surface: Vec<OutcomeJson<'a>>,
}

#[derive(Serialize)]
struct ClaimJson<'a> {
    premise: &'static str,
    premise_holds: bool,
    claim: &'static str,
    profile: ProfileJson<'a>,
    simulated: Option<VerdictJson<'a>>,
    #[serde(flatten)]
    theoretical: VerdictJson<'a>,
}

#[derive(Serialize)]
struct VerdictJson<'a> {
    holds: bool,
    deviation: Option<DeviationJson<'a>>,
}

#[derive(Serialize)]
struct DeviationJson<'a> {
    player: &'a str,
    to: &'a Choice,
    gain: f64,
}

#[derive(Serialize)]
struct ParetoClaimJson<'a> {
    premise: &'static str,
    premise_holds: bool,
    claim: &'static str,
    holds: bool,
    efficient: Vec<ProfileJson<'a>>,
}

/// A metric's name, or each one's weight.
pub(crate) struct PayoffJson(pub(crate) Payoff);

impl Serialize for PayoffJson {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let weights = self.0.terms().map(|(metric, weight)| (metric.name(), Number(weight)));
        match self.0.single() {
            Some(metric) => serializer.serialize_str(metric.name()),
            None => serializer.collect_map(weights),
        }
    }
}

struct ParamJson<'a>(&'a Param);

impl Serialize for ParamJson<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            Param::Number(number) => Number(*number).serialize(serializer),
            Param::Text(text) => serializer.serialize_str(text),
            Param::Numbers(numbers) => serializer.collect_seq(numbers),
            Param::Flag(flag) => serializer.serialize_bool(*flag),
        }
    }
}

/// The value, or each key's, in base units.
impl Serialize for Choice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some(settings) = &self.settings else {
            return ParamJson(&self.value).serialize(serializer);
        };
        serializer.collect_map(settings.iter().map(|(key, value)| (key, ParamJson(value))))
    }
}

impl Serialize for Game {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let lone = self.lone.iter().zip(&self.strategies);
        let lone =
            lone.map(|(lone, choices)| LoneJson { best: &choices[lone.best], finish: &lone.costs });
        let json = GameJson {
            players: &self.players,
            vary: &self.vary,
            payoff: PayoffJson(self.payoff),
            strategies: &self.strategies,
            replications: self.replications,
            seeds: &self.seeds,
            sampled_orders: self.sampled_orders,
            simulated_tasks: self.simulated_tasks,
            searched: self.table.is_none(),
            lone: lone.collect(),
            analysis: self.analysis_json(),
            theory: OrEmpty { fields: self.theory.as_ref().map(|theory| self.theory_json(theory)) },
            every_profile: self.lists_every_profile(),
            surface: self.cells_json(),
            caveats: &self.caveats,
        };
        json.serialize(serializer)
    }
}

impl Game {
    /// What each player chooses in a profile.
    pub fn choices(&self, profile: &[usize]) -> Vec<&Choice> {
        let players = profile.iter().zip(&self.strategies);
        players.map(|(&strategy, choices)| &choices[strategy]).collect()
    }

    /// The part of its JSON that describes the surface.
    pub fn surface_json(&self) -> impl Serialize {
        let (players, strategies) = (&self.players, &self.strategies);
        SurfaceJson { players, strategies, surface: self.cells_json() }
    }

    fn profiles_json(&self, profiles: &[Profile]) -> Vec<ProfileJson<'_>> {
        profiles.iter().map(|profile| self.choices(profile)).collect()
    }

    fn cells_json(&self) -> Vec<CellJson<'_>> {
        let ends = |interval: &Option<makespan_stats::Interval>| {
            interval.map(|interval| IntervalJson { low: interval.low, high: interval.high })
        };
        let cells = self.surface().iter().map(|cell| CellJson {
            profile: self.choices(&cell.profile),
            finish: &cell.costs,
            unfinished: cell.unfinished,
            finish_interval: cell.intervals.iter().map(ends).collect(),
        });
        cells.collect()
    }

    pub(crate) fn analysis_json(&self) -> AnalysisJson<'_> {
        let metrics = self.metrics.iter().map(|it| (it.metric.name(), self.metric_json(it)));
        AnalysisJson {
            metrics: (!self.metrics.is_empty()).then(|| Object(metrics.collect())),
            crowd: self.crowd.as_ref().map(|crowd| crowd.json(&self.players)),
            ..self.json_of(&self.analysis, |found| self.regret_interval(&found.mix))
        }
    }

    fn metric_json<'a>(&'a self, metric: &'a GameMetric) -> MetricJson<'a> {
        MetricJson {
            equilibria: &metric.equilibria,
            social_optimum: &metric.at_optimum,
            least: OutcomeJson {
                profile: self.choices(&metric.least.profile),
                finish: Some(metric.least.costs.clone()),
            },
            price_of_anarchy: metric.price_of_anarchy(),
        }
    }

    /// Of the simulated surface or of the theoretical one.
    fn json_of<'a>(
        &'a self,
        analysis: &'a Analysis,
        regret_interval: impl Fn(&Equilibrium) -> Option<(f64, f64)>,
    ) -> AnalysisJson<'a> {
        let equilibrium = |found: &'a Equilibrium| EquilibriumJson {
            mix: &found.mix,
            finish: &found.costs,
            regret: found.regret,
            regret_interval: regret_interval(found).map(|(low, high)| IntervalJson { low, high }),
            pure: found.pure,
            profile: found.profile().map(|profile| self.choices(&profile)),
            pareto_efficient: found.pareto_efficient,
        };
        let (end, cycle_from) = match analysis.path.end {
            PathEnd::Equilibrium => ("equilibrium", None),
            PathEnd::Cycle(from) => ("cycle", Some(from)),
            PathEnd::Unfinished => ("unfinished", None),
        };
        AnalysisJson {
            equilibria: analysis.equilibria.iter().map(equilibrium).collect(),
            equilibria_complete: analysis.complete,
            equilibria_continuum: analysis.continuum,
            near_equilibrium: analysis.near_miss.as_ref().map(equilibrium),
            price_of_anarchy: analysis.prices.map(|prices| prices.anarchy),
            price_of_stability: analysis.prices.map(|prices| prices.stability),
            price_bounds: PriceBoundsJson {
                anarchy: analysis.anarchy_bound(),
                stability: analysis.stability_bound(),
            },
            social_optimum: OutcomeJson {
                profile: self.choices(&analysis.optimum.profile),
                finish: Some(analysis.optimum.costs.clone()),
            },
            pareto_front: analysis.front.as_ref().map(|front| self.profiles_json(front)),
            best_response_path: PathJson {
                profiles: self.profiles_json(&analysis.path.profiles),
                end,
                cycle_from,
            },
            metrics: None,
            crowd: None,
        }
    }

    fn theory_json<'a>(&'a self, theory: &'a Theoretical) -> TheoryJson<'a> {
        let blocks = &self.strategies[0];
        let claims = CLAIMS.iter().map(|claim| (claim.key, self.claim_json(theory, claim)));
        let pareto = &theory.claims.pareto_note;
        let cell = |profile: Profile| OutcomeJson {
            profile: self.choices(&profile),
            finish: theory.table.costs(&profile).ok(),
        };
        TheoryJson {
            source: theory.source.name(),
            times: &theory.times,
            best: &blocks[theory.claims.best],
            best_is_unique: theory.claims.best_is_unique,
            local_minima: theory.local_minima.iter().map(|&block| &blocks[block]).collect(),
            claims: Object(claims.collect()),
            pareto_inefficiency: ParetoClaimJson {
                premise: "there is a pure equilibrium",
                premise_holds: pareto.premise,
                claim: "no pure equilibrium is Pareto-efficient",
                holds: pareto.holds,
                efficient: self.profiles_json(&pareto.efficient),
            },
            analysis: self.json_of(&theory.analysis, |_| None),
            surface: self.shape.full_profiles().map(cell).collect(),
        }
    }

    fn claim_json(&self, theory: &Theoretical, claim: &Claim) -> Option<ClaimJson<'_>> {
        let verdict = |checked: &Proposition| VerdictJson {
            holds: checked.holds,
            deviation: checked.deviation.map(|change| DeviationJson {
                player: &self.players[change.player],
                to: &self.strategies[0][change.to],
                gain: change.gain,
            }),
        };
        let checked = (claim.of)(&theory.claims)?;
        Some(ClaimJson {
            premise: claim.premise,
            premise_holds: checked.premise,
            claim: claim.claim,
            profile: self.choices(&checked.profile),
            simulated: theory.simulated_claims.as_ref().and_then(claim.of).map(verdict),
            theoretical: verdict(checked),
        })
    }
}
