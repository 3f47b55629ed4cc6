//! Values agreed with pygambit 17.0.0b2, which read each of these games from our `.nfg` export.
//!
//! The equilibria are those of its `enummixed_solve` for two players, and `enumpoly_solve` for
//! three.

use std::io;

use makespan_game::{
    Equilibrium, Shape, Table, solve, solve_quickly, theoretical_table, write_nfg,
};

use crate::games::{INFINITY, table, tabulate};
use crate::twins::{assert_honest, near};

/// Each expected equilibrium lists the first player's mix, then the second's, as counts out of
/// `of`.
fn assert_equilibria(table: &Table, of: f64, expected: &[&[u32]]) {
    let found = solve(table).equilibria;
    assert_eq!(found.len(), expected.len());
    for counts in expected {
        let mix: Vec<_> = counts.iter().map(|&count| f64::from(count) / of).collect();
        assert!(found.iter().any(|found| near(&found.mix.concat(), &mix)), "{counts:?}");
    }
}

fn two_by_three() -> Table {
    let costs = [1.0, 7.0, 4.0, 0.0, 6.0, 2.0, 2.5, 5.0, 3.0, 4.0, 3.5, 1.0];
    table(Shape::asymmetric(&[2, 3]).unwrap(), &costs)
}

fn nfg(table: &Table, players: &[&str]) -> io::Result<String> {
    let sizes = |p| (1..=table.shape().strategies(p)).map(|s| (60 * s).to_string()).collect();
    let labels: Vec<_> = (0..table.shape().players()).map(sizes).collect();
    let players: Vec<_> = players.iter().map(ToString::to_string).collect();
    let mut file = Vec::new();
    write_nfg(table, "The \"block\" game", &players, &labels, &mut file)?;
    Ok(String::from_utf8(file).unwrap())
}

#[test]
fn the_four_example_tables_have_all_their_equilibria_found() {
    let game = |times: &[f64]| theoretical_table(times).unwrap();
    assert_equilibria(&game(&[9.0, 5.0, 2.0, 3.0]), 1.0, &[&[0, 0, 1, 0, 0, 0, 1, 0]]);
    assert_equilibria(
        &game(&[3.0, 9.0, 2.0, 5.0]),
        2.0,
        &[&[2, 0, 0, 0, 0, 0, 2, 0], &[0, 0, 2, 0, 2, 0, 0, 0], &[1, 0, 1, 0, 1, 0, 1, 0]],
    );
    assert_equilibria(
        &game(&[9.0, 3.0, 2.0, 5.0]),
        2.0,
        &[&[0, 2, 0, 0, 0, 0, 2, 0], &[0, 0, 2, 0, 0, 2, 0, 0], &[0, 1, 1, 0, 0, 1, 1, 0]],
    );
    assert_equilibria(
        &game(&[13.0, 9.0, 7.0, 6.0, 8.0]),
        126.0,
        &[
            &[72, 0, 54, 0, 0, 0, 84, 0, 42, 0],
            &[0, 84, 0, 42, 0, 72, 0, 54, 0, 0],
            &[13, 56, 36, 21, 0, 13, 56, 36, 21, 0],
        ],
    );
}

#[test]
fn players_who_differ_have_their_only_equilibrium_found() {
    assert_equilibria(&two_by_three(), 24.0, &[&[16, 8, 0, 3, 21]]);
}

#[test]
fn three_players_get_their_three_equilibria() {
    let costs = [
        [1.0, 5.0, 2.0],
        [4.0, 6.0, 1.0],
        [5.0, 2.0, 7.0],
        [2.0, 4.0, 3.0],
        [2.0, 1.0, 4.0],
        [3.0, 2.0, 6.0],
        [7.0, 6.0, 3.0],
        [1.0, 3.0, 2.0],
    ];
    let table = table(Shape::asymmetric(&[2, 2, 2]).unwrap(), costs.as_flattened());
    let first_strategy = |found: &Equilibrium| Vec::from_iter(found.mix.iter().map(|mix| mix[0]));
    let found: Vec<_> = solve(&table).equilibria.iter().map(first_strategy).collect();
    let known = [
        [1.0, 2.0 / 3.0, 0.625],
        [0.0, 1.0 / 6.0, 1.0 / 3.0],
        [0.9637749118209287, 0.648554122577131, 0.6209460978792941],
    ];
    assert_eq!(found.len(), 3);
    assert!(known.iter().all(|known| found.iter().any(|found| near(known, found))));
}

