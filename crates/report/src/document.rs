//! What a command has to say, in a form that suits the terminal and the page alike.

use std::fmt;

use comfy_table::{CellAlignment, ColumnConstraint, Width, presets};

/// Paragraphs are wrapped to this many columns on the terminal.
const WIDTH: usize = 100;
const NARROWEST_WRAPPED: usize = 32;

/// Sentences, key figures and tables, the conclusion first.
#[derive(Clone, Debug, Default)]
pub struct Document {
    pub(crate) blocks: Vec<Block>,
}

#[derive(Clone, Debug)]
pub(crate) enum Block {
    Heading(String),
    Paragraph(String),
    Caveats(Vec<String>),
    /// Each with its name.
    Figures(Vec<(String, String)>),
    Table(Table),
}

impl Document {
    /// Begins a section.
    pub fn heading(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    /// Adds a paragraph.
    pub fn say(&mut self, text: impl Into<String>) {
        self.blocks.push(Block::Paragraph(text.into()));
    }

    /// Puts a paragraph before all else.
    pub fn preface(&mut self, text: impl Into<String>) {
        self.blocks.insert(0, Block::Paragraph(text.into()));
    }

    /// Adds what qualifies the results. All of it stands together, after the first paragraph.
    pub fn caveats(&mut self, caveats: impl IntoIterator<Item = impl fmt::Display>) {
        let added: Vec<String> = caveats.into_iter().map(|caveat| caveat.to_string()).collect();
        for block in &mut self.blocks {
            if let Block::Caveats(earlier) = block {
                return earlier.extend(added);
            }
        }
        if !added.is_empty() {
            let has_conclusion = matches!(self.blocks.first(), Some(Block::Paragraph(_)));
            self.blocks.insert(usize::from(has_conclusion), Block::Caveats(added));
        }
    }

    /// Adds a key figure, to those just before it if there are any.
    pub fn figure(&mut self, name: impl Into<String>, value: impl Into<String>) {
        let figure = (name.into(), value.into());
        match self.blocks.last_mut() {
            Some(Block::Figures(figures)) => figures.push(figure),
            _ => self.blocks.push(Block::Figures(vec![figure])),
        }
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }
}

/// The document as it is shown on a terminal.
impl fmt::Display for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, block) in self.blocks.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            match block {
                Block::Heading(text) => writeln!(f, "# {}", printable(text))?,
                Block::Paragraph(text) => {
                    writeln!(f, "{}", textwrap::fill(&printable(text), wrapping()))?
                }
                Block::Caveats(caveats) => {
                    let style = wrapping().initial_indent("Caveat: ").subsequent_indent("  ");
                    for caveat in caveats {
                        writeln!(f, "{}", textwrap::fill(&printable(caveat), &style))?;
                    }
                }
                Block::Figures(figures) => {
                    let width =
                        figures.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
                    for (name, value) in figures {
                        writeln!(f, "  {:width$}  {}", printable(name), printable(value))?;
                    }
                }
                Block::Table(table) => writeln!(f, "{}", table.for_terminal())?,
            }
        }
        Ok(())
    }
}

/// Commands and names stay in one piece, so that they can be copied.
fn wrapping() -> textwrap::Options<'static> {
    textwrap::Options::new(WIDTH)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation)
}

/// Users' text must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}

/// Rows of text under a header. Columns of numbers are aligned to the right.
#[derive(Clone, Debug)]
pub struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
    /// The indices of the rows that stand out on a page.
    pub(crate) marked: Vec<usize>,
}

impl Table {
    /// A table without rows yet.
    pub fn new(header: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let header = header.into_iter().map(Into::into).collect();
        Self { header, rows: Vec::new(), marked: Vec::new() }
    }

    /// Adds a row.
    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Makes the last row stand out on a page, if `is_marked`.
    pub fn mark_if(&mut self, is_marked: bool) {
        self.marked.extend(self.rows.len().checked_sub(1).filter(|_| is_marked));
    }

    /// The table in Markdown.
    pub fn markdown(&self) -> String {
        let escape = |text: &str| {
            let escaped =
                |c: char| "\\`*_[]<>|&~".contains(c).then_some('\\').into_iter().chain([c]);
            printable(text).chars().flat_map(escaped).collect()
        };
        format!("{}\n", self.drawn(presets::ASCII_MARKDOWN, escape))
    }

    pub(crate) fn is_numeric(&self, column: usize) -> bool {
        let mut cells = self.rows.iter().filter_map(|row| row.get(column));
        cells.all(|cell| !cell.starts_with(char::is_alphabetic))
    }

    /// A table that is too wide wraps its widest column, if that helps.
    fn for_terminal(&self) -> String {
        let mut table = self.drawn("     ──            ", printable);
        let widths = table.column_max_content_widths();
        // Each cell has a space either side, and one more parts it from the next.
        let total: usize = widths.iter().map(|&width| usize::from(width) + 3).sum();
        let widest = table.column_iter_mut().zip(widths).max_by_key(|&(_, width)| width);
        if let Some((column, width)) = widest {
            let room = usize::from(width).saturating_sub(total.saturating_sub(WIDTH + 1));
            let padded = room.max(NARROWEST_WRAPPED) as u16 + 2;
            column.set_constraint(ColumnConstraint::UpperBoundary(Width::Fixed(padded)));
        }
        table.trim_fmt()
    }

    fn drawn(&self, style: &str, escape: impl Fn(&str) -> String) -> comfy_table::Table {
        let mut table = comfy_table::Table::new();
        table.load_preset(style).set_header(self.header.iter().map(|cell| escape(cell)));
        table.add_rows(self.rows.iter().map(|row| row.iter().map(|cell| escape(cell))));
        for (_, column) in
            table.column_iter_mut().enumerate().filter(|&(index, _)| self.is_numeric(index))
        {
            column.set_cell_alignment(CellAlignment::Right);
        }
        table
    }
}
