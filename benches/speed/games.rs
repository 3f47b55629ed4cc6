//! Filling a game's table, solving one, sampling a crowd, and auditing a log.

use makespan_game::{Shape, Table, solve};

use crate::row::{Row, Target};
use crate::schedulers::public_log;
use crate::work_dir::{WorkDir, number, simulate};
use crate::{Result, bag, inputs, timing};

const PAPER: &str = include_str!("../../scenarios/paper.toml");

const UNEQUAL: &str = "hosts = [
    { speed = 2.3e8 }, { speed = 3.1e8 }, { speed = 3.7e8 }, { speed = 4e8 },
    { speed = 4.3e8 }, { speed = 5.3e8 }, { speed = 5.9e8 },
]";

/// The paper's game on those `hosts`, with its strategies and matrices of `size` rows.
fn game(hosts: &str, size: u64) -> String {
    let blocks = Vec::from_iter((1..=1200).filter(|block| 1200 % block == 0));
    format!(
        "{hosts}
        {}
        scheduler.policy = 'min-min'
        users = [{{ count = 2, workload = {{ kind = 'matmul', size = {size}, block = 240 }} }}]
        game = {{ vary = 'block', strategies = {blocks:?} }}",
        inputs::STAR
    )
}

pub(crate) fn paper(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let play = |scenario: &str| timing::best(|| work_dir.program(scenario, "game --jobs 1"));
    let bare_loop = bag::bare_loop(7)?;
    let mut rows = Vec::new();
    let equal = "hosts = [{ count = 7, speed = 4e8 }]";
    for (what, hosts, scenario) in
        [("", equal, PAPER), (" on unequal hosts", UNEQUAL, &game(UNEQUAL, 1200))]
    {
        let ours = play(scenario)?;
        let tasks = number(&ours.value, "simulated_tasks")?;
        rows.push(Row::against(
            format!("The paper's surface{what}, whole process"),
            ours.seconds,
            (&format!("bare loop, 7 workers, {tasks:.2e} tasks"), Ok(bare_loop * tasks)),
            Target::Within(0.05),
        ));
        rows.push(Row::against(
            "The same strategies with 100 times the tasks",
            play(&game(hosts, 12_000))?.seconds,
            ("the paper's size", Ok(ours.seconds)),
            Target::Within(2.0),
        ));
    }
    Ok(rows)
}

pub(crate) fn solving(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let row = |(size, most): (usize, f64)| {
        let symmetric = time_to_solve(Shape::symmetric(2, size)?)?;
        let seconds = symmetric.max(time_to_solve(Shape::asymmetric(&[size, size])?)?);
        Ok(Row::seconds(format!("Solving a random {size}×{size} game"), seconds, most))
    };
    let tables = [(30, 1.0), (100, 30.0)].into_iter().map(row);
    tables.chain(crowds(work_dir)).chain([audit(work_dir)]).collect()
}

fn crowds(work_dir: &WorkDir) -> [Result<Row>; 2] {
    let ten = "game --jobs 2 --set scheduler.policy=min-min --set users.user.count=10";
    let games = [
        ("10 users with 21 blocks", include_str!("../../scenarios/rankings.toml"), ten),
        ("100 users with 10 blocks", include_str!("../../scenarios/crowd.toml"), "game --jobs 2"),
    ];
    games.map(|(what, scenario, arguments)| {
        let game = timing::best(|| work_dir.program(scenario, arguments))?;
        if game.value["equilibria"][0].is_null() {
            return Err("no mix came within 1% of an equilibrium".into());
        }
        Ok(Row::seconds(format!("Sampling {what} on two threads"), game.seconds, 60.0))
    })
}

fn audit(work_dir: &WorkDir) -> Result<Row> {
    let what = "Auditing KTH-SP2 under `easy`, whole process";
    let path = match public_log("KTH-SP2.swf.gz") {
        Ok(path) => path,
        Err(missing) => return Ok(Row::skipped(what, missing)),
    };
    let scenario = format!(
        "hosts = [{{ cores = 100 }}]
        scheduler.policy = 'easy'
        users = [{{ workload = {{ kind = 'swf', file = '{}' }} }}]",
        path.display()
    );
    let (audit, setup) =
        (work_dir.program(&scenario, "audit --jobs 1")?, work_dir.load(&scenario)?);
    let (runs, replay) = (number(&audit.value, "runs")?, timing::best_cpu(|| simulate(&setup))?);
    let plain = (&*format!("{runs} plain replays"), Ok(runs * replay.seconds));
    Ok(Row::against(what, audit.seconds, plain, Target::Within(3.0)))
}

fn time_to_solve(shape: Shape) -> Result<f64> {
    let mut stream = inputs::stream();
    let costs = shape.profiles().map(|_| vec![1.0 + stream.uniform(), 1.0 + stream.uniform()]);
    let table = Table::new(shape, costs.collect())?;
    let solved = timing::best_cpu(|| Ok(solve(&table)))?;
    let verified = solved.value.equilibria.iter().all(|equilibrium| equilibrium.verified);
    if verified { Ok(solved.seconds) } else { Err("no equilibrium was found".into()) }
}
