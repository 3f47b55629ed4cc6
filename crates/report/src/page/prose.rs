//! A document in HTML.

use crate::axis::number;
use crate::document::Block;
use crate::draw::text::escape;
use crate::{Document, Table};

/// Longer tables would swell the page, and nobody reads them there.
const MOST_CELLS: usize = 20_000;
/// A table of more rows scrolls in a box, unless that would hide a marked one.
const MOST_UNBOXED: usize = 24;
const ROWS_IN_A_BOX: usize = 10;

/// `text` as the content of an element without attributes.
pub(super) fn element(tag: &str, text: &str) -> String {
    format!("<{tag}>{}</{tag}>", escape(text))
}

pub(super) fn html(document: &Document) -> String {
    document.blocks.iter().map(|block| block_html(block) + "\n").collect()
}

fn block_html(block: &Block) -> String {
    match block {
        Block::Heading(text) => element("h2", text),
        Block::Paragraph(text) => paragraph(text),
        Block::Caveats(caveats) => {
            let caveat = |caveat: &String| paragraph(&format!("Caveat: {caveat}"));
            let caveats: String = caveats.iter().map(caveat).collect();
            format!(r#"<div class="caveats" role="note">{caveats}</div>"#)
        }
        Block::Figures(figures) => {
            let card = |(name, value): &(String, String)| {
                format!("<div>{}{}</div>", element("dt", name), element("dd", value))
            };
            format!(r#"<dl class="cards">{}</dl>"#, figures.iter().map(card).collect::<String>())
        }
        Block::Table(table) => table_html(table),
    }
}

/// What stands between backticks is code.
fn paragraph(text: &str) -> String {
    if text.matches('`').count() % 2 == 1 {
        return element("p", text);
    }
    let part = |(index, part): (usize, &str)| {
        if index % 2 == 1 { element("code", part) } else { escape(part).to_string() }
    };
    format!("<p>{}</p>", text.split('`').enumerate().map(part).collect::<String>())
}

fn table_html(table: &Table) -> String {
    let numeric: Vec<bool> = (0..table.header.len()).map(|index| table.is_numeric(index)).collect();
    let row = |tag: &str, cells: &[String], is_marked: bool| {
        let cell = |(index, text): (usize, &String)| {
            let class = if numeric.get(index) == Some(&true) { r#" class="number""# } else { "" };
            format!("<{tag}{class}>{}</{tag}>", escape(text))
        };
        let class = if is_marked { r#" class="marked""# } else { "" };
        format!("<tr{class}>{}</tr>\n", cells.iter().enumerate().map(cell).collect::<String>())
    };
    let shown = table.rows.len().min((MOST_CELLS / table.header.len().max(1)).max(1));
    let head = row("th", &table.header, false);
    let rows = table.rows[..shown].iter().enumerate();
    let body: String =
        rows.map(|(at, cells)| row("td", cells, table.marked.contains(&at))).collect();
    let is_boxed = shown > MOST_UNBOXED && table.marked.iter().all(|&at| at < ROWS_IN_A_BOX);
    let boxed = if is_boxed { " boxed" } else { "" };
    let cut = if shown < table.rows.len() { " cut" } else { "" };
    let mut html = format!(
        "<div class=\"table{boxed}{cut}\" tabindex=\"0\">\
         <table><thead>{head}</thead><tbody>{body}</tbody></table></div>"
    );
    if shown < table.rows.len() {
        let [shown, all] = [shown, table.rows.len()].map(number::count);
        html += &element("p", &format!("The table shows the first {shown} of {all} rows."));
    }
    html
}
