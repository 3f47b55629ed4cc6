//! A figure of every kind, from data like that of real studies.

use crate::{
    Axis, Categories, Figure, Gantt, GridPlot, Marks, RowPlot, Series, Shape, Slice, Style, XyPlot,
};

const POLICIES: [&str; 4] =
    ["fcfs", "easy", "conservative backfilling in the order of fair share", "ect-min-min"];

pub(super) fn all() -> [Figure; 6] {
    let divisors: Vec<u32> = (1..=1200).filter(|block| 1200 % block == 0).collect();
    let hundred: Vec<u32> = (1..=100).map(|step| 3 * step).collect();
    let (paper, large) = (game(&divisors), game(&hundred));
    [
        Figure::new("Two users on 7 workers")
            .subtitle("Each multiplies 1200×1200 matrices under min-min")
            .panel(paper.heat_map().titled("From above"))
            .panel(paper.surface().titled("In three dimensions")),
        Figure::new("A hundred strategies").panel(large.heat_map()),
        small_games(),
        curves(&divisors),
        comparison(),
        Figure::new("A batch queue").panel(batch_queue().panel(
            |lane| format!("xeon-{lane}"),
            |_| 8,
            |group| format!("user-{group}"),
        )),
    ]
}

fn lone_finish(block: u32) -> f64 {
    let block = f64::from(block);
    let compute = 2400.0 * block * block / 4e8;
    let transfer = (2400.0 + block) * block * 8.0 / 125e6 + 1e-3;
    ((1200.0 / block).powi(2) / 7.0).ceil() * (compute + transfer)
}

/// The smaller block goes first.
fn game(blocks: &[u32]) -> GridPlot {
    let finish = |own: usize, other: usize| {
        let wait = if own < other { 0.0 } else { lone_finish(blocks[other]) };
        wait + lone_finish(blocks[own])
    };
    let all = || 0..blocks.len();
    let best =
        |other| all().min_by(|&a, &b| finish(a, other).total_cmp(&finish(b, other))).unwrap();
    let middle = blocks.len() / 2;
    let reply = (best(middle), middle);
    let mix = [((middle, middle), 0.5), ((middle + 5, middle), 0.1)];
    GridPlot::new(
        Categories::new("Alice's block size", blocks),
        Categories::new("Bob's block size", blocks),
        Axis::time("Alice's finish time").log(),
        finish,
    )
    .marks(Marks::new("Alice's best response", Shape::Dash, all().map(|y| (best(y), y))))
    .marks(Marks::new("Bob's best response", Shape::Bar, all().map(|x| (x, best(x)))))
    .marks(Marks::weighted("mixed equilibrium", Shape::Circle, mix))
    .marks(Marks::new("optimum", Shape::Diamond, [(best(0), 0), (middle, 3)]))
    .marks(Marks::new("pure equilibrium", Shape::Star, [(middle, 3)]))
    .path("best responses", [(2, middle), reply, (reply.0, best(reply.0))])
}

fn small_games() -> Figure {
    let grid = |axis| {
        let policies = || Categories::new("Policy", POLICIES);
        GridPlot::new(policies(), policies(), axis, |x, y| {
            1234.5 * (5.0 * x as f64 - 3.0 * y as f64)
        })
        .marks(Marks::new("best response", Shape::Dash, [(1, 1), (0, 2)]))
        .marks(Marks::new("equilibrium", Shape::Star, [(1, 1)]))
        .marks(Marks::new("optimum", Shape::Diamond, [(1, 1)]))
        .path("cycle", [(0, 0), (2, 0), (2, 2), (0, 2), (0, 0)])
    };
    Figure::new("Long names")
        .panel(grid(Axis::time("Change in wait").diverging()).heat_map())
        .panel(grid(Axis::time("Change in wait")).surface())
}

fn curves(blocks: &[u32]) -> Figure {
    let point = |&block: &u32| (f64::from(block), lone_finish(block));
    let lone = XyPlot::new(Axis::new("Block size").log(), Axis::time("Finish time").log())
        .series(Series::new("fluid bound", Style::Dashed, [(1.0, 1.234), (1200.0, 1.234)]))
        .series(Series::new("simulated", Style::LineAndPoints, blocks.iter().map(point)))
        .annotate(point(&120), "120: 1.60 s")
        .annotate(point(&240), "240: 1.55 s");
    let mut waits = XyPlot::new(Axis::time("Wait").log(), Axis::new("Share of jobs"));
    let mut energy =
        XyPlot::categorical(Categories::new("Hosts", [1, 2, 4, 8]), Axis::in_unit("Energy", "J"));
    for policy in (1..10).map(f64::from) {
        let name = format!("policy {policy}");
        let shares = (1..=2000).map(|job| f64::from(job) / 2000.0);
        let wait = |share: f64| (10f64.powf(7.0 * share - 0.4 * policy) - 1.0).max(0.0).floor();
        waits = waits.series(Series::new(
            &name,
            Style::Steps,
            shares.map(|share| (wait(share), share)),
        ));
        if policy < 4.0 {
            let means = [0.0, 1.0, 2.0, 3.0].map(|x| (x, 1e7 * policy / (1.0 + x)));
            let intervals = means.map(|(_, mean)| (0.9 * mean, 1.1 * mean));
            energy =
                energy.series(Series::new(name, Style::LineAndPoints, means).intervals(intervals));
        }
    }
    let profiles = (0..9000).map(f64::from).map(|n| (2.0 + n.sin(), 2.0 + (n * n).cos()));
    let cloud = XyPlot::new(Axis::time("Alice's finish time"), Axis::time("Bob's finish time"))
        .series(Series::new("profiles", Style::Points, profiles).muted())
        .annotate((2.0, 2.0), "equilibrium");
    let panels = [lone, waits, energy, cloud].map(|plot| plot.panel());
    panels.into_iter().fold(Figure::new("Curves").columns(2), Figure::panel)
}

fn comparison() -> Figure {
    let rows = |axis, means: [f64; 4], error: f64| {
        POLICIES.into_iter().zip(means).fold(RowPlot::new(axis), |plot, (name, mean)| {
            plot.row(name, mean, Some((mean - error, mean + error)))
        })
    };
    Figure::new("Policies compared")
        .panel(
            rows(Axis::time("Makespan"), [2.8771e7, 2.8764e7, 2.8765e7, f64::NAN], 2e3).intervals(),
        )
        .panel(rows(Axis::in_unit("Utilisation", "%"), [61.0, 74.2, 73.0, 55.5], 3.0).bars())
}

/// Jobs of one to four cores on hosts of eight, one of which fails.
fn batch_queue() -> Gantt {
    let mut gantt = Gantt::new(4);
    let mut free_at = [[0.0f64; 8]; 4];
    for job in 0..90 {
        let (lane, cores) = (job % 4, [1, 4, 2, 1, 2][job % 5]);
        free_at[lane].sort_by(f64::total_cmp);
        let assign = free_at[lane][cores - 1];
        let finish = assign + 600.0 + (job * job * 37 % 1500) as f64;
        free_at[lane][..cores].fill(finish);
        if lane != 2 || job < 45 {
            gantt.push(Slice {
                lane,
                group: job % 3,
                cores: cores as u32,
                assign,
                start: assign + 150.0,
                end: finish - 60.0,
                finish,
                lost: job % 17 == 8,
                preempted: false,
            });
        }
    }
    gantt.outage(2, 8, 7000.0, f64::INFINITY);
    gantt
}
