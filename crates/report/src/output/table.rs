//! The rows of a CSV file as typed columns in memory.

use serde_json::Value;

use super::cell;

/// These columns hold names, even where all of them look like numbers.
const NAMES: [&str; 10] =
    ["task", "user", "host", "hosts", "vm", "link", "partition", "policy", "state", "name"];

/// One of the CSV files of a result, by columns.
#[derive(Clone, Debug, PartialEq)]
pub struct Table {
    name: String,
    columns: Vec<Column>,
}

/// A column of a [`Table`].
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    name: String,
    present: Vec<bool>,
    cells: Cells,
}

/// The values of a [`Column`]. An empty cell has 0, false or no text.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// True or false.
    Flags(Vec<bool>),
    /// Counts.
    Integers(Vec<i64>),
    /// Amounts. A column of only empty cells has this type, unless it is for names.
    Numbers(Vec<f64>),
    /// The text of all cells, and the byte at which each ends.
    Text(String, Vec<usize>),
}

impl Table {
    pub(super) fn new(file: &str, header: impl Iterator<Item = String>) -> Self {
        let name = file.trim_end_matches(".csv").to_owned();
        Self { name, columns: header.map(Column::new).collect() }
    }

    /// The name of its file, without `.csv`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its columns, in the order of the file.
    pub fn columns(&self) -> &[Column] {
        &self.columns
    }

    /// The column with this heading.
    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    /// Adds a row. Lists within it stand for their cells.
    pub(super) fn push(&mut self, row: Value) {
        fn fill(columns: &mut std::slice::IterMut<'_, Column>, value: Value) {
            match value {
                Value::Array(values) => values.into_iter().for_each(|value| fill(columns, value)),
                _ => columns.next().expect("a row is as wide as its header").push(value),
            }
        }
        fill(&mut self.columns.iter_mut(), row);
    }
}

impl Column {
    fn new(name: String) -> Self {
        let is_names = NAMES.contains(&name.as_str());
        let cells = if is_names {
            Cells::Text(String::new(), Vec::new())
        } else {
            Cells::Numbers(Vec::new())
        };
        Self { name, present: Vec::new(), cells }
    }

    /// Its heading.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// For each row, whether its cell has a value.
    pub fn present(&self) -> &[bool] {
        &self.present
    }

    /// The values.
    pub fn cells(&self) -> &Cells {
        &self.cells
    }

    fn push(&mut self, value: Value) {
        let value = match value {
            Value::String(text) if text.is_empty() => Value::Null,
            // The values of a varied key come as text.
            Value::String(text) if !matches!(self.cells, Cells::Text(..)) => text
                .parse()
                .ok()
                .filter(|value: &Value| value.is_number() || value.is_boolean())
                .unwrap_or(Value::String(text)),
            other => other,
        };
        if !value.is_null() {
            self.make_room_for(&value);
        }
        self.present.push(!value.is_null());
        match &mut self.cells {
            Cells::Flags(flags) => flags.push(value.as_bool().unwrap_or_default()),
            Cells::Integers(integers) => integers.push(value.as_i64().unwrap_or_default()),
            Cells::Numbers(numbers) => numbers.push(value.as_f64().unwrap_or_default()),
            Cells::Text(text, ends) => {
                match &value {
                    Value::Null => {}
                    Value::String(guarded) => text.push_str(unguarded(guarded)),
                    other => text.push_str(&other.to_string()),
                }
                ends.push(text.len());
            }
        }
    }

    /// Changes the type to one that holds both `value` and the earlier cells.
    fn make_room_for(&mut self, value: &Value) {
        let rows = self.present.len();
        self.cells = match &self.cells {
            Cells::Text(..) => return,
            Cells::Flags(_) if value.is_boolean() => return,
            Cells::Integers(_) if value.is_i64() => return,
            Cells::Numbers(_) if value.is_f64() => return,
            _ if value.is_boolean() && self.is_empty() => Cells::Flags(vec![false; rows]),
            _ if value.is_i64() && self.is_empty() => Cells::Integers(vec![0; rows]),
            Cells::Numbers(_) if value.is_number() => return,
            Cells::Integers(integers) if value.is_number() => {
                Cells::Numbers(integers.iter().map(|&integer| integer as f64).collect())
            }
            Cells::Flags(flags) => self.as_text(flags),
            Cells::Integers(integers) => self.as_text(integers),
            Cells::Numbers(numbers) => self.as_text(numbers),
        };
    }

    fn is_empty(&self) -> bool {
        // From the end, where a value is found at once if the column is mostly full.
        !self.present.iter().rev().any(|&is_present| is_present)
    }

    fn as_text(&self, values: &[impl ToString]) -> Cells {
        let (mut text, mut ends) = (String::new(), Vec::new());
        for (value, &is_present) in values.iter().zip(&self.present) {
            text.extend(is_present.then(|| value.to_string()));
            ends.push(text.len());
        }
        Cells::Text(text, ends)
    }
}

/// Text as it was before [`cell`] guarded it against spreadsheets.
fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|&bare| cell(bare) == text).unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn cells(name: &str, values: Value) -> Cells {
        let mut column = Column::new(name.to_owned());
        values.as_array().unwrap().iter().for_each(|value| column.push(value.clone()));
        column.cells
    }

    #[test]
    fn a_column_takes_the_narrowest_type_that_holds_all_its_cells() {
        assert_eq!(cells("x", json!([null, 2, "3"])), Cells::Integers(vec![0, 2, 3]));
        assert_eq!(cells("x", json!([2, "", 0.5, 1])), Cells::Numbers(vec![2.0, 0.0, 0.5, 1.0]));
        assert_eq!(cells("x", json!([null, true])), Cells::Flags(vec![false, true]));
        assert_eq!(cells("x", json!([1, null, "a"])), Cells::Text("1a".into(), vec![1, 1, 2]));
        assert_eq!(cells("x", json!([null])), Cells::Numbers(vec![0.0]));
    }

    #[test]
    fn names_stay_as_they_were_written() {
        let names = json!(["007", cell("=a"), "'b"]);
        assert_eq!(cells("task", names), Cells::Text("007=a'b".into(), vec![3, 5, 7]));
    }
}
