//! From an entity's index to its row: eight bytes for each index that has ever been used.

use alloc::{sync::Arc, vec::Vec};

use super::MAX_ENTITIES;
use crate::hash::StateHasher;

const PAGE_LEN: usize = 128;

/// The latest entity at one index.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub generation: u32,
    /// Its row, or [`Self::UNUSED`] or [`Self::REMOVED`], which fail any bounds check on the rows.
    pub row: u32,
}

impl Entry {
    const UNUSED: u32 = u32::MAX;
    pub const REMOVED: u32 = u32::MAX - 1;

    #[inline]
    fn living_row(self) -> Option<usize> {
        (self.row < Self::REMOVED).then_some(self.row as usize)
    }

    /// Whether an entity of this generation was removed or replaced. Generations wrap, so "older"
    /// means behind by less than half their range.
    #[inline]
    pub fn is_dead(self, generation: u32) -> bool {
        let is_older = (generation.wrapping_sub(self.generation) as i32) < 0;
        self.row != Self::UNUSED
            && (is_older || (generation == self.generation && self.row == Self::REMOVED))
    }
}

type Page = [Entry; PAGE_LEN];

/// The entries are in pages, so that a stray index costs only one page.
///
/// Snapshots share the pages that have no living entity. So a snapshot of a table whose ids come
/// from a counter does not copy every id that it ever saw.
#[derive(Default)]
pub(super) struct SparseIndex {
    pages: Vec<Option<Arc<Page>>>,
    /// How many living entities each page has.
    living: Vec<u8>,
    /// The sum of the hashes of the removed keys.
    pub removed_hash: u64,
}

impl SparseIndex {
    #[inline]
    pub fn get(&self, index: u32) -> Option<&Entry> {
        let index = index as usize;
        Some(&self.pages.get(index / PAGE_LEN)?.as_ref()?[index % PAGE_LEN])
    }

    #[inline]
    pub fn set(&mut self, index: u32, entry: Entry) {
        debug_assert!(index < MAX_ENTITIES);
        let number = index as usize / PAGE_LEN;
        let page = match self.pages.get_mut(number) {
            Some(Some(page)) => page,
            _ => self.add_page(number),
        };
        let old = core::mem::replace(&mut Arc::make_mut(page)[index as usize % PAGE_LEN], entry);
        self.living[number] += u8::from(entry.living_row().is_some());
        self.living[number] -= u8::from(old.living_row().is_some());
        let hash = |entry: Entry| match entry.row {
            Entry::REMOVED => StateHasher::of((index, entry.generation)),
            _ => 0,
        };
        self.removed_hash = self.removed_hash.wrapping_add(hash(entry)).wrapping_sub(hash(old));
    }

    #[cold]
    fn add_page(&mut self, number: usize) -> &mut Arc<Page> {
        if number >= self.pages.len() {
            self.pages.resize(number + 1, None);
            self.living.resize(number + 1, 0);
        }
        self.pages[number].insert(Arc::new([Entry { generation: 0, row: Entry::UNUSED }; _]))
    }

    /// The row of each living entity, by index.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        let pages = self.pages.iter().zip(&self.living).filter(|&(_, &living)| living > 0);
        let entries = pages.filter_map(|(page, _)| page.as_deref()).flatten();
        entries.filter_map(|entry| entry.living_row())
    }

    /// The last key removed at each index that has no living entity, by index.
    #[cfg(feature = "serde")]
    pub fn removed(&self) -> impl Iterator<Item = (u32, u32)> {
        let pages = (0..).step_by(PAGE_LEN).zip(&self.pages);
        let entries = pages.filter_map(|(first, page)| Some((first..).zip(page.as_deref()?)));
        let removed = entries.flatten().filter(|(_, entry)| entry.row == Entry::REMOVED);
        removed.map(|(index, entry)| (index, entry.generation))
    }

    /// A page with living entities is copied at once, since it will soon change.
    pub fn copy_from(&mut self, source: &Self) {
        self.removed_hash = source.removed_hash;
        self.living.clone_from(&source.living);
        self.pages.resize(source.pages.len(), None);
        for ((page, original), &living) in
            self.pages.iter_mut().zip(&source.pages).zip(&source.living)
        {
            match (original, page) {
                (Some(original), Some(page)) if living == 0 && Arc::ptr_eq(original, page) => {}
                (Some(original), page) if living > 0 => {
                    match page.as_mut().and_then(Arc::get_mut) {
                        Some(page) => *page = **original,
                        None => *page = Some(Arc::new(**original)),
                    }
                }
                (original, page) => page.clone_from(original),
            }
        }
    }
}
