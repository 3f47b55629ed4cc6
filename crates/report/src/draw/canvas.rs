//! SVG elements, and the box that they take up.

use std::fmt::{self, Write};

use super::text::escape;
use super::{Anchor, Font, Paint, Point, Rect};

/// A length, printed no finer than can be seen.
struct Px(f64);

impl fmt::Display for Px {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Adding zero turns −0 into 0.
        ((self.0 * 100.0).round() / 100.0 + 0.0).fmt(f)
    }
}

fn append(to: &mut String, text: fmt::Arguments<'_>) {
    to.write_fmt(text).expect("writing to a string cannot fail");
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pen {
    pub colour: Paint,
    pub width: f64,
    /// The lengths of dashes and gaps in turn, or empty for a solid line.
    pub dashes: &'static str,
}

impl Pen {
    pub(crate) const fn new(colour: Paint, width: f64) -> Self {
        Self { colour, width, dashes: "" }
    }
}

#[derive(Default)]
pub(crate) struct Path {
    data: String,
}

impl Path {
    pub(crate) fn data(&self) -> &str {
        &self.data
    }

    pub(crate) fn line(mut self, points: impl IntoIterator<Item = Point>) -> Self {
        for (index, (x, y)) in points.into_iter().enumerate() {
            let command = if index == 0 { 'M' } else { 'L' };
            append(&mut self.data, format_args!("{command}{} {}", Px(x), Px(y)));
        }
        self
    }

    pub(crate) fn polygon(points: impl IntoIterator<Item = Point>) -> Self {
        let mut path = Self::default().line(points);
        if !path.data.is_empty() {
            path.data.push('Z');
        }
        path
    }

    /// Strokes of no length, which a round pen turns into discs.
    pub(crate) fn dots(points: impl IntoIterator<Item = Point>) -> Self {
        let mut path = Self::default();
        for (x, y) in points {
            append(&mut path.data, format_args!("M{x:.1} {y:.1}h0"));
        }
        path
    }

    /// The area between `floor` and flat roofs, each given by its right end, that start at `left`.
    pub(crate) fn skyline(left: f64, floor: f64, roofs: &[Point]) -> Self {
        let mut path = Self::default().line([(left, floor)]);
        for run in roofs.chunk_by(|a, b| (a.1 * 100.0).round() == (b.1 * 100.0).round()) {
            let (right, roof) = run[run.len() - 1];
            append(&mut path.data, format_args!("V{}H{right:.1}", Px(roof)));
        }
        append(&mut path.data, format_args!("V{}Z", Px(floor)));
        path
    }
}

/// A drawing that grows around its text and rectangles, so that none is ever clipped. Paths are
/// taken to lie within those.
#[derive(Clone, Debug, Default)]
pub(crate) struct Canvas {
    elements: String,
    bounds: Rect,
}

impl Canvas {
    pub(crate) fn elements(&self) -> &str {
        &self.elements
    }

    pub(crate) fn bounds(&self) -> Rect {
        self.bounds
    }

    pub(crate) fn reserve(&mut self, area: Rect) {
        self.bounds = self.bounds.union(area);
    }

    fn element(&mut self, markup: fmt::Arguments<'_>) {
        append(&mut self.elements, format_args!("{markup}\n"));
    }

    /// Names what `draw` adds, for those who edit or restyle the SVG.
    pub(crate) fn group<T>(&mut self, class: &'static str, draw: impl FnOnce(&mut Self) -> T) -> T {
        self.element(format_args!(r#"<g class="{class}">"#));
        let result = draw(self);
        self.element(format_args!("</g>"));
        result
    }

    pub(crate) fn place(&mut self, other: &Self, (x, y): Point) {
        let bounds = other.bounds;
        self.reserve(Rect::new((bounds.left + x, bounds.top + y), bounds.width(), bounds.height()));
        self.element(format_args!(
            "<g transform=\"translate({} {})\">\n{}</g>",
            Px(x),
            Px(y),
            other.elements
        ));
    }

    pub(crate) fn rect(&mut self, area: Rect, fill: Paint) {
        self.rect_with(area, fill, "");
    }

    /// A rectangle that meets its neighbours without a seam.
    pub(crate) fn tile(&mut self, area: Rect, fill: Paint) {
        self.rect_with(area, fill, r#" shape-rendering="crispEdges""#);
    }

    fn rect_with(&mut self, area: Rect, fill: Paint, attributes: &str) {
        self.reserve(area);
        let [x, y, width, height] = [area.left, area.top, area.width(), area.height()].map(Px);
        self.element(format_args!(
            r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" fill="{fill}"{attributes}/>"#
        ));
    }

    pub(crate) fn path(&mut self, path: &Path, fill: Paint, pen: Option<Pen>) {
        if path.data.is_empty() {
            return;
        }
        let stroke = pen.map_or_else(String::new, |pen| {
            let dashes = match pen.dashes {
                "" => String::new(),
                dashes => format!(r#" stroke-dasharray="{dashes}""#),
            };
            format!(r#" stroke="{}" stroke-width="{}"{dashes}"#, pen.colour, Px(pen.width))
        });
        self.element(format_args!(r#"<path d="{}" fill="{fill}"{stroke}/>"#, path.data));
    }

    pub(crate) fn stroke(&mut self, path: &Path, pen: Pen) {
        self.path(path, Paint::None, Some(pen));
    }

    pub(crate) fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) {
        self.stroke(&Path::default().line(points), pen);
    }

    /// Adds unseen lines of text, which a page shows when the pointer is near `at`.
    pub(crate) fn tip(&mut self, (x, y): Point, lines: &[String]) {
        let lines = Vec::from_iter(lines.iter().map(|line| escape(line))).join("\n");
        let (x, y) = (Px(x), Px(y));
        self.element(format_args!(
            r#"<circle class="tip" cx="{x}" cy="{y}" r="1" fill="none"><desc>{lines}</desc></circle>"#
        ));
    }

    /// Writes one line whose vertical middle is at `at`.
    pub(crate) fn text(&mut self, at: Point, text: &str, font: Font, anchor: Anchor) {
        self.turned_text(at, text, font, anchor, 0.0);
    }

    /// As [`Self::text`], turned clockwise about `at`.
    pub(crate) fn turned_text(
        &mut self,
        at: Point,
        text: &str,
        font: Font,
        anchor: Anchor,
        degrees: f64,
    ) {
        let (x, y) = at;
        let width = font.width(text);
        let (left, mut attributes) = match anchor {
            Anchor::Start => (0.0, String::new()),
            Anchor::Middle => (-width / 2.0, r#" text-anchor="middle""#.to_owned()),
            Anchor::End => (-width, r#" text-anchor="end""#.to_owned()),
        };
        let (sin, cos) = degrees.to_radians().sin_cos();
        for (along, across) in Rect::new((left, -0.6 * font.size), width, 1.2 * font.size).corners()
        {
            let corner = (x + along * cos - across * sin, y + along * sin + across * cos);
            self.reserve(Rect::new(corner, 0.0, 0.0));
        }
        if font.bold {
            attributes.push_str(r#" font-weight="bold""#);
        }
        if degrees != 0.0 {
            append(
                &mut attributes,
                format_args!(r#" transform="rotate({} {} {})""#, Px(degrees), Px(x), Px(y)),
            );
        }
        let Font { size, colour, .. } = font;
        let (x, baseline, text) = (Px(x), Px(y + 0.35 * size), escape(text));
        self.element(format_args!(
            "<text x=\"{x}\" y=\"{baseline}\" font-size=\"{size}\" fill=\"{colour}\"{attributes}>\
             {text}</text>"
        ));
    }

    /// Writes lines downwards from `top`, and returns where they end.
    pub(crate) fn paragraph(
        &mut self,
        (x, mut top): Point,
        lines: &[String],
        font: Font,
        anchor: Anchor,
    ) -> f64 {
        for line in lines {
            self.text((x, top + font.line_height() / 2.0), line, font, anchor);
            top += font.line_height();
        }
        top
    }
}
