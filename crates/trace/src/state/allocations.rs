//! The cores that each task holds. Events do not repeat them, but their lines in a trace do.

use makespan_model::{Event, Part, TaskRef};
use rustc_hash::FxHashMap;

use super::Parts;

#[derive(Debug, Default)]
pub(crate) struct Allocations {
    held: FxHashMap<TaskRef, Parts>,
    released: Parts,
}

impl Allocations {
    /// Takes note of an event, and gives the cores that its task holds or has just given back.
    #[inline]
    pub(crate) fn follow<'a>(&'a mut self, event: &Event<'a>) -> &'a [Part] {
        match *event {
            Event::Assign(name, parts) => {
                self.held.insert(name, Parts::from_slice(parts));
                parts
            }
            Event::Start(name) | Event::End(name, _) => self.held.get(&name).map_or(&[], |p| p),
            Event::Finish(name, ..) | Event::Drop(name, _) => {
                self.released = self.held.remove(&name).unwrap_or_default();
                &self.released
            }
            _ => &[],
        }
    }
}
