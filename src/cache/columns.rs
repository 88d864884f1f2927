//! A table's tags and stat totals, each in a dense array by row.

use alloc::vec::Vec;
use core::hint::cold_path;

use super::CachedTotal;
use crate::number::{Formula, Total, bits};
use crate::prefetch::prefetch;
use crate::rules::{CompiledRule, RuleTable};
use crate::state::{State, stats};

/// A stat gets a column once it is modified in one row out of this many. A rarer one is computed when
/// it is read, which bounds the memory of a game with many stats.
const COMMON: usize = 8;

/// As the table grows, a stat loses its column if it is modified in fewer than one row out of this many.
const RARE: usize = 16;

/// All that a read needs beside a total.
#[derive(Clone, Copy, Debug, Default)]
struct Header {
    /// A copy of the row's key, so that a read need not load the row.
    key: (u32, u32),
    /// Which of the first 64 tags it has.
    tags: u64,
    /// Which of its stats are modified but have no column.
    modified: u64,
}

/// Public in name only.
#[derive(Debug)]
pub struct Columns {
    headers: Vec<Header>,
    totals: [Vec<CachedTotal>; 64],
    /// Whether the rules have any tag or stat. If not, there are no headers.
    is_used: bool,
    /// Which stats have a column.
    dense: u64,
    /// The watched stats and the next, which always have one.
    pinned: u64,
    /// The stats that are modified even for a key with no row.
    always_modified: u64,
    /// The stats that are about to get one.
    requested: u64,
    /// In how many rows each stat that has no column is modified.
    modified_counts: [u32; 64],
}

/// Grows in step with the rows.
fn push<T>(column: &mut Vec<T>, value: T, capacity: usize) {
    column.reserve_exact(capacity.saturating_sub(column.len()));
    column.push(value);
}

impl Columns {
    pub(crate) fn new(rules: &RuleTable) -> Self {
        let pinned = rules.watched_bits & rules.modified | rules.always_modified;
        Self {
            headers: Vec::new(),
            totals: [const { Vec::new() }; 64],
            is_used: rules.granted.first_word() | rules.modified != 0,
            dense: pinned,
            pinned,
            always_modified: rules.always_modified,
            requested: 0,
            modified_counts: [0; 64],
        }
    }

    #[inline]
    pub(crate) fn has_key(&self, row: usize, key: (u32, u32)) -> bool {
        self.headers.get(row).is_some_and(|header| header.key == key)
    }

    #[inline]
    pub(super) fn tags(&self, row: usize) -> u64 {
        self.headers.get(row).map_or(0, |header| header.tags)
    }

    #[inline]
    pub(super) fn set_tags(&mut self, row: usize, tags: u64) {
        self.headers.get_mut(row).into_iter().for_each(|header| header.tags = tags);
    }

    #[inline]
    pub(super) fn total(&self, row: usize, stat: usize) -> Option<Total> {
        if let Some(&total) = self.totals.get(stat)?.get(row) {
            return total.get();
        }
        cold_path();
        let modified = self.headers.get(row).map_or(self.always_modified, |header| header.modified);
        (modified >> stat & 1 == 0).then_some(Total::NONE)
    }

    /// The entry for a stat whose formula is to be `new`, if the stat has a column. Afterwards call
    /// [`add_requested`](Self::add_requested).
    #[inline]
    pub(super) fn entry(
        &mut self,
        row: usize,
        stat: usize,
        new: Formula,
    ) -> Option<&mut CachedTotal> {
        if row >= self.totals.get(stat)?.len() {
            cold_path();
            self.mark_modified(row, stat, new != Formula::NONE);
            let is_common = self.modified_counts[stat] as usize * COMMON >= self.headers.len();
            self.requested |= u64::from(is_common) << stat;
        }
        self.totals[stat].get_mut(row)
    }

    /// Prefetches the row's total of the first of the stats in the mask `stats`.
    #[inline]
    fn prefetch_total(&self, row: usize, stats: u64) {
        let column = self.totals.get(stats.trailing_zeros() as usize);
        column.and_then(|column| column.get(row)).into_iter().for_each(prefetch);
    }

    /// Prefetches what an expiry in the row is most likely to read.
    #[inline]
    pub(crate) fn prefetch_watched(&self, row: usize) {
        self.prefetch_total(row, self.pinned);
    }

