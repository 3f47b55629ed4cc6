//! Heat maps and surfaces.

use super::picture::{Picture, assert_near};
use crate::{Axis, Categories, GridPlot, Marks, Shape};

const VIRIDIS_ENDS: [&str; 2] = ["#440154", "#fde725"];

fn strip(axis: Axis, values: &[f64]) -> GridPlot {
    let x = Categories::new("x", 0..values.len());
    GridPlot::new(x, Categories::new("y", ["only"]), axis, |x, _| values[x])
}

fn fills(axis: Axis, values: &[f64]) -> Vec<String> {
    let cells = Picture::of(strip(axis, values).heat_map()).blocks("cells");
    cells.into_iter().map(|cell| cell.fill).collect()
}

fn square(side: usize) -> GridPlot {
    let names = || Categories::new("", 0..side);
    GridPlot::new(names(), names(), Axis::new(""), |x, y| (x + 10 * y) as f64)
}

#[test]
fn x_grows_to_the_right_and_y_upwards() {
    let cells = Picture::of(square(2).heat_map()).blocks("cells");
    let [least, greatest] =
        VIRIDIS_ENDS.map(|fill| cells.iter().find(|cell| cell.fill == fill).unwrap());
    assert_eq!((least.x, greatest.y), (0.0, 0.0));
    assert!(least.y > 0.0 && greatest.x > 0.0);
}

#[test]
fn equal_ratios_are_equal_steps_on_a_log_scale() {
    let linear = fills(Axis::new(""), &[0.0, 1.0, 2.0, 3.0]);
    assert_eq!(fills(Axis::new("").log(), &[1.0, 10.0, 100.0, 1000.0]), linear);
    assert_eq!(fills(Axis::new("").log_if_wide(), &[2.0, 20.0, 200.0, 2000.0]), linear);
    assert_eq!(fills(Axis::new("").log_if_wide(), &[1.0, 2.0, 3.0, 4.0]), linear);
}

#[test]
fn a_diverging_scale_is_blue_below_zero_and_red_above() {
    let colours = fills(Axis::new("").diverging(), &[-1.0, 0.0, 4.0]);
    let redness = |fill: &String| {
        let channel = |at: usize| i32::from_str_radix(&fill[at..at + 2], 16).unwrap();
        channel(1) - channel(5)
    };
    let [below, zero, above] = [0, 1, 2].map(|cell| redness(&colours[cell]));
    assert!(below < -20 && zero.abs() < 8 && above > 20, "{colours:?}");
}

#[test]
fn panels_that_share_a_range_give_a_value_one_colour() {
    let axis = Axis::new("").covering([1.0, 9.0]);
    let (low, high) = (fills(axis.clone(), &[1.0, 4.0]), fills(axis, &[4.0, 9.0]));
    assert_eq!(low[1], high[0]);
    assert_eq!([&low[0], &high[1]], VIRIDIS_ENDS);
}

#[test]
fn missing_values_are_hatched_or_counted() {
    let plot = strip(Axis::new("").log(), &[1.0, f64::INFINITY, 0.0]);
    let picture = Picture::of(plot.heat_map());
    let hatched = picture.blocks("cells").into_iter().map(|cell| cell.fill == "url(#hatch)");
    assert!(hatched.eq([false, true, true]));
    assert_eq!(picture.texts("legend"), ["no value"]);
    assert!(Picture::of(plot.surface()).says("without a value (2)"));
}

#[test]
fn values_are_written_in_the_unit_of_the_colour_bar() {
    let picture = Picture::of(strip(Axis::time("Wait"), &[0.002, 0.0125]).heat_map());
    assert_eq!(picture.texts("values"), ["2", "12.5"]);
    assert!(picture.says("Wait (ms)"));
}

#[test]
fn a_mark_sits_on_its_cell_and_its_area_follows_its_weight() {
    let weights = [((3, 0), 0.8), ((7, 0), 0.2), ((9, 0), 0.0), ((30, 0), 0.5)];
    let picture =
        Picture::of(square(20).marks(Marks::weighted("mix", Shape::Square, weights)).heat_map());
    let marks = picture.paths("marks");
    assert_eq!(marks.len(), 2);
    for (corners, column) in marks.iter().zip(["3", "7"]) {
        assert_near(corners[0].0.midpoint(corners[1].0), picture.x_of(column));
    }
    let side = |mark: usize| marks[mark][1].0 - marks[mark][0].0;
    assert!((side(0) / side(1) - 2.0).abs() < 0.01);
}

#[test]
fn marks_on_one_small_cell_all_show() {
    let plot = [Shape::Circle, Shape::Square, Shape::Bar]
        .into_iter()
        .fold(square(40), |plot, shape| plot.marks(Marks::new("", shape, [(5, 5)])));
    let marks = Picture::of(plot.heat_map()).paths("marks");
    let [bar, circle, square] = [0, 1, 2].map(|mark| marks[mark][0]);
    assert!(bar.1 < circle.1 - 2.0, "the bar reaches above the circle");
    assert!(square.0 > circle.0, "the square leaves half of the circle free");
}

#[test]
fn a_long_axis_names_both_ends_and_every_fifth_category() {
    let names = || Categories::new("", 1..=100);
    let plot = GridPlot::new(names(), names(), Axis::new(""), |_, _| 1.0);
    let expected = [1].into_iter().chain((5..=100).step_by(5));
    let expected: Vec<String> = expected.map(|name| name.to_string()).collect();
    assert_eq!(Picture::of(plot.heat_map()).texts("left-axis"), expected);
}

#[test]
fn a_surface_has_a_facet_between_every_four_cells() {
    let facets = Picture::of(square(5).surface()).paths("facets");
    assert_eq!(facets.len(), 16);
    assert!(facets.iter().all(|corners| corners.len() == 4));
}
