//! An equilibrium in which the players of each class mix alike, by Newton's method on samples.
//!
//! Each round samples around the current mix, fits a linear game, and moves to the equilibrium of
//! that, as far as it trusts the fit. Fresh samples then give the regret.

use makespan_kernel::Stream;

use super::linear_game::LinearGame;
use super::model::{Model, difference, expected_counts};
use super::{Class, Mix, Regret, Sampler, distance, sample, uniform};
use crate::cost::{PENALTIES, first_least, range};
use crate::equilibrium::trimmed;
use crate::linear::dot;

const MOST_ROUNDS: usize = 40;
/// The most samples for each class in one batch.
const MOST_SAMPLES: usize = 8192;
/// The fewest on which a regret is judged.
const FEWEST_FRESH: usize = 100;
/// Fewer samples may miss rare situations, and so show no regret where there is some.
const CONVINCING: usize = 250;
/// Each strategy is met in about so many samples of a round, so that its effect can be fitted.
const ENCOUNTERS: f64 = 8.0;
/// The search ends once the regret is this share of the cost over the number of players, or over
/// ten if there are fewer. One of many has little to gain even far from an equilibrium.
const AIM: f64 = 0.01;

/// The search begins afresh if its steps must be shorter than this, far from an equilibrium.
const STUCK: f64 = 0.04;
/// A slight cost of changing a probability, so that strategies which tie keep theirs.
const INERTIA: f64 = 1e-7;

/// A mix, and how nearly it is an equilibrium.
#[derive(Clone, Debug)]
pub struct Sampled {
    /// The mix.
    pub mix: Mix,
    /// That of each class, from samples that had no part in finding the mix.
    pub regrets: Vec<Regret>,
    /// How many of those each class had.
    pub samples: usize,
    /// The batches of samples that it took to find the mix.
    pub rounds: usize,
}

impl Sampled {
    /// The upper end of the regret as a share of the cost, in the class where that is greatest.
    pub fn greatest_share(&self) -> f64 {
        shares(&self.regrets).1
    }
}

/// The greatest regret as a share of the cost, and the same for the upper ends of the intervals.
fn shares(regrets: &[Regret]) -> (f64, f64) {
    regrets.iter().fold((0.0, 0.0), |(mean, high), it| {
        (it.share(it.saving.mean).max(mean), it.share(it.saving.high).max(high))
    })
}

/// Looks for an equilibrium, and asks for about `budget` costs at most. It always does three rounds
/// if it needs them, and judges what it has found.
pub fn sampled_equilibrium<E>(
    classes: &[Class],
    budget: usize,
    stream: &mut Stream,
    mut sampler: impl Sampler<E>,
) -> Result<Sampled, E> {
    let strategies: usize = classes.iter().map(|class| class.strategies).sum();
    let players: u32 = classes.iter().map(|class| class.players).sum();
    let judge = |samples: &[_], models: &[Model], mix: &Mix| {
        let of_class = |class: usize| {
            let others = expected_counts(classes, mix, class);
            Regret::of(&samples[class], &models[class], (&mix[class], &others), strategies)
        };
        Vec::from_iter((0..classes.len()).map(of_class))
    };
    let (mut search, mut count) = (Search::new(classes, uniform(classes)), 4 * strategies + 16);
    let (mut left, mut rounds) = (budget / strategies, 0);
    let kept = (left / 3).min(MOST_SAMPLES);
    // The best mix so far, after the upper end of its regret, and with its models.
    let mut best = (f64::INFINITY, search.mix.clone(), Vec::new());
    loop {
        let exploring = exploring(classes, &search.mix, count);
        let mut samples = sample(classes, &exploring, count, stream, &mut sampler)?;
        samples.iter_mut().for_each(|samples| samples.penalise(PENALTIES[0]));
        (left, rounds) = (left.saturating_sub(count), rounds + 1);
        let models = Vec::from_iter(samples.iter().map(Model::fit));
        let (regret, high) = shares(&judge(&samples, &models, &search.mix));
        let (mix, is_near) = (search.mix.clone(), high <= AIM / f64::from(players.max(10)));
        search.step(&models);
        if is_near || high <= best.0 {
            best = (high, mix, models);
        }
        let is_reached = is_near && count >= CONVINCING;
        // A short step from a good mix is a safe one, and takes it nearer still.
        if is_near && distance(&best.1, &search.mix) < 0.05 {
            best.1 = search.mix.clone();
        }
        // Newton's method can get stuck where a nearby game would have an equilibrium.
        if search.radius < STUCK && regret > AIM {
            search = Search::new(classes, any_mix(classes, stream));
        } else if is_near || high > 2.0 * regret {
            count = (2 * count).min(MOST_SAMPLES).min(left.saturating_sub(kept).max(count));
        }
        if is_reached || rounds == MOST_ROUNDS || (rounds >= 3 && left < kept + count) {
            break;
        }
    }
    let (_, mix, models) = best;
    let count = (4 * count.max(CONVINCING)).min(left).clamp(FEWEST_FRESH, MOST_SAMPLES);
    let regrets = judge(&sample(classes, &mix, count, stream, &mut sampler)?, &models, &mix);
    Ok(Sampled { mix, regrets, samples: count, rounds })
}

