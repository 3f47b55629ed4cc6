//! A grid in three dimensions, in parallel projection.
//!
//! A place in the box is `[u, v, height]`, each from 0 to 1. `u` runs along x and `v` along y, both
//! away from the back corner.

use super::{Cell, GridPlot, colour_bar, marks};
use crate::axis::Scale;
use crate::axis::ruler::{AXIS_PEN, GRID_PEN, LABEL_PITCH, Ruler, Side};
use crate::draw::paint::BACKDROP;
use crate::draw::{Anchor, Canvas, Font, Path, Pen, Point, Rect};
use crate::figure::Room;
use crate::{Categories, Panel};

/// The edges of the floor and the height of the box, on the page.
const U_EDGE: Point = (255.0, 105.0);
const V_EDGE: Point = (-195.0, 135.0);
const HEIGHT: f64 = 190.0;
const LONGEST_NAME: f64 = 110.0;

/// The share of its full size at which the box is drawn.
#[derive(Clone, Copy)]
struct Zoom(f64);

impl Zoom {
    fn of(self, (x, y): Point) -> Point {
        (self.0 * x, self.0 * y)
    }

    fn project(self, [u, v, height]: [f64; 3]) -> Point {
        let down = u * U_EDGE.1 + v * V_EDGE.1 + (1.0 - height) * HEIGHT;
        self.of((u * U_EDGE.0 + (v - 1.0) * V_EDGE.0, down))
    }
}

/// One axis of the floor.
pub(super) struct FloorAxis<'a> {
    categories: &'a Categories,
    /// Whether the last category is at the back.
    pub reversed: bool,
}

impl<'a> FloorAxis<'a> {
    /// Puts the higher half of the surface at the back. It takes a clear slope to reverse the axis,
    /// so that similar surfaces get the same view.
    fn facing_the_valley(
        categories: &'a Categories,
        heights: impl Iterator<Item = (usize, f64)>,
    ) -> Self {
        let (mut halves, middle) = ([(0.0, 0.0); 2], categories.names.len() / 2);
        for (index, height) in heights {
            let (sum, count) = &mut halves[usize::from(index >= middle)];
            *sum += height;
            *count += 1.0;
        }
        let [first, last] = halves.map(|(sum, count)| sum / count);
        Self { categories, reversed: last > first + 0.1 }
    }

    fn place(&self, index: usize) -> f64 {
        let last = self.categories.slots() - 1.0;
        let fraction = if last > 0.0 { index as f64 / last } else { 0.5 };
        if self.reversed { 1.0 - fraction } else { fraction }
    }

    /// Each category with its place, back to front. A lone category spans the floor.
    fn nodes(&self) -> Vec<(usize, f64)> {
        let mut nodes: Vec<_> = match self.categories.names.len() {
            1 => vec![(0, 0.0), (0, 1.0)],
            count => (0..count).map(|index| (index, self.place(index))).collect(),
        };
        nodes.sort_by(|a, b| a.1.total_cmp(&b.1));
        nodes
    }

    /// Labels the front edge `on_edge(place)`, whose direction on the page is `edge`.
    fn draw(&self, canvas: &mut Canvas, edge: Point, on_edge: impl Fn(f64) -> Point) {
        let (side, anchor) = if edge.0 > 0.0 { (-1.0, Anchor::End) } else { (1.0, Anchor::Start) };
        let length = edge.0.hypot(edge.1);
        let outwards = (side * edge.1 / length, edge.0.abs() / length);
        let off_edge = |place: f64, distance: f64| {
            let (x, y) = on_edge(place);
            (x + distance * outwards.0, y + distance * outwards.1)
        };
        canvas.line([on_edge(0.0), on_edge(1.0)], AXIS_PEN);
        let mut widest: f64 = 0.0;
        for (index, name) in self.categories.thinned(edge.1, LABEL_PITCH) {
            let (place, name) = (self.place(index), Font::TICK.elide(name, LONGEST_NAME));
            widest = widest.max(Font::TICK.width(&name));
            canvas.line([on_edge(place), off_edge(place, 4.0)], AXIS_PEN);
            canvas.text(off_edge(place, 12.0), &name, Font::TICK, anchor);
        }
        let font = Font::LABEL;
        let degrees = (edge.1 / edge.0).atan().to_degrees();
        for (index, line) in font.wrap(&self.categories.label, length, 2).iter().enumerate() {
            let distance = 31.0 + widest * outwards.0.abs() + index as f64 * font.line_height();
            canvas.turned_text(off_edge(0.5, distance), line, font, Anchor::Middle, degrees);
        }
    }
}

