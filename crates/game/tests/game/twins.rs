//! The definitions, applied to every profile without any use of symmetry.

use makespan_game::{Equilibrium, Table};

pub(crate) fn close(a: f64, b: f64) -> bool {
    a == b || ((a - b).is_finite() && (a - b).abs() <= 1e-9 * a.abs().max(b.abs()))
}

pub(crate) fn below(a: f64, b: f64) -> bool {
    a < b && !close(a, b)
}

pub(crate) fn near(a: &[f64], b: &[f64]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b || (a - b).abs() < 1e-9)
}

/// The cost to `player` of each strategy, with the others as in `profile`.
pub(crate) fn options(table: &Table, profile: &[usize], player: usize) -> Vec<f64> {
    let cost = |strategy| {
        let mut changed = profile.to_vec();
        changed[player] = strategy;
        table.costs(&changed).unwrap()[player]
    };
    (0..table.shape().strategies(player)).map(cost).collect()
}

pub(crate) fn is_stable(table: &Table, profile: &[usize]) -> bool {
    (0..profile.len()).all(|player| {
        let options = options(table, profile, player);
        !options.iter().any(|&cost| below(cost, options[profile[player]]))
    })
}

pub(crate) fn is_efficient(table: &Table, costs: &[f64]) -> bool {
    !table.shape().full_profiles().any(|profile| {
        let rival = table.costs(&profile).unwrap();
        let pairs = || rival.iter().zip(costs);
        pairs().any(|(&a, &b)| below(a, b)) && !pairs().any(|(&a, &b)| below(b, a))
    })
}

pub(crate) fn expected(table: &Table, mix: &[Vec<f64>], player: usize) -> f64 {
    let share = |profile: Vec<usize>| {
        let chance: f64 = profile.iter().zip(mix).map(|(&s, mix)| mix[s]).product();
        if chance > 0.0 { chance * table.costs(&profile).unwrap()[player] } else { 0.0 }
    };
    table.shape().full_profiles().map(share).sum()
}

pub(crate) fn gains(table: &Table, mix: &[Vec<f64>], player: usize) -> Vec<f64> {
    let staying = expected(table, mix, player);
    let strategies = 0..mix[player].len();
    let gain = |strategy| {
        let mut changed = mix.to_vec();
        changed[player] = strategies.clone().map(|s| f64::from(s == strategy)).collect();
        let leaving = expected(table, &changed, player);
        if leaving == staying { 0.0 } else { staying - leaving }
    };
    strategies.clone().map(gain).collect()
}

/// Checks every figure that `found` reports, in a game whose finite costs are of the order of 1.
pub(crate) fn assert_honest(table: &Table, found: &Equilibrium) {
    let players = 0..table.shape().players();
    for mix in &found.mix {
        assert!(mix.iter().all(|&p| p >= 0.0) && close(mix.iter().sum(), 1.0), "{found:?}");
    }
    let costs: Vec<_> = players.clone().map(|p| expected(table, &found.mix, p)).collect();
    let regret = players.flat_map(|p| gains(table, &found.mix, p)).fold(0.0, f64::max);
    assert!(near(&found.costs, &costs), "{found:?} should cost {costs:?}");
    assert!(near(&[found.regret], &[regret]), "{found:?} should regret {regret}");
    assert!(!found.verified || regret < 1e-8, "{found:?}");
    assert_eq!(found.pure, found.mix.iter().flatten().all(|&p| p == 0.0 || p == 1.0));
}
