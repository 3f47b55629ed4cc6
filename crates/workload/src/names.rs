//! The names of the users or partitions in one list of tasks.

use rustc_hash::FxHashMap;

/// Names, numbered in order of appearance.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    pub(crate) names: Vec<String>,
    pub(crate) numbers: FxHashMap<String, u32>,
}

impl Names {
    /// What results call the user of tasks that have none.
    pub(crate) const UNKNOWN: &str = "(unknown)";

    /// The number of a name, which is empty for a task that has none.
    pub fn number(&mut self, name: &str) -> u32 {
        if let Some(&number) = self.numbers.get(name) {
            return number;
        }
        let number = self.names.len() as u32;
        self.names.push(name.to_owned());
        self.numbers.insert(name.to_owned(), number);
        number
    }

    /// The users, for `TaskList::members`: none if no task has a user.
    pub fn into_members(self) -> Vec<String> {
        if self.names == [""] {
            return Vec::new();
        }
        let shown = |name: String| if name.is_empty() { Self::UNKNOWN.to_owned() } else { name };
        self.names.into_iter().map(shown).collect()
    }
}
