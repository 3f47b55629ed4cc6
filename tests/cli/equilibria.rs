//! Which equilibria `game` finds, and that the order of the file has no say in it.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, numbers};

const TWO_HOSTS: &str = r#"
hosts = [{ count = 2 }]
network = { bandwidth = "1 Gbit/s", latency = "500 us" }
"#;

/// One host that serves the users' single tasks in the order of the file.
const ONE_QUEUE: &str = "hosts = [{ speed = 1 }]\ngame.vary = 'work'\n";

fn with_users(head: &str, users: &[String]) -> Desk {
    Desk::with(&format!("{head}\nusers = [{}]", users.join(",\n")))
}

fn matmul(name: &str, size: u32) -> String {
    format!("{{ name = '{name}', workload = {{ kind = 'matmul', size = {size}, block = 300 }} }}")
}

fn one_task(name: &str, work: usize) -> String {
    let workload = format!("workload = {{ kind = 'random', count = 1, work = {work} }}");
    format!("{{ name = '{name}', strategies = [{work}], {workload} }}")
}

fn equilibria(game: &Value) -> &[Value] {
    game["equilibria"].as_array().unwrap()
}

/// What a game says, with the players in the order of their names.
fn by_name(game: &Value) -> Value {
    let mut order = Vec::from_iter(0..game["players"].as_array().unwrap().len());
    order.sort_by_key(|&player| game["players"][player].as_str());
    let sorted = |list: &Value| Value::from_iter(order.iter().map(|&player| list[player].clone()));
    let each = |list: &Value, part: &dyn Fn(&Value) -> Value| -> Vec<Value> {
        list.as_array().unwrap().iter().map(part).collect()
    };
    let cell = |cell: &Value| json!([sorted(&cell["profile"]), sorted(&cell["finish"])]);
    let found =
        |it: &Value| json!([sorted(&it["mix"]), sorted(&it["finish"]), it["regret_interval"]]);
    let mut surface = each(&game["surface"], &cell);
    surface.sort_by_key(Value::to_string);
    json!({
        "surface": surface,
        "lone": sorted(&game["lone"]),
        "equilibria": each(&game["equilibria"], &found),
        "optimum": cell(&game["social_optimum"]),
        "path": each(&game["best_response_path"]["profiles"], &sorted),
        "prices": [game["price_of_anarchy"], game["price_of_stability"]],
    })
}

#[test]
fn the_mixed_equilibrium_of_a_coordination_game_is_the_worst() {
    let head =
        format!("{TWO_HOSTS}scheduler.policy = 'round-robin'\ngame.strategies = [150, 1200]");
    let desk = with_users(&head, &[matmul("a", 1200), matmul("b", 1200)]);
    let game = desk.json("game");
    // From nashpy's `support_enumeration`.
    let [_, _, mixed] = equilibria(&game) else { panic!("{game}") };
    assert_near(&mixed["mix"][0][0], 0.36246, 1e-5);
    assert_near(&mixed["finish"][1], 4.19441, 1e-5);
    assert_eq!(game["equilibria_complete"], true);
    assert_eq!(game["price_bounds"], json!({ "anarchy": "exact", "stability": "exact" }));
    assert_says(&desk.ok("game").out, &["price of anarchy is 1.12,", "no other equilibrium"]);
}

#[test]
fn three_players_get_unlike_mixes_and_their_prices_are_bounds() {
    let desk = Desk::new();
    let arguments = "game scenarios/rankings.toml --set users.user.count=3 --set game.strategies=[16,40,120,240] \
         --set scheduler.policy=min-min";
    let printed = desk.ok(&format!("{arguments} --out out")).out;
    let game = desk.json(arguments);
    // From an independent enumeration of supports.
    assert_near(&game["price_of_anarchy"], 2.166, 1e-3);
    assert_near(&game["price_of_stability"], 1.803, 1e-3);
    assert_eq!(game["equilibria_complete"], false);
    assert_eq!(game["price_bounds"], json!({ "anarchy": "at least", "stability": "at most" }));
    for text in [printed, desk.read("out/report.html")] {
        assert_says(&text, &["anarchy is at least 2.16", "stability at most 1.81"]);
    }
    let searched = desk.json(&format!("{arguments} --search"));
    assert_eq!(searched["price_bounds"], json!({ "anarchy": "at least", "stability": "unknown" }));
}