    /// Prefetches what an application under `rule` changes in the row.
    #[inline]
    pub(crate) fn prefetch_changed(&self, row: usize, rule: &CompiledRule) {
        self.prefetch_total(row, rule.stats);
        self.headers.get(row).filter(|_| rule.grants_tags).into_iter().for_each(prefetch);
    }

    #[inline]
    fn mark_modified(&mut self, row: usize, stat: usize, is_modified: bool) {
        let modified = &mut self.headers[row].modified;
        let (was, is) = (*modified >> stat & 1, u64::from(is_modified));
        *modified ^= (is ^ was) << stat;
        self.modified_counts[stat] = self.modified_counts[stat] + is as u32 - was as u32;
    }

    fn drop_rare_columns(&mut self) {
        for stat in bits(self.dense & !self.pinned) {
            let modified_count = self.totals[stat].iter().filter(|total| !total.is_none()).count();
            if modified_count * RARE + 64 < self.headers.len() {
                let column = core::mem::take(&mut self.totals[stat]).into_iter().enumerate();
                column.for_each(|(row, total)| self.mark_modified(row, stat, !total.is_none()));
                self.dense &= !(1 << stat);
            }
        }
    }

    #[inline]
    pub(crate) fn has_requests(&self) -> bool {
        self.requested != 0
    }

    /// Gives a column to each stat that has become common. `states` are those of all the rows.
    #[cold]
    pub(crate) fn add_requested<'a, E: 'a, Src: 'a>(
        &mut self,
        states: impl Iterator<Item = &'a State<E, Src>> + Clone,
        rules: &RuleTable,
    ) {
        for stat in bits(self.requested) {
            let mut formulas =
                states.clone().map(|state| stats::compute_formula(state, stat, rules));
            self.add_column(stat, &mut formulas);
        }
    }

    #[cold]
    fn add_column(&mut self, stat: usize, formulas: &mut dyn Iterator<Item = Formula>) {
        self.totals[stat].reserve_exact(self.headers.capacity());
        self.totals[stat].extend(formulas.map(CachedTotal::new));
        (0..self.headers.len()).for_each(|row| self.mark_modified(row, stat, false));
        self.dense |= 1 << stat;
        self.requested &= !(1 << stat);
    }
}

/// Data by row, which follows each move of a table's rows. Public in name only.
pub trait RowColumns {
    /// Adds a row with no effects. `capacity` is that of the table's rows.
    fn push(&mut self, _key: (u32, u32), _capacity: usize) {}
    fn set_key(&mut self, _row: usize, _key: (u32, u32)) {}
    fn swap(&mut self, _a: usize, _b: usize) {}
    /// The row must have no modified stat.
    fn swap_remove(&mut self, _row: usize) {}
    fn shrink_to_fit(&mut self) {}
    fn copy_from(&mut self, _source: &Self) {}
}

impl RowColumns for () {}

impl RowColumns for Columns {
    #[inline]
    fn set_key(&mut self, row: usize, key: (u32, u32)) {
        self.headers.get_mut(row).into_iter().for_each(|header| header.key = key);
    }

    fn push(&mut self, key: (u32, u32), capacity: usize) {
        if !self.is_used {
            return;
        }
        if self.headers.len() == self.headers.capacity() {
            self.drop_rare_columns();
        }
        push(&mut self.headers, Header { key, ..Header::default() }, capacity);
        bits(self.dense).for_each(|stat| push(&mut self.totals[stat], CachedTotal::NONE, capacity));
    }

    fn swap(&mut self, a: usize, b: usize) {
        if self.is_used {
            self.headers.swap(a, b);
            bits(self.dense).for_each(|stat| self.totals[stat].swap(a, b));
        }
    }

    fn swap_remove(&mut self, row: usize) {
        if self.is_used {
            self.headers.swap_remove(row);
            bits(self.dense).for_each(|stat| _ = self.totals[stat].swap_remove(row));
        }
    }

    fn shrink_to_fit(&mut self) {
        self.drop_rare_columns();
        self.headers.shrink_to_fit();
        self.totals.iter_mut().for_each(Vec::shrink_to_fit);
    }

    fn copy_from(&mut self, source: &Self) {
        self.headers.clone_from(&source.headers);
        bits(self.dense | source.dense)
            .for_each(|stat| self.totals[stat].clone_from(&source.totals[stat]));
        self.is_used = source.is_used;
        self.dense = source.dense;
        (self.pinned, self.always_modified) = (source.pinned, source.always_modified);
        self.modified_counts = source.modified_counts;
    }
}
