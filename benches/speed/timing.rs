//! The CPU time of a function or a program.

use std::hint::black_box;
use std::io;
use std::process::{Command, Stdio};

use cpu_time::ProcessTime;
use wait4::Wait4;

use crate::Result;

const MOST_TRIES: usize = 10;
/// No further try begins once the earlier ones have taken so many seconds.
const TIME_BUDGET: f64 = 3.0;

/// A result, and the seconds that it took.
pub(crate) struct Timed<T> {
    pub(crate) seconds: f64,
    pub(crate) value: T,
}

/// The quickest of several tries, since other work on the machine only ever adds time.
pub(crate) fn best<T>(attempt: impl FnMut() -> Result<Timed<T>>) -> Result<Timed<T>> {
    best_within(TIME_BUDGET, attempt)
}

pub(crate) fn best_within<T>(
    budget: f64,
    mut attempt: impl FnMut() -> Result<Timed<T>>,
) -> Result<Timed<T>> {
    let mut best = attempt()?;
    let mut spent = best.seconds;
    for _ in 1..MOST_TRIES {
        if spent >= budget {
            break;
        }
        let next = attempt()?;
        spent += next.seconds;
        if next.seconds < best.seconds {
            best = next;
        }
    }
    Ok(best)
}

pub(crate) fn best_cpu<T>(mut work: impl FnMut() -> Result<T>) -> Result<Timed<T>> {
    best(|| cpu(&mut work))
}

pub(crate) fn cpu<T>(work: impl FnOnce() -> Result<T>) -> Result<Timed<T>> {
    let start = ProcessTime::now();
    let value = black_box(work()?);
    Ok(Timed { seconds: start.elapsed().as_secs_f64(), value })
}

/// The user and system time of a program, with what it printed.
pub(crate) fn process(command: &mut Command) -> Result<Timed<String>> {
    let mut child = command.stdout(Stdio::piped()).spawn()?;
    let value = io::read_to_string(child.stdout.take().ok_or("there is no pipe")?)?;
    let used = child.wait4()?;
    if !used.status.success() {
        return Err(format!("{command:?} ended with {}", used.status).into());
    }
    Ok(Timed { seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(), value })
}
