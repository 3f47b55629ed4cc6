//! One call from Python into the library: its threads, its interruption, and what a policy raised.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use makespan::{Progress, Simulator};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::{Error, InputError, exception};
use crate::policy::PythonPolicy;

/// Between two looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(20);
/// How long work that is cancelled is waited for. What cannot stop, such as drawing, ends unseen.
const GRACE: Duration = Duration::from_millis(400);
/// That of a main thread, on which the command line and Python's recursion limit count.
const STACK_BYTES: usize = 8 << 20;

pub(crate) struct Call {
    is_cancelled: AtomicBool,
    /// The first exception of a policy or a signal handler.
    raised: Mutex<Option<PyErr>>,
    /// Whether it works on the caller's own thread, which then has to look for signals itself.
    is_inline: AtomicBool,
    last_poll: Mutex<Instant>,
    is_turn_taken: Mutex<bool>,
    turn_ended: Condvar,
}

/// What these locks guard is whole at every step.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Call {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            is_cancelled: AtomicBool::new(false),
            raised: Mutex::new(None),
            is_inline: AtomicBool::new(false),
            last_poll: Mutex::new(Instant::now()),
            is_turn_taken: Mutex::new(false),
            turn_ended: Condvar::new(),
        })
    }

    /// The built-in policies and these, all of which heed this call.
    pub(crate) fn simulator(self: &Arc<Self>, policies: &[Arc<PythonPolicy>]) -> Simulator {
        let own = policies.iter().map(|policy| policy.bind(self));
        let call = Arc::clone(self);
        own.fold(Simulator::new(), Simulator::policy).cancel_when(move || call.poll())
    }

    /// Ends the call with this exception, unless an earlier one does.
    pub(crate) fn raise(&self, exception: PyErr) {
        // The later one is dropped outside the lock, since that can run Python code.
        let mut later = Some(exception);
        let mut raised = lock(&self.raised);
        if !self.is_cancelled.swap(true, Relaxed) {
            *raised = later.take();
        }
    }

    /// Fails once the call has been given up.
    #[inline]
    pub(crate) fn check(&self) -> PyResult<()> {
        if self.is_cancelled() { Err(PyKeyboardInterrupt::new_err(())) } else { Ok(()) }
    }

    /// Does `work` on this thread, where debuggers work and Ctrl-C reaches a policy's own code.
    pub(crate) fn inline<T>(
        &self,
        work: impl FnOnce() -> Result<T, makespan::Error>,
    ) -> PyResult<T> {
        self.is_inline.store(true, Relaxed);
        let result = work();
        self.is_inline.store(false, Relaxed);
        self.conclude(result)
    }

    /// Does `work` on so many threads, by default one for each core, and waits without the GIL. It
    /// may call the `policies`.
    pub(crate) fn wait<T: Send + 'static>(
        &self,
        py: Python<'_>,
        (threads, policies): (Option<usize>, &[Arc<PythonPolicy>]),
        work: impl FnOnce() -> Result<T, makespan::Error> + Send + 'static,
    ) -> PyResult<T> {
        let (pool, workers) = pool(threads, !policies.is_empty())?;
        let (sender, receiver) = mpsc::channel();
        pool.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
        let receiver = Mutex::new(receiver);
        let mut deadline = None;
        loop {
            match py.detach(|| lock(&receiver).recv_timeout(POLL)) {
                Ok(Ok(result)) => {
                    // None may be left for a fork, or for the interpreter's end.
                    drop(pool);
                    py.detach(|| workers.into_iter().for_each(|worker| _ = worker.join()));
                    return self.conclude(result);
                }
                Ok(Err(panic)) => resume_unwind(panic),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => unreachable!("the work always answers"),
            }
            if let Err(interrupt) = py.check_signals() {
                self.raise(interrupt);
            }
            if self.is_cancelled()
                && *deadline.get_or_insert_with(|| Instant::now() + GRACE) <= Instant::now()
            {
                return Err(self.take_raised().unwrap_or_else(|| PyKeyboardInterrupt::new_err(())));
            }
        }
    }

    /// Waits until no other run of this call is in a Python policy. Two at once would pass the GIL
    /// to and fro at every decision, and take several times as long as one after the other.
    pub(crate) fn take_turn(self: &Arc<Self>) -> Turn {
        let taken = self.turn_ended.wait_while(lock(&self.is_turn_taken), |is_taken| *is_taken);
        *taken.unwrap_or_else(PoisonError::into_inner) = true;
        Turn(Arc::clone(self))
    }

    fn conclude<T>(&self, result: Result<T, makespan::Error>) -> PyResult<T> {
        self.take_raised().map_or_else(|| result.map_err(|error| exception(&error)), Err)
    }

    fn take_raised(&self) -> Option<PyErr> {
        lock(&self.raised).take()
    }

    fn poll(&self) -> bool {
        if self.is_inline.load(Relaxed) && lock(&self.last_poll).elapsed() >= POLL {
            *lock(&self.last_poll) = Instant::now();
            Python::attach(|py| {
                // Under a standing order no Python code runs that would let other threads in.
                py.detach(|| ());
                py.check_signals().unwrap_or_else(|interrupt| self.raise(interrupt));
            });
        }
        self.is_cancelled()
    }
}

impl Progress for Call {
    fn expect(&self, _: u64) {}

    fn advance(&self, _: u64) {}

    #[inline]
    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Relaxed)
    }
}

pub(crate) struct Turn(Arc<Call>);

impl Drop for Turn {
    fn drop(&mut self) {
        *lock(&self.0.is_turn_taken) = false;
        self.0.turn_ended.notify_one();
    }
}

/// Each call has threads of its own: a shared pool would be dead in a forked process.
fn pool(threads: Option<usize>, calls_python: bool) -> PyResult<(ThreadPool, Vec<JoinHandle<()>>)> {
    if threads == Some(0) {
        return Err(InputError::new_err("`jobs` must be at least 1"));
    }
    let mut workers = Vec::new();
    let builder = ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0));
    let pool = builder.spawn_handler(|worker| {
        let run = move || {
            if calls_python {
                // Python would otherwise make and free its state of the thread at every decision.
                Python::attach(|py| py.detach(|| worker.run()));
            } else {
                worker.run();
            }
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run).map(|it| workers.push(it))
    });
    let pool =
        pool.build().map_err(|why| Error::new_err(format!("cannot start threads: {why}")))?;
    Ok((pool, workers))
}
