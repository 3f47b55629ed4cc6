//! Measuring, shortening and escaping text.

use std::sync::LazyLock;

use skrifa::charmap::Charmap;
use skrifa::instance::{LocationRef, Size};
use skrifa::metrics::GlyphMetrics;
use skrifa::{FontRef, MetadataProvider};

use super::paint::{INK, Paint, SOFT_INK};

/// Verdana stands in where a viewer lacks the bundled font, because its widths are close.
pub(crate) const FAMILY: &str = "DejaVu Sans, Verdana, sans-serif";

pub(crate) fn font_file(bold: bool) -> &'static [u8] {
    if bold { dejavu::sans::bold() } else { dejavu::sans::regular() }
}

static FACES: LazyLock<[(Charmap, GlyphMetrics); 2]> = LazyLock::new(|| {
    [false, true].map(|bold| {
        let face = FontRef::new(font_file(bold)).expect("the bundled font is valid");
        let metrics = face.glyph_metrics(Size::unscaled(), LocationRef::default());
        (face.charmap(), metrics)
    })
});
const UNITS_PER_EM: f32 = 2048.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Font {
    pub size: f64,
    pub bold: bool,
    pub colour: Paint,
}

impl Font {
    pub(crate) const TICK: Self = Self { size: 11.0, bold: false, colour: INK };
    pub(crate) const LABEL: Self = Self { size: 12.5, ..Self::TICK };
    pub(crate) const SUBTITLE: Self = Self { colour: SOFT_INK, ..Self::LABEL };
    pub(crate) const HEADING: Self = Self { bold: true, ..Self::LABEL };
    pub(crate) const TITLE: Self = Self { size: 16.0, ..Self::HEADING };

    pub(crate) fn line_height(self) -> f64 {
        self.size * 1.3
    }

    fn advance(self, letter: char) -> f64 {
        let (charmap, metrics) = &FACES[usize::from(self.bold)];
        let advance = charmap.map(letter).and_then(|glyph| metrics.advance_width(glyph));
        // A viewer takes absent letters from another font, where they are at most square.
        f64::from(advance.unwrap_or(UNITS_PER_EM) / UNITS_PER_EM) * self.size
    }

    pub(crate) fn width(self, text: &str) -> f64 {
        printable(text).map(|letter| self.advance(letter)).sum()
    }

    pub(crate) fn widest(self, texts: impl IntoIterator<Item = impl AsRef<str>>) -> f64 {
        texts.into_iter().map(|text| self.width(text.as_ref())).fold(0.0, f64::max)
    }

    /// Cuts out the middle, since names such as `rack-3-node-17` differ at the end.
    pub(crate) fn elide(self, text: &str, room: f64) -> String {
        if self.width(text) <= room {
            return printable(text).collect();
        }
        let half = (room - self.advance('…')) / 2.0;
        let head = self.take(printable(text), half).chain(['…']);
        let tail: Vec<char> = self.take(printable(text).rev(), half).collect();
        head.chain(tail.into_iter().rev()).collect()
    }

    fn take(self, letters: impl Iterator<Item = char>, room: f64) -> impl Iterator<Item = char> {
        letters.scan(0.0, move |used, letter| {
            *used += self.advance(letter);
            (*used <= room).then_some(letter)
        })
    }

    /// Breaks between words, and shortens the last allowed line if the rest does not fit.
    pub(crate) fn wrap(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_ascii_whitespace() {
            let is_last = lines.len() == most_lines;
            match lines.last_mut() {
                Some(line) if is_last || self.width(&format!("{line} {word}")) <= room => {
                    line.push(' ');
                    line.push_str(word);
                }
                _ => lines.push(word.to_owned()),
            }
        }
        lines.iter().map(|line| self.elide(line, room)).collect()
    }
}

/// One line of text, without what XML forbids and what would reorder the words around a name.
pub(crate) fn printable(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars()
        .map(|letter| if letter.is_ascii_whitespace() { ' ' } else { letter })
        .filter(|letter| !letter.is_control() && !matches!(letter, '\u{fffe}' | '\u{ffff}'))
        .filter(|letter| !matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}'))
}

/// Makes text safe as the content of an element.
pub(crate) fn escape(text: &str) -> String {
    let text: String = printable(text).collect();
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
