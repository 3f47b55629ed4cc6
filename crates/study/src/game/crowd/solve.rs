//! Solving a crowd's game within a budget of runs.

use makespan_game::crowd::{
    Class, Counts, Mix, Situation, cheapest_counts, draw_profile, hedge, sampled_equilibrium,
};
use makespan_kernel::Stream;

use super::runs::Runs;
use super::{Crowd, CrowdSolution, Draws};
use crate::game::GameStudy;
use crate::game::players::Players;
use crate::game::sampler::SEARCH_PARTS;
use crate::game::trials::RunBuilder;
use crate::plan::WORTH_A_SHARD;
use crate::{Error, Runner, seeds};

const MOST_CLASSES: usize = 10;
/// Of all classes together.
const MOST_STRATEGIES: usize = 200;
/// The fewest counts that are compared for each strategy, whatever the budget.
const FEWEST_COMPARED: usize = 16;
/// The most seeds on which they are compared where chance matters.
const MOST_COMPARED_SEEDS: usize = 32;
const LEARNING_STEPS: usize = 200;

/// Refuses a game that cannot be sampled.
pub(in crate::game) fn check(study: &GameStudy, players: &Players) -> Result<(), Error> {
    let advice = "name fewer `game.players`, or let `audit` find what each would gain alone";
    let classes = players.leaders().count();
    let strategies: usize = players.leaders().map(|it| players.listed_shape.strategies(it)).sum();
    let problem = if study.spec.players.iter().any(|player| player.member.is_some()) {
        format!("the users of a log all differ, so their game cannot be sampled: {advice}")
    } else if classes > MOST_CLASSES {
        format!(
            "a game that is sampled has at most {MOST_CLASSES} classes of identical players, \
             not {classes}: make groups with `count`, {advice}"
        )
    } else if strategies > MOST_STRATEGIES {
        format!(
            "a game that is sampled has at most {MOST_STRATEGIES} strategies in all its classes, \
             not {strategies}: list fewer `game.strategies`"
        )
    } else {
        return Ok(());
    };
    Err(Error::Invalid(problem))
}

/// The game, and the tasks that were simulated for it.
pub(in crate::game) fn solve(
    study: &GameStudy,
    builder: &RunBuilder<'_>,
    runner: Runner<'_>,
) -> Result<(Crowd, u64), Error> {
    let players = &builder.players;
    let is_first = |player: &&usize| players.peers(**player).next() == Some(**player);
    let leaders = players.by_name.iter().filter(is_first).map(|&first| players.twins[first]);
    let leaders = Vec::from_iter(leaders);
    let class = |&leader: &usize| Class {
        players: players.peers(leader).count() as u32,
        strategies: players.listed_shape.strategies(leader),
    };
    let classes = Vec::from_iter(leaders.iter().map(class));
    let mut solver = Solver { study, runs: Runs::new(study, builder, runner, &leaders) };

    let whole = solver.solve(classes.clone(), 2)?;
    let (mut smaller, mut learning) = (Vec::new(), Vec::new());
    if study.options.trends {
        let sizes = smaller_sizes(&classes);
        let parts = 4 * sizes.len() as u64;
        smaller = sizes.into_iter().map(|it| solver.solve(it, parts)).collect::<Result<_, _>>()?;
        learning = solver.learn(&classes)?;
    }
    let (runs, tasks) = (solver.runs.runs, solver.runs.simulated_tasks);
    Ok((Crowd { leaders, whole, smaller, learning, runs }, tasks))
}

/// Crowds of about 2, 5, 10, 20, … players with the classes in proportion, up to 70% of the whole.
fn smaller_sizes(classes: &[Class]) -> Vec<Vec<Class>> {
    let total = |classes: &[Class]| classes.iter().map(|class| class.players).sum::<u32>();
    let whole = total(classes);
    let scaled = |size: u32| {
        let players = |class: &Class| ((class.players * size + whole / 2) / whole).max(1);
        Vec::from_iter(classes.iter().map(|class| Class { players: players(class), ..*class }))
    };
    let mut sizes = Vec::from([2, 5, 10, 20, 50, 100, 200, 500].map(scaled));
    sizes.retain(|classes| 10 * total(classes) <= 7 * whole);
    sizes.dedup();
    sizes
}

