//! Games that are sampled, against closed forms and the exact solver.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, numbers};

/// Each user pins one task to a time-shared host, where it takes (its load) / (its speed).
const CONGESTION: &str = "
    hosts = [
        { name = 'a', speed = 1, sharing = 'time' },
        { name = 'b', speed = 2, sharing = 'time' },
        { name = 'c', speed = 3, sharing = 'time' },
    ]
    users = [{ name = 'u', count = 24, workload = { kind = 'tasks', tasks = [{ work = 1, on = 'a' }] } }]
    game = { vary = 'tasks.0.on', strategies = ['a', 'b', 'c'] }
    limits.profiles = 8000";

#[track_caller]
fn assert_mix(found: &Value, expected: &[f64], tolerance: f64) {
    assert_eq!(numbers(found).len(), expected.len());
    expected
        .iter()
        .enumerate()
        .for_each(|(at, &chance)| assert_near(&found[at], chance, tolerance));
}

fn holds(interval: &Value, value: f64) -> bool {
    (interval["low"].as_f64().unwrap()..=interval["high"].as_f64().unwrap()).contains(&value)
}

/// (1 + (n − 1)·p) / speed is the same everywhere, so it is (n + 2) / 6. Loads that go as the speeds
/// would cost n / 6.
#[test]
fn congestion_has_its_closed_form() {
    let desk = Desk::with(CONGESTION);
    let game = desk.json("game --out out");
    let (found, crowd, cost) = (&game["equilibria"][0], &game["crowd"], 26.0 / 6.0);
    assert_mix(&found["mix"][23], &[1.0, 2.0, 3.0].map(|speed| (cost * speed - 1.0) / 23.0), 1e-4);
    assert!(found["regret_interval"]["high"].as_f64().unwrap() < 1e-4);
    assert_eq!(crowd["classes"][0]["cheapest_counts"], json!([4, 8, 12]));
    let sizes = crowd["sizes"].as_array().unwrap();
    assert_eq!(Vec::from_iter(sizes.iter().map(|size| &size["players"])), [2, 5, 10, 24]);
    assert!(
        holds(&sizes[3]["finish"], cost) && holds(&sizes[3]["price_of_anarchy"], 26.0 / 24.0),
        "{}",
        sizes[3]
    );
    assert_eq!(game["price_of_anarchy"], sizes[3]["price_of_anarchy"]["mean"]);
    assert!(crowd["learning"]["distance"].as_f64().unwrap() < 0.05);
    for file in ["learning.png", "anarchy.png", "mix.png", "crowd.csv", "anarchy.csv"] {
        assert!(desk.path("out").join(file).exists(), "{file}");
    }
}

/// The second class can use only `c`, which the first then finds as if 3 more were there.
#[test]
fn each_class_has_its_own_mix_whatever_the_file_or_the_threads() {
    let users = |names: [&str; 2]| {
        let user = |name: &str| {
            let own = if name == "u" { "count = 9" } else { "count = 3, strategies = ['c']" };
            format!(
                "{{ name = '{name}', {own}, workload = {{ kind = 'tasks', tasks = [{{ work = 1 }}] }} }}"
            )
        };
        let old = CONGESTION.lines().find(|line| line.contains("users =")).unwrap();
        Desk::with(&CONGESTION.replace(old, &format!("users = [{}]", names.map(user).join(", "))))
    };
    let crowd = users(["u", "v"]).json("game --jobs 1")["crowd"].take();
    let cost = (8.0 + 3.0 + 3.0) / 6.0;
    let expected = [cost - 1.0, 2.0 * cost - 1.0, 3.0 * cost - 4.0].map(|others| others / 8.0);
    assert_mix(&crowd["classes"][0]["mix"], &expected, 1e-4);
    assert_eq!(crowd, users(["v", "u"]).json("game --jobs 3")["crowd"]);
}

