//! Iterated removal of strictly dominated strategies, which loses no equilibrium.

use crate::cost::improves;
use crate::subgame::Subgame;
use crate::table::Table;

/// The strategies that survive, and their table.
pub(crate) fn reduce(whole: &Table) -> (Subgame, Table) {
    let classes = whole.shape().classes();
    let kept = classes.iter().map(|class| (0..class.strategies).collect()).collect();
    let mut subgame = Subgame { kept };
    let mut table = whole.clone();
    loop {
        for (kept, class) in subgame.kept.iter_mut().zip(classes) {
            *kept = undominated(&table, class.members[0]).iter().map(|&s| kept[s]).collect();
        }
        if subgame.shape(whole.shape()) == *table.shape() {
            return (subgame, table);
        }
        table = whole.restricted(&subgame);
    }
}

fn undominated(table: &Table, player: usize) -> Vec<usize> {
    let mut costs = vec![Vec::new(); table.shape().strategies(player)];
    for situation in table.shape().situations(player) {
        for (costs, cost) in costs.iter_mut().zip(table.options(&situation, player)) {
            costs.push(cost);
        }
    }
    // In this order a strategy can only be dominated by an earlier one.
    let mut order = Vec::from_iter(0..costs.len());
    order.sort_by(|&a, &b| costs[a][0].total_cmp(&costs[b][0]));
    let mut kept = Vec::new();
    for strategy in order {
        let dominates = |&rival: &usize| {
            costs[rival].iter().zip(&costs[strategy]).all(|(&a, &b)| improves(a, b))
        };
        if !kept.iter().any(dominates) {
            kept.push(strategy);
        }
    }
    kept.sort_unstable();
    kept
}
