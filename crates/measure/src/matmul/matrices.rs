//! The two matrices, and the check of their product.

use std::ops::Range;

use makespan_kernel::Stream;

use crate::channel::{WORD, decode};

/// Square matrices as they are sent. They hold small whole numbers, so their product is exact
/// whatever the order of its sums.
pub(super) struct Factors {
    pub size: usize,
    left_by_row: Vec<u8>,
    right_by_column: Vec<u8>,
}

impl Factors {
    pub(super) fn new(size: usize) -> Self {
        let matrix = |name| {
            let mut stream = Stream::new(1, name);
            (0..size * size).flat_map(|_| (stream.below(17) as f64 - 8.0).to_le_bytes()).collect()
        };
        Self { size, left_by_row: matrix("left"), right_by_column: matrix("right") }
    }

    pub(super) fn rows(&self, rows: &Range<usize>) -> &[u8] {
        &self.left_by_row[self.bytes_of(rows)]
    }

    pub(super) fn columns(&self, columns: &Range<usize>) -> &[u8] {
        &self.right_by_column[self.bytes_of(columns)]
    }

    fn bytes_of(&self, lines: &Range<usize>) -> Range<usize> {
        lines.start * self.size * WORD..lines.end * self.size * WORD
    }

    /// Freivalds's test, in far less time than a product: both sides must do the same to a random
    /// vector. It catches any one wrong element in a row, and misses several once in 65,536 times.
    pub(super) fn have_product(&self, by_row: &[f64]) -> bool {
        let mut stream = Stream::new(1, "check");
        let vector: Vec<_> = (0..self.size).map(|_| (1 + stream.below(1 << 16)) as f64).collect();
        let mut through_right = vec![0.0; self.size];
        for (column, weight) in self.right_by_column.chunks(self.size * WORD).zip(&vector) {
            through_right.iter_mut().zip(decode(column)).for_each(|(sum, x)| *sum += x * weight);
        }
        let agrees = |(left, row): (&[u8], &[f64])| {
            let expected: f64 = decode(left).zip(&through_right).map(|(x, y)| x * y).sum();
            expected == row.iter().zip(&vector).map(|(x, y)| x * y).sum()
        };
        // A tiny fraction would be rounded away in the sums.
        by_row.iter().all(|element| element.fract() == 0.0)
            && self.left_by_row.chunks(self.size * WORD).zip(by_row.chunks(self.size)).all(agrees)
    }
}
