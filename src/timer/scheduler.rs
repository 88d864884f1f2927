use alloc::{collections::BinaryHeap, vec::Vec};
use core::cmp::Reverse;

use super::sort::Sorter;
use super::wheel::Wheel;
use super::{Packed, TimerEntry, index_of, low_time_of};
use crate::time::NEVER;

/// Entries in exact order. Far ones wait unsorted in a wheel, and only the nearest are sorted.
#[derive(Default)]
pub(crate) struct Scheduler {
    /// There is nothing to do before this instant.
    quiet_until: u64,
    /// Entries before this instant are in `batch` or `added_late`; the others are in the wheel.
    batch_end: u64,
    /// The bucket at the wheel's cursor, sorted. Those before `taken` are gone.
    batch: Vec<Packed>,
    taken: usize,
    /// Entries that belong to that bucket, but were set after it was sorted.
    added_late: BinaryHeap<Reverse<TimerEntry>>,
    wheel: Wheel,
    len: usize,
    /// How many entries the sweep may look at.
    sweep_budget: usize,
    sorter: Sorter,
    /// How many batches there have been since their memory was last looked at, and the largest.
    recent: (usize, usize),
    scratch: Vec<Packed>,
}

impl Scheduler {
    /// It has no wheel, and keeps every entry in the heap. That suits a few entries, and allocates little.
    pub fn new(tolerance: u32) -> Self {
        Self { batch_end: NEVER, wheel: Wheel::new(tolerance), ..Self::default() }
    }

    /// One with no entries and no memory. If `wheel_start` is some, it has a wheel from that time on.
    pub fn emptied(&self, wheel_start: Option<u64>) -> Self {
        let wheel = self.wheel.emptied(wheel_start.unwrap_or(0));
        Self { batch_end: wheel_start.map_or(NEVER, |_| wheel.cursor()), wheel, ..Self::default() }
    }

    pub fn has_wheel(&self) -> bool {
        self.batch_end != NEVER
    }

    /// Becomes empty at the same point in time as `other`, and keeps its memory.
    pub fn restart_as(&mut self, other: &Self) {
        self.wheel.restart_as(&other.wheel);
        self.added_late.clear();
        (self.quiet_until, self.batch_end) = (0, self.wheel.cursor());
        (self.taken, self.len) = (self.batch.len(), 0);
    }