pub(super) fn floor_axes<'a>(plot: &'a GridPlot, scale: &Scale) -> [FloorAxis<'a>; 2] {
    let heights =
        || plot.cells().filter_map(|cell| Some((cell, scale.fraction(plot.value(cell))?)));
    [
        FloorAxis::facing_the_valley(&plot.x, heights().map(|(cell, height)| (cell.0, height))),
        FloorAxis::facing_the_valley(&plot.y, heights().map(|(cell, height)| (cell.1, height))),
    ]
}

pub(super) fn draw(plot: &GridPlot, scale: &Scale, room: Room) -> Panel {
    let zoom = Zoom(if room == Room::Narrow { 0.6 } else { 1.0 });
    let project = |place| zoom.project(place);
    let (across, down) = zoom.of((U_EDGE.0 - V_EDGE.0, U_EDGE.1 + V_EDGE.1 + HEIGHT));
    let mut panel = Panel::new(across, down);
    let height = |cell: Cell| scale.fraction(plot.value(cell));
    let [x, y] = floor_axes(plot, scale);

    let canvas = &mut panel.canvas;
    let upright = Ruler::numeric(
        Rect::new(project([0.0, 1.0, 1.0]), 0.0, zoom.0 * HEIGHT),
        Side::Left,
        scale,
    );
    draw_box(canvas, zoom, &upright);
    canvas.group("facets", |canvas| {
        // Going from the back to the front paints near facets over far ones.
        let y_nodes = y.nodes();
        for along_x in x.nodes().windows(2) {
            for along_y in y_nodes.windows(2) {
                let corners = [(0, 0), (1, 0), (1, 1), (0, 1)].into_iter().filter_map(|(i, j)| {
                    let ((column, u), (row, v)) = (along_x[i], along_y[j]);
                    Some([u, v, height((column, row))?])
                });
                draw_facet(canvas, zoom, scale, &corners.collect::<Vec<_>>());
            }
        }
    });
    upright.draw(canvas);
    x.draw(canvas, zoom.of(U_EDGE), |u| project([u, 1.0, 0.0]));
    y.draw(canvas, zoom.of(V_EDGE), |v| project([1.0, v, 0.0]));
    let room = zoom.0 * U_EDGE.0 / plot.x.slots();
    marks::draw(canvas, &plot.marks, 5.0, room, |cell| {
        project([x.place(cell.0), y.place(cell.1), height(cell).unwrap_or(0.0)])
    });
    panel
}

/// The floor and the two back walls, ruled at the ticks of the upright axis.
fn draw_box(canvas: &mut Canvas, zoom: Zoom, upright: &Ruler) {
    let project = |place| zoom.project(place);
    let floor = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
    let wall = |[u, v]: [f64; 2]| [[0.0, 0.0, 0.0], [u, v, 0.0], [u, v, 1.0], [0.0, 0.0, 1.0]];
    for face in [floor, wall([1.0, 0.0]), wall([0.0, 1.0])] {
        canvas.path(&Path::polygon(face.map(project)), BACKDROP, Some(GRID_PEN));
    }
    for height in upright.label_fractions() {
        canvas.line(
            [[0.0, 1.0, height], [0.0, 0.0, height], [1.0, 0.0, height]].map(project),
            GRID_PEN,
        );
    }
}

fn draw_facet(canvas: &mut Canvas, zoom: Zoom, scale: &Scale, corners: &[[f64; 3]]) {
    if corners.is_empty() {
        return;
    }
    let mean_height = corners.iter().map(|corner| corner[2]).sum::<f64>() / corners.len() as f64;
    let fill = colour_bar::colour(scale, mean_height);
    // A facet left with one or two corners has no area, and shows by its outline alone.
    let pen =
        if corners.len() < 3 { Pen::new(fill, 2.0) } else { Pen::new(fill.darker(0.35), 0.35) };
    canvas.path(&Path::polygon(corners.iter().map(|&at| zoom.project(at))), fill, Some(pen));
}
