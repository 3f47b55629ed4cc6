//! Slurm's `Key=value` settings, and the forms of their values.

use std::path::Path;
use std::rc::Rc;

use makespan_workload::ReadError;
use makespan_workload::slurm::expand_hosts;

pub(super) type Result<T> = std::result::Result<T, ReadError>;

/// One setting, and where it was written.
#[derive(Clone, Debug)]
pub(super) struct Pair {
    pub key: String,
    pub value: String,
    pub file: Rc<Path>,
    pub line: u64,
}

impl Pair {
    /// A fault of its line.
    pub(super) fn error(&self, problem: impl Into<String>, fix: impl Into<String>) -> ReadError {
        ReadError::new(&self.file, problem, fix).on_line(self.line)
    }

    fn expected(&self, what: &str) -> ReadError {
        self.error(format!("cannot read `{}`", self.written()), format!("give {what}"))
    }

    /// As `Key=value`, short and printable.
    pub(super) fn written(&self) -> String {
        match self.value.as_str() {
            "" => brief(&self.key),
            value => brief(&format!("{}={value}", self.key)),
        }
    }

    pub(super) fn has_key(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }

    pub(super) fn is_any(&self, values: &[&str]) -> bool {
        is_any(&self.value, values)
    }

    /// The parts of a list.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        self.value.split(',').map(str::trim).filter(|word| !word.is_empty())
    }

    /// The parts of a list such as `bf_continue,bf_window=60`.
    pub(super) fn options(&self) -> impl Iterator<Item = Self> {
        self.words().map(|word| {
            let (key, value) = word.split_once('=').unwrap_or((word, ""));
            let file = Rc::clone(&self.file);
            Self { key: key.trim().to_owned(), value: value.trim().to_owned(), file, ..*self }
        })
    }

    pub(super) fn whole(&self) -> Result<u32> {
        self.value.parse().map_err(|_| self.expected("a whole number"))
    }

    pub(super) fn number(&self) -> Result<f64> {
        let number = self.value.parse().ok().filter(|number| (0.0..1e15).contains(number));
        number.ok_or_else(|| self.expected("a number of 0 or more"))
    }

    /// Its number, and what the suffix of `4K` stands for, if it has one.
    pub(super) fn scaled(&self) -> Result<(f64, Option<f64>)> {
        let last = self.value.chars().last().unwrap_or_default().to_ascii_uppercase();
        let Some(index) = "KMGTP".find(last) else { return Ok((self.number()?, None)) };
        let value = self.value[..self.value.len() - 1].to_owned();
        let number = Self { value, ..self.clone() }.number();
        let factor = (1_u64 << (10 * (index + 1))) as f64;
        Ok((number.map_err(|_| self.expected("an amount such as 64 or 1.5G"))?, Some(factor)))
    }

    /// A time limit in seconds, rounded up to minutes as Slurm does. None if there is no limit.
    pub(super) fn time(&self) -> Result<Option<u64>> {
        if self.is_any(&["infinite", "unlimited", "-1"]) {
            return Ok(None);
        }
        let seconds = seconds(&self.value)
            .ok_or_else(|| self.expected("minutes, hours:minutes:seconds or days-hours"))?;
        Ok(Some(seconds.next_multiple_of(60)))
    }

    pub(super) fn hosts(&self) -> Result<Vec<String>> {
        expand_hosts(&self.value).map_err(|fault| self.error(fault, "correct the list of nodes"))
    }
}

fn seconds(text: &str) -> Option<u64> {
    let whole = |part: &str| part.parse::<u32>().ok().map(u64::from);
    let (days, clock) = match text.split_once('-') {
        Some((days, clock)) => (Some(whole(days)?), clock),
        None => (None, text),
    };
    let parts = clock.split(':').map(whole).collect::<Option<Vec<_>>>()?;
    let units: &[u64] = if days.is_some() || parts.len() == 3 { &[3600, 60, 1] } else { &[60, 1] };
    let within_day: u64 = parts.iter().zip(units).map(|(part, unit)| part * unit).sum();
    (parts.len() <= 3).then(|| days.unwrap_or(0) * 86_400 + within_day)
}

pub(super) fn is_any(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| word.eq_ignore_ascii_case(known))
}

/// A user's text, made fit for one line of a message or a comment.
pub(super) fn brief(text: &str) -> String {
    const LONGEST: usize = 60;
    let start: String = text.chars().take(LONGEST).collect();
    let rest = if start.len() < text.len() { "…" } else { "" };
    start.replace(char::is_control, " ") + rest
}

/// The settings of a cluster, a node, a partition or a row of a table.
#[derive(Clone, Debug, Default)]
pub(super) struct Record(pub Vec<Pair>);

impl Record {
    /// The last setting of a key, unless it is empty.
    pub(super) fn get(&self, key: &str) -> Option<&Pair> {
        self.any(&[key])
    }

    /// The same for a key with several spellings.
    pub(super) fn any(&self, keys: &[&str]) -> Option<&Pair> {
        self.0.iter().rfind(|pair| is_any(&pair.key, keys)).filter(|pair| !pair.value.is_empty())
    }

    pub(super) fn text(&self, key: &str) -> &str {
        self.get(key).map_or("", |pair| &pair.value)
    }

    pub(super) fn whole(&self, key: &str) -> Result<Option<u32>> {
        self.get(key).map(Pair::whole).transpose()
    }

    /// Whether the list under `key` has any of the `words`.
    pub(super) fn lists(&self, key: &str, words: &[&str]) -> bool {
        self.get(key).is_some_and(|pair| pair.words().any(|word| is_any(word, words)))
    }

    /// Reads a line of `Key=value` or `Key="a value"`, with space between them.
    pub(super) fn parse(text: &str, file: &Rc<Path>, line: u64) -> Result<Self> {
        let (mut pairs, mut rest) = (Vec::new(), text.trim());
        while !rest.is_empty() {
            let Some((key, value, after)) = first_pair(rest) else {
                let problem = format!("`{}` is no setting", brief(rest));
                let fix = "write Key=value, with double quotes around a value that has spaces";
                return Err(ReadError::new(file, problem, fix).on_line(line));
            };
            let (key, value) = (key.to_owned(), value.to_owned());
            pairs.push(Pair { key, value, file: Rc::clone(file), line });
            rest = after.trim_start();
        }
        Ok(Self(pairs))
    }
}

/// The key and value with which `text` begins, and the rest.
fn first_pair(text: &str) -> Option<(&str, &str, &str)> {
    let (key, after) = text.split_once('=')?;
    let key = key.trim_end();
    if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    let start = after.trim_start();
    if let Some(quoted) = start.strip_prefix('"') {
        let (value, rest) = quoted.split_once('"')?;
        return Some((key, value.trim(), rest));
    }
    let (value, rest) = start.split_at(start.find(char::is_whitespace).unwrap_or(start.len()));
    // A partition may have no nodes, as in `Nodes= State=UP`.
    let is_blank = key.eq_ignore_ascii_case("Nodes") && value.contains('=');
    Some(if is_blank { (key, "", start) } else { (key, value, rest) })
}
