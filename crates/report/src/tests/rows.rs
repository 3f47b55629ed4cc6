//! Bars and intervals.

use super::picture::{Picture, assert_near};
use crate::{Axis, RowPlot};

#[test]
fn bars_reach_from_zero_either_way() {
    let plot = RowPlot::new(Axis::new("")).row("up", 4.0, None).row("down", -2.0, None);
    let picture = Picture::of(plot.bars());
    let bars = picture.blocks("rows");
    for (row, from, to) in [(0, "0", "4"), (1, "−2", "0")] {
        assert_near(bars[row].x, picture.x_of(from));
        assert_near(bars[row].x + bars[row].width, picture.x_of(to));
    }
    assert!(bars[0].y < bars[1].y);
}

#[test]
fn a_whisker_spans_its_interval() {
    let plot = RowPlot::new(Axis::new("")).row("easy", 20.0, Some((10.0, 40.0)));
    let picture = Picture::of(plot.intervals());
    let drawn = picture.paths("rows").concat();
    for (point, label) in [(0, "20"), (1, "10"), (2, "40")] {
        assert_near(drawn[point].0, picture.x_of(label));
    }
}

#[test]
fn close_values_get_the_digits_that_tell_them_apart() {
    let plot = [348.51, 348.46, f64::NAN]
        .into_iter()
        .fold(RowPlot::new(Axis::new("")), |plot, value| plot.row("", value, None));
    assert_eq!(Picture::of(plot.intervals()).texts("rows"), ["348.51", "348.46", "n/a"]);
}
