//! A grid seen from above.

use super::{Cell, GridPlot, colour_bar, marks};
use crate::axis::Scale;
use crate::axis::ruler::{AXIS_PEN, Ruler, Side};
use crate::draw::{Anchor, Canvas, Font, Paint, Path, Point, Rect};
use crate::figure::Room;
use crate::{Categories, Panel};

/// The least side of a cell that has its value written in it.
const ROOMY_CELL: f64 = 36.0;

fn side_length(categories: &Categories, room: Room) -> f64 {
    let slots = categories.slots();
    let longest = match room {
        Room::Narrow => 220.0,
        Room::Wide if slots > 34.0 => 500.0,
        Room::Wide => 450.0,
    };
    (slots * 64.0).clamp(170.0, longest)
}

struct Layout {
    frame: Rect,
    cell_width: f64,
    cell_height: f64,
    writes_values: bool,
}

/// Who colours the cells.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cells {
    Drawn,
    /// Each has a tooltip too.
    Described,
    /// The page's script does, in far fewer bytes.
    LeftToScript,
}

pub(super) fn draw(plot: &GridPlot, scale: &Scale, cells: Cells, room: Room) -> Panel {
    let mut panel = Panel::new(side_length(&plot.x, room), side_length(&plot.y, room));
    let (frame, canvas) = (panel.frame, &mut panel.canvas);
    let (cell_width, cell_height) =
        (frame.width() / plot.x.slots(), frame.height() / plot.y.slots());
    let fits = |&value: &f64| {
        !value.is_finite() || Font::TICK.width(&scale.print(value)) + 4.0 <= cell_width
    };
    let writes_values = cell_width.min(cell_height) >= ROOMY_CELL && plot.values.iter().all(fits);
    let layout = Layout { frame, cell_width, cell_height, writes_values };

    canvas.group("cells", |canvas| match cells {
        Cells::Drawn | Cells::Described => layout.draw_cells(canvas, plot, scale),
        Cells::LeftToScript => canvas.tile(frame, Paint::Hatch),
    });
    canvas.stroke(&Path::polygon(frame.corners()), AXIS_PEN);
    canvas.group("path", |canvas| {
        for step in plot.path.windows(2) {
            let [from, to] = [step[0], step[1]].map(|cell| layout.mark_centre(cell));
            canvas.arrow(from, to, layout.mark_radius());
        }
    });
    marks::draw(canvas, &plot.marks, layout.mark_radius(), cell_width, |cell| {
        layout.mark_centre(cell)
    });
    if writes_values {
        let lowered = !plot.marks.is_empty() || !plot.path.is_empty();
        canvas.group("values", |canvas| layout.write_values(canvas, plot, scale, lowered));
    }
    if cells == Cells::Described {
        plot.cells()
            .for_each(|cell| canvas.tip(layout.area(cell).centre(), &plot.describe(scale, cell)));
    }
    Ruler::categorical(frame, Side::Bottom, &plot.x).draw(canvas);
    Ruler::categorical(frame, Side::Left, &plot.y).draw(canvas);
    colour_bar::draw(canvas, frame, scale);
    panel
}

impl Layout {
    fn area(&self, (x, y): Cell) -> Rect {
        let corner =
            (x as f64 * self.cell_width, self.frame.bottom - (y + 1) as f64 * self.cell_height);
        Rect::new(corner, self.cell_width, self.cell_height)
    }

    fn mark_radius(&self) -> f64 {
        (0.38 * self.cell_width.min(self.cell_height)).clamp(5.5, 7.0)
    }

    /// Marks and arrows keep to the upper part of a cell whose value is written.
    fn mark_centre(&self, cell: Cell) -> Point {
        let area = self.area(cell);
        let (x, y) = area.centre();
        if self.writes_values { (x, y - 0.18 * self.cell_height) } else { (x, y) }
    }

    fn draw_cells(&self, canvas: &mut Canvas, plot: &GridPlot, scale: &Scale) {
        for cell in plot.cells() {
            let fill = scale
                .fraction(plot.value(cell))
                .map_or(Paint::Hatch, |at| colour_bar::colour(scale, at));
            canvas.tile(self.area(cell), fill);
        }
    }

    fn write_values(&self, canvas: &mut Canvas, plot: &GridPlot, scale: &Scale, lowered: bool) {
        for cell in plot.cells() {
            let value = plot.value(cell);
            let Some(fraction) = scale.fraction(value) else {
                continue;
            };
            let (fill, text) = (colour_bar::colour(scale, fraction), scale.print(value));
            let (x, y) = self.area(cell).centre();
            let at = (x, if lowered { y + 0.22 * self.cell_height } else { y });
            if !plot.path.is_empty() {
                // Arrows pass behind the number.
                canvas.tile(
                    Rect::centred(at, Font::TICK.width(&text), Font::TICK.line_height()),
                    fill,
                );
            }
            canvas.text(
                at,
                &text,
                Font { colour: fill.contrasting(), ..Font::TICK },
                Anchor::Middle,
            );
        }
    }
}
