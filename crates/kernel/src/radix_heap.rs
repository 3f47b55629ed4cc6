//! A priority queue for keys that seldom fall below the last one taken.
//!
//! The next few entries stand sorted in `near`. The rest wait unsorted in the buckets of a radix
//! heap with 6-bit digits: an entry's bucket is named by the highest digit in which its key differs
//! from `base`. When `near` runs out, the lowest bucket is moved there if it is small, and else
//! spread over lower buckets. An entry so moves about three times however many are pending, and a
//! short queue is just a sorted list. Entries of equal key never overtake each other.

const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;
const LEVELS: usize = u64::BITS.div_ceil(DIGIT_BITS) as usize;
/// A bucket of up to this many entries is cheaper to sort than to spread.
const SORT_UP_TO: usize = 32;
/// Beyond this many entries, keeping `near` sorted costs more than buckets do.
const NEAR_UP_TO: usize = 64;
/// Larger emptied buckets give their memory back, or each would keep its peak size.
const KEEP_UP_TO: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry<T> {
    pub(crate) key: u64,
    pub(crate) value: T,
}

#[derive(Debug)]
pub(crate) struct RadixHeap<T> {
    /// From `taken` on, every entry with a key up to `horizon`, sorted.
    near: Vec<Entry<T>>,
    taken: usize,
    horizon: u64,
    /// At most `horizon`, and below every key in the buckets.
    base: u64,
    /// One bit for each level that has an occupied bucket.
    levels: u32,
    /// For each level, one bit for each occupied bucket.
    occupied: [u64; LEVELS],
    buckets: Vec<Vec<Entry<T>>>,
}

impl<T: Copy> RadixHeap<T> {
    pub(crate) fn new() -> Self {
        Self {
            near: Vec::new(),
            taken: 0,
            horizon: u64::MAX,
            base: 0,
            levels: 0,
            occupied: [0; LEVELS],
            buckets: Vec::new(),
        }
    }

    #[inline(always)]
    pub(crate) fn push(&mut self, entry: Entry<T>) {
        if entry.key > self.horizon {
            return self.push_far(entry);
        }
        self.push_near(entry);
        if self.near.len() > NEAR_UP_TO {
            self.tidy();
        }
    }

    /// The same for an entry that is likely to come before all others.
    #[inline]
    pub(crate) fn push_early(&mut self, entry: Entry<T>) {
        if self.taken > 0 && self.near.get(self.taken).is_some_and(|first| entry.key < first.key) {
            self.taken -= 1;
            self.near[self.taken] = entry;
        } else {
            self.push(entry);
        }
    }

    /// The first entry, if its key is at most `limit`.
    #[inline(always)]
    pub(crate) fn first_until(&mut self, limit: u64) -> Option<&Entry<T>> {
        if self.taken == self.near.len() && self.levels != 0 && limit > self.horizon {
            self.refill(limit);
        }
        self.near.get(self.taken).filter(|entry| entry.key <= limit)
    }

    /// Whether the entry that `first_until` has just shown is sure to be the only one up to `limit`.
    #[inline(always)]
    pub(crate) fn is_first_alone_until(&self, limit: u64) -> bool {
        self.near.get(self.taken + 1).map_or(limit <= self.horizon, |second| second.key > limit)
    }

    /// Removes the entry that `first_until` has just shown.
    #[inline(always)]
    pub(crate) fn remove_first(&mut self) {
        self.taken += 1;
    }

    /// Removes the first entry if it is at hand and `unwanted`, and says whether it was.
    #[inline]
    pub(crate) fn remove_first_if(&mut self, unwanted: impl Fn(&Entry<T>) -> bool) -> bool {
        let is_unwanted = self.near.get(self.taken).is_some_and(unwanted);
        self.taken += usize::from(is_unwanted);
        is_unwanted
    }

