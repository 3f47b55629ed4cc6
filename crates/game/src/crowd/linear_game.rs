//! Equilibria of a game whose costs are linear in the mixes.

use super::{Class, Mix};
use crate::cost::{first_least, range};
use crate::equilibrium::{NEGLIGIBLE, trimmed};
use crate::linear::{dot, solve};

/// Smaller entries are rounding noise, and no pivots.
const LEAST_PIVOT: f64 = 1e-12;
/// Paths are far shorter than so many pivots for each row, unless rounding has made one go round.
const PIVOTS_PER_ROW: usize = 100;

/// A game in which the mix x costs `base + slopes · x`, with the strategies of all classes in one row.
pub(super) struct LinearGame<'a> {
    pub(super) classes: &'a [Class],
    pub(super) base: Vec<f64>,
    pub(super) slopes: Vec<Vec<f64>>,
}

impl LinearGame<'_> {
    /// An equilibrium, by Lemke's algorithm. Only rounding can keep it from finding one.
    pub(super) fn equilibrium(&self) -> Option<Mix> {
        let (rows, values) = self.conditions();
        self.mix(&complementary(&rows, &values)?)
    }

    /// The equilibrium that is reached by changing the support of `mix` one strategy at a time, if
    /// any is. Where there are several, it tends to be the nearest.
    pub(super) fn equilibrium_near(&self, mix: &Mix) -> Option<Mix> {
        let (rows, values) = self.conditions();
        let played = mix.iter().flatten().map(|&chance| chance > 0.0);
        let mut is_free = Vec::from_iter(played.chain(self.classes.iter().map(|_| true)));
        for _ in 0..2 * self.base.len() {
            let free = Vec::from_iter((0..rows.len()).filter(|&at| is_free[at]));
            let system = free.iter().map(|&row| free.iter().map(|&at| rows[row][at]).collect());
            let (found, _) = solve(system.collect(), free.iter().map(|&at| -values[at]).collect())?;
            let mut solution = vec![0.0; rows.len()];
            free.iter().zip(found).for_each(|(&at, value)| solution[at] = value);
            // Of a played strategy its probability, and of another its excess cost.
            let slack = |at: usize| {
                if is_free[at] { solution[at] } else { values[at] + dot(&rows[at], &solution) }
            };
            let slacks = Vec::from_iter((0..self.base.len()).map(slack));
            let worst = first_least(&slacks);
            if slacks[worst] > -LEAST_PIVOT {
                return self.mix(&solution);
            }
            is_free[worst] = !is_free[worst];
        }
        None
    }

    /// The conditions of an equilibrium, for [`complementary`]. After the probabilities, its
    /// variables are each class's least cost.
    fn conditions(&self) -> (Vec<Vec<f64>>, Vec<f64>) {
        let Self { classes, base, slopes } = self;
        let class_of =
            classes.iter().enumerate().flat_map(|(class, it)| vec![class; it.strategies]);
        let (strategies, size) = (base.len(), base.len() + classes.len());
        // Mixes sum to 1, so a shift of all entries changes no choice. Positive ones ensure an end.
        let (low, width) = range(slopes.iter().flatten().chain(base).copied());
        let positive = |entry: f64| 1.0 + (entry - low) / width;
        let (mut rows, mut values) = (vec![vec![0.0; size]; size], vec![-1.0; size]);
        for (strategy, class) in class_of.enumerate() {
            for (entry, &slope) in rows[strategy].iter_mut().zip(&slopes[strategy]) {
                *entry = positive(slope);
            }
            rows[strategy][strategies + class] = -1.0;
            rows[strategies + class][strategy] = 1.0;
            values[strategy] = positive(base[strategy]);
        }
        (rows, values)
    }

    fn mix(&self, solution: &[f64]) -> Option<Mix> {
        let mut solution = solution.iter().copied();
        let of_class = |class: &Class| {
            trimmed(&Vec::from_iter(solution.by_ref().take(class.strategies)), NEGLIGIBLE)
        };
        let mix: Mix = self.classes.iter().map(of_class).collect();
        mix.iter().flatten().all(|chance| chance.is_finite()).then_some(mix)
    }
}

