//! Sets of nodes, by index.

#[derive(Clone, Debug, Default)]
pub(super) struct NodeSet(Vec<u64>);

impl NodeSet {
    /// An empty set for indices below `len`.
    pub(super) fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64)])
    }

    pub(super) fn of(len: usize, nodes: impl Iterator<Item = usize>) -> Self {
        let mut set = Self::new(len);
        nodes.for_each(|node| set.set(node, true));
        set
    }

    #[inline]
    pub(super) fn contains(&self, node: usize) -> bool {
        self.0[node / 64] >> (node % 64) & 1 == 1
    }

    #[inline]
    pub(super) fn set(&mut self, node: usize, is_in: bool) {
        let word = &mut self.0[node / 64];
        *word = *word & !(1 << (node % 64)) | u64::from(is_in) << (node % 64);
    }

    #[inline]
    pub(super) fn add_if(&mut self, node: usize, is_added: bool) {
        self.0[node / 64] |= u64::from(is_added) << (node % 64);
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(0);
    }

    pub(super) fn len(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    pub(super) fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own |= other);
    }

    pub(super) fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, other)| own & other != 0)
    }

    /// Its nodes, rising.
    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = usize> {
        self.0.iter().enumerate().flat_map(|(index, &word)| Bits { first: index * 64, word })
    }
}

/// The places of the ones in a word.
pub(super) struct Bits {
    first: usize,
    word: u64,
}

impl Bits {
    #[inline]
    pub(super) fn of(word: u64) -> Self {
        Self { first: 0, word }
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.word != 0).then(|| self.word.trailing_zeros() as usize)?;
        self.word &= self.word - 1;
        Some(self.first + bit)
    }
}
