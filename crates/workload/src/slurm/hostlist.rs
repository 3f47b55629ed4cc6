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

/// A host list that stands for these names, in their order.
pub fn compress_hosts<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    // Each pattern is the text before its numbers, the numbers, and the text after them.
    let mut patterns: Vec<(&str, Vec<Numbers>, &str)> = Vec::new();
    for name in names {
        let numbered = name.trim_end_matches(|c: char| !c.is_ascii_digit());
        let before = numbered.trim_end_matches(|c: char| c.is_ascii_digit());
        let (digits, after) = (&numbered[before.len()..], &name[numbered.len()..]);
        let Some(next) = numbers(digits) else {
            patterns.push((name, Vec::new(), ""));
            continue;
        };
        let is_same = |(start, ranges, end): &&mut (&str, Vec<Numbers>, &str)| {
            (*start, *end) == (before, after) && !ranges.is_empty()
        };
        let Some((_, ranges, _)) = patterns.last_mut().filter(is_same) else {
            patterns.push((before, vec![next], after));
            continue;
        };
        let leads_to_it = |range: &&mut Numbers| {
            range.last.checked_add(1) == Some(next.first)
                && format!("{:01$}", next.first, range.width) == digits
        };
        match ranges.last_mut().filter(leads_to_it) {
            Some(range) => range.last = next.first,
            None => ranges.push(next),
        }
    }
    let range = |&Numbers { first, last, width }: &Numbers| match last - first {
        0 => format!("{first:0width$}"),
        _ => format!("{first:0width$}-{last:0width$}"),
    };
    let pattern = |(before, ranges, after): &(&str, Vec<Numbers>, &str)| {
        let inside = Vec::from_iter(ranges.iter().map(range)).join(",");
        if inside.contains([',', '-']) {
            format!("{before}[{inside}]{after}")
        } else {
            format!("{before}{inside}{after}")
        }
    };
    Vec::from_iter(patterns.iter().map(pattern)).join(",")
}
