//! Who plays, who is interchangeable with whom, and the profiles that this leaves.

use crate::cost;
use crate::error::{Error, check_count};

/// The most players that a game can have.
pub const MAX_PLAYERS: usize = 1000;

/// The most of a game that has a table, or is searched.
pub const MOST_TABULATED: usize = 10;

/// One strategy index per player.
pub type Profile = Vec<usize>;

/// The players of a game, grouped into classes of identical ones.
///
/// A profile is *canonical* when, within each class, strategies do not decrease from one player to
/// the next. Every other profile is a canonical one with identical players swapped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    class_of: Vec<usize>,
    classes: Vec<Class>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Class {
    /// Ascending, and never empty.
    pub(crate) members: Vec<usize>,
    pub(crate) strategies: usize,
}

impl Shape {
    /// A game in which player `p` is of class `class_of[p]`, and class `c` has `strategies[c]`.
    pub fn new(class_of: &[usize], strategies: &[usize]) -> Result<Self, Error> {
        if !(1..=MAX_PLAYERS).contains(&class_of.len()) {
            return Err(Error::Players(class_of.len()));
        }
        if let Some(&class) = class_of.iter().find(|&&class| class >= strategies.len()) {
            return Err(Error::EmptyClass(class));
        }
        let mut classes = Vec::new();
        for (class, &strategies) in strategies.iter().enumerate() {
            let members: Vec<_> = (0..class_of.len()).filter(|&p| class_of[p] == class).collect();
            if members.is_empty() || strategies == 0 {
                return Err(Error::EmptyClass(class));
            }
            classes.push(Class { members, strategies });
        }
        Ok(Self { class_of: class_of.to_vec(), classes })
    }

    /// A game whose players are all identical.
    pub fn symmetric(players: usize, strategies: usize) -> Result<Self, Error> {
        let class_of = [0; MAX_PLAYERS].get(..players).ok_or(Error::Players(players))?;
        Self::new(class_of, &[strategies])
    }

    /// A game whose players all differ, from each one's number of strategies.
    pub fn asymmetric(strategies: &[usize]) -> Result<Self, Error> {
        Self::new(&Vec::from_iter(0..strategies.len()), strategies)
    }

    /// The number of players.
    pub fn players(&self) -> usize {
        self.class_of.len()
    }

    /// The number of strategies of `player`; zero if there is no such player.
    pub fn strategies(&self, player: usize) -> usize {
        self.class_of.get(player).map_or(0, |&class| self.classes[class].strategies)
    }

    /// The number of canonical profiles, or `u128::MAX` if that is above 10³⁷.
    pub fn profile_count(&self) -> u128 {
        let counts = self.classes.iter().map(|c| multisets(c.strategies, c.members.len()));
        counts.fold(1, u128::saturating_mul)
    }

    /// The number of all profiles, saturating.
    pub fn full_profile_count(&self) -> u128 {
        (0..self.players()).map(|p| self.strategies(p) as u128).fold(1, u128::saturating_mul)
    }

    /// The canonical profiles in table order: the first class, and in it the first player,
    /// changes fastest.
    pub fn profiles(&self) -> impl Iterator<Item = Profile> + use<> {
        let shape = self.clone();
        let first = vec![0; self.players()];
        std::iter::successors(Some(first), move |profile| shape.successor(profile))
    }

    /// All profiles, canonical or not; the first player changes fastest.
    pub fn full_profiles(&self) -> impl Iterator<Item = Profile> + use<> {
        let class_of = Vec::from_iter(0..self.players());
        let alone = |&p: &usize| Class { members: vec![p], strategies: self.strategies(p) };
        let classes = class_of.iter().map(alone).collect();
        Self { class_of, classes }.profiles()
    }

    /// The profile and, for two identical players who choose differently, its mirror image.
    pub fn with_mirror(&self, profile: &[usize]) -> Vec<Profile> {
        match *profile {
            [a, b] if a != b && self.is_symmetric_pair() => vec![vec![a, b], vec![b, a]],
            _ => vec![profile.to_vec()],
        }
    }

    pub(crate) fn check_not_a_crowd(&self) -> Result<(), Error> {
        if self.players() > MOST_TABULATED { Err(Error::Crowd(self.players())) } else { Ok(()) }
    }

