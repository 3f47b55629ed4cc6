//! Accounts on the terminal and in Markdown.

use crate::{Document, Table};

fn table() -> Table {
    let mut table = Table::new(["user", "finish"]);
    table.row(["alice", "1.5 s"].map(String::from));
    table.row(["b|o*b", "120.25 s"].map(String::from));
    table
}

#[test]
fn an_account_reads_in_order_with_one_rule_under_a_header() {
    let mut document = Document::default();
    document.say("It took \u{1b}[31m2 min.");
    document.figure("Tasks", "50");
    document.figure("Makespan", "2 min");
    document.heading("Users");
    document.table(table());
    let lines = [
        "It took \u{fffd}[31m2 min.",
        "",
        "  Tasks     50",
        "  Makespan  2 min",
        "",
        "# Users",
        "",
        " user      finish",
        "──────────────────",
        " alice      1.5 s",
        " b|o*b   120.25 s",
    ];
    assert_eq!(document.to_string(), lines.join("\n") + "\n");
}

#[test]
fn caveats_stand_together_under_the_conclusion() {
    let mut document = Document::default();
    document.say("Done.");
    document.caveats(["One."]);
    document.say("Details.");
    document.caveats(["<b>Two</b>."]);
    assert_eq!(document.to_string(), "Done.\n\nCaveat: One.\nCaveat: <b>Two</b>.\n\nDetails.\n");
    assert!(crate::Page::new("", &document).html().contains("Caveat: &lt;b&gt;Two"));
}

#[test]
fn names_stay_text_in_markdown() {
    assert_eq!(table().markdown().lines().nth(3), Some(r"| b\|o\*b | 120.25 s |"));
}

#[test]
fn a_wide_table_wraps_its_widest_column() {
    let (mut document, mut table) = (Document::default(), Table::new(["what", "n"]));
    table.row(["word ".repeat(40), "7".to_owned()]);
    document.table(table);
    let text = document.to_string();
    assert_eq!(text.matches("word").count(), 40);
    assert_eq!(text.lines().map(|line| line.chars().count()).max(), Some(100));
}
