//! A set of small numbers that finds its next member quickly, however sparse it is.

#[derive(Clone, Debug)]
pub(super) struct Bits {
    words: Vec<u64>,
    /// One bit for each word that is not zero.
    summary: Vec<u64>,
}

impl Bits {
    pub(super) fn empty(bound: usize) -> Self {
        let words = bound.div_ceil(64);
        Self { words: vec![0; words], summary: vec![0; words.div_ceil(64)] }
    }

    #[inline]
    pub(super) fn insert(&mut self, member: usize) {
        let word = member / 64;
        self.words[word] |= 1 << (member % 64);
        self.summary[word / 64] |= 1 << (word % 64);
    }

    #[inline]
    pub(super) fn remove(&mut self, member: usize) {
        let word = member / 64;
        self.words[word] &= !(1 << (member % 64));
        self.summary[word / 64] &= !(u64::from(self.words[word] == 0) << (word % 64));
    }

    /// The least member that is at least `from`.
    #[inline]
    pub(super) fn next(&self, from: usize) -> Option<usize> {
        let rest = self.words.get(from / 64)? >> (from % 64);
        if rest != 0 {
            return Some(from + rest.trailing_zeros() as usize);
        }
        let after = from / 64 + 1;
        let mut group = after / 64;
        let mut occupied = self.summary.get(group)? & (u64::MAX << (after % 64));
        while occupied == 0 {
            group += 1;
            occupied = *self.summary.get(group)?;
        }
        let word = group * 64 + occupied.trailing_zeros() as usize;
        Some(word * 64 + self.words[word].trailing_zeros() as usize)
    }

    pub(super) fn last(&self) -> Option<usize> {
        let group = self.summary.iter().rposition(|&occupied| occupied != 0)?;
        let word = group * 64 + self.summary[group].ilog2() as usize;
        Some(word * 64 + self.words[word].ilog2() as usize)
    }
}
