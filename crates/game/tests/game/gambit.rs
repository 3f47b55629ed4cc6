//! Values agreed with pygambit 17.0.0b2, which read each of these games from our `.nfg` export.
//!
//! The equilibria are those of its `enummixed_solve` for two players, and `enumpoly_solve` for
//! three.

use std::io;

use makespan_game::{Shape, Table, solve, theoretical_table, write_nfg};

use crate::games::{INFINITY, table};
use crate::twins::near;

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
fn three_players_get_one_of_their_three_equilibria() {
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
    let first_strategy: Vec<_> = solve(&table).equilibria[0].mix.iter().map(|mix| mix[0]).collect();
    let known = [
        [1.0, 2.0 / 3.0, 0.625],
        [0.0, 1.0 / 6.0, 1.0 / 3.0],
        [0.9637749118209287, 0.648554122577131, 0.6209460978792941],
    ];
    assert!(known.iter().any(|known| near(known, &first_strategy)));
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
