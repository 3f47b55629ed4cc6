//! Expressions of node features, as Slurm's `--constraint` has them.

/// Lists of alternatives, of each of which a host needs one.
pub(crate) type Features = Vec<Vec<String>>;

/// No real expression is longer, and a longer one could take long to multiply out.
const MOST_NAMES: usize = 256;

const OPERATORS: [char; 3] = ['&', ',', '|'];

/// What an expression such as `ib&(intel|amd)` asks of each host. None if it is malformed, or
/// counts hosts, as `gpu*2` does.
pub(crate) fn parse_features(text: &str) -> Option<Features> {
    if text.is_empty() {
        return Some(Vec::new());
    }
    let brackets = text.matches(['(', '[']).count();
    let (features, rest) = (brackets <= MOST_NAMES).then(|| expression(text))??;
    rest.is_empty().then_some(features)
}

/// As in Slurm, operators apply from left to right.
fn expression(text: &str) -> Option<(Features, &str)> {
    let (mut all, mut rest) = operand(text)?;
    while let Some(after) = rest.strip_prefix(OPERATORS) {
        let is_choice = rest.starts_with('|');
        let (next, after) = operand(after)?;
        if is_choice {
            let pairs = all.iter().flat_map(|a| next.iter().map(move |b| [&a[..], b].concat()));
            all = pairs.take(MOST_NAMES).collect();
        } else {
            all.extend(next);
        }
        if all.iter().map(Vec::len).sum::<usize>() > MOST_NAMES {
            return None;
        }
        rest = after;
    }
    Some((all, rest))
}

fn operand(text: &str) -> Option<(Features, &str)> {
    let text = text.trim_start();
    for (open, close) in [('(', ')'), ('[', ']')] {
        if let Some(inner) = text.strip_prefix(open) {
            let (features, rest) = expression(inner)?;
            return Some((features, rest.strip_prefix(close)?.trim_start()));
        }
    }
    let is_mark = |c: char| OPERATORS.contains(&c) || "()[]*!".contains(c);
    let (name, rest) = text.split_at(text.find(is_mark).unwrap_or(text.len()));
    (!name.is_empty()).then(|| (vec![vec![name.trim_end().to_owned()]], rest))
}
