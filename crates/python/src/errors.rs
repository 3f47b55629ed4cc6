//! The library's errors as Python's exceptions.

use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::{PyErr, import_exception};

import_exception!(makespan._errors, Error);
import_exception!(makespan._errors, InputError);
import_exception!(makespan._errors, ActionError);
import_exception!(makespan._errors, ExpiredError);

pub(crate) fn exception(error: &makespan::Error) -> PyErr {
    if error.is_cancelled() {
        PyKeyboardInterrupt::new_err(())
    } else if error.is_bad_input() {
        InputError::new_err(error.to_string())
    } else if error.is_breach() {
        ActionError::new_err(error.to_string())
    } else {
        Error::new_err(error.to_string())
    }
}

pub(crate) fn refused(why: makespan::Refused) -> PyErr {
    ActionError::new_err(format!("the policy {why}"))
}
