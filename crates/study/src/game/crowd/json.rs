//! What sampling showed, as JSON.

use makespan_game::crowd::Mix;
use makespan_stats::Interval;
use serde::Serialize;

use super::{Crowd, CrowdSolution};

#[derive(Serialize)]
pub(in crate::game) struct CrowdJson<'a> {
    classes: Vec<ClassJson<'a>>,
    samples: usize,
    rounds: usize,
    runs: u64,
    sizes: Vec<SizeJson>,
    learning: Option<LearningJson<'a>>,
}

#[derive(Serialize)]
struct ClassJson<'a> {
    first: &'a str,
    players: u32,
    mix: &'a [f64],
    finish: f64,
    regret: IntervalJson,
    cheapest_counts: &'a [u32],
}

#[derive(Serialize)]
struct SizeJson {
    players: u32,
    is_equilibrium: bool,
    regret: IntervalJson,
    finish: Option<IntervalJson>,
    cooperation: Option<IntervalJson>,
    price_of_anarchy: Option<IntervalJson>,
}

#[derive(Serialize)]
struct LearningJson<'a> {
    settled: bool,
    swing: f64,
    distance: f64,
    mixes: &'a [Mix],
}

#[derive(Serialize)]
struct IntervalJson {
    mean: f64,
    low: f64,
    high: f64,
}

impl From<Interval> for IntervalJson {
    fn from(Interval { mean, low, high }: Interval) -> Self {
        Self { mean, low, high }
    }
}

impl Crowd {
    /// `players` are the names of the listed ones.
    pub(in crate::game) fn json<'a>(&'a self, players: &'a [String]) -> CrowdJson<'a> {
        let whole = &self.whole;
        let class = |(class, &leader): (usize, &usize)| ClassJson {
            first: &players[leader],
            players: whole.classes[class].players,
            mix: &whole.found.mix[class],
            finish: whole.mixed.of_class(class, 0),
            regret: whole.found.regrets[class].saving.into(),
            cheapest_counts: &whole.cheapest[0].0[class],
        };
        let size = |size: &CrowdSolution| SizeJson {
            players: size.players(),
            is_equilibrium: size.is_equilibrium(),
            regret: size.regret().into(),
            finish: size.mixed.interval().map(Into::into),
            cooperation: size.cheapest[0].1.interval().map(Into::into),
            price_of_anarchy: size.price_of_anarchy().map(Into::into),
        };
        CrowdJson {
            classes: self.leaders.iter().enumerate().map(class).collect(),
            samples: whole.found.samples,
            rounds: whole.found.rounds,
            runs: self.runs,
            sizes: self.sizes().map(size).collect(),
            learning: self.learnt().map(|learnt| LearningJson {
                settled: learnt.is_settled,
                swing: learnt.swing,
                distance: learnt.distance,
                mixes: &self.learning,
            }),
        }
    }
}