    /// All entries, in no order.
    pub(crate) fn iter(&self) -> impl Iterator<Item = &Entry<T>> {
        self.near[self.taken..].iter().chain(self.buckets.iter().flatten())
    }

    /// Keeps the entries that are `wanted`, and gives the number of the others.
    pub(crate) fn retain(&mut self, wanted: impl Fn(&Entry<T>) -> bool) -> usize {
        self.near.drain(..std::mem::take(&mut self.taken));
        let mut removed = 0;
        for entries in self.buckets.iter_mut().chain([&mut self.near]) {
            removed += entries.extract_if(.., |entry| !wanted(entry)).count();
        }
        for (index, _) in self.buckets.iter().enumerate().filter(|(_, bucket)| bucket.is_empty()) {
            self.occupied[index / DIGITS] &= !(1 << (index % DIGITS));
        }
        let levels = self.occupied.iter().enumerate();
        self.levels = levels.map(|(level, &occupied)| u32::from(occupied != 0) << level).sum();
        removed
    }

    #[inline(always)]
    fn push_near(&mut self, entry: Entry<T>) {
        self.near.push(entry);
        let waiting = &mut self.near[self.taken..];
        let mut place = waiting.len() - 1;
        while place > 0 && waiting[place - 1].key > entry.key {
            waiting[place] = waiting[place - 1];
            place -= 1;
        }
        waiting[place] = entry;
    }

    #[inline(always)]
    fn push_far(&mut self, entry: Entry<T>) {
        let level = (entry.key ^ self.base).ilog2() / DIGIT_BITS;
        let digit = (entry.key >> (level * DIGIT_BITS)) as usize % DIGITS;
        self.levels |= 1 << level;
        self.occupied[level as usize] |= 1 << digit;
        self.buckets[level as usize * DIGITS + digit].push(entry);
    }

    /// Drops what has been taken, once that is half of `near`, and keeps the rest short.
    #[inline(never)]
    fn tidy(&mut self) {
        if 2 * self.taken >= self.near.len() {
            self.near.drain(..std::mem::take(&mut self.taken));
        }
        if self.near.len() - self.taken > NEAR_UP_TO && self.horizon > self.base {
            self.spill();
        }
    }

    #[cold]
    fn spill(&mut self) {
        self.buckets.resize(LEVELS * DIGITS, Vec::new());
        self.horizon = self.base;
        let staying = self.near[self.taken..].partition_point(|entry| entry.key <= self.base);
        for entry in self.near.split_off(self.taken + staying) {
            self.push_far(entry);
        }
    }

    /// Fills `near`, unless nothing is due by `limit`. `base` never passes `limit`, since what is
    /// pushed below `base` has to be kept sorted.
    #[inline(never)]
    fn refill(&mut self, limit: u64) {
        let level = self.levels.trailing_zeros() as usize;
        let digit = self.occupied[level].trailing_zeros() as usize;
        let index = level * DIGITS + digit;
        let within = (1 << (level as u32 * DIGIT_BITS)) - 1;
        let lowest = self.buckets[index][0].key & !within;
        if lowest > limit {
            return;
        }
        self.near.clear();
        self.taken = 0;
        self.occupied[level] &= !(1 << digit);
        self.levels &= !(u32::from(self.occupied[level] == 0) << level);
        let mut bucket = std::mem::take(&mut self.buckets[index]);
        if bucket.len() <= SORT_UP_TO {
            self.base = lowest;
            self.horizon = if self.levels == 0 { u64::MAX } else { lowest | within };
            bucket.iter().for_each(|&entry| self.push_near(entry));
        } else {
            self.base = bucket.iter().fold(limit, |least, entry| least.min(entry.key));
            self.horizon = self.base;
            for &entry in &bucket {
                if entry.key == self.base {
                    self.near.push(entry);
                } else {
                    self.push_far(entry);
                }
            }
        }
        if bucket.capacity() <= KEEP_UP_TO {
            bucket.clear();
            self.buckets[index] = bucket;
        }
    }
}
