use alloc::vec::Vec;

use super::Kind;

/// Numbers the kinds in use from zero: an enum's variants as they stand, then others as they come.
#[derive(Default)]
pub(crate) struct KindIndex {
    /// How many variants the enum has.
    variants: usize,
    /// Those past the variants, by index.
    others: Vec<u64>,
    /// An open-addressed hash table of kinds and their indices, at most a quarter full.
    table: Vec<(u64, u32)>,
}

/// Marks a free bucket in the table.
const FREE: u32 = u32::MAX;

impl KindIndex {
    pub fn new(variants: usize) -> Self {
        Self { variants, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.variants + self.others.len()
    }

    /// For a plain enum this folds to the variant's number.
    #[inline]
    pub fn of<K: Kind>(&self, value: &K) -> Option<usize> {
        self.find(value.kind(), K::NAMES.len())
    }

    #[inline]
    pub fn get(&self, kind: u64) -> Option<usize> {
        self.find(kind, self.variants)
    }

    #[inline]
    fn find(&self, kind: u64, variants: usize) -> Option<usize> {
        if kind < variants as u64 {
            return Some(kind as usize);
        }
        match self.table.get(self.first_bucket(kind)) {
            Some(&(key, index)) if key == kind => Some(index as usize),
            _ => self.search(kind),
        }
    }

    #[cold]
    fn search(&self, kind: u64) -> Option<usize> {
        let &(_, index) = self.table.get(self.find_bucket(kind))?;
        (index != FREE).then_some(index as usize)
    }

    #[inline]
    pub fn kind(&self, index: usize) -> u64 {
        index.checked_sub(self.variants).map_or(index as u64, |other| self.others[other])
    }

    pub fn get_or_add(&mut self, kind: u64) -> usize {
        self.get(kind).unwrap_or_else(|| {
            self.others.push(kind);
            let mut first_new = self.len() - 1;
            if self.others.len() * 4 > self.table.len() {
                // A free bucket holds a kind that would not be looked for there first.
                let buckets = 0..(self.others.len() as u64 * 4).next_power_of_two();
                self.table = buckets.map(|bucket| (!bucket, FREE)).collect();
                first_new = self.variants;
            }
            for index in first_new..self.len() {
                let bucket = self.find_bucket(self.kind(index));
                self.table[bucket] = (self.kind(index), index as u32);
            }
            self.len() - 1
        })
    }

    /// Names and most games' ids count up, so their low bits seldom collide.
    #[inline]
    fn first_bucket(&self, kind: u64) -> usize {
        kind as usize & self.table.len().wrapping_sub(1)
    }

    /// Where `kind` is, or would go.
    fn find_bucket(&self, kind: u64) -> usize {
        let hash = kind.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut next = ((u128::from(hash) * self.table.len() as u128) >> 64) as u64;
        let mut bucket = self.first_bucket(kind);
        while self.table.get(bucket).is_some_and(|&(key, index)| key != kind && index != FREE) {
            (bucket, next) = (self.first_bucket(next), next + 1);
        }
        bucket
    }
}
