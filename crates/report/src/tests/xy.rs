//! Curves and their axes.

use super::picture::{Picture, assert_near};
use crate::{Axis, Series, Style, XyPlot};

fn plot(x: Axis, style: Style, points: impl IntoIterator<Item = (f64, f64)>) -> Picture {
    Picture::of(XyPlot::new(x, Axis::new("y")).series(Series::new("", style, points)).panel())
}

fn labels(axis: Axis, low: f64, high: f64) -> String {
    plot(axis, Style::Line, [(low, 0.0), (high, 1.0)]).texts("bottom-axis").join(" | ")
}

#[test]
fn an_axis_has_round_labels_in_one_notation_and_a_unit() {
    let x = || Axis::new("x");
    assert_eq!(labels(x(), 0.0, 0.3), "0.00 | 0.05 | 0.10 | 0.15 | 0.20 | 0.25 | 0.30 | x");
    assert_eq!(labels(x(), 0.0, 2.4e7), "0 | 0.5×10⁷ | 1.0×10⁷ | 1.5×10⁷ | 2.0×10⁷ | x");
    assert_eq!(labels(x().log(), 1.0, 100.0), "1 | 2 | 5 | 10 | 20 | 50 | 100 | x");
    assert_eq!(labels(x().log(), 1e3, 1e9), "10³ | 10⁴ | 10⁵ | 10⁶ | 10⁷ | 10⁸ | 10⁹ | x");
    assert_eq!(labels(Axis::time("t"), 0.0, 21_600.0), "0 | 1 | 2 | 3 | 4 | 5 | 6 | t (h)");
    assert_eq!(labels(Axis::time("t").log(), 1.0, 3600.0), "1 s | 10 s | 1 min | 10 min | 1 h | t");
    assert_eq!(labels(x(), f64::NAN, f64::NAN), "x");
}

#[test]
fn points_stand_above_their_labels() {
    let picture = plot(Axis::new("").log(), Style::Line, [(100.0, 1.0), (1.0, 3.0), (20.0, 2.0)]);
    let line = &picture.paths("series")[0];
    for (point, label) in line.iter().zip(["1", "20", "100"]) {
        assert_near(point.0, picture.x_of(label));
    }
    assert_near(line[1].1, line[0].1.midpoint(line[2].1));
    assert!(line[0].1 < line[2].1);
}

#[test]
fn a_step_holds_until_the_next_point() {
    let picture = plot(Axis::new(""), Style::Steps, [(0.0, 1.0), (1.0, 2.0)]);
    let line = &picture.paths("series")[0];
    assert_eq!(line[1], (line[2].0, line[0].1));
}

#[test]
fn a_line_breaks_at_a_missing_value_and_says_so() {
    let points = (0..5).map(f64::from).zip([1.0, 2.0, f64::NAN, 2.0, 1.0]);
    let picture = plot(Axis::new(""), Style::Line, points);
    assert!(picture.paths("series").iter().map(Vec::len).eq([2, 2]));
    assert!(picture.says("without a place on the axes (1)"));
}

#[test]
fn thinning_keeps_a_lone_spike() {
    for style in [Style::Line, Style::Points] {
        let points = (0..100_000).map(|x| (f64::from(x), f64::from(x == 54_321)));
        let kept = plot(Axis::new(""), style, points).paths("series").concat();
        assert!(kept.len() < 2500);
        assert_eq!(kept.iter().filter(|point| point.1 < kept[0].1 - 100.0).count(), 1);
    }
}

#[test]
fn twenty_lines_all_look_different() {
    let lines = (0..20).map(|y| Series::new("", Style::Line, [(0.0, y.into()), (1.0, y.into())]));
    let plot = lines.fold(XyPlot::new(Axis::new(""), Axis::new("")), XyPlot::series);
    let mut looks = Picture::of(plot.panel()).select("series", "path", |line| {
        ["stroke", "stroke-dasharray"].map(|name| line.attribute(name).map(str::to_owned))
    });
    looks.sort();
    looks.dedup();
    assert_eq!(looks.len(), 20);
}

#[test]
fn labels_that_find_no_room_are_counted() {
    let plot = (0..50).fold(XyPlot::new(Axis::new(""), Axis::new("")), |plot, _| {
        plot.annotate((1.0, 1.0), "crowded")
    });
    let picture = Picture::of(plot.panel());
    let written = picture.texts("annotations").len();
    assert!(written >= 4);
    assert!(picture.says(&format!("found no room ({})", 50 - written)));
}
