//! Symbols on chosen cells of a grid.

use std::collections::BTreeMap;

use super::Cell;
use crate::draw::{Canvas, Point, Shape};

/// The distance in radii between marks on one cell, with room for them and without.
const PITCH: f64 = 2.2;
const TIGHT_PITCH: f64 = 1.3;

/// A named set of cells that carry the same symbol.
#[derive(Clone, Debug)]
pub struct Marks {
    pub(super) name: String,
    pub(super) shape: Shape,
    pub(super) cells: Vec<(Cell, f64)>,
}

impl Marks {
    /// Full-sized marks on the cells `(x, y)`.
    pub fn new(
        name: impl Into<String>,
        shape: Shape,
        cells: impl IntoIterator<Item = (usize, usize)>,
    ) -> Self {
        Self::weighted(name, shape, cells.into_iter().map(|cell| (cell, 1.0)))
    }

    /// Marks whose area follows a weight such as a probability, the heaviest being full-sized.
    /// Light ones stay large enough to see, and a weight of zero gets no mark.
    pub fn weighted(
        name: impl Into<String>,
        shape: Shape,
        cells: impl IntoIterator<Item = ((usize, usize), f64)>,
    ) -> Self {
        let cells =
            cells.into_iter().filter(|&(_, weight)| weight.is_finite() && weight > 0.0).collect();
        Self { name: name.into(), shape, cells }
    }

    /// Each cell with the share of the full radius that its mark gets.
    pub(super) fn sized(&self) -> impl Iterator<Item = (Cell, f64)> {
        let heaviest = self.cells.iter().map(|&(_, weight)| weight).fold(0.0, f64::max);
        self.cells.iter().map(move |&(cell, weight)| (cell, (weight / heaviest).sqrt().max(0.3)))
    }
}

/// Draws marks of the full `radius` on cells that are `room` wide, so that none hides another.
pub(super) fn draw(
    canvas: &mut Canvas,
    sets: &[Marks],
    radius: f64,
    room: f64,
    centre: impl Fn(Cell) -> Point,
) {
    let mut by_cell: BTreeMap<Cell, Vec<(Shape, f64)>> = BTreeMap::new();
    for marks in sets {
        for (cell, size) in marks.sized() {
            by_cell.entry(cell).or_default().push((marks.shape, size));
        }
    }
    let (mut strokes, mut solids) = (Vec::new(), Vec::new());
    for (cell, marks) in by_cell {
        let (x, y) = centre(cell);
        let fits = marks.len() as f64 * PITCH * radius <= room;
        // In a tight cell, strokes go behind the other marks and grow to show at both ends.
        let (behind, in_line): (Vec<_>, Vec<_>) =
            marks.into_iter().partition(|(shape, _)| !fits && shape.is_stroke());
        let reach = if in_line.is_empty() { radius.min(0.7 * room) } else { 2.2 * radius };
        strokes.extend(behind.into_iter().map(|(shape, size)| (shape, (x, y), reach * size)));
        let pitch = radius * if fits { PITCH } else { TIGHT_PITCH };
        let middle = (in_line.len() as f64 - 1.0) / 2.0;
        for (index, (shape, size)) in in_line.into_iter().enumerate() {
            solids.push((shape, (x + (index as f64 - middle) * pitch, y), radius * size));
        }
    }
    canvas.group("marks", |canvas| {
        for (shape, at, radius) in strokes.into_iter().chain(solids) {
            shape.draw_mark(canvas, at, radius);
        }
    });
}