/// The games of `gambit.txt` with so many players, each with the total cost of each equilibrium.
fn recorded(players: usize) -> impl Iterator<Item = (Table, Vec<f64>)> {
    let read = |line: &str| {
        let numbers = |text: &str| text.split_whitespace().map(|it| it.parse().unwrap()).collect();
        let (kind, rest) = line.split_once(' ').unwrap();
        let fields: Vec<Vec<f64>> = rest.split('|').map(numbers).collect();
        let sizes: Vec<usize> = fields[0].iter().map(|&size| size as usize).collect();
        let mut game = table(Shape::asymmetric(&sizes).unwrap(), &fields[1]);
        if kind == "identical" {
            let shape = Shape::symmetric(sizes.len(), sizes[0]).unwrap();
            game = tabulate(shape, |profile| game.costs(profile).unwrap());
        }
        (game, fields[2].clone())
    };
    let lines = include_str!("gambit.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(read).filter(move |(game, _)| game.shape().players() == players)
}

/// Expects an equilibrium of its own for each of the `totals`, and returns the others.
fn unmatched(mut found: Vec<Equilibrium>, totals: &[f64]) -> Vec<Equilibrium> {
    for total in totals {
        let agrees = |it: &Equilibrium| (it.costs.iter().sum::<f64>() / total - 1.0).abs() < 1e-6;
        let index = found.iter().position(agrees);
        found.remove(index.unwrap_or_else(|| panic!("{total} of {totals:?} is missing")));
    }
    found
}

#[test]
fn two_players_have_exactly_the_extreme_equilibria_that_gambit_lists() {
    assert!(recorded(2).count() > 100);
    for (table, totals) in recorded(2) {
        let solution = solve(&table);
        assert!(solution.complete);
        assert_eq!(unmatched(solution.equilibria, &totals), []);
        assert_eq!(unmatched(solve_quickly(&table), &totals), []);
    }
}

#[test]
fn three_players_have_all_the_equilibria_that_gambit_lists() {
    assert!(recorded(3).count() > 40);
    for (table, totals) in recorded(3) {
        // Gambit misses some, so the others are held against the definition.
        for other in unmatched(solve(&table).equilibria, &totals) {
            assert!(other.verified);
            assert_honest(&table, &other);
        }
    }
}

#[test]
fn labels_are_singly_spaced_and_distinct() {
    let table = table(Shape::asymmetric(&[1; 4]).unwrap(), &[1.0; 4]);
    let file = nfg(&table, &[" 2  Gflop ", "é", "è", " "]).unwrap();
    assert!(file.contains(r##"{ "2 Gflop" "?" "? #3" "#4" }"##), "{file}");
}

#[test]
fn the_file_negates_costs_and_varies_the_first_player_fastest() {
    let expected = r#"NFG 1 R "The \"block\" game" { "alice" "bob" }
{ { "60" "120" }
  { "60" "120" "180" } }
"Payoffs are negated costs."

-1 -7
-4 0
-6 -2
-2.5 -5
-3 -4
-3.5 -1
"#;
    assert_eq!(nfg(&two_by_three(), &["alice", "bob"]).unwrap(), expected);
    assert_eq!(nfg(&two_by_three(), &["alice"]).unwrap_err().kind(), io::ErrorKind::InvalidInput);
}

#[test]
fn awkward_names_and_infinity_stay_readable() {
    let table = table(Shape::asymmetric(&[2, 1]).unwrap(), &[1.0, INFINITY, -2.0, 0.0]);
    let file = nfg(&table, &["a \"b\"\\", "é\nz"]).unwrap();
    assert!(file.contains(r#"{ "a \"b\"/" "??z" }"#));
    // The finite costs run from -2 to 1, so infinity becomes -2 + 3e9.
    assert!(file.ends_with("infinite cost.\"\n\n-1 -2999999998\n2 0\n"));
}
