//! Named rows with a value each, as points with intervals or as bars.

use crate::axis::ruler::{AXIS_PEN, Ruler, Side};
use crate::axis::{Scale, number};
use crate::draw::paint::{BLUE, INK, SOFT_INK};
use crate::draw::{Anchor, Canvas, Font, Path, Pen, Rect};
use crate::figure::Room;
use crate::{Axis, Panel};

const MOST_ROWS: usize = 64;
const NARROW_WIDTH: f64 = 270.0;
const BAR_ROOM: f64 = 15.0;

#[derive(Clone, Debug)]
struct Row {
    name: String,
    value: f64,
    interval: Option<(f64, f64)>,
}

/// Named rows from the top down. Only the first 64 are drawn, so add those that matter first.
#[derive(Clone, Debug)]
pub struct RowPlot {
    axis: Axis,
    rows: Vec<Row>,
    rows_offered: usize,
    reference: Option<f64>,
}

impl RowPlot {
    /// A plot without rows yet.
    pub fn new(axis: Axis) -> Self {
        Self { axis, rows: Vec::new(), rows_offered: 0, reference: None }
    }

    /// Adds a row with an optional interval `(low, high)`.
    #[must_use]
    pub fn row(
        mut self,
        name: impl Into<String>,
        value: f64,
        interval: Option<(f64, f64)>,
    ) -> Self {
        self.rows_offered += 1;
        if self.rows.len() < MOST_ROWS {
            let interval = interval.filter(|(low, high)| !low.is_nan() && !high.is_nan());
            self.rows.push(Row { name: name.into(), value, interval });
        }
        self
    }

    /// Draws a dashed line at a value to compare with, such as zero for differences.
    #[must_use]
    pub fn reference(mut self, value: f64) -> Self {
        self.reference = Some(value);
        self
    }

    /// A point for each value. The panel is narrow, so that several fit side by side.
    pub fn intervals(&self) -> Panel {
        let scale = Scale::fit(&self.axis, self.values());
        let scale = if self.axis.is_zero_based() {
            scale.padded_off_zero(0.08)
        } else {
            scale.padded(0.08)
        };
        self.draw(230.0, &scale, Pen::new(BLUE, 1.5), |canvas, row, x| {
            canvas.stroke(&Path::dots([(x, row.centre().1)]), Pen::new(BLUE, 7.5));
        })
    }

    /// A bar from zero to each value.
    pub fn bars(&self) -> Panel {
        let scale = Scale::fit(&self.axis, self.values().chain([0.0])).padded_off_zero(0.04);
        self.draw(440.0, &scale, Pen::new(INK, 1.2), |canvas, row, x| {
            let zero = scale.nearest(0.0) * row.width();
            let centre = (x.midpoint(zero), row.centre().1);
            canvas.rect(Rect::centred(centre, (x - zero).abs(), 0.68 * row.height()), BLUE);
        })
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        let ends = self.rows.iter().filter_map(|row| row.interval).flat_map(<[f64; 2]>::from);
        self.rows.iter().map(|row| row.value).chain(ends).chain(self.reference)
    }

    fn draw(
        &self,
        width: f64,
        scale: &Scale,
        whisker: Pen,
        symbol: impl Fn(&mut Canvas, Rect, f64),
    ) -> Panel {
        Panel::for_any_room(|room| {
            let width = if room == Room::Wide { width } else { NARROW_WIDTH };
            self.draw_in(room, width, scale, whisker, &symbol)
        })
    }

    /// In a narrow room each name stands above its row, where it need not be cut.
    fn draw_in(
        &self,
        room: Room,
        width: f64,
        scale: &Scale,
        whisker: Pen,
        symbol: impl Fn(&mut Canvas, Rect, f64),
    ) -> Panel {
        let slots = self.rows.len().max(1) as f64;
        let (above, height) = match room {
            Room::Wide => (0.0, (420.0 / slots).clamp(BAR_ROOM, 26.0)),
            Room::Narrow => (Font::LABEL.line_height(), BAR_ROOM),
        };
        let mut panel = Panel::new(width, slots * (above + height));
        let (frame, canvas) = (panel.frame, &mut panel.canvas);
        let ruler = Ruler::numeric(frame, Side::Bottom, scale);
        ruler.draw_grid(canvas);
        canvas.group("rows", |canvas| {
            for (index, row) in self.rows.iter().enumerate() {
                let area = Rect::new((0.0, index as f64 * (above + height) + above), width, height);
                let y = area.centre().1;
                if room == Room::Narrow {
                    let name = Font::TICK.elide(&row.name, width);
                    canvas.text((4.0, area.top - 0.4 * above), &name, Font::TICK, Anchor::Start);
                }
                if let Some(fraction) = scale.fraction(row.value) {
                    symbol(canvas, area, fraction * width);
                    let lines = [scale.describe(row.value, row.interval), row.name.clone()];
                    canvas.tip((fraction * width, y), &lines);
                }
                if let Some((low, high)) = row.interval {
                    let [low, high] = [low, high].map(|end| (scale.nearest(end) * width, y));
                    canvas.whisker(low, high, whisker);
                }
                let text =
                    if row.value.is_finite() { scale.print(row.value) } else { "n/a".to_owned() };
                canvas.text(
                    (width + 6.0, y),
                    &text,
                    Font { colour: SOFT_INK, ..Font::TICK },
                    Anchor::Start,
                );
            }
        });
        if let Some(fraction) = self.reference.and_then(|value| scale.fraction(value)) {
            let x = fraction * width;
            canvas.line([(x, 0.0), (x, frame.bottom)], Pen { dashes: "5 5", ..AXIS_PEN });
        }
        ruler.draw(canvas);
        let names = self
            .rows
            .iter()
            .enumerate()
            .filter(|_| room == Room::Wide)
            .map(|(index, row)| (1.0 - (index as f64 + 0.5) / slots, &row.name));
        Ruler::named(frame, Side::Left, "", names).draw(canvas);
        if self.rows_offered > MOST_ROWS {
            panel.notes.push(format!(
                "The first {MOST_ROWS} of {} rows.",
                number::count(self.rows_offered)
            ));
        }
        panel
    }
}