#[test]
fn a_continuum_is_not_passed_off_as_its_corners() {
    let desk = Desk::with(
        "hosts = [{ count = 2 }]
         users = [{ count = 2, workload = { kind = 'random', count = 1, work = 1 } }]
         game = { vary = 'memory', strategies = [1, 2] }",
    );
    let game = desk.json("game");
    assert_eq!((equilibria(&game).len(), &game["equilibria_continuum"]), (4, &json!(true)));
    assert!(!desk.ok("game").out.contains("no other equilibrium"));
}

#[test]
fn four_players_are_averaged_over_all_their_orders() {
    let head = format!("{TWO_HOSTS}game.strategies = [150, 600]");
    let users = [matmul("a", 600), matmul("b", 1800), matmul("c", 1200), matmul("d", 1800)];
    let game = with_users(&head, &users).json("game");
    let [only] = equilibria(&game) else { panic!("{game}") };
    assert_eq!(only["profile"], json!([150, 600, 600, 600]));
    // The means of 24 separate runs.
    assert_near(&only["finish"][0], 7.7577, 1e-4);
    let mut cells = game["surface"].as_array().unwrap().iter();
    let alike = cells.find(|cell| cell["profile"] == json!([600, 600, 600, 600])).unwrap();
    assert_near(&alike["finish"][0], 7.8015, 1e-4);
}

#[test]
fn the_order_of_the_file_changes_nothing() {
    let sizes = [("a", 600), ("b", 1800), ("c", 1200), ("d", 1800), ("e", 900), ("f", 300)];
    let all = sizes.map(|(name, size)| matmul(name, size));
    let head = format!("{TWO_HOSTS}game.strategies = [150, 300]\ngame.replications = 3");
    for (users, options) in [
        (2, ""),
        (3, "--set scheduler.policy=round-robin"),
        (3, "--set scheduler.policy=random"),
        (4, ""),
        (4, "--search"),
        (4, "--set game.players=['d','b']"),
        (4, "--set game.players=['a','c'] --set scheduler.policy=min-min"),
        (6, "--set game.players=['a','b','e']"),
        (6, "--search"),
    ] {
        let mut users = all[..users].to_vec();
        let play =
            |users: &[String]| by_name(&with_users(&head, users).json(&format!("game {options}")));
        let first = play(&users);
        users.reverse();
        assert_eq!(play(&users), first, "{options}");
        users.swap(0, 1);
        assert_eq!(play(&users), first, "{options}");
    }
}

#[test]
fn a_background_user_is_ahead_half_of_the_time() {
    let users = [one_task("load", 10), one_task("player", 1)];
    let game = with_users(ONE_QUEUE, &users).json("game --set game.players=['player']");
    assert_eq!(game["surface"][0]["finish"], json!([6.0]));
}

#[test]
fn too_many_orders_are_sampled_with_an_interval_and_counted() {
    let users = Vec::from_iter((1..=6).map(|work| one_task(&format!("u{work}"), work)));
    let five = with_users(ONE_QUEUE, &users[..5]).json("game");
    assert_eq!((&five["sampled_orders"], &five["replications"]), (&json!(false), &json!(1)));
    assert_eq!(five["simulated_tasks"], 5 + 120 * 5);

    let desk = with_users(ONE_QUEUE, &users);
    let six = desk.json("game");
    assert_eq!(six["sampled_orders"], true);
    assert_eq!(six["seeds"].as_array().unwrap().len(), 20);
    assert!(six["equilibria"][0]["regret_interval"].is_object());
    // Each waits for half of the others' work, which is 21 in all.
    let expected = Vec::from_iter((1..=6).map(|work| f64::from(21 + work) / 2.0));
    assert_eq!(numbers(&six["surface"][0]["finish"]), expected);
    assert_eq!(six["surface"][0]["finish_interval"][5], json!({ "low": 13.5, "high": 13.5 }));
    let tasks = 6 + 20 * 2 * 6;
    assert_eq!(six["simulated_tasks"], tasks);
    assert_eq!(desk.json(&format!("game --set limits.study_tasks={tasks}"))["searched"], false);
    let too_few = format!("game --set limits.study_tasks={}", tasks - 1);
    desk.refuses(&too_few, &[&format!("{tasks} simulated tasks")]);
}

