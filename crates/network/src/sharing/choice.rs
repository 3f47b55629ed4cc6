//! Choosing between sweeps and refills, by counting what each would have cost.

/// Costs are in units of what a refill spends on a crossing. A sweep spends so much on each
/// crossing whose rate changes.
const CHANGED_CROSSING: u64 = 100;
/// What a refill spends on a resource.
const RESOURCE: u64 = 10;
/// Sweeps that cost less than this are not worth improving on.
const CHEAP_SWEEP: u64 = 5_000;

/// How fair rates are found. They are the same each way, but for rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// Whichever has been cheaper of late.
    #[default]
    Cheapest,
    /// Always from nothing.
    Refills,
    /// Incrementally and from nothing by turns, which tests the change from one to the other.
    ByTurns,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Choice {
    pub(super) method: Method,
    pub(super) is_refilling: bool,
    /// The crossings whose rates have changed since the last call of `should_switch`.
    changed: u64,
    /// What the other way would have saved of late.
    regret: u64,
}

impl Choice {
    pub(super) fn note_change(&mut self, crossings: usize) {
        self.changed += crossings as u64;
    }

    /// Whether to solve the other way from now on. That must first have saved what a switch costs,
    /// so the two cannot waste time by taking turns.
    pub(super) fn should_switch(&mut self, resources: usize, crossings: usize) -> bool {
        let (resources, crossings) = (resources as u64, crossings as u64);
        let sweep = std::mem::take(&mut self.changed) * CHANGED_CROSSING;
        if sweep < CHEAP_SWEEP && !self.is_refilling && self.method == Method::Cheapest {
            self.regret = self.regret.saturating_sub(CHEAP_SWEEP - sweep);
            return false;
        }
        let refill = CHEAP_SWEEP + resources * RESOURCE + crossings;
        let (paid, other) = if self.is_refilling { (refill, sweep) } else { (sweep, refill) };
        self.regret = (self.regret + paid).saturating_sub(other);
        let switches = match self.method {
            Method::Cheapest => self.regret > 2 * (resources + crossings) * CHANGED_CROSSING,
            Method::Refills => !self.is_refilling,
            Method::ByTurns => true,
        };
        if switches {
            (self.is_refilling, self.regret) = (!self.is_refilling, 0);
        }
        switches
    }
}
