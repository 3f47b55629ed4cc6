//! The users' game, as the library offers it.

use std::path::Path;

use makespan_study::Runner;
use makespan_workload::ReadOptions;

use crate::result::study_result;
use crate::{Caveat, Error, Estimate, Progress, Scenario};

/// How to study a game. Each method is the option of `makespan game` that has its name.
#[derive(Clone, Debug)]
pub struct GameOptions(pub(crate) makespan_study::GameOptions);

impl Default for GameOptions {
    fn default() -> Self {
        Self(makespan_study::GameOptions { trends: true, ..Default::default() })
    }
}

impl GameOptions {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether to search by best response, simulating only the profiles that are needed.
    #[must_use]
    pub fn search(mut self, search: bool) -> Self {
        self.0.search = search;
        self
    }

    /// Whether to sample the game as a crowd's, as one of over ten players always is.
    #[must_use]
    pub fn sample(mut self, sample: bool) -> Self {
        self.0.sample = sample;
        self
    }

    /// Whether the paper's theory takes simulated lone times, and not the discrete bound.
    #[must_use]
    pub fn simulated_times(mut self, simulated_times: bool) -> Self {
        self.0.simulated_times = simulated_times;
        self
    }
}

impl Scenario {
    /// Simulates and solves its users' game, on all cores.
    pub fn game(&self) -> Result<Game, Error> {
        self.game_with(&GameOptions::new(), &())
    }

    /// The same with options, and tells `progress` how it advances. Pass `&()` if nobody watches.
    pub fn game_with(&self, options: &GameOptions, progress: &dyn Progress) -> Result<Game, Error> {
        let runner = Runner::new(&self.simulator.policies, progress);
        let game = makespan_study::Game::play(runner, &self.inner, options.0);
        game.map(Game).map_err(Error::of_study)
    }
}

/// A solved game. Players and strategies are addressed by index, and a *cost* is the payoff that a
/// player wants small: by default their finish time.
#[derive(Clone, Debug)]
pub struct Game(pub(crate) makespan_study::Game);

study_result!(Game);

impl Game {
    /// The paper's theoretical game of two users, from a lone user's measured times: pairs of a
    /// block size and its seconds. Repeated measurements of a size give their mean.
    ///
    /// ```
    /// let game = makespan::Game::from_times(&[(100, 9.0), (200, 2.0), (300, 5.0)])?;
    /// // The smaller block goes first.
    /// assert_eq!(game.costs(&[1, 2]), Some(vec![2.0, 7.0]));
    /// # Ok::<(), makespan::Error>(())
    /// ```
    pub fn from_times(times: &[(u64, f64)]) -> Result<Self, Error> {
        let times = makespan_study::mean_block_times(times).map_err(Error::of_study)?;
        makespan_study::Game::from_times(&times).map(Self).map_err(Error::of_study)
    }

    /// The same from a CSV file of `block,seconds`, as by `--times`. The `encoding` is a name
    /// such as `windows-1252`, or else UTF-8.
    pub fn from_times_file(path: impl AsRef<Path>, encoding: Option<&str>) -> Result<Self, Error> {
        Self::read_times(path.as_ref(), &crate::fit::read_options(encoding)?)
    }

    pub(crate) fn read_times(path: &Path, options: &ReadOptions) -> Result<Self, Error> {
        let (times, left_out) =
            makespan_study::read_block_times(path, options).map_err(Error::of_data)?;
        let mut game = Self::from_times(&times)?;
        game.0.caveats.extend(left_out.map(Caveat::of_left_out));
        Ok(game)
    }

    /// The players' names.
    pub fn players(&self) -> impl Iterator<Item = &str> {
        self.0.players.iter().map(String::as_str)
    }

    /// A player's strategies, as they are written; none if there is no such player.
    pub fn strategies(&self, player: usize) -> impl Iterator<Item = &str> {
        self.0.strategies.get(player).into_iter().flatten().map(|choice| choice.label.as_str())
    }

    /// Each player's cost when each plays the given strategy. There is none for a profile that does
    /// not exist, nor in a game that was too large to tabulate.
    pub fn costs(&self, profile: &[usize]) -> Option<Vec<f64>> {
        self.0.table.as_ref()?.costs(profile).ok()
    }

    /// A player's cost under each strategy when the other players stay away; none if there is no such
    /// player.
    pub fn lone_costs(&self, player: usize) -> &[f64] {
        self.0.lone.get(player).map_or(&[], |lone| &lone.costs)
    }

    /// Each profile with its costs. Of a game that is large or was searched, only those that were
    /// simulated.
    pub fn surface(&self) -> impl Iterator<Item = (&[usize], &[f64])> {
        self.0.surface().iter().map(|cell| (&cell.profile[..], &cell.costs[..]))
    }

