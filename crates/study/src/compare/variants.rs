//! The scenarios that a comparison sets side by side.

use makespan_scenario::Scenario;
use rustc_hash::FxHashSet;

use crate::error::SizeCheck;
use crate::{Error, Grid, Variation};

/// Beyond this, the pairs are too many to draw or to tell apart.
const MOST_VALUES: usize = 32;

/// A scenario with each value of a key.
#[derive(Debug)]
pub(super) struct Variants {
    pub(super) variation: Variation,
    pub(super) scenarios: Vec<Scenario>,
}

impl Variants {
    /// Checks them all.
    pub(super) fn new(scenario: &Scenario, variation: &Variation) -> Result<Self, Error> {
        let noun = if variation.is_of_policies() { "policy" } else { "value" };
        let grid = Grid::of(variation);
        if grid.size() == 0 {
            return Err(Error::Invalid(format!("a comparison needs at least one {noun}")));
        }
        if grid.varies_seed() {
            return Err(Error::Invalid(
                "a comparison runs every value with the same seeds, so it cannot vary `seed`: \
                 use --replications, or `sweep`"
                    .to_owned(),
            ));
        }
        let mut seen = FxHashSet::default();
        if let Some(twice) = variation.settings.iter().find(|it| !seen.insert(&it.text)) {
            return Err(Error::Invalid(format!("this comparison names `{}` twice", twice.text)));
        }
        if !variation.is_of_policies() && grid.size() > MOST_VALUES {
            return Err(Error::Invalid(format!(
                "a comparison sets every pair against each other, so it takes at most \
                 {MOST_VALUES} values: use `sweep`"
            )));
        }
        let variant = |index| scenario.with_option("--vary", &grid.overrides(index));
        let scenarios = (0..grid.size()).map(variant).collect::<Result<_, _>>()?;
        Ok(Self { variation: variation.clone(), scenarios })
    }

    /// The value with this index, as it was written.
    pub(super) fn value(&self, index: usize) -> &str {
        &self.variation.settings[index].text
    }

    /// The limits of their study.
    pub(super) fn size_check(&self, scenario: &Scenario) -> SizeCheck {
        let remedy = if self.variation.is_of_policies() {
            "ask for fewer policies or replications"
        } else {
            "ask for fewer values or replications"
        };
        SizeCheck { limits: scenario.limits(), study: "comparison", remedy }
    }
}
