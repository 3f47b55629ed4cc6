//! One cell of a game, or one run of a comparison, as a run of its own.

use serde_json::Value;

use crate::support::{Desk, assert_near};

const HOSTS: &str = r#"
hosts = [{ count = 3, speed = "1 Mflop/s" }]
network = { bandwidth = "1 MB/s", latency = "1 ms" }
scheduler = { policy = "min-min" }
"#;

fn desk(rest: &str) -> Desk {
    let desk = Desk::new();
    desk.write("scenario.toml", format!("{HOSTS}{rest}"));
    desk
}

/// What the user called `name` gets in a run.
fn finish(desk: &Desk, overrides: &str, name: &Value) -> f64 {
    let run = desk.json(&format!("run {overrides}"));
    let user = run["users"].as_array().unwrap().iter().find(|user| user["name"] == *name);
    user.unwrap()["finish"].as_f64().unwrap()
}

#[test]
fn a_cell_of_two_is_the_mean_of_its_two_orders() {
    let desk = desk(
        "users = [{ name = 'a', workload = { kind = 'matmul', size = 24 } },
                  { name = 'b', workload = { kind = 'matmul', size = 24, element = 4 } }]
         game = { strategies = [6, 12] }",
    );
    let game = desk.json("game");
    let mut order_mattered = false;
    for cell in game["surface"].as_array().unwrap() {
        let [a, b] = [&cell["profile"][0], &cell["profile"][1]];
        let orders = [
            format!("--set game.profile=[{a},{b}]"),
            format!("--set game.players=['b','a'] --set game.profile=[{b},{a}]"),
        ];
        for player in 0..2 {
            let [one, other] =
                orders.each_ref().map(|set| finish(&desk, set, &game["players"][player]));
            assert_near(&cell["finish"][player], one.midpoint(other), 1e-12);
            order_mattered |= one != other;
        }
    }
    assert!(order_mattered);
    let seated = desk.json("game --set game.players=['b','a'] --set game.profile=[6,6]");
    assert_eq!(seated, desk.json("game --set game.players=['b','a']"));
}

#[test]
fn members_of_a_group_choose_any_key_each_for_themselves() {
    let desk = desk(
        "users = [{ name = 'g', count = 2, workload = { kind = 'random', count = 5, work = 1e5 } },
                  { name = 'load', workload = { kind = 'matmul', size = 24, block = 6 } }]
         game = { players = ['g'], vary = 'work', strategies = ['1 Mflop', '3 Mflop'] }",
    );
    let game = desk.json("game");
    let cell = &game["surface"][1];
    assert_ne!(cell["profile"][0], cell["profile"][1]);
    let set = format!("--set game.profile={}", cell["profile"]);
    for player in 0..2 {
        assert_near(&cell["finish"][player], finish(&desk, &set, &game["players"][player]), 1e-12);
    }
    let run = desk.json(&format!("run {set} --trace t.jsonl --out out"));
    desk.ok("replay t.jsonl --verify");
    assert_eq!(desk.json("run out/scenario.toml"), run);
    desk.refuses("run --set game.profile=[1]", &["2 here, not 1", "list `work` for g-0, g-1"]);
    desk.refuses("run --set game.profile=[1,'2s']", &["2s"]);
}

#[test]
fn replications_take_the_listed_seeds() {
    let work = "{ law = 'exponential', mean = 1e6 }";
    let desk = desk(&format!(
        "seed = 5\nusers = [{{ workload = {{ kind = 'random', count = 9, work = {work} }} }}]"
    ));
    let compared = desk.json("compare --policies mct,fcfs --replications 2");
    for standing in compared["policies"].as_array().unwrap() {
        let policy = standing["policy"].as_str().unwrap();
        let [first, second] = [5, compared["seeds"][1].as_u64().unwrap()].map(|seed| {
            finish(
                &desk,
                &format!("--set scheduler.policy={policy} --set seed={seed}"),
                &"user".into(),
            )
        });
        assert_near(&standing["metrics"]["makespan"]["mean"], first.midpoint(second), 1e-12);
    }
}

#[test]
fn a_profile_does_not_cancel_an_override_in_silence() {
    let desk = desk(
        "users = [{ name = 'a', workload = { kind = 'matmul', size = 24, block = 6 } },
                  { name = 'b', workload = { kind = 'matmul', size = 24, block = 6 } }]",
    );
    let (cell, block) = ("--set game.profile=[4,12]", "users.a.workload.block");
    let run = desk.json(&format!("run {cell} --trace cell.jsonl --out out"));
    for command in [
        format!("run {cell} --set {block}=8"),
        format!("sweep {cell} --vary {block}=2,8"),
        format!("replay cell.jsonl --set {block}=8"),
        format!("run out/scenario.toml --set {block}=8"),
    ] {
        desk.refuses(&command, &["gives `a` their `block`", "change `game.profile` instead"]);
    }
    // A profile that comes later is the user's last word.
    desk.ok(&format!("run --set {block}=8 --trace plain.jsonl"));
    assert_eq!(desk.json(&format!("replay plain.jsonl {cell}"))["makespan"], run["makespan"]);
}

#[test]
fn a_profile_does_not_cancel_an_override_of_part_of_its_key() {
    let desk = desk(
        "[[users]]
         name = 'a'
         workload = { kind = 'random', count = 2, work = { law = 'exponential', mean = 1e6 } }
         [game]
         vary = 'work'
         strategies = [1e6, 2e6]
         profile = [2e6]",
    );
    desk.refuses("run --set users.a.workload.work.mean=3e6", &["change `game.profile`"]);
    assert_eq!(desk.json("run --set users.a.workload.count=3")["tasks"], 3);
}
