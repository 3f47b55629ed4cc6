//! The tasks that wait, with each run of identical ones kept as one.

use std::collections::BTreeMap;

use makespan_model::{Task, TaskRef, UserId};

/// What consecutive tasks must share to be kept as one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Request {
    /// Its `submit` counts from the start of the run.
    pub(crate) task: Task,
    pub(crate) user: UserId,
    pub(crate) attempt: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Stretch {
    pub(crate) first: TaskRef,
    pub(crate) last: TaskRef,
    pub(crate) request: Request,
}

impl Stretch {
    #[inline]
    fn holds(&self, name: TaskRef) -> bool {
        (self.first..=self.last).contains(&name)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Backlog {
    /// By their last task. Tasks mostly leave from the front, which then changes no key.
    stretches: BTreeMap<TaskRef, Stretch>,
    /// Kept apart because it may still grow.
    newest: Option<Stretch>,
}

impl Backlog {
    #[inline]
    pub(super) fn holds(&self, name: TaskRef) -> bool {
        self.newest.is_some_and(|newest| newest.holds(name))
            || self.stretches.range(name..).next().is_some_and(|(_, next)| next.holds(name))
    }

    #[inline]
    pub(super) fn push(&mut self, name: TaskRef, request: Request) {
        match &mut self.newest {
            Some(newest) if after(newest.last) == name && newest.request == request => {
                newest.last = name;
            }
            newest => {
                let older = newest.replace(Stretch { first: name, last: name, request });
                self.stretches.extend(older.map(|older| (older.last, older)));
            }
        }
    }

    #[inline]
    pub(super) fn take(&mut self, name: TaskRef) -> Option<Request> {
        let stretch = match &mut self.newest {
            Some(newest) if newest.holds(name) => newest,
            _ => self.stretches.range_mut(name..).next().filter(|(_, next)| next.holds(name))?.1,
        };
        let whole = *stretch;
        stretch.first = after(name);
        if name == whole.last && self.newest.take_if(|newest| newest.last == name).is_none() {
            self.stretches.remove(&name);
        }
        if name > whole.first {
            let last = TaskRef { index: name.index - 1, ..name };
            self.stretches.insert(last, Stretch { last, ..whole });
        }
        Some(whole.request)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Stretch> {
        self.stretches.values().chain(&self.newest)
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
        let request = Request { task: Task::new(1.0), user: user_id(0), attempt: 0 };
        let mut backlog = Backlog::default();
        (0..1000).for_each(|index| backlog.push(name(index), request));
        assert_eq!(backlog.iter().count(), 1);
        for index in [0, 500, 999, 499] {
            assert_eq!(backlog.take(name(index)), Some(request));
            assert_eq!(backlog.take(name(index)), None);
        }
        let left = Vec::from_iter(backlog.iter().map(|run| (run.first.index, run.last.index)));
        assert_eq!(left, [(1, 498), (501, 998)]);
    }
}