#[test]
fn sampling_agrees_with_the_exact_solver() {
    let desk = Desk::new();
    for (players, policy) in [(2, "min-min"), (4, "min-min"), (3, "fcfs")] {
        let arguments = format!(
            "game scenarios/crowd.toml --set users.user.count={players} --set scheduler.policy={policy} \
             --set game.strategies=[200,240,300,600] --set limits.profiles=20000"
        );
        let (exact, sampled) = (desk.json(&arguments), desk.json(&format!("{arguments} --sample")));
        let is_symmetric = |found: &&Value| {
            found["mix"].as_array().unwrap().iter().all(|it| *it == found["mix"][0])
        };
        let known = exact["equilibria"].as_array().unwrap().iter().find(is_symmetric).unwrap();
        assert_mix(&sampled["equilibria"][0]["mix"][0], &numbers(&known["mix"][0]), 0.03);
        let total = |game: &Value| numbers(&game["social_optimum"]["finish"]).iter().sum::<f64>();
        assert!((total(&sampled) / total(&exact) - 1.0).abs() < 0.01, "{arguments}");
        let cost = known["finish"][0].as_f64().unwrap();
        assert_near(&sampled["equilibria"][0]["finish"][0], cost, 0.03 * cost);
    }
}

/// A price of 2 on the fast host counts as much as 6 more users there, and time alone suffers.
#[test]
fn a_crowd_weighs_prices_and_ranks_policies() {
    let desk = Desk::with(CONGESTION);
    let priced = "--set hosts.c.price.task=2 --set game.payoff={finish=1,cost=1}";
    let game = desk.json(&format!("game {priced}"));
    let fast = (3.0 * (32.0 / 6.0) - 7.0) / 23.0;
    assert_near(&game["equilibria"][0]["mix"][0][2], fast, 1e-4);
    assert_near(&game["metrics"]["cost"]["equilibria"][0][0], 2.0 * fast, 0.05);
    assert_near(&game["metrics"]["finish"]["least"]["finish"][0], 4.0, 1e-9);
    let ranked = desk.json("compare --vary hosts.c.speed=3,9 --equilibrium");
    assert_eq!(ranked["policies"][1]["rank"], 1);
    assert_near(&ranked["policies"][1]["metrics"]["equilibrium"]["mean"], 26.0 / 12.0, 0.1);
}

#[test]
fn a_mix_that_is_not_shown_to_be_stable_is_not_called_an_equilibrium() {
    let desk = Desk::with(
        "hosts = [{ cores = 4 }]
        game = { vary = 'estimate_scale', strategies = [0.9, 1], payoff = 'mean_wait' }
        limits.profiles = 100
        scheduler.policy = 'random'
        [[users]]
        count = 11
        workload = { kind = 'random', count = 2, duration = { law = 'exponential', mean = 9 }, overrun = 'resubmit' }",
    );
    let game = desk.json("game --set game.strategies=[0.9,0.99]");
    assert_eq!((&game["equilibria"], &game["price_of_anarchy"]), (&json!([]), &Value::Null));
    assert!(game["near_equilibrium"]["regret_interval"]["high"].as_f64().unwrap() > 0.0);
    assert_says(
        &desk.ok("game --set game.strategies=[0.9,0.99] --out out").out,
        &["No mix was shown"],
    );
}

#[test]
fn what_cannot_be_sampled_is_refused() {
    let desk = Desk::with(CONGESTION);
    desk.refuses("game --set users.u.count=1001", &["1 to 1000 players"]);
    desk.refuses("game --search", &["leave out --search"]);
    let users =
        (1..=11).map(|size| format!("{{ workload = {{ kind = 'matmul', size = {size} }} }}"));
    let unlike =
        Desk::with(&format!("hosts = [{{}}]\nusers = [{}]", Vec::from_iter(users).join(",")));
    unlike.refuses("game", &["at most 10 classes", "audit"]);
}

#[test]
#[ignore = "slow; run in release"]
fn ten_users_with_21_blocks_and_a_hundred_with_ten_come_within_one_percent() {
    let ten =
        "game scenarios/rankings.toml --set scheduler.policy=min-min --set users.user.count=10";
    for arguments in [ten, "game scenarios/crowd.toml"] {
        let found = Desk::new().json(arguments)["equilibria"][0].take();
        let (regret, cost) = (&found["regret_interval"]["high"], &found["finish"][0]);
        assert!(regret.as_f64().unwrap() < 0.01 * cost.as_f64().unwrap(), "{arguments}");
    }
}
