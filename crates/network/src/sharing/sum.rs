//! A running sum that does not drift.

/// Keeps its rounding errors, so that taking a term away leaves no trace of it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CompensatedSum {
    rounded: f64,
    error: f64,
}

impl CompensatedSum {
    pub(super) fn add(&mut self, term: f64) {
        let sum = self.rounded + term;
        let taken = sum - self.rounded;
        self.error += (self.rounded - (sum - taken)) + (term - taken);
        self.rounded = sum;
    }

    pub(super) fn value(self) -> f64 {
        self.rounded + self.error
    }
}

#[cfg(test)]
mod tests {
    use super::CompensatedSum;

    #[test]
    fn a_huge_term_taken_away_leaves_the_small_ones() {
        let mut sum = CompensatedSum::default();
        for term in [0.25, 1e30, 0.5, -1e30] {
            sum.add(term);
        }
        assert_eq!(sum.value(), 0.75);
    }
}
