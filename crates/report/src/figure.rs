//! Panels arranged in rows and columns under one title.

use crate::axis::number;
use crate::draw::paint::{HATCH_DEFINITION, WHITE};
use crate::draw::text::{FAMILY, escape};
use crate::draw::{Anchor, Canvas, Font, Legend, Rect};
use crate::png::{self, PngError};

const MARGIN: f64 = 18.0;
const PANEL_GAP: f64 = 26.0;
const PANEL_MARGIN: f64 = 4.0;
const NARROWEST_TITLE: f64 = 420.0;

/// One finished plot, ready for a [`Figure`].
#[derive(Clone, Debug)]
pub struct Panel {
    pub(crate) canvas: Canvas,
    pub(crate) legend: Legend,
    /// The data area. Its corner is the origin, by which panels line up.
    pub(crate) frame: Rect,
    /// What the reader must know about how the data was drawn.
    pub(crate) notes: Vec<String>,
    heading: String,
    /// The same plot for a phone, or for half the width of a sheet of paper.
    narrow: Option<Canvas>,
}

/// The room that a plot is drawn for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Room {
    Wide,
    Narrow,
}

impl Panel {
    pub(crate) fn new(width: f64, height: f64) -> Self {
        let frame = Rect::new((0.0, 0.0), width, height);
        let mut canvas = Canvas::default();
        canvas.reserve(frame);
        let (legend, notes, heading) = Default::default();
        Self { canvas, legend, frame, notes, heading, narrow: None }
    }

    /// The wide form of what `draw` gives, which keeps the narrow one for pages.
    pub(crate) fn for_any_room(draw: impl Fn(Room) -> Self) -> Self {
        Self { narrow: Some(draw(Room::Narrow).dressed(true)), ..draw(Room::Wide) }
    }

    /// The panel alone as SVG, in its narrow form if it has one.
    fn alone(&self) -> String {
        let wide = || Self { heading: String::new(), ..self.clone() }.dressed(true);
        let drawn = self.narrow.clone().unwrap_or_else(wide);
        let (mut page, Rect { left, top, .. }) = (Canvas::default(), drawn.bounds());
        page.place(&drawn, ((PANEL_MARGIN - left).round(), (PANEL_MARGIN - top).round()));
        svg_document(&page, &self.heading, PANEL_MARGIN)
    }

    pub(crate) fn note_left_out(&mut self, what: &str, count: usize) {
        self.notes.extend(number::left_out(what, count));
    }

    /// Puts a heading above the panel, to tell it from its neighbours.
    #[must_use]
    pub fn titled(mut self, heading: impl Into<String>) -> Self {
        self.heading = heading.into();
        self
    }

    fn dressed(&self, with_legend: bool) -> Canvas {
        let mut canvas = self.canvas.clone();
        let lines = Font::HEADING.wrap(&self.heading, self.frame.width().max(200.0), 2);
        let top = -10.0 - lines.len() as f64 * Font::HEADING.line_height();
        canvas.paragraph((self.frame.centre().0, top), &lines, Font::HEADING, Anchor::Middle);
        if with_legend {
            self.legend.draw_below(&mut canvas, self.frame);
        }
        canvas
    }
}

/// A titled picture of one or more panels. Panels with a legend in common share it.
#[derive(Clone, Debug)]
pub struct Figure {
    title: String,
    subtitle: String,
    columns: usize,
    panels: Vec<Panel>,
}

