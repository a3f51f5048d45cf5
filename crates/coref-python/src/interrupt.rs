//! Long work that leaves the interpreter free, and stops on Ctrl-C.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::Duration;

use coref::Cancellation;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

/// Runs `work` on a thread, while this one waits without the GIL and lets Python handle signals.
///
/// If a handler raises, that is returned at once, and the work winds down by its cancellation.
pub fn interruptible<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Cancellation) -> T + Send + 'static,
) -> PyResult<T> {
    Job::start(work)?.wait(py)
}

/// The same for work that saves its state as it stops, which only a second Ctrl-C does not await.
pub fn stoppable<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Cancellation) -> T + Send + 'static,
) -> PyResult<T> {
    let mut job = Job::start(work)?;
    job.wait(py).or_else(|interruption| job.wait(py).and(Err(interruption)))
}

struct Job<T> {
    cancellation: Cancellation,
    result: Receiver<T>,
}

impl<T: Send + 'static> Job<T> {
    fn start(work: impl FnOnce(&Cancellation) -> T + Send + 'static) -> PyResult<Self> {
        let (cancellation, (sender, result)) = (Cancellation::new(), channel());
        let shared = cancellation.clone();
        thread::Builder::new()
            .stack_size(8 << 20)
            .spawn(move || drop(sender.send(work(&shared))))?;
        Ok(Self { cancellation, result })
    }

    fn wait(&mut self, py: Python<'_>) -> PyResult<T> {
        loop {
            let result = &mut self.result;
            match py.detach(move || result.recv_timeout(BETWEEN_CHECKS)) {
                Ok(result) => return Ok(result),
                Err(RecvTimeoutError::Timeout) => {
                    py.check_signals().inspect_err(|_| self.cancellation.cancel())?;
                }
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(PyRuntimeError::new_err("coref failed by a fault of its own"));
                }
            }
        }
    }
}
