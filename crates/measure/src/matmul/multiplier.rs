//! A worker's part: one block of the product.
//!
//! A request holds the length of a line and the number of rows, as two 32-bit numbers, then the
//! rows, then the columns. The answer is the block, row by row.

use crate::PeerError;
use crate::channel::{Channel, FrameKind, WORD, decode};

/// The seconds between signs of life while computing.
const HEARTBEAT: f64 = 0.1;

/// The multiplications between two readings of the clock.
const CLOCK_INTERVAL: usize = 1 << 16;

/// Buffers that are kept from block to block.
#[derive(Default)]
pub(crate) struct Multiplier {
    lines: Vec<f64>,
    block: Vec<u8>,
}

/// The start of a request.
pub(super) fn header(length: usize, rows: usize) -> [u8; WORD] {
    (length as u64 | (rows as u64) << 32).to_le_bytes()
}

impl Multiplier {
    pub(crate) fn answer(
        &mut self,
        request: &[u8],
        limit: usize,
        channel: &mut impl Channel,
    ) -> Result<(), PeerError> {
        let (header, lines) = request.split_first_chunk().ok_or(PeerError::Protocol)?;
        let header = u64::from_le_bytes(*header);
        let (length, rows) = (header & u64::from(u32::MAX), header >> 32);
        let (bytes, line_bytes) = (lines.len() as u64, length * WORD as u64);
        let columns = bytes.checked_div(line_bytes).and_then(|lines| lines.checked_sub(rows));
        let columns = columns.filter(|_| bytes % line_bytes == 0).ok_or(PeerError::Protocol)?;
        let size = (rows * columns).saturating_mul(WORD as u64);
        if size > limit as u64 {
            return Err(PeerError::Oversized { size, limit: limit as u64 });
        }
        self.lines.clear();
        self.lines.extend(decode(lines));
        self.multiply(length as usize, rows as usize, channel)?;
        channel.send(FrameKind::Block, &self.block)
    }

    fn multiply(
        &mut self,
        length: usize,
        rows: usize,
        channel: &mut impl Channel,
    ) -> Result<(), PeerError> {
        let (rows, columns) = self.lines.split_at(rows * length);
        let (mut last_heartbeat, mut products) = (channel.now(), 0);
        self.block.clear();
        for row in rows.chunks(length) {
            for column in columns.chunks(length) {
                self.block.extend(dot(row, column).to_le_bytes());
                products += length;
                if products >= CLOCK_INTERVAL {
                    products = 0;
                    // This also ends the work if the leader has gone.
                    if channel.now() - last_heartbeat >= HEARTBEAT {
                        channel.send(FrameKind::Busy, &[])?;
                        last_heartbeat = channel.now();
                    }
                }
            }
        }
        Ok(())
    }
}

/// Plain dot products run at much the same speed for every block size, as the model assumes and a
/// tuned library would not. Separate sums let the compiler use vector instructions.
fn dot(row: &[f64], column: &[f64]) -> f64 {
    const LANES: usize = 8;
    let ((row, row_end), (column, column_end)) =
        (row.as_chunks::<LANES>(), column.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (x, y) in row.iter().zip(column) {
        for lane in 0..LANES {
            sums[lane] += x[lane] * y[lane];
        }
    }
    sums.into_iter().chain(row_end.iter().zip(column_end).map(|(x, y)| x * y)).sum()
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    /// Keeps what is sent. Its clock gains a second at every look.
    #[derive(Default)]
    struct Recorder {
        clock: Cell<f64>,
        frames: Vec<(FrameKind, Vec<f64>)>,
    }

    impl Channel for Recorder {
        fn now(&self) -> f64 {
            self.clock.replace(self.clock.get() + 1.0)
        }

        fn send(&mut self, kind: FrameKind, payload: &[u8]) -> Result<(), PeerError> {
            self.frames.push((kind, decode(payload).collect()));
            Ok(())
        }

        fn receive<'a>(&mut self, _: &'a mut Vec<u8>) -> Result<(FrameKind, &'a [u8]), PeerError> {
            Err(PeerError::Closed)
        }
    }

    fn answers(length: usize, rows: usize, lines: &[f64]) -> Vec<(FrameKind, Vec<f64>)> {
        let lines = lines.iter().flat_map(|element| element.to_le_bytes());
        let request: Vec<_> = header(length, rows).into_iter().chain(lines).collect();
        let mut recorder = Recorder::default();
        Multiplier::default().answer(&request, 1024, &mut recorder).unwrap();
        recorder.frames
    }

    #[test]
    fn a_block_is_its_rows_times_its_columns() {
        let lines = [1.0, 2.0, 3.0, 4.0, 5.0, 7.0, 6.0, 8.0, 1.0, 0.0];
        assert_eq!(
            answers(2, 2, &lines),
            [(FrameKind::Block, vec![19.0, 22.0, 1.0, 43.0, 50.0, 3.0])]
        );
    }

    #[test]
    fn a_long_computation_gives_signs_of_life() {
        let length = CLOCK_INTERVAL + 3;
        let (busy, sum) = ((FrameKind::Busy, Vec::new()), 4.0 * length as f64);
        let expected = [busy.clone(), busy, (FrameKind::Block, vec![sum, sum])];
        assert_eq!(answers(length, 1, &vec![2.0; 3 * length]), expected);
    }
}
