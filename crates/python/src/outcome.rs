//! The result of any study.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use makespan::{Caveat, CaveatKind, Cells, Error, Progress, SavedFiles, Table};
use pyo3::prelude::*;
use pyo3::types::PyBytes;

use crate::call::Call;
use crate::policy::PythonPolicy;

/// What all results of the library have, without sharing a trait there.
pub(crate) trait Studied: ToString + Send + Sync + 'static {
    fn json(&self) -> String;
    fn caveats(&self) -> &[Caveat];
    fn html(&self) -> Result<String, Error>;
    fn tables(&self) -> Result<Vec<Table>, Error>;
    fn save(&self, folder: &Path) -> Result<SavedFiles, Error>;

    fn tasks(&self) -> Result<Option<Table>, Error> {
        Ok(None)
    }

    fn has_tasks(&self) -> bool {
        false
    }

    fn stall(&self) -> Option<String> {
        None
    }
}

macro_rules! studied {
    ($($name:ident { $($own:item)* })*) => {$(
        impl Studied for makespan::$name {
            fn json(&self) -> String {
                serde_json::to_string(self).expect("results have a JSON")
            }

            fn caveats(&self) -> &[Caveat] {
                self.caveats()
            }

            fn html(&self) -> Result<String, Error> {
                self.html()
            }

            fn tables(&self) -> Result<Vec<Table>, Error> {
                self.tables()
            }

            fn save(&self, folder: &Path) -> Result<SavedFiles, Error> {
                self.save(folder)
            }

            $($own)*
        }
    )*};
}

studied! {
    Run {
        fn tasks(&self) -> Result<Option<Table>, Error> {
            self.tasks().map(Some)
        }

        fn has_tasks(&self) -> bool {
            self.has_tasks()
        }

        fn stall(&self) -> Option<String> {
            self.stall()
        }
    }
    Replay {
        fn tasks(&self) -> Result<Option<Table>, Error> {
            self.tasks().map(Some)
        }
    }
    Audit {}
    Calibration {}
    Comparison {}
    Diff {}
    Fit {}
    Game {}
    Sweep {}
    Torus {}
    Tuning {}
    Verification {}
}

#[pyclass(frozen, module = "makespan._native")]
pub(crate) struct Outcome {
    result: Arc<dyn Studied>,
    #[pyo3(get)]
    json: String,
    /// What the command line would warn of.
    #[pyo3(get)]
    warnings: Vec<String>,
    /// Saving may simulate again, which the call that made the result has to see to.
    call: Arc<Call>,
    policies: Vec<Arc<PythonPolicy>>,
}

impl Outcome {
    pub(crate) fn new(
        (result, files): (impl Studied, Option<SavedFiles>),
        call: &Arc<Call>,
        policies: &[Arc<PythonPolicy>],
    ) -> Self {
        // A scenario's own were shown as it was read.
        let caveats = result.caveats().iter().filter(|caveat| caveat.kind != CaveatKind::Scenario);
        let warnings = caveats
            .map(|caveat| caveat.message.clone())
            .chain(result.stall())
            .chain(files.iter().flat_map(SavedFiles::warnings))
            .collect();
        let (call, policies) = (Arc::clone(call), policies.to_vec());
        Self { json: result.json(), warnings, result: Arc::new(result), call, policies }
    }

    /// Does a study on so many threads, and waits for it.
    pub(crate) fn of<R: Studied>(
        py: Python<'_>,
        (threads, policies): (Option<usize>, &[Arc<PythonPolicy>]),
        study: impl FnOnce(makespan::Simulator, &dyn Progress) -> Result<(R, Option<SavedFiles>), Error>
        + Send
        + 'static,
    ) -> PyResult<Self> {
        let call = Call::new();
        let (own, kept) = (Arc::clone(&call), policies.to_vec());
        call.wait(py, (threads, policies), move || {
            Ok(Self::new(study(own.simulator(&kept), &*own)?, &own, &kept))
        })
    }

    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&dyn Studied) -> Result<T, Error> + Send + 'static,
    ) -> PyResult<T> {
        let result = Arc::clone(&self.result);
        self.call.wait(py, (None, &self.policies), move || question(&*result))
    }
}

#[pymethods]
impl Outcome {
    #[getter]
    fn is_spent(&self) -> bool {
        self.call.is_cancelled()
    }

    #[getter]
    fn has_tasks(&self) -> bool {
        self.result.has_tasks()
    }

    fn text(&self) -> String {
        self.result.to_string()
    }

    fn html(&self, py: Python<'_>) -> PyResult<String> {
        self.ask(py, |result| result.html())
    }

    fn tables<'py>(&self, py: Python<'py>) -> PyResult<Vec<(String, Columns<'py>)>> {
        let tables = self.ask(py, |result| result.tables())?;
        Ok(tables.iter().map(|table| (table.name().to_owned(), columns(py, table))).collect())
    }

    fn tasks<'py>(&self, py: Python<'py>) -> PyResult<Columns<'py>> {
        let tasks = self.ask(py, |result| result.tasks())?;
        Ok(tasks.map(|table| columns(py, &table)).unwrap_or_default())
    }

    fn save(&self, py: Python<'_>, folder: PathBuf) -> PyResult<(Vec<PathBuf>, Vec<String>)> {
        self.ask(py, move |result| result.save(&folder).map(|it| (it.paths(), it.warnings())))
    }
}

/// Each column's name, Arrow type and length, and its buffers in Arrow's layout.
pub(crate) type Columns<'py> = Vec<(String, &'static str, usize, Vec<Bound<'py, PyBytes>>)>;

pub(crate) fn columns<'py>(py: Python<'py>, table: &Table) -> Columns<'py> {
    let column = |column: &makespan::Column| {
        let (kind, values) = match column.cells() {
            Cells::Flags(flags) => ("bool", vec![bits(flags)]),
            Cells::Integers(all) => ("int64", vec![words(all.iter().map(|it| it.to_ne_bytes()))]),
            Cells::Numbers(all) => ("float64", vec![words(all.iter().map(|it| it.to_ne_bytes()))]),
            Cells::Text(text, ends) => {
                let offsets = [0].iter().chain(ends).map(|&end| (end as u64).to_ne_bytes());
                ("large_string", vec![words(offsets), text.as_bytes().to_vec()])
            }
        };
        let buffers = [bits(column.present())].into_iter().chain(values);
        let buffers = buffers.map(|bytes| PyBytes::new(py, &bytes)).collect();
        (column.name().to_owned(), kind, column.present().len(), buffers)
    };
    table.columns().iter().map(column).collect()
}

fn words(words: impl Iterator<Item = [u8; 8]>) -> Vec<u8> {
    Vec::from_iter(words).into_flattened()
}

fn bits(flags: &[bool]) -> Vec<u8> {
    let byte =
        |flags: &[bool]| flags.iter().rev().fold(0, |byte, &flag| byte << 1 | u8::from(flag));
    flags.chunks(8).map(byte).collect()
}
