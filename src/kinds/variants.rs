use alloc::vec::Vec;
use core::marker::PhantomData;

use super::{Kind, Name, folded};

/// Finds the variants of the game's enum, in any letter case and however their words are joined.
#[derive(Clone, Debug)]
pub(crate) struct Variants<K> {
    /// Their positions, sorted by their letters.
    sorted: Vec<usize>,
    kind: PhantomData<fn() -> K>,
}

impl<K: Kind> Variants<K> {
    pub fn new() -> Self {
        let mut sorted: Vec<_> = (0..K::NAMES.len()).collect();
        sorted.sort_by(|&a, &b| folded(K::NAMES[a]).cmp(folded(K::NAMES[b])));
        Self { sorted, kind: PhantomData }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let order = |&position: &usize| folded(K::NAMES[position]).cmp(folded(name));
        let from = &self.sorted[self.sorted.partition_point(|index| order(index).is_lt())..];
        match from[..from.partition_point(|index| order(index).is_eq())] {
            [only] => Some(only),
            ref matches => matches.iter().copied().find(|&position| K::NAMES[position] == name),
        }
    }

    /// The kind that `name` stands for, in whichever catalog has it.
    pub fn kind(&self, name: &str) -> Option<u64> {
        let named = || Some(Name::known(name).filter(|_| K::OPEN)?.kind());
        self.position(name).map(|position| position as u64).or_else(named)
    }
}
