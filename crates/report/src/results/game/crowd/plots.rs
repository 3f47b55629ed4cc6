//! The pictures of a crowd.

use makespan_study::{Crowd, Game};

use super::class_name;
use crate::{Axis, Figure, Series, Style, XyPlot};

/// The strategies of a class that get a line of their own.
const MOST_LINES: usize = 5;

pub(in crate::results::game) fn figures(
    game: &Game,
    crowd: &Crowd,
    title: &str,
) -> Vec<(&'static str, Figure)> {
    let has_prices = crowd.sizes().filter_map(|size| size.price_of_anarchy()).count() > 1;
    let figures = [
        has_prices.then(|| ("anarchy", anarchy(crowd, title))),
        (!crowd.learning.is_empty()).then(|| ("learning", learning(game, crowd, title))),
    ];
    figures.into_iter().flatten().collect()
}

fn anarchy(crowd: &Crowd, title: &str) -> Figure {
    let prices = crowd.sizes().filter_map(|size| Some((size.players(), size.price_of_anarchy()?)));
    let points = prices.clone().map(|(players, price)| (f64::from(players), price.mean));
    let series = Series::new("", Style::LineAndPoints, points)
        .intervals(prices.map(|(_, price)| (price.low, price.high)));
    let players = Axis::new("Players").whole_if(true);
    let players = if crowd.whole.players() > 20 { players.log() } else { players };
    let plot = XyPlot::new(players, Axis::new("Price of anarchy, at least").covering([1.0]));
    Figure::new("What selfishness costs a growing crowd")
        .subtitle(format!("Up to {title}, with 95% intervals"))
        .panel(plot.series(series).panel())
}

fn learning(game: &Game, crowd: &Crowd, title: &str) -> Figure {
    let (path, found) = (&crowd.learning, &crowd.whole.found.mix);
    let last = (path.len() - 1) as f64;
    let panel = |(class, &leader): (usize, &usize)| {
        let over_time = |strategies: &[usize]| {
            let share =
                |mix: &Vec<Vec<f64>>| strategies.iter().map(|&it| 100.0 * mix[class][it]).sum();
            Vec::from_iter(path.iter().enumerate().map(|(step, mix)| (step as f64, share(mix))))
        };
        let weight = |&strategy: &usize| {
            let mean = path.iter().map(|mix| mix[class][strategy]).sum::<f64>() / path.len() as f64;
            mean.max(found[class][strategy])
        };
        let mut strategies = Vec::from_iter(0..found[class].len());
        strategies.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let lines = strategies.len().min(MOST_LINES);
        strategies[..lines].sort_unstable();
        let (own, rest) = strategies.split_at(lines);
        let probability = Axis::in_unit("Probability", "%").covering([0.0, 100.0]);
        let mut plot = XyPlot::new(Axis::new("Step"), probability);
        for &strategy in own {
            let name = game.strategies[leader][strategy].described(&game.vary);
            plot = plot.series(Series::new(name, Style::Line, over_time(&[strategy])));
        }
        if !rest.is_empty() {
            plot = plot.series(Series::new("all others", Style::Line, over_time(rest)).muted());
        }
        for &strategy in own.iter().filter(|&&strategy| found[class][strategy] >= 0.05) {
            let label = &game.strategies[leader][strategy].label;
            plot = plot.annotate((last, 100.0 * found[class][strategy]), label);
        }
        let panel = plot.panel();
        if crowd.leaders.len() > 1 { panel.titled(class_name(game, crowd, class)) } else { panel }
    };
    let found = if crowd.whole.is_equilibrium() { "equilibrium" } else { "nearest miss" };
    let figure = Figure::new("Players who learn by Hedge")
        .subtitle(format!("{title}; rings mark the {found}"));
    crowd.leaders.iter().enumerate().map(panel).fold(figure.columns(2), Figure::panel)
}
