//! Players and their strategies.

use makespan_model::{Matmul, Param, Workload};
use makespan_scenario::{Payoff, Player};

use crate::samples::{CLOUD, LISTED};
use crate::support::{SMALL, assert_says, parse, small, workload};

fn choices(player: &Player) -> Vec<(&str, Param)> {
    player.strategies.iter().map(|choice| (choice.label.as_str(), choice.value.clone())).collect()
}

fn numbers<const N: usize>(choices: [(&str, f64); N]) -> [(&str, Param); N] {
    choices.map(|(label, value)| (label, Param::Number(value)))
}

#[test]
fn by_default_everyone_chooses_among_the_divisors() {
    let game = small(&["users.alice.count=2", "users.alice.workload.size=16"]).game().unwrap();
    assert_eq!(
        (game.vary.as_str(), game.payoff, game.replications),
        ("block", Payoff::FINISH, None)
    );
    assert_eq!(Vec::from_iter(game.players.iter().map(|player| player.user)), [0, 1]);
    let expected = numbers([("1", 1.0), ("2", 2.0), ("4", 4.0), ("8", 8.0), ("16", 16.0)]);
    assert_eq!(choices(&game.players[1]), expected);
    let expected = Matmul { size: 16, block: 8, element: 8.0, broadcast: false };
    assert_eq!(game.players[0].strategies[3].workload, Workload::Matmul(expected));
}

#[test]
fn a_players_own_strategies_replace_the_games() {
    let game = parse(CLOUD, &[]).unwrap().game().unwrap();
    assert_eq!(
        (game.payoff.single().unwrap().name(), game.replications, game.players.len()),
        ("mean_wait", Some(20), 2)
    );
    assert_eq!(choices(&game.players[0]), numbers([("0.5", 0.5), ("2", 2.0)]));
    let Workload::Random(tasks) = &game.players[0].strategies[0].workload else {
        panic!("not random")
    };
    assert_eq!(tasks.estimate_scale, Some(0.5));
}

#[test]
fn nested_keys_give_values_in_base_units() {
    let overrides = [
        "game.vary=interarrival.mean",
        "users.alice.strategies=['1 min', '500 ms']",
        "game.players=['alice-1']",
    ];
    let game = parse(CLOUD, &overrides).unwrap().game().unwrap();
    assert_eq!(game.players[0].user, 1);
    assert_eq!(choices(&game.players[0]), numbers([("500 ms", 0.5), ("1 min", 60.0)]));
    let game =
        "game={ vary = 'tasks.*.input', strategies = ['1 MB', '2 kB'], players = ['steps'] }";
    let game = parse(LISTED, &[game]).unwrap().game().unwrap();
    assert_eq!(choices(&game.players[0]), numbers([("2 kB", 2e3), ("1 MB", 1e6)]));
}

#[test]
fn words_keep_their_order() {
    let overrides = ["game.vary=overrun", "users.alice.strategies=['kill', 'continue']"];
    let game = parse(CLOUD, &overrides).unwrap().game().unwrap();
    assert_eq!(
        choices(&game.players[0]),
        ["kill", "continue"].map(|word| (word, Param::Text(word.to_owned())))
    );
}

#[test]
fn a_game_that_is_written_is_checked_on_loading() {
    let cases = [
        ("game.strategies=[]", "at least one strategy"),
        ("game.strategies=[2, 2.0]", "stands twice"),
        ("game.strategies=[24]", "larger than the matrix"),
        ("game.strategies=[0]", "at least 1"),
        ("game.vary=element", "needs `strategies`"),
        ("game.vary=interarrival", "user `alice` has no `interarrival`"),
        ("game.players=[]", "at least one player"),
        ("game.players=['alice', 'alice']", "stands twice"),
        ("game.payoff=energy", "give the hosts a `power`"),
    ];
    for (change, words) in cases {
        assert_says(&parse(SMALL, &[change]).expect_err(change), &[words]);
    }
}

#[test]
fn a_scenario_may_run_though_it_has_no_default_game() {
    let scenario = parse(LISTED, &[]).unwrap();
    assert_says(&scenario.game().unwrap_err(), &["user `steps` has no `block`", "`vary`"]);
    let scenario = small(&[&workload("kind = 'matmul', size = 1e6, block = 1e5")]);
    assert_says(
        &scenario.game().unwrap_err(),
        &["1000000000000 tasks", "`strategies`", "[limits]"],
    );
}

#[test]
fn only_a_player_may_leave_the_block_out() {
    let error = parse(CLOUD, &["users.bob.workload={ kind = 'matmul', size = 4 }"]).unwrap_err();
    assert_says(&error, &["needs `block`"]);
}