    pub(crate) fn is_symmetric_pair(&self) -> bool {
        self.class_of == [0, 0]
    }

    pub(crate) fn classes(&self) -> &[Class] {
        &self.classes
    }

    pub(crate) fn class_of(&self, player: usize) -> usize {
        self.class_of[player]
    }

    /// The players identical to `player`, who is among them.
    pub(crate) fn peers(&self, player: usize) -> &[usize] {
        &self.classes[self.class_of[player]].members
    }

    /// The same players, with a new positive number of strategies for each class.
    pub(crate) fn resized(&self, strategies: impl Iterator<Item = usize>) -> Self {
        let mut shape = self.clone();
        for (class, strategies) in shape.classes.iter_mut().zip(strategies) {
            class.strategies = strategies;
        }
        shape
    }

    /// One value per player from one per class.
    pub(crate) fn per_player<T: Clone>(&self, per_class: &[T]) -> Vec<T> {
        self.class_of.iter().map(|&class| per_class[class].clone()).collect()
    }

    /// What `player` can face: the canonical choices of the others, with `player` on strategy 0.
    pub(crate) fn situations(&self, player: usize) -> impl Iterator<Item = Profile> + use<> {
        let mut others = self.clone();
        others.classes[self.class_of[player]].members.retain(|&member| member != player);
        others.profiles()
    }

    pub(crate) fn check(&self, profile: &[usize]) -> Result<(), Error> {
        let in_range = profile.iter().enumerate().all(|(p, &s)| s < self.strategies(p));
        if in_range && profile.len() == self.players() {
            Ok(())
        } else {
            Err(Error::Profile(profile.to_vec()))
        }
    }

    /// Makes `profile` canonical, and returns a player who then stands where `player` stood.
    pub(crate) fn canonicalise(&self, profile: &mut [usize], player: usize) -> usize {
        let strategy = profile[player];
        for class in &self.classes {
            sort_among(profile, &class.members);
        }
        let mut peers = self.peers(player).iter().copied();
        peers.find(|&peer| profile[peer] == strategy).unwrap_or(player)
    }

    /// The mean of `cost` over the players identical to `player` who chose as `player` did.
    pub(crate) fn shared_cost(
        &self,
        profile: &[usize],
        player: usize,
        cost: impl Fn(usize) -> f64,
    ) -> f64 {
        let alike = self.peers(player).iter().filter(|&&peer| profile[peer] == profile[player]);
        alike.clone().map(|&peer| cost(peer)).sum::<f64>() / alike.count() as f64
    }

    /// Checks the costs measured for `profile`, and evens them out among players who are alike.
    pub(crate) fn accept_costs(&self, profile: &[usize], costs: &[f64]) -> Result<Vec<f64>, Error> {
        check_count("costs in a profile", self.players() as u128, costs.len())?;
        costs.iter().copied().try_for_each(cost::check)?;
        Ok((0..costs.len()).map(|p| self.shared_cost(profile, p, |peer| costs[peer])).collect())
    }

    fn successor(&self, profile: &[usize]) -> Option<Profile> {
        let mut next = profile.to_vec();
        for class in &self.classes {
            for (position, &player) in class.members.iter().enumerate() {
                let limit =
                    class.members.get(position + 1).map_or(class.strategies - 1, |&p| next[p]);
                if next[player] < limit {
                    next[player] += 1;
                    return Some(next);
                }
                next[player] = 0;
            }
        }
        None
    }
}

/// Sorts the strategies of `players` among themselves.
pub(crate) fn sort_among(profile: &mut [usize], players: &[usize]) {
    for placed in 1..players.len() {
        for pair in players[..=placed].windows(2).rev() {
            if profile[pair[0]] <= profile[pair[1]] {
                break;
            }
            profile.swap(pair[0], pair[1]);
        }
    }
}

/// The ways to pick `size` of `kinds` things with repetition and without order, saturating.
pub(crate) fn multisets(kinds: usize, size: usize) -> u128 {
    (0..size as u128)
        .try_fold(1u128, |ways, i| Some(ways.checked_mul(kinds as u128 + i)? / (i + 1)))
        .unwrap_or(u128::MAX)
}
