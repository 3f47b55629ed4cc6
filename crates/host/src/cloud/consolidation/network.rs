//! Sorting several short lists side by side and without a branch, by Batcher's merge exchange.

/// The comparisons that sort 32 values.
const MOST: usize = 191;

/// Sorts each column of at most 32 rows.
#[inline(always)]
pub(super) fn sort<T: Copy, const COLUMNS: usize, const N: usize>(
    rows: &mut [[T; COLUMNS]; N],
    min: impl Fn(T, T) -> T,
    max: impl Fn(T, T) -> T,
) {
    let (pairs, count) = &const { pairs(N) };
    for &[low, high] in &pairs[..*count] {
        let (low, high) = (usize::from(low), usize::from(high));
        (rows[low], rows[high]) =
            (each(rows[low], rows[high], &min), each(rows[low], rows[high], &max));
    }
}

/// Combines two rows column by column.
#[inline(always)]
pub(super) fn each<T: Copy, const N: usize>(
    a: [T; N],
    b: [T; N],
    apply: impl Fn(T, T) -> T,
) -> [T; N] {
    std::array::from_fn(|column| apply(a[column], b[column]))
}

/// The places to compare among `length` values, and how many there are: Knuth's algorithm 5.2.2M.
const fn pairs(length: usize) -> ([[u8; 2]; MOST], usize) {
    let (mut pairs, mut count, top) = ([[0; 2]; MOST], 0, length.next_power_of_two() / 2);
    let mut bit = top;
    while bit > 0 {
        let (mut span, mut wanted, mut distance) = (top, 0, bit);
        while distance > 0 {
            let mut low = 0;
            while low + distance < length {
                if low & bit == wanted {
                    pairs[count] = [low as u8, (low + distance) as u8];
                    count += 1;
                }
                low += 1;
            }
            (distance, span, wanted) = (span - bit, span / 2, bit);
        }
        bit /= 2;
    }
    (pairs, count)
}
