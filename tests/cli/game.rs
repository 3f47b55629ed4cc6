//! `game`.

use serde_json::{Value, json};

use crate::support::{Desk, assert_near, assert_says, exits, numbers};

const PAPER: &str = "game scenarios/paper.toml --set game.strategies=[60,120,240,300,400]";

/// Users who pick the size of their one task, on one host that runs the smallest first.
const SIZES: &str = r#"
hosts = [{ speed = 1 }]
scheduler.policy = "min-min"
users = [{ name = "u", count = 4, workload = { kind = "random", count = 1, work = 1 } }]
game = { vary = "work", strategies = [1, 2, 3] }
"#;

fn cell<'a>(game: &'a Value, profile: &Value) -> &'a Value {
    let mut cells = game["surface"].as_array().unwrap().iter();
    &cells.find(|cell| cell["profile"] == *profile).unwrap()["finish"]
}

fn pure(game: &Value) -> Value {
    let all = game["equilibria"].as_array().unwrap().iter();
    all.filter(|found| found["pure"] == true).map(|found| found["profile"].clone()).collect()
}

/// The most that one of two players saves by leaving `mix`, from the surface alone.
fn regret(game: &Value, mix: &Value) -> f64 {
    let (mix, strategies) = ([numbers(&mix[0]), numbers(&mix[1])], &game["strategies"]);
    let of_player = |player: usize| {
        let against_mix = |own: usize| {
            let cost = |(other, share): (usize, &f64)| {
                let [a, b] = if player == 0 { [own, other] } else { [other, own] };
                share * numbers(cell(game, &json!([strategies[0][a], strategies[1][b]])))[player]
            };
            mix[1 - player].iter().enumerate().map(cost).sum::<f64>()
        };
        let costs: Vec<f64> = (0..mix[player].len()).map(against_mix).collect();
        let expected: f64 = costs.iter().zip(&mix[player]).map(|(cost, share)| cost * share).sum();
        expected - costs.into_iter().fold(f64::INFINITY, f64::min)
    };
    of_player(0).max(of_player(1))
}

#[test]
fn the_surface_has_the_values_worked_by_hand() {
    let game = Desk::new().json(PAPER);
    for (profile, finish) in [
        ([120, 240], [1.601304, 3.043152]),
        ([240, 120], [3.043152, 1.601304]),
        ([240, 240], [2.903628, 2.903628]),
    ] {
        (0..2).for_each(|at| assert_near(&cell(&game, &json!(profile))[at], finish[at], 1e-9));
    }
    assert_eq!(game["lone"][0]["best"], 240);
    let theory = cell(&game["theory"], &json!([120, 240]));
    assert_near(&theory[1], 1.601304 + 1.5486016, 1e-9);
}

#[test]
fn every_equilibrium_withstands_every_deviation_on_the_surface() {
    let game = Desk::new().json(PAPER);
    let found = game["equilibria"].as_array().unwrap();
    assert!(found.iter().any(|found| found["mix"][0] == found["mix"][1]));
    assert!(found.iter().all(|found| regret(&game, &found["mix"]) < 1e-9));
    let total = |entry: &Value| numbers(&entry["finish"]).iter().sum::<f64>();
    let least = game["surface"].as_array().unwrap().iter().map(total).fold(f64::MAX, f64::min);
    let worst = found.iter().map(total).fold(0.0, f64::max);
    assert_near(&game["price_of_anarchy"], worst / least, 1e-12);
}

#[test]
#[ignore = "slow; run in release"]
fn from_block_ten_up_neither_surface_has_a_pure_equilibrium() {
    let blocks: Vec<_> = (10..=1200).filter(|block| 1200 % block == 0).collect();
    let arguments = format!("game scenarios/paper.toml --set game.strategies={}", json!(blocks));
    let game = Desk::new().json(&arguments);
    assert_eq!((pure(&game), pure(&game["theory"])), (json!([]), json!([])));
    assert_eq!(game["best_response_path"]["end"], "cycle");
}

#[test]
fn the_files_do_not_depend_on_the_threads() {
    let desk = Desk::new();
    let arguments = format!("{PAPER} --set scheduler.ties=random --set game.replications=3");
    desk.ok(&format!("{arguments} --jobs 1 --out one"));
    desk.ok(&format!("{arguments} --jobs 3 --out three"));
    desk.assert_same_files("one", "three");
    assert_eq!(desk.read("one/surface.csv").lines().count(), 1 + 25);
    assert!(desk.read("one/game.nfg").starts_with("NFG 1 R"));
}

#[test]
fn measured_times_give_the_papers_claims_their_verdicts() {
    let desk = Desk::new();
    let solve = |times: &[u32]| {
        let rows: String = (1..).zip(times).map(|(at, time)| format!("{at},{time}\n")).collect();
        desk.write("times.csv", format!("block,seconds\n{rows}"));
        desk.json("game --times times.csv")
    };
    let holds = solve(&[9, 5, 2, 3]);
    assert_eq!(pure(&holds), json!([[3, 3]]));
    assert_eq!(holds["theory"]["proposition_5"]["holds"], true);
    assert_eq!(holds["theory"]["pareto_inefficiency"]["holds"], false);

    let sawtooth = solve(&[3, 9, 2, 5]);
    assert_eq!(pure(&sawtooth), json!([[1, 3], [3, 1]]));
    let claim = &sawtooth["theory"]["proposition_5"];
    assert_eq!((&claim["premise_holds"], &claim["holds"]), (&json!(true), &json!(false)));
    assert_eq!((&claim["deviation"]["to"], &claim["deviation"]["gain"]), (&json!(1), &json!(1.0)));

    let close = solve(&[9, 3, 2, 5]);
    assert_eq!(pure(&close), json!([[2, 3], [3, 2]]));
    assert_eq!(close["theory"]["proposition_6"]["holds"], false);
    assert_eq!(close["theory"]["corrected_6"]["holds"], true);

    let cycle = solve(&[13, 9, 7, 6, 8]);
    assert_eq!(pure(&cycle), json!([]));
    assert!(regret(&cycle, &cycle["equilibria"][0]["mix"]) < 1e-9);
}