#[test]
fn the_interval_of_sampled_orders_holds_the_mean_of_all() {
    // On two hosts, an order and its reverse do not cancel.
    let head = "hosts = [{ count = 2, speed = 1 }]\ngame.vary = 'work'";
    let users = Vec::from_iter([1, 2, 3, 5, 8, 13].map(|work| one_task(&format!("u{work}"), work)));
    let desk = with_users(head, &users);
    let truth = mean_finish_of_first(&[1.0, 2.0, 3.0, 5.0, 8.0, 13.0], [0.0; 2]);
    let holds = |seed: &u32| {
        let game = desk.json(&format!("game --set seed={seed}"));
        let ends =
            ["low", "high"].map(|end| game["surface"][0]["finish_interval"][0][end].as_f64());
        assert!(ends[0] < ends[1]);
        ends[0] <= Some(truth) && Some(truth) <= ends[1]
    };
    assert!((1..=40).filter(holds).count() >= 35);
}

/// When the first of the `waiting` tasks ends, on average over all their orders, if each goes to
/// the host that is `free` first.
fn mean_finish_of_first(waiting: &[f64], free: [f64; 2]) -> f64 {
    let (start, later) = (free[0].min(free[1]), free[0].max(free[1]));
    let if_next = |next: usize| {
        let mut rest = waiting.to_vec();
        let end = start + rest.remove(next);
        if next == 0 { end } else { mean_finish_of_first(&rest, [end, later]) }
    };
    (0..waiting.len()).map(if_next).sum::<f64>() / waiting.len() as f64
}

#[test]
fn a_search_spends_its_share_of_the_limit_on_the_runs_that_it_does() {
    let desk = Desk::new();
    // With a placement every task is stepped through, and so counts.
    let arguments = "game scenarios/paper.toml --search --set game.strategies=[60,120,240,300,500] \
        --set scheduler.placement=best-fit";
    let whole = desk.json(arguments);
    let tasks = whole["simulated_tasks"].as_u64().unwrap();
    let search = |limit: u64| format!("{arguments} --set limits.study_tasks={limit}");
    assert_eq!(desk.json(&search(100 * tasks)), whole);
    assert_says(&desk.ok(&search(100 * tasks - 1)).out, &["used up its budget"]);
}

#[test]
fn rounding_does_not_choose_what_is_best_alone() {
    // On one host and without a network, every block size takes the same time.
    let desk = Desk::with(
        "hosts = [{ speed = 7e3 }]
         users = [{ workload = { kind = 'matmul', size = 60 } }]",
    );
    assert_eq!(desk.json("game")["lone"][0]["best"], 1);
}

#[test]
fn limits_count_the_tasks_that_are_stepped_through() {
    let desk = Desk::new();
    let large = "scenarios/paper.toml --set users.*.workload.size=120000";
    let game = desk.json(&format!("game {large} --set game.strategies=[1,100,24000]"));
    assert!(game["simulated_tasks"].as_u64().unwrap() > 70_000_000_000);

    let run = format!("run {large} --set users.*.workload.block=1");
    // A task is 1 ms of latency, 1,920,008 bytes at 125 MB/s and 240,000 flop at 400 Mflop/s.
    let expected = (2.0 * 1.44e10_f64 / 7.0).ceil() * (1e-3 + 1_920_008.0 / 125e6 + 6e-4);
    assert!((desk.json(&run)["makespan"].as_f64().unwrap() / expected - 1.0).abs() < 1e-12);
    let too_many = ["28800000000 tasks to be stepped through", "limits.tasks"];
    desk.refuses(&format!("{run} --set scheduler.policy=easy"), &too_many);
    desk.refuses(&format!("{run} --trace run.jsonl"), &["without writing files"]);
    assert!(!desk.path("run.jsonl").exists());
}
