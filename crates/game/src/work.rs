//! A budget counted in operations, so that giving up does not depend on the machine.

/// Roughly the number of machine multiplications that a method may still spend.
pub(crate) struct Work(u64);

impl Work {
    pub(crate) fn new(operations: u64) -> Self {
        Self(operations)
    }

    /// Takes `operations` from the budget, or gives `None` if that uses it up.
    pub(crate) fn spend(&mut self, operations: usize) -> Option<()> {
        self.0 = self.0.saturating_sub(operations as u64);
        (self.0 > 0).then_some(())
    }
}
