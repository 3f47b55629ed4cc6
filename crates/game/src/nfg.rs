//! Export to the strategic-form file of Gambit.

use std::collections::HashSet;
use std::io::{self, Write};

use crate::cost::PENALTIES;
use crate::table::Table;

/// Writes `table` as a Gambit `.nfg` file, given a name and the strategy labels of each player.
///
/// There is one line for each of [`Shape::full_profiles`](crate::Shape::full_profiles), so count
/// those first. Payoffs are negated costs. The format has no infinity: an infinite cost becomes the
/// least finite one plus 10⁹ times the range of the finite ones, and the file's comment says so.
/// In names, quotes are escaped, a backslash becomes `/`, and anything else outside printable ASCII
/// becomes `?`, so that no reader can lose its place. Gambit wants labels to be distinct, not empty
/// and singly spaced, so spaces are tidied and a number is added where one is needed.
pub fn write_nfg(
    table: &Table,
    title: &str,
    players: &[String],
    strategies: &[Vec<String>],
    mut out: impl Write,
) -> io::Result<()> {
    let shape = table.shape();
    let counts = (0..shape.players()).map(|player| shape.strategies(player));
    if players.len() != shape.players() || !strategies.iter().map(Vec::len).eq(counts) {
        let message = "every player needs a name, and every strategy a label";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
    }
    writeln!(out, "NFG 1 R {} {}", quoted(&readable(title)), list(players))?;
    let strategies: Vec<_> = strategies.iter().map(|labels| list(labels)).collect();
    writeln!(out, "{{ {} }}", strategies.join("\n  "))?;
    let caveat = if table.is_finite() { "" } else { " The lowest stands for an infinite cost." };
    writeln!(out, "\"Payoffs are negated costs.{caveat}\"\n")?;

    let [.., harshest] = PENALTIES;
    let finite = table.penalised(harshest);
    for profile in shape.full_profiles() {
        // Subtracting from zero avoids printing "-0".
        let payoff = |player| (0.0 - finite.cost(&profile, player)).to_string();
        writeln!(out, "{}", Vec::from_iter((0..shape.players()).map(payoff)).join(" "))?;
    }
    Ok(())
}

fn list(names: &[String]) -> String {
    let mut taken = HashSet::from([String::new()]);
    let label = |(number, name): (usize, &String)| {
        let mut label = readable(name);
        while !taken.insert(label.clone()) {
            label = readable(&format!("{label} #{number}"));
        }
        quoted(&label)
    };
    format!("{{ {} }}", Vec::from_iter((1..).zip(names).map(label)).join(" "))
}

fn readable(name: &str) -> String {
    let printable = name.replace('\\', "/").replace(|c| !(' '..='~').contains(&c), "?");
    Vec::from_iter(printable.split_whitespace()).join(" ")
}

fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('"', "\\\""))
}
