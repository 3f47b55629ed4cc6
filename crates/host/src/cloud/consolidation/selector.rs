//! Which VM leaves an overloaded host.

use makespan_model::Selector;

use crate::cloud::inventory::Inventory;
use crate::cloud::{TOLERANCE, WINDOW};

/// Of a vector of length 1, a part shorter than this is rounding.
const NEGLIGIBLE: f64 = 1e-7;

#[derive(Debug)]
pub(super) struct Chooser {
    selector: Selector,
    /// That of SplitMix64, which is short enough for any other program to repeat its draws.
    state: u64,
}

impl Chooser {
    pub(super) fn new(selector: Selector, seed: u64) -> Self {
        Self { selector, state: seed.wrapping_sub(1) }
    }

    /// The place of its choice among `vms`, which are in order. Ties go to the first.
    pub(super) fn pick(&mut self, inventory: &Inventory, sample: usize, vms: &[usize]) -> usize {
        let (specs, known) = (vms.iter().map(|&vm| &inventory.vms[vm]), WINDOW.min(sample + 1));
        match self.selector {
            Selector::Random => (self.draw() % vms.len() as u64) as usize,
            Selector::Utilisation => first_least(specs.map(|vm| vm.percent(sample))),
            Selector::Correlation if known > vms.len() => {
                let samples = sample + 1 - known..=sample;
                let loads = specs.map(|vm| samples.clone().map(|at| vm.percent(at)).collect());
                first_least(unexplained(loads.collect()).into_iter())
            }
            _ => first_least(specs.map(|vm| vm.memory)),
        }
    }

    fn draw(&mut self) -> u64 {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mix =
            |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
        mix(mix(mix(self.state, 30, 0xbf58_476d_1ce4_e5b9), 27, 0x94d0_49bb_1331_11eb), 31, 1)
    }
}

fn first_least(scores: impl Iterator<Item = f64>) -> usize {
    let lower = |best: (usize, f64), next: (usize, f64)| {
        if next.1 < best.1 - TOLERANCE { next } else { best }
    };
    scores.enumerate().reduce(lower).map_or(0, |(place, _)| place)
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// For each column, 1 − R² of its regression on the others, with an intercept.
///
/// One pass of Gram–Schmidt gives all: with columns centred and of length 1, that is one over the
/// diagonal of the inverse of their products. Columns that depend on each other get 0.
fn unexplained(columns: Vec<Vec<f64>>) -> Vec<f64> {
    let count = columns.len();
    // Each vector of the basis, and the multiples of the columns that make it up.
    let mut basis: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
    let mut diagonal = vec![0.0; count];
    for (index, mut column) in columns.into_iter().enumerate() {
        if column.iter().all(|&value| value == column[0]) {
            diagonal[index] = 1.0;
            continue;
        }
        let mean = column.iter().sum::<f64>() / column.len() as f64;
        column.iter_mut().for_each(|value| *value -= mean);
        let length = dot(&column, &column).sqrt();
        column.iter_mut().for_each(|value| *value /= length);
        let mut recipe = vec![0.0; count];
        recipe[index] = 1.0;
        for (vector, parts) in &basis {
            let share = dot(&column, vector);
            let pairs = column.iter_mut().zip(vector).chain(recipe.iter_mut().zip(parts));
            pairs.for_each(|(own, other)| *own -= share * other);
        }
        let rest = dot(&column, &column).sqrt();
        if rest < NEGLIGIBLE {
            let involved = diagonal.iter_mut().zip(&recipe).filter(|it| it.1.abs() > NEGLIGIBLE);
            involved.for_each(|(entry, _)| *entry = f64::INFINITY);
            continue;
        }
        column.iter_mut().chain(&mut recipe).for_each(|value| *value /= rest);
        diagonal.iter_mut().zip(&recipe).for_each(|(entry, part)| *entry += part * part);
        basis.push((column, recipe));
    }
    diagonal.into_iter().map(f64::recip).collect()
}
