//! A budget counted in operations, so that giving up does not depend on the machine.

/// Roughly the number of machine multiplications that a method may still spend.
pub(crate) struct WorkBudget(u64);

impl WorkBudget {
    pub(crate) fn new(operations: u64) -> Self {
        Self(operations)
    }

    /// Takes `operations` from the budget, or gives `None` if that uses it up.
    pub(crate) fn spend(&mut self, operations: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(operations as u64);
        (!self.is_spent()).then_some(())
    }

    #[cfg(test)]
    pub(crate) fn left(&self) -> u64 {
        self.0
    }

    pub(crate) fn is_spent(&self) -> bool {
        self.0 == 0
    }

    /// Runs `job` on at most `limit` of the budget, and keeps what it leaves.
    pub(crate) fn lend<T>(&mut self, limit: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let mut loan = Self(limit.min(self.0));
        self.0 -= loan.0;
        let result = job(&mut loan);
        self.0 += loan.0;
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loan_is_capped_and_only_what_it_uses_is_charged() {
        let mut work = WorkBudget::new(100);
        assert_eq!(work.lend(30, |loan| loan.spend(10)), Some(()));
        assert_eq!(work.lend(30, |loan| loan.spend(50)), None);
        assert_eq!(work.0, 100 - 10 - 30);
        assert_eq!(work.lend(1_000, |loan| loan.spend(70)), None);
        assert!(work.is_spent());
    }
}