#[test]
fn identical_players_cost_combinations_and_share_their_places() {
    let game = Desk::with(SIZES).json("game");
    // Three strategies alone, and 15 multisets of four, whose distinct orders are the 3⁴ profiles.
    assert_eq!(game["simulated_tasks"], 3 + 81 * 4);
    assert_eq!(*cell(&game, &json!([2, 1, 3, 2])), json!([4.0, 1.0, 8.0, 4.0]));
    assert_eq!(pure(&game), json!([[1, 1, 1, 1]]));
}

#[test]
fn a_choice_that_changes_nothing_buys_no_place_in_the_queue() {
    let desk = Desk::with(SIZES);
    for (players, hosts, mean) in [(2, 1, 1.5), (3, 1, 2.0), (3, 2, 4.0 / 3.0), (5, 3, 1.4)] {
        let game = desk.json(&format!(
            "game --set scheduler.policy=fcfs --set game.vary=memory \
             --set users.u.count={players} --set hosts.0.count={hosts}"
        ));
        for cell in game["surface"].as_array().unwrap() {
            (0..players).for_each(|player| assert_near(&cell["finish"][player], mean, 1e-12));
        }
    }
}

#[test]
fn games_without_meaning_are_refused() {
    let desk = Desk::with(SIZES);
    desk.refuses("game --set users.u.workload.memory=2 --set hosts.0.memory=1", &["unfinished"]);
    desk.write("plan.csv", "user,task,host\nu-0,0,host\nu-1,0,host\n");
    let planned = "--set scheduler.policy=plan --set scheduler.plan=plan.csv";
    desk.refuses(&format!("game {planned} --set users.u.count=2"), &["nothing to choose"]);
}

#[test]
fn a_search_finds_the_equilibrium_of_ten_players_from_few_profiles() {
    let game = Desk::with(SIZES).json("game --set users.u.count=10 --search");
    assert_eq!(pure(&game), json!([vec![1; 10]]));
    assert_near(&game["equilibria"][0]["finish"][0], 5.5, 1e-12);
    assert!(game["surface"].as_array().unwrap().len() < 66, "66 multisets are the whole table");
}

#[test]
fn a_search_says_when_its_budget_was_too_small() {
    let arguments = "game scenarios/paper.toml --search --set limits.profiles=8";
    let printed =
        Desk::new().ok(&format!("{arguments} --set game.strategies=[60,120,240,300]")).out;
    assert_says(&printed, &["used up its budget"]);
}

#[test]
fn players_may_differ_and_others_are_background_load() {
    let game = Desk::with(
        r#"
        hosts = [{ speed = 1 }]
        users = [
          { name = "load", workload = { kind = "random", count = 1, work = 10 } },
          { name = "a", start = 1, workload = { kind = "random", count = 2, work = 1 } },
          { name = "b", start = 2, strategies = [5],
            workload = { kind = "random", count = 1, work = 1 } },
        ]
        game = { vary = "work", strategies = [1, 2], players = ["a", "b"] }
        "#,
    )
    .json("game");
    assert_eq!(game["strategies"], json!([[1, 2], [5]]));
    assert_eq!(*cell(&game, &json!([2, 5])), json!([13.0, 17.0]));
}

#[test]
fn a_random_game_has_common_draws_and_an_interval_for_regret() {
    let game = Desk::with(
        r#"
        hosts = [{ count = 2, speed = 1 }]
        game = { vary = "work.mean", strategies = [1, 2], replications = 50 }
        [[users]]
        count = 2
        workload = { kind = "random", count = 1, work = { law = "exponential", mean = 1 } }
        "#,
    )
    .json("game");
    let [small, large] = [0, 1].map(|at| numbers(&game["lone"][0]["finish"])[at]);
    assert!((large / small - 2.0).abs() < 1e-12, "the same draws, twice as large");
    assert_eq!(game["equilibria"][0]["regret_interval"], json!({ "low": 0.0, "high": 0.0 }));
}

#[test]
fn leaving_work_unfinished_never_pays() {
    let desk = Desk::with(SIZES);
    let kill = "--set users.u.count=2 --set users.u.workload.overrun=kill \
                --set game.vary=estimate_scale --set game.strategies=[0.1,2]";
    let game = desk.json(&format!("game {kill} --out out"));
    assert_eq!(pure(&game), json!([[2, 2]]));
    let surface = desk.read("out/surface.svg");
    assert!(surface.contains(">unfinished<") && !surface.contains("no value"));
    assert!(desk.read("out/surface-3d.svg").contains("that are unfinished"));
    assert_eq!(cell(&game, &json!([0.1, 2]))[0], Value::Null);
}

#[test]
fn a_game_past_the_limits_is_refused_with_its_count_and_the_way_out() {
    let desk = Desk::new();
    let mut command = desk.command("game scenarios/paper.toml --set limits.profiles=100");
    assert_says(&exits(2, &mut command).err, &["465 profiles", "--search", "limits.profiles"]);
    let huge = "game scenarios/paper.toml --set users.*.workload.size=720720";
    desk.refuses(huge, &["519437318400 tasks", "smaller `strategies`"]);
}
