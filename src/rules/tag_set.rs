/// One bit for each of the 256 tags, by index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TagSet([u64; 4]);

impl TagSet {
    pub const EMPTY: Self = Self([0; 4]);
    pub const CAPACITY: usize = 256;

    pub fn insert(&mut self, tag: usize) {
        self.0[tag / 64] |= 1 << (tag % 64);
    }

    #[inline]
    pub fn contains(&self, tag: usize) -> bool {
        self.0[tag / 64 % 4] >> (tag % 64) & 1 == 1
    }

    /// The first 64, which stores cache.
    #[inline]
    pub fn first_word(&self) -> u64 {
        self.0[0]
    }

    #[inline]
    fn combine(self, other: Self, operation: impl Fn(u64, u64) -> u64) -> Self {
        Self(core::array::from_fn(|word| operation(self.0[word], other.0[word])))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    #[inline]
    pub fn common(self, other: Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline]
    pub fn intersects(&self, other: &Self) -> bool {
        !self.common(*other).is_empty()
    }

    #[inline]
    pub fn covers(&self, other: &Self) -> bool {
        other.without(*self).is_empty()
    }

    /// Whether it has all of the one and none of the other.
    #[inline]
    pub fn meets(&self, has: &Self, lacks: &Self) -> bool {
        self.covers(has) && !self.intersects(lacks)
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        core::iter::from_fn(move || {
            let word = self.0.iter().position(|&bits| bits != 0)?;
            let bit = self.0[word].trailing_zeros() as usize;
            self.0[word] &= self.0[word] - 1;
            Some(word * 64 + bit)
        })
    }
}
