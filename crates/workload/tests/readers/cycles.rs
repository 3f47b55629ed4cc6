//! The check for cycles.

use makespan_model::{Edge, Task, TaskList};
use makespan_workload::check_acyclic;
use proptest::prelude::*;

use crate::mutations::seeded;

fn graph(tasks: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> TaskList {
    let edge = |(parent, child)| Edge { parent, child, bytes: 0.0 };
    TaskList {
        tasks: vec![Task::new(1.0); tasks],
        edges: edges.into_iter().map(edge).collect(),
        ..TaskList::default()
    }
}

/// The plain twin: edges out of tasks without parents are removed until none can be.
fn has_cycle(mut edges: Vec<(u32, u32)>) -> bool {
    loop {
        let before = edges.clone();
        edges.retain(|&(parent, _)| before.iter().any(|&(_, child)| child == parent));
        if edges == before {
            return !edges.is_empty();
        }
    }
}

#[test]
fn a_cycle_is_named_without_the_tasks_around_it() {
    let cycle = check_acyclic(&graph(5, [(0, 3), (3, 1), (1, 2), (2, 3), (2, 4)])).unwrap_err();
    assert!(cycle.to_string().ends_with(": `1` → `2` → `3` → `1`"));
}

#[test]
fn a_long_cycle_is_found_and_named_briefly() {
    let ring = graph(200_000, (0..200_000).map(|task| (task, (task + 1) % 200_000)));
    let message = check_acyclic(&ring).unwrap_err().to_string();
    assert!(message.ends_with("`11` → 199988 more → `0`"), "{message}");
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn real_cycles_and_no_others_are_found(
        edges in prop::collection::vec((0..9_u32, 0..9_u32), 0..12),
    ) {
        let found = check_acyclic(&graph(9, edges.clone())).err();
        prop_assert_eq!(found.is_some(), has_cycle(edges.clone()));
        let tasks = found.map(|cycle| cycle.tasks).unwrap_or_default();
        for (&parent, &child) in tasks.iter().zip(tasks.iter().cycle().skip(1)) {
            prop_assert!(edges.contains(&(parent, child)));
        }
    }
}
