//! Sampled games, against closed forms and the exact solver.

use std::convert::Infallible;

use makespan_game::crowd::{
    Class, Counts, Mix, Sampled, Situation, cheapest_counts, distance, hedge, sampled_equilibrium,
};
use makespan_game::{Shape, Table, deviation_gains, solve};
use makespan_kernel::Stream;

/// `cost` gives that of a strategy in a situation.
fn sampler(
    classes: &[Class],
    cost: impl Fn(&Situation, usize) -> f64,
) -> impl FnMut(&[Situation]) -> Result<Vec<Vec<f64>>, Infallible> {
    move |situations| {
        let costs =
            |it: &Situation| (0..classes[it.class].strategies).map(|own| cost(it, own)).collect();
        Ok(situations.iter().map(costs).collect())
    }
}

fn find(classes: &[Class], seed: u64, cost: impl Fn(&Situation, usize) -> f64) -> Sampled {
    let Ok(found) = sampled_equilibrium(
        classes,
        100_000,
        &mut Stream::new(seed, "test"),
        sampler(classes, cost),
    );
    found
}

/// Those on a link with the player, who is one of them.
fn load(situation: &Situation, link: usize) -> f64 {
    f64::from(1 + situation.others.iter().map(|class| class[link]).sum::<u32>())
}

const SPEEDS: [f64; 4] = [1.0, 2.0, 3.0, 4.0];

/// On parallel links that cost load / speed, (1 + (n − 1)·p) / speed is the same for all.
fn linear_equilibrium(players: u32) -> Mix {
    let others = f64::from(players - 1);
    let cost = (others + 4.0) / 10.0;
    vec![SPEEDS.iter().map(|speed| (cost * speed - 1.0) / others).collect()]
}

#[test]
fn linear_congestion_has_its_closed_form() {
    for players in [10, 100, 1000] {
        let found =
            find(&[Class { players, strategies: 4 }], 1, |it, link| load(it, link) / SPEEDS[link]);
        assert!(distance(&found.mix, &linear_equilibrium(players)) < 1e-4, "{found:?}");
        assert!((found.regrets[0].cost * 10.0 / f64::from(players + 3) - 1.0).abs() < 1e-4);
        assert!(found.greatest_share() < 1e-4);
    }
}

/// With m others, E(1 + Binomial(m, p))² = 1 + 3·m·p + m·(m − 1)·p².
#[test]
fn quadratic_congestion_with_noise_has_its_closed_form() {
    for players in [12, 200] {
        let (m, fixed) = (f64::from(players - 1), f64::from(players * players) / 9.0);
        let (a, b, c) = (m * (m - 1.0), 3.0 * m, 1.0 - fixed);
        let exact = (-b + (b * b - 4.0 * a * c).sqrt()) / (2.0 * a);
        let found = find(&[Class { players, strategies: 2 }], 2, |it, link| {
            let noise = 0.9 + 0.2 * Stream::new(it.seed + link as u64, "noise").uniform();
            noise * if link == 0 { load(it, 0).powi(2) } else { fixed }
        });
        assert!((found.mix[0][0] - exact).abs() < 0.003, "{found:?} is not {exact}");
        assert!(found.greatest_share() < 0.01, "{found:?}");
    }
}

/// The second class pays a toll on the first link, so it keeps to the second, and the first class
/// fills that up: 1 + 59·p = 1 + 59·(1 − p) + 40.
#[test]
fn classes_mix_in_their_own_ways_and_avoid_infinite_costs() {
    let classes = [Class { players: 60, strategies: 3 }, Class { players: 40, strategies: 3 }];
    let tolls = [[0.0, 0.0, f64::INFINITY], [10.0, 0.0, f64::INFINITY]];
    let found = find(&classes, 3, |it, link| load(it, link) + tolls[it.class][link]);
    let exact = vec![vec![99.0 / 118.0, 19.0 / 118.0, 0.0], vec![0.0, 1.0, 0.0]];
    assert!(distance(&found.mix, &exact) < 1e-3 && found.greatest_share() < 1e-3, "{found:?}");
}

fn random_table(players: usize, strategies: usize, seed: u64) -> Table {
    let (shape, mut stream) =
        (Shape::symmetric(players, strategies).unwrap(), Stream::new(seed, "table"));
    let rows = shape.profiles().map(|_| (0..players).map(|_| 1.0 + stream.uniform()).collect());
    Table::new(shape, rows.collect()).unwrap()
}

#[test]
fn its_intervals_hold_the_exact_regret_of_random_tables() {
    let (mut held, mut solved, games) = (0, 0, 60);
    for seed in 0..games {
        let (players, strategies) = (2 + seed as usize % 4, 2 + seed as usize % 3);
        let table = random_table(players, strategies, seed);
        let found = find(&[Class { players: players as u32, strategies }], seed, |it, own| {
            let others =
                (0..strategies).flat_map(|other| vec![other; it.others[0][other] as usize]);
            table.costs(&Vec::from_iter([own].into_iter().chain(others))).unwrap()[0]
        });
        let cost = |profile: &[usize], player: usize| table.costs(profile).unwrap()[player];
        let gains = deviation_gains(table.shape(), &vec![found.mix[0].clone(); players], cost);
        let exact = gains.unwrap()[0].iter().copied().fold(0.0, f64::max);
        let saving = found.regrets[0].saving;
        held += u64::from((saving.low - 1e-7..=saving.high + 1e-7).contains(&exact));
        solved += u64::from(exact < 0.01 * found.regrets[0].cost);
        if players == 2 {
            let is_it =
                |mix: &Mix| mix[0] == mix[1] && distance(&mix[..1].to_vec(), &found.mix) < 1e-3;
            assert!(solve(&table).equilibria.iter().any(|known| is_it(&known.mix)), "{seed}");
        }
    }
    assert!(held >= 55 && solved == games, "{held} held and {solved} solved of {games}");
}

#[test]
fn learners_find_the_equilibrium_of_congestion_but_circle_in_a_bad_rock_paper_scissors() {
    let classes = [Class { players: 100, strategies: 4 }];
    let links = sampler(&classes, |it, link| load(it, link) / SPEEDS[link]);
    let Ok(path) = hedge(&classes, (200, 4), &mut Stream::new(1, "test"), links);
    assert!(path[150..].iter().all(|mix| distance(mix, &linear_equilibrium(100)) < 0.05));

    let classes = [Class { players: 100, strategies: 3 }];
    let met = |it: &Situation, strategy: usize| f64::from(it.others[0][strategy % 3]);
    let cycle = sampler(&classes, |it, own| 3.0 * met(it, own + 1) - met(it, own + 2));
    let Ok(path) = hedge(&classes, (200, 4), &mut Stream::new(1, "test"), cycle);
    assert!(path[150..].iter().all(|mix| distance(mix, &path[0]) > 0.2));
}

/// Σ load² / speed is least where the loads go as the speeds.
#[test]
fn the_cheapest_counts_of_congestion_go_as_the_speeds() {
    let total = |counts: &Counts| {
        counts[0].iter().zip(SPEEDS).map(|(&load, speed)| f64::from(load * load) / speed).sum()
    };
    let totals = |all: &[Counts]| Ok::<_, Infallible>(all.iter().map(total).collect());
    let (classes, start) =
        ([Class { players: 1000, strategies: 4 }], vec![vec![1.0, 0.0, 0.0, 0.0]]);
    assert_eq!(cheapest_counts(&classes, &start, 5000, totals), Ok(vec![vec![100, 200, 300, 400]]));
}
