//! A solved game, as the library offers it.

/// A solved game. Players and strategies are addressed by index, and a *cost* is the payoff that a
/// player wants small: by default their finish time.
#[derive(Clone, Debug)]
pub struct Game(pub(crate) makespan_study::Game);

impl Game {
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

    /// The equilibria that were found.
    pub fn equilibria(&self) -> impl Iterator<Item = Equilibrium<'_>> {
        self.0.analysis.equilibria.iter().map(Equilibrium)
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
}

/// A Nash equilibrium of a [`Game`].
#[derive(Clone, Copy, Debug)]
pub struct Equilibrium<'a>(&'a makespan_game::Equilibrium);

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

    /// Whether every player keeps to one strategy.
    pub fn is_pure(&self) -> bool {
        self.0.pure
    }
}
