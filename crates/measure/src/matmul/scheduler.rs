//! The leader's part: handing out blocks, and putting the product together.

use std::net::SocketAddr;
use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::matrices::Factors;
use super::multiplier::header;
use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD, decode};
use crate::connection::Connection;
use crate::error::Result;
use crate::pool::{ConnectionPool, FailureFlag};

/// The product by rows, and the seconds that it took once the workers were reached.
pub(super) fn multiply(
    factors: &Factors,
    block: usize,
    workers: &[SocketAddr],
    timeout: Duration,
) -> Result<(Vec<f64>, f64)> {
    let size = factors.size;
    // A block that never comes back must fail the check.
    let product = Mutex::new(vec![f64::NAN; size * size]);
    let job = Job { factors, block, taken: AtomicUsize::new(0), product };
    let pool = ConnectionPool::connect(workers.iter().copied(), task_bytes(size, block), timeout)?;
    let start = Instant::now();
    let ends =
        pool.run(|connection, failed| job.feed(connection, failed).map(|()| start.elapsed()))?;
    let seconds = ends.into_iter().max().unwrap_or_default().as_secs_f64();
    Ok((job.product.into_inner().unwrap_or_else(PoisonError::into_inner), seconds))
}

/// The bytes of a request: a header, then the rows and columns of a block. The answer is shorter.
pub(super) fn task_bytes(size: usize, block: usize) -> usize {
    size.saturating_mul(block).saturating_mul(2 * WORD).saturating_add(WORD)
}

struct Job<'a> {
    factors: &'a Factors,
    block: usize,
    taken: AtomicUsize,
    product: Mutex<Vec<f64>>,
}

impl Job<'_> {
    /// The rows and columns of the next block that nobody has.
    fn take(&self) -> Option<(Range<usize>, Range<usize>)> {
        let size = self.factors.size;
        let task = self.taken.fetch_add(1, Ordering::Relaxed);
        let across = size.div_ceil(self.block);
        let lines = |index: usize| index * self.block..size.min((index + 1) * self.block);
        (task < across * across).then(|| (lines(task / across), lines(task % across)))
    }

    /// Keeps one worker busy until no block is left.
    fn feed(&self, worker: &mut Connection, failed: &FailureFlag) -> Result<(), PeerError> {
        let (factors, mut buffer) = (self.factors, Vec::new());
        while let Some((rows, columns)) = self.take().filter(|_| !failed.is_set()) {
            let header = header(factors.size, rows.len());
            worker.send_parts(
                FrameKind::Block,
                [&header, factors.rows(&rows), factors.columns(&columns)],
            )?;
            loop {
                match worker.receive(&mut buffer)? {
                    (FrameKind::Busy, _) if failed.is_set() => return Ok(()),
                    (FrameKind::Busy, _) => {}
                    (FrameKind::Block, block)
                        if block.len() == rows.len() * columns.len() * WORD =>
                    {
                        break self.store(rows, columns, block);
                    }
                    _ => return Err(PeerError::Protocol),
                }
            }
        }
        Ok(())
    }

    fn store(&self, rows: Range<usize>, columns: Range<usize>, block: &[u8]) {
        let mut product = self.product.lock().unwrap_or_else(PoisonError::into_inner);
        for (row, bytes) in rows.zip(block.chunks(columns.len() * WORD)) {
            let places = &mut product[row * self.factors.size..][columns.clone()];
            places.iter_mut().zip(decode(bytes)).for_each(|(place, element)| *place = element);
        }
    }
}
