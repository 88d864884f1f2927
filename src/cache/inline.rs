use super::CachedTotal;
use crate::number::{Formula, Total};

/// A set's first 64 tags, and two of its stats.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(crate) struct InlineCache {
    pub(super) tags: u64,
    /// The stat that owns each total, at `stat % 2`. An unmodified stat keeps its entry until another
    /// needs it, so that reading it takes the same branch for every entity.
    owners: [u8; 2],
    totals: [CachedTotal; 2],
}

impl InlineCache {
    pub const EMPTY: Self = Self { tags: 0, owners: [0, 1], totals: [CachedTotal::NONE; 2] };

    /// It has no entry for any stat, so each read computes one.
    pub const UNKNOWN: Self = Self { totals: [CachedTotal::OVERFLOW; 2], ..Self::EMPTY };

    #[inline]
    pub(super) fn total(&self, stat: usize) -> Option<Total> {
        self.totals[stat % 2].get().filter(|_| usize::from(self.owners[stat % 2]) == stat)
    }

    /// The entry for a stat whose formula is to be `new`, unless another stat needs it.
    #[inline]
    pub(super) fn entry(&mut self, stat: usize, new: Formula) -> Option<&mut CachedTotal> {
        let (owner, total) = (&mut self.owners[stat % 2], &mut self.totals[stat % 2]);
        if usize::from(*owner) != stat {
            if stat >= 64 || new == Formula::NONE || !total.is_none() {
                return None;
            }
            *owner = stat as u8;
        }
        Some(total)
    }
}
