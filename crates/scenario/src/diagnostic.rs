//! Errors and warnings that show the text they are about.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use makespan_model::did_you_mean;

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// A scenario file, or an override.
#[derive(Debug)]
pub(crate) struct Source {
    pub label: String,
    pub text: String,
    /// 0 for a file, and one more for each later round of overrides.
    pub round: usize,
}

/// A span of text in a scenario file or an override.
#[derive(Clone, Debug)]
pub(crate) struct Place {
    pub source: Arc<Source>,
    pub span: Range<usize>,
}

impl Place {
    /// The whole of `source`.
    pub(crate) fn whole(source: Source) -> Self {
        Self { span: 0..source.text.len(), source: Arc::new(source) }
    }

    /// The part `span`, counted from the start of this one.
    pub(crate) fn part(&self, span: Range<usize>) -> Self {
        let text = &self.source.text;
        let start = text.floor_char_boundary(self.span.start + span.start);
        let end = text.ceil_char_boundary(self.span.start + span.end);
        Self { source: Arc::clone(&self.source), span: start..end.max(start) }
    }

    pub(crate) fn round(&self) -> usize {
        self.source.round
    }

    pub(crate) fn text(&self) -> &str {
        &self.source.text[self.span.clone()]
    }

    pub(crate) fn error(&self, message: impl Into<String>) -> Error {
        let mut error = Error::unplaced(message);
        error.0.place = Some(self.clone());
        error
    }

    /// Only the first line is marked, since a table or list may run to thousands.
    fn snippet(&self, kind: AnnotationKind, label: Option<&'static str>) -> Marked<'_> {
        let first_line = self.text().lines().next().unwrap_or_default();
        let span = self.span.start..self.span.start + first_line.len();
        Snippet::source(&self.source.text)
            .path(&self.source.label)
            .annotation(kind.span(span).label(label))
    }
}

type Marked<'a> = Snippet<'a, annotate_snippets::Annotation<'a>>;

#[derive(Clone, Debug)]
struct Report {
    message: String,
    place: Option<Place>,
    related: Option<(Place, &'static str)>,
    help: Option<String>,
}

impl Report {
    fn render(&self, level: Level<'static>, renderer: &Renderer) -> String {
        let place = self.place.iter();
        let related = self.related.iter();
        let group = Group::with_title(level.primary_title(&self.message))
            .elements(place.map(|place| place.snippet(AnnotationKind::Primary, None)))
            .elements(related.map(|(at, label)| at.snippet(AnnotationKind::Context, Some(label))))
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        renderer.render(&[group])
    }
}

/// Why a scenario was refused. It displays as a snippet that begins with `error:`.
#[derive(Clone)]
pub struct Error(Box<Report>);

impl Error {
    pub(crate) fn unplaced(message: impl Into<String>) -> Self {
        Self(Box::new(Report { message: message.into(), place: None, related: None, help: None }))
    }

    /// Adds the fix.
    pub(crate) fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds the known word that `word` misspells, or else lists the known ones.
    pub(crate) fn suggest<'a>(self, word: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let known: Vec<_> = known.into_iter().collect();
        match did_you_mean(word, known.iter().copied()) {
            Some(question) => self.help(question),
            None if known.is_empty() => self,
            None => self.help(format!("expected {}", alternatives(&known))),
        }
    }

    /// Shows a second place.
    pub(crate) fn related(mut self, place: &Place, label: &'static str) -> Self {
        self.0.related = Some((place.clone(), label));
        self
    }

    pub(crate) fn into_warning(self) -> Warning {
        Warning { report: *self.0, applies_to_games: true }
    }

    /// What it says, without the snippet.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The snippet, with terminal colours.
    pub fn coloured(&self) -> String {
        self.0.render(Level::ERROR, &Renderer::styled())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.render(Level::ERROR, &Renderer::plain()))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Something allowed but probably not meant. It displays as a snippet that begins with `warning:`.
#[derive(Clone, Debug)]
pub struct Warning {
    report: Report,
    applies_to_games: bool,
}

impl Warning {
    pub(crate) fn outside_games(mut self) -> Self {
        self.applies_to_games = false;
        self
    }

    /// False if it is about a value that the game's strategies replace.
    pub fn applies_to_games(&self) -> bool {
        self.applies_to_games
    }

    /// What it says, without the snippet.
    pub fn message(&self) -> &str {
        &self.report.message
    }

    /// The snippet, with terminal colours.
    pub fn coloured(&self) -> String {
        self.report.render(Level::WARNING, &Renderer::styled())
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.report.render(Level::WARNING, &Renderer::plain()))
    }
}

/// The words in backticks, joined by commas and a last "or".
pub(crate) fn alternatives(words: &[impl AsRef<str>]) -> String {
    const MOST: usize = 30;
    let shown = words.iter().take(MOST);
    let mut quoted: Vec<_> = shown.map(|word| format!("`{}`", word.as_ref())).collect();
    if words.len() > MOST {
        quoted.push(format!("one of {} more", words.len() - MOST));
    }
    match quoted.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} or {last}", rest.join(", ")),
        _ => quoted.concat(),
    }
}
