//! What has been made of data files, kept so that a sweep parses each only once.

use std::sync::{Arc, Weak};

use makespan_model::{Naming, TaskList};
use makespan_stats::MessageModel;
use makespan_workload::{CarbonFile, Log, Offer, ReadError, ReadOptions, ReplayOptions};

use super::cloud::Requests;
use super::estimates::Estimates;
use super::plan::Row;
use crate::diagnostic::Result;
use crate::keys::Kind;

/// The results of parsing one file, each keyed by all the options that it depends on.
#[derive(Default)]
pub(crate) struct Parsed {
    pub(super) lists: Memo<(ListKind, ReadOptions), ParsedList>,
    /// By reference speed.
    pub(super) workflows: Memo<(f64, ReadOptions), ParsedWorkflow>,
    pub(super) logs: Memo<(Kind, ReadOptions), Arc<Log>>,
    pub(super) plans: Memo<ReadOptions, (Arc<[Row]>, Option<ReadError>)>,
    pub(super) models: Memo<ReadOptions, MessageModel>,
    pub(super) carbon: Memo<ReadOptions, CarbonFile>,
    pub(super) loads: Memo<ReadOptions, Arc<[f64]>>,
    pub(super) requests: Memo<ReadOptions, Requests>,
    pub(super) derived: DerivedLists,
}

/// What a file is read as, with the names of hosts and VMs where the result depends on them.
#[derive(Clone, PartialEq)]
pub(super) enum ListKind {
    /// With the platform's names, if any task is pinned.
    Tasks(Option<Arc<[Naming]>>),
    Flows(Arc<[Naming]>),
    Etc(Arc<[Naming]>),
}

/// A shared [`WorkflowFile`](makespan_workload::WorkflowFile).
#[derive(Clone)]
pub(super) enum ParsedWorkflow {
    Graph(Arc<TaskList>),
    Jobs(Arc<Log>),
}

/// The tasks of a file, with its warnings of numbers that seem to lack a unit.
#[derive(Clone)]
pub(super) struct ParsedList {
    pub list: Arc<TaskList>,
    pub tiny_memory: Option<ReadError>,
    pub tiny_work: Option<ReadError>,
}

impl From<TaskList> for ParsedList {
    fn from(list: TaskList) -> Self {
        Self { list: Arc::new(list), tiny_memory: None, tiny_work: None }
    }
}

/// A small cache whose keys need only be comparable.
pub(super) struct Memo<K, V>(Vec<(K, V)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: PartialEq, V: Clone> Memo<K, V> {
    pub(super) fn get(&self, key: &K) -> Option<V> {
        self.0.iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
    }

    pub(super) fn insert(&mut self, key: K, value: V) -> V {
        self.0.push((key, value.clone()));
        value
    }

    pub(super) fn get_or_make(&mut self, key: K, make: impl FnOnce() -> Result<V>) -> Result<V> {
        match self.get(&key) {
            Some(value) => Ok(value),
            None => Ok(self.insert(key, make()?)),
        }
    }
}

/// How a list of tasks was derived from a parsed file.
#[derive(PartialEq)]
pub(super) enum Derivation {
    Replay(Kind, ReadOptions, ReplayOptions),
    Table {
        list: (ListKind, ReadOptions),
        /// The speed at which its durations hold.
        speed: Option<f64>,
        estimates: Estimates,
        partitions: Vec<String>,
        /// If its tasks have constraints.
        offer: Option<Offer>,
    },
}

/// Lists derived from a parsed file. They are cheap to derive again, so they last only while in
/// use.
#[derive(Default)]
pub(super) struct DerivedLists(Memo<Derivation, Weak<TaskList>>);

impl DerivedLists {
    pub(super) fn get_or_make(
        &mut self,
        key: Derivation,
        make: impl FnOnce() -> Result<TaskList>,
    ) -> Result<Arc<TaskList>> {
        self.0.0.retain(|(_, list)| list.strong_count() > 0);
        if let Some(list) = self.0.get(&key).as_ref().and_then(Weak::upgrade) {
            return Ok(list);
        }
        let list = Arc::new(make()?);
        self.0.insert(key, Arc::downgrade(&list));
        Ok(list)
    }
}
