//! The sources that a table has despawned lately, so that nothing which ends with one starts again.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::vec::Vec;
use core::hash::Hash;

use crate::event::RawKey;
use crate::hash::StateHasher;
use crate::rules::CompiledRule;

/// A source cannot be turned back into its key, so this keeps both.
#[derive(Clone)]
pub(crate) struct DespawnedSources<Src> {
    /// Each source, with its position in the order of despawning.
    by_key: BTreeMap<RawKey, (u64, Src)>,
    by_hash: BTreeSet<(u32, RawKey)>,
    next_position: u64,
    /// The engine does not require `Src: Hash`.
    hash: fn(&Src) -> u32,
}

pub(crate) fn hash_source<Src: Hash>(source: &Src) -> u32 {
    (StateHasher::of(source) >> 32) as u32
}

impl<Src: Hash> Default for DespawnedSources<Src> {
    fn default() -> Self {
        let (by_key, by_hash) = Default::default();
        Self { by_key, by_hash, next_position: 0, hash: hash_source }
    }
}

impl<Src: PartialEq> DespawnedSources<Src> {
    /// Whether an effect under `rule` would outlive its `source`.
    #[inline(never)]
    pub fn refuses(&self, rule: &CompiledRule, source: &Option<Src>) -> bool {
        source.as_ref().filter(|_| rule.ends_with_source).is_some_and(|source| {
            let hash = (self.hash)(source);
            let mut entries = self.by_hash.range((hash, (0, 0))..=(hash, (u32::MAX, u32::MAX)));
            entries.any(|(_, key)| self.by_key[key].1 == *source)
        })
    }

    pub fn len(&self) -> usize {
        self.by_key.len()
    }

    pub fn contains_key(&self, key: RawKey) -> bool {
        self.by_key.contains_key(&key)
    }

    pub fn insert(&mut self, key: RawKey, source: Src) {
        self.remove(key);
        self.by_hash.insert(((self.hash)(&source), key));
        self.by_key.insert(key, (self.next_position, source));
        self.next_position += 1;
    }

    pub fn remove(&mut self, key: RawKey) {
        if let Some((_, source)) = self.by_key.remove(&key) {
            self.by_hash.remove(&((self.hash)(&source), key));
        }
    }

    /// Oldest first.
    pub fn list(&self) -> Vec<(RawKey, &Src)> {
        let by_position =
            self.by_key.iter().map(|(&key, (position, source))| (position, (key, source)));
        BTreeMap::from_iter(by_position).into_values().collect()
    }
}
