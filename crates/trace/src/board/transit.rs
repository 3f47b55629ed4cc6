//! The data that has set out and not yet arrived.

use std::collections::{BTreeMap, VecDeque};

use makespan_engine::Passage;
use makespan_model::{Endpoint, TaskRef};

type Key = (TaskRef, Endpoint, Endpoint, u64);

/// Equal passages take the same route at the same rate, so they arrive in the order they left.
#[derive(Debug, Default)]
pub(crate) struct Transit(BTreeMap<Key, VecDeque<(f64, Passage)>>);

fn key(passage: &Passage) -> Key {
    (passage.task, passage.src, passage.dst, passage.bytes.to_bits())
}

impl Transit {
    pub(crate) fn send(&mut self, time: f64, passage: &Passage) {
        self.0.entry(key(passage)).or_default().push_back((time, *passage));
    }

    /// Gives the time at which it set out, if it did.
    pub(crate) fn arrive(&mut self, passage: &Passage) -> Option<f64> {
        let equals = self.0.get_mut(&key(passage))?;
        let (sent, _) = equals.pop_front()?;
        if equals.is_empty() {
            self.0.remove(&key(passage));
        }
        Some(sent)
    }

    /// Each with the time at which it set out.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &(f64, Passage)> {
        self.0.values().flatten()
    }
}
