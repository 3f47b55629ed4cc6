//! The tasks that wait, with consecutive identical ones stored as one range.

use std::collections::BTreeMap;

use makespan_model::{Task, TaskRef, UserId};

/// What consecutive tasks must share to be kept as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Submission {
    /// Its `submit` counts from the start of the run.
    pub(crate) task: Task,
    pub(crate) user: UserId,
    pub(crate) attempt: u32,
    pub(crate) preemptions: u32,
}

/// Consecutive tasks that were submitted alike.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TaskRange {
    pub(crate) first: TaskRef,
    pub(crate) last: TaskRef,
    pub(crate) submission: Submission,
}

impl TaskRange {
    #[inline]
    fn holds(&self, name: TaskRef) -> bool {
        (self.first..=self.last).contains(&name)
    }
}

#[derive(Debug, Default)]
pub(crate) struct WaitingTasks {
    /// By their last task. Tasks mostly leave from the front, which then changes no key.
    ranges: BTreeMap<TaskRef, TaskRange>,
    /// Kept apart because it may still grow.
    newest: Option<TaskRange>,
}

impl WaitingTasks {
    #[inline]
    pub(super) fn holds(&self, name: TaskRef) -> bool {
        self.newest.is_some_and(|newest| newest.holds(name))
            || self.ranges.range(name..).next().is_some_and(|(_, next)| next.holds(name))
    }

    #[inline]
    pub(super) fn push(&mut self, name: TaskRef, submission: Submission) {
        match &mut self.newest {
            Some(newest) if after(newest.last) == name && newest.submission == submission => {
                newest.last = name;
            }
            newest => {
                let older = newest.replace(TaskRange { first: name, last: name, submission });
                self.ranges.extend(older.map(|older| (older.last, older)));
            }
        }
    }

    /// Removes a task. One from the middle of a range splits it in two.
    #[inline]
    pub(super) fn take(&mut self, name: TaskRef) -> Option<Submission> {
        let range = match &mut self.newest {
            Some(newest) if newest.holds(name) => newest,
            _ => self.ranges.range_mut(name..).next().filter(|(_, next)| next.holds(name))?.1,
        };
        let whole = *range;
        range.first = after(name);
        if name == whole.last && self.newest.take_if(|newest| newest.last == name).is_none() {
            self.ranges.remove(&name);
        }
        if name > whole.first {
            let last = TaskRef { index: name.index - 1, ..name };
            self.ranges.insert(last, TaskRange { last, ..whole });
        }
        Some(whole.submission)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &TaskRange> {
        self.ranges.values().chain(&self.newest)
    }
}

#[inline]
fn after(name: TaskRef) -> TaskRef {
    TaskRef { index: name.index + 1, ..name }
}

#[cfg(test)]
mod tests {
    use makespan_model::user_id;

    use super::*;

    #[test]
    fn identical_tasks_take_one_entry_until_one_leaves_from_the_middle() {
        let name = |index| TaskRef { source: 0, index };
        let submission =
            Submission { task: Task::new(1.0), user: user_id(0), attempt: 0, preemptions: 0 };
        let mut waiting = WaitingTasks::default();
        (0..1000).for_each(|index| waiting.push(name(index), submission));
        assert_eq!(waiting.iter().count(), 1);
        for index in [0, 500, 999, 499] {
            assert_eq!(waiting.take(name(index)), Some(submission));
            assert_eq!(waiting.take(name(index)), None);
        }
        let left =
            Vec::from_iter(waiting.iter().map(|range| (range.first.index, range.last.index)));
        assert_eq!(left, [(1, 498), (501, 998)]);
    }
}
