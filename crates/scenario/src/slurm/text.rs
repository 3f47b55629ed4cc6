//! The text of a scenario as it is written, in which users' text stays text.

use std::fmt::Display;

const WIDTH: usize = 100;

#[derive(Default)]
pub(super) struct Text(pub String);

impl Text {
    pub(super) fn line(&mut self, line: &str) {
        self.0 += line;
        self.0.push('\n');
    }

    /// A comment, of as many lines as it needs. Those after the first begin with `indent`.
    pub(super) fn comment(&mut self, comment: &str, indent: &str) {
        let mut line = "#".to_owned();
        for word in comment.split(|c: char| c == ' ' || c.is_control()) {
            if line.len() + word.len() >= WIDTH {
                self.line(&line);
                line = format!("#{indent}");
            }
            line = format!("{line} {word}");
        }
        self.line(&line);
    }

    /// Begins an entry of a list, under a comment unless that is empty.
    pub(super) fn entry(&mut self, list: &str, comment: &str) {
        self.line("");
        if !comment.is_empty() {
            self.comment(comment, "");
        }
        self.line(&format!("[[{list}]]"));
    }

    /// `value` is TOML already.
    pub(super) fn key(&mut self, key: &str, value: impl Display) {
        self.line(&format!("{key} = {value}"));
    }

    pub(super) fn keys(&mut self, keys: &Keys) {
        keys.0.iter().for_each(|(key, value)| self.key(key, value));
    }
}

/// Keys with their values in TOML.
#[derive(Default)]
pub(super) struct Keys(Vec<(&'static str, String)>);

impl Keys {
    /// Gives a key its value, if there is one.
    pub(super) fn set(&mut self, key: &'static str, value: Option<impl Display>) {
        if let Some(value) = value {
            self.0.retain(|(known, _)| *known != key);
            self.0.push((key, value.to_string()));
        }
    }

    /// As a table on one line, unless it is empty.
    pub(super) fn inline(&self) -> Option<String> {
        let pairs = Vec::from_iter(self.0.iter().map(|(key, value)| format!("{key} = {value}")));
        (!pairs.is_empty()).then(|| format!("{{ {} }}", pairs.join(", ")))
    }
}

pub(super) fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

pub(super) fn strings(texts: impl IntoIterator<Item: AsRef<str>>) -> String {
    let texts = Vec::from_iter(texts.into_iter().map(|text| string(text.as_ref())));
    format!("[{}]", texts.join(", "))
}

/// In the largest unit that keeps it whole.
pub(super) fn duration(seconds: u64) -> String {
    let mut units = [(86_400, "d"), (3600, "h"), (60, "min")].into_iter();
    let fitting = units.find(|&(size, _)| seconds > 0 && seconds.is_multiple_of(size));
    let (size, unit) = fitting.unwrap_or((1, "s"));
    format!("\"{} {unit}\"", seconds / size)
}

/// What Slurm calls megabytes.
pub(super) fn mebibytes(amount: impl Display) -> String {
    format!("\"{amount} MiB\"")
}
