//! Whatever goes in, a well-formed picture of finite size comes out.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;

use super::picture::Picture;
use super::seeded;
use crate::playback::Course;
use crate::{
    Axis, Categories, Document, Figure, Gantt, GridPlot, Marks, Page, Panel, Playback, RowPlot,
    Series, Shape, Slice, Style, XyPlot,
};

fn value() -> impl Strategy<Value = f64> {
    let edges = [
        0.0,
        1.0,
        1.0 + f64::EPSILON,
        1.0 + 2e-9,
        5e-324,
        1e-100,
        1e18,
        f64::MAX,
        f64::INFINITY,
        f64::NAN,
    ];
    let magnitude = prop_oneof![
        select(edges.to_vec()),
        0.0..10.0,
        (-120.0..120.0).prop_map(|exponent| 10f64.powf(exponent)),
    ];
    (magnitude, prop::bool::weighted(0.2))
        .prop_map(|(value, negated)| if negated { -value } else { value })
}

fn name() -> impl Strategy<Value = String> {
    // Without these letters, no name spells a number that is not finite.
    vec(any::<char>().prop_filter("", |c| !"Nf".contains(*c)), 0..40).prop_map(String::from_iter)
}

fn axis() -> impl Strategy<Value = Axis> {
    (name(), any::<bool>(), 0..4).prop_map(|(label, is_time, spacing)| {
        let axis = if is_time { Axis::time(label) } else { Axis::new(label) };
        match spacing {
            0 => axis.log(),
            1 => axis.log_if_wide(),
            2 => axis.diverging(),
            _ => axis,
        }
    })
}

#[track_caller]
fn assert_sound(panel: Panel) {
    let picture = Picture(Figure::new("").panel(panel).svg());
    assert!(!picture.0.contains("NaN") && !picture.0.contains("inf"));
    for block in picture.select("", "rect", |node| {
        ["width", "height"].map(|side| node.attribute(side).unwrap().parse::<f64>().unwrap())
    }) {
        assert!(block.iter().all(|side| (0.0..3000.0).contains(side)), "{block:?}");
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn grids(
        (xs, ys) in (vec(name(), 0..4), vec(name(), 0..4)),
        axis in axis(),
        values in vec(value(), 1..9),
        marks in vec(((0..5usize, 0..5usize), value()), 0..6),
    ) {
        let (x, y) = (Categories::new("x", xs), Categories::new("y", ys));
        let plot = GridPlot::new(x, y, axis, |x, y| values[(3 * x + y) % values.len()])
            .path("path", marks.iter().map(|&(cell, _)| cell))
            .marks(Marks::weighted("marks", Shape::Circle, marks));
        assert_sound(plot.heat_map());
        assert_sound(plot.surface());
        assert_sound(plot.interactive().0);
    }

    #[test]
    fn curves(
        (x, y, name) in (axis(), axis(), name()),
        style in select(vec![Style::Line, Style::Steps, Style::Points, Style::LineAndPoints]),
        points in vec((value(), value()), 0..5),
        intervals in vec((value(), value()), 0..3),
        annotated in prop::option::of((value(), value())),
    ) {
        let series = Series::new(&name, style, points).intervals(intervals);
        let categories = Categories::new(&name, 0..3);
        for mut plot in [XyPlot::new(x, y.clone()), XyPlot::categorical(categories, y)] {
            if let Some(point) = annotated {
                plot = plot.annotate(point, &name);
            }
            assert_sound(plot.series(series.clone()).panel());
        }
    }

    #[test]
    fn rows(
        axis in axis(),
        rows in vec((name(), value(), prop::option::of((value(), value()))), 0..4),
    ) {
        let mut plot = RowPlot::new(axis);
        for (name, value, interval) in rows {
            plot = plot.row(name, value, interval).reference(value);
        }
        assert_sound(plot.intervals());
        assert_sound(plot.bars());
    }

    #[test]
    fn schedules(
        lanes in 0..4usize,
        slices in vec(
            (0..3usize, any::<usize>(), any::<u32>(), [value(), value(), value(), value()]),
            0..8,
        ),
        is_crowded in prop::bool::weighted(0.2),
        name in name(),
    ) {
        let mut gantt = Gantt::new(lanes);
        for (lane, group, cores, [assign, start, end, finish]) in slices {
            let lost = group % 5 == 0;
            for _ in 0..if is_crowded { 3001 } else { 1 } {
                gantt.push(Slice { lane, group, cores, assign, start, end, finish, lost, preempted: lane % 2 == 0 });
            }
            gantt.outage(lane, cores, start, end);
        }
        assert_sound(gantt.panel(|_| name.clone(), |lane| lane as u32, |_| name.clone()));
    }

    #[test]
    fn playbacks(
        lanes in 0..4usize,
        slices in vec(
            (0..3usize, any::<usize>(), any::<u32>(), [value(), value(), value(), value()]),
            0..8,
        ),
        name in name(),
    ) {
        let mut playback = Playback::new(lanes);
        for (lane, group, cores, [assign, start, end, finish]) in slices {
            let lost = group % 5 == 0;
            let slice = Slice { lane, group, cores, assign, start, end, finish, lost, preempted: lane % 2 == 0 };
            playback.push(slice, || name.clone());
            playback.outage(lane, cores, start, end);
            if lanes == 1 {
                playback.push_course(Course::waiting(group, end, assign), &[], Default::default);
            }
        }
        let page = Page::new(&name, &Document::default());
        let named = |_| name.clone();
        let html = page.playback(&playback, named, |lane| lane as u32, named).html();
        let json = html.split(r#"json">"#).nth(1).unwrap().split("</script>").next().unwrap();
        let data: serde_json::Value = serde_json::from_str(json).unwrap();
        let [first, last] = [0, 1].map(|end| data["range"][end].as_f64().unwrap());
        let ticks = last * data["entries"]["ticksPerSecond"].as_f64().unwrap();
        prop_assert!(first <= last && ticks < 2e15);
    }
}
