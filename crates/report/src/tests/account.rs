//! Accounts on the terminal and in Markdown.

use crate::{Account, Table};

fn table() -> Table {
    let mut table = Table::new(["user", "finish"]);
    table.row(["alice", "1.5 s"].map(String::from));
    table.row(["b|o*b", "120.25 s"].map(String::from));
    table
}

#[test]
fn an_account_reads_in_order_with_one_rule_under_a_header() {
    let mut account = Account::default();
    account.say("It took \u{1b}[31m2 min.");
    account.figure("Tasks", "50");
    account.figure("Makespan", "2 min");
    account.heading("Users");
    account.table(table());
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
    assert_eq!(account.to_string(), lines.join("\n") + "\n");
}

#[test]
fn caveats_stand_together_under_the_conclusion() {
    let mut account = Account::default();
    account.say("Done.");
    account.caveats(["One."]);
    account.say("Details.");
    account.caveats(["<b>Two</b>."]);
    assert_eq!(account.to_string(), "Done.\n\nCaveat: One.\nCaveat: <b>Two</b>.\n\nDetails.\n");
    assert!(crate::Page::new("", &account).html().contains("Caveat: &lt;b&gt;Two"));
}

#[test]
fn names_stay_text_in_markdown() {
    assert_eq!(table().markdown().lines().nth(3), Some(r"| b\|o\*b | 120.25 s |"));
}

#[test]
fn a_wide_table_wraps_its_widest_column() {
    let (mut account, mut table) = (Account::default(), Table::new(["what", "n"]));
    table.row(["word ".repeat(40), "7".to_owned()]);
    account.table(table);
    let text = account.to_string();
    assert_eq!(text.matches("word").count(), 40);
    assert_eq!(text.lines().map(|line| line.chars().count()).max(), Some(100));
}
