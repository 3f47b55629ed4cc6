//! Weighted payoffs, prices, and strategies of several keys.

use serde_json::json;

use crate::support::{Desk, assert_near, assert_says, numbers};

/// Each user has 4 s of work for one core, as one task or as two. The smaller task goes first.
const CUTS: &str = "
    hosts = [{ name = 'h', speed = 1, price = { task = 1 } }]
    scheduler.policy = 'min-min'
    users = [{ count = 2, workload = { kind = 'random', count = 1, work = 4 } }]
    [game]
    strategies = [{ count = 1, work = 4 }, { count = 2, work = 2 }]
    payoff = { finish = 1, cost = 0 }";

#[test]
fn a_strategy_sets_several_keys() {
    let desk = Desk::with(CUTS);
    let game = desk.json("game");
    let (whole, halves) = (json!({ "count": 1, "work": 4 }), json!({ "count": 2, "work": 2 }));
    assert_eq!(game["strategies"][0], json!([whole, halves]));
    let cells = game["surface"].as_array().unwrap().iter().map(|cell| numbers(&cell["finish"]));
    assert_eq!(Vec::from_iter(cells), [[6.0, 6.0], [4.0, 8.0], [8.0, 4.0], [7.0, 7.0]]);
    assert_eq!(game["equilibria"][0]["profile"], json!([halves, halves]));
    assert_says(
        &desk.ok("game --out out").out,
        &["chooses `count` and `work`", "{count=2, work=2}"],
    );
    assert_eq!(desk.json("game out/scenario.toml"), game);
    let cell = desk.json("run --set game.profile=[{count=2,work=2},{}]");
    assert_eq!((&cell["tasks"], &cell["users"][0]["finish"]), (&json!(3), &json!(4.0)));
}

#[test]
fn a_price_removes_the_loss_in_time() {
    let desk = Desk::with(CUTS);
    assert_near(&desk.json("game")["metrics"]["finish"]["price_of_anarchy"], 7.0 / 6.0, 1e-12);
    // Cutting saves at most 2 s, and the second task now costs 3.
    let game = desk.json("game --set game.payoff.cost=3 --set game.metrics=['mean_wait']");
    assert_eq!(game["payoff"], json!({ "finish": 1, "cost": 3 }));
    assert_eq!(numbers(&game["equilibria"][0]["finish"]), [9.0, 9.0]);
    for (metric, value) in [("finish", 6.0), ("cost", 1.0), ("mean_wait", 2.0)] {
        assert_eq!(numbers(&game["metrics"][metric]["equilibria"][0]), [value; 2]);
        assert_eq!(numbers(&game["metrics"][metric]["social_optimum"]), [value; 2]);
    }
    assert_near(&game["metrics"]["finish"]["price_of_anarchy"], 1.0, 0.0);
}

#[test]
fn the_metrics_of_mixed_equilibria_add_up_to_the_payoff() {
    let game = Desk::new().json("game scenarios/prices.toml --set hosts.xeon.price.task=1e-5");
    let equilibria = game["equilibria"].as_array().unwrap();
    assert!(equilibria.iter().any(|found| found["pure"] == false));
    for (index, found) in equilibria.iter().enumerate() {
        let [time, cost] =
            ["finish", "cost"].map(|name| numbers(&game["metrics"][name]["equilibria"][index]));
        for player in 0..2 {
            assert_near(&found["finish"][player], time[player] + 40.0 * cost[player], 1e-9);
            let blocks = numbers(&game["strategies"][player]);
            let tasks = numbers(&found["mix"][player]).into_iter().zip(blocks);
            let tasks: f64 = tasks.map(|(chance, block)| chance * (1200.0 / block).powi(2)).sum();
            assert!((cost[player] - 1e-5 * tasks).abs() < 1e-9);
        }
    }
}

#[test]
fn tasks_are_paid_for_in_bulk_as_one_by_one() {
    let desk = Desk::new();
    let run = "run scenarios/prices.toml --set users.user.workload.block=10";
    for watched in ["", "--out out"] {
        assert_near(&desk.json(&format!("{run} {watched}"))["cost"], 2.0 * 14_400.0 * 0.0005, 1e-8);
    }
}

#[test]
fn senseless_payoffs_and_strategies_are_refused() {
    let desk = Desk::with(CUTS);
    for (setting, words) in [
        ("game.payoff={finish=0}", "a weight above 0"),
        ("game.payoff={finish=-1}", "negative"),
        ("game.payoff={finsh=1}", "did you mean `finish`"),
        ("game.payoff={finish=1,energy=1}", "give the hosts a `power`"),
        ("game.metrics=['carbon']", "give the hosts a `carbon`"),
        ("game.strategies=[{cuont=2}]", "did you mean `count`"),
        ("game.strategies=[{count=2},{count=2.0}]", "stands twice"),
        ("game.strategies=[{kind='matmul'}]", "cannot change the kind"),
    ] {
        desk.refuses(&format!("game --set {setting}"), &[words]);
    }
    desk.refuses("compare --equilibrium --vary game.payoff.cost=1,2", &["one payoff"]);
}
