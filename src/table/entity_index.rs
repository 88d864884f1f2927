//! From an entity's key to its row, with the timer entry of each row.

use alloc::{collections::VecDeque, vec::Vec};

use super::MAX_ENTITIES;
use super::sparse_index::{Entry, SparseIndex};
use crate::cache::RowColumns;
use crate::event::RawKey;
use crate::prefetch::prefetch;
use crate::time::NEVER;
use crate::timer::{Scheduler, TimerEntry};

/// Rows are prefetched this many at a time, so that their page walks overlap.
const PREFETCH_BURST: usize = 4;

/// Set in the `index` of a row that is kept for the next entity at that index.
const VACANT: u32 = 1 << 31;

/// With fewer rows than this, the scheduler has no wheel.
const MIN_ROWS_FOR_WHEEL: usize = 32;

#[derive(Clone)]
#[repr(C)]
pub(crate) struct Row<T> {
    pub index: u32,
    pub generation: u32,
    /// The time of its timer entry: never later than the state is due.
    pub deadline: u64,
    pub state: T,
    /// Marks the last cache line, to prefetch.
    end: (),
}

impl<T> Row<T> {
    #[inline]
    pub fn key(&self) -> RawKey {
        (self.index, self.generation)
    }

    #[inline]
    pub fn is_vacant(&self) -> bool {
        self.index & VACANT != 0
    }

    #[inline]
    pub fn prefetch(&self) {
        prefetch(self);
        prefetch(&self.end);
    }

    /// The one entry that counts for this row. Any other with its index is stale.
    #[inline]
    fn timer_entry(&self) -> TimerEntry {
        TimerEntry { at: self.deadline, index: self.index & !VACANT }
    }
}

/// The living entities in one array, with `columns` that follow its rows.
///
/// An entity whose index is below the row count is in its *home row*, of that number. So dense ids, as in
/// slotmaps and ECSs, need no lookup. Any other entity is found through `sparse`.
pub(crate) struct EntityIndex<T, C> {
    pub all: Vec<Row<T>>,
    pub columns: C,
    sparse: SparseIndex,
    vacancy_count: usize,
    /// The rows that became vacant, oldest first. Some may have been filled since.
    vacated: VecDeque<u32>,
    scheduler: Scheduler,
}

impl<T: Default, C: RowColumns> EntityIndex<T, C> {
    pub fn new(columns: C, tolerance: u32) -> Self {
        let (all, sparse, vacancy_count, vacated) = Default::default();
        Self { all, columns, sparse, vacancy_count, vacated, scheduler: Scheduler::new(tolerance) }
    }