impl Figure {
    /// A figure without panels yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            subtitle: String::new(),
            columns: usize::MAX,
            panels: Vec::new(),
        }
    }

    /// Sets the text below the title. Panels add their own remarks to it.
    #[must_use]
    pub fn subtitle(mut self, subtitle: impl Into<String>) -> Self {
        self.subtitle = subtitle.into();
        self
    }

    /// Starts a new row after so many panels. By default all are in one row.
    #[must_use]
    pub fn columns(mut self, columns: usize) -> Self {
        self.columns = columns.max(1);
        self
    }

    /// Adds the next panel, in reading order.
    #[must_use]
    pub fn panel(mut self, panel: Panel) -> Self {
        self.panels.push(panel);
        self
    }

    /// The figure as an SVG document.
    pub fn svg(&self) -> String {
        svg_document(&self.page(), &self.title, MARGIN)
    }

    /// The figure for a page: as a whole, and as separate panels for where that has too little room.
    pub(crate) fn html(&self) -> String {
        let panel = |panel: &Panel| {
            let class = if panel.narrow.is_some() { "panel" } else { "panel wide" };
            format!(
                "<div class=\"{class}\"><h4>{}</h4>{}</div>",
                escape(&panel.heading),
                panel.alone()
            )
        };
        let panels: String = self.panels.iter().map(panel).collect();
        let [title, subtitle, notes] =
            [&self.title, &self.subtitle, &self.notes()].map(|it| escape(it));
        format!(
            "{}<div class=\"stack\"><h3>{title}</h3><p>{subtitle}</p><p>{notes}</p>{panels}</div>",
            self.svg()
        )
    }

    /// The figure as a PNG file, at two pixels for each of the SVG's.
    pub fn png(&self) -> Result<Vec<u8>, PngError> {
        png::render(&self.svg())
    }

    fn page(&self) -> Canvas {
        let body = self.body();
        let bounds = body.bounds();
        let room = bounds.width().max(NARROWEST_TITLE);
        let mut page = Canvas::default();
        let mut top = MARGIN;
        for (text, font, most_lines) in [
            (&self.title, Font::TITLE, 3),
            (&self.subtitle, Font::SUBTITLE, 5),
            (&self.notes(), Font::SUBTITLE, 8),
        ] {
            top = page.paragraph(
                (MARGIN, top),
                &font.wrap(text, room, most_lines),
                font,
                Anchor::Start,
            );
        }
        let indent = (page.bounds().right - MARGIN - bounds.width()).max(0.0) / 2.0;
        page.place(
            &body,
            ((MARGIN + indent - bounds.left).round(), (top + 14.0 - bounds.top).round()),
        );
        page
    }

    /// The panels' remarks. One that does not hold for all panels says whose it is.
    fn notes(&self) -> String {
        let mut notes: Vec<String> = Vec::new();
        for panel in &self.panels {
            for note in &panel.notes {
                let is_general = self.panels.iter().all(|other| other.notes.contains(note));
                let note = if is_general || panel.heading.is_empty() {
                    note.clone()
                } else {
                    format!("{} – {note}", panel.heading)
                };
                if !notes.contains(&note) {
                    notes.push(note);
                }
            }
        }
        notes.join(" ")
    }

    fn body(&self) -> Canvas {
        let legends = || self.panels.iter().map(|panel| &panel.legend);
        let shared = legends().max_by_key(|legend| legend.len()).filter(|longest| {
            self.panels.len() > 1 && legends().all(|other| longest.explains(other))
        });
        let drawn: Vec<Canvas> =
            self.panels.iter().map(|panel| panel.dressed(shared.is_none())).collect();
        let columns = self.columns.min(drawn.len()).max(1);
        let column_bounds: Vec<Rect> =
            (0..columns).map(|column| around(drawn.iter().skip(column).step_by(columns))).collect();

        let mut body = Canvas::default();
        let mut top = 0.0;
        for row in drawn.chunks(columns) {
            let row_bounds = around(row.iter());
            let mut left = 0.0;
            for (canvas, column) in row.iter().zip(&column_bounds) {
                body.place(canvas, ((left - column.left).round(), (top - row_bounds.top).round()));
                left += column.width() + PANEL_GAP;
            }
            top += row_bounds.height() + PANEL_GAP;
        }
        if let Some(legend) = shared {
            let span = body.bounds();
            legend.draw_below(&mut body, span);
        }
        body
    }
}

fn svg_document(page: &Canvas, title: &str, margin: f64) -> String {
    let width = (page.bounds().right + margin).ceil();
    let height = (page.bounds().bottom + margin).ceil();
    let (title, elements) = (escape(title), page.elements());
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\" font-family=\"{FAMILY}\" \
         stroke-linecap=\"round\" stroke-linejoin=\"round\">\n\
         <title>{title}</title>\n\
         <defs>{HATCH_DEFINITION}</defs>\n\
         <rect width=\"{width}\" height=\"{height}\" fill=\"{WHITE}\"/>\n\
         {elements}</svg>\n"
    )
}

fn around<'a>(canvases: impl Iterator<Item = &'a Canvas>) -> Rect {
    canvases.map(Canvas::bounds).fold(Rect::default(), Rect::union)
}
