//! The part of a game in which each class keeps only some strategies, renumbered from zero.

use crate::shape::{Profile, Shape};

pub(crate) struct Subgame {
    /// Per class, the strategies of the whole game that remain: ascending, and never empty.
    pub(crate) kept: Vec<Vec<usize>>,
}

impl Subgame {
    pub(crate) fn shape(&self, whole: &Shape) -> Shape {
        whole.resized(self.kept.iter().map(Vec::len))
    }

    /// The canonical profiles of the subgame in its table order, numbered as in the whole game.
    pub(crate) fn profiles<'a>(&'a self, whole: &'a Shape) -> impl Iterator<Item = Profile> + 'a {
        self.shape(whole).profiles().map(|profile| {
            let renumber = |player| self.kept[whole.class_of(player)][profile[player]];
            (0..profile.len()).map(renumber).collect()
        })
    }

    /// The same mix per player, over the strategies of the whole game.
    pub(crate) fn widen(&self, whole: &Shape, mix: &[Vec<f64>]) -> Vec<Vec<f64>> {
        let widen = |player| {
            let mut wide = vec![0.0; whole.strategies(player)];
            for (&strategy, &p) in self.kept[whole.class_of(player)].iter().zip(&mix[player]) {
                wide[strategy] = p;
            }
            wide
        };
        (0..mix.len()).map(widen).collect()
    }
}