    /// How many living entities there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.all.len() - self.vacancy_count
    }

    #[inline]
    pub fn find(&self, key: RawKey) -> Option<usize> {
        self.find_state(key).map(|(row, _)| row)
    }

    /// The row and the state of a living entity. No index in range equals that of a vacant row.
    #[inline]
    pub fn find_state(&self, key: RawKey) -> Option<(usize, &T)> {
        let (row, entry) = match self.all.get(key.0 as usize) {
            Some(home) => (key.0 as usize, home),
            None => {
                let row = self.sparse.get(key.0)?.row as usize;
                (row, self.all.get(row)?)
            }
        };
        (entry.key() == key).then_some((row, &entry.state))
    }

    /// The row of the living entity at an index, whatever its generation.
    #[inline]
    pub fn row_at_index(&self, index: u32) -> Option<usize> {
        let row = self.candidate_row(index);
        self.all.get(row).filter(|entry| entry.index == index).map(|_| row)
    }

    /// The only row that the entity at `index` can be in. It may be out of range. This loads no row.
    #[inline]
    pub fn candidate_row(&self, index: u32) -> usize {
        if (index as usize) < self.all.len() {
            return index as usize;
        }
        self.sparse.get(index).map_or(usize::MAX, |entry| entry.row as usize)
    }

    /// Whether the entity has a row or may get one.
    #[inline]
    pub fn accepts(&self, (index, generation): RawKey) -> bool {
        // A home row is newer than its sparse entry.
        let latest = match self.all.get(index as usize).filter(|row| row.index & !VACANT == index) {
            Some(home) => {
                let row = if home.is_vacant() { Entry::REMOVED } else { index };
                Some(Entry { generation: home.generation, row })
            }
            None => self.sparse.get(index).copied(),
        };
        index < MAX_ENTITIES && !latest.is_some_and(|entry| entry.is_dead(generation))
    }

    /// The row of every living entity, by index.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.sparse.rows().filter(|&row| self.vacancy_count == 0 || !self.all[row].is_vacant())
    }

    /// The last key removed at each index that has no living entity, by index.
    #[cfg(feature = "serde")]
    pub fn removed(&self) -> Vec<RawKey> {
        let mut keys = Vec::from_iter(self.vacant_keys());
        self.sparse.removed().for_each(|key| keys.push(key));
        keys.sort();
        keys
    }

    /// A hash of the same keys, in a time that does not grow with their number.
    #[cfg(feature = "serde")]
    pub fn removed_hash(&self) -> u64 {
        let hashes = self.vacant_keys().map(crate::hash::StateHasher::of);
        hashes.fold(self.sparse.removed_hash, u64::wrapping_add)
    }

    #[cfg(feature = "serde")]
    fn vacant_keys(&self) -> impl Iterator<Item = RawKey> {
        let vacant = self.all.iter().filter(|row| row.is_vacant()).take(self.vacancy_count);
        vacant.map(|row| (row.index & !VACANT, row.generation))
    }

    /// Gives a row with a default state to a key whose index has no living entity. `now` is the
    /// table's clock.
    #[inline]
    pub fn insert(&mut self, key: RawKey, now: u64) -> usize {
        let row = key.0 as usize;
        let Some(home) = self.all.get_mut(row).filter(|home| home.is_vacant()) else {
            return self.push(key, now);
        };
        (home.index, home.generation) = key;
        self.columns.set_key(row, key);
        self.vacancy_count -= 1;
        row
    }

    fn push(&mut self, key @ (index, generation): RawKey, now: u64) -> usize {
        debug_assert!(self.row_at_index(index).is_none());
        let mut row = self.all.len();
        // The entity whose home is the new row has to move there.
        let displaced = self.row_at_index(row as u32);
        if row == self.all.capacity() {
            // Doubling would be most of a table's unused memory.
            self.all.reserve_exact(row / 32 + row.clamp(1, 32));
        }
        self.all.push(Row { index, generation, deadline: NEVER, state: T::default(), end: () });
        self.columns.push(key, self.all.capacity());
        for target in displaced.into_iter().chain([index as usize]) {
            if target != row && target < self.all.len() {
                self.all.swap(row, target);
                self.columns.swap(row, target);
                self.update_sparse(row);
                row = target;
            }
        }
        self.update_sparse(row);
        if self.all.len() == MIN_ROWS_FOR_WHEEL && !self.scheduler.has_wheel() {
            self.reschedule(now);
        }
        row
    }

    #[inline]
    fn update_sparse(&mut self, row: usize) {
        let (index, generation) = self.all[row].key();
        self.sparse.set(index, Entry { generation, row: row as u32 });
    }

    /// Takes an entity's state out. A home row and its timer entry stay for a while, since a new entity
    /// often takes the same index. Other rows may move.
    #[inline(always)]
    pub fn vacate(&mut self, row: usize) -> T {
        let entry = &mut self.all[row];
        let (index, state) = (entry.index, core::mem::take(&mut entry.state));
        entry.index |= VACANT;
        self.columns.set_key(row, entry.key());
        self.vacancy_count += 1;
        if index as usize == row {
            self.vacated.push_back(index);
        } else {
            self.drop_if_vacant(row);
        }
        self.limit_vacancies(self.all.len() / 16);
        state
    }

    #[inline]
    fn limit_vacancies(&mut self, max_count: usize) {
        while self.vacated.len() > max_count
            && let Some(row) = self.vacated.pop_front()
        {
            // The count spares a load of a row that has left the cache.
            if self.vacancy_count > 0 {
                self.drop_if_vacant(row as usize);
            }
        }
    }

    /// Fills a vacant row with the last one. A vacant row never moves, so those at the end go first.
    fn drop_if_vacant(&mut self, row: usize) {
        while self.all.get(row).is_some_and(Row::is_vacant) {
            let last = self.all.len() - 1;
            let dropped = if self.all[last].is_vacant() { last } else { row };
            let (index, generation) = self.all.swap_remove(dropped).key();
            self.columns.swap_remove(dropped);
            if dropped < last {
                self.update_sparse(dropped);
            }
            self.mark_removed((index & !VACANT, generation));
            self.vacancy_count -= 1;
        }
    }

    /// Records that an entity with no row is gone, so that a late call is refused.
    #[inline]
    pub fn mark_removed(&mut self, (index, generation): RawKey) {
        self.sparse.set(index, Entry { generation, row: Entry::REMOVED });
    }

    /// Makes sure that [`pop_due`](Self::pop_due) yields a row no later than `deadline`.
    ///
    /// A later deadline adds nothing: the row's entry fires early, and the caller schedules it again. An
    /// earlier one adds an entry, and makes the old one stale.
    #[inline(always)]
    pub fn schedule(&mut self, row: usize, deadline: u64) {
        let entry = &mut self.all[row];
        if deadline < entry.deadline {
            entry.deadline = self.scheduler.push(TimerEntry { at: deadline, index: entry.index });
            if self.scheduler.len() > 2 * self.all.len() + 64 {
                self.sweep_stale_entries();
            }
        }
    }

    fn max_timer_entries(&self) -> usize {
        2 * self.all.len() + if self.scheduler.has_wheel() { 4096 } else { 64 }
    }

    #[inline(never)]
    fn sweep_stale_entries(&mut self) {
        let (max_len, sparse, all) = (self.max_timer_entries(), &self.sparse, &self.all);
        self.scheduler.sweep(max_len, |entry| {
            let elsewhere = || all.get(sparse.get(entry.index)?.row as usize);
            all.get(entry.index as usize)
                .or_else(elsewhere)
                .is_some_and(|row| row.timer_entry() == entry)
        });
    }

    #[inline]
    pub fn is_quiet_through(&self, horizon: u64) -> bool {
        self.scheduler.is_quiet_through(horizon)
    }

    /// Takes the next entry up to `horizon` that is not stale, and returns its time and its row. With
    /// more than `rows_in_cache` rows, it prefetches those that come next.
    #[inline(always)]
    pub fn pop_due(
        &mut self,
        horizon: u64,
        rows_in_cache: usize,
        prefetch_state: impl Fn(&T, &C, usize),
    ) -> Option<(u64, usize)> {
        while !self.scheduler.is_quiet_through(horizon) {
            let timer_entry = self.scheduler.pop(horizon)?;
            if self.all.len() > rows_in_cache && self.scheduler.taken() % PREFETCH_BURST == 1 {
                self.prefetch_upcoming(&prefetch_state);
            }
            let row = self.candidate_row(timer_entry.index);
            if let Some(entry) = self.all.get_mut(row)
                && entry.timer_entry() == timer_entry
            {
                entry.deadline = NEVER;
                return Some((timer_entry.at, row));
            }
        }
        None
    }

    /// Prefetches the rows three bursts ahead, and what the rows of the next burst point to.
    #[inline(never)]
    fn prefetch_upcoming(&self, prefetch_state: impl Fn(&T, &C, usize)) {
        let upcoming = |skip| self.scheduler.upcoming::<PREFETCH_BURST>(skip);
        let (Some(far), Some(near)) = (upcoming(3 * PREFETCH_BURST), upcoming(PREFETCH_BURST))
        else {
            return;
        };
        for row in far.map(|index| self.candidate_row(index)) {
            self.all.get(row).into_iter().for_each(Row::prefetch);
        }
        for row in near.map(|index| self.candidate_row(index)) {
            self.all.get(row).inspect(|entry| prefetch_state(&entry.state, &self.columns, row));
        }
    }

    /// Replaces the scheduler with one at the time `now` that has no stale entries.
    fn reschedule(&mut self, now: u64) {
        self.scheduler =
            self.scheduler.emptied((self.all.len() >= MIN_ROWS_FOR_WHEEL).then_some(now));
        self.schedule_all();
    }

    fn schedule_all(&mut self) {
        for row in self.all.iter_mut().filter(|row| row.deadline != NEVER) {
            row.deadline = self.scheduler.push(row.timer_entry());
        }
    }

    pub fn shrink_to_fit(&mut self, now: u64) {
        self.limit_vacancies(0);
        self.vacated.shrink_to_fit();
        self.all.shrink_to_fit();
        self.columns.shrink_to_fit();
        self.reschedule(now);
    }
}

impl<T: Default + Clone, C: RowColumns> EntityIndex<T, C> {
    /// Becomes a copy of `source`, in the memory that it already has.
    pub fn copy_from(&mut self, source: &Self) {
        self.sparse.copy_from(&source.sparse);
        self.columns.copy_from(&source.columns);
        self.vacancy_count = source.vacancy_count;
        self.vacated.clone_from(&source.vacated);
        self.all.truncate(source.all.len());
        for (row, original) in self.all.iter_mut().zip(&source.all) {
            Row { index: row.index, generation: row.generation, deadline: row.deadline, .. } =
                *original;
            row.state.clone_from(&original.state);
        }
        self.all.extend_from_slice(&source.all[self.all.len()..]);
        // The pool that a spike has left in the scheduler is not worth copying.
        if source.scheduler.capacity() > 8 * source.max_timer_entries() {
            self.scheduler.restart_as(&source.scheduler);
            self.schedule_all();
        } else {
            self.scheduler.copy_from(&source.scheduler);
        }
    }
}
