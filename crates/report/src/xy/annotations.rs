//! Labels on points, placed clear of each other and, where possible, of the data.

use std::collections::HashSet;

use crate::axis::ruler::AXIS_PEN;
use crate::draw::paint::{INK, WHITE};
use crate::draw::{Anchor, Canvas, Font, Pen, Point, Rect, Shape};

const MESH: f64 = 4.0;
const RING_RADIUS: f64 = 6.0;
const LONGEST_LABEL: f64 = 220.0;
const DISTANCES: [f64; 4] = [9.0, 22.0, 38.0, 58.0];
const DIRECTIONS: [Point; 8] = [
    (0.0, 1.0),
    (0.0, -1.0),
    (1.0, 0.0),
    (-1.0, 0.0),
    (1.0, -1.0),
    (1.0, 1.0),
    (-1.0, -1.0),
    (-1.0, 1.0),
];

/// The squares of a mesh that hold data.
#[derive(Default)]
pub(super) struct Obstacles {
    squares: HashSet<(i32, i32)>,
}

fn square((x, y): Point) -> (i32, i32) {
    ((x / MESH) as i32, (y / MESH) as i32)
}

/// Points along a straight line, about one for each square.
fn along(from: Point, to: Point) -> impl Iterator<Item = Point> {
    let (dx, dy) = (to.0 - from.0, to.1 - from.1);
    let steps = (dx.hypot(dy) / MESH) as u32 + 1;
    (0..=steps)
        .map(move |step| f64::from(step) / f64::from(steps))
        .map(move |share| (from.0 + share * dx, from.1 + share * dy))
}

impl Obstacles {
    pub(super) fn add_point(&mut self, at: Point) {
        self.squares.insert(square(at));
    }

    pub(super) fn add_line(&mut self, corners: &[Point]) {
        self.squares
            .extend(corners.windows(2).flat_map(|ends| along(ends[0], ends[1])).map(square));
    }

    fn count_along(&self, [from, to]: [Point; 2]) -> usize {
        along(from, to).filter(|&at| self.squares.contains(&square(at))).count()
    }

    fn count_in(&self, area: Rect) -> usize {
        let ((left, top), (right, bottom)) =
            (square((area.left, area.top)), square((area.right, area.bottom)));
        (left..=right)
            .flat_map(|x| (top..=bottom).map(move |y| (x, y)))
            .filter(|at| self.squares.contains(at))
            .count()
    }
}

/// A place for a label, with the line that would lead to it.
struct Spot {
    area: Rect,
    leader: [Point; 2],
    distance: f64,
}

fn spots((x, y): Point, width: f64) -> impl Iterator<Item = Spot> {
    let height = Font::TICK.line_height();
    DISTANCES.into_iter().flat_map(move |distance| {
        DIRECTIONS.map(|(dx, dy)| {
            let out = |reach: f64| (x + dx * reach / dx.hypot(dy), y + dy * reach / dx.hypot(dy));
            let end = out(distance);
            let area =
                Rect::centred((end.0 + dx * width / 2.0, end.1 + dy * height / 2.0), width, height);
            Spot { area, leader: [out(RING_RADIUS), end], distance }
        })
    })
}

/// Rings every point, and returns how many of the labels were written.
pub(super) fn draw(
    canvas: &mut Canvas,
    frame: Rect,
    labels: &[(Point, &str)],
    mut obstacles: Obstacles,
) -> usize {
    let mut taken = Vec::new();
    for &(at, _) in labels {
        canvas.stroke(&Shape::Circle.outline(at, RING_RADIUS), Pen::new(INK, 1.1));
        taken.push(Rect::centred(at, 2.0 * RING_RADIUS, 2.0 * RING_RADIUS));
    }
    let mut written = labels.iter().filter(|(_, label)| label.is_empty()).count();
    for &(at, label) in labels.iter().filter(|(_, label)| !label.is_empty()) {
        let label = Font::TICK.elide(label, LONGEST_LABEL);
        let is_free = |spot: &Spot| {
            let crosses = |other: &Rect| {
                along(spot.leader[0], spot.leader[1]).any(|point| other.contains(point))
            };
            spot.area.corners().into_iter().all(|corner| frame.contains(corner))
                && !taken.iter().any(|other| other.overlaps(spot.area))
                && !taken[labels.len()..].iter().any(crosses)
        };
        let best = spots(at, Font::TICK.width(&label) + 6.0)
            .filter(is_free)
            .min_by_key(|spot| (obstacles.count_in(spot.area), obstacles.count_along(spot.leader)));
        let Some(spot) = best else { continue };
        if spot.distance > DISTANCES[0] {
            canvas.line(spot.leader, AXIS_PEN);
            obstacles.add_line(&spot.leader);
        }
        if obstacles.count_in(spot.area) > 0 {
            canvas.rect(spot.area, WHITE);
        }
        canvas.text(spot.area.centre(), &label, Font::TICK, Anchor::Middle);
        taken.push(spot.area);
        written += 1;
    }
    written
}
