//! Ticks, labels and titles along the edges of a plot.

use super::{Categories, Scale};
use crate::draw::paint::{GRID_LINE, SOFT_INK};
use crate::draw::{Anchor, Canvas, Font, Path, Pen, Point, Rect};

pub(crate) const AXIS_PEN: Pen = Pen::new(SOFT_INK, 0.8);
pub(crate) const GRID_PEN: Pen = Pen::new(GRID_LINE, 0.8);
/// The least distance between stacked labels.
pub(crate) const LABEL_PITCH: f64 = 13.0;
const LONGEST_NAME: f64 = 190.0;
const TICK_LENGTH: f64 = 4.0;
const LABEL_OFFSET: f64 = 7.0;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    Left,
    Bottom,
    Right,
}

/// One edge of a frame, with what is written along it.
pub(crate) struct Ruler {
    frame: Rect,
    side: Side,
    title: String,
    /// Each with its fraction of the way from the left or from the bottom.
    labels: Vec<(f64, String)>,
    minor_ticks: Vec<f64>,
}

impl Ruler {
    /// A ruler with the given labels, which the caller keeps far enough apart.
    pub(crate) fn named(
        frame: Rect,
        side: Side,
        title: &str,
        names: impl IntoIterator<Item = (f64, impl AsRef<str>)>,
    ) -> Self {
        let labels = names
            .into_iter()
            .map(|(at, name)| (at, Font::TICK.elide(name.as_ref(), LONGEST_NAME)))
            .collect();
        Self { frame, side, title: title.to_owned(), labels, minor_ticks: Vec::new() }
    }

    pub(crate) fn categorical(frame: Rect, side: Side, categories: &Categories) -> Self {
        let names = categories.thinned(length(frame, side), LABEL_PITCH);
        let names = names.map(|(index, name)| (categories.fraction(index as f64), name));
        Self::named(frame, side, &categories.label, names)
    }

    /// A ruler with as many ticks as fit comfortably.
    pub(crate) fn numeric(frame: Rect, side: Side, scale: &Scale) -> Self {
        let with_ticks = |most| Self {
            minor_ticks: scale.minor_ticks(),
            ..Self::named(frame, side, &scale.title, scale.ticks(most))
        };
        let most = (length(frame, side) / if side == Side::Bottom { 50.0 } else { 36.0 }) as usize;
        let fits = |ruler: &Self| {
            ruler.pitch() >= LABEL_PITCH && (side != Side::Bottom || ruler.fits_level())
        };
        (3..=most.clamp(6, 11)).rev().map(with_ticks).find(fits).unwrap_or_else(|| with_ticks(2))
    }

    pub(crate) fn label_fractions(&self) -> impl Iterator<Item = f64> {
        self.labels.iter().map(|&(at, _)| at)
    }

    /// The least distance between two labels.
    fn pitch(&self) -> f64 {
        let gaps = self.labels.windows(2).map(|pair| (pair[1].0 - pair[0].0).abs());
        gaps.fold(1.0, f64::min) * length(self.frame, self.side)
    }

    fn widest_label(&self) -> f64 {
        Font::TICK.widest(self.labels.iter().map(|(_, label)| label))
    }

    fn fits_level(&self) -> bool {
        self.widest_label() + 8.0 <= self.pitch()
    }

    fn point(&self, fraction: f64, outwards: f64) -> Point {
        let frame = self.frame;
        let y = frame.bottom - fraction * frame.height();
        match self.side {
            Side::Left => (frame.left - outwards, y),
            Side::Right => (frame.right + outwards, y),
            Side::Bottom => (frame.left + fraction * frame.width(), frame.bottom + outwards),
        }
    }

    /// Faint lines across the frame at the labels, to go behind the data.
    pub(crate) fn draw_grid(&self, canvas: &mut Canvas) {
        let depth =
            if self.side == Side::Bottom { self.frame.height() } else { self.frame.width() };
        for at in self.label_fractions() {
            canvas.line([self.point(at, 0.0), self.point(at, -depth)], GRID_PEN);
        }
    }

    pub(crate) fn draw(&self, canvas: &mut Canvas) {
        let class = match self.side {
            Side::Left => "left-axis",
            Side::Bottom => "bottom-axis",
            Side::Right => "right-axis",
        };
        canvas.group(class, |canvas| {
            let major = self.label_fractions().map(|at| (at, TICK_LENGTH));
            let minor = self.minor_ticks.iter().map(|&at| (at, TICK_LENGTH / 2.0));
            let edge = Path::default().line([self.point(0.0, 0.0), self.point(1.0, 0.0)]);
            let ticks = major.chain(minor).fold(edge, |path, (at, reach)| {
                path.line([self.point(at, 0.0), self.point(at, reach)])
            });
            canvas.stroke(&ticks, AXIS_PEN);
            let depth = self.draw_labels(canvas);
            self.draw_title(canvas, LABEL_OFFSET + depth + 7.0);
        });
    }

    /// Returns how far the labels reach outwards.
    fn draw_labels(&self, canvas: &mut Canvas) -> f64 {
        let (size, widest) = (Font::TICK.size, self.widest_label());
        let (anchor, degrees, shift, depth) = match self.side {
            Side::Left => (Anchor::End, 0.0, 0.0, widest),
            Side::Right => (Anchor::Start, 0.0, 0.0, widest),
            Side::Bottom if self.fits_level() => (Anchor::Middle, 0.0, size / 2.0, size),
            Side::Bottom if self.pitch() >= 1.5 * LABEL_PITCH => {
                (Anchor::End, -45.0, 3.0, 0.71 * widest + size)
            }
            Side::Bottom => (Anchor::End, -90.0, 0.0, widest),
        };
        for (at, label) in &self.labels {
            canvas.turned_text(
                self.point(*at, LABEL_OFFSET + shift),
                label,
                Font::TICK,
                anchor,
                degrees,
            );
        }
        depth
    }

    fn draw_title(&self, canvas: &mut Canvas, outwards: f64) {
        let font = Font::LABEL;
        let mut lines = font.wrap(&self.title, length(self.frame, self.side).max(150.0), 3);
        if self.side == Side::Left {
            lines.reverse();
        }
        let degrees = if self.side == Side::Bottom { 0.0 } else { -90.0 };
        for (index, line) in lines.iter().enumerate() {
            let at = self.point(0.5, outwards + (index as f64 + 0.5) * font.line_height());
            canvas.turned_text(at, line, font, Anchor::Middle, degrees);
        }
    }
}

fn length(frame: Rect, side: Side) -> f64 {
    if side == Side::Bottom { frame.width() } else { frame.height() }
}