/// `mix`, with enough probability on each strategy for so many `samples` to meet it.
fn exploring(classes: &[Class], mix: &Mix, samples: usize) -> Mix {
    let of_class = |(class, mix): (&Class, &Vec<f64>)| {
        let (met, strategies) = (f64::from(class.players.max(2) - 1), class.strategies as f64);
        let least = (ENCOUNTERS / (samples as f64 * met)).min(0.5 / strategies);
        let total: f64 = mix.iter().map(|chance| chance.max(least)).sum();
        mix.iter().map(|chance| chance.max(least) / total).collect()
    };
    classes.iter().zip(mix).map(of_class).collect()
}

/// A mix that favours a few strategies.
fn any_mix(classes: &[Class], stream: &mut Stream) -> Mix {
    let weights =
        |class: &Class| Vec::from_iter((0..class.strategies).map(|_| stream.uniform().powi(4)));
    classes.iter().map(weights).map(|weights| trimmed(&weights, 0.0)).collect()
}

struct Search<'a> {
    classes: &'a [Class],
    mix: Mix,
    /// The [`distance`] that a step may go.
    radius: f64,
    last_step: Vec<f64>,
}

impl<'a> Search<'a> {
    fn new(classes: &'a [Class], mix: Mix) -> Self {
        Self { classes, mix, radius: 1.0, last_step: Vec::new() }
    }

    /// Moves towards an equilibrium of the `models`. A step that turns back shortens the next.
    fn step(&mut self, models: &[Model]) {
        let game = self.linear_game(models);
        let found = game.equilibrium_near(&self.mix).into_iter().chain(game.equilibrium());
        let found = found.map(|target| (distance(&target, &self.mix), target));
        let Some((length, mut next)) = found.min_by(|a, b| a.0.total_cmp(&b.0)) else { return };
        let step = difference(&next.concat(), &self.mix.concat());
        let turns_back = dot(&step, &self.last_step) < 0.0;
        self.radius = (self.radius * if turns_back { 0.5 } else { 1.5 }).min(1.0);
        if length > self.radius {
            for (next, here) in next.iter_mut().flatten().zip(self.mix.iter().flatten()) {
                *next = here + (*next - here) * self.radius / length;
            }
        }
        (self.mix, self.last_step) = (next, step);
    }

    fn linear_game(&self, models: &[Model]) -> LinearGame<'a> {
        let (classes, here) = (self.classes, self.mix.concat());
        let (mut base, mut slopes) = (Vec::new(), Vec::new());
        for (class, model) in models.iter().enumerate() {
            let costs = model.costs(&expected_counts(classes, &self.mix, class));
            let rows = Vec::from_iter(model.slopes(classes, class));
            // Only differences between strategies matter, and each class has its own unit.
            let (cheapest, width) = (first_least(&costs), range(costs.iter().copied()).1);
            for (cost, row) in costs.iter().zip(&rows) {
                let row = difference(row, &rows[cheapest]).into_iter().map(|slope| slope / width);
                let mut row = Vec::from_iter(row);
                row[slopes.len()] += INERTIA;
                base.push((cost - costs[cheapest]) / width - dot(&row, &here));
                slopes.push(row);
            }
        }
        LinearGame { classes, base, slopes }
    }
}