struct Solver<'a> {
    study: &'a GameStudy,
    runs: Runs<'a>,
}

impl Solver<'_> {
    /// The runs of these classes that one of so many `parts` of the budget pays for.
    fn budget(&self, classes: &[Class], parts: u64) -> usize {
        let limits = self.study.scenario.limits();
        let runs =
            limits.profiles.min(limits.study_tasks / SEARCH_PARTS / self.runs.steps(classes));
        usize::try_from(runs / parts).unwrap_or(usize::MAX)
    }

    fn stream(&self, purpose: &str, classes: &[Class]) -> Stream {
        let players: u32 = classes.iter().map(|class| class.players).sum();
        Stream::new(self.study.scenario.setup().seed, &format!("crowd of {players}/{purpose}"))
    }

    fn solve(&mut self, classes: Vec<Class>, parts: u64) -> Result<CrowdSolution, Error> {
        let (budget, mut stream) = (self.budget(&classes, parts), self.stream("search", &classes));
        let sampler = |situations: &[Situation]| self.runs.deviations(situations);
        let found = sampled_equilibrium(&classes, budget, &mut stream, sampler)?;

        // What follows has many small batches, which would spend longer in a queue than at work.
        self.runs.least_round = WORTH_A_SHARD;

        let mut stream = self.stream("costs", &classes);
        let draws = (0..(budget / 20).clamp(20, 1000))
            .map(|_| draw_profile(&classes, &found.mix, &mut stream));
        let profiles = Vec::from_iter(draws);
        let (mixed, mut cheapest) = (self.draws(&classes, &profiles)?, Vec::new());
        let figures = 1 + self.study.spec.metrics.len();
        for figure in 0..figures {
            let counts = self.cheapest(&classes, &found.mix, figure, budget / 4 / figures)?;
            let same_seeds =
                Vec::from_iter(profiles.iter().map(|&(_, seed)| (counts.clone(), seed)));
            cheapest.push((counts, self.draws(&classes, &same_seeds)?));
        }
        Ok(CrowdSolution { classes, found, mixed, cheapest })
    }

    fn draws(&mut self, classes: &[Class], profiles: &[(Counts, u64)]) -> Result<Draws, Error> {
        let players: u32 = classes.iter().map(|class| class.players).sum();
        Ok(Draws {
            figures: self.runs.outcomes(profiles)?,
            shares: classes.iter().map(|it| f64::from(it.players) / f64::from(players)).collect(),
            seeds: profiles.iter().map(|&(_, seed)| seed).collect(),
        })
    }

    /// The counts with the least total of a figure that so many `runs` find.
    fn cheapest(
        &mut self,
        classes: &[Class],
        mix: &Mix,
        figure: usize,
        runs: usize,
    ) -> Result<Counts, Error> {
        let strategies: usize = classes.iter().map(|class| class.strategies).sum();
        let (fewest, trials) =
            (FEWEST_COMPARED * strategies, if self.runs.is_fixed { runs } else { runs / 2 });
        let each =
            if self.runs.is_fixed { 1 } else { (trials / fewest).clamp(4, MOST_COMPARED_SEEDS) };
        let seeds = seeds(self.study.scenario.setup().seed, each as u32);
        let profiles = (trials / each).max(fewest);
        cheapest_counts(classes, mix, profiles, |candidates| {
            let with_seeds = candidates
                .iter()
                .flat_map(|counts| seeds.iter().map(|&seed| (counts.clone(), seed)));
            let averages = self.draws(classes, &Vec::from_iter(with_seeds))?.averages(figure);
            Ok(averages.chunks(seeds.len()).map(|runs| runs.iter().sum()).collect())
        })
    }

    fn learn(&mut self, classes: &[Class]) -> Result<Vec<Mix>, Error> {
        let strategies: usize = classes.iter().map(|class| class.strategies).sum();
        let samples = self.budget(classes, 4) / strategies;
        let steps = samples.clamp(LEARNING_STEPS / 4, LEARNING_STEPS);
        let mut stream = self.stream("learning", classes);
        self.runs.least_round = u128::MAX;
        let sampler = |situations: &[Situation]| self.runs.deviations(situations);
        hedge(classes, (steps, (samples / steps).clamp(1, 16)), &mut stream, sampler)
    }
}
