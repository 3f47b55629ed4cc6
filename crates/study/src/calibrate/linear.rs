//! Least squares for a few unknowns that cannot be negative.

/// So many halvings find the end of an interval to twelve digits.
const HALVINGS: usize = 40;

/// The unknowns `x` that bring `Σ x[i] · columns[i]` closest to `target`.
#[derive(Clone, Debug)]
pub(super) struct Linear {
    pub(super) columns: Vec<Vec<f64>>,
    pub(super) target: Vec<f64>,
}

impl Linear {
    /// The best unknowns of 0 or more.
    pub(super) fn solve(&self) -> Vec<f64> {
        // At the optimum some are 0 and the rest are free, and there are few ways to choose them.
        let unknowns = self.columns.len();
        let with_free = |set: usize| {
            let is_free = |index: &usize| set >> index & 1 == 1;
            let free = (0..unknowns).filter(is_free).map(|index| self.columns[index].clone());
            let mut values = unbounded(free.collect(), &self.target).into_iter();
            let value = |index| is_free(&index).then(|| values.next()).flatten().unwrap_or(0.0);
            (0..unknowns).map(value).collect::<Vec<_>>()
        };
        let feasible = (0..1 << unknowns).map(with_free).filter(|x| x.iter().all(|&x| x >= 0.0));
        feasible.min_by(|a, b| self.squares(a).total_cmp(&self.squares(b))).unwrap_or_default()
    }

    /// What `x` leaves of the target.
    pub(super) fn errors(&self, x: &[f64]) -> Vec<f64> {
        let terms = self.columns.iter().zip(x);
        terms.fold(self.target.clone(), |rest, (column, &x)| minus(&rest, x, column))
    }

    fn squares(&self, x: &[f64]) -> f64 {
        let errors = self.errors(x);
        dot(&errors, &errors)
    }

    /// The least and the greatest value of one unknown at which the others can still keep the
    /// squares within `slack` of their minimum.
    pub(super) fn range(&self, unknown: usize, slack: f64) -> (f64, f64) {
        let (best, column) = (self.solve(), &self.columns[unknown]);
        let allowed = self.squares(&best) + slack;
        let fits = |value: f64| {
            let mut others = Self { target: minus(&self.target, value, column), ..self.clone() };
            others.columns.remove(unknown);
            others.squares(&others.solve()) <= allowed
        };
        let edge = |mut inside: f64, mut outside: f64| {
            if fits(outside) {
                return outside;
            }
            for _ in 0..HALVINGS {
                let middle = inside.midpoint(outside);
                *(if fits(middle) { &mut inside } else { &mut outside }) = middle;
            }
            inside
        };
        let first_step = (slack / dot(column, column)).sqrt();
        let steps = std::iter::successors(Some(first_step), |step| Some(2.0 * step));
        let mut beyond = steps.take(HALVINGS).map(|step| best[unknown] + step);
        let high = beyond.find(|&value| value.is_finite() && !fits(value));
        (edge(best[unknown], 0.0), high.map_or(f64::INFINITY, |high| edge(best[unknown], high)))
    }
}

/// Least squares without bounds, by modified Gram-Schmidt. A column of zeros gets 0.
fn unbounded(mut columns: Vec<Vec<f64>>, target: &[f64]) -> Vec<f64> {
    let Some(last) = columns.pop() else { return Vec::new() };
    let along = |vector: &[f64]| dot(vector, &last) / dot(&last, &last).max(f64::MIN_POSITIVE);
    let across = |vector: &[f64]| minus(vector, along(vector), &last);
    let mut x = unbounded(columns.iter().map(|column| across(column)).collect(), &across(target));
    let explained: f64 = columns.iter().zip(&x).map(|(column, x)| x * along(column)).sum();
    x.push(along(target) - explained);
    x
}

pub(super) fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// `a - factor · b`.
pub(super) fn minus(a: &[f64], factor: f64, b: &[f64]) -> Vec<f64> {
    a.iter().zip(b).map(|(a, b)| a - factor * b).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A line `x[0] + x[1] · t` through values at t = 0, 1, 2.
    fn line(values: [f64; 3]) -> Linear {
        Linear { columns: vec![vec![1.0; 3], vec![0.0, 1.0, 2.0]], target: values.into() }
    }

    #[track_caller]
    fn assert_close(found: &[f64], expected: &[f64]) {
        let gap = minus(found, 1.0, expected);
        assert!(found.len() == expected.len() && dot(&gap, &gap) < 1e-18, "{found:?}");
    }

    #[test]
    fn a_free_optimum_is_the_regression_line() {
        assert_close(&line([1.0, 4.0, 5.0]).solve(), &[4.0 / 3.0, 2.0]);
    }

    #[test]
    fn a_falling_line_is_held_level() {
        assert_close(&line([5.0, 4.0, 0.0]).solve(), &[3.0, 0.0]);
    }

    #[test]
    fn a_range_is_that_of_the_regression_until_it_meets_a_bound() {
        // The slope has the variance 1/2, so a slack of 2 allows ±1.
        let (low, high) = line([10.0, 13.0, 16.0]).range(1, 2.0);
        assert_close(&[low, high], &[2.0, 4.0]);
        // With the intercept held at 0, the squares are 5 (slope - 3)².
        let (low, high) = line([0.0, 3.0, 6.0]).range(1, 20.0);
        assert_close(&[low, high], &[0.0, 5.0]);
    }

    #[test]
    fn an_unknown_without_effect_has_no_upper_end() {
        let linear = Linear { columns: vec![vec![1.0], vec![0.0]], target: vec![2.0] };
        assert_close(&linear.solve(), &[2.0, 0.0]);
        assert_eq!(linear.range(1, 1.0), (0.0, f64::INFINITY));
    }
}