    /// The profile of least total cost, with its costs. After a search, the least of those that were
    /// simulated.
    pub fn social_optimum(&self) -> (&[usize], &[f64]) {
        (&self.0.analysis.optimum.profile, &self.0.analysis.optimum.costs)
    }

    /// Of a game that was sampled, the price of anarchy that was found for each number of players.
    pub fn anarchy_by_players(&self) -> Vec<(u32, Estimate)> {
        let sizes = self.0.crowd.iter().flat_map(|crowd| crowd.sizes());
        let prices = sizes.filter_map(|size| Some((size.players(), size.price_of_anarchy()?)));
        prices
            .map(|(n, it)| (n, Estimate { mean: it.mean, interval: Some((it.low, it.high)) }))
            .collect()
    }

    /// Of a game that was sampled, a player's mix step by step as all learn by Hedge.
    pub fn learning(&self, player: usize) -> Vec<&[f64]> {
        let Some((crowd, twin)) = self.0.crowd.as_ref().zip(self.0.twins.get(player)) else {
            return Vec::new();
        };
        let class = crowd.leaders.iter().position(|leader| leader == twin);
        crowd.learning.iter().filter_map(|mix| Some(&mix[class?][..])).collect()
    }

    /// Whether the game was sampled, so that its figures are estimates.
    pub fn is_sampled(&self) -> bool {
        self.0.crowd.is_some()
    }

    /// Whether the game was searched or sampled, and its table left unfilled.
    pub fn is_searched(&self) -> bool {
        self.0.table.is_none()
    }

    /// The seeds that each cost is the mean of.
    pub fn seeds(&self) -> &[u64] {
        &self.0.seeds
    }

    /// The equilibria that were found.
    pub fn equilibria(&self) -> impl Iterator<Item = Equilibrium<'_>> {
        self.0.analysis.equilibria.iter().map(|found| Equilibrium(found, &self.0))
    }

    /// Whether it is proved that any other equilibrium is a blend of those, so that the best and
    /// the worst are among them.
    pub fn equilibria_complete(&self) -> bool {
        self.0.analysis.complete
    }

    /// The worst expected total cost among those equilibria, over the least possible total. Unless
    /// [the list is complete](Self::equilibria_complete), the true price is *at least* this.
    pub fn price_of_anarchy(&self) -> Option<f64> {
        self.0.analysis.prices.map(|prices| prices.anarchy)
    }

    /// The same for the best of those equilibria. Unless the list is complete, the true price is *at
    /// most* this, and after a search it may be higher too.
    pub fn price_of_stability(&self) -> Option<f64> {
        self.0.analysis.prices.map(|prices| prices.stability)
    }

    /// A metric that the payoff weighs, or that `game.metrics` lists, by its name in the scenario.
    pub fn metric(&self, name: &str) -> Option<GameMetric<'_>> {
        self.0.metrics.iter().find(|it| it.metric.name() == name).map(GameMetric)
    }
}

/// What the players of a [`Game`] get in one metric, such as time where they also weigh cost.
#[derive(Clone, Copy, Debug)]
pub struct GameMetric<'a>(&'a makespan_study::GameMetric);

impl<'a> GameMetric<'a> {
    /// For each of the game's equilibria, what each player can expect.
    pub fn equilibria(&self) -> &'a [Vec<f64>] {
        &self.0.equilibria
    }

    /// What each player gets in the game's social optimum.
    pub fn at_social_optimum(&self) -> &'a [f64] {
        &self.0.at_optimum
    }

    /// The profile with the least total of this metric, and what each player gets there.
    pub fn least(&self) -> (&'a [usize], &'a [f64]) {
        (&self.0.least.profile, &self.0.least.costs)
    }

    /// The worst total among the equilibria, over that least one.
    pub fn price_of_anarchy(&self) -> Option<f64> {
        self.0.price_of_anarchy()
    }
}

/// A Nash equilibrium of a [`Game`].
#[derive(Clone, Copy, Debug)]
pub struct Equilibrium<'a>(&'a makespan_game::Equilibrium, &'a makespan_study::Game);

impl<'a> Equilibrium<'a> {
    /// The probability of each of a player's strategies; none if there is no such player.
    pub fn mix(&self, player: usize) -> &'a [f64] {
        self.0.mix.get(player).map_or(&[], Vec::as_slice)
    }

    /// Each player's expected cost.
    pub fn costs(&self) -> &'a [f64] {
        &self.0.costs
    }

    /// The most that any player saves by deviating alone.
    pub fn regret(&self) -> f64 {
        self.0.regret
    }

    /// The ends of its 95% interval, if the game has replications or was sampled.
    pub fn regret_interval(&self) -> Option<(f64, f64)> {
        self.1.regret_interval(&self.0.mix)
    }

    /// Whether every player keeps to one strategy.
    pub fn is_pure(&self) -> bool {
        self.0.pure
    }
}
