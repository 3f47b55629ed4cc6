//! Symbols for points and marks.

use std::f64::consts::TAU;

use super::paint::{INK, ORANGE, SKY, VERMILION, WHITE};
use super::{Canvas, Paint, Path, Pen, Point, Rect};

const STROKE_WIDTH: f64 = 3.0;

/// The symbol of a set of marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// The most prominent, as for pure equilibria.
    Star,
    /// Shows weights best, as for mixed equilibria.
    Circle,
    /// A square on its corner, as for an optimum.
    Diamond,
    /// An upright square.
    Square,
    /// A triangle that points up.
    Triangle,
    /// A small horizontal stroke, as for the best responses along x.
    Dash,
    /// A small vertical stroke, as for the best responses along y.
    Bar,
}

impl Shape {
    pub(crate) fn outline(self, (x, y): Point, radius: f64) -> Path {
        let around = |corners: u32, turn: f64, reach: &dyn Fn(u32) -> f64| {
            Path::polygon((0..corners).map(|corner| {
                let (sin, cos) = (TAU * (f64::from(corner) / f64::from(corners) + turn)).sin_cos();
                let reach = radius * reach(corner);
                (x + reach * sin, y - reach * cos)
            }))
        };
        let block =
            |width: f64, height: f64| Path::polygon(Rect::centred((x, y), width, height).corners());
        match self {
            Self::Star => around(10, 0.0, &|corner| if corner % 2 == 0 { 1.35 } else { 0.58 }),
            Self::Circle => around(24, 0.0, &|_| 1.0),
            Self::Diamond => around(4, 0.0, &|_| 1.15),
            Self::Triangle => around(3, 0.0, &|_| 1.25),
            Self::Square => block(1.7 * radius, 1.7 * radius),
            Self::Dash => block(1.5 * radius, STROKE_WIDTH),
            Self::Bar => block(STROKE_WIDTH, 1.5 * radius),
        }
    }

    /// A point of a series.
    pub(crate) fn draw_point(self, canvas: &mut Canvas, at: Point, fill: Paint) {
        canvas.path(&self.outline(at, 3.4), fill, Some(Pen::new(WHITE, 0.5)));
    }

    /// Strokes go behind other marks on the same spot.
    pub(crate) fn is_stroke(self) -> bool {
        matches!(self, Self::Dash | Self::Bar)
    }

    pub(crate) fn mark_fill(self) -> Paint {
        match self {
            Self::Star => VERMILION,
            Self::Diamond => SKY,
            Self::Bar | Self::Triangle => ORANGE,
            Self::Circle | Self::Square | Self::Dash => WHITE,
        }
    }

    /// A mark, light in a dark edge or edged in both, so that it shows on any colour.
    pub(crate) fn draw_mark(self, canvas: &mut Canvas, at: Point, radius: f64) {
        let fill = self.mark_fill();
        let outline = self.outline(at, radius);
        if fill != WHITE && self != Self::Bar {
            canvas.stroke(&outline, Pen::new(WHITE, 2.2));
        }
        canvas.path(&outline, fill, Some(Pen::new(INK, 0.9)));
    }
}

impl Canvas {
    /// A level or upright interval with capped ends.
    pub(crate) fn whisker(&mut self, from: Point, to: Point, pen: Pen) {
        let (dx, dy) = if from.1 == to.1 { (0.0, 3.0) } else { (3.0, 0.0) };
        let cap = |(x, y): Point| [(x - dx, y - dy), (x + dx, y + dy)];
        if from != to {
            self.stroke(&Path::default().line([from, to]).line(cap(from)).line(cap(to)), pen);
        }
    }

    /// An arrow that shows on any colour, and stops `gap` short of both ends.
    pub(crate) fn arrow(&mut self, from: Point, to: Point, gap: f64) {
        let length = (to.0 - from.0).hypot(to.1 - from.1);
        if length == 0.0 {
            return;
        }
        let (dx, dy) = ((to.0 - from.0) / length, (to.1 - from.1) / length);
        let at = |along: f64, across: f64| {
            (from.0 + along * dx - across * dy, from.1 + along * dy + across * dx)
        };
        let gap = gap.min(length / 6.0);
        let (tip, head) = (length - gap, (length * 0.4).min(8.0));
        let neck = tip - head;
        let side = [(gap, 0.9), (neck, 0.9), (neck, head / 2.0)];
        let left = side.map(|(along, across)| at(along, across));
        let right = side.map(|(along, across)| at(along, -across));
        let outline =
            Path::polygon(left.into_iter().chain([at(tip, 0.0)]).chain(right.into_iter().rev()));
        self.stroke(&outline, Pen::new(WHITE, 1.8));
        self.path(&outline, INK, None);
    }
}
