//! Slurm's lists of hosts, such as `n[001-004,010],login`.

use crate::error::quoted;

/// The most names that a host list may stand for.
pub const MOST_NAMES: usize = 1_000_000;

const LONGEST_NAME: usize = 200;

/// The names that a host list stands for, in its order, or else what is wrong with it.
pub fn expand_hosts(list: &str) -> Result<Vec<String>, String> {
    let mut names = Vec::new();
    for pattern in patterns(list) {
        let room = MOST_NAMES - names.len();
        let expanded = expand(pattern, room);
        names.extend(expanded.map_err(|fault| format!("{} {fault}", quoted(pattern)))?);
    }
    Ok(names)
}

/// The parts between those commas and spaces that are outside brackets.
fn patterns(list: &str) -> impl Iterator<Item = &str> {
    let mut is_inside = false;
    let is_separator = move |c: char| {
        is_inside = c == '[' || (is_inside && c != ']');
        !is_inside && (c == ',' || c.is_whitespace())
    };
    list.split(is_separator).filter(|pattern| !pattern.is_empty())
}

/// Numbers from `first` to `last`, padded with zeros to `width`.
struct Numbers {
    first: u64,
    last: u64,
    width: usize,
}

fn expand(pattern: &str, room: usize) -> Result<Vec<String>, String> {
    let mut brackets = Vec::new();
    let mut rest = pattern;
    while let Some((before, after)) = rest.split_once('[') {
        let (inside, after) = after.split_once(']').ok_or("lacks a `]`")?;
        let ranges: Option<Vec<_>> = inside.split(',').map(numbers).collect();
        brackets.push((before, ranges.ok_or("needs rising numbers in brackets, as in n[1-4,7]")?));
        rest = after;
    }
    let texts = || brackets.iter().map(|&(before, _)| before).chain([rest]);
    if texts().any(|text| text.contains(|c: char| c == ']' || c.is_control())) {
        return Err("has a stray `]` or a control character".to_owned());
    }
    let (mut count, mut length) = (1_u128, texts().map(str::len).sum::<usize>());
    for (_, ranges) in &brackets {
        let sizes = ranges.iter().map(|range| u128::from(range.last - range.first) + 1);
        count = count.saturating_mul(sizes.sum());
        let widths = ranges.iter().map(|range| range.width.max(range.last.to_string().len()));
        length += widths.max().unwrap_or(0);
    }
    if count > room as u128 {
        return Err(format!("makes more than the limit of {MOST_NAMES} names"));
    }
    if length > LONGEST_NAME {
        return Err(format!("makes names of more than {LONGEST_NAME} bytes"));
    }
    let mut names = vec![String::new()];
    for (before, ranges) in &brackets {
        let mut longer = Vec::new();
        for start in &names {
            for &Numbers { first, last, width } in ranges {
                longer.extend((first..=last).map(|k| format!("{start}{before}{k:0width$}")));
            }
        }
        names = longer;
    }
    names.iter_mut().for_each(|name| name.push_str(rest));
    Ok(names)
}

fn numbers(range: &str) -> Option<Numbers> {
    let (first, last) = range.split_once('-').unwrap_or((range, range));
    let (first, last) = (first.trim(), last.trim());
    let is_digits = first.bytes().chain(last.bytes()).all(|byte| byte.is_ascii_digit());
    let numbers =
        Numbers { first: first.parse().ok()?, last: last.parse().ok()?, width: first.len() };
    (is_digits && numbers.first <= numbers.last).then_some(numbers)
}