    /// Becomes a copy of `source`, in the memory that it already has.
    pub fn copy_from(&mut self, source: &Self) {
        // With the source's room to spare, so that the next snapshot fits too.
        let room = |capacity: usize| capacity.min(2 * source.len.next_power_of_two());
        self.batch.clear();
        self.batch.reserve_exact(room(source.batch.capacity()));
        self.added_late.clear();
        self.added_late.reserve_exact(room(source.added_late.capacity()));
        self.batch.extend_from_slice(&source.batch[source.taken..]);
        self.added_late.clone_from(&source.added_late);
        self.wheel.copy_from(&source.wheel);
        (self.quiet_until, self.batch_end) = (source.quiet_until, source.batch_end);
        (self.taken, self.len, self.sweep_budget) = (0, source.len, source.sweep_budget);
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// How many entries its memory would hold.
    pub fn capacity(&self) -> usize {
        self.wheel.capacity()
    }

    /// Returns when the entry will fire, which for a distant one is a little early.
    #[inline(always)]
    pub fn push(&mut self, entry: TimerEntry) -> u64 {
        let at =
            if entry.at >= self.batch_end { self.wheel.push(entry) } else { self.push_late(entry) };
        self.quiet_until = self.quiet_until.min(at);
        self.len += 1;
        at
    }

    #[inline(never)]
    fn push_late(&mut self, entry: TimerEntry) -> u64 {
        self.added_late.push(Reverse(entry));
        entry.at
    }

    #[inline]
    pub fn is_quiet_through(&self, horizon: u64) -> bool {
        horizon < self.quiet_until
    }

    /// Takes the earliest entry, if it is due by `horizon`.
    #[inline(always)]
    pub fn pop(&mut self, horizon: u64) -> Option<TimerEntry> {
        if !self.added_late.is_empty() && self.late_one_is_first() {
            return self.pop_late(horizon);
        }
        if self.taken == self.batch.len() {
            self.refill(horizon)?;
        }
        let entry = self.next_in_batch()?;
        self.take_if_due(entry, horizon)?;
        self.taken += 1;
        Some(entry)
    }

    /// How many entries of the batch are gone.
    #[inline]
    pub fn taken(&self) -> usize {
        self.taken
    }

    /// The indices of the `N` entries in the batch after the next `skip`, or else of its last `N`.
    #[inline]
    pub fn upcoming<const N: usize>(&self, skip: usize) -> Option<[u32; N]> {
        let end = self.batch.len().min(self.taken + skip + N);
        Some(self.batch[..end].last_chunk()?.map(index_of))
    }

    #[inline]
    fn next_in_batch(&self) -> Option<TimerEntry> {
        let packed = *self.batch.get(self.taken)?;
        Some(TimerEntry { at: self.wheel.cursor() | low_time_of(packed), index: index_of(packed) })
    }

    #[inline]
    fn late_one_is_first(&self) -> bool {
        self.next_in_batch().is_none_or(|next| self.added_late.peek() > Some(&Reverse(next)))
    }

    #[inline(never)]
    fn pop_late(&mut self, horizon: u64) -> Option<TimerEntry> {
        self.take_if_due(self.added_late.peek()?.0, horizon)?;
        Some(self.added_late.pop()?.0)
    }

    /// Counts the earliest entry as taken if it is due, and otherwise notes how long it is quiet.
    #[inline]
    fn take_if_due(&mut self, earliest: TimerEntry, horizon: u64) -> Option<()> {
        if earliest.at > horizon {
            self.quiet_until = earliest.at;
            return None;
        }
        self.len -= 1;
        Some(())
    }

    /// Sorts the next bucket into the batch, unless that bucket starts after `horizon`.
    #[inline(never)]
    fn refill(&mut self, horizon: u64) -> Option<()> {
        loop {
            let earliest = self.wheel.earliest();
            let start = earliest.map_or(u64::MAX, |bucket| bucket.start);
            // This empties a coarse bucket that the cursor reaches.
            let next_move = self.wheel.advance(start.min(horizon));
            self.batch_end = self.batch_end.max(self.wheel.cursor());
            self.quiet_until = start.min(next_move);
            let bucket = earliest.filter(|_| start <= horizon)?;
            if bucket.level == 0 {
                self.free_unused_memory();
                self.wheel.take(bucket, &mut self.batch);
                self.sorter.sort(&mut self.batch);
                (self.taken, self.batch_end) = (0, start + self.wheel.width());
                return Some(());
            }
        }
    }

    /// Gives back the memory that sorted a crowd, such as a level's first pulse, once it is long past.
    #[inline]
    fn free_unused_memory(&mut self) {
        let (count, largest) = (self.recent.0 + 1, self.recent.1.max(self.batch.len()));
        self.recent = if count < 1024 { (count, largest) } else { (0, 0) };
        if count == 1024 && self.batch.capacity() > 4 * largest + 4096 {
            (self.batch, self.sorter) = Default::default();
        }
    }

    /// Drops a few of the entries that are stale. Called for each one pushed while there are
    /// more than `max_len`, it keeps their number near that, and no frame pays for a whole pass.
    pub fn sweep(&mut self, max_len: usize, is_current: impl Fn(TimerEntry) -> bool) {
        const FOR_EACH_PUSH: usize = 4;
        if self.len <= max_len {
            return;
        }
        if self.added_late.len() > max_len / 4 * 3 {
            let mut all = core::mem::take(&mut self.added_late).into_vec();
            self.len -= all.len();
            all.retain(|entry| is_current(entry.0));
            all.sort_unstable();
            all.dedup();
            self.len += all.len();
            self.added_late = all.into();
        }
        self.sweep_budget += FOR_EACH_PUSH;
        for _ in 0..FOR_EACH_PUSH {
            let (seen, dropped) =
                self.wheel.sweep(self.sweep_budget, &mut self.scratch, &is_current);
            (self.sweep_budget, self.len) = (self.sweep_budget - seen, self.len - dropped);
            if seen == 0 {
                return;
            }
        }
    }
}
