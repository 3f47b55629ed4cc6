//! Legends. They go below a plot, where they cover no data.

use super::paint::{HATCH_DEFINITION, SOFT_INK};
use super::text::escape;
use super::{Anchor, Canvas, Font, Paint, Path, Pen, Point, Rect, Shape};

const SWATCH_WIDTH: f64 = 26.0;
const ENTRY_GAP: f64 = 18.0;
const ROW_HEIGHT: f64 = 20.0;
const FONT: Font = Font { size: 12.0, ..Font::TICK };

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Swatch {
    Area(Paint),
    /// A colour beside its lighter tint.
    Split(Paint),
    Series(Option<Pen>, Option<(Shape, Paint)>),
    Mark(Shape),
    Arrow,
}

impl Swatch {
    fn draw(self, canvas: &mut Canvas, centre: Point) {
        let [left, right] = [-10.0, 10.0].map(|offset| (centre.0 + offset, centre.1));
        match self {
            Self::Area(fill) => {
                let outline = Path::polygon(Rect::centred(centre, 16.0, 11.0).corners());
                canvas.path(&outline, fill, Some(Pen::new(SOFT_INK, 0.4)));
            }
            Self::Split(fill) => {
                Self::Area(fill.lighter()).draw(canvas, centre);
                canvas.rect(Rect::centred((centre.0 - 4.0, centre.1), 8.0, 11.0), fill);
            }
            Self::Series(line, point) => {
                if let Some(pen) = line {
                    canvas.line([left, right], pen);
                }
                if let Some((shape, fill)) = point {
                    shape.draw_point(canvas, centre, fill);
                }
            }
            Self::Mark(shape) => shape.draw_mark(canvas, centre, 5.5),
            Self::Arrow => canvas.arrow(left, right, 0.0),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Legend {
    entries: Vec<(Swatch, String)>,
}

impl Legend {
    /// Adds an entry, unless it has no name.
    pub(crate) fn add(&mut self, swatch: Swatch, name: &str) {
        if !name.is_empty() {
            self.entries.push((swatch, name.to_owned()));
        }
    }

    /// Whether every entry of `other` is here too.
    pub(crate) fn explains(&self, other: &Self) -> bool {
        other.entries.iter().all(|entry| self.entries.contains(entry))
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// As the items of an HTML list.
    pub(crate) fn html(&self) -> String {
        let item = |(swatch, name): &(Swatch, String)| {
            let mut canvas = Canvas::default();
            swatch.draw(&mut canvas, (10.0, 7.0));
            let (picture, name) = (canvas.elements(), escape(name));
            format!(
                "<li><svg width=\"20\" height=\"14\" aria-hidden=\"true\">\
                 {HATCH_DEFINITION}{picture}</svg>{name}</li>"
            )
        };
        self.entries.iter().map(item).collect()
    }

    /// Draws below all that is on the canvas, centred in `span`: on one line, or else in columns.
    pub(crate) fn draw_below(&self, canvas: &mut Canvas, span: Rect) {
        let room = span.width().max(240.0);
        let names: Vec<String> =
            self.entries.iter().map(|(_, name)| FONT.elide(name, room - SWATCH_WIDTH)).collect();
        let column_widths = |columns: usize| -> Vec<f64> {
            let width = |column| FONT.widest(names.iter().skip(column).step_by(columns));
            (0..columns).map(|column| SWATCH_WIDTH + width(column) + ENTRY_GAP).collect()
        };
        let total = |widths: &[f64]| widths.iter().sum::<f64>() - ENTRY_GAP;
        let widths = (2..=names.len().min(12))
            .rev()
            .map(|columns| column_widths(names.len().div_ceil(names.len().div_ceil(columns))))
            .find(|widths| total(widths) <= room)
            .unwrap_or_else(|| column_widths(1));

        let left = span.centre().0 - total(&widths) / 2.0;
        let top = canvas.bounds().bottom + 8.0;
        canvas.group("legend", |canvas| {
            for (index, ((swatch, _), name)) in self.entries.iter().zip(&names).enumerate() {
                let x = left + widths[..index % widths.len()].iter().sum::<f64>();
                let y = top + ((index / widths.len()) as f64 + 0.5) * ROW_HEIGHT;
                canvas.reserve(Rect::new((x, y), 0.0, 0.0));
                swatch.draw(canvas, (x + 10.0, y));
                canvas.text((x + SWATCH_WIDTH, y), name, FONT, Anchor::Start);
            }
        });
    }
}
