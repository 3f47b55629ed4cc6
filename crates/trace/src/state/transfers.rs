//! The data that has set out and not yet arrived.

use std::collections::{BTreeMap, VecDeque};

use makespan_model::{Endpoint, TaskRef, Transfer};

type Key = (TaskRef, Endpoint, Endpoint, u64);

/// Equal transfers take the same route at the same rate, so they arrive in the order they left.
#[derive(Debug, Default)]
pub(crate) struct OpenTransfers(BTreeMap<Key, VecDeque<(f64, Transfer)>>);

fn key(transfer: &Transfer) -> Key {
    (transfer.task, transfer.src, transfer.dst, transfer.bytes.to_bits())
}

impl OpenTransfers {
    pub(crate) fn send(&mut self, time: f64, transfer: &Transfer) {
        self.0.entry(key(transfer)).or_default().push_back((time, *transfer));
    }

    /// Removes a transfer, and gives the time at which it was sent; none if it never was.
    pub(crate) fn arrive(&mut self, transfer: &Transfer) -> Option<f64> {
        let equals = self.0.get_mut(&key(transfer))?;
        let (sent, _) = equals.pop_front()?;
        if equals.is_empty() {
            self.0.remove(&key(transfer));
        }
        Some(sent)
    }

    /// The transfers under way, each after the time at which it was sent.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &(f64, Transfer)> {
        self.0.values().flatten()
    }
}
