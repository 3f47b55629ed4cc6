//! Counts and lists, as sentences need them.

/// With commas between thousands.
pub fn count(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", self::count(count / 1000), count % 1000),
    }
}

/// "1 task", "2 tasks".
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b and c".
pub fn listed(items: impl IntoIterator<Item = String>) -> String {
    let items: Vec<String> = items.into_iter().collect();
    match &items[..] {
        [most @ .., last] if !most.is_empty() => format!("{} and {last}", most.join(", ")),
        _ => items.concat(),
    }
}

/// Lists `some` of `total` things: "a, b and 5 more".
pub fn sample(some: impl IntoIterator<Item = String>, total: u64) -> String {
    let mut items = Vec::from_iter(some);
    let rest = total.saturating_sub(items.len() as u64);
    items.extend((rest > 0).then(|| format!("{} more", count(rest))));
    listed(items)
}

/// With its first letter in upper case.
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