/// The z ≥ 0 for which w = `matrix` · z + `values` ≥ 0, and each w or its z is 0.
fn complementary(matrix: &[Vec<f64>], values: &[f64]) -> Option<Vec<f64>> {
    let size = values.len();
    // The columns are those of w, of z, of the artificial variable, and the values.
    let (artificial, last) = (2 * size, 2 * size + 1);
    let row = |index: usize| {
        let identity = (0..size).map(|column| f64::from(column == index));
        // Covering each row by another irrational amount keeps ratios from tying.
        let cover = -(2.0 + index as f64).sqrt();
        let negated = matrix[index].iter().map(|entry| -entry);
        Vec::from_iter(identity.chain(negated).chain([cover, values[index]]))
    };
    let mut tableau = Vec::from_iter((0..size).map(row));
    let mut basis = Vec::from_iter(0..size);
    let ratio = |row: &[f64], column: usize| row[last] / row[column];
    let deepest = |&a: &usize, &b: &usize| {
        ratio(&tableau[a], artificial).total_cmp(&ratio(&tableau[b], artificial))
    };
    let (mut leaving, mut entering) = ((0..size).max_by(deepest)?, artificial);
    for _ in 0..PIVOTS_PER_ROW * size {
        pivot(&mut tableau, leaving, entering);
        let left = std::mem::replace(&mut basis[leaving], entering);
        if left == artificial {
            let value =
                |z| basis.iter().position(|&it| it == z).map_or(0.0, |at| tableau[at][last]);
            return Some((size..artificial).map(value).collect());
        }
        entering = (left + size) % artificial;
        let blocking = (0..size).filter(|&row| tableau[row][entering] > LEAST_PIVOT);
        leaving = blocking.min_by(|&a, &b| {
            ratio(&tableau[a], entering).total_cmp(&ratio(&tableau[b], entering))
        })?;
    }
    None
}

fn pivot(tableau: &mut [Vec<f64>], row: usize, column: usize) {
    let scaled = Vec::from_iter(tableau[row].iter().map(|entry| entry / tableau[row][column]));
    for other in tableau.iter_mut() {
        let factor = other[column];
        other.iter_mut().zip(&scaled).for_each(|(entry, pivot)| *entry -= factor * pivot);
    }
    tableau[row] = scaled;
}

#[cfg(test)]
mod tests {
    use makespan_kernel::Stream;

    use super::*;
    use crate::crowd::{distance, uniform};

    #[test]
    fn nobody_gains_by_leaving_what_it_finds_in_random_games() {
        let mut stream = Stream::new(1, "linear games");
        for game in 0..300 {
            let class = |_| Class { players: 2, strategies: 1 + stream.below(8) as usize };
            let classes = Vec::from_iter((0..=game % 3).map(class));
            let size = classes.iter().map(|class| class.strategies).sum();
            let mut row = || Vec::from_iter((0..size).map(|_| stream.uniform() - 0.5));
            let (base, slopes) = (row(), Vec::from_iter((0..size).map(|_| row())));
            let linear = LinearGame { classes: &classes, base, slopes };
            let (any, near) =
                (linear.equilibrium().unwrap(), linear.equilibrium_near(&uniform(&classes)));
            assert!(distance(&linear.equilibrium_near(&any).unwrap(), &any) < 1e-8);
            for mix in near.into_iter().chain([any]) {
                let costs = linear.base.iter().zip(&linear.slopes);
                let mut costs = costs.map(|(base, row)| base + dot(row, &mix.concat()));
                for own in &mix {
                    let costs = Vec::from_iter(costs.by_ref().take(own.len()));
                    assert!(dot(own, &costs) - crate::cost::least(&costs) < 1e-9, "game {game}");
                }
            }
        }
    }
}
