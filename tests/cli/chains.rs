//! Jobs that are split into chains, and the users of a log as players.

use serde_json::json;

use crate::audit::three_users;
use crate::support::{Desk, assert_near, assert_says, numbers};

/// Two cores, of which a chain can use only one at a time.
const TABLE: &str = "
    hosts = [{ cores = 2, speed = 1 }]
    network.bandwidth = 1
    [[users]]
    name = 'u'
    workload = { kind = 'tasks', split = 3, overrun = 'kill', tasks = [
        { id = 'a', work = 12, estimate = 18, input = 2, output = 1 },
        { id = 'b', work = 6, after = ['a'] }] }";

#[test]
fn a_chain_does_the_same_work_piece_by_piece() {
    let desk = Desk::with(TABLE);
    assert_says(&desk.ok("run --out out").out, &["Jobs are split into chains"]);
    let rows = desk.read("out/tasks.csv");
    let mut table = csv::Reader::from_reader(rows.as_bytes());
    let finish = table.headers().unwrap().iter().position(|name| name == "finish").unwrap();
    let ends = table
        .records()
        .map(|row| row.unwrap())
        .map(|it| format!("{} {}", &it[0], it[finish].parse::<f64>().unwrap()));
    assert_eq!(Vec::from_iter(ends), ["a/1 6", "a/2 10", "a/3 15", "b/1 17", "b/2 19", "b/3 21"]);
    // The first piece has 5 s for its input and its work, which take 6.
    let killed = desk.json("run --set users.u.workload.tasks.a.estimate=15");
    assert_eq!((&killed["killed"], &killed["failed"]), (&json!(1), &json!(5)));
    desk.refuses("run --set users.u.workload.split=0", &["at least 1"]);
}

#[test]
fn random_tasks_are_split_as_they_are_drawn() {
    let desk = Desk::with(
        "hosts = [{ cores = 50 }]
        [[users]]
        name = 'u'
        workload = { kind = 'random', count = 50, duration = { law = 'exponential', mean = 100 } }",
    );
    let split = "--set users.u.workload.split=4";
    let (whole, chains) = (desk.json("run"), desk.json(&format!("run {split} --trace t.jsonl")));
    assert_eq!(chains["done"], 200);
    assert_near(&chains["makespan"], whole["makespan"].as_f64().unwrap(), 1e-9);
    assert_eq!(desk.json("replay t.jsonl")["mean_response"], chains["mean_response"]);
    assert_eq!(desk.json(&format!("compare --policies fcfs {split}"))["replications"], 20);
    desk.refuses(&format!("run {split} --set users.u.workload.count=1e7"), &["over 20000000"]);
}

/// One core. Ada's job of 60 s comes first, and bo's of 10 s a second later, which gets in after
/// her first piece.
#[test]
fn a_payoff_counts_a_chain_as_one_job() {
    let desk = Desk::with(
        "hosts = [{ cores = 1 }]
        scheduler.policy = 'sjf'
        game = { players = ['t/ada'], vary = 'split', strategies = [1, 2], payoff = 'mean_wait' }
        [[users]]
        name = 't'
        workload = { kind = 'tasks', tasks = [
            { user = 'ada', duration = 60, deadline = 65 }, { user = 'bo', submit = 1, duration = 10 }] }",
    );
    for (payoff, costs) in [
        ("mean_wait", [0.0, 10.0]),
        ("p95_wait", [0.0, 10.0]),
        ("mean_response", [60.0, 70.0]),
        ("mean_bounded_slowdown", [1.0, 70.0 / 60.0]),
        ("mean_tardiness", [0.0, 5.0]),
    ] {
        let game = desk.json(&format!("game --set game.payoff={payoff}"));
        assert_eq!(numbers(&game["lone"][0]["finish"]), costs, "{payoff}");
    }
}

#[test]
fn the_users_of_a_log_play_against_each_other() {
    let desk = three_users();
    assert_eq!(desk.json("game")["players"], json!(["log/cy", "log/ada", "log/bo"]));
    let game = desk.json("game --set game.players=['log/bo']");
    assert_eq!(numbers(&game["lone"][0]["finish"]), [2880.0, 6480.0]);
    assert_eq!(game["equilibria"][0]["profile"], json!([0.5]));
    assert_eq!(game["caveats"][0]["kind"], "chaotic_replay");
    // Without bo, ada waits only for cy.
    let pair = desk.json("game --set game.players=['log/bo','log/ada']");
    assert_eq!(numbers(&pair["lone"][1]["finish"]), [3240.0, 3240.0]);
    assert_eq!(numbers(&pair["surface"][2]["finish"]), [2880.0, 6840.0]);
    let cell = desk.json("run --set game.players=['log/bo'] --set game.profile=[0.5]");
    assert_eq!(cell["users"][2]["mean_wait"], 2880.0);
    assert_eq!(desk.json("game --set game.players=['log']")["players"], json!(["log"]));
}

#[test]
fn a_user_of_a_log_cannot_choose_for_all() {
    let desk = three_users();
    assert_eq!(desk.json("game --set game.vary=load_scale")["players"], json!(["log"]));
    let bo = "game --set game.players=['log/bo']";
    desk.refuses(&format!("{bo} --set game.vary=load_scale"), &["`log/bo` cannot choose it alone"]);
    desk.refuses("game --set game.players=['bo']", &["did you mean `log/bo`"]);
    desk.refuses("game --set game.players=['log/bo','log']", &["stands twice"]);
}
