//! The program that this process is: how to start it again, and how to tell it from others.

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::header::read;
use crate::Error;

/// A command line that is not a file of its own, because an interpreter runs it. Saved runs are
/// reused only by the same program, and Slurm's jobs and `measure`'s workers start it again.
#[derive(Clone, Debug)]
pub struct Program {
    command: Vec<OsString>,
    files: Vec<PathBuf>,
}

impl Program {
    /// The one that the words of `command` start, and whose code is in `files`. Without words, it
    /// cannot be started again.
    pub fn new(command: Vec<OsString>, files: Vec<PathBuf>) -> Self {
        Self { command, files }
    }
}

struct Identity {
    declared: Option<Program>,
    checksum: Option<Result<String, String>>,
}

fn identity() -> MutexGuard<'static, Identity> {
    static IDENTITY: Mutex<Identity> = Mutex::new(Identity { declared: None, checksum: None });
    IDENTITY.lock().unwrap_or_else(PoisonError::into_inner)
}

/// From now on this process is `program`, and not its executable.
pub fn declare_program(program: Program) {
    *identity() = Identity { declared: Some(program), checksum: None };
}

fn current(declared: Option<&Program>) -> Result<Program, String> {
    if let Some(declared) = declared {
        return Ok(declared.clone());
    }
    let executable = std::env::current_exe()
        .map_err(|error| format!("this program's file cannot be found: {error}"))?;
    Ok(Program::new(vec![executable.clone().into()], vec![executable]))
}

/// The words that start this program from any folder; at least one.
pub fn program_command() -> Result<Vec<OsString>, Error> {
    let Program { command, .. } = current(identity().declared.as_ref()).map_err(Error::Invalid)?;
    if command.is_empty() {
        let why = "this program cannot start itself again: make it a script that passes on its own \
                   arguments";
        return Err(Error::Invalid(why.to_owned()));
    }
    Ok(command)
}

/// The words by which the user would start it.
pub(crate) fn typed_command() -> Vec<String> {
    let words = match &identity().declared {
        Some(declared) => declared.command.clone(),
        None => Vec::from_iter(std::env::args_os().next()),
    };
    words.iter().map(|word| word.display().to_string()).collect()
}

/// The version, and a checksum of the files that hold the code, a user's own policies included.
pub(crate) fn program() -> Result<String, Error> {
    let Identity { declared, checksum } = &mut *identity();
    let identify = || {
        let (mut checksum, mut length) = (crc32fast::Hasher::new(), 0);
        for file in current(declared.as_ref())?.files {
            length += read(&file, |bytes| checksum.update(bytes))?;
        }
        Ok(format!("{}+{length:x}.{:08x}", env!("CARGO_PKG_VERSION"), checksum.finalize()))
    };
    checksum.get_or_insert_with(identify).clone().map_err(Error::Invalid)
}
