//! Filling a game's table, and solving one.

use makespan_game::{Shape, Table, solve};

use crate::row::{Row, Target};
use crate::work_dir::{WorkDir, number};
use crate::{Result, bag, inputs, timing};

const PAPER: &str = include_str!("../../scenarios/paper.toml");

pub(crate) fn paper(work_dir: &WorkDir) -> Result<Vec<Row>> {
    let on_threads = |threads: u32| {
        timing::best(|| timing::wall(|| work_dir.program(PAPER, &format!("game --jobs {threads}"))))
    };
    let (one, two) = (on_threads(1)?, on_threads(2)?);
    let tasks = number(&one.value.value, "simulated_tasks")?;
    Ok(vec![
        Row::against(
            format!("The paper's surface, whole process, per task of the {tasks:.2e} simulated"),
            one.value.seconds / tasks,
            ("bare loop, 7 workers", Ok(bag::bare_loop(7)?)),
            Target::Within(3.0),
        ),
        Row::against(
            "The same on two threads, by the clock",
            two.seconds,
            ("one thread", Ok(one.seconds)),
            Target::Faster(1.7),
        ),
    ])
}

pub(crate) fn solving(_: &WorkDir) -> Result<Vec<Row>> {
    let row = |(size, most): (usize, f64)| {
        let symmetric = time_to_solve(Shape::symmetric(2, size)?)?;
        let seconds = symmetric.max(time_to_solve(Shape::asymmetric(&[size, size])?)?);
        Ok(Row::seconds(format!("Solving a random {size}×{size} game"), seconds, most))
    };
    [(30, 1.0), (100, 30.0)].into_iter().map(row).collect()
}

fn time_to_solve(shape: Shape) -> Result<f64> {
    let mut stream = inputs::stream();
    let costs = shape.profiles().map(|_| vec![1.0 + stream.uniform(), 1.0 + stream.uniform()]);
    let table = Table::new(shape, costs.collect())?;
    let solved = timing::best_cpu(|| Ok(solve(&table)))?;
    let verified = solved.value.equilibria.iter().all(|equilibrium| equilibrium.verified);
    if verified { Ok(solved.seconds) } else { Err("no equilibrium was found".into()) }
}
